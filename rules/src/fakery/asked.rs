//! Stand-ins that a user calls up with a control that names them.

use auditscan_engine::FileView;
use auditscan_grammars::{Family, Flags, Kind, Node};

use super::words::OFFERS;

const CLICKS: [&str; 3] = ["onClick", "onPress", "onSelect"];

pub(super) fn is_asked_for<'m>(file: &FileView<'m>, value: Node<'m>) -> bool {
    file.family() == Family::Script
        && (value.ancestors().any(|holder| is_labelled_handler(file, holder))
            || value.named_function().is_some_and(|function| is_loader_on_call(file, function)))
}

/// The `onClick` of `<button>Load sample data</button>`.
fn is_labelled_handler(file: &FileView, attribute: Node) -> bool {
    let Some(control) = attribute.parent().filter(|_| attribute.is(Kind::Pair)).filter(|it| it.is(Kind::Markup)) else {
        return false;
    };
    let last_attribute = control.children().filter(|part| part.is(Kind::Pair)).last().unwrap_or(attribute);
    let label = &control.text()[(last_attribute.span().end - control.span().start) as usize..];
    attribute.key().is_some_and(|key| CLICKS.contains(&key)) && file.words.within(&OFFERS, label)
}

/// `loadDemoData`, which nothing in its file starts but a click.
fn is_loader_on_call<'m>(file: &FileView<'m>, function: Node<'m>) -> bool {
    let Some(name) = function.name().filter(|name| file.words.within(&OFFERS, name)) else { return false };
    let is_click = |holder: Node| match holder.kind() {
        Kind::Pair => holder.key().is_some_and(|key| CLICKS.contains(&key)),
        Kind::Call => holder.arguments().next().and_then(Node::constant_string) == Some("click"),
        _ => false,
    };
    let mut uses =
        file.model.nodes_of(Kind::Name).filter(|used| used.text() == name && Some(*used) != function.name_node());
    !function.has(Flags::PUBLIC) && function.results().is_empty() && uses.all(|used| used.ancestors().any(is_click))
}
