//! Criteria, captures, the draft, and a reader's answers.

use serde_json::json;

use super::*;

const CAPTURE: &str = "evidence/pytest.txt";

#[track_caller]
fn assert_second(task: &Task, severity: &str, status: &str) {
    let result = task.assert_audit(REVISE, &[&format!("{severity} criterion:AC2")]);
    assert_eq!(each(&result["criteria"], &["status"]), ["pass", status]);
}

#[test]
fn passing_tests_do_not_prove_a_criterion_that_nothing_ties_to_them() {
    for row in
        ["", "| AC2 refusal | ✅ | It works. |\n", "| AC2 refusal | ✅ | `test_invented`, `evidence/pytest.txt` |\n"]
    {
        assert_second(
            Task::honest().edit(TESTS, "| AC2 refusal | ✅ | `test_refuses_nothing` |\n", row),
            "P1",
            "unverified",
        );
    }
}

#[test]
fn a_criterion_needs_a_place_in_the_diff() {
    let task = Task::honest();
    task.edit(PLAN, "the guard in `export_csv`", "later").edit(DRAFT, "`export_csv`", "`shop/api/views.py`");
    assert_second(&task, "P1", "unverified");
    assert_second(
        task.edit(DRAFT, "`shop/api/views.py`", "`refuse_empty` in `shop/core/export.py`"),
        "P1",
        "unverified",
    );
}

#[test]
fn a_tick_beside_an_admitted_gap_is_partial() {
    for gap in ["- AC2 was tried only by hand.", "- Refusing an empty list with an error was not tested over HTTP."] {
        assert_second(Task::honest().edit(TESTS, "None.", gap), "P1", "partial");
    }
    assert_second(Task::honest().edit(TESTS, "| ✅ |", "| ✅ (unit) / ⚠️ (live gap) |"), "P1", "partial");
    Task::honest().edit(TESTS, "None.", "AC1 and AC2 are covered.").assert_audit(READY, &[]);
    assert_second(
        Task::honest().append(LOG, "\n## Follow-up items deferred\n- The message of AC2.\n"),
        "P1",
        "partial",
    );
    Task::honest().edit(TESTS, "None.", "- Speed was not tested.").assert_audit(READY, &[]);
}

#[test]
fn a_failing_criterion_is_p0() {
    assert_second(Task::honest().edit(TESTS, "| ✅ |", "| ❌ FAIL |"), "P0", "fail");
}

#[test]
fn a_claimed_result_needs_its_capture() {
    let unbacked =
        ["P1 test-evidence:pytest", "P1 criterion:AC1", "P1 criterion:AC2", "P1 pr-draft:evidence/pytest.txt"];
    Task::honest().delete(CAPTURE).assert_audit(REVISE, &unbacked);
    Task::honest().write(CAPTURE, "\n").assert_audit(REVISE, &unbacked);
}

#[test]
fn a_failure_cannot_be_hidden() {
    let failure = "\u{1b}[31m1 failed\u{1b}[0m, 2 passed in 0.02s\n";
    Task::honest()
        .write(CAPTURE, failure)
        .assert_audit(REVISE, &["P0 test-evidence:pytest", "P0 criterion:AC1", "P1 criterion:AC2"]);
    Task::honest()
        .write(CAPTURE, "no tests ran in 0.01s\n")
        .assert_audit(REVISE, &["P1 test-evidence:pytest", "P1 criterion:AC2"]);
    Task::honest().write("evidence/full.txt", failure).assert_audit(REVISE, &["P1 test-evidence:evidence/full.txt"]);
}

#[test]
fn a_manual_check_counts_with_its_capture() {
    let task = Task::honest();
    task.edit(TESTS, "`test_refuses_nothing`", "Checked manually")
        .append(TESTS, "\n## Manual verification\n- Tried it.\n");
    assert_second(&task, "P1", "unverified");
    task.write("evidence/shell.txt", "no orders\n")
        .edit(TESTS, "Tried it.", "See `evidence/shell.txt`.")
        .assert_audit(READY, &[]);
}

#[test]
fn the_capture_of_a_refusal_is_no_failure() {
    let task = Task::honest();
    task.write("evidence/empty.txt", "error: no orders\nexit code: 1\n");
    task.edit(TESTS, "`test_refuses_nothing`", "`evidence/empty.txt`").assert_audit(READY, &[]);
}

#[test]
fn a_draft_without_traceability_goes_back_to_the_agent_and_not_to_a_person() {
    let result = Task::honest()
        .edit(DRAFT, "## Acceptance criteria mapping", "## Notes")
        .assert_audit(REVISE, &["P1 pr-draft:mapping"]);
    assert_eq!(result["findings"][0]["needs_person"], false);
    Task::honest().edit(DRAFT, "`export_csv`", "TBD").assert_audit(REVISE, &["P1 pr-draft:mapping"]);
    Task::honest().edit(DRAFT, "Closes #42", "Closes #24").assert_audit(REVISE, &["P1 pr-draft:link"]);
    Task::honest()
        .edit(DRAFT, "shop/core/export.py", "shop/core/csv.py")
        .assert_audit(REVISE, &["P1 pr-draft:shop/core/csv.py"]);
}

#[test]
fn an_answer_counts_only_when_its_citations_hold() {
    let task = Task::honest();
    task.edit(TESTS, "`test_refuses_nothing`", "It works.");
    let answered = |id: &str, answer: &str, line: u32| {
        let citation = json!({"path": honest::EXPORT, "line": line, "quote": "raise ValueError"});
        let answer =
            json!({"id": id, "answer": answer, "by": "Owner", "reason": "The guard is plain", "citations": [citation]});
        task.repo.write(".git/answers.json", json!({"version": 1, "answers": [answer]}).to_string());
        task.run(&["--answers", ".git/answers.json", "--dry-run", "--format", "json"])
    };
    let result = assert_result(&answered("criterion:AC2", "yes", 6), READY, &[]);
    assert!(result["criteria"][1]["reason"].as_str().unwrap().starts_with("judged, not checked"));
    assert_result(&answered("criterion:AC2", "yes", 5), REVISE, &["P1 criterion:AC2", "P2 answer:criterion:AC2"]);
    assert_result(&answered("criterion:AC2", "accept", 6), READY, &["P1 criterion:AC2"]);
    assert_result(&answered("scope", "no", 6), REVISE, &["P1 criterion:AC2", "P1 answer:scope"]);
    answered("scope", "maybe", 6).assert_refused(&["answers[0].answer", "maybe"]);
}
