//! `openspec/.audit-config.json`. Keys that are not known here survive every edit.

use anyhow::{Context, Result, ensure};
use auditscan_engine::store;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::openspec::Folder;

const FILE_NAME: &str = ".audit-config.json";
const VERSION: u32 = 1;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Settings {
    version: u32,
    pub(super) modules: Vec<Module>,
    pub(super) extensions: Vec<String>,
    pub(super) excludes: Vec<String>,
    pub(super) pitfalls: Vec<String>,
    pub(super) test_suites: Vec<TestSuite>,
    mapping_cache: Map<String, Value>,
    #[serde(flatten)]
    pub(super) others: Map<String, Value>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Module {
    pub(super) name: String,
    /// Plain prefixes of paths from the root.
    pub(super) paths: Vec<String>,
    pub(super) specs: Vec<String>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct TestSuite {
    pub(super) dir: String,
    pub(super) command: String,
    #[serde(flatten)]
    pub(super) others: Map<String, Value>,
}

impl Default for Settings {
    fn default() -> Self {
        let (modules, extensions, excludes, pitfalls, test_suites, mapping_cache, others) = Default::default();
        Self { version: VERSION, modules, extensions, excludes, pitfalls, test_suites, mapping_cache, others }
    }
}

/// Adds to a list that is kept as a sorted set.
pub(super) fn insert(list: &mut Vec<String>, items: impl IntoIterator<Item = String>) {
    list.extend(items);
    list.sort();
    list.dedup();
}

impl Settings {
    pub(super) fn path(folder: &Folder) -> String {
        folder.child(FILE_NAME)
    }

    /// `None` when there is no such file yet.
    pub(super) fn read(folder: &Folder) -> Result<Option<Self>> {
        let path = Self::path(folder);
        if folder.root.join(&path).symlink_metadata().is_err() {
            return Ok(None);
        }
        let parse = || -> Result<Self> {
            let settings: Self = serde_json::from_str(&folder.read(&path)?)?;
            ensure!(settings.version == VERSION, "`version` is {}, and only {VERSION} is known", settings.version);
            Ok(settings)
        };
        parse().map(Some).with_context(|| format!("`{path}` needs correcting, or deleting to have it made anew"))
    }

    pub(super) fn text(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }

    pub(super) fn write(&self, folder: &Folder) -> Result<()> {
        store::replace(&store::inside(folder.root, &Self::path(folder))?, &self.text()?)
    }

    pub(super) fn module(&mut self, name: &str) -> Option<&mut Module> {
        self.modules.iter_mut().find(|module| module.name == name)
    }

    pub(super) fn module_or_new(&mut self, name: &str) -> &mut Module {
        let position = self.modules.iter().position(|module| module.name == name).unwrap_or_else(|| {
            self.modules.push(Module { name: name.to_owned(), ..Module::default() });
            self.modules.len() - 1
        });
        &mut self.modules[position]
    }

    /// The module with the longest prefix of this path.
    pub(super) fn module_of(&self, path: &str) -> Option<&Module> {
        let fits = self.modules.iter().rev().filter_map(|module| Some((module.fit(path)?, module)));
        fits.max_by_key(|(length, _)| *length).map(|(_, module)| module)
    }
}

impl Module {
    fn fit(&self, path: &str) -> Option<usize> {
        let prefixes = self.paths.iter().map(|prefix| if prefix == "." { "" } else { prefix.trim_start_matches("./") });
        prefixes.filter(|prefix| path.starts_with(prefix)).map(str::len).max()
    }

    pub(super) fn holds(&self, path: &str) -> bool {
        self.fit(path).is_some()
    }

    /// Specs are listed by their path, from the `openspec` folder or the root, or by their bare capability.
    pub(super) fn lists(&self, capability: &str) -> bool {
        let file = format!("specs/{capability}/spec.md");
        self.specs.iter().any(|listed| listed == capability || *listed == file || listed.ends_with(&format!("/{file}")))
    }
}
