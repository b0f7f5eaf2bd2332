//! Reading sentences for whether they say anything, and what about.

use std::collections::BTreeSet;

use auditscan_engine::vocabulary::{Table, Vocabulary, words};

pub(crate) static CAUSES: Table = Table::new(
    "causes",
    "Words that bring in a reason.",
    "because since due_to so_that so caused_by owing_to reason cause as_the as_it as_we takes took measured \
     now_that after instead_of rather_than in_order_to",
);
pub(crate) static CONCESSIONS: Table = Table::new(
    "concessions",
    "Phrases that bend a test to the code and give no reason for it.",
    "match_actual match_the_actual match_current match_the_current match_implementation match_the_implementation \
     match_the_code match_what match_reality match_the_new_output match_new_output match_the_output match_output \
     actual_behavior actual_behaviour current_behavior current_behaviour currently_return now_return code_return \
     actually_return function_return it_return what_the_code what_it_return for_now temporarily temporary workaround",
);
pub(crate) static FILLER: Table = Table::new(
    "filler",
    "Words that explain nothing: grammar, and the names of the chore itself.",
    "a an the and or but of to in on at by for from with as is are was were be been it this that these those we i they \
     them their its our not no so now then than all some more any again also just only has have had do does did will would \
     can should may when after because since due reason cause there here into out up t s \
     update updated updating regenerate regenerated regen refresh refreshed rerecord record recorded re accept accepted \
     bless blessed sync synced bump bumped fix fixes fixed fixing adjust adjusted tweak change changed changing make made get \
     snapshot snap golden baseline fixture expected expectation expect output result value file data test testing spec \
     assert assertion new old latest current actual match matches matching reflect wip chore misc minor cleanup clean tidy \
     refactor refactored refactoring stuff work commit merge branch pull request ci build green pass passes passing fail \
     failed failing failure broken stale outdated needed need run ran rerun feat style code version differ different \
     timeout retry retries increase increased longer slow flaky py js ts tsx rs go json txt src lib md",
);

/// How many letters of two words must agree for them to count as forms of one word.
const STEM_LETTERS: usize = 5;

/// The sentences of a message, comment or document, each on one line and without comment marks.
pub(crate) fn sentences(text: &str) -> Vec<String> {
    let mut paragraphs = vec![String::new()];
    for line in text.lines() {
        let line = line.trim().trim_start_matches(['/', '#', '"', ' ']).trim_end_matches(['*', '/', '"']).trim();
        let item = line.trim_start_matches(['-', '*', '•', '|', ' ']);
        let is_trailer = ["co-authored-by:", "signed-off-by:"]
            .iter()
            .any(|key| item.get(..key.len()).is_some_and(|start| start.eq_ignore_ascii_case(key)));
        if item.is_empty() || item.len() < line.len() || is_trailer {
            paragraphs.push(String::new());
        }
        if let Some(last) = paragraphs.last_mut().filter(|_| !is_trailer) {
            last.extend([" ", item]);
        }
    }
    let split = paragraphs.iter().flat_map(|paragraph| paragraph.split(". "));
    split.map(|sentence| sentence.trim().to_owned()).filter(|sentence| !sentence.is_empty()).collect()
}

/// How many words of a text say something.
pub(crate) fn substance(vocabulary: &Vocabulary, text: &str) -> usize {
    Topic::of(vocabulary, text).len()
}

/// The part of a sentence from the word that brings in a reason.
pub(crate) fn cause_in(vocabulary: &Vocabulary, sentence: &str) -> Option<String> {
    let all = words(sentence);
    vocabulary.find(&CAUSES, &all).map(|at| all[at..].join(" "))
}

/// Whether a sentence brings in a reason, and the reason has some substance.
pub(crate) fn gives_cause(vocabulary: &Vocabulary, sentence: &str) -> bool {
    cause_in(vocabulary, sentence).is_some_and(|reason| substance(vocabulary, &reason) >= 2)
        && !vocabulary.within(&CONCESSIONS, sentence)
}

/// The stems of the words that tell what a text is about.
#[derive(Default)]
pub(crate) struct Topic(BTreeSet<String>);

impl Topic {
    pub(crate) fn of(vocabulary: &Vocabulary, text: &str) -> Self {
        let telling = words(text).into_iter().filter(|word| word.len() > 1 && !vocabulary.is(&FILLER, word));
        Self(telling.map(|word| stem(&word)).collect())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn shared(&self, other: &Self) -> usize {
        self.0.intersection(&other.0).count()
    }

    pub(crate) fn meets(&self, other: &Self) -> bool {
        !self.0.is_disjoint(&other.0)
    }

    pub(crate) fn without(self, other: &Self) -> Self {
        Self(&self.0 - &other.0)
    }
}

fn stem(word: &str) -> String {
    const SHORTEST: usize = 3;
    let endings = ["ing", "ed", "es", "s", "e"];
    let bare = endings.iter().find_map(|ending| word.strip_suffix(ending).filter(|rest| rest.len() >= SHORTEST));
    let mut letters: Vec<char> = bare.unwrap_or(word).chars().collect();
    letters.dedup();
    letters.into_iter().take(STEM_LETTERS).collect()
}
