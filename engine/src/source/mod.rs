//! Every byte of the audited project comes through a [`Source`]: the working tree, a commit or the index.

mod folder;
mod held;
mod ignores;
mod objects;
mod pipes;
mod skipping;
mod unsaved;
mod work_tree;
mod yaml;

use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

pub(crate) use held::HeldTexts;
pub(crate) use objects::GitObjects;
pub(crate) use pipes::pipe_in_gits_way;
pub(crate) use unsaved::Unsaved;
pub(crate) use work_tree::WorkTree;
pub use yaml::yaml;

use crate::{MAX_FILE_BYTES, code, store};

/// For the files that auditscan keeps in a project, such as a baseline, which grow with it.
const MAX_STORED_BYTES: u64 = 64 << 20;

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

#[derive(Clone, Debug)]
pub struct Entry {
    pub path: String,
    pub size: u64,
    /// False for a link, pipe or device, none of which is ever opened.
    pub(crate) is_regular: bool,
    /// The git blob that holds it.
    pub(crate) object: Option<String>,
    /// A digest that is sure to change when the content does, and that takes no reading.
    pub(crate) stamp: Option<u64>,
}

impl Entry {
    fn regular(path: &str, size: u64) -> Self {
        Self { path: path.to_owned(), size, is_regular: true, object: None, stamp: None }
    }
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
        self.paths().filter(move |path| path.ends_with(name) && crate::paths::file_name(path) == name)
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

/// Reads a file that a project chose, or that lies at a known place in it: never one outside, a pipe or a giant.
pub fn read_project_file(root: &Path, path: &str) -> Result<String> {
    let file = store::inside(root, path)?;
    let found = file.metadata().with_context(|| code(path))?;
    ensure!(found.is_file(), "{} is not a regular file", code(path));
    ensure!(found.len() <= MAX_STORED_BYTES, "{} is too large: over {} MiB", code(path), MAX_STORED_BYTES >> 20);
    read_text_file(&file)
}

/// At most one byte more than [`MAX_FILE_BYTES`]. What has become a link or a pipe since the walk is not read.
fn read_regular(file: &Path, expected_size: u64) -> io::Result<Vec<u8>> {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW | libc::O_NONBLOCK);
    #[cfg(not(unix))]
    if file.is_symlink() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let mut bytes = Vec::with_capacity(expected_size.min(MAX_FILE_BYTES) as usize + 1);
    options.read(true).open(file)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    // A pipe with no writer reads as empty.
    if bytes.is_empty() && !file.symlink_metadata()?.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    Ok(bytes)
}
