//! What git ignores. The walker could read the ignore files itself, but it would follow a link and wait on a pipe.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use super::{decode, read_regular};
use crate::{Workspace, store};

/// The user's global ignore file is left out: two machines must see the same files.
pub(super) struct Ignores {
    /// Outside a repository, no folder above this one counts.
    outermost: Option<PathBuf>,
    /// The rules that bear on each folder's entries, nearest last.
    folders: Mutex<FxHashMap<OsString, Vec<Arc<Gitignore>>>>,
    /// A linked worktree shares the main checkout's `info/exclude`, which git must find.
    shared: Option<(PathBuf, PathBuf)>,
}

impl Ignores {
    pub(super) fn new(workspace: &Workspace, start: &Path) -> Self {
        let shared = workspace.git.as_ref().and_then(|git| {
            let top = workspace.root.ancestors().find(|folder| folder.join(".git").exists())?;
            let found = top.join(".git").is_file().then(|| git.run(&["rev-parse", "--git-path", "info/exclude"]))?;
            Some((top.to_owned(), workspace.root.join(found.ok()?.trim_end())))
        });
        Self { outermost: workspace.git.is_none().then(|| start.to_owned()), folders: Mutex::default(), shared }
    }

    pub(super) fn covers(&self, path: &Path, is_folder: bool) -> bool {
        let mut folders = self.folders.lock().expect("no walker panics");
        let rules = self.rules_in(path.parent().unwrap_or(path), &mut folders).iter().rev();
        rules
            .map(|rules| rules.matched(path, is_folder))
            .find(|found| !found.is_none())
            .is_some_and(|it| it.is_ignore())
    }

    fn rules_in<'f>(
        &self,
        folder: &Path,
        known: &'f mut FxHashMap<OsString, Vec<Arc<Gitignore>>>,
    ) -> &'f [Arc<Gitignore>] {
        if !known.contains_key(folder.as_os_str()) {
            let mut rules = match folder.parent() {
                _ if folder.join(".git").exists() => Vec::from_iter(self.exclusions_of_clone(folder)),
                Some(parent) if self.outermost.as_deref() != Some(folder) => self.rules_in(parent, known).to_vec(),
                _ => Vec::new(),
            };
            rules.extend(read(folder, &folder.join(".gitignore")));
            known.insert(folder.into(), rules);
        }
        &known[folder.as_os_str()]
    }

    fn exclusions_of_clone(&self, top: &Path) -> Option<Arc<Gitignore>> {
        let shared = self.shared.as_ref().filter(|(own, _)| own == top).map(|(_, file)| file.clone());
        read(top, &shared.or_else(|| store::inside(top, ".git/info/exclude").ok())?)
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
