//! The files on disk.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use ignore::WalkBuilder;
use rustc_hash::FxHashSet;

use super::ignores::Ignores;
use super::skipping::Skipper;
use super::{Entry, Listing, Skipped, Source, read_regular};
use crate::{Workspace, paths};

pub(crate) struct WorkTree {
    root: PathBuf,
    listing: Listing,
}

impl WorkTree {
    pub(crate) fn walk(workspace: &Workspace) -> Self {
        let (mut listing, mut ignored) = (Listing::default(), FxHashSet::default());
        if !workspace.is_bare_folder {
            ignored.extend(walk_from("", workspace, &mut listing));
        }

        // A path that the user names is scanned even when git ignores it.
        for named in &workspace.scope {
            if !listing.paths().any(|path| paths::is_within(path, named)) {
                ignored.extend(walk_from(named, workspace, &mut listing));
            }
        }
        listing.files.extend(tracked_though_ignored(workspace, &ignored));
        Self { root: workspace.root.clone(), listing: listing.sorted() }
    }
}

/// An ignore rule does not bind a file that is committed, and a broad one such as `lib/` often covers real source.
fn tracked_though_ignored(workspace: &Workspace, ignored: &FxHashSet<String>) -> Vec<Entry> {
    let git = workspace.git.as_ref().filter(|_| !ignored.is_empty());
    let listed = git.and_then(|git| git.run(&["ls-files", "-z", "--cached"]).ok()).unwrap_or_default();
    let skipper = Skipper::new(workspace);
    let on_disk = |path: &str| workspace.root.join(path).symlink_metadata().ok();
    let is_walked = |folder: &str| {
        let is_kept = || skipper.folder_reason(folder, |other| on_disk(other).is_some()).is_none();
        folder.is_empty() || is_kept() && on_disk(folder).is_some_and(|found| found.is_dir())
    };
    let kept = listed
        .split_terminator('\0')
        .filter(|path| paths::ancestors(path).chain([*path]).any(|part| ignored.contains(part)))
        .filter(|path| path.split('/').all(|part| part != ".."))
        .filter(|path| skipper.file_reason(path).is_none() && paths::ancestors(path).all(is_walked));
    let entry = |path: &str| {
        let file = on_disk(path).filter(|found| found.is_file())?;
        Some(Entry::regular(path, file.len()))
    };
    kept.filter_map(entry).collect()
}

fn relative(root: &Path, path: &Path) -> String {
    // Taking paths apart is slow, and most need none of it.
    let plain = path.to_str().zip(root.to_str()).and_then(|(path, root)| path.strip_prefix(root)?.strip_prefix('/'));
    if let Some(plain) = plain.filter(|_| cfg!(unix)) {
        return plain.to_owned();
    }
    paths::from_native(path.strip_prefix(root).unwrap_or(path))
}

/// No program can set the time of a file's last change. A recent one is no use: a second write could share its tick.
#[cfg(unix)]
fn stamp(file: &Metadata, now: SystemTime) -> Option<u64> {
    use std::os::unix::fs::MetadataExt;
    const COARSEST_TICK_SECONDS: i64 = 2;
    let now = now.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs() as i64;
    let parts =
        [file.ctime(), file.ctime_nsec(), file.mtime(), file.mtime_nsec(), file.ino() as i64, file.len() as i64];
    let is_settled = file.ctime().max(file.mtime()) < now - COARSEST_TICK_SECONDS;
    is_settled.then(|| xxhash_rust::xxh3::xxh3_64(parts.map(i64::to_le_bytes).as_flattened()))
}

#[cfg(not(unix))]
fn stamp(_: &Metadata, _: SystemTime) -> Option<u64> {
    None
}

#[derive(Default)]
struct LeftOut {
    skipped: Vec<Skipped>,
    ignored: Vec<String>,
}

/// Returns the files and folders that git ignores.
fn walk_from(start: &str, workspace: &Workspace, listing: &mut Listing) -> Vec<String> {
    let start = if start.is_empty() { workspace.root.clone() } else { workspace.root.join(start) };
    let left_out = Arc::new(Mutex::new(LeftOut::default()));
    let (skipper, ignores) = (Skipper::new(workspace), Ignores::new(workspace, &start));
    let (root, noted) = (workspace.root.clone(), left_out.clone());
    let keeps = move |entry: &ignore::DirEntry| {
        let (path, is_folder) = (relative(&root, entry.path()), entry.file_type().is_some_and(|kind| kind.is_dir()));
        if ignores.covers(entry.path(), is_folder) {
            noted.lock().expect("no walker panics").ignored.push(path);
            return false;
        }
        let reason = if is_folder {
            skipper.folder_reason(&path, |other| root.join(other).exists())
        } else if entry.path_is_symlink() && entry.path().is_dir() {
            Some("a link to a folder, which is never followed")
        } else {
            skipper.file_reason(&path)
        };
        if let Some(reason) = reason {
            noted.lock().expect("no walker panics").skipped.push(Skipped { path, reason: reason.to_owned() });
        }
        reason.is_none() && entry.file_name() != ".git"
    };
    let now = SystemTime::now();
    for found in WalkBuilder::new(start).standard_filters(false).filter_entry(keeps).build() {
        match found {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {}
            Ok(entry) => {
                let found = entry.metadata().ok();
                listing.files.push(Entry {
                    path: relative(&workspace.root, entry.path()),
                    size: found.as_ref().map_or(0, Metadata::len),
                    is_regular: entry.file_type().is_some_and(|kind| kind.is_file()),
                    object: None,
                    stamp: found.and_then(|found| stamp(&found, now)),
                });
            }
            Err(ignore::Error::WithPath { path, err }) if err.is_io() => {
                let cause = err.io_error().map(|error| error.kind().to_string()).unwrap_or_default();
                listing
                    .skipped
                    .push(Skipped { path: relative(&workspace.root, &path), reason: format!("unreadable: {cause}") });
            }
            Err(_) => {}
        }
    }
    let LeftOut { skipped, ignored } = std::mem::take(&mut *left_out.lock().expect("no walker panics"));
    listing.skipped.extend(skipped);
    ignored
}

impl Source for WorkTree {
    fn listing(&self) -> &Listing {
        &self.listing
    }

    fn read(&self, entry: &Entry) -> io::Result<Vec<u8>> {
        read_regular(&self.root.join(&entry.path), entry.size)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_file_that_vanishes_or_is_swapped_after_the_walk_is_not_read() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["gone.py", "kept.py", "link.py", "pipe.py"];
        let [gone, kept, link, pipe] = names.map(|name| folder.path().join(name));
        [&gone, &kept, &link, &pipe].into_iter().for_each(|file| fs::write(file, "x = 1\n").unwrap());
        let workspace = Workspace::discover(&[folder.path().into()], None, &crate::Catalogue::new(Vec::new())).unwrap();
        let source = workspace.work_tree();
        [&gone, &link, &pipe].into_iter().for_each(|file| fs::remove_file(file).unwrap());
        std::os::unix::fs::symlink(kept, link).unwrap();
        assert!(std::process::Command::new("mkfifo").arg(pipe).status().unwrap().success());
        assert_eq!(names.map(|name| source.text(name).is_some()), [false, true, false, false]);
    }
}
