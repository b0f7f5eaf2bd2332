//! What speaks against an omission in a declared layer: that the output is no result, or has the quality in its own way.

use auditscan_engine::config::Quality;
use auditscan_engine::outputs::words::{ANALYSES, FORECASTS};
use auditscan_engine::outputs::{Output, Reach, Work};
use auditscan_engine::{Project, Status};

use super::excuse::{is_excused, tells};
use super::nature::Nature;

/// Below this many nodes, some fifteen lines, a function that fetches nothing is a formula on its caller's data.
pub(super) const FORMULA: u32 = 100;
/// Below this many, some nine lines, it is too short to show what its result is made of.
pub(super) const SHORT_FORMULA: u32 = 60;

/// What the rest of its layer says of an output.
pub(super) struct Company {
    /// What serves another output may serve this one too.
    pub(super) may_cover_it: bool,
    /// Other outputs are used, and this one is not.
    pub(super) leaves_it_unused: bool,
    /// The layer has many outputs, and some do more than a formula does.
    pub(super) has_larger_results: bool,
}

pub(super) fn is_formula(project: &Project, output: &Output) -> bool {
    output.formula_size(project).is_some_and(|size| size < FORMULA)
}

/// Of the gaps that need review, readers dispute those in such a result more often than not, or nearly so.
pub(super) fn is_disputable(project: &Project, output: &Output, quality: Quality) -> bool {
    let vocabulary = &project.config.vocabulary;
    match quality {
        Quality::Provenance | Quality::Confidence => {
            let guesswork = output.guesswork(project);
            let is_exact = guesswork.chosen == 0 && !guesswork.asks_model;
            let is_weighable = [Quality::Provenance, Quality::Confidence].iter().any(|&it| tells(project, output, it));
            (is_exact || is_weighable) && !vocabulary.starts(&FORECASTS, output.name())
        }
        Quality::Null | Quality::Lineage | Quality::Contract | Quality::Baseline => false,
    }
}

/// The highest status that the doubts leave.
pub(super) fn ceiling(project: &Project, output: &Output, quality: Quality, company: Company) -> Status {
    let is_analysis = project.config.vocabulary.within(&ANALYSES, output.name());
    // Where its data came from is for a formula's caller to say, but its own shape and figures can still change.
    let (helper, slight) = match quality {
        Quality::Contract | Quality::Baseline => (SHORT_FORMULA, FORMULA),
        // What is named for no analysis and fetches nothing has no source and no doubt of its own.
        Quality::Provenance | Quality::Confidence if !is_analysis => (u32::MAX, u32::MAX),
        _ => (FORMULA, FORMULA * 3 / 2),
    };
    let size = output.formula_size(project).filter(|_| company.has_larger_results).unwrap_or(u32::MAX);
    if size < helper || Nature::of(project, output) < Nature::Likely || is_excused(project, output, quality) {
        return Status::Advisory;
    }
    let doubts = [
        !is_analysis,
        output.work != Work::Computes,
        !output.is_asked,
        matches!(output.reach, Reach::Layer | Reach::File),
        output.reach == Reach::File,
        company.may_cover_it,
        // No reader relies on the shape or the figures of what nothing uses.
        company.leaves_it_unused && matches!(quality, Quality::Contract | Quality::Baseline),
        size < slight,
    ];
    match doubts.into_iter().filter(|&applies| applies).count() + output.traces(project, quality) {
        0 => Status::Violation,
        1 => Status::NeedsReview,
        // Few of the signs of an origin also say how sure a result is.
        2 if matches!(quality, Quality::Provenance | Quality::Confidence) => Status::NeedsReview,
        _ => Status::Advisory,
    }
}
