//! An examination that fails, and answers that nothing is wrong.

use auditscan_engine::vocabulary::Table;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node, Role};

use super::Suppression;
use super::policy::{is_limiter, is_tolerated};
use crate::reading::Site;
use crate::reading::guards::is_opted_in;
use crate::reading::promise::first_effect;
use crate::reading::success::has_caveat;

pub(super) static CLEARANCES: Table =
    Table::new("clearances", "Last words of fields whose yes says that no danger was found.", "safe clean appropriate");
pub(super) static DANGERS: Table = Table::new(
    "dangers",
    "Last words of fields whose no says that no danger was found.",
    "flagged suspicious fraud fraudulent spam toxic malicious infected phishing scam anomaly anomalous pii \
     sanctioned blacklisted violation threat",
);

/// Go's `if err != nil { … }`.
pub(super) fn after_returned_error<'m>(file: &FileView<'m>, test: Node<'m>) -> Option<Suppression> {
    test.children_as(Role::Condition).find(|condition| condition.text() == "err != nil")?;
    let handler = test.child(Role::Then)?;
    handler.statements().pop()?.children().last().filter(|error| error.is(Kind::Null))?;
    after_error(file, handler)
}

pub(super) fn after_error<'m>(file: &FileView<'m>, handler: Node<'m>) -> Option<Suppression> {
    let answer = handler.statements().pop().filter(|last| last.is(Kind::Return))?;
    let record = file.locals.resolved(answer.first_child()?);
    let record = if record.is(Kind::Unary) { record.first_child()? } else { record };
    let clears = |&(key, said): &(&str, Node)| {
        said.boolean().is_some_and(|yes| file.words.ends(if yes { &CLEARANCES } else { &DANGERS }, key))
    };
    let (key, said) = record.entries().find(clears)?;
    let is_told = has_caveat(file, record) || record.entry("success").and_then(Node::boolean) == Some(false);
    let is_meant = is_tolerated(file, handler) || is_limiter(file, handler) || is_opted_in(file, answer);
    (!is_told && !is_meant && first_effect(file, answer).is_none()).then(|| Suppression {
        site: Site::of(answer),
        key: "error as success".into(),
        message: format!(
            "When the examination fails, the caller gets {} for {}. What was never examined looks harmless.",
            code(said.text()),
            code(key)
        ),
        is_plain: false,
        note: None,
    })
}
