//! The rule catalogue: one module a rule.
//!
//! Internal to auditscan: it is released only together with the binary and is no interface for other programs.
#![doc(hidden)]

mod boundary_leak;
mod hardcoded_prior;
mod reading;

use auditscan_engine::Catalogue;

pub fn catalogue() -> Catalogue {
    Catalogue::new(vec![Box::new(boundary_leak::BoundaryLeak), Box::new(hardcoded_prior::HardcodedPrior)])
}
