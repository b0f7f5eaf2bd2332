//! How much a result needs a quality, going by what it is made of. A judgment needs each more than an exact sum does.

use auditscan_engine::config::Quality;
use auditscan_engine::outputs::words::{FORECASTS, STORAGE_VERBS};
use auditscan_engine::outputs::{Answer, Output, Work};
use auditscan_engine::{FileView, Project, Status};
use auditscan_grammars::Kind;

use super::doubt::{FORMULA, SHORT_FORMULA};
use super::excuse::{is_excused, tells};

/// With this many signs of judgment, a result is plainly no exact sum.
pub(super) const PLAIN_JUDGMENT: usize = 2;
/// With this many weights and cut-offs, its figures owe more to its author than to its data.
const MANY_CHOICES: usize = 5;
/// The same with this many, where nothing in it can be retraced.
pub(super) const SOME_CHOICES: usize = 3;
/// In a file of this many nodes, some fifty lines, a short function is a helper or a wrapper of the real work.
const LARGE_FILE: u32 = 300;

pub(super) fn is_telling(project: &Project, output: &Output) -> bool {
    output.sizes(project).0 >= SHORT_FORMULA || is_in_large_file(project, output)
}

pub(super) fn is_in_large_file(project: &Project, output: &Output) -> bool {
    output.sizes(project).1 >= LARGE_FILE
}

/// A sibling in its file calls it, so the quality is that sibling's to add.
pub(super) fn is_step_of(project: &Project, output: &Output, siblings: &[&Output]) -> bool {
    let neighbours: Vec<_> = siblings.iter().filter(|it| it.file == output.file).collect();
    let calls_it = |file: &FileView| {
        let mut calls = file.model.nodes_of(Kind::Call).filter(|call| call.last_name() == output.name());
        calls.any(|call| neighbours.iter().any(|it| it.span.contains(call.span())))
    };
    !neighbours.is_empty()
        && is_telling(project, output)
        && project.revisit(project.file(output.file), calls_it).unwrap_or_default()
}

/// Its siblings' habit of stating a confidence or a source may not be meant for it.
pub(super) fn is_in_doubt(project: &Project, output: &Output, quality: Quality) -> bool {
    let least = match quality {
        Quality::Confidence => Status::Violation,
        Quality::Provenance => Status::NeedsReview,
        _ => return false,
    };
    is_telling(project, output) && need(project, output, quality) < least
}

/// Its reader is shown enough of the working to weigh it without the quality.
pub(super) fn is_explained(project: &Project, output: &Output, quality: Quality) -> bool {
    match quality {
        Quality::Null | Quality::Lineage | Quality::Contract | Quality::Baseline => false,
        Quality::Confidence if tells(project, output, Quality::Provenance) || output.handles_confidence(project) => {
            true
        }
        // Its data is its caller's own, and it says how far to trust what it made of that.
        Quality::Provenance
            if output.formula_size(project).is_some() && tells(project, output, Quality::Confidence) =>
        {
            true
        }
        _ if output.name().to_lowercase().ends_with("breakdown") => true,
        _ => output.may_show_working(project) || is_excused(project, output, quality),
    }
}

/// A judgment that nothing in its record could help a reader to weigh, whoever uses it.
pub(super) fn is_bare_judgment(project: &Project, output: &Output, quality: Quality) -> bool {
    let lacks = |quality| output.answer(quality) == Answer::No && !output.hints_at(project, quality);
    let chosen = if output.holds_rating(project) { output.guesswork(project).chosen } else { 0 };
    let is_weighty = chosen >= MANY_CHOICES || chosen >= SOME_CHOICES && output.traces(project, quality) == 0;
    is_weighty && lacks(Quality::Provenance) && lacks(Quality::Confidence) && !is_explained(project, output, quality)
}

/// With few weights on its caller's own data, the figures in its record mostly show how it came about.
pub(super) fn is_transparent(project: &Project, output: &Output) -> bool {
    let guesswork = output.guesswork(project);
    guesswork.chosen < MANY_CHOICES && !guesswork.asks_model && output.formula_size(project).is_some()
}

/// The highest status that an omission can have.
pub(super) fn need(project: &Project, output: &Output, quality: Quality) -> Status {
    match quality {
        // Lineage and contracts are weighed by following the result.
        Quality::Null | Quality::Lineage | Quality::Contract => Status::Violation,
        Quality::Baseline => need_of_baseline(project, output),
        Quality::Provenance | Quality::Confidence => need_of_trust(project, output, quality),
    }
}

fn status(is_plain: bool, is_likely: bool) -> Status {
    match (is_plain, is_likely) {
        (true, _) => Status::Violation,
        (false, true) => Status::NeedsReview,
        (false, false) => Status::Advisory,
    }
}

fn is_forecast(project: &Project, output: &Output) -> bool {
    // `fetch_predictions` only reads them back.
    let reads_back =
        ["fetch", "load", "list", "read"].iter().any(|verb| output.name().to_lowercase().starts_with(verb));
    project.config.vocabulary.within(&FORECASTS, output.name()) && !reads_back
}

fn is_weighed(project: &Project, output: &Output) -> bool {
    output.guesswork(project).chosen > 0 && output.judgment(project) >= PLAIN_JUDGMENT
}

fn is_short(project: &Project, output: &Output) -> bool {
    output.sizes(project).0 < FORMULA
}

fn need_of_baseline(project: &Project, output: &Output) -> Status {
    // Live figures that are only gathered or counted cannot be pinned, and have no formula to drift.
    let is_live = output.formula_size(project).is_none()
        && output.guesswork(project).chosen == 0
        && (output.work != Work::Computes || project.config.vocabulary.starts(&STORAGE_VERBS, output.name()));
    let is_slight = is_short(project, output) && output.judgment(project) < PLAIN_JUDGMENT;
    status(is_weighed(project, output), !is_live && !is_slight)
}

fn need_of_trust(project: &Project, output: &Output, quality: Quality) -> Status {
    let is_forecast = is_forecast(project, output);
    if is_explained(project, output, quality) {
        let is_weighable = quality == Quality::Provenance && tells(project, output, Quality::Confidence);
        return status(false, is_forecast && !is_weighable && !is_excused(project, output, quality));
    }
    let (judgment, guesswork) = (output.judgment(project), output.guesswork(project));
    let (is_weighed, is_rating) = (is_weighed(project, output), output.holds_rating(project));
    let has_many_choices = guesswork.chosen >= MANY_CHOICES;
    let is_weighty = is_weighed && is_rating && (has_many_choices || judgment > PLAIN_JUDGMENT);
    let is_guess = is_forecast || guesswork.asks_model && judgment > 0 || is_weighed && (is_rating || has_many_choices);
    status((is_forecast || is_weighty) && output.is_built, is_guess)
}
