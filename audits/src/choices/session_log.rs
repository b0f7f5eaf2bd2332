//! The decisions that the implementer reported in `session-log.md`, and which entry each one answers.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Reported {
    title: String,
    rationale: String,
    #[serde(rename = "ref")]
    reference: String,
}

pub(super) struct SessionLog {
    pub(super) decisions: Vec<Reported>,
}

impl SessionLog {
    /// Other tools number the same lines, so what counts as a decision is exactly what the format says.
    pub(super) fn parse(change_id: &str, text: &str) -> Self {
        static PHASE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^## Phase:\s*(.+?)\s*\(\d{4}-\d{2}-\d{2}\)$").expect("a valid pattern"));
        static DECISION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^\d+\.\s*\*\*(.+?)\*\*(?:\s+`[^`]*`)*\s+—\s+(.+)$").expect("a valid pattern")
        });
        let mut phases: Vec<(String, Vec<regex::Captures>)> = Vec::new();
        let (mut in_phase, mut in_decisions) = (false, false);
        for line in text.lines().map(str::trim_end) {
            if line.starts_with("## Phase:") {
                let phase = PHASE.captures(line).map(|found| (slug(&found[1], "phase"), Vec::new()));
                (in_phase, in_decisions) = (phase.is_some(), false);
                phases.extend(phase);
            } else if let Some(section) = line.strip_prefix("### ") {
                in_decisions = in_phase && section.trim() == "Decisions";
            } else if let Some((_, decisions)) = phases.last_mut().filter(|_| in_decisions) {
                decisions.extend(DECISION.captures(line));
            }
        }
        phases.retain(|(_, decisions)| !decisions.is_empty());
        let (change, mut taken, mut decisions) = (slug(change_id, "change"), BTreeSet::new(), Vec::new());
        for (name, found) in &phases {
            // A phase that is held twice must not give two decisions one reference.
            let mut names = std::iter::once(name.clone()).chain((2..).map(|round| format!("{name}-{round}")));
            let name = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
            let phase = if phases.len() > 1 { format!("{name}/") } else { String::new() };
            decisions.extend((1..).zip(found).map(|(number, found)| Reported {
                title: found[1].trim().to_owned(),
                rationale: found[2].to_owned(),
                reference: format!("{change}#{phase}D{number}"),
            }));
        }
        Self { decisions }
    }

    /// The earliest decision that shares most of the headline's words, if that is at least two fifths of them.
    pub(super) fn reference_for(&self, choice: &str) -> Option<String> {
        let wanted = keywords(choice);
        let shared = |it: &Reported| keywords(&format!("{} {}", it.title, it.rationale)).intersection(&wanted).count();
        let (count, best) = self.decisions.iter().rev().map(|it| (shared(it), it)).max_by_key(|(count, _)| *count)?;
        (count > 0 && 5 * count >= 2 * wanted.len()).then(|| best.reference.clone())
    }
}

fn keywords(text: &str) -> BTreeSet<String> {
    let lower = text.to_lowercase();
    lower.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| word.len() >= 4).map(str::to_owned).collect()
}

/// Reduced to what the schema allows in a reference.
fn slug(name: &str, otherwise: &str) -> String {
    let mut slug = name.to_lowercase().replace([' ', '_', '.'], "-");
    slug.retain(|character| character.is_ascii_alphanumeric() || character == '-');
    Some(slug.trim_start_matches('-')).filter(|slug| !slug.is_empty()).unwrap_or(otherwise).to_owned()
}

#[cfg(test)]
mod tests {
    use super::SessionLog;

    const PHASE: &str = "## Phase: Build (core only) (2026-01-02)\r\n### Decisions\r\n- skipped\r\n\
                         7. **Retry failed uploads** `architectural: net` — network errors are transient\r\n";

    #[test]
    fn matches_at_two_fifths_of_the_headline() {
        let log = SessionLog::parse("up", PHASE);
        assert_eq!(log.reference_for("Retry uploads with capped backoff").as_deref(), Some("up#D1"));
        for choice in ["Retry uploads with capped exponential backoff", "Retries upload", "缓存"] {
            assert_eq!(log.reference_for(choice), None, "{choice}");
        }
    }

    #[test]
    fn references_are_valid_and_distinct_however_long_the_log() {
        let log = SessionLog::parse("up", &[PHASE, PHASE].join(&"filler\n".repeat(4_000)));
        let references: Vec<&str> = log.decisions.iter().map(|decision| &*decision.reference).collect();
        assert_eq!(references, ["up#build-core-only/D1", "up#build-core-only-2/D1"]);
        assert_eq!(log.reference_for("Retry uploads").as_deref(), Some(references[0]));
    }
}
