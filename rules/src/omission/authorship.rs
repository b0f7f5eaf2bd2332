//! Whether a model gives a result, and whether anything says which.

use auditscan_engine::vocabulary::{Table, is_listed};
use auditscan_grammars::{Kind, Node, Role};

use super::journey::is_used;
use super::versions::names_version;
use crate::reading::files::{At, Files};

pub(crate) static AUTHORS: Table = Table::new(
    "author-fields",
    "Words of fields that say which model gave a result.",
    "model engine provider method detector algorithm scorer",
);
/// The calls of the common client libraries that ask a language model, beside `completions.create` and its like.
const PROMPTING: &str = "generateContent generate_content generate_content_async GenerateContent generateText \
    generateObject CreateChatCompletion acompletion";

/// A function, and those whose results it uses.
pub(super) struct Authors<'v, 'm>(Vec<At<'v, 'm>>);

impl<'v, 'm> Authors<'v, 'm> {
    pub(super) fn of(files: &'v Files<'m>, function: At<'v, 'm>) -> Self {
        let calls = function.node.subtree().filter(|&call| call.is(Kind::Call) && is_used(call));
        let helpers = calls.filter_map(|call| files.callee(function.to(call)));
        Self(helpers.chain([function]).collect())
    }

    fn any(&self, test: impl Fn(Node<'m>) -> bool) -> bool {
        self.0.iter().any(|code| code.node.subtree().any(&test))
    }

    pub(super) fn ask_language_model(&self) -> bool {
        self.any(sends_prompt)
    }

    /// A model that is fitted on the spot has no version.
    pub(super) fn fit_model(&self) -> bool {
        self.any(|call| call.is(Kind::Call) && matches!(call.last_name(), "fit" | "fit_predict"))
    }

    /// One of them hands back the name of its model, which the result may hold.
    pub(super) fn name_model(&self) -> bool {
        self.0.iter().any(|code| {
            let answers = code.node.results().into_iter().map(|result| code.view.locals.resolved(result));
            answers
                .filter(|it| !is_request(*it))
                .flat_map(Node::entries)
                .any(|(key, _)| code.view.words.within(&AUTHORS, key))
        })
    }
}

fn is_request(record: Node) -> bool {
    record.lineage().any(|link| sends_prompt(link) || link.is(Kind::Decorator))
        || ["messages", "headers"].iter().any(|key| record.entry(key).is_some())
}

fn sends_prompt(call: Node) -> bool {
    call.is(Kind::Call)
        && match call.segments().as_slice() {
            [.., "completions" | "messages" | "responses", "create" | "parse"] => call.text().contains("model"),
            [.., last] => is_listed(PROMPTING, last),
            [] => false,
        }
}

/// It puts the name or the version of a model into a record, and not only into the request to that model.
pub(super) fn records_model(code: At) -> bool {
    let names_model = |field: &str| code.view.words.within(&AUTHORS, field);
    code.node.subtree().any(|part| {
        names_version(part)
            || part.is(Kind::Member) && part.name().is_some_and(names_model)
            || part.role() == Role::Target && !part.is(Kind::Name) && names_model(part.last_name())
            || part.entries().any(|(key, _)| names_model(key)) && !is_request(part)
    })
}
