//! What a function's name promises, and whether its body does anything.

use auditscan_engine::FileView;
use auditscan_engine::locals::{Binding, Bound};
use auditscan_engine::outputs::is_response;
use auditscan_engine::vocabulary::{Table, words};
use auditscan_grammars::{Flags, Kind, Node, Role};

use super::calls::{is_awaited, is_clock, is_log, is_notice, is_print, is_pure, is_random, is_sleep, sets_ui_state};

pub(crate) static EFFECTS: Table = Table::new(
    "effect-verbs",
    "First words of functions that promise to change something outside the program's memory.",
    "send resend deliver save store persist write delete remove purge apply execute deploy publish notify charge refund \
     pay upload sync backup restore migrate failover fail_over rollback restart revoke cancel submit transfer update \
     create provision schedule encrypt export import install block ban suspend approve invite dispatch trigger rotate \
     archive remediate process perform register subscribe unsubscribe mint settle withdraw book reset enable disable",
);
pub(crate) static LESSER_EFFECTS: Table = Table::new(
    "lesser-effect-verbs",
    "First words that promise an effect only where an object follows and a comment admits that the work is missing.",
    "reload configure start stop share pin unpin change add release optimize queue enqueue mark record track clear \
     invalidate flush refresh assign grant activate deactivate broadcast emit push kill terminate scale repair recover \
     replicate compact train retrain move copy rename forward escalate resolve acknowledge pause resume run index reject \
     capture initiate drain isolate quarantine promote switch merge commit insert link unlink join leave follow unfollow \
     unblock uninstall upgrade reconnect retry redeem confirm accept set cleanup",
);
pub(crate) static CHECKS: Table = Table::new(
    "check-verbs",
    "First words of functions whose yes means that something was examined and found good.",
    "check validate verify authenticate authorize authorise is_valid is_allowed is_authorized is_authenticated \
     is_healthy is_safe is_compliant is_eligible is_verified is_admin has_permission has_access has_role can_access \
     health_check healthcheck readiness test_connection can_activate has_object_permission",
);
pub(crate) static ALARMS: Table = Table::new(
    "alarm-words",
    "Words of checks whose yes means that something is wrong.",
    "need require should expired duplicate blocked banned exceeded limit limited changed exist conflict stale locked \
     fraud spam suspicious violation error failure cancelled update",
);
pub(crate) static PREPARATIONS: Table = Table::new(
    "preparation-verbs",
    "First words of calls that only get ready for the real work.",
    "parse validate format build render marshal unmarshal decode encode to as is has lock unlock rlock runlock generate \
     with new str get param query bind should_bind atoi require extract find read error bad_request unauthorized \
     forbidden not_found write_error respond success failure header safe_parse",
);

pub(crate) static REQUESTS: Table = Table::new(
    "request-verbs",
    "First words of further methods that reach another system.",
    "exec post put patch request do call invoke fetch load search predict complete chat open connect scan list select",
);

const SOCKETS: [&str; 3] = ["ws", "websocket", "socket"];

/// Its name, or that of the field or constant which holds it in a wrapper: `deleteAccount: procedure.mutation(…)`.
pub(crate) fn given_name(function: Node<'_>) -> Option<&str> {
    function.name().or_else(|| {
        let wrapper =
            function.parent().filter(|call| call.is(Kind::Call) && function.enclosing(Kind::Function).is_none())?;
        let holder = wrapper.parent().filter(|holder| matches!(holder.kind(), Kind::Pair | Kind::Assign))?;
        holder.key().or_else(|| holder.name()).filter(|_| function.text().starts_with("async"))
    })
}

/// A function's name without the `handle` or `do` in front of the verb.
fn verb_phrase(function: Node) -> String {
    let named = words(given_name(function).unwrap_or_default());
    let skipped = named.first().is_some_and(|first| matches!(first.as_str(), "handle" | "do" | "try" | "async"));
    named[usize::from(skipped)..].join("_")
}

pub(crate) fn promises_effect(file: &FileView, function: Node) -> bool {
    let phrase = verb_phrase(function);
    let is_question = ["enabled", "allowed", "needed", "supported", "required"].iter().any(|end| phrase.ends_with(end));
    file.words.starts(&EFFECTS, &phrase) && !is_question
        || matches!(phrase.as_str(), "post" | "put" | "patch" | "on_submit")
}

pub(crate) fn hints_at_effect(file: &FileView, function: Node) -> bool {
    let phrase = verb_phrase(function);
    phrase.contains('_') && file.words.starts(&LESSER_EFFECTS, &phrase)
}

pub(crate) fn names_action(file: &FileView, function: Node) -> bool {
    promises_effect(file, function) || hints_at_effect(file, function)
}

/// Its name asks a question, though not one whose yes is known to be the good answer.
pub(crate) fn hints_at_check(file: &FileView, function: Node) -> bool {
    let phrase = verb_phrase(function);
    let runs_check = ["run_", "perform_"].iter().any(|verb| phrase.starts_with(verb))
        && ["_check", "_checks", "_validation", "_verification"].iter().any(|end| phrase.ends_with(end));
    (runs_check || phrase == "health" || ["is_", "has_", "can_"].iter().any(|verb| phrase.starts_with(verb)))
        && !file.words.within(&ALARMS, &phrase)
        && !["enabled", "supported"].iter().any(|end| phrase.ends_with(end))
}

pub(crate) fn promises_check(file: &FileView, function: Node) -> bool {
    let phrase = verb_phrase(function);
    // `is_licence_valid` asks what `is_valid` does.
    let verdict =
        phrase.strip_prefix("is_").and_then(|rest| rest.rsplit_once('_')).map(|(_, last)| format!("is_{last}"));
    (file.words.starts(&CHECKS, &phrase)
        || verdict.is_some_and(|verdict| file.words.is(&CHECKS, &verdict))
        || phrase.ends_with("health_check"))
        && !file.words.within(&ALARMS, &phrase)
        && !phrase.ends_with("_required")
}

/// It only gets ready for the real work, or changes what a screen shows.
pub(crate) fn only_prepares(file: &FileView, call: Node) -> bool {
    call.is(Kind::Call) && (file.words.starts(&PREPARATIONS, call.last_name()) || sets_ui_state(file, call))
}

/// An effect that could be the work itself. Below a confession, calls that only shape a value are known to be none.
pub(crate) fn may_be_work<'m>(file: &FileView<'m>, node: Node<'m>) -> bool {
    if !is_effect(file, node) || only_prepares(file, node) {
        return false;
    }
    if !node.is(Kind::Call) {
        return true;
    }
    let name = node.last_name();
    let Some(receiver) = node.receiver() else {
        return !is_timer(node) && (!node.has(Flags::MACRO) || node.parent_is(Kind::Block));
    };
    let root = receiver.chain_root();
    let fills_own_list = matches!(name, "push" | "append" | "extend")
        && receiver.is(Kind::Name)
        && file.locals.bindings(root).first().is_some_and(|it| it.how == Bound::Whole && it.scope.is(Kind::Function));
    let is_verb = [&EFFECTS, &LESSER_EFFECTS, &REQUESTS].iter().any(|verbs| file.words.starts(verbs, name));
    let is_awaited = is_awaited(node) || file.model.text[node.span().end as usize..].trim_start().starts_with(".await");
    let is_dropped = node.parent_is(Kind::Block) && !node.has(Flags::TAIL);
    !fills_own_list && (super::is_own_object(root) || is_verb || is_awaited || is_dropped)
}

/// A timer does only what its callback, written out in place, does.
pub(crate) fn is_timer(call: Node) -> bool {
    call.is(Kind::Call)
        && call.last_name() == "setTimeout"
        && call.arguments().next().is_some_and(|callback| callback.is(Kind::Function))
}

/// The first thing below a node that may act on the world, or fail.
pub(crate) fn first_effect<'m>(file: &FileView<'m>, code: Node<'m>) -> Option<Node<'m>> {
    code.subtree().find(|&node| is_effect(file, node))
}

pub(crate) fn is_effect<'m>(file: &FileView<'m>, node: Node<'m>) -> bool {
    match node.kind() {
        Kind::Call => {
            // A message on a socket is the work itself, where a response only reports on it.
            let is_message = || node.segments().iter().any(|part| SOCKETS.contains(&part.trim_end_matches("Ref")));
            let is_answer = is_response(file, node) && !is_message() || node.last_name() == "status";
            let tends_event = matches!(node.last_name(), "preventDefault" | "stopPropagation");
            let is_idle =
                tends_event || is_log(file, node) || is_print(node) || is_sleep(node) || is_notice(file, node);
            !(is_idle || is_answer || is_pure(file, node) || is_clock(node) || is_random(node))
        }
        Kind::Assign => node.children_as(Role::Target).any(|target| is_outside(file, node, target)),
        Kind::Yield => true,
        Kind::Unary => node.text().starts_with("delete "),
        Kind::Other => node.text().starts_with("del") || node.text().contains("<-"),
        _ => false,
    }
}

/// The target outlives the function: a field of its receiver or of an argument, or a global.
fn is_outside<'m>(file: &FileView<'m>, assignment: Node<'m>, target: Node<'m>) -> bool {
    let root = if target.is(Kind::Unary) { target.first_child().unwrap_or(target) } else { target }.chain_root();
    let function = assignment.named_function().or_else(|| super::outermost_function(assignment));
    // A variable that was not filled here may be an alias of shared state.
    let is_fresh =
        |value: Node<'m>| !matches!(value.kind(), Kind::Name | Kind::Field | Kind::Index) && value.last_name() != "get";
    let is_own = |binding: &Binding<'m>| {
        target.is(Kind::Name) || binding.how == Bound::Whole && binding.value.is_none_or(is_fresh)
    };
    root.is(Kind::Name)
        && root.text() != "_"
        && !file
            .locals
            .bindings(root)
            .first()
            .is_some_and(|binding| function.is_some_and(|function| function.contains(binding.scope)) && is_own(binding))
}
