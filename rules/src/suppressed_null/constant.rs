//! Checks that have only one answer.

use auditscan_engine::vocabulary::{Table, words};
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Family, Flags, Kind, Node, Role, Span};

use super::Suppression;
use super::earlier::attempted;
use super::waived::PROOFS;
use crate::reading::admission::{self, Admission};
use crate::reading::calls::{is_log, is_sleep};
use crate::reading::confession::confesses;
use crate::reading::promise::{CHECKS, first_effect, is_effect, promises_check};
use crate::reading::success::{self, Success, endings};
use crate::reading::{Site, extent};

pub(super) static COMPONENTS: Table = Table::new(
    "health-components",
    "Things outside the process whose health cannot be known without asking them.",
    "database db postgres postgresql mysql mongo mongodb redis cache queue kafka rabbitmq storage elasticsearch smtp \
     blockchain supabase",
);
pub(super) static SIGNED_IN: Table = Table::new(
    "signed-in-users",
    "Types of a handler's parameter that the framework fills only after it has authenticated the request.",
    "authenticated_user auth_user authed_user current_user logged_in_user require_auth auth_session",
);
pub(super) static PERMISSIVE: Table = Table::new(
    "permissive-types",
    "Words of types whose checks are meant to agree, or to be overridden.",
    "base abstract default noop no_op nop null none no allow always public open anonymous insecure skip disabled",
);
const WELL: [&str; 9] = ["healthy", "ok", "up", "connected", "operational", "online", "available", "ready", "pass"];

pub(super) enum Check {
    CanRefuse,
    Constant(Suppression),
    Unclear,
}

pub(super) fn examine<'m>(file: &FileView<'m>, function: Node<'m>) -> Check {
    let Some((body, name)) = function.child(Role::Body).zip(function.name()) else { return Check::Unclear };
    let answers: Vec<Option<Success>> = endings(file, function)
        .into_iter()
        .filter(|&ending| !is_in_idle_handler(file, ending))
        .map(|ending| success::of_statement(file, ending).or_else(|| success::of_value(file, ending)))
        .collect();
    let fails = |node: Node| {
        matches!(node.kind(), Kind::Throw | Kind::Propagate | Kind::Assert) || node.is(Kind::Return) && node.size() == 1
    };
    let answers_in_field = |(key, said): (&str, Node)| is_question(key) && said.boolean().is_none();
    let is_envelope = |result: &Node| result.entry("success").is_some() && result.entries().any(answers_in_field);
    if body.subtree().any(fails) || answers.contains(&None) || function.results().iter().any(is_envelope) {
        return Check::CanRefuse;
    }
    let is_probe =
        function.documentation().iter().any(|&said| file.model.slice(said).to_lowercase().contains("liveness probe"));
    if is_probe || is_guarded(function) || is_formatter(name) || confirms_sign_in(file, function, name) {
        return Check::Unclear;
    }
    let Some(answer) = answers.into_iter().flatten().min() else { return Check::Unclear };
    let falls_through =
        !matches!(file.family(), Family::Go | Family::Rust) && body.is(Kind::Block) && !ends_in_return(body);
    let may_throw = first_effect(file, body).is_some();
    let admitted = admission::inside(file, function).or_else(|| admission::among(file, function.documentation()));
    let is_liveness = function.parameters().next().is_none() && answer == Success::Stated && !returns_flag(function)
        || name.to_lowercase().contains("health")
            && (!returns_flag(function) || function.results().is_empty() && !file.words.within(&COMPONENTS, name));
    // A method that always agrees is usually a hook for subclasses, or one implementation of an interface.
    let is_hook = function.owner().is_some()
        || function.enclosing(Kind::Function).is_some()
        || function.parent().is_some_and(|holder| holder.is(Kind::Pair) || holder.class().is_some())
        || function.decorators().any(|d| d.text().contains("cfg"));
    let is_bare_fault = (answer == Success::Stated || !is_hook && !name.to_lowercase().starts_with("check"))
        && (!is_hook || is_own_verification(file, function, name))
        && function.parameters().next().is_some()
        && !file.model.text.contains("go:build");
    // A probe, a hook with nothing to examine, or a mere question is a fault only when it says so itself.
    let takes_nothing = function.parameters().next().is_none();
    let needs_confession = is_liveness || is_hook && takes_nothing || !promises_check(file, function);
    let is_confessed = admitted.is_some_and(|found| found.is_plain && !(is_liveness && is_about_a_figure(file, found)));
    let is_default = function.class().is_some_and(|class| class.has(Flags::ABSTRACT));
    if falls_through
        || may_throw && !ignores_results(file, body)
        || is_default
        || needs_confession && !is_confessed
        || admitted.is_none() && !is_bare_fault
    {
        return Check::Unclear;
    }
    let message = format!(
        "{} says yes on every path, and nothing in it can fail. Whatever it is meant to catch gets through.",
        code(name)
    );
    Check::Constant(Suppression {
        site: Site::new(function, extent(function)),
        key: "cannot fail".into(),
        message,
        is_plain: is_confessed && !needs_confession && !function.parent_is(Kind::Pair),
        note: admitted.map(|found| (found.span, "admitted here".to_owned())),
    })
}

/// `uptime: 0, // TODO: track the uptime`.
fn is_about_a_figure(file: &FileView, admitted: Admission) -> bool {
    let said = file.model.slice(admitted.span).to_lowercase();
    ["uptime", "version"].iter().any(|figure| said.contains(figure)) && admission::trails_code(file, admitted.span)
}

/// A method that is named for proving something, in a type that is neither a base nor meant to let everything pass.
fn is_own_verification(file: &FileView, method: Node, name: &str) -> bool {
    let is_proof = file.words.starts(&CHECKS, name) && file.words.within(&PROOFS, name) || name == "canActivate";
    is_proof && method.owner().is_some_and(|owner| !file.words.within(&PERMISSIVE, owner))
}

fn ends_in_return(block: Node) -> bool {
    let ends =
        |last: &Node| last.is(Kind::Return) || last.is(Kind::Try) && last.child(Role::Body).is_some_and(ends_in_return);
    block.statements().last().is_some_and(ends)
}

/// It answers an error of code that calls nothing.
fn is_in_idle_handler<'m>(file: &FileView<'m>, ending: Node<'m>) -> bool {
    let attempt = ending.lineage().find(|link| link.is(Kind::Catch)).and_then(attempted);
    attempt.is_some_and(|attempt| {
        attempt.subtree().all(|node| !node.is(Kind::Call) || is_log(file, node) || is_sleep(node))
    })
}

/// `is_premium`, beside a `success` that only says that the question could be put.
pub(super) fn is_question(field: &str) -> bool {
    words(field).first().is_some_and(|verb| ["is", "has", "can"].contains(&verb.as_str()))
}

/// A dependency or a decorator runs first, and can refuse in its place.
pub(super) fn is_guarded(function: Node) -> bool {
    let before_body = function.children().filter(|part| part.role() != Role::Body).flat_map(Node::subtree);
    let guards = |decorator: Node| {
        let name = decorator.text().split('(').next().unwrap_or_default().to_lowercase();
        ["auth", "require", "guard", "permission"].iter().any(|word| name.contains(word))
    };
    function.decorators().any(guards)
        || before_body.filter(|part| part.is(Kind::Call)).any(|call| matches!(call.last_name(), "Depends" | "Security"))
}

/// `HealthCheckResponse` words an answer; `validateResponse` examines one.
fn is_formatter(name: &str) -> bool {
    matches!(words(name).as_slice(), [first, .., last]
        if last == "response" && !matches!(first.as_str(), "check" | "validate" | "verify" | "is" | "has" | "can"))
}

/// A handler that is asked whether its caller is signed in, and runs only if so. That proves nothing else.
fn confirms_sign_in(file: &FileView, function: Node, name: &str) -> bool {
    let is_extractor = |parameter: Node| {
        parameter
            .child(Role::Type)
            .is_some_and(|written| !written.text().starts_with('&') && file.words.within(&SIGNED_IN, written.text()))
    };
    (words(name).len() == 1 || is_about_sign_in(name))
        && function.children_as(Role::Param).any(is_extractor)
        && function.results().iter().all(|result| result.boolean().is_none())
}

/// `validateToken`, which a middleware has usually answered before it runs.
pub(super) fn is_about_sign_in(name: &str) -> bool {
    const SIGN_IN: [&str; 9] =
        ["token", "access", "jwt", "session", "auth", "authentication", "login", "user", "handler"];
    let named = words(name);
    named.len() > 1 && named[1..].iter().all(|word| SIGN_IN.contains(&word.as_str()))
}

fn returns_flag(function: Node) -> bool {
    function.results().iter().all(|result| !result.subtree().any(|part| part.is(Kind::Pair)))
}

/// In Go and Rust a call cannot throw, so one whose verdict is only kept in a variable decides nothing.
fn ignores_results<'m>(file: &FileView<'m>, body: Node<'m>) -> bool {
    let is_kept = |effect: Node| effect.is(Kind::Call) && effect.lineage().any(|link| link.is(Kind::Assign));
    let is_static = matches!(file.family(), Family::Go | Family::Rust);
    is_static
        && body.subtree().filter(|&node| is_effect(file, node)).all(is_kept)
        && !body.text().contains("unwrap")
        && !body.text().contains("expect")
}

/// A fixed text such as `"healthy"`, or a variant of that name.
pub(super) fn says_well(value: Node) -> bool {
    let is_variant =
        value.text().starts_with(char::is_uppercase) && !value.is(Kind::Call) && value.segments().len() > 1;
    let said = value.constant_string().or(Some(value.last_name()).filter(|_| is_variant));
    said.is_some_and(|said| WELL.iter().any(|well| said.eq_ignore_ascii_case(well)))
}

/// A health report that calls a component well without asking it.
pub(super) fn unasked_component<'m>(file: &FileView<'m>, function: Node<'m>) -> Option<Suppression> {
    let is_well = |value: Node| {
        let value =
            value.entries().find(|(key, _)| key.eq_ignore_ascii_case("status")).map_or(value, |(_, status)| status);
        let literal = if value.is(Kind::Call) && value.size() < 6 { value.chain_root() } else { value };
        literal.boolean() == Some(true) || says_well(literal)
    };
    let is_claim = |pair: &Node| {
        pair.is(Kind::Pair)
            && pair.key().zip(pair.value()).is_some_and(|(key, value)| {
                let named = words(key);
                file.words.among(&COMPONENTS, &named)
                    && (value.boolean().is_none() || named.len() == 1)
                    && is_well(value)
            })
    };
    // "Would check the database here", over `{"status": "ready"}`.
    let is_put_off =
        |&comment: &Span| confesses(file, comment) && file.words.within(&COMPONENTS, file.model.slice(comment));
    let is_whole_claim = |pair: &Node| {
        pair.key() == Some("status")
            && pair.value().is_some_and(is_well)
            && file.model.comments_in(function.span()).iter().any(is_put_off)
    };
    let claim = function.own_subtree().find(is_claim).or_else(|| function.own_subtree().find(is_whole_claim))?;
    let is_about_itself = |call: Node| {
        words(call.last_name()).iter().any(|word| matches!(word.as_str(), "uptime" | "version" | "memory" | "getenv"))
    };
    let asks = function.child(Role::Body)?.subtree().any(|node| is_effect(file, node) && !is_about_itself(node));
    // `db.get("SELECT 1", (err) => …)` has asked already.
    let is_reply = function.parameters().next().is_some_and(|first| matches!(first.text(), "err" | "error"));
    (!asks && !is_reply).then(|| Suppression {
        site: Site::of(claim),
        key: "unasked component".into(),
        message: format!(
            "The health report always says {}, and nothing here asks that component. An outage will look healthy.",
            code(claim.text())
        ),
        is_plain: true,
        note: None,
    })
}
