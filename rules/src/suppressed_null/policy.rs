//! Signs that a yes after a failure is the team's policy.

use auditscan_engine::vocabulary::{Table, words};
use auditscan_engine::{FileView, paths};
use auditscan_grammars::{Kind, Node, Span};

use super::waived::PROOFS;
use crate::reading::promise::CHECKS;
use crate::reading::{admission, containers, routes};

pub(super) static EXCUSES: Table = Table::new(
    "tolerated-failures",
    "Words by which a comment says that a failure is harmless, or tolerated by design.",
    "fail_open failing_open fails_open best_effort non_critical non_fatal not_critical not_fatal not_exist t_exist \
     already_deleted already_gone already_exist already_removed enumeration never_fail never_block t_block not_block \
     t_fail_the not_fail_the fire_and_forget avoid_retry avoid_retries prevent_retry prevent_retries retry_storm \
     t_reveal not_reveal but_don_t_fail but_do_not_fail ack acknowledge t_retry not_retry stop_retries liveness",
);

pub(super) static OFF_SWITCHES: Table = Table::new(
    "optional-work",
    "Words by which a comment says that a missing key or server switches the work off.",
    "optional opt_in disabled only_if only_when if_configured when_configured is_configured if_not_configured local_dev unset is_public are_public",
);

pub(super) static REASONS: Table = Table::new(
    "reason-words",
    "Words by which a comment argues for a yes after a failure.",
    "because since so to_avoid to_prevent to_keep intentional intentionally deliberate deliberately by_design \
     on_purpose graceful gracefully harmless idempotent rather_than",
);

pub(super) static BEACONS: Table = Table::new(
    "beacons",
    "Words of the functions and routes that take in telemetry or serve a trimming, whose caller wants no error.",
    "telemetry beacon tracking heartbeat page_view pageview track_event track_view track_click analytics_track autocomplete typeahead \
     get_avatar",
);

pub(super) static UNIFORM_ANSWERS: Table = Table::new(
    "uniform-answers",
    "Words of functions that say yes after a failure by convention: to keep accounts secret, or as a protocol asks.",
    "forgot_password request_password_reset password_reset_request send_reset resend_verification robots optional logout log_out sign_out",
);

pub(super) static LIMITERS: Table = Table::new(
    "limiters",
    "Words of code that rations requests, and by convention lets one through when it cannot count.",
    "rate_limit rate_limiting limiter ratelimit quota cooldown throttle",
);

pub(super) static ACCESS: Table = Table::new(
    "access-words",
    "Further words of checks that decide who gets in.",
    "permission access auth authenticate authenticated authorize authorized authorization password secret admin role",
);

/// Skipping a check of a file's format or of a setting may be a fair default. Skipping one of a caller is not.
pub(super) fn guards_access(file: &FileView, check: &str) -> bool {
    [&PROOFS, &ACCESS].iter().any(|table| file.words.within(table, check))
        || check.trim_start_matches('_').to_lowercase().starts_with("verify")
}

pub(super) fn is_limiter(file: &FileView, code: Node) -> bool {
    containers(code).chain([paths::stem(file.path)]).any(|name| file.words.within(&LIMITERS, name))
        || containers(code).take(1).any(|function| function.to_lowercase().contains("limit"))
}

/// A comment in the branch says "no licence to validate", or that there is nothing to check.
pub(super) fn is_needless(file: &FileView, test: Node) -> bool {
    let says_so = |&comment: &Span| {
        matches!(words(file.model.slice(comment)).as_slice(), [first, .., to, verb]
            if ["no", "nothing"].contains(&first.as_str()) && to == "to" && file.words.is(&CHECKS, verb))
    };
    file.model.comments_in(test.span()).iter().any(says_so)
}

pub(super) fn takes_telemetry<'m>(file: &FileView<'m>, handler: Node<'m>) -> bool {
    containers(handler)
        .chain(routes(handler))
        .chain([if paths::stem(file.path) == "route" { paths::parent(file.path) } else { paths::stem(file.path) }])
        .any(|name| file.words.within(&BEACONS, name))
}

fn remarks<'m>(file: &FileView<'m>, branch: Node<'m>) -> impl Iterator<Item = Span> + use<'m> {
    let span = branch.parent().filter(|test| test.is(Kind::If)).unwrap_or(branch).span();
    file.model.comments_in(span).iter().chain(file.model.comments_after(span.end)).copied()
}

/// A comment in the branch gives a reason for the yes, which may be the team's policy.
pub(super) fn is_argued<'m>(file: &FileView<'m>, branch: Node<'m>) -> bool {
    remarks(file, branch).any(|comment| file.words.within(&REASONS, file.model.slice(comment)))
}

/// Its author has commented on the yes, in whatever language, and does not call it unfinished.
pub(super) fn is_remarked<'m>(file: &FileView<'m>, branch: Node<'m>) -> bool {
    remarks(file, branch).next().is_some() && admission::among(file, remarks(file, branch)).is_none()
}

/// The function's documentation, or a comment at the test, says that the work is left out on purpose.
pub(super) fn is_announced<'m>(file: &FileView<'m>, function: Node<'m>, test: Node<'m>) -> bool {
    let model = file.model;
    let at_test = model.comments_above(test.span().start).iter().chain(model.comments_in(test.span()));
    let at_test = at_test.chain(model.comments_after(test.span().end));
    let mut comments = function.documentation().into_iter().chain(at_test.copied());
    comments.any(|comment| file.words.within(&OFF_SWITCHES, model.slice(comment)))
}

/// A comment or a convention says that this failure is to be answered with a yes.
pub(super) fn is_tolerated(file: &FileView, branch: Node) -> bool {
    // A webhook's sender repeats whatever is not acknowledged.
    let is_webhook = containers(branch).chain(routes(branch)).any(|name| name.to_lowercase().contains("webhook"));
    let excuses = |&comment| {
        let said = file.model.slice(comment);
        file.words.within(&EXCUSES, said) || is_webhook && said.contains("retr")
    };
    let is_deliberate = branch.parent().is_some_and(|holder| {
        file.model.comments_in(holder.span()).iter().chain(file.model.comments_after(holder.span().end)).any(excuses)
    });
    let is_uniform = containers(branch)
        .chain(routes(branch))
        .chain([file.path])
        .any(|name| file.words.within(&UNIFORM_ANSWERS, name));
    let acknowledges = file.path.contains("webhook") && containers(branch).next() == Some("POST");
    is_deliberate || is_uniform || acknowledges
}
