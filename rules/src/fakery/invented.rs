//! Made-up values with no telling name: written-out records, and what a comment confesses to.

use auditscan_engine::outputs::words::ANALYSES;
use auditscan_engine::vocabulary::words;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Flags, Kind, Node, Op, Role};

use super::figure::names_measure;
use super::origin::{Cause, Origin, Seed};
use super::reach::admission_over;
use super::request::is_request;
use super::staged;
use super::tally::Tally;
use super::words::{DEFINITIONS, FAKE, FAKE_DATA, LOADS, OBSERVED, REPORTS, SETTINGS, STAND_IN};
use crate::reading::admission::{self, Admission};
use crate::reading::calls::{constructs, is_random};
use crate::reading::confession::confesses;
use crate::reading::guards::{Setback, guards, setback};
use crate::reading::promise::first_effect;
use crate::reading::subject::destination;
use crate::reading::{containers, ignores_inputs, reads, routes, success};

/// How many nodes a function may have and still be nothing but its answer.
const LARGEST_STUB: u32 = 80;
/// With this many written-out measurements, a result needs no confession.
const MANY_MEASUREMENTS: u32 = 3;

pub(super) fn is_structure(file: &FileView, node: Node) -> bool {
    match node.kind() {
        Kind::Record => true,
        Kind::List => !node.has(Flags::TUPLE),
        Kind::Call => node.entries().next().is_some() && (constructs(file, node) || node.last_name() == "dict"),
        _ => false,
    }
}

pub(super) fn confessed<'m>(file: &FileView<'m>, node: Node<'m>, admission: Admission, is_bulk: bool) -> Seed<'m> {
    let is_drawn = node.subtree().any(is_random);
    let value = match () {
        () if is_bulk && is_drawn => "data with random numbers in it",
        () if is_bulk => "data that is written into the code",
        () if is_drawn => "a random number",
        () if node.subtree().any(|part| part.is(Kind::Name)) => "a made-up value",
        // Sums may follow before it leaves.
        () if node.parent_is(Kind::Assign) => "a value that comes from a fixed figure",
        () => "a fixed value",
    };
    let what = quoting(file, value, admission);
    let is_ambiguous = admission::only_calls_it_placeholder(file, admission);
    let origin = Origin::new(Cause::Confessed, "written out", what);
    let tally = Tally::of(file, node);
    let is_only_words = !is_drawn && tally.is_only_words() && node.subtree().any(|part| part.is(Kind::Text));
    let claims_little = !is_drawn && tally.claims_little();
    let origin = Origin { is_plain: admission.is_plain, is_ambiguous, is_only_words, claims_little, is_bulk, ..origin };
    origin.at(file.path, node, admission.span, "admitted here")
}

/// The same for a single value, where the comment leaves room for doubt.
pub(super) fn suspected<'m>(file: &FileView<'m>, node: Node<'m>, admission: Admission) -> Seed<'m> {
    let mut seed = confessed(file, node, admission, false);
    seed.origin.is_plain = false;
    seed
}

/// The same, with words of its own for the value.
pub(super) fn described<'m>(file: &FileView<'m>, node: Node<'m>, admission: Admission, value: &str) -> Seed<'m> {
    let mut seed = suspected(file, node, admission);
    seed.origin.what = quoting(file, value, admission);
    seed
}

/// A zero in place of a measurement.
pub(super) fn unmeasured_zero<'m>(file: &FileView<'m>, zero: Node<'m>, admission: Admission, value: &str) -> Seed<'m> {
    let mut seed = described(file, zero, admission, value);
    seed.origin.cause = Cause::Unmeasured;
    seed.origin.needs_user = true;
    seed
}

fn quoting(file: &FileView, value: &str, admission: Admission) -> String {
    format!("{value} (a comment says {})", code(&admission::quoted(file, admission)))
}

/// An outermost record or list.
pub(super) fn structure<'m>(file: &FileView<'m>, node: Node<'m>) -> Option<Seed<'m>> {
    if !node.subtree().any(|part| matches!(part.kind(), Kind::Number | Kind::Text)) {
        return None;
    }
    let holder = destination(node).unwrap_or_default();
    let tally = Tally::of(file, node);
    if tally.written() == 0 || tally.settings > tally.written() || is_sent_as_refusal(node) {
        return None;
    }
    let is_setting =
        file.words.ends(&SETTINGS, holder) || is_definition(file, node) && tally.observed + tally.facts < 2;
    let is_answer_list = node.is(Kind::List) || node.entries().next().is_none();
    let is_answer_list = is_answer_list
        && tally.texts > 1
        && tally.live == 0
        && node.named_function().is_some_and(|function| {
            function.size() < LARGEST_STUB
                && function.parameters().next().is_some()
                && ignores_inputs(function)
                && function.results().contains(&node)
        });
    // A small record, or one that echoes its input, needs a comment right above it that calls it made up.
    let is_small = (tally.figures + tally.facts > 0 || tally.texts > 1) && tally.live <= 2 * tally.written();
    let is_called_fake = is_small && node.is(Kind::Record) && node.enclosing(Kind::Function).is_some() && {
        let above = file.model.comments_above(node.statement().span().start);
        above.iter().any(|&comment| file.words.within(&FAKE_DATA, file.model.slice(comment)))
    };
    let is_worth_asking =
        (tally.is_bulk() || is_answer_list || is_called_fake || tally.figures > 1 && tally.written() >= tally.live)
            && !node.named_function().is_some_and(is_constructor);
    if let Some(admission) = (is_worth_asking && !is_setting).then(|| admission_over(file, node)).flatten() {
        let is_direct = admission::attached(file, node.statement()).is_some_and(|found| found.is_plain);
        let tells_facts = tally.measures + tally.facts > 0;
        let is_idle = || node.enclosing(Kind::Function).is_some_and(|function| first_effect(file, function).is_none());
        let names_fake =
            [&FAKE, &STAND_IN].iter().any(|table| file.words.within(table, file.model.slice(admission.span)));
        // Words alone claim nothing when they are defaults, a table, a menu, a verdict, or merely called hardcoded.
        let is_modest = !tells_facts
            && (offers_default(file, node)
                || (tally.figures == 0 || !names_fake) && is_looked_up(file, node)
                || answers_miss(node)
                || is_menu(node)
                || is_blank(file, &tally, admission)
                || !names_fake && is_chosen(file, node));
        // Words around real values describe those, unless they are called made up.
        let is_modest =
            is_modest || tally.is_only_words() && tally.live > 0 && !names_fake && !confesses(file, admission.span);
        // A list price that is merely called hardcoded is a default, until it answers a failed call.
        let answers_error = setback(file, node).is_some_and(|(why, _)| why == Setback::Error);
        let is_default = !tells_facts || tally.observed + tally.facts == 0 && !answers_error;
        let is_modest = is_modest || is_default && admission::only_calls_it_fixed(file, admission);
        let is_inside = node.enclosing(Kind::Function).is_some_and(|function| function.span().contains(admission.span));
        // Over a request, an apology is about the method, unless it calls the data made up.
        if !names_fake && is_request(file, node)
            || !tells_facts && (is_declaration(node) || admission::is_about_other_work(file, admission))
        {
            return None;
        }
        if !is_modest
            && (tally.is_bulk()
                && (tells_facts || admission.is_plain && (tally.written() > 2 && is_inside || is_idle()))
                || is_direct && (tally.figures > 1 || is_answer_list || is_called_fake))
        {
            let mut seed = confessed(file, node, admission, true);
            seed.origin.is_plain &= tally.is_bulk() && (tells_facts || tally.live == 0 && is_direct);
            return Some(seed);
        }
    }
    let first_line = node.first_child().map_or(node.span(), Node::span);
    let is_default = || containers(node).take(1).chain([holder]).any(|name| file.words.within(&SETTINGS, name));
    if (tally.observed >= MANY_MEASUREMENTS || readings(file, node) > 1)
        && tally.observed >= tally.live
        && is_sole_answer(file, node)
        && !is_default()
        && !is_definition(file, node)
    {
        let origin =
            Origin::new(Cause::Unmarked, "written out", "measurements that are written into the code".to_owned());
        let is_plain = setback(file, node).is_some_and(|(why, _)| why != Setback::EmptyResult);
        // Settings and targets are measurements too by their names, so it must be asked for as a report.
        let is_returned = node.named_function().filter(|function| {
            function.results().iter().any(|&it| file.locals.resolved(it).contains(node) && !it.is(Kind::Markup))
        });
        let needs_setback = node.is(Kind::Record) && is_returned.is_some_and(|function| !reports(file, function));
        return Some(Origin { is_plain, is_bulk: true, needs_setback, ..origin }.at(
            file.path,
            node,
            first_line,
            "written out here",
        ));
    }
    if let Some(seed) = staged::rows(file, node, holder, tally).filter(|_| !is_setting && setback(file, node).is_none())
    {
        return Some(seed);
    }
    let is_setting = is_setting || words(holder).contains(&"config".into());
    ((tally.claims_facts() || is_improvised(file, node, tally)) && !is_setting).then(|| {
        let origin = Origin::new(Cause::Fallback, "written out", "records that are written into the code".to_owned());
        Origin { is_plain: tally.observed + tally.facts > 2, is_bulk: true, ..origin }.at(
            file.path,
            node,
            first_line,
            "written out here",
        )
    })
}

/// Rows with figures, written out in the very branch that meets the error. A product's own list is kept elsewhere.
fn is_improvised<'m>(file: &FileView<'m>, value: Node<'m>, tally: Tally) -> bool {
    let is_fraction = |part: &Node| part.number().is_some_and(|it| it > 1.0 && it.fract() != 0.0);
    let figures = tally.measures.max(value.subtree().take(LARGEST_STUB as usize).filter(is_fraction).count() as u32);
    let has_rows = value.is(Kind::List) && tally.records > 1 && figures.min(tally.texts) >= tally.records;
    let is_exact = |(key, figure): (&str, Node)| {
        names_measure(file, key) && figure.number().is_some_and(|it| it > 1.0 && (it * 2.0).fract() != 0.0)
    };
    (has_rows || tally.measures > 1 && value.entries().any(is_exact))
        && tally.is_invented()
        && setback(file, value).is_some_and(|(why, _)| why == Setback::Error)
}

/// How many of its fields give a machine's load as a written-out figure.
fn readings(file: &FileView, record: Node) -> usize {
    let is_reading = |&(key, figure): &(&str, Node)| {
        figure.number().is_some_and(|it| it > 1.0) && file.words.ends(&LOADS, key) && !file.words.within(&SETTINGS, key)
    };
    record.entries().filter(is_reading).count()
}

/// It is a route, or its name promises facts.
fn reports(file: &FileView, function: Node) -> bool {
    let tells = |name: &str| [&ANALYSES, &REPORTS, &OBSERVED].iter().any(|table| file.words.within(table, name));
    routes(function).next().is_some() || function.name().is_some_and(|name| name == "GET" || tells(name))
}

/// `res.status(404).json({ … })`.
fn is_sent_as_refusal(body: Node) -> bool {
    body.parent().and_then(Node::receiver).is_some_and(success::is_refusal)
}

/// It is part of a function such as `load_templates`, or of a table such as `translations`.
pub(super) fn is_definition(file: &FileView, value: Node) -> bool {
    containers(value).take(1).chain(destination(value)).any(|name| file.words.ends(&DEFINITIONS, name))
}

/// The comments beside a value call it a default.
pub(super) fn offers_default(file: &FileView, value: Node) -> bool {
    let span = value.statement().span();
    let mut beside = file.model.comments_above(span.start).iter().chain(file.model.comments_after(span.end));
    beside.any(|&comment| words(file.model.slice(comment)).iter().any(|word| word == "default" || word == "defaults"))
}

/// A "placeholder" with no figure in it marks a gap, and invents nothing.
fn is_blank(file: &FileView, tally: &Tally, admission: Admission) -> bool {
    let said = words(file.model.slice(admission.span));
    tally.figures == 0
        && said.iter().any(|word| word == "placeholder")
        && said.iter().any(|word| matches!(word.as_str(), "empty" | "blank" | "if" | "when" | "fail" | "fails"))
}

/// A test of the input selects it, and no failure.
pub(super) fn is_chosen<'m>(file: &FileView<'m>, value: Node<'m>) -> bool {
    setback(file, value).is_none() && guards(value).iter().any(|guard| !guard.is_passed)
}

/// `TABLE[key] || fallback`.
fn answers_miss(value: Node) -> bool {
    value.parent().is_some_and(|choice| choice.op() == Op::Or)
        && value.previous_sibling().is_some_and(|first| first.is(Kind::Index))
}

/// It tells the program how to read something: a schema, a pattern or a selector.
fn is_declaration(value: Node) -> bool {
    let declares = |key: &str| {
        words(key).last().is_some_and(|last| matches!(last.as_str(), "regex" | "selector" | "inputs" | "properties"))
    };
    value.subtree().take(LARGEST_STUB as usize).flat_map(Node::entries).any(|(key, _)| declares(key))
}

/// Its rows lead somewhere in the program.
fn is_menu(list: Node) -> bool {
    let leads = |row: Node| {
        let is_tab = row.entries().all(|(key, _)| matches!(key, "id" | "key" | "label" | "icon"));
        (is_tab || ["path", "href", "to", "route"].iter().any(|key| row.entry(key).is_some()))
            && ["label", "icon"].iter().any(|key| row.entry(key).is_some())
    };
    list.is(Kind::List) && list.children().any(leads)
}

fn is_looked_up<'m>(file: &FileView<'m>, table: Node<'m>) -> bool {
    let variable = table.parent().filter(|parent| parent.is(Kind::Assign)).and_then(Node::name_node);
    let is_lookup = |read: &Node| {
        read.role() == Role::Object
            && read.parent().is_some_and(|access| access.is(Kind::Index) || access.last_name() == "get")
    };
    table.is(Kind::Record) && variable.is_some_and(|variable| reads(file, variable).iter().any(is_lookup))
}

/// A function yields it whatever it is asked: it is no row of a lookup table, and no piece of a page's copy.
fn is_sole_answer<'m>(file: &FileView<'m>, node: Node<'m>) -> bool {
    let Some(function) = node.named_function().or(node.enclosing(Kind::Function)) else { return false };
    let is_table = node.is(Kind::Record)
        && node.entries().all(|(_, value)| is_structure(file, value))
        && !ignores_inputs(function);
    !is_chosen(file, node) && !is_table && !is_constructor(function)
}

/// What it writes out is the program's own set-up.
pub(super) fn is_constructor(function: Node) -> bool {
    let first_word = function.name().and_then(|name| words(name).into_iter().next());
    first_word.is_some_and(|word| matches!(word.as_str(), "new" | "init" | "constructor" | "default"))
}
