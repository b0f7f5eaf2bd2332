//! Rules that a project writes itself, one to a TOML file.

mod callee;
mod condition;
mod format;
mod load;

use std::sync::LazyLock;

use auditscan_engine::trial::Trial;
use auditscan_engine::{
    FileView, Finding, Place, Project, Purpose, Rule, RuleInfo, SourceFile, Status, Summaries, code,
};
use auditscan_grammars::{Flags, Kind, Language, Node, Search, Span};
use compact_str::CompactString;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

use callee::Callee;
use condition::Condition;
use format::Scope;
pub(crate) use load::read;

/// Enough of the matched code to tell two findings in one function apart.
const KEY_CHARACTERS: usize = 200;

/// A capture's name in a message. Its text is quoted anyway, so backticks around it are taken along.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\\\$|`?\$+([A-Za-z_]\w*)`?").expect("the pattern is valid"));

/// The JSON schema of a rule file.
pub fn rule_file_schema() -> schemars::Schema {
    schemars::schema_for!(format::Written)
}

struct FileRule {
    info: &'static RuleInfo,
    path: String,
    text: String,
    languages: Vec<Language>,
    /// `None` when every call is a candidate.
    search: Option<Search>,
    scope: Scope,
    when: Vec<Condition>,
    unless: Vec<Condition>,
    status: Status,
    message: String,
    fix: String,
    trials: Vec<Trial>,
}

/// A match, before its conditions are checked.
struct Candidate<'a, 'm> {
    file: &'a FileView<'m>,
    span: Span,
    /// The innermost node of the model that holds the match.
    node: Node<'m>,
    captures: &'m [(CompactString, Span)],
    callee: Option<Callee<'m>>,
}

impl Candidate<'_, '_> {
    fn capture(&self, name: &str) -> &str {
        let own = self.captures.iter().filter(|(own, _)| own == name).map(|(_, span)| *span).reduce(Span::union);
        match (own, name, &self.callee) {
            (Some(span), ..) => self.file.model.slice(span),
            (None, "match", _) => self.file.model.slice(self.span),
            (None, "callee", Some(callee)) => {
                callee.qualified.as_deref().or(callee.segments.last().copied()).unwrap_or_default()
            }
            _ => "",
        }
    }

    fn fill(&self, template: &str) -> String {
        let quote = |found: &Captures| match (found.get(1), found[0].starts_with('`'), found[0].ends_with('`')) {
            (None, ..) => "$".to_owned(),
            // It is a part of a longer piece of code.
            (Some(name), true, false) => code(self.capture(name.as_str())).trim_end_matches('`').to_owned(),
            (Some(name), false, true) => code(self.capture(name.as_str())).trim_start_matches('`').to_owned(),
            (Some(name), ..) if template[..found.get_match().start()].matches('`').count() % 2 == 1 => {
                code(self.capture(name.as_str())).trim_matches('`').to_owned()
            }
            (Some(name), ..) => code(self.capture(name.as_str())),
        };
        PLACEHOLDER.replace_all(template, quote).into_owned()
    }
}

/// A match that no condition has ruled out within its file.
#[derive(Serialize, Deserialize)]
struct Hit {
    span: Span,
    function: Option<String>,
    in_test: bool,
    callee: Vec<String>,
    /// The positions of the conditions that the project step must settle, under `when` and under `unless`.
    open: [Vec<usize>; 2],
    key: String,
    message: String,
    fix: String,
}

impl FileRule {
    fn hit<'m>(&self, file: &FileView<'m>, span: Span, captures: &'m [(CompactString, Span)]) -> Option<Hit> {
        let start = file.model.node_at(span.start);
        let node = std::iter::once(start).chain(start.ancestors()).find(|node| node.span().contains(span))?;
        let candidate = Candidate { file, span, node, captures, callee: callee::of(file, node, span) };
        let mut open = [Vec::new(), Vec::new()];
        for (open, (conditions, wanted)) in open.iter_mut().zip([(&self.when, true), (&self.unless, false)]) {
            for (position, condition) in conditions.iter().enumerate() {
                match condition.holds_in_file(&candidate) {
                    Some(holds) if holds != wanted => return None,
                    Some(_) => {}
                    None => open.push(position),
                }
            }
        }
        Some(Hit {
            span,
            function: node.function_path(),
            in_test: node.has(Flags::TEST),
            callee: candidate.callee.iter().flat_map(|callee| &callee.segments).map(|&part| part.to_owned()).collect(),
            open,
            key: file.model.slice(span).chars().filter(|c| c.is_alphanumeric()).take(KEY_CHARACTERS).collect(),
            message: candidate.fill(&self.message),
            fix: candidate.fill(&self.fix),
        })
    }

    fn stands(&self, project: &Project, file: &SourceFile, hit: &Hit) -> bool {
        let holds = |condition: &Condition| condition.holds_in_project(project, file, hit);
        let in_scope = match self.scope {
            Scope::Production => file.is_production() && !hit.in_test,
            Scope::Test => file.purpose == Purpose::Test || hit.in_test,
            Scope::All => true,
        };
        in_scope
            && hit.open[0].iter().all(|&at| holds(&self.when[at]))
            && !hit.open[1].iter().any(|&at| holds(&self.unless[at]))
    }

    /// A misspelt layer would otherwise switch the rule off without a word.
    fn unknown_layers(&self, project: &Project) -> Vec<Finding> {
        let mut findings = Vec::new();
        for condition in self.when.iter().chain(&self.unless) {
            let Condition::Layer(names) = condition else { continue };
            let is_unknown = |name: &&String| project.config.layers.iter().all(|layer| layer.name() != *name);
            findings.extend(names.get_ref().as_slice().iter().filter(is_unknown).map(|name| {
                let place = Place::new(&self.path, Span::new(names.span().start, names.span().end));
                let message = format!("This rule names the layer {}, which the config does not declare.", code(name));
                Finding::new(Status::NeedsReview, place, format!("layer {name}"), message)
                    .fix("Declare the layer in auditscan.toml, or name one that is declared.")
            }));
        }
        findings
    }
}

impl Rule for FileRule {
    type Summary = Vec<Hit>;

    fn info(&self) -> &'static RuleInfo {
        self.info
    }

    fn cache_key(&self) -> &str {
        &self.text
    }

    fn search(&self) -> Option<&Search> {
        self.search.as_ref()
    }

    fn needs_tests(&self) -> bool {
        self.scope != Scope::Production
    }

    fn trials(&self) -> Vec<Trial> {
        self.trials.clone()
    }

    fn summarise(&self, file: &FileView) -> Vec<Hit> {
        if !self.languages.contains(&file.model.language) {
            return Vec::new();
        }
        let mut hits: Vec<Hit> = match &self.search {
            Some(search) => {
                search.matches(file.model).filter_map(|found| self.hit(file, found.span, &found.captures)).collect()
            }
            None => file.model.nodes_of(Kind::Call).filter_map(|call| self.hit(file, call.span(), &[])).collect(),
        };
        hits.sort_by_key(|hit| hit.span);
        hits.dedup_by_key(|hit| hit.span);
        hits
    }

    fn judge(&self, project: &Project, summaries: Summaries<Vec<Hit>>) -> Vec<Finding> {
        let mut findings = self.unknown_layers(project);
        for (file, hits) in summaries.all() {
            findings.extend(hits.iter().filter(|hit| self.stands(project, file, hit)).map(|hit| {
                let finding = Finding::new(self.status, file.place(hit.span), &hit.key, &hit.message);
                finding.in_function(hit.function.clone()).fix(&hit.fix)
            }));
        }
        findings
    }
}
