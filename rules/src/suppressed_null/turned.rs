//! Errors that are answered with success.

use auditscan_engine::vocabulary::Table;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node, Role};

use super::Suppression;
use super::earlier::{
    attempted, follows_success, follows_work, follows_write, hands_on_real_data, is_afterthought, is_second_step,
};
use super::policy::{guards_access, is_argued, is_limiter, is_remarked, is_tolerated, takes_telemetry};
use super::told::is_told;
use crate::reading::calls::{constructs, is_log, is_notice};
use crate::reading::guards::is_opted_in;
use crate::reading::promise::{first_effect, is_effect, promises_check, promises_effect};
use crate::reading::success::{self, Success};
use crate::reading::{Site, routes};

pub(super) static VIRTUES: Table = Table::new(
    "check-subjects",
    "Things for which a `check` function's yes means that all is well.",
    "health permission access auth authorization signature token password credential connection connectivity integrity \
     license licence database certificate compliance eligibility",
);
pub(super) static ASSUMPTIONS: Table = Table::new(
    "hopeful-assumptions",
    "Words by which a comment shows that a `true` after an error stands for the good answer.",
    "assume_valid assume_available assume_healthy assume_ok assume_success assume_safe assume_allowed assume_it_s_valid \
     assume_it_s_ok assume_it_s_safe assume_it_worked",
);
/// Errors that mean the wanted state is there already.
const IDEMPOTENT: [&str; 8] =
    ["Exist", "NotFound", "NoSuch", "Duplicate", "Integrity", "Already", "Conflict", "Import"];

/// Calls that only read a request's body, convert a value, or see whether a file is there.
const LOOKS: [&str; 6] = ["catch", "access", "stat", "relative_to", "parse_obj", "model_validate"];

/// Errors by which Python says that a value is of another kind, or absent.
const EXPECTED: [&str; 5] = ["ValueError", "KeyError", "IndexError", "StopIteration", "AttributeError"];

fn states_success<'m>(file: &FileView<'m>, statement: Node<'m>) -> bool {
    let shows_error = |call: Node| call.last_name().ends_with("Error") && call.arguments().any(|it| !it.is(Kind::Null));
    success::of_statement(file, statement) == Some(Success::Stated)
        || success::raises_flag(file, statement)
            && !statement.earlier_siblings().chain(statement.later_siblings()).any(shows_error)
}

fn is_shown(file: &FileView, success: Node) -> bool {
    is_notice(file, success) || success::raises_flag(file, success)
}

/// The success that a branch ends in, when it tries nothing else first.
pub(super) fn unearned<'m>(file: &FileView<'m>, branch: Node<'m>) -> Option<Node<'m>> {
    let statements = branch.statements();
    let position = statements.iter().position(|&statement| states_success(file, statement))?;
    let success = statements[position];
    let is_local = |effect: Node| {
        is_shown(file, success) && (effect.last_name().starts_with("set") || effect.last_name().starts_with("on"))
    };
    let retries = statements[..=position].iter().flat_map(|statement| statement.subtree()).any(|node| {
        (is_effect(file, node) || node != success && is_command(file, node)) && !is_local(node)
            || node.is(Kind::If) && node.subtree().any(|inner| matches!(inner.kind(), Kind::Throw | Kind::Return))
    });
    (!retries && !is_told(file, &statements, success) && !is_tolerated(file, branch) && !is_opted_in(file, success))
        .then_some(success)
}

/// `Client.Authenticate()` is made for its effect, whatever its capital letter suggests.
fn is_command<'m>(file: &FileView<'m>, call: Node<'m>) -> bool {
    call.is(Kind::Call)
        && call.parent_is(Kind::Block)
        && constructs(file, call)
        && call.receiver().is_some()
        && !is_log(file, call)
        && !is_notice(file, call)
}

/// `check_x` says yes to a problem about as often as to its absence.
pub(super) fn is_two_faced(file: &FileView, name: &str) -> bool {
    name.to_lowercase().trim_start_matches('_').starts_with("check")
        && !file.words.within(&VIRTUES, name)
        && !guards_access(file, name)
}

fn is_hoped(file: &FileView, success: Node) -> bool {
    let span = success.span();
    let mut comments = file.model.comments_above(span.start).iter().chain(file.model.comments_after(span.end));
    comments.any(|&comment| file.words.within(&ASSUMPTIONS, file.model.slice(comment)))
}

/// A bare `true` means success only in a function whose name says what it is true of.
fn is_verdict(file: &FileView, success: Node) -> bool {
    let says_so =
        |part: Node| part.is(Kind::Pair) || part.string().is_some_and(|text| success::says_success(file, text));
    let is_bare = !is_shown(file, success) && !success.subtree().any(says_so);
    let name = success.named_function().and_then(Node::name).unwrap_or_default();
    let promises =
        |function| promises_check(file, function) && !is_two_faced(file, name) || promises_effect(file, function);
    // A limiter that cannot count lets the request through by design.
    let is_limiter = is_limiter(file, success);
    !is_limiter && (!is_bare || is_hoped(file, success) || success.enclosing(Kind::Function).is_some_and(promises))
}

pub(super) fn error<'m>(file: &FileView<'m>, handler: Node<'m>) -> Option<Suppression> {
    let caught = handler.child(Role::Condition).filter(|_| handler.is(Kind::Catch) || handler.is(Kind::Case));
    // Of `Exception as error`, the type.
    let caught = caught.map(|caught| caught.value().filter(|_| caught.is(Kind::Assign)).unwrap_or(caught));
    if caught.is_some_and(|caught| IDEMPOTENT.iter().any(|word| caught.text().contains(word))) {
        return None;
    }
    // A reply that is no JSON is still a reply, unless the function is there to check it.
    let only_parses = |attempt: Node<'m>| {
        let mut calls = attempt.subtree().filter(|node| node.is(Kind::Call));
        calls.clone().any(|call| call.segments().as_slice() == ["JSON", "parse"])
            && calls.all(|call| call.last_name() == "parse" || !is_effect(file, call))
    };
    // Nothing was attempted that its caller waits for.
    let only_looks = |attempt: Node<'m>| {
        let mut effects = attempt.subtree().filter(|&node| is_effect(file, node));
        effects.all(|call| LOOKS.contains(&call.last_name()))
    };
    let tried = attempted(handler).filter(|_| handler.is(Kind::Catch));
    let is_check = handler.named_function().is_some_and(|function| promises_check(file, function));
    if tried.is_some_and(only_looks) && !is_check {
        return None;
    }
    let is_unparsed = caught.is_some_and(|caught| caught.text().contains("Decode"))
        || handler
            .parent()
            .filter(|attempt| attempt.is(Kind::Try))
            .and_then(|attempt| attempt.child(Role::Body))
            .is_some_and(only_parses);
    if is_unparsed && !is_check {
        return None;
    }
    // An expected error, in code that neither checks nor acts, is one of its ordinary answers.
    let is_expected = caught.is_some_and(|caught| EXPECTED.contains(&caught.text()));
    if is_expected
        && !handler
            .named_function()
            .is_some_and(|function| promises_check(file, function) || promises_effect(file, function))
    {
        return None;
    }
    // `ip_address(host)` only asks which kind of host this is.
    let only_converts = tried.is_some_and(
        |it| matches!(it.statements()[..], [only] if only.value().is_some_and(|call| call.last_name() == "ip_address")),
    );
    if is_expected && only_converts {
        return None;
    }
    let success = unearned(file, handler)
        .or_else(|| after_swallowing(file, handler))
        .filter(|&success| is_verdict(file, success) && !is_afterthought(file, handler, success))
        .filter(|_| !follows_success(file, handler) && !takes_telemetry(file, handler))
        .filter(|&success| !skips_unwritable(handler, success))?;
    // Inside another branch, the main work may have succeeded already.
    let is_nested =
        handler.lineage().filter(|link| matches!(link.kind(), Kind::Switch | Kind::Try | Kind::If)).count() > 1;
    let is_shown = is_shown(file, success);
    let told = if is_shown { "the user is told" } else { "the caller gets" };
    // Another handler refuses the errors that count as failure.
    let is_told_apart = handler.earlier_siblings().any(|other| other.is(Kind::Catch));
    let is_blanket =
        caught.is_none_or(|caught| caught.text().ends_with("Exception") || caught.text().starts_with("Err("));
    let said = success::answer_of(success)?;
    // An action's bare `true` can also mean "go on", or "nothing more to do".
    let acts = success.named_function().is_some_and(|function| promises_effect(file, function));
    let is_route = routes(handler).next().is_some() || success.named_function().and_then(Node::name) == Some("POST");
    let is_promised = is_check || acts && said.boolean().is_none();
    if !is_shown && !is_check && !acts && (!flags_success(file, said) || hands_on_real_data(file, handler, said)) {
        return None;
    }
    // What the answer announces was stored before the step that failed.
    if !is_shown
        && !is_check
        && (follows_write(handler) || follows_work(file, handler) || is_second_step(file, handler) && !acts)
    {
        return None;
    }
    // A logged or a chosen error and a remark on the yes make a policy, which only a guard of access cannot afford.
    let is_policy = said.boolean().is_some()
        && is_remarked(file, handler)
        && (handler.subtree().any(|call| is_log(file, call))
            || !is_blanket && handler.is(Kind::Catch) && caught.is_some_and(|it| it.text().ends_with("Error")))
        && !success.named_function().and_then(Node::name).is_some_and(|name| guards_access(file, name));
    (!is_policy).then(|| Suppression {
        site: Site::of(success),
        key: "error as success".into(),
        message: false_success(told, said),
        is_plain: if is_shown {
            !is_second_step(file, handler) && !follows_work(file, handler)
        } else {
            !is_nested
                && !follows_write(handler)
                && !is_told_apart
                && is_blanket
                && is_promised
                && (is_check || !is_route)
                && !is_argued(file, handler)
                && !is_remarked(file, handler)
                && handler.contains(success)
        },
        note: Some((handler.first_child().unwrap_or(handler).span(), "the error is caught here".to_owned()))
            .filter(|(span, _)| !span.contains(success.span())),
    })
}

/// A value that cannot be encoded is left out of a stream, and `true` keeps the stream open.
fn skips_unwritable(handler: Node, success: Node) -> bool {
    let encodes = |call: Node| match call.segments().as_slice() {
        [.., "json", "Marshal" | "dumps"] | [.., "JSON", "stringify"] => call.is(Kind::Call),
        _ => call.is(Kind::Call) && call.text().starts_with("serde_json::to_"),
    };
    let answer = success::answer_of(success);
    let mut calls = attempted(handler).into_iter().flat_map(Node::subtree).filter(|node| node.is(Kind::Call));
    answer.is_some_and(|answer| answer.boolean().is_some()) && calls.clone().next().is_some() && calls.all(encodes)
}

/// It says so whatever its function is called: by `success: true`, by a status, or as a `true` that a comment hopes for.
fn flags_success(file: &FileView, answer: Node) -> bool {
    let is_good = |status: Node| status.constant_string().is_some_and(|said| success::says_success(file, said));
    answer.boolean().is_some()
        || answer.subtree().any(|part| {
            part.entry("success").and_then(Node::boolean) == Some(true) || part.entry("status").is_some_and(is_good)
        })
}

/// `try: send() except: log()`, and then `return True`, with no other work in the function.
fn after_swallowing<'m>(file: &FileView<'m>, handler: Node<'m>) -> Option<Node<'m>> {
    let attempt = handler.parent().filter(|parent| parent.is(Kind::Try))?;
    let success = attempt.next_sibling().filter(|&next| success::of_statement(file, next) == Some(Success::Stated))?;
    let function = attempt.parent()?.parent().filter(|function| function.is(Kind::Function))?;
    let leaves = |node: Node| matches!(node.kind(), Kind::Return | Kind::Throw) || node.is(Kind::Assign);
    let is_only_work = attempt.earlier_siblings().all(|earlier| first_effect(file, earlier).is_none())
        && first_effect(file, success).is_none();
    let is_swallowed =
        handler.statements().into_iter().flat_map(Node::subtree).all(|node| !leaves(node) && !is_effect(file, node));
    let says_only_that =
        success.first_child().is_some_and(|it| it.entry("success").is_some() && it.entries().count() == 1);
    // `{"status": "ok", "connected": connected}` tells how the attempt went.
    let is_outcome = |name: Node<'m>| {
        let bindings = file.locals.bindings(name);
        bindings.iter().any(|it| attempt.contains(it.site))
            && bindings.iter().all(|it| it.value.and_then(Node::boolean).is_some())
    };
    (is_only_work
        && !success.subtree().any(|part| part.is(Kind::Name) && is_outcome(part))
        && is_swallowed
        && (promises_effect(file, function) || promises_check(file, function) || says_only_that))
        .then_some(success)
}

pub(super) fn false_success(told: &str, answer: Node) -> String {
    format!("When the call fails, {told} {}. A failure cannot be told from a success.", code(answer.text()))
}
