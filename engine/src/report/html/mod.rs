//! The report as one web page. It has no script and loads nothing; `maud` escapes all that is spliced into it.

mod diagram;
mod excerpt;
mod filters;
mod findings;
mod tree;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::v4_check::OMISSION_COLUMNS;
use super::{Location, Report, counted};
use crate::outputs::Answer;
use crate::{Status, printable};

const STYLE: &str = include_str!("style.css");
/// Should escaping ever fail, the browser would still run nothing and fetch nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
const WORST_FIRST: [Status; 3] = [Status::Violation, Status::NeedsReview, Status::Advisory];
/// A longer list starts folded, which also spares the browser from laying it out.
const MOST_UNFOLDED: usize = 40;
const SHORT_COMMIT: usize = 12;

pub(super) fn render(report: &Report) -> String {
    let filters = filters::Filters::of(report);
    let commit = report.scanned_commit();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "auditscan: " (report.summary_line()) }
                style { (PreEscaped(STYLE)) (PreEscaped(filters.style())) }
            }
            body {
                header {
                    h1 { "auditscan report" }
                    p.quiet {
                        "Scope: " (printable(&report.scope))
                        @if let Some(commit) = &commit { ", at " code { (commit.get(..SHORT_COMMIT).unwrap_or(commit)) } }
                    }
                    nav {
                        @if report.layering.is_some() { a href="#layers" { "Layers" } }
                        a href="#findings" { "Findings" }
                        @if report.layering.is_some() { a href="#outputs" { "Outputs" } }
                        a href="#coverage" { "Coverage" }
                        a href="#rules" { "Rules" }
                    }
                }
                main {
                    (overview(report))
                    @if let Some(layering) = &report.layering { (diagram::section(report, layering)) }
                    (findings::section(report, &filters))
                    @if report.layering.is_some() { (outputs(report)) }
                    (tree::section(report))
                    (rules(report))
                }
            }
        }
    };
    page.into_string() + "\n"
}

fn overview(report: &Report) -> Markup {
    html! {
        ul.tiles {
            @for status in WORST_FIRST {
                @let count = report.count(status);
                li class=[(count > 0).then(|| status.name())] { b { (count) } " " (status.name()) }
            }
            li { b { (report.files_that_are("read")) " / " (report.files.len()) } " files read whole" }
        }
        @for fault in &report.faults { p.remark.violation { "This report is incomplete: " (prose(fault)) } }
        @for remark in report.remarks() { p.remark { (prose(&remark)) } }
    }
}

fn outputs(report: &Report) -> Markup {
    let rows = &report.outputs;
    let carrying = |column: usize| rows.iter().filter(|row| row.answers[column] == Answer::Yes).count();
    html! {
        section #outputs {
            h2 { "Outputs" }
            p.quiet { "The omission table: each public function that yields a record, and what the record carries." }
            @if rows.is_empty() {
                p { "No such function was found." }
            } @else {
                details open[rows.len() <= MOST_UNFOLDED] {
                    summary { (counted(rows.len(), "output")) }
                    div.scroll { table {
                        thead { tr {
                            th { (OMISSION_COLUMNS[0]) }
                            @for (column, name) in OMISSION_COLUMNS[1..].iter().enumerate() {
                                th { (name) small { (carrying(column)) " of " (rows.len()) } }
                            }
                        } }
                        tbody { @for row in rows { tr {
                            td { code { (printable(&row.function)) } " " small { (printable(&row.path)) ":" (row.line) } }
                            @for answer in row.answers { td class=(answer.name()) { (answer.name()) } }
                        } } }
                    } }
                }
            }
        }
    }
}

fn rules(report: &Report) -> Markup {
    html! {
        section #rules {
            h2 { "Rules that ran" }
            @for rule in &report.ran {
                details.rule {
                    summary { b { (printable(rule.id)) } " " (prose(rule.summary)) }
                    // A link to something inside a folded element unfolds it.
                    p.quiet id={ "rule-" (printable(rule.id)) } { (rule.principle.citation()) }
                    @for paragraph in rule.explanation.split("\n\n") {
                        p { @for line in paragraph.lines() { (prose(line)) br; } }
                    }
                    @if !rule.limits.is_empty() { p { b { "What it cannot see. " } (prose(rule.limits)) } }
                }
            }
        }
    }
}

/// A sentence in which backticks mark code.
fn prose(text: &str) -> Markup {
    html! {
        @for (position, piece) in printable(text).split('`').enumerate() {
            @if position % 2 == 1 { code { (piece) } } @else { (piece) }
        }
    }
}

fn pointer(Location { path, region }: &Location) -> String {
    printable(path) + &region.map(|region| format!(":{}", region.line)).unwrap_or_default()
}

/// The element id of the finding at this position of the report.
fn finding_id(position: usize) -> String {
    format!("finding-{}", position + 1)
}
