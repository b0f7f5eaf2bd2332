//! The checks, declared as the scan's rules are, so that every report format can describe them.

use auditscan_engine::{Example, Principle, RuleInfo};

const fn declare(id: &'static str, principle: Principle, summary: &'static str, fix: &'static str) -> RuleInfo {
    RuleInfo {
        id,
        principle,
        summary,
        explanation: summary,
        limits: "It reads files and runs nothing, so captures, test results and approvals are taken as they are stated.",
        fix,
        bad: Example::tree(&[]),
        good: Example::tree(&[]),
        tables: &[],
    }
}

pub(super) static LAYOUT: RuleInfo = declare(
    "parity-layout",
    Principle::Contracts,
    "A file or folder of the parity tree is missing, unreadable or in the wrong place.",
    "Restore the file, or move it to where it belongs.",
);
pub(super) static IDENTITY: RuleInfo = declare(
    "parity-identity",
    Principle::Lineage,
    "A finding's id or slug is malformed, used twice, or not that of its folder.",
    "Name the folder `NNN-slug`, with an id and a slug of its own, and write the same in the front matter.",
);
pub(super) static FRONT_MATTER: RuleInfo = declare(
    "parity-front-matter",
    Principle::Contracts,
    "A finding's front matter lacks a field or has a value that is not allowed.",
    "Correct the field between the two `---` lines at the top of the README.",
);
pub(super) static EVIDENCE: RuleInfo = declare(
    "parity-evidence",
    Principle::Provenance,
    "A resolution's evidence block is missing, malformed, records a failure or names a file that is not there.",
    "Correct the block, or let `auditscan parity resolve` write it again.",
);
pub(super) static TIER: RuleInfo = declare(
    "parity-tier",
    Principle::Provenance,
    "A finding claims a tier that its files do not support.",
    "Supply the evidence, or lower the tier.",
);
pub(super) static MINIMUM: RuleInfo = declare(
    "parity-confidence-min",
    Principle::Provenance,
    "A finding is resolved below the project's CONFIDENCE_MIN.",
    "Gather stronger evidence with `auditscan parity compare` or a characterization test, then resolve again.",
);
pub(super) static INVESTIGATION: RuleInfo = declare(
    "parity-investigation",
    Principle::Lineage,
    "A finding is resolved without an investigation, or against it.",
    "Record the root cause with `auditscan parity investigate`.",
);
pub(super) static QA: RuleInfo = declare(
    "parity-qa",
    Principle::Maturity,
    "A behavior is verified, or a pull request opened, without the QA approval that it needs.",
    "Record the approval with `auditscan parity qa`, or set the row back to `resolved`.",
);
pub(super) static COVERAGE: RuleInfo = declare(
    "parity-coverage",
    Principle::Maturity,
    "A row of the coverage map is malformed or disagrees with the findings' folders.",
    "Correct the row.",
);
pub(super) static BOARD: RuleInfo = declare(
    "parity-board",
    Principle::Maturity,
    "The task board disagrees with the findings' folders.",
    "Correct or remove the line.",
);

pub(super) static ALL: [&RuleInfo; 10] =
    [&LAYOUT, &IDENTITY, &FRONT_MATTER, &EVIDENCE, &TIER, &MINIMUM, &INVESTIGATION, &QA, &COVERAGE, &BOARD];
