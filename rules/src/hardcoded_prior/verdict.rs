//! Cut-offs on quantities that no word list knows. What the branch hands out shows them to be judgments.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::Words;
use auditscan_grammars::{Flags, Kind, Node};

use super::effect::{adds_to, consequence, is_about_size};
use super::words::{JUDGES, NEUTRAL, PHYSICAL, REMARKS, SCREENINGS, VERDICTS};
use crate::reading::containers;
use crate::reading::subject::destination;

/// Up to this, a fraction of something unknown is a tolerance.
const TOLERANCE: f64 = 0.02;
/// Up to this, a whole number asks whether there are several.
const FEW: f64 = 2.0;

pub(super) fn rests_on<'m>(file: &FileView<'m>, comparison: Node<'m>, about: &Words, value: f64) -> bool {
    let is_named = about.iter().any(|word| word.len() > 2)
        && ![&NEUTRAL, &PHYSICAL].iter().any(|table| file.words.among(table, about));
    let is_fraction = value.fract() != 0.0 && value.abs() > TOLERANCE;
    // A view's own cut-offs mostly pick a caption, and a parser's keep nonsense out.
    let is_other_work =
        || file.path.ends_with("sx") || containers(comparison).take(1).any(|name| file.words.within(&SCREENINGS, name));
    let is_named = is_named || is_fraction && !about.is_empty() && is_in_judge(file, comparison);
    if !is_named || !is_fraction && value.abs() <= FEW || is_about_size(comparison) || is_other_work() {
        return false;
    }
    let is_verdict = |statement: Node<'m>| {
        adds_to(file, statement.value().unwrap_or(statement), &REMARKS)
            || (is_fraction || is_in_judge(file, comparison)) && names_band(file, statement)
    };
    consequence(comparison).is_some_and(|branch| branch.statements().into_iter().any(is_verdict))
}

/// The function around it is named for scoring, grading or advising.
pub(super) fn is_in_judge(file: &FileView, code: Node) -> bool {
    containers(code).next().is_some_and(|name| file.words.within(&JUDGES, name))
}

fn names_band<'m>(file: &FileView<'m>, statement: Node<'m>) -> bool {
    let value = statement.value().unwrap_or(statement);
    let is_asked_for = destination(value).is_some_and(|name| file.words.within(&VERDICTS, name));
    (is_asked_for || statement.is(Kind::Return) && is_in_judge(file, statement)) && is_band(value)
}

/// A word, a variant, or a result that opens with one.
fn is_band(value: Node) -> bool {
    match value.kind() {
        Kind::List if value.has(Flags::TUPLE) => value.first_child().is_some_and(is_band),
        Kind::Record => value.entries().next().is_some_and(|(_, first)| is_band(first)),
        Kind::Name | Kind::Field => value.segments().len() > 1 && value.last_name().starts_with(char::is_uppercase),
        _ => value.constant_string().is_some_and(|said| said.chars().any(char::is_alphabetic)),
    }
}
