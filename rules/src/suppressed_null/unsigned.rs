//! Checks of a signature that a request escapes by bringing none.

use auditscan_engine::vocabulary::words;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node, Op, Role};

use super::Suppression;
use super::constant::is_guarded;
use crate::reading::guards::exits;
use crate::reading::{Site, success};

/// `if secret and signature: verify or refuse`, with nothing for the request that has no signature.
pub(super) fn passage<'m>(file: &FileView<'m>, test: Node<'m>) -> Option<Suppression> {
    let condition = test.child(Role::Condition).filter(|_| test.child(Role::Else).is_none())?;
    // Where signed requests are answered in the branch, what follows is for the others.
    test.child(Role::Then).filter(|&signed| !exits(signed))?;
    let signature = requirements(condition).into_iter().find_map(present_signature)?;
    let verifies = |call: Node| {
        let verb = words(call.last_name()).into_iter().next().unwrap_or_default();
        call.is(Kind::Call)
            && ["verify", "validate", "compare"].contains(&verb.as_str())
            && call.arguments().any(|argument| argument.text() == signature.text())
    };
    let refuses =
        test.own_subtree().any(|step| step.is(Kind::Throw) || step.is(Kind::Call) && success::is_refusal(step));
    // Any other test of it may be the one that turns an unsigned request away.
    let is_tested_elsewhere = |other: Node<'m>| {
        other.text() == signature.text()
            && !test.contains(other)
            && other.lineage().any(|link| link.role() == Role::Condition)
    };
    let function = test.enclosing(Kind::Function).filter(|&function| !is_guarded(function))?;
    let is_from_request = || file.model.slice(function.span()).to_lowercase().contains("header");
    (test.subtree().any(verifies) && refuses && is_from_request() && !function.subtree().any(is_tested_elsewhere)).then(
        || Suppression {
            site: Site::new(test, condition.span()),
            key: "unsigned".into(),
            message: format!(
                "The signature is verified only when {} is there. A forged request passes by leaving it out.",
                code(signature.text())
            ),
            is_plain: false,
            note: None,
        },
    )
}

/// The parts of a condition that must all hold.
fn requirements(condition: Node<'_>) -> Vec<Node<'_>> {
    let is_joint = |part: &Node| part.op() == Op::And;
    let is_required = |part: &Node| part.ancestors().take_while(|it| condition.contains(*it)).all(|it| is_joint(&it));
    condition.subtree().filter(|part| !is_joint(part) && is_required(part)).collect()
}

/// `signature`, or `signature != ""`.
fn present_signature(requirement: Node<'_>) -> Option<Node<'_>> {
    let is_nothing = |side: &Node| side.is(Kind::Null) || side.string() == Some("");
    let tested = match requirement.op() {
        Op::NotEqual => requirement.children().find(is_nothing)?.other_operand()?,
        _ => requirement,
    };
    let is_signature = |word: &str| matches!(word, "signature" | "sig");
    (tested.is(Kind::Name) && words(tested.text()).iter().any(|word| is_signature(word))).then_some(tested)
}
