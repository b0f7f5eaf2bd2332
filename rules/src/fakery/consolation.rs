//! A written-out figure that answers a failed measurement, such as a score of 50 or a temperature of 22.

use auditscan_engine::vocabulary::Table;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node};

use super::origin::{Cause, Origin, Seed};
use super::words::SETTINGS;
use crate::reading::success::has_caveat;

pub(super) static READINGS: Table = Table::new(
    "readings",
    "Last words of figures that have no neutral value, so that any fixed one in their place is an invention.",
    "temperature humidity rainfall wind_speed aqi price exchange_rate balance accuracy uptime cpu_usage memory_usage \
     health_score risk_score credit_score overall_score match_score",
);

/// The last statement of an error's handler returns it, alone or in a record.
pub(super) fn figure<'m>(file: &FileView<'m>, handler: Node<'m>) -> Option<Seed<'m>> {
    let answer = handler.statements().pop().filter(|last| last.is(Kind::Return) && last.children().count() == 1)?;
    let value = answer.first_child().filter(|value| !value.is(Kind::Call))?;
    let is_reading = |&(name, figure): &(&str, Node)| {
        figure.number().is_some_and(|it| it > 0.0 && it != 1.0)
            && file.words.ends(&READINGS, name)
            && !file.words.within(&SETTINGS, name)
    };
    let alone = handler.named_function().and_then(Node::name).map(|name| (name, value));
    let (name, figure) = value.entries().chain(alone).find(is_reading).filter(|_| !has_caveat(file, value))?;
    let what = format!("the fixed figure {} for {}", code(figure.text()), code(name));
    Some(Origin::new(Cause::Unmarked, "written out", what).at(file.path, value, figure.span(), "written out here"))
}
