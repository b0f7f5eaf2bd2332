//! Every byte of the audited project comes through a [`Source`]: the working tree, a commit or the index.

mod held;
mod objects;
mod skipping;
mod work_tree;

use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

pub(crate) use held::HeldTexts;
pub(crate) use objects::GitObjects;
pub(crate) use work_tree::WorkTree;

use crate::MAX_FILE_BYTES;

pub trait Source: Send + Sync {
    fn listing(&self) -> &Listing;

    /// The bytes of a regular file of the listing.
    fn read(&self, entry: &Entry) -> io::Result<Vec<u8>>;

    /// A listed file's text; `None` when it is missing, too large or no text.
    fn text(&self, path: &str) -> Option<String> {
        let entry = self.listing().get(path).filter(|entry| entry.is_regular && entry.size <= MAX_FILE_BYTES)?;
        decode(&self.read(entry).ok()?)
    }
}

#[derive(Debug)]
pub struct Entry {
    pub path: String,
    pub size: u64,
    /// False for a link, pipe or device, none of which is ever opened.
    pub(crate) is_regular: bool,
    /// The git blob that holds it.
    pub(crate) object: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

#[derive(Debug, Default)]
pub struct Listing {
    /// Sorted by path.
    pub files: Vec<Entry>,
    pub skipped: Vec<Skipped>,
}

impl Listing {
    fn sorted(mut self) -> Self {
        self.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        self.files.dedup_by(|a, b| a.path == b.path);
        self.skipped.sort();
        self.skipped.dedup();
        self
    }

    pub fn get(&self, path: &str) -> Option<&Entry> {
        self.files.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok().map(|at| &self.files[at])
    }

    pub fn contains(&self, path: &str) -> bool {
        self.get(path).is_some()
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|entry| entry.path.as_str())
    }

    /// The paths of the files that have this name, in any folder.
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.paths().filter(move |path| crate::paths::file_name(path) == name)
    }

    /// The files at any depth below a folder.
    pub fn below(&self, folder: &str) -> &[Entry] {
        let prefix = crate::paths::child(folder, "");
        let rest = &self.files[self.files.partition_point(|entry| entry.path < prefix)..];
        &rest[..rest.partition_point(|entry| entry.path.starts_with(&prefix))]
    }
}

/// UTF-8, or what a byte-order mark announces. The mark itself is dropped.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
    // Where every line ends in a bare CR, a parser would take the first comment for the whole file.
    (!had_errors).then(|| if text.contains('\n') { text.into_owned() } else { text.replace('\r', "\n") })
}

/// Reads a file that the user named, such as a config or a baseline.
pub fn read_text_file(file: &Path) -> Result<String> {
    let bytes = std::fs::read(file).with_context(|| format!("`{}`", file.display()))?;
    decode(&bytes).with_context(|| format!("`{}` is not UTF-8; save it as UTF-8", file.display()))
}
