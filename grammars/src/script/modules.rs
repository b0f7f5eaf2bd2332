//! ECMAScript `import` and `export` statements.

use compact_str::CompactString;

use crate::builder::{Builder, span_of};
use crate::lower::named_children;
use crate::{Export, Flags, Import, Item, Kind, Node, Role, Span};

fn unquoted(builder: &Builder, node: tree_sitter::Node) -> CompactString {
    builder.text(node).trim_matches(['"', '\'']).into()
}

/// The two names of `name as alias`.
fn specifier(builder: &Builder, node: tree_sitter::Node) -> Option<(CompactString, CompactString)> {
    let name = node.child_by_field_name("name")?;
    Some((unquoted(builder, name), unquoted(builder, node.child_by_field_name("alias").unwrap_or(name))))
}

pub(super) fn lower_import(builder: &mut Builder, statement: tree_sitter::Node, role: Role) {
    let span = span_of(statement);
    builder.leaf(Kind::Import, role, span);
    let clause = statement.named_child(0);
    let source = statement.child_by_field_name("source").or_else(|| clause?.child_by_field_name("source"));
    let (Some(source), Some(clause)) = (source, clause) else { return };
    let mut bindings = Vec::new();
    for part in named_children(clause) {
        match part.kind() {
            "identifier" if clause.kind() == "import_clause" => {
                bindings.push((Item::Named("default".into()), unquoted(builder, part)));
            }
            "identifier" => bindings.push((Item::Whole, unquoted(builder, part))),
            "namespace_import" => {
                bindings.extend(part.named_child(0).map(|name| (Item::Whole, unquoted(builder, name))))
            }
            "named_imports" => {
                let names = named_children(part).into_iter().filter_map(|entry| specifier(builder, entry));
                bindings.extend(names.map(|(name, local)| (Item::Named(name), local)));
            }
            _ => {}
        }
    }
    if bindings.is_empty() {
        bindings.push(Default::default());
    }
    let module = unquoted(builder, source);
    for (item, local) in bindings {
        builder.import(Import { span, module: module.clone(), item, local, ..Import::default() });
    }
}

pub(super) fn inspect_export(builder: &mut Builder, statement: tree_sitter::Node) {
    let parts = named_children(statement);
    let listed = parts.iter().find(|part| part.kind() == "export_clause").map(|&clause| {
        named_children(clause).into_iter().filter_map(|entry| specifier(builder, entry)).collect::<Vec<_>>()
    });
    if let Some(source) = statement.child_by_field_name("source") {
        let namespace =
            parts.iter().find(|part| part.kind() == "namespace_export").and_then(|part| part.named_child(0));
        let bindings = match (listed, namespace) {
            (Some(names), _) => names.into_iter().map(|(name, alias)| (Item::Named(name), alias)).collect(),
            (None, Some(name)) => vec![(Item::Whole, unquoted(builder, name))],
            (None, None) => vec![(Item::Glob, CompactString::default())],
        };
        let (span, module) = (span_of(statement), unquoted(builder, source));
        for (item, local) in bindings {
            builder.import(Import { span, module: module.clone(), item, local, exported: true, ..Import::default() });
        }
    } else if let Some(names) = listed {
        builder.model.exports.extend(names.into_iter().map(|(local, name)| Export { name, local }));
    } else if builder.text(statement).split_whitespace().nth(1) == Some("default") {
        let name = parts.last().map(|&value| value.child_by_field_name("name").unwrap_or(value));
        if let Some(name) = name.filter(|name| name.kind().ends_with("identifier")) {
            builder.model.exports.push(Export { name: "default".into(), local: unquoted(builder, name) });
        }
    }
}

/// `import("./a").B` inside the types that have no nodes.
pub(super) fn add_type_imports(builder: &mut Builder) {
    for written in std::mem::take(&mut builder.skipped_types) {
        let text = builder.model.slice(written);
        let imports: Vec<Import> = text
            .match_indices("import(")
            .filter_map(|(at, keyword)| {
                let argument = text[at + keyword.len()..].split(')').next()?;
                let module = argument.trim().strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
                let start = written.start as usize + at;
                let span = Span::new(start, start + keyword.len() + argument.len());
                Some(Import { span, module: module.into(), ..Import::default() })
            })
            .collect();
        builder.model.imports.extend(imports);
    }
}

/// Spreads visibility from an export to the function or the methods that it exports.
pub(super) fn mark_public(builder: &mut Builder) {
    let listed = |node: &Node| node.name().is_some_and(|name| builder.model.exports.iter().any(|e| e.local == name));
    let definitions =
        builder.model.root().children().filter(|n| matches!(n.kind(), Kind::Function | Kind::Class | Kind::Assign));
    builder.mark(definitions.filter(listed).map(Node::id).collect::<Vec<_>>(), Flags::PUBLIC);
    let hidden = |node: Node| node.has(Flags::PRIVATE) || node.name().is_some_and(|name| name.starts_with(['#', '_']));
    let offered = |function: &Node| {
        let holder = function.lineage().find(|node| node.has(Flags::PUBLIC));
        let named_in_export = function.name().is_some() && holder.is_some_and(|holder| !holder.is(Kind::Module));
        named_in_export && !function.lineage().take(2).any(hidden)
    };
    builder
        .mark(builder.model.nodes_of(Kind::Function).filter(offered).map(Node::id).collect::<Vec<_>>(), Flags::PUBLIC);
}
