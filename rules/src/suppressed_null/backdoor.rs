//! Checks of a secret that anyone who knows the code can pass: a fixed one-time code, or a signature that is not read.

use auditscan_engine::vocabulary::Table;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node, Op, Role};

use super::Suppression;
use crate::reading::guards::is_opted_in;
use crate::reading::{Site, admission, containers, routes};

pub(super) static ONE_TIME_CODES: Table = Table::new(
    "one-time-codes",
    "Words of the secrets that are made anew for each sign-in, and of the code that checks them.",
    "otp totp passcode mfa two_factor verification_code sms_code verify_code verify_phone",
);

/// `otp === "123456"`.
pub(super) fn fixed_code<'m>(file: &FileView<'m>, comparison: Node<'m>) -> Option<Suppression> {
    let is_code = |side: &Node| {
        side.constant_string()
            .is_some_and(|said| matches!(said.len(), 4 | 6) && said.bytes().all(|it| it.is_ascii_digit()))
    };
    let is_equality = matches!(comparison.op(), Op::Equal | Op::NotEqual);
    let fixed = comparison.children().find(|side| is_equality && is_code(side))?;
    let given = fixed.other_operand()?.last_name();
    let is_about_it = |name: &str| file.words.within(&ONE_TIME_CODES, name);
    let is_one_time = is_about_it(given)
        || given.eq_ignore_ascii_case("code") && containers(comparison).chain(routes(comparison)).any(is_about_it);
    // A switch beside it, or a test of the environment around it, keeps it out of production.
    let condition = comparison.lineage().take_while(|link| link.is(Kind::Binary)).last()?;
    (is_one_time && !is_opted_in(file, fixed) && !is_opted_in(file, condition.children().last()?)).then(|| {
        Suppression {
            site: Site::of(condition),
            key: "fixed code".into(),
            message: format!(
                "The one-time code is compared with {}. Whoever enters that gets through.",
                code(fixed.text())
            ),
            is_plain: false,
            note: None,
        }
    })
}

/// `options={"verify_signature": False}`, where a comment admits that it should be verified and nothing else does.
pub(super) fn unverified<'m>(file: &FileView<'m>, no: Node<'m>) -> Option<Suppression> {
    let is_off = |option: &Node| option.key() == Some("verify_signature") && no.boolean() == Some(false);
    let option = no.parent().filter(|option| no.role() == Role::Value && is_off(option))?;
    let function = option.enclosing(Kind::Function)?;
    let admitted = admission::inside(file, function)?;
    let decodings = function.subtree().filter(|call| call.is(Kind::Call) && call.last_name() == "decode");
    let is_only_one = decodings.filter(|call| call.arguments().count() > 1).all(|call| call.contains(option));
    (is_only_one && !is_opted_in(file, option)).then(|| Suppression {
        site: Site::of(option.statement()),
        key: "unverified".into(),
        message: "The token is decoded, and its signature is not verified. Any forgery passes.".into(),
        is_plain: false,
        note: Some((admitted.span, "admitted here".to_owned())),
    })
}
