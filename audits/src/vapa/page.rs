//! `VAPA_AUDIT.md`, in the required format.

use auditscan_engine::{RuleInfo, code};

use super::catalogue::{CHURN, DRAFT, EVIDENCE, NOISE, SCOPE, SECRET};
use super::read::headings::TITLE;
use super::review::{Finding, Severity, Standing, Trace, Verdict};
use super::{Audit, secrets};
use crate::prose::as_text;

pub(super) fn summary(audit: &Audit) -> String {
    let (review, memory) = (&audit.review, &audit.memory);
    let passed = review.traces.iter().filter(|trace| trace.status == Standing::Pass).count();
    let count =
        |severity| format!("{} {severity:?}", review.findings.iter().filter(|it| it.severity == severity).count());
    let counts = [Severity::P0, Severity::P1, Severity::P2, Severity::P3].map(count).join(", ");
    let open = review.questions.iter().filter(|question| question.answer.is_none()).count();
    let stale = memory
        .replaces
        .as_ref()
        .map(|old| format!(" The code has changed since the verdict on {old:.12}, which is stale."));
    format!(
        "Issue {} at commit {:.12}: {passed} of {} criteria pass. Findings: {counts}. Questions left to a reader: {open}. \
         Revisions used: {}.{}",
        audit.issue,
        memory.commit,
        review.traces.len(),
        memory.revision_count,
        stale.unwrap_or_default()
    )
}

pub(super) fn describe(finding: &Finding) -> String {
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    let path = finding.path.as_ref().filter(|path| finding.line.is_some() || !finding.message.contains(*path));
    let place = path.map(|path| format!(" ({})", code(&format!("{path}{line}")))).unwrap_or_default();
    let accepted = finding.accepted.as_ref().map(|why| format!(" Risk accepted: {why}.")).unwrap_or_default();
    format!("{}{place}{accepted}", finding.message)
}

fn evidence(trace: &Trace) -> String {
    let listed = |label: &str, paths: &[String]| {
        let paths: Vec<String> = paths.iter().map(|path| code(path)).collect();
        (!paths.is_empty()).then(|| format!("{label}: {}", paths.join(", ")))
    };
    let parts =
        [listed("implemented in", &trace.implementation), listed("shown by", &trace.evidence), trace.reason.clone()];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

struct Page<'a> {
    text: String,
    secrets: &'a [String],
}

impl Page<'_> {
    fn safe(&self, text: &str) -> String {
        as_text(&secrets::masked_knowing(text, self.secrets))
    }

    fn heading(&mut self, heading: &str) {
        self.text += &format!("\n## {heading}\n");
    }

    fn row<const N: usize>(&mut self, cells: [&str; N]) {
        self.text += &format!("| {} |\n", cells.map(|cell| self.safe(cell).replace('|', "\\|")).join(" | "));
    }

    fn list(&mut self, label: &str, items: impl IntoIterator<Item = String>, otherwise: &str) {
        let items: Vec<String> = items.into_iter().map(|item| self.safe(&item)).collect();
        self.text += &match items.as_slice() {
            [] => format!("- {label}: {otherwise}\n"),
            [only] => format!("- {label}: {only}\n"),
            several => format!("- {label}:\n  - {}\n", several.join("\n  - ")),
        };
    }
}

pub(super) fn render(audit: &Audit) -> String {
    let (review, verdict) = (&audit.review, audit.memory.verdict);
    let of = |checks: &[&RuleInfo]| -> Vec<String> {
        review.findings.iter().filter(|it| checks.iter().any(|check| check.id == it.check.id)).map(describe).collect()
    };
    let mut page = Page { text: format!("# VAPA Audit Report\n\n## Verdict\n{verdict}\n"), secrets: &review.secrets };
    page.heading("Summary");
    page.text += &(page.safe(&summary(audit)) + "\n");

    page.heading("Proposal Traceability");
    page.text += "| Acceptance Criterion | Evidence | Status |\n|---|---|---|\n";
    for trace in &review.traces {
        page.row([&format!("{} {}", trace.id, trace.criterion), &evidence(trace), &trace.status.to_string()]);
    }

    page.heading("Scope Review");
    page.list("In scope", review.in_scope.iter().map(|path| code(path)), "no file");
    page.list("Out-of-scope changes detected", of(&[&SCOPE, &CHURN, &NOISE]), "none");
    page.list(
        "Workspace commit safety",
        of(&[&SECRET]),
        "no credential of a known form was found; images were not read",
    );

    page.heading("Test Review");
    page.list(
        "Commands reviewed or run",
        review.commands.iter().map(|(command, _)| format!("{command} (reviewed, not run)")),
        "none",
    );
    page.list("Results", review.commands.iter().map(|(command, result)| format!("{command}: {result}")), "none");
    let unproven = review.traces.iter().filter(|trace| trace.status != Standing::Pass);
    page.list(
        "Missing coverage",
        unproven.map(|it| format!("{}: {}", it.id, it.status)).chain(of(&[&EVIDENCE])),
        "none found",
    );

    if let Some(ui) = &review.ui {
        page.heading("UI Evidence Review");
        page.list("Screens/states with rendered evidence", ui.rendered.iter().map(|path| code(path)), "none");
        page.list("States or viewports missing evidence", ui.missing.clone(), "none");
        page.list("Design reference comparison", [ui.reference.clone()], "");
        page.list("Accessibility and keyboard checks", [ui.keyboard.clone()], "");
    }

    page.heading("Findings");
    page.text += "| Severity | Finding | Required Action |\n|---|---|---|\n";
    for finding in &review.findings {
        page.row([&format!("{:?}", finding.severity), &describe(finding), &finding.action]);
    }

    page.heading("Human Review Notes");
    let decisions = review.findings.iter().filter(|it| it.needs_person && it.blocks()).map(describe);
    page.list("Decisions needed", decisions, "none");
    let questions = review.questions.iter().map(|it| match &it.answer {
        Some(answer) => format!("Answered, {}: {} {answer}", code(&it.id), it.question),
        None => format!("Not checked, {}: {}", code(&it.id), it.question),
    });
    page.list("Risks to inspect manually", questions.chain(review.notes.iter().cloned()), "none");

    page.heading("PR Recommendation");
    page.list(
        "Suggested title",
        audit.folder.draft.section(TITLE).next().map(|it| it.text.clone()),
        "the draft has none",
    );
    page.list("Suggested body changes", of(&[&DRAFT]), "none");
    page.list("Ready to open PR", [], if verdict == Verdict::ReadyForPr { "yes" } else { "no" });
    format!("{}\n{}\n", page.text, audit.memory.comment())
}
