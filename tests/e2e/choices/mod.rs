//! `auditscan choices`, run on small repositories with one change each.

mod candidates;
mod contract;
mod evidence;
mod found;
mod ledger;
mod ranges;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Repo, Run, items};

const FOLDER: &str = "openspec/changes/add-upload";
const LEDGER: &str = "openspec/changes/add-upload/choices.json";
const PAGE: &str = "openspec/changes/add-upload/choices.md";
const PROPOSAL: &str = "openspec/changes/add-upload/proposal.md";
const SOURCE: &str = "src/upload.py";

/// The change `add-upload`: one commit that proposes it, and one that picks a timeout unasked.
struct Upload {
    repo: Repo,
    base: String,
    proposed: String,
    head: String,
}

impl Upload {
    fn new() -> Self {
        let repo = Repo::new(&[(SOURCE, "def send(file):\n    return post(file)\n")]);
        let base = repo.commit("Start");
        repo.write(PROPOSAL, "# Upload\n\nSend reports to the server.\n");
        let proposed = repo.commit("Propose");
        repo.write(SOURCE, "def send(file):\n    return post(file, timeout=45)\n");
        let head = repo.commit("Build");
        Self { repo, base, proposed, head }
    }

    fn range(&self) -> String {
        format!("{}..{}", self.base, self.head)
    }

    fn candidate(&self, choice: &str, confidence: &str, verdict: &str) -> Value {
        json!({
            "choice": choice, "scenario": "A report is sent.", "gap": "The plan is silent.", "reach": "All uploads.",
            "verdict": verdict, "verdict_rationale": "It follows from the diff.", "confidence": confidence,
            "provenance": {"commits": [self.head], "files": [SOURCE]},
        })
    }

    /// Audits the change with an auditor's entries, from a file that git does not see.
    fn offer(&self, candidates: &[Value]) -> Value {
        self.repo.write(".git/candidates.json", json!(candidates).to_string());
        audit(&self.repo, &["add-upload", "--candidates", ".git/candidates.json"])
    }

    fn ledger(&self) -> Value {
        serde_json::from_str(&self.repo.read(LEDGER)).unwrap()
    }
}

/// A run that must succeed without a warning.
#[track_caller]
fn audit(repo: &Repo, arguments: &[&str]) -> Value {
    let run = repo.run(&[&["choices"], arguments, &["--format", "json"]].concat());
    assert_eq!((run.code, &*run.stderr, &run.json()["ok"]), (0, "", &json!(true)));
    run.json()
}

/// A run that must fail softly, for this reason, and write nothing.
#[track_caller]
fn assert_fails(repo: &Repo, arguments: &[&str], reason: &str) {
    let before = snapshot(repo);
    let run = repo.run(&[&["choices"], arguments, &["--format", "json"]].concat());
    assert_warns(&run, reason);
    assert_eq!(run.json()["ok"], false);
    assert!(run.json()["error"].as_str().unwrap().contains(reason), "{run:?}");
    assert_eq!(snapshot(repo), before);
}

#[track_caller]
fn assert_warns(run: &Run, reason: &str) {
    assert!(run.code == 0 && run.stderr.starts_with("audit-choices: WARNING - "), "{run:?}");
    assert!(run.stderr.contains(reason), "`{reason}` is not in: {}", run.stderr);
}

/// One field of each entry of a ledger or a result.
fn column(ledger: &Value, field: &str) -> Vec<String> {
    items(&ledger["entries"]).iter().map(|entry| entry[field].as_str().unwrap_or("-").to_owned()).collect()
}

/// Every file with its bytes, git's own included.
fn snapshot(repo: &Repo) -> BTreeMap<String, Vec<u8>> {
    let entries = ignore::WalkBuilder::new(repo.root()).standard_filters(false).build().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().unwrap().is_file()).map(ignore::DirEntry::into_path);
    let name = |file: &std::path::Path| file.strip_prefix(repo.root()).unwrap().to_string_lossy().replace('\\', "/");
    files.map(|file| (name(&file), std::fs::read(&file).unwrap())).collect()
}

/// The files that `work` creates, alters or removes.
fn touched_by(repo: &Repo, work: impl FnOnce()) -> Vec<String> {
    let before = snapshot(repo);
    work();
    let after = snapshot(repo);
    let all = before.keys().chain(after.keys()).collect::<std::collections::BTreeSet<_>>();
    all.into_iter().filter(|path| before.get(*path) != after.get(*path)).cloned().collect()
}

/// What the format's readers demand of a ledger. No object may hold another key.
#[track_caller]
fn assert_conforms(ledger: &Value) {
    let object = |properties: Value| {
        let keys = properties.as_object().unwrap().keys();
        let required: Vec<_> = keys.filter(|key| !["auditor", "session_log_ref"].contains(&key.as_str())).collect();
        json!({"type": "object", "required": required, "properties": properties, "additionalProperties": false})
    };
    let like = |pattern: &str| json!({"type": "string", "pattern": pattern});
    let some = |item: Value| json!({"type": "array", "minItems": 1, "items": item});
    let (text, sha) = (like(r"\S"), like("^[0-9a-f]{40}$"));
    let entry = object(json!({
        "choice": text, "scenario": text, "gap": text, "reach": text, "verdict_rationale": text,
        "verdict": {"enum": ["needs-user", "unsound", "sound"]}, "confidence": {"enum": ["low", "medium", "high"]},
        "provenance": object(json!({"commits": some(like("^[0-9a-f]{7,40}$")), "files": some(text.clone())})),
        "self_reported": {"type": "boolean"}, "stable_id": like("^[0-9a-f]{16,64}$"),
        "session_log_ref": like("^[a-z0-9][a-z0-9-]*#([a-z0-9][a-z0-9-]*/)?D[0-9]+$"),
    }));
    let header = object(json!({
        "schema_version": {"const": 1}, "generated_at": like(r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$"), "git_sha": sha,
        "generator": like("^audit-choices@"), "run_id": text, "event_kind": {"const": "choices-ledger"},
    }));
    let schema = object(json!({
        "header": header, "change_id": text, "audited_range": object(json!({"base_sha": sha, "head_sha": sha})),
        "entries": {"type": "array", "items": entry}, "auditor": {"type": "object"},
    }));
    jsonschema::validate(&schema, ledger).unwrap_or_else(|error| panic!("{error} at {}", error.instance_path()));
}
