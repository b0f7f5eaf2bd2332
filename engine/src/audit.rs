//! What an audit beside the scan needs of the engine: the project, and a report of its own findings.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::change::Range;
use crate::report::{Draft, Locator, Report, Reported};
use crate::scan::{Request, scan_project};
use crate::source::HeldTexts;
use crate::{Catalogue, Finding, Progress, Project, Rule, RuleInfo, Summaries, Workspace};

/// The working tree with every import resolved, and no rule run.
pub fn project(workspace: &Workspace, progress: &dyn Progress) -> Project {
    Project::load(workspace, workspace.work_tree(), &[], progress)
}

/// The later side of a change, whose [`Project::change`] has the earlier one, and what the rules find in the change.
pub fn change(
    workspace: &Workspace,
    catalogue: &Catalogue,
    range: Range,
    progress: &dyn Progress,
) -> anyhow::Result<(Project, Report)> {
    scan_project(workspace, catalogue, &Request { range: Some(range), ..Request::default() }, progress)
}

/// A project of only these texts, by path, for an audit that reads its own files whether or not git ignores them.
pub fn project_of(workspace: &Workspace, texts: BTreeMap<String, String>, progress: &dyn Progress) -> Project {
    Project::load(workspace, Arc::new(HeldTexts::new(texts)), &[], progress)
}

/// The working tree, with one rule's summaries taken in the same parse.
pub struct Survey<R> {
    pub project: Project,
    reader: std::marker::PhantomData<R>,
}

impl<R: Rule> Survey<R> {
    pub fn of(workspace: &Workspace, reader: &R, progress: &dyn Progress) -> Self {
        let project = Project::load(workspace, workspace.work_tree(), &[reader], progress);
        Self { project, reader: std::marker::PhantomData }
    }

    pub fn summaries(&self) -> Summaries<'_, R::Summary> {
        Summaries::in_slot(&self.project, 0)
    }
}

/// An audit's findings in the shape of a scan's. `checks` are all that it ran, whether they found something or not.
pub fn report(
    workspace: &Workspace,
    project: &Project,
    checks: &[&'static RuleInfo],
    findings: impl IntoIterator<Item = (&'static RuleInfo, Finding)>,
) -> Report {
    let mut locator = Locator::new(project);
    let mut findings: Vec<_> =
        findings.into_iter().filter_map(|(check, finding)| locator.report(check, finding)).collect();
    Reported::sort_and_fingerprint(&mut findings);
    let draft = Draft { findings, texts: locator.into_texts(), ran: checks.to_vec(), ..Draft::default() };
    Report::new(workspace, project, &Request::default(), draft).without_scan_details()
}
