//! What makes a state file well formed. Every complaint names its field; unknown keys are no fault.

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::state::text;

#[derive(Clone, Copy)]
enum Expected {
    Text,
    Id,
    Count,
    Switch,
    Time,
    List,
    Object,
    /// Separated by spaces.
    OneOf(&'static str),
    OrNull(&'static Expected),
}
use Expected::{Count, Id, List, Object, OneOf, OrNull, Switch, Text, Time};

const PHASE: Expected =
    OneOf("readiness-check context-ready plan-ready implementing implemented testing tested audited");
const VERDICT: Expected = OrNull(&OneOf("READY_FOR_PR READY_TO_INTEGRATE NEEDS_REVISION BLOCKED_FOR_HUMAN_DECISION"));

const ALWAYS: &[(&str, Expected)] = &[("issue", Id), ("phase", PHASE), ("revision_count", Count)];
/// Required in version 1, and checked when a flat file has them.
const USUAL: &[(&str, Expected)] = &[
    ("size", OneOf("S M L XL")),
    ("domain", OneOf("frontend backend mixed docs")),
    ("branch", OrNull(&Text)),
    ("mode", OneOf("inline decomposed")),
    ("defect_fix_rounds", Count),
];
const OPTIONAL: &[(&str, Expected)] =
    &[("parent", OrNull(&Id)), ("integration_phase", OneOf("pending integrating tested")), ("sub_issues", Object)];
const VERSIONED_OPTIONAL: &[(&str, Expected)] = &[("risk", OneOf("normal high")), ("issue_url", OrNull(&Text))];
const VERSIONED: &[(&str, Expected)] = &[
    ("run_id", Text),
    ("last_event_seq", Count),
    ("updated_at", Time),
    ("audit", VERDICT),
    ("activity", Object),
    ("activity.state", OneOf("idle running waiting blocked unknown")),
    ("activity.actor", OrNull(&Text)),
    ("activity.heartbeat_at", OrNull(&Time)),
    ("activity.waiting_for", List),
    ("evidence", Object),
    ("evidence.plan", OrNull(&Text)),
    ("evidence.tests", OrNull(&Text)),
    ("evidence.audit", OrNull(&Text)),
    ("evidence.tested_commit", OrNull(&Text)),
    ("tracker", Object),
    ("tracker.desired_status", OrNull(&Text)),
    ("tracker.observed_statuses", List),
    ("tracker.observed_at", OrNull(&Time)),
    ("tracker.sync", OneOf("pending synced failed unavailable")),
];
const CHILD: &[(&str, Expected)] = &[
    ("workspace", Text),
    ("depends_on", List),
    ("audit", VERDICT),
    ("integrated", Switch),
    ("integration_commit", OrNull(&Text)),
];

impl Expected {
    fn accepts(self, value: &Value) -> bool {
        match self {
            Text => value.as_str().is_some_and(|text| !text.trim().is_empty()),
            Id => Text.accepts(value) || value.is_u64(),
            Count => value.as_u64().is_some_and(|count| count < u64::from(u32::MAX)),
            Switch => value.is_boolean(),
            Time => value.as_str().is_some_and(|time| time.parse::<jiff::Timestamp>().is_ok()),
            List => value.is_array(),
            Object => value.is_object(),
            OneOf(words) => words.split(' ').any(|word| value == word),
            OrNull(other) => value.is_null() || other.accepts(value),
        }
    }

    fn in_words(self) -> String {
        match self {
            Text | Id => "a text that is not blank".to_owned(),
            Count => "a whole number from 0".to_owned(),
            Switch => "true or false".to_owned(),
            Time => "a time with a zone, such as 2026-01-31T12:00:00Z".to_owned(),
            List => "a list".to_owned(),
            Object => "an object".to_owned(),
            OneOf(words) => format!("one of {}", words.replace(' ', ", ")),
            OrNull(other) => format!("null or {}", other.in_words()),
        }
    }
}

fn fields(holder: &Value, prefix: &str, rules: &[(&str, Expected)], are_required: bool) -> Result<()> {
    for (name, expected) in rules {
        match name.split('.').try_fold(holder, |value, key| value.get(key)) {
            None => ensure!(!are_required, "`{prefix}{name}` is missing; it must be {}", expected.in_words()),
            Some(value) => ensure!(expected.accepts(value), "`{prefix}{name}` must be {}", expected.in_words()),
        }
    }
    Ok(())
}

pub(super) fn check(state: &Value) -> Result<()> {
    ensure!(state.is_object(), "it must be a JSON object");
    let is_versioned = state.get("schema_version").is_some();
    ensure!(!is_versioned || state["schema_version"] == 1, "`schema_version` must be 1, or absent in a flat file");
    fields(state, "", ALWAYS, true)?;
    fields(state, "", USUAL, is_versioned)?;
    fields(state, "", OPTIONAL, false)?;
    let children = state["sub_issues"].as_object().cloned().unwrap_or_default();
    ensure!(
        state["mode"] != "decomposed" || !children.is_empty(),
        "`sub_issues` must list the decomposed task's parts"
    );
    for (id, child) in &children {
        ensure!(child.is_object(), "`sub_issues.{id}` must be an object");
        fields(child, &format!("sub_issues.{id}."), CHILD, is_versioned)?;
        let has_commit = child["integrated"] != true || !child["integration_commit"].is_null();
        ensure!(has_commit || !is_versioned, "`sub_issues.{id}.integration_commit` is needed once it is integrated");
        let mut pending = vec![id.clone()];
        let mut seen = Vec::new();
        while let Some(at) = pending.pop() {
            for needed in children[&at]["depends_on"].as_array().into_iter().flatten().filter_map(text) {
                ensure!(needed != *id, "`sub_issues.{id}.depends_on` leads back to {id}");
                ensure!(
                    !is_versioned || children.contains_key(&needed),
                    "`sub_issues.{at}.depends_on` names no sibling"
                );
                if children.contains_key(&needed) && !seen.contains(&needed) {
                    seen.push(needed.clone());
                    pending.push(needed);
                }
            }
        }
    }
    if is_versioned {
        fields(state, "", VERSIONED, true)?;
        fields(state, "", VERSIONED_OPTIONAL, false)?;
        agreement(state, !children.is_empty())?;
    }
    Ok(())
}

/// The fields of version 1 that depend on one another.
fn agreement(state: &Value, has_children: bool) -> Result<()> {
    let (has_parent, evidence) = (!state["parent"].is_null(), &state["evidence"]);
    let is_unrecorded = [&state["audit"], &evidence["audit"], &evidence["tested_commit"]].iter().any(|it| it.is_null());
    let complaint = match (state["mode"].as_str(), state["audit"].as_str()) {
        (Some("decomposed"), _) if has_parent => "`parent` must be absent when `mode` is decomposed",
        (Some("decomposed"), _) if state["integration_phase"].is_null() => "`integration_phase` is missing",
        (Some("inline"), _) if has_children => "`sub_issues` must be absent when `mode` is inline",
        (_, Some("READY_FOR_PR")) if has_parent => "`audit` cannot be READY_FOR_PR when there is a `parent`",
        (_, Some("READY_TO_INTEGRATE")) if !has_parent => "`audit` can be READY_TO_INTEGRATE only with a `parent`",
        _ if state["activity"]["state"] == "blocked" && state["activity"]["waiting_for"][0].is_null() => {
            "`activity.waiting_for` must say what a blocked run waits for"
        }
        _ if state["phase"] == "audited" && is_unrecorded => {
            "`audit`, `evidence.audit` and `evidence.tested_commit` are needed when `phase` is audited"
        }
        _ => return Ok(()),
    };
    bail!(complaint)
}
