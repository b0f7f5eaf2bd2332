//! What the command prints: text, JSON or SARIF.

use anyhow::Result;
use auditscan_engine::report::{self, SarifOptions};
use auditscan_engine::{Place, Progress, Project, RuleInfo, Status, Workspace};
use auditscan_grammars::Span;
use serde_json::{Value, json};

use super::children::Child;
use super::read::folder::{AUDIT, Folder, STATE};
use super::review::{Finding, Review, Severity, Verdict};
use super::{Audit, Format, catalogue, page, secrets};
use crate::prose::one_line;

const SCHEMA: &str = "auditscan-vapa/1";

pub(super) fn audit(audit: &Audit, workspace: &Workspace, project: &Project, format: Format) -> Result<String> {
    let (review, memory) = (&audit.review, &audit.memory);
    let report = audit.is_written.then(|| audit.folder.path_to(AUDIT));
    match format {
        Format::Text => {
            let mut lines = vec![memory.verdict.to_string(), page::summary(audit), String::new()];
            lines.extend(
                review.traces.iter().map(|trace| format!("{} {}: {}", trace.id, trace.status, trace.criterion)),
            );
            lines.push(String::new());
            let finding =
                |it: &Finding| format!("{:?} {}: {} {}", it.severity, it.check.id, page::describe(it), it.action);
            lines.extend(review.findings.iter().map(finding));
            lines.extend([String::new(), "Human Review Notes (not checked):".to_owned()]);
            let open = review.questions.iter().filter(|question| question.answer.is_none());
            lines.extend(open.map(|it| format!("- {}: {}", it.id, it.question)));
            lines.extend(review.notes.iter().map(|note| format!("- {note}")));
            lines.push(String::new());
            lines.push(report.map_or("Dry run: nothing was written.".to_owned(), |path| format!("Wrote {path}")));
            lines.dedup();
            Ok(lines.iter().map(|line| one_line(&secrets::masked_knowing(line, &review.secrets)) + "\n").collect())
        }
        Format::Json => {
            let mut json = json!({
                "schema": SCHEMA,
                "issue": audit.issue,
                "verdict": memory.verdict,
                "range": audit.range,
                "round": audit.round,
                "stale_verdict_on": memory.replaces,
                "revision_count": memory.revision_count,
                "findings": review.findings.iter().map(finding).collect::<Vec<_>>(),
                "criteria": review.traces,
                "questions": review.questions,
                "notes": review.notes,
                "not_ready": [],
                "report": report,
            });
            mask(&mut json, &review.secrets);
            Ok(format!("{json:#}\n"))
        }
        Format::Sarif => sarif(workspace, project, review, Some(memory.verdict)),
    }
}

pub(super) fn not_ready(
    workspace: &Workspace,
    issue: &str,
    folder: &Folder,
    children: &[Child],
    format: Format,
    progress: &dyn Progress,
) -> Result<String> {
    let unready: Vec<&Child> = children.iter().filter(|child| !child.is_ready()).collect();
    match format {
        Format::Text => {
            let line = |it: &Child| {
                format!("  {} {}\n", if it.is_ready() { "ready    " } else { "not ready" }, one_line(&it.in_words()))
            };
            let lines: String = children.iter().map(line).collect();
            Ok(format!(
                "Issue {issue} is not ready for its audit; there is no verdict, and nothing was written.\n{lines}"
            ))
        }
        Format::Json => {
            let json = json!({
                "schema": SCHEMA, "issue": issue, "verdict": null, "findings": [], "not_ready": unready, "sub_issues": children,
            });
            Ok(format!("{json:#}\n"))
        }
        Format::Sarif => {
            let mut review = Review::default();
            for child in unready {
                let message = format!("A sub-issue is not ready. {}.", child.in_words());
                let finding = review.find(&catalogue::DECOMPOSITION, Severity::P3, &child.issue, message);
                finding.at(&folder.path_to(STATE), None).action("Finish, audit and merge it first.");
            }
            sarif(workspace, &auditscan_engine::audit::project(workspace, progress), &review, None)
        }
    }
}

fn finding(finding: &Finding) -> Value {
    json!({
        "id": finding.id(),
        "rule": finding.check.id,
        "severity": finding.severity,
        "path": finding.path,
        "line": finding.line,
        "message": finding.message,
        "fix": finding.action,
        "needs_person": finding.needs_person,
        "accepted": finding.accepted,
    })
}

fn mask(json: &mut Value, known: &[String]) {
    match json {
        Value::String(text) => *text = secrets::masked_knowing(text, known),
        Value::Array(items) => items.iter_mut().for_each(|item| mask(item, known)),
        Value::Object(fields) => fields.values_mut().for_each(|field| mask(field, known)),
        _ => {}
    }
}

fn sarif(workspace: &Workspace, project: &Project, review: &Review, verdict: Option<Verdict>) -> Result<String> {
    let mut checks: Vec<&'static RuleInfo> = catalogue::ALL.into();
    checks.extend(review.findings.iter().map(|finding| finding.check));
    checks.sort_by_key(|check| check.id);
    checks.dedup_by_key(|check| check.id);
    let findings = review.findings.iter().map(|finding| {
        let status = match finding.severity {
            _ if finding.blocks() => Status::Violation,
            Severity::P3 => Status::Advisory,
            _ => Status::NeedsReview,
        };
        // An empty span at the start of the line: a snippet could hold a secret.
        let place = finding.path.as_ref().map(|path| {
            let (text, earlier) = (project.text(path).unwrap_or_default(), finding.line.unwrap_or(1) as usize - 1);
            let start = text.split_inclusive('\n').take(earlier).map(str::len).sum();
            Place::new(path, Span::new(start, start))
        });
        let message = secrets::masked_knowing(&format!("{:?}: {}", finding.severity, finding.message), &review.secrets);
        (finding.check, auditscan_engine::Finding::new(status, place, &finding.subject, message).fix(&finding.action))
    });
    let report = auditscan_engine::audit::report(workspace, project, &checks, findings);
    let mut log: Value = serde_json::from_str(&report.render(report::Format::Sarif, &SarifOptions::default())?)?;
    log["runs"][0]["properties"]["verdict"] = json!(verdict);
    Ok(format!("{log:#}\n"))
}
