//! `state.json`, flat or version 1, and the event log that goes with version 1.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::folder::AUDIT;
use super::state_rules;
use crate::vapa::review::Verdict;

const ACTOR: &str = "auditscan";

pub(crate) struct State {
    /// As read, so that keys unknown here are written back.
    raw: Value,
    pub(crate) is_versioned: bool,
    pub(crate) issue: String,
    pub(crate) phase: String,
    pub(crate) domain: Option<String>,
    pub(crate) branch: Option<String>,
    pub(crate) parent: Option<String>,
    pub(crate) revision_count: u64,
    pub(crate) audit: Option<Verdict>,
    pub(crate) tested_commit: Option<String>,
    pub(crate) integration_phase: Option<String>,
    pub(crate) children: Vec<ChildRecord>,
}

/// What a parent records of a sub-issue.
pub(crate) struct ChildRecord {
    pub(crate) issue: String,
    pub(crate) workspace: Option<String>,
    pub(crate) worktree: Option<String>,
    pub(crate) phase: Option<String>,
    pub(crate) audit: Option<Verdict>,
    pub(crate) depends_on: Vec<String>,
    /// A flat state does not record it.
    pub(crate) is_integrated: Option<bool>,
    pub(crate) integration_commit: Option<String>,
}

/// An id may be written as a number.
pub(super) fn text(value: &Value) -> Option<String> {
    value.as_str().map(|text| text.trim_start_matches('#').to_owned()).or(value.as_u64().map(|it| it.to_string()))
}

impl State {
    pub(crate) fn parse(written: &str) -> Result<Self> {
        let raw: Value = serde_json::from_str(written).context("it is not JSON")?;
        state_rules::check(&raw)?;
        let verdict = |value: &Value| value.as_str().and_then(Verdict::named_in);
        let child = |(issue, record): (&String, &Value)| ChildRecord {
            issue: issue.trim_start_matches('#').to_owned(),
            workspace: text(&record["workspace"]),
            worktree: text(&record["worktree"]),
            phase: text(&record["phase"]),
            audit: verdict(&record["audit"]),
            depends_on: record["depends_on"].as_array().into_iter().flatten().filter_map(text).collect(),
            is_integrated: record["integrated"].as_bool(),
            integration_commit: text(&record["integration_commit"]),
        };
        Ok(Self {
            is_versioned: raw.get("schema_version").is_some(),
            issue: text(&raw["issue"]).unwrap_or_default(),
            phase: text(&raw["phase"]).unwrap_or_default(),
            domain: text(&raw["domain"]),
            branch: text(&raw["branch"]),
            parent: text(&raw["parent"]),
            revision_count: raw["revision_count"].as_u64().unwrap_or_default(),
            audit: verdict(&raw["audit"]),
            tested_commit: text(&raw["evidence"]["tested_commit"]),
            integration_phase: text(&raw["integration_phase"]),
            children: raw["sub_issues"].as_object().into_iter().flatten().map(child).collect(),
            raw,
        })
    }

    /// The lines of the event log, which must end where the snapshot says.
    pub(crate) fn events<'t>(&self, log: &'t str) -> Result<Vec<&'t str>> {
        let mut lines: Vec<&str> = log.trim_end().lines().collect();
        let parse = |(number, line): (u64, &&str)| {
            let event: Value = serde_json::from_str(line).with_context(|| format!("line {number} is not JSON"))?;
            ensure!(event["seq"] == number, "`seq` on line {number} is {}, not {number}", event["seq"]);
            Ok(event)
        };
        let mut events: Vec<Value> = (1..).zip(&lines).map(parse).collect::<Result<_>>()?;
        let cursor = &self.raw["last_event_seq"];
        // An audit that was killed between its event and its snapshot never took place.
        if events.last().is_some_and(|last| last["actor"] == ACTOR) && *cursor == events.len() - 1 {
            events.pop();
            lines.pop();
        }
        ensure!(*cursor == events.len(), "`last_event_seq` is {cursor}, but the log has {} events", events.len());
        let expected = [
            ("run_id", &self.raw["run_id"]),
            ("phase", &self.raw["phase"]),
            ("activity", &self.raw["activity"]["state"]),
        ];
        for (last, (field, value)) in events.last().into_iter().flat_map(|last| expected.map(|it| (last, it))) {
            ensure!(last[field] == *value, "`{field}` is {value} in the state but {} in the last event", last[field]);
        }
        Ok(lines)
    }

    /// The new snapshot, and for version 1 the event that must be logged first.
    pub(crate) fn audited(&self, result: &Recorded) -> (String, Option<String>) {
        let mut raw = self.raw.clone();
        raw["phase"] = json!("audited");
        raw["revision_count"] = json!(result.revision_count);
        raw["updated_at"] = json!(result.time);
        if !self.is_versioned {
            return (format!("{raw:#}\n"), None);
        }
        let seq = raw["last_event_seq"].as_u64().unwrap_or_default() + 1;
        raw["audit"] = json!(result.verdict);
        raw["evidence"]["audit"] = json!(AUDIT);
        raw["evidence"]["tested_commit"] = json!(result.tested_commit);
        raw["last_event_seq"] = json!(seq);
        let event = json!({
            "schema_version": 1,
            "seq": seq,
            "event_id": format!("{ACTOR}-{seq}-{:.12}", result.commit),
            "at": result.time,
            "run_id": raw["run_id"],
            "issue": raw["issue"],
            "actor": ACTOR,
            "type": "audit.recorded",
            "phase": "audited",
            "activity": raw["activity"]["state"],
            "source_commit": result.commit,
            "evidence_ref": AUDIT,
            "outcome": if result.verdict.is_ready() { "passed" } else { "failed" },
        });
        (format!("{raw:#}\n"), Some(event.to_string()))
    }
}

pub(crate) struct Recorded<'a> {
    pub(crate) verdict: Verdict,
    pub(crate) revision_count: u64,
    pub(crate) commit: &'a str,
    pub(crate) tested_commit: &'a str,
    pub(crate) time: String,
}
