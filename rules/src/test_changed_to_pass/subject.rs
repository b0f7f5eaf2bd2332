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

/// How far a change to the product accounts for a change to a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Movement {
    None,
    /// Code that the subject relies on changed before the range.
    Distant,
    /// The subject itself changed, or the range changes code that it relies on.
    Near,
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
    after: Outlines<'p>,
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
        let is_opaque = !reach.iter().any(|found| found.file.is_production());
        let is_exact = |delta: &Delta| {
            let is_telling = |token: &&String| {
                is_literal_token(token) && (delta.depth == 0 || token.len() >= SHORTEST_TELLING_LITERAL)
            };
            let mut wanted = gained
                .into_iter()
                .flat_map(|check| &check.claim.expected)
                .filter(|token| !lost.claim.expected.contains(token));
            lost.claim
                .tokens()
                .filter(is_telling)
                .any(|token| holds(&delta.lost, token) && !holds(&delta.gained, token))
                || wanted.any(|token| is_telling(&token) && holds(&delta.gained, token))
        };
        let in_range = self.deltas_in_range(&reach);
        if in_range.iter().any(is_exact)
            || lost.claim.tokens().any(|token| self.has_vanished(token))
            || self.data_changed(lost, gained)
        {
            return Movement::Exact;
        }
        let since = self.since(old, lost.claim.source.start);
        let earlier =
            since.as_ref().map(|(written, changed)| self.deltas_since(&reach, written, changed)).unwrap_or_default();
        let mut others = since.iter().flat_map(|(_, changed)| changed.iter()).map(String::as_str);
        let is_product = |path: &str| self.change.before.file_at(path).is_some_and(SourceFile::is_production);
        if earlier.iter().any(is_exact) {
            Movement::Exact
        } else if !in_range.is_empty()
            || earlier.iter().any(|delta| delta.depth == 0)
            || is_opaque && self.changes_product()
        {
            Movement::Near
        } else if self.change.files.iter().any(|file| is_input(file.path(), old.test, &reach)) {
            Movement::Near
        } else if !earlier.is_empty()
            || others.any(|path| is_opaque && is_product(path) || is_input(path, old.test, &reach))
        {
            Movement::Distant
        } else {
            Movement::None
        }
    }

    /// Whether a file that is no code lost the old expected value or gained the new one.
    fn data_changed(&self, lost: &Check, gained: Option<&Check>) -> bool {
        let files =
            self.change.files.iter().filter(|file| Language::of_path(file.path()).is_none() && !is_prose(file.path()));
        let literals = |check: &Check| {
            let written = check
                .claim
                .expected
                .iter()
                .filter(|token| is_literal_token(token))
                .map(|token| token.trim_start_matches(QUOTE).to_owned());
            written.filter(|literal| literal.len() >= SHORTEST_TELLING_LITERAL).collect::<BTreeSet<_>>()
        };
        let (old, new) = (literals(lost), gained.map(literals).unwrap_or_default());
        old != new
            && files
                .filter_map(|file| {
                    Some((self.before.project.text(file.before.as_deref()?)?, self.after.project.text(file.path())?))
                })
                .any(|(then, now)| {
                    old.difference(&new).any(|literal| then.matches(literal).count() > now.matches(literal).count())
                })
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
        let is_removed = |found: &Reached| {
            let defines = |file: &SourceFile| counterpart(&self.after.of(&file.path), &found.definition).is_some();
            found.depth == 0
                && found.file.is_production()
                && !self.after.project.file_at(&found.file.path).into_iter().chain(self.changed_product()).any(defines)
        };
        if self.imports_nothing(old)
            || test.uses.iter().any(|token| self.has_vanished(token))
            || reach.iter().any(is_removed)
        {
            return Some(false);
        }
        if !reach.iter().any(|found| found.file.is_production()) {
            return self.changes_product().then_some(false);
        }
        let present: FxHashSet<&String> = reach.iter().flat_map(|found| &found.definition.tokens).collect();
        let earlier = self
            .since(old, test.name_span.start)
            .map(|(written, changed)| self.deltas_since(&reach, &written, &changed));
        let mut lost = earlier.iter().flatten().flat_map(|delta| &delta.lost);
        Some(!lost.any(|token| {
            token.len() > SHORTEST_TELLING_LITERAL && test.tokens.contains(token) && !present.contains(token)
        }))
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
