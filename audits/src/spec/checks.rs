//! The ids and descriptions under which the spec audit's findings are reported.

use auditscan_engine::{Example, Principle, RuleInfo};

const fn check(
    id: &'static str,
    summary: &'static str,
    explanation: &'static str,
    limits: &'static str,
    fix: &'static str,
) -> RuleInfo {
    let (bad, good) = (Example::tree(&[]), Example::tree(&[]));
    RuleInfo { id, principle: Principle::Maturity, summary, explanation, limits, fix, bad, good, tables: &[] }
}

pub(super) static CONTRADICTION: RuleInfo = check(
    "spec-contradiction",
    "The code does something other than its requirement says.",
    "A limit, default, status or message in a file that implements a requirement differs from the requirement's.",
    "Differences in logic, and values that are defined in another file.",
    "Change the code, or record the new behaviour in the spec.",
);
pub(super) static GAP: RuleInfo = check(
    "spec-gap",
    "A branch does something that users notice and that no requirement describes.",
    "The branch refuses, prints a message or reads a flag, and no scenario quotes or resembles that.",
    "A scenario that describes the branch in quite other words.",
    "Add a scenario if it is meant, or remove the behaviour.",
);
pub(super) static PROMISE: RuleInfo = check(
    "spec-unimplemented",
    "A requirement promises something that the code no longer has.",
    "A name that history shows being deleted, a quoted message that is in no source, or an implementation that only tests call.",
    "Promises that quote nothing, and messages that are put together from many pieces.",
    "Implement it, or take it out of the spec.",
);
pub(super) static DELTA: RuleInfo = check(
    "spec-delta",
    "A delta of the change cannot be applied to its base spec.",
    "Archiving the change would be refused. The audit used the base spec of that capability.",
    "Refusals that depend on prose outside the requirement blocks.",
    "Correct the delta before archiving.",
);
pub(super) static ANCHOR: RuleInfo = check(
    "spec-anchor",
    "A comment names a requirement that does not exist.",
    "`spec: CAPABILITY#NAME` must name a requirement or a scenario of that capability.",
    "Comments in another form.",
    "Correct the name, or remove the comment.",
);

pub(super) static ALL: [&RuleInfo; 5] = [&CONTRADICTION, &GAP, &PROMISE, &DELTA, &ANCHOR];
