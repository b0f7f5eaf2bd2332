//! Reading an execution workspace.

pub(super) mod document;
pub(super) mod folder;
pub(super) mod headings;
pub(super) mod issue;
pub(super) mod state;
mod state_rules;
