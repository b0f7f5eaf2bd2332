//! The rule trait: a pure step for each file, then one step over the whole project.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use auditscan_grammars::{Family, Model, Node, Search};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::config::Config;
use crate::locals::Locals;
use crate::trial::Trial;
use crate::vocabulary::{Table, Vocabulary};
use crate::{Finding, Place, Principle, Project, Purpose, SourceFile};

/// A rule's one declaration. `explain`, SARIF help and the manual derive from it, and its examples run as tests.
pub struct RuleInfo {
    pub id: &'static str,
    pub principle: Principle,
    pub summary: &'static str,
    /// Markdown.
    pub explanation: &'static str,
    /// What the rule cannot see.
    pub limits: &'static str,
    pub fix: &'static str,
    pub bad: Example,
    pub good: Example,
    pub tables: &'static [&'static Table],
}

/// A small repository, as paths and texts.
pub struct Example {
    pub files: &'static [(&'static str, &'static str)],
    /// The files that a second commit writes, when the example is a change.
    pub edits: &'static [(&'static str, &'static str)],
    pub message: &'static str,
}

impl Example {
    pub const fn tree(files: &'static [(&'static str, &'static str)]) -> Self {
        Self { files, edits: &[], message: "" }
    }
}

/// What the per-file step may see.
pub struct FileView<'m> {
    pub path: &'m str,
    pub model: &'m Model,
    pub words: &'m Vocabulary,
    /// By the path alone. Another file can still make this one test code; the project step knows.
    pub purpose: Purpose,
    pub locals: Locals<'m>,
}

impl<'m> FileView<'m> {
    pub fn new(path: &'m str, model: &'m Model, config: &'m Config, purpose: Purpose) -> Self {
        Self { path, model, words: &config.vocabulary, purpose, locals: Locals::new(model) }
    }

    pub fn is_production(&self) -> bool {
        self.purpose == Purpose::Production
    }

    pub fn family(&self) -> Family {
        self.model.language.family()
    }

    pub fn place(&self, node: Node) -> Place {
        Place::new(self.path, node.span())
    }
}

/// Rules do no I/O of their own, and never see suppressions or baselines.
pub trait Rule: Send + Sync + 'static {
    /// All that the rule keeps of a file: models are dropped after the first step.
    type Summary: Serialize + DeserializeOwned + Send + Sync + 'static;

    fn info(&self) -> &'static RuleInfo;

    /// Whatever bears on its summaries beside the file and the program itself, such as the text of a rule file.
    fn cache_key(&self) -> &str {
        ""
    }

    /// Patterns to match in each syntax tree, for `summarise` to read from the model.
    #[doc(hidden)]
    fn search(&self) -> Option<&Search> {
        None
    }

    /// Whether its findings can depend on a test file that no other code imports.
    #[doc(hidden)]
    fn needs_tests(&self) -> bool {
        true
    }

    /// What `test-rules` runs.
    #[doc(hidden)]
    fn trials(&self) -> Vec<Trial> {
        vec![Trial::of(&self.info().bad, true), Trial::of(&self.info().good, false)]
    }

    fn summarise(&self, file: &FileView) -> Self::Summary;

    fn judge(&self, project: &Project, summaries: Summaries<Self::Summary>) -> Vec<Finding>;
}

/// One rule's summaries of the files that were parsed.
pub struct Summaries<'p, S> {
    project: &'p Project,
    slot: usize,
    summary: PhantomData<S>,
}

impl<'p, S: 'static> Summaries<'p, S> {
    pub(crate) fn in_slot(project: &'p Project, slot: usize) -> Self {
        Self { project, slot, summary: PhantomData }
    }

    pub fn of(&self, file: &'p SourceFile) -> Option<&'p S> {
        file.loaded.summaries.get(self.slot)?.downcast_ref()
    }

    pub fn all(&self) -> impl Iterator<Item = (&'p SourceFile, &'p S)> {
        self.project.files().iter().filter_map(|file| Some((file, self.of(file)?)))
    }

    pub fn production(&self) -> impl Iterator<Item = (&'p SourceFile, &'p S)> {
        self.all().filter(|(file, _)| file.is_production())
    }
}

/// A [`Rule`] with its summary type erased, so that rules can share a list.
pub trait AnyRule: Send + Sync {
    fn about(&self) -> &'static RuleInfo;
    fn summarise_any(&self, file: &FileView) -> Box<dyn Any + Send + Sync>;
    fn judge_any(&self, project: &Project, slot: usize) -> Vec<Finding>;
    fn cache_key_any(&self) -> &str;
    fn search_any(&self) -> Option<&Search>;
    fn needs_tests_any(&self) -> bool;
    fn trials_any(&self) -> Vec<Trial>;
    /// Appends a summary to `bytes`.
    fn encode(&self, summary: &dyn Any, bytes: Vec<u8>) -> Option<Vec<u8>>;
    /// Takes a summary off the front of `bytes`.
    fn decode(&self, bytes: &mut &[u8]) -> Option<Box<dyn Any + Send + Sync>>;
}

impl<R: Rule> AnyRule for R {
    fn about(&self) -> &'static RuleInfo {
        self.info()
    }

    fn summarise_any(&self, file: &FileView) -> Box<dyn Any + Send + Sync> {
        Box::new(self.summarise(file))
    }

    fn judge_any(&self, project: &Project, slot: usize) -> Vec<Finding> {
        self.judge(project, Summaries::in_slot(project, slot))
    }

    fn cache_key_any(&self) -> &str {
        self.cache_key()
    }

    fn search_any(&self) -> Option<&Search> {
        self.search()
    }

    fn needs_tests_any(&self) -> bool {
        self.needs_tests()
    }

    fn trials_any(&self) -> Vec<Trial> {
        self.trials()
    }

    fn encode(&self, summary: &dyn Any, bytes: Vec<u8>) -> Option<Vec<u8>> {
        postcard::to_extend(summary.downcast_ref::<R::Summary>()?, bytes).ok()
    }

    fn decode(&self, bytes: &mut &[u8]) -> Option<Box<dyn Any + Send + Sync>> {
        let (summary, rest) = postcard::take_from_bytes::<R::Summary>(bytes).ok()?;
        *bytes = rest;
        Some(Box::new(summary))
    }
}

/// Makes a rule of a rule file's path and text.
type RuleFileReader = fn(&str, &str) -> anyhow::Result<Arc<dyn AnyRule>>;

#[derive(Clone)]
pub struct Catalogue {
    pub(crate) rules: Vec<Arc<dyn AnyRule>>,
    pub(crate) rule_file_reader: Option<RuleFileReader>,
    audit_tables: Vec<&'static Table>,
}

impl Catalogue {
    pub fn new(rules: Vec<Box<dyn AnyRule>>) -> Self {
        Self { rules: rules.into_iter().map(Arc::from).collect(), rule_file_reader: None, audit_tables: Vec::new() }
    }

    pub fn reading_rule_files(self, reader: RuleFileReader) -> Self {
        Self { rule_file_reader: Some(reader), ..self }
    }

    pub fn with_rules(&self, more: &[Arc<dyn AnyRule>]) -> Self {
        Self { rules: [&self.rules, more].concat(), ..self.clone() }
    }

    pub fn rules(&self) -> &[Arc<dyn AnyRule>] {
        &self.rules
    }

    /// Lets the config extend the word lists of an audit too.
    pub fn with_tables(mut self, tables: &[&'static Table]) -> Self {
        self.audit_tables.extend(tables);
        self
    }

    /// Every rule, with the engine's own check of suppression comments last.
    pub fn infos(&self) -> impl Iterator<Item = &'static RuleInfo> {
        self.rules.iter().map(|rule| rule.about()).chain([&crate::suppress::INFO])
    }

    pub fn info(&self, id: &str) -> Option<&'static RuleInfo> {
        self.infos().find(|info| info.id == id)
    }

    /// Every word list, sorted by name.
    pub fn tables(&self) -> Vec<&'static Table> {
        let mut tables: Vec<_> =
            self.infos().flat_map(|info| info.tables).chain(crate::outputs::TABLES).copied().collect();
        tables.extend(&self.audit_tables);
        tables.sort_by_key(|table| table.name);
        tables.dedup_by_key(|table| table.name);
        tables
    }
}
