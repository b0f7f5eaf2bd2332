//! Code that a comment admits to be empty, and that ends as if it had worked: in silence, with a log line or with an id.

use auditscan_engine::vocabulary::words;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Family, Kind, Node, Role};

use super::Overstatement;
use super::excuse::{is_excused, is_logout};
use crate::reading::admission;
use crate::reading::calls::{is_log, is_notice, is_print, is_sleep};
use crate::reading::confession::CONFESSIONS;
use crate::reading::guards::is_opted_in;
use crate::reading::promise::{
    hints_at_check, hints_at_effect, is_timer, may_be_work, promises_check, promises_effect,
};
use crate::reading::success::{self, CAVEATS, Success, endings};
use crate::reading::{Site, extent};

const LARGEST_STUB: u32 = 600;

pub(super) fn action<'m>(file: &FileView<'m>, function: Node<'m>) -> Option<Overstatement> {
    let comments = file.model.comments_in(function.span()).iter().copied();
    let body = function.child(Role::Body).filter(|body| body.size() < LARGEST_STUB)?;
    let confesses = |comment: &_| file.words.within(&CONFESSIONS, file.model.slice(*comment));
    let admitted = admission::among(file, comments.filter(confesses))?;
    let name = function.name().filter(|_| !promises_check(file, function) && !hints_at_check(file, function))?;
    let refuses = body.statements().last().is_some_and(|last| last.is(Kind::Throw));
    let is_idle = !refuses && !body.subtree().any(|node| may_be_work(file, node) && !is_bookkeeping(node));
    if !is_idle || is_excused(file, function, name) || is_logout(function) {
        return None;
    }
    let is_action = promises_effect(file, function) || hints_at_effect(file, function);
    let says = |call: &Node<'m>| {
        (is_log(file, *call) || is_print(*call) || is_notice(file, *call))
            && !call.lineage().any(|it| it.is(Kind::Catch))
    };
    let is_frank = body
        .subtree()
        .filter(says)
        .any(|call| call.subtree().filter_map(Node::string).any(|said| file.words.within(&CAVEATS, said)));
    let pretends = body.subtree().any(|call| says(&call) || is_sleep(call) || is_timer(call)) && !is_frank;
    let is_next = |ending: &Node<'m>| {
        let is_in_branch = ending.parent().is_some_and(|block| {
            block.is(Kind::Block)
                && !block.span().contains(admitted.span)
                && block.parent() != Some(function)
                && !block.parent_is(Kind::Try)
        });
        ending.span().end > admitted.span.start && !is_in_branch && !is_notice(file, *ending)
    };
    let last = endings(file, function).into_iter().find(is_next);
    let is_static = matches!(file.family(), Family::Go | Family::Rust);
    let ends_well = match last.map(|last| (last, success::of_statement(file, last))) {
        Some((last, _)) if is_opted_in(file, last) => false,
        Some((_, Some(Success::Stated))) => is_action || pretends && !body.subtree().any(|it| it.is(Kind::Loop)),
        Some((_, Some(Success::Silent))) => is_static && words(name).len() > 1 && !is_frank,
        Some((last, None)) => is_action && !name.starts_with('_') && hands_out_receipt(file, last),
        None => pretends && (is_action || name.starts_with("handle")),
    };
    ends_well.then(|| Overstatement {
        site: Site::new(function, extent(function)),
        key: "does nothing".into(),
        message: format!(
            "{} ends as if it had worked, but a comment admits that the work is missing. Its caller cannot tell.",
            code(name)
        ),
        is_plain: false,
        evidence: Some(admitted.span),
    })
}

/// It moves to another screen, or notes that the work is done.
fn is_bookkeeping(effect: Node) -> bool {
    effect.is(Kind::Assign) && effect.value().is_some_and(|value| value.boolean() == Some(true))
        || matches!(effect.segments().as_slice(), ["router", ..] | ["navigate"])
}

/// The id or the address of something that was never made.
fn hands_out_receipt<'m>(file: &FileView<'m>, ending: Node<'m>) -> bool {
    let is_reference = |name: &str| words(name).last().is_some_and(|last| matches!(last.as_str(), "id" | "url"));
    let answer = if ending.is(Kind::Return) { ending.first_child() } else { Some(ending) };
    answer.is_some_and(|answer| {
        let is_new = |value: Node<'m>| matches!(file.locals.resolved(value).kind(), Kind::Text | Kind::Call);
        let mut fields = file.locals.resolved(answer).subtree().flat_map(Node::entries);
        (is_reference(answer.last_name()) && is_new(answer) || fields.any(|(key, it)| is_reference(key) && is_new(it)))
            && !success::has_caveat(file, answer)
    })
}
