//! One step of a walk: a folder's entries, and which of them git ignores.

use std::fs::{self, DirEntry, FileType};
use std::io;
use std::path::{Path, PathBuf};

use super::ignores::Ignores;
use crate::git::Git;
use crate::paths;

pub(super) struct Folder {
    pub(super) path: String,
    native: PathBuf,
    /// Until it is opened these are the rules of the folder above, unless the walk starts here.
    ignores: Ignores,
    is_start: bool,
}

pub(super) struct Found {
    pub(super) path: String,
    pub(super) entry: DirEntry,
    /// Of the entry itself: no link is followed.
    pub(super) kind: FileType,
}

impl Folder {
    pub(super) fn start(root: &Path, path: &str, git: Option<&Git>) -> Self {
        let native = if path.is_empty() { root.to_owned() } else { root.join(path) };
        Self { path: path.to_owned(), ignores: Ignores::at(&native, git), native, is_start: true }
    }

    pub(super) fn open(&mut self) -> io::Result<Vec<Found>> {
        let describe = |entry: DirEntry| {
            let path = paths::child(&self.path, &entry.file_name().to_string_lossy());
            Some(Found { path, kind: entry.file_type().ok()?, entry })
        };
        let found: Vec<Found> = fs::read_dir(&self.native)?.flatten().filter_map(describe).collect();
        if !self.is_start {
            self.ignores = self.ignores.inside(&self.native, found.iter().map(Found::name));
        }
        Ok(found)
    }

    pub(super) fn ignores(&self, found: &Found) -> bool {
        self.ignores.covers(&found.entry, found.kind.is_dir())
    }

    pub(super) fn below(&self, found: Found) -> Self {
        Self { native: found.entry.path(), path: found.path, ignores: self.ignores.clone(), is_start: false }
    }
}

impl Found {
    pub(super) fn name(&self) -> &str {
        paths::file_name(&self.path)
    }
}
