//! Health reports that ask a component how it is, and call the whole well whatever it answers.

use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node, Role};

use super::Suppression;
use super::constant::{COMPONENTS, says_well};
use crate::reading::success::{CAVEATS, endings};
use crate::reading::{Site, reads};

/// `{"status": "healthy", "database": db_status}`, as the only answer, where `db_status` can tell of a failure.
pub(super) fn status<'m>(file: &FileView<'m>, function: Node<'m>) -> Option<Suppression> {
    let [answer] = endings(file, function)[..] else { return None };
    let report = answer.subtree().find(|record| record.entry("status").is_some_and(says_well))?;
    let claim = report.entry("status")?.parent()?;
    let is_trouble = |said: &str| {
        file.words.within(&CAVEATS, said) || ["unhealthy", "disconnected", "down"].iter().any(|it| said.starts_with(it))
    };
    let can_fail = |state: Node<'m>| {
        let mut values = file.locals.bindings(state).iter().filter_map(|binding| binding.value);
        values.any(|value| value.subtree().filter_map(Node::string).any(is_trouble))
            && reads(file, state).iter().all(|read| report.contains(*read))
    };
    let mut fields = report.subtree().flat_map(Node::entries);
    let (part, _) =
        fields.find(|&(key, state)| file.words.within(&COMPONENTS, key) && state.is(Kind::Name) && can_fail(state))?;
    let is_liveness = function.text().to_lowercase().contains("liveness");
    let may_refuse = function.child(Role::Body)?.subtree().any(|node| node.is(Kind::Throw));
    (!is_liveness && !may_refuse).then(|| Suppression {
        site: Site::of(report),
        key: "ignored component".into(),
        message: format!(
            "The health report says {} even when {} has failed. A monitor that goes by it will miss the outage.",
            code(claim.text()),
            code(part)
        ),
        is_plain: false,
        note: None,
    })
}
