//! Where a value goes next: one step of a flow.

use auditscan_engine::FileView;
use auditscan_engine::locals::Bound;
use auditscan_engine::outputs::words::ANALYSES;
use auditscan_engine::outputs::{is_response, is_write};
use auditscan_engine::vocabulary::{is_listed, words};
use auditscan_grammars::{Family, Flags, Kind, Node, Op, Role};
use serde::{Deserialize, Serialize};

use super::figure::names_measure;
use super::screen::is_streamlit;
use super::words::DECORATION;
use crate::reading::calls::{constructs, is_awaited, is_log, is_print, is_pure, is_sleep, sets_ui_state};
use crate::reading::promise::EFFECTS;
use crate::reading::{is_own_object, reads};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Exit {
    Returned,
    Answered,
    Written,
    Sent,
    Shown,
    Stored,
    Printed,
    /// It is held against something real, and decides what happens.
    Compared,
    /// A double is put to work in place of the real thing.
    Registered,
}

pub(crate) enum Hop<'m> {
    /// It is part of this larger value.
    Into(Node<'m>),
    /// Everything that reads this variable gets it.
    Variable(Node<'m>),
    /// It is a class-level value of this name.
    Member(Node<'m>),
    /// It is an argument of a call that the tool knows nothing about.
    Through(Node<'m>),
    /// It is the result of this function.
    Result(Node<'m>),
    Out(Exit, Node<'m>),
    Ends,
}

const ADDING: [&str; 9] = ["append", "push", "add", "insert", "extend", "update", "unshift", "push_back", "setdefault"];
const WRAPPERS: &str = "unwrap_or unwrap_or_else or or_else map_or append useState useQuery ref reactive deepcopy copy \
    getattr success ok pin from_value";
const PAGE_CONTENT: [&str; 3] = ["innerHTML", "innerText", "textContent"];
pub(super) const REQUESTS: [&str; 6] = ["fetch", "post", "put", "patch", "Post", "send"];

pub(crate) fn next<'m>(file: &FileView<'m>, node: Node<'m>) -> Hop<'m> {
    let Some(parent) = node.parent() else { return Hop::Ends };
    let result_of = |function: Option<Node<'m>>| function.map_or(Hop::Ends, Hop::Result);
    match (parent.kind(), node.role()) {
        (_, Role::Condition | Role::Key | Role::Target | Role::Type) => Hop::Ends,
        (Kind::Return, _) if file.family() == Family::Go && node.previous_sibling().is_some() => Hop::Ends,
        (Kind::Return | Kind::Yield, _) => result_of(parent.enclosing(Kind::Function)),
        (Kind::Function, Role::Body) => Hop::Result(parent),
        (Kind::Block, _) if node.arguments().next().is_none() && fills_screen(file, node) => {
            Hop::Out(Exit::Shown, node)
        }
        (Kind::Block, _) if !node.has(Flags::TAIL) => Hop::Ends,
        (Kind::Switch, Role::Value) => Hop::Ends,
        (Kind::Assign | Kind::Param | Kind::Loop, Role::Value) => assigned(file, parent, node),
        (Kind::Member, Role::Value) => Hop::Member(parent),
        (Kind::Pair, _)
            if parent.parent_is(Kind::Markup) && parent.key().is_some_and(|key| file.words.is(&DECORATION, key)) =>
        {
            Hop::Ends
        }
        (Kind::Pair, _) if is_preselection(parent) => Hop::Ends,
        (Kind::Text, _) if changes_rows(parent) => Hop::Out(Exit::Written, parent),
        (Kind::Markup, _) => Hop::Out(Exit::Shown, node),
        (Kind::Binary, _) if parent.op().is_ordering() && node.is(Kind::Name) => Hop::Out(Exit::Compared, parent),
        (Kind::Binary, _) if parent.op().is_comparison() || parent.op() == Op::And && node.next_sibling().is_some() => {
            Hop::Ends
        }
        (Kind::Unary, _) if parent.op() == Op::Not => Hop::Ends,
        (Kind::Call, Role::Argument) => passed(file, parent, node),
        (Kind::Call, _) if is_log(file, parent) => Hop::Ends,
        (
            Kind::Throw
            | Kind::Assert
            | Kind::Root
            | Kind::Class
            | Kind::Decorator
            | Kind::Loop
            | Kind::Try
            | Kind::Catch,
            _,
        ) => Hop::Ends,
        _ => Hop::Into(parent),
    }
}

/// The option that a drop-down starts on claims nothing.
fn is_preselection(attribute: Node) -> bool {
    let element = attribute.parent().filter(|parent| parent.is(Kind::Markup)).and_then(|it| it.child(Role::Name));
    attribute.key() == Some("value") && element.is_some_and(|tag| tag.text().eq_ignore_ascii_case("select"))
}

fn assigned<'m>(file: &FileView<'m>, assignment: Node<'m>, value: Node<'m>) -> Hop<'m> {
    let position = assignment.children_as(Role::Value).position(|other| other == value).unwrap_or_default();
    // Go's `range` gives a position first.
    let skipped = usize::from(assignment.is(Kind::Loop) && file.family() == Family::Go);
    let Some(target) = assignment.children_as(Role::Target).nth(position + skipped) else { return Hop::Ends };
    match target.kind() {
        Kind::Name if assignment.class().is_some() => Hop::Member(assignment),
        Kind::Field if PAGE_CONTENT.contains(&target.last_name()) => Hop::Out(Exit::Shown, assignment),
        Kind::Field | Kind::Index => put_into(file, target, assignment),
        _ => Hop::Variable(target),
    }
}

/// The value becomes part of what `holder` names.
fn put_into<'m>(file: &FileView<'m>, holder: Node<'m>, statement: Node<'m>) -> Hop<'m> {
    let root = holder.chain_root();
    let is_callers = file.locals.bindings(root).first().is_some_and(|binding| binding.how == Bound::Parameter);
    if is_own_object(root) || is_callers { Hop::Out(Exit::Stored, statement) } else { Hop::Variable(root) }
}

fn passed<'m>(file: &FileView<'m>, call: Node<'m>, argument: Node<'m>) -> Hop<'m> {
    if let Some(promise) = settled_by(file, call) {
        return Hop::Into(promise);
    }
    let name = call.last_name();
    match () {
        () if is_log(file, call) || is_sleep(call) || matches!(name, "Err" | "len") => Hop::Ends,
        () if is_response(file, call) || answers_through_helper(call) => Hop::Out(Exit::Answered, call),
        () if is_write(file, call) || call.arguments().any(changes_rows) => Hop::Out(Exit::Written, call),
        () if sets_ui_state(file, call) && is_never_read(file, call) => Hop::Ends,
        () if sets_ui_state(file, call) => Hop::Out(Exit::Shown, call),
        () if fills_store(file, call, argument) => Hop::Out(Exit::Shown, call),
        () if is_streamlit(file, call) => Hop::Out(Exit::Shown, call),
        () if registers(call) => Hop::Out(Exit::Registered, call),
        () if is_print(call) => Hop::Out(Exit::Printed, call),
        () if REQUESTS.contains(&name) && !argument.is(Kind::Function) => Hop::Out(Exit::Sent, call),
        () if ADDING.contains(&name) && call.receiver().is_some() => {
            call.receiver().map_or(Hop::Ends, |holder| put_into(file, holder, call))
        }
        // A request's builder takes the body, and gives back the reply.
        () if name == "json"
            && call.receiver().is_some_and(|builder| builder.is(Kind::Call))
            && file.family() == Family::Rust =>
        {
            Hop::Out(Exit::Sent, call)
        }
        () if argument.is(Kind::Function)
            || is_pure(file, call)
            || constructs(file, call)
            || words(name).last().is_some_and(|last| last == "response") && file.locals.callee(call).is_none()
            || hands_on(file, call, argument) =>
        {
            Hop::Into(call)
        }
        () => Hop::Through(call),
    }
}

/// The `new Promise(resolve => …)` whose `resolve` is called.
fn settled_by<'m>(file: &FileView<'m>, call: Node<'m>) -> Option<Node<'m>> {
    let callee = call.child(Role::Callee).filter(|callee| callee.text() == "resolve")?;
    file.locals.bindings(callee).first()?.site.parent().filter(|promise| promise.last_name() == "Promise")
}

/// `history.record_event(event)`: a collaborator keeps or shows what it is given.
pub(super) fn hands_over(file: &FileView, call: Node) -> bool {
    let name = call.last_name();
    // A bare `create` asks a language model as often as a table.
    let is_table = call.segments().iter().any(|part| matches!(*part, "objects" | "prisma"));
    let is_kept = file.words.starts(&EFFECTS, name) && (name != "create" || is_table)
        || name.to_lowercase().starts_with("record")
        || matches!(name, "mutate" | "mutateAsync");
    let is_callback = name.strip_prefix("on").is_some_and(|event| file.words.starts(&EFFECTS, event));
    is_kept
        && (call.receiver().is_some() || is_awaited(call) || name.starts_with("store_") || name.starts_with("save_"))
        || is_callback && file.family() == Family::Script
}

pub(super) fn registers(call: Node) -> bool {
    call.is(Kind::Call) && words(call.last_name()).first().is_some_and(|verb| verb == "register")
}

/// `calculate_health(online, uptime)`, whose result depends on the measurement that it is given.
pub(super) fn works_with(file: &FileView, call: Node, argument: Node) -> bool {
    file.words.within(&ANALYSES, call.last_name())
        && (argument.is(Kind::Number) || names_measure(file, argument.key().unwrap_or(argument.last_name())))
}

/// A nameless function that a framework is given to call: a route, a procedure or a thunk.
pub(crate) fn is_registered<'m>(file: &FileView<'m>, function: Node<'m>) -> bool {
    let wrapper = function.parent().filter(|call| call.is(Kind::Call) && function.role() == Role::Argument);
    let has_path =
        |call: Node| call.arguments().next().and_then(Node::constant_string).is_some_and(|it| it.starts_with('/'));
    function.name().is_none()
        && (function.enclosing(Kind::Function).is_none() || wrapper.is_some_and(has_path))
        && function.text().starts_with("async")
        && wrapper.is_some_and(|call| !is_pure(file, call) && !matches!(call.last_name(), "map" | "then" | "catch"))
}

/// A statement in SQL that stores what is put into it.
fn changes_rows(text: Node) -> bool {
    let opening = text.string().unwrap_or_default().trim_start().to_lowercase();
    opening.starts_with("insert into ") || opening.starts_with("update ") && text.text().to_lowercase().contains("set ")
}

/// `api.success(res, rows)`, or Go's `jsonOK(w, rows)`.
fn answers_through_helper(call: Node) -> bool {
    let answers = |verb: &&str| call.last_name().to_lowercase().starts_with(verb);
    call.arguments().next().is_some_and(|first| matches!(first.text(), "res" | "reply" | "w"))
        && ["success", "ok", "send", "respond", "json"].iter().any(answers)
}

/// The `set({ rows })` or `dispatch(action)` of a store that screens read.
fn fills_store(file: &FileView, call: Node, state: Node) -> bool {
    file.family() == Family::Script
        && match call.segments().as_slice() {
            ["set"] => matches!(state.kind(), Kind::Record | Kind::Function),
            ["createSlice"] => state.entry("initialState").is_some(),
            callee => callee == ["dispatch"],
        }
}

/// `loadMockData()`, which sets the screen's state itself.
pub(super) fn fills_screen<'m>(file: &FileView<'m>, call: Node<'m>) -> bool {
    let is_filled = |setter: Node| {
        setter.is(Kind::Call)
            && sets_ui_state(file, setter)
            && setter.arguments().any(|data| matches!(data.kind(), Kind::Record | Kind::List) && data.size() > 1)
    };
    call.is(Kind::Call) && file.locals.callee(call).is_some_and(|function| function.subtree().any(is_filled))
}

/// Of `const [rows, setRows] = useState()`, only the setter is used.
fn is_never_read<'m>(file: &FileView<'m>, setter: Node<'m>) -> bool {
    let declared = file.locals.bindings(setter.chain_root()).first();
    let declared = declared.filter(|it| it.site.value().is_some_and(|value| value.last_name() == "useState"));
    let state = declared.and_then(|binding| binding.name.previous_sibling()).filter(|state| state.is(Kind::Name));
    state.is_some_and(|state| reads(file, state).is_empty())
}

/// Wrappers and choices whose result may be the argument itself.
fn hands_on<'m>(file: &FileView<'m>, call: Node<'m>, argument: Node<'m>) -> bool {
    // `table.get(key, spare)` may give its second argument back, and `await client.get(url, options)` does not.
    let is_spare = || call.arguments().next() != Some(argument) && !is_awaited(call);
    let name = call.last_name();
    (is_listed(WRAPPERS, name) || name == "get" && is_spare()) && file.locals.callee(call).is_none()
}
