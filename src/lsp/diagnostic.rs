//! A finding in the protocol's terms.

use auditscan_engine::report::{Location, Region, Reported};
use auditscan_engine::{RuleInfo, Status};
use serde_json::{Value, json};

const ERROR: u8 = 1;
const WARNING: u8 = 2;
const INFORMATION: u8 = 3;

#[derive(Clone)]
pub(super) struct Diagnostic {
    pub(super) sent: Value,
    rule: Option<&'static RuleInfo>,
}

impl Diagnostic {
    /// `address` gives the URI of a path of the project.
    pub(super) fn of(finding: &Reported, address: impl Fn(&str) -> String) -> Self {
        let related = |(Location { path, region }, message): &(Location, String)| json!({"location": {"uri": address(path), "range": range(*region)}, "message": message});
        let sent = json!({
            "range": range(finding.region()),
            "severity": match finding.status {
                Status::Violation => ERROR,
                Status::NeedsReview => WARNING,
                Status::Advisory => INFORMATION,
            },
            "source": "auditscan",
            "code": finding.rule.id,
            "message": format!("{}\nRule: {}\nFix: {}", finding.message, finding.rule.summary, finding.fix),
            "relatedInformation": finding.notes.iter().map(related).collect::<Vec<_>>(),
        });
        Self { sent, rule: Some(finding.rule) }
    }

    /// A file with no diagnostic would look clean.
    pub(super) fn not_read(reason: &str) -> Self {
        let message = format!("This file was not read: {reason}.");
        let sent = json!({"range": range(None), "severity": INFORMATION, "source": "auditscan", "message": message});
        Self { sent, rule: None }
    }
}

/// Both count columns in UTF-16 units, but the protocol counts from zero.
fn range(region: Option<Region>) -> Value {
    let point = |line: u32, column: u32| json!({"line": line - 1, "character": column - 1});
    let ends = region.map_or([1; 4], |region| [region.line, region.column, region.end_line, region.end_column]);
    json!({"start": point(ends[0], ends[1]), "end": point(ends[2], ends[3])})
}

/// The explanation of each rule that has a finding at this position.
pub(super) fn hover(diagnostics: &[Diagnostic], position: &Value) -> Option<Value> {
    let point = |point: &Value| (point["line"].as_u64(), point["character"].as_u64());
    let holds = |range: &Value| (point(&range["start"])..=point(&range["end"])).contains(&point(position));
    let mut rules: Vec<_> = diagnostics.iter().filter(|it| holds(&it.sent["range"])).filter_map(|it| it.rule).collect();
    rules.sort_by_key(|rule| rule.id);
    rules.dedup_by_key(|rule| rule.id);
    let pages: Vec<String> = rules.into_iter().map(crate::manual::description).collect();
    (!pages.is_empty()).then(|| json!({"contents": {"kind": "markdown", "value": pages.concat().trim_end()}}))
}
