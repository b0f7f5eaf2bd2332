//! Admitted figures outside a result's fields: an argument, a constant, or a zero that a whole function gives.

use auditscan_engine::vocabulary::words;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node, Role};

use super::figure::names_measure;
use super::invented::{described, offers_default, unmeasured_zero};
use super::origin::Seed;
use super::words::{OBSERVED, SETTINGS};
use crate::reading::admission::{self, MARKERS};
use crate::reading::confession::confesses;

/// `assess(tenants, 90, // placeholder`, or `WEEKLY_SALES = 10  # placeholder` at the top of a file.
pub(super) fn figure<'m>(file: &FileView<'m>, literal: Node<'m>) -> Option<Seed<'m>> {
    let holder = literal.parent().filter(|_| literal.number().is_some_and(|value| value != 0.0 && value != 1.0))?;
    let is_measurement = |name: &str| file.words.within(&OBSERVED, name) && !file.words.within(&SETTINGS, name);
    let is_constant =
        || holder.is(Kind::Assign) && holder.parent_is(Kind::Root) && holder.name().is_some_and(is_measurement);
    if literal.role() != Role::Argument && !is_constant() {
        return None;
    }
    let rest = file.model.text[literal.span().end as usize..].trim_start_matches([',', ';', ' ']);
    let beside = file.model.comments_after(literal.span().end).iter().filter(|_| rest.starts_with(['#', '/']));
    let admitted = admission::among(file, beside.copied()).filter(|found| found.is_plain)?;
    // "Simulate ten days" and "number of placeholders" tell what a real number is for.
    let is_called_fake =
        words(file.model.slice(admitted.span)).iter().any(|word| file.words.is(&MARKERS, word) && !word.ends_with('s'));
    (is_called_fake && !offers_default(file, literal))
        .then(|| described(file, literal, admitted, "a value that comes from a fixed figure"))
}

/// `return 0` is all that `count_visits` does, below a comment that says it would work something out.
pub(super) fn zero<'m>(file: &FileView<'m>, literal: Node<'m>) -> Option<Seed<'m>> {
    let answer = literal.parent().filter(|answer| literal.number() == Some(0.0) && answer.is(Kind::Return))?;
    let function = answer.parent()?.parent().filter(|function| function.is(Kind::Function))?;
    let is_all = answer.earlier_siblings().all(|earlier| earlier.is(Kind::Text));
    let name = function.name().filter(|name| is_all && names_measure(file, name) && words(name).len() > 1)?;
    let comments = file.model.comments_in(function.span()).iter().copied();
    let admitted = admission::among(file, comments).filter(|found| found.is_plain || confesses(file, found.span))?;
    Some(unmeasured_zero(file, literal, admitted, &format!("a zero from {}, which measures nothing", code(name))))
}
