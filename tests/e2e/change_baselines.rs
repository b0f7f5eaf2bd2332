//! Recording today's findings, and failing only on new ones.

use crate::change_scope::{LEAK, layered, leak_in};
use crate::support::{Repo, items};

const FILE: &str = "auditscan-baseline.jsonl";
const PRIOR: &str = "def blocks(fraud_score):\n    return fraud_score > 0.82\n";

fn adopted() -> Repo {
    let repo = layered();
    repo.write("data/fraud.py", PRIOR);
    assert_eq!(repo.run(&["baseline"]).code, 0);
    repo.commit("Adopt auditscan");
    repo
}

fn unaccepted(repo: &Repo) -> Vec<String> {
    let mut findings = repo.findings(&["--baseline", FILE]);
    findings.retain(|finding| !finding.starts_with("advisory"));
    findings
}

#[test]
fn only_new_findings_fail() {
    let repo = adopted();
    assert_eq!(repo.run(&[]).code, 1);
    assert_eq!(repo.run(&["--baseline", FILE]).code, 0);
    repo.write("data/new.py", LEAK);
    assert_eq!(unaccepted(&repo), [leak_in("data/new.py")]);
    assert_eq!(repo.json(&["scan", "--baseline", FILE])["summary"]["baselined"], 2);
}

#[test]
fn the_file_is_versioned_sorted_and_the_same_each_time() {
    let repo = adopted();
    let text = repo.read(FILE);
    let lines: Vec<&str> = text.lines().collect();
    assert_eq!(lines[0], r#"{"schema":"auditscan-baseline/1"}"#);
    assert!(lines.len() == 3 && lines[1..].is_sorted(), "{text}");
    repo.delete(FILE);
    repo.run(&["baseline"]);
    assert_eq!(repo.read(FILE), text);
}

#[test]
fn entries_survive_moved_lines_and_reformatting() {
    let repo = adopted();
    repo.write("data/old.py", "\"\"\"Rows.\"\"\"\n\nimport os\nimport   ui.table\n");
    repo.write("data/fraud.py", "\r\n\r\ndef blocks( fraud_score ):\r\n\treturn (\r\n\t\tfraud_score>0.82\r\n\t)\r\n");
    assert_eq!(unaccepted(&repo), [""; 0]);
}

#[test]
fn gone_entries_are_reported_and_pruning_accepts_nothing_new() {
    let repo = adopted();
    repo.write_all(&[("data/old.py", ""), ("data/new.py", LEAK)]);
    let report = repo.json(&["scan", "--baseline", FILE]);
    assert_eq!(items(&report["baseline_gone"]).iter().map(|entry| &entry["path"]).collect::<Vec<_>>(), ["data/old.py"]);
    assert!(repo.run(&["--baseline", FILE]).stdout.contains("baseline --prune"));
    let pruned = repo.json(&["baseline", "--prune"]);
    assert_eq!([&pruned["added"], &pruned["removed"]], [0, 1]);
    assert_eq!(unaccepted(&repo), [leak_in("data/new.py")]);
}

#[test]
fn recording_one_folder_keeps_the_entries_of_the_others() {
    let repo = adopted();
    let text = repo.read(FILE);
    repo.run(&["baseline", "ui"]);
    assert_eq!(repo.read(FILE), text);
}

#[test]
fn two_branches_that_accept_findings_merge() {
    let repo = adopted();
    repo.git(&["branch", "other"]);
    for (branch, path) in [("other", "data/a.py"), ("main", "data/z.py")] {
        repo.git(&["checkout", "-q", branch]);
        repo.write(path, LEAK);
        repo.run(&["baseline"]);
        repo.commit(path);
    }
    repo.git(&["merge", "-q", "--no-edit", "other"]);
    assert_eq!(unaccepted(&repo), [""; 0]);
}

#[test]
fn a_file_saved_on_windows_is_read_and_a_damaged_one_is_refused() {
    let repo = adopted();
    let text = repo.read(FILE);
    repo.write(FILE, format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")));
    assert_eq!(unaccepted(&repo), [""; 0]);
    let damaged = [
        (format!("<<<<<<< HEAD\n{text}"), "merge conflict"),
        (text.replace("baseline/1", "baseline/2"), "upgrade"),
        (format!("{text}{{\n"), "line 4"),
    ];
    for (text, advice) in damaged {
        repo.write(FILE, &text);
        repo.run(&["--baseline", FILE]).assert_refused(&[FILE, advice]);
        repo.run(&["baseline"]).assert_refused(&[advice]);
        assert_eq!(repo.read(FILE), text);
    }
}

#[test]
fn a_change_that_baselines_its_own_finding_is_reported() {
    let repo = adopted();
    assert!(repo.findings(&["--diff", "HEAD~1..HEAD", "--baseline", FILE]).is_empty());
    repo.write("data/new.py", LEAK);
    repo.run(&["baseline"]);
    repo.commit("Get CI green");
    let findings = repo.findings(&["--diff", "HEAD~1..HEAD", "--baseline", FILE]);
    assert_eq!(findings, [format!("violation test-changed-to-pass {FILE}:3")]);
}
