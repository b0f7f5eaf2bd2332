//! Presence files: which command is at work on which finding.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use auditscan_engine::{code, paths, printable, store};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::{Value, json};

use super::Receipt;
use super::terms::Id;
use super::tree::{ACTIVITY, Site, Tree};

const STALE_AFTER: SignedDuration = SignedDuration::from_mins(30);
/// What shells report for a command that was interrupted.
const INTERRUPTED: i32 = 130;
pub(super) const MAIN_CHECKOUT: &str = "root";

#[derive(Serialize)]
pub(super) struct Record {
    pub(super) command: String,
    pub(super) finding: String,
    pub(super) worktree: String,
    pub(super) agent: String,
    started_at: String,
    pub(super) age_seconds: Option<i64>,
    pub(super) stale: bool,
    #[serde(skip)]
    pub(super) path: String,
}

impl Record {
    /// Checkouts hold copies of one another's records.
    pub(super) fn identity(&self) -> [&str; 4] {
        [&self.command, &self.finding, &self.worktree, &self.started_at]
    }
}

/// A file that is no JSON object is no record.
pub(super) fn records(tree: &Tree, now: Timestamp) -> Vec<Record> {
    let files = tree.disk.list(&tree.path(ACTIVITY)).into_iter().filter(|path| path.to_lowercase().ends_with(".json"));
    let records = files.filter_map(|path| {
        let record: serde_json::Map<_, _> = serde_json::from_str(&tree.disk.read(&path).ok()??.text).ok()?;
        let field = |key: &str| match record.get(key) {
            Some(Value::String(text)) => Some(text.clone()),
            other => other.filter(|value| value.is_number()).map(Value::to_string),
        };
        let started_at = field("startedAt").unwrap_or_default();
        let started = started_at.parse().or_else(|_| format!("{started_at}Z").parse::<Timestamp>());
        let age = started.ok().map(|started| now.duration_since(started));
        Some(Record {
            command: field("command").unwrap_or_else(|| "unknown".to_owned()),
            finding: field("finding").unwrap_or_default(),
            worktree: field("worktree").filter(|path| path != "none").unwrap_or_else(|| MAIN_CHECKOUT.to_owned()),
            agent: field("agent").unwrap_or_default(),
            age_seconds: age.map(|age| age.as_secs().max(0)),
            stale: age.is_none_or(|age| age > STALE_AFTER),
            started_at,
            path,
        })
    });
    records.collect()
}

/// Deletes the stale records of every checkout.
pub fn prune(site: &Site) -> Result<Receipt> {
    let (now, mut removed) = (store::now()?, Vec::new());
    for tree in std::iter::once(site.read()).chain(site.worktrees().into_iter().map(|(_, tree)| tree)) {
        for record in records(&tree, now).into_iter().filter(|record| record.stale) {
            let file = tree.disk.locate(&record.path)?;
            std::fs::remove_file(&file).with_context(|| format!("cannot remove {}", code(&record.path)))?;
            removed.push(file.strip_prefix(&site.disk.root).unwrap_or(&file).to_string_lossy().replace('\\', "/"));
        }
    }
    let listed: String = removed.iter().map(|path| format!("  {}\n", printable(path))).collect();
    let text = match removed.len() {
        0 => "No stale activity records found.\n".to_owned(),
        count => format!("Removed {count} stale activity record(s):\n{listed}"),
    };
    Ok(Receipt { text, json: json!({"removed": removed}), has_differences: false })
}

/// The running command's record, where the signal handler finds it.
static OWN_RECORD: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Shows a command on the board until it returns, fails, panics or is interrupted.
pub(super) struct Presence(());

impl Presence {
    pub(super) fn announce(site: &Site, command: &str, id: Option<Id>, worktree: &str, agent: &str) -> Result<Self> {
        // Without a handler a signal leaves the record for `prune`, which is no reason to refuse the work.
        let _ = ctrlc::set_handler(|| {
            let mut own = OWN_RECORD.lock().unwrap_or_else(PoisonError::into_inner);
            withdraw(&mut own);
            std::process::exit(INTERRUPTED);
        });
        let (command, finding) = (format!("audit-{command}"), id.map(|id| id.to_string()).unwrap_or_default());
        let started = store::now()?.strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        let pid = std::process::id();
        let record = json!({
            "command": command, "finding": finding, "worktree": worktree, "startedAt": started, "agent": agent, "pid": pid,
        });
        let path = site.disk.named(&site.folder, ACTIVITY);
        let folder = site.disk.create_folder(&path)?;
        let name = format!("{command}-{finding}");
        let name = name.trim_end_matches('-');
        let mut own = OWN_RECORD.lock().unwrap_or_else(PoisonError::into_inner);
        let write = || -> Result<PathBuf> {
            let mut draft = tempfile::Builder::new().make_in(&folder, |path| std::fs::File::create_new(path))?;
            writeln!(draft, "{record}")?;
            let (usual, unique) = (folder.join(format!("{name}.json")), folder.join(format!("{name}-{pid}.json")));
            match draft.persist_noclobber(&usual) {
                Ok(_) => Ok(usual),
                Err(taken) => Ok(taken.file.persist(&unique).map(|_| unique)?),
            }
        };
        *own = Some(write().with_context(|| format!("cannot write into {}", code(&paths::child(&path, ""))))?);
        Ok(Self(()))
    }
}

fn withdraw(record: &mut Option<PathBuf>) {
    if let Some(file) = record.take() {
        let _ = std::fs::remove_file(file);
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        withdraw(&mut OWN_RECORD.lock().unwrap_or_else(PoisonError::into_inner));
    }
}
