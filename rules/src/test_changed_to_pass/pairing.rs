//! Which test after a change is which test before it, across renames and moves.

use std::collections::BTreeSet;

use auditscan_engine::change::Change;
use auditscan_engine::{Project, SourceFile, paths};
use auditscan_grammars::Span;
use rustc_hash::FxHashMap;

use super::suite::{self, Effect, Test};

/// The share of names and literals that a renamed test keeps, at the least.
const RENAMED_LIKENESS: f64 = 0.6;
/// The same for a test that keeps its name and goes to another file.
const MOVED_LIKENESS: f64 = 0.25;
/// The share of its own that a test keeps when it is renamed and extended.
const EXTENDED_SHARE: f64 = 0.8;
/// Beyond this, a test that changes both its name and its file is not looked for.
const MOST_COMPARISONS: usize = 1_000_000;

/// One version of a file that holds tests.
pub(super) struct Suite<'p> {
    pub(super) file: &'p SourceFile,
    pub(super) text: String,
    pub(super) comments: Vec<Span>,
    pub(super) tests: Vec<Test>,
    pub(super) has_syntax_error: bool,
}

impl<'p> Suite<'p> {
    pub(super) fn read(project: &'p Project, file: &'p SourceFile) -> Option<Self> {
        project.revisit(file, |view| Self {
            file,
            text: view.model.text.clone(),
            comments: view.model.comments.clone(),
            tests: suite::read(view),
            has_syntax_error: view.model.first_error.is_some(),
        })
    }

    pub(super) fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    pub(super) fn members<'s>(&'s self) -> impl Iterator<Item = Member<'s, 'p>> {
        self.tests.iter().map(move |test| Member { suite: self, test })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Member<'s, 'p> {
    pub(super) suite: &'s Suite<'p>,
    pub(super) test: &'s Test,
}

impl Member<'_, '_> {
    /// Whether it bears the marker of an expected failure. `should_panic` mostly states what is wanted.
    pub(super) fn is_known_to_fail(self) -> bool {
        let marked = self.test.switches.iter().filter(|switch| matches!(switch.effect, Effect::ExpectedFailure { .. }));
        marked.map(|switch| self.suite.slice(switch.span)).any(|marker| !marker.contains("should_panic"))
    }
}

/// Both versions of a changed file that held tests or holds them now.
pub(super) struct Versions<'p> {
    pub(super) before: Option<Suite<'p>>,
    pub(super) after: Option<Suite<'p>>,
    /// Its path now, unless it was deleted.
    pub(super) path: Option<&'p str>,
}

fn holds_tests(file: &SourceFile) -> bool {
    !file.facts().test_mentions.is_empty()
        || file.facts().modules.iter().any(|module| module.in_test || !file.is_production())
}

pub(super) fn versions<'p>(project: &'p Project, change: &'p Change) -> Vec<Versions<'p>> {
    let mut found = Vec::new();
    for changed in &change.files {
        let old = changed.before.as_deref().and_then(|path| change.before.file_at(path));
        let new = changed.after.as_deref().and_then(|path| project.file_at(path));
        if old.iter().chain(&new).all(|file| !holds_tests(file)) {
            continue;
        }
        let mut before = old.and_then(|file| Suite::read(&change.before, file));
        let mut after = new.and_then(|file| Suite::read(project, file));
        if new.is_some() && after.is_none() {
            // An unread file says nothing about its tests; the coverage map reports it.
            continue;
        }
        if let Some(suite) = after.as_mut().filter(|suite| {
            old.is_some_and(|old| suite::is_collected(&old.path)) && !suite::is_collected(&suite.file.path)
        }) {
            suite.tests.clear();
        }
        if let Some(conftest) = after.as_ref().filter(|suite| paths::file_name(&suite.file.path) == "conftest.py") {
            add_idle_hooks(&change.before, &mut before, conftest);
        }
        found.push(Versions { before, after, path: changed.after.as_deref() });
    }
    found
}

/// A new hook or automatic fixture acts on tests that were there before, so it is compared with one that did nothing.
fn add_idle_hooks<'p>(earlier: &'p Project, before: &mut Option<Suite<'p>>, conftest: &Suite) {
    let folder = paths::parent(&conftest.file.path);
    let governed = earlier
        .files()
        .iter()
        .find(|file| paths::is_within(&file.path, folder) && suite::is_collected(&file.path) && !file.is_production());
    let Some(file) = governed else { return };
    let blank =
        || Suite { file, text: String::new(), comments: Vec::new(), tests: Vec::new(), has_syntax_error: false };
    for hook in
        conftest.tests.iter().filter(|test| test.name.starts_with("pytest_") || test.description.contains("autouse"))
    {
        let tests = &mut before.get_or_insert_with(blank).tests;
        if tests.iter().all(|test| test.name != hook.name) {
            tests.push(Test { name: hook.name.clone(), is_support: true, ..Test::default() });
        }
    }
}

#[derive(Default)]
pub(super) struct Pairing<'s, 'p> {
    pub(super) pairs: Vec<(Member<'s, 'p>, Member<'s, 'p>)>,
    /// Each with the position of its file among the versions.
    pub(super) gone: Vec<(usize, Member<'s, 'p>)>,
    pub(super) added: Vec<(usize, Member<'s, 'p>)>,
}

pub(super) fn likeness(a: &BTreeSet<String>, b: &BTreeSet<String>) -> f64 {
    let shared = a.intersection(b).count();
    shared as f64 / (a.len() + b.len() - shared).max(1) as f64
}

fn share_kept(old: &BTreeSet<String>, new: &BTreeSet<String>) -> f64 {
    old.intersection(new).count() as f64 / old.len().max(1) as f64
}

type Measure = fn(&BTreeSet<String>, &BTreeSet<String>) -> f64;

impl<'s, 'p> Pairing<'s, 'p> {
    pub(super) fn of(files: &'s [Versions<'p>]) -> Self {
        let mut pairing = Self::default();
        for (position, file) in files.iter().enumerate() {
            pairing.gone.extend(file.before.iter().flat_map(Suite::members).map(|member| (position, member)));
            pairing.added.extend(file.after.iter().flat_map(Suite::members).map(|member| (position, member)));
        }
        pairing.join(|file, test| format!("{file} {}", test.full_name()), 0.0, likeness);
        pairing.join(|file, test| format!("{file} {}", test.name), MOVED_LIKENESS, likeness);
        pairing.join(|_, test| test.name.clone(), MOVED_LIKENESS, likeness);
        pairing.join(|file, _| file.to_string(), RENAMED_LIKENESS, likeness);
        if pairing.gone.len() * pairing.added.len() <= MOST_COMPARISONS {
            pairing.join(|_, _| String::new(), RENAMED_LIKENESS, likeness);
        }
        pairing.join(|file, _| file.to_string(), EXTENDED_SHARE, share_kept);
        pairing
    }

    /// Pairs the tests that have the same key, the most alike first.
    fn join(&mut self, key: impl Fn(usize, &Test) -> String, least_likeness: f64, measure: Measure) {
        let mut by_key: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (at, (file, member)) in self.added.iter().enumerate() {
            by_key.entry(key(*file, member.test)).or_default().push(at);
        }
        let mut candidates = Vec::new();
        for (old, (file, member)) in self.gone.iter().enumerate() {
            for &new in by_key.get(&key(*file, member.test)).into_iter().flatten() {
                let other = self.added[new].1.test;
                let score = measure(&member.test.tokens, &other.tokens);
                let is_other_example = member.test.name != other.name
                    && !member.test.inputs.is_empty()
                    && member.test.inputs.is_disjoint(&other.inputs);
                if score >= least_likeness && member.test.is_support == other.is_support && !is_other_example {
                    candidates.push((score, old, new));
                }
            }
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut is_gone, mut is_added) = (vec![true; self.gone.len()], vec![true; self.added.len()]);
        for (_, old, new) in candidates {
            if is_gone[old] && is_added[new] {
                (is_gone[old], is_added[new]) = (false, false);
                self.pairs.push((self.gone[old].1, self.added[new].1));
            }
        }
        let (mut is_gone, mut is_added) = (is_gone.into_iter(), is_added.into_iter());
        self.gone.retain(|_| is_gone.next() == Some(true));
        self.added.retain(|_| is_added.next() == Some(true));
    }
}
