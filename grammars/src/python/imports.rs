//! Python's import statements, and `import_module` with a literal name.

use compact_str::{CompactString, format_compact};

use crate::builder::{Builder, span_of};
use crate::{Import, Item, Kind, Node, Role};

pub(super) fn lower(builder: &mut Builder, statement: tree_sitter::Node, role: Role) {
    let span = span_of(statement);
    builder.leaf(Kind::Import, role, span);
    let compact = |builder: &Builder, node| -> CompactString { builder.text(node).split_whitespace().collect() };
    let source = statement.child_by_field_name("module_name").map(|module| compact(builder, module));
    let blank = Import { span, exported: true, ..Import::default() };
    let names: Vec<_> = statement.children_by_field_name("name", &mut statement.walk()).collect();
    if let (Some(module), []) = (&source, names.as_slice()) {
        builder.import(Import { module: module.clone(), item: Item::Glob, ..blank.clone() });
    }
    for entry in names {
        let name = compact(builder, entry.child_by_field_name("name").unwrap_or(entry));
        let local = entry.child_by_field_name("alias").map_or_else(|| name.clone(), |alias| compact(builder, alias));
        builder.import(match &source {
            Some(module) => Import { module: module.clone(), item: Item::Named(name), local, ..blank.clone() },
            None => Import { module: name, local, ..blank.clone() },
        });
    }
}

pub(super) fn add_dynamic(builder: &mut Builder) {
    if builder.model.text.contains("import_module") || builder.model.text.contains("__import__") {
        let found: Vec<Import> = builder.model.nodes_of(Kind::Call).filter_map(dynamic_import).collect();
        builder.model.imports.extend(found);
    }
}

fn dynamic_import(call: Node) -> Option<Import> {
    let imports = &call.model().imports;
    let bound =
        |local: &str, item: Item| imports.iter().any(|i| i.local == local && i.module == "importlib" && i.item == item);
    let is_import = match call.segments().as_slice() {
        ["__import__"] | ["importlib", "import_module"] => true,
        [module, "import_module"] => bound(module, Item::Whole),
        [function] => bound(function, Item::Named("import_module".into())),
        _ => false,
    };
    let mut arguments = call.arguments();
    let first = arguments.next().filter(|_| is_import)?;
    let name = call.entry("name").unwrap_or(first).constant_string()?;
    let package = call.entry("package").or(arguments.next());
    let module = match package {
        _ if !name.starts_with('.') => name.into(),
        Some(package) if package.text() == "__package__" => name.into(),
        // One dot leads inside `__name__`, which only a package has; more lead out of a module.
        Some(package) if package.text() == "__name__" => name[usize::from(name.starts_with(".."))..].into(),
        package => {
            let package = package?.constant_string()?;
            let relative = name.trim_start_matches('.');
            let parent = package.rsplitn(name.len() - relative.len(), '.').last()?;
            format_compact!("{parent}.{relative}")
        }
    };
    Some(Import { span: call.span(), module, ..Import::default() })
}
