//! What a file takes from, and offers to, other files.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::Span;

/// One imported thing. A statement that imports three names gives three of these, with the same span.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Import {
    pub span: Span,
    /// As written: `..web.formatting`, `@ui/toast`, `example.com/x/y`, `crate::view::Theme`.
    pub module: CompactString,
    pub item: Item,
    /// The name that the file knows it by; empty when it binds none.
    pub local: CompactString,
    /// Other files can import `local` from this one.
    pub exported: bool,
    /// A path used in place, with no import statement.
    pub inline: bool,
    pub in_test: bool,
    /// The inline modules around it, outermost first.
    pub scope: Vec<CompactString>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Item {
    /// Whatever `module` names.
    #[default]
    Whole,
    /// Every public name of the module.
    Glob,
    Named(CompactString),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Export {
    pub name: CompactString,
    pub local: CompactString,
}

/// Rust's `mod name;` or `mod name { … }`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModuleDeclaration {
    pub span: Span,
    pub scope: Vec<CompactString>,
    pub name: CompactString,
    /// From `#[path = "…"]`.
    pub path: Option<CompactString>,
    pub inline: bool,
    pub in_test: bool,
}
