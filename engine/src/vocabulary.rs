//! Word lists as data: each has a name under which `[vocabulary]` in the config can extend it.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub struct Table {
    pub name: &'static str,
    pub about: &'static str,
    /// Lower case, separated by white space. The words of a phrase are joined by `_`.
    pub entries: &'static str,
    index: OnceLock<Entries>,
}

impl Table {
    pub const fn new(name: &'static str, about: &'static str, entries: &'static str) -> Self {
        Self { name, about, entries, index: OnceLock::new() }
    }
}

#[derive(Debug, Default)]
struct Entries {
    words: FxHashSet<CompactString>,
    /// By their first word.
    phrases: FxHashMap<CompactString, Vec<Words>>,
    /// The outlines of the words that can start an entry. Most words fit none, and are not looked up.
    outlines: [u32; 32],
}

/// A word's first letter as a position, and its length as a bit.
fn outline(word: &str) -> (usize, u32) {
    (word.bytes().next().map_or(0, |letter| usize::from(letter % 32)), 1 << (word.len() % 32))
}

impl<'a> FromIterator<&'a str> for Entries {
    fn from_iter<T: IntoIterator<Item = &'a str>>(written: T) -> Self {
        let mut entries = Self::default();
        for entry in written.into_iter().map(words) {
            let Some(first) = entry.first().cloned() else { continue };
            let (letter, length) = outline(&first);
            let plural_length = length.rotate_left(1);
            entries.outlines[letter] |= length | plural_length;
            if entry.len() == 1 {
                entries.words.extend([first.clone() + "s", first]);
            } else {
                entries.phrases.entry(first).or_default().push(entry);
            }
        }
        entries
    }
}

impl Entries {
    /// Whether `words` starts with an entry of a length that `fits`. An entry also matches its plural in -s.
    fn opens(&self, words: &[CompactString], fits: impl Fn(usize) -> bool) -> bool {
        let first = words.first().map_or("", CompactString::as_str);
        let (letter, length) = outline(first);
        let same =
            |(entry, word): (&CompactString, &CompactString)| entry == word || word.strip_suffix('s') == Some(entry);
        let is_next =
            |phrase: &Words| phrase.len() <= words.len() && fits(phrase.len()) && phrase.iter().zip(words).all(same);
        self.outlines[letter] & length != 0
            && (fits(1) && self.words.contains(first)
                || words.len() > 1 && self.phrases.get(first).is_some_and(|phrases| phrases.iter().any(is_next)))
    }
}

pub type Words = SmallVec<[CompactString; 6]>;

/// It is one of a fixed list of names, spelt exactly so.
pub fn is_listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == name)
}

/// Splits an identifier or a sentence into lower-case words: `parseHTTPReply2` gives parse, http, reply.
pub fn words(text: &str) -> Words {
    let mut words = Words::new();
    let bytes = text.as_bytes();
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    let starts_word =
        |at: usize| bytes[at - 1].is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
    let mut end = 0;
    while let Some(start) = (end..bytes.len()).find(|&at| is_letter(&bytes[at])) {
        let mut has_capital = bytes[start].is_ascii_uppercase();
        end = start + 1;
        while let Some(byte) = bytes.get(end) {
            if byte.is_ascii_uppercase() && !starts_word(end) {
                has_capital = true;
            } else if !byte.is_ascii_lowercase() && byte.is_ascii() {
                break;
            }
            end += 1;
        }
        words.push(CompactString::new(&text[start..end]));
        if let Some(word) = words.last_mut().filter(|_| has_capital) {
            word.make_ascii_lowercase();
        }
    }
    words
}

/// The built-in tables, together with what the config adds to them.
#[derive(Debug, Default)]
pub struct Vocabulary {
    additions: FxHashMap<String, Entries>,
}

impl Vocabulary {
    pub(crate) fn new(additions: &BTreeMap<String, Vec<String>>) -> Self {
        let indexed =
            additions.iter().map(|(name, entries)| (name.clone(), entries.iter().map(String::as_str).collect()));
        Self { additions: indexed.collect() }
    }

    fn opens(&self, table: &Table, words: &[CompactString], fits: impl Fn(usize) -> bool) -> bool {
        table.index.get_or_init(|| table.entries.split_whitespace().collect()).opens(words, &fits)
            || self.additions.get(table.name).is_some_and(|added| added.opens(words, &fits))
    }

    /// The position of the first entry among these words.
    pub fn find(&self, table: &Table, words: &[CompactString]) -> Option<usize> {
        (0..words.len()).find(|&at| self.opens(table, &words[at..], |_| true))
    }

    pub fn among(&self, table: &Table, words: &[CompactString]) -> bool {
        self.find(table, words).is_some()
    }

    /// Whether an entry occurs anywhere in the name or sentence.
    pub fn within(&self, table: &Table, text: &str) -> bool {
        self.among(table, &words(text))
    }

    /// Whether the whole name is an entry.
    pub fn is(&self, table: &Table, name: &str) -> bool {
        let words = words(name);
        self.opens(table, &words, |length| length == words.len())
    }

    pub fn starts(&self, table: &Table, name: &str) -> bool {
        self.opens(table, &words(name), |_| true)
    }

    pub fn ends(&self, table: &Table, name: &str) -> bool {
        let words = words(name);
        (0..words.len()).any(|at| self.opens(table, &words[at..], |length| at + length == words.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    static SAMPLE: Table = Table::new("sample", "", "score win_rate");

    #[test]
    fn splits_every_naming_style_alike() {
        for name in ["parseHTTPReply2", "parse_http_reply", "PARSE_HTTP_REPLY", "Parse http-reply."] {
            assert_eq!(words(name).as_slice(), ["parse", "http", "reply"], "{name}");
        }
    }

    #[test]
    fn matches_whole_words_phrases_and_plurals() {
        let vocabulary = Vocabulary::default();
        assert!(vocabulary.within(&SAMPLE, "riskScores"));
        assert!(vocabulary.ends(&SAMPLE, "avg_win_rate"));
        assert!(!vocabulary.within(&SAMPLE, "underscore"));
        assert!(!vocabulary.within(&SAMPLE, "frame_rate"));
        assert!(!vocabulary.is(&SAMPLE, "score_text"));
    }

    #[test]
    fn the_config_extends_a_table() {
        let vocabulary = Vocabulary::new(&[("sample".to_owned(), vec!["Lead Grade".to_owned()])].into());
        assert!(vocabulary.within(&SAMPLE, "minLeadGrade"));
        assert!(vocabulary.within(&SAMPLE, "score"));
    }
}
