//! How much a result needs a contract, going by who relies on its shape.

use auditscan_engine::config::Quality;
use auditscan_engine::outputs::{Output, Work};
use auditscan_engine::{Note, Status};
use auditscan_grammars::{Kind, Node};

use super::doubt::FORMULA;
use super::evidence::{Evidence, Footing};
use super::journey::{Exit, Journey};
use super::need::PLAIN_JUDGMENT;
use super::versions::{Versioning, names_version};
use crate::reading::files::{At, Files};

/// With this many fields at most, a result is a helper's.
const FEW_FIELDS: usize = 3;

pub(super) fn weigh<'m>(
    files: &Files<'m>,
    versioning: &Versioning,
    output: &Output,
    function: At<'_, 'm>,
    footing: Footing,
) -> (Status, Evidence) {
    let (project, journey) = (files.project, Journey::of(files, function));
    let leaves = |exit| journey.deliveries.iter().find(|it| it.is_whole && it.exit == exit);
    let (sent, stored) = (leaves(Exit::Sent), leaves(Exit::Stored));
    let taker = journey.taker(function);
    let mut evidence = Evidence::of(sent.or(stored));
    if let Some(call) = taker.filter(|_| evidence.steps.is_empty()) {
        evidence.steps.push(Note { place: call.view.place(call.node), text: "another layer takes it here".into() });
    }
    let handlers = journey.handlers(files);
    evidence.is_stamped = handlers.iter().any(|handler| handler.node.subtree().any(names_version));
    evidence.is_versioned = sent.is_some() && versioning.of_routes;
    evidence.is_checked = handlers.iter().any(|handler| checks_shape(handler.node));
    let is_stamped = evidence.is_stamped || output.traces(project, Quality::Contract) > 0;

    let is_substantial = output.work == Work::Computes && output.fields.len() > FEW_FIELDS;
    let is_judgment = is_substantial && output.judgment(project) >= PLAIN_JUDGMENT;
    // A job's status or receipt is named after its work too, but weighs nothing.
    let guesswork = output.guesswork(project);
    let is_weighed = is_judgment && output.holds_rating(project) && (guesswork.chosen > 0 || guesswork.asks_model);
    let is_main = is_judgment && output.sizes(project).0 >= FORMULA && footing.status == Status::Violation;
    let status = match () {
        () if is_stamped || versioning.of_formats && sent.is_none() => Status::Advisory,
        () if sent.is_some() && is_weighed && !versioning.of_routes && !versioning.of_formats => Status::Violation,
        () if sent.is_some() && (is_substantial || output.work == Work::Computes && output.holds_rating(project)) => {
            Status::NeedsReview
        }
        () if stored.is_some() && is_judgment => Status::NeedsReview,
        // Within one program, only a layer's main results are worth a contract.
        () if taker.is_some() && is_main && !versioning.of_routes => Status::NeedsReview,
        () => Status::Advisory,
    };
    let may_be_covered = evidence.is_stamped || evidence.is_versioned;
    let least = if may_be_covered { footing.least.min(Status::NeedsReview) } else { footing.least };
    (status.clamp(least, footing.status), evidence)
}

/// A route with a `response_model`, or a Pydantic model that the result is put into.
fn checks_shape(handler: Node) -> bool {
    let has_model = |decorator: Node| decorator.subtree().any(|part| part.key() == Some("response_model"));
    let extends_model = |base: Node| base.last_name() == "BaseModel";
    handler.decorators().any(has_model) || handler.is(Kind::Class) && handler.children().any(extends_model)
}
