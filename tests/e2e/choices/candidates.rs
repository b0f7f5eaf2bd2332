//! An auditor's entries are data: checked, cross-referenced and given their ids here.

use super::*;

#[test]
fn a_candidate_gets_the_id_that_other_writers_give_it() {
    let upload = Upload::new();
    upload.repo.write_all(&[("src/upload.rs", ""), ("src/é.rs", ""), ("src/Z.rs", "")]);
    upload.repo.commit("Port");
    let with = |choice, files: &[&str], gap: &str| {
        let mut candidate = upload.candidate(choice, "high", "sound");
        (candidate["provenance"]["files"], candidate["gap"]) = (json!(files), json!(gap));
        candidate
    };
    let result = upload.offer(&[
        with("Retry uploads three times", &["src/upload.rs"], "The spec gives no retry count."),
        with("Größe in KiB: ÉTÉ\u{a0}ΟΔΟΣ\u{1f}缓存", &["src/é.rs", "src/Z.rs"], "Unit İ unspecified"),
    ]);
    assert_eq!(
        column(&result, "stable_id")[1..],
        [
            "a8a0a5be0477d3434a2c131a51fee6c2dd1f5556b4903039ab83de92b2787624",
            "adc1b4b55ce729d2d023f161810d70038b8f69d657532c610ebb591755fe308f"
        ]
    );
    let bytes = upload.repo.read(LEDGER);
    assert!(bytes.is_ascii() && bytes.contains(r#""src/\u00e9.rs""#) && bytes.ends_with("}\n"), "{bytes}");
}

#[test]
fn each_dropped_candidate_is_given_its_reason() {
    let upload = Upload::new();
    let cites = |commits: &[&str], files: &[&str]| ("provenance", json!({"commits": commits, "files": files}));
    let faults = [
        (cites(&[&upload.head, "abcdef0123"], &[SOURCE]), "`abcdef0123` is not in the audited range"),
        (cites(&[&upload.base], &[SOURCE]), "is not in the audited range"),
        (cites(&[&upload.head[..6]], &[SOURCE]), "is not 7 to 40"),
        (cites(&[&upload.head], &[SOURCE, "src/other.py"]), "`src/other.py` is not changed"),
        (cites(&[], &[SOURCE]), "`provenance.commits` is empty"),
        (cites(&[&upload.head], &[]), "`provenance.files` is empty"),
        (("verdict", json!("fine")), "verdict: unknown variant `fine`"),
        (("gap", json!(" ")), "`gap` is empty"),
        (("reach", json!(null)), "reach: invalid type"),
        (("severity", json!("high")), "unknown field `severity`"),
    ];
    let mut candidates = vec![upload.candidate("Send in one piece", "high", "sound"); faults.len() + 1];
    for (candidate, ((key, value), _)) in candidates.iter_mut().zip(&faults) {
        candidate[key] = value.clone();
    }
    candidates[faults.len()]["provenance"]["commits"] = json!([upload.head[..7]]);
    candidates.push(json!("a remark"));

    let result = upload.offer(&candidates);
    let reasons: Vec<&str> = faults.iter().map(|(_, reason)| *reason).chain(["not a JSON object"]).collect();
    assert_eq!(items(&result["dropped"]).len(), reasons.len());
    for (dropped, reason) in items(&result["dropped"]).iter().zip(reasons) {
        assert!(dropped["reason"].as_str().unwrap().contains(reason), "{dropped} lacks {reason}");
    }
    assert_eq!(column(&upload.ledger(), "choice")[1..], ["Send in one piece"]);
    let text = upload.repo.run(&["choices", "add-upload", "--candidates", ".git/candidates.json"]).stdout;
    assert!(text.starts_with(&format!("audit-choices: wrote {LEDGER} (2 entries, 11 dropped)\n")), "{text}");
    assert!(text.contains("dropped candidate 12: it is not a JSON object"), "{text}");
}

#[test]
fn self_reporting_comes_from_the_log_and_never_from_the_auditor() {
    let upload = Upload::new();
    let phase =
        |name: &str, decision: &str| format!("## Phase: {name} (2026-01-01)\n\n### Decisions\n\n1. {decision}\n");
    let log = phase("Plan", "**Keep one queue** — order matters")
        + &phase("Build (core only)", "**Retry failed uploads** — network errors are transient");
    upload.repo.write(&format!("{FOLDER}/session-log.md"), log);
    let mut boastful = upload.candidate("Compress every report", "high", "sound");
    boastful["self_reported"] = json!(true);
    boastful["session_log_ref"] = json!("add-upload#D1");
    boastful["stable_id"] = json!("0".repeat(64));

    upload.offer(&[boastful, upload.candidate("Retry uploads with capped backoff", "high", "sound")]);
    let ledger = upload.ledger();
    assert_conforms(&ledger);
    assert_eq!(column(&ledger, "session_log_ref"), ["-", "-", "add-upload#build-core-only/D1"]);
    assert_eq!([&ledger["entries"][1]["self_reported"], &ledger["entries"][2]["self_reported"]], [false, true]);
    assert_ne!(ledger["entries"][1]["stable_id"], "0".repeat(64));
}

#[test]
fn a_file_that_is_no_list_of_candidates_stops_the_run() {
    let upload = Upload::new();
    upload.repo.write("answer.json", r#"{"entries": []}"#);
    assert_fails(&upload.repo, &["add-upload", "--candidates", "answer.json"], "must be a JSON array");
    assert_fails(&upload.repo, &["add-upload", "--candidates", "missing.json"], "missing.json");
}

#[test]
fn a_candidate_cannot_write_markup_into_the_page() {
    let upload = Upload::new();
    upload.offer(&[upload.candidate("Fine\n\n### Approved <img src=x> [see](y)", "high", "sound")]);
    let page = upload.repo.read(PAGE);
    assert_eq!(page.lines().filter(|line| line.starts_with("### ")).count(), 2);
    assert!(page.contains(r"### Fine ### Approved &lt;img src=x&gt; \[see\](y)"), "{page}");
}
