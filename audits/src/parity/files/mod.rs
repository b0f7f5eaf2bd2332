//! One module for each kind of file in the tree. An edit changes the text that it is about and nothing around it.

pub(super) mod bootstrap;
pub(super) mod coverage;
pub(super) mod document;
pub(super) mod evidence;
pub(super) mod front_matter;
pub(super) mod investigation;
pub(super) mod parity_diff;
pub(super) mod task_board;
