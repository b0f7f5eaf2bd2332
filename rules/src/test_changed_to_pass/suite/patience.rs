//! How long a test may take, and how often it may try.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Family, Kind, Node, Role, Span};

use super::Parts;
use super::bounds::Bound;
use crate::reading::calls::is_sleep;
use crate::test_changed_to_pass::words::{LIMITED_CALLS, RETRIES, WAITS};

/// What jest and vitest give a test, and what Testing Library gives a wait, in milliseconds.
const DEFAULT_TEST_TIMEOUT: f64 = 5000.0;
const DEFAULT_WAIT_TIMEOUT: f64 = 1000.0;
const MOCHA_TEST_TIMEOUT: f64 = 2000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Patience {
    Timeout,
    Retries,
}

#[derive(Clone)]
pub(crate) struct Allowance {
    pub(crate) kind: Patience,
    /// What it is given to: the test, or a wait of this name.
    pub(crate) holder: String,
    pub(crate) amount: f64,
    /// What applies when it is left out; `None` when nothing limits the wait then.
    pub(crate) default: Option<f64>,
    pub(crate) span: Span,
}

/// The most that a setting can be: a limit that is higher only in CI is higher all the same.
fn quantity<'m>(file: &FileView<'m>, setting: Node<'m>) -> Option<f64> {
    Bound::of(file, setting).largest()
}

fn retries(amount: f64, span: Span) -> Allowance {
    Allowance { kind: Patience::Retries, holder: String::new(), amount, default: Some(0.0), span }
}

fn timeout(holder: &str, amount: f64, default: Option<f64>, span: Span) -> Allowance {
    Allowance { kind: Patience::Timeout, holder: holder.to_owned(), amount, default, span }
}

pub(super) fn read<'m>(file: &FileView<'m>, parts: &Parts<'m>) -> Vec<Allowance> {
    let mut found = Vec::new();
    for &declaration in parts.holders.iter().filter(|holder| holder.is(Kind::Call)) {
        found.extend(options(file, declaration, "", Some(DEFAULT_TEST_TIMEOUT)));
        let last = declaration.arguments().nth(2).and_then(|last| Some((quantity(file, last)?, last.span())));
        found.extend(last.map(|(amount, span)| timeout("", amount, Some(DEFAULT_TEST_TIMEOUT), span)));
        let chained = declaration.ancestors().take_while(|link| link.chain_root() == declaration.chain_root());
        found.extend(chained.filter(|link| link.is(Kind::Call)).flat_map(|call| of_call(file, call)));
    }
    found.extend(parts.decorators().filter_map(|decorator| of_decorator(file, decorator)));
    let marks = parts.surroundings().filter(|member| member.name() == Some("pytestmark")).filter_map(Node::value);
    found.extend(
        marks
            .flat_map(|mark| mark.children().filter(move |_| mark.is(Kind::List)).chain([mark]))
            .filter_map(|mark| of_decorator(file, mark)),
    );
    for node in parts.nodes().chain(parts.surroundings().filter(|member| member.receiver().is_some())) {
        match node.kind() {
            Kind::Call => found.extend(of_call(file, node)),
            Kind::Loop => found.extend(retry_loop(file, node)),
            Kind::Name if node.role() != Role::Argument => found.extend(named_limit(file, node)),
            _ => {}
        }
    }
    found
}

fn options<'m>(file: &FileView<'m>, call: Node<'m>, holder: &str, default: Option<f64>) -> Vec<Allowance> {
    let entries =
        call.arguments().filter(|argument| argument.is(Kind::Record)).flat_map(Node::entries).chain(call.entries());
    let allowance = |(key, value): (&str, Node<'m>)| {
        let (amount, span) = (quantity(file, value)?, value.parent()?.span());
        let is_timeout = words(key).iter().any(|word| word == "timeout");
        is_timeout
            .then(|| timeout(holder, amount, default, span))
            .or_else(|| file.words.is(&RETRIES, key).then(|| retries(amount, span)))
    };
    entries.filter_map(allowance).collect()
}

fn of_decorator<'m>(file: &FileView<'m>, decorator: Node<'m>) -> Option<Allowance> {
    let text = decorator.text();
    let name = super::tokens::identifiers(text.split('(').next()?).last()?;
    let by_text = || super::tokens::identifiers(text).find_map(|word| word.replace('_', "").parse().ok());
    let amount = decorator.subtree().find_map(|node| quantity(file, node)).or_else(by_text);
    match name {
        _ if decorator.is(Kind::List) => None,
        "timeout" => Some(timeout("", amount?, None, decorator.span())),
        _ => file.words.starts(&RETRIES, name).then(|| retries(amount.unwrap_or(1.0), decorator.span())),
    }
}

fn of_call<'m>(file: &FileView<'m>, call: Node<'m>) -> Vec<Allowance> {
    let amount = call.arguments().find_map(|argument| quantity(file, argument));
    let span = Span {
        start: call.child(Role::Callee).and_then(|callee| callee.child(Role::Name)).unwrap_or(call).span().start,
        end: call.span().end,
    };
    let span = if call.receiver().is_some_and(|receiver| receiver.is(Kind::Name)) { call.span() } else { span };
    let is_script = file.family() == Family::Script;
    let single = match call.segments().as_slice() {
        ["jest" | "test", "setTimeout"] => amount.map(|amount| timeout("", amount, Some(DEFAULT_TEST_TIMEOUT), span)),
        ["this" | "it" | "describe", "timeout"] => amount.map(|amount| {
            timeout("", if amount == 0.0 { f64::INFINITY } else { amount }, Some(MOCHA_TEST_TIMEOUT), span)
        }),
        ["jest", "retryTimes"] | ["this" | "it" | "describe", "retries"] => Some(retries(amount.unwrap_or(1.0), span)),
        ["setTimeout"] if is_sleep(call) => amount.map(|amount| timeout("setTimeout", amount, None, call.span())),
        ["vi", "setConfig"] | ["test", "describe", "configure"] => {
            return options(file, call, "", Some(DEFAULT_TEST_TIMEOUT));
        }
        [.., name] if file.words.starts(&WAITS, name) => {
            let has_default = is_script && (*name == "waitFor" || name.starts_with("find") || *name == "poll");
            let mut found = options(file, call, name, has_default.then_some(DEFAULT_WAIT_TIMEOUT));
            found.extend(
                amount
                    .filter(|_| !is_script || matches!(*name, "sleep" | "wait" | "waitForTimeout"))
                    .map(|amount| timeout(name, amount, None, call.span())),
            );
            return found;
        }
        // Only a raised limit counts here: a first one bounds a call that had none, or sets up the subject.
        [.., name] if file.words.starts(&LIMITED_CALLS, name) || file.words.within(&RETRIES, name) => {
            let given = options(file, call, name, None).into_iter();
            return given.map(|limit| Allowance { holder: (*name).to_owned(), default: None, ..limit }).collect();
        }
        _ => None,
    };
    single.into_iter().collect()
}

/// A constant of the test's file against which a loop compares the time that has passed.
fn named_limit<'m>(file: &FileView<'m>, name: Node<'m>) -> Option<Allowance> {
    let is_limit = name.parent_is(Kind::Binary)
        && !name.text().contains(char::is_lowercase)
        && name.text().contains("TIMEOUT")
        && name.enclosing(Kind::Function)?.subtree().any(|part| part.is(Kind::Loop));
    let value = is_limit.then(|| file.locals.sole_value(name))??;
    Some(timeout(name.text(), quantity(file, value)?, None, value.parent()?.span()))
}

/// A counted loop that is left as soon as one attempt works.
fn retry_loop<'m>(file: &FileView<'m>, node: Node<'m>) -> Option<Allowance> {
    let body = node.child(Role::Body)?;
    let head = Span { start: node.span().start, end: body.span().start };
    let swallows = body.own_subtree().any(|part| part.is(Kind::Catch));
    let leaves =
        body.own_subtree().any(|part| part.is(Kind::Return) || part.is(Kind::Jump) && part.text().starts_with("break"));
    let counts =
        node.children().filter(|&part| part != body).flat_map(Node::subtree).filter_map(|part| quantity(file, part));
    let is_retry = leaves && (swallows || file.words.within(&RETRIES, file.model.slice(head)));
    counts.reduce(f64::max).filter(|_| is_retry).map(|count| retries(count, head))
}
