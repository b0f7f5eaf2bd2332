//! The coverage map, as a tree of folders.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::{MOST_UNFOLDED, finding_id};
use crate::coverage::Coverage;
use crate::printable;
use crate::report::{Report, counted};

/// For each file with findings, the position of the first and their number.
type Found<'r> = BTreeMap<&'r str, (usize, usize)>;

pub(super) fn section(report: &Report) -> Markup {
    let mut found = Found::new();
    for (position, path) in report.findings.iter().enumerate().filter_map(|(at, finding)| Some((at, finding.path()?))) {
        found.entry(path).or_insert((position, 0)).1 += 1;
    }
    let skipped = report.skipped.iter().map(|skipped| (printable(&skipped.path), skipped.reason.clone()));
    let unresolved = report.unresolved.iter();
    let unresolved = unresolved.map(|miss| (format!("{}:{}", printable(&miss.path), miss.line), miss.import.clone()));
    html! {
        section #coverage {
            h2 { "Coverage" }
            p.quiet { (report.coverage_line().trim_start_matches("coverage: ")) ". An unread file is not known to be clean." }
            div.tree { (contents(&report.files, 0, &found)) }
            (aside("path", "skipped, and not counted", skipped.collect()))
            (aside("local-looking import", "unresolved, so not checked for leaks", unresolved.collect()))
        }
    }
}

/// `files` are sorted and share their first `prefix` bytes, so each folder among them is one run.
fn contents(files: &[(String, Coverage)], prefix: usize, found: &Found) -> Markup {
    let folder_end = |path: &str| path[prefix..].find('/').map(|at| prefix + at + 1);
    let runs = || files.chunk_by(|(a, _), (b, _)| folder_end(a).is_some_and(|end| b.starts_with(&a[..end])));
    html! {
        @for run in runs().filter(|run| folder_end(&run[0].0).is_some()) { (folder(run, prefix, files.len(), found)) }
        @for (path, coverage) in files.iter().filter(|(path, _)| folder_end(path).is_none()) {
            div class=(coverage.status()) {
                (printable(&path[prefix..]))
                @if let Some(reason) = coverage.reason() { " " em { (coverage.status()) ": " (printable(reason)) } }
                @if let Some(&(first, count)) = found.get(&**path) {
                    " " a href={ "#" (finding_id(first)) } { (counted(count, "finding")) }
                }
            }
        }
    }
}

/// A chain of folders with nothing else in them is shown as one.
fn folder(files: &[(String, Coverage)], prefix: usize, siblings: usize, found: &Found) -> Markup {
    let (first, last) = (&files[0].0, &files[files.len() - 1].0);
    let shared = first.rmatch_indices('/').map(|(at, _)| at + 1).find(|&end| last.starts_with(&first[..end]));
    let end = shared.unwrap_or(prefix);
    let read = files.iter().filter(|(_, coverage)| *coverage == Coverage::Read).count();
    let findings: usize = files.iter().filter_map(|(path, _)| found.get(&**path)).map(|(_, count)| count).sum();
    html! {
        details open[siblings <= MOST_UNFOLDED || siblings == files.len()] {
            summary {
                b { (printable(&first[prefix..end])) } " "
                meter max=(files.len()) value=(read) {} " "
                small { (read) " of " (files.len()) " read" @if findings > 0 { ", " (counted(findings, "finding")) } }
            }
            (contents(files, end, found))
        }
    }
}

fn aside(noun: &str, state: &str, items: Vec<(String, String)>) -> Markup {
    html! {
        @if !items.is_empty() {
            details open[items.len() <= MOST_UNFOLDED] {
                summary { (counted(items.len(), noun)) " " (state) }
                ul { @for (place, detail) in &items { li { code { (place) } " " (printable(detail)) } } }
            }
        }
    }
}
