//! What git ignores. No ignore file is read through a link, and none that is a pipe is waited on.

use std::fs::DirEntry;
use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{decode, read_regular};
use crate::git::Git;
use crate::store;

/// The rules that bear on one folder's entries, nearest last. The user's global ignore file is left out: two machines
/// must see the same files.
#[derive(Clone, Default)]
pub(super) struct Ignores(Vec<Arc<Gitignore>>);

impl Ignores {
    /// Outside a repository, no folder above this one counts.
    pub(super) fn at(folder: &Path, git: Option<&Git>) -> Self {
        let is_top = |folder: &&Path| folder.join(".git").exists();
        let top = git.and_then(|_| folder.ancestors().find(is_top)).unwrap_or(folder);
        // A linked worktree shares the main checkout's `info/exclude`, which git must find.
        let linked = git.filter(|git| git.top() == top && top.join(".git").is_file());
        let shared = linked.and_then(|git| {
            Some(git.folder.join(git.run(&["rev-parse", "--git-path", "info/exclude"]).ok()?.trim_end()))
        });
        let start = shared.map_or_else(|| Self::of_clone(top), |file| Self::default().with(top, &file));
        let way: Vec<&Path> = folder.ancestors().take_while(|above| above.starts_with(top)).collect();
        way.iter().rev().fold(start, |ignores, folder| ignores.with(folder, &folder.join(".gitignore")))
    }

    /// The rules for a folder just below, which holds entries with these names.
    pub(super) fn inside<'a>(&self, folder: &Path, names: impl Iterator<Item = &'a str> + Clone) -> Self {
        let holds = |wanted: &str| names.clone().any(|name| name.eq_ignore_ascii_case(wanted));
        let ignores = if holds(".git") && folder.join(".git").exists() { Self::of_clone(folder) } else { self.clone() };
        if holds(".gitignore") { ignores.with(folder, &folder.join(".gitignore")) } else { ignores }
    }

    pub(super) fn covers(&self, entry: &DirEntry, is_folder: bool) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let path = entry.path();
        let mut verdicts = self.0.iter().rev().map(|rules| rules.matched(&path, is_folder));
        verdicts.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }

    fn of_clone(top: &Path) -> Self {
        store::inside(top, ".git/info/exclude").map(|file| Self::default().with(top, &file)).unwrap_or_default()
    }

    fn with(mut self, folder: &Path, file: &Path) -> Self {
        self.0.extend(read(folder, file));
        self
    }
}

/// Like git, this follows no link and passes over a line that is no pattern.
fn read(folder: &Path, file: &Path) -> Option<Arc<Gitignore>> {
    let bytes = read_regular(file, 0).ok()?;
    let text = decode(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes).into_owned());
    let mut builder = GitignoreBuilder::new(folder);
    for line in text.lines() {
        let _ = builder.add_line(None, line);
    }
    builder.build().ok().map(Arc::new)
}
