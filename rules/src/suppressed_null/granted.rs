//! A yes that is written out beside a comment which admits that nothing was examined.

use auditscan_engine::outputs::words::VERDICT;
use auditscan_engine::vocabulary::Table;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node, Span};

use super::Suppression;
use super::waived::WAIVERS;
use crate::reading::confession::{CONFESSIONS, statement_below};
use crate::reading::guards::is_opted_in;
use crate::reading::{Site, admission};

pub(super) static GOOD_STATES: Table = Table::new(
    "good-states",
    "Last words of further fields whose yes means that something was examined and found good.",
    "healthy available safe clean online reachable secure intact",
);

/// `passed: true, // would check the limits`.
pub(super) fn verdict<'m>(file: &FileView<'m>, yes: Node<'m>) -> Option<Suppression> {
    let holder =
        yes.parent().filter(|it| yes.boolean() == Some(true) && matches!(it.kind(), Kind::Pair | Kind::Assign))?;
    let beside = file.model.comments_after(holder.span().end);
    let comments = beside.iter().chain(file.model.comments_above(holder.span().start)).copied();
    let admitted = admission::among(file, comments)
        .filter(|found| found.is_plain && holder.enclosing(Kind::Function).is_some())?;
    let name = holder.key().or_else(|| holder.name()).filter(|name| *name != "success" && !name.ends_with("ok"))?;
    let is_start = holder.name_node().is_some_and(|it| it.is(Kind::Name) && file.locals.bindings(it).len() > 1);
    let is_verdict = [&VERDICT, &GOOD_STATES].iter().any(|table| file.words.ends(table, name));
    (is_verdict && !is_start && !is_opted_in(file, holder)).then(|| Suppression {
        site: Site::of(holder),
        key: format!("granted {name}"),
        message: format!(
            "{} is always true, and a comment admits that nothing is examined. Its reader takes it for a finding.",
            code(name)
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
    let confesses = |comment: &Span| file.words.within(&CONFESSIONS, file.model.slice(*comment));
    let admitted = admission::among(file, paragraph.iter().copied())
        .filter(|it| it.is_plain || paragraph.iter().any(confesses))?;
    let answer = if below.is(Kind::Return) { below.first_child()? } else { below };
    let lets_through = answer.boolean() == Some(true)
        || answer.is(Kind::Call) && matches!(answer.last_name(), "next" | "Next" | "call_next" | "func" | "ServeHTTP");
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
