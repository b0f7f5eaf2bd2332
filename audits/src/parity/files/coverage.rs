//! `coverage.md`: one table row for each behavior of the reference system.

use std::ops::Range;

use super::document::{Document, Line, Written, inert, unescaped};
use crate::parity::terms::{Id, Progress, Tier, folded};

pub(crate) const NOTHING: &str = "—";
pub(crate) const TEMPLATE: &str = "# Parity coverage map

| Behavior / Area | Reference case | Status | Tier | Finding |
|---|---|---|---|---|
";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Column {
    Behavior,
    Case,
    Status,
    Tier,
    Finding,
}

/// What each column of a table holds; `None` for one that people added.
type Layout = Vec<Option<Column>>;

impl Column {
    const IN_ORDER: [Self; 5] = [Self::Behavior, Self::Case, Self::Status, Self::Tier, Self::Finding];

    /// The beginnings of its header, the usual one first.
    fn headers(self) -> &'static [&'static str] {
        match self {
            Self::Behavior => &["behavio", "comportamento", "area", "área"],
            Self::Case => &["reference", "case", "caso"],
            Self::Status => &["status", "state"],
            Self::Tier => &["tier", "confidence", "evidencetier"],
            Self::Finding => &["finding", "achado"],
        }
    }

    pub(crate) fn name(self) -> &'static str {
        ["Behavior / Area", "Reference case", "Status", "Tier", "Finding"][self as usize]
    }
}

pub(crate) struct Row {
    pub(crate) range: Range<usize>,
    cells: Vec<Written>,
    layout: Layout,
}

impl Row {
    pub(crate) fn cell(&self, column: Column) -> Option<&Written> {
        self.cells.get(self.layout.iter().position(|&other| other == Some(column))?)
    }

    pub(crate) fn text(&self, column: Column) -> String {
        self.cell(column).map(|cell| unescaped(&cell.text)).unwrap_or_default()
    }

    pub(crate) fn status(&self) -> Option<Progress> {
        self.text(Column::Status).parse().ok()
    }

    pub(crate) fn tier(&self) -> Option<Tier> {
        self.text(Column::Tier).parse().ok()
    }

    /// The findings that it names, as `007`, `#7`, `007-slug`, a link or a list of them.
    pub(crate) fn ids(&self) -> Vec<Id> {
        let cell = self.text(Column::Finding).replace(['*', '`', '[', ']'], "");
        let items = cell.split([',', ';', ' ']).filter_map(|item| item.split('(').next());
        items.filter_map(|item| item.parse().ok()).collect()
    }

    /// A cell too many or too few moves every later value into the wrong column.
    pub(crate) fn is_ragged(&self) -> bool {
        self.cells.len() != self.layout.len()
    }
}

pub(crate) struct Table {
    pub(crate) header: Range<usize>,
    layout: Layout,
    /// The width of each column, when the table is aligned.
    widths: Option<Vec<usize>>,
    /// Where a new row goes.
    end: usize,
}

impl Table {
    pub(crate) fn missing_columns(&self) -> impl Iterator<Item = Column> {
        let needed = [Column::Behavior, Column::Status, Column::Tier, Column::Finding];
        needed.into_iter().filter(|&column| !self.layout.contains(&Some(column)))
    }
}

#[derive(Default)]
pub(crate) struct Coverage {
    pub(crate) tables: Vec<Table>,
    pub(crate) rows: Vec<Row>,
}

impl Coverage {
    /// Tables in comments and fences, and those about something else, such as a legend, are left out.
    pub(crate) fn read(document: &Document) -> Self {
        let lines: Vec<Line> = document.prose(document.whole()).collect();
        let (mut coverage, mut is_in_table, mut follows_row) = (Self::default(), false, false);
        for (position, &line) in lines.iter().enumerate() {
            let cells = cells(line);
            let layout = layout_of_header(&cells);
            let is_row =
                line.text.trim_start().starts_with('|') || cells.len() > 2 && (follows_row || layout.is_some());
            follows_row = is_row;
            if !is_row || cells.iter().all(|cell| cell.text.is_empty()) {
                continue;
            }
            let has_status = cells.iter().any(|cell| cell.text.parse::<Progress>().is_ok());
            let is_headless = !is_in_table && has_status && cells.len() == Column::IN_ORDER.len();
            let is_header = layout.is_some() && !has_status;
            if is_header || is_headless {
                let layout = layout.filter(|_| is_header).unwrap_or_else(|| Column::IN_ORDER.map(Some).to_vec());
                coverage.tables.push(Table { header: line.range(), layout, widths: widths(line), end: line.next });
                is_in_table = true;
            } else if !has_status && lines.get(position + 1).is_some_and(|&next| is_separator(next)) {
                is_in_table = false;
            }
            let Some(table) = coverage.tables.last_mut().filter(|_| is_in_table && !is_header) else { continue };
            table.end = line.next;
            if !is_separator(line) {
                coverage.rows.push(Row { range: line.range(), cells, layout: table.layout.clone() });
            }
        }
        coverage
    }

    pub(crate) fn rows_of(&self, id: Id) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.ids().contains(&id))
    }

    pub(crate) fn count(&self, status: Progress) -> usize {
        self.rows.iter().filter(|row| row.status() == Some(status)).count()
    }
}

/// What lies between the pipes, spaces included.
fn slots(line: Line) -> Vec<Range<usize>> {
    let pipes = line.text.match_indices('|').map(|(at, _)| at).filter(|&at| !line.text[..at].ends_with('\\'));
    let mut start = 0;
    let mut slots: Vec<_> =
        pipes.chain([line.text.len()]).map(|end| std::mem::replace(&mut start, end + 1)..end).collect();
    slots.pop_if(|last| line.text[last.clone()].trim().is_empty());
    if line.text.trim_start().starts_with('|') {
        slots.remove(0);
    }
    slots
}

fn cells(line: Line) -> Vec<Written> {
    slots(line).into_iter().map(|slot| line.part(slot)).collect()
}

fn widths(line: Line) -> Option<Vec<usize>> {
    line.text.contains("  |").then(|| slots(line).into_iter().map(|slot| line.text[slot].chars().count()).collect())
}

fn is_separator(line: Line) -> bool {
    line.text.contains('-') && line.text.contains('|') && line.text.chars().all(|c| "|-: \t".contains(c))
}

fn layout_of_header(cells: &[Written]) -> Option<Layout> {
    let names: Vec<String> = cells.iter().map(|cell| folded(&cell.text)).collect();
    let mut layout: Layout = vec![None; cells.len()];
    for column in Column::IN_ORDER {
        let named = |header: &&str| (0..names.len()).find(|&at| layout[at].is_none() && names[at].starts_with(header));
        if let Some(at) = column.headers().iter().find_map(named) {
            layout[at] = Some(column);
        }
    }
    let has = |layout: &Layout, column| layout.contains(&Some(column));
    if !has(&layout, Column::Status) || !has(&layout, Column::Behavior) && !has(&layout, Column::Finding) {
        return None;
    }
    if let Some(at) = layout.iter().position(Option::is_none).filter(|_| !has(&layout, Column::Behavior)) {
        layout[at] = Some(Column::Behavior);
    }
    Some(layout)
}

/// Changes cells of the row at this position. The padding of an aligned table absorbs the difference in length.
pub(crate) fn set(document: &mut Document, position: usize, values: &[(Column, &str)]) {
    for &(column, value) in values {
        let coverage = Coverage::read(document);
        let row = &coverage.rows[position];
        let Some(cell) = row.cell(column).filter(|cell| folded(&cell.text) != folded(value) || cell.text.is_empty())
        else {
            continue;
        };
        let rest = &document.text[cell.range.end..row.range.end];
        let padding = rest.len() - rest.trim_start_matches(' ').len();
        let is_aligned = coverage.tables.iter().any(|table| table.widths.is_some());
        let width = if is_aligned { (cell.text.chars().count() + padding).saturating_sub(1) } else { 0 };
        document.replace(cell.range.start..cell.range.end + padding, &format!("{:width$} ", inert(value)));
    }
}

/// Adds a row to the last table, in the order of its columns.
pub(crate) fn append(document: &mut Document, values: &[(Column, &str)]) {
    let Some(table) = Coverage::read(document).tables.pop() else { return };
    let cells = table.layout.iter().enumerate().map(|(position, &column)| {
        let value = values.iter().find(|(given, _)| column == Some(*given)).map_or(NOTHING, |(_, value)| value);
        let width = table.widths.as_ref().map_or(0, |widths| widths[position].saturating_sub(2));
        format!(" {:width$} |", inert(value))
    });
    document.insert_lines(table.end, &format!("|{}", cells.collect::<String>()));
}
