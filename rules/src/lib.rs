//! The rule catalogue: one module a rule.
//!
//! Internal to auditscan: it is released only together with the binary and is no interface for other programs.
#![doc(hidden)]

mod boundary_leak;
mod escaped_fakery;
mod fakery;
mod hardcoded_prior;
mod laundered_uncertainty;
mod missing_lineage;
mod omission;
mod overstated_maturity;
mod reading;
mod rule_file;
mod suppressed_null;
mod test_changed_to_pass;
mod uncontracted_output;
mod unexplained_drift;

use auditscan_engine::Catalogue;

pub use reading::calls::{is_log, is_print, is_sleep};
pub use rule_file::rule_file_schema;
pub use test_changed_to_pass::standing::{Standing, TestStanding, test_standings};

pub fn catalogue() -> Catalogue {
    Catalogue::new(vec![
        Box::new(laundered_uncertainty::LaunderedUncertainty),
        Box::new(boundary_leak::BoundaryLeak),
        Box::new(hardcoded_prior::HardcodedPrior),
        Box::new(overstated_maturity::OverstatedMaturity),
        Box::new(missing_lineage::MissingLineage),
        Box::new(unexplained_drift::UnexplainedDrift),
        Box::new(suppressed_null::SuppressedNull),
        Box::new(escaped_fakery::EscapedFakery),
        Box::new(uncontracted_output::UncontractedOutput),
        Box::new(test_changed_to_pass::TestChangedToPass),
    ])
    .reading_rule_files(rule_file::read)
}
