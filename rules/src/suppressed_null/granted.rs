//! A yes that is written out beside a comment which admits that nothing was examined.

use auditscan_engine::outputs::words::VERDICT;
use auditscan_engine::vocabulary::Table;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node, Role, Span};

use super::Suppression;
use super::constant::{COMPONENTS, says_well};
use super::waived::{PROOFS, WAIVERS};
use crate::reading::confession::{confesses, statement_below};
use crate::reading::guards::is_opted_in;
use crate::reading::promise::{is_effect, names_action};
use crate::reading::{Site, admission, extent, success};

pub(super) static GOOD_STATES: Table = Table::new(
    "good-states",
    "Last words of further fields whose yes means that something was examined and found good.",
    "healthy available safe clean online reachable secure intact",
);

pub(super) static GUARDS: Table = Table::new(
    "guard-words",
    "Words of middleware that is there to turn some requests away.",
    "auth authenticate authorize require permission role admin csrf rate_limit",
);
const LARGEST_OPEN_GUARD: u32 = 80;

/// `passed: true, // would check the limits`.
pub(super) fn verdict<'m>(file: &FileView<'m>, yes: Node<'m>) -> Option<Suppression> {
    let holder =
        yes.parent().filter(|it| yes.role() == Role::Value && matches!(it.kind(), Kind::Pair | Kind::Assign))?;
    let is_well = says_well(yes);
    if !is_well && yes.boolean() != Some(true) {
        return None;
    }
    let beside = file.model.comments_after(holder.span().end);
    let comments = beside.iter().chain(file.model.comments_above(holder.span().start)).copied();
    let admitted = admission::among(file, comments)
        .filter(|found| found.is_plain && holder.enclosing(Kind::Function).is_some())?;
    let name = holder.key().or_else(|| holder.name()).filter(|name| *name != "success" && !name.ends_with("ok"))?;
    let is_start = holder.name_node().is_some_and(|it| it.is(Kind::Name) && file.locals.bindings(it).len() > 1);
    let is_of_part = file.words.within(&COMPONENTS, name) || name.to_lowercase().ends_with("_status");
    let is_verdict = if is_well {
        is_of_part
    } else {
        is_of_part && name.ends_with("status")
            || [&VERDICT, &GOOD_STATES].iter().any(|table| file.words.ends(table, name))
    };
    (is_verdict && !is_start && !is_opted_in(file, holder)).then(|| Suppression {
        site: Site::of(holder),
        key: format!("granted {name}"),
        message: format!(
            "{} is set to {} here, and a comment admits that nothing is examined. Its reader believes that it was.",
            code(name),
            code(yes.text())
        ),
        is_plain: false,
        note: Some((admitted.span, "admitted here".to_owned())),
    })
}

/// "For now, allow all requests", over the code that does.
pub(super) fn passage<'m>(file: &FileView<'m>, comment: Span) -> Option<Suppression> {
    let said = file.model.slice(comment);
    ["llow", "ccept", "true", "True", "lways"].iter().find(|mark| said.contains(**mark))?;
    let below = statement_below(file, comment).filter(|_| file.words.within(&WAIVERS, said))?;
    let paragraph = file.model.comments_above(below.span().start);
    let admitted = admission::among(file, paragraph.iter().copied())
        .filter(|it| it.is_plain || paragraph.iter().any(|&comment| confesses(file, comment)))?;
    let answer = success::answer_of(below)?;
    // An action's `true` claims work, which is for the rule on maturity.
    let acts = below.named_function().is_some_and(|function| names_action(file, function));
    let lets_through = answer.boolean() == Some(true) && !acts || passes_on(answer);
    (lets_through && !is_opted_in(file, below) && !crate::fakery::is_workshop(file, below)).then(|| Suppression {
        site: Site::new(below, admitted.span.union(below.span())),
        key: "waived".into(),
        message: format!(
            "{} lets everything through, without the examination that a comment describes.",
            code(below.text())
        ),
        is_plain: false,
        note: None,
    })
}

/// A middleware that is named as a guard, admits to being a placeholder, and only passes the request on.
pub(super) fn open_guard<'m>(file: &FileView<'m>, onward: Node<'m>) -> Option<Suppression> {
    let middleware = onward.enclosing(Kind::Function).filter(|_| passes_on(onward))?;
    let guard = middleware.named_function().filter(|guard| guard.size() < LARGEST_OPEN_GUARD)?;
    let name = guard.name().filter(|name| [&PROOFS, &GUARDS].iter().any(|table| file.words.within(table, name)))?;
    let comments = guard.documentation().into_iter().chain(file.model.comments_in(guard.span()).iter().copied());
    let admitted = admission::among(file, comments).filter(|found| found.is_plain)?;
    let decides = |node: Node<'m>| node.is(Kind::If) || node != onward && is_effect(file, node);
    (!middleware.subtree().any(decides)).then(|| Suppression {
        site: Site::new(guard, extent(guard)),
        key: "waived".into(),
        message: format!("{} passes every request on. Whatever it is meant to stop gets through.", code(name)),
        is_plain: false,
        note: Some((admitted.span, "admitted here".to_owned())),
    })
}

fn passes_on(call: Node) -> bool {
    call.is(Kind::Call) && matches!(call.last_name(), "next" | "Next" | "call_next" | "func" | "ServeHTTP")
}
