//! Step 6: the pull request's draft has what a validator needs.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use auditscan_engine::code;
use regex::Regex;

use super::captures::{cited, is_image};
use super::located::absent_files;
use super::places::mentioned;
use super::quotes::wording;
use super::terms::{Criterion, rows_for};
use super::{Work, gaps};
use crate::vapa::catalogue::DRAFT;
use crate::vapa::read::document::Block;
use crate::vapa::read::headings::{CONTRIBUTIONS, GAPS, PLACE, SUMMARY, TEST_EVIDENCE, TITLE};
use crate::vapa::review::{Review, Severity};

pub(super) fn check(work: &Work, criteria: &[Criterion], review: &mut Review) {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i)\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?|part of|refs?)[:\s]+(?:[\w./:-]*/issues/|[\w./-]*#)([\w-]+)",
        )
        .expect("a valid pattern")
    });
    let (folder, draft) = (work.folder, &work.folder.draft);
    if !draft.exists() {
        return;
    }
    let has_screenshots = review.ui.as_ref().is_some_and(|ui| !ui.rendered.is_empty());
    let mut lacks = |severity, subject: &str, what: String| {
        review.find(&DRAFT, severity, subject, format!("The PR draft {what}.")).at(&draft.path, None);
    };
    let linked: Vec<String> = LINK.captures_iter(&draft.text).map(|found| found[2].to_owned()).collect();
    let links = |issue: &str| linked.iter().any(|id| id == issue || issue.ends_with(&format!("-{id}")));
    // A sub-issue gets no pull request of its own.
    let is_child = folder.state.as_ref().is_some_and(|state| state.parent.is_some());
    if !links(work.issue) && !is_child {
        let instead = linked.first().map(|other| format!("; it links #{other}")).unwrap_or_default();
        lacks(Severity::P1, "link", format!("does not link the issue with `Closes #{}`{instead}", work.issue));
    }
    for child in work.children.iter().filter(|child| !links(&child.issue)) {
        lacks(Severity::P2, &child.issue, format!("has no line `Closes #{}` for that sub-issue", child.issue));
    }
    let unmapped = (0..criteria.len()).filter(|&at| !rows_for(draft, criteria, at).into_iter().any(gives_a_place));
    let unmapped: Vec<&str> = unmapped.map(|at| &*criteria[at].id).collect();
    if !unmapped.is_empty() {
        lacks(
            Severity::P1,
            "mapping",
            format!("lacks traceability: its acceptance criteria mapping gives no place for {}", unmapped.join(", ")),
        );
    }
    let mapping = (0..criteria.len()).flat_map(|at| rows_for(draft, criteria, at));
    for absent in mapping.flat_map(|row| absent_files(work, &row.text)).collect::<BTreeSet<_>>() {
        lacks(Severity::P1, absent, format!("maps a criterion to {}, which does not exist", code(absent)));
    }
    let sections = [
        (SUMMARY, "implementation summary", Severity::P1),
        (TEST_EVIDENCE, "test evidence", Severity::P1),
        (
            GAPS,
            "known limitations",
            if gaps::listed(&folder.tests).next().is_some() { Severity::P1 } else { Severity::P2 },
        ),
        (TITLE, "suggested title", Severity::P3),
        (CONTRIBUTIONS, "contribution records", Severity::P3),
    ];
    for (_, name, severity) in sections.into_iter().filter(|(names, ..)| !draft.has(names)) {
        lacks(severity, name, format!("has no {name}"));
    }
    if !draft.text.contains(folder.path.trim_end_matches("/workspace")) {
        lacks(Severity::P2, "workspace", format!("does not give the workspace's path, {}", code(&folder.path)));
    }
    for missing in cited(folder, &draft.text).missing {
        lacks(Severity::P1, &missing, format!("cites {}, which is missing or empty", code(&missing)));
    }
    if has_screenshots
        && !mentioned(&draft.text).iter().any(|path| is_image(path))
        && !draft.text.to_lowercase().contains("screenshot")
    {
        lacks(Severity::P2, "screenshots", "points to no screenshot".to_owned());
    }
}

fn gives_a_place(row: &Block) -> bool {
    row.cell(PLACE).is_none_or(|place| !["", "tbd", "todo", "待定"].contains(&&*wording(place)))
}
