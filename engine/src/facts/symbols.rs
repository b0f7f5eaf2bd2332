//! The functions, types and constants that a file defines.

use auditscan_grammars::{Family, Flags, Kind, Model, Node, Role, Span};
use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::outputs::Field;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SymbolKind {
    Function,
    Type,
    Value,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Symbol {
    pub name: CompactString,
    /// The type that a method or class-level value belongs to; else empty.
    pub owner: CompactString,
    pub kind: SymbolKind,
    /// The definition's id in the file's model.
    pub node: u32,
    pub span: Span,
    pub name_span: Span,
    pub is_public: bool,
    pub in_test: bool,
    pub parameters: Box<[CompactString]>,
    /// Every name that the definition uses. Kept only in barrels, where imports are followed name by name.
    pub uses: Box<[CompactString]>,
    /// The fields of a type that is a record, and the types that it extends or embeds.
    pub(crate) fields: Box<[Field]>,
    pub(crate) bases: Box<[CompactString]>,
}

pub(super) fn collect(model: &Model, with_uses: bool) -> Vec<Symbol> {
    let definitions = model.root().own_subtree().filter(|node| match node.kind() {
        Kind::Function => node.child(Role::Body).is_some(),
        Kind::Class | Kind::Enum => !node.has(Flags::EXTENSION),
        Kind::Assign => !node.subtree().take(4).any(|part| part.is(Kind::Function) && part.name() == node.name()),
        _ => false,
    });
    definitions.filter_map(|node| symbol(node, with_uses)).collect()
}

fn symbol(node: Node, with_uses: bool) -> Option<Symbol> {
    let name = node.name_node().filter(|name| !node.is(Kind::Assign) || name.is(Kind::Name))?;
    let kind = match node.kind() {
        Kind::Function => SymbolKind::Function,
        Kind::Assign => SymbolKind::Value,
        _ => SymbolKind::Type,
    };
    let mut uses: Vec<CompactString> = Vec::new();
    if with_uses {
        for used in
            node.subtree().filter(|part| matches!(part.kind(), Kind::Name | Kind::Type) && part.role() != Role::Name)
        {
            uses.extend(
                used.text().split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').map(CompactString::new),
            );
        }
        uses.sort_unstable();
        uses.dedup();
    }
    let (fields, bases) = if node.is(Kind::Class) { layout(node) } else { Default::default() };
    Some(Symbol {
        name: name.last_name().into(),
        owner: node.owner().unwrap_or_default().into(),
        kind,
        node: node.id(),
        span: node.span(),
        name_span: name.span(),
        is_public: node.has(Flags::PUBLIC),
        in_test: node.has(Flags::TEST),
        parameters: node.parameters().map(|parameter| parameter.text().into()).collect(),
        uses: uses.into(),
        fields: fields.into(),
        bases: bases.into(),
    })
}

fn layout(class: Node) -> (Vec<Field>, Vec<CompactString>) {
    let is_python = class.model().language.family() == Family::Python;
    let parts = class.child(Role::Body).unwrap_or(class).children();
    let methods = parts.clone().filter(|part| part.is(Kind::Function));
    let mut fields = Vec::new();
    let mut bases: Vec<CompactString> =
        class.children_as(Role::Base).map(|base| base.segments().join(".").into()).collect();
    for part in parts {
        let written = part.child(Role::Type);
        let field = |name: Node| Field::declared(name.last_name(), written);
        match part.kind() {
            Kind::Member
                if part.child(Role::Name).is_none() || part.decorators().any(|a| a.text().contains("flatten")) =>
            {
                bases.extend(written.map(|embedded| embedded.segments().join(".").into()));
            }
            Kind::Member => fields.extend(part.children_as(Role::Name).map(field)),
            Kind::Assign
                if is_python && (written.is_some() || part.value().is_some_and(|value| value.is(Kind::Call))) =>
            {
                fields.extend(part.name_node().map(field));
            }
            Kind::Function if matches!(part.name(), Some("__init__" | "constructor")) => {
                let own = |target: &Node| matches!(target.segments().as_slice(), ["self" | "this", _]);
                let targets = part.own_subtree().filter(|node| node.role() == Role::Target).filter(own);
                fields.extend(targets.chain(part.parameters()).map(|name| Field::declared(name.last_name(), None)));
            }
            _ => {}
        }
    }
    // A class that is mostly behaviour is a service or a handle, not a record.
    let is_declared_record = class.decorators().next().is_some() || bases.iter().any(|base| base.ends_with("Model"));
    if !is_declared_record && methods.count() > fields.len().min(3) {
        return Default::default();
    }
    (fields, bases)
}
