//! The findings, worst first, each with its source.

use maud::{Markup, html};

use super::filters::Filters;
use super::{WORST_FIRST, excerpt, finding_id, pointer, prose};
use crate::printable;
use crate::report::{Location, Report, Reported};

const CONTEXT_LINES: usize = 2;

pub(super) fn section(report: &Report, filters: &Filters) -> Markup {
    let with = |status| report.findings.iter().enumerate().filter(move |(_, finding)| finding.status == status);
    html! {
        section #findings {
            h2 { "Findings" }
            @if report.findings.is_empty() {
                p { "No findings in the files that were read." }
            } @else {
                (filters.form())
                div.cards { @for (position, finding) in WORST_FIRST.into_iter().flat_map(with) {
                    article id=(finding_id(position)) class={ (finding.status.name()) (filters.classes(position)) } {
                        (card(report, position, finding))
                    }
                    "\n"
                } }
            }
        }
    }
}

fn card(report: &Report, position: usize, finding: &Reported) -> Markup {
    let source = |location: &Location, context| {
        Some(excerpt::around(report.texts.get(&location.path)?, location.region?, context))
    };
    let rule = printable(finding.rule.id);
    html! {
        h3 {
            span.badge { (finding.status.name()) } " "
            a href={ "#" (finding_id(position)) } {
                (finding.location.as_ref().map_or_else(|| "The whole project".to_owned(), pointer))
            }
            @if let Some(function) = &finding.function { " " small { "in " (printable(function)) } }
            " " a.rule href={ "#rule-" (rule) } { (rule) " · " (finding.principle.code()) }
        }
        p { (prose(&finding.message)) }
        @if let Some(source) = finding.location.as_ref().and_then(|own| source(own, CONTEXT_LINES)) { (source) }
        @for (location, note) in &finding.notes {
            p.note { b { (pointer(location)) } " " (prose(note)) }
            @if let Some(source) = source(location, 0) { (source) }
        }
        p { b { "Fix: " } (prose(&finding.fix)) }
    }
}
