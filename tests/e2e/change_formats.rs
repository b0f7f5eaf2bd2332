//! GitHub's annotations, GitLab's Code Quality report, and several reports from one run.

use serde_json::{Value, json};

use crate::change_scope::{LEAK, SUBJECT, TEST, layered};
use crate::support::{Repo, items};

fn annotations(repo: &Repo, arguments: &[&str]) -> Vec<String> {
    let run = repo.run(&[arguments, &["--format", "github"]].concat());
    run.stdout.lines().filter(|line| line.starts_with("::")).map(str::to_owned).collect()
}

fn code_quality(repo: &Repo, arguments: &[&str]) -> Value {
    repo.run(&[arguments, &["--format", "gitlab"]].concat()).json()
}

#[test]
fn annotations_come_worst_first_with_their_paths_escaped() {
    let repo = layered();
    repo.write_all(&[
        ("data/a.py", "def blocks(fraud_score):\n    return fraud_score > 0.82\n"),
        ("data/z,5%.py", LEAK),
    ]);
    let lines = annotations(&repo, &["--diff", "HEAD"]);
    let error = "::error file=data/z%2C5%25.py,line=1,endLine=1,col=1,endColumn=16,title=boundary-leak (violation)::";
    assert!(lines[0].starts_with(error) && lines[0].contains("%0AFix: "), "{lines:?}");
    assert!(lines[1].starts_with("::warning file=data/a.py,line=2,"), "{lines:?}");
}

#[test]
fn an_annotation_of_several_lines_has_no_columns() {
    let repo = layered();
    repo.write("data/new.py", "from ui.table import (\n    draw,\n)\n");
    assert!(annotations(&repo, &["--diff", "HEAD"])[0].starts_with("::error file=data/new.py,line=1,endLine=3,title="));
}

#[test]
fn code_quality_entries_keep_their_fingerprints_when_lines_move() {
    let repo = layered();
    let entry = || items(&code_quality(&repo, &["--rule", "boundary-leak"]))[0].clone();
    let first = entry();
    assert_eq!([&first["check_name"], &first["severity"]], ["boundary-leak", "major"]);
    assert_eq!(first["location"], json!({"path": "data/old.py", "lines": {"begin": 1, "end": 1}}));
    repo.write("data/old.py", format!("\n\n{LEAK}"));
    let moved = entry();
    assert_eq!((&moved["fingerprint"], &moved["location"]["lines"]["begin"]), (&first["fingerprint"], &json!(3)));
}

#[test]
fn a_deleted_test_is_shown_on_a_changed_line_from_the_top_of_the_repository() {
    let repo = Repo::new(&[("app/auditscan.toml", ""), ("app/cart.py", SUBJECT), ("app/test_cart.py", TEST)]);
    repo.write("app/notes.txt", "one\ntwo\n");
    repo.commit("Start");
    repo.delete("app/test_cart.py");
    let scope = ["app", "--diff", "HEAD"];
    assert_eq!(repo.findings(&scope), ["needs-review test-changed-to-pass test_cart.py:0"]);
    assert_eq!(code_quality(&repo, &scope)[0]["location"]["path"], "app/auditscan.toml");
    repo.write("app/notes.txt", "one\ntwo\nthree\n");
    let line = &annotations(&repo, &scope)[0];
    assert!(line.starts_with("::warning file=app/notes.txt,line=3,") && line.contains("`test_cart.py`"), "{line}");
    let sarif = repo.run(&[&scope[..], &["--format", "sarif"]].concat()).json();
    assert_eq!(sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"], 3);
}

#[test]
fn one_run_writes_several_reports() {
    let repo = layered();
    let both = ["--format", "gitlab", "--output", "quality.json", "--format", "sarif", "--output", "log.sarif"];
    let run = repo.run(&[&both[..], &["--format", "github"]].concat());
    assert_eq!((run.code, run.stdout.starts_with("::error ")), (1, true));
    assert_eq!(repo.read("quality.json"), repo.run(&["--format", "gitlab"]).stdout);
    assert_eq!(repo.read("log.sarif"), repo.run(&["--format", "sarif"]).stdout);
    repo.run(&["--format", "gitlab", "--format", "github"]).assert_refused(&["its own --output"]);
}
