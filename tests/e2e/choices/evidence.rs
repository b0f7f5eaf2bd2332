//! Which commits belong to a change, and the bundle that an auditor is given.

use super::*;

fn bundle(repo: &Repo, arguments: &[&str]) -> Value {
    repo.run(&[&["choices", "evidence"], arguments].concat()).json()
}

#[test]
fn the_bundle_holds_the_range_the_plan_and_the_reported_decisions() {
    let upload = Upload::new();
    let log = "x".repeat(20_000) + "\n## Phase: Build (2026-01-01)\n### Decisions\n1. **One queue** — order matters\n";
    for (name, text) in
        [("design.md", &*"é".repeat(4_001)), ("specs/up/spec.md", "## ADDED\n"), ("session-log.md", &log)]
    {
        upload.repo.write(&format!("{FOLDER}/{name}"), text);
    }
    let found = bundle(&upload.repo, &["add-upload"]);
    assert!(found["diff_stat"].as_str().unwrap().contains("2 files changed"));
    let expected = json!({
        "change_id": "add-upload",
        "audited_range": {"base_sha": upload.base, "head_sha": upload.head},
        "commits": [upload.head, upload.proposed],
        "files": [PROPOSAL, SOURCE],
        "diff_stat": found["diff_stat"],
        "proposal_excerpt": "# Upload\n\nSend reports to the server.\n",
        "design_excerpt": "é".repeat(4_000) + "\n... (truncated)",
        "spec_delta_excerpts": {"specs/up/spec.md": "## ADDED\n"},
        "session_log_excerpt": "x".repeat(20_000) + "\n... (truncated)",
        "impl_findings_excerpt": "",
        "known_decisions": [{"title": "One queue", "rationale": "order matters", "ref": "add-upload#D1"}],
    });
    // As text, because the order of the keys is part of the format.
    assert_eq!(found.to_string(), expected.to_string());
}

#[test]
fn a_given_base_is_expanded_and_left_out() {
    let upload = Upload::new();
    let found = bundle(&upload.repo, &["add-upload", "--base-sha", &upload.proposed[..8]]);
    assert_eq!(found["audited_range"]["base_sha"], upload.proposed);
    assert_eq!(found["commits"], json!([upload.head]));
}

#[test]
fn a_change_may_start_with_the_first_commit() {
    let repo = Repo::new(&[(PROPOSAL, "Upload.\n"), (SOURCE, "MAX_RETRIES = 7\n")]);
    let first = repo.commit("Start");
    let result = audit(&repo, &["add-upload"]);
    assert_eq!(column(&result, "choice"), ["Set `MAX_RETRIES` to `7`"]);
    assert_eq!(result["entries"][0]["provenance"]["commits"], json!([first]));
    assert_conforms(&serde_json::from_str(&repo.read(LEDGER)).unwrap());
}

#[test]
fn an_archived_change_keeps_its_start_and_its_ledger_goes_with_it() {
    let upload = Upload::new();
    let archived = "openspec/changes/archive/2026-01-01-add-upload";
    std::fs::create_dir(upload.repo.path("openspec/changes/archive")).unwrap();
    upload.repo.git(&["mv", FOLDER, archived]);
    upload.repo.commit("Archive");
    let result = audit(&upload.repo, &["add-upload"]);
    assert_eq!(result["audited_range"]["base_sha"], upload.base);
    assert_eq!(result["path"], format!("{archived}/choices.json"));
}

#[test]
fn a_change_that_was_never_committed_needs_a_base() {
    let upload = Upload::new();
    upload.repo.commit("Mention upload");
    upload.repo.write("openspec/changes/up/proposal.md", "Up.\n");
    assert_fails(&upload.repo, &["up"], "--base-sha");
    assert_eq!(audit(&upload.repo, &["up", "--base-sha", &upload.base])["ok"], true);
}

#[test]
fn a_run_from_a_subfolder_covers_the_whole_change() {
    let upload = Upload::new();
    let mut command = upload.repo.command(&["choices", "add-upload", "--format", "json"]);
    let result = Run::of(command.current_dir(upload.repo.path(FOLDER))).json();
    assert_eq!(column(&result, "choice"), ["Set `timeout` to `45`"]);
}
