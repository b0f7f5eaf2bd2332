//! Whether a model gives a result, and whether anything says which.

use auditscan_engine::vocabulary::Table;
use auditscan_grammars::{Kind, Node, Role};

use super::journey::{At, Files};
use super::versions::names_version;

pub(crate) static AUTHORS: Table = Table::new(
    "author-fields",
    "Words of fields that say which model gave a result.",
    "model engine provider method detector algorithm",
);
/// The calls of the common client libraries that ask a language model, beside `completions.create` and its like.
const PROMPTING: [&str; 8] = [
    "generateContent",
    "generate_content",
    "generate_content_async",
    "GenerateContent",
    "generateText",
    "generateObject",
    "CreateChatCompletion",
    "acompletion",
];

/// It, or a function that it calls, sends a prompt.
pub(super) fn asks_language_model<'m>(files: &Files<'m>, function: At<'_, 'm>) -> bool {
    let calls = function.node.subtree().filter(|node| node.is(Kind::Call) && !node.parent_is(Kind::Block));
    let helpers = calls.filter_map(|call| files.callee(function.to(call)));
    helpers.chain([function]).any(|code| code.node.subtree().any(sends_prompt))
}

/// A model that is fitted on the spot has no version.
pub(super) fn fits_model(function: At) -> bool {
    function.node.subtree().any(|call| call.is(Kind::Call) && matches!(call.last_name(), "fit" | "fit_predict"))
}

fn sends_prompt(call: Node) -> bool {
    call.is(Kind::Call)
        && match call.segments().as_slice() {
            [.., "completions" | "messages" | "responses", "create" | "parse"] => call.text().contains("model"),
            [.., last] => PROMPTING.contains(last),
            [] => false,
        }
}

/// It puts the name or the version of a model into a record, and not only into the request to that model.
pub(super) fn records_model(code: At) -> bool {
    let names_model = |field: &str| code.view.words.within(&AUTHORS, field);
    let is_request = |record: Node| {
        record.lineage().any(|link| sends_prompt(link) || link.is(Kind::Decorator))
            || ["messages", "headers"].iter().any(|key| record.entry(key).is_some())
    };
    code.node.subtree().any(|part| {
        names_version(part)
            || part.is(Kind::Member) && part.name().is_some_and(names_model)
            || part.role() == Role::Target && !part.is(Kind::Name) && names_model(part.last_name())
            || part.entries().any(|(key, _)| names_model(key)) && !is_request(part)
    })
}
