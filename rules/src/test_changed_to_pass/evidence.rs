//! Sentences which show that a test was failing, or that its dependency cannot be used.

use std::sync::LazyLock;

use auditscan_engine::Place;
use auditscan_engine::vocabulary::{Table, Vocabulary, Words, words};
use compact_str::CompactString;
use regex::Regex;

use super::record::{Document, Topic, sentences};
use super::words::{
    DEPENDENCIES, FAILURES, FLAKINESS, GREEN_WISHES, OUTAGES, REQUIREMENT_TESTS, SAFEGUARDS, TEST_RUNS,
};

/// Parts of the words that say where a dependency is out of reach, to pass over the text that has none.
static PLACE_MARKS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"CI|andbox|unner|ipeline|nvironment| here|real |live ").expect("the pattern is valid")
});
/// What is out of reach is named within this many words of saying so.
const NAMING_DISTANCE: usize = 6;
/// "The real call to Stripe fails" has this many words from "real" to its verb.
const SUBJECT_LENGTH: usize = 4;
/// In a longer sentence, the words for a place and for an outage need have nothing to do with each other.
const LONGEST_SENTENCE: usize = 35;

fn has_any(words: &[CompactString], wanted: &[&str]) -> bool {
    words.iter().any(|word| wanted.contains(&word.as_str()))
}

/// Where a sentence has an entry of the table that nothing just before it denies or makes hypothetical.
fn affirmed(vocabulary: &Vocabulary, table: &Table, all: &Words) -> Option<usize> {
    const DENIALS: [&str; 13] =
        ["no", "not", "never", "t", "without", "zero", "nothing", "none", "if", "when", "should", "on", "after"];
    let mut from = 0;
    while let Some(found) = vocabulary.find(table, &all[from..]) {
        let at = from + found;
        if !has_any(&all[at.saturating_sub(2)..at], &DENIALS) {
            return Some(at);
        }
        from = at + 1;
    }
    None
}

pub(super) fn affirms(vocabulary: &Vocabulary, table: &Table, sentence: &str) -> bool {
    affirmed(vocabulary, table, &words(&sentence.replace(" 0 fail", " zero fail"))).is_some()
}

/// "Make the tests pass" is a wish; "the tests pass" is only a report.
fn wishes_for_green(vocabulary: &Vocabulary, sentence: &str) -> bool {
    let all = words(sentence);
    let is_purpose = |at: usize| {
        let lead = &all[at.saturating_sub(NAMING_DISTANCE)..at];
        let is_of_tests = vocabulary.among(&TEST_RUNS, lead) || has_any(lead, &["it", "them", "they"]);
        is_of_tests
            && (has_any(lead, &["make", "makes", "making", "get", "keep", "so", "let", "allow"]) || all[at - 1] == "to")
    };
    let mut outcomes = (1..all.len()).filter(|&at| has_any(&all[at..=at], &["pass", "passes", "passing", "green"]));
    affirms(vocabulary, &GREEN_WISHES, sentence) || outcomes.any(is_purpose)
}

/// For a reason or comment beside the test, which can only be about that test.
pub(super) fn admits_failure(vocabulary: &Vocabulary, sentence: &str) -> bool {
    [&FAILURES, &FLAKINESS, &OUTAGES].iter().any(|table| affirms(vocabulary, table, sentence))
        || wishes_for_green(vocabulary, sentence)
}

/// For a commit message, which may as well be about a failure of the product that it mends.
pub(super) fn reports_failing_tests(vocabulary: &Vocabulary, sentence: &str) -> bool {
    let all = words(sentence);
    let is_of_tests =
        vocabulary.among(&TEST_RUNS, &all) || has_any(&all[..all.len().min(1)], &["it", "they", "these", "skip"]);
    is_of_tests && admits_failure(vocabulary, sentence) || wishes_for_green(vocabulary, sentence)
}

/// A dependency cannot be used, or the real call fails.
pub(super) fn reports_outage(vocabulary: &Vocabulary, sentence: &str) -> bool {
    let all = words(sentence);
    let is_of_real_call = has_any(&all, &["real", "live"]) || vocabulary.among(&DEPENDENCIES, &all);
    affirms(vocabulary, &OUTAGES, sentence) || is_of_real_call && affirms(vocabulary, &FAILURES, sentence)
}

/// Where a sentence says the same of the place where the suite runs, and not of what the product must handle.
fn lasting_outage(vocabulary: &Vocabulary, all: &Words) -> Option<usize> {
    const SUPPOSITIONS: [&str; 11] =
        ["if", "when", "whenever", "where", "should", "simulate", "simulates", "simulating", "may", "might", "could"];
    let is_of_real_call = |&at: &usize| {
        let subject = &all[at.saturating_sub(SUBJECT_LENGTH)..at];
        has_any(subject, &["real", "live"]) && (is_placed(all, at) || has_any(subject, &["call", "calls", "request"]))
    };
    // "No network controls" and "no access log" are about something else than what can be reached.
    let is_compound =
        |at: usize| all[at] == "no" && all.get(at + 2).is_some_and(|next| vocabulary.is(&SAFEGUARDS, next));
    // "Runs in CI with no network" needs none, and a library that is not installed is no service that is down.
    let is_other = |at: usize| {
        let lead = &all[at.saturating_sub(2)..at];
        all[at] == "no" && has_any(lead, &["with", "needs", "need", "requires", "has"]) && !is_lack(all, at)
            || all.get(at + 1).is_some_and(|next| next == "installed")
            || has_any(lead, &["module", "modules", "package", "packages", "library", "libraries"])
    };
    let outage =
        affirmed(vocabulary, &OUTAGES, all).filter(|&at| is_placed(all, at) && !is_compound(at) && !is_other(at));
    outage.or(affirmed(vocabulary, &FAILURES, all).filter(is_of_real_call)).filter(|_| !has_any(all, &SUPPOSITIONS))
}

/// "The runner has no network" tells of the place itself.
fn is_lack(all: &Words, at: usize) -> bool {
    at > 1
        && all[at - 1] == "has"
        && has_any(&all[at.saturating_sub(3)..at], &["ci", "sandbox", "runner", "environment"])
}

/// The clause around a word names where the suite runs. "No network, runs in CI" boasts of needing none.
fn is_placed(all: &Words, at: usize) -> bool {
    let (before, after) = (&all[at.saturating_sub(NAMING_DISTANCE)..at], &all[at..]);
    // "Not available (tests run in CI)" says where it is available.
    let is_same_clause = |word: &&CompactString| !matches!(word.as_str(), "run" | "runs" | "require" | "requires");
    let after = &after[..after.iter().take(2 * NAMING_DISTANCE).take_while(is_same_clause).count()];
    let is_test_environment = |pair: &[_]| has_any(&pair[..1], &["test", "this", "build"]) && pair[1] == "environment";
    let names_place = |part: &[CompactString]| {
        has_any(part, &["ci", "sandbox", "runner", "runners"]) || part.windows(2).any(is_test_environment)
    };
    names_place(before) || names_place(after) || has_any(&after[..after.len().min(SUBJECT_LENGTH + 1)], &["here"])
}

/// The sentences of a passage that say a dependency is out of reach where the suite runs.
pub(super) fn lasting_outages(vocabulary: &Vocabulary, passage: &str) -> Vec<String> {
    let mut said = if PLACE_MARKS.is_match(passage) { sentences(passage) } else { Vec::new() };
    said.retain(|sentence| PLACE_MARKS.is_match(sentence));
    said.retain(|sentence| {
        let all = words(sentence);
        // A hermetic suite needs no network, and a table's row reports one past run.
        let is_hermetic =
            has_any(&all, &["hermetic", "deterministic"]) || has_any(&all, &["network"]) && has_any(&all, &["purpose"]);
        let is_other = is_hermetic || sentence.contains(" | ");
        all.len() <= LONGEST_SENTENCE && !is_other && lasting_outage(vocabulary, &all).is_some()
    });
    said
}

/// A record, somewhere in the repository, that a dependency is out of reach.
pub(super) struct Outage {
    pub(super) place: Place,
    pub(super) sentence: String,
    /// The words that can name the dependency.
    pub(super) topic: Topic,
    /// Nothing on the network can be reached.
    pub(super) is_total: bool,
    /// It stands inside a function, and says nothing of other code.
    pub(super) is_local: bool,
}

impl Outage {
    pub(super) fn new(vocabulary: &Vocabulary, place: Place, sentence: String) -> Self {
        const GENERAL: &str = "real live call request api service server client environment access key network credentials \
                               mock stub fake use so out";
        let general = [OUTAGES.entries, TEST_RUNS.entries, FAILURES.entries, REQUIREMENT_TESTS.entries, GENERAL];
        let all = words(&sentence);
        let at = lasting_outage(vocabulary, &all).unwrap_or_default();
        let general = Topic::of(vocabulary, &general.join(" "));
        let telling = |word: &&CompactString| {
            (word.len() > 2 || vocabulary.is(&DEPENDENCIES, word))
                && Topic::of(vocabulary, word).without(&general).len() > 0
        };
        // "The carrier is down" names it before, and "cannot reach the carrier" after.
        let (before, after) =
            (&all[at.saturating_sub(NAMING_DISTANCE)..at], &all[at..all.len().min(at + NAMING_DISTANCE + 1)]);
        let names_after = has_any(&after[..after.len().min(1)], &["no", "cannot"])
            || has_any(&after[..after.len().min(2)], &["reach", "connect"]);
        let candidates: Vec<&CompactString> = if names_after {
            after.iter().filter(telling).collect()
        } else {
            before.iter().rev().filter(telling).collect()
        };
        let is_compound = candidates.iter().take(2).any(|word| vocabulary.is(&DEPENDENCIES, word));
        let name: Vec<&str> = candidates.iter().take(1 + usize::from(is_compound)).map(|word| word.as_str()).collect();
        let is_total = ["no network", "no internet"].iter().any(|words| after.join(" ").starts_with(words));
        Self { place, topic: Topic::of(vocabulary, &name.join(" ")), is_total, is_local: false, sentence }
    }
}

/// The paragraphs that name a place, found without splitting all the rest.
fn marked_paragraphs(mut prose: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let at = PLACE_MARKS.find(prose)?.start();
        let start = prose[..at].rfind("\n\n").unwrap_or(0);
        let (paragraph, rest) =
            prose[start..].split_at(prose[at..].find("\n\n").map_or(prose.len(), |end| at + end) - start);
        prose = rest;
        Some(paragraph)
    })
}

/// The sentences of a document, outside its code, that say a dependency is out of reach.
pub(super) fn outages_in(vocabulary: &Vocabulary, text: &str) -> Vec<String> {
    let outside_code = text.split("```").step_by(2).flat_map(marked_paragraphs);
    outside_code.flat_map(|paragraph| lasting_outages(vocabulary, paragraph)).collect()
}

pub(super) fn outages(vocabulary: &Vocabulary, documents: &[Document]) -> Vec<Outage> {
    let mut found = Vec::new();
    for document in documents {
        let said = outages_in(vocabulary, &document.text).into_iter();
        found.extend(said.map(|sentence| Outage::new(vocabulary, Place::file(&document.path), sentence)));
    }
    found
}
