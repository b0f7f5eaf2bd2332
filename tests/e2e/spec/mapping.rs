//! Which files and tests a requirement is linked to.

use super::*;

fn lockout(repo: &Repo) -> Value {
    repo.json(&["spec", "map"])["requirements"][0].clone()
}

fn best(repo: &Repo) -> [String; 2] {
    ["path", "basis"].map(|key| lockout(repo)["files"][0][key].as_str().unwrap().to_owned())
}

#[test]
fn ranking_finds_the_file_of_each_requirement_and_writes_nothing() {
    let repo = shop();
    assert_eq!(best(&repo), ["access/session.py", "rank"]);
    let nested = &repo.json(&["spec", "map"])["requirements"][1];
    assert_eq!([&nested["capability"], &nested["files"][0]["path"]], ["sales/billing", "money/invoice.go"]);
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_tie_is_a_guess() {
    let repo = shop();
    repo.write("access/second.py", LOGIN_CODE);
    assert_eq!(best(&repo)[1], "guess");
}

#[test]
fn what_the_project_states_comes_before_ranking() {
    let repo = shop();
    for arguments in [["init-tree", "openspec"].as_slice(), &["add-spec", "openspec", "sound", "login"]] {
        assert_eq!(repo.run(&[&["spec"], arguments].concat()).code, 0);
    }
    assert_eq!(best(&repo), ["sound/lib.rs", "config"]);
    repo.write(LOGIN_SPEC, format!("---\ncovers: [paint]\n---\n{}", spec(LOCKOUT)));
    assert_eq!(best(&repo), ["paint/brush.ts", "covers"]);
    repo.write("money/gate.go", "package money\n\n// spec: login#account  lockout\nfunc Gate() {}\n");
    assert_eq!(best(&repo), ["money/gate.go", "comment"]);
}

#[test]
fn a_comment_that_names_no_requirement_is_reported() {
    let repo = shop();
    repo.write("money/gate.go", "package money\n\n// spec: login#Two factors\nfunc Gate() {}\n");
    assert!(findings(&repo, &[]).contains(&"needs-review spec-anchor money/gate.go:3".to_owned()));
}

#[test]
fn a_scenario_is_linked_to_a_test_that_runs() {
    let repo = shop();
    let test = "def test_locked_account_is_refused():\n    assert refused()\n";
    repo.write("tests/test_session.py", test);
    assert_eq!(lockout(&repo)["scenarios"][0]["tests"][0]["path"], "tests/test_session.py");
    repo.write("tests/test_session.py", format!("import pytest\n\n\n@pytest.mark.skip\n{test}"));
    assert!(repo.run(&["spec", "map"]).stdout.contains("no test found: Locked account is refused"));
}
