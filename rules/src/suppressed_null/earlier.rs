//! Work that was done before a failure, which the success may be about.

use auditscan_engine::FileView;
use auditscan_engine::locals::Bound;
use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Kind, Node, Op, Role};

use super::unread::READS;
use crate::reading::calls::is_awaited;
use crate::reading::guards::{Guard, Setback, guards, setback_of};
use crate::reading::promise::{EFFECTS, is_effect};
use crate::reading::success;

const WRITES: [&str; 6] = ["create", "insert", "save", "patch", "upsert", "update"];

/// The code whose failure a handler answers.
pub(super) fn attempted(handler: Node<'_>) -> Option<Node<'_>> {
    let construct = handler.parent()?;
    match construct.kind() {
        Kind::Try => construct.child(Role::Body),
        Kind::Switch => construct.child(Role::Value),
        Kind::If => construct.previous_sibling(),
        _ => None,
    }
}

/// An earlier step's error is reported, so this one is tried only once that has worked.
pub(super) fn is_second_step<'m>(file: &FileView<'m>, handler: Node<'m>) -> bool {
    let is_checked = |guard: Guard<'m>| {
        guard.is_passed && setback_of(file, Guard { holds: true, is_passed: false, ..guard }) == Some(Setback::Error)
    };
    // An awaited call whose result is dropped can only fail by throwing. The nearest statement is the failed step.
    let is_step = |step: Node<'m>| is_awaited(step) && is_effect(file, step);
    let tested = handler.parent().filter(|test| test.is(Kind::If));
    // What is announced was stored before the attempt, which only adds to it.
    let stores = |step: Node<'m>| step.is(Kind::Call) && file.words.starts(&EFFECTS, step.last_name());
    let attempt = handler.parent().filter(|attempt| attempt.is(Kind::Try));
    guards(handler).into_iter().any(is_checked)
        || attempt.is_some_and(|attempt| attempt.earlier_siblings().any(stores))
        || tested.is_some_and(|test| test.earlier_siblings().skip(1).any(is_step))
}

/// Its function has waited for other work before the attempt, and the success may be about that.
pub(super) fn follows_work<'m>(file: &FileView<'m>, handler: Node<'m>) -> bool {
    let Some(attempt) = handler.parent().filter(|attempt| attempt.is(Kind::Try)) else { return false };
    let is_work =
        |call: Node<'m>| is_awaited(call) && is_effect(file, call) && !file.words.starts(&READS, call.last_name());
    attempt.lineage().flat_map(Node::earlier_siblings).flat_map(Node::own_subtree).any(is_work)
        || attempt.ancestors().any(|holder| holder.key() == Some("onSuccess"))
}

/// An earlier statement of its function has stored something, and the success may be about that.
pub(super) fn follows_write(branch: Node) -> bool {
    let construct = branch.parent().unwrap_or(branch);
    let attempt = attempted(branch);
    let writes = |call: Node| {
        call.is(Kind::Call)
            && (call.receiver().is_some() || is_awaited(call))
            && words(call.last_name()).iter().any(|word| WRITES.contains(&word.as_str()))
            && !call.last_name().ends_with("Client")
    };
    construct.earlier_siblings().filter(|&earlier| Some(earlier) != attempt).flat_map(Node::own_subtree).any(writes)
}

/// Its payload was worked out before the failure, so only some extra is lacking.
pub(super) fn hands_on_real_data<'m>(file: &FileView<'m>, handler: Node<'m>, answer: Node<'m>) -> bool {
    let is_earlier = |name: Node<'m>| {
        let binding = file.locals.bindings(name).first().filter(|binding| binding.how != Bound::Parameter);
        binding.is_some_and(|binding| binding.scope.is(Kind::Function) && binding.name.id() < handler.id())
    };
    let envelope = answer.subtree().find(|part| part.is(Kind::Record));
    envelope.into_iter().flat_map(Node::entries).any(|(_, value)| {
        let source = value.child(Role::Condition).unwrap_or(value).chain_root();
        source.is(Kind::Name) && is_earlier(source)
    })
}

/// The promised work is done already, and what failed is only a later reading of it.
pub(super) fn is_afterthought<'m>(file: &FileView<'m>, handler: Node<'m>, success: Node<'m>) -> bool {
    let Some(construct) = handler.parent() else { return false };
    let is_reading = |call: Node| {
        ["get", "find", "fetch", "load", "read"].iter().any(|verb| call.last_name().to_lowercase().starts_with(verb))
    };
    let is_work = |node: Node| node.is(Kind::Call) && file.words.starts(&EFFECTS, node.last_name());
    // What an earlier call gave is handed over, so the answer is a real if partial one.
    let is_earned = |value: Node<'m>| {
        let fetched = file.locals.bindings(value).first().filter(|binding| binding.name.id() < construct.id());
        value.is(Kind::Name)
            && fetched
                .and_then(|binding| binding.value)
                .is_some_and(|call| call.is(Kind::Call) && is_reading(call) && is_effect(file, call))
    };
    let matched =
        construct.ancestors().filter(|outer| outer.is(Kind::Switch)).filter_map(|outer| outer.child(Role::Value));
    attempted(handler).is_some_and(|attempt| {
        attempt.subtree().any(|node| node.is(Kind::Call) && is_reading(node)) && !attempt.subtree().any(is_work)
    }) && (construct.statement().earlier_siblings().chain(matched).flat_map(Node::subtree).any(is_work)
        || success.subtree().flat_map(Node::entries).any(|(_, value)| is_earned(value)))
}

/// It lies in the branch that is taken once the main work has succeeded.
pub(super) fn follows_success<'m>(file: &FileView<'m>, handler: Node<'m>) -> bool {
    let confirms = |test: Node| {
        test.op() == Op::Equal
            && test.children().filter_map(Node::constant_string).any(|state| success::says_success(file, state))
    };
    guards(handler).iter().any(|guard| guard.holds && guard.condition.subtree().any(confirms))
}
