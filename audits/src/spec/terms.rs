//! Text as search terms: identifiers split, words stemmed, scripts without spaces cut into pairs.

use auditscan_engine::vocabulary::words;
use xxhash_rust::xxh3::xxh3_64;

use crate::prose::stem;

pub(super) type Term = u32;

/// The grammar of specs, and the commonest words of code. They say nothing of what a passage is about.
fn is_filler(word: &str) -> bool {
    matches!(
        word,
        "a" | "an"
            | "the"
            | "and"
            | "or"
            | "of"
            | "to"
            | "in"
            | "on"
            | "for"
            | "with"
            | "is"
            | "are"
            | "be"
            | "it"
            | "its"
            | "as"
            | "at"
            | "by"
            | "that"
            | "this"
            | "from"
            | "has"
            | "have"
            | "does"
            | "do"
            | "not"
            | "no"
            | "if"
            | "when"
            | "then"
            | "given"
            | "shall"
            | "must"
            | "should"
            | "system"
            | "scenario"
            | "requirement"
            | "self"
            | "const"
            | "let"
            | "return"
            | "was"
            | "will"
            | "can"
    )
}

fn hash(word: &str) -> Term {
    xxh3_64(word.as_bytes()) as Term
}

pub(super) fn each_term(text: &str, mut take: impl FnMut(Term)) {
    for word in words(text) {
        if word.is_ascii() {
            if word.len() > 1 && !is_filler(&word) {
                let bare =
                    ["ion", "ions", "or", "er", "ors", "ers"].iter().find_map(|ending| word.strip_suffix(ending));
                take(hash(bare.filter(|bare| bare.len() > 4).unwrap_or(stem(&word))));
            }
            continue;
        }
        let is_unspaced = |character: &char| ('\u{3040}'..='\u{9fff}').contains(character);
        let characters: Vec<char> = word.to_lowercase().chars().collect();
        for run in characters
            .split(|character| !character.is_alphanumeric())
            .flat_map(|part| part.chunk_by(|a, b| is_unspaced(a) == is_unspaced(b)))
        {
            let width = if is_unspaced(&run[0]) { 2 } else { run.len() };
            run.windows(width).for_each(|part| take(hash(stem(&String::from_iter(part)))));
        }
    }
}

/// Each term, and each pair of neighbouring terms as one more, with `true` for a pair.
pub(super) fn each_term_and_pair(text: &str, mut take: impl FnMut(Term, bool)) {
    let mut previous: Option<Term> = None;
    each_term(text, |term| {
        take(term, false);
        if let Some(first) = previous.replace(term) {
            take(first.rotate_left(13).wrapping_add(term), true);
        }
    });
}

/// Sorted, each once.
pub(super) fn terms(text: &str) -> Vec<Term> {
    let mut found = Vec::new();
    each_term(text, |term| found.push(term));
    found.sort_unstable();
    found.dedup();
    found
}

pub(super) fn shared(one: &[Term], other: &[Term]) -> usize {
    one.iter().filter(|term| other.binary_search(term).is_ok()).count()
}

/// A message word for word, whatever its case and punctuation. Each character of an unspaced script is a word.
pub(super) fn wording(text: &str) -> Vec<Term> {
    let mut found = Vec::new();
    for word in text.split(|character: char| !character.is_alphabetic()).filter(|word| !word.is_empty()) {
        match word.chars().any(|character| character >= '\u{3040}') {
            true => found.extend(word.chars().map(Term::from)),
            false => found.push(hash(&word.to_lowercase())),
        }
    }
    found
}

/// A hash that a change of spacing leaves alone.
pub(super) fn digest(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.split_whitespace().collect::<String>().as_bytes()))
}
