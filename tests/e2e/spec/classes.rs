//! What the evidence decides, in both directions.

use super::*;

const REGION_GAP: &str = "needs-review spec-gap access/session.py:7";

/// The class of each branch of a module, in order.
fn classes(repo: &Repo, module: &str) -> Vec<String> {
    let report = read_json(repo, &format!("{AUDIT}/modules/{module}.findings.json"));
    items(&report["branches"]).iter().map(|branch| branch["class"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_branch_gets_the_class_that_its_evidence_supports() {
    let repo = shop();
    let run = repo.run(&["spec"]);
    assert_eq!(run.code, 0, "{run:?}");
    assert_eq!(classes(&repo, "access"), ["covered", "covered", "uncovered-behavioral", "undecided"]);
    assert_eq!(classes(&repo, "sound"), ["uncovered-implementation"]);
    assert!(repo.read(&format!("{AUDIT}/modules/access.md")).contains("lock an account after 5 failed attempts"));
    assert!(run.stdout.contains("Covered by specs: 2 (40%)") && run.stdout.contains("Undecided: 2 (40%)"), "{run:?}");
    assert_eq!(findings(&repo, &[]), [REGION_GAP]);
}

#[test]
fn shared_words_alone_cover_nothing() {
    let repo = shop();
    repo.write(
        "access/session.py",
        "def lockout(account):\n    if account.locked_after_failed_attempts():\n        account.sign_in()\n",
    );
    repo.run(&["spec"]);
    assert_eq!(classes(&repo, "access"), ["undecided"]);
}

#[test]
fn another_number_contradicts_unless_the_requirement_admits_a_gap() {
    let repo = shop();
    repo.write("access/session.py", LOGIN_CODE.replace(">= 5", ">= 9"));
    assert_eq!(findings(&repo, &[]), ["violation spec-contradiction access/session.py:3", REGION_GAP]);
    assert_eq!(repo.run(&["spec", "--dry-run"]).code, 1);
    repo.write(LOGIN_SPEC, spec(&LOCKOUT.replace("attempts.", "attempts. This is not yet implemented.")));
    assert_eq!(findings(&repo, &[]), [REGION_GAP]);
}

#[test]
fn a_message_agrees_through_its_placeholders_and_contradicts_in_other_words() {
    let repo = shop();
    repo.write(
        "access/session.py",
        LOGIN_CODE
            .replace("\"This account is locked for today\"", "f\"Error: This account is locked for {span}\", \"auth\""),
    );
    assert_eq!(findings(&repo, &[]), [REGION_GAP]);
    repo.write("access/session.py", LOGIN_CODE.replace("for today", "for good"));
    assert_eq!(findings(&repo, &[]), ["needs-review spec-contradiction access/session.py:5", REGION_GAP]);
}

#[test]
fn another_default_contradicts() {
    let repo = shop();
    repo.write(
        LOGIN_SPEC,
        spec(&LOCKOUT.replace("attempts.", "attempts.\nThe session lifetime defaults to 30 minutes.")),
    );
    let with_lifetime = |minutes| format!("{LOGIN_CODE}\n\ndef renew(session_lifetime={minutes}): ...\n");
    repo.write("access/session.py", with_lifetime(30));
    assert_eq!(findings(&repo, &[]), [REGION_GAP]);
    repo.write("access/session.py", with_lifetime(45));
    assert!(findings(&repo, &[]).contains(&"violation spec-contradiction access/session.py:13".to_owned()));
}

#[test]
fn a_name_is_a_broken_promise_only_when_history_shows_its_deletion() {
    let repo = shop();
    let promising =
        |sentence: &str| repo.write(LOGIN_SPEC, spec(&LOCKOUT.replace("attempts.", &format!("attempts.\n{sentence}"))));
    promising("It SHALL call `notify_owner`.");
    assert_eq!(findings(&repo, &[]), [REGION_GAP]);
    repo.write("access/mail.py", "def notify_owner(): ...\n");
    repo.commit("Tell the owner");
    repo.delete("access/mail.py");
    repo.write("tests/test_mail.py", "notify_owner = None\n");
    repo.commit("Stop telling the owner");
    assert_eq!(
        findings(&repo, &[]),
        [REGION_GAP.to_owned(), format!("needs-review spec-unimplemented {LOGIN_SPEC}:7")]
    );
    promising("It SHALL NOT call `notify_owner`.");
    assert_eq!(findings(&repo, &[]), [REGION_GAP]);
}

#[test]
fn a_message_that_is_gone_and_code_that_only_tests_call_are_broken_promises() {
    let repo = shop();
    repo.write("app/main.py", "from access.session import sign_in\n\nsign_in(None, '')\n");
    repo.write("access/session.py", "def sign_in(account, password): ...\n\n\ndef account_lockout(account):\n    # Lock after failed attempts.\n    account.lock()\n");
    repo.write("tests/test_session.py", "def test_it():\n    assert account_lockout(None)\n");
    let promise = |line| format!("needs-review spec-unimplemented {LOGIN_SPEC}:{line}");
    assert_eq!(findings(&repo, &[]), [promise(6), promise(10)]);
}

#[test]
fn the_gates_and_formats_serve_ci() {
    let repo = shop();
    let code = |arguments: &[&str]| repo.run(&[&["spec", "--dry-run"], arguments].concat()).code;
    assert_eq!([code(&["--min-coverage", "40"]), code(&["--min-coverage", "41"])], [0, 1]);
    assert_eq!(code(&["--fail-on", "needs-review"]), 1);
    let sarif = repo.run(&["spec", "--dry-run", "--format", "sarif"]).json();
    assert_eq!(sarif["runs"][0]["results"][0]["ruleId"], "spec-gap");
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    assert_eq!(repo.run(&["spec", "--dry-run"]), repo.run(&["spec", "--dry-run", "--no-cache", "--jobs", "1"]));
}
