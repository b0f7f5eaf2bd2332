//! `auditscan parity`, on a tree as people and other tools leave it and on trees that it writes itself.

mod board;
mod check;
mod interruptions;
mod lifecycle;
mod spellings;

use serde_json::Value;

use crate::support::{Repo, Run, items};

const COVERAGE: &str = ".audit/coverage.md";
const BOARD: &str = ".audit/board.md";
const BOOTSTRAP: &str = ".audit/BOOTSTRAP.md";
const OPEN_README: &str = ".audit/findings/001-late-fee-missing/README.md";
const FIXED_README: &str = ".audit/resolved/003-due-date-shifted/README.md";
const RESOLUTION: &str = ".audit/resolved/003-due-date-shifted/resolution.md";
const DIFF: &str = ".audit/resolved/003-due-date-shifted/refs/parity-2025-12-01.diff";
const TEST: &str = "tests/test_loans.py";

const MAP: &str = "\
| Behavior / Area | Reference case | Status | Tier | Finding |
|---|---|---|---|---|
| late fee | loan 12 | finding-open | tier-0 | 001 |
| hold queue | title 7 | finding-open | tier-0 | 002 |
| due date | loan 40 | verified | tier-3 | 003 |
| receipt | loan 41 | resolved | tier-2 | 004 |
| fax notice | — | finding-open | tier-0 | 005 |
| renewals | — | not-started | — | — |
";

const TASKS: &str = "\
# PDD Board — lending

## In progress
- [ ] 002 — hold queue order [doing]

## Available
- [ ] 001-late-fee-missing — No fee after a holiday, says the front desk (severity: high)
  - ask Mira for the calendar

## Resolved (last 7 days)
<empty>

## Notes
- 404 pages differ too, on purpose.
";

const SETTINGS: &str = "\
# BOOTSTRAP — Parity Audit (PDD)

## 11. QA environments & preview
<!-- QA_TARGET_ENV: local -->
**QA environments (ordered)**: local, staging, prod
**QA target (guarantee) environment**: staging

## 12. Confidence thresholds
> Minimum confidence by default: tier-1.

**Minimum confidence to close a finding (`CONFIDENCE_MIN`)**: tier-2
";

const EMPTY_DIFF: &str = "\
# Parity diff — due date

**Evidence tier**: tier-2

## Diff (reference → new)
<!-- Write NO DIFFERENCES — parity confirmed when the outputs agree. -->
```diff
NO DIFFERENCES — parity confirmed
```
";

const EVIDENCE: &str = "\
# Resolution

Counted in calendar days.

## 6. Evidence (machine-readable)

```yaml
evidence:
  confidence: tier-3
  parity_diff: refs/parity-2025-12-01.diff
  characterization_test: tests/test_loans.py
  screenshots: []
  checks: { check: pass, test: pass }
  pr_url: https://example.invalid/lending/pull/9
```
";

/// A sound tree of five findings. Every README still says `open` and `tier-0`, as other tools leave it.
fn lending_files() -> Vec<(String, String)> {
    let in_scope = "# Investigation\n\nA rule was missed.\n\n## 7. Out of scope? (fill in only if applicable)\n<!-- Why? -->\nN/A\n";
    let findings = [
        ("findings/001-late-fee-missing", "fees", "high", ""),
        ("findings/002-hold-queue-order", "holds", "low", ""),
        ("resolved/003-due-date-shifted", "loans", "high", "qa-local: \"approved\"\nqa-staging: \"approved\"\n"),
        ("resolved/004-receipt-total-wrong", "fees", "critical", ""),
        ("resolved/005-fax-notice-gone", "notices", "low", ""),
    ];
    let mut files = Vec::new();
    for (folder, area, severity, approvals) in findings {
        let (id, slug) = (&folder[9..12], &folder[13..]);
        let readme = format!(
            "---\nid: \"{id}\"\ntitle: \"{}\"\nslug: \"{slug}\"\narea: \"{area}\"\nseverity: \"{severity}\"\n\
             status: \"open\"\nconfidence: \"tier-0\"\n{approvals}---\n\nSeen at the desk.\n",
            slug.replace('-', " ")
        );
        files.push((format!(".audit/{folder}/README.md"), readme));
        let investigation = in_scope.replace("N/A", if id == "005" { "No branch has a fax any more." } else { "N/A" });
        files.extend((id != "001").then(|| (format!(".audit/{folder}/investigation.md"), investigation)));
    }
    let unfenced = "Summed once.\n\nevidence:\n  confidence: tier-2\n  parity_diff: refs/parity-2025-12-02.diff\n  pr_url: <none>\n";
    let others = [
        (COVERAGE, MAP),
        (BOARD, TASKS),
        (BOOTSTRAP, SETTINGS),
        (RESOLUTION, EVIDENCE),
        (DIFF, EMPTY_DIFF),
        (TEST, "def test_due_date():\n    assert due(40) == 21\n"),
        (".audit/resolved/004-receipt-total-wrong/resolution.md", unfenced),
        (".audit/resolved/004-receipt-total-wrong/refs/parity-2025-12-02.diff", EMPTY_DIFF),
        (".audit/findings/003-due-date-shifted/qa/checklist.md", "- [x] Approved — due date\n"),
    ];
    files.extend(others.map(|(path, text)| (path.to_owned(), text.to_owned())));
    files
}

pub(crate) fn lending() -> Repo {
    let repo = Repo::new(&[]);
    for (path, text) in lending_files() {
        repo.write(&path, text);
    }
    repo
}

#[track_caller]
fn edit(repo: &Repo, path: &str, old: &str, new: &str) {
    let text = repo.read(path);
    assert!(text.contains(old), "`{old}` is not in {path}:\n{text}");
    repo.write(path, text.replacen(old, new, 1));
}

/// Splits a command at spaces; `~` stands for a space inside an argument.
fn arguments(command: &str) -> Vec<String> {
    ["parity"].into_iter().chain(command.split(' ')).map(|argument| argument.replace('~', " ")).collect()
}

fn parity(repo: &Repo, command: &str) -> Run {
    Run::of(repo.command(&[]).args(arguments(command)))
}

#[track_caller]
fn succeed(repo: &Repo, commands: &[&str]) {
    for command in commands {
        let run = parity(repo, command);
        assert_eq!(run.code, 0, "{command}: {run:?}");
    }
}

#[track_caller]
fn json(repo: &Repo, command: &str) -> Value {
    parity(repo, &format!("{command} --format json")).json()
}

/// What `check` reports, each as `STATUS RULE FILE:LINE`, without `parity-` and the file's folder.
#[track_caller]
fn faults(repo: &Repo) -> Vec<String> {
    let describe = |finding: &Value| {
        let [status, rule, path] = ["status", "rule", "path"].map(|key| finding[key].as_str().unwrap());
        let line = finding["line"].as_u64().unwrap_or_default();
        format!("{status} {} {}:{line}", rule.trim_start_matches("parity-"), path.rsplit('/').next().unwrap())
    };
    items(&json(repo, "check")["findings"]).iter().map(describe).collect()
}

#[track_caller]
fn assert_sound(repo: &Repo) {
    let run = parity(repo, "check --fail-on advisory");
    assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
}

/// Every file of the tree with its bytes.
fn snapshot(repo: &Repo) -> std::collections::BTreeMap<std::path::PathBuf, Vec<u8>> {
    let entries = ignore::WalkBuilder::new(repo.path(".audit")).standard_filters(false).build();
    let files = entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    files.map(|path| (path.clone(), std::fs::read(path).unwrap())).collect()
}
