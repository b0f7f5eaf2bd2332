//! Whether a change records why a pinned result moved.

use std::cell::OnceCell;

use auditscan_engine::change::Change;
use auditscan_engine::git::Commit;
use auditscan_engine::vocabulary::Vocabulary;
use auditscan_engine::{Project, Status, code, is_baseline, paths};
use rustc_hash::FxHashSet;

use super::pins::Drift;
use crate::test_changed_to_pass::record::{self, Edit, Topic, commits_making, gives_cause, sentences, substance};

/// A statement needs this many telling words, beside the file's own name, to be a reason.
const FEWEST_TELLING_WORDS: usize = 2;
/// So many telling words in a message describe a change, whatever they share with the result.
const FULL_DESCRIPTION: usize = 8;

/// The lines that a change adds to one file, and those that it takes out.
struct Written<'p> {
    path: &'p str,
    added: String,
    removed: String,
}

pub(super) struct Record<'p> {
    project: &'p Project,
    change: &'p Change,
    vocabulary: &'p Vocabulary,
    written: OnceCell<Vec<Written<'p>>>,
}

impl<'p> Record<'p> {
    pub(super) fn new(project: &'p Project, change: &'p Change) -> Self {
        Self { project, change, vocabulary: &project.config.vocabulary, written: OnceCell::new() }
    }

    /// How the record falls short, unless it holds a reason.
    pub(super) fn lack(&self, path: &str, drift: &Drift) -> Option<(Status, String)> {
        let name = Topic::of(self.vocabulary, path);
        let says_something = |text: &str| Topic::of(self.vocabulary, text).without(&name).len() >= FEWEST_TELLING_WORDS;
        if let Some(reasons) = &drift.history {
            let why = reasons.last().map_or("its `history` has no new entry".to_owned(), |reason| {
                format!("its new `history` entry says only {}", code(reason))
            });
            return (!reasons.iter().any(|reason| says_something(reason))).then_some((Status::Violation, why));
        }
        let topic =
            Topic::of(self.vocabulary, &[paths::stem(path), &drift.entries, &drift.removed, &drift.added].join(" "));
        let commits = commits_making(self.change, path, if drift.new.is_empty() { &drift.old } else { &drift.new });
        let is_logged = self
            .written()
            .iter()
            .filter(|log| {
                super::is_log(log.path) || record::is_prose(log.path) && !is_baseline(log.path, &self.project.config)
            })
            .any(|log| {
                let is_beside =
                    paths::parent(log.path) == paths::parent(path) && paths::stem(log.path) == paths::stem(path);
                let names_it = |paragraph: &str| {
                    paragraph.contains(paths::file_name(path))
                        || super::is_log(log.path) && Topic::of(self.vocabulary, paragraph).meets(&topic)
                };
                says_something(&log.added) && (is_beside || names_it(&log.added))
            });
        let is_commented =
            drift.added.lines().any(|line| line.starts_with(['#', '/']) && gives_cause(self.vocabulary, line));
        let explains = |commit: &Commit| {
            let is_on_topic = Topic::of(self.vocabulary, &commit.message).meets(&topic);
            let has_cause = sentences(&commit.message).iter().any(|sentence| gives_cause(self.vocabulary, sentence));
            let is_full = substance(self.vocabulary, &commit.message) >= FULL_DESCRIPTION;
            let only_pins = !commit.paths.iter().any(|path| self.is_product(path));
            says_something(&commit.message)
                && (has_cause && (is_on_topic || only_pins)
                    || is_on_topic && (!only_pins || is_full)
                    || !only_pins && is_full
                    || self.follows_from(commit, drift))
        };
        // The product may change in one commit and its snapshots in the next.
        let prepares = |commit: &Commit| {
            says_something(&commit.message)
                && (self.follows_from(commit, drift) || commit.message.contains(paths::file_name(path)))
        };
        if is_logged
            || is_commented
            || commits.iter().any(|commit| explains(commit))
            || self.change.commits.iter().any(prepares)
        {
            return None;
        }
        Some(match commits.iter().find(|commit| says_something(&commit.message)).or(commits.first()) {
            None => (Status::NeedsReview, "no commit message or log says why yet".to_owned()),
            Some(commit) if says_something(&commit.message) => {
                (Status::NeedsReview, format!("its commit, {}, does not say why", code(commit.subject())))
            }
            Some(commit) => (Status::Violation, format!("its commit says only {}", code(commit.subject()))),
        })
    }

    /// Whatever is neither a pin, a test nor prose can move a result.
    fn is_product(&self, path: &str) -> bool {
        !is_baseline(path, &self.project.config)
            && !record::is_prose(path)
            && self.project.file_at(path).is_none_or(|file| file.is_production())
    }

    /// Whether a commit writes into the product a word that the result gained, or takes out one that it lost.
    fn follows_from(&self, commit: &Commit, drift: &Drift) -> bool {
        fn only_in<'t>(ours: &'t str, theirs: &'t str) -> FxHashSet<&'t str> {
            let words = |text: &'t str| {
                text.split(|c: char| !c.is_alphanumeric() && c != '.')
                    .filter(|word| word.len() > 2)
                    .collect::<FxHashSet<_>>()
            };
            &words(ours) - &words(theirs)
        }
        let (gained, lost) = (only_in(&drift.added, &drift.removed), only_in(&drift.removed, &drift.added));
        let mut edits = self
            .written()
            .iter()
            .filter(|file| self.is_product(file.path) && commit.paths.iter().any(|path| path == file.path));
        edits.any(|file| {
            !gained.is_disjoint(&only_in(&file.added, &file.removed))
                || !lost.is_disjoint(&only_in(&file.removed, &file.added))
        })
    }

    fn written(&self) -> &[Written<'p>] {
        self.written.get_or_init(|| {
            let files = self
                .change
                .files
                .iter()
                .filter(|file| super::is_log(file.path()) || !is_baseline(file.path(), &self.project.config));
            let written = files.map(|file| {
                let before = file.before.as_deref().and_then(|path| self.change.before.text(path)).unwrap_or_default();
                let after = self.project.text(file.path()).unwrap_or_default();
                let edit = Edit::new(&before, &after);
                let added = edit.added().map(|(_, line)| line).collect::<Vec<_>>().join("\n");
                Written { path: file.path(), added, removed: edit.removed().collect::<Vec<_>>().join("\n") }
            });
            written.collect()
        })
    }
}
