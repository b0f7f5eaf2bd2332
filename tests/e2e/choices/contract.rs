//! It writes only the ledger, stays inside `openspec/` and never fails a workflow.

use super::*;

#[test]
fn a_change_writes_its_pair_and_nothing_else() {
    let Upload { repo, .. } = &Upload::new();
    repo.write(SOURCE, "unsaved = True\n");
    assert_eq!(touched_by(repo, || drop(audit(repo, &["add-upload"]))), [LEDGER, PAGE]);
    for reading in ["evidence", "needs-user"] {
        assert_eq!(touched_by(repo, || drop(repo.json(&["choices", reading, "add-upload"]))), [""; 0]);
    }
}

#[test]
fn a_range_writes_its_run_and_the_latest_copies_and_nothing_else() {
    let upload = Upload::new();
    let run = format!("2026-01-01-000000-{:.7}", upload.head);
    let expected = [&format!("{run}/choices.json"), &format!("{run}/choices.md"), "latest.json", "latest.md"];
    let touched = touched_by(&upload.repo, || drop(audit(&upload.repo, &[&upload.range()])));
    assert_eq!(touched, expected.map(|name| format!("openspec/choices/{name}")));
}

#[test]
fn adverse_verdicts_are_a_successful_run() {
    let upload = Upload::new();
    let result = upload.offer(&[upload.candidate("Drop failed reports", "high", "unsound")]);
    assert_eq!(column(&result, "verdict"), ["needs-user", "unsound"]);
}

#[test]
fn every_failure_is_a_warning_and_exit_code_zero() {
    let upload = Upload::new();
    let backwards = format!("{}..{}", upload.head, upload.base);
    let failures: [(&[&str], &str); 9] = [
        (&["no-such-change"], "there is no change `no-such-change`"),
        (&["nowhere..HEAD"], "git knows no revision `nowhere`"),
        (&[&backwards], "put the older revision first"),
        (&["add-upload", "--base-sha", "nowhere"], "git knows no revision"),
        (&["add-upload", "--run-id", ""], "--run-id is empty"),
        (&["add-upload", "--repo-root", "nowhere"], "cannot open `nowhere`"),
        (&["add-upload", "--colour"], "unexpected argument '--colour'"),
        (&["evidence", "no-such-change"], "there is no change"),
        (&[], "required arguments"),
    ];
    for (arguments, reason) in failures {
        assert_fails(&upload.repo, arguments, reason);
    }
    assert_fails(&Repo::without_git(&[(PROPOSAL, "")]), &["add-upload"], "no git repository");
    upload.repo.write("auditscan.toml", "colour = 1\n");
    assert_fails(&upload.repo, &["add-upload"], "needs correcting");
}

#[test]
fn a_change_id_is_only_ever_a_name() {
    let upload = Upload::new();
    for id in ["../../src", "..", "add-upload/../../../src", "..\\..\\src", "archive", ".", "add-upload/specs"] {
        assert_fails(&upload.repo, &[id], "is no change id");
        assert_fails(&upload.repo, &["needs-user", id], "is no change id");
    }
    assert_fails(&upload.repo, &[upload.repo.path("src").to_str().unwrap()], "is no change id");
}

#[cfg(unix)]
#[test]
fn no_link_leads_a_write_out_of_openspec() {
    let upload = Upload::new();
    for (target, link) in [("src", "openspec/changes/linked"), ("src", "openspec/choices"), (SOURCE, PAGE)] {
        std::os::unix::fs::symlink(upload.repo.path(target), upload.repo.path(link)).unwrap();
    }
    for subject in ["linked", &upload.range(), "add-upload"] {
        assert_fails(&upload.repo, &[subject], "leads outside `openspec/`");
    }
}

#[test]
fn no_client_of_a_model_or_a_network_is_linked() {
    let lock = std::fs::read_to_string(crate::support::checkout("Cargo.lock")).unwrap();
    let names: Vec<&str> = lock.lines().filter_map(|line| line.strip_prefix("name = ")).collect();
    assert!(names.contains(&"\"serde\""));
    for client in ["anthropic", "openai", "claude", "reqwest", "ureq", "hyper", "curl"] {
        assert_eq!(names.iter().find(|name| name.contains(client)), None);
    }
}
