//! The table of a batch. It holds nothing of how the work was split, so merged shards give that of a single run.

use anyhow::{Result, ensure};
use auditscan_engine::{Status, printable};
use serde_json::{Value, json};

use super::list::Repository;
use super::record::{Counts, Record};

const SCHEMA: &str = "auditscan-batch/1";
const HEADINGS: [&str; 6] = ["violation", "needs-review", "advisory", "read", "partial", "not-read"];

struct Row<'r> {
    path: &'r str,
    status: &'static str,
    counts: Option<Counts>,
    reports: Vec<String>,
    error: Option<String>,
}

pub(super) struct Summary<'r>(Vec<Row<'r>>);

impl<'r> Summary<'r> {
    pub(super) fn new(records: impl Iterator<Item = (&'r Repository, Option<Record>)>) -> Self {
        let row = |(Repository { path, .. }, record): (&'r Repository, Option<Record>)| match record {
            Some(record) => {
                let status = if record.is_done() { "done" } else { "failed" };
                Row { path, status, counts: record.counts, reports: record.reports, error: record.error }
            }
            None => {
                let error = Some("no folder holds its result; run its shard, with the same list".to_owned());
                Row { path, status: "missing", counts: None, reports: Vec::new(), error }
            }
        };
        Self(records.map(row).collect())
    }

    fn total(&self) -> Counts {
        self.0.iter().filter_map(|row| row.counts).fold(Counts::default(), Counts::plus)
    }

    pub(super) fn worst(&self) -> Option<Status> {
        let Counts { violation, needs_review, advisory, .. } = self.total();
        let counts =
            [(Status::Violation, violation), (Status::NeedsReview, needs_review), (Status::Advisory, advisory)];
        counts.into_iter().find(|(_, count)| *count > 0).map(|(status, _)| status)
    }

    pub(super) fn require_all_done(&self) -> Result<()> {
        let left = self.0.iter().filter(|row| row.status != "done").count();
        ensure!(left == 0, "{left} of {} repositories have no complete report; the summary says why", self.0.len());
        Ok(())
    }

    pub(super) fn json(&self) -> Value {
        let row = |Row { path, status, counts, reports, error }: &Row| json!({"path": path, "status": status, "counts": counts, "reports": reports, "error": error});
        json!({"schema": SCHEMA, "repositories": self.0.iter().map(row).collect::<Vec<_>>(), "total": self.total()})
    }

    pub(super) fn text(&self) -> String {
        let width = self.0.iter().map(|row| row.path.chars().count()).fold("repository".len(), usize::max);
        let line = |name: &str, cells: [String; 6], end: &str| {
            let cells = cells.iter().zip(HEADINGS).map(|(cell, heading)| format!("  {cell:>0$}", heading.len().max(6)));
            format!("{:width$}{}  {}", printable(name), cells.collect::<String>(), printable(end)).trim_end().to_owned()
                + "\n"
        };
        let cells = |counts: Option<Counts>| match counts {
            Some(Counts { violation, needs_review, advisory, read, partial, not_read }) => {
                [violation, needs_review, advisory, read, partial, not_read].map(|count| count.to_string())
            }
            None => HEADINGS.map(|_| "-".to_owned()),
        };
        let mut text = line("repository", HEADINGS.map(str::to_owned), "report");
        for row in &self.0 {
            let report = row.reports.first().filter(|_| row.status == "done");
            text += &line(row.path, cells(row.counts), report.map_or(row.status, String::as_str));
        }
        text += &line("total", cells(Some(self.total())), "");
        for (path, error) in self.0.iter().filter_map(|row| Some((row.path, row.error.as_ref()?))) {
            let lines: Vec<String> = error.lines().map(printable).collect();
            text += &format!("\n{}: {}\n", printable(path), lines.join("\n  "));
        }
        text
    }
}
