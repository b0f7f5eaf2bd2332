//! Issue 42, split into 43 and 44, which depends on 43.

use serde_json::json;

use super::*;

const INTEGRATE: &str = "READY_TO_INTEGRATE";
const PARENT: &str = "vapa/42-export";
const PAGE: &str = "# Decomposition — #42: Export

## Sub-issues
### Sub-issue #43: Rows
- depends_on: []

### Sub-issue #44: Names
- depends_on: [#43] <!-- needs the rows -->

## Approval
- Decision: approved
";

pub(super) fn split() -> Task {
    let task = Task::begin(honest::BASE);
    let child = |id: &str, needs: &[&str]| json!({"workspace": format!(".vapa/vapa-exec-{id}/"), "phase": "plan-ready", "audit": null, "depends_on": needs});
    task.describe().write("decomposition.md", PAGE).edit(DRAFT, "Closes #42", "Closes #42\nCloses #43\nCloses #44");
    task.set(STATE, "mode", json!("decomposed")).set(STATE, "integration_phase", json!("pending"));
    task.set(STATE, "sub_issues", json!({"43": child("43", &[]), "44": child("44", &["43"])}));
    task.repo.commit("Split");
    task
}

/// Does a sub-issue on a branch of its own, and audits it.
fn build(task: &mut Task, issue: &'static str) {
    task.issue = issue;
    task.repo.git(&["checkout", "-q", "-b", &format!("vapa/{issue}-export"), PARENT]);
    task.implement().append_code(honest::EXPORT, &format!("PART = 'p{issue}'\n"));
    task.describe().set(STATE, "parent", json!("42")).assert_audit(INTEGRATE, &[]);
    assert!(task.read(AUDIT).contains("- Ready to open PR: no"));
    task.repo.commit("Audit");
    task.repo.git(&["checkout", "-q", PARENT]);
    task.issue = "42";
}

fn merge(task: &Task, issue: &str) {
    task.repo.git(&["merge", "-q", "--no-ff", "-X", "theirs", "-m", "Merge", &format!("vapa/{issue}-export")]);
}

fn merged() -> Task {
    let mut task = split();
    for issue in ["43", "44"] {
        build(&mut task, issue);
        merge(&task, issue);
    }
    task
}

fn test_the_whole(task: &Task) -> &Task {
    task.append(TESTS, "\n## Integration\nThe whole suite ran after the last merge.\n").set(
        STATE,
        "integration_phase",
        json!("tested"),
    )
}

#[test]
fn an_integrated_whole_is_ready_and_the_tracker_is_left_to_a_reader() {
    let task = merged();
    task.edit(PLAN, "the guard in `export_csv`", "#44").edit(DRAFT, "`export_csv`", "#44");
    let result = test_the_whole(&task).assert_audit(READY, &[]);
    assert!(each(&result["questions"], &["id"]).contains(&"tracker".to_owned()));
}

#[test]
fn unready_children_give_a_list_and_no_verdict() {
    let mut task = split();
    build(&mut task, "43");
    for (unready, next) in [(vec!["43", "44"], Some("43")), (vec!["44"], None)] {
        let run = task.run(&["--format", "json"]);
        assert_eq!((run.code, &run.json()["verdict"]), (1, &Value::Null));
        assert_eq!(each(&run.json()["not_ready"], &["issue"]), unready);
        task.assert_unchanged();
        next.into_iter().for_each(|issue| merge(&task, issue));
    }
    assert!(task.run(&[]).stdout.contains("not ready #44: phase plan-ready, no verdict, not merged"));
}

#[test]
fn ready_children_do_not_stand_in_for_a_run_on_the_whole() {
    let task = merged();
    task.assert_audit(REVISE, &["P1 decomposition:integration"]);
    let result =
        task.set(STATE, "integration_phase", json!("tested")).assert_audit(REVISE, &["P1 decomposition:integration"]);
    assert!(result["findings"][0]["message"].as_str().unwrap().contains("before the last merge"));
}

#[test]
fn the_merge_order_is_read_from_git() {
    let mut task = split();
    ["43", "44"].into_iter().for_each(|issue| build(&mut task, issue));
    ["44", "43"].into_iter().for_each(|issue| merge(&task, issue));
    test_the_whole(&task).assert_audit(REVISE, &["P1 decomposition:44 after 43"]);
}

#[test]
fn the_trackers_links_in_the_snapshot_must_match_the_page() {
    let task = merged();
    test_the_whole(&task).set(
        ISSUE,
        "body",
        json!(format!("{}\n## Sub-issues\n- [x] #43\n- [x] #45\n", honest::ISSUE_BODY)),
    );
    task.assert_audit(REVISE, &["P1 decomposition:the issue's snapshot"]);
}

#[test]
fn a_versioned_parent_says_what_is_integrated_and_git_must_agree() {
    let task = merged();
    test_the_whole(&task).versioned().set(STATE, "mode", json!("decomposed"));
    for issue in ["43", "44"] {
        let commit = task.repo.git(&["rev-parse", &format!("vapa/{issue}-export")]);
        for (field, value) in
            [("audit", json!(INTEGRATE)), ("integrated", json!(true)), ("integration_commit", json!(commit))]
        {
            task.set(STATE, &format!("sub_issues.{issue}.{field}"), value);
        }
    }
    task.assert_audit(READY, &[]);
    task.set(STATE, "sub_issues.44.integration_commit", json!("0".repeat(40)));
    assert_eq!(each(&task.run(&["--format", "json"]).json()["not_ready"], &["issue"]), ["44"]);
}
