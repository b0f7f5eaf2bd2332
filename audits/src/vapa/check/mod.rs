//! The checks, one module for each step of the audit.

mod amendments;
mod approval;
mod captures;
mod claims;
mod completeness;
mod contract;
mod declared;
mod decomposition;
mod designs;
mod draft;
mod gaps;
mod layering;
mod leaks;
mod located;
mod places;
mod quotes;
mod reach;
mod reuse;
mod scope;
mod terms;
mod tokens;
mod trace;
mod ui;
mod ui_spec;

use auditscan_engine::report::Report;
use auditscan_engine::{Status, code};

pub(super) use quotes::key_words;

use super::budget::{Input, Memory};
use super::children::Child;
use super::history::{History, is_bookkeeping};
use super::read::document::{Block, prose};
use super::read::folder::Folder;
use super::read::headings::{DEVIATIONS, HUMAN_DECISIONS, SURVEY};
use super::review::{Review, Severity};
use crate::diff::{Diff, Edit, Version};
use crate::prose::Prose;

const WEAKENED_TEST: &str = "test-changed-to-pass";

/// Everything that the checks may read.
pub(super) struct Work<'w> {
    pub(super) issue: &'w str,
    pub(super) folder: &'w Folder,
    pub(super) parent: Option<&'w Folder>,
    pub(super) children: &'w [Child],
    pub(super) history: &'w History,
    pub(super) diff: &'w Diff<'w>,
    pub(super) scan: &'w Report,
    pub(super) ends_in_work_tree: bool,
    pub(super) earlier: Option<&'w Memory>,
    pub(super) input: &'w Input,
}

impl Work<'_> {
    /// The changed files outside every workspace.
    fn edits(&self) -> impl Iterator<Item = &Edit> + Clone {
        self.diff.edits.iter().filter(|edit| !is_bookkeeping(&edit.latest().path))
    }

    /// This workspace and its children's, whose plans together cover a parent's change.
    fn folders(&self) -> impl Iterator<Item = &Folder> + Clone {
        std::iter::once(self.folder).chain(self.children.iter().filter_map(|child| child.folder.as_ref()))
    }

    fn human_decisions(&self) -> Prose {
        let pages = self.folders().chain(self.parent).flat_map(|folder| [&folder.brief, &folder.log]);
        prose(pages.flat_map(|page| page.section(HUMAN_DECISIONS)))
    }

    /// The survey is a page of its own, or a section of the plan.
    fn survey(&self) -> Vec<&Block> {
        self.folders().flat_map(|it| it.survey.blocks.iter().chain(it.plan.section(SURVEY))).collect()
    }

    fn deviations(&self) -> Prose {
        prose(self.folders().flat_map(|folder| folder.log.section(DEVIATIONS).chain(folder.plan.section(DEVIATIONS))))
    }
}

pub(super) fn all(work: &Work) -> Review {
    let mut review = Review::default();
    let issue = completeness::check(work, &mut review);
    approval::check(work, issue.as_ref(), &mut review);
    let criteria = contract::check(work, issue.as_ref(), &mut review);
    designs::check(work, issue.as_ref(), &mut review);
    scope::check(work, &mut review);
    leaks::check(work, &mut review);
    declared::check(work, &mut review);
    layering::check(work, &mut review);
    reuse::check(work, &mut review);
    tokens::check(work, &mut review);
    review.ask("patterns", "Does the new code follow the surveyed patterns of naming, error handling and tests?");
    scan_findings(work, &mut review);
    lost_assertions(work, &mut review);
    let has_passing_run = captures::check(work, &mut review);
    let rendering = ui::check(work, &mut review);
    trace::check(work, &criteria, has_passing_run, rendering, &mut review);
    decomposition::check(work, issue.as_ref(), has_passing_run, &mut review);
    draft::check(work, &criteria, &mut review);
    review
}

/// A test that was weakened undermines all other evidence, so it weighs one step more than the rest.
fn scan_findings(work: &Work, review: &mut Review) {
    for found in &work.scan.findings {
        let Some(path) = found.path().filter(|path| !is_bookkeeping(path)) else { continue };
        let severity = match (found.rule.id == WEAKENED_TEST, found.status) {
            (true, Status::Violation) => Severity::P0,
            (true, Status::NeedsReview) | (false, Status::Violation) => Severity::P1,
            (true, Status::Advisory) | (false, Status::NeedsReview) => Severity::P2,
            (false, Status::Advisory) => continue,
        };
        let finding = review.find(found.rule, severity, &found.fingerprint, found.message.clone());
        finding.at(path, found.region().map(|region| region.line)).action(&found.fix);
    }
    let sources =
        work.edits().filter_map(|edit| edit.after.as_ref()).filter(|it| work.diff.after.file_at(&it.path).is_some());
    for version in sources.filter(|it| it.model.as_ref().is_none_or(|model| model.first_error.is_some())) {
        let path = code(&version.path);
        review.notes.push(format!(
            "{path} was not read as code, or only in part, so its interfaces and tests were not checked."
        ));
    }
}

/// The scan lets a test follow a change to its subject. Here the same agent wrote both, so a reader should look.
fn lost_assertions(work: &Work, review: &mut Review) {
    let count = |side: &Option<Version>| -> usize {
        let text = side.as_ref().map_or("", |version| &version.text);
        ["assert", "expect(", "t.Error", "t.Fatal"].iter().map(|call| text.matches(call).count()).sum()
    };
    for edit in work.edits().filter(|edit| !edit.latest().is_production && count(&edit.after) < count(&edit.before)) {
        let path = &edit.latest().path;
        if !review.findings.iter().any(|it| it.check.id == WEAKENED_TEST && it.path.as_ref() == Some(path)) {
            let question = format!("{} has fewer assertions than before. Does the issue call for that?", code(path));
            review.ask(&format!("assertions:{path}"), question);
        }
    }
}
