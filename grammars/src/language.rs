//! The supported languages, and the one place that lists their folders.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::builder::Builder;
use crate::lower::Table;
use crate::{go, python, rust, script};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    Python,
    TypeScript,
    Tsx,
    JavaScript,
    Go,
    Rust,
}

/// Languages that share a module system and can import one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    Python,
    Script,
    Go,
    Rust,
}

impl Language {
    pub fn of_path(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "py" | "pyi" | "pyw" => Self::Python,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "go" => Self::Go,
            "rs" => Self::Rust,
            _ => return None,
        })
    }

    pub fn family(self) -> Family {
        match self {
            Self::Python => Family::Python,
            Self::TypeScript | Self::Tsx | Self::JavaScript => Family::Script,
            Self::Go => Family::Go,
            Self::Rust => Family::Rust,
        }
    }

    pub(crate) fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
        }
        .into()
    }

    pub(crate) fn table(self) -> &'static Table {
        static TABLES: [OnceLock<Table>; 6] = [const { OnceLock::new() }; 6];
        TABLES[self as usize].get_or_init(|| {
            let mappings = match self.family() {
                Family::Python => python::MAPPINGS,
                Family::Script => script::MAPPINGS,
                Family::Go => go::MAPPINGS,
                Family::Rust => rust::MAPPINGS,
            };
            Table::new(&self.grammar(), mappings)
        })
    }

    /// Settles what a table cannot: visibility, imports written as calls, and the language's own quirks.
    pub(crate) fn finish(self, builder: &mut Builder) {
        match self.family() {
            Family::Python => python::finish(builder),
            Family::Script => script::finish(builder),
            Family::Go => go::finish(builder),
            Family::Rust => rust::finish(builder),
        }
    }
}
