//! Finding the rule files of a project. What they say is read by the catalogue's reader.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use ignore::WalkBuilder;

use crate::config::Config;
use crate::source::read_text_file;
use crate::{AnyRule, Catalogue, MAX_FILE_BYTES, code, paths, store};

/// Always read, beside what the config's `rule-files` names.
pub const FOLDER: &str = ".auditscan/rules";

pub fn of_project(root: &Path, config: &Config, catalogue: &Catalogue) -> Result<Vec<Arc<dyn AnyRule>>> {
    let usual = root.join(FOLDER).exists().then_some(FOLDER);
    let mut files = Vec::new();
    for written in usual.into_iter().chain(config.rule_files.as_slice().iter().map(|path| path.trim())) {
        let path = paths::join("", written).filter(|path| root.join(path).exists());
        let path =
            path.with_context(|| format!("`rule-files` names {}, which is not in the project", code(written)))?;
        for file in below(&store::inside(root, &path)?)? {
            let shown = paths::from_native(file.strip_prefix(root)?);
            files.push((store::inside(root, &shown)?, shown));
        }
    }
    read_all(files, catalogue)
}

/// The rules in these files and folders.
pub fn at(places: &[PathBuf], catalogue: &Catalogue) -> Result<Vec<Arc<dyn AnyRule>>> {
    let files = places.iter().map(|place| below(place)).collect::<Result<Vec<_>>>()?.concat();
    read_all(files.into_iter().map(|file| (file.clone(), file.display().to_string())).collect(), catalogue)
}

fn below(place: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkBuilder::new(place).standard_filters(false).hidden(true).build() {
        let entry = entry.with_context(|| format!("cannot list the rule files in `{}`", place.display()))?;
        let is_toml = entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        if (is_toml || entry.depth() == 0) && !entry.path().is_dir() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// Each file comes with the path that messages give it.
fn read_all(mut files: Vec<(PathBuf, String)>, catalogue: &Catalogue) -> Result<Vec<Arc<dyn AnyRule>>> {
    let Some(read) = catalogue.rule_file_reader else { return Ok(Vec::new()) };
    files.sort();
    files.dedup();
    let mut rules: Vec<Arc<dyn AnyRule>> = Vec::new();
    for (file, shown) in &files {
        if !file.metadata().is_ok_and(|found| found.is_file() && found.len() <= MAX_FILE_BYTES) {
            bail!("the rule file {} is no regular file of at most {} MiB", code(shown), MAX_FILE_BYTES >> 20);
        }
        let rule = read(shown, &read_text_file(file)?)?;
        let id = rule.about().id;
        if let Some(twin) = rules.iter().position(|earlier| earlier.about().id == id) {
            bail!("{} and {} both have the id `{id}`; rename one", code(&files[twin].1), code(shown));
        }
        if catalogue.info(id).is_some() {
            bail!("{} has the id of the built-in rule `{id}`; rename it", code(shown));
        }
        rules.push(rule);
    }
    Ok(rules)
}
