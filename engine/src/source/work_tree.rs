//! The files on disk.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::folder::Folder;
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

/// What one folder holds.
#[derive(Default)]
struct Contents {
    listing: Listing,
    ignored: Vec<String>,
    folders: Vec<Folder>,
}

/// Returns the files and folders that git ignores.
fn walk_from(start: &str, workspace: &Workspace, listing: &mut Listing) -> Vec<String> {
    let (skipper, now) = (Skipper::new(workspace), SystemTime::now());
    if let Some(file) = workspace.root.join(start).symlink_metadata().ok().filter(|found| !found.is_dir()) {
        listing.files.push(entry(start.to_owned(), file.is_file(), Some(file), now));
        return Vec::new();
    }
    let (mut level, mut ignored) = (vec![Folder::start(&workspace.root, start, workspace.git.as_ref())], Vec::new());
    while !level.is_empty() {
        let visit = |folder| contents(folder, &workspace.root, &skipper, now);
        for found in std::mem::take(&mut level).into_par_iter().map(visit).collect::<Vec<_>>() {
            listing.files.extend(found.listing.files);
            listing.skipped.extend(found.listing.skipped);
            ignored.extend(found.ignored);
            level.extend(found.folders);
        }
    }
    ignored
}

fn contents(mut folder: Folder, root: &Path, skipper: &Skipper, now: SystemTime) -> Contents {
    let mut contents = Contents::default();
    let Listing { files, skipped } = &mut contents.listing;
    let entries = folder.open().unwrap_or_else(|error| {
        skipped.push(Skipped { path: folder.path.clone(), reason: format!("unreadable: {}", error.kind()) });
        Vec::new()
    });
    for found in entries {
        if folder.ignores(&found) {
            contents.ignored.push(found.path);
            continue;
        }
        let reason = if found.kind.is_dir() {
            skipper.folder_reason(&found.path, |other| root.join(other).exists())
        } else if found.kind.is_symlink() && found.entry.path().is_dir() {
            Some("a link to a folder, which is never followed")
        } else {
            skipper.file_reason(&found.path)
        };
        match reason {
            Some(reason) => skipped.push(Skipped { path: found.path, reason: reason.to_owned() }),
            None if found.name() == ".git" => {}
            None if found.kind.is_dir() => contents.folders.push(folder.below(found)),
            None => files.push(entry(found.path, found.kind.is_file(), found.entry.metadata().ok(), now)),
        }
    }
    contents
}

fn entry(path: String, is_regular: bool, found: Option<Metadata>, now: SystemTime) -> Entry {
    let size = found.as_ref().map_or(0, Metadata::len);
    Entry { path, size, is_regular, object: None, stamp: found.and_then(|found| stamp(&found, now)) }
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
