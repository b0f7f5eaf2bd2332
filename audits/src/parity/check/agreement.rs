//! The coverage map and the board, against the findings' folders.

use auditscan_engine::{Note, Place, Status, code};

use super::Faults;
use super::catalogue::{BOARD, COVERAGE, QA};
use crate::parity::case::{APPROVED, Case};
use crate::parity::files::bootstrap::LOCAL;
use crate::parity::files::coverage::{Column, Row};
use crate::parity::files::document::Document;
use crate::parity::files::task_board::Lane;
use crate::parity::terms::{Id, Progress, Stage, Tier, is_nothing};
use crate::parity::tree::Tree;

const SYNC: &str = "Run `auditscan parity sync`, which brings the coverage map and the board in step with the folders.";

/// `elsewhere` are the other checkouts' trees, where a finding may live alone until its branch is merged.
pub(super) fn check(tree: &Tree, elsewhere: &[Tree], faults: &mut Faults) {
    let known: Vec<Id> = elsewhere.iter().chain([tree]).flat_map(Tree::folder_ids).collect();
    if let Some(file) = &tree.coverage_file {
        coverage(tree, file, &known, faults);
    }
    if let Some(file) = &tree.board {
        board(tree, file, &known, faults);
    }
}

fn coverage(tree: &Tree, file: &Document, known: &[Id], faults: &mut Faults) {
    if tree.coverage.tables.is_empty() {
        let message = "There is no table with the columns Behavior / Area, Reference case, Status, Tier and Finding.";
        faults.violation(&COVERAGE, file.first_line(), "no table", message.to_owned()).fix =
            Some("Add the table. If another tool wrote this file, move it and run `auditscan parity init`.".to_owned());
        return;
    }
    let mut is_whole = true;
    for table in &tree.coverage.tables {
        for column in table.missing_columns() {
            let message = format!("The table has no `{}` column.", column.name());
            faults.violation(&COVERAGE, file.place(&table.header), column.name(), message).fix = Some("Add it.".into());
            is_whole = false;
        }
    }
    if !is_whole {
        return;
    }
    for row in &tree.coverage.rows {
        RowCheck { tree, file, row, behavior: row.text(Column::Behavior) }.run(known, faults);
    }
    for (case, id) in tree.cases.iter().filter_map(|case| Some((case, case.id()?))) {
        if tree.coverage.rows_of(id).next().is_none() && case.stage() != Stage::OutOfScope && !tree.is_superseded(id) {
            let message = format!("Finding {id} has no row in the coverage map.");
            faults.violation(&COVERAGE, case.place("id"), "no row", message).fix = Some(SYNC.to_owned());
        }
    }
}

struct RowCheck<'t> {
    tree: &'t Tree,
    file: &'t Document,
    row: &'t Row,
    behavior: String,
}

impl RowCheck<'_> {
    fn place(&self, column: Column) -> Place {
        self.file.place(self.row.cell(column).map_or(&self.row.range, |cell| &cell.range))
    }

    fn report(&self, status: Status, column: Column, what: String, fix: Option<&str>, faults: &mut Faults) {
        let (key, message) =
            (format!("{} {}", self.behavior, column.name()), format!("The row {} {what}.", code(&self.behavior)));
        faults.add(&COVERAGE, status, self.place(column), &key, message).fix = fix.map(str::to_owned);
    }

    fn run(&self, known: &[Id], faults: &mut Faults) {
        let mut malformed = |column, what| self.report(Status::Violation, column, what, None, faults);
        let (row, ids, tier) = (self.row, self.row.ids(), self.row.text(Column::Tier));
        let status = match row.text(Column::Status).parse::<Progress>() {
            Ok(status) => status,
            Err(_) if row.is_ragged() => {
                return malformed(Column::Behavior, "does not have one cell for each column".to_owned());
            }
            Err(advice) => {
                return malformed(
                    Column::Status,
                    format!("has the status {}; {advice}", code(&row.text(Column::Status))),
                );
            }
        };
        if let Some(advice) = tier.parse::<Tier>().err().filter(|_| !is_nothing(&tier) || status >= Progress::Resolved)
        {
            malformed(Column::Tier, format!("has the tier {}; {advice}", code(&tier)));
        }
        if ids.is_empty() && status != Progress::NotStarted {
            malformed(Column::Finding, format!("is {status} but names no finding"));
        }
        for id in ids.iter().filter(|id| !known.contains(id)) {
            malformed(Column::Finding, format!("names finding {id}, which has no folder"));
        }
        let cases = ids.iter().filter_map(|&id| self.tree.case(id).ok());
        let (closed, cases): (Vec<_>, Vec<_>) = cases.partition(|case| case.stage() == Stage::OutOfScope);
        // A row of several findings is as far as the least advanced of them.
        match (cases.iter().min_by_key(|case| (case.stage(), case.tier())), closed.first()) {
            (Some(least), _) => self.against(least, status, faults),
            (None, Some(closed)) if status >= Progress::Resolved => {
                let certainty = if status == Progress::Verified { Status::Violation } else { Status::NeedsReview };
                let what = format!("is {status}, but finding {} was closed without a fix", closed.label());
                self.report(certainty, Column::Status, what, Some(SYNC), faults);
            }
            (None, _) => {}
        }
        let has_passed = |case: &&Case| case.fields.get("verified-at").is_some();
        if let Some(case) = cases.first().filter(|_| status == Progress::Resolved && cases.iter().all(has_passed)) {
            let what = format!("is {status}, but finding {} has passed `verify`", case.label());
            let fix = format!("Run `auditscan parity verify {}` again.", case.label());
            self.report(Status::NeedsReview, Column::Status, what, Some(&fix), faults);
        }
        for case in cases.iter().filter(|case| status == Progress::Verified && case.stage() == Stage::Resolved) {
            self.approval(case, faults);
        }
    }

    fn against(&self, case: &Case, status: Progress, faults: &mut Faults) {
        let (id, stage) = (case.label(), case.stage());
        if status == Progress::NotStarted || stage.is_open() != (status == Progress::FindingOpen) {
            let what = format!("is {status}, but finding {id} is {stage}");
            return self.report(Status::Violation, Column::Status, what, Some(SYNC), faults);
        }
        let own = case.tier().filter(|_| !case.has_lost_tier());
        let Some((stated, own)) = self.row.tier().zip(own).filter(|(stated, own)| stated != own) else {
            return;
        };
        // Other tools update an open finding's tier in one place at a time.
        let certainty = match stage.is_open() {
            true if stated < own => Status::Advisory,
            true => Status::NeedsReview,
            false => Status::Violation,
        };
        self.report(certainty, Column::Tier, format!("has {stated}, but finding {id} has {own}"), Some(SYNC), faults);
    }

    fn approval(&self, case: &Case, faults: &mut Faults) {
        let verdicts = case.verdicts();
        let mut approved = verdicts.iter().filter(|(_, verdict)| *verdict == APPROVED).map(|(name, _)| name);
        let (status, key, lack) = match self.tree.settings.target() {
            Some(target) if case.is_approved_on(&target) => return,
            Some(target) => (Status::Violation, format!("qa-{target}"), format!("no `qa-{target}: approved`")),
            None if approved.clone().any(|environment| environment != LOCAL) => return,
            None if approved.next().is_none() => (Status::Violation, String::new(), "no QA approval".to_owned()),
            None => (Status::NeedsReview, String::new(), "only local QA approval, and no QA target is set".to_owned()),
        };
        let message = format!("The row {} is verified, but finding {} has {lack}.", code(&self.behavior), case.label());
        let note = Note { place: case.place(&key), text: "approvals are recorded in this front matter".to_owned() };
        faults.add(&QA, status, self.place(Column::Status), &self.behavior, message).notes.push(note);
    }
}

fn board(tree: &Tree, file: &Document, known: &[Id], faults: &mut Faults) {
    for (task, lane) in tree.tasks.iter().filter_map(|task| Some((task, task.lane?))) {
        let (id, place) = (task.id, file.place(&task.line));
        if !known.contains(&id) {
            faults.violation(
                &BOARD,
                place,
                &id.to_string(),
                format!("The board lists finding {id}, which has no folder."),
            );
            continue;
        }
        let Ok(stage) = tree.case(id).map(Case::stage) else { continue };
        let status = match (lane, stage) {
            (Lane::Resolved, _) if stage.is_open() => Status::Violation,
            (Lane::Available | Lane::Investigated, _) if !stage.is_open() && !task.is_ticked => Status::Violation,
            (Lane::Available, Stage::Investigated) | (Lane::Investigated, Stage::Open) => Status::NeedsReview,
            // QA and the pull request are work too, so this may be meant.
            (Lane::InProgress, _) if !stage.is_open() && !task.is_ticked => Status::NeedsReview,
            _ => continue,
        };
        let message = format!("The board lists finding {id} under `{}`, but it is {stage}.", lane.heading());
        faults.add(&BOARD, status, place, &id.to_string(), message).fix = Some(SYNC.to_owned());
    }
    // The board keeps resolved findings for a week only.
    for (case, id) in
        tree.cases.iter().filter(|case| case.stage().is_open()).filter_map(|case| Some((case, case.id()?)))
    {
        if tree.tasks.iter().all(|task| task.id != id) && !file.text.contains(case.name()) {
            let message = format!("Finding {id} is {} but is not on the board.", case.stage());
            faults.violation(&BOARD, case.place("id"), "unlisted", message).fix = Some(SYNC.to_owned());
        }
    }
}
