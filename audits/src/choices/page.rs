//! `choices.md`: the ledger for a reader. It is only ever written.

use super::entry::Entry;
use super::ledger::Ledger;
use crate::prose::{as_code, as_text};

const TITLE: &str = "# Choices Ledger: ";

pub(super) fn is_generated(text: &str) -> bool {
    text.trim().is_empty() || text.starts_with(TITLE) && text.contains("<!-- GENERATED")
}

pub(super) fn render(ledger: &Ledger) -> String {
    let (time, range) = (&ledger.header.generated_at, &ledger.audited_range);
    let mut blocks = vec![
        format!("{TITLE}{}", as_text(&ledger.change_id)),
        "<!-- GENERATED from choices.json by auditscan. Do not edit: the next run replaces this page. -->".to_owned(),
        format!("**Generated**: {time}\n**Audited range**: {}..{}", range.base_sha, range.head_sha),
        "<!-- The least confident entries come first; among equals, needs-user, then unsound, then sound. -->"
            .to_owned(),
        "## Entries".to_owned(),
    ];
    blocks.extend(ledger.entries.iter().map(section));
    if ledger.entries.is_empty() {
        blocks.push("_No entries recorded for this audit run._".to_owned());
    }
    blocks.join("\n\n") + "\n"
}

fn section(entry: &Entry) -> String {
    let Entry { verdict, confidence, provenance, .. } = entry;
    let listed = |items: &[String]| items.iter().map(|item| as_code(item)).collect::<Vec<_>>().join(", ");
    let reported = match &entry.session_log_ref {
        Some(reference) => as_text(reference),
        None if entry.self_reported => "Self-reported, with no reference.".to_owned(),
        None => "Not self-reported — no decision in `session-log.md` matches this one.".to_owned(),
    };
    let parts = [
        ("The choice", as_text(&entry.choice)),
        ("Scenario", as_text(&entry.scenario)),
        ("The gap", as_text(&entry.gap)),
        ("The reach", as_text(&entry.reach)),
        ("Verdict", format!("{verdict} — {}", as_text(&entry.verdict_rationale))),
        ("Confidence", confidence.to_string()),
        (
            "Provenance",
            format!("- **Commits**: {}\n- **Files**: {}", listed(&provenance.commits), listed(&provenance.files)),
        ),
        ("Self-reported", reported),
    ];
    let parts: String = parts.iter().map(|(heading, text)| format!("#### {heading}\n\n{text}\n\n")).collect();
    format!("### {}\n\n**Confidence**: {confidence} · **Verdict**: {verdict}\n\n{parts}---", as_text(&entry.choice))
}
