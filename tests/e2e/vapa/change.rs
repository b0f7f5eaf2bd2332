//! The real diff, against the plan and the survey.

use super::honest::EXPORT;
use super::*;

const ORDERS: &str = "shop/core/orders.py";

#[test]
fn a_useful_change_outside_the_plan_is_caught_whether_or_not_the_log_lists_it() {
    let task = Task::honest();
    task.repo
        .write("shop/search.py", "def search(orders, name):\n    return [it for it in orders if it.name == name]\n");
    task.assert_audit(REVISE, &["P1 scope:shop/search.py"]);
    task.edit(LOG, "| new |", "| new |\n| `shop/search.py` | handy |")
        .assert_audit(REVISE, &["P1 scope:shop/search.py"]);
    task.edit(LOG, "None.", "- The export needs `shop/search.py`.").assert_audit(READY, &["P2 scope:shop/search.py"]);
}

#[test]
fn the_log_is_not_trusted_over_the_diff() {
    let task = Task::honest();
    task.edit(LOG, "| new |", "| new |\n| `shop/api/views.py` | link |");
    task.assert_audit(REVISE, &["P1 scope:shop/api/views.py"]);
}

#[test]
fn a_change_against_a_non_goal_is_p0() {
    Task::honest()
        .append_code("shop/billing.py", "VAT = 'included'\n")
        .assert_audit(REVISE, &["P0 scope:shop/billing.py"]);
}

#[test]
fn uncommitted_code_is_outside_any_verdict() {
    let task = Task::honest();
    task.repo.commit("Work");
    let run = task.append_code(EXPORT, "NAME = 'x'\n").repo.run(&["vapa", "42", "--format", "json"]);
    assert_result(&run, REVISE, &["P1 scope:uncommitted shop/core/export.py"]);
    assert_result(&task.repo.run(&["vapa", "42", "--diff", "main", "--format", "json"]), READY, &[]);
}

#[test]
fn formatting_churn_and_generated_files_are_caught() {
    Task::honest()
        .edit_code(ORDERS, "total(orders)", "total( orders )")
        .assert_audit(REVISE, &["P1 formatting-churn:shop/core"]);
    let task = Task::honest();
    task.repo.write_all(&[("shop/core/__pycache__/export.pyc", "\0"), ("dist/a.js", "1\n"), ("dist/b.js", "2\n")]);
    task.assert_audit(REVISE, &["P1 generated-noise:", "P1 generated-noise:"]);
}

#[test]
fn a_secret_is_reported_and_never_repeated() {
    let token = ["ghp", "_", &"a1B2c3".repeat(6)].concat();
    for place in
        [EXPORT, ".vapa/vapa-exec-42/workspace/evidence/pytest.txt", ".vapa/vapa-exec-42/workspace/TEST_REPORT.md"]
    {
        let task = Task::honest();
        task.append_code(place, &format!("\nKEY = '{token}'\n")).assert_audit(REVISE, &[&format!("P0 secret:{place}")]);
        for shown in ["text", "json", "sarif"]
            .map(|format| task.run(&["--format", format]).stdout)
            .into_iter()
            .chain([task.read(AUDIT)])
        {
            assert!(shown.contains("a GitHub token") && !shown.contains(&token[..12]), "{shown}");
        }
    }
}

#[test]
fn a_secret_that_a_later_commit_removed_is_still_in_the_pull_request() {
    let (task, line) = (Task::honest(), format!("KEY = 'AKIA{}'\n", "Q7LM".repeat(4)));
    // In a patch, the first of these lines looks like a file's header.
    let line = format!("++ 1\n{line}");
    task.append_code(EXPORT, &line).repo.commit("Try it");
    task.edit_code(EXPORT, &line, "").assert_audit(REVISE, &["P0 secret:shop/core/export.py"]);
}

#[test]
fn a_new_dependency_needs_approval() {
    let task = Task::honest();
    task.append_code("requirements.txt", "pandas==2.2\n").assert_audit(REVISE, &["P1 unapproved-dependency:pandas"]);
    task.edit(PLAN, "None.", "None; `pandas` is not needed.")
        .assert_audit(REVISE, &["P1 unapproved-dependency:pandas"]);
    task.edit(PLAN, "None; `pandas` is not needed.", "- `pandas`, for quoting").assert_audit(READY, &[]);
}

#[test]
fn a_changed_interface_must_be_declared() {
    let task = Task::honest();
    task.edit_code(ORDERS, "total(orders)", "total(orders, currency)");
    task.edit(PLAN, "is new.", "is new.\n\n`total` keeps its signature.")
        .assert_audit(REVISE, &["P1 undeclared-interface:total"]);
    task.edit(PLAN, "keeps its signature", "gains `currency`").assert_audit(READY, &[]);
}

#[test]
fn new_code_keeps_to_the_surveyed_layers_and_reuses_what_is_listed() {
    Task::honest()
        .append_code(EXPORT, "from shop.api.views import show\n")
        .assert_audit(REVISE, &["P1 conformance:shop/core/export.py shop/api"]);
    let copy = "\n\ndef amount(n):\n    a, b = divmod(n, 100)\n    return str(a) + \".\" + str(b).zfill(2)\n";
    Task::honest().append_code(EXPORT, copy).assert_audit(REVISE, &["P1 conformance:amount"]);
    let namesake = "\n\ndef _format_cents(n):\n    return f'{n / 100:.2f}'\n";
    Task::honest().append_code(EXPORT, namesake).assert_audit(REVISE, &["P1 conformance:_format_cents"]);
}

#[test]
fn a_weakened_test_bars_the_pull_request() {
    let task = Task::honest();
    task.edit_code(ORDERS, "return sum", "return 1 + sum");
    task.edit_code("tests/test_orders.py", "def test_total", "import pytest\n\n\n@pytest.mark.skip\ndef test_total");
    let result = task.run(&["--format", "json"]).json();
    assert_eq!(result["verdict"], REVISE);
    assert_eq!(each(&result["findings"], &["rule", "path"]), ["test-changed-to-pass tests/test_orders.py"]);
}

#[test]
fn an_assertion_that_went_with_a_change_to_its_subject_is_put_to_a_reader() {
    let task = Task::honest();
    task.edit_code(ORDERS, "return sum", "return 1 + sum").edit_code(
        "tests/test_orders.py",
        "assert total([]) == 0",
        "total([])",
    );
    let result = task.run(&["--format", "json"]).json();
    let said = [each(&result["questions"], &["id"]), each(&result["findings"], &["path"])].concat();
    assert!(said.iter().any(|it| it.ends_with("tests/test_orders.py")), "{said:?}");
}
