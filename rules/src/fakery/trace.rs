//! Follows a made-up value forward through one file, to the places where it leaves.

use auditscan_engine::{FileView, Note, Place, code};
use auditscan_grammars::{Flags, Kind, Node, Role};
use rustc_hash::FxHashSet;

use super::answer::is_routed;
use super::arrival::Arrival;
use super::asked::is_asked_for;
use super::hop::{self, Exit, Hop};
use super::nesting::Nesting;
use super::origin::{Cause, Origin, Seed};
use super::workshop::{generates, simulates_its_input};
use super::{Escape, Found, Source, is_workshop, label, stamp};
use crate::reading::calls::sets_ui_state;
use crate::reading::guards::{Setback, is_opted_in, setback};
use crate::reading::{Site, outermost_function, reads};

/// How many nodes one value is followed through.
const MOST_STEPS: usize = 1500;
/// How many functions it is followed out of, or into.
const MOST_CALLS: u8 = 3;

#[derive(Clone)]
struct Path<'m> {
    node: Node<'m>,
    steps: Vec<Note>,
    setback: Option<Setback>,
    stamp: Option<Node<'m>>,
    calls: u8,
    /// It is the initial value of UI state, so that later updates of that state add nothing.
    is_state: bool,
    nesting: Nesting,
}

pub(super) struct Tracer<'f, 'm> {
    file: &'f FileView<'m>,
    origin: Origin,
    seen: FxHashSet<u32>,
    found: &'f mut Found,
    /// How many paths ended at a label or an opt-in.
    cleared: usize,
}

impl<'f, 'm> Tracer<'f, 'm> {
    /// Returns whether every use that it found was labelled or asked for.
    pub(super) fn follow(file: &'f FileView<'m>, seed: Seed<'m>, found: &'f mut Found) -> bool {
        if label::is_within(file, seed.node) || found.screens.page_discloses(file) {
            return true;
        }
        let before = found.escapes.len();
        let may_be_labelled = seed.origin.may_be_labelled || label::is_hinted(file, seed.node);
        let origin = Origin { may_be_labelled, ..seed.origin };
        let mut tracer = Self { file, origin, seen: FxHashSet::default(), found, cleared: 0 };
        let path = Path {
            node: seed.node,
            steps: seed.steps,
            setback: None,
            stamp: None,
            calls: 0,
            is_state: false,
            nesting: seed.nesting,
        };
        match seed.node.kind() {
            Kind::Function => tracer.hand_to_callers(seed.node, &path),
            _ => tracer.run(vec![path]),
        }
        tracer.cleared > 0 && tracer.found.escapes.len() == before
    }

    fn run(&mut self, mut pending: Vec<Path<'m>>) {
        pending.reverse();
        while let Some(mut path) = pending.pop() {
            if self.seen.len() > MOST_STEPS || !self.seen.insert(path.node.id()) {
                continue;
            }
            if is_opted_in(self.file, path.node)
                || is_asked_for(self.file, path.node)
                || label::is_beside(self.file, path.node.statement())
            {
                self.cleared += 1;
                continue;
            }
            let answers = setback(self.file, path.node).filter(|_| !self.is_ordinary_source(path.node));
            path.setback = path.setback.or(answers.map(|(setback, _)| setback));
            pending.extend(self.climb(path).into_iter().rev());
        }
    }

    /// Follows the value up through one expression, and gives the places that read it next.
    fn climb(&mut self, mut path: Path<'m>) -> Vec<Path<'m>> {
        let start = path.node;
        loop {
            if matches!(path.node.kind(), Kind::Record | Kind::Call) {
                if label::carries(self.file, path.node) {
                    self.cleared += 1;
                    return Vec::new();
                }
                path.is_state |= path.node.is(Kind::Call) && path.node.last_name() == "useState";
                path.stamp = path.stamp.or_else(|| stamp::on(self.file, path.node));
            }
            path.node = match hop::next(self.file, path.node) {
                // Written-out rows that are looked up by a key are a table, unless something calls them made up.
                Hop::Into(larger) if is_lookup(larger, path.node) && !self.origin.is_named() => {
                    return Vec::new();
                }
                // A table that is walked through or quoted is at work, and answers no failure that comes later.
                Hop::Variable(target) if target.parent_is(Kind::Loop) && self.is_plain_table(&path) => {
                    return Vec::new();
                }
                Hop::Into(larger) if larger.is(Kind::Text) && self.origin.cause == Cause::Fallback => {
                    return Vec::new();
                }
                Hop::Into(larger) if is_edited(larger) && !self.origin.is_named() => return Vec::new(),
                Hop::Into(larger) if path.nesting.step(path.node, larger) => larger,
                Hop::Through(call) => match self.parameter(call, &path) {
                    Some(reads) => return reads,
                    None if self.origin.is_bulk && self.origin.cause == Cause::Named
                        || stamp::on(self.file, call).is_some() =>
                    {
                        path.nesting.forget();
                        call
                    }
                    None if matches!(self.origin.cause, Cause::Confessed | Cause::Random)
                        && hop::hands_over(self.file, call) =>
                    {
                        self.escape(Exit::Sent, call, &path);
                        return Vec::new();
                    }
                    // What is worked out from an admitted figure is no better than that.
                    None if self.origin.cause == Cause::Confessed && hop::works_with(self.file, call, path.node) => {
                        path.nesting.forget();
                        self.origin.is_plain = false;
                        call
                    }
                    None => return Vec::new(),
                },
                Hop::Result(function) if hop::is_registered(self.file, function) => {
                    self.leave(function, start, &path);
                    return Vec::new();
                }
                Hop::Result(function)
                    if function.name().is_none()
                        || function.parent_is(Kind::Pair)
                            && function.name() != Some("queryFn")
                            && function.named_function() != function.parent().and_then(Node::named_function)
                            && function.enclosing(Kind::Function).is_some() =>
                {
                    function
                }
                Hop::Result(function) => {
                    self.leave(function, start, &path);
                    return Vec::new();
                }
                Hop::Variable(target) => {
                    path.nesting.store(path.node);
                    return self.readers(target, &path);
                }
                Hop::Member(definition) => return self.member_readers(definition, &path),
                Hop::Out(_, at) if path.is_state && at.is(Kind::Call) && sets_ui_state(self.file, at) => {
                    return Vec::new();
                }
                Hop::Out(Exit::Shown, at) if self.found.screens.disclose(self.file, at) => {
                    self.cleared += 1;
                    return Vec::new();
                }
                Hop::Out(Exit::Answered, at) if at.arguments().any(|extra| label::carries(self.file, extra)) => {
                    self.cleared += 1;
                    return Vec::new();
                }
                Hop::Out(exit, at) => {
                    self.escape(exit, at, &path);
                    return Vec::new();
                }
                Hop::Into(_) | Hop::Ends => return Vec::new(),
            };
        }
    }

    /// The function searches this table when all is well, so the table stands in for nothing when the search fails.
    fn is_ordinary_source(&self, read: Node<'m>) -> bool {
        let is_searched = |other: Node<'m>| {
            other.is(Kind::Name)
                && other.text() == read.text()
                && other.parent().is_some_and(|access| matches!(access.last_name(), "filter" | "find"))
                && setback(self.file, other).is_none()
        };
        self.origin.cause == Cause::Fallback
            && read.named_function().is_some_and(|function| function.subtree().any(is_searched))
    }

    fn is_plain_table(&self, path: &Path) -> bool {
        self.origin.cause == Cause::Fallback && path.setback.is_none()
    }

    fn onward(&self, path: &Path<'m>, at: Node<'m>, text: String, nodes: Vec<Node<'m>>) -> Vec<Path<'m>> {
        let mut steps = path.steps.clone();
        let place = Place::new(self.file.path, at.span());
        if steps.last().is_none_or(|last| last.place != place) {
            steps.push(Note { place, text });
        }
        nodes
            .into_iter()
            .map(|node| Path { node, steps: steps.clone(), nesting: path.nesting.clone(), ..*path })
            .collect()
    }

    fn readers(&mut self, target: Node<'m>, path: &Path<'m>) -> Vec<Path<'m>> {
        // The default table of a helper is its real one; that of a component fills a screen that was given no data.
        let is_component =
            || target.named_function().and_then(Node::name).is_some_and(|name| name.starts_with(char::is_uppercase));
        let is_default = target.parent_is(Kind::Param) && (self.origin.cause != Cause::Fallback || is_component());
        let path = Path { setback: path.setback.or(is_default.then_some(Setback::EmptyResult)), ..path.clone() };
        // Of `[rows, setRows]` and `data, err` only the first holds the value.
        let names = target.bound_names().take(if target.text().starts_with('{') { usize::MAX } else { 1 });
        let mut onward = Vec::new();
        for name in names.filter(|name| !matches!(name.text(), "err" | "error")) {
            let mut path = path.clone();
            if target.text().starts_with('{') {
                match name.parent().filter(|&parent| parent == target) {
                    Some(_) if !path.nesting.open(name.text()) => continue,
                    Some(_) => {}
                    None => path.nesting.forget(),
                }
            }
            let is_global = self.file.locals.bindings(name).first().is_some_and(|binding| binding.scope.is(Kind::Root));
            if let Some(definition) = name.parent().filter(|_| is_global && name.enclosing(Kind::Function).is_none()) {
                self.offer(definition, &path, None);
            }
            let mut found = reads(self.file, name);
            found.retain(|read| is_global || read.id() > path.node.id() && !is_replaced(self.file, name, *read));
            onward.extend(self.onward(&path, name, format!("kept in {}", code(name.text())), found));
        }
        onward
    }

    fn member_readers(&mut self, definition: Node<'m>, path: &Path<'m>) -> Vec<Path<'m>> {
        let Some((name, class)) = definition.name_node().zip(definition.class()) else { return Vec::new() };
        let is_read =
            |field: &Node| field.is(Kind::Field) && field.role() != Role::Target && field.last_name() == name.text();
        self.onward(path, name, format!("kept in {}", code(name.text())), class.subtree().filter(is_read).collect())
    }

    /// A function of this file that hands its argument back when a call fails.
    fn parameter(&mut self, call: Node<'m>, path: &Path<'m>) -> Option<Vec<Path<'m>>> {
        let position = call.arguments().position(|argument| argument == path.node)?;
        let parameter =
            self.file.locals.callee(call)?.parameters().nth(position).filter(|_| path.calls < MOST_CALLS)?;
        let mut found = reads(self.file, parameter);
        found.retain(|read| setback(self.file, *read).is_some_and(|(why, _)| why == Setback::Error));
        let inner = Path { calls: path.calls + 1, ..path.clone() };
        (!found.is_empty())
            .then(|| self.onward(&inner, path.node, format!("passed as {}", code(parameter.text())), found))
    }

    fn leave(&mut self, function: Node<'m>, from: Node<'m>, path: &Path<'m>) {
        let is_spare = self.origin.cause == Cause::Fallback
            && function.name().is_some_and(|name| name.to_lowercase().contains("fallback"));
        let spreads = path.setback.is_none()
            && (matches!(self.origin.cause, Cause::Named | Cause::Random) || is_spare)
            && !is_routed(function, from);
        let (before, cleared) = (self.found.escapes.len(), self.cleared);
        let is_generator =
            self.origin.cause == Cause::Random && path.setback.is_none() && generates(self.file, function);
        let at = if path.node.is(Kind::Block) { from.statement() } else { path.node.statement() };
        let own = if is_generator { None } else { self.escape(Exit::Returned, at, path) };
        let is_maker = is_generator || is_workshop(self.file, function);
        // A function that simulates what it is given is a feature, and says so in its comments too.
        let is_stand_in = self.origin.cause == Cause::Confessed && !simulates_its_input(function);
        if is_maker && !spreads && !is_stand_in {
            return;
        }
        let after_own = self.found.escapes.len();
        if spreads || own.is_some() || is_maker {
            self.hand_to_callers(function, path);
        }
        let has_callers_outside = function.has(Flags::PUBLIC);
        let was_used_well = self.cleared > cleared && self.found.escapes.len() == after_own;
        let was_passed_on = spreads && self.found.escapes.len() > after_own && (!has_callers_outside || path.calls > 0);
        if !spreads && !is_maker {
            self.found.forget_escapes_from(after_own);
        }
        if own.is_some() && (was_used_well || was_passed_on) {
            self.found.escapes[before].is_withdrawn = true;
        }
        if let Some(source) = self.found.sources.last_mut().filter(|source| source.node == function.id()) {
            source.own = own;
            source.spreads = spreads || is_maker;
        }
    }

    fn hand_to_callers(&mut self, function: Node<'m>, path: &Path<'m>) {
        let Some(name) = function.name_node().filter(|_| path.calls < MOST_CALLS) else { return };
        let invokes = |call: &Node<'m>| {
            !call.has(Flags::TEST)
                && call.last_name() == name.last_name()
                && !function.contains(*call)
                && self.file.locals.callee(*call) == Some(function)
        };
        let calls = self.file.model.nodes_of(Kind::Call).filter(invokes).collect();
        let outer = Path { calls: path.calls + 1, ..path.clone() };
        let onward = self.onward(&outer, name, format!("returned by {}", code(name.last_name())), calls);
        self.run(onward);
        self.offer(function, path, Some(name));
    }

    /// Other files may use this definition.
    fn offer(&mut self, definition: Node<'m>, path: &Path<'m>, returned_by: Option<Node<'m>>) {
        let Some(name) = definition.name().filter(|_| definition.enclosing(Kind::Function).is_none()) else { return };
        let steps = match returned_by {
            Some(at) => self.onward(path, at, format!("returned by {}", code(name)), vec![at]).remove(0).steps,
            None => path.steps.clone(),
        };
        let origin = self.origin.clone();
        let is_method = definition.owner().is_some();
        let spreads = path.setback.is_none();
        self.found.sources.push(Source {
            node: definition.id(),
            name: name.into(),
            is_function: definition.is(Kind::Function),
            is_method,
            origin,
            steps,
            spreads,
            nesting: path.nesting.clone(),
            own: None,
        });
    }

    /// Records an escape and gives its position, unless the place is one where made-up data belongs.
    fn escape(&mut self, exit: Exit, at: Node<'m>, path: &Path<'m>) -> Option<usize> {
        let arrival = Arrival { exit, setback: path.setback, steps: path.steps.len(), is_state: path.is_state };
        if arrival.is_harmless(self.file, &self.origin) || is_workshop(self.file, at) {
            return None;
        }
        self.found.escapes.push(Escape {
            site: Site::of(at),
            exit,
            origin: self.origin.clone(),
            setback: path.setback,
            stamp: path.stamp.map(|pair| (pair.span(), pair.text().to_owned())),
            steps: path.steps.clone(),
            holder: outermost_function(at).map(Node::id),
            is_withdrawn: false,
        });
        Some(self.found.escapes.len() - 1)
    }
}

/// The variable is given another value, on every path, between this binding and the read.
fn is_replaced<'m>(file: &FileView<'m>, bound: Node<'m>, read: Node<'m>) -> bool {
    file.locals.bindings(bound).iter().any(|later| {
        later.how == auditscan_engine::locals::Bound::Whole
            && (bound.id() + 1..read.id()).contains(&later.name.id())
            && !later.site.contains(read)
            && later.site.parent().is_some_and(|block| block.contains(read))
            && later.value.is_some_and(|value| !value.subtree().any(|part| part.text() == bound.text()))
    })
}

/// An attribute of a control whose value the user can change.
fn is_edited(attribute: Node) -> bool {
    let control = attribute.parent().filter(|parent| attribute.is(Kind::Pair) && parent.is(Kind::Markup));
    control.is_some_and(|control| control.children().any(|other| other.key() == Some("onChange")))
}

fn is_lookup(larger: Node, table: Node) -> bool {
    table.role() == Role::Object && (larger.role() != Role::Callee || matches!(larger.last_name(), "get" | "find"))
}
