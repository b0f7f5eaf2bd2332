//! The audits under `.workflow/audits`: finding the last one, and adding one whole or not at all.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use auditscan_engine::source::read_project_file;
use auditscan_engine::store;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::outcome::{Counts, View};

const AUDITS: &str = ".workflow/audits";
const DRAFT: &str = ".workflow/.audit-draft";
pub(super) const STATE: &str = "state.json";
const STATE_SCHEMA: &str = "auditscan-spec-state/1";

/// What the next audit needs of this one. It always describes the whole tree.
#[derive(Serialize, Deserialize)]
pub(super) struct State {
    schema: String,
    /// A digest of each code file, each base spec, and the stored answers.
    pub(super) files: BTreeMap<String, String>,
    /// A digest of the config, without the paths that follow the tree by themselves.
    pub(super) settings: String,
    pub(super) modules: BTreeMap<String, ModuleState>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct ModuleState {
    pub(super) counts: Counts,
    pub(super) gaps: BTreeSet<String>,
}

impl State {
    pub(super) fn new(whole: &View, files: BTreeMap<String, String>, settings: String) -> Self {
        let counted = whole.modules.iter().map(|(name, files)| {
            ((*name).to_owned(), ModuleState { counts: whole.counts(files), ..ModuleState::default() })
        });
        let mut modules: BTreeMap<String, ModuleState> = counted.collect();
        for gap in whole.verified() {
            modules.entry(whole.module_of(gap).unwrap_or_default().to_owned()).or_default().gaps.insert(gap.identity());
        }
        Self { schema: STATE_SCHEMA.to_owned(), files, settings, modules }
    }
}

pub(super) struct Earlier {
    pub(super) name: String,
    pub(super) commit: Option<String>,
    pub(super) mapping: Option<Value>,
    /// `None` for an audit that another program wrote.
    pub(super) state: Option<State>,
}

/// The newest audit, leaving out those made before an archive, which describe specs that did not hold yet.
pub(super) fn last(root: &Path) -> Option<Earlier> {
    let folder = store::inside(root, AUDITS).ok()?;
    let mut names: Vec<String> =
        folder.read_dir().ok()?.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort_by_key(|name| {
        name.split_once("_v")
            .map_or((name.clone(), 1), |(date, version)| (date.to_owned(), version.parse::<u32>().unwrap_or(0)))
    });
    names.into_iter().rev().find_map(|name| {
        let read = |file: &str| {
            serde_json::from_str::<Value>(&read_project_file(root, &format!("{AUDITS}/{name}/{file}")).ok()?).ok()
        };
        let inventory = read("inventory.json").filter(|inventory| inventory["pre_archive"].is_null())?;
        let state = read(STATE)
            .and_then(|state| serde_json::from_value::<State>(state).ok())
            .filter(|state| state.schema == STATE_SCHEMA);
        let commit = inventory["commit_sha"].as_str().filter(|commit| !commit.is_empty()).map(str::to_owned);
        Some(Earlier { commit, mapping: read("mapping.json"), state, name })
    })
}

/// Writes the files beside the audits and then moves them in, under the first free name of the day.
pub(super) fn add(root: &Path, date: &str, files: &[(String, String)]) -> Result<String> {
    let (audits, draft) = (store::inside(root, AUDITS)?, store::inside(root, DRAFT)?);
    let mut names = (1..).map(|version| if version == 1 { date.to_owned() } else { format!("{date}_v{version}") });
    let name = names.find(|name| audits.join(name).symlink_metadata().is_err()).unwrap_or_default();
    let write = || -> std::io::Result<()> {
        if draft.exists() {
            fs::remove_dir_all(&draft)?;
        }
        fs::create_dir_all(draft.join("modules"))?;
        fs::create_dir_all(&audits)?;
        files.iter().try_for_each(|(path, text)| fs::write(draft.join(path), text))?;
        fs::rename(&draft, audits.join(&name))
    };
    write().with_context(|| {
        format!("cannot write the audit into `{AUDITS}`; check that it is writable, or use --dry-run")
    })?;
    Ok(format!("{AUDITS}/{name}"))
}
