//! How much a result needs a quality, going by what it is made of. A judgment needs each more than an exact sum does.

use auditscan_engine::config::Quality;
use auditscan_engine::outputs::words::{FORECASTS, STORAGE_VERBS};
use auditscan_engine::outputs::{Output, Work};
use auditscan_engine::{Project, Status};

use super::doubt::SHORT_FORMULA;
use super::excuse::{is_excused, tells_origin};
use super::nature::has_quantity;

/// With this many signs of judgment, a result is plainly no exact sum.
const PLAIN_JUDGMENT: usize = 2;
/// With this many weights and cut-offs, its figures owe more to its author than to its data.
const MANY_CHOICES: usize = 5;
/// Below this many nodes, some fifteen lines, or with this many fields at most, a result is a helper's.
const SLIGHT: u32 = 100;
const FEW_FIELDS: usize = 3;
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

/// Its name promises a prediction, and a fitted model gives it.
pub(super) fn is_inference(project: &Project, output: &Output) -> bool {
    project.config.vocabulary.within(&FORECASTS, output.name()) && output.guesswork(project).asks_model
}

/// Its reader is shown enough of the working to weigh it without the quality.
pub(super) fn is_explained(project: &Project, output: &Output, quality: Quality) -> bool {
    match quality {
        Quality::Null | Quality::Contract | Quality::Baseline => false,
        Quality::Confidence if tells_origin(project, output) || output.handles_confidence(project) => true,
        _ if output.name().to_lowercase().ends_with("breakdown") => true,
        _ => output.may_show_working(project) || is_excused(project, output, quality),
    }
}

/// The highest status that an omission can have.
pub(super) fn need(project: &Project, output: &Output, quality: Quality) -> Status {
    let (judgment, guesswork) = (output.judgment(project), output.guesswork(project));
    let is_weighed = guesswork.chosen > 0 && judgment >= PLAIN_JUDGMENT;
    let (is_plain, is_likely) = match quality {
        Quality::Null => (true, true),
        Quality::Contract => {
            let is_slight = output.sizes(project).0 < SLIGHT || output.fields.len() <= FEW_FIELDS;
            let is_rating = output.holds_rating(project);
            (
                is_rating && has_quantity(project, output) && output.sizes(project).0 >= SLIGHT,
                is_rating || guesswork.chosen > 0 || !is_slight,
            )
        }
        Quality::Baseline => {
            // Live figures that are only gathered or counted cannot be pinned, and have no formula to drift.
            let is_live = output.formula_size(project).is_none()
                && guesswork.chosen == 0
                && (output.work != Work::Computes || project.config.vocabulary.starts(&STORAGE_VERBS, output.name()));
            (is_weighed, !is_live && (judgment >= PLAIN_JUDGMENT || output.sizes(project).0 >= SLIGHT))
        }
        Quality::Provenance | Quality::Confidence | Quality::Lineage => {
            let is_forecast = project.config.vocabulary.within(&FORECASTS, output.name());
            let is_guess = is_forecast || guesswork.asks_model && judgment > 0;
            let is_rated = is_weighed && output.holds_rating(project);
            let is_weighty = is_rated && (guesswork.chosen >= MANY_CHOICES || judgment > PLAIN_JUDGMENT);
            let is_weighed = is_rated || is_weighed && guesswork.chosen >= MANY_CHOICES;
            // Not even its caller knows which rows it fetched.
            let is_untraceable = quality == Quality::Lineage
                && output.holds_rating(project)
                && output.formula_size(project).is_none()
                && output.traces(project, quality) == 0;
            if is_explained(project, output, quality) {
                (false, is_forecast && !is_excused(project, output, quality))
            } else {
                ((is_forecast || is_weighty) && output.is_built, is_guess || is_weighed || is_untraceable)
            }
        }
    };
    match (is_plain, is_likely) {
        (true, _) => Status::Violation,
        (false, true) => Status::NeedsReview,
        (false, false) => Status::Advisory,
    }
}
