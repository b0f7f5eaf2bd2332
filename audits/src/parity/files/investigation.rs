//! `investigation.md`: free prose, with two sections that the lifecycle reads.

use super::document::{Document, Written, item_text, unescaped};
use crate::parity::terms::folded;

/// How people answer that a section does not apply, folded.
const DENIALS: [&str; 18] = [
    "",
    "na",
    "no",
    "none",
    "nope",
    "nothing",
    "false",
    "notapplicable",
    "doesnotapply",
    "notoutofscope",
    "inscope",
    "itisinscope",
    "thisisinscope",
    "thisfindingisinscope",
    "não",
    "nãoseaplica",
    "tbd",
    "empty",
];

/// The first line that someone wrote under each heading that holds one of these names.
fn answers<'d>(investigation: &'d Document, names: &'d [&str]) -> impl Iterator<Item = Written> + 'd {
    let sections = investigation.sections().into_iter().filter(|section| section.level > 1);
    let named = sections.filter(|section| names.iter().any(|name| folded(&section.title.text).contains(name)));
    named.filter_map(|section| {
        let mut lines = investigation.prose(section.body).map(|line| (item_text(line.text), line.range()));
        let is_answer =
            |text: &str| !text.starts_with(['<', '#']) && !text.starts_with("{{") && !folded(text).is_empty();
        lines.find(|(text, _)| is_answer(text)).map(|(text, range)| Written { text: unescaped(text), range })
    })
}

/// Why the finding needs no fix. The heading alone says nothing: every template has it.
pub(crate) fn out_of_scope(investigation: &Document) -> Option<Written> {
    answers(investigation, &["outofscope", "foradoescopo", "foradeescopo"]).last().filter(|answer| {
        let text = answer.text.trim_start_matches(|c: char| !c.is_alphanumeric()).replace(" - ", ",");
        let first_clause = text.to_lowercase().replace("n.a", "na");
        let first_clause = first_clause.split(['.', ',', ';', ':', '—', '–', '(', '!']).next().unwrap_or_default();
        let first_clause = folded(first_clause);
        !DENIALS.contains(&first_clause.as_str()) && !first_clause.starts_with("notapplicable")
    })
}

pub(crate) fn recommendations(investigation: &Document) -> impl Iterator<Item = String> {
    answers(investigation, &["recommend", "recomenda"]).map(|answer| answer.text)
}
