//! Answers that follow a confession, whatever they hold.

use auditscan_engine::FileView;
use auditscan_engine::outputs::words::{ANALYSES, STORAGE_VERBS};
use auditscan_grammars::{Flags, Kind, Node, Role, Span};

use super::figure::names_measure;
use super::origin::Seed;
use super::tally::Tally;
use super::words::{FAKE_DATA, FIXED_CONTENT, REPLIES, SETTINGS};
use super::{invented, label};
use crate::reading::admission;
use crate::reading::calls::{is_log, is_random, sets_ui_state};
use crate::reading::confession::{self, Confession, confesses, is_about_waiting};
use crate::reading::guards::{Setback, guards, setback};
use crate::reading::promise::{is_timer, may_be_work, promises_effect};
use crate::reading::success::{self, has_caveat};

/// A longer text is an answer, and no word for a state.
const LONGEST_STATUS: usize = 24;
const LARGEST_SUBSTITUTE: u32 = 3000;

/// One for each function in which nothing else was found. A mere success is for the rule on maturity.
pub(super) fn confessed<'m>(file: &FileView<'m>, known: &[Seed<'m>]) -> Vec<Seed<'m>> {
    let seed = |found: Confession<'m>| {
        let Confession { admission, function, answer, names_answer } = found;
        let value = match answer.kind() {
            Kind::Return => answer.first_child()?,
            Kind::Call if answer.next_sibling().is_some() || function.results().is_empty() => {
                answer.arguments().last()?
            }
            _ => answer,
        };
        let is_known = known.iter().any(|seed| function.contains(seed.node) && !seed.origin.needs_setback);
        let is_reported = !is_known
            && is_made_up(file, &found, value)
            && !label::lies_below(file, admission.span)
            && !invented::offers_default(file, value)
            && !file.locals.resolved(value).is(Kind::Markup)
            && (names_answer
                || has_payload(value) && !promises_effect(file, function)
                || success::of_statement(file, answer).is_none())
            && !has_caveat(file, value)
            && !success::is_refusal(answer);
        is_reported.then(|| invented::suspected(file, value, admission))
    };
    confession::all(file).into_iter().filter_map(seed).collect()
}

/// `// Fall back to mock data`, over whatever then answers the failure.
pub(super) fn substitutes<'m>(file: &FileView<'m>, known: &[Seed<'m>]) -> Vec<Seed<'m>> {
    let seed = |&comment: &Span| {
        let said = Some(file.model.slice(comment)).filter(|said| said.contains(" data"))?;
        let admission = admission::among(file, Some(comment).filter(|_| file.words.within(&FAKE_DATA, said)))?;
        let first = confession::statement_below(file, comment).filter(|it| !it.has(Flags::TEST))?;
        let answer = std::iter::once(first).chain(first.later_siblings()).find(|&it| !is_log(file, it))?;
        setback(file, answer).filter(|(why, _)| *why != Setback::EmptyResult)?;
        let is_given = answer.is(Kind::Return) || answer.is(Kind::Call) && sets_ui_state(file, answer);
        let value = if answer.is(Kind::Return) { answer.first_child() } else { answer.arguments().next() }?;
        let source = file
            .locals
            .callee(value)
            .or(file.locals.sole_value(value))
            .filter(|it| is_given && it.size() < LARGEST_SUBSTITUTE)?;
        let is_known = known.iter().any(|seed| source.contains(seed.node) && !seed.origin.needs_setback);
        let has_rows = source.subtree().any(|part| part.is(Kind::Record) && part.entries().count() > 1);
        (has_rows && !is_known && !label::is_within(file, source)).then(|| {
            let mut seed = invented::confessed(file, value, admission, true);
            seed.origin.is_plain = false;
            seed
        })
    };
    file.model.comments.iter().filter_map(seed).collect()
}

/// What a timer puts on the screen in place of a reply: `// Simulate the API call`, then `setTimeout(…)`.
pub(super) fn delayed<'m>(file: &FileView<'m>, timer: Node<'m>) -> Option<Seed<'m>> {
    let callback = timer.arguments().next().filter(|_| is_timer(timer) && timer.parent_is(Kind::Block))?;
    let admission = admission::attached(file, timer)
        .filter(|found| confesses(file, found.span) && !is_about_waiting(file, found.span))?;
    let is_content = |shown: &Node<'m>| {
        let is_reply = |text: Node| text.is(Kind::Text) && text.text().len() > LONGEST_STATUS;
        shown.subtree().flat_map(|part| file.locals.resolved(part).subtree()).any(is_reply)
    };
    let setters = callback.subtree().filter(|&call| call.is(Kind::Call) && sets_ui_state(file, call));
    let mut shown = setters.filter(|call| file.words.ends(&REPLIES, call.last_name())).flat_map(Node::arguments);
    let reply = shown.find(is_content).filter(|_| !callback.subtree().any(|node| may_be_work(file, node)))?;
    Some(invented::suspected(file, reply.child(Role::Body).unwrap_or(reply), admission))
}

/// It is the answer to one of the paths that a function is asked for, so most callers get another.
pub(super) fn is_routed(function: Node, answer: Node) -> bool {
    const MANY_ANSWERS: usize = 3;
    let names_path = |part: Node| part.constant_string().is_some_and(|said| said.starts_with('/'));
    guards(answer).iter().any(|guard| !guard.is_passed && guard.condition.subtree().any(names_path))
        && function.results().len() >= MANY_ANSWERS
}

/// `{ success: true, data }`.
fn has_payload(envelope: Node) -> bool {
    envelope.subtree().take(8).any(|record| record.entry("data").is_some())
}

fn is_made_up<'m>(file: &FileView<'m>, found: &Confession<'m>, value: Node<'m>) -> bool {
    let (tally, built) = (Tally::of(file, value), file.locals.resolved(value));
    let mut draws = built.subtree().filter(|&part| is_random(part)).peekable();
    if draws.peek().is_some() {
        // A random position in what it was given picks something real.
        let picks = |index: Node<'m>| index.child(Role::Object).is_some_and(|rows| Tally::of(file, rows).live > 0);
        return !draws.all(|draw| draw.enclosing(Kind::Index).is_some_and(picks));
    }
    // The placeholder that a comment speaks of here is a template's.
    if built.is(Kind::Call) && matches!(built.last_name(), "replace" | "replaceAll" | "ReplaceAll") {
        return false;
    }
    if found.names_answer {
        let is_built = value.is(Kind::Name) && built.is(Kind::Call) && built.arguments().next().is_some();
        let is_sentence = built.string().is_some_and(|said| said.split(' ').count() > 5);
        return is_built || is_sentence || tally.figures > 0 || tally.texts > 1;
    }
    // A real version would keep the same names or settings somewhere else.
    let is_reference = tally.measures + tally.facts == 0
        && (built.is(Kind::List) && tally.records == 0
            || invented::is_definition(file, value)
            || found
                .function
                .name()
                .is_some_and(|name| file.words.within(&SETTINGS, name) || file.words.ends(&FIXED_CONTENT, name)));
    let has_fraction =
        built.subtree().any(|part| part.parent_is(Kind::Pair) && part.number().is_some_and(|it| it.fract() != 0.0));
    let is_written =
        (tally.figures > 0 || tally.texts > 1) && (tally.measures > 0 || tally.live < tally.written() || has_fraction);
    // Words around real values describe those.
    let is_written = is_written && !(tally.is_only_words() && tally.live > 0);
    !is_reference && (is_written || is_blank_report(file, built) || is_canned(file, found.function, built))
}

/// Several measurements, all of them zero.
fn is_blank_report<'m>(file: &FileView<'m>, answer: Node<'m>) -> bool {
    let parts = answer.subtree().filter(|part| part.is(Kind::Name)).map(|name| file.locals.resolved(name));
    let fields = parts.chain([answer]).flat_map(Node::subtree).flat_map(Node::entries);
    fields.filter(|(key, value)| value.number() == Some(0.0) && names_measure(file, key)).count() > 1
}

/// The same record of verdicts, whatever a function that should find something out is asked.
fn is_canned<'m>(file: &FileView<'m>, function: Node<'m>, answer: Node<'m>) -> bool {
    let is_verdict = |part: Node| {
        let is_variant = part.is(Kind::Name) && part.text().contains("::");
        part.role() == Role::Value && (is_variant || part.constant_string().is_some_and(|said| !said.is_empty()))
    };
    [&ANALYSES, &STORAGE_VERBS].iter().any(|verbs| file.words.starts(verbs, function.name().unwrap_or_default()))
        && function.results().len() == 1
        && Tally::of(file, answer).live == 0
        && answer.subtree().skip(1).any(is_verdict)
}
