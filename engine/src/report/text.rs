//! The report for a terminal. It always carries colour codes; the writer drops them where they do not belong.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;
use auditscan_grammars::Span;
use codespan_reporting::diagnostic::{Diagnostic, Label, Severity};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term::{self, termcolor};

use super::{Location, Report, Reported, counted};
use crate::Status;
use crate::coverage::UNSUPPORTED;
use crate::finding::{is_unprintable, printable};

/// Longer lists are cut here; `--format json` has them whole.
const MOST_LISTED: usize = 8;
/// Source on a longer line is pointed to, not shown: every finding on it would print all of it.
const LONGEST_SHOWN_LINE: usize = 1_000;

pub(super) fn render(report: &Report) -> Result<String> {
    let mut files = SimpleFiles::new();
    let ids: BTreeMap<&str, usize> =
        report.texts.iter().map(|(path, text)| (&**path, files.add(printable(path), harmless(text)))).collect();
    let config = term::Config { start_context_lines: 2, ..term::Config::default() };
    let mut output = termcolor::Ansi::new(Vec::new());
    for finding in &report.findings {
        term::emit_to_write_style(&mut output, &config, &files, &diagnostic(report, finding, &ids))?;
    }
    let mut text = String::from_utf8(output.into_inner())?;
    // Scripts and SQL are often many, and must not push a broken file out of the list.
    let (foreign, supported): (Vec<_>, Vec<_>) =
        report.shortfalls().partition(|(_, coverage)| coverage.reason() == Some(UNSUPPORTED));
    let unread = supported
        .into_iter()
        .chain(foreign)
        .filter_map(|(path, coverage)| Some(format!("{path} ({}: {})", coverage.status(), coverage.reason()?)));
    list(&mut text, "file", "not fully read", unread.collect())?;
    list(
        &mut text,
        "path",
        "skipped",
        report.skipped.iter().map(|skipped| format!("{} ({})", skipped.path, skipped.reason)).collect(),
    )?;
    let unresolved =
        report.unresolved.iter().map(|missed| format!("{}:{} {}", missed.path, missed.line, missed.import));
    list(&mut text, "local-looking import", "unresolved, so not checked for leaks", unresolved.collect())?;
    let gone =
        report.gone.iter().map(|entry| format!("{} in {}", entry.rule, entry.path.as_deref().unwrap_or("the project")));
    list(&mut text, "baseline finding", "gone", gone.collect())?;
    for line in report.remarks().into_iter().chain([report.summary_line(), report.coverage_line()]) {
        writeln!(text, "{line}")?;
    }
    Ok(text)
}

fn list(text: &mut String, noun: &str, state: &str, items: Vec<String>) -> std::fmt::Result {
    if !items.is_empty() {
        writeln!(text, "{} {state}:", counted(items.len(), noun))?;
    }
    items.iter().take(MOST_LISTED).try_for_each(|item| writeln!(text, "  {}", printable(item)))?;
    if items.len() > MOST_LISTED {
        writeln!(text, "  and {} more, listed by --format json", items.len() - MOST_LISTED)?;
    }
    Ok(())
}

/// Source with its control characters replaced, byte for byte, so that spans stay true.
fn harmless(source: &str) -> String {
    let mut text = String::with_capacity(source.len());
    for character in source.chars() {
        match character {
            '\r' => text.push(' '),
            _ if is_unprintable(character) && !matches!(character, '\n' | '\t') => {
                text.extend(std::iter::repeat_n('?', character.len_utf8()))
            }
            _ => text.push(character),
        }
    }
    text
}

fn is_showable(text: &str, span: Span) -> bool {
    let first = text[..span.start as usize].rfind('\n').map_or(0, |at| at + 1);
    let last = text[span.end as usize..].find('\n').map_or(text.len(), |at| span.end as usize + at);
    text[first..last].lines().all(|line| line.len() <= LONGEST_SHOWN_LINE)
}

fn pointer(Location { path, region }: &Location) -> String {
    printable(path) + &region.map(|region| format!(":{}:{}", region.line, region.column)).unwrap_or_default()
}

fn diagnostic(report: &Report, finding: &Reported, ids: &BTreeMap<&str, usize>) -> Diagnostic<usize> {
    let place = |location: &Location| {
        let span = location.region?.span;
        is_showable(report.texts.get(&location.path)?, span).then(|| (ids[&*location.path], span.range()))
    };
    let severity = match finding.status {
        Status::Violation => Severity::Error,
        Status::NeedsReview => Severity::Warning,
        Status::Advisory => Severity::Note,
    };
    let mut diagnostic = Diagnostic::new(severity).with_code(finding.rule.id).with_message(&finding.message);
    let function =
        finding.function.as_deref().map(|function| format!(" in {}", printable(function))).unwrap_or_default();
    let status = format!("{}{function}", finding.status.name());
    match (finding.location.as_ref().and_then(place), &finding.location) {
        (Some((file, range)), _) => diagnostic.labels.push(Label::primary(file, range).with_message(status)),
        (None, Some(location)) => diagnostic.notes.push(format!("{}: {status}", pointer(location))),
        (None, None) => diagnostic.notes.push(status),
    }
    for (location, note) in &finding.notes {
        match place(location) {
            Some((file, range)) => diagnostic.labels.push(Label::secondary(file, range).with_message(note)),
            None => diagnostic.notes.push(format!("{}: {note}", pointer(location))),
        }
    }
    diagnostic.with_note(format!("fix: {}", finding.fix))
}
