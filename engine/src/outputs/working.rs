//! How much of its working a function puts into its result.

use auditscan_grammars::{Flags, Kind, Node, Role};
use rustc_hash::FxHashSet;

use super::words::HANDLES;
use crate::FileView;
use crate::locals::is_receiver;
use crate::vocabulary::{is_listed, words};

const ROW_MAKERS: &str = "map filter slice collect sorted";

pub(super) struct Working<'f, 'm> {
    file: &'f FileView<'m>,
    function: Node<'m>,
    /// What the fields of its result hold, at any depth.
    values: Vec<Node<'m>>,
    /// The same, without the steps by which it is filled.
    fields: Vec<Node<'m>>,
}

impl<'f, 'm> Working<'f, 'm> {
    pub(super) fn of(file: &'f FileView<'m>, function: Node<'m>) -> Self {
        let results: Vec<Node> = function.results().into_iter().map(unwrapped).collect();
        // A variable is often filled step by step: a field at a time, or a row.
        let steps = || results.iter().flat_map(|&name| file.locals.bindings(name)).filter_map(|binding| binding.value);
        let records =
            results.iter().copied().chain(steps()).flat_map(Node::own_subtree).filter(|&node| is_record(node));
        let fields: Vec<Node> = records.flat_map(Node::entries).map(|(_, value)| value).collect();
        Self { file, function, values: fields.iter().copied().chain(steps()).map(copied).collect(), fields }
    }

    fn given(&self) -> impl Iterator<Item = Node<'m>> {
        self.function.parameters().filter(|name| !self.file.words.ends(&HANDLES, name.text()))
    }

    fn holds(&self, value: Node) -> bool {
        self.values.iter().any(|held| held.text() == value.text())
    }

    /// It holds every argument, or several. An id only points at an input that may change.
    pub(super) fn echoes_inputs(&self) -> bool {
        let (echoed, given) = (self.given().filter(|&name| self.holds(name)).count(), self.given().count());
        self.echoes_an_input() && (echoed == given || echoed > 1 && echoed * 2 >= given)
    }

    pub(super) fn echoes_an_input(&self) -> bool {
        self.given().any(|name| self.holds(name) && words(name.text()).last().is_none_or(|last| last != "id"))
    }

    /// How many of its fields are copied from another record.
    pub(super) fn copied_fields(&self) -> usize {
        let is_copy = |value: &&Node| matches!(value.kind(), Kind::Field | Kind::Index) || value.last_name() == "get";
        self.values.iter().filter(is_copy).count()
    }

    /// It holds a list that the function also sums up or walks through.
    pub(super) fn keeps_rows(&self) -> bool {
        let walked = self.function.subtree().filter_map(|node| match node.kind() {
            Kind::Loop => node.value().map(Node::chain_root),
            Kind::Call if matches!(node.last_name(), "reduce" | "iter" | "filter") => node.receiver(),
            Kind::Call if matches!(node.last_name(), "sum" | "mean") => node.arguments().next(),
            _ => None,
        });
        let walked: Vec<&str> = walked.filter(|rows| rows.is(Kind::Name)).map(Node::text).collect();
        // A list that is built from the rows walks them once itself.
        let lists_them = |&value: &Node<'m>| {
            let list = Some(self.file.locals.resolved(value)).filter(|list| list.is(Kind::Comprehension));
            let source = list.and_then(|list| list.children().find(|part| part.is(Kind::Loop))?.value());
            source.is_some_and(|source| walked.iter().filter(|&&rows| rows == source.text()).count() > 1)
        };
        self.values.iter().any(|value| walked.contains(&value.text()) || lists_them(value))
    }

    /// It is a list, or a field holds rows or another result, in which a reader may find more than its own fields tell.
    pub(super) fn has_parts(&self) -> bool {
        let is_list = |result: Node<'m>| {
            let rows = self.file.locals.bindings(unwrapped(result)).iter().filter_map(|binding| binding.value);
            rows.chain([result])
                .any(|it| matches!(it.kind(), Kind::List | Kind::Comprehension) && !it.has(Flags::TUPLE))
        };
        self.function.results().into_iter().any(is_list) || self.holds_a_compound()
    }

    fn holds_a_compound(&self) -> bool {
        let (locals, mut seen) = (&self.file.locals, FxHashSet::default());
        let mut pending = self.fields.clone();
        while let Some(value) = pending.pop().map(copied) {
            match value.kind() {
                _ if !seen.insert(value.id()) => {}
                Kind::Name => pending.extend(locals.bindings(value).iter().filter_map(|binding| binding.value)),
                Kind::List => pending.extend(value.children()),
                Kind::Ternary => pending.extend(value.outcomes()),
                Kind::Record | Kind::Comprehension | Kind::Spread => return true,
                Kind::Call => match locals.callee(value) {
                    Some(helper) => pending.extend(helper.results()),
                    None if is_record(value) || is_listed(ROW_MAKERS, value.last_name()) => return true,
                    None => {}
                },
                _ => {}
            }
        }
        false
    }

    /// It is handed a means of fetching, awaits something or asks a collaborator.
    pub(super) fn fetches(&self) -> bool {
        let Some(body) = self.function.child(Role::Body) else { return false };
        let asks_collaborator = |call: Node| {
            call.is(Kind::Call)
                && matches!(call.segments().as_slice(), [first, second, _, ..]
                    if is_receiver(self.function, first) && self.file.words.ends(&HANDLES, second) || *second == "objects")
        };
        self.given().count() < self.function.parameters().count()
            || body.text().contains("await")
            || body.subtree().any(asks_collaborator)
    }

    /// The functions of its file whose results it holds whole, in a field or in a list there.
    pub(super) fn parts(&self) -> Vec<Node<'m>> {
        let locals = &self.file.locals;
        let bound = self.values.iter().flat_map(|&name| locals.bindings(name)).filter_map(|binding| binding.value);
        bound
            .chain(self.values.iter().copied())
            .filter_map(|value| locals.callee(unwrapped(locals.resolved(value))))
            .collect()
    }
}

pub(super) fn is_record(node: Node) -> bool {
    node.is(Kind::Record) || node.is(Kind::Call) && node.last_name().starts_with(char::is_uppercase)
}

/// `x`, for `Ok(x)`, `x?` and `&x`.
fn unwrapped(value: Node<'_>) -> Node<'_> {
    let inner = match value.kind() {
        Kind::Call if matches!(value.last_name(), "Ok" | "Some" | "Json") => value.arguments().next(),
        Kind::Unary | Kind::Propagate => value.first_child(),
        _ => None,
    };
    inner.map_or(value, unwrapped)
}

/// `x`, for `x.clone()`, `x.isoformat()` and `round(x, 2)`.
fn copied(value: Node<'_>) -> Node<'_> {
    let original = match value.last_name() {
        "clone" | "to_string" | "to_owned" | "into" | "isoformat" | "toISOString" => value.receiver(),
        "round" | "float" | "int" | "str" => value.arguments().next(),
        _ => None,
    };
    unwrapped(original.unwrap_or(value))
}
