//! Imports and exports that are written as expressions: `require()`, `import()` and `module.exports`.

use compact_str::CompactString;

use crate::builder::Builder;
use crate::{Export, Flags, Import, Item, Kind, Node, Role};

pub(super) fn collect(builder: &mut Builder) {
    let imports: Vec<Import> = builder.model.nodes_of(Kind::Call).flat_map(imports_of).collect();
    builder.model.imports.extend(imports);
    let assignments = builder.model.root().children().filter(|node| export_name(*node).is_some());
    let (ids, exports): (Vec<u32>, Vec<Vec<Export>>) = assignments.map(|node| (node.id(), exports_of(node))).unzip();
    builder.model.exports.extend(exports.into_iter().flatten());
    builder.mark(ids, Flags::PUBLIC);
}

/// The name under which an assignment exports its value: `default` for the module itself.
fn export_name(assignment: Node<'_>) -> Option<&str> {
    let target =
        assignment.child(Role::Target).filter(|target| assignment.is(Kind::Assign) && target.is(Kind::Field))?;
    match target.segments().as_slice() {
        ["module", "exports"] => Some("default"),
        ["module", "exports", name] | ["exports", name] => Some(name),
        _ => None,
    }
}

fn exports_of(assignment: Node) -> Vec<Export> {
    let (Some(name), Some(value)) = (export_name(assignment), assignment.value()) else { return Vec::new() };
    let offered: Vec<_> =
        if value.is(Kind::Record) && name == "default" { value.entries().collect() } else { vec![(name, value)] };
    let named = offered.into_iter().filter(|(_, value)| value.is(Kind::Name));
    named.map(|(name, value)| Export { name: name.into(), local: value.text().into() }).collect()
}

fn imports_of(call: Node) -> Vec<Import> {
    let is_import =
        call.first_child().is_some_and(|callee| callee.is(Kind::Name) && matches!(callee.text(), "require" | "import"));
    let Some(module) = call.arguments().next().filter(|_| is_import).and_then(Node::constant_string) else {
        return Vec::new();
    };
    let member = call.parent().filter(|parent| parent.is(Kind::Field) && parent.last_name() != "then");
    let item = member.map_or(Item::Whole, |field| Item::Named(field.last_name().into()));
    let holder = member.unwrap_or(call).parent();
    let mut span = call.span();
    let mut exported = false;
    let mut bindings: Vec<(Item, CompactString)> = Vec::new();
    if let Some(assignment) = holder.filter(|holder| holder.is(Kind::Assign)) {
        span = assignment.span();
        exported = export_name(assignment).is_some();
        match (assignment.child(Role::Target), export_name(assignment)) {
            (_, Some("default")) => bindings.push((Item::Glob, CompactString::default())),
            (Some(target), _) if target.is(Kind::Pattern) && member.is_none() => {
                bindings.extend(target.children().filter_map(|part| {
                    let local = part.bound_names().next()?.text();
                    Some((Item::Named(part.key().unwrap_or(local).into()), local.into()))
                }));
            }
            (target, _) => bindings.extend(target.map(|target| (item.clone(), target.last_name().into()))),
        }
    }
    if bindings.is_empty() {
        bindings.push((item, CompactString::default()));
    }
    let import = |(item, local)| Import { span, module: module.into(), item, local, exported, ..Import::default() };
    bindings.into_iter().map(import).collect()
}
