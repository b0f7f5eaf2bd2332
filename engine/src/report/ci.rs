//! GitHub's workflow annotations and GitLab's Code Quality report.

use anyhow::Result;
use serde_json::json;

use super::{Report, Reported};
use crate::printable;

pub(super) fn github(report: &Report) -> String {
    let data = |text: &str| printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"));
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    // GitHub shows only the first ten of a level, so the worst come first.
    let mut findings: Vec<&Reported> = report.findings.iter().collect();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.status));
    let annotation = |finding: &Reported| {
        let level = ["notice", "warning", "error"][finding.status as usize];
        let (path, region, message) = report.anchored(finding);
        let mut place = format!(
            "file={},line={},endLine={},",
            property(&report.repository_path(path)),
            region.line,
            region.end_line
        );
        if finding.path().is_none() {
            place.clear();
        } else if region.line == region.end_line {
            place += &format!("col={},endColumn={},", region.column, region.end_column);
        }
        let title = property(&format!("{} ({})", finding.rule.id, finding.status.name()));
        format!("::{level} {place}title={title}::{}", data(&format!("{message}\nFix: {}", finding.fix)))
    };
    // The runner also obeys `##[command]` anywhere in a line that does not start with `::`.
    let remarks = report.remarks().into_iter().map(|remark| remark.replace("##[", "## ["));
    let lines =
        findings.into_iter().map(annotation).chain(remarks).chain([report.summary_line(), report.coverage_line()]);
    lines.map(|line| line + "\n").collect()
}

pub(super) fn gitlab(report: &Report) -> Result<String> {
    let entry = |finding: &Reported| {
        let (path, region, message) = report.anchored(finding);
        let severity = ["info", "minor", "major"][finding.status as usize];
        json!({
            "description": message,
            "check_name": finding.rule.id,
            "fingerprint": finding.fingerprint,
            "severity": severity,
            "location": {"path": report.repository_path(path), "lines": {"begin": region.line, "end": region.end_line}},
        })
    };
    Ok(serde_json::to_string_pretty(&report.findings.iter().map(entry).collect::<Vec<_>>())? + "\n")
}
