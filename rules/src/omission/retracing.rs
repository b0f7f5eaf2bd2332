//! How much a result needs lineage, going by what it and its callers leave to retrace it by.

use auditscan_engine::Status;
use auditscan_engine::outputs::Output;
use auditscan_engine::outputs::words::HANDLES;
use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Kind, Node, Role};

use super::authorship::{AUTHORS, Authors, records_model};
use super::evidence::{Evidence, Footing};
use super::inputs::{Input, inputs, is_logged, is_recorded};
use super::journey::{Exit, Journey, only_keeps};
use super::need::PLAIN_JUDGMENT;
use crate::reading::files::{At, Files};
use crate::reading::{is_own_object, reads};

/// With this many inputs left out, the figures in a result cannot stand for them.
const MANY_INPUTS: usize = 3;

pub(super) fn weigh<'m>(
    files: &Files<'m>,
    output: &Output,
    function: At<'_, 'm>,
    footing: Footing,
) -> (Status, Evidence) {
    let project = files.project;
    let guesswork = output.guesswork(project);
    let authors = Authors::of(files, function);
    let asks_model = guesswork.asks_model && !authors.fit_model() || authors.ask_language_model();
    if footing.status == Status::Advisory && !asks_model {
        return (Status::Advisory, Evidence::default());
    }
    let (journey, inputs) = (Journey::of(files, function), inputs(files, function));
    let delivery = journey.deliveries.iter().min_by_key(|it| (it.exit == Exit::Shown, it.steps.len(), !it.is_whole));
    let is_taken = journey.taker(function).is_some();
    let hides_model = asks_model
        && !authors.name_model()
        && !output.fields.iter().any(|field| project.config.vocabulary.within(&AUTHORS, field))
        && !journey.handlers(files).into_iter().chain([function]).any(records_model);

    // A row mostly holds the inputs too, or the key to them.
    let is_stored = journey.deliveries.iter().any(|it| it.exit == Exit::Stored);
    let is_kept_beside = journey.callers.iter().any(|&call| keeps_arguments(call));
    let left_out = || inputs.iter().filter(|input| !is_kept_beside && input.lost() > 0 && !input.is_kept());
    let is_bare = !inputs.iter().any(Input::is_kept) && !leaves_a_trace(output, function);
    let lost = left_out().filter(|input| is_bare || input.is_fetched).map(|input| input.name.to_owned()).collect();
    let evidence = Evidence { lost, hides_model, ..Evidence::of(delivery) };

    let judgment = if guesswork.chosen > 0 && output.holds_rating(project) { output.judgment(project) } else { 0 };
    let rates_in_secret = judgment > PLAIN_JUDGMENT && left_out().any(|input| input.is_fetched)
        || judgment >= PLAIN_JUDGMENT && is_bare && left_out().map(Input::lost).sum::<usize>() >= MANY_INPUTS;
    let most = match () {
        // Even a mere step or record is beyond repeating when nobody knows which model gave it.
        () if hides_model && evidence.has_left() => return (footing.status.max(Status::NeedsReview), evidence),
        () if hides_model && (is_taken || delivery.is_some()) => Status::NeedsReview,
        () if rates_in_secret
            && is_taken
            && evidence.has_left()
            && !is_stored
            && footing.status == Status::Violation =>
        {
            Status::NeedsReview
        }
        () => Status::Advisory,
    };
    let least = match footing.least {
        Status::Violation if left_out().next().is_some() && !is_stored => Status::Violation,
        least if !evidence.lost.is_empty() && !is_stored => least,
        _ => Status::Advisory,
    };
    (most.clamp(least, footing.status), evidence)
}

/// The caller puts something that it passed in into a record of its own.
fn keeps_arguments(call: At) -> bool {
    let is_data = |name: &Node| {
        name.is(Kind::Name)
            && !matches!(name.role(), Role::Name | Role::Key | Role::Callee)
            && !call.view.words.ends(&HANDLES, name.text())
            && !is_own_object(*name)
            && !is_id(name.text())
    };
    let passed = call.node.arguments().flat_map(Node::subtree).filter(is_data);
    let mut elsewhere = passed.flat_map(|name| reads(call.view, name)).filter(|&read| !call.node.contains(read));
    elsewhere.any(|read| {
        let part = read.lineage().take_while(|link| link.chain_root() == read).last().unwrap_or(read);
        is_recorded(call.to(part)) && !is_logged(call.to(part))
    })
}

/// It holds an id, quotes figures in a note, or is stored by the function that works it out.
fn leaves_a_trace<'m>(output: &Output, function: At<'_, 'm>) -> bool {
    let is_trace = |part: Node<'m>| match part.kind() {
        Kind::Text => part.size() > 1 && !is_logged(function.to(part)),
        Kind::Call if only_keeps(function.view, part) => true,
        _ => part.entries().any(|(key, _)| is_id(key)),
    };
    output.fields.iter().any(|field| is_id(field)) || function.node.subtree().any(is_trace)
}

fn is_id(name: &str) -> bool {
    words(name).last().is_some_and(|last| last == "id" || last == "ids")
}
