//! What a call names, once the file's imports are taken into account.

use auditscan_engine::FileView;
use auditscan_engine::locals::Bound;
use auditscan_grammars::{Import, Item, Kind, Node, Role, Span};

pub(super) struct Callee<'m> {
    /// As written, for the project step to follow into other files.
    pub(super) segments: Vec<&'m str>,
    /// With its import's name in front, as in `datetime.datetime.now`. `None` for one of the file's own names.
    pub(super) qualified: Option<String>,
}

/// One spelling for `node:fs.rm` and `fs.rm`, and for `std::fs::read` and `std.fs.read`.
pub(super) fn normalised(name: &str) -> String {
    name.trim().trim_start_matches("node:").trim_end_matches('!').replace("::", ".")
}

/// The callee of the outermost call in a match, or of the call whose callee was matched.
pub(super) fn of<'m>(file: &FileView<'m>, node: Node<'m>, span: Span) -> Option<Callee<'m>> {
    let within = node.subtree().find(|inner| inner.is(Kind::Call) && span.contains(inner.span()));
    let call = within.or_else(|| node.lineage().find(|link| link.role() == Role::Callee)?.parent())?;
    let is_path = |node: &Node| {
        let mut links = std::iter::successors(Some(*node), |link| link.chain_link());
        links.all(|link| matches!(link.kind(), Kind::Name | Kind::Type | Kind::Field))
    };
    let written = call.child(Role::Callee).filter(is_path)?;
    let callee = Some(file.locals.resolved(written)).filter(is_path).unwrap_or(written);
    let segments = callee.segments().to_vec();
    let bindings = || file.locals.bindings(callee.chain_root()).iter().filter(|binding| binding.how != Bound::Update);
    let supplies = |import: &&Import| segments.starts_with(&import.local.split('.').collect::<Vec<_>>());
    let imports = || file.model.imports.iter().filter(supplies);
    let import = imports().rfind(|import| import.span.start < span.start).or_else(|| imports().next());
    // `const fs = require("fs")` binds the name too, and at the top of a file so does a fallback for a failed import.
    let is_shadowed = bindings().any(|binding| {
        !binding.scope.is(Kind::Root) && import.is_none_or(|import| !binding.site.span().contains(import.span))
    });
    let qualified = match import {
        _ if is_shadowed => return None,
        Some(import) => {
            let item = match &import.item {
                Item::Named(name) if name != "default" => Some(name.as_str()),
                _ => None,
            };
            let rest = segments[import.local.split('.').count()..].iter().copied();
            Some(normalised(
                &std::iter::once(import.module.as_str()).chain(item).chain(rest).collect::<Vec<_>>().join("."),
            ))
        }
        None => bindings().next().is_none().then(|| segments.join(".")),
    };
    Some(Callee { segments, qualified })
}
