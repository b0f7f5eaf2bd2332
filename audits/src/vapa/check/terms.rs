//! The criteria, non-goals and boundaries that a page sets or quotes, and the rows that refer to a criterion.

use std::sync::LazyLock;

use regex::Regex;

use super::quotes::{speaks_of, unlabelled, unsourced, wording};
use crate::vapa::read::document::{Block, Document, Shape};
use crate::vapa::read::headings::{
    BOUNDARIES, CONTRACT, CRITERIA, CRITERION, GAPS, LEFT_OUT, NON_GOALS, Names, is_called,
};

pub(super) struct Criterion {
    pub(super) id: String,
    pub(super) text: String,
    pub(super) line: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Criterion,
    NonGoal,
    Boundary,
}

pub(super) struct Term<'d> {
    pub(super) kind: Kind,
    pub(super) text: &'d str,
    pub(super) block: &'d Block,
}

impl Term<'_> {
    pub(super) fn noun(&self) -> &'static str {
        ["criterion", "non-goal", "boundary"][self.kind as usize]
    }

    pub(super) fn id(&self) -> Option<String> {
        let label = self.block.text.split(self.text).next().unwrap_or_default();
        ids_in(label).pop().or_else(|| ids_in(self.block.heading()).pop())
    }
}

/// The criteria that a text names, such as `AC1` and each of `AC2-AC4`.
pub(super) fn ids_in(text: &str) -> Vec<String> {
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(?-u:\b)AC[- ]?(\d{1,3})(?:(?:\s?[–~-]\s?AC|[–-])(\d{1,3}))?(?-u:\b)")
            .expect("a valid pattern")
    });
    let numbers = ID.captures_iter(text).flat_map(|found| {
        let first: u32 = found[1].parse().unwrap_or_default();
        first..=found.get(2).and_then(|last| last.as_str().parse().ok()).unwrap_or(first).max(first)
    });
    numbers.map(|number| format!("AC{number}")).collect()
}

/// The rows of a table, or the items of a list, that are about a criterion: by id, by its words or by position.
pub(super) fn rows_for<'d>(page: &'d Document, criteria: &[Criterion], position: usize) -> Vec<&'d Block> {
    const MAPPING: Names = &["coverage", "mapping", "traceab", "映射", "覆盖"];
    let criterion = &criteria[position];
    let ids_of = |row: &Block| {
        let first = row.first_cell();
        let own =
            first.trim_matches(['#', '.']).parse().map_or_else(|_| ids_in(first), |it: u32| vec![format!("AC{it}")]);
        if own.is_empty() { ids_in(row.heading()) } else { own }
    };
    let is_row = |block: &&Block| block.is_entry() || !ids_in(block.heading()).is_empty();
    let rows: Vec<&Block> = match [CRITERIA, MAPPING].into_iter().find(|names| page.has(names)) {
        Some(names) => page.section(names).filter(is_row).collect(),
        None => page
            .blocks
            .iter()
            .filter(|it| it.shape == Shape::Row && !it.is_under(GAPS) && !ids_in(it.first_cell()).is_empty())
            .collect(),
    };
    let is_about = |row: &&Block| match ids_of(row).as_slice() {
        [] => wording(&row.text).contains(&wording(unsourced(&criterion.text))),
        ids => ids.contains(&criterion.id),
    };
    let named: Vec<&Block> = rows.iter().copied().filter(is_about).collect();
    match () {
        () if !named.is_empty() => named,
        () if rows.len() == criteria.len() && ids_of(rows[position]).is_empty() => vec![rows[position]],
        () => rows
            .into_iter()
            .filter(|row| ids_of(row).is_empty() && speaks_of(row.first_cell(), &criterion.text))
            .collect(),
    }
}

pub(super) fn of(page: &Document) -> Vec<Term<'_>> {
    let is_listed = |block: &&Block| {
        let is_sub_issue = block.text.strip_prefix('#').is_some_and(|rest| rest.starts_with(char::is_numeric));
        let is_under_id = block.shape == Shape::Paragraph && !ids_in(block.heading()).is_empty();
        (block.is_entry() || is_under_id) && !block.is_filler() && !is_sub_issue
    };
    page.blocks.iter().filter(is_listed).filter(|block| !block.is_under(LEFT_OUT)).filter_map(term).collect()
}

fn term(block: &Block) -> Option<Term<'_>> {
    const KINDS: [(Names, Kind); 3] =
        [(NON_GOALS, Kind::NonGoal), (CRITERIA, Kind::Criterion), (BOUNDARIES, Kind::Boundary)];
    let longest = || block.cells.iter().map(|(_, cell)| cell.as_str()).max_by_key(|cell| cell.len());
    let written =
        block.cell(CRITERION).filter(|cell| !unlabelled(cell).is_empty()).or_else(longest).unwrap_or(&block.text);
    let text = unlabelled(written);
    let label = block.text.split(text).next().unwrap_or_default();
    let by_label = KINDS.iter().find(|(names, _)| is_called(label, names)).map(|(_, kind)| *kind);
    let by_label =
        by_label.or((!ids_in(label).is_empty() || is_called(label, &["criterion"])).then_some(Kind::Criterion));
    let by_heading = KINDS.iter().find(|(names, _)| block.is_directly_under(names));
    let by_heading = by_heading.or(KINDS.iter().find(|(names, _)| block.is_under(names))).map(|(_, kind)| *kind);
    let kind = match by_heading {
        Some(kind) => by_label.unwrap_or(kind),
        None if block.is_directly_under(CONTRACT) => {
            by_label.unwrap_or(if block.is_ticked.is_some() { Kind::Criterion } else { Kind::Boundary })
        }
        None => by_label.filter(|_| block.is_under(CONTRACT))?,
    };
    (!wording(unsourced(written)).is_empty()).then_some(Term { kind, text, block })
}
