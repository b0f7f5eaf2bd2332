//! Follows a result through its callers, to the places where it leaves the program.

mod exits;

use std::collections::VecDeque;

use auditscan_engine::outputs::is_response;
use auditscan_engine::vocabulary::is_listed;
use auditscan_engine::{Note, code};
use auditscan_grammars::{Flags, Kind, Node, Role};
use rustc_hash::FxHashSet;

use crate::fakery::Exit as Out;
use crate::fakery::hop::{self, Hop};
use crate::reading::files::{At, Files};
use crate::reading::reads;
pub(crate) use exits::{Exit, KEEPING, keeps, only_keeps};

/// How many nodes one result is followed through.
const MOST_STEPS: usize = 600;
/// How many functions it is followed out of, or into.
const MOST_CALLS: usize = 5;
/// Calls that give back what they are given or called on, perhaps in another form.
const CARRIERS: &str = "asdict jsonable_encoder Marshal MarshalIndent to_value to_string_pretty gather all to_dict \
    as_dict dict model_dump model_dump_json model_validate _asdict json toJSON to_json copy clone unwrap expect \
    map_err context ok await filter sort slice iter into_iter collect values items catch";

pub(crate) struct Delivery<'v, 'm> {
    pub(crate) exit: Exit,
    pub(crate) at: At<'v, 'm>,
    /// The record leaves, and not only some of its fields.
    pub(crate) is_whole: bool,
    pub(crate) steps: Vec<Note>,
}

#[derive(Default)]
pub(crate) struct Journey<'v, 'm> {
    /// The nearest first.
    pub(crate) deliveries: Vec<Delivery<'v, 'm>>,
    /// The calls of the function itself.
    pub(crate) callers: Vec<At<'v, 'm>>,
    /// Those, and the calls that yield a larger result which holds this one.
    calls: Vec<At<'v, 'm>>,
    /// The records that it is put into.
    envelopes: Vec<At<'v, 'm>>,
}

#[derive(Clone)]
struct Path<'v, 'm> {
    at: At<'v, 'm>,
    steps: Vec<Note>,
    /// The keys under which it lies in the value at hand, innermost first.
    keys: Vec<&'m str>,
    is_whole: bool,
    /// The calls that it was passed to, and has not come back from.
    entered: Vec<At<'v, 'm>>,
}

struct Follower<'v, 'm> {
    files: &'v Files<'m>,
    journey: Journey<'v, 'm>,
    pending: VecDeque<Path<'v, 'm>>,
}

impl<'v, 'm> Journey<'v, 'm> {
    pub(crate) fn of(files: &'v Files<'m>, function: At<'v, 'm>) -> Self {
        let mut follower = Follower { files, journey: Self::default(), pending: VecDeque::new() };
        let start = Path { at: function, steps: Vec::new(), keys: Vec::new(), is_whole: true, entered: Vec::new() };
        follower.leave(start.clone());
        follower.journey.callers = follower.journey.calls.clone();
        let answers =
            function.node.own_subtree().filter(|&call| call.is(Kind::Call) && is_response(function.view, call));
        if let Some(answer) = answers.max_by_key(|answer| answer.size()) {
            follower.deliver(exits::of_answer(answer), answer, start.clone());
        }
        let mut seen = FxHashSet::default();
        while let Some(path) = follower.pending.pop_front().filter(|_| seen.len() < MOST_STEPS) {
            if seen.insert((path.at.file.id, path.at.node.id(), path.is_whole)) {
                follower.climb(path);
            }
        }
        follower.journey
    }

    /// A call in another layer that does not throw the result away.
    pub(crate) fn taker(&self, function: At) -> Option<At<'v, 'm>> {
        self.callers.iter().copied().find(|call| call.file.layer != function.file.layer && is_used(call.node))
    }

    /// The functions that handle the result, and the types that it is put into.
    pub(crate) fn handlers(&self, files: &'v Files<'m>) -> Vec<At<'v, 'm>> {
        let places = self.calls.iter().chain(self.deliveries.iter().map(|it| &it.at));
        let functions =
            places.filter_map(|at| Some(at.to(at.node.named_function().or(at.node.enclosing(Kind::Function))?)));
        let types = self.envelopes.iter().filter_map(|at| {
            let found = files.project.lookup(at.file, &at.node.child(Role::Type).unwrap_or(at.node).segments())?;
            files.open(found.file, found.symbol.node).filter(|it| it.node.is(Kind::Class))
        });
        functions.chain(types).collect()
    }
}

impl<'v, 'm> Path<'v, 'm> {
    fn on(&self, at: At<'v, 'm>) -> Self {
        Self { at, ..self.clone() }
    }

    fn noting(mut self, at: At, text: String) -> Self {
        self.steps.push(Note { place: at.view.place(at.node), text });
        self
    }

    /// Whether the field of that name still holds the result, or a piece of it.
    fn open(&mut self, key: &str) -> bool {
        match self.keys.pop() {
            Some(outermost) => outermost == key,
            None => {
                self.is_whole = false;
                true
            }
        }
    }
}

impl<'v, 'm> Follower<'v, 'm> {
    fn climb(&mut self, mut path: Path<'v, 'm>) {
        loop {
            let At { view, node, .. } = path.at;
            let call = node.parent().filter(|_| node.role() == Role::Argument && !node.is(Kind::Function));
            if let Some(call) = call.filter(|&call| keeps(view, call)) {
                return self.deliver(Exit::Stored, call, path);
            }
            if let Some(item) = item_of_callback(node) {
                return self.pending.extend(reads(view, item).into_iter().map(|read| path.on(path.at.to(read))));
            }
            let larger = match hop::next(view, node) {
                Hop::Into(call) if call.is(Kind::Call) && exits::is_response_type(call) => {
                    return self.deliver(Exit::Sent, call, path);
                }
                Hop::Into(larger) => larger,
                Hop::Through(call) if is_listed(CARRIERS, call.last_name()) => call,
                Hop::Through(call) => return self.enter(call, path),
                Hop::Result(function) if function.name().is_none() && !exits::is_handler(view, function) => function,
                Hop::Result(function) => return self.leave(path.on(path.at.to(function))),
                Hop::Variable(target) => return self.keep(target, path),
                Hop::Out(Out::Answered, at) => return self.deliver(exits::of_answer(at), at, path),
                Hop::Out(Out::Written, at) => return self.deliver(Exit::Stored, at, path),
                Hop::Out(Out::Shown | Out::Printed, at) => return self.deliver(Exit::Shown, at, path),
                Hop::Out(..) | Hop::Member(_) | Hop::Ends => return,
            };
            if !self.step(&mut path, larger) {
                return;
            }
            path.at.node = larger;
        }
    }

    /// Moves into a larger expression, unless that takes another part of an envelope.
    fn step(&mut self, path: &mut Path<'v, 'm>, larger: Node<'m>) -> bool {
        let is_object = path.at.node.role() == Role::Object;
        let key = match larger.kind() {
            Kind::Pair => {
                path.keys.extend(larger.key());
                None
            }
            Kind::Record | Kind::Call if path.at.node.role() != Role::Callee => {
                path.keys.extend((larger.is(Kind::Record) && path.at.node.is(Kind::Name)).then(|| path.at.node.text()));
                self.journey.envelopes.push(path.at.to(larger));
                None
            }
            Kind::Index if is_object => larger.child(Role::Key).and_then(Node::string),
            Kind::Field if larger.role() != Role::Callee => Some(larger.last_name()).filter(|&it| it != "await"),
            Kind::Field if !is_listed(CARRIERS, larger.last_name()) => {
                let asked = larger.parent().and_then(|call| call.arguments().next()?.string());
                Some(asked.unwrap_or(larger.last_name()))
            }
            Kind::Text | Kind::Binary if larger.is(Kind::Text) || larger.op().is_arithmetic() => {
                path.is_whole = false;
                None
            }
            _ => None,
        };
        key.is_none_or(|key| path.open(key))
    }

    fn keep(&mut self, target: Node<'m>, mut path: Path<'v, 'm>) {
        let At { view, node, .. } = path.at;
        let field = node.parent().and_then(|assignment| assignment.child(Role::Target));
        let field = field.filter(|it| it.is(Kind::Field) || it.child(Role::Key).is_some_and(|key| key.is(Kind::Text)));
        path.keys.extend(field.map(Node::last_name));
        // Of a tuple, each name takes a piece.
        path.is_whole &= !path.keys.is_empty() || target.bound_names().count() == 1 || target.parent_is(Kind::Loop);
        for name in target.bound_names().filter(|name| !matches!(name.text(), "err" | "error" | "_")) {
            let mut path = path.clone();
            if target.text().starts_with('{') && !path.open(name.parent().and_then(Node::key).unwrap_or(name.text())) {
                continue;
            }
            let later = reads(view, name).into_iter().filter(|read| read.id() > node.id());
            self.pending.extend(later.map(|read| path.on(path.at.to(read))));
        }
    }

    fn enter(&mut self, call: Node<'m>, mut path: Path<'v, 'm>) {
        let argument = path.at.node;
        let callee = self.files.callee(path.at.to(call)).filter(|_| path.entered.len() < MOST_CALLS);
        let parameter = callee.and_then(|callee| {
            let mut parameters = callee.node.parameters();
            let found = match argument.key().filter(|_| argument.is(Kind::Pair)) {
                Some(key) => path.keys.pop().and(parameters.find(|it| it.text() == key)),
                None => parameters.nth(call.arguments().position(|it| it == argument)?),
            };
            Some(callee.to(found?))
        });
        let Some(parameter) = parameter else { return };
        path.entered.push(path.at.to(call));
        let inner = path.clone().noting(path.at.to(call), format!("passed to {}", code(call.last_name())));
        self.pending.extend(reads(parameter.view, parameter.node).into_iter().map(|it| inner.on(parameter.to(it))));
    }

    fn leave(&mut self, mut path: Path<'v, 'm>) {
        let function = path.at;
        if let Some(call) = path.entered.pop() {
            return self.pending.push_back(path.on(call));
        }
        if exits::is_handler(function.view, function.node) {
            let name = function.node.name_node().unwrap_or(function.node);
            return self.deliver(Exit::Sent, name, path);
        }
        let calls = if path.steps.len() < MOST_CALLS { self.files.calls_of(function) } else { Vec::new() };
        for call in calls {
            let caller = call.node.function_path().map_or_else(|| "here".to_owned(), |it| format!("by {}", code(&it)));
            self.journey.calls.push(call);
            self.pending.push_back(path.on(call).noting(call, format!("taken {caller}")));
        }
    }

    fn deliver(&mut self, exit: Exit, at: Node<'m>, path: Path<'v, 'm>) {
        let (at, is_whole) = (path.at.to(at), path.is_whole);
        let said = ["shown here", "sent to a client here", "written out here"][exit as usize];
        self.journey.deliveries.push(Delivery { exit, at, is_whole, steps: path.noting(at, said.into()).steps });
    }
}

/// What the call gives is not thrown away.
pub(crate) fn is_used(call: Node) -> bool {
    !call.parent_is(Kind::Block) || call.has(Flags::TAIL)
}

/// `row`, for the `rows` of `rows.map(row => …)`.
fn item_of_callback(rows: Node<'_>) -> Option<Node<'_>> {
    let method = rows
        .parent()
        .filter(|it| rows.role() == Role::Object && matches!(it.last_name(), "map" | "forEach" | "then"))?;
    method.parent()?.arguments().find(|it| it.is(Kind::Function))?.parameters().next()
}
