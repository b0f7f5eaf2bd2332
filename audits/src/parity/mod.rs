//! `auditscan parity`: keeps a `.audit/` parity tree true.

mod activity;
mod case;
mod check;
mod dashboard;
mod disk;
mod files;
mod lifecycle;
mod proof;
mod terms;
mod tree;

pub use activity::prune;
pub use check::check;
pub use dashboard::{Filter, board};
pub use files::bootstrap::Setup;
pub use lifecycle::{Analysis, Captures, Divergence, Fix, Merge, Operator, QaVerdict};
pub use terms::{Id, Severity, Stage, Tier};
pub use tree::Site;

/// What a command has to say, for people and for programs.
pub struct Receipt {
    pub text: String,
    pub json: serde_json::Value,
    /// `compare` found that its captures differ.
    pub has_differences: bool,
}
