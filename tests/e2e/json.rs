//! `scan --format json`, and what holds for every format.

use serde_json::{Value, json};

use crate::projects::{LAYERS, one_leak, varied};
use crate::support::{Repo, checkout, items};

const FORMATS: [&str; 6] = ["text", "json", "sarif", "v4", "github", "gitlab"];

fn schema_errors(report: &Value) -> Vec<String> {
    let schema = serde_json::from_slice(&std::fs::read(checkout("docs/report.schema.json")).unwrap()).unwrap();
    let validator = jsonschema::validator_for(&schema).unwrap();
    validator.iter_errors(report).map(|error| format!("{}: {error}", error.instance_path())).collect()
}

#[test]
fn reports_follow_the_published_schema() {
    let repo = varied();
    let full = repo.json(&["scan"]);
    for list in ["/findings", "/findings/1/related", "/outputs", "/coverage/skipped", "/coverage/unresolved_imports"] {
        assert!(!items(full.pointer(list).unwrap()).is_empty(), "{list} is not exercised");
    }
    assert_eq!(repo.run(&["baseline"]).code, 0);
    repo.delete("data/store.py");
    repo.delete("auditscan.toml");
    let later = repo.json(&["scan", "--baseline", "auditscan-baseline.jsonl"]);
    assert!(!items(&later["baseline_gone"]).is_empty());
    assert!(items(&later["findings"]).iter().any(|finding| finding["path"].is_null()));
    for report in [full, later] {
        assert_eq!(schema_errors(&report), [""; 0]);
    }
}

#[test]
fn the_schema_rejects_a_wrong_or_an_undocumented_field() {
    for (key, value) in [("status", json!("fatal")), ("line", json!(0)), ("surprise", json!(1))] {
        let mut report = one_leak().json(&["scan"]);
        report["findings"][0][key] = value;
        assert_eq!(schema_errors(&report).len(), 1, "{key}");
    }
}

#[test]
fn a_finding_says_where_it_is_and_how_it_came_about() {
    let report = varied().json(&["scan", "--rule", "boundary-leak"]);
    let [finding] = items(&report["findings"]) else { panic!("{report}") };
    let fields = ["rule", "status", "principle", "path", "line", "end_line", "column", "end_column", "function"];
    assert_eq!(
        json!(fields.map(|key| &finding[key])),
        json!(["boundary-leak", "violation", "P2", "data/store.py", 2, 2, 5, 33, "dump"])
    );
    assert_eq!(json!([finding["related"][0]["path"], finding["related"][0]["line"]]), json!(["glue/bridge.py", 2]));
    assert_eq!(report["summary"]["violation"], 1);
    assert_eq!(report["coverage"]["rules_run"], json!(["boundary-leak"]));
    assert!(items(&report["coverage"]["rules_not_run"]).contains(&json!("hardcoded-prior")));
}

#[test]
fn fingerprints_are_distinct_and_survive_a_move_down_the_file() {
    let repo = one_leak();
    let fingerprints = |source: &str| -> Vec<Value> {
        repo.write("data/store.py", source);
        items(&repo.json(&["scan"])["findings"]).iter().map(|finding| finding["fingerprint"].clone()).collect()
    };
    let before = fingerprints("import ui.table\nimport ui.table\n");
    assert_ne!(before[0], before[1]);
    assert_eq!(fingerprints("import os\n\nimport  ui.table\n\nimport ui.table  # again\n"), before);
}

#[test]
fn the_exit_code_follows_fail_on_in_every_format() {
    let violation = one_leak();
    let review = Repo::new(&[("risk.py", "def blocks(score):\n    return score > 0.82\n")]);
    let advisory = Repo::new(&[("empty.py", "")]);
    let clean = Repo::new(&[LAYERS, ("ui/a.py", ""), ("data/b.py", "")]);
    let codes = |arguments: &[&str]| [&violation, &review, &advisory, &clean].map(|repo| repo.run(arguments).code);
    for format in FORMATS {
        assert_eq!(codes(&["--format", format]), [1, 0, 0, 0], "{format}");
    }
    assert_eq!(codes(&["--fail-on", "needs-review"]), [1, 1, 0, 0]);
    assert_eq!(codes(&["--fail-on", "advisory"]), [1, 1, 1, 0]);
    assert_eq!(codes(&["--fail-on", "never"]), [0, 0, 0, 0]);
}

#[test]
fn output_is_the_same_for_any_number_of_jobs() {
    let repo = varied();
    for n in 0..40 {
        let (next, padding) = ((n + 1) % 40, "\n".repeat(n * 37 % 11));
        let body = format!("{padding}def rate{n}(score):\n    return {{'ok': score > 0.{n}7, 'n': {n}}}\n");
        repo.write(&format!("data/m{n}.py"), format!("import glue.g{n}\n{body}"));
        repo.write(&format!("glue/g{n}.py"), format!("import glue.g{next}\nimport glue.bridge\n"));
        repo.write(&format!("data/m{n}.ts"), format!("import './m{next}';\nexport const f = (a) => (a ? {n} : 0);\n"));
    }
    let scans = FORMATS.map(|format| ["scan", format]);
    for [command, format] in scans.into_iter().chain([["graph", "json"], ["branches", "json"]]) {
        let run = |jobs| repo.run(&[command, "--format", format, "--jobs", jobs]);
        let alone = run("1");
        assert!(alone.stdout.contains("data/m39."), "{command} {format}: {}", alone.stderr);
        assert!(["2", "7"].into_iter().all(|jobs| run(jobs) == alone), "{command} {format}");
    }
}

#[test]
fn one_scan_can_write_several_reports() {
    let repo = one_leak();
    let run = repo.run(&["--format", "sarif", "--output", "a.sarif", "--format", "text"]);
    assert_eq!(run, repo.run(&["scan"]));
    assert_eq!(repo.read("a.sarif"), repo.run(&["--format", "sarif"]).stdout);
}

#[test]
fn a_scan_writes_nothing_into_the_project() {
    let repo = varied();
    repo.commit("Start");
    for format in FORMATS {
        assert_eq!(repo.run(&["--format", format]).code, 1);
    }
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), "");
}
