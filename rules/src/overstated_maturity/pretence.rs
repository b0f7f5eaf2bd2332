//! A confessed sleep inside a larger function, and then the word that the work succeeded.

use auditscan_engine::locals::Binding;
use auditscan_engine::vocabulary::Table;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node};

use super::Overstatement;
use super::excuse::TELEMETRY;
use crate::reading::Site;
use crate::reading::admission::{self, Admission};
use crate::reading::calls::{is_awaited, is_log};
use crate::reading::guards::is_opted_in;
use crate::reading::promise::{is_effect, promises_check};
use crate::reading::success::{self, Success, says_success};

pub(super) static PACING: Table = Table::new(
    "pacing-words",
    "Words by which a comment says that a sleep is there only for how the screen feels.",
    "ux for_consistency visual_feedback smooth smoother",
);

pub(super) fn sleep<'m>(file: &FileView<'m>, sleep: Node<'m>) -> Option<Overstatement> {
    /// How many statements after the sleep the announcement may come.
    const REACH: usize = 5;
    // A script sleeps inside the function that it gives to `new Promise`.
    let is_executor =
        |inner: &Node| inner.name().is_none() && inner.parent().is_some_and(|it| it.last_name() == "Promise");
    let sleep = sleep.named_function().and(sleep.enclosing(Kind::Function)).filter(is_executor).unwrap_or(sleep);
    let statement = sleep.lineage().find(|link| link.parent_is(Kind::Block))?;
    let admitted: Admission = admission::attached(file, statement).filter(|found| found.is_plain)?;
    let block = statement
        .parent()
        .filter(|_| !statement.named_function().is_some_and(|function| promises_check(file, function)))?;
    let step = block.parent().filter(|parent| parent.is(Kind::Loop)).unwrap_or(statement);
    let is_display = |effect: Node| {
        effect.segments().iter().any(|part| {
            part.starts_with("set") && *part != "setItem"
                || part.to_lowercase().contains("progress")
                || file.words.within(&TELEMETRY, part)
        })
    };
    let is_idle = |code: Node<'m>| code.subtree().filter(|&node| is_effect(file, node)).all(is_display);
    let tells = |later: &Node<'m>| {
        success::of_statement(file, *later) == Some(Success::Stated)
            || later.is(Kind::Assign)
                && later.name().is_some_and(|name| name.eq_ignore_ascii_case("status"))
                && later.value().is_some_and(|status| says_success(file, status.last_name()))
            || later.is(Kind::Call) && !is_log(file, *later) && announces(file, *later)
            || stores_success(file, *later)
            || later.is(Kind::Call) && later.last_name() == "onSuccess" && later.arguments().next().is_none()
    };
    let announcement = step.later_siblings().take(REACH).find(tells)?;
    let between = step.later_siblings().take_while(|later| *later != announcement);
    let before = statement.earlier_siblings().filter(|earlier| !earlier.is(Kind::If) && !earlier.is(Kind::Assign));
    // It reports what a real call gave, and the sleep only paces the screen.
    let is_fetched = |name: Node<'m>| {
        let value = file.locals.resolved(name);
        name.is(Kind::Name) && is_awaited(value) && is_effect(file, value)
    };
    let is_worked_out = |name: Node<'m>| {
        let in_loop = |binding: &Binding| binding.site.id() > step.id() && binding.site.enclosing(Kind::Loop).is_some();
        name.is(Kind::Name) && file.locals.bindings(name).iter().any(in_loop)
    };
    let is_earned = announcement.subtree().any(|part| is_fetched(part) || is_worked_out(part))
        || file.words.within(&PACING, file.model.slice(admitted.span));
    (between.chain(before).chain([step]).all(is_idle) && !is_earned && !is_opted_in(file, statement)).then(|| {
        Overstatement {
            site: Site::new(statement, statement.span().union(announcement.span())),
            key: "does nothing".into(),
            message: format!(
                "A sleep stands in for the work, and then {} reports success. The user believes that it was done.",
                code(announcement.text())
            ),
            is_plain: true,
            evidence: Some(admitted.span),
        }
    })
}

/// `table.update({ status: "sent" })`.
fn stores_success(file: &FileView, statement: Node) -> bool {
    let updates = statement.subtree().filter(|call| call.is(Kind::Call) && call.last_name().contains("pdate"));
    let mut statuses = updates.flat_map(Node::arguments).filter_map(|change| change.entry("status")?.constant_string());
    statuses.any(|status| says_success(file, status))
}

/// A text, as it is or through a formatter.
fn message(argument: Node<'_>) -> Option<&str> {
    argument.string().or_else(|| argument.arguments().next()?.string())
}

/// `toast("Saved")`, or `setSubmitted(true)`.
pub(super) fn announces(file: &FileView, call: Node) -> bool {
    success::raises_flag(file, call) || call.arguments().find_map(message).is_some_and(|text| says_success(file, text))
}
