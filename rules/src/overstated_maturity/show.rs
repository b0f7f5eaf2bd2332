//! A screen's handlers that only wait and change the screen, and then tell the user that the work was done.

use auditscan_engine::vocabulary::words;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Family, Kind, Node, Role};

use super::Overstatement;
use crate::reading::calls::{is_notice, is_sleep, sets_ui_state};
use crate::reading::guards::is_opted_in;
use crate::reading::promise::{is_effect, promises_effect};
use crate::reading::success::{self, Success};
use crate::reading::{Site, admission, extent};

const LARGEST_HANDLER: u32 = 400;
/// Calls by which a handler stays on the screen, or checks its form.
const ON_SCREEN: [&str; 5] = ["navigate", "reset", "resetForm", "onClose", "setTimeout"];

pub(super) fn handler<'m>(file: &FileView<'m>, function: Node<'m>) -> Option<Overstatement> {
    let is_candidate = file.family() == Family::Script && function.size() < LARGEST_HANDLER;
    let name = function.name().filter(|name| is_candidate && (name.starts_with("handle") || *name == "onSubmit"))?;
    let body = function.child(Role::Body)?;
    let calls = || body.subtree().filter(|node| node.is(Kind::Call));
    let is_promised = promises_effect(file, function)
        || words(name).get(1).is_some_and(|verb| verb == "place")
        || name.ends_with("Submit");
    calls().find(|call| is_promised && (is_sleep(*call) || call.last_name() == "setTimeout"))?;
    let tells = |call: &Node<'m>| {
        success::raises_flag(file, *call)
            || is_notice(file, *call) && success::of_statement(file, *call) == Some(Success::Stated)
    };
    let told = calls().find(tells).filter(|&told| !is_opted_in(file, told))?;
    let is_idle = body.subtree().filter(|&node| is_effect(file, node)).all(|effect| stays_on_screen(file, effect));
    let admitted = admission::inside(file, function).filter(|found| found.is_plain);
    is_idle.then(|| Overstatement {
        site: Site::new(function, extent(function)),
        key: "does nothing".into(),
        message: format!(
            "{} only waits and changes the screen, and {} tells the user that the work was done.",
            code(name),
            code(told.text())
        ),
        is_plain: admitted.is_some(),
        evidence: admitted.map(|found| found.span),
    })
}

/// A state that is given data may be all the storage that the screen is meant to have, so only flags and blanks count.
fn stays_on_screen(file: &FileView, effect: Node) -> bool {
    let is_blank = |given: Node| {
        let is_initial = given.is(Kind::Name) && given.text().to_lowercase().starts_with("initial");
        is_initial || given.subtree().all(|part| !part.is(Kind::Name) || part.role() == Role::Key)
    };
    let name = effect.last_name();
    effect.is(Kind::Call)
        && (sets_ui_state(file, effect) && (effect.arguments().all(is_blank) || name.contains("Error"))
            || ON_SCREEN.contains(&name)
            || name.starts_with("validate")
            || effect.segments().first() == Some(&"router"))
}
