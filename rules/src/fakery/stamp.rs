//! A claim, inside a record, that its value is real.

use auditscan_engine::FileView;
use auditscan_engine::outputs::words::{ORIGIN, PROVENANCE};
use auditscan_engine::vocabulary::{Table, words};
use auditscan_grammars::{Kind, Node};

use super::words::{FAKE, LABELS};

pub(crate) static CLEAN_SOURCES: Table = Table::new(
    "clean-sources",
    "Words by which a provenance field claims that a value is real.",
    "real semi_real measured live observed actual verified authoritative official production ground_truth sensor \
     database db api",
);

const NEGATIONS: [&str; 6] = ["not", "non", "no", "niet", "nicht", "pas"];

/// Whether an entry says that its record is real.
pub(crate) fn is_stamp(file: &FileView, pair: Node) -> bool {
    let Some((key, value)) = pair.key().zip(pair.value()) else { return false };
    let value = match value.last_name() {
        "to_string" | "to_owned" | "into" => value.receiver(),
        "from" => value.arguments().next(),
        _ => None,
    }
    .unwrap_or(value);
    match value.kind() {
        Kind::Bool => value.boolean() == Some(false) && file.words.ends(&FAKE, key),
        Kind::Text | Kind::Field | Kind::Name => {
            (file.words.is(&ORIGIN, key) || file.words.ends(&PROVENANCE, key))
                && (value.constant_string().is_some()
                    || !value.is(Kind::Text) && value.last_name().starts_with(char::is_uppercase))
                && file.words.within(&CLEAN_SOURCES, value.last_name())
                && !file.words.within(&LABELS, value.last_name())
                && !words(value.last_name()).iter().any(|word| NEGATIONS.contains(&word.as_str()))
        }
        _ => false,
    }
}

pub(super) fn on<'m>(file: &FileView<'m>, record: Node<'m>) -> Option<Node<'m>> {
    let pairs = |holder: Node<'m>| holder.children().filter(|child| child.is(Kind::Pair));
    let nested = pairs(record).filter_map(Node::value).filter(|value| value.is(Kind::Record)).flat_map(pairs);
    let options = record.arguments().filter(|argument| argument.is(Kind::Record)).flat_map(pairs);
    pairs(record).chain(nested).chain(options).find(|&pair| is_stamp(file, pair))
}
