//! Step 5b: the sub-issues of a decomposed task, their merge order and the run on the integrated whole.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use auditscan_engine::code;
use regex::Regex;

use super::Work;
use super::completeness::missing_pages;
use super::places::is_documentation;
use crate::vapa::budget::Memory;
use crate::vapa::catalogue::{DECOMPOSITION, WORKSPACE};
use crate::vapa::children::Child;
use crate::vapa::read::folder::{AUDIT, STATE};
use crate::vapa::read::issue::Issue;
use crate::vapa::review::{Review, Severity};

/// Each sub-issue of the page, with those that it depends on.
fn described(page: &str) -> BTreeMap<String, Vec<String>> {
    static HEADING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)^#+\s*(?:sub[- ]?issue|子任务)\s*#([\w-]+)").expect("a valid pattern"));
    static NEEDS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)^\W*depends[_ ]on[*\s]*:[*\s]*\[([^\]]*)\]").expect("a valid pattern"));
    let mut children: Vec<(String, Vec<String>)> = Vec::new();
    for line in page.lines() {
        children.extend(HEADING.captures(line).map(|found| (found[1].to_owned(), Vec::new())));
        if let Some(((_, needs), found)) = children.last_mut().zip(NEEDS.captures(line)) {
            needs.extend(found[1].split([',', ' ', '#', '"']).filter(|id| !id.is_empty()).map(str::to_owned));
        }
    }
    children.into_iter().collect()
}

pub(super) fn check(work: &Work, issue: Option<&Issue>, has_passing_run: bool, review: &mut Review) {
    let (folder, page) = (work.folder, work.folder.page("decomposition.md"));
    let described = described(&page.text);
    if work.children.is_empty() && described.is_empty() {
        return;
    }
    let recorded: BTreeSet<&String> = work.children.iter().map(|child| &child.issue).collect();
    let listed = |ids: &BTreeSet<&String>| {
        if ids.is_empty() {
            "none".to_owned()
        } else {
            ids.iter().map(|id| format!("#{id}")).collect::<Vec<_>>().join(", ")
        }
    };
    if page.exists() {
        let in_tracker = issue.and_then(tracked_children);
        let others = [
            ("the state", Some(recorded)),
            ("the issue's snapshot", in_tracker.as_ref().map(|ids| ids.iter().collect())),
        ];
        let on_page: BTreeSet<&String> = described.keys().collect();
        for (source, ids) in
            others.into_iter().filter_map(|(source, ids)| Some((source, ids?))).filter(|(_, ids)| *ids != on_page)
        {
            let message = format!(
                "`decomposition.md` has the sub-issues {}, but {source} has {}.",
                listed(&on_page),
                listed(&ids)
            );
            review.find(&DECOMPOSITION, Severity::P1, source, message).at(&page.path, None);
        }
    } else {
        let message = "The task is decomposed, but the workspace has no `decomposition.md`.".to_owned();
        review.find(&WORKSPACE, Severity::P1, "decomposition.md", message).at(&page.path, None);
    }
    if let Some(decision) = page.blocks.iter().find(|block| {
        let text = block.text.to_lowercase();
        text.starts_with("decision") && text.contains("changes requested") && !text.contains("approved")
    }) {
        let message = "The decomposition was not approved: changes were requested.".to_owned();
        review.find(&DECOMPOSITION, Severity::P0, "approval", message).at(&page.path, decision.line).for_a_person();
    }
    for child in work.children {
        own_workspace(work, child, review);
        let needed = |other: &&Child| {
            child
                .depends_on
                .iter()
                .chain(described.get(&child.issue).into_iter().flatten())
                .any(|id| *id == other.issue)
        };
        work.children.iter().filter(needed).for_each(|dependency| order(work, child, dependency, review));
    }

    let is_tested = folder.state.as_ref().is_some_and(|state| state.integration_phase.as_deref() == Some("tested"));
    let report = &folder.tests.path;
    let is_committed = !work.history.uncommitted().concat().contains(report);
    let last_written = work.history.last_to_touch(report).filter(|_| is_committed);
    let mut landings = work.children.iter().filter_map(|child| child.landing.as_ref());
    let fault = if !is_tested {
        Some("No integration run is recorded: `integration_phase` is not `tested`.")
    } else if !has_passing_run {
        Some("The parent's test report has no captured integration run that passed.")
    } else if last_written.is_some_and(|written| landings.any(|landing| !work.history.holds(&written, landing))) {
        Some("The parent's test report was last written before the last merge, so it shows no integration run.")
    } else {
        None
    };
    if let Some(message) = fault {
        let finding = review.find(&DECOMPOSITION, Severity::P1, "integration", message.to_owned()).at(report, None);
        finding.action("Run the full suite on the merged branch, and record it with its capture.");
    }
    review.ask("tracker", "Do the tracker's sub-issue links and roll-up comments match `decomposition.md`?");
    review.ask("cross-cutting", "Do all the sub-issues keep to the cross-cutting contracts?");
}

/// Native sub-issues, else the task list in the parent's body.
fn tracked_children(issue: &Issue) -> Option<Vec<String>> {
    let tasks = issue.body.blocks.iter().filter(|block| block.is_ticked.is_some());
    let number = |text: &str| text.strip_prefix('#')?.split(|it: char| !it.is_ascii_digit()).next().map(str::to_owned);
    let tasks: Vec<String> = tasks.filter_map(|task| number(&task.text)).filter(|id| !id.is_empty()).collect();
    issue.children.clone().or(Some(tasks).filter(|tasks| !tasks.is_empty()))
}

fn own_workspace(work: &Work, child: &Child, review: &mut Review) {
    let mut complain = |fault: String| {
        let message = format!("Sub-issue #{} {fault}.", child.issue);
        let finding = review.find(&DECOMPOSITION, Severity::P1, &child.issue, message);
        finding.at(&work.folder.path_to(STATE), None).action("Complete and audit the sub-issue's own workspace.");
    };
    let Some(folder) = &child.folder else { return complain("has no workspace of its own".to_owned()) };
    let no_audit = folder.text(AUDIT).is_none().then_some(AUDIT);
    let missing: Vec<String> = missing_pages(folder).chain(no_audit).map(code).collect();
    let tip = folder.state.as_ref().and_then(|state| work.history.branch(state.branch.as_ref()?));
    let audited = Memory::read(folder).and_then(|memory| work.history.git.resolve(&memory.commit));
    if !missing.is_empty() {
        complain(format!("lacks {}", missing.join(", ")));
    } else if tip
        .zip(audited)
        .is_some_and(|(tip, audited)| !work.history.code_between(&audited, &tip).iter().all(|it| is_documentation(it)))
    {
        complain("changed after its audit, so its verdict is stale".to_owned());
    }
}

fn order(work: &Work, child: &Child, dependency: &Child, review: &mut Review) {
    let (later, earlier, history) = (&child.issue, &dependency.issue, work.history);
    let subject = format!("{later} after {earlier}");
    let Some((landing, needed)) = child.landing.as_ref().zip(dependency.landing.as_ref()).filter(|(a, b)| a != b)
    else {
        return review.ask(
            &format!("order:{later}:{earlier}"),
            format!("git does not show when they were merged. Was #{earlier} merged before #{later} began?"),
        );
    };
    let first_commit = history.lines(&["rev-list", "--topo-order", &format!("{landing}^1..{landing}"), "--"]).pop();
    let needed_work = history.git.resolve(&format!("{needed}^2")).unwrap_or(needed.clone());
    let (severity, fault) = match first_commit {
        _ if !history.holds(landing, needed) => (Severity::P1, "was merged"),
        Some(first) if !history.holds(&first, &needed_work) => (Severity::P2, "was begun"),
        _ => return,
    };
    let message =
        format!("Sub-issue #{later} {fault} before #{earlier}, on which it depends, was merged; the order is wrong.");
    let finding = review.find(&DECOMPOSITION, severity, &subject, message).at(&work.folder.path_to(STATE), None);
    finding.action("Rebuild it on top of its dependency, or have a person accept the risk.");
}
