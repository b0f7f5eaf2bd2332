//! Functions that may do nothing: they have no work of their own, or are open about leaving it undone.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::{Table, words};
use auditscan_grammars::{Family, Kind, Node, Role, Span};

use crate::reading::admission;
use crate::reading::calls::{LOGGERS, is_log, is_notice, is_print, sets_ui_state};

pub(super) static NO_OPS: Table = Table::new(
    "no-op-types",
    "Words of types that stand in for a service, and are meant to leave some of its work undone.",
    "noop no_op nop null in_memory disabled",
);
pub(super) static HOOKS: Table = Table::new(
    "lifecycle-hooks",
    "Methods that an interface asks for, and in which many of its implementations have nothing to do.",
    "close flush init initialize setup start stop shutdown cleanup",
);
pub(super) static TELEMETRY: Table = Table::new(
    "telemetry-words",
    "Words of functions for which a log line is a way of doing the work.",
    "telemetry emit_span flush_metric emit_metric track_click track_event cache_hit",
);
pub(super) static NEEDLESS: Table = Table::new(
    "needless-work",
    "Words by which a comment says that there is nothing to do.",
    "nothing_to no_need not_needed not_necessary not_required not_applicable",
);

pub(super) fn is_excused(file: &FileView, function: Node, name: &str) -> bool {
    let named = words(name);
    // `saveSuccess` words the message for work that its caller did.
    let is_wording = matches!(named.as_slice(), [last] | [_, last] if last == "success");
    // `handlePaymentSucceeded` hears of work that somebody else did.
    let is_news = named.last().is_some_and(|last| last == "succeeded");
    is_wording
        || is_news
        // A Kubernetes predicate only says whether an event is of interest.
        || matches!(name, "main" | "CreateFunc" | "UpdateFunc" | "DeleteFunc")
        || file.words.is(&HOOKS, name)
        || file.words.among(&LOGGERS, &named)
        || file.words.among(&TELEMETRY, &named) && function.subtree().any(|call| is_log(file, call))
        || admission::among(file, function.documentation()).is_some_and(|found| found.is_plain)
        || function.child(Role::Body).is_some_and(|body| owns_up(file, body))
        || is_meant_idle(file, function)
        || is_redefined(function)
}

/// It is excused, or is a logout.
pub(super) fn may_do_nothing(file: &FileView, function: Node) -> bool {
    function.name().is_some_and(|name| is_excused(file, function, name)) || is_logout(function)
}

/// With stateless tokens, a logout has nothing to do on the server.
pub(super) fn is_logout(function: Node) -> bool {
    ["logged out", "signed out"].iter().any(|said| function.text().to_lowercase().contains(said))
}

/// Its type or its documentation calls it a no-op, or a comment says that nothing is needed, and admits to nothing else.
fn is_meant_idle(file: &FileView, function: Node) -> bool {
    let comments = file.model.comments_in(function.span());
    let excuses = |comment: &Span| file.words.within(&NEEDLESS, file.model.slice(*comment));
    let is_no_op =
        |comment: &Span| ["no-op", "noop"].iter().any(|said| file.model.slice(*comment).to_lowercase().contains(said));
    function.owner().is_some_and(|owner| file.words.within(&NO_OPS, owner))
        || function.documentation().iter().any(is_no_op)
        || comments.iter().any(excuses)
            && admission::among(file, comments.iter().copied().filter(|comment| !excuses(comment))).is_none()
}

/// Python keeps the last definition of a name, unless a decorator registers the earlier one.
fn is_redefined(function: Node) -> bool {
    function.model().language.family() == Family::Python
        && function.decorators().next().is_none()
        && function.later_siblings().any(|later| later.is(Kind::Function) && later.name() == function.name())
}

/// It tells its user that the work is missing.
fn owns_up(file: &FileView, body: Node) -> bool {
    let is_frank = |text: Node| {
        let said = text.string().unwrap_or_default().to_lowercase();
        ["not implemented", "not yet implemented", "not fully implemented", "coming soon", "not yet available"]
            .iter()
            .any(|phrase| said.contains(phrase))
    };
    let is_heard =
        |call: Node| is_print(call) || is_notice(file, call) || sets_ui_state(file, call) || call.is(Kind::Return);
    body.subtree().any(|call| is_heard(call) && call.subtree().any(is_frank))
}
