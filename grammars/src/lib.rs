//! tree-sitter in, a language-neutral [`Model`] out. Grammar node kinds are named nowhere outside this crate.
//!
//! Internal to auditscan: it is released only together with the binary and is no interface for other programs.
#![doc(hidden)]

mod arena;
mod builder;
mod go;
mod imports;
mod language;
mod lower;
mod model;
mod node;
mod parse;
mod python;
mod respell;
mod rust;
mod script;
mod search;
mod shapes;

pub use imports::{Export, Import, Item, ModuleDeclaration};
pub use language::{Family, Language};
pub use model::{Flags, Kind, Model, Op, Role, Span};
pub use node::Node;
pub use parse::{MAX_DEPTH, Unparsed, parse, parse_and_search, parse_only};
pub use search::{Refusal, Search};
pub use shapes::Segments;
