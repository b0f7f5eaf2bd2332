//! The checks of this audit, declared as rules so that SARIF can describe them.

use auditscan_engine::{Example, Principle, RuleInfo};

const fn check(id: &'static str, summary: &'static str, fix: &'static str) -> RuleInfo {
    RuleInfo {
        id,
        principle: Principle::Contracts,
        summary,
        explanation: summary,
        limits: "Whatever takes a reader, or lives only in the tracker. The report lists that under Human Review Notes.",
        fix,
        bad: Example::tree(&[]),
        good: Example::tree(&[]),
        tables: &[],
    }
}

pub(super) static WORKSPACE: RuleInfo =
    check("workspace", "The execution workspace is incomplete or inconsistent", "Recreate it with vapa-exec.");
pub(super) static APPROVAL: RuleInfo =
    check("approval", "The work was not approved", "Have the issue approved, or record who authorised the execution.");
pub(super) static CONTRACT: RuleInfo = check(
    "contract",
    "The brief does not quote the issue faithfully",
    "Quote the issue word for word in the brief, or record there why the item is left out.",
);
pub(super) static DESIGN: RuleInfo = check(
    "design",
    "A confirmed design differs from its archive or from the brief",
    "Archive and quote the latest confirmed version as it was posted.",
);
pub(super) static SCOPE: RuleInfo = check(
    "scope",
    "The change reaches beyond the plan",
    "Take it out of the change, or record the reason under the log's deviations.",
);
pub(super) static CHURN: RuleInfo = check(
    "formatting-churn",
    "Lines are changed only in their formatting",
    "Restore them, or reformat in a change of its own.",
);
pub(super) static NOISE: RuleInfo =
    check("generated-noise", "Generated or local files are committed", "Remove them and have git ignore them.");
pub(super) static SECRET: RuleInfo = check(
    "secret",
    "A credential is in the change or the workspace",
    "Revoke it, and remove it from the file and from the branch's history.",
);
pub(super) static DEPENDENCY: RuleInfo = check(
    "unapproved-dependency",
    "A new dependency was not approved",
    "Remove it, or have it approved and list it under the plan's new dependencies.",
);
pub(super) static INTERFACE: RuleInfo = check(
    "undeclared-interface",
    "A public interface changes without the plan saying so",
    "Undo it, or declare it in the plan's Design section.",
);
pub(super) static CONFORMANCE: RuleInfo = check(
    "conformance",
    "New code ignores what the survey found",
    "Use what exists, or record the reason under the log's deviations.",
);
pub(super) static CRITERION: RuleInfo = check(
    "criterion",
    "An acceptance criterion is not shown to be met",
    "Name its place in the plan's mapping, and cite a capture in evidence/ for it in the test report.",
);
pub(super) static EVIDENCE: RuleInfo = check(
    "test-evidence",
    "A claimed test result is not backed by its capture",
    "Run the command again, save its output in evidence/ and cite that file.",
);
pub(super) static UI: RuleInfo = check(
    "ui-evidence",
    "A user interface lacks rendered evidence",
    "Add it to evidence/ and the test report, or record the gap under the report's known gaps.",
);
pub(super) static DECOMPOSITION: RuleInfo = check(
    "decomposition",
    "The sub-issues do not add up to an integrated whole",
    "Bring decomposition.md, the state and the branch into agreement.",
);
pub(super) static DRAFT: RuleInfo =
    check("pr-draft", "The pull request's draft lacks something that a validator needs", "Add it to PR_DRAFT.md.");
pub(super) static ANSWER: RuleInfo = check(
    "answer",
    "An answer was refused, or says that something is wrong",
    "Correct the answer, or mend what it found.",
);

pub(super) static ALL: [&RuleInfo; 17] = [
    &WORKSPACE,
    &APPROVAL,
    &CONTRACT,
    &DESIGN,
    &SCOPE,
    &CHURN,
    &NOISE,
    &SECRET,
    &DEPENDENCY,
    &INTERFACE,
    &CONFORMANCE,
    &CRITERION,
    &EVIDENCE,
    &UI,
    &DECOMPOSITION,
    &DRAFT,
    &ANSWER,
];
