//! Single made-up values: confessed ones, flattering defaults, and the time that a sleep took.

use auditscan_engine::vocabulary::words;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Flags, Kind, Node, Op, Role};

use super::invented::{
    confessed, is_chosen, is_constructor, is_definition, offers_default, suspected, unmeasured_zero,
};
use super::origin::Seed;
use super::reach::admission_over;
use super::tally::Tally;
use super::words::{ANIMATED, DECORATION, FAKE, FAKE_DATA, GAPS, MEASURES, OBSERVED, SETTINGS};
use crate::reading::admission::{self, Admission};
use crate::reading::calls::{is_sleep, sets_ui_state};
use crate::reading::ignores_inputs;
use crate::reading::subject::destination;
use crate::reading::success::says_success;

pub(super) fn names_measure(file: &FileView, name: &str) -> bool {
    file.words.within(&OBSERVED, name) || file.words.within(&MEASURES, name)
}

/// A number that is returned, stored or put in a field, beside a comment that admits to it.
pub(super) fn admitted<'m>(file: &FileView<'m>, literal: Node<'m>) -> Option<Seed<'m>> {
    literal.number().filter(|&value| value != 0.0 && value != 1.0)?;
    let function = literal.enclosing(Kind::Function)?;
    let wraps = |node: &Node| match node.kind() {
        Kind::Call => node.size() <= 6 || matches!(node.last_name(), "int" | "round" | "floor"),
        kind => matches!(kind, Kind::Unary | Kind::Binary),
    };
    let value = literal.lineage().take_while(|node| *node == literal || wraps(node)).last()?;
    let holder = value.parent()?;
    let is_result = matches!(holder.kind(), Kind::Return) || value.has(Flags::TAIL);
    let is_stored =
        value.role() == Role::Value && matches!(holder.kind(), Kind::Assign | Kind::Pair) && holder.op() == Op::None;
    if !is_result && !is_stored
        || file.model.comments_in(function.span()).is_empty() && file.model.comments_after(value.span().end).is_empty()
    {
        return None;
    }
    let name = destination(value)?;
    let is_measure = names_measure(file, name);
    // A formula starts from its `base_score`.
    let is_start = words(name).first().is_some_and(|word| word == "base") && !ignores_inputs(function);
    if file.words.within(&SETTINGS, name)
        || file.words.ends(&DECORATION, name) && !is_measure
        || is_start
        || name.eq_ignore_ascii_case("status")
        || words(name).last().is_some_and(|last| last == "id")
        || is_definition(file, literal)
    {
        return None;
    }
    // The only measurement in a record, below a comment that calls the data made up.
    let over_record = || {
        let found = admission_over(file, value).filter(|_| file.words.within(&OBSERVED, name))?;
        file.words.within(&FAKE_DATA, file.model.slice(found.span)).then_some(found)
    };
    let own = if holder.is(Kind::Pair) { admission::attached(file, holder) } else { admission_over(file, value) };
    let admission = own.or_else(|| holder.is(Kind::Pair).then(over_record).flatten())?;
    let tally = Tally::of(file, value);
    let is_whole_answer =
        is_result && function.results().iter().filter(|result| result.previous_sibling().is_none()).count() == 1;
    let is_on_its_line = file.model.comments_after(value.span().end).contains(&admission.span);
    let is_believed = if admission.is_plain {
        is_measure || (is_whole_answer || is_on_its_line) && !offers_default(file, value)
    } else {
        is_measure
            && (is_whole_answer
                || is_on_its_line && holder.is(Kind::Pair) && file.model.slice(admission.span).contains("TODO"))
    };
    // A figure that a test of the input selects is a rule, unless the comment is about that very line.
    let is_selected = is_chosen(file, value) || value.statement().parent_is(Kind::Case);
    let is_last_rung = function.results().iter().filter(|result| result.number().is_some()).count() > 2;
    let is_rule = is_result && is_selected && admission::attached(file, value.statement()).is_none()
        || admission::is_about_other_work(file, admission);
    let is_overwritten =
        holder.is(Kind::Assign) && holder.name_node().is_some_and(|target| file.locals.bindings(target).len() > 1);
    // `evacuated = total * 0.67  # Mock data`.
    let is_called_fake = is_on_its_line && file.words.within(&FAKE, file.model.slice(admission.span));
    let is_written = tally.figures > 0 && tally.live == 0;
    ((is_written || is_called_fake) && is_believed && !is_rule && !is_overwritten).then(|| {
        let mut seed = confessed(file, value, admission, false);
        seed.origin.is_plain &= is_measure && is_written && own.is_some() && !(is_result && is_last_rung);
        seed
    })
}

/// `setOpenOrders(12); // mock data for now`.
pub(super) fn shown<'m>(file: &FileView<'m>, literal: Node<'m>) -> Option<Seed<'m>> {
    let setter = literal.parent().filter(|call| call.is(Kind::Call) && call.parent_is(Kind::Block))?;
    let is_figure = literal.number().is_some_and(|value| value != 0.0 && value != 1.0) && sets_ui_state(file, setter);
    let admission = admission::attached(file, Some(setter).filter(|_| is_figure)?)?;
    let is_for_show = [&SETTINGS, &ANIMATED].iter().any(|table| file.words.within(table, setter.last_name()));
    (admission.is_plain && !is_for_show).then(|| suspected(file, literal, admission))
}

/// `"total_requests": 0,  # TODO: count them`. A reader takes the zero for a measurement.
pub(super) fn unmeasured<'m>(file: &FileView<'m>, literal: Node<'m>) -> Option<Seed<'m>> {
    let holds = |holder: &Node| holder.is(Kind::Pair) || holder.is(Kind::Assign) && holder.op() == Op::None;
    let field = literal.parent().filter(|holder| literal.number() == Some(0.0) && holds(holder))?;
    let above = if field.is(Kind::Assign) { file.model.comments_above(field.span().start) } else { &[] };
    let beside = file.model.comments_after(field.span().end).iter().chain(above.last());
    let is_open = |found: &Admission| found.is_plain || file.model.slice(found.span).contains("TODO");
    let admission = admission::among(file, beside.copied()).filter(is_open)?;
    let name = field.key().or_else(|| field.name()).filter(|name| !file.words.within(&SETTINGS, name))?;
    let function = field.named_function().filter(|&function| !is_constructor(function))?;
    // Where nothing was updated, `updated_count` is right to be zero.
    let is_tally = field.is(Kind::Assign) && name.ends_with("ed_count");
    let is_measure = names_measure(file, name) && !is_tally;
    // A field that is filled in further down starts at zero.
    let is_filled =
        |target: Node| target.role() == Role::Target && target.last_name() == name && !field.contains(target);
    (is_measure && !function.subtree().any(is_filled) && !admission::is_about_other_work(file, admission)).then(|| {
        unmeasured_zero(file, literal, admission, &format!("a zero for {}, which nothing measures", code(name)))
    })
}

/// `brand: "VISA", // would come from the gateway`.
pub(super) fn guessed_word<'m>(file: &FileView<'m>, text: Node<'m>) -> Option<Seed<'m>> {
    let value = text.parent().filter(|list| list.is(Kind::List) && list.first_child() == Some(text)).unwrap_or(text);
    let field = value.parent().filter(|field| field.is(Kind::Pair) && value.role() == Role::Value)?;
    let admission = admission::among(file, file.model.comments_after(field.span().end).iter().copied())?;
    let (key, function) = field.key().zip(field.named_function())?;
    // A good verdict is for the rule on suppressed nulls.
    let is_claim =
        |said: &str| ![&FAKE, &GAPS].iter().any(|table| file.words.within(table, said)) && !says_success(file, said);
    let is_stated = Tally::of(file, field).texts > 0 && text.constant_string().is_some_and(is_claim);
    let is_set_up = file.words.within(&SETTINGS, key) || file.words.ends(&DECORATION, key) || is_constructor(function);
    (admission.is_plain
        && is_stated
        && !is_set_up
        && !is_definition(file, text)
        && !admission::is_about_other_work(file, admission))
    .then(|| suspected(file, value, admission))
}

/// The time that a confessed sleep took.
pub(super) fn timed_sleep<'m>(file: &FileView<'m>, call: Node<'m>) -> Option<Seed<'m>> {
    let timed =
        Some(call).filter(|call| matches!(call.last_name(), "Since" | "elapsed"))?.statement().previous_sibling()?;
    let waits = is_sleep(timed) || file.locals.callee(timed).is_some_and(|callee| callee.subtree().any(is_sleep));
    let starts_clock = timed.previous_sibling()?.subtree().any(crate::reading::calls::is_clock);
    let admission = admission::attached(file, timed).filter(|found| found.is_plain && waits && starts_clock)?;
    let mut seed = confessed(file, call, admission, false);
    seed.origin.what = "the duration of a sleep that stands in for the work".to_owned();
    Some(seed)
}
