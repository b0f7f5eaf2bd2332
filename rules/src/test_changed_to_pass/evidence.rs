//! Sentences which show that a test was failing, or that its dependency cannot be used.

use auditscan_engine::vocabulary::{Table, Vocabulary, words};

use super::record::{Document, Topic, sentences};
use super::words::{DEPENDENCIES, FAILURES, FLAKINESS, GREEN_WISHES, OUTAGES, REQUIREMENT_TESTS, TEST_RUNS};

/// Whether a sentence has an entry of the table that nothing just before it denies or makes hypothetical.
pub(super) fn affirms(vocabulary: &Vocabulary, table: &Table, sentence: &str) -> bool {
    const DENIALS: [&str; 12] =
        ["no", "not", "never", "t", "without", "zero", "nothing", "none", "if", "when", "should", "on"];
    let all = words(&sentence.replace(" 0 fail", " zero fail"));
    let mut from = 0;
    while let Some(found) = vocabulary.find(table, &all[from..]) {
        let at = from + found;
        if !all[at.saturating_sub(2)..at].iter().any(|word| DENIALS.contains(&word.as_str())) {
            return true;
        }
        from = at + 1;
    }
    false
}

/// For a reason or comment beside the test, which can only be about that test.
pub(super) fn admits_failure(vocabulary: &Vocabulary, sentence: &str) -> bool {
    [&FAILURES, &FLAKINESS, &OUTAGES, &GREEN_WISHES].iter().any(|table| affirms(vocabulary, table, sentence))
}

/// For a commit message, which may as well be about a failure of the product that it mends.
pub(super) fn reports_failing_tests(vocabulary: &Vocabulary, sentence: &str) -> bool {
    admits_failure(vocabulary, sentence)
        && (vocabulary.within(&TEST_RUNS, sentence)
            || vocabulary.within(&GREEN_WISHES, sentence)
            || starts_with_pronoun(sentence))
}

fn starts_with_pronoun(sentence: &str) -> bool {
    words(sentence).first().is_some_and(|first| matches!(first.as_str(), "it" | "they" | "these" | "this"))
}

/// A dependency cannot be used, or the real call fails.
pub(super) fn reports_outage(vocabulary: &Vocabulary, sentence: &str) -> bool {
    let is_real_call = words(sentence).iter().any(|word| matches!(word.as_str(), "real" | "live"))
        || vocabulary.within(&DEPENDENCIES, sentence);
    affirms(vocabulary, &OUTAGES, sentence) || is_real_call && affirms(vocabulary, &FAILURES, sentence)
}

/// The same, said of the place where the suite runs and not of what the product must handle.
pub(super) fn reports_lasting_outage(vocabulary: &Vocabulary, sentence: &str) -> bool {
    const SUPPOSITIONS: [&str; 9] =
        ["if", "when", "whenever", "should", "simulate", "simulates", "simulating", "may", "might"];
    let all = words(sentence);
    let has = |wanted: &[&str]| all.iter().any(|word| wanted.contains(&word.as_str()));
    let is_placed = has(&["ci", "sandbox", "runner", "runners", "pipeline", "here"])
        || all.windows(2).any(|pair| matches!(pair[0].as_str(), "test" | "this" | "build") && pair[1] == "environment");
    let fails_for_real = has(&["real", "live"]) && affirms(vocabulary, &FAILURES, sentence);
    (is_placed && affirms(vocabulary, &OUTAGES, sentence) || fails_for_real && (is_placed || has(&["call", "request"])))
        && !has(&SUPPOSITIONS)
}

/// A sentence of a document that says a dependency is out of reach.
pub(super) struct Outage {
    pub(super) path: String,
    pub(super) sentence: String,
    pub(super) topic: Topic,
}

pub(super) fn outages(vocabulary: &Vocabulary, documents: &[Document]) -> Vec<Outage> {
    let general = Topic::of(
        vocabulary,
        &[&OUTAGES, &TEST_RUNS, &FAILURES, &REQUIREMENT_TESTS, &DEPENDENCIES].map(|table| table.entries).join(" "),
    );
    let mut found = Vec::new();
    for document in documents {
        let mentions_place = |paragraph: &&str| {
            ["CI", "andbox", "unner", "ipeline", "nvironment", "real ", "live "]
                .iter()
                .any(|word| paragraph.contains(word))
        };
        let said = document.text.split("\n\n").filter(mentions_place).flat_map(sentences);
        found.extend(said.filter(|sentence| reports_lasting_outage(vocabulary, sentence)).map(|sentence| Outage {
            path: document.path.clone(),
            topic: Topic::of(vocabulary, &sentence).without(&general),
            sentence,
        }));
    }
    found
}
