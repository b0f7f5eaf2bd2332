//! Step 1: the workspace has its files, and they are about this issue.

use anyhow::bail;
use auditscan_engine::code;

use super::Work;
use crate::vapa::budget;
use crate::vapa::catalogue::WORKSPACE;
use crate::vapa::read::folder::{Folder, STATE};
use crate::vapa::read::headings::{SOURCES, SURVEY};
use crate::vapa::read::issue::{self, Issue};
use crate::vapa::review::{Review, Severity};

/// The pages that every layout has, and that this folder lacks.
pub(super) fn missing_pages(folder: &Folder) -> impl Iterator<Item = &str> {
    let pages = [&folder.brief, &folder.plan, &folder.log, &folder.tests, &folder.draft];
    pages.into_iter().filter(|page| !page.exists()).map(|page| auditscan_engine::paths::file_name(&page.path))
}

pub(super) fn check(work: &Work, review: &mut Review) -> Option<Issue> {
    let folder = work.folder;
    let mut missing = |name: &str, severity| {
        let message = format!("The workspace has no {}, or it is empty.", code(name));
        review.find(&WORKSPACE, severity, name, message).at(&folder.path_to(name), None);
    };
    missing_pages(folder).for_each(|name| missing(name, Severity::P1));
    // The newest layout has these three as sections, and the earliest had neither a survey nor a state.
    let older = [
        ("source-map.md", folder.brief.has(SOURCES)),
        ("readiness-report.md", folder.brief.text.contains("READY") || folder.brief.text.contains("BLOCKED")),
        ("codebase-survey.md", folder.plan.has(SURVEY)),
    ];
    let is_older = older.iter().any(|(name, _)| folder.page(name).exists());
    let is_earliest = is_older && folder.state.is_none() && !folder.survey.exists();
    for (name, _) in older.iter().filter(|(name, has_section)| !has_section && !folder.page(name).exists()) {
        missing(name, if is_older && !is_earliest { Severity::P1 } else { Severity::P2 });
    }
    if folder.state.is_none() {
        missing(STATE, if is_earliest { Severity::P2 } else { Severity::P1 });
    }
    if folder.text(issue::FILE).is_none() {
        // The older layouts do not require the snapshot, unless they cite it.
        let is_optional = is_older && !folder.page("source-map.md").text.contains(issue::FILE);
        missing(issue::FILE, if is_optional { Severity::P2 } else { Severity::P1 });
        review.ask(
            "snapshot",
            "There is no snapshot of the issue. Was it approved, and does the brief quote it faithfully?",
        );
    }

    let state_path = folder.path_to(STATE);
    if let Some(phase) = budget::phase(folder, work.earlier, work.input).filter(|it| it != "tested" && it != "audited")
    {
        let message = format!("The work was in phase {}, not `tested`.", code(&phase));
        review
            .find(&WORKSPACE, Severity::P1, "phase", message)
            .at(&state_path, None)
            .action("Finish and test it first.");
    }
    let is_this_issue = |id: &str| id == work.issue || work.issue.ends_with(&format!("-{id}"));
    if let Some(state) = folder.state.as_ref().filter(|state| !is_this_issue(&state.issue)) {
        let message = format!("The state is that of issue {}, not {}.", code(&state.issue), code(work.issue));
        review.find(&WORKSPACE, Severity::P1, "issue", message).at(&state_path, None);
    }
    // A sub-issue may work from its parent's snapshot.
    let parent = folder.state.as_ref().and_then(|state| state.parent.as_deref());
    let is_foreign = |number: &String| !is_this_issue(number) && parent != Some(number);
    let snapshot = Issue::read(folder).and_then(|issue| {
        match issue.as_ref().and_then(|issue| Some(issue.number?.to_string())).filter(is_foreign) {
            Some(number) => bail!("it is that of issue {number}"),
            None => Ok(issue),
        }
    });
    snapshot.unwrap_or_else(|error| {
        let message = format!("The issue's snapshot cannot be used: {error:#}.");
        review.find(&WORKSPACE, Severity::P1, issue::FILE, message).at(&folder.path_to(issue::FILE), None);
        None
    })
}
