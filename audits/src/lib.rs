//! The audits beside the scan: one module each, unaware of one another.
//!
//! Internal to auditscan: it is released only together with the binary and is no interface for other programs.
#![doc(hidden)]

pub mod choices;
mod diff;
pub mod parity;
mod prose;
pub mod spec;
pub mod vapa;
