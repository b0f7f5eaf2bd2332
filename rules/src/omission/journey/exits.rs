//! Where a result leaves the program.

use auditscan_engine::FileView;
use auditscan_engine::outputs::words::HANDLES;
use auditscan_engine::vocabulary::Table;
use auditscan_grammars::{Family, Kind, Node, Role};

use crate::fakery::hop::is_registered;
use crate::reading::calls::is_awaited;

pub(crate) static KEEPING: Table = Table::new(
    "keeping-verbs",
    "First words of calls that store what they are given, when they are awaited or made on a store.",
    "save store persist insert upsert create update record put write execute exec bulk add set log",
);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Shown,
    Sent,
    Stored,
}

/// A framework sends what it returns to a client.
pub(super) fn is_handler<'m>(file: &FileView<'m>, function: Node<'m>) -> bool {
    const METHODS: [&str; 8] = ["get", "post", "put", "patch", "route", "api_view", "api_route", "tool"];
    let routes = |decorator: Node| {
        decorator.first_child().is_some_and(|call| METHODS.iter().any(|it| call.last_name().eq_ignore_ascii_case(it)))
    };
    let answers = |written: Node| ["Json<", "IntoResponse", "Responder"].iter().any(|it| written.text().contains(it));
    function.decorators().any(routes)
        || function.children_as(Role::Type).any(answers)
        || is_registered(file, function)
        || function.name().is_some_and(|name| matches!(name, "GET" | "POST" | "PUT" | "PATCH" | "lambda_handler"))
}

/// `Response(report)`, in a view that no decorator marks.
pub(super) fn is_response_type(call: Node) -> bool {
    matches!(call.last_name(), "Response" | "JsonResponse" | "JSONResponse")
}

/// `write_json(w, report)` answers a request, and `write_json(path, report)` fills a file.
pub(super) fn of_answer(call: Node) -> Exit {
    let target = call.arguments().next().map_or(String::new(), |first| first.chain_root().text().to_lowercase());
    let is_file = call.arguments().count() > 1 && ["path", "file", "dir"].iter().any(|word| target.contains(word));
    if is_file { Exit::Stored } else { Exit::Sent }
}

/// `db.add(row)`, `await prisma.score.create(…)` or `repository.save_score(…)`.
pub(crate) fn keeps(file: &FileView, call: Node) -> bool {
    let segments = call.segments();
    let Some((&verb, holders)) = segments.split_last() else { return false };
    let is_store = |part: &&str| {
        file.words.ends(&HANDLES, part) && !["logger", "state", "context", "ctx"].iter().any(|it| part.ends_with(it))
            || ["repository", "prisma", "objects", "cursor", "cur", "supabase", "collection", "storage"]
                .iter()
                .any(|it| part.to_lowercase().ends_with(it))
    };
    let is_plain = ["save", "persist", "upsert", "store"].iter().any(|it| verb.to_lowercase().starts_with(it));
    let is_write =
        is_awaited(call) && file.family() == Family::Script && matches!(verb, "create" | "insert" | "values");
    call.is(Kind::Call)
        && !segments
            .iter()
            .any(|part| part.to_lowercase().contains("cache") || matches!(*part, "messages" | "completions"))
        && (is_plain || is_write || file.words.starts(&KEEPING, verb) && holders.iter().any(is_store))
}

/// The same without `execute`, which runs a query as often as a write.
pub(crate) fn only_keeps(file: &FileView, call: Node) -> bool {
    keeps(file, call) && !call.last_name().starts_with("exec")
}
