//! `choices.json`: reading it, merging into it and writing it with its page.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use auditscan_engine::source::read_project_file;
use auditscan_engine::{paths, store};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::entry::{Entry, is_hex};
use super::find::is_as_found;
use super::page;
use super::subject::{Subject, inside_openspec};

pub(super) const JSON: &str = "choices.json";
pub(super) const PAGE: &str = "choices.md";
const SCHEMA_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Header {
    schema_version: u32,
    pub(super) generated_at: String,
    git_sha: String,
    generator: String,
    run_id: String,
    event_kind: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AuditedRange {
    pub(super) base_sha: String,
    pub(super) head_sha: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Ledger {
    pub(super) header: Header,
    pub(super) change_id: String,
    pub(super) audited_range: AuditedRange,
    pub(super) entries: Vec<Entry>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    auditor: Option<Value>,
}

impl Ledger {
    pub(super) fn read(root: &Path, folder: &str) -> Result<Option<Self>> {
        let path = paths::child(folder, JSON);
        let file = inside_openspec(root, &path)?;
        let parse = || -> Result<Self> {
            let ledger: Self =
                serde_path_to_error::deserialize(serde_json::from_str::<Value>(&read_project_file(root, &path)?)?)?;
            let version = ledger.header.schema_version;
            ensure!(version == SCHEMA_VERSION, "`header.schema_version` is {version}, not {SCHEMA_VERSION}");
            for (at, entry) in ledger.entries.iter().enumerate() {
                entry.check().with_context(|| format!("entries[{at}]"))?;
                ensure!(is_hex(&entry.stable_id, 16..=64), "entries[{at}]: `stable_id` is not 16 to 64 hex digits");
            }
            Ok(ledger)
        };
        let ledger = file.exists().then(parse).transpose();
        ledger.with_context(|| format!("`{path}` cannot be read and is left as it is; mend it or move it away"))
    }

    /// Reads a ledger in order to replace it. Other tools keep hand-written pages under the same name.
    pub(super) fn open(root: &Path, folder: &str) -> Result<Option<Self>> {
        let (ledger, path) = (Self::read(root, folder)?, paths::child(folder, PAGE));
        let file = inside_openspec(root, &path)?;
        ensure!(
            ledger.is_some()
                || !file.exists()
                || read_project_file(root, &path).is_ok_and(|text| page::is_generated(&text)),
            "`{path}` was not generated from a ledger and is left as it is; rename it to make room"
        );
        Ok(ledger)
    }

    /// `found` comes from the diff and `offered` from an auditor.
    pub(super) fn merged(
        earlier: Option<Self>,
        subject: &Subject,
        run_id: Option<&str>,
        now: jiff::Timestamp,
        mut found: Vec<Entry>,
        offered: Vec<Entry>,
    ) -> Self {
        let (held, auditor) = earlier.map(|ledger| (ledger.entries, ledger.auditor)).unwrap_or_default();
        // To find an open question again is no reason to forget the answer that someone gave.
        found.retain(|new| held.iter().all(|old| old.stable_id != new.stable_id || is_as_found(old)));
        let mut entries: Vec<Entry> = Vec::new();
        for entry in held.into_iter().chain(found).chain(offered) {
            match entries.iter_mut().find(|known| known.stable_id == entry.stable_id) {
                Some(slot) => *slot = entry,
                None => entries.push(entry),
            }
        }
        entries.sort_by_key(Entry::rank);
        let generated_at = now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        let header = Header {
            schema_version: SCHEMA_VERSION,
            run_id: run_id.map_or_else(|| format!("auditscan-{generated_at}"), str::to_owned),
            generated_at,
            git_sha: subject.checked_out.clone(),
            generator: "audit-choices@1.0".to_owned(),
            event_kind: "choices-ledger".to_owned(),
        };
        let audited_range = AuditedRange { base_sha: subject.base.clone(), head_sha: subject.head.clone() };
        Self { header, change_id: subject.id.clone(), audited_range, entries, auditor }
    }

    /// Returns the two texts that it wrote, the JSON first.
    pub(super) fn write(&self, root: &Path, folder: &str) -> Result<[String; 2]> {
        let pair = [in_ascii(&serde_json::to_string_pretty(self)?) + "\n", page::render(self)];
        for (name, text) in [JSON, PAGE].into_iter().zip(&pair) {
            store::replace(&inside_openspec(root, &paths::child(folder, name))?, text)?;
        }
        Ok(pair)
    }
}

/// The format's other writers escape everything beyond printable ASCII, and the bytes should not differ by writer.
fn in_ascii(json: &str) -> String {
    let mut ascii = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..=b'~') => ascii.push(char::from(byte)),
            _ => ascii += &format!("\\u{unit:04x}"),
        }
    }
    ascii
}
