//! File sources, config, the import graph, the rule trait, findings, coverage and reports.
//!
//! Internal to auditscan: it is released only together with the binary and is no interface for other programs.
#![doc(hidden)]

pub mod audit;
pub mod baseline;
pub mod boundaries;
pub mod branches;
mod cache;
pub mod change;
pub mod config;
mod copies;
mod coverage;
pub mod declared;
mod documents;
pub mod facts;
mod finding;
pub mod git;
pub mod graph;
mod importers;
mod load;
pub mod locals;
mod names;
mod needless;
pub mod outputs;
pub mod paths;
mod project;
mod purpose;
pub mod report;
mod resolve;
mod rule;
pub mod rule_files;
pub mod scan;
pub mod source;
mod started;
pub mod store;
mod stranded;
mod suppress;
pub mod trial;
pub mod vocabulary;
mod workspace;

pub use finding::{Finding, Note, Place, Principle, Status, code, one_line, printable};
pub use load::{MAX_FILE_BYTES, Progress};
pub use names::Definition;
pub use project::{FileId, Project, SourceFile};
pub use purpose::{Purpose, is_baseline};
pub use resolve::Target;
pub use rule::{AnyRule, Catalogue, Example, FileView, Rule, RuleInfo, Summaries};
pub use workspace::Workspace;
