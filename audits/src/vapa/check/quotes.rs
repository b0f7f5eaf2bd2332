//! Whether one text quotes another word for word.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::prose::stem;
use crate::vapa::read::document::Block;

/// The words of a text, without the markup, punctuation, spacing and letter case that quoting may change.
pub(super) fn wording(text: &str) -> String {
    let counts = |it: &char| it.is_alphanumeric() || matches!(it, '<' | '>' | '=' | '≤' | '≥' | '%');
    let (mut wording, mut previous) = (String::new(), ' ');
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let digit_follows = characters.peek().is_some_and(char::is_ascii_digit);
        // Numbers are fenced, so that 10 is not found in 100.
        if character.is_ascii_digit() {
            let (opens, closes) = (!previous.is_ascii_digit(), !digit_follows);
            wording.extend([opens.then_some('('), Some(character), closes.then_some(')')].into_iter().flatten());
        } else if counts(&character) {
            wording.extend(character.to_lowercase());
        }
        previous = character;
    }
    wording
}

const SOURCE_WORDS: &str = r"source|issue|comment|body|verbatim|design|来源|评论|正文|原文|[#@]\w";

/// An item without the label in front of it: `AC2:`, `Non-goal (comment 1):` or the templates' "not included".
pub(super) fn unlabelled(text: &str) -> &str {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        let kinds = "不包括|不包含|非目标|边界|约束|验收标准|not included|non-goal|out of scope|exclusion|excluded|boundary|\
                     (?:boundary )?constraint|(?:acceptance )?criterion|amendment";
        let source = format!(r"(?:\s*[(（\[][^()（）]*(?:{SOURCE_WORDS})[^()（）]*[)）\]])?");
        let id = format!(r"[\[(]?(?:AC|NG|BC|EX|[BCEN])[- ]?\d+[\])]?{source}(?:[\s:：.—–-]+|$)");
        Regex::new(&format!(r"(?i)^(?:{id})?(?:\[[ x]\] )?(?:(?:{kinds}){source}\s*[:：]\s*){{0,2}}"))
            .expect("a valid pattern")
    });
    &text[LABEL.find(text).map_or(0, |label| label.end())..]
}

/// An item without its label and without a trailing note of where it comes from.
pub(super) fn unsourced(item: &str) -> &str {
    static SOURCE: LazyLock<Regex> = LazyLock::new(|| {
        let in_brackets = format!(r"[(（\[][^()（）]*(?:{SOURCE_WORDS})[^()（）]*[)）\]][.。]?");
        let after_dash = format!(r"(?:^|\s)[—–-]+\s?(?:from )?(?:the )?`?(?:{SOURCE_WORDS}).*");
        Regex::new(&format!(r"(?i)\s*(?:{in_brackets}|{after_dash}|(?:sources?|来源)[:：].*)$"))
            .expect("a valid pattern")
    });
    let item = unlabelled(item);
    &item[..SOURCE.find(item).map_or(item.len(), |source| source.start())]
}

/// What stands in quotation marks, when nothing but a label comes before them.
pub(super) fn in_marks(item: &str) -> Option<&str> {
    let (label, rest) = item.split_once(['"', '“', '「'])?;
    let is_label = label.is_empty() || label.trim_end().ends_with([':', '：', '—']);
    rest.rsplit_once(['"', '”', '」']).map(|(quote, _)| quote).filter(|_| is_label)
}

/// Whether an item, without its label and its source, stands in this [`wording`].
pub(super) fn is_quoted_from(item: &str, source: &str) -> bool {
    let readings = [Some(unlabelled(item)), Some(unsourced(item)), in_marks(unlabelled(item))];
    readings.into_iter().flatten().any(|quote| source.contains(&wording(quote)))
}

pub(super) fn wording_of<'b>(blocks: impl IntoIterator<Item = &'b Block>) -> String {
    blocks.into_iter().map(|block| wording(&block.text)).collect()
}

/// The stems of the words that carry a text's meaning; for ideographs, each pair of neighbours.
pub(crate) fn key_words(text: &str) -> BTreeSet<String> {
    const COMMON: &str = "the and for with when that this are was were not must should can has have from into its each \
                          all any only one than then test tests tested unit cover covers covered";
    let lower = text.to_lowercase();
    let words = lower.split(|it: char| !it.is_ascii_alphanumeric());
    let words = words.filter(|word| word.len() > 2 && !COMMON.split(' ').any(|it| it == *word));
    let letters: Vec<char> = lower.chars().collect();
    let pairs = letters.windows(2).filter(|pair| pair.iter().all(|it| it.is_alphabetic() && !it.is_ascii()));
    words.map(|word| stem(word).to_owned()).chain(pairs.map(String::from_iter)).collect()
}

/// Whether `text` repeats more than half of the key words of `item`.
pub(super) fn speaks_of(text: &str, item: &str) -> bool {
    let wanted = key_words(item);
    wanted.intersection(&key_words(text)).count() * 2 > wanted.len()
}

/// Whether two texts are plainly in different languages: by their scripts, or by English function words.
pub(super) fn differ_in_language(one: &str, other: &str) -> bool {
    const ENGLISH: [&str; 14] =
        ["the", "and", "of", "to", "is", "are", "with", "for", "when", "must", "not", "that", "can", "be"];
    const ENOUGH_WORDS: usize = 12;
    let is_latin = |text: &str| {
        let letters = text.chars().filter(|letter| letter.is_alphabetic());
        letters.clone().filter(|letter| *letter > '\u{24f}').count() * 8 <= letters.count()
    };
    let english_words =
        |text: &str| text.split_whitespace().filter(|word| ENGLISH.contains(&&*word.to_lowercase())).count();
    let is_foreign = |text: &str| text.split_whitespace().count() >= ENOUGH_WORDS && english_words(text) == 0;
    let shared = one.split_whitespace().filter(|word| other.split_whitespace().any(|it| it == *word)).count();
    let share_little = shared * 5 < one.split_whitespace().count();
    is_latin(one) != is_latin(other)
        || share_little && (is_foreign(one) && english_words(other) > 1 || is_foreign(other) && english_words(one) > 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_may_change_markup_but_not_a_word_or_a_number() {
        let source = wording("Export **at most** 100 rows; size < 5 MB.");
        assert!(is_quoted_from("AC1: “export at most `100` rows” (issue body)", &source));
        for distorted in ["Export at most 10", "size > 5 MB", "Export at most 100 rows (for admins)"] {
            assert!(!is_quoted_from(distorted, &source), "{distorted}");
        }
    }

    #[test]
    fn a_paraphrase_is_no_other_language() {
        let english = "The export writes one row for each order and is refused when the list is empty";
        assert!(differ_in_language(english, "导出为每个订单写一行 CSV"));
        assert!(differ_in_language(
            english,
            "Der Export schreibt eine Zeile je Bestellung und wird bei leerer Liste abgelehnt"
        ));
        assert!(!differ_in_language(english, "Orders export as rows"));
    }
}
