//! Whether a value tells its reader that it is made up. A log line or a comment does not.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Kind, Node, Role, Span};

use super::words::{
    EVERYDAY_LABELS, FAKE, FAKE_DATA, GAPS, LABEL_FIELDS, LABELS, MEASURES, PROSE_FIELDS, SELF_LABELS, STAND_IN,
};
use crate::reading::admission::HOMONYMS;
use crate::reading::calls::{NOTICES, is_log, is_print, is_random};
use crate::reading::confession::statement_below;
use crate::reading::subject::mentions;

fn says_so<'m>(file: &FileView<'m>, key: &str, value: Node<'m>) -> bool {
    let value = file.locals.resolved(value);
    let is_denied = value.boolean() == Some(false) || value.is(Kind::Null);
    let is_reality_denied = value.boolean() == Some(false)
        && ["real", "live", "fresh"]
            .iter()
            .any(|word| key.to_lowercase().trim_end_matches("data").trim_end_matches('_').ends_with(word));
    let names_error = matches!(key, "error" | "Error" | "stderr")
        && (matches!(value.kind(), Kind::Text | Kind::Call | Kind::Ternary) || value.last_name() == "message")
        && value.string() != Some("");
    let is_failure = names_error
        || key == "status" && matches!(value.string(), Some("fail" | "error")) && !is_row(value)
        || value.boolean() == Some(false) && ["success", "ok"].iter().any(|verdict| key.eq_ignore_ascii_case(verdict));
    let opens_with_label = |text: &str| {
        let first = text.split(' ').next().unwrap_or_default();
        file.words.is(&FAKE, first) || first.eq_ignore_ascii_case("simulated")
    };
    let is_prose = file.words.ends(&PROSE_FIELDS, key);
    let admits_gap = |text: &str| {
        let first_clause = text.split(',').next().unwrap_or_default();
        (text.contains(' ') || key.starts_with("data")) && file.words.within(&GAPS, first_clause)
    };
    let owns_up = value.string().is_some_and(|text| {
        text.eq_ignore_ascii_case("fallback")
            || file.words.is(&FAKE_DATA, text)
            || is_prose && opens_with_label(text)
            || is_tautology(key, text) && !is_row(value)
            || (is_prose || file.words.ends(&LABEL_FIELDS, key)) && admits_gap(text) && !is_row(value)
            || key.eq_ignore_ascii_case("source") && ["template", "static", "hardcoded"].contains(&text)
            || key.eq_ignore_ascii_case("mode") && text.eq_ignore_ascii_case("test")
            || key.to_lowercase().ends_with("name") && is_tagged(file, text)
    });
    is_reality_denied
        || is_failure
        || owns_up
        || key.to_lowercase().ends_with("type")
            && value.size() < 12
            && mentions(value, |text| file.words.starts(&FAKE, text))
        || file.words.within(&LABELS, key)
            && !file.words.within(&HOMONYMS, key)
            && !is_denied
            && !is_figure(file, key, value)
            && (is_blunt(file, key) || !matches!(value.kind(), Kind::Text | Kind::List | Kind::Record))
        || file.words.ends(&LABEL_FIELDS, key)
            && value.size() < 12
            && mentions(value, |text| {
                let is_label = if is_row(value) { is_blunt(file, text) } else { file.words.within(&LABELS, text) };
                is_label || is_unspaced_label(text)
            })
}

/// It has a word that can only be meant as a label.
fn is_blunt(file: &FileView, text: &str) -> bool {
    let mut said = words(text);
    said.retain(|word| !file.words.is(&EVERYDAY_LABELS, word));
    file.words.among(&LABELS, &said)
}

/// `cache_hit_rate` and `estimated_cost` hold one more figure, and say nothing of the others.
fn is_figure(file: &FileView, key: &str, value: Node) -> bool {
    value.number().is_some()
        || value.op().is_arithmetic()
        || value.subtree().take(8).any(is_random)
        || value.boolean().is_none()
            && words(key).len() > 1
            && (file.words.ends(&MEASURES, key) || key.starts_with("estimated"))
}

/// `"prediction": "Sample prediction"`.
fn is_tautology(key: &str, text: &str) -> bool {
    text.to_lowercase().strip_prefix("sample ").is_some_and(|rest| rest == key.to_lowercase())
}

/// One of several rows can tell of any trouble, without being about the list.
fn is_row(value: Node) -> bool {
    value.enclosing(Kind::Record).and_then(Node::parent).is_some_and(|list| list.is(Kind::List))
}

/// Chinese, Japanese and Korean for simulated, demo and sample. These scripts do not set words apart.
pub(super) fn is_unspaced_label(text: &str) -> bool {
    ["模拟", "模擬", "演示", "示例", "デモ", "サンプル", "ダミー", "샘플", "데모"]
        .iter()
        .any(|label| text.contains(label))
}

/// A text, or the template of `format!` or `Sprintf`.
fn opening_text(value: Node<'_>) -> Option<&str> {
    let formats = value.is(Kind::Call) && matches!(value.last_name(), "format" | "Sprintf");
    if formats { value.arguments().next()?.string() } else { value.string() }
}

/// An id, a name or a sentence in it, such as `demo-1` or `Sample User`, tells a reader who happens to see it.
pub(super) fn is_hinted(file: &FileView, value: Node) -> bool {
    const SEARCHED: usize = 120;
    let gives_away = |(key, said): (&str, Node)| {
        // An id may have a prefix, as `inv_dummy_7` does.
        let length = if key.to_lowercase().ends_with("id") { 2 } else { 1 };
        let mut opening = opening_text(said).into_iter().flat_map(words).take(length);
        words(key)
            .last()
            .is_some_and(|last| matches!(last.as_str(), "id" | "guid" | "uuid" | "name" | "value" | "title" | "text"))
            && opening.any(|word| file.words.is(&FAKE, &word) || file.words.is(&STAND_IN, &word))
    };
    let owns_up = |said: &str| {
        let said = words(said);
        said.len() > 3
            && (file.words.among(&FAKE, &said) || said.iter().any(|it| it == "simulated" || it == "placeholder"))
            && !file.words.among(&HOMONYMS, &said)
    };
    let results = if value.is(Kind::Function) { value.results() } else { vec![value] };
    let mut sentences = results
        .into_iter()
        .flat_map(|it| it.subtree().take(SEARCHED))
        .filter(|&part| part.is(Kind::Text) && !is_row(part));
    value.subtree().take(SEARCHED).flat_map(Node::entries).any(gives_away)
        || sentences.any(|it| it.string().is_some_and(owns_up))
}

/// A record or construction that has a label among its fields, or those of its envelope.
pub(super) fn carries<'m>(file: &FileView<'m>, record: Node<'m>) -> bool {
    record.entries().any(|(key, value)| {
        let is_shorthand = value.parent() == Some(record);
        let is_flag =
            || file.locals.resolved(value).boolean().is_some() || words(key).first().is_some_and(|it| it == "is");
        (!is_shorthand || is_flag()) && says_so(file, key, value)
    }) || has_labelled_envelope(file, record)
        || record.last_name() == "map" && record.arguments().flat_map(Node::results).any(|row| carries(file, row))
}

/// The comment stands over a record that has a label, and is spent on that.
pub(super) fn lies_below(file: &FileView, comment: Span) -> bool {
    statement_below(file, comment).is_some_and(|statement| is_assigned(file, statement))
}

pub(super) fn is_assigned<'m>(file: &FileView<'m>, statement: Node<'m>) -> bool {
    statement.value().is_some_and(|record| carries(file, record))
}

fn is_envelope(key: &str) -> bool {
    key.to_lowercase().contains("meta") || key.eq_ignore_ascii_case("provenance")
}

fn has_labelled_envelope<'m>(file: &FileView<'m>, record: Node<'m>) -> bool {
    record
        .entries()
        .any(|(key, value)| is_envelope(key) && value.entries().any(|(key, value)| says_so(file, key, value)))
}

/// The same, for a written-out value as a whole: a label in its first row counts.
pub(super) fn is_within<'m>(file: &FileView<'m>, value: Node<'m>) -> bool {
    const SEARCHED: usize = 60;
    match value.kind() {
        Kind::Function => {
            let is_labelled =
                |result: Node<'m>| !result.is(Kind::Function) && is_within(file, file.locals.resolved(result));
            // A generator may label the rows that it collects.
            let is_label = |said: &str| {
                file.words.within(&FAKE, said)
                    || file.words.within(&SELF_LABELS, said)
                    || said.eq_ignore_ascii_case("simulated")
            };
            let names_source = |(key, said): (&str, Node)| {
                file.words.ends(&LABEL_FIELDS, key) && said.subtree().take(4).filter_map(Node::string).any(is_label)
                    || said.boolean() == Some(true)
                        && (file.words.ends(&FAKE, key) || words(key)[..] == ["is", "fallback"])
            };
            value.results().into_iter().any(is_labelled) || value.subtree().flat_map(Node::entries).any(names_source)
        }
        Kind::Text => file.words.within(&LABELS, value.text()) && value.text().contains(' '),
        _ => value.subtree().take(SEARCHED).any(|part| {
            let is_flag = |(key, value): (&str, Node<'m>)| {
                value.size() < 4 && says_so(file, key, value) && value.number().is_none()
            };
            let wraps_labelled = || part.entries().any(|(_, payload)| has_labelled_envelope(file, payload));
            part == value && (carries(file, part) || wraps_labelled())
                || part.string().is_some_and(|text| {
                    is_tagged(file, text)
                        || file.words.within(&SELF_LABELS, text) && text.contains(' ') && !is_row(part)
                })
                || part.is(Kind::Record) && part.entries().any(is_flag)
        }),
    }
}

/// Somewhere in the file that defines a double, a field or a flag calls its results made up.
pub(super) fn is_anywhere(file: &FileView) -> bool {
    let is_label = |holder: Node| {
        let key = holder.key().or_else(|| holder.name());
        key.zip(holder.value()).is_some_and(|(key, value)| {
            value.constant_string().is_some_and(|text| {
                file.words.starts(&FAKE, text)
                    && (file.words.ends(&LABEL_FIELDS, key) || key.eq_ignore_ascii_case("name"))
            }) || value.boolean() == Some(true) && file.words.within(&FAKE, key)
        })
    };
    file.model.nodes().filter(|node| matches!(node.kind(), Kind::Pair | Kind::Assign | Kind::Member)).any(is_label)
}

/// `Harbour tour (template)`, or `[DEMO] Harbour tour`.
pub(super) fn is_tagged(file: &FileView, text: &str) -> bool {
    let mut tags = text.split(['(', '[']).skip(1).filter_map(|rest| Some(rest.split_once([')', ']'])?.0));
    tags.any(|tag| {
        let is_aside = ["estimate", "approx", "cache", "offline", "preview"]
            .iter()
            .any(|aside| tag.to_lowercase().starts_with(aside));
        file.words.is(&LABELS, tag) && !is_aside
            || tag.len() < 20 && file.words.starts(&FAKE, tag)
            || ["template", "sample"].iter().any(|word| tag.eq_ignore_ascii_case(word))
    })
}

/// A statement beside this one sets a flag or shows a notice: `setIsDemo(true)`, `result["simulated"] = True`.
pub(super) fn is_beside<'m>(file: &FileView<'m>, statement: Node<'m>) -> bool {
    const NEIGHBOURS: usize = 5;
    let flags = |other: Node<'m>| match other.kind() {
        Kind::Assign => other.child(Role::Target).zip(other.value()).is_some_and(|(target, value)| {
            // `mockUserId = "u-1"` is more of the same data.
            let is_data = target.is(Kind::Name) && value.is(Kind::Text) && file.words.starts(&FAKE, target.text());
            matches!(value.kind(), Kind::Bool | Kind::Text) && !is_data && says_so(file, target.last_name(), value)
                || is_envelope(target.last_name()) && carries(file, value)
        }),
        Kind::Call if !is_log(file, other) => {
            let name = other.last_name();
            let is_shown = is_print(other)
                || name.starts_with("set") && name != "setItem"
                || other.segments().iter().any(|part| file.words.is(&NOTICES, part));
            // `Cache-Control` tells how long a response may be kept, and nothing of its data.
            let controls_cache = other
                .arguments()
                .next()
                .and_then(Node::string)
                .is_some_and(|it| it.eq_ignore_ascii_case("cache-control"));
            is_shown
                && !controls_cache
                && other.arguments().any(|argument| match argument.kind() {
                    Kind::Bool => says_so(file, name, argument),
                    Kind::Text => file.words.within(&LABELS, argument.text()) || is_unspaced_label(argument.text()),
                    Kind::Record => {
                        let is_label = |said: &str| {
                            said.contains(' ') && file.words.within(&LABELS, said) || is_unspaced_label(said)
                        };
                        (!name.starts_with("set") || file.words.ends(&NOTICES, name)) && mentions(argument, is_label)
                    }
                    _ => {
                        let is_flag = argument.op().is_comparison() || name.starts_with("setIs");
                        name.starts_with("set") && is_flag && file.words.within(&FAKE, name)
                    }
                })
        }
        _ => false,
    };
    statement.earlier_siblings().take(NEIGHBOURS).chain(statement.later_siblings().take(NEIGHBOURS)).any(flags)
}
