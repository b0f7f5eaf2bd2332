//! What is audited: a change's folder or a bare range, and the commits and files between its ends.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use auditscan_engine::change::Range;
use auditscan_engine::git::Git;
use auditscan_engine::source::read_project_file;
use auditscan_engine::{Workspace, code, paths, store};

use super::entry::{Entry, is_hex};
use crate::diff::Diff;
use crate::prose::Prose;

const CHANGES: &str = "openspec/changes";
const PLANS: [&str; 3] = ["proposal.md", "design.md", "tasks.md"];

pub(super) struct Subject {
    /// As the ledger records it.
    pub(super) id: String,
    /// The change's folder; `None` for a range.
    pub(super) folder: Option<String>,
    /// The empty tree, when the change starts with the repository's first commit.
    pub(super) base: String,
    pub(super) head: String,
    pub(super) checked_out: String,
    /// Newest first.
    pub(super) commits: Vec<String>,
    /// A renamed file is here under both of its names.
    pub(super) files: Vec<String>,
    pub(super) git: Git,
    has_base_commit: bool,
}

impl Subject {
    pub(super) fn resolve(workspace: &Workspace, written: &str, base: Option<&str>) -> Result<Self> {
        let git = workspace.git.clone().context("there is no git repository here; run it inside a clone")?;
        git.require_no_pipe()?;
        ensure!(!git.is_shallow()?, "this is a shallow clone, which lacks the history; run `git fetch --unshallow`");
        let commit = |revision: &str| {
            let revision = if revision.is_empty() { "HEAD" } else { revision };
            git.resolve(revision)
                .with_context(|| format!("git knows no revision {}; check or fetch it", code(revision)))
        };
        let checked_out = commit("HEAD")?;
        ensure!(is_hex(&checked_out, 40..=40), "the ledger's format has no room for SHA-256 commit ids");
        let is_path = written.starts_with("..") && written[2..].starts_with(['/', '\\']) || written.contains("/..");
        let (id, folder, base, head) = match written.split_once("..").filter(|_| !is_path && written != "..") {
            Some((left, right)) => {
                ensure!(base.is_none(), "a range has its own base; leave --base-sha out");
                let left = commit(left.strip_prefix("range:").unwrap_or(left))?;
                let head = commit(right.strip_prefix('.').unwrap_or(right))?;
                let base = if right.starts_with('.') { git.run(&["merge-base", &left, &head])? } else { left };
                (format!("range:{}..{head}", base.trim()), None, Some(base.trim().to_owned()), head)
            }
            None => {
                let folder = change_folder(&workspace.root, written)?.with_context(|| {
                    format!("there is no change {} in `{CHANGES}`; give a change's id or BASE..HEAD", code(written))
                })?;
                let base = match base {
                    Some(given) => Some(commit(given)?),
                    None => git.resolve(&format!("{}^", earliest_commit(&git, written, &folder)?)),
                };
                (written.to_owned(), Some(folder), base, checked_out.clone())
            }
        };
        let selection = base.as_ref().map_or_else(|| head.clone(), |base| format!("{base}..{head}"));
        let commits: Vec<String> = git.run(&["rev-list", &selection, "--"])?.lines().map(str::to_owned).collect();
        let has_base_commit = base.is_some();
        let base = base.map_or_else(|| git.run(&["hash-object", "-t", "tree", "--stdin"]), Ok)?.trim().to_owned();
        ensure!(!commits.is_empty() || base == head, "the range ends before it starts; put the older revision first");
        let files = git.paths_between(&base, &head);
        Ok(Self { id, folder, base, head, checked_out, commits, files, git, has_base_commit })
    }

    pub(super) fn range(&self) -> Range {
        match self.has_base_commit {
            true => Range::Revisions(format!("{}..{}", self.base, self.head)),
            false => Range::UpTo(self.head.clone()),
        }
    }

    /// How many of the audited commits start with these digits.
    pub(super) fn commits_like(&self, cited: &str) -> usize {
        self.commits.iter().filter(|commit| commit.starts_with(cited)).count()
    }

    /// Whether this run would have found the entry again: it rests on no commit from before the base.
    pub(super) fn covers(&self, entry: &Entry) -> bool {
        let is_earlier = |cited: &String| self.git.run(&["merge-base", "--is-ancestor", cited, &self.base]).is_ok();
        !entry.provenance.commits.iter().any(is_earlier)
    }

    /// A file of the change's folder; empty when there is none.
    pub(super) fn document(&self, root: &Path, name: &str) -> Result<String> {
        let Some(folder) = &self.folder else { return Ok(String::new()) };
        let path = paths::child(folder, name);
        if store::inside(root, &path)?.is_file() { read_project_file(root, &path) } else { Ok(String::new()) }
    }

    /// By their paths from the change's folder.
    pub(super) fn spec_deltas(&self, root: &Path) -> Result<BTreeMap<String, String>> {
        let Some(folder) = &self.folder else { return Ok(BTreeMap::new()) };
        let (mut deltas, mut pending) = (BTreeMap::new(), vec!["specs".to_owned()]);
        while let Some(place) = pending.pop() {
            for entry in
                std::fs::read_dir(store::inside(root, &paths::child(folder, &place))?).into_iter().flatten().flatten()
            {
                let path = paths::child(&place, &entry.file_name().to_string_lossy());
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    pending.push(path);
                } else if entry.file_name().eq_ignore_ascii_case("spec.md") {
                    deltas.insert(path.clone(), self.document(root, &path)?);
                }
            }
        }
        Ok(deltas)
    }

    /// The proposal, design, tasks and spec deltas, whole. A range has those of the changes that it touches.
    pub(super) fn plan(&self, root: &Path, diff: &Diff) -> Result<Prose> {
        let mut texts: Vec<String> = PLANS.iter().map(|name| self.document(root, name)).collect::<Result<_>>()?;
        texts.extend(self.spec_deltas(root)?.into_values());
        let is_plan = |path: &str| {
            let name = paths::file_name(path);
            self.folder.is_none() && paths::is_within(path, "openspec") && (PLANS.contains(&name) || name == "spec.md")
        };
        let written = diff.edits.iter().filter_map(|edit| edit.after.as_ref()).filter(|it| is_plan(&it.path));
        texts.extend(written.map(|version| version.text.clone()));
        let touched: BTreeSet<&str> = self.files.iter().filter_map(|path| change_holding(path)).collect();
        let theirs =
            diff.after.paths().filter(|it| is_plan(it) && change_holding(it).is_some_and(|it| touched.contains(it)));
        texts.extend(theirs.filter_map(|path| diff.after.text(path)));
        Ok(Prose::new(&texts.join("\n\n")))
    }
}

/// The name of the change's folder that a file lies in.
fn change_holding(path: &str) -> Option<&str> {
    let below = path.strip_prefix(CHANGES)?.strip_prefix('/')?;
    below.strip_prefix("archive/").unwrap_or(below).split_once('/').map(|(name, _)| name)
}

/// The folder of an active change, else of its latest archived copy.
pub(super) fn change_folder(root: &Path, id: &str) -> Result<Option<String>> {
    let is_name = id.starts_with(char::is_alphanumeric)
        && id.chars().all(|character| character.is_alphanumeric() || matches!(character, '-' | '_' | '.'));
    if !is_name || id.contains("..") || id == "archive" {
        bail!("{} is no change id; give the name of a folder in `{CHANGES}`", code(id));
    }
    let archived =
        std::fs::read_dir(store::inside(root, &paths::child(CHANGES, "archive"))?).into_iter().flatten().flatten();
    let archived = archived.filter_map(|entry| entry.file_name().into_string().ok());
    let is_copy = |name: &String| name == id || name.get("YYYY-MM-DD-".len()..) == Some(id) && name.starts_with('2');
    let archived = archived.filter(is_copy).max().map(|name| format!("{CHANGES}/archive/{name}"));
    let found = [Some(format!("{CHANGES}/{id}")), archived].into_iter().flatten().find(|it| root.join(it).is_dir());
    found.map(|folder| inside_openspec(root, &folder).map(|_| folder)).transpose()
}

/// Refuses a path that a link would lead out of `openspec/`.
pub(super) fn inside_openspec(root: &Path, path: &str) -> Result<std::path::PathBuf> {
    let whole = store::inside(root, path)?;
    let Ok(openspec) = root.join("openspec").canonicalize() else { return Ok(whole) };
    let real = whole.ancestors().find_map(|part| part.canonicalize().ok());
    ensure!(
        real.is_some_and(|real| real.starts_with(openspec)),
        "{} leads outside `openspec/`; replace the link with a real file or folder",
        code(path)
    );
    Ok(whole)
}

/// The first commit that touches the change's folder, or failing that, the first whose message names the change.
fn earliest_commit(git: &Git, id: &str, folder: &str) -> Result<String> {
    let oldest = |selection: &[&str]| {
        let listed = git.run(&[&["rev-list", "--topo-order", "HEAD"], selection].concat()).ok()?;
        listed.lines().last().map(str::to_owned)
    };
    let as_word = format!("(^|[^[:alnum:]_-]){}($|[^[:alnum:]_-])", id.replace('.', "[.]"));
    let found =
        oldest(&["--", &format!("{CHANGES}/{id}"), folder]).or_else(|| oldest(&["-E", "--grep", &as_word, "--"]));
    found.with_context(|| format!("no commit touches `{folder}` yet; commit it, or name the start with --base-sha"))
}
