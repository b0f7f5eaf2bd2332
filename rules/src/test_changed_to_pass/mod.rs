//! Not built yet.

use auditscan_engine::{Example, FileView, Finding, Principle, Project, Rule, RuleInfo, Summaries};

static INFO: RuleInfo = RuleInfo {
    id: "test-changed-to-pass",
    principle: Principle::Spine,
    summary: "Not built yet.",
    explanation: "",
    limits: "",
    fix: "",
    bad: Example::tree(&[]),
    good: Example::tree(&[]),
    tables: &[],
};

pub(crate) struct TestChangedToPass;

impl Rule for TestChangedToPass {
    type Summary = ();

    fn info(&self) -> &'static RuleInfo {
        &INFO
    }

    fn summarise(&self, _: &FileView) {}

    fn judge(&self, project: &Project, _: Summaries<()>) -> Vec<Finding> {
        let _ = project;
        Vec::new()
    }
}
