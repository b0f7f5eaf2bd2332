//! Approval, and the brief against the issue.

use serde_json::json;

use super::*;

const SECOND: &str = "| AC2 | An empty list is refused with an error |\n";

#[test]
fn unapproved_work_is_blocked_unless_a_person_authorised_it() {
    let task = Task::honest();
    task.set(ISSUE, "labels", json!([{"name": "status: in-review"}])).assert_audit(BLOCKED, &["P0 approval:status"]);
    assert_eq!(task.json(STATE)["revision_count"], 0);
    task.append(LOG, "\n## Human confirmations\n- Execution authorized (the issue has `status: approved`).\n");
    task.assert_audit(BLOCKED, &["P0 approval:status"]);
    let result = task.append(LOG, "- The owner authorized execution ahead of the review.\n").assert_audit(READY, &[]);
    assert!(each(&result["questions"], &["id"]).contains(&"authorisation".to_owned()));
}

#[test]
fn a_blocked_readiness_check_blocks_the_audit() {
    Task::honest().edit("readiness-report.md", "READY", "BLOCKED").assert_audit(BLOCKED, &["P0 approval:readiness"]);
}

#[test]
fn a_paraphrased_or_shortened_criterion_is_caught() {
    let paraphrase = ["P1 contract:An empty list is handled", "P1 contract:An empty list is refused"];
    Task::honest().edit(BRIEF, "refused with an error", "handled").assert_audit(REVISE, &paraphrase);
    Task::honest()
        .edit(BRIEF, " with an error", "")
        .assert_audit(REVISE, &["P1 contract:An empty list is refused with"]);
}

#[test]
fn a_dropped_item_needs_a_reason() {
    Task::honest()
        .edit(BRIEF, "- No change to `shop/billing.py`", "None.")
        .assert_audit(REVISE, &["P1 contract:No change"]);
    let task = Task::honest();
    task.edit(BRIEF, SECOND, "").edit(DRAFT, "| Refusal | `export_csv` | ✅ |\n", "");
    task.append(BRIEF, "\n## Deliberately excluded\n- An empty list is refused with an error\n");
    task.assert_audit(REVISE, &["P1 contract:An empty list"]);
    task.append(BRIEF, "  - The owner moved this to issue 50.\n").assert_audit(READY, &[]);
}

#[test]
fn an_amendment_in_a_comment_belongs_to_the_contract_and_chatter_does_not() {
    let task = Task::honest();
    task.comments(&["Looks good, please go ahead!", "Must it be CSV? The PR must link this issue."])
        .assert_audit(READY, &[]);
    task.comments(&["Thanks! Also, amounts must have two decimals."])
        .assert_audit(REVISE, &["P1 contract:Also, amounts"]);
    task.append(BRIEF, "\n## Boundaries\n- \"amounts must have two decimals\" (comment 1)\n").assert_audit(READY, &[]);
    task.write("comments/002.md", "Amendment: names are quoted.\n").assert_audit(REVISE, &["P1 contract:Amendment"]);
}

#[test]
fn a_comment_amends_when_it_bears_on_the_work_and_does_not_hedge() {
    let task = Task::honest();
    task.comments(&["Maybe each row should have a date."]).assert_audit(READY, &[]);
    task.comments(&["Each row should have a date."]).assert_audit(REVISE, &["P1 contract:Each row"]);
    task.append(BRIEF, "\n## Deliberately excluded\n- Comment 1: the owner withdrew it.\n").assert_audit(READY, &[]);
}

#[test]
fn the_briefs_remarks_on_the_issue_are_no_quotes() {
    Task::honest()
        .append(BRIEF, "\n## Boundaries\n- The issue states no boundary.\n- Comments: there are two.\n")
        .assert_audit(READY, &[]);
}

#[test]
fn the_snapshot_must_be_that_of_this_issue() {
    Task::honest().set(ISSUE, "number", json!(41)).assert_audit(REVISE, &["P1 workspace:issue.json"]);
}

#[test]
fn a_confirmed_design_is_the_same_as_posted_archived_and_quoted() {
    let design = |version, text| format!("<!-- vapa-design:item=columns status=confirmed v={version} -->\n{text}\n");
    let (old, new) = (design(1, "The amount comes before the name."), design(2, "The name comes before the amount."));
    let designed = |archived: &str, quoted: &str| {
        let task = Task::honest();
        task.comments(&[&old, &new]).write("design/columns-v2.md", archived);
        task.append(BRIEF, &format!("\n## Design requirements\n- Confirmed design `columns`: {quoted}\n"));
        task
    };
    let (right, wrong) = ("\"The name comes before the amount.\"", "\"The name comes last.\"");
    designed(&new, right).assert_audit(READY, &[]);
    designed(&old, right).assert_audit(REVISE, &["P1 design:design/columns-v2.md"]);
    designed(&new, wrong).assert_audit(REVISE, &["P1 design:Confirmed design"]);
    designed(&new, "The amount comes before the name.").assert_audit(REVISE, &["P1 design:columns"]);
}
