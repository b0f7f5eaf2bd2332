//! What a result is worked out from, and how much of that it records.

use std::collections::BTreeSet;

use auditscan_engine::FileView;
use auditscan_engine::locals::Bound;
use auditscan_engine::outputs::words::HANDLES;
use auditscan_engine::vocabulary::{Table, is_listed};
use auditscan_grammars::{Kind, Node, Op, Role};
use rustc_hash::FxHashSet;

use super::journey::{keeps, only_keeps};
use crate::fakery::hop::{self, Hop};
use crate::reading::calls::{constructs, is_awaited, is_log, is_print, is_pure};
use crate::reading::files::{At, Files};
use crate::reading::{is_own_object, reads};

pub(crate) static CONTROLS: Table = Table::new(
    "control-parameters",
    "Last words of parameters and variables that only steer or key the work, and need no place in a result's lineage.",
    "id limit n k top offset page now today timeout verbose debug callback res resp response option opts supabase self",
);

/// How many functions deep an input is followed.
const MOST_CALLS: u8 = 2;
/// How many nodes it is followed through.
const MOST_STEPS: usize = 800;
/// Calls that give their argument or receiver back, tidied.
const COPIES: &str = "round float int str bool list dict Number String parseFloat parseInt toFixed clone copy \
    to_string to_owned isoformat toISOString lower upper strip trim toLowerCase model_dump to_dict sorted";
const COUNTS: [&str; 5] = ["len", "length", "count", "size", "shape"];
const WALKS: &str = "map filter reduce forEach flatMap some every find sort iter into_iter sum mean groupby \
    iterrows iloc rolling enumerate";

/// An argument, or what a call fetched.
pub(super) struct Input<'m> {
    pub(super) name: &'m str,
    pub(super) is_fetched: bool,
    /// Its fields that the work reads, and those that a record or a note keeps. The empty name is the whole of it.
    read: BTreeSet<&'m str>,
    kept: BTreeSet<&'m str>,
}

impl Input<'_> {
    pub(super) fn is_kept(&self) -> bool {
        !self.kept.is_empty()
    }

    /// How many of the parts that are read are not kept.
    pub(super) fn lost(&self) -> usize {
        if self.kept.contains("") { 0 } else { self.read.difference(&self.kept).count() }
    }
}

pub(super) fn inputs<'m>(files: &Files<'m>, function: At<'_, 'm>) -> Vec<Input<'m>> {
    let view = function.view;
    let given = function.node.parameters().filter(|name| !view.words.ends(&HANDLES, name.text()));
    let assignments = function.node.own_subtree().filter(|node| node.is(Kind::Assign) && node.op() == Op::None);
    let fetched = assignments
        .filter(|assignment| assignment.value().is_some_and(|value| fetches(view, value)))
        .filter_map(|assignment| assignment.child(Role::Target))
        .flat_map(Node::bound_names)
        .filter(|name| !matches!(name.text(), "err" | "error" | "_"));
    let mut known = FxHashSet::default();
    let names =
        fetched.chain(given).filter(|name| known.insert(name.text()) && !view.words.ends(&CONTROLS, name.text()));
    let input = |name: Node<'m>| {
        let input = Input {
            name: name.text(),
            is_fetched: !function.node.parameters().any(|it| it == name),
            read: BTreeSet::new(),
            kept: BTreeSet::new(),
        };
        let mut reader = Reader { files, input, seen: FxHashSet::default() };
        reader.variable(function.to(name), "", 0);
        reader.input
    };
    names.map(input).collect()
}

/// It awaits something, or asks a store.
fn fetches<'m>(file: &FileView<'m>, value: Node<'m>) -> bool {
    let asks = |call: Node<'m>| {
        let segments = call.segments();
        let holders = &segments[..segments.len().saturating_sub(1)];
        is_awaited(call)
            || call.text().starts_with("await ")
            || holders.iter().any(|it| file.words.ends(&HANDLES, it) || *it == "objects")
    };
    value.own_subtree().take(4).any(|call| call.is(Kind::Call) && asks(call) && !only_keeps(file, call))
}

struct Reader<'v, 'm> {
    files: &'v Files<'m>,
    input: Input<'m>,
    seen: FxHashSet<(&'m str, u32)>,
}

impl<'m> Reader<'_, 'm> {
    /// `field` is the part of the input that the variable holds.
    fn variable(&mut self, name: At<'_, 'm>, field: &'m str, calls: u8) {
        for read in reads(name.view, name.node) {
            if self.seen.len() < MOST_STEPS && self.seen.insert((name.view.path, read.id())) {
                self.follow(name.to(read), field, calls);
            }
        }
    }

    fn follow(&mut self, mut at: At<'_, 'm>, mut field: &'m str, calls: u8) {
        while let Some(parent) = at.node.parent() {
            let is_object = at.node.role() == Role::Object;
            let call = if is_object { parent.parent().filter(|_| parent.role() == Role::Callee) } else { Some(parent) };
            let call = call.filter(|call| call.is(Kind::Call));
            let name = if is_object || call.is_some() { parent.last_name() } else { "" };
            at.node = match call {
                _ if COUNTS.contains(&name) => return,
                Some(call) if is_listed(COPIES, name) || matches!(name, "all" | "scalars" | "values" | "items") => call,
                Some(call) if is_format(call) => call,
                Some(call) if is_object && name == "get" => {
                    field = call.arguments().next().and_then(Node::string).unwrap_or(field);
                    call
                }
                Some(call) if is_listed(WALKS, name) => {
                    let item = call.arguments().find(|it| it.is(Kind::Function)).and_then(|it| it.parameters().last());
                    match item {
                        Some(item) => self.variable(at.to(item), field, calls),
                        None if !matches!(name, "iter" | "into_iter" | "enumerate" | "iterrows") => {
                            return self.note(field, false);
                        }
                        None => {}
                    }
                    // What a filter lets through are the same rows.
                    if item.is_some() && !matches!(name, "filter" | "sort") {
                        return;
                    }
                    call
                }
                None if is_object && parent.role() != Role::Target => {
                    let is_named =
                        parent.is(Kind::Field) || parent.child(Role::Key).is_some_and(|it| it.is(Kind::Text));
                    field = if is_named { name } else { field };
                    parent
                }
                None if parent.is(Kind::Binary) && parent.op() == Op::Or || parent.is(Kind::Text) => parent,
                None if parent.is(Kind::Comprehension) && at.node.role() == Role::Body => parent,
                None if parent.is(Kind::Unary) && parent.op() == Op::None || parent.is(Kind::Spread) => parent,
                None if parent.is(Kind::Ternary) && at.node.role() != Role::Condition => parent,
                _ => break,
            };
        }
        let is_test = at.node.role() == Role::Condition || at.node.parent().is_some_and(|it| it.op() == Op::Not);
        match hop::next(at.view, at.node) {
            _ if is_test && field.is_empty() || is_logged(at) => {}
            _ if is_recorded(at) => self.note(field, true),
            Hop::Variable(target) if at.node.role() == Role::Value => {
                let is_pattern = target.text().starts_with('{');
                for name in target.bound_names() {
                    self.variable(at.to(name), if is_pattern { name.text() } else { field }, calls);
                }
            }
            Hop::Through(call) => {
                let callee = self.files.callee(at.to(call)).filter(|_| calls < MOST_CALLS);
                let position = call.arguments().position(|it| it == at.node);
                match callee.and_then(|it| Some(it.to(it.node.parameters().nth(position?)?))) {
                    Some(parameter) => self.variable(parameter, field, calls + 1),
                    None => self.note(field, false),
                }
            }
            _ => self.note(field, false),
        }
    }

    fn note(&mut self, field: &'m str, is_kept: bool) {
        self.input.read.insert(field);
        self.input.kept.extend(is_kept.then_some(field));
    }
}

pub(super) fn is_logged(at: At) -> bool {
    at.node.lineage().any(|it| is_log(at.view, it) || is_print(it) || it.is(Kind::Throw))
}

/// It is a field of a record or is quoted in a note, and that is no mere argument of further work.
pub(super) fn is_recorded<'m>(at: At<'_, 'm>) -> bool {
    let Some(parent) = at.node.parent() else { return false };
    let holder = if parent.is(Kind::Pair) { parent.parent().unwrap_or(parent) } else { parent };
    let is_note = at.node.is(Kind::Text) || at.node.is(Kind::Call) && is_format(at.node);
    let is_field = match holder.kind() {
        Kind::Record => at.node.role() != Role::Key,
        Kind::Call if is_note => matches!(holder.last_name(), "append" | "push") || constructs(at.view, holder),
        Kind::Call => constructs(at.view, holder) || keeps(at.view, holder),
        Kind::Return => is_note,
        Kind::List => is_note || holder.parent().is_some_and(|call| keeps(at.view, call)),
        Kind::Assign => holder.child(Role::Target).is_some_and(|it| is_part(at.view, it)),
        _ => false,
    };
    let is_work = |call: Node<'m>| {
        call.is(Kind::Call)
            && matches!(hop::next(at.view, call.arguments().last().unwrap_or(call)), Hop::Through(_))
            && !keeps(at.view, call)
            && !is_pure(at.view, call)
    };
    is_field && !holder.lineage().take_while(|it| !it.is(Kind::Block)).any(is_work)
}

fn is_format(call: Node) -> bool {
    matches!(call.last_name(), "format" | "Sprintf")
}

/// `result["rate"]` or `row.rate`, of a variable of the function's own.
fn is_part<'m>(file: &FileView<'m>, target: Node<'m>) -> bool {
    let root = target.chain_root();
    let is_named = target.is(Kind::Field) || target.child(Role::Key).is_some_and(|key| key.is(Kind::Text));
    is_named && !is_own_object(root) && file.locals.bindings(root).first().is_some_and(|it| it.how != Bound::Definition)
}
