//! `auditscan: allow(RULE) reason` comments.

use crate::change_scope::layered;
use crate::support::Repo;

fn findings(text: &str) -> Vec<String> {
    let repo = layered();
    repo.write("data/old.py", text);
    repo.findings(&["--rule", "boundary-leak,bad-suppression"])
}

#[test]
fn a_comment_with_a_reason_hides_its_line_or_the_next() {
    for text in [
        "import ui.table  # auditscan: allow(boundary-leak) the table moves down next\n",
        "# auditscan: allow(boundary-leak): the table moves down next\n# More on that.\nimport ui.table\n",
        "import ui.table  #Auditscan : Allow( Boundary-Leak, hardcoded-prior ) the table moves down next\r\n",
    ] {
        assert_eq!(findings(text), [""; 0], "{text}");
    }
}

#[test]
fn every_comment_style_works_and_is_counted() {
    let allow = "auditscan: allow(hardcoded-prior) set by the card scheme";
    let repo = Repo::new(&[
        ("a.ts", &format!("export function blocks(fraudScore) {{\n  /* {allow} */\n  return fraudScore > 0.82;\n}}\n")),
        (
            "b.go",
            &format!(
                "package b\n\nfunc Blocks(fraudScore float64) bool {{\n\treturn fraudScore > 0.82 // {allow}\n}}\n"
            ),
        ),
        ("c.rs", &format!("pub fn blocks(fraud_score: f64) -> bool {{\n    // {allow}\n    fraud_score > 0.82\n}}\n")),
    ]);
    let report = repo.json(&["scan", "--rule", "hardcoded-prior,bad-suppression"]);
    assert_eq!([&report["summary"]["suppressed"], &report["summary"]["needs_review"]], [3, 0]);
    assert!(repo.run(&[]).stdout.contains("3 suppressed"));
}

#[test]
fn a_comment_without_a_reason_or_a_known_rule_hides_nothing() {
    for comment in ["allow(boundary-leak)", "allow(boundary-leak) --", "allow(boundary-lake) it moves"] {
        let found = findings(&format!("import ui.table  # auditscan: {comment}\n"));
        assert_eq!(found, ["violation boundary-leak data/old.py:1", "needs-review bad-suppression data/old.py:1"]);
    }
}

#[test]
fn an_unused_comment_is_reported_and_a_string_is_no_comment() {
    let found = findings("import os  # auditscan: allow(boundary-leak) it moves\nimport ui.table\n");
    assert_eq!(found, ["needs-review bad-suppression data/old.py:1", "violation boundary-leak data/old.py:2"]);
    let found = findings("text = '# auditscan: allow(boundary-leak) it moves'\nimport ui.table\n");
    assert_eq!(found, ["violation boundary-leak data/old.py:2"]);
}

#[test]
fn a_change_is_told_of_a_suppression_that_it_adds_or_removes() {
    let repo = layered();
    repo.write("data/new.py", "import ui.table  # auditscan: allow(boundary-leak) the table moves down next\n");
    assert_eq!(repo.findings(&["--diff", "HEAD"]), ["needs-review test-changed-to-pass data/new.py:1"]);
    repo.commit("Add a module");
    repo.write("data/new.py", "import ui.table\n");
    assert_eq!(repo.findings(&["--diff", "HEAD"]), ["violation boundary-leak data/new.py:1"]);
}
