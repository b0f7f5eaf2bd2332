//! `parity init`.

use anyhow::{Result, bail, ensure};
use auditscan_engine::{code, paths, printable};
use serde_json::json;

use super::Operator;
use crate::parity::Receipt;
use crate::parity::files::bootstrap::{self, Setup};
use crate::parity::files::coverage::{self, Column};
use crate::parity::files::document::Document;
use crate::parity::files::task_board;
use crate::parity::terms::Progress;
use crate::parity::tree;

/// An environment's name as it stands in a `qa-NAME` field.
pub(super) fn environment(given: &str) -> Result<String> {
    let name = given.trim().to_lowercase();
    ensure!(
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric()) && name != "status",
        "{} cannot name a QA environment; use only letters and digits, and not `status`",
        code(given)
    );
    Ok(name)
}

impl Operator {
    /// Writes the files that are missing, and never one that is there.
    pub fn init(&self, setup: &Setup) -> Result<Receipt> {
        let environments = setup.environments.iter().map(|name| environment(name)).collect::<Result<Vec<_>>>()?;
        let target = environment(setup.target.as_ref().or(environments.last()).map_or("", String::as_str))?;
        ensure!(environments.contains(&target), "the QA target `{target}` is not among --qa-environments");
        let _presence = self.announce("bootstrap", None)?;
        let (_lock, tree) = (self.lock()?, self.site.read());
        if let Some((_, reason)) = tree.unreadable.iter().find(|(path, _)| paths::parent(path) == tree.folder) {
            bail!("{reason}");
        }
        let map_path = tree.path(tree::COVERAGE);
        ensure!(
            tree.coverage_file.is_none() || !tree.coverage.tables.is_empty(),
            "{} holds no parity coverage table, so another tool may own it; move it first",
            code(&map_path)
        );
        let mut map = tree.coverage_file.clone().unwrap_or_else(|| Document::new(&map_path, coverage::TEMPLATE.into()));
        for behavior in setup.behaviors.iter().filter(|name| super::ledger::row_named(&tree, name).next().is_none()) {
            coverage::append(&mut map, &[(Column::Behavior, behavior), (Column::Status, Progress::NotStarted.name())]);
        }
        let folder_name = tree.disk.root.join(tree.project());
        let folder_name = folder_name.file_name().unwrap_or_default().to_string_lossy();
        // BOOTSTRAP.md comes last, so that an interrupted run can be repeated with the same settings.
        let files = [
            (tree::COVERAGE, tree.coverage_file.is_none(), map.text.clone()),
            (tree::BOARD, tree.board.is_none(), task_board::template(setup.project.as_deref().unwrap_or(&folder_name))),
            (tree::BOOTSTRAP, tree.bootstrap.is_none(), bootstrap::template(setup, &environments, &target)),
        ];
        let missing: Vec<_> = files.into_iter().filter(|(_, is_missing, _)| *is_missing).collect();
        ensure!(
            !missing.is_empty(),
            "{} is set up already; edit its BOOTSTRAP.md to change settings",
            code(&tree.folder)
        );
        for folder in [tree::OPEN, tree::RESOLVED, tree::ACTIVITY] {
            tree.disk.write(&paths::child(&tree.path(folder), ".gitkeep"), "")?;
        }
        tree.disk.save(&map)?;
        let mut written = Vec::new();
        for (name, _, text) in missing {
            tree.disk.write(&tree.path(name), text)?;
            written.push(tree.path(name));
        }
        let listed: String = written.iter().map(|path| format!("Wrote {}\n", printable(path))).collect();
        let text = format!("{listed}Next: auditscan parity new TITLE\n");
        Ok(Receipt { text, json: json!({"written": written}), has_differences: false })
    }
}
