//! SARIF, against the standard's schema and against what GitHub and the VS Code viewer need beyond it.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::projects::{LAYERS, one_leak, varied};
use crate::support::{Repo, Run, checkout, items};

/// The copy of the 2.1.0 schema in the serde-sarif crate.
pub(crate) static SCHEMA: LazyLock<jsonschema::Validator> = LazyLock::new(|| {
    let arguments = ["metadata", "--format-version=1", "--offline", "--filter-platform=host-tuple"];
    let metadata = Run::of(Command::new(env!("CARGO")).args(arguments).current_dir(checkout(""))).json();
    let package = items(&metadata["packages"]).iter().find(|package| package["name"] == "serde-sarif").unwrap();
    let file = Path::new(package["manifest_path"].as_str().unwrap()).with_file_name("src/schema.json");
    // Its pattern for language tags has a lone bracket, which a strict regex engine accepts only when escaped.
    let schema = serde_json::from_str(&std::fs::read_to_string(file).unwrap().replace("}]?$", r"}\\]?$")).unwrap();
    jsonschema::options().should_validate_formats(true).build(&schema).unwrap()
});

/// Every value stored under this key, at any depth.
fn all<'v>(value: &'v Value, key: &str) -> Vec<&'v Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| all(item, key)).collect(),
        Value::Object(fields) => fields.get(key).into_iter().chain(fields.values().flat_map(|v| all(v, key))).collect(),
        _ => Vec::new(),
    }
}

fn text(value: &Value) -> &str {
    value.as_str().filter(|text| !text.is_empty()).unwrap_or_else(|| panic!("no text: {value}"))
}

/// Scans, holds the log to everything that is true of any log, and returns its one run.
fn valid_run(repo: &Repo, arguments: &[&str]) -> Value {
    let log = repo.run(&[&["scan", "--format", "sarif"], arguments].concat()).json();
    let errors: Vec<_> = SCHEMA.iter_errors(&log).map(|error| format!("{}: {error}", error.instance_path())).collect();
    assert_eq!(errors, [""; 0]);
    assert_eq!(log["version"], "2.1.0");
    assert!(text(&log["$schema"]).starts_with("https://") && text(&log["$schema"]).ends_with("sarif-2.1.0.json"));
    let [run] = items(&log["runs"]) else { panic!("there must be one run") };
    assert_eq!(run["columnKind"], "utf16CodeUnits");
    assert_eq!(run["tool"]["driver"]["name"], "auditscan");
    for unwanted in ["byteOffset", "security-severity", "suppressions", "baselineState"] {
        assert!(all(run, unwanted).is_empty(), "{unwanted}");
    }
    let rules = items(&run["tool"]["driver"]["rules"]);
    assert_eq!(rules.iter().map(|rule| text(&rule["id"])).collect::<BTreeSet<_>>().len(), rules.len());
    rules.iter().for_each(check_rule);
    items(&run["results"]).iter().for_each(|result| check_result(result, rules));
    for file in all(run, "artifactLocation").into_iter().chain(all(&run["artifacts"], "location")) {
        let uri = text(&file["uri"]);
        assert!(uri.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-~%".contains(&byte)), "{uri}");
        assert!(!uri.starts_with('/') && !uri.starts_with("./") && uri != ".", "{uri}");
    }
    for message in all(run, "message").into_iter().map(|message| text(&message["text"])) {
        assert!(!message.replace("{{", "").replace("}}", "").contains(['{', '}']), "a placeholder in: {message}");
        assert!(!message.contains(char::is_control) && message.chars().count() <= 2_048, "{message}");
    }
    run.clone()
}

fn check_rule(rule: &Value) {
    assert!(text(&rule["name"]).len() <= 255);
    for description in ["shortDescription", "fullDescription"] {
        assert!(text(&rule[description]["text"]).chars().count() <= 1_024);
    }
    assert!(text(&rule["help"]["text"]).contains("Fix") && text(&rule["help"]["markdown"]).contains("Fix"));
    assert!((1..=10).contains(&items(&rule["properties"]["tags"]).len()));
}

fn check_result(result: &Value, rules: &[Value]) {
    assert_eq!(rules[result["ruleIndex"].as_u64().unwrap() as usize]["id"], result["ruleId"]);
    assert!(["error", "warning", "note"].contains(&text(&result["level"])) && result["kind"].is_null());
    let [location] = items(&result["locations"]) else { panic!("there must be one location: {result}") };
    for bound in ["startLine", "startColumn", "endLine", "endColumn"] {
        assert!(location["physicalLocation"]["region"][bound].as_u64() >= Some(1), "{bound}: {result}");
    }
    assert!(text(&result["partialFingerprints"]["primaryLocationLineHash"]).contains(':'));
    assert_eq!(text(&result["partialFingerprints"]["auditscan/v1"]).len(), 16);
    // The only links are one to each related location.
    let related = result["relatedLocations"].as_array().map_or(&[][..], Vec::as_slice);
    let message = text(&result["message"]["text"]).replace("\\\\", "").replace("\\]", "");
    let links: Vec<&str> = message.split("](").skip(1).filter_map(|rest| rest.split(')').next()).collect();
    assert_eq!(links, related.iter().map(|place| place["id"].to_string()).collect::<Vec<_>>(), "{message}");
    assert!(related.len() < 100);
}

fn place(location: &Value) -> String {
    let physical = &location["physicalLocation"];
    format!("{}:{}", text(&physical["artifactLocation"]["uri"]), physical["region"]["startLine"])
}

fn notifications(run: &Value) -> String {
    let listed = items(&run["invocations"][0]["toolExecutionNotifications"]);
    listed.iter().map(|notice| format!("{}\n", text(&notice["message"]["text"]))).collect()
}

#[test]
fn the_schema_tells_a_wrong_log() {
    let mut log = one_leak().run(&["--format", "sarif"]).json();
    assert!(SCHEMA.is_valid(&log));
    log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"] = json!(0);
    assert!(!SCHEMA.is_valid(&log));
}

#[test]
fn statuses_become_levels_with_the_worst_first() {
    let run = valid_run(&varied(), &["--rule", "boundary-leak,hardcoded-prior"]);
    let results = items(&run["results"]).iter().map(|result| json!([result["level"], place(&result["locations"][0])]));
    assert_eq!(results.collect::<Value>(), json!([["error", "data/store.py:2"], ["warning", "data/risk.ts:3"]]));
    assert!(run["automationDetails"].is_null() && all(&run, "uriBaseId").is_empty());
}

#[test]
fn a_chain_is_a_code_flow_from_the_finding_onwards() {
    let result = &valid_run(&varied(), &[])["results"][0];
    let steps = items(&result["codeFlows"][0]["threadFlows"][0]["locations"]);
    let places: Vec<_> = steps.iter().map(|step| place(&step["location"])).collect();
    assert_eq!(places, ["data/store.py:2", "glue/bridge.py:2"]);
    assert_eq!(place(&result["relatedLocations"][0]), "glue/bridge.py:2");
}

#[test]
fn a_long_chain_stays_within_the_limits() {
    let repo = one_leak();
    repo.write("data/store.py", "import glue.link_in_a_long_chain_0\n");
    for n in 0..120 {
        repo.write(
            &format!("glue/link_in_a_long_chain_{n}.py"),
            format!("import glue.link_in_a_long_chain_{}\n", n + 1),
        );
    }
    repo.write("glue/link_in_a_long_chain_120.py", "import ui.table\n");
    assert_eq!(items(&valid_run(&repo, &[])["results"][0]["relatedLocations"]).len(), 99);
}

#[test]
fn the_coverage_map_is_in_the_artifacts_and_notifications() {
    let run = valid_run(&varied(), &["--rule", "boundary-leak"]);
    let coverage = |path: &str| {
        items(&run["artifacts"]).iter().find(|file| file["location"]["uri"] == path).unwrap()["properties"].clone()
    };
    assert_eq!(coverage("data/store.py"), json!({"coverage": "read"}));
    assert_eq!(coverage("data/broken.go")["coverage"], "partial");
    assert_eq!(coverage("data/legacy.rb"), json!({"coverage": "not-read", "reason": "unsupported language"}));
    let notices = notifications(&run);
    for part in ["4/6 files read", "legacy.rb", "broken.go", "./gone", "node_modules", "hardcoded-prior"] {
        assert!(notices.contains(part), "{part} is not in:\n{notices}");
    }
    assert_eq!(run["invocations"][0]["executionSuccessful"], true);
}

#[test]
fn columns_count_utf16_units() {
    let repo = Repo::new(&[LAYERS, ("ui/a.js", ""), ("data/b.js", "\n/* é😀 */ import '../ui/a';\n")]);
    let run = valid_run(&repo, &[]);
    assert_eq!(
        run["results"][0]["locations"][0]["physicalLocation"]["region"],
        json!({"startLine": 2, "startColumn": 11, "endLine": 2, "endColumn": 28, "snippet": {"text": "import '../ui/a';"}})
    );
}

#[test]
fn paths_are_encoded_and_start_at_the_git_root() {
    let repo = Repo::new(&[
        ("my app/auditscan.toml", LAYERS.1),
        ("my app/ui/a.js", ""),
        ("my app/data/é#1.js", "import '../ui/a';\n"),
    ]);
    let run = valid_run(&repo, &["my app/data", "--sarif-absolute-root", "--sarif-category", "backend"]);
    assert_eq!(place(&run["results"][0]["locations"][0]), "my%20app/data/%C3%A9%231.js:1");
    assert_eq!(run["automationDetails"]["id"], "backend/");
    let base = text(all(&run["results"][0], "uriBaseId")[0]);
    let root = text(&run["originalUriBaseIds"][base]["uri"]);
    let name = repo.root().file_name().unwrap().to_str().unwrap();
    assert!(root.starts_with("file:///") && root.ends_with(&format!("/{name}/")), "{root}");
}

#[test]
fn a_finding_about_the_whole_run_is_placed_on_a_file_that_exists() {
    let run = valid_run(&Repo::new(&[("app/main.py", "print()\n")]), &["--rule", "boundary-leak"]);
    assert_eq!(run["results"][0]["level"], "note");
    assert_eq!(place(&run["results"][0]["locations"][0]), "app/main.py:1");
}

#[test]
fn suppressed_and_baselined_findings_are_left_out() {
    let repo = one_leak();
    assert_eq!(repo.run(&["baseline"]).code, 0);
    repo.write("data/more.py", "import ui.table  # auditscan: allow(boundary-leak) moving out in the next release\n");
    let run = valid_run(&repo, &["--baseline", "auditscan-baseline.jsonl"]);
    assert_eq!(run["results"], json!([]));
    assert!(notifications(&run).contains("1 suppressed by comments, 1 in the baseline"));
}

#[test]
fn only_the_five_thousand_worst_results_are_kept() {
    let repo = one_leak();
    repo.write("data/a_risk.py", "def blocks(score):\n    return score > 0.82\n");
    for n in 0..10 {
        repo.write(&format!("data/many{n}.py"), "import ui.table\n".repeat(500));
    }
    let log = repo.run(&["--format", "sarif", "--rule", "boundary-leak,hardcoded-prior"]).json();
    let results = items(&log["runs"][0]["results"]);
    assert_eq!(results.len(), 5_000);
    assert!(results.iter().all(|result| result["level"] == "error"));
    assert!(notifications(&log["runs"][0]).contains("2 findings of the lowest status are left out"));
}

#[cfg(unix)]
#[test]
fn hostile_text_forms_no_link_and_no_placeholder() {
    let run = valid_run(&crate::projects::hostile(), &[]);
    assert!(text(&run["results"][0]["message"]["text"]).contains(r"{{0}} \[x\](1)"));
}
