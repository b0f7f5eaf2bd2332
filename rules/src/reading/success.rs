//! Whether a value or a message says that all went well.

use auditscan_engine::FileView;
use auditscan_engine::outputs::is_response;
use auditscan_engine::outputs::words::VERDICT;
use auditscan_engine::vocabulary::{Table, words};
use auditscan_grammars::{Family, Flags, Kind, Node, Op, Role};

use super::calls::{is_notice, sets_ui_state};

pub(crate) static SUCCESSES: Table = Table::new(
    "success-words",
    "Words by which a status or a message says that the work was done.",
    "success successful successfully succeeded ok sent delivered completed saved deleted applied executed deployed \
     published synced processed approved verified passed healthy uploaded refunded cancelled submitted",
);
pub(crate) static CAVEATS: Table = Table::new(
    "caveat-words",
    "Words by which a result or a message says that the work was not, or not really, done.",
    "not no error err fail failed failure skipped skip skipping mock mocked simulated simulation stub placeholder demo \
     fallback dry_run would warning degraded partial already pending unavailable disabled todo coming_soon locally \
     offline noop ignored duplicate reason manually paper note unable cannot couldn encountered sorry missing denied try_again sandbox to_be_implemented \
     will_be_implemented will_be_available \
     test_mode development_mode dev_mode logged_to client_only local_only erro fehler erreur errore",
);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Success {
    /// No error: Go's `nil`, Rust's `Ok(())`.
    Silent,
    /// `true`, or a record or message that says so.
    Stated,
}

pub(crate) fn says_success(file: &FileView, text: &str) -> bool {
    let said = words(text);
    file.words.among(&SUCCESSES, &said) && !file.words.among(&CAVEATS, &said)
}

/// `setSaved(true)`, or `setStatus("saved")`.
pub(crate) fn raises_flag(file: &FileView, call: Node) -> bool {
    let Some(given) = call.arguments().next().filter(|_| sets_ui_state(file, call)) else { return false };
    let name = call.last_name();
    given.boolean() == Some(true)
        && says_success(file, name)
        // `setJustProcessedUpdate` notes something for the program itself.
        && (file.words.ends(&SUCCESSES, name) || name.contains("Success"))
        || name.ends_with("Status")
            && given.constant_string().is_some_and(|said| ["success", "sent", "saved", "submitted"].contains(&said))
}

/// A record has a field or a message that takes its success back.
pub(crate) fn has_caveat<'m>(file: &FileView<'m>, value: Node<'m>) -> bool {
    let is_said = |value: Node| {
        let is_blank = matches!(value.kind(), Kind::Null | Kind::List | Kind::Record) || value.number().is_some();
        value.boolean() != Some(false) && value.size() == 1 && !is_blank
            || matches!(value.kind(), Kind::Call | Kind::Field | Kind::Text)
                && !matches!(value.text(), "Vec::new()" | "vec![]")
    };
    let value = file.locals.resolved(value);
    let payload = value.entry("data").map(|data| file.locals.resolved(data)).filter(|data| data.is(Kind::Record));
    value.subtree().chain(payload.into_iter().flat_map(Node::subtree)).any(|part| match part.kind() {
        Kind::Pair => part.key().zip(part.value()).is_some_and(|(key, value)| {
            let did_nothing = value.number() == Some(0.0) && file.words.within(&SUCCESSES, key);
            did_nothing || file.words.within(&CAVEATS, key) && is_said(value)
        }),
        Kind::Text => part.role() != Role::Key && part.string().is_some_and(|text| file.words.within(&CAVEATS, text)),
        _ => false,
    })
}

/// `{ success: true, revocationRequired: false }`.
pub(crate) fn says_needless(answer: Node) -> bool {
    let denies_need = |(key, said): (&str, Node)| {
        said.boolean() == Some(false) && words(key).last().is_some_and(|last| last == "required" || last == "needed")
    };
    answer.subtree().flat_map(Node::entries).any(denies_need)
}

/// The value that a statement returns, or the statement itself when it is no `return`.
pub(crate) fn answer_of(ending: Node<'_>) -> Option<Node<'_>> {
    if ending.is(Kind::Return) { ending.first_child() } else { Some(ending) }
}

/// It answers a request with an error status.
pub(crate) fn is_refusal(answer: Node) -> bool {
    let takes_status = |holder: Node| match holder.kind() {
        Kind::Call => matches!(holder.last_name(), "status" | "code" | "JSON"),
        Kind::Pair => holder.key().is_some_and(|key| key.starts_with("status")),
        _ => holder.has(Flags::TUPLE),
    };
    answer.subtree().any(|part| match part.segments().as_slice() {
        ["http", status] => status
            .strip_prefix("Status")
            .is_some_and(|name| !matches!(name, "OK" | "Created" | "Accepted" | "NoContent")),
        _ => {
            part.number().is_some_and(|code| (400.0..600.0).contains(&code)) && part.parent().is_some_and(takes_status)
        }
    })
}

/// What one returned or sent value says.
pub(crate) fn of_value<'m>(file: &FileView<'m>, value: Node<'m>) -> Option<Success> {
    let mut value = file.locals.resolved(value);
    let mut floor = None;
    while let Some(inner) = unwrapped(file, value) {
        floor = floor.or((value.last_name() == "Ok").then_some(Success::Silent));
        value = file.locals.resolved(inner);
    }
    let states = |(key, said): (&str, Node<'m>)| match said.boolean() {
        Some(yes) => yes && (file.words.ends(&VERDICT, key) || file.words.ends(&SUCCESSES, key)),
        None => {
            let is_status = ["status", "message", "result", "state"].iter().any(|name| key.eq_ignore_ascii_case(name));
            let text = said.subtree().take(4).find(|part| part.is(Kind::Text)).unwrap_or(said).last_name();
            is_status
                && (said.subtree().take(4).any(|part| part.is(Kind::Text)) || text.starts_with(char::is_uppercase))
                && says_success(file, text)
        }
    };
    let may_be_no = |said: Node<'m>| {
        let said = file.locals.resolved(said);
        said.boolean() == Some(false) || said.op().is_comparison() || matches!(said.op(), Op::And | Op::Not)
    };
    let denies = |(key, said): (&str, Node<'m>)| {
        file.words.ends(&VERDICT, key) && may_be_no(said)
            || file.words.ends(&SUCCESSES, key) && said.boolean() == Some(false)
    };
    match value.kind() {
        Kind::Bool => value.boolean().filter(|&yes| yes).map(|_| Success::Stated),
        Kind::Name if value.text().contains("::") && file.words.is(&VERDICT, value.last_name()) => {
            Some(Success::Stated)
        }
        Kind::Record | Kind::Call if value.entries().any(denies) || has_caveat(file, value) => None,
        Kind::Record | Kind::Call if value.entries().any(states) => Some(Success::Stated),
        Kind::Call if file.family() == Family::Rust && value.text().contains("::success(") => Some(Success::Stated),
        Kind::List if value.has(Flags::TUPLE) && value.size() > 1 => value
            .first_child()
            .filter(|first| !first.is(Kind::List) && !has_caveat(file, value))
            .and_then(|first| of_value(file, first)),
        _ => floor.filter(|_| value.text() == "()"),
    }
}

fn unwrapped<'m>(file: &FileView<'m>, value: Node<'m>) -> Option<Node<'m>> {
    const WRAPPERS: [&str; 9] =
        ["Ok", "Json", "json", "dumps", "jsonify", "JSONResponse", "JsonResponse", "resolve", "Some"];
    match value.kind() {
        Kind::Unary if value.op() != Op::Not => value.first_child(),
        Kind::Call if WRAPPERS.contains(&value.last_name()) || is_response(file, value) => {
            let body = value.arguments().find(|argument| argument.is(Kind::Record));
            value.entry("content").or(body).or(value.arguments().next()).filter(|inner| inner.id() > value.id())
        }
        _ => None,
    }
}

/// What a statement tells the caller or the user.
pub(crate) fn of_statement<'m>(file: &FileView<'m>, statement: Node<'m>) -> Option<Success> {
    said_by(file, statement).filter(|_| !is_refusal(statement))
}

fn said_by<'m>(file: &FileView<'m>, statement: Node<'m>) -> Option<Success> {
    match statement.kind() {
        Kind::Return if file.family() == Family::Go => {
            let (first, last) = (statement.first_child()?, statement.children().last()?);
            let has_error = statement
                .named_function()?
                .children_as(Role::Type)
                .any(|written| written.text().trim_end_matches(')').ends_with("error"));
            let is_clean = !has_error || last.is(Kind::Null);
            of_value(file, first).or((has_error && first == last).then_some(Success::Silent)).filter(|_| is_clean)
        }
        Kind::Return => of_value(file, statement.first_child()?),
        Kind::Call if is_notice(file, statement) => announces(file, statement).then_some(Success::Stated),
        Kind::Call if is_success_helper(file, statement) => Some(Success::Stated),
        _ if is_result(statement) || is_response(file, statement) => of_value(file, statement),
        _ => None,
    }
}

/// `SuccessResponse(c, data, "Saved successfully")`: the helper adds the envelope, and the message makes the claim.
fn is_success_helper<'m>(file: &FileView<'m>, call: Node<'m>) -> bool {
    let says_created = |status: Node| status.last_name() == "StatusCreated";
    call.arguments()
        .any(|argument| says_created(argument) || argument.string().is_some_and(|it| says_success(file, it)))
        && is_response(file, call)
        && !has_caveat(file, call)
}

fn is_result(statement: Node) -> bool {
    let is_value = statement.has(Flags::TAIL)
        || statement.parent_is(Kind::Case) && statement.model().language.family() == Family::Rust;
    is_value && statement.enclosing(Kind::Function).is_some_and(|function| function.results().contains(&statement))
}

fn announces(file: &FileView, notice: Node) -> bool {
    // A dialog's buttons come as a list, and their labels announce nothing.
    let is_button = |text: &Node| text.lineage().any(|link| link.is(Kind::List) && notice.contains(link));
    let mut texts = notice.subtree().filter(|part| part.is(Kind::Text) && !is_button(part)).filter_map(Node::string);
    let shows_error =
        notice.arguments().any(|said| !said.is(Kind::Text) && file.words.starts(&CAVEATS, said.last_name()));
    !matches!(notice.last_name(), "error" | "warn" | "warning")
        && !shows_error
        && (says_success(file, notice.last_name()) && texts.clone().any(|text| !text.is_empty())
        || texts.clone().any(|text| says_success(file, text)))
        // "Opening the form..." claims nothing yet.
        && !texts.any(|text| file.words.within(&CAVEATS, text) || text.ends_with("..."))
}

/// The statements by which a function ends, or answers its request.
pub(crate) fn endings<'m>(file: &FileView<'m>, function: Node<'m>) -> Vec<Node<'m>> {
    let ending = |result: Node<'m>| result.parent().filter(|parent| parent.is(Kind::Return)).unwrap_or(result);
    let mut endings: Vec<Node> = function.results().into_iter().map(ending).collect();
    let answers = |call: &Node| {
        call.is(Kind::Call) && call.parent_is(Kind::Block) && (is_response(file, *call) || is_notice(file, *call))
    };
    endings.extend(function.own_subtree().filter(answers));
    endings.sort_by_key(|ending| ending.id());
    endings.dedup();
    endings
}

/// How a function ends when nothing throws.
pub(crate) fn last_ending<'m>(file: &FileView<'m>, function: Node<'m>) -> Option<Node<'m>> {
    endings(file, function).into_iter().rfind(|ending| !ending.lineage().any(|link| link.is(Kind::Catch)))
}
