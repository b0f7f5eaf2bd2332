//! A change under audit: its two sides, the files that it touches and the commits that made it.

use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::git::{Commit, Git};
use crate::source::{GitObjects, Source};
use crate::{Place, Project, Workspace};

const FETCH_HISTORY: &str =
    "run `git fetch --unshallow`, or check out with `fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab";

pub enum Range {
    /// `A..B`, `A...B`, or one revision against the working tree.
    Revisions(String),
    /// The whole history up to a commit, the first commit included.
    UpTo(String),
    Staged,
}

impl Range {
    /// The commits that it starts from and ends at, where those are commits.
    pub(crate) fn endpoints(&self, git: &Git) -> Result<(Option<String>, Option<String>)> {
        let is_shallow = git.is_shallow()?;
        match self {
            Self::Staged => Ok((git.resolve("HEAD"), None)),
            _ if is_shallow => {
                bail!("this is a shallow clone, and a change is judged by the history before it; {FETCH_HISTORY}")
            }
            Self::Revisions(written) => endpoints(git, written).map(|(base, head)| (Some(base), head)),
            Self::UpTo(end) => endpoints(git, end).map(|(head, _)| (None, Some(head))),
        }
    }
}

#[derive(Debug)]
pub struct ChangedFile {
    /// `None` for a new file.
    pub before: Option<String>,
    /// `None` for a deleted file.
    pub after: Option<String>,
}

impl ChangedFile {
    pub fn path(&self) -> &str {
        self.after.as_deref().or(self.before.as_deref()).unwrap_or_default()
    }
}

pub struct Change {
    pub before: Project,
    pub files: Vec<ChangedFile>,
    /// Newest first. Edits that are not committed yet have none.
    pub commits: Vec<Commit>,
    /// The commit that the change starts from, unless it is a repository's first.
    pub base: Option<String>,
    pub git: Git,
    pub(crate) earlier: OnceLock<Vec<Commit>>,
    pub(crate) versions: Mutex<FxHashMap<String, Option<Arc<str>>>>,
}

impl Change {
    /// The history before the change, newest first, without the commits' paths.
    pub fn earlier_commits(&self) -> &[Commit] {
        self.earlier.get_or_init(|| self.base.as_deref().map(|base| self.git.messages(base)).unwrap_or_default())
    }

    /// A file's text at a revision, asked of git only once.
    pub fn text_at(&self, revision: &str, path: &str) -> Option<Arc<str>> {
        let mut versions = self.versions.lock().ok()?;
        versions
            .entry(format!("{revision}:{path}"))
            .or_insert_with(|| self.git.text_at(revision, path).map(Arc::from))
            .clone()
    }

    /// The working suppression comments that the change adds, each with its rule and its reason.
    pub fn new_suppressions<'p>(&self, after: &'p Project) -> Vec<(Place, &'p str, &'p str)> {
        let earlier = self.files.iter().filter_map(|file| self.before.file_at(file.before.as_deref()?));
        let mut known: Vec<_> = earlier.flat_map(|file| &file.facts().directives).collect();
        let mut added = Vec::new();
        for file in self.files.iter().filter_map(|file| after.file_at(file.after.as_deref()?)) {
            for new in file.facts().directives.iter().filter(|directive| !directive.reason.is_empty()) {
                match known.iter().position(|old| (&old.rule, &old.reason) == (&new.rule, &new.reason)) {
                    Some(at) => drop(known.swap_remove(at)),
                    None => added.push((file.place(new.span), new.rule.as_str(), new.reason.as_str())),
                }
            }
        }
        added
    }

    pub fn touches(&self, path: &str) -> bool {
        self.files.iter().any(|file| file.after.as_deref() == Some(path) || file.before.as_deref() == Some(path))
    }

    pub fn commits_touching<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a Commit> {
        self.commits.iter().filter(move |commit| commit.paths.iter().any(|touched| touched == path))
    }
}

/// A change before either side is parsed.
pub(crate) struct Sides {
    pub(crate) before: Arc<dyn Source>,
    pub(crate) after: Arc<dyn Source>,
    pub(crate) files: Vec<ChangedFile>,
    pub(crate) commits: Vec<Commit>,
    pub(crate) base: Option<String>,
    /// The commit that the change ends at, unless it ends in the index or the working tree.
    pub(crate) head: Option<String>,
    pub(crate) git: Git,
}

impl Sides {
    pub(crate) fn open(workspace: &Workspace, range: &Range) -> Result<Self> {
        let advice = "run it inside a clone, or leave the option out to scan the files as they are";
        let git =
            workspace.git.clone().with_context(|| format!("there is no git repository to compare with; {advice}"))?;
        let (base, head) = range.endpoints(&git)?;
        let start = match &base {
            Some(commit) => commit.clone(),
            None => git.run(&["hash-object", "-t", "tree", "--stdin"])?.trim().to_owned(),
        };
        let before: Arc<dyn Source> = Arc::new(GitObjects::of_commit(workspace, &git, &start)?);
        let (after, compared): (Arc<dyn Source>, _) = match (range, &head) {
            (Range::Staged, _) => (Arc::new(GitObjects::of_index(workspace, &git)?), vec!["--cached", &start]),
            (_, Some(head)) => (Arc::new(GitObjects::of_commit(workspace, &git, head)?), vec![&start, head]),
            (_, None) => (workspace.work_tree(), vec![start.as_str()]),
        };
        let mut files = changed_files(&git, &compared)?;
        if matches!((range, &head), (Range::Revisions(_), None)) {
            add_untracked(&git, &*before, &*after, &mut files)?;
        }
        files.retain_mut(|file| {
            // A move into or out of a folder that is not read is a deletion or an addition.
            let is_move = file.before != file.after;
            file.before.take_if(|path| !before.listing().contains(path));
            file.after.take_if(|path| !after.listing().contains(path));
            file.after.is_some() || file.before.is_some() && is_move
        });
        files.sort_by(|a, b| a.path().cmp(b.path()));
        require_contents(&git, &*before, &files)?;
        let commits = match range {
            Range::Staged => Vec::new(),
            Range::UpTo(_) => git.log(&[head.as_deref().unwrap_or("HEAD"), "--"]),
            Range::Revisions(_) => git.log(&[&format!("{start}..{}", head.as_deref().unwrap_or("HEAD")), "--"]),
        };
        Ok(Self { before, after, files, commits, base, head, git })
    }
}

/// A partial clone lacks the files of older commits, and a test that cannot be read would seem never to have run.
fn require_contents(git: &Git, before: &dyn Source, files: &[ChangedFile]) -> Result<()> {
    let entries = files.iter().filter_map(|file| before.listing().get(file.before.as_deref()?));
    // git lists no size for a file that it lacks.
    let mut missing = entries.filter(|entry| entry.size == 0 && before.read(entry).is_err());
    if let Some(entry) = missing.next().filter(|_| git.is_partial()) {
        bail!(
            "this is a partial clone that lacks the earlier version of `{}`; run `git fetch --refetch --no-filter`, or clone without `--filter`",
            entry.path
        );
    }
    Ok(())
}

fn endpoints(git: &Git, written: &str) -> Result<(String, Option<String>)> {
    let commit = |revision: &str| {
        let revision = if revision.is_empty() { "HEAD" } else { revision };
        let advice = "check its spelling, or fetch it (in CI a branch is usually `origin/NAME`)";
        git.resolve(revision).with_context(|| format!("git knows no revision `{revision}`; {advice}"))
    };
    if written.is_empty() {
        bail!("the range is empty; give `A..B`, `A...B` or one revision");
    }
    let Some((left, right)) = written.split_once("..") else { return Ok((commit(written)?, None)) };
    let (left, head) = (commit(left)?, commit(right.strip_prefix('.').unwrap_or(right))?);
    if !right.starts_with('.') {
        return Ok((left, Some(head)));
    }
    let base = git.run(&["merge-base", &left, &head]).ok();
    let base =
        base.with_context(|| format!("the two sides of `{written}` share no history; compare them with two dots"))?;
    Ok((base.trim().to_owned(), Some(head)))
}

fn changed_files(git: &Git, compared: &[&str]) -> Result<Vec<ChangedFile>> {
    let options = ["diff", "--no-ext-diff", "--no-textconv", "--relative", "--name-status", "-l0", "-z"];
    let list = |renames| git.run(&[&options, [renames].as_slice(), compared, &["--"]].concat());
    // Edited renames are found by reading the files, and a clone may lack the large ones.
    let listed = list("--find-renames").or_else(|_| list("--find-renames=100%"))?;
    let mut fields = listed.split('\0').map(str::to_owned);
    let mut files = Vec::new();
    while let (Some(status), Some(path)) = (fields.next(), fields.next()) {
        files.push(match status.chars().next() {
            Some('A') => ChangedFile { before: None, after: Some(path) },
            Some('D') => ChangedFile { before: Some(path), after: None },
            Some('R') => ChangedFile { before: Some(path), after: fields.next() },
            _ => ChangedFile { before: Some(path.clone()), after: Some(path) },
        });
    }
    Ok(files)
}

/// git pairs no untracked file with a deleted one, so a file moved without `git mv` is recognised here.
fn add_untracked(git: &Git, before: &dyn Source, after: &dyn Source, files: &mut Vec<ChangedFile>) -> Result<()> {
    let lines = |text: String| -> FxHashSet<String> { text.lines().map(|line| line.trim().to_owned()).collect() };
    let deleted = files.iter().enumerate().filter(|(_, file)| file.after.is_none());
    let mut deleted: Vec<_> = deleted.filter_map(|(at, file)| Some((at, lines(before.text(file.path())?)))).collect();
    for path in git.run(&["ls-files", "--others", "--exclude-standard", "-z"])?.split_terminator('\0') {
        // `git rm --cached` leaves a file both deleted and untracked.
        if let Some(file) = files.iter_mut().find(|file| file.after.is_none() && file.path() == path) {
            file.after = Some(path.to_owned());
            deleted.retain(|(at, _)| files[*at].after.is_none());
            continue;
        }
        let new = if deleted.is_empty() { None } else { after.text(path).map(lines) }.unwrap_or_default();
        let mostly_same =
            |(_, old): &(usize, FxHashSet<String>)| old.intersection(&new).count() * 2 > old.len().max(new.len());
        match deleted.iter().position(mostly_same) {
            Some(found) => files[deleted.remove(found).0].after = Some(path.to_owned()),
            None => files.push(ChangedFile { before: None, after: Some(path.to_owned()) }),
        }
    }
    Ok(())
}

impl std::fmt::Display for Range {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Revisions(written) | Self::UpTo(written) => written,
            Self::Staged => "staged changes",
        })
    }
}
