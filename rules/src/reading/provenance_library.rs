//! Calls into the plumb-line provenance library, or a vendored copy of it.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Import, Item, Kind, Node};

pub(crate) fn is_package(import: &Import) -> bool {
    import.module.replace('_', "-").starts_with("plumb-line-provenance")
}

fn is_library(import: &Import) -> bool {
    let last = import.module.rsplit('/').next().unwrap_or_default();
    let is_python_copy = |name: &str| matches!(name.rsplit('.').next(), Some("marked" | "provenance"));
    is_package(import)
        || matches!(last, "index.mjs" | "marked.mjs" | "provenance.mjs")
        || is_python_copy(last)
        || matches!(&import.item, Item::Named(name) if is_python_copy(name))
}

pub(crate) struct Library<'m> {
    imports: Vec<&'m Import>,
}

impl<'m> Library<'m> {
    pub(crate) fn of(file: &FileView<'m>) -> Option<Self> {
        let imports: Vec<_> =
            file.model.imports.iter().filter(|import| !import.in_test && is_library(import)).collect();
        (file.is_production() && !imports.is_empty()).then_some(Self { imports })
    }

    /// The library's name, in snake case, for the function that a call invokes.
    pub(crate) fn function(&self, call: Node) -> Option<String> {
        let segments = Some(call).filter(|call| call.is(Kind::Call))?.segments();
        let (&first, &last) = (segments.first()?, segments.last()?);
        let name = self.imports.iter().find_map(|import| match &import.item {
            Item::Named(name) if segments.len() == 1 => (import.local == first).then_some(name.as_str()),
            Item::Glob => (segments.len() == 1).then_some(first),
            _ => (import.local == segments[..segments.len() - 1].join(".") && segments.len() > 1).then_some(last),
        })?;
        Some(words(name).join("_"))
    }
}

/// A keyword argument, or a field of the options object.
pub(crate) fn option<'m>(file: &FileView<'m>, call: Node<'m>, snake_case: &str) -> Option<Node<'m>> {
    let holders = call.arguments().last().map(|last| file.locals.resolved(last)).filter(|last| last.is(Kind::Record));
    let mut entries = call.entries().chain(holders.into_iter().flat_map(Node::entries));
    entries.find(|(key, _)| words(key).join("_") == snake_case).map(|(_, value)| value)
}
