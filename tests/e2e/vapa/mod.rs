//! `auditscan vapa`. Each test plants one fault in an honest task, and names every finding that must follow.

mod change;
mod contract;
mod decomposition;
mod evidence;
mod honest;
mod layouts;
mod records;
mod ui;

use serde_json::{Value, json};

use crate::support::{Repo, Run, items};

const READY: &str = "READY_FOR_PR";
const REVISE: &str = "NEEDS_REVISION";
const BLOCKED: &str = "BLOCKED_FOR_HUMAN_DECISION";

const BRIEF: &str = "issue-brief.md";
const PLAN: &str = "VAPA_EXEC_PLAN.md";
const LOG: &str = "VAPA_EXEC_LOG.md";
const TESTS: &str = "TEST_REPORT.md";
const DRAFT: &str = "PR_DRAFT.md";
const AUDIT: &str = "VAPA_AUDIT.md";
const STATE: &str = "state.json";
const ISSUE: &str = "issue.json";

/// A sound task, whole or split into sub-issues.
pub(crate) fn sample(is_split: bool) -> Repo {
    if is_split {
        return decomposition::split().repo;
    }
    let task = Task::honest();
    task.versioned();
    task.repo
}

/// A repository on the branch of an issue.
struct Task {
    repo: Repo,
    issue: &'static str,
}

impl Task {
    fn begin(base: &[(&str, &str)]) -> Self {
        let repo = Repo::new(base);
        repo.commit("Start");
        repo.git(&["checkout", "-q", "-b", "vapa/42-export"]);
        Self { repo, issue: "42" }
    }

    fn path(&self, name: &str) -> String {
        format!(".vapa/vapa-exec-{}/workspace/{name}", self.issue)
    }

    fn read(&self, name: &str) -> String {
        self.repo.read(&self.path(name))
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        self.repo.write(&self.path(name), content);
        self
    }

    fn delete(&self, name: &str) -> &Self {
        self.repo.delete(&self.path(name));
        self
    }

    #[track_caller]
    fn edit(&self, name: &str, old: &str, new: &str) -> &Self {
        self.edit_code(&self.path(name), old, new)
    }

    #[track_caller]
    fn edit_code(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = self.repo.read(path);
        assert!(text.contains(old), "`{old}` is not in {path}");
        self.repo.write(path, text.replace(old, new));
        self
    }

    fn append(&self, name: &str, text: &str) -> &Self {
        self.write(name, self.read(name) + text)
    }

    fn append_code(&self, path: &str, text: &str) -> &Self {
        self.repo.write(path, self.repo.read(path) + text);
        self
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn set(&self, name: &str, field: &str, value: Value) -> &Self {
        let mut whole = self.json(name);
        *field.split('.').fold(&mut whole, |holder, key| &mut holder[key]) = value;
        self.write(name, whole.to_string())
    }

    fn comments(&self, bodies: &[&str]) -> &Self {
        self.set(
            ISSUE,
            "comments",
            bodies.iter().map(|body| json!({"author": {"login": "owner"}, "body": body})).collect(),
        )
    }

    /// Commits everything, and audits it.
    fn run(&self, options: &[&str]) -> Run {
        self.repo.commit("Work");
        self.repo.run(&[&["vapa", self.issue], options].concat())
    }

    /// Each finding is given as the start of `SEVERITY RULE:SUBJECT`.
    #[track_caller]
    fn assert_audit(&self, verdict: &str, findings: &[&str]) -> Value {
        assert_result(&self.run(&["--format", "json"]), verdict, findings)
    }

    #[track_caller]
    fn assert_unchanged(&self) {
        assert_eq!(self.repo.git(&["status", "--porcelain"]), "");
    }
}

#[track_caller]
fn assert_result(run: &Run, verdict: &str, findings: &[&str]) -> Value {
    let result = run.json();
    let found = each(&result["findings"], &["severity", "id"]);
    let is_expected =
        found.len() == findings.len() && found.iter().zip(findings).all(|(it, start)| it.starts_with(start));
    assert!(
        is_expected,
        "expected {findings:?}, found {:#?}",
        each(&result["findings"], &["severity", "id", "message"])
    );
    assert_eq!((result["verdict"].as_str(), run.code), (Some(verdict), i32::from(!verdict.starts_with("READY"))));
    result
}

fn each(list: &Value, fields: &[&str]) -> Vec<String> {
    let line = |item: &Value| fields.iter().map(|field| item[field].as_str().unwrap()).collect::<Vec<_>>().join(" ");
    items(list).iter().map(line).collect()
}
