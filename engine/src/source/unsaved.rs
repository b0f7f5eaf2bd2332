//! An editor's unsaved buffers, laid over the files on disk.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use super::skipping::Skipper;
use super::{Entry, Listing, Source};
use crate::{Workspace, paths};

pub(crate) struct Unsaved {
    disk: Arc<dyn Source>,
    texts: BTreeMap<String, Arc<str>>,
    listing: Listing,
}

impl Unsaved {
    /// A file that the walk left out stays out; one that is not on disk yet is taken in.
    pub(crate) fn over(workspace: &Workspace, mut texts: BTreeMap<String, Arc<str>>) -> Self {
        let (disk, skipper) = (workspace.work_tree(), Skipper::new(workspace));
        let Listing { files, skipped } = disk.listing();
        let is_new = |path: &str| {
            workspace.root.join(path).symlink_metadata().is_err()
                && skipper.file_reason(path).is_none()
                && !skipped.iter().any(|skipped| paths::is_within(path, &skipped.path))
        };
        texts.retain(|path, _| disk.listing().contains(path) || is_new(path));
        let held = texts.iter().map(|(path, text)| Entry::regular(path, text.len() as u64));
        let files = files.iter().filter(|entry| !texts.contains_key(&entry.path)).cloned().chain(held).collect();
        Self { listing: Listing { files, skipped: skipped.clone() }.sorted(), disk, texts }
    }
}

impl Source for Unsaved {
    fn listing(&self) -> &Listing {
        &self.listing
    }

    fn read(&self, entry: &Entry) -> io::Result<Vec<u8>> {
        self.texts.get(&entry.path).map_or_else(|| self.disk.read(entry), |text| Ok(text.as_bytes().to_vec()))
    }
}
