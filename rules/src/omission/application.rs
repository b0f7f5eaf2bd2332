//! The last word on a declared gap in a whole application, whose layers hold far more than its results.

use auditscan_engine::config::Quality;
use auditscan_engine::outputs::{Output, Work};
use auditscan_engine::vocabulary::Table;
use auditscan_engine::{Project, Status};
use auditscan_grammars::Family;

use super::Omission;
use super::doubt::FORMULA;
use super::excuse::tells;
use super::journey::Exit;
use super::need::{PLAIN_JUDGMENT, SOME_CHOICES, is_explained};

pub(crate) static FREE_TEXTS: Table = Table::new(
    "free-texts",
    "Words of functions that have a model write something which nobody expects to get twice.",
    "chat copy narrative story reply caption",
);

/// Below this many nodes, some 22 lines, a few assertions pin a function as well as a golden file does.
const WORTH_PINNING: u32 = FORMULA * 3 / 2;

/// A record with this many fields tends to tell its basis in one of them.
const WIDE_RECORD: usize = 12;

/// `is_habit`: most outputs of its layer have the quality, so one with nothing like it is always worth a look.
pub(super) fn rank(project: &Project, omission: &Omission, is_habit: bool) -> Status {
    let hints_at = |quality| omission.output.hints_at(project, quality);
    let has_own_way =
        hints_at(omission.quality) || omission.quality == Quality::Confidence && hints_at(Quality::Provenance);
    let least = if is_habit && !has_own_way { Status::NeedsReview } else { Status::Advisory };
    by_its_result(project, omission).max(least)
}

fn by_its_result(project: &Project, omission: &Omission) -> Status {
    let Omission { output, quality, status, evidence: ref found, .. } = *omission;
    let computes = output.work == Work::Computes;
    let is_compiled = output.contract.keys && project.file(output.file).family != Some(Family::Python);
    match quality {
        Quality::Provenance | Quality::Confidence => of_trust(project, output, quality, status),
        Quality::Lineage if project.config.vocabulary.within(&FREE_TEXTS, output.name()) => Status::Advisory,
        Quality::Lineage if !found.hides_model && output.guesswork(project).chosen < SOME_CHOICES => Status::Advisory,
        Quality::Contract if !computes || !output.is_built => Status::Advisory,
        // Inside one program, a compiler tells every reader when the shape changes.
        Quality::Contract if !found.has_left() && (is_compiled || found.steps.is_empty()) => Status::Advisory,
        Quality::Contract if found.exit != Some(Exit::Sent) => Status::NeedsReview,
        Quality::Baseline if output.sizes(project).0 < WORTH_PINNING => Status::NeedsReview,
        Quality::Lineage | Quality::Contract | Quality::Baseline | Quality::Null => status,
    }
}

/// Only a record that can be seen whole proves that its reader has nothing to go by.
fn of_trust(project: &Project, output: &Output, quality: Quality, status: Status) -> Status {
    let guesswork = output.guesswork(project);
    let is_judgment = output.is_built && output.work == Work::Computes && output.judgment(project) >= PLAIN_JUDGMENT;
    let is_weighable = output.fields.len() >= WIDE_RECORD
        || [Quality::Provenance, Quality::Confidence]
            .into_iter()
            .any(|it| tells(project, output, it) || is_explained(project, output, it));
    if !is_judgment || is_weighable {
        let is_lost = output.dropped[quality as usize].is_some() && !output.hints_at(project, Quality::Provenance);
        return if is_lost { Status::NeedsReview } else { Status::Advisory };
    }
    let is_rating = output.holds_rating(project) && guesswork.chosen >= SOME_CHOICES;
    let is_guess = is_rating || status == Status::Violation && (guesswork.chosen > 0 || guesswork.asks_model);
    match (is_guess && !output.has_parts(project), output.caller_may_add(project, quality)) {
        (true, false) => Status::Violation,
        (false, true) => Status::Advisory,
        _ => Status::NeedsReview,
    }
}
