//! The v4 Markdown report, and `check-report`.

use crate::projects::{LAYERS, one_leak, varied};
use crate::support::{Repo, Run, items};

const SOUND: &str = "\
report-format: v4
scope: billing
principles-revision: 1
date: 2026-03-04
commit: 4be91c0

P5 — Injectable priors

| Path | Line | Function | Status | Issue | Suggested Fix | Principle |
| --- | --- | --- | --- | --- | --- | --- |
| `fees.py` | 7 | `late_fee` | needs-review | a fixed rate | read it from config | P5 — Injectable priors |

| Output | Provenance | Confidence | Lineage | Contract | Null-expressible | Baseline |
| --- | --- | --- | --- | --- | --- | --- |
| `fees.py` `invoice` | no | no | no | yes | no | no |

coverage: 1/1 files read, 0 partial, 0 not-read (100%)
scope note: nothing else was read.

format-validation: not run (written by a test)
";

fn check(report: &str) -> Run {
    Repo::without_git(&[("report.md", report)]).run(&["check-report", "report.md"])
}

fn edited(old: &str, new: &str) -> String {
    assert!(SOUND.contains(old), "{old}");
    SOUND.replacen(old, new, 1)
}

fn without_lines(parts: &[&str]) -> String {
    SOUND.split_inclusive('\n').filter(|line| !parts.iter().any(|part| line.contains(part))).collect()
}

fn report_of(repo: &Repo, arguments: &[&str]) -> String {
    let run = repo.run(&[&["scan", "--format", "v4"], arguments].concat());
    assert!(run.code < 2, "{}", run.stderr);
    assert_eq!(check(&run.stdout).stdout, "report.md: conforms\n");
    run.stdout
}

#[test]
fn a_report_has_every_part_in_order() {
    let report = report_of(&varied(), &["--rule", "boundary-leak,hardcoded-prior"]);
    let parts = [
        "report-format: v4\nscope: repository\nprinciples-revision: 1\ndate: 2026-01-01\n",
        "commit: working tree (uncommitted)\n\nP2 — One-way layering\nP5 — Injectable priors\n\n",
        "| Path | Line | Function | Status | Issue | Suggested Fix | Principle |\n",
        "| `data/risk.ts` | 3 | `blocks` | needs-review | ",
        "| `data/store.py` | 2 | `dump` | violation | ",
        "| Output | Provenance | Confidence | Lineage | Contract | Null-expressible | Baseline |\n",
        "| `ui/table.py` `draw` | no | no | ",
        "- `data/legacy.rb` not-read (unsupported language)\n",
        "\ncoverage: 4/6 files read, 1 partial, 1 not-read (83%)\nscope note: ",
        "Checks that did not run: ",
        "\n2 findings: 1 violation, 1 needs-review, 0 advisory\n",
        "\nformat-validation: not run (",
    ];
    let mut rest = report.as_str();
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("`{part}` is missing or misplaced in:\n{report}")).1;
    }
}

#[test]
fn a_clean_project_has_sentences_in_place_of_tables() {
    let report = report_of(&Repo::new(&[LAYERS, ("ui/a.py", ""), ("data/b.py", "")]), &[]);
    assert!(report.contains("\n\nNo findings.\n\nNo output-producing units in scope.\n\n"), "{report}");
    assert!(report.contains("(100%)"));
}

#[test]
fn the_header_names_the_commit_only_when_the_tree_equals_it() {
    let repo = one_leak();
    let commit = repo.commit("Start");
    assert!(
        report_of(&repo, &["data"])
            .contains(&format!("scope: data\nprinciples-revision: 1\ndate: 2026-01-01\ncommit: {commit}\n"))
    );
    repo.write("ui/table.py", "");
    assert!(report_of(&repo, &[]).contains("\ncommit: working tree (uncommitted)\n"));
    let loose = Repo::without_git(&[("P3.py", "")]);
    assert!(report_of(&loose, &["P3.py"]).contains("\ncommit: no repository (not version-controlled)\n"));
}

#[test]
fn one_partial_file_keeps_coverage_below_a_hundred_percent() {
    let repo = one_leak();
    repo.write("data/broken.py", "def (:\n");
    assert!(report_of(&repo, &[]).contains("coverage: 2/3 files read, 1 partial, 0 not-read (99%)"));
}

#[cfg(unix)]
#[test]
fn hostile_text_breaks_no_table_and_cites_no_principle() {
    let report = report_of(&crate::projects::hostile(), &[]);
    assert!(report.contains(r"`ui/a\|b'P3 {0} [x](1).js`"), "{report}");
    assert!(!report.contains(|character: char| character.is_control() && character != '\n'));
}

#[test]
fn check_report_accepts_what_the_format_allows() {
    let stamp = "not run (written by a test)";
    let reports = [
        SOUND.to_owned(),
        SOUND.replace('\n', "\r\n"),
        format!("\n```\n{SOUND}```\n"),
        edited("commit: 4be91c0", "commit: no repository (not version-controlled)\ntool: other"),
        edited("needs-review", "**Violation**"),
        edited("a fixed rate", r"`a \| b` in `P3.py`, src/P3/x, P3-loader.py, P3_X, P1–P9, P95 and PB1"),
        edited("| Lineage |", "| Lineage (P5 — Injectable priors) |"),
        edited("P5 — Injectable priors\n", "P1 — Source-truth layer   P5 — Injectable\npriors\n"),
        edited(stamp, "scripts/check_report_format.py v6 — clean"),
        edited(stamp, "scripts/check_report_format.py — clean"),
        without_lines(&["| --- |", "format-validation"]),
        without_lines(&["| --- |", "| Path", "late_fee"]) + "\nNo findings.\n",
        without_lines(&["| --- |", "| Output", "invoice"]) + "\nNo output-producing units in scope.\n",
        edited("v4", "v3").replace(" Status |", "").replace(" needs-review |", ""),
        without_lines(&["|", "coverage:", "scope note:"]).replace("4be91c0", "4be91c0\nadapter: python"),
    ];
    for report in reports {
        let run = check(&report);
        assert_eq!(run.code, 0, "{}\n{report}", run.stdout);
    }
}

#[test]
fn check_report_names_each_departure() {
    let stamp = "not run (written by a test)";
    let reports = [
        (format!("# Audit\n{SOUND}"), ":1: the report must open with"),
        (format!("\u{feff}{SOUND}"), "byte-order mark"),
        (String::new(), "must open with"),
        (edited("v4", "v5"), "no report format"),
        (without_lines(&["date:"]), "lacks `date:`"),
        (edited("scope: billing\nprinciples-revision: 1", "principles-revision: 1\nscope: billing"), "in the order"),
        (edited("revision: 1", "revision: 2"), ":3: `principles-revision`"),
        (edited("2026-03-04", "4 March 2026"), ":4: `date`"),
        (edited("4be91c0", "4be91c0-dirty"), ":5: `commit`"),
        (edited("4be91c0", &"a".repeat(64)), ":5: `commit`"),
        (format!("{SOUND}report-format: v4\n"), "second line declares a format"),
        (edited("a fixed rate", "breaks P5."), ":11: `P5` stands without its name"),
        (edited("a fixed rate", "see P5.py"), "`P5` stands without"),
        (edited("a fixed rate", "P5/P6"), "`P5` stands without"),
        (edited("a fixed rate", "P5-adjacent"), "`P5` stands without"),
        (edited("a fixed rate", "P5 - Injectable priors"), "`P5` stands without"),
        (edited("a fixed rate", "``P5``"), "`P5` stands without"),
        (edited("a fixed rate", "P2 — One-way layering"), "`P2` is cited but missing from the glossary"),
        (edited("Suggested Fix", "Fix"), ":9: the findings table's header"),
        (edited("a fixed rate", "`a | b`"), "has 8 cells"),
        (edited("needs-review", "`violation`"), "must be violation, needs-review or advisory"),
        (without_lines(&["| --- |", "| Path", "late_fee"]), "neither a findings table"),
        (without_lines(&["| --- |", "| Output", "invoice"]), "neither an omission table"),
        (without_lines(&["invoice"]), "has no rows"),
        (edited("Confidence | Lineage", "Lineage | Confidence"), "columns must start with"),
        (edited("| yes |", "|  |"), "none of them empty"),
        (without_lines(&["coverage:"]), "`coverage:`"),
        (edited("scope note: nothing", "scope note:\nnothing"), "`scope note:`"),
        (edited(stamp, "auditscan v1 — clean"), "format-validation"),
        (edited(stamp, "scripts/check_report_format.py v7 — clean"), "format-validation"),
        (edited(stamp, "not run ()"), "format-validation"),
        (edited("format-validation", "- format-validation"), "format-validation"),
    ];
    for (report, complaint) in reports {
        let run = check(&report);
        assert!(run.code == 1 && run.stdout.contains(complaint), "wanted `{complaint}`, got: {}\n{report}", run.stdout);
    }
}

#[test]
fn check_report_answers_in_json() {
    let repo = Repo::without_git(&[("good.md", SOUND), ("bad.md", &edited("2026-03-04", "today"))]);
    assert_eq!(repo.json(&["check-report", "good.md"])["ok"], true);
    let answer = repo.json(&["check-report", "bad.md"]);
    assert_eq!(answer["ok"], false);
    assert_eq!(items(&answer["problems"]).iter().map(|problem| &problem["line"]).collect::<Vec<_>>(), [4]);
}
