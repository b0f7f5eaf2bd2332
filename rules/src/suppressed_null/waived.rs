//! Checks that can refuse malformed input, and admit that they skip the examination itself.

use auditscan_engine::vocabulary::Table;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node, Role};

use super::Suppression;
use crate::reading::promise::first_effect;
use crate::reading::success::{self, Success, endings};
use crate::reading::{Site, admission, extent};

pub(super) static WAIVERS: Table = Table::new(
    "waivers",
    "Words by which an admission says that a yes is given without looking.",
    "return_true returning_true allow_all allow_any allow_everything allow_through accept_all accept_any always_allow always_pass \
     now_allow now_we_allow now_accept always_valid always_succeed assume_valid assume_all",
);
pub(super) static PROOFS: Table = Table::new(
    "proofs",
    "Things that cannot be verified by their shape alone.",
    "token signature otp totp mfa captcha jwt api_key credential proof",
);

pub(super) fn examination<'m>(file: &FileView<'m>, function: Node<'m>) -> Option<Suppression> {
    let comments = file.model.comments_in(function.span());
    let admitted = admission::among(file, comments.iter().copied())?;
    let name = function.name()?;
    let is_waived = |ending: &Node<'m>| {
        let beside =
            file.model.comments_above(ending.span().start).iter().chain(file.model.comments_after(ending.span().end));
        beside.clone().any(|&comment| file.words.within(&WAIVERS, file.model.slice(comment)))
            && admission::among(file, beside.copied()).is_some()
            && success::of_statement(file, *ending) == Some(Success::Stated)
    };
    if let Some(ending) = endings(file, function).into_iter().find(is_waived) {
        return Some(Suppression {
            site: Site::of(ending),
            key: "waived".into(),
            message: format!(
                "{} says yes here without the examination that its comment describes. Whatever it is meant to catch gets through.",
                code(name)
            ),
            is_plain: false,
            note: admission::attached(file, ending).map(|found| (found.span, "admitted here".to_owned())),
        });
    }
    // Comparing with a secret is a real, if modest, verification.
    let consults = |node: Node| {
        matches!(node.last_name(), "includes" | "contains" | "has") && node.arguments().any(|it| !it.is(Kind::Text))
            || node.is(Kind::Binary)
                && node.op().is_comparison()
                && node.children().all(|side| !matches!(side.kind(), Kind::Number | Kind::Text | Kind::Null))
    };
    let body = function.child(Role::Body)?;
    let asks_nothing = admitted.is_plain
        && file.words.ends(&PROOFS, name)
        && function.parameters().next().is_some()
        && first_effect(file, body).is_none()
        && !body.subtree().any(consults);
    let says_yes = |part: Node| part.op().is_comparison() || part.boolean() == Some(true) || part.is(Kind::Record);
    // A comparison with a fixed code is a fault of another kind.
    let has_fixed_code = body.subtree().any(|test| test.op().is_comparison() && test.children().any(is_code));
    let is_shallow =
        asks_nothing && !has_fixed_code && function.results().iter().any(|result| result.subtree().any(says_yes));
    let looks = body.subtree().any(|node| node.is(Kind::If) || node.op().is_comparison());
    let fault = if looks {
        "looks only at the shape of what it is given. Any forgery of the right shape passes"
    } else {
        "does not look at what it is given. Any forgery passes"
    };
    is_shallow.then(|| Suppression {
        site: Site::new(function, extent(function)),
        key: "waived".into(),
        message: format!("{} {fault}.", code(name)),
        is_plain: false,
        note: Some((admitted.span, "admitted here".to_owned())),
    })
}

fn is_code(text: Node) -> bool {
    text.constant_string().is_some_and(|said| said.len() > 3 && said.bytes().all(|byte| byte.is_ascii_digit()))
}
