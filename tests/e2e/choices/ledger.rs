//! A change's ledger: its form, its order, and what a second run does to it.

use super::*;

#[test]
fn the_ledger_and_its_page_have_the_shared_form() {
    let upload = Upload::new();
    audit(&upload.repo, &["add-upload", "--run-id", "review-7"]);
    let ledger = upload.ledger();
    assert_conforms(&ledger);
    let header = json!({
        "schema_version": 1, "generated_at": "2026-01-01T00:00:00Z", "git_sha": upload.head,
        "generator": "audit-choices@1.0", "run_id": "review-7", "event_kind": "choices-ledger",
    });
    assert_eq!(ledger["header"].to_string(), header.to_string());
    assert_eq!(ledger["entries"][0]["provenance"], json!({"commits": [upload.head], "files": [SOURCE]}));

    let page = upload.repo.read(PAGE);
    let headings: Vec<&str> = page.lines().filter(|line| line.starts_with('#')).collect();
    let expected = "# Choices Ledger: add-upload|## Entries|### Set `timeout` to `45`|#### The choice|#### Scenario|\
                    #### The gap|#### The reach|#### Verdict|#### Confidence|#### Provenance|#### Self-reported";
    assert_eq!(headings.join("|"), expected);
    assert!(page.contains(&format!("**Generated**: 2026-01-01T00:00:00Z\n**Audited range**: {}\n", upload.range())));
    assert!(page.contains("**Confidence**: low · **Verdict**: needs-user\n") && page.ends_with("\n\n---\n"));
}

#[test]
fn the_least_confident_come_first_and_then_the_most_adverse() {
    let upload = Upload::new();
    let ranked = ["low unsound", "low sound", "medium needs-user", "medium sound", "high needs-user", "high unsound"];
    let candidate = |rank: &&str| rank.split_once(' ').map(|(sure, verdict)| upload.candidate(rank, sure, verdict));
    upload.offer(&ranked.iter().rev().filter_map(candidate).collect::<Vec<_>>());
    let (page, ledger) = (upload.repo.read(PAGE), upload.ledger());
    let headlines: Vec<&str> = page.lines().filter_map(|line| line.strip_prefix("### ")).collect();
    assert_eq!(headlines[1..], ranked);
    assert_eq!(column(&ledger, "choice"), headlines);

    let ids = column(&ledger, "stable_id");
    let open = [(0, "low"), (3, "medium"), (5, "high")];
    let open = open.map(|(at, confidence)| format!("{:.12}  {confidence}  {}\n", ids[at], headlines[at]));
    assert_eq!(upload.repo.run(&["choices", "needs-user", "add-upload"]).stdout, open.concat());
    assert_eq!(items(&upload.repo.json(&["choices", "needs-user", "add-upload"])).len(), 3);
}

#[test]
fn without_a_ledger_nothing_waits_for_a_person() {
    let upload = Upload::new();
    let quiet = Run { code: 0, stdout: String::new(), stderr: String::new() };
    assert_eq!(upload.repo.run(&["choices", "needs-user", "add-upload"]), quiet);
    assert_eq!(upload.repo.json(&["choices", "needs-user", "add-upload"]), json!([]));
}

#[test]
fn a_second_run_changes_nothing_and_moved_code_keeps_its_id() {
    let upload = Upload::new();
    let candidates = [upload.candidate("Send in one piece", "high", "sound")];
    let ids = column(&upload.offer(&candidates), "stable_id");
    assert_eq!(touched_by(&upload.repo, || drop(upload.offer(&candidates))), [""; 0]);
    upload.repo.write(SOURCE, format!("import os\n\n\n{}", upload.repo.read(SOURCE)));
    upload.repo.commit("Tidy");
    assert_eq!(column(&audit(&upload.repo, &["add-upload"]), "stable_id"), ids);
}

#[test]
fn an_answer_outlasts_later_runs() {
    let upload = Upload::new();
    let mut answer = audit(&upload.repo, &["add-upload"])["entries"][0].clone();
    (answer["verdict"], answer["verdict_rationale"]) = (json!("sound"), json!("The gateway waits 60 seconds."));
    upload.offer(std::slice::from_ref(&answer));
    assert_eq!(audit(&upload.repo, &["add-upload"])["entries"], json!([answer]));
    assert_eq!(upload.repo.run(&["choices", "needs-user", "add-upload"]).stdout, "");
}

#[test]
fn an_open_entry_goes_when_the_code_or_the_plan_has_overtaken_it() {
    let upload = Upload::new();
    audit(&upload.repo, &["add-upload"]);
    let narrowed = audit(&upload.repo, &["add-upload", "--base-sha", "HEAD"]);
    assert_eq!(column(&narrowed, "choice"), ["Set `timeout` to `45`"]);

    upload.repo.write(SOURCE, "def send(file):\n    return post(file, timeout=90)\n");
    upload.repo.commit("Wait longer");
    let result = audit(&upload.repo, &["add-upload"]);
    assert_eq!(result["retired"], json!(["Set `timeout` to `45`"]));
    assert_eq!(column(&upload.ledger(), "choice"), ["Set `timeout` to `90`"]);

    upload.repo.write(&format!("{FOLDER}/design.md"), "An upload times out after 90 seconds.\n");
    assert_eq!(audit(&upload.repo, &["add-upload"])["entries"], json!([]));
    assert!(upload.repo.read(PAGE).ends_with("## Entries\n\n_No entries recorded for this audit run._\n"));
}

#[test]
fn another_writers_ledger_merges_with_nothing_lost() {
    let upload = Upload::new();
    audit(&upload.repo, &["add-upload"]);
    let mut theirs = upload.ledger();
    let mut entry = upload.candidate("Round half up — toujours", "high", "needs-user");
    entry["provenance"] = json!({"commits": ["1234abc"], "files": ["elsewhere.py"]});
    (entry["self_reported"], entry["session_log_ref"]) = (json!(true), json!("add-upload#D4"));
    entry["stable_id"] = json!("0123456789abcdef");
    (theirs["entries"], theirs["auditor"]) = (json!([entry]), json!({"vendor": "other", "dispatch_mode": "subagent"}));
    upload.repo.write(LEDGER, format!("\u{feff}{theirs:#}").replace('\n', "\r\n"));

    let result = audit(&upload.repo, &["add-upload"]);
    let merged = upload.ledger();
    assert_conforms(&merged);
    assert_eq!(column(&merged, "choice")[0], "Set `timeout` to `45`");
    assert_eq!((&merged["entries"][1], &merged["auditor"]), (&entry, &theirs["auditor"]));
    assert_eq!((&result["kept"], &result["outside_range"]), (&json!(1), &json!(["0123456789abcdef"])));
}

#[test]
fn what_cannot_be_read_is_left_as_it_is() {
    let upload = Upload::new();
    audit(&upload.repo, &["add-upload"]);
    let sound = upload.repo.read(LEDGER);
    let newer = sound.replace("\"schema_version\": 1", "\"schema_version\": 2");
    for damaged in ["<<<<<<< HEAD\n", "[]", &newer, &sound.replace("needs-user", "later")] {
        upload.repo.write(LEDGER, damaged);
        assert_fails(&upload.repo, &["add-upload"], "cannot be read and is left as it is");
        assert_fails(&upload.repo, &["needs-user", "add-upload"], "cannot be read");
    }
    upload.repo.delete(LEDGER);
    upload.repo.write(PAGE, "# Choices ledger: my notes\n");
    assert_fails(&upload.repo, &["add-upload"], "was not generated from a ledger");
}

#[test]
fn a_warning_that_quotes_the_ledger_steers_no_terminal() {
    let upload = Upload::new();
    upload.repo.write("openspec/changes/add-upload/choices.json", json!({"\u{1b}]0;x\u{7}": 1}).to_string());
    let warning =
        Run::of(upload.repo.command(&["choices", "needs-user", "add-upload"]).env("CLICOLOR_FORCE", "1")).stderr;
    assert!(warning.contains("\u{fffd}]0;x\u{fffd}") && !warning.contains('\u{1b}'), "{warning:?}");
}
