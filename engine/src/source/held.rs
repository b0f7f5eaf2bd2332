//! Files that were read already.

use std::collections::BTreeMap;
use std::io;

use super::{Entry, Listing, Source};

pub(crate) struct HeldTexts {
    texts: BTreeMap<String, String>,
    listing: Listing,
}

impl HeldTexts {
    pub(crate) fn new(texts: BTreeMap<String, String>) -> Self {
        let entry = |(path, text): (&String, &String)| Entry::regular(path, text.len() as u64);
        Self { listing: Listing { files: texts.iter().map(entry).collect(), skipped: Vec::new() }, texts }
    }
}

impl Source for HeldTexts {
    fn listing(&self) -> &Listing {
        &self.listing
    }

    fn read(&self, entry: &Entry) -> io::Result<Vec<u8>> {
        Ok(self.texts.get(&entry.path).ok_or(io::ErrorKind::NotFound)?.clone().into_bytes())
    }
}
