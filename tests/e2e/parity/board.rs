use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use super::*;

fn ids(board: &Value) -> Vec<&str> {
    items(&board["findings"]).iter().map(|finding| finding["id"].as_str().unwrap()).collect()
}

#[test]
fn counts_by_the_files_and_not_by_stale_fields() {
    let repo = lending();
    let board = json(&repo, "board");
    assert_eq!(board["coverage"], json!({"verified": 1, "total": 6, "percent": 16.7}));
    assert_eq!(board["pending_qa"], 1);
    assert_eq!(board["by_stage"], json!({"open": 1, "investigated": 1, "resolved": 2, "out-of-scope": 1}));
    assert_eq!(board["by_severity"], json!({"critical": 1, "high": 2, "medium": 0, "low": 2}));
    assert_eq!(board["by_area"], json!({"fees": 2, "holds": 1, "loans": 1, "notices": 1}));
    assert_eq!(board["by_tier"], json!({"tier-0": 3, "tier-1": 0, "tier-2": 1, "tier-3": 1}));
    assert_eq!(board["in_progress"], json!(["002 — hold queue order [doing]"]));
    assert!(parity(&repo, "board .audit").stdout.contains("16.7% (1/6 verified · +1 pending QA)"));
}

#[test]
fn rounds_as_pdd_does() {
    let repo = lending();
    for (verified, total, percent) in [(1, 5, json!(20)), (1, 16, json!(6.3)), (23, 80, json!(28.7)), (0, 0, json!(0))]
    {
        let row = |at| format!("| b{at} | — | {} | — | — |\n", if at < verified { "verified" } else { "not-started" });
        repo.write(
            COVERAGE,
            MAP.split_inclusive('\n').take(2).map(str::to_owned).chain((0..total).map(row)).collect::<String>(),
        );
        assert_eq!(json(&repo, "board")["coverage"]["percent"], percent);
    }
}

#[test]
fn filters_narrow_the_findings_and_leave_coverage_whole() {
    let repo = lending();
    assert_eq!(ids(&json(&repo, "board --area Fees")), ["001", "004"]);
    assert_eq!(ids(&json(&repo, "board --stage open,investigated --severity low")), ["002"]);
    let by_tier = json(&repo, "board --tier tier-3");
    assert_eq!((ids(&by_tier), &by_tier["coverage"]["total"]), (vec!["003"], &json!(6)));
    parity(&repo, "board --severity urgent").assert_refused(&["critical, high, medium, low"]);
}

#[test]
fn without_a_tree_says_how_to_start_one() {
    parity(&Repo::new(&[]), "board .").assert_refused(&["no .audit folder", "parity init"]);
}

#[test]
fn prune_removes_only_stale_records() {
    let repo = lending();
    let record = |started: &str| json!({"command": "audit-qa", "finding": "003", "startedAt": started}).to_string();
    repo.write(".audit/activity/fresh.json", record("2025-12-31T23:30:00Z"));
    repo.write(".audit/activity/old.json", record("2025-12-31T23:29:59Z"));
    repo.write(".audit/activity/undated.json", record("soon"));
    repo.write(".audit/activity/broken.json", "{");
    let board = json(&repo, "board");
    assert_eq!(
        items(&board["activity"]).iter().map(|record| &record["stale"]).collect::<Vec<_>>(),
        [false, true, true]
    );
    assert_eq!(json(&repo, "prune")["removed"], json!([".audit/activity/old.json", ".audit/activity/undated.json"]));
    assert!(repo.path(".audit/activity/fresh.json").exists() && repo.path(".audit/activity/broken.json").exists());
    assert_eq!(parity(&repo, "prune").stdout, "No stale activity records found.\n");
}

#[test]
fn worktrees_add_their_newer_work_and_share_the_ids() {
    let repo = lending();
    repo.commit("Start");
    repo.git(&["worktree", "add", "-q", "-b", "audit/001-late-fee-missing", "side"]);
    succeed(&repo, &["investigate 1 --root-cause Holidays -C side", "new Found~aside -C side"]);
    assert_eq!(json(&repo, "new Found~here")["id"], "007");
    repo.write("side/.audit/activity/old.json", "{}");
    let board = json(&repo, "board");
    assert_eq!(ids(&board), ["001", "002", "003", "004", "005", "006", "007"]);
    assert_eq!(board["findings"][0]["stage"], "investigated");
    assert_eq!(board["worktrees"][0]["branch"], "audit/001-late-fee-missing");
    assert_eq!(board["worktrees"][0]["findings"], json!(["001", "006"]));
    assert_eq!(json(&repo, "prune")["removed"], json!(["side/.audit/activity/old.json"]));
}

#[test]
fn watch_prints_again_after_a_change() {
    let repo = lending();
    let mut watcher =
        repo.command(&["parity", "board", "--watch", "--format", "json"]).stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(watcher.stdout.take().unwrap()).lines();
    let mut totals =
        lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap()["coverage"]["total"].clone());
    let before = totals.next();
    succeed(&repo, &["new Another"]);
    let after = totals.find(|total| *total != 6);
    watcher.kill().unwrap();
    watcher.wait().unwrap();
    assert_eq!((before, after), (Some(json!(6)), Some(json!(7))));
}
