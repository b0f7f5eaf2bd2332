//! The verdict on every base spec and active change, in the shape of `openspec validate --all --strict --json`.

use std::fmt::Write;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Folder, Spec, change_checks, spec_checks};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Level {
    Info,
    Warning,
    Error,
}

#[derive(Serialize)]
pub(crate) struct Issue {
    pub(crate) level: Level,
    pub(crate) path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) line: Option<u32>,
    pub(crate) message: String,
}

impl Issue {
    pub(super) fn new(level: Level, path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { level, path: path.into(), line: None, message: message.into() }
    }

    pub(super) fn error(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(Level::Error, path, message)
    }

    pub(super) fn at(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }
}

pub(crate) struct Item {
    pub(crate) id: String,
    pub(crate) is_change: bool,
    /// The spec's file or the change's folder.
    path: String,
    pub(crate) issues: Vec<Issue>,
}

impl Item {
    pub(crate) fn reaches(&self, level: Level) -> bool {
        self.issues.iter().any(|issue| issue.level >= level)
    }

    /// A line for each issue of this level or above.
    pub(crate) fn describe(&self, least: Level) -> impl Iterator<Item = String> {
        self.issues.iter().filter(move |issue| issue.level >= least).map(|issue| {
            let level = ["note", "warning", "error"][issue.level as usize];
            let inner =
                if self.is_change && issue.path != "file" { format!(" ({})", issue.path) } else { String::new() };
            let line = issue.line.map(|line| format!(":{line}")).unwrap_or_default();
            auditscan_engine::printable(&format!("{}{inner}{line}: {level}: {}", self.path, issue.message))
        })
    }
}

/// The base specs that could be read, and the verdict on each of them all.
pub(crate) fn base_specs(folder: &Folder) -> (Vec<Spec>, Vec<Item>) {
    let (mut specs, mut items) = (Vec::new(), Vec::new());
    for (id, path) in folder.base_capabilities() {
        let issues = match folder.spec(&id, &path) {
            Ok(spec) => {
                let issues = spec_checks::check(&spec);
                specs.push(spec.with_strays());
                issues
            }
            Err(error) => vec![Issue::error("file", format!("{error:#}"))],
        };
        items.push(Item { id, is_change: false, path, issues });
    }
    (specs, items)
}

pub(crate) fn changes(folder: &Folder) -> Vec<Item> {
    let check = |id: String| {
        let path = folder.child(&format!("changes/{id}"));
        Item { issues: change_checks::check(folder, &path), id, is_change: true, path }
    };
    folder.changes().into_iter().map(check).collect()
}

pub(crate) fn text(items: &[Item]) -> String {
    let mut text: String = items.iter().flat_map(|item| item.describe(Level::Info)).map(|line| line + "\n").collect();
    let failed = items.iter().filter(|item| item.reaches(Level::Warning)).count();
    let _ = writeln!(text, "{} specs and changes: {} passed, {failed} failed", items.len(), items.len() - failed);
    text
}

pub(crate) fn json(items: &[Item]) -> Value {
    let totals = |wanted: &dyn Fn(&Item) -> bool| {
        let (failed, passed): (Vec<_>, Vec<_>) =
            items.iter().filter(|item| wanted(item)).partition(|item| item.reaches(Level::Warning));
        json!({"items": passed.len() + failed.len(), "passed": passed.len(), "failed": failed.len()})
    };
    let item = |item: &Item| {
        let kind = if item.is_change { "change" } else { "spec" };
        json!({"id": item.id, "type": kind, "valid": !item.reaches(Level::Warning), "issues": item.issues})
    };
    json!({
        "version": "1.0",
        "items": items.iter().map(item).collect::<Vec<_>>(),
        "summary": {
            "totals": totals(&|_| true),
            "byType": {"change": totals(&|item| item.is_change), "spec": totals(&|item| !item.is_change)},
        },
    })
}
