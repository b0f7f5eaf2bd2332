//! The per-file half of the omission pass: what each function returns, answers or writes.

use auditscan_grammars::{Family, Flags, Kind, Node, Role, Span};
use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::Work;
use super::contract::{self, Contract};
use super::selection::only_selects;
use super::shape::{Reader, Shape, named_type};
use super::words::{COLLABORATORS, CONSTRUCTORS, RESPONSE_CALLS, RESPONSE_OBJECTS, WRITE_CALLS};
use crate::FileView;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Producer {
    pub(super) node: u32,
    pub(super) shapes: Vec<Shape>,
    pub(super) declared: Option<CompactString>,
    /// Present when it is an output: other files, a client or a store receive what it yields.
    pub(super) public: Option<Box<Public>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Public {
    pub(super) function: String,
    pub(super) line: u32,
    pub(super) span: Span,
    pub(super) contract: Contract,
    /// It can throw, or return an error or nothing.
    pub(super) can_fail: bool,
    /// It calls something that may throw.
    pub(super) delegates: bool,
    /// A client or a store receives it, whoever calls the function.
    pub(super) is_sent: bool,
    /// What it yields is what it writes, and no receipt for that.
    pub(super) is_writer: bool,
    pub(super) work: Work,
    pub(super) is_asked: bool,
}

/// Whether a call sends its arguments to the client of a request.
pub fn is_response(file: &FileView, call: Node) -> bool {
    let name = call.last_name();
    if matches!(name, "json" | "JSON" | "send" | "Json" | "jsonp" | "Success" | "OK") {
        return call.arguments().next().is_some()
            && call.segments().first().is_some_and(|root| file.words.is(&RESPONSE_OBJECTS, root));
    }
    name == "Encode" && call.segments().contains(&"NewEncoder")
        || name.len() > "json".len() && file.words.starts(&RESPONSE_CALLS, name)
}

/// Whether a call stores or publishes its arguments.
pub fn is_write(file: &FileView, call: Node) -> bool {
    // Word lists match plurals, and this one only makes a text.
    call.last_name() != "dumps" && file.words.is(&WRITE_CALLS, call.last_name())
}

pub(crate) fn producers(file: &FileView) -> Vec<Producer> {
    let functions = file.model.nodes_of(Kind::Function).filter(|function| !function.has(Flags::TEST));
    let conventions = std::cell::OnceCell::new();
    functions.filter_map(|function| producer(file, function, &conventions)).collect()
}

fn producer<'m>(
    file: &FileView<'m>,
    function: Node<'m>,
    conventions: &std::cell::OnceCell<contract::Conventions<'m>>,
) -> Option<Producer> {
    let body = function.child(Role::Body).filter(|body| !is_placeholder(*body))?;
    let calls = || body.own_subtree().filter(|node| node.is(Kind::Call));
    let is_top_level = function.enclosing(Kind::Function).is_none() && function.name().is_some();
    let is_public = is_top_level && function.has(Flags::PUBLIC) && !is_constructor(file, function);
    let sinks = calls().filter(|&call| {
        is_response(file, call)
            || is_public && is_write(file, call) && !call.last_name().eq_ignore_ascii_case("publish")
    });
    let sent = sinks.flat_map(|call| call.arguments().flat_map(|argument| Reader::new(file).shapes(argument)));
    let mut shapes: Vec<Shape> = sent.filter(|shape| shape.is_literal).collect();
    let has_sink = !shapes.is_empty();
    let results = if is_top_level { function.results() } else { Vec::new() };
    let only_fails = function.child(Role::Type).is_some_and(|written| written.text() == "error");
    let is_sole_value =
        |result: &&Node| file.family() != Family::Go || result.previous_sibling().is_none() && !only_fails;
    if shapes.is_empty() {
        shapes.extend(results.iter().filter(is_sole_value).flat_map(|&result| Reader::new(file).shapes(result)));
    }
    let written = function.child(Role::Type).map(|written| written.child(Role::Type).unwrap_or(written));
    let declared = written
        .and_then(named_type)
        .map(|name| if name == "Self" { function.owner().unwrap_or_default().into() } else { name });
    if declared.is_none() && shapes.iter().all(|shape| !shape.is_literal && shape.includes.is_empty()) {
        return None;
    }
    let is_collaborator = declared.as_ref().is_some_and(|name: &CompactString| file.words.ends(&COLLABORATORS, name));
    let is_output = has_sink || is_public && !is_collaborator && !only_selects(function, body, &results);
    let public = is_output.then(|| {
        let start = function.name_node().unwrap_or(function).span().start;
        let optional = ["Option", "Result", "None", "null", "undefined", "error"];
        let may_be_absent =
            function.children_as(Role::Type).any(|written| optional.iter().any(|word| written.text().contains(word)));
        let is_static = matches!(file.family(), Family::Go | Family::Rust);
        Box::new(Public {
            function: function
                .function_path()
                .filter(|_| function.name().is_some())
                .unwrap_or_else(|| route_of(function)),
            line: file.model.line_of(start),
            span: Span { start, end: function.span().end },
            contract: conventions.get_or_init(|| contract::Conventions::of(file)).contract(
                function,
                &shapes,
                declared.as_deref(),
            ),
            can_fail: may_be_absent && !is_static || can_fail(body, &results, file.family()),
            delegates: !is_static && calls().any(|call| call.parent_is(Kind::Block)),
            is_sent: has_sink || is_handler(function),
            is_writer: has_sink && !calls().any(|call| is_response(file, call)),
            work: Work::of(file, function, body),
            is_asked: function.parameters().any(|parameter| !matches!(parameter.text(), "ctx" | "_ctx")),
        })
    });
    shapes.shrink_to_fit();
    Some(Producer { node: function.id(), shapes, declared, public })
}

/// A framework sends what it returns.
fn is_handler(function: Node) -> bool {
    let answers = |written: Node| {
        ["Json<", "IntoResponse", "HttpResponse", "Responder"].iter().any(|name| written.text().contains(name))
    };
    function.children_as(Role::Type).any(answers)
        || function.decorators().any(|decorator| decorator.text().contains("(\"/") || decorator.text().contains("('/"))
}

/// A signature with no body to speak of, or one that only fails or yields an empty list.
fn is_placeholder(body: Node) -> bool {
    match body.statements().as_slice() {
        [] => true,
        [only] if only.size() < 8 && only.text().replace(' ', "").trim_end_matches([')', ';']).ends_with("[]") => true,
        [only] if only.is(Kind::Return) => only.first_child().is_some_and(|first| first.is(Kind::Null)),
        [only] => only.is(Kind::Throw) || matches!(only.last_name(), "todo" | "unimplemented" | "panic" | "Err"),
        _ => false,
    }
}

fn is_constructor(file: &FileView, function: Node) -> bool {
    let returns_own_type = function.owner().is_some_and(|owner| {
        function.child(Role::Type).is_some_and(|written| written.last_name() == owner || written.last_name() == "Self")
    });
    let only_assembles =
        || function.child(Role::Body).is_some_and(|body| Work::within(function, body) != Work::Computes);
    returns_own_type && (function.text().contains("self") || only_assembles())
        || function.name().is_some_and(|name| file.words.starts(&CONSTRUCTORS, name))
}

fn can_fail(body: Node, results: &[Node], family: Family) -> bool {
    let fails = |node: Node| match node.kind() {
        Kind::Throw | Kind::Propagate | Kind::Assert => true,
        Kind::Return => node.size() == 1 && family != Family::Go,
        Kind::Call => {
            matches!(node.last_name(), "Err" | "bail" | "ensure" | "abort" | "Errorf" | "Error" | "panic")
                || node.parent_is(Kind::Return) && node.last_name().to_lowercase().contains("error")
        }
        _ => false,
    };
    let is_nothing = |result: &Node| match (family, result.previous_sibling()) {
        (Family::Go, Some(_)) => !result.is(Kind::Null) && result.boolean() != Some(true),
        _ => result.is(Kind::Null) || result.boolean() == Some(false) || result.is(Kind::List) && result.size() == 1,
    };
    body.own_subtree().any(fails) || results.iter().any(is_nothing)
}

/// `get /stats` for the anonymous handler in `app.get("/stats", …)`.
fn route_of(handler: Node) -> String {
    let call = handler.parent().filter(|parent| parent.is(Kind::Call));
    let route =
        call.and_then(|call| Some(format!("{} {}", call.last_name(), call.arguments().next()?.constant_string()?)));
    route.or_else(|| handler.function_path()).unwrap_or_else(|| "default".to_owned())
}
