//! Branches that answer a returned error, or a missing key or server, with success.

use auditscan_engine::vocabulary::words;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node, Op, Role};

use super::Suppression;
use super::earlier::follows_write;
use super::policy::{guards_access, is_announced, is_argued, is_limiter, is_needless, is_remarked, takes_telemetry};
use super::turned::{error, is_two_faced, unearned};
use super::waived::PROOFS;
use crate::reading::Site;
use crate::reading::calls::{is_log, is_print};
use crate::reading::guards::{Guard, Setback, guards, is_screen_state, setback_of};
use crate::reading::promise::{is_effect, promises_check, promises_effect};
use crate::reading::success;

const LOCAL_CHANGES: [&str; 5] = ["set", "pop", "delete", "remove", "clear"];

/// An `if` that answers an error, or the absence of something that the work needs.
pub(super) fn answered<'m>(file: &FileView<'m>, test: Node<'m>) -> Option<Suppression> {
    let (condition, then) = (test.child(Role::Condition)?, test.child(Role::Then)?);
    if !then
        .statements()
        .iter()
        .any(|statement| statement.subtree().any(|part| part.boolean() == Some(true) || part.is(Kind::Text)))
    {
        return None;
    }
    // `if self.is_local or not self.client` is first of all a mode that somebody chose.
    let is_mode = |part: Node| part.op() == Op::Or && part.children().any(|side| is_local_mode(side.last_name()));
    let is_plain_test = condition.subtree().all(|part| part.op() != Op::And && !is_mode(part));
    match setback_of(file, Guard { condition, holds: true, is_passed: false }).filter(|_| is_plain_test)? {
        // A screen's `error` is what an earlier attempt left.
        Setback::Error if is_screen_state(file, condition) => None,
        Setback::Error => error(file, then),
        Setback::EmptyResult => None,
        Setback::MissingPrerequisite => {
            let function = test
                .named_function()
                .filter(|&function| promises_check(file, function) || promises_effect(file, function))?;
            let is_argument = |part: Node<'m>| {
                part.role() != Role::Name && function.parameters().any(|given| given.text() == part.text())
            };
            // `url := field.String()` is what is being checked, and an empty one is another check's business.
            let is_subject = |part: Node<'m>| {
                let value = file.locals.resolved(part);
                is_argument(part) || value.is(Kind::Call) && is_argument(value.chain_root()) && !is_setting(file, value)
            };
            // It has changed its own copy already, which is all that there is with no server.
            let is_done_here = |earlier: Node<'m>| {
                earlier.is(Kind::Call) && LOCAL_CHANGES.iter().any(|verb| earlier.last_name().starts_with(verb))
            };
            let has_acted =
                promises_effect(file, function) && (test.earlier_siblings().any(is_done_here) || follows_write(then));
            let has_acted =
                has_acted || is_needless(file, test) || promises_check(file, function) && is_limiter(file, test);
            // Only a further, optional examination is left out.
            let examines = |guard: &Guard<'m>| {
                let mut calls = guard.condition.subtree().filter(|&node| is_effect(file, node));
                let refusal = guard.condition.parent().and_then(|test| test.child(Role::Then)?.statements().pop());
                let refuses = refusal.is_some_and(|last| success::of_statement(file, last).is_none());
                guard.is_passed && refuses && calls.any(|call| call.arguments().next().is_some())
            };
            let has_acted = has_acted || promises_check(file, function) && guards(test).iter().any(examines);
            let has_acted = has_acted || takes_telemetry(file, test);
            let success = unearned(file, then).filter(|_| !has_acted && !condition.subtree().any(is_subject))?;
            let is_access = guards_access(file, function.name()?);
            let is_act = promises_effect(file, function);
            // A probe of a part that is said to be optional is meant to pass without it.
            if !is_act
                && !is_access
                && (is_announced(file, function, test)
                    || is_remarked(file, then)
                    || is_two_faced(file, function.name()?))
            {
                return None;
            }
            let skipped = if promises_check(file, function) { "checking" } else { "doing" };
            Some(Suppression {
                site: Site::new(test, condition.span().union(success.span())),
                key: "missing prerequisite".into(),
                message: format!(
                    "When {} holds, {} reports success without {skipped} anything. Its caller cannot tell that from the real thing.",
                    code(condition.text()),
                    code(function.name()?)
                ),
                is_plain: (is_act || is_access)
                    && !is_announced(file, function, test)
                    && !is_argued(file, then)
                    // A developer with no mail server reads the message in the log.
                    && !(is_act && then.subtree().any(|call| is_log(file, call) || is_print(call)))
                    && (!is_remarked(file, then) || file.words.within(&PROOFS, function.name()?)),
                note: None,
            })
        }
    }
}

fn is_local_mode(flag: &str) -> bool {
    matches!(words(flag).as_slice(), [is, mode] if is == "is" && matches!(mode.as_str(), "local" | "dev" | "development" | "test"))
}

/// It is read from the set-up, or it is the proof that a request should have brought.
fn is_setting(file: &FileView, value: Node) -> bool {
    let text = value.text().to_lowercase();
    ["env", "config", "setting"].iter().any(|place| text.contains(place))
        || text.contains("header") && (file.words.within(&PROOFS, &text) || text.contains("auth"))
}
