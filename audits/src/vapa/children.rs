//! Where each sub-issue of a decomposed task stands. A child's own files win over the parent's copy.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::history::History;
use super::read::folder::{self, Folder};
use super::read::state::{ChildRecord, State};
use super::review::Verdict;

#[derive(Serialize)]
pub(super) struct Child {
    pub(super) issue: String,
    pub(super) phase: Option<String>,
    pub(super) audit: Option<Verdict>,
    pub(super) merged: bool,
    #[serde(skip)]
    pub(super) depends_on: Vec<String>,
    /// The commit of the parent's branch that brought it in, where git shows one.
    #[serde(skip)]
    pub(super) landing: Option<String>,
    #[serde(skip)]
    pub(super) folder: Option<Folder>,
}

impl Child {
    pub(super) fn is_ready(&self) -> bool {
        self.audit == Some(Verdict::ReadyToIntegrate) && self.merged
    }

    pub(super) fn in_words(&self) -> String {
        let verdict = self.audit.map_or("no verdict".to_owned(), |verdict| verdict.to_string());
        let merged = if self.merged { "merged" } else { "not merged" };
        format!("#{}: phase {}, {verdict}, {merged}", self.issue, self.phase.as_deref().unwrap_or("unknown"))
    }
}

pub(super) fn read(root: &Path, parent: &State, history: &History) -> Result<Vec<Child>> {
    parent.children.iter().map(|record| child(root, parent, record, history)).collect()
}

fn child(root: &Path, parent: &State, record: &ChildRecord, history: &History) -> Result<Child> {
    let path = match record.workspace.as_deref().map(|path| path.trim_end_matches('/')) {
        Some(path) if path.ends_with("/workspace") => path.to_owned(),
        Some(path) => format!("{path}/workspace"),
        None => folder::path_of(&record.issue)?,
    };
    let worktree = record.worktree.as_ref().and_then(|other| root.join(other).canonicalize().ok());
    // The state is the project's own word, so a folder outside counts only if git knows it as a checkout.
    let is_own = |other: &Path| other.starts_with(root) || history.git.checkouts().iter().any(|it| it.root == other);
    let folder =
        match worktree.filter(|other| is_own(other)).map(|other| Folder::open(&other, &path)).transpose()?.flatten() {
            Some(folder) => Some(folder),
            None => Folder::open(root, &path)?,
        };
    let state = folder.as_ref().and_then(|folder| folder.state.as_ref());
    let tip = state.and_then(|state| history.branch(state.branch.as_ref()?));
    let tip = tip.or_else(|| history.branch(history.branches_of(&record.issue).first()?));
    let own_line = || history.lines(&["rev-list", "--first-parent", &history.head, "--"]);
    let landing_of = |commit: &String| {
        let line = own_line();
        line[..line.partition_point(|later| history.holds(later, commit))].last().cloned()
    };
    let landing = match (&record.integration_commit, &tip) {
        (Some(commit), _) => history.git.resolve(commit).and_then(|commit| landing_of(&commit)),
        (None, Some(tip)) => landing_of(tip).or_else(|| squashed(tip, history)),
        (None, None) => {
            let names_it = format!("(#|vapa/){}([^0-9]|$)", regex::escape(&record.issue));
            let merge = history.lines(&[
                "rev-list",
                "--first-parent",
                "--merges",
                "-E",
                "--grep",
                &names_it,
                &history.head,
                "--",
            ]);
            merge
                .into_iter()
                .next()
                .or_else(|| landing_of(&history.last_to_touch(&format!("{path}/{}", folder::AUDIT))?))
        }
    };
    // With its branch deleted and no trace in the log, only the parent's word is left.
    let is_vouched_for = tip.is_none() && parent.integration_phase.as_deref() == Some("tested");
    let is_audited = state.is_none_or(|state| state.phase == "audited");
    Ok(Child {
        issue: record.issue.clone(),
        phase: state.map(|state| state.phase.clone()).or(record.phase.clone()),
        audit: folder.as_ref().map_or(record.audit, |folder| folder.verdict().filter(|_| is_audited)),
        merged: record.is_integrated.map_or(landing.is_some() || is_vouched_for, |said| said && landing.is_some()),
        depends_on: record.depends_on.clone(),
        landing,
        folder,
    })
}

/// The first commit since the fork that has the branch's files exactly as the branch left them.
fn squashed(tip: &str, history: &History) -> Option<String> {
    let fork = history.lines(&["merge-base", tip, &history.head]).pop()?;
    let touched = history.code_between(&fork, tip);
    let since = history.lines(&["rev-list", "--first-parent", "--reverse", &format!("{fork}..{}", history.head), "--"]);
    let has_them = |commit: &String| history.code_between(tip, commit).iter().all(|path| !touched.contains(path));
    since.into_iter().filter(|_| !touched.is_empty()).find(has_them)
}
