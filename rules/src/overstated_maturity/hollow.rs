//! Code that a comment admits to be empty, and that ends as if it had worked: in silence, with a log line or with a result.

use auditscan_engine::locals::Binding;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node, Role, Span};

use super::Overstatement;
use super::excuse::may_do_nothing;
use crate::reading::admission::{self, MARKERS};
use crate::reading::calls::{is_log, is_notice, is_print, is_sleep};
use crate::reading::confession::confesses;
use crate::reading::guards::is_opted_in;
use crate::reading::promise::{hints_at_check, is_timer, may_be_work, names_action, promises_check};
use crate::reading::success::{self, CAVEATS, Success, endings};
use crate::reading::{Site, extent};

const LARGEST_STUB: u32 = 600;

pub(super) fn action<'m>(file: &FileView<'m>, function: Node<'m>) -> Option<Overstatement> {
    let body = function.child(Role::Body).filter(|body| body.size() < LARGEST_STUB)?;
    let comments = file.model.comments_in(function.span()).iter().copied();
    let is_frank = |&comment: &Span| confesses(file, comment) || file.words.starts(&MARKERS, file.model.slice(comment));
    let admitted = admission::among(file, comments.filter(is_frank))?;
    let name = function.name().filter(|_| !promises_check(file, function) && !hints_at_check(file, function))?;
    let is_hollow = !body.statements().last().is_some_and(|last| last.is(Kind::Throw))
        && !body.subtree().any(|node| may_be_work(file, node) && !is_bookkeeping(node))
        && !may_do_nothing(file, function);
    (is_hollow && ends_well(file, function, name, admitted.span)).then(|| Overstatement {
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

fn ends_well<'m>(file: &FileView<'m>, function: Node<'m>, name: &str, comment: Span) -> bool {
    let is_action = names_action(file, function);
    let is_heard = |call: &Node<'m>| {
        (is_log(file, *call) || is_print(*call) || is_notice(file, *call))
            && !call.lineage().any(|link| link.is(Kind::Catch))
    };
    let mut texts = function.subtree().filter(is_heard).flat_map(Node::subtree).filter_map(Node::string);
    let is_frank = texts.clone().any(|said| file.words.within(&CAVEATS, said));
    let pretends = !is_frank && function.subtree().any(|call| is_heard(&call) || is_sleep(call) || is_timer(call));
    let Some(ending) = ending_after(file, function, comment) else {
        // "Opening the help..." claims nothing yet.
        return pretends && (is_action || name.starts_with("handle") && !texts.any(|said| said.ends_with("...")));
    };
    !is_opted_in(file, ending)
        && match success::of_statement(file, ending) {
            Some(Success::Stated) => is_action || pretends && !function.subtree().any(|it| it.is(Kind::Loop)),
            Some(Success::Silent) => !is_frank,
            None => is_action && hands_out_result(file, ending, comment),
        }
}

/// Where the code below the comment returns or answers, unless it turns off into a branch.
fn ending_after<'m>(file: &FileView<'m>, function: Node<'m>, comment: Span) -> Option<Node<'m>> {
    let is_branch = |block: Node<'m>| {
        block.is(Kind::Block)
            && !block.span().contains(comment)
            && block.parent().is_some_and(|holder| holder != function && !holder.is(Kind::Try))
    };
    endings(file, function).into_iter().find(|&ending| {
        ending.span().end > comment.start && !ending.parent().is_some_and(is_branch) && !is_notice(file, ending)
    })
}

/// It moves to another screen, or notes that the work is done.
fn is_bookkeeping(effect: Node) -> bool {
    effect.is(Kind::Assign) && effect.value().is_some_and(|value| value.boolean() == Some(true))
        || matches!(effect.segments().as_slice(), ["router", ..] | ["navigate"])
}

/// A record, an id or its own input, as if it had been stored. Nothing, `false` and an empty list claim nothing.
fn hands_out_result<'m>(file: &FileView<'m>, ending: Node<'m>, comment: Span) -> bool {
    // The work was done above the comment, which is about something more.
    let is_worked_out = |binding: &Binding| {
        binding.site.span().end < comment.start && binding.value.is_some_and(|value| value.is(Kind::Call))
    };
    success::answer_of(ending).is_some_and(|answer| {
        !file.locals.bindings(answer).iter().any(is_worked_out)
            && answer.subtree().any(|part| part.is(Kind::Name) && part.text() != "None" || part.is(Kind::Record))
            && !success::has_caveat(file, answer)
            && !success::is_refusal(answer)
    })
}
