//! What the engine keeps of every file, for all rules: imports, symbols, the names it uses and what it returns.

mod lazy;
mod mentions;
mod symbols;

use auditscan_grammars::{Export, Flags, Import, ModuleDeclaration};
use serde::{Deserialize, Serialize};

pub use lazy::Lazy;
pub use mentions::Mentions;
pub(crate) use mentions::imported_name;
pub use symbols::{Symbol, SymbolKind};

use crate::outputs::Producer;
use crate::suppress::Directive;
use crate::{FileView, outputs, paths, suppress};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub imports: Vec<ImportFact>,
    pub exports: Vec<Export>,
    pub modules: Vec<ModuleDeclaration>,
    pub symbols: Lazy<Symbol>,
    /// Names that its production code uses.
    pub mentions: Mentions,
    /// Names that its test code uses.
    pub test_mentions: Mentions,
    /// It says itself that it is all test code.
    pub(crate) is_test: bool,
    /// Its tests compare with snapshots or golden files.
    pub(crate) pins_results: bool,
    pub(crate) runs_itself: bool,
    pub(crate) producers: Vec<Producer>,
    pub(crate) directives: Vec<Directive>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ImportFact {
    pub import: Import,
    pub line: u32,
    pub function: Option<String>,
    /// Only a type checker sees it: `import type`, or under `if TYPE_CHECKING`.
    pub is_type_only: bool,
    /// The members taken from it: `b` for `a.b`. Empty when it is also used as a whole.
    pub members: Vec<compact_str::CompactString>,
}

impl Facts {
    pub(crate) fn of(file: &FileView) -> Self {
        let model = file.model;
        let (mentions, test_mentions) = mentions::collect(file);
        let pins = ["napshot", "olden", "aseline", "pprovals"];
        Self {
            imports: mentions::imports(model),
            exports: model.exports.clone(),
            modules: model.modules.clone(),
            symbols: symbols::collect(model, is_barrel_name(file.path)).into(),
            is_test: model.root().has(Flags::TEST),
            pins_results: !test_mentions.is_empty() && pins.iter().any(|word| model.text.contains(word)),
            runs_itself: crate::stranded::runs_itself(model),
            mentions,
            test_mentions,
            producers: if file.is_production() { outputs::producers(file) } else { Vec::new() },
            directives: suppress::directives(model),
        }
    }
}

/// A file whose job, by its name, is to gather other files' names.
pub fn is_barrel_name(path: &str) -> bool {
    matches!(paths::stem(path), "index" | "__init__")
        || matches!(paths::file_name(path), "lib.rs" | "mod.rs" | "main.rs")
}
