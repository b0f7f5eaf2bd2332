//! The dated folders that hold the ledgers of ranges, the `latest` copies and retention.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use auditscan_engine::{paths, store};
use regex::Regex;

use super::subject::inside_openspec;

const RUNS: &str = "openspec/choices";
const ARCHIVE: &str = "openspec/choices/archive";
const RETAINED: usize = 30;
const MOST_ATTEMPTS: usize = 1_000;

/// Creates a folder that no other run has, had or can get at the same moment.
pub(super) fn claim(root: &Path, now: jiff::Timestamp, commit: &str) -> Result<String> {
    let runs = inside_openspec(root, RUNS)?;
    std::fs::create_dir_all(&runs).with_context(|| format!("cannot create `{RUNS}`"))?;
    let first = format!("{}-{commit:.7}", now.strftime("%Y-%m-%d-%H%M%S"));
    let names = std::iter::once(first.clone()).chain((2..=MOST_ATTEMPTS).map(|attempt| format!("{first}-{attempt}")));
    for name in names.filter(|name| !root.join(ARCHIVE).join(name).exists()) {
        match std::fs::create_dir(runs.join(&name)) {
            Ok(()) => return Ok(paths::child(RUNS, &name)),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error).with_context(|| format!("cannot create a folder in `{RUNS}`")),
        }
    }
    bail!("`{RUNS}` already holds {MOST_ATTEMPTS} runs named `{first}`; try again in a second")
}

/// Copies the pair and archives the oldest runs. The ledger is safe by now, so failures are only warnings.
pub(super) fn finish(root: &Path, folder: &str, pair: &[String; 2]) -> Vec<String> {
    let copy = |(name, text): (&str, &String)| store::replace(&inside_openspec(root, &paths::child(RUNS, name))?, text);
    let mut results: Vec<Result<()>> = ["latest.json", "latest.md"].into_iter().zip(pair).map(copy).collect();
    let folders = std::fs::read_dir(root.join(RUNS)).into_iter().flatten().flatten();
    let folders = folders.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let names = folders.filter_map(|entry| entry.file_name().into_string().ok());
    let mut runs: Vec<_> = names.filter_map(|name| Some((age(&name)?, name))).collect();
    runs.sort();
    let surplus = runs.len().saturating_sub(RETAINED);
    let oldest = runs.iter().map(|(_, name)| name).filter(|name| *name != paths::file_name(folder)).take(surplus);
    results.extend(oldest.map(|name| archive(root, name).with_context(|| format!("cannot archive the run `{name}`"))));
    results.into_iter().filter_map(Result::err).map(|error| format!("{error:#}")).collect()
}

/// Sorts runs oldest first; `None` for a folder that is no run.
fn age(name: &str) -> Option<(String, u64)> {
    static RUN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(\d{4}-\d{2}-\d{2}(?:-(?:\d{6}|legacy)(?:-[a-f0-9]+)?)?)(?:-(\d+))?$").expect("a valid pattern")
    });
    let found = RUN.captures(name)?;
    Some((found[1].to_owned(), found.get(2).map_or(Some(1), |attempt| attempt.as_str().parse().ok())?))
}

fn archive(root: &Path, name: &str) -> Result<()> {
    let archive = inside_openspec(root, ARCHIVE)?;
    std::fs::create_dir_all(&archive)?;
    ensure!(!archive.join(name).exists(), "`{ARCHIVE}` has one of that name");
    Ok(std::fs::rename(root.join(RUNS).join(name), archive.join(name))?)
}
