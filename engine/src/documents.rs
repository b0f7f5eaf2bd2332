//! What rules learn from files that are no code, kept in the cache as summaries of code are.

use std::hash::Hash;

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Project, cache};

impl Project {
    /// What `read` makes of each chosen file's text, in the order of their paths. `name` tells this reader from all
    /// others, and `given` must hold all that it sees beside the text and the vocabulary.
    #[doc(hidden)]
    pub fn read_documents<T: Serialize + DeserializeOwned + Send>(
        &self,
        (name, given): (&str, impl Hash),
        is_chosen: impl Fn(&str) -> bool,
        read: impl Fn(&str) -> T + Sync,
    ) -> Vec<(&str, T)> {
        let entries: Vec<_> = self.source.listing().files.iter().filter(|entry| is_chosen(&entry.path)).collect();
        let pack = self.shelf.as_ref().filter(|_| !entries.is_empty()).map(|shelf| shelf.open(name));
        let given = cache::digest(given);
        let answers = entries.par_iter().filter_map(|entry| {
            let path = entry.path.as_str();
            let Some(pack) = &pack else { return Some(((path, read(&self.text(path)?)), None)) };
            let (key, text) = match entry.stamp.filter(|_| entry.is_regular) {
                Some(stamp) => (pack.stamp_key((path, given), stamp), None),
                None => self.text(path).map(|text| (pack.key(given, text.as_bytes()), Some(text)))?,
            };
            if let Some(known) = pack.get(key).and_then(|bytes| postcard::from_bytes(bytes).ok()) {
                return Some(((path, known), Some((key, None))));
            }
            let answer = read(&text.or_else(|| self.text(path))?);
            let record = (key, postcard::to_stdvec(&answer).ok());
            Some(((path, answer), Some(record)))
        });
        let (answers, records): (Vec<_>, Vec<_>) = answers.unzip();
        if let Some(pack) = pack {
            pack.save(&records.into_iter().flatten().collect::<Vec<_>>(), entries.len());
        }
        answers
    }
}
