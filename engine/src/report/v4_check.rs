//! Checks any audit report against the v4 format, and the earlier versions that it supersedes.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use crate::{Principle, code};

pub(super) const FINDING_COLUMNS: [&str; 7] =
    ["Path", "Line", "Function", "Status", "Issue", "Suggested Fix", "Principle"];
pub(super) const OMISSION_COLUMNS: [&str; 7] =
    ["Output", "Provenance", "Confidence", "Lineage", "Contract", "Null-expressible", "Baseline"];
pub(super) const NO_FINDINGS: &str = "No findings.";
pub(super) const NO_OUTPUTS: &str = "No output-producing units in scope.";
pub(super) const UNCOMMITTED: &str = "working tree (uncommitted)";
pub(super) const NO_REPOSITORY: &str = "no repository (not version-controlled)";
const HEADER_KEYS: [&str; 5] = ["report-format", "scope", "principles-revision", "date", "commit"];
const NEWEST_CHECKER: u32 = 6;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static KEY_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([a-z][a-z-]*):\s*(.*?)\s*$"));
static LABELLED_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[a-z][a-z -]*:"));
static CODE_SPAN: LazyLock<Regex> = LazyLock::new(|| pattern("`[^`]*`"));
static DATE: LazyLock<Regex> = LazyLock::new(|| pattern("^[0-9]{4}-[0-9]{2}-[0-9]{2}$"));
static COMMIT: LazyLock<Regex> = LazyLock::new(|| pattern("^[0-9a-f]{7,40}$"));
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^format-validation:\s*(?:scripts/check_report_format\.py(?: v([0-9]+))? — clean|not run \(.*\S.*\))\s*$")
});

#[derive(Debug, Serialize)]
pub struct Problem {
    pub line: Option<usize>,
    pub message: String,
}

struct Checker<'t> {
    lines: Vec<&'t str>,
    problems: Vec<Problem>,
}

/// Every way in which a report departs from the format; empty when it conforms.
pub fn check(text: &str) -> Vec<Problem> {
    let mut checker = Checker { lines: text.lines().collect(), problems: Vec::new() };
    if text.starts_with('\u{feff}') {
        checker
            .fail(Some(0), "the report starts with a byte-order mark, which the format forbids; save it without one");
    } else if let Some(version) = checker.header() {
        checker.citations();
        if version >= 2 {
            checker.findings(version);
        }
        if version >= 3 {
            checker.omissions();
            checker.coverage();
        }
    }
    checker.stamps();
    checker.problems.sort_by_key(|problem| (problem.line.is_none(), problem.line));
    checker.problems
}

fn is_fence(line: &str) -> bool {
    line.trim_start().starts_with("```")
}

fn cells(line: &str) -> Option<Vec<String>> {
    let inner = line.trim().strip_prefix('|')?.strip_suffix('|')?;
    Some(inner.replace("\\|", "¦").split('|').map(|cell| cell.trim().to_owned()).collect())
}

impl Checker<'_> {
    fn fail(&mut self, index: Option<usize>, message: impl Into<String>) {
        self.problems.push(Problem { line: index.map(|index| index + 1), message: message.into() });
    }

    fn has_line(&self, wanted: &str) -> bool {
        self.lines.iter().any(|line| line.trim() == wanted)
    }

    /// Returns the version to go on with, unless this is no audit report at all.
    fn header(&mut self) -> Option<u32> {
        let lines = self.lines.clone();
        let block = lines.iter().enumerate().skip_while(|(_, line)| line.trim().is_empty() || is_fence(line));
        let parsed = block.map_while(|(at, line)| KEY_LINE.captures(line).map(|parts| (at, parts.extract::<2>().1)));
        let header: Vec<(usize, [&str; 2])> = parsed.collect();
        let Some(&(first, ["report-format", format])) = header.first() else {
            self.fail(Some(0), "the report must open with `report-format:`, with no title or text above it");
            return None;
        };
        let version =
            ["v1", "v2", "v3", "v4"].iter().zip(1..).find(|(known, _)| **known == format).map(|(_, version)| version);
        if version.is_none() {
            self.fail(Some(first), format!("{} is no report format; it must be v1 to v4", code(format)));
        }
        let keys: Vec<&str> = header.iter().map(|(_, [key, _])| *key).filter(|key| HEADER_KEYS.contains(key)).collect();
        match HEADER_KEYS.iter().find(|key| !keys.contains(key)) {
            Some(missing) => self.fail(Some(first), format!("the header lacks `{missing}:`")),
            None if keys != HEADER_KEYS => self.fail(
                Some(first),
                format!("the header keys must stand once each, in the order {}", HEADER_KEYS.join(", ")),
            ),
            None => {}
        }
        for &(at, [key, value]) in &header {
            let wanted = match key {
                "scope" if value.is_empty() => "a path, a diff range or `repository`",
                "principles-revision" if value != "1" => "1",
                "date" if !DATE.is_match(value) => "of the form YYYY-MM-DD",
                "commit" if !COMMIT.is_match(value) && ![UNCOMMITTED, NO_REPOSITORY].contains(&value) => {
                    &format!("7 to 40 lower-case hex digits, `{UNCOMMITTED}` or `{NO_REPOSITORY}`")
                }
                _ => continue,
            };
            self.fail(Some(at), format!("`{key}` is {}, but must be {wanted}", code(value)));
        }
        let declares = |line: &str| {
            ["report-format:", "remediation-format:", "routing-format:"].iter().any(|key| line.starts_with(key))
        };
        for (at, _) in lines.iter().enumerate().skip(first + 1).filter(|(_, line)| declares(line)) {
            self.fail(Some(at), "a second line declares a format; only the first line may");
        }
        // A bootstrap report shares the header and nothing else.
        header.iter().all(|(_, [key, _])| *key != "adapter").then(|| version.unwrap_or(4))
    }

    /// The lines with code spans blanked, and each paragraph of prose joined into its first line.
    fn passages(&self) -> Vec<(usize, String)> {
        let mut passages: Vec<(usize, String)> = Vec::new();
        let mut in_prose = false;
        for (at, line) in self.lines.iter().enumerate() {
            let masked = if is_fence(line) { (*line).into() } else { CODE_SPAN.replace_all(line, " ") };
            let is_prose =
                !line.trim().is_empty() && !is_fence(line) && cells(line).is_none() && !LABELLED_LINE.is_match(line);
            match passages.last_mut().filter(|_| is_prose && in_prose) {
                Some((_, paragraph)) => *paragraph += &format!(" {}", masked.trim()),
                None => passages.push((at, masked.into_owned())),
            }
            in_prose = is_prose;
        }
        passages
    }

    fn citations(&mut self) {
        let starts_body = |line: &&str| line.trim() == NO_FINDINGS || cells(line).is_some_and(|cells| cells.len() > 1);
        let body = self.lines.iter().position(starts_body).unwrap_or(self.lines.len());
        let (mut explained, mut cited) = (BTreeSet::new(), BTreeSet::new());
        let is_word = |character: char| character.is_alphanumeric() || character == '_';
        let joins = |character: char| "/-–—".contains(character);
        for (at, passage) in self.passages() {
            for (offset, _) in passage.match_indices('P') {
                let Some(&(id, name)) = Principle::CITATIONS.iter().find(|(id, _)| passage[offset..].starts_with(id))
                else {
                    continue;
                };
                let (before, after) = (&passage[..offset], &passage[offset + id.len()..]);
                let is_other_code = |rest: &str| {
                    rest.strip_prefix("/P").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
                };
                // A code inside a path or file name is no citation, but `P1/P2` and `P6-adjacent` are.
                let names_file =
                    after.split([' ', '|']).next().is_some_and(|word| word.trim_end_matches('.').contains(['.', '/']));
                let is_glued =
                    after.starts_with(joins) && !is_other_code(after) && (names_file || !after.starts_with('-'));
                if before.ends_with(is_word) || before.ends_with(joins) || after.starts_with(is_word) || is_glued {
                    continue;
                }
                if !after.trim_start().strip_prefix('—').is_some_and(|rest| rest.trim_start().starts_with(name)) {
                    self.fail(
                        Some(at),
                        format!(
                            "`{id}` stands without its name; write `{id} — {name}`, or put quoted code in backticks"
                        ),
                    );
                }
                if at < body && !LABELLED_LINE.is_match(&passage) { &mut explained } else { &mut cited }
                    .insert((id, name));
            }
        }
        for (id, name) in cited.difference(&explained) {
            self.fail(
                None,
                format!("`{id}` is cited but missing from the glossary; add `{id} — {name}` above the findings"),
            );
        }
    }

    /// Each table as its rows, without separator rows.
    fn tables(&self) -> Vec<Vec<(usize, Vec<String>)>> {
        let rows: Vec<_> = self.lines.iter().enumerate().filter_map(|(at, line)| Some((at, cells(line)?))).collect();
        let is_separator =
            |cells: &[String]| cells.iter().all(|cell| cell.contains('-') && cell.chars().all(|c| "-: ".contains(c)));
        let tables = rows.chunk_by(|above, below| above.0 + 1 == below.0);
        tables
            .map(|rows| rows.iter().filter(|(_, cells)| !is_separator(cells)).cloned().collect::<Vec<_>>())
            .filter(|rows| !rows.is_empty())
            .collect()
    }

    fn findings(&mut self, version: u32) {
        let columns: Vec<&str> =
            FINDING_COLUMNS.into_iter().filter(|&column| version >= 4 || column != "Status").collect();
        let wanted = format!("`| {} |`", columns.join(" | "));
        let tables: Vec<_> =
            self.tables().into_iter().filter(|rows| rows[0].1.len() >= 3 && rows[0].1[0] != "Output").collect();
        if !tables.iter().any(|rows| rows[0].1 == columns) {
            match tables.first() {
                Some(rows) => self.fail(Some(rows[0].0), format!("the findings table's header must be {wanted}")),
                None if self.has_line(NO_FINDINGS) => {}
                None => self.fail(
                    None,
                    format!("there is neither a findings table, headed {wanted}, nor a line `{NO_FINDINGS}`"),
                ),
            }
        }
        for (at, cells) in tables.iter().filter(|rows| rows[0].1 == columns).flat_map(|rows| &rows[1..]) {
            let status = || cells[3].replace("**", "").to_lowercase();
            if cells.len() != columns.len() {
                self.fail(
                    Some(*at),
                    format!("the row has {} cells, not {}; write a literal pipe as `\\|`", cells.len(), columns.len()),
                );
            } else if version >= 4 && !["violation", "needs-review", "advisory"].contains(&status().as_str()) {
                self.fail(
                    Some(*at),
                    format!("the status {} must be violation, needs-review or advisory", code(&cells[3])),
                );
            }
        }
    }

    fn omissions(&mut self) {
        let from_header = |rows: Vec<(usize, Vec<String>)>| {
            Some(rows[rows.iter().position(|(_, cells)| cells[0] == "Output")?..].to_vec())
        };
        let Some(rows) = self.tables().into_iter().find_map(from_header) else {
            if !self.has_line(NO_OUTPUTS) {
                self.fail(None, format!("there is neither an omission table nor a line `{NO_OUTPUTS}`"));
            }
            return;
        };
        let (at, header) = &rows[0];
        if !header.iter().map(|cell| cell.split([' ', '(']).next().unwrap_or_default()).eq(OMISSION_COLUMNS) {
            self.fail(
                Some(*at),
                format!("the omission table's columns must start with {}", OMISSION_COLUMNS.join(", ")),
            );
        }
        if rows.len() == 1 {
            self.fail(Some(*at), format!("the omission table has no rows; with no outputs, write `{NO_OUTPUTS}`"));
        }
        for (at, cells) in &rows[1..] {
            if cells.len() != header.len() || cells.iter().any(String::is_empty) {
                self.fail(
                    Some(*at),
                    format!("a row of the omission table must have {} cells, none of them empty", header.len()),
                );
            }
        }
    }

    fn coverage(&mut self) {
        for key in ["coverage:", "scope note:"] {
            if !self.lines.iter().any(|line| line.strip_prefix(key).is_some_and(|rest| !rest.trim().is_empty())) {
                self.fail(
                    None,
                    format!("the coverage map lacks a line that starts with `{key}` and has text after it"),
                );
            }
        }
    }

    fn stamps(&mut self) {
        for (at, line) in self.lines.clone().into_iter().enumerate() {
            let is_stamp = line.trim_start_matches([' ', '\t', '-', '*', '+', '>']).starts_with("format-validation:");
            let known = |parts: regex::Captures| {
                parts.get(1).is_none_or(|number| number.as_str().parse().is_ok_and(|n: u32| n <= NEWEST_CHECKER))
            };
            if is_stamp && !STAMP.captures(line).is_some_and(known) {
                let forms = format!("`scripts/check_report_format.py v{NEWEST_CHECKER} — clean` or `not run (reason)`");
                self.fail(Some(at), format!("after `format-validation:`, at the start of its line, must come {forms}"));
            }
        }
    }
}
