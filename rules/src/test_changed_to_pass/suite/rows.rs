//! The rows of a table-driven or parametrised test. Each is one more thing that the test can fail on.

use auditscan_engine::FileView;
use auditscan_grammars::{Kind, Node, Role, Span};

use super::Parts;
use super::bounds::Bound;
use super::claims::{Claim, Relation};
use super::tokens::{self, resolved, shape};
use crate::test_changed_to_pass::words::EXPECTATIONS;

/// Whether a decorator or a callee, as in `it.each(rows)`, gives the test its rows.
pub(super) fn holds_table(node: Node) -> bool {
    let head = node.text().split('(').next().unwrap_or_default();
    tokens::identifiers(head).any(|name| matches!(name, "parametrize" | "expand" | "each" | "case" | "test_case"))
}

pub(super) fn read<'m>(file: &FileView<'m>, parts: &Parts<'m>) -> Vec<(Node<'m>, Claim)> {
    let definition = parts.holders[0];
    let mut rows = Vec::new();
    let mut tables = Vec::new();
    for holder in definition.decorators().chain(definition.child(Role::Callee)).filter(|&node| holds_table(node)) {
        if holder.size() == 1 {
            rows.push((holder, attribute_row(holder)));
        }
        let given = holder.value().unwrap_or(holder).arguments().map(|argument| resolved(file, argument));
        tables.extend(given.filter(|table| table.is(Kind::List)).last());
    }
    let loops = parts.functions.iter().take(1).flat_map(|body| body.subtree()).filter(|node| node.is(Kind::Loop));
    let is_table = |table: &Node| match table.kind() {
        Kind::List => table.children().any(|row| matches!(row.kind(), Kind::List | Kind::Record)),
        Kind::Record => table.entries().any(|(_, row)| matches!(row.kind(), Kind::List | Kind::Record)),
        _ => false,
    };
    tables.extend(loops.filter_map(|node| Some(resolved(file, node.value()?.chain_root()))).filter(is_table));
    tables.dedup();
    let written = tables.into_iter().flat_map(Node::children).filter(|row| row.role() != Role::Type);
    rows.extend(written.map(|row| (row, table_row(file, row))));
    rows
}

fn row_claim(row: Node, subject: Vec<String>, expected: Vec<String>) -> Claim {
    let number = expected.first().and_then(|only| only.parse().ok()).filter(|_| expected.len() == 1);
    let (relation, bound) = (Relation::Equal, Bound::default());
    Claim { origin: subject.clone(), subject, relation, expected, number, bound, source: row.span() }
}

/// `#[case(1, 2)]`
fn attribute_row(attribute: Node) -> Claim {
    let inside = attribute.text().split_once('(').map_or("", |(_, rest)| rest.trim_end_matches([']', ')']));
    let mut cells: Vec<String> = inside.split(',').map(|cell| cell.split_whitespace().collect()).collect();
    let expected = cells.split_off(cells.len().max(2) - 1);
    row_claim(attribute, cells, expected)
}

/// The cells named as expectations are expected, or else the last of several.
fn table_row(file: &FileView, row: Node) -> Claim {
    let holder = if row.is(Kind::Pair) { row.value().unwrap_or(row) } else { row };
    let cells: Vec<Node> = match holder.kind() {
        Kind::List | Kind::Record => holder.children().filter(|cell| cell.role() != Role::Type).collect(),
        Kind::Call if holder.last_name() == "param" => holder.arguments().filter(|cell| !cell.is(Kind::Pair)).collect(),
        _ => vec![holder],
    };
    let is_expected = |cell: &Node| match cell.key() {
        Some(key) => file.words.within(&EXPECTATIONS, key),
        None => cells.len() > 1 && cells.last() == Some(cell),
    };
    let (expected, given): (Vec<Node>, Vec<Node>) = cells.iter().partition(|cell| is_expected(cell));
    let is_label = |cell: &Node| matches!(cell.key(), Some("name" | "desc" | "description" | "title"));
    let inputs = given.iter().filter(|cell| !is_label(cell) || given.len() == 1);
    let source = expected.iter().map(|cell| cell.span()).reduce(Span::union).unwrap_or(row.span());
    let subject = inputs.flat_map(|&cell| shape(cell)).collect();
    Claim { source, ..row_claim(row, subject, expected.into_iter().flat_map(shape).collect()) }
}
