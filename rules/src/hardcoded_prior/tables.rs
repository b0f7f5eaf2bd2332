//! Tables of weights or cut-offs that lie beside the code which judges with them.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Flags, Kind, Node, Op, Role};

use super::bands;
use super::forms::Form;
use super::search::{Prior, fixed_reads, single};
use super::words::{MAKERS, MECHANICS, SCORES, TABLED};
use crate::reading::{containers, shipped};

/// `weights = {"title": 0.6, "body": 0.4}` beside the code that scores with it.
pub(super) fn weight_table<'m>(file: &FileView<'m>, definition: Node<'m>) -> Option<Prior> {
    let table = definition
        .value()
        .map(|value| if value.is(Kind::Unary) { value.first_child().unwrap_or(value) } else { value })?;
    let name = definition.name().filter(|_| holds_only_weights(table))?;
    let named = words(name);
    // `RISK_BY_LEVEL` holds risks.
    let last = named.split(|word| word == "by").next()?.last()?;
    let scores = |read: &Node| read.named_function().is_some_and(|f| file.words.within(&SCORES, f.text()));
    let is_constant = !name.contains(char::is_lowercase);
    let is_weights = (matches!(last.as_str(), "weights" | "weight" | "multipliers" | "penalties")
        || is_constant && file.words.is(&TABLED, last) && !only_ranks(table))
        && !file.words.within(&MECHANICS, name);
    let is_applied =
        |read: &Node| !read.parent_is(Kind::Spread) && read.role() != Role::Value || read.parent_is(Kind::Loop);
    let is_fallback = |read: &Node| read.parent().is_some_and(|parent| parent.op() == Op::Or);
    let reads =
        fixed_reads(file, Some(definition).filter(|_| is_weights)?).filter(|all| !all.iter().any(is_fallback))?;
    let used = reads.into_iter().filter(is_applied).find(scores)?;
    Some(Prior { others: vec![used.span()], is_named: true, ..single(Form::Weight, definition, name) })
}

/// `{ low: 1, medium: 2, high: 3 }` puts levels in order.
fn only_ranks(table: Node) -> bool {
    let mut ranks = table.subtree().filter_map(Node::number);
    let highest = ranks.clone().count() as f64;
    ranks.all(|rank| rank.fract() == 0.0 && rank <= highest)
}

fn holds_only_weights(table: Node) -> bool {
    let is_share = |item: Node| item.number().is_some_and(|share| share > 0.0 && share < 1.0);
    let is_flat = |record: Node| record.entries().count() > 1 && record.entries().all(|(_, it)| it.number().is_some());
    let is_pair = |row: Node| row.has(Flags::TUPLE) && row.children().nth(1).is_some_and(|it| it.number().is_some());
    match table.kind() {
        Kind::Record => is_flat(table) || table.entries().count() > 1 && table.entries().all(|(_, row)| is_flat(row)),
        Kind::List => table.children().count() > 2 && table.children().all(|it| is_share(it) || is_pair(it)),
        _ => false,
    }
}

/// One for each table of cut-offs, however often it is consulted.
pub(super) fn band_tables(file: &FileView) -> Vec<Prior> {
    let comparisons = shipped(file, Kind::Binary).filter(|comparison| comparison.op().is_ordering());
    let mut tables: Vec<_> = comparisons.filter_map(|used| Some((bands::table(file, used)?, used))).collect();
    tables.sort_by_key(|(table, _)| table.id());
    tables.dedup_by_key(|(table, _)| *table);
    tables.retain(|(table, _)| !containers(*table).chain(table.name()).any(|name| file.words.within(&MAKERS, name)));
    let prior = |(table, used): (Node, Node)| Prior {
        others: vec![used.span()],
        is_named: true,
        ..single(Form::CutOff, table, table.name().unwrap_or("bands"))
    };
    tables.into_iter().map(prior).collect()
}
