//! The file of accepted findings: JSON Lines, sorted, one finding a line, so that two branches' edits merge.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::report::Reported;
use crate::source::{read_project_file, read_text_file};

pub const FILE_NAME: &str = "auditscan-baseline.jsonl";
const SCHEMA: &str = "auditscan-baseline/1";

#[derive(Serialize, Deserialize)]
struct Header {
    schema: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Entry {
    pub path: Option<String>,
    pub rule: String,
    pub function: Option<String>,
    pub fingerprint: String,
}

impl From<&Reported> for Entry {
    fn from(finding: &Reported) -> Self {
        Self {
            path: finding.path().map(str::to_owned),
            rule: finding.rule.id.to_owned(),
            function: finding.function.clone(),
            fingerprint: finding.fingerprint.clone(),
        }
    }
}

#[derive(Default)]
pub struct Baseline {
    pub entries: BTreeSet<Entry>,
}

impl Baseline {
    pub fn read(file: &Path) -> Result<Self> {
        let text = read_text_file(file).context("cannot read the baseline (`auditscan baseline` writes one)")?;
        Self::parse(&text).with_context(|| format!("cannot use the baseline `{}`", file.display()))
    }

    /// A project's own baseline, which is empty until it is recorded. An absolute path is the user's choice.
    pub fn read_in(root: &Path, file: &Path) -> Result<Self> {
        if file.is_absolute() {
            return Self::read(file);
        }
        if root.join(file).symlink_metadata().is_err() {
            return Ok(Self::default());
        }
        let text = read_project_file(root, &file.to_string_lossy()).context("cannot read the baseline")?;
        Self::parse(&text).with_context(|| format!("cannot use the baseline `{}`", root.join(file).display()))
    }

    pub fn parse(text: &str) -> Result<Self> {
        if let Some((_, number)) = text.lines().zip(1..).find(|(line, _)| line.starts_with("<<<<<<<")) {
            bail!("line {number} starts a merge conflict; keep both sides, and delete the marker lines");
        }
        let mut lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        match lines.next().and_then(|(line, _)| serde_json::from_str::<Header>(line).ok()) {
            Some(header) if header.schema == SCHEMA => {}
            Some(header) => {
                bail!("its format is `{}`, and this release reads `{SCHEMA}`; upgrade auditscan", header.schema)
            }
            None => bail!(
                "its first line is not `{{\"schema\":\"{SCHEMA}\"}}`; restore the file, or delete it and record it again"
            ),
        }
        let entry = |(line, number): (&str, u32)| {
            serde_json::from_str(line)
                .with_context(|| format!("line {number} is no entry; restore or delete that line"))
        };
        // Two branches that each started a baseline bring a header each.
        let is_header = |line: &str| serde_json::from_str::<Header>(line).is_ok_and(|header| header.schema == SCHEMA);
        Ok(Self { entries: lines.filter(|(line, _)| !is_header(line)).map(entry).collect::<Result<_>>()? })
    }

    /// Replaces the file in one step, so that an interrupted run leaves the old one whole.
    pub fn write(&self, file: &Path) -> Result<()> {
        let mut text = serde_json::to_string(&Header { schema: SCHEMA.to_owned() })? + "\n";
        for entry in &self.entries {
            text += &(serde_json::to_string(entry)? + "\n");
        }
        crate::store::replace(file, &text)
    }
}
