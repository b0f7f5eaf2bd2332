//! Fixed figures that stand in for a count of zero.

use auditscan_engine::vocabulary::{Words, words};
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node, Op, Role};

use super::figure::names_measure;
use super::origin::{Cause, Origin, Seed};
use super::words::{DECORATION, OBSERVED, SETTINGS};
use crate::reading::subject::{destination, subject};

/// From here on, a number in place of a count is no harmless divisor or size.
const CROWD: f64 = 100.0;

fn in_place_of<'m>(file: &FileView<'m>, literal: Node<'m>, real: Node<'m>) -> Seed<'m> {
    let what = format!("the fixed figure {} in place of {}", code(literal.text()), code(real.text()));
    Origin::new(Cause::Unmarked, "flattering default", what).at(file.path, literal, literal.span(), "written out here")
}

/// Something was counted, and a large number is shown for it under the name of a measurement.
fn is_crowd<'m>(file: &FileView<'m>, literal: Node<'m>, real: Node<'m>, shown: &Words) -> bool {
    let source = file.locals.bindings(real).first().and_then(|binding| binding.value).unwrap_or(real);
    let source = if source.is(Kind::Propagate) { source.first_child().unwrap_or(source) } else { source };
    let is_counted = file.words.within(&OBSERVED, source.last_name()) && source.is(Kind::Call)
        || matches!(source.last_name(), "len" | "length");
    is_counted
        && !source.last_name().starts_with("parse")
        && !file.words.among(&DECORATION, shown)
        && literal.number().is_some_and(|value| value > CROWD)
        && file.words.among(&OBSERVED, shown)
        && !file.words.among(&SETTINGS, shown)
}

/// `if users == 0 { users = 1250 }`, and the same as an expression.
pub(super) fn for_zero<'m>(file: &FileView<'m>, test: Node<'m>) -> Option<Seed<'m>> {
    let condition = test.children_as(Role::Condition).last().filter(|condition| condition.op() == Op::Equal)?;
    let real = condition.children().find(|side| side.number() == Some(0.0))?.other_operand()?;
    let [only] = test.child(Role::Then)?.statements()[..] else { return None };
    let literal = if only.is(Kind::Assign) { only.value().filter(|_| only.name() == Some(real.text()))? } else { only };
    is_crowd(file, literal, real, &words(destination(literal)?)).then(|| in_place_of(file, literal, real))
}

/// `views or 42`: an honest zero becomes a flattering number.
pub(super) fn default<'m>(file: &FileView<'m>, choice: Node<'m>) -> Option<Seed<'m>> {
    let literal = choice.children().last().filter(|last| last.number().is_some_and(|value| value > 2.0))?;
    let real = choice.first_child()?;
    let about = subject(real);
    let is_given = real.subtree().any(|part| part.is(Kind::Name) && file.words.ends(&SETTINGS, part.text()));
    let is_divisor = choice.parent().is_some_and(|parent| parent.op().is_arithmetic());
    let shown = words(destination(choice)?);
    let is_counter =
        [&about, &shown].iter().all(|named| file.words.among(&OBSERVED, named) && !file.words.among(&SETTINGS, named));
    let is_round = literal.number().is_some_and(|value| value % 5.0 == 0.0 || value < 10.0);
    let is_counter = is_counter && !is_round || is_crowd(file, literal, real, &shown);
    let is_table_default = real.is(Kind::Index) && real.child(Role::Key).is_some_and(|key| !key.is(Kind::Text));
    // A small count of nothing that grows is the size of some fixed set, such as the holes of a course.
    let is_count = |word: &str| matches!(word, "total" | "count");
    let is_size = literal.number().is_some_and(|value| value < 100.0)
        && about.iter().all(|word| is_count(word) || !names_measure(file, word));
    (is_counter && !is_size && !is_given && !is_table_default && !parses_entry(real) && !is_divisor)
        .then(|| in_place_of(file, literal, real))
}

/// `parseFloat(input)`: what somebody typed, for which a default is no invention.
fn parses_entry(value: Node) -> bool {
    let is_entry = |text: Node| {
        text.is(Kind::Name)
            || text
                .segments()
                .iter()
                .flat_map(|part| words(part))
                .any(|word| matches!(word.as_str(), "form" | "input" | "target" | "body"))
    };
    value.is(Kind::Call)
        && matches!(value.last_name(), "parseFloat" | "parseInt" | "Number")
        && value.arguments().next().is_some_and(is_entry)
}
