//! The last word on a declared gap in a whole application, whose layers hold far more than its results.

use auditscan_engine::config::Quality;
use auditscan_engine::outputs::{Output, Work};
use auditscan_engine::vocabulary::Table;
use auditscan_engine::{Project, Status};

use super::doubt::FORMULA;
use super::evidence::Evidence;
use super::excuse::tells;
use super::journey::Exit;
use super::need::{PLAIN_JUDGMENT, SOME_CHOICES};

pub(crate) static FREE_TEXTS: Table = Table::new(
    "free-texts",
    "Words of functions that have a model write something which nobody expects to get twice.",
    "chat copy narrative story reply caption",
);

/// Below this many nodes, some 22 lines, a few assertions pin a function as well as a golden file does.
const WORTH_PINNING: u32 = FORMULA * 3 / 2;

/// A record with this many fields tends to tell its basis in one of them.
const WIDE_RECORD: usize = 12;

pub(super) fn rank(project: &Project, output: &Output, quality: Quality, status: Status, found: &Evidence) -> Status {
    let computes = output.work == Work::Computes;
    match quality {
        Quality::Provenance | Quality::Confidence => of_trust(project, output, quality, status),
        Quality::Lineage if project.config.vocabulary.within(&FREE_TEXTS, output.name()) => Status::Advisory,
        Quality::Lineage if !found.hides_model && output.guesswork(project).chosen < SOME_CHOICES => Status::Advisory,
        Quality::Contract if !computes => Status::Advisory,
        Quality::Contract if found.exit != Some(Exit::Sent) => Status::NeedsReview,
        Quality::Baseline if output.sizes(project).0 < WORTH_PINNING => Status::NeedsReview,
        Quality::Lineage | Quality::Contract | Quality::Baseline | Quality::Null => status,
    }
}

/// Only a record that can be seen whole proves that its reader has nothing to go by.
fn of_trust(project: &Project, output: &Output, quality: Quality, status: Status) -> Status {
    let guesswork = output.guesswork(project);
    let is_judgment = output.is_built && output.work == Work::Computes && output.judgment(project) >= PLAIN_JUDGMENT;
    if !is_judgment || output.fields.len() >= WIDE_RECORD {
        return if output.dropped[quality as usize].is_some() { Status::NeedsReview } else { Status::Advisory };
    }
    let tells_nothing = ![Quality::Provenance, Quality::Confidence].iter().any(|&it| tells(project, output, it));
    let is_bare_rating = tells_nothing && output.holds_rating(project) && guesswork.chosen >= SOME_CHOICES;
    let is_guess = is_bare_rating || status == Status::Violation && (guesswork.chosen > 0 || guesswork.asks_model);
    let is_seen_whole = !output.has_parts(project) && !output.may_show_working(project);
    if is_guess && is_seen_whole { Status::Violation } else { Status::NeedsReview }
}
