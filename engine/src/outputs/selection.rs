//! Functions that only pick from, or reorder, records that exist already. They have no result of their own.

use auditscan_grammars::{Kind, Node, Role};

use super::shape::named_type;

pub(super) fn only_selects(function: Node, body: Node, results: &[Node]) -> bool {
    filters_own_field(function, results) || returns_given_items(function, body)
}

fn filters_own_field(function: Node, results: &[Node]) -> bool {
    let is_filter = |result: &Node| {
        let mut sources = result.children().filter(|part| part.is(Kind::Loop)).filter_map(Node::value);
        result.is(Kind::Comprehension)
            && result.child(Role::Body).is_some_and(|item| item.is(Kind::Name))
            && sources.any(|source| source.is(Kind::Field) && source.chain_root().text() == "self")
    };
    !results.is_empty()
        && results.iter().all(is_filter)
        && function.decorators().any(|decorator| decorator.text().trim_end().ends_with("property"))
}

/// A list of one type comes in and goes out, and no item is built or changed in between.
fn returns_given_items(function: Node, body: Node) -> bool {
    let item_of = |holder: Node| {
        let written = holder.child(Role::Type)?;
        let lists = ["[]", "&[", "Vec<", "Array<", "list[", "List[", "Sequence[", "Iterable["];
        lists.iter().any(|list| written.text().contains(list)).then(|| named_type(written))?
    };
    let Some(item) = item_of(function) else { return false };
    let makes = |node: Node| match node.kind() {
        Kind::Record => node.entries().next().is_some() || node.children().any(|part| part.is(Kind::Spread)),
        Kind::Call => {
            let is_item = node.role() == Role::Body && node.parent_is(Kind::Comprehension);
            is_item
                || node.segments().contains(&item.as_str())
                || matches!(node.last_name(), "replace" | "_replace" | "model_copy" | "assign")
        }
        Kind::Assign => node.children_as(Role::Target).any(|target| target.is(Kind::Field)),
        _ => false,
    };
    function.children_as(Role::Param).any(|parameter| item_of(parameter).as_ref() == Some(&item))
        && !body.subtree().any(makes)
}
