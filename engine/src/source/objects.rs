//! The files of a commit or of the index, read from git's objects with nothing checked out.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::Mutex;

use anyhow::{Context, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use super::skipping::Skipper;
use super::{Entry, Listing, Skipped, Source};
use crate::git::Git;
use crate::{Workspace, paths};

pub(crate) struct GitObjects {
    listing: Listing,
    reader: Mutex<BatchReader>,
}

impl GitObjects {
    pub(crate) fn of_commit(workspace: &Workspace, git: &Git, commit: &str) -> Result<Self> {
        let listed = git.run(&["ls-tree", "-r", "-l", "-z", commit])?;
        let entries = records(&listed).filter_map(|(fields, path)| match fields.as_slice() {
            [mode, "blob", object, size] => Some(entry(path, mode, object, size.parse().unwrap_or(0))),
            _ => None,
        });
        Self::new(workspace, git, entries.collect())
    }

    pub(crate) fn of_index(workspace: &Workspace, git: &Git) -> Result<Self> {
        let listed = git.run(&["ls-files", "--stage", "-z"])?;
        let entries = records(&listed).filter_map(|(fields, path)| match fields.as_slice() {
            [mode, object, "0"] if *mode != "160000" => Some(entry(path, mode, object, 0)),
            _ => None,
        });
        let mut objects = Self::new(workspace, git, entries.collect())?;
        let mut sizes = BatchReader::start(git, "--batch-check")?;
        for entry in &mut objects.listing.files {
            entry.size = sizes.ask(entry).unwrap_or(0);
        }
        Ok(objects)
    }

    fn new(workspace: &Workspace, git: &Git, entries: Vec<Entry>) -> Result<Self> {
        let skipper = Skipper::new(workspace);
        let known: FxHashSet<String> = entries.iter().map(|entry| entry.path.clone()).collect();
        let mut folders: FxHashMap<String, Option<&str>> = FxHashMap::default();
        let mut listing = Listing::default();
        for entry in entries {
            let mut judge = |folder: &str| {
                let reason = || skipper.folder_reason(folder, |path| known.contains(path));
                Some((folder.to_owned(), (*folders.entry(folder.to_owned()).or_insert_with(reason))?))
            };
            let outermost =
                paths::ancestors(&entry.path).filter(|folder| !folder.is_empty()).filter_map(&mut judge).last();
            match outermost.or_else(|| Some((entry.path.clone(), skipper.file_reason(&entry.path)?))) {
                Some((path, reason)) => listing.skipped.push(Skipped { path, reason: reason.to_owned() }),
                None => listing.files.push(entry),
            }
        }
        Ok(Self { listing: listing.sorted(), reader: Mutex::new(BatchReader::start(git, "--batch")?) })
    }
}

fn records(listed: &str) -> impl Iterator<Item = (Vec<&str>, &str)> {
    listed
        .split('\0')
        .filter_map(|record| record.split_once('\t'))
        .map(|(fields, path)| (fields.split_whitespace().collect(), path))
}

fn entry(path: &str, mode: &str, object: &str, size: u64) -> Entry {
    let stamp = Some(xxhash_rust::xxh3::xxh3_64(object.as_bytes()));
    Entry { path: path.to_owned(), size, is_regular: mode.starts_with("100"), object: Some(object.to_owned()), stamp }
}

struct BatchReader {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl BatchReader {
    fn start(git: &Git, mode: &str) -> Result<Self> {
        let mut command = git.command(&["cat-file", mode])?;
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let output = BufReader::new(child.stdout.take().context("git has no output")?);
        Ok(Self { child, output })
    }

    /// Asks for one object and returns the size that git's header line gives.
    fn ask(&mut self, entry: &Entry) -> io::Result<u64> {
        let input = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        input.write_all(format!("{}\n", entry.object.as_deref().unwrap_or_default()).as_bytes())?;
        let mut header = String::new();
        self.output.read_line(&mut header)?;
        header.split_whitespace().nth(2).and_then(|size| size.parse().ok()).ok_or(io::ErrorKind::NotFound.into())
    }
}

impl Drop for BatchReader {
    fn drop(&mut self) {
        // `wait` closes git's input, which ends it.
        let _ = self.child.wait();
    }
}

impl Source for GitObjects {
    fn listing(&self) -> &Listing {
        &self.listing
    }

    fn read(&self, entry: &Entry) -> io::Result<Vec<u8>> {
        let mut reader = self.reader.lock().map_err(|_| io::ErrorKind::BrokenPipe)?;
        let mut bytes = vec![0; reader.ask(entry)? as usize + 1];
        reader.output.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}
