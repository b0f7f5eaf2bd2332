//! Functions that do something, admit that it is not what they are named for, and report success.

use auditscan_engine::vocabulary::{Table, words};
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node, Span};

use super::Overstatement;
use super::excuse::may_do_nothing;
use crate::reading::admission;
use crate::reading::confession::{Confession, confesses, statement_below};
use crate::reading::guards::is_opted_in;
use crate::reading::promise::{EFFECTS, LESSER_EFFECTS, is_effect, may_be_work, names_action, promises_check};
use crate::reading::success::{self, Success, endings, says_success};

pub(super) static ASSUMED: Table = Table::new(
    "assumed-successes",
    "Words by which a comment says that the success below it was not earned.",
    "simulate_success simulate_successful simulate_a_successful simulating_success simulating_successful \
     mock_success mock_successful fake_success assume_ok_for_now assume_success_for_now",
);
pub(super) static REAL_WORK: Table = Table::new(
    "missing-work",
    "Words after which a comment names work that is not there.",
    "implement_actual implement_real implement_the_actual replace_with_actual replace_with_real would_actually",
);
pub(super) static DELIVERIES: Table = Table::new(
    "delivery-verbs",
    "Work that only a call can do, so that a confession which names it, with no such call, shows it to be missing.",
    "send upload charge refund publish deliver delete",
);
pub(super) static STARTS: Table = Table::new(
    "start-words",
    "Words by which an answer says that work is under way or in place.",
    "initiated queued started scheduled triggered connected validated provisioned",
);
/// Parts of those words, to pass over the comments that have none.
const MARKS: [&str; 6] = ["uccess", "for now", "ctual", "real", "roduction", "ould"];
/// How many statements below it a comment still speaks for.
const REACH: usize = 3;

pub(super) fn work<'m>(file: &FileView<'m>, function: Node<'m>) -> Option<Overstatement> {
    function.name()?;
    let (comment, success) = file.model.comments_in(function.span()).iter().find_map(|&comment| {
        let said = Some(file.model.slice(comment)).filter(|said| MARKS.iter().any(|mark| said.contains(mark)))?;
        let is_assumed = file.words.within(&ASSUMED, said);
        (is_assumed
            || file.words.within(&REAL_WORK, said)
            || confesses(file, comment) && file.words.within(&DELIVERIES, said))
        .then(|| admission::among(file, [comment]))
        .flatten()?;
        let below = statement_below(file, comment).filter(|below| below.enclosing(Kind::Function) == Some(function))?;
        let success = if is_assumed { assumed(file, below) } else { unearned(file, function, below, said) };
        Some((comment, success.filter(|&success| !is_opted_in(file, success))?))
    })?;
    Some(overstatement(comment, success))
}

/// The function did no more than read or check before the comment, does nothing after it, and reports success.
pub(super) fn confessed<'m>(file: &FileView<'m>, found: &Confession<'m>) -> Option<Overstatement> {
    let Confession { admission, function, answer, names_answer } = *found;
    let is_said = success::of_statement(file, answer).is_some() || tells_of_start(file, answer);
    let is_action = |name: &str| [&EFFECTS, &LESSER_EFFECTS].iter().any(|verbs| file.words.starts(verbs, name));
    let acts = |call: Node<'m>| call.is(Kind::Call) && is_action(call.last_name()) && may_be_work(file, call);
    // The success of a getter, or around mock data, is an envelope.
    let verb = function.name().and_then(|name| words(name).into_iter().next()).unwrap_or_default();
    let reads = verb == "get" || names_answer && !file.words.is(&EFFECTS, &verb);
    // Only an action's bare `true` says that something was done.
    let is_verdict = answer.first_child().is_some_and(|said| said.boolean().is_some())
        && (promises_check(file, function) || !names_action(file, function));
    (is_said && !is_verdict && !reads && !may_do_nothing(file, function) && !function.subtree().any(acts))
        .then(|| overstatement(admission.span, answer))
}

/// `{"status": "queued"}`, or `{"connected": true}`.
fn tells_of_start<'m>(file: &FileView<'m>, answer: Node<'m>) -> bool {
    let tells = |(key, said): (&str, Node)| match said.constant_string() {
        Some(text) => {
            ["status", "message"].contains(&key.to_lowercase().as_str())
                && (file.words.ends(&STARTS, text) || file.words.starts(&STARTS, text))
        }
        None => said.boolean() == Some(true) && file.words.is(&STARTS, key),
    };
    let values = answer.subtree().map(|part| file.locals.resolved(part));
    values.clone().flat_map(Node::entries).any(tells)
        && !values.into_iter().any(|it| it.is(Kind::Record) && success::has_caveat(file, it))
}

fn overstatement(comment: Span, success: Node) -> Overstatement {
    let said = success::answer_of(success).unwrap_or(success);
    let message = format!(
        "{} reports success, but a comment admits that the work behind it is missing. Its reader believes that it was done.",
        code(said.text())
    );
    Overstatement::below(comment, success, message)
}

fn states_success<'m>(file: &FileView<'m>, statement: Node<'m>) -> bool {
    let sets_status = || {
        let is_status = statement.name().is_some_and(|name| name.to_lowercase().ends_with("status"));
        is_status && statement.value().is_some_and(|status| says_success(file, status.last_name()))
    };
    success::of_statement(file, statement) == Some(Success::Stated)
        || success::raises_flag(file, statement)
        || statement.is(Kind::Assign) && sets_status()
}

fn assumed<'m>(file: &FileView<'m>, first: Node<'m>) -> Option<Node<'m>> {
    std::iter::once(first).chain(first.later_siblings()).take(REACH).find(|&next| states_success(file, next))
}

/// The comment repeats the function's verb, no call does, and the function ends well.
fn unearned<'m>(file: &FileView<'m>, function: Node<'m>, first: Node<'m>, comment: &str) -> Option<Node<'m>> {
    let verb = words(function.name()?).into_iter().find(|word| file.words.is(&EFFECTS, word))?;
    let has_verb = |text: &str| words(text).iter().any(|word| word.starts_with(verb.trim_end_matches('e')));
    let acts =
        function.subtree().any(|call| call.is(Kind::Call) && has_verb(call.last_name()) && is_effect(file, call));
    let last = endings(file, function).into_iter().rfind(|ending| ending.parent() == first.parent())?;
    let is_good = |last: &Node<'m>| {
        let tells_of_it = last.subtree().filter_map(Node::string).any(has_verb) && !success::has_caveat(file, *last);
        last.id() >= first.id() && (success::of_statement(file, *last).is_some() || tells_of_it)
    };
    Some(last).filter(|last| has_verb(comment) && !acts && is_good(last))
}
