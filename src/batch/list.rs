//! The list of repositories, and its shards.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, ensure};
use auditscan_engine::source::{decode, read_text_file};
use auditscan_engine::{paths, store};

const LONGEST_NAME: usize = 60;

pub(super) struct Repository {
    /// As the list has it, but for `./` and a final slash.
    pub(super) path: String,
    /// The folder of its reports. It depends on the path alone, so every shard on every machine agrees on it.
    pub(super) folder: String,
}

impl Repository {
    fn new(path: String) -> Self {
        let plain = |character: char| {
            if character.is_ascii_alphanumeric() || "_.".contains(character) { character } else { '-' }
        };
        let name: String = paths::file_name(&path).chars().map(plain).take(LONGEST_NAME).collect();
        let folder = format!("{name}-{}", store::digest(path.as_bytes()));
        Self { folder: folder.trim_start_matches(['.', '-']).to_owned(), path }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        let numbers = written.split_once('/').and_then(|(i, n)| i.trim().parse().ok().zip(n.trim().parse().ok()));
        let shard = numbers.map(|(index, count)| Self { index, count });
        shard.filter(|shard| (1..=shard.count).contains(&shard.index)).ok_or("write I/N, with I from 1 to N")
    }
}

pub(super) fn read(list: &Path, shard: Option<Shard>) -> Result<Vec<Repository>> {
    let text = if list == Path::new("-") {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes)?;
        decode(&bytes).context("the list on standard input is not UTF-8")?
    } else {
        read_text_file(list)
            .map_err(|error| anyhow!("cannot read the list {error:#}; give a file that names one folder a line"))?
    };
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let mut seen = BTreeSet::new();
    let paths: Vec<String> = lines.map(tidy).filter(|path| seen.insert(path.clone())).collect();
    ensure!(!paths.is_empty(), "the list `{}` is empty; name one folder a line", list.display());
    let Shard { index, count } = shard.unwrap_or(Shard { index: 1, count: 1 });
    Ok(paths.into_iter().skip(index - 1).step_by(count).map(Repository::new).collect())
}

/// Spreadsheets and "Copy as path" put quotes around a path.
fn tidy(line: &str) -> String {
    let line = line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(line);
    let path = Path::new(line).components().as_path();
    let path = path.strip_prefix(".").ok().filter(|rest| !rest.as_os_str().is_empty()).unwrap_or(path);
    path.to_string_lossy().into_owned()
}
