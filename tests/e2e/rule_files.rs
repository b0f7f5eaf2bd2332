//! A project's own rules, written as TOML files.

use serde_json::json;

use crate::support::{Repo, Run, checkout, items};

const FILE: &str = ".auditscan/rules/own.toml";

/// A rule file whose `body` starts at line 8.
fn rule(languages: &str, body: &str) -> String {
    format!(
        "id = 'own'\nlanguages = [{languages}]\nstatus = 'violation'\nprinciple = 'P4'\nfix = 'Stop it.'\n\
         bad = [{{ code = 'guess(1)' }}]\ngood = [{{ code = 'measure(1)' }}]\n{body}\n"
    )
}

fn guessing() -> Repo {
    let text = rule("'python'", "pattern = 'guess($N)'\nmessage = 'Guesses $N in `f($N)` for \\$5.'");
    Repo::new(&[(FILE, &text), ("app.py", "def total():\n    return guess(4 + 2)\n")])
}

/// Where the rule reports, with these keys.
fn places(repo: &Repo, languages: &str, keys: &str) -> Vec<String> {
    repo.write(FILE, rule(languages, &format!("message = 'Found.'\n{keys}")));
    repo.findings(&["--rule", "own"]).iter().map(|finding| finding.replace("violation own ", "")).collect()
}

#[test]
fn the_shipped_rules_pass_their_examples() {
    let folder = checkout("examples/rules");
    let result = Repo::without_git(&[]).json(&["test-rules", folder.to_str().unwrap()]);
    assert_eq!(result["ok"], true, "{result:#}");
    assert!(items(&result["examples"]).len() > 10);
}

#[test]
fn a_finding_has_the_rules_words_and_appears_in_every_report() {
    let repo = guessing();
    let report = repo.json(&["scan", "--rule", "own"]);
    let said = ["message", "fix", "principle", "function", "line"].map(|key| report["findings"][0][key].clone());
    assert_eq!(json!(said), json!(["Guesses `4 + 2` in `f(4 + 2)` for $5.", "Stop it.", "P4", "total", 2]));
    assert!(repo.run(&["rules"]).stdout.lines().any(|line| line.starts_with("own ")));
    assert!(repo.run(&["explain", "own"]).stdout.contains("measure(1)"));
    let sarif = repo.run(&["--format", "sarif"]).json();
    let result = items(&sarif["runs"][0]["results"]).iter().find(|result| result["ruleId"] == "own").unwrap();
    assert_eq!(
        sarif["runs"][0]["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
        "own"
    );
    assert_eq!(repo.run(&["--format", "v4", "--output", "report.md"]).code, 1);
    assert!(repo.read("report.md").contains("Guesses `4 + 2`"));
    assert_eq!(repo.run(&["check-report", "report.md"]).code, 0);
}

#[test]
fn diffs_baselines_suppressions_and_settings_apply() {
    let repo = guessing();
    repo.commit("Start");
    repo.run(&["baseline"]);
    repo.write("app.py", "\ndef total():\n    guess(7)\n    return guess(4+2)\n");
    for arguments in [["--diff", "HEAD"], ["--baseline", "auditscan-baseline.jsonl"]] {
        assert_eq!(repo.findings(&[&arguments[..], &["--rule", "own"]].concat()), ["violation own app.py:3"]);
    }
    repo.write("app.py", "guess(1)  # auditscan: allow(own) agreed with finance\nguess(2)\n");
    repo.write("auditscan.toml", "[rule.own]\nmax-status = 'advisory'");
    assert_eq!(repo.findings(&["--rule", "own,bad-suppression"]), ["advisory own app.py:2"]);
}

#[test]
fn an_edited_rule_is_not_answered_from_the_cache() {
    let repo = guessing();
    repo.write("app.py", "guess(1)\nmeasure(1)\n");
    assert_eq!(places(&repo, "'python'", "pattern = 'guess($N)'"), ["app.py:1"]);
    assert_eq!(places(&repo, "'python'", "pattern = 'measure($N)'"), ["app.py:2"]);
}

#[test]
fn a_callee_is_what_the_imports_make_of_it() {
    let repo = Repo::new(&[
        (
            "a.py",
            "import requests as r\nfrom requests import get\nr.get(u).json()\nget(u)\ncache.get(u)\ndef f(get): get(u)\n",
        ),
        ("b.py", "def get(u): ...\nget(u)\n"),
        ("c.ts", "import http from 'axios';\nconst { rm } = require('node:fs');\nhttp.post(u);\nrm(p);\nfetch(u);\n"),
        ("d.js", "function fetch() {}\nfetch(u);\n"),
        ("e.go", "package e\nimport web \"net/http\"\nfunc f() { web.Get(u) }\nfunc g(web Client) { web.Get(u) }\n"),
        ("f.rs", "use std::{fs, process::exit};\nfn f() { fs::read(p); }\nfn g() { exit(1) }\nfn h() { dbg!(p); }\n"),
    ]);
    let keys = "when.callee = ['requests.get', 'axios.*', 'fs.rm', 'fetch', 'net/http.Get', 'std::fs::read', 'dbg!']";
    assert_eq!(
        places(&repo, "'python', 'typescript', 'javascript', 'go', 'rust'", keys),
        ["a.py:3", "a.py:4", "c.ts:3", "c.ts:4", "c.ts:5", "e.go:3", "f.rs:2", "f.rs:4"]
    );
}

#[test]
fn a_callee_of_the_project_is_followed_through_barrels() {
    let repo = Repo::new(&[
        ("db/raw.ts", "export function query() {}\n"),
        ("db/index.ts", "export { query as run } from './raw';\n"),
        ("other.ts", "export function query() {}\n"),
        ("app.ts", "import { run } from './db';\nimport { query } from './other';\nrun();\nquery();\n"),
    ]);
    assert_eq!(places(&repo, "'typescript'", "when.callee = 'db/raw.ts#query'"), ["app.ts:3"]);
    assert_eq!(places(&repo, "'typescript'", "pattern = '$F()'\nunless.callee = 'db#*'"), ["app.ts:4"]);
}

#[test]
fn conditions_narrow_a_match_by_place_and_surroundings() {
    let code = "class Cart:\n    def total(self):\n        guess(1)\nfor x in guess(2):\n    guess(3)\ntry:\n    guess(4)\nexcept E:\n    guess(5)\n";
    let repo = Repo::new(&[
        ("auditscan.toml", "[[layer]]\nname = 'top'\npaths = 'ui'"),
        ("a.py", code),
        ("ui/b.py", "guess(6)\n"),
        ("test_c.py", "guess(7)\n"),
    ]);
    for (keys, expected) in [
        ("when.layer = 'top'", &["ui/b.py:1"][..]),
        ("when.paths = ['.', '!a.py']", &["ui/b.py:1"]),
        ("when.function = 'tot*'", &["a.py:3"]),
        ("when.function = 'Cart.total'", &["a.py:3"]),
        ("when.function = 'otal'", &[]),
        ("when.inside = 'loop'", &["a.py:5"]),
        ("when.inside = 'try'", &["a.py:7"]),
        ("when.inside = 'catch'", &["a.py:9"]),
        ("when.capture.N = '[26]'\nunless.layer = 'top'", &["a.py:4"]),
        ("applies-to = 'test'", &["test_c.py:1"]),
        ("applies-to = 'all'\nunless.paths = 'a.py'", &["test_c.py:1", "ui/b.py:1"]),
        ("when.layer = 'tpo'", &["needs-review own .auditscan/rules/own.toml:10"]),
    ] {
        assert_eq!(places(&repo, "'python'", &format!("pattern = 'guess($N)'\n{keys}")), expected, "{keys}");
    }
}

#[test]
fn a_faulty_rule_is_refused_at_its_line_and_column() {
    let repo = guessing();
    for (body, place, complaint) in [
        ("pattern = 'guess($N'\nmessage = 'x'", "8:12", "does not fit Python"),
        ("query = '''\n(call\n  (identifer) @match)'''\nmessage = 'x'", "10:4", "no node `identifer`"),
        ("query = '(call)'\nmessage = 'x'", "8:10", "captures nothing"),
        ("query = '((call) @a (#like? @a \"x\"))'\nmessage = 'x'", "8:10", "no predicate `#like?`"),
        ("pattern = 'guess($N)'\nmessage = 'It is $M.'", "9:18", "captures `M`"),
        ("pattern = 'guess($N)'\nmessage = 'x'\nwhen.capture.N = '('", "10:18", "no regular expression"),
        ("pattern = 'guess($N)'\nmessage = 'x'\nwhen.layers = 'a'", "10:6", "unknown field `layers`"),
        ("message = 'x'", "1:6", "matches nothing"),
    ] {
        for line_end in ["\n", "\r\n"] {
            repo.write(FILE, rule("'python'", body).replace('\n', line_end));
            repo.run(&[]).assert_refused(&[&format!("{FILE}:{place}: "), complaint]);
        }
    }
}

#[test]
fn ids_are_unique_and_more_folders_can_be_named() {
    let repo = guessing();
    repo.write("auditscan.toml", "rule-files = 'lint'");
    repo.run(&[]).assert_refused(&["`lint`, which is not in the project"]);
    repo.write("lint/deep/twin.toml", repo.read(FILE));
    repo.run(&[]).assert_refused(&["`lint/deep/twin.toml` both have the id `own`"]);
    repo.write("lint/deep/twin.toml", repo.read(FILE).replace("'own'", "'boundary-leak'"));
    repo.run(&[]).assert_refused(&["the built-in rule `boundary-leak`"]);
    repo.write("lint/deep/twin.toml", repo.read(FILE).replace("'own'", "'twin'"));
    assert_eq!(repo.findings(&["--rule", "twin"]), ["violation twin app.py:2"]);
}

#[test]
fn test_rules_fails_on_a_missed_a_noisy_or_a_broken_example() {
    let repo = guessing();
    assert_eq!(repo.run(&["test-rules"]).stdout, "own: 2 of 2 examples pass\n");
    let sound = repo.read(FILE);
    for (old, new, complaint) in [
        ("guess(1)", "other(1)", ":6: the bad example fails, because it is not reported"),
        ("measure(1)", "guess(2)", ":7: the good example fails, because it is reported: Guesses `2`"),
        ("measure(1)", "measure(", "syntax error"),
    ] {
        repo.write(FILE, sound.replace(old, new));
        let run = repo.run(&["test-rules", ".auditscan/rules"]);
        assert!(run.code == 1 && run.stdout.contains(complaint), "{run:?}");
    }
    repo.delete(FILE);
    repo.run(&["test-rules"]).assert_refused(&["found no rule file"]);
}

#[test]
fn a_rules_examples_steer_no_terminal() {
    let repo = guessing();
    let example = r#"code = "\tguess(1) # \u001b]0;x\u0007", path = "\u001b]0;y\u0007.py""#;
    repo.write(FILE, repo.read(FILE).replace("code = 'guess(1)'", example));
    for command in [&["explain", "own"][..], &["rules", "--format", "markdown"]] {
        let page = Run::of(repo.command(command).env("CLICOLOR_FORCE", "1")).stdout;
        assert!(page.contains("\tguess(1) # \u{fffd}]0;x\u{fffd}\n") && !page.contains('\u{1b}'), "{page:?}");
    }
}
