//! How far a layer's declaration reaches: a services layer also holds commands, stored records and plumbing.

use auditscan_engine::config::Quality;
use auditscan_engine::outputs::words::{ANALYSES, COMMANDS, PLUMBING, SELF_REPORTS, STORAGE_VERBS};
use auditscan_engine::outputs::{Answer, Output, Work};
use auditscan_engine::{Project, Status, paths};

use crate::fakery::words::{MEASURES, OBSERVED};

/// The status of an omission in a layer that declares the quality. Advisory ones are summed up in one finding.
pub(super) fn of(project: &Project, output: &Output, quality: Quality, is_practised: bool) -> Status {
    // What a stage lacks, the output that it feeds may add. What it drops, or cannot refuse, is lost for good.
    let is_stage = output.is_internal && quality != Quality::Null && output.dropped.iter().all(Option::is_none);
    match by_its_work(project, output, quality, is_practised) {
        Status::Violation if is_stage => Status::NeedsReview,
        status => status,
    }
}

fn by_its_work(project: &Project, output: &Output, quality: Quality, is_practised: bool) -> Status {
    let vocabulary = &project.config.vocabulary;
    let name = output.name();
    let is_stored = vocabulary.starts(&STORAGE_VERBS, name);
    // A stored record that is only handed on may be meant to stay as it is.
    let proved = if is_stored && !output.is_built { Status::NeedsReview } else { Status::Violation };
    let is_rated = [Quality::Provenance, Quality::Confidence].iter().any(|&other| output.practises(other));
    if quality == Quality::Null || is_rated || output.dropped.iter().any(Option::is_some) {
        return proved;
    }
    let owner = output.function.strip_suffix(name).unwrap_or_default();
    let is_analysis = vocabulary.within(&ANALYSES, name);
    let is_plumbing = [owner, paths::stem(&project.file(output.file).path), if is_analysis { "" } else { name }]
        .iter()
        .any(|named| vocabulary.within(&PLUMBING, named));
    let is_chore = vocabulary.ends(&SELF_REPORTS, name) || vocabulary.starts(&COMMANDS, name);
    let computes = output.work == Work::Computes;
    let is_quantity = |field: &str| vocabulary.ends(&MEASURES, field) || vocabulary.ends(&OBSERVED, field);
    let has_quantity = output.fields.iter().any(|field| is_quantity(field));
    match () {
        () if is_practised
            && (computes && (has_quantity || !is_plumbing && !is_chore) || quality == Quality::Contract) =>
        {
            proved
        }
        () if is_plumbing || output.work == Work::Fixed && !is_analysis && !is_practised => Status::Advisory,
        () if quality == Quality::Contract && is_chore && !computes => Status::NeedsReview,
        () if quality == Quality::Contract => proved,
        () if is_chore && (is_analysis && computes || is_practised && has_quantity) => Status::NeedsReview,
        () if is_chore => Status::Advisory,
        () if is_analysis || is_practised && output.is_built => proved,
        () if is_stored && !(computes && output.is_built) => Status::Advisory,
        () if has_quantity || computes && !is_stored => proved,
        () => Status::NeedsReview,
    }
}

/// At least half of the layer's other outputs have the quality, so the project means the declaration for all of them.
pub(super) fn practising_layers(project: &Project, quality: Quality) -> Vec<bool> {
    let mut balance = vec![(0, 0); project.config.layers.len()];
    for output in project.outputs() {
        if let Some(layer) = project.file(output.file).layer {
            balance[layer].0 += usize::from(output.practises(quality));
            balance[layer].1 += usize::from(output.answer(quality) == Answer::No);
        }
    }
    balance.into_iter().map(|(with, without)| with > 0 && with + 1 >= without).collect()
}
