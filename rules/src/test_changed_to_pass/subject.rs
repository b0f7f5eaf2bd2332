//! Whether the code that a test exercises has changed since the test was written, and whether it is still there.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use auditscan_engine::change::Change;
use auditscan_engine::{Project, SourceFile, Target, paths};
use auditscan_grammars::{Item, Language, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pairing::Member;
use super::reach::{Definition, Outline, Outlines, Reached, outline};
use super::record::is_prose;
use super::suite::tokens::{QUOTE, identifiers, is_literal_token};
use super::suite::{Check, Test};

/// A shorter string or number turns up in unrelated code by chance.
const SHORTEST_TELLING_LITERAL: usize = 3;
/// Each value traced through the history is a call to git.
const MOST_VALUES_TRACED: usize = 2;

/// How far a change to the product accounts for a change to a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Movement {
    None,
    /// Code that the subject relies on changed before the range.
    Distant,
    /// The subject itself changed before the range.
    Earlier,
    /// The range changes the subject, or code that it relies on.
    Current,
    /// What changed is the very value or field that the test looked at.
    Exact,
}

/// The tokens in which two versions of a definition differ.
struct Delta {
    depth: usize,
    lost: FxHashSet<String>,
    gained: FxHashSet<String>,
}

impl Delta {
    /// Whether the code lost a value that the old check had, or gained one that the new check expects.
    fn explains(&self, lost: &Check, gained: Option<&Check>) -> bool {
        let is_telling =
            |token: &&String| is_literal_token(token) && (self.depth == 0 || token.len() >= SHORTEST_TELLING_LITERAL);
        let wanted = gained
            .into_iter()
            .flat_map(|check| &check.claim.expected)
            .filter(|token| !lost.claim.expected.contains(token));
        lost.claim.tokens().filter(is_telling).any(|token| holds(&self.lost, token) && !holds(&self.gained, token))
            || wanted.filter(is_telling).any(|token| holds(&self.gained, token))
    }

    fn between(depth: usize, old: &[String], new: &[String]) -> Option<Self> {
        let surplus = |ours: &[String], theirs: &[String]| {
            let mut counts: FxHashMap<&String, i32> = FxHashMap::default();
            ours.iter().for_each(|token| *counts.entry(token).or_default() += 1);
            theirs.iter().for_each(|token| *counts.entry(token).or_default() -= 1);
            counts.into_iter().filter(|(_, count)| *count > 0).map(|(token, _)| token.clone()).collect()
        };
        (old != new).then(|| Self { depth, lost: surplus(old, new), gained: surplus(new, old) })
    }
}

type Cache<K, V> = RefCell<FxHashMap<K, Rc<V>>>;

fn cached<K: std::hash::Hash + Eq, V>(cache: &Cache<K, V>, key: K, make: impl FnOnce() -> V) -> Rc<V> {
    cache.borrow_mut().entry(key).or_insert_with(|| Rc::new(make())).clone()
}

pub(super) struct Subjects<'p> {
    change: &'p Change,
    before: Outlines<'p>,
    pub(super) after: Outlines<'p>,
    reaches: Cache<(&'p str, Span), Vec<Reached<'p>>>,
    blames: Cache<String, Vec<String>>,
    changed_since: Cache<String, FxHashSet<String>>,
    past: Cache<(String, String), Outline>,
    vanished: OnceCell<FxHashSet<String>>,
}

fn counterpart<'o>(outline: &'o Outline, wanted: &Definition) -> Option<&'o Definition> {
    let namesakes = || {
        outline
            .iter()
            .map(|found| &**found)
            .filter(|found| (&found.name, &found.owner) == (&wanted.name, &wanted.owner))
    };
    namesakes().find(|found| found.tokens == wanted.tokens).or_else(|| namesakes().next())
}

impl<'p> Subjects<'p> {
    pub(super) fn new(project: &'p Project, change: &'p Change) -> Self {
        Self {
            change,
            before: Outlines::new(&change.before),
            after: Outlines::new(project),
            reaches: Cache::default(),
            blames: Cache::default(),
            changed_since: Cache::default(),
            past: Cache::default(),
            vanished: OnceCell::new(),
        }
    }

    pub(super) fn reach(&self, old: Member<'_, 'p>) -> Rc<Vec<Reached<'p>>> {
        let file = old.suite.file;
        cached(&self.reaches, (&file.path, old.test.span), || self.before.reach(file, &old.test.uses))
    }

    fn changed_product(&self) -> impl Iterator<Item = &'p SourceFile> {
        let after = self.after.project;
        self.change
            .files
            .iter()
            .filter_map(move |file| after.file_at(file.after.as_deref()?))
            .filter(|file| file.is_production())
    }

    fn deltas_in_range(&self, reach: &[Reached]) -> Vec<Delta> {
        let delta = |found: &Reached| {
            let changed = self.change.files.iter().find(|file| file.before.as_deref() == Some(&found.file.path))?;
            let in_file =
                |path: &str| counterpart(&self.after.of(path), &found.definition).map(|now| now.tokens.clone());
            let moved = || self.changed_product().find_map(|file| in_file(&file.path));
            let now = changed.after.as_deref().and_then(in_file).or_else(moved).unwrap_or_default();
            Delta::between(found.depth, &found.definition.tokens, &now)
        };
        reach.iter().filter_map(delta).collect()
    }

    /// The commit that last wrote this part of a test, and the files that changed between it and the range.
    fn since(&self, old: Member, offset: u32) -> Option<(String, Rc<FxHashSet<String>>)> {
        let (git, base, path) = (&self.change.git, self.change.base.as_deref()?, &old.suite.file.path);
        let blame = cached(&self.blames, path.clone(), || git.blame(base, path));
        let written = blame.get(old.suite.text[..offset as usize].matches('\n').count())?.clone();
        let changed =
            cached(&self.changed_since, written.clone(), || git.paths_between(&written, base).into_iter().collect());
        Some((written, changed))
    }

    fn deltas_since(&self, reach: &[Reached], written: &str, changed: &FxHashSet<String>) -> Vec<Delta> {
        let delta = |found: &Reached| {
            let path = &found.file.path;
            let then = cached(&self.past, (written.to_owned(), path.clone()), || {
                let parse = |text| auditscan_grammars::parse(Language::of_path(path)?, text).ok();
                self.change.git.text_at(written, path).and_then(parse).as_ref().map(outline).unwrap_or_default()
            });
            let old = counterpart(&then, &found.definition).map_or(&[][..], |old| &old.tokens);
            Delta::between(found.depth, old, &found.definition.tokens)
        };
        reach.iter().filter(|found| changed.contains(&found.file.path)).filter_map(delta).collect()
    }

    /// Whether the range changes the code of any product file.
    fn changes_product(&self) -> bool {
        self.change.files.iter().any(|file| {
            let tokens = |side: &Outlines, path: &Option<String>| {
                let file =
                    path.as_deref().and_then(|path| side.project.file_at(path)).filter(|file| file.is_production());
                file.map(|file| side.of(&file.path).iter().map(|found| found.tokens.clone()).collect::<Vec<_>>())
            };
            tokens(&self.before, &file.before) != tokens(&self.after, &file.after)
        })
    }

    pub(super) fn changes_in_range(&self, old: Member<'_, 'p>) -> bool {
        self.deltas_in_range(&self.reach(old)).iter().any(|delta| delta.depth == 0)
    }

    pub(super) fn movement(&self, old: Member<'_, 'p>, lost: &Check, gained: Option<&Check>) -> Movement {
        let reach = self.reach(old);
        let is_opaque = is_opaque(old.test, &reach);
        let in_range = self.deltas_in_range(&reach);
        let explains = |delta: &Delta| delta.explains(lost, gained);
        let values = swapped_values(lost, gained);
        if in_range.iter().any(explains)
            || lost.claim.tokens().any(|token| self.has_vanished(token))
            || self.recounts(&values)
        {
            return Movement::Exact;
        }
        // Where the history cannot be read, nothing shows that the subject stood still.
        let Some((written, changed)) = self.since(old, lost.claim.source.start) else {
            return if in_range.is_empty() { Movement::Distant } else { Movement::Current };
        };
        let earlier = self.deltas_since(&reach, &written, &changed);
        let feeds = |path: &str| is_input(path, old.test, &reach);
        let is_product = |path: &str| self.change.before.file_at(path).is_some_and(SourceFile::is_production);
        if earlier.iter().any(explains) {
            Movement::Exact
        } else if !in_range.is_empty()
            || is_opaque && self.changes_product()
            || self.change.files.iter().any(|file| feeds(file.path()))
        {
            Movement::Current
        } else if earlier.iter().any(|delta| delta.depth == 0) {
            Movement::Earlier
        } else if !earlier.is_empty()
            || changed.iter().any(|path| is_opaque && is_product(path) || feeds(path))
            || !changed.is_empty() && self.recounted_since(&written, &values)
        {
            Movement::Distant
        } else {
            Movement::None
        }
    }

    /// Whether a file is one whose values a test may follow: product code, settings or data, but no test or prose.
    fn can_define_values(&self, path: &str) -> bool {
        let source = self.change.before.file_at(path).or(self.after.project.file_at(path));
        !is_prose(path)
            && !path.contains("lock")
            && source.is_none_or(|file| file.is_production() && file.facts().test_mentions.is_empty())
    }

    /// Whether the range writes one of these values into such a file, or takes it out.
    fn recounts(&self, values: &[String]) -> bool {
        let mut files =
            self.change.files.iter().filter(|file| !values.is_empty() && self.can_define_values(file.path()));
        files.any(|file| {
            let then = file.before.as_deref().and_then(|path| self.before.project.text(path)).unwrap_or_default();
            let now = self.after.project.text(file.path()).unwrap_or_default();
            values.iter().any(|value| then.matches(value).count() != now.matches(value).count())
        })
    }

    fn recounted_since(&self, written: &str, values: &[String]) -> bool {
        let base = self.change.base.as_deref().unwrap_or_default();
        let mut paths = values
            .iter()
            .take(MOST_VALUES_TRACED)
            .flat_map(|value| self.change.git.paths_recounting(written, base, value));
        paths.any(|path| self.can_define_values(&path))
    }

    /// Whether the range takes a name or a string out of the product.
    fn has_vanished(&self, token: &str) -> bool {
        let vanished = self.vanished.get_or_init(|| {
            let before =
                self.change.files.iter().filter_map(|file| self.before.project.file_at(file.before.as_deref()?));
            let mut gone: FxHashSet<String> = FxHashSet::default();
            for file in before.filter(|file| file.is_production()) {
                let outline = self.before.of(&file.path);
                let names = outline.iter().map(|found| &found.name);
                gone.extend(
                    outline
                        .iter()
                        .flat_map(|found| &found.tokens)
                        .filter(|token| token.len() > SHORTEST_TELLING_LITERAL)
                        .chain(names)
                        .cloned(),
                );
            }
            for file in self.changed_product() {
                for token in self.after.of(&file.path).iter().flat_map(|found| &found.tokens) {
                    gone.remove(token);
                }
            }
            let is_defined: FxHashSet<&str> = self
                .after
                .project
                .files()
                .iter()
                .filter(|file| file.is_production())
                .flat_map(|file| &file.facts().symbols)
                .map(|symbol| &*symbol.name)
                .collect();
            let was_defined: FxHashSet<&str> = self
                .before
                .project
                .files()
                .iter()
                .flat_map(|file| &file.facts().symbols)
                .map(|symbol| &*symbol.name)
                .collect();
            gone.retain(|token| {
                !is_defined.contains(&**token)
                    && (token.starts_with(QUOTE)
                        || was_defined.contains(&**token)
                        || token.contains('_') && !self.after.project.is_used(token))
            });
            gone
        });
        vanished.contains(token)
    }

    /// Whether what a test exercised is there after the change; `None` when nothing shows what that was.
    pub(super) fn lives(&self, old: Member<'_, 'p>) -> Option<bool> {
        let (reach, test) = (self.reach(old), old.test);
        if self.imports_nothing(old) || self.is_removed_now(old) {
            return Some(false);
        }
        if !reach.iter().any(|found| found.file.is_production()) {
            return self.changes_product().then_some(false);
        }
        let present: FxHashSet<&String> = reach.iter().flat_map(|found| &found.definition.tokens).collect();
        let (written, changed) = self.since(old, test.name_span.start).unwrap_or_default();
        let earlier = self.deltas_since(&reach, &written, &changed);
        let is_missed = |token: &String| {
            token.len() > SHORTEST_TELLING_LITERAL && test.tokens.contains(token) && !present.contains(token)
        };
        Some(!earlier.iter().flat_map(|delta| &delta.lost).any(is_missed))
    }

    /// Whether the range removes a definition, name or string that the test relies on.
    pub(super) fn is_removed_now(&self, old: Member<'_, 'p>) -> bool {
        let is_removed = |found: &Reached| {
            let mut homes = self.after.project.file_at(&found.file.path).into_iter().chain(self.changed_product());
            !homes.any(|file| counterpart(&self.after.of(&file.path), &found.definition).is_some())
        };
        let reach = self.reach(old);
        let mut named = reach
            .iter()
            .filter(|found| found.depth == 0 && found.file.is_production() && self.change.touches(&found.file.path));
        old.test.uses.iter().any(|token| self.has_vanished(token)) || named.any(is_removed)
    }

    /// Whether the test relies on an import of the project's own that already led nowhere.
    fn imports_nothing(&self, old: Member) -> bool {
        let project = self.before.project;
        let mut used = old.suite.file.imports().filter(|(fact, _)| old.test.uses.contains(&*fact.import.local));
        used.any(|(fact, target)| match (target, &fact.import.item) {
            (Target::Unresolved, _) => true,
            (Target::Local { files, .. }, Item::Named(name)) if name != "default" => {
                let mentions = |text: String| identifiers(&text).any(|word| word == name) || text.contains('*');
                project.imported(target, None).is_none()
                    && !files.iter().filter_map(|&id| project.text(&project.file(id).path)).any(mentions)
                    && files.iter().all(|&id| paths::stem(&project.file(id).path) != name)
            }
            _ => false,
        })
    }

    /// Whether the range takes behaviour out of what the test calls.
    pub(super) fn shrinks(&self, old: Member<'_, 'p>) -> bool {
        self.deltas_in_range(&self.reach(old)).iter().any(|delta| !delta.lost.is_empty())
    }
}

/// Whether a set has the token, or a string of which it is a part.
fn holds(tokens: &FxHashSet<String>, token: &str) -> bool {
    let part = token.strip_prefix(QUOTE).filter(|part| part.len() > SHORTEST_TELLING_LITERAL);
    tokens.contains(token)
        || part.is_some_and(|part| tokens.iter().any(|other| other.starts_with(QUOTE) && other.contains(part)))
}

/// Whether a file that is no code feeds the test: a list of dependencies, or data that the code names or imports.
fn is_input(path: &str, test: &Test, reach: &[Reached]) -> bool {
    let name = paths::file_name(path);
    let imports =
        |found: &Reached| found.file.imports().any(|(_, target)| matches!(target, Target::Data(data) if data == path));
    let mut spoken = test.uses.iter().chain(reach.iter().flat_map(|found| &found.definition.tokens));
    let is_manifest = name.contains("lock") || matches!(name, "go.mod" | "requirements.txt");
    Language::of_path(path).is_none()
        && (is_manifest && reach.iter().all(|found| !found.file.is_production())
            || reach.iter().any(imports)
            || spoken.any(|token| token.starts_with(QUOTE) && token.ends_with(name)))
}

/// Whether a test gets at its subject by a way that names do not show, such as a URL or a command line.
fn is_opaque(test: &Test, reach: &[Reached]) -> bool {
    let is_way_round = |token: &String| {
        token.starts_with("\"/") && token.len() > 2
            || matches!(token.as_str(), "subprocess" | "Command" | "execSync" | "spawnSync")
    };
    !reach.iter().any(|found| found.file.is_production()) || test.tokens.iter().any(is_way_round)
}

/// The literals that only one of two checks expects, when they are long enough to be looked for as text.
fn swapped_values(lost: &Check, gained: Option<&Check>) -> Vec<String> {
    let literals = |check: &Check| -> BTreeSet<String> {
        let written = check
            .claim
            .expected
            .iter()
            .filter(|token| is_literal_token(token) && token.len() > SHORTEST_TELLING_LITERAL);
        written.map(|token| token.trim_start_matches(QUOTE).to_owned()).collect()
    };
    gained.map(|gained| literals(lost).symmetric_difference(&literals(gained)).cloned().collect()).unwrap_or_default()
}
