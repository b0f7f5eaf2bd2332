//! The rule catalogue: one module a rule.
//!
//! Internal to auditscan: it is released only together with the binary and is no interface for other programs.
#![doc(hidden)]

mod boundary_leak;
mod escaped_fakery;
mod fakery;
mod hardcoded_prior;
mod omission;
mod reading;
mod test_changed_to_pass;
mod unexplained_drift;

use auditscan_engine::Catalogue;

pub fn catalogue() -> Catalogue {
    Catalogue::new(vec![
        Box::new(boundary_leak::BoundaryLeak),
        Box::new(hardcoded_prior::HardcodedPrior),
        Box::new(unexplained_drift::UnexplainedDrift),
        Box::new(escaped_fakery::EscapedFakery),
        Box::new(test_changed_to_pass::TestChangedToPass),
    ])
}
