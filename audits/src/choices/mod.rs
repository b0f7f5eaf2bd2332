//! `auditscan choices`: a ledger of the decisions that a change made without saying so.

mod candidates;
mod entry;
mod evidence;
mod find;
mod ledger;
mod page;
mod runs;
mod session_log;
mod subject;

use std::path::Path;

use anyhow::{Result, ensure};
use auditscan_engine::{Catalogue, Progress, Workspace, audit, store};
use serde::Serialize;
use serde_json::{Value, json};

use crate::diff::Diff;
use crate::prose::one_line;
use candidates::Dropped;
use entry::{Entry, Verdict};
pub use find::TABLES;
use ledger::Ledger;
use session_log::SessionLog;
use subject::Subject;

pub struct Request<'a> {
    /// A change's id, or `BASE..HEAD`.
    pub subject: &'a str,
    pub base: Option<&'a str>,
    pub run_id: Option<&'a str>,
    pub candidates: Option<&'a Path>,
}

/// What a run wrote.
#[derive(Serialize)]
pub struct Written {
    ok: bool,
    change_id: String,
    audited_range: ledger::AuditedRange,
    path: String,
    /// This run's entries; the ledger may also hold earlier ones.
    kept: usize,
    dropped: Vec<Dropped>,
    /// The headlines of open entries that an earlier run found and this one does not.
    retired: Vec<String>,
    /// The ids of earlier entries that cite a commit outside this run's range.
    outside_range: Vec<String>,
    entries: Vec<Entry>,
    pub warnings: Vec<String>,
}

impl Written {
    pub fn text(&self) -> String {
        const MOST_SHOWN: usize = 10;
        let (path, kept, dropped) = (&self.path, self.kept, self.dropped.len());
        let mut text = format!("audit-choices: wrote {path} ({kept} entries, {dropped} dropped)\n");
        for entry in self.entries.iter().take(MOST_SHOWN) {
            text += &format!("  {:<6}  {:<10}  {}\n", entry.confidence, entry.verdict, one_line(&entry.choice));
        }
        if self.entries.len() > MOST_SHOWN {
            text += &format!("  and {} more in the ledger\n", self.entries.len() - MOST_SHOWN);
        }
        for Dropped { candidate, reason, .. } in &self.dropped {
            text += &format!("  dropped candidate {candidate}: {}\n", one_line(reason));
        }
        for choice in &self.retired {
            text += &format!("  no longer found: {}\n", one_line(choice));
        }
        for id in &self.outside_range {
            text += &format!("  kept {id:.12} from an earlier run; it cites a commit outside this range\n");
        }
        text
    }
}

pub fn record(
    workspace: &Workspace,
    catalogue: &Catalogue,
    request: &Request,
    progress: &dyn Progress,
) -> Result<Written> {
    ensure!(request.run_id.is_none_or(|id| !id.trim().is_empty()), "--run-id is empty; name the run or leave it out");
    let subject = Subject::resolve(workspace, request.subject, request.base)?;
    let now = store::now()?;
    let mut earlier =
        subject.folder.as_deref().map(|folder| Ledger::open(&workspace.root, folder)).transpose()?.flatten();
    let (offered, dropped) = request.candidates.map(|file| candidates::read(file, &subject)).transpose()?.unzip();

    let (project, report) = audit::change(workspace, catalogue, subject.range(), progress)?;
    let diff = Diff::of(&project);
    let (mut found, mut warnings) = find::entries(&diff, &report, &subject, &subject.plan(&workspace.root, &diff)?);
    let mut offered = offered.unwrap_or_default();
    let log = SessionLog::parse(&subject.id, &subject.document(&workspace.root, "session-log.md")?);
    for entry in found.iter_mut().chain(&mut offered) {
        entry.seal(log.reference_for(&entry.choice));
    }

    let kept = found.len() + offered.len();
    let is_outdated = |old: &mut Entry| {
        find::is_as_found(old) && found.iter().all(|new| new.stable_id != old.stable_id) && subject.covers(old)
    };
    let retired = earlier.as_mut().map(|it| it.entries.extract_if(.., is_outdated).map(|old| old.choice).collect());
    let ledger = Ledger::merged(earlier, &subject, request.run_id, now, found, offered);
    let is_outside = |entry: &&Entry| entry.provenance.commits.iter().any(|cited| subject.commits_like(cited) == 0);
    let folder = match &subject.folder {
        Some(folder) => folder.clone(),
        None => runs::claim(&workspace.root, now, &subject.checked_out)?,
    };
    let pair = ledger.write(&workspace.root, &folder)?;
    if subject.folder.is_none() {
        warnings.extend(runs::finish(&workspace.root, &folder, &pair));
    }
    Ok(Written {
        ok: true,
        change_id: ledger.change_id,
        audited_range: ledger.audited_range,
        path: format!("{folder}/{}", ledger::JSON),
        kept,
        dropped: dropped.unwrap_or_default(),
        retired: retired.unwrap_or_default(),
        outside_range: ledger.entries.iter().filter(is_outside).map(|entry| entry.stable_id.clone()).collect(),
        entries: ledger.entries,
        warnings,
    })
}

/// Everything that an independent auditor may cite.
pub fn evidence(workspace: &Workspace, subject: &str, base: Option<&str>) -> Result<Value> {
    evidence::bundle(&workspace.root, &Subject::resolve(workspace, subject, base)?)
}

/// A change's open entries in rank order, as text and as JSON.
pub fn needs_user(workspace: &Workspace, change_id: &str) -> Result<(String, Value)> {
    let folder = subject::change_folder(&workspace.root, change_id)?;
    let ledger = folder.map(|folder| Ledger::read(&workspace.root, &folder)).transpose()?.flatten();
    let mut open = ledger.map(|ledger| ledger.entries).unwrap_or_default();
    open.retain(|entry| entry.verdict == Verdict::NeedsUser);
    open.sort_by_key(Entry::rank);
    let line = |entry: &Entry| format!("{:.12}  {}  {}\n", entry.stable_id, entry.confidence, one_line(&entry.choice));
    Ok((open.iter().map(line).collect(), json!(open)))
}
