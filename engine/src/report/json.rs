//! The report for programs. `docs/report.schema.json` describes it.

use anyhow::Result;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Value, json};

use super::{Location, OutputRow, Report, Reported};
use crate::config::Quality;
use crate::graph::Unresolved;
use crate::source::Skipped;
use crate::{Status, baseline};

/// The long lists are written straight from the report.
#[derive(serde::Serialize)]
struct Document<'r> {
    schema: &'r str,
    scope: &'r str,
    findings: Vec<Value>,
    summary: Value,
    baseline_gone: &'r [baseline::Entry],
    outputs: &'r [OutputRow],
    coverage: CoverageMap<'r>,
}

#[derive(serde::Serialize)]
struct CoverageMap<'r> {
    files: Vec<File<'r>>,
    skipped: &'r [Skipped],
    unresolved_imports: &'r [Unresolved],
    rules_run: Vec<&'r str>,
    rules_not_run: Vec<&'r str>,
    notices: &'r [String],
    faults: &'r [String],
}

#[derive(serde::Serialize)]
struct File<'r> {
    path: &'r str,
    status: &'r str,
    reason: Option<&'r str>,
}

pub(super) fn render(report: &Report) -> Result<String> {
    let ids = |rules: &[&crate::RuleInfo]| rules.iter().map(|rule| rule.id).collect();
    let files =
        report.files.iter().map(|(path, coverage)| File { path, status: coverage.status(), reason: coverage.reason() });
    let document = Document {
        schema: "auditscan/1",
        scope: &report.scope,
        findings: report.findings.iter().map(finding).collect(),
        summary: json!({
            "violation": report.count(Status::Violation),
            "needs_review": report.count(Status::NeedsReview),
            "advisory": report.count(Status::Advisory),
            "suppressed": report.suppressed,
            "baselined": report.baselined,
        }),
        baseline_gone: &report.gone,
        outputs: &report.outputs,
        coverage: CoverageMap {
            files: files.collect(),
            skipped: &report.skipped,
            unresolved_imports: &report.unresolved,
            rules_run: ids(&report.ran),
            rules_not_run: ids(&report.not_run),
            notices: &report.notices,
            faults: &report.faults,
        },
    };
    Ok(serde_json::to_string_pretty(&document)? + "\n")
}

fn finding(finding: &Reported) -> Value {
    let region = finding.region();
    json!({
        "rule": finding.rule.id,
        "status": finding.status,
        "path": finding.path(),
        "line": region.map(|region| region.line),
        "end_line": region.map(|region| region.end_line),
        "column": region.map(|region| region.column),
        "end_column": region.map(|region| region.end_column),
        "function": finding.function,
        "principle": finding.principle.code(),
        "message": finding.message,
        "fix": finding.fix,
        "fingerprint": finding.fingerprint,
        "related": finding.notes.iter().map(|(location, text)| related(location, text)).collect::<Vec<_>>(),
    })
}

fn related(Location { path, region }: &Location, message: &str) -> Value {
    json!({"path": path, "line": region.map(|region| region.line), "end_line": region.map(|region| region.end_line), "message": message})
}

impl Serialize for OutputRow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut cells = serializer.serialize_map(None)?;
        cells.serialize_entry("path", &self.path)?;
        cells.serialize_entry("function", &self.function)?;
        cells.serialize_entry("line", &self.line)?;
        for (quality, answer) in Quality::ALL.iter().zip(self.answers) {
            cells.serialize_entry(quality.name(), answer.name())?;
        }
        cells.end()
    }
}
