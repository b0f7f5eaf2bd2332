//! Checks that do their examinations, and then say yes whatever those found.

use auditscan_engine::outputs::words::VERDICT;
use auditscan_engine::vocabulary::Table;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node};

use super::Suppression;
use crate::reading::{Site, reads};

pub(super) static COMPLAINTS: Table = Table::new(
    "complaints",
    "Names of lists that a check fills with what is wrong.",
    "error violation problem failure",
);

/// `return { valid: true, errors }`, as the only answer of a function that fills `errors` and never looks at them.
pub(super) fn complaints<'m>(file: &FileView<'m>, function: Node<'m>) -> Option<Suppression> {
    let [answer] = function.results()[..] else { return None };
    let is_verdict = |key: &str| file.words.ends(&VERDICT, key) && !matches!(key, "success" | "ok");
    let (verdict, _) = answer.entries().find(|&(key, said)| is_verdict(key) && said.boolean() == Some(true))?;
    let (_, list) = answer.entries().find(|&(key, list)| file.words.is(&COMPLAINTS, key) && list.is(Kind::Name))?;
    let is_filled = file.locals.bindings(list).iter().any(|binding| binding.site.is(Kind::Call));
    (is_filled && reads(file, list) == [list]).then(|| Suppression {
        site: Site::of(answer),
        key: "cannot fail".into(),
        message: format!(
            "{} is always true, whatever {} holds. A caller that goes by it accepts what the check found wrong.",
            code(verdict),
            code(list.text())
        ),
        is_plain: true,
        note: None,
    })
}
