//! Tables of weights or cut-offs that lie beside the code which judges with them.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Kind, Node, Op, Role};

use super::bands;
use super::forms::Form;
use super::search::{Prior, fixed_reads, single};
use super::words::{MAKERS, MECHANICS, SCORES};
use crate::reading::{containers, shipped};

/// `weights = {"title": 0.6, "body": 0.4}` beside the code that scores with it.
pub(super) fn weight_table<'m>(file: &FileView<'m>, definition: Node<'m>) -> Option<Prior> {
    let name = definition.name().filter(|_| definition.value().is_some_and(holds_only_weights))?;
    let last = words(name).pop()?;
    let scores = |read: &Node| read.named_function().is_some_and(|f| file.words.within(&SCORES, f.text()));
    let is_weights = matches!(last.as_str(), "weights" | "weight" | "multipliers" | "penalties")
        && !file.words.within(&MECHANICS, name);
    let is_applied =
        |read: &Node| !read.parent_is(Kind::Spread) && read.role() != Role::Value || read.parent_is(Kind::Loop);
    let is_fallback = |read: &Node| read.parent().is_some_and(|parent| parent.op() == Op::Or);
    let reads =
        fixed_reads(file, Some(definition).filter(|_| is_weights)?).filter(|all| !all.iter().any(is_fallback))?;
    let used = reads.into_iter().filter(is_applied).find(scores)?;
    Some(Prior { others: vec![used.span()], is_named: true, ..single(Form::Weight, definition, name) })
}

fn holds_only_weights(table: Node) -> bool {
    let is_share = |item: Node| item.number().is_some_and(|share| share > 0.0 && share < 1.0);
    match table.kind() {
        Kind::Record => table.entries().count() > 1 && table.entries().all(|(_, weight)| weight.number().is_some()),
        Kind::List => table.children().count() > 2 && table.children().all(is_share),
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
