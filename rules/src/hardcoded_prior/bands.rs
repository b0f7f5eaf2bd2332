//! Cut-offs that are written as data: in a table beside the logic, a range of a `match`, a query's filter or a list of bins.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::{Words, words};
use auditscan_grammars::{Kind, Node, Role};

use super::effect::{consequence, decides_something};
use super::forms::{Form, Use, is_judged, may_be_judgment};
use super::words::{DEFAULTS, GRADES};
use crate::reading::subject::{mentions, subject};

const HIGHEST_RANK: f64 = 5.0;
const LARGEST_TABLE: u32 = 400;
/// The upper ends of common rating scales.
const TOPS: [f64; 2] = [5.0, 10.0];
const ORDERINGS: [&str; 4] = ["gt", "gte", "lt", "lte"];

/// The table that a judged quantity is compared with: `LIMITS.high`, or each of its rows in turn.
pub(super) fn table<'m>(file: &FileView<'m>, comparison: Node<'m>) -> Option<Node<'m>> {
    let measured = comparison.children().find(|&side| is_judged(file, &subject(side)) && side.number().is_none())?;
    let sides = [measured.other_operand()?, measured];
    let table = sides.into_iter().find_map(|bound| written_source(file, bound))?;
    // `{ low: 1, medium: 2, high: 3 }` only puts levels in order.
    table.subtree().filter_map(Node::number).find(|&value| value.fract() != 0.0 || value > HIGHEST_RANK)?;
    let cut_offs = table.subtree().filter(|&part| part.number().is_some_and(|value| may_be_judgment(part, value)));
    let definition = table.parent().filter(|parent| parent.is(Kind::Assign));
    let is_default = definition.and_then(Node::name).is_some_and(|name| file.words.within(&DEFAULTS, name));
    let refuses = consequence(comparison).is_some_and(|branch| branch.statements().iter().any(|it| it.is(Kind::Throw)));
    let is_range = refuses && sides.iter().flat_map(|&side| subject(side)).any(|word| word == "min" || word == "max");
    (cut_offs.count() > 1 && !is_default && !is_range && decides_something(file, comparison))
        .then(|| definition.unwrap_or(table))
}

/// The written-out table that a bound is taken from.
fn written_source<'m>(file: &FileView<'m>, bound: Node<'m>) -> Option<Node<'m>> {
    let [binding] = file.locals.bindings(bound.chain_root()) else { return None };
    let holder = binding.name.ancestors().find(|it| matches!(it.kind(), Kind::Loop | Kind::Function | Kind::Assign))?;
    let source = match holder.kind() {
        Kind::Function => holder.parent().filter(|call| call.last_name().starts_with("find"))?.receiver()?,
        Kind::Loop => holder.value()?,
        _ => holder.value().filter(|it| it.is(Kind::Record) && matches!(bound.kind(), Kind::Field | Kind::Index))?,
    };
    let table = Some(file.locals.resolved(source)).filter(|table| table.size() < LARGEST_TABLE)?;
    let is_written = table.subtree().all(|part| !matches!(part.kind(), Kind::Call | Kind::Spread | Kind::Function));
    // Rows that are only sifted by a score of their own are data.
    let is_bound =
        holder.is(Kind::Assign) || !is_judged(file, &subject(bound)) || subject(bound).contains(&"min".into());
    (matches!(table.kind(), Kind::Record | Kind::List) && is_written && is_bound).then_some(table)
}

/// A number in `30..=69 => Medium`, `risk__gte=0.7`, `risk: { gte: 0.7 }` or `bins=[0, 40, 70]`.
pub(super) fn bound<'m>(file: &FileView<'m>, literal: Node<'m>) -> Option<Use<'m>> {
    let holder = literal.parent()?;
    let (expression, about) = match holder.kind() {
        Kind::Pair if holder.key()?.ends_with("lte") && TOPS.contains(&literal.number()?) => return None,
        Kind::Pair => (holder, filtered(holder)?),
        Kind::List => {
            let cut = holder.parent().filter(|field| field.key() == Some("bins"))?.parent()?;
            let about = subject(cut.arguments().next()?);
            let grades = mentions(cut.entry("labels")?, |label| file.words.is(&GRADES, label));
            return grades.then_some(Use { form: Form::CutOff, expression: holder, about });
        }
        Kind::Pattern | Kind::Other if holder.text().contains("..") => {
            let arm = literal.lineage().take(3).find(|it| it.role() == Role::Condition && it.parent_is(Kind::Case))?;
            // One range and the rest is a check of the scale, and a severity's ranges are codes.
            let choice =
                arm.enclosing(Kind::Switch).filter(|it| it.children().filter(|arm| arm.is(Kind::Case)).count() > 2)?;
            (arm, Some(subject(choice.value()?)).filter(|about| !about.contains(&"severity".into()))?)
        }
        _ => return None,
    };
    is_judged(file, &about).then_some(Use { form: Form::CutOff, expression, about })
}

/// What a query's filter orders by this field's value.
fn filtered(field: Node) -> Option<Words> {
    let key = field.key()?;
    match key.rsplit_once("__") {
        Some((column, ordering)) => ORDERINGS.contains(&ordering).then(|| words(column)),
        None => ORDERINGS.contains(&key.trim_start_matches('$')).then(|| field.parent()?.parent()?.key().map(words))?,
    }
}
