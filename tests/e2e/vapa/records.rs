//! What an audit writes, and what it costs of the revision budget.

use serde_json::json;

use super::honest::EXPORT;
use super::*;

const LINK: &[&str] = &["P1 pr-draft:link"];

fn unlinked() -> Task {
    let task = Task::honest();
    task.edit(DRAFT, "Closes #42", "Soon");
    task
}

fn revise(task: &Task) -> &Task {
    task.append_code(EXPORT, "# revised\n").append("evidence/pytest.txt", "again\n").set(
        STATE,
        "phase",
        json!("tested"),
    )
}

#[test]
fn a_flat_state_keeps_unknown_keys_and_gets_no_events() {
    let task = unlinked();
    let mut expected = task.set(STATE, "team", json!({"name": "shop"})).json(STATE);
    task.assert_audit(REVISE, LINK);
    (expected["phase"], expected["revision_count"]) = (json!("audited"), json!(1));
    expected["updated_at"] = json!("2026-01-01T00:00:00Z");
    assert_eq!(task.json(STATE), expected);
    assert!(!task.repo.path(&task.path("events.jsonl")).exists());
}

#[test]
fn a_versioned_state_gets_its_event_once() {
    let task = Task::honest();
    let tested = task.versioned().json(STATE)["evidence"]["tested_commit"].clone();
    task.assert_audit(READY, &[]);
    task.assert_audit(READY, &[]);
    let state = task.json(STATE);
    assert_eq!(
        (&state["phase"], &state["audit"], &state["last_event_seq"]),
        (&json!("audited"), &json!(READY), &json!(2))
    );
    assert_eq!((&state["evidence"]["audit"], &state["evidence"]["tested_commit"]), (&json!(AUDIT), &tested));
    let events: Vec<Value> =
        task.read("events.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [first, added] = &events[..] else { panic!("{events:?}") };
    assert!(first.as_object().unwrap().keys().eq(added.as_object().unwrap().keys()));
    assert_eq!(
        each(&json!([added]), &["type", "phase", "outcome", "evidence_ref"]),
        ["audit.recorded audited passed VAPA_AUDIT.md"]
    );
}

#[test]
fn a_malformed_state_is_refused_by_field_and_changes_nothing() {
    let task = Task::honest();
    let good = task.versioned().read(STATE);
    for (field, value) in [
        ("revision_count", json!("two")),
        ("phase", json!("finished")),
        ("activity.state", json!(7)),
        ("schema_version", json!(2)),
        ("last_event_seq", json!(5)),
    ] {
        task.write(STATE, &good).set(STATE, field, value).run(&[]).assert_refused(&[STATE, &format!("`{field}`")]);
        task.assert_unchanged();
    }
    task.write(STATE, "{\"issue\": ").run(&[]).assert_refused(&[STATE, "not JSON"]);
    task.assert_unchanged();
}

#[test]
fn a_dry_run_writes_nothing_and_a_repeat_spends_nothing() {
    let task = unlinked();
    assert!(task.run(&["--dry-run"]).stdout.starts_with(REVISE));
    task.assert_unchanged();
    for round in ["full", "repeat", "repeat", "repeat"] {
        let result = task.assert_audit(REVISE, LINK);
        assert_eq!((&result["round"], &task.json(STATE)["revision_count"]), (&json!(round), &json!(1)));
    }
    task.assert_unchanged();
}

#[test]
fn a_finding_that_outlives_two_revisions_goes_to_a_person() {
    let task = unlinked();
    task.assert_audit(REVISE, LINK);
    revise(&task).assert_audit(REVISE, LINK);
    revise(&task).assert_audit(BLOCKED, LINK);
    task.assert_audit(BLOCKED, LINK);
    assert_eq!(task.json(STATE)["revision_count"], 2);
    revise(&task).set(STATE, "revision_count", json!(0)).assert_audit(REVISE, LINK);
}

#[test]
fn a_spent_budget_does_not_escalate_a_new_finding() {
    let task = unlinked();
    task.assert_audit(REVISE, LINK);
    revise(&task).assert_audit(REVISE, LINK);
    revise(&task)
        .edit(DRAFT, "Soon", "Closes #42")
        .delete(LOG)
        .assert_audit(REVISE, &["P1 workspace:VAPA_EXEC_LOG.md"]);
}

#[test]
fn a_code_change_makes_the_verdict_stale_and_the_delta_audit_is_free() {
    let task = Task::honest();
    task.assert_audit(READY, &[]);
    let audited = task.repo.git(&["rev-parse", "HEAD"]);
    task.append_code("requirements.txt", "pandas\n");
    let result = task.assert_audit(REVISE, &["P1 unapproved-dependency:pandas", "P2 test-evidence:regression"]);
    assert_eq!((&result["round"], &result["stale_verdict_on"]), (&json!("delta"), &json!(audited)));
    assert_eq!(task.json(STATE)["revision_count"], 0);
}

#[test]
fn tests_that_ran_on_earlier_code_are_stale() {
    Task::honest()
        .versioned()
        .append_code(EXPORT, "NAME = 'x'\n")
        .assert_audit(REVISE, &["P1 test-evidence:tested_commit"]);
}

#[test]
fn sarif_carries_the_verdict_and_the_findings() {
    let run = unlinked().run(&["--format", "sarif"]);
    let log = run.json();
    assert!(crate::sarif::SCHEMA.is_valid(&log));
    assert_eq!((run.code, &log["runs"][0]["properties"]["verdict"]), (1, &json!(REVISE)));
    assert_eq!(each(&log["runs"][0]["results"], &["ruleId", "level"]), ["pr-draft error"]);
}

#[test]
fn audited_text_stays_text_in_the_report() {
    let task = Task::honest();
    task.edit(BRIEF, "each order", "each order \\| \\[x\\](y) \\<img src=x\\>").run(&[]);
    let report = task.read(AUDIT);
    assert!(
        report.contains("| AC1 The export writes one row for each order \\| \\[x\\](y) &lt;img src=x&gt; |"),
        "{report}"
    );
}

#[test]
fn an_earlier_report_by_another_auditor_counts_towards_the_budget() {
    for (earlier, verdict) in [("The draft does not link its issue", BLOCKED), ("The log is missing", REVISE)] {
        let task = unlinked();
        task.write(AUDIT, format!("## Verdict: NEEDS_REVISION\n\n## Findings\n- P1: {earlier}\n"));
        task.set(STATE, "revision_count", json!(2)).assert_audit(verdict, LINK);
    }
}
