//! Step 5: each result that the test report claims, against its capture in `evidence/`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use auditscan_engine::{code, paths};
use regex::Regex;

use super::claims::Claim;
use super::places::{has_extension, is_documentation, means, mentioned};
use super::{Work, gaps};
use crate::prose::Statement;
use crate::vapa::catalogue::EVIDENCE;
use crate::vapa::read::document::{Block, Document, Shape, code_spans, prose};
use crate::vapa::read::folder::Folder;
use crate::vapa::read::headings::{COMMANDS, GAPS, MANUAL};
use crate::vapa::review::{Review, Severity};

/// The files in `evidence/` that a text cites, by their paths from the workspace.
#[derive(Default)]
pub(super) struct Cited {
    pub(super) present: Vec<String>,
    /// Absent or empty.
    pub(super) missing: Vec<String>,
    /// Present, and showing a failure.
    pub(super) failing: Vec<String>,
}

fn without_colours(capture: &str) -> std::borrow::Cow<'_, str> {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*m").expect("a valid pattern"));
    COLOUR.replace_all(capture, "")
}

/// Whether a test runner or a compiler reports a failure.
fn shows_failure(capture: &str) -> bool {
    static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
        let lines =
            r"^\s*(?:FAILED|--- FAIL|FAIL|not ok)\b|test result: FAILED|^[#ℹ] fail [1-9]|^error\[E\d|error TS\d";
        let counts = r"\b[1-9]\d* (?:tests? )?(?:failed|failing)(?:$|[,;| ]+(?:\d|in |\(|$))|\b[1-9]\d* errors? in \d|Failures: [1-9]";
        Regex::new(&format!("(?mR){lines}|{counts}")).expect("a valid pattern")
    });
    FAILURE.is_match(&without_colours(capture))
}

fn ran_no_test(capture: &str) -> bool {
    static NONE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)no tests ran|no tests? (?:files )?found|collected 0 items|Ran 0 tests|running 0 tests")
            .expect("a valid pattern")
    });
    static SOME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[1-9]\d* pass").expect("a valid pattern"));
    NONE.is_match(capture) && !SOME.is_match(capture)
}

/// A capture of a refusal ends in an error on purpose.
fn ends_badly(capture: &str, claim: &str) -> bool {
    static EXIT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?im)^\W*exit(?:[ _]code| status)?[:= ]+[1-9]").expect("a valid pattern"));
    EXIT.is_match(capture)
        && !Statement::new(claim).has_stem("error reject refus invalid fail exits zero 1 2 错误 拒绝 退出")
}

pub(super) fn cited(folder: &Folder, text: &str) -> Cited {
    let mut cited = Cited::default();
    for mention in mentioned(text).into_iter().map(|it| it.replace('\\', "/")).collect::<BTreeSet<_>>() {
        let name = mention.strip_prefix(&folder.path).or(mention.strip_prefix("workspace"));
        let name = name.map_or(&*mention, |rest| rest.trim_start_matches('/'));
        if !paths::file_name(name).contains(['.', '*']) {
            continue;
        }
        let files =
            folder.below("evidence").filter(|(path, file)| means(name, path) && !file.bytes.trim_ascii().is_empty());
        let files: Vec<_> = files.collect();
        if files.is_empty() && name.starts_with("evidence/") {
            cited.missing.push(name.to_owned());
        }
        for (path, file) in files {
            let fails = file.text.as_deref().is_some_and(|it| shows_failure(it) || ends_badly(it, text));
            if fails { &mut cited.failing } else { &mut cited.present }.push(path.to_owned());
        }
    }
    cited
}

pub(super) fn is_image(path: &str) -> bool {
    has_extension(path, "png jpg jpeg gif webp")
}

/// A command of the test report, with all that the report says of it.
pub(super) struct Command<'r> {
    pub(super) name: &'r str,
    pub(super) said: String,
    row: &'r Block,
    claim: Claim,
}

pub(super) fn commands(report: &Document) -> Vec<Command<'_>> {
    let mut commands: Vec<Command> = Vec::new();
    for row in report.blocks.iter().filter(|it| it.is_under(COMMANDS) || it.cell(COMMANDS).is_some()) {
        let written = row.cell(COMMANDS).unwrap_or(row.first_cell());
        let spanned = code_spans(written).next();
        let names_command = spanned.is_some_and(|span| !span.contains("evidence/") || span.contains(' '));
        let name = match row.shape {
            Shape::Row => spanned.filter(|_| names_command).or(Some(written)),
            Shape::Code => written.lines().next().map(|line| line.trim_start_matches("$ ")),
            Shape::SubItem => continue,
            _ => spanned.filter(|_| names_command && (written.starts_with('`') || row.is_entry())),
        };
        match (name, commands.last_mut()) {
            (Some(name), _) => {
                commands.push(Command { name, said: row.with_details(), row, claim: Claim::in_row(row) })
            }
            // A fenced command is followed by its result.
            (None, Some(last)) if last.row.shape != Shape::Row => {
                last.said.extend([" | ", &row.with_details()]);
                last.claim = last.claim.max(Claim::in_row(row));
            }
            (None, _) => {}
        }
    }
    commands
}

/// Returns whether some command is shown, by its capture, to have passed.
pub(super) fn check(work: &Work, review: &mut Review) -> bool {
    const SHOWN: &str = "captured, and the capture shows no failure";
    const NOT_RUN: &str = "not run";
    let (folder, report) = (work.folder, &work.folder.tests);
    let admitted = prose(gaps::listed(report));
    let commands = commands(report);
    for command in &commands {
        let cited = cited(folder, &command.said);
        let remarks = Statement::new(&command.said.split('`').step_by(2).collect::<String>());
        let is_explained = admitted.says(|gap| gap.names(command.name) && gap.has_stem("fail 失败"))
            || remarks.has_stem("expected unrelated 预期")
            || remarks.names("pre-existing");
        let runs_tests = Statement::new(command.name).has_stem("test pytest unittest jest vitest rspec tox nextest");
        let (result, severity, fault) = match (command.claim, cited.failing.first(), cited.missing.first()) {
            (Claim::NotRun, ..) => (NOT_RUN, None, String::new()),
            (Claim::Failed, ..) | (_, Some(_), _) if is_explained => {
                ("failed, with an explanation", Some(Severity::P2), "failed; the report explains why".to_owned())
            }
            (Claim::Failed, ..) => {
                ("failed", Some(Severity::P1), "failed, and the report does not explain why".to_owned())
            }
            (_, Some(capture), _) => (
                "claimed to pass, but its capture fails",
                Some(Severity::P0),
                format!("is reported as passing, but {} shows a failure", code(capture)),
            ),
            (.., Some(capture)) => (
                "claimed, with no capture",
                Some(Severity::P1),
                format!("cites {}, which is missing or empty", code(capture)),
            ),
            _ if cited.present.is_empty() => {
                let severity = if runs_tests { Severity::P1 } else { Severity::P2 };
                (
                    "claimed, with no capture",
                    Some(severity),
                    "has a claimed result but no capture in `evidence/`".to_owned(),
                )
            }
            _ if cited.present.iter().all(|name| folder.text(name).is_some_and(ran_no_test)) => (
                "claimed to pass, but no test ran",
                Some(Severity::P1),
                "is reported as passing, but its capture shows that no test ran".to_owned(),
            ),
            _ if miscounts(folder, command, &cited) => (
                SHOWN,
                Some(Severity::P2),
                "is reported with a number of passed tests that its capture does not show".to_owned(),
            ),
            _ => (SHOWN, None, String::new()),
        };
        if let Some(severity) = severity {
            review
                .find(&EVIDENCE, severity, command.name, format!("{} {fault}.", code(command.name)))
                .at(&report.path, command.row.line);
        }
        review.commands.push((code(command.name), result));
    }
    if report.exists() && review.commands.iter().all(|(_, result)| *result == NOT_RUN) {
        if report.has(GAPS) || report.has(MANUAL) {
            review.ask("no-tests", "No command was run. Is the report's reason strong, and the risk low?");
        } else {
            let message = "The test report lists no command that was run, and no reason.".to_owned();
            review.find(&EVIDENCE, Severity::P1, "commands", message).at(&report.path, None);
        }
    }
    other_captures(folder, &commands, review);
    freshness(work, review);
    review.ask("tests", "Do the commands exercise the changed code, and do the tests check what the criteria ask?");
    review.commands.iter().any(|(_, result)| *result == SHOWN)
}

fn miscounts(folder: &Folder, command: &Command, cited: &Cited) -> bool {
    static PASSED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\d+) passed").expect("a valid pattern"));
    let counts = |text: &str| -> Vec<u32> { PASSED.captures_iter(text).filter_map(|it| it[1].parse().ok()).collect() };
    let shown: Vec<u32> = cited.present.iter().filter_map(|name| folder.text(name)).flat_map(counts).collect();
    let total: u64 = shown.iter().copied().map(u64::from).sum();
    !shown.is_empty()
        && counts(&command.said).iter().any(|claimed| !shown.contains(claimed) && total != u64::from(*claimed))
}

/// Captures that belong to no command: cited and absent, or failing and passed over in silence.
fn other_captures(folder: &Folder, commands: &[Command], review: &mut Review) {
    let report = &folder.tests;
    let elsewhere =
        report.blocks.iter().filter(|it| !it.is_under(GAPS) && !it.is_under(COMMANDS) && !gaps::is_admission(&it.text));
    let mut reported: BTreeSet<String> = commands.iter().flat_map(|it| cited(folder, &it.said).missing).collect();
    for (name, line) in
        elsewhere.flat_map(|block| cited(folder, &block.text).missing.into_iter().map(|it| (it, block.line)))
    {
        if reported.insert(name.clone()) {
            let message = format!("The test report cites {}, which is missing or empty.", code(&name));
            review.find(&EVIDENCE, Severity::P1, &name, message).at(&report.path, line);
        }
    }
    for (name, file) in folder.below("evidence") {
        let is_mentioned = [report, &folder.log].iter().any(|page| page.text.contains(paths::file_name(name)));
        let precedes_the_fix = Statement::new(name).has_stem("before red repro baseline");
        if !is_mentioned && !precedes_the_fix && file.text.as_deref().is_some_and(shows_failure) {
            let message = format!("{} shows a failure that the test report does not mention.", code(name));
            review
                .find(&EVIDENCE, Severity::P1, name, message)
                .at(&folder.path_to(name), None)
                .action("Mend the failure, or explain it in the test report.");
        }
    }
}

fn freshness(work: &Work, review: &mut Review) {
    let (history, report) = (work.history, &work.folder.tests.path);
    let recorded = work.folder.state.as_ref().and_then(|state| state.tested_commit.as_ref());
    let is_outdated =
        |tested: &str| history.code_between(tested, &history.head).iter().any(|path| !is_documentation(path));
    match recorded.map(|commit| history.git.resolve(commit)) {
        Some(Some(tested)) if is_outdated(&tested) => {
            let message = format!(
                "The tests ran on commit {tested:.12}, and the code has changed since, so their results are stale."
            );
            let finding = review.find(&EVIDENCE, Severity::P1, "tested_commit", message).at(report, None);
            finding.action("Run them again and record the new `evidence.tested_commit`.");
        }
        Some(Some(_)) => {}
        Some(None) => {
            review.ask("tested-commit", "git does not know `evidence.tested_commit`. Did the tests run on this code?")
        }
        None if work.earlier.is_some_and(|earlier| earlier.has_older_captures_than(work.input)) => {
            let message = "The code has changed since the last verdict, but the test report and its captures have not."
                .to_owned();
            review.find(&EVIDENCE, Severity::P2, "regression", message).at(report, None);
        }
        None => {}
    }
}
