//! Errors that a further call in the same chain answers with success.

use auditscan_engine::outputs::words::VERDICT;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node, Role};

use super::Suppression;
use super::policy::{is_tolerated, takes_telemetry};
use super::turned::{error, false_success};
use crate::reading::Site;
use crate::reading::promise::{ALARMS, CHECKS, promises_effect};
use crate::reading::success::{self, Success};

/// `verify(x).unwrap_or(true)`, and `.catch(() => true)`.
pub(super) fn call<'m>(file: &FileView<'m>, call: Node<'m>) -> Option<Suppression> {
    let argument = call.arguments().next()?;
    match call.last_name() {
        "catch" if argument.child(Role::Body)?.is(Kind::Block) => error(file, argument),
        "catch" if argument.child(Role::Body)?.is(Kind::Record) => rejection(file, call, argument.child(Role::Body)?),
        "catch" | "unwrap_or" | "unwrap_or_else" => {
            let answer = argument.child(Role::Body).unwrap_or(argument);
            let mut links = std::iter::successors(call.receiver(), |link| link.receiver());
            let checked = links.find(|&link| !takes_verdict(file, link)).filter(|checked| checked.is(Kind::Call))?;
            let is_check =
                file.words.starts(&CHECKS, checked.last_name()) && !file.words.within(&ALARMS, checked.last_name());
            (answer.boolean() == Some(true) && is_check && !is_tolerated(file, call.statement())).then(|| Suppression {
                site: Site::of(call),
                key: "error as success".into(),
                message: format!(
                    "When {} fails, its answer is taken to be yes. A check that could not run passes.",
                    code(checked.last_name())
                ),
                is_plain: file.model.comments_above(call.statement().span().start).is_empty(),
                note: None,
            })
        }
        _ => None,
    }
}

/// `return mail.send(to).catch(() => ({ ok: true }))`, in a function that is named for that work.
fn rejection<'m>(file: &FileView<'m>, call: Node<'m>, answer: Node<'m>) -> Option<Suppression> {
    let function = call.enclosing(Kind::Function).filter(|function| function.results().contains(&call))?;
    let is_false = success::of_value(file, answer) == Some(Success::Stated) && promises_effect(file, function);
    (is_false && !is_tolerated(file, call.statement()) && !takes_telemetry(file, call)).then(|| Suppression {
        site: Site::of(answer),
        key: "error as success".into(),
        message: false_success("the caller gets", answer),
        is_plain: true,
        note: None,
    })
}

/// `.map(|reply| reply.valid)`, which keeps a check's yes a yes.
fn takes_verdict(file: &FileView, call: Node) -> bool {
    let taken = call.arguments().next().and_then(|closure| closure.child(Role::Body));
    call.last_name() == "map" && taken.is_some_and(|it| it.is(Kind::Field) && file.words.ends(&VERDICT, it.last_name()))
}
