//! An independent auditor's entries. They are data: each must be well formed and cite only what the range holds.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use auditscan_engine::code;
use auditscan_engine::source::read_text_file;
use serde::Serialize;
use serde_json::{Value, json};

use super::entry::Entry;
use super::subject::Subject;

#[derive(Serialize)]
pub(super) struct Dropped {
    /// Its position in the file, from 1.
    pub(super) candidate: usize,
    choice: Option<String>,
    pub(super) reason: String,
}

pub(super) fn read(file: &Path, subject: &Subject) -> Result<(Vec<Entry>, Vec<Dropped>)> {
    let text = read_text_file(file).context("cannot read the candidates")?;
    let candidates: Vec<Value> = serde_json::from_str(&text)
        .map_err(|error| anyhow!("the candidates in `{}` must be a JSON array of entries: {error}", file.display()))?;
    let (mut kept, mut dropped) = (Vec::new(), Vec::new());
    for (candidate, value) in (1..).zip(candidates) {
        let choice = value["choice"].as_str().map(str::to_owned);
        match admit(value, subject) {
            Ok(entry) => kept.push(entry),
            Err(error) => dropped.push(Dropped { candidate, choice, reason: format!("{error:#}") }),
        }
    }
    Ok((kept, dropped))
}

fn admit(mut candidate: Value, subject: &Subject) -> Result<Entry> {
    let fields = candidate.as_object_mut().context("it is not a JSON object")?;
    fields.remove("session_log_ref");
    fields.extend([("self_reported".to_owned(), json!(false)), ("stable_id".to_owned(), json!(""))]);
    let entry: Entry = serde_path_to_error::deserialize(candidate)?;
    entry.check()?;
    for cited in &entry.provenance.commits {
        match subject.commits_like(cited) {
            0 => bail!("the commit {} is not in the audited range", code(cited)),
            1 => {}
            several => bail!("the commit {} is ambiguous: {several} commits of the range start so", code(cited)),
        }
    }
    for cited in &entry.provenance.files {
        ensure!(subject.files.contains(cited), "the file {} is not changed in the audited range", code(cited));
    }
    Ok(entry)
}
