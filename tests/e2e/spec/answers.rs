//! Questions go out, and checked answers come back.

use serde_json::json;

use super::*;
use crate::support::Run;

const STORED: &str = "openspec/.audit-answers.json";

fn open_branches(repo: &Repo) -> Vec<Value> {
    let packets = repo.json(&["spec", "questions"]);
    let access = items(&packets["packets"]).iter().filter(|packet| packet["module"] == "access");
    access.flat_map(|packet| items(&packet["branches"])).map(|branch| branch["branch"].clone()).collect()
}

fn answer(repo: &Repo, answers: &Value) -> Run {
    repo.write("answers.json", answers.to_string());
    repo.run(&["spec", "--answers", "answers.json"])
}

fn covered(branch: &Value, quote: &str) -> Value {
    json!({"classifications": [{"branch": branch, "class": "covered", "requirement": "Account lockout", "quote": quote}]})
}

#[test]
fn a_packet_holds_all_that_a_reader_needs() {
    let repo = shop();
    repo.run(&["spec", "init-tree", "openspec"]);
    repo.run(&["spec", "add-pitfall", "openspec", "Plans are legacy"]);
    let packet = &repo.json(&["spec", "questions"])["packets"][0];
    assert_eq!(packet["branches"][0]["line"], 9);
    assert_eq!(packet["code"][0]["text"], LOGIN_CODE.trim_end());
    assert_eq!(packet["requirements"][0]["requirement"], "Account lockout");
    assert_eq!(packet["pitfalls"], json!(["Plans are legacy"]));
    assert!(packet["other_modules_symbols"]["money"].to_string().contains("Total"));
}

#[test]
fn an_answer_holds_until_its_function_or_requirement_changes() {
    let repo = shop();
    assert_eq!(answer(&repo, &covered(&open_branches(&repo)[0], "SHALL lock an account")).code, 0);
    repo.write("access/session.py", format!("import os\n\n\n{LOGIN_CODE}"));
    assert_eq!(open_branches(&repo).len(), 0);
    repo.write("access/session.py", LOGIN_CODE.replace("promote", "demote"));
    assert_eq!(open_branches(&repo).len(), 1);
    repo.write("access/session.py", LOGIN_CODE);
    repo.write(LOGIN_SPEC, spec(&LOCKOUT.replace("signs in", "tries again")));
    assert_eq!(open_branches(&repo).len(), 1);
}

#[test]
fn an_unknown_branch_or_an_invented_quote_stores_nothing() {
    let repo = shop();
    answer(&repo, &covered(&"access/session.py#nope".into(), "SHALL lock")).assert_refused(&["there is no branch"]);
    answer(&repo, &covered(&open_branches(&repo)[0], "SHALL promote")).assert_refused(&["SHALL promote", "is not in"]);
    assert!(!repo.path(STORED).exists() && !repo.path(".workflow").exists());
}

#[test]
fn a_symbol_that_another_module_has_is_set_apart() {
    let repo = shop();
    let claim = |symbol: &str| json!({"type": "missing-symbol", "description": format!("No {symbol} here."), "code_location": "access/session.py:1", "referenced_symbols": [symbol]});
    let mapping = json!({"requirement": "Invoice total", "files": ["paint/brush.ts"]});
    let run = answer(&repo, &json!({"findings": [claim("money.Total"), claim("Refund")], "mappings": [mapping]}));
    assert!(run.stdout.contains("False positives suppressed: 1") && run.stdout.contains("No Refund here."), "{run:?}");
    assert!(repo.read(&format!("{AUDIT}/gaps.md")).contains("Found at `money/invoice.go:4`"));
    assert_eq!(repo.json(&["spec", "map"])["requirements"][1]["files"][0]["basis"], "answer");
}
