//! What a batch stores of one repository: its reports, and a record of how the scan went.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use auditscan_engine::report::Report;
use auditscan_engine::source::read_project_file;
use auditscan_engine::{Status, paths, store};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::list::Repository;
use crate::arguments::ReportFormat;

const FILE_NAME: &str = "result.json";
const SCHEMA: &str = "auditscan-batch-result/1";

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Counts {
    pub(super) violation: u32,
    pub(super) needs_review: u32,
    pub(super) advisory: u32,
    pub(super) read: u32,
    pub(super) partial: u32,
    pub(super) not_read: u32,
}

impl Counts {
    pub(super) fn of(report: &Report) -> Self {
        let (findings, files) = (|status| report.count(status) as u32, |status| report.files_that_are(status) as u32);
        Self {
            violation: findings(Status::Violation),
            needs_review: findings(Status::NeedsReview),
            advisory: findings(Status::Advisory),
            read: files("read"),
            partial: files("partial"),
            not_read: files("not-read"),
        }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            violation: self.violation.saturating_add(other.violation),
            needs_review: self.needs_review.saturating_add(other.needs_review),
            advisory: self.advisory.saturating_add(other.advisory),
            read: self.read.saturating_add(other.read),
            partial: self.partial.saturating_add(other.partial),
            not_read: self.not_read.saturating_add(other.not_read),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    schema: String,
    path: String,
    /// A digest of all that the reports depend on.
    stamp: Option<String>,
    pub(super) counts: Option<Counts>,
    /// From the folder of all reports.
    pub(super) reports: Vec<String>,
    pub(super) error: Option<String>,
}

pub(super) fn file_name(format: ReportFormat) -> &'static str {
    match format {
        ReportFormat::Text => "report.txt",
        ReportFormat::Json => "report.json",
        ReportFormat::Sarif => "report.sarif",
        ReportFormat::V4 => "report.md",
        ReportFormat::Github => "report.github.txt",
        ReportFormat::Gitlab => "report.gitlab.json",
        ReportFormat::Html => "report.html",
    }
}

impl Record {
    pub(super) fn failed(repository: &Repository, error: String) -> Self {
        let (schema, path) = (SCHEMA.to_owned(), repository.path.clone());
        Self { schema, path, stamp: None, counts: None, reports: Vec::new(), error: Some(error) }
    }

    /// `shortfall` is why the reports are incomplete.
    pub(super) fn scanned(
        repository: &Repository,
        stamp: String,
        counts: Counts,
        names: &[&str],
        shortfall: Option<anyhow::Error>,
    ) -> Self {
        Self {
            schema: SCHEMA.to_owned(),
            path: repository.path.clone(),
            stamp: Some(stamp),
            counts: Some(counts),
            reports: names.iter().map(|name| paths::child(&repository.folder, name)).collect(),
            error: shortfall.map(|error| format!("{error:#}")),
        }
    }

    /// A record that is damaged, or of another release's format, counts as none.
    pub(super) fn read(folder: &Path, repository: &Repository) -> Option<Self> {
        let text = read_project_file(folder, &paths::child(&repository.folder, FILE_NAME)).ok()?;
        serde_json::from_str(&text)
            .ok()
            .filter(|record: &Self| record.schema == SCHEMA && record.path == repository.path)
    }

    pub(super) fn is_done(&self) -> bool {
        self.error.is_none() && self.counts.is_some()
    }

    pub(super) fn is_current(&self, stamp: &str, folder: &Path) -> bool {
        let exists = |path: &String| store::inside(folder, path).is_ok_and(|file| file.is_file());
        self.is_done() && self.stamp.as_deref() == Some(stamp) && self.reports.iter().all(exists)
    }

    /// The old record goes first and the new one comes last, so a run that is killed leaves none that misleads.
    pub(super) fn write(
        &self,
        folder: &Path,
        repository: &Repository,
        reports: &[(ReportFormat, String)],
    ) -> Result<()> {
        let own = store::inside(folder, &repository.folder)?;
        fs::create_dir_all(&own).with_context(|| format!("cannot create `{}`", own.display()))?;
        for earlier in [FILE_NAME].into_iter().chain(ReportFormat::value_variants().iter().copied().map(file_name)) {
            let _ = fs::remove_file(own.join(earlier));
        }
        for (format, text) in reports {
            store::replace(&own.join(file_name(*format)), &*crate::terminal::without_colour(text))?;
        }
        store::replace(&own.join(FILE_NAME), serde_json::to_string_pretty(self)? + "\n")
    }
}
