//! How much a result needs a quality, going by what it is made of. A judgment needs each more than an exact sum does.

use auditscan_engine::config::Quality;
use auditscan_engine::outputs::Output;
use auditscan_engine::{Project, Status};

use super::doubt::SHORT_FORMULA;
use super::excuse::is_excused;
use super::nature::has_quantity;

/// With this many signs of judgment, a result is plainly no exact sum.
const PLAIN_JUDGMENT: usize = 2;
/// In a file of this many nodes, some fifty lines, a short function is a helper or a wrapper of the real work.
const LARGE_FILE: u32 = 300;

pub(super) fn is_telling(project: &Project, output: &Output) -> bool {
    let (own, file) = output.sizes(project);
    own >= SHORT_FORMULA || file >= LARGE_FILE
}

/// Its siblings' habit of stating a confidence may not be meant for it.
pub(super) fn is_in_doubt(project: &Project, output: &Output) -> bool {
    is_telling(project, output) && need(project, output, Quality::Confidence) != Status::Violation
}

/// The highest status that an omission can have.
pub(super) fn need(project: &Project, output: &Output, quality: Quality) -> Status {
    let (judgment, is_weighed) = (output.judgment(project), output.has_chosen_numbers(project));
    let (is_plain, is_likely) = match quality {
        Quality::Null => (true, true),
        Quality::Contract => (judgment > 0 && has_quantity(project, output), true),
        Quality::Baseline => (is_weighed && judgment >= PLAIN_JUDGMENT, true),
        Quality::Provenance | Quality::Confidence | Quality::Lineage => {
            let may_hold_it = is_excused(project, output, quality)
                || quality == Quality::Confidence && output.handles_confidence(project);
            let is_plain = is_weighed && judgment >= PLAIN_JUDGMENT && output.is_built;
            (is_plain && !may_hold_it, is_plain || output.holds_rating(project) && !may_hold_it)
        }
    };
    match (is_plain, is_likely) {
        (true, _) => Status::Violation,
        (false, true) => Status::NeedsReview,
        (false, false) => Status::Advisory,
    }
}
