//! The report for programs. `docs/report.schema.json` describes it.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Location, OutputRow, Report, Reported};
use crate::Status;
use crate::config::Quality;

pub(super) fn render(report: &Report) -> Result<String> {
    let ids = |rules: &[&crate::RuleInfo]| rules.iter().map(|rule| rule.id).collect::<Vec<_>>();
    let files = report
        .files
        .iter()
        .map(|(path, coverage)| json!({"path": path, "status": coverage.status(), "reason": coverage.reason()}));
    let document = json!({
        "schema": "auditscan/1",
        "scope": report.scope,
        "findings": report.findings.iter().map(finding).collect::<Vec<_>>(),
        "summary": {
            "violation": report.count(Status::Violation),
            "needs_review": report.count(Status::NeedsReview),
            "advisory": report.count(Status::Advisory),
            "suppressed": report.suppressed,
            "baselined": report.baselined,
        },
        "baseline_gone": report.gone,
        "outputs": report.outputs.iter().map(output).collect::<Vec<_>>(),
        "coverage": {
            "files": files.collect::<Vec<_>>(),
            "skipped": report.skipped,
            "unresolved_imports": report.unresolved,
            "rules_run": ids(&report.ran),
            "rules_not_run": ids(&report.not_run),
            "notices": report.notices,
            "faults": report.faults,
        },
    });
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

fn output(row: &OutputRow) -> Value {
    let mut cells = json!({"path": row.path, "function": row.function, "line": row.line});
    for (quality, answer) in Quality::ALL.iter().zip(row.answers) {
        cells[quality.name()] = answer.name().into();
    }
    cells
}
