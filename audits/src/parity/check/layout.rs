//! The files and folders that a tree must have, and what interrupted commands leave in it.

use auditscan_engine::{Place, Status, code, paths};
use auditscan_grammars::Span;
use jiff::Timestamp;

use super::Faults;
use super::catalogue::{LAYOUT, MINIMUM, QA};
use crate::parity::activity;
use crate::parity::case::{Case, README, RESOLUTION};
use crate::parity::terms::{Stage, Tier};
use crate::parity::tree::{self, Tree};

/// How the drafts of atomic writes are named.
const DRAFT_PREFIX: &str = ".tmp";

pub(super) fn check(tree: &Tree, now: Timestamp, faults: &mut Faults) {
    for (path, reason) in &tree.unreadable {
        faults.violation(&LAYOUT, Place::file(path), "unreadable", format!("{reason}.")).fix =
            Some("Make it a readable UTF-8 file inside the project.".to_owned());
    }
    let is_unreadable = |path: &str| tree.unreadable.iter().any(|(other, _)| paths::is_within(other, path));
    let required =
        [(tree::BOOTSTRAP, &tree.bootstrap), (tree::COVERAGE, &tree.coverage_file), (tree::BOARD, &tree.board)];
    for (name, _) in required.iter().filter(|(name, file)| file.is_none() && !is_unreadable(&tree.path(name))) {
        faults.violation(&LAYOUT, Place::file(&tree.path(name)), "missing", format!("The tree has no `{name}`.")).fix =
            Some("Restore it, or run `auditscan parity init`, which writes only what is missing.".to_owned());
    }
    for folder in tree.strays.iter().filter(|folder| !is_unreadable(folder) && !is_qa_leftover(tree, folder)) {
        let message = format!("The folder {} has no `{README}`, so it counts as no finding.", code(folder));
        faults.violation(&LAYOUT, Place::file(&paths::child(folder, README)), "no readme", message);
    }
    for case in tree.cases.iter().filter(|case| !is_unreadable(&case.folder)) {
        shelf(case, faults);
    }
    settings(tree, faults);
    leftovers(tree, now, faults);
}

/// QA notes are written under `findings/` even after the finding has moved.
fn is_qa_leftover(tree: &Tree, folder: &str) -> bool {
    paths::file_name(folder).parse().is_ok_and(|id| tree.cases_of(id).any(|case| case.is_moved))
}

fn shelf(case: &Case, faults: &mut Faults) {
    let id = case.label();
    let (message, flag) = match (case.stage(), case.is_moved, &case.resolution) {
        (Stage::Resolved, false, Some(_)) => (format!("has a `{RESOLUTION}` but still lies in `findings/`"), ""),
        (Stage::Resolved, false, None) => (format!("is marked resolved but has no `{RESOLUTION}`"), ""),
        (Stage::OutOfScope, false, _) => {
            ("is out of scope but still lies in `findings/`".to_owned(), " --out-of-scope")
        }
        (stage, true, None) if stage != Stage::OutOfScope => {
            (format!("lies in `resolved/` with no `{RESOLUTION}`, and nothing says that it is out of scope"), "")
        }
        _ => return,
    };
    faults.violation(&LAYOUT, case.place("status"), "shelf", format!("Finding {id} {message}.")).fix =
        Some(format!("Run `auditscan parity resolve {id}{flag}` to finish resolving it."));
}

fn settings(tree: &Tree, faults: &mut Faults) {
    let (Some(bootstrap), settings) = (&tree.bootstrap, &tree.settings) else { return };
    if bootstrap.text.trim().is_empty() {
        let message = format!("`{}` is empty, so the gates use their defaults.", tree::BOOTSTRAP);
        faults.add(&LAYOUT, Status::NeedsReview, Place::file(&bootstrap.path), "empty", message).fix =
            Some("Restore it, or delete it and run `auditscan parity init`.".to_owned());
    }
    if let Some(written) = settings.written_minimum.as_ref().filter(|written| Tier::within(&written.text).is_none()) {
        let message = format!("CONFIDENCE_MIN is {}, which is no tier.", code(&written.text));
        faults.violation(&MINIMUM, bootstrap.place(&written.range), "setting", message).fix =
            Some("Write one of tier-0 to tier-3.".to_owned());
    }
    if let Some((written, target)) = settings.written_target.as_ref().zip(settings.target())
        && !settings.environments.is_empty()
        && !settings.environments.contains(&target)
    {
        let message = format!("The QA target {} is not among the QA environments.", code(&target));
        faults.add(&QA, Status::NeedsReview, bootstrap.place(&written.range), "setting", message).fix =
            Some("Add it to the list, or name one that is listed.".to_owned());
    }
}

fn leftovers(tree: &Tree, now: Timestamp, faults: &mut Faults) {
    for record in activity::records(tree, now).iter().filter(|record| record.stale) {
        let message =
            format!("The record of {} is stale: that command probably did not finish.", code(&record.command));
        faults.add(&LAYOUT, Status::Advisory, Place::new(&record.path, Span::new(0, 1)), "stale", message).fix =
            Some("Run `auditscan parity prune`.".to_owned());
    }
    let of_cases = tree.cases.iter().flat_map(|case| [case.folder.clone(), paths::child(&case.folder, "refs")]);
    let folders = [tree.folder.clone(), tree.path(tree::ACTIVITY)].into_iter().chain(of_cases);
    let entries = folders.flat_map(|folder| tree.disk.list(&folder));
    for draft in entries.filter(|path| paths::file_name(path).starts_with(DRAFT_PREFIX)) {
        let message = format!("{} is a draft that an interrupted command left.", code(&draft));
        faults.add(&LAYOUT, Status::Advisory, Place::file(&draft), "draft", message).fix =
            Some("Delete it, and run that command again.".to_owned());
    }
}
