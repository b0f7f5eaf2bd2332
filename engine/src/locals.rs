//! Where a name gets its value, within one file.

use std::cell::OnceCell;

use auditscan_grammars::{Family, Flags, Kind, Model, Node, Op, Role};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// One place that gives a name a value, or changes part of it.
#[derive(Clone, Copy, Debug)]
pub struct Binding<'m> {
    /// The name where it is bound.
    pub name: Node<'m>,
    /// The assignment, parameter, loop, definition or call that binds it.
    pub site: Node<'m>,
    pub value: Option<Node<'m>>,
    pub how: Bound,
    /// The function, or the root, in which the name lives.
    pub scope: Node<'m>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// The name holds `value`.
    Whole,
    /// The name holds a piece of `value`: destructured, iterated or matched.
    Piece,
    /// `value` is put into what the name holds: `x.a = …`, `x += …`, `x.push(…)`.
    Update,
    /// `value` is the default.
    Parameter,
    /// `site` is a function or class of that name.
    Definition,
}

pub type Bindings<'m> = SmallVec<[Binding<'m>; 2]>;

const ADDING_METHODS: [&str; 11] =
    ["append", "push", "add", "insert", "extend", "update", "set", "unshift", "push_back", "setdefault", "push_str"];

/// Built on first use. Scopes are functions, not blocks.
pub struct Locals<'m> {
    model: &'m Model,
    index: OnceCell<FxHashMap<(u32, &'m str), Bindings<'m>>>,
}

impl<'m> Locals<'m> {
    pub(crate) fn new(model: &'m Model) -> Self {
        Self { model, index: OnceCell::new() }
    }

    /// Everything that binds or updates this name in the scope where it lives, in source order.
    pub fn bindings(&self, name: Node<'m>) -> &[Binding<'m>] {
        self.named(name.text(), name)
    }

    /// The same for a name as seen from `viewer`.
    pub fn named(&self, name: &'m str, viewer: Node<'m>) -> &[Binding<'m>] {
        let index = self.index.get_or_init(|| build(self.model));
        scopes(viewer).find_map(|scope| index.get(&(scope.id(), name))).map_or(&[], |found| found)
    }

    /// The value of a name that is assigned once and never changed.
    pub fn sole_value(&self, name: Node<'m>) -> Option<Node<'m>> {
        match self.bindings(name) {
            [only] if name.is(Kind::Name) && only.how == Bound::Whole => only.value,
            _ => None,
        }
    }

    /// The expression itself, or what it stands for when it is such a name.
    pub fn resolved(&self, expression: Node<'m>) -> Node<'m> {
        self.sole_value(expression).unwrap_or(expression)
    }

    /// The function of this file that a call invokes, when that is plain.
    pub fn callee(&self, call: Node<'m>) -> Option<Node<'m>> {
        let callee = call.child(Role::Callee)?;
        if callee.is(Kind::Name) && !callee.text().contains("::") {
            let binding = self.bindings(callee).first()?;
            let function = if binding.how == Bound::Definition { binding.site } else { binding.value? };
            let wrapped =
                || function.arguments().next().filter(|inner| inner.is(Kind::Function) && inner.name().is_some());
            return function.is(Kind::Function).then_some(function).or_else(wrapped);
        }
        let segments = callee.segments();
        let [holder, name] = segments.as_slice() else { return None };
        let method =
            call.ancestors().filter(|node| node.is(Kind::Function)).find(|function| function.owner().is_some());
        let own = method.filter(|&method| is_receiver(method, holder)).and_then(Node::owner);
        self.member(own.unwrap_or(holder), name).filter(|member| member.is(Kind::Function))
    }

    /// A method or class-level value of a type in this file.
    pub fn member(&self, owner: &str, name: &'m str) -> Option<Node<'m>> {
        let index = self.index.get_or_init(|| build(self.model));
        index.get(&(MEMBERS, name))?.iter().map(|binding| binding.site).find(|site| site.owner() == Some(owner))
    }
}

/// Whether `name` is how this method calls the object or type that it belongs to.
pub fn is_receiver(method: Node, name: &str) -> bool {
    matches!(name, "self" | "this" | "cls" | "Self")
        || method
            .child(Role::Receiver)
            .and_then(|receiver| receiver.child(Role::Target))
            .is_some_and(|own| own.text() == name)
}

/// The key under which the members of all types are kept.
const MEMBERS: u32 = u32::MAX;

fn scopes(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.ancestors().filter(|ancestor| matches!(ancestor.kind(), Kind::Function | Kind::Root))
}

fn build(model: &Model) -> FxHashMap<(u32, &str), Bindings<'_>> {
    let mut index: FxHashMap<(u32, &str), Bindings> = FxHashMap::default();
    let assignment_declares = model.language.family() == Family::Python;
    let mut updates = Vec::new();
    for site in model.nodes() {
        let mut bind = |name, value, how, declares: bool| {
            let viewer = if how == Bound::Definition { site } else { name };
            let binding = Binding { name, site, value, how, scope: scopes(viewer).next().unwrap_or(site) };
            if how != Bound::Parameter && (site.class().is_some() || site.is(Kind::Function) && site.owner().is_some())
            {
                index.entry((MEMBERS, name.text())).or_default().push(binding);
            } else if declares {
                index.entry((binding.scope.id(), name.text())).or_default().push(binding);
            } else {
                updates.push(binding);
            }
        };
        match site.kind() {
            Kind::Function | Kind::Class if !site.has(Flags::EXTENSION) => {
                site.child(Role::Name).into_iter().for_each(|name| bind(name, None, Bound::Definition, true));
                for name in site.children_as(Role::Param).chain(site.child(Role::Receiver)).flat_map(Node::bound_names)
                {
                    bind(name, default_of(name), Bound::Parameter, true);
                }
            }
            Kind::Member => {
                site.child(Role::Name).into_iter().for_each(|name| bind(name, site.value(), Bound::Whole, true))
            }
            Kind::Assign => {
                let declares = site.op() == Op::None && (assignment_declares || site.has(Flags::DECLARES));
                let (targets, values) = (site.children_as(Role::Target), site.children_as(Role::Value));
                let is_paired = targets.clone().count() == values.clone().count();
                for (position, target) in targets.enumerate() {
                    let value = values.clone().nth(if is_paired { position } else { 0 });
                    match target.kind() {
                        Kind::Name if site.op() != Op::None => bind(target, value, Bound::Update, false),
                        Kind::Name => bind(
                            target,
                            value,
                            if position == 0 || is_paired { Bound::Whole } else { Bound::Piece },
                            declares,
                        ),
                        Kind::Field | Kind::Index => bind(target.chain_root(), value, Bound::Update, false),
                        _ => target.bound_names().for_each(|name| {
                            bind(name, value, Bound::Piece, declares);
                            default_of(name)
                                .into_iter()
                                .for_each(|default| bind(name, Some(default), Bound::Whole, declares));
                        }),
                    }
                }
            }
            Kind::Loop | Kind::Catch => {
                let names = site.children_as(Role::Target).flat_map(Node::bound_names);
                names.for_each(|name| bind(name, site.value(), Bound::Piece, true));
            }
            Kind::Case => {
                let patterns = site.children_as(Role::Condition).filter(|pattern| pattern.is(Kind::Pattern));
                let matched = site.parent().and_then(Node::value);
                let is_variable =
                    |name: &Node| name.text().starts_with(char::is_lowercase) && name.role() != Role::Condition;
                patterns
                    .flat_map(Node::bound_names)
                    .filter(is_variable)
                    .for_each(|name| bind(name, matched, Bound::Piece, true));
            }
            Kind::Call => {
                if let Some(receiver) = site.receiver().filter(|_| ADDING_METHODS.contains(&site.last_name())) {
                    bind(receiver.chain_root(), site.arguments().last(), Bound::Update, false);
                }
            }
            _ => {}
        }
    }
    for update in updates.into_iter().filter(|update| update.name.is(Kind::Name)) {
        let key = |scope: Node| (scope.id(), update.name.text());
        if let Some(scope) = scopes(update.name).find(|&scope| index.contains_key(&key(scope))) {
            let bindings = index.entry(key(scope)).or_default();
            let position = bindings.partition_point(|earlier| earlier.site.id() <= update.site.id());
            bindings.insert(position, Binding { scope, ..update });
        }
    }
    index
}

fn default_of(name: Node<'_>) -> Option<Node<'_>> {
    name.parent().filter(|parent| parent.is(Kind::Param))?.value()
}
