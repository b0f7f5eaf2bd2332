//! Decisions that the diff shows and the plan does not mention.

mod errors;
mod grouping;
mod quantity;
mod settings;
mod topic;
mod words;

use auditscan_engine::report::{Report, Reported};
use auditscan_engine::{Status, code};

use super::entry::Entry;
use super::subject::Subject;
use crate::diff::surface::{self, Addition, Opening};
use crate::diff::{Diff, Site, dependencies, interfaces};
use crate::prose::Prose;
pub(super) use grouping::is_as_found;
use topic::Topic;
pub use words::TABLES;

struct Decision {
    topic: Topic,
    site: Site,
    /// A few words with the concrete value. They follow the topic's verb in the headline.
    gist: String,
    /// A sentence that stands alone.
    detail: String,
    /// The rule that proves it wrong, and what that rule says.
    proof: Option<String>,
}

impl Decision {
    fn new(topic: Topic, site: Site, gist: String, detail: String) -> Self {
        Self { topic, site, gist, detail, proof: None }
    }
}

/// The entries, and warnings about what could not be read.
pub(super) fn entries(diff: &Diff, scan: &Report, subject: &Subject, plan: &Prose) -> (Vec<Entry>, Vec<String>) {
    let dependencies = dependencies::compare(diff);
    let unplanned = dependencies.added.iter().filter(|dependency| !plan.says(|it| dependency.is_named_in(it)));
    let mut decisions: Vec<Decision> = unplanned.map(dependency).collect();
    let additions = surface::additions(diff);
    decisions.extend(settings::decisions(diff, plan, &additions));
    decisions.extend(errors::decisions(diff, plan));
    decisions.extend(additions.into_iter().filter(|addition| !plan.says(|it| addition.is_named_in(it))).map(opening));
    let changes = interfaces::compare(diff).into_iter().filter(|change| !plan.says(|it| change.is_declared_in(it)));
    decisions.extend(changes.map(signature));
    for decision in &mut decisions {
        decision.proof = scan.findings.iter().find(|finding| condemns(finding, decision)).map(proof);
    }
    decisions.extend(scan.findings.iter().filter_map(|finding| weakened_test(finding, plan)));

    let versions = diff.edits.iter().filter_map(|edit| edit.after.as_ref()).filter(|version| version.is_production);
    let sources =
        versions.filter(|version| diff.after.file_at(&version.path).is_some() && !version.path.ends_with(".sql"));
    let partly_read = sources.filter(|it| it.model.as_ref().is_none_or(|model| model.first_error.is_some()));
    let unread: Vec<String> =
        partly_read.map(|version| &version.path).chain(&dependencies.unreadable).map(|path| code(path)).collect();
    let mut warnings = scan.faults.clone();
    if !unread.is_empty() {
        let files = grouping::listed(&unread, grouping::MOST_IN_HEADLINE);
        warnings.push(format!("decisions may be missing for files that could not be fully parsed: {files}"));
    }
    (grouping::entries(decisions, diff, subject), warnings)
}

fn dependency(dependency: &dependencies::Dependency) -> Decision {
    let (package, site) = (&dependency.package, &dependency.site);
    let version = if package.version.is_empty() { "at any version".to_owned() } else { code(&package.version) };
    let gist = format!("{} {version}", code(&package.name));
    let detail = format!("{} now asks {} for {gist}.", code(&site.path), package.registry);
    let topic = if package.is_for_development { Topic::Tool } else { Topic::Dependency };
    Decision::new(topic, site.clone(), gist, detail)
}

fn opening(addition: Addition) -> Decision {
    let (name, place) = (code(&addition.full_name()), code(&addition.site.path));
    let default = addition.default.as_deref().map(|value| format!(" (default {})", code(value))).unwrap_or_default();
    let (topic, verb) = match addition.kind {
        Opening::Flag => (Topic::Flag, "accepts"),
        Opening::Variable => (Topic::Variable, "reads"),
        Opening::Route => (Topic::Route, "answers"),
        Opening::StoredField => (Topic::StoredField, "stores"),
        Opening::SerialisedField => (Topic::SerialisedField, "declares"),
    };
    Decision::new(topic, addition.site, format!("{name}{default}"), format!("{place} now {verb} {name}{default}."))
}

fn signature(change: interfaces::InterfaceChange) -> Decision {
    let name = code(&change.full_name());
    let parameters: Vec<String> = change.parameters.iter().map(|parameter| code(parameter)).collect();
    let (topic, gist) = match &change.after {
        None => (Topic::Removal, name),
        Some(_) if parameters.is_empty() => (Topic::Signature, name),
        Some(_) => (Topic::Signature, format!("{name} ({})", parameters.join(", "))),
    };
    let effect = if change.is_compatible { "existing calls still work" } else { "existing uses may break" };
    let detail = format!("In {}, {}; {effect}.", code(&change.site.path), change.in_words());
    Decision::new(topic, change.site, gist, detail)
}

fn weakened_test(finding: &Reported, plan: &Prose) -> Option<Decision> {
    let is_proven = finding.status == Status::Violation;
    let test = finding.function.as_deref().and_then(|name| name.rsplit('.').next());
    let is_planned = test.is_some_and(|test| plan.says(|it| it.affirms(test) && it.has_stem(words::TEST_EDITS)));
    if !Topic::Test.rules().contains(&finding.rule.id) || finding.status == Status::Advisory || is_planned {
        return None;
    }
    let line = finding.region().map_or(1, |region| region.line);
    let site = Site { function: finding.function.clone(), ..Site::at_line(finding.path()?, line) };
    let (gist, detail) = (site.in_words(), format!("In {}: {}", code(&site.path), finding.message));
    Some(Decision { proof: is_proven.then(|| proof(finding)), ..Decision::new(Topic::Test, site, gist, detail) })
}

fn condemns(finding: &Reported, Decision { topic, site, .. }: &Decision) -> bool {
    finding.status == Status::Violation
        && topic.rules().contains(&finding.rule.id)
        && finding.path() == Some(&site.path)
        && finding.region().is_some_and(|region| region.line <= site.end_line && site.line <= region.end_line)
}

fn proof(finding: &Reported) -> String {
    format!("`{}`: {}", finding.rule.id, finding.message)
}
