//! The options or the body of a request that is really made.

use auditscan_engine::FileView;
use auditscan_engine::outputs::is_response;
use auditscan_grammars::{Kind, Node, Role};

use super::hop::REQUESTS;
use crate::reading::reads;

/// The record is passed to a request, in place or through a variable that serves nothing else.
pub(super) fn is_request<'m>(file: &FileView<'m>, record: Node<'m>) -> bool {
    let is_sent = |value: Node<'m>| {
        let mut calls = value.lineage().filter(|link| link.role() == Role::Argument).filter_map(Node::parent);
        calls.any(|call| REQUESTS.contains(&call.last_name()) && !is_response(file, call))
    };
    let variable = record.parent().filter(|parent| parent.is(Kind::Assign)).and_then(Node::name_node);
    let uses = variable.map(|variable| reads(file, variable)).unwrap_or_default();
    is_sent(record) || !uses.is_empty() && uses.into_iter().all(is_sent)
}
