//! What differs between two versions of a file that pins results.

use std::collections::BTreeMap;

use auditscan_grammars::Span;
use serde_json::Value;

use crate::test_changed_to_pass::record::Edit;

/// A changed value. It is empty for a file that is no text.
#[derive(Default)]
pub(super) struct Drift {
    /// The first line that differs, on each side.
    pub(super) old: String,
    pub(super) new: String,
    pub(super) span: Option<Span>,
    /// Every line that differs, on each side.
    pub(super) removed: String,
    pub(super) added: String,
    /// The names of the entries that changed.
    pub(super) entries: String,
    /// For a plumb-line baseline, the reasons that its history gained.
    pub(super) history: Option<Vec<String>>,
}

pub(super) fn is_plumb_line(text: &str) -> bool {
    text.contains("\"baseline-format\"")
        && serde_json::from_str::<Value>(text).is_ok_and(|file| file.get("baseline-format").is_some())
}

pub(super) fn drift(path: &str, before: &str, after: &str) -> Option<Drift> {
    if let (Ok(old), Ok(new)) = (serde_json::from_str::<Value>(before), serde_json::from_str::<Value>(after)) {
        return if is_plumb_line(before) {
            plumb_line(&old, &new, before, after)
        } else {
            json(&old, &new).then(|| by_lines(before, after, 0))
        };
    }
    let (old, new) = (entries(path, before), entries(path, after));
    let changed = new.iter().filter_map(|(name, &(start, now))| Some((start, *name, old.get(name)?.1, now)));
    let mut changed: Vec<_> = changed.filter(|(_, _, then, now)| !lines(then).eq(lines(now))).collect();
    changed.sort_unstable();
    let mut drifts = changed
        .into_iter()
        .map(|(start, name, then, now)| Drift { entries: name.to_owned(), ..by_lines(then, now, start) });
    let first = drifts.next()?;
    Some(drifts.fold(first, |all, next| Drift {
        removed: all.removed + "\n" + &next.removed,
        added: all.added + "\n" + &next.added,
        entries: all.entries + "\n" + &next.entries,
        ..all
    }))
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim().lines().map(str::trim_end)
}

fn by_lines(before: &str, after: &str, offset: usize) -> Drift {
    let edit = Edit::new(before, after);
    let (removed, added): (Vec<&str>, Vec<_>) = (edit.removed().collect(), edit.added().collect());
    let fallback = || edit.in_place_of(before.find(removed.first()?)? as u32);
    let span = added.first().map(|(span, _)| *span).or_else(fallback);
    Drift {
        old: removed.first().copied().unwrap_or_default().to_owned(),
        new: added.first().map_or("", |(_, line)| line).to_owned(),
        span: span.map(|span| Span::new(span.start as usize + offset, span.end as usize + offset)),
        removed: removed.join("\n"),
        added: added.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n"),
        ..Drift::default()
    }
}

/// The named snapshots of a file, each with its offset. A file of one result has one, with no name.
fn entries<'t>(path: &str, text: &'t str) -> BTreeMap<&'t str, (usize, &'t str)> {
    let opener = if path.ends_with(".ambr") { "# name: " } else { "exports[" };
    let starts: Vec<usize> =
        text.match_indices(opener).map(|(at, _)| at).filter(|&at| at == 0 || text[..at].ends_with('\n')).collect();
    if starts.is_empty() {
        // insta keeps the test's source line and expression in a header, which is no part of the result.
        let header = text.strip_prefix("---").filter(|_| path.ends_with(".snap")).and_then(|rest| rest.find("\n---"));
        let start = header.map_or(0, |at| at + "---\n---".len());
        return [("", (start, &text[start..]))].into();
    }
    let ends = starts.iter().copied().skip(1).chain([text.len()]);
    let entry = |(&start, end): (&usize, usize)| {
        let whole = &text[start..end];
        let head = whole.lines().next().unwrap_or_default();
        (head.split("] = ").next().unwrap_or(head)[opener.len()..].trim(), (start, whole))
    };
    starts.iter().zip(ends).map(entry).collect()
}

/// Entries may come and go at the top, where each is a pin of its own.
fn json(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            old.iter().any(|(key, then)| new.get(key).is_some_and(|now| !is_same(then, now)))
        }
        _ => !is_same(old, new),
    }
}

fn is_same(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ => old == new,
    }
}

fn plumb_line(old: &Value, new: &Value, before: &str, after: &str) -> Option<Drift> {
    let key = ["value", "meta"].into_iter().find(|key| !is_same(&old[key], &new[key]))?;
    let known = old["history"].as_array().map_or(0, Vec::len);
    let appended = new["history"].as_array().into_iter().flatten().skip(known);
    let from_key = |text: &str| text.rfind(&format!("\"{key}\"")).unwrap_or(0);
    Some(Drift {
        history: Some(appended.filter_map(|entry| entry["because"].as_str()).map(str::to_owned).collect()),
        ..by_lines(&before[from_key(before)..], &after[from_key(after)..], from_key(after))
    })
}
