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

/// Phrases by their first word.
#[derive(Debug, Default)]
struct Entries {
    words: FxHashSet<CompactString>,
    phrases: FxHashMap<CompactString, Vec<Words>>,
}

impl<'a> FromIterator<&'a str> for Entries {
    fn from_iter<T: IntoIterator<Item = &'a str>>(written: T) -> Self {
        let mut entries = Self::default();
        for entry in written.into_iter().map(words) {
            match entry.as_slice() {
                [] => {}
                [word] => drop(entries.words.insert(word.clone())),
                [first, ..] => entries.phrases.entry(first.clone()).or_default().push(entry),
            }
        }
        entries
    }
}

impl Entries {
    /// The lengths of the entries that `words` starts with. An entry also matches its plural in -s.
    fn at_start<'a>(&'a self, words: &'a [CompactString]) -> impl Iterator<Item = usize> + 'a {
        let first = words.first().map_or("", CompactString::as_str);
        let single = self.words.contains(first) || first.strip_suffix('s').is_some_and(|one| self.words.contains(one));
        let same =
            |(entry, word): (&CompactString, &CompactString)| entry == word || word.strip_suffix('s') == Some(entry);
        let phrases = self.phrases.get(first).into_iter().flatten();
        let matching = phrases.filter(move |phrase| phrase.len() <= words.len() && phrase.iter().zip(words).all(same));
        single.then_some(1).into_iter().chain(matching.map(|phrase| phrase.len()))
    }
}

pub type Words = SmallVec<[CompactString; 6]>;

/// Splits an identifier or a sentence into lower-case words: `parseHTTPReply2` gives parse, http, reply.
pub fn words(text: &str) -> Words {
    let mut words = Words::new();
    let bytes = text.as_bytes();
    let mut start = 0;
    for at in 0..=bytes.len() {
        let is_letter = bytes.get(at).is_some_and(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii());
        let starts_word = is_letter
            && at > start
            && bytes[at].is_ascii_uppercase()
            && (bytes[at - 1].is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase));
        if !is_letter || starts_word {
            if at > start {
                let mut word = CompactString::new(&text[start..at]);
                word.make_ascii_lowercase();
                words.push(word);
            }
            start = at + usize::from(!is_letter);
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

    fn at_start<'a>(&'a self, table: &'a Table, words: &'a [CompactString]) -> impl Iterator<Item = usize> + 'a {
        let built_in = table.index.get_or_init(|| table.entries.split_whitespace().collect());
        built_in
            .at_start(words)
            .chain(self.additions.get(table.name).into_iter().flat_map(|added| added.at_start(words)))
    }

    /// The position of the first entry among these words.
    pub fn find(&self, table: &Table, words: &[CompactString]) -> Option<usize> {
        (0..words.len()).find(|&at| self.at_start(table, &words[at..]).next().is_some())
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
        self.at_start(table, &words).any(|length| length == words.len())
    }

    pub fn starts(&self, table: &Table, name: &str) -> bool {
        self.at_start(table, &words(name)).next().is_some()
    }

    pub fn ends(&self, table: &Table, name: &str) -> bool {
        let words = words(name);
        (0..words.len()).any(|at| self.at_start(table, &words[at..]).any(|length| at + length == words.len()))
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
