//! Decisions that the diff shows and the plan does not mention.

mod audience;
mod errors;
mod grouping;
mod literals;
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
    /// Site, verb and item make a sentence that stands alone, and items with the same start share one.
    verb: &'static str,
    item: String,
    /// The rule that proves it wrong, and what that rule says.
    proof: Option<String>,
}

impl Decision {
    fn new(topic: Topic, site: Site, gist: String, verb: &'static str, item: String) -> Self {
        Self { topic, site, gist, verb, item, proof: None }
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
    decisions.retain(|it| it.proof.is_some() || audience::is_affected(diff.after, it));

    let versions = diff.edits.iter().filter_map(|edit| edit.after.as_ref()).filter(|version| version.is_production);
    // SQL is read as text, and shell scripts are glue in projects of every language.
    let is_program = |path: &str| {
        diff.after.file_at(path).is_some_and(|file| file.not_read() != Some("generated"))
            && ![".sql", ".sh"].iter().any(|it| path.ends_with(it))
    };
    let sources = versions.filter(|version| is_program(&version.path));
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
    let item = format!("{gist} ({})", package.registry);
    let topic = if package.is_for_development { Topic::Tool } else { Topic::Dependency };
    Decision::new(topic, site.clone(), gist, "now requires", item)
}

fn opening(addition: Addition) -> Decision {
    let is_unset = |value: &&str| ["false", "False", "None", "nil", "0", "\"\"", "''"].contains(value);
    let default = addition.default.as_deref().filter(|value| !is_unset(value));
    let default = default.map(|value| format!(" (default {})", code(value))).unwrap_or_default();
    let (topic, verb) = match addition.kind {
        Opening::Flag => (Topic::Flag, "now accepts"),
        Opening::Variable => (Topic::Variable, "now reads the environment variable"),
        Opening::Route => (Topic::Route, "now answers"),
        Opening::StoredField => (Topic::StoredField, "now stores"),
        Opening::SerialisedField => (Topic::SerialisedField, "now declares"),
    };
    let named = code(&addition.full_name()) + &default;
    Decision::new(topic, Site { function: None, ..addition.site }, named.clone(), verb, named)
}

fn signature(change: interfaces::InterfaceChange) -> Decision {
    let name = code(&change.full_name());
    let Some(after) = &change.after else {
        return Decision::new(Topic::Removal, change.site, name, "no longer offers", code(&change.before));
    };
    let parameters: Vec<String> = change.parameters.iter().map(|parameter| code(parameter)).collect();
    let gist = if parameters.is_empty() { name.clone() } else { format!("{name} ({})", parameters.join(", ")) };
    let effect = if change.is_compatible { "existing calls still work" } else { "existing uses may break" };
    let [before, after] = from_first_difference(&change.before, after).map(|text| code(&text));
    let item = format!("{name} from {before} to {after} ({effect})");
    Decision::new(Topic::Signature, change.site, gist, "changes", item)
}

/// Quoted code is cut short, so a long common start would hide the difference.
fn from_first_difference(before: &str, after: &str) -> [String; 2] {
    const LONGEST_COMMON_START: usize = 40;
    let common = before.bytes().zip(after.bytes()).take_while(|(a, b)| a == b).count();
    let cut = before.as_bytes()[..common].iter().rposition(|byte| matches!(byte, b',' | b'(' | b'|'));
    let cut = cut.filter(|_| common > LONGEST_COMMON_START);
    [before, after].map(|text| cut.map_or_else(|| text.to_owned(), |cut| format!("…{}", &text[cut..])))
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
    let (gist, item) = (site.in_words(), finding.message.trim_end_matches('.').to_owned());
    let decision = Decision::new(Topic::Test, Site { function: None, ..site }, gist, "was edited:", item);
    Some(Decision { proof: is_proven.then(|| proof(finding)), ..decision })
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
