//! Not built yet.

use auditscan_engine::{Example, FileView, Finding, Principle, Project, Rule, RuleInfo, Summaries};

static INFO: RuleInfo = RuleInfo {
    id: "unexplained-drift",
    principle: Principle::Baselines,
    summary: "Not built yet.",
    explanation: "",
    limits: "",
    fix: "",
    bad: Example::tree(&[]),
    good: Example::tree(&[]),
    tables: &[],
};

pub(crate) struct UnexplainedDrift;

impl Rule for UnexplainedDrift {
    type Summary = ();

    fn info(&self) -> &'static RuleInfo {
        &INFO
    }

    fn summarise(&self, _: &FileView) {}

    fn judge(&self, project: &Project, _: Summaries<()>) -> Vec<Finding> {
        crate::omission::unpinned(project)
    }
}
