//! What the per-file step yielded on earlier runs. Whatever goes wrong here costs only time.
//!
//! A pack is one file for one project, build, vocabulary and reader, such as a set of rules: records, newest first, then
//! a checksum. It is replaced whole, so concurrent runs need no lock.

use std::fs::{self, File};
use std::hash::Hash;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_128_with_seed};

use crate::{Workspace, store};

const SUBFOLDER: &str = "summaries-v1";
const MOST_BYTES: u64 = 512 << 20;
const MOST_PACKS: usize = 6000;
/// Room for each file in this many versions, so that both sides of a change, or two branches, stay warm.
const VERSIONS_KEPT: usize = 3;

const RECORDS_A_FILE: usize = 2;

pub(crate) type Key = u128;
/// A key, with its bytes when the cache lacks them.
pub(crate) type Record = (Key, Option<Vec<u8>>);

/// Where the user's cache lives.
pub(crate) fn folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("AUDITSCAN_CACHE_DIR").filter(|folder| !folder.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("auditscan")))
}

pub(crate) fn digest(value: impl Hash) -> u64 {
    let mut digest = Xxh3::new();
    value.hash(&mut digest);
    digest.digest()
}

/// Where one project's packs are.
pub(crate) struct Shelf {
    folder: PathBuf,
    root: PathBuf,
    /// A digest of the build and the vocabulary.
    setting: u64,
}

impl Shelf {
    pub(crate) fn of(workspace: &Workspace) -> Option<Self> {
        let folder = workspace.cache.as_ref()?.join(SUBFOLDER);
        let program = std::env::current_exe().ok()?;
        let build = program.metadata().ok()?;
        let build = (env!("CARGO_PKG_VERSION"), program, build.len(), build.modified().ok()?);
        Some(Self { folder, root: workspace.root.clone(), setting: digest((build, workspace.config.added_words())) })
    }

    pub(crate) fn open(&self, reader: impl Hash) -> Pack {
        let setting = digest((self.setting, reader));
        let file = self.folder.join(format!("{:016x}", digest((setting, &self.root))));
        let is_sound = file.metadata().is_ok_and(|found| found.is_file() && found.len() <= MOST_BYTES);
        let bytes = is_sound.then(|| fs::read(&file).ok()).flatten().unwrap_or_default();
        Pack { records: index(&bytes).unwrap_or_default(), file, setting, bytes }
    }
}

pub(crate) struct Pack {
    file: PathBuf,
    /// A digest of all that bears on every file's summaries. It is part of each key, so foreign records match nothing.
    setting: u64,
    bytes: Vec<u8>,
    records: FxHashMap<Key, Range<usize>>,
}

impl Pack {
    /// `about` is whatever else the record depends on, such as the file's path.
    pub(crate) fn key(&self, about: impl Hash, content: &[u8]) -> Key {
        xxh3_128_with_seed(content, digest((self.setting, about)))
    }

    /// A key that is found without reading the file.
    pub(crate) fn stamp_key(&self, about: impl Hash, stamp: u64) -> Key {
        !self.key(about, &stamp.to_le_bytes())
    }

    pub(crate) fn get(&self, key: Key) -> Option<&[u8]> {
        Some(&self.bytes[self.records.get(&key)?.clone()])
    }

    /// Stores this run's records, a fresh one with its bytes, and as many older ones as `files` files leave room for.
    pub(crate) fn save(&self, used: &[Record], files: usize) {
        if used.iter().all(|(_, fresh)| fresh.is_none()) {
            // Packs are evicted by age, and this one is in use.
            if !self.records.is_empty() {
                let _ = File::open(&self.file).and_then(|pack| pack.set_modified(SystemTime::now()));
            }
            return;
        }
        let in_use: FxHashSet<Key> = used.iter().map(|(key, _)| *key).collect();
        let mut older: Vec<_> = self.records.iter().filter(|(key, _)| !in_use.contains(key)).collect();
        older.sort_unstable_by_key(|(_, range)| range.start);
        let newer = used.iter().filter_map(|(key, fresh)| Some((*key, fresh.as_deref().or_else(|| self.get(*key))?)));
        let older = older.into_iter().map(|(key, range)| (*key, &self.bytes[range.clone()]));
        let bytes = join(newer.chain(older).take(files * VERSIONS_KEPT * RECORDS_A_FILE).collect());
        let Some(folder) = self.file.parent() else { return };
        if fs::create_dir_all(folder).is_ok() && store::replace(&self.file, bytes).is_ok() {
            evict(folder, MOST_BYTES, MOST_PACKS);
        }
    }
}

fn join(records: Vec<(Key, &[u8])>) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(records.iter().map(|(_, record)| record.len() + 24).sum::<usize>() + 8);
    for (key, record) in records {
        bytes.extend(key.to_le_bytes());
        bytes.extend((record.len() as u64).to_le_bytes());
        bytes.extend(record);
    }
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

fn index(bytes: &[u8]) -> Option<FxHashMap<Key, Range<usize>>> {
    let (body, checksum) = bytes.split_last_chunk()?;
    let mut rest = Some(body).filter(|body| xxh3_64(body) == u64::from_le_bytes(*checksum))?;
    let mut records = FxHashMap::default();
    while let Some((key, after)) = rest.split_first_chunk() {
        let (length, after) = after.split_first_chunk()?;
        rest = after.get(usize::try_from(u64::from_le_bytes(*length)).ok()?..)?;
        records.insert(Key::from_le_bytes(*key), body.len() - after.len()..body.len() - rest.len());
    }
    Some(records)
}

/// Removes the packs that were used longest ago, and with them the drafts of runs that were killed.
fn evict(folder: &Path, most_bytes: u64, most_packs: usize) {
    let describe = |entry: fs::DirEntry| {
        let found = entry.metadata().ok()?;
        Some((found.modified().ok()?, found.len(), entry.path()))
    };
    let mut packs: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(describe).collect();
    packs.sort_unstable_by(|a, b| b.cmp(a));
    let mut total = 0;
    for (position, (_, size, file)) in packs.iter().enumerate() {
        total += size;
        if total > most_bytes || position >= most_packs {
            let _ = fs::remove_file(file);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn any_damaged_byte_voids_the_pack() {
        let bytes = join(vec![(1, b"one"), (2, b"")]);
        assert_eq!(&bytes[index(&bytes).unwrap()[&1].clone()], b"one");
        for position in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[position] ^= 1;
            assert_eq!(index(&damaged), None);
            assert_eq!(index(&bytes[..position]), None);
        }
    }

    #[test]
    fn the_oldest_packs_go_first() {
        let folder = tempfile::tempdir().unwrap();
        for age in 0..4 {
            let file = File::create(folder.path().join(age.to_string())).unwrap();
            file.set_len(10).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age * 60)).unwrap();
        }
        let left = || (0..4).filter(|age| folder.path().join(age.to_string()).exists()).collect::<Vec<_>>();
        evict(folder.path(), 35, 10);
        assert_eq!(left(), [0, 1, 2]);
        evict(folder.path(), 35, 2);
        assert_eq!(left(), [0, 1]);
    }
}
