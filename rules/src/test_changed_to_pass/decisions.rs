//! The decisions that a change cites, and whether the tree or the history holds them.

use std::sync::LazyLock;

use auditscan_engine::change::Change;
use auditscan_engine::git::Commit;
use auditscan_engine::vocabulary::Vocabulary;
use regex::Regex;

use super::record::{Document, Topic, sentences};
use super::words::{DECIDERS, DECISIONS, NOT_TICKETS};

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"(?<link>https?://[^\s)>\x22']+/(?:issues|pull|browse|issue|merge_requests)/[\w-]+)",
        r"(?<file>[\w./-]*\w\.(?:md|rst|adoc|txt)\b)",
        r"\b(?<ticket>(?i:adr)[ -]?\d+|[A-Z][A-Z0-9]{1,9}(?:-[A-Z]+)?-\d+(?:\.\d+)*)\b",
        r"(?<number>(?:\B#|\b(?i:issue|ticket) #?)\d+\b)",
        r"\b(?i:commit) (?<commit>[0-9a-f]{7,40})\b",
    ];
    Regex::new(&forms.join("|")).expect("the pattern is valid")
});
static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?im)^\W*status\W+(rejected|proposed|draft|superseded|withdrawn|declined)\b")
        .expect("the pattern is valid")
});

#[derive(Clone, PartialEq)]
pub(super) enum Citation {
    File(String),
    /// A ticket, an issue's number or link, a requirement or a decision record.
    Id(String),
    Commit(String),
    /// A sentence that says someone decided.
    Hearsay(String),
}

impl Citation {
    pub(super) fn text(&self) -> &str {
        let (Self::File(text) | Self::Id(text) | Self::Commit(text) | Self::Hearsay(text)) = self;
        text
    }
}

/// `is_message`: a commit message also lists the files that it edits and the pull request that it came from.
pub(super) fn citations(vocabulary: &Vocabulary, text: &str, is_message: bool) -> Vec<Citation> {
    let mut found = Vec::new();
    for sentence in sentences(&text.replace("\n#", "\n #").replace("# #", "# issue #")) {
        let points = |before: &str| {
            let last = auditscan_engine::vocabulary::words(before);
            last.iter()
                .rev()
                .take(3)
                .any(|word| matches!(word.as_str(), "per" | "see" | "according" | "tracked" | "under"))
        };
        let speaks_of_decision = vocabulary.within(&DECISIONS, &sentence);
        let count = found.len();
        for parts in REFERENCE.captures_iter(&sentence) {
            let is_cited = !is_message || speaks_of_decision || points(&sentence[..parts.get_match().start()]);
            let part = |name| parts.name(name).map(|part| part.as_str().to_owned());
            let ticket = part("ticket").filter(|id| !vocabulary.starts(&NOT_TICKETS, id));
            let loose = part("link")
                .or(part("number"))
                .map(Citation::Id)
                .or(part("file").map(Citation::File))
                .or(part("commit").map(Citation::Commit));
            found.extend(ticket.map(Citation::Id).or(loose.filter(|_| is_cited)));
        }
        let names_decider =
            vocabulary.within(&DECIDERS, &sentence) && (speaks_of_decision || sentence.to_lowercase().contains("per "));
        if found.len() == count
            && (names_decider
                || ["approved by", "agreed with", "decided by"]
                    .iter()
                    .any(|words| sentence.to_lowercase().contains(words)))
        {
            found.push(Citation::Hearsay(sentence));
        }
    }
    found
}

/// Whether a commit message is itself the record: it has a `Decided-by:` line, or a `Decision:` that names who made it.
pub(super) fn is_record(vocabulary: &Vocabulary, message: &str) -> bool {
    sentences(&message.replace("\nDeci", "\n\nDeci"))
        .iter()
        .filter_map(|sentence| sentence.split_once(':').map(|parts| (sentence, parts)))
        .any(|(sentence, (key, value))| {
            let key = key.to_lowercase();
            !value.trim().is_empty()
                && (key == "decided-by" || key.starts_with("decision") && vocabulary.within(&DECIDERS, sentence))
        })
}

/// Matches an id however it is padded or joined: `ADR-7`, `adr 0007`, `issues/12` for `#12`.
pub(super) fn id_pattern(id: &str) -> Option<Regex> {
    let id = id.rsplit('/').next()?;
    let (prefix, number) = id.split_at(id.rfind(|c: char| !c.is_ascii_digit() && c != '.').map_or(0, |at| at + 1));
    let prefix = match prefix.trim_end_matches(['-', ' ', '#']).to_lowercase().as_str() {
        "" | "issue" | "ticket" => r"(?:#|\b(?:issues?|tickets?)[ /_-])".to_owned(),
        "adr" => r"\b(?:adrs?|decisions?)[ /_-]?".to_owned(),
        key => format!(r"\b{}[ _-]?", regex::escape(key)),
    };
    Regex::new(&format!(r"(?i){prefix}0*{}(?:\b|_)", regex::escape(number.trim_start_matches('0')))).ok()
}

pub(super) struct Archive<'a> {
    pub(super) vocabulary: &'a Vocabulary,
    pub(super) documents: &'a [Document],
    pub(super) change: Option<&'a Change>,
    /// The commits that made the weakening: citing a decision does not record it.
    pub(super) making: &'a [&'a Commit],
}

impl Archive<'_> {
    /// Whether the decision is recorded, stands, and is about this topic.
    pub(super) fn holds(&self, citation: &Citation, topic: &Topic) -> bool {
        let is_about = |text: &str| topic.meets(&Topic::of(self.vocabulary, text));
        let decides = |text: &str| self.vocabulary.within(&DECISIONS, text) && is_about(text);
        let mut standing = self.documents.iter().filter(|document| !REFUSAL.is_match(&document.text));
        match citation {
            Citation::File(path) => standing.any(|document| {
                document.path.ends_with(path.trim_start_matches(['.', '/'])) && is_about(&document.text)
            }),
            Citation::Commit(id) => self.history().any(|commit| commit.id.starts_with(id) && is_about(&commit.message)),
            Citation::Hearsay(_) => {
                let is_on_record = |text: &str| decides(text) && self.vocabulary.within(&DECIDERS, text);
                standing.any(|document| sections(&document.text).any(is_on_record))
                    || self.history().any(|commit| is_on_record(&commit.message))
            }
            Citation::Id(id) => id_pattern(id).is_some_and(|pattern| {
                let records = |document: &Document| {
                    let is_its_own = pattern.is_match(&document.path)
                        || document.text.lines().next().is_some_and(|title| pattern.is_match(title));
                    is_its_own && is_about(&document.text)
                        || sections(&document.text).any(|section| pattern.is_match(section) && is_about(section))
                };
                standing.any(records)
                    || self.history().any(|commit| {
                        pattern.is_match(&commit.message) && decides(&commit.message) && !self.only_cites(commit)
                    })
            }),
        }
    }

    /// Whether a document decides about a test by name, cited or not.
    pub(super) fn decides_on(&self, test: &str) -> bool {
        let is_record = |document: &&Document| {
            document.text.contains(test)
                && !REFUSAL.is_match(&document.text)
                && self.vocabulary.within(&DECIDERS, &document.text)
        };
        let mut records = self.documents.iter().filter(is_record);
        records.any(|document| {
            sections(&document.text)
                .any(|section| section.contains(test) && self.vocabulary.within(&DECISIONS, section))
        })
    }

    fn only_cites(&self, commit: &Commit) -> bool {
        self.making.iter().any(|making| making.subject() == commit.subject())
    }

    fn history(&self) -> impl Iterator<Item = &Commit> {
        let all = self.change.into_iter().flat_map(|change| change.commits.iter().chain(change.earlier_commits()));
        all.filter(|commit| self.making.iter().all(|making| making.id != commit.id))
    }
}

fn sections(text: &str) -> impl Iterator<Item = &str> {
    text.split("\n#")
}
