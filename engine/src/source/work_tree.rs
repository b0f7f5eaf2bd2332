//! The files on disk.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use ignore::WalkBuilder;

use super::skipping::Skipper;
use super::{Entry, Listing, Skipped, Source};
use crate::{MAX_FILE_BYTES, Workspace, paths};

pub(crate) struct WorkTree {
    root: PathBuf,
    listing: Listing,
}

impl WorkTree {
    pub(crate) fn walk(workspace: &Workspace) -> Self {
        let mut listing = Listing::default();
        if !workspace.is_bare_folder {
            walk_from("", workspace, &mut listing);
        }

        // A path that the user names is scanned even when git ignores it.
        for named in &workspace.scope {
            if !listing.paths().any(|path| paths::is_within(path, named)) {
                walk_from(named, workspace, &mut listing);
            }
        }
        listing.files.extend(tracked_though_ignored(workspace));
        Self { root: workspace.root.clone(), listing: listing.sorted() }
    }
}

/// An ignore rule does not bind a file that is committed, and a broad one such as `lib/` often covers real source.
fn tracked_though_ignored(workspace: &Workspace) -> Vec<Entry> {
    let arguments = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
    let listed = workspace.git.as_ref().and_then(|git| git.run(&arguments).ok()).unwrap_or_default();
    let skipper = Skipper::new(workspace);
    let on_disk = |path: &str| workspace.root.join(path).symlink_metadata().ok();
    let is_walked = |folder: &str| {
        let is_kept = || skipper.folder_reason(folder, |other| on_disk(other).is_some()).is_none();
        folder.is_empty() || is_kept() && on_disk(folder).is_some_and(|found| found.is_dir())
    };
    let kept = listed
        .split_terminator('\0')
        .filter(|path| skipper.file_reason(path).is_none() && paths::ancestors(path).all(is_walked));
    let entry = |path: &str| {
        let file = on_disk(path).filter(|found| found.is_file())?;
        Some(Entry { path: path.to_owned(), size: file.len(), is_regular: true, object: None })
    };
    kept.filter_map(entry).collect()
}

fn relative(root: &Path, path: &Path) -> String {
    paths::from_native(path.strip_prefix(root).unwrap_or(path))
}

fn walk_from(start: &str, workspace: &Workspace, listing: &mut Listing) {
    let in_repository = workspace.git.is_some();
    let skipped = Arc::new(Mutex::new(Vec::new()));
    let (skipper, root, noted) = (Skipper::new(workspace), workspace.root.clone(), skipped.clone());
    let keeps = move |entry: &ignore::DirEntry| {
        let path = relative(&root, entry.path());
        let reason = if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            skipper.folder_reason(&path, |other| root.join(other).exists())
        } else if entry.path_is_symlink() && entry.path().is_dir() {
            Some("a link to a folder, which is never followed")
        } else {
            skipper.file_reason(&path)
        };
        if let Some(reason) = reason {
            noted.lock().expect("no walker panics").push(Skipped { path, reason: reason.to_owned() });
        }
        reason.is_none() && entry.file_name() != ".git"
    };
    let start = if start.is_empty() { workspace.root.clone() } else { workspace.root.join(start) };
    // The user's global ignore file is left out: two machines must see the same files.
    let mut walker = WalkBuilder::new(start);
    walker.hidden(false).ignore(false).git_global(false).require_git(in_repository).parents(in_repository);
    for found in walker.filter_entry(keeps).build() {
        match found {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {}
            Ok(entry) => listing.files.push(Entry {
                path: relative(&workspace.root, entry.path()),
                size: entry.metadata().map_or(0, |metadata| metadata.len()),
                is_regular: entry.file_type().is_some_and(|kind| kind.is_file()),
                object: None,
            }),
            Err(ignore::Error::WithPath { path, err }) if err.is_io() => {
                let cause = err.io_error().map(|error| error.kind().to_string()).unwrap_or_default();
                listing
                    .skipped
                    .push(Skipped { path: relative(&workspace.root, &path), reason: format!("unreadable: {cause}") });
            }
            Err(_) => {}
        }
    }
    listing.skipped.append(&mut skipped.lock().expect("no walker panics"));
}

impl Source for WorkTree {
    fn listing(&self) -> &Listing {
        &self.listing
    }

    fn read(&self, entry: &Entry) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(entry.size as usize + 1);
        std::fs::File::open(self.root.join(&entry.path))?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
