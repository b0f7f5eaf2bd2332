//! `refs/parity-DATE.diff`: a Markdown page around the diff of two captures.

use auditscan_engine::Place;

use super::document::{Document, inert};
use crate::parity::terms::{Tier, folded};

const NO_DIFFERENCES: &str = "NO DIFFERENCES — parity confirmed";

pub(crate) enum Verdict {
    Empty,
    Differs(Place),
    /// It records a comparison by eye, or no result at all.
    NoDataDiff(Place),
}

pub(crate) fn verdict(page: &Document) -> Verdict {
    let fences: Vec<_> = page.fences.iter().filter(|fence| fence.language == "diff").collect();
    let contents = match fences.as_slice() {
        [] if page.text.trim().is_empty() => return Verdict::Empty,
        [] => vec![page.whole()],
        fences => fences.iter().map(|fence| fence.content.clone()).collect(),
    };
    let mut is_confirmed = false;
    for content in contents {
        let inner = Document::new(&page.path, page.text[content.clone()].to_owned());
        let lines = inner.lines(inner.whole()).zip(inner.prose(inner.whole()));
        for (line, seen) in lines.filter(|(_, seen)| !seen.is_blank()) {
            let place = || page.place(&(content.start + line.start..content.start + line.range().end));
            if seen.text.starts_with(['+', '-', '@']) {
                return Verdict::Differs(place());
            }
            if folded(seen.text) != folded(NO_DIFFERENCES) {
                let is_bare_diff = fences.is_empty() && seen.text.starts_with(|c: char| c.is_ascii_digit() || c == 'd');
                let is_changed = is_bare_diff || !fences.is_empty() && !seen.text.trim().starts_with(['<', '{']);
                return if is_changed { Verdict::Differs(place()) } else { Verdict::NoDataDiff(place()) };
            }
            is_confirmed = true;
        }
    }
    match page.labelled(|label| label == "evidencetier") {
        Some(stated) if Tier::within(&stated.text).is_some_and(|tier| tier < Tier::Diff) => {
            Verdict::NoDataDiff(page.place(&stated.range))
        }
        _ if is_confirmed => Verdict::Empty,
        _ => Verdict::NoDataDiff(page.first_line()),
    }
}

/// `facts` are labels and their values; `diff` is `None` for equal captures.
pub(crate) fn page(title: &str, facts: &[(&str, String)], diff: Option<&str>) -> String {
    let tier = if diff.is_some() { "none (the captures differ)" } else { Tier::Diff.name() };
    let facts: String = facts.iter().map(|(label, value)| format!("**{label}**: {}\n", inert(value))).collect();
    let content = diff.unwrap_or(NO_DIFFERENCES).trim_end_matches('\n');
    // A fence longer than any run of backticks in the captures cannot be closed by them.
    let fence = "`".repeat(content.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!(
        "# Parity diff — {}\n\n**Evidence tier**: {tier}\n{facts}\n## Diff (reference → new)\n\n{fence}diff\n{content}\n{fence}\n",
        inert(title)
    )
}
