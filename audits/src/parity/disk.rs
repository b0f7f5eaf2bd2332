//! The files of one checkout, by paths from its root. No link is followed out of it.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use auditscan_engine::source::read_project_file;
use auditscan_engine::{code, paths, store};

use super::files::document::Document;

#[derive(Clone)]
pub(super) struct Disk {
    pub(super) root: PathBuf,
}

impl Disk {
    pub(super) fn locate(&self, path: &str) -> Result<PathBuf> {
        store::inside(&self.root, path)
    }

    /// `None` for anything but a regular file.
    pub(super) fn size(&self, path: &str) -> Option<u64> {
        self.locate(path).ok()?.metadata().ok().filter(fs::Metadata::is_file).map(|file| file.len())
    }

    /// The paths of what a folder holds, sorted.
    pub(super) fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.locate(folder).ok().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten();
        let mut found: Vec<_> =
            entries.flatten().map(|entry| paths::child(folder, &entry.file_name().to_string_lossy())).collect();
        found.sort();
        found
    }

    /// The path of a folder's entry, in the letter case that it has on disk.
    pub(super) fn named(&self, folder: &str, name: &str) -> String {
        let usual = paths::child(folder, name);
        if self.root.join(&usual).exists() {
            return usual;
        }
        self.list(folder).into_iter().find(|path| path.eq_ignore_ascii_case(&usual)).unwrap_or(usual)
    }

    /// `None` when there is no such file.
    pub(super) fn read(&self, path: &str) -> Result<Option<Document>> {
        if self.root.join(path).symlink_metadata().is_err() {
            return Ok(None);
        }
        Ok(Some(Document::new(path, read_project_file(&self.root, path)?)))
    }

    pub(super) fn create_folder(&self, path: &str) -> Result<PathBuf> {
        let folder = self.locate(path)?;
        fs::create_dir_all(&folder).with_context(|| format!("cannot create the folder {}", code(path)))?;
        Ok(folder)
    }

    pub(super) fn write(&self, path: &str, content: impl AsRef<[u8]>) -> Result<()> {
        self.create_folder(paths::parent(path))?;
        let file = self.locate(path)?;
        if file.is_file() && fs::read(&file).is_ok_and(|old| old == content.as_ref()) {
            return Ok(());
        }
        // Writing through a link keeps it a link.
        store::replace(&file.canonicalize().unwrap_or(file), content)
    }

    pub(super) fn save(&self, document: &Document) -> Result<()> {
        self.write(&document.path, &document.text)
    }

    pub(super) fn rename(&self, from: &str, to: &str) -> Result<()> {
        self.create_folder(paths::parent(to))?;
        fs::rename(self.locate(from)?, self.locate(to)?)
            .with_context(|| format!("cannot move {} to {}", code(from), code(to)))
    }
}
