//! Step 2: someone with the authority let this work begin.

use std::sync::LazyLock;

use auditscan_engine::code;
use regex::Regex;

use super::Work;
use crate::prose::Statement;
use crate::vapa::catalogue::APPROVAL;
use crate::vapa::read::document::prose;
use crate::vapa::read::headings::VERDICT;
use crate::vapa::read::issue::{self, Issue};
use crate::vapa::review::{Review, Severity};

/// Execution replaces `approved` with the others.
const APPROVED: [&str; 4] = ["approved", "in-progress", "in-validation", "done"];

pub(super) fn check(work: &Work, issue: Option<&Issue>, review: &mut Review) {
    static BLOCKED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)(?i:readiness|verdict)[:：*`#\s]+BLOCKED").expect("a valid pattern"));
    let folder = work.folder;
    let readiness = folder.page("readiness-report.md");
    let is_blocked = readiness.section(VERDICT).next().is_some_and(|block| block.text.starts_with("BLOCKED"));
    if let Some(page) = [&readiness, &folder.brief].into_iter().find(|page| is_blocked || BLOCKED.is_match(&page.text))
    {
        let message = "The readiness check says BLOCKED, yet the work went ahead.".to_owned();
        review.find(&APPROVAL, Severity::P0, "readiness", message).at(&page.path, None).for_a_person();
    }
    let Some(issue) = issue else { return };
    let is_approved = |issue: &Issue| issue.statuses.iter().any(|status| APPROVED.contains(&status.as_str()));
    let is_refused = issue.statuses.iter().any(|status| status == "rejected" || status == "deferred");
    let parent = work.parent.and_then(|parent| Issue::read(parent).ok().flatten());
    let split = work.parent.map(|parent| parent.page("decomposition.md"));
    let is_split_approved =
        split.is_some_and(|page| page.blocks.iter().any(|it| it.text.eq_ignore_ascii_case("decision: approved")));
    if !is_refused
        && (is_approved(issue)
            || is_split_approved && issue.statuses.is_empty()
            || parent.as_ref().is_some_and(is_approved))
    {
        return;
    }
    // The first cell of a readiness row only names the check.
    let cells = readiness.blocks.iter().flat_map(|row| row.cells.iter().skip(1));
    let in_brief = folder.brief.blocks.iter().filter(|block| block.text.starts_with("Readiness"));
    let is_authorised = work.human_decisions().says(authorises)
        || prose(in_brief.chain(issue.comments.iter().flat_map(|comment| &comment.blocks))).says(authorises)
        || cells.map(|(_, cell)| Statement::new(cell)).any(|it| authorises(&it));
    let status = issue.statuses.first().map_or("no status".to_owned(), |status| format!("the status {}", code(status)));
    if is_authorised && !is_refused {
        let question =
            format!("The issue has {status}, and only the workspace says that execution was authorised. Was it?");
        review.ask("authorisation", question);
    } else {
        let message = format!("The issue is not approved: it has {status}, and no authorisation overrides that.");
        review.find(&APPROVAL, Severity::P0, "status", message).at(&folder.path_to(issue::FILE), None).for_a_person();
    }
}

/// It grants the execution itself, and does not merely repeat that the issue has a label which it lacks.
fn authorises(statement: &Statement) -> bool {
    const GRANTS: &str =
        "authorized authorised authorize authorise authorizes authorises authorization authorisation 授权";
    let rests_on_label =
        statement.affirms("status approved") && !statement.has_stem("despite although though before 尽管");
    GRANTS.split(' ').any(|word| statement.affirms(word))
        && statement.has_stem("exec implement proceed start begin work ahead 执行 实施 开始")
        && !statement.has_stem("pending awaiting denied refused 未授权")
        && !rests_on_label
}
