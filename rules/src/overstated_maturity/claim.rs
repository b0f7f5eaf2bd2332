//! Sentences that call work finished.

use auditscan_engine::vocabulary::{Table, Vocabulary, words};

pub(super) static CLAIMS: Table = Table::new(
    "maturity-claims",
    "Phrases that call a piece of code finished.",
    "fully_implemented fully_functional fully_working fully_tested fully_operational production_ready production_grade \
     ready_for_production feature_complete battle_tested status_complete status_completed status_done status_current \
     status_stable status_implemented status_finished maturity_current implementation_complete \
     implementation_is_complete complete_implementation complete_and_tested implemented_and_tested done_and_tested",
);
pub(super) static DONE: Table = Table::new(
    "done-words",
    "Words that mark a line of a status page as finished.",
    "done complete completed implemented finished shipped",
);
pub(super) static RESERVATIONS: Table = Table::new(
    "reservation-words",
    "Words that take a claim back, or put it in the future.",
    "not never no isn until when once will would should must before if planned partial partially todo stub stubbed \
     mock mocked placeholder pending wip future needs make remaining scaffold skeleton removed for_a towards",
);

/// The first sentence that makes a claim and does not take it back.
pub(super) fn claim<'t>(vocabulary: &Vocabulary, text: &'t str) -> Option<&'t str> {
    let sentences = text.split(['.', '\n', ';']);
    let mut claims = sentences.filter(|sentence| {
        let said = words(sentence);
        vocabulary.among(&CLAIMS, &said) && !vocabulary.among(&RESERVATIONS, &said)
    });
    claims.next().map(|sentence| sentence.trim_matches(|c: char| !c.is_alphanumeric()))
}
