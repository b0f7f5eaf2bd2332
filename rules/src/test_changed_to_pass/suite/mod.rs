//! The tests of one file, read into a form that is the same for every framework.

mod bounds;
mod checks;
mod claims;
mod discovery;
mod doubles;
mod matchers;
mod patience;
mod rows;
mod switches;
pub(super) mod tokens;

use std::collections::BTreeSet;

use auditscan_engine::FileView;
use auditscan_grammars::{Flags, Kind, Node, Role, Span};

use crate::reading::calls::is_print;
pub(super) use checks::Check;
pub(super) use claims::{Claim, Relation};
use discovery::Found;
pub(super) use discovery::is_collected;
pub(super) use doubles::{Double, replaced};
pub(super) use patience::{Allowance, Patience};
pub(super) use switches::{Effect, ROW, Switch, alternatives};

/// How many calls deep a test's helpers are read as part of it.
const HELPER_DEPTH: usize = 2;

#[derive(Default)]
pub(super) struct Test {
    pub(super) name: String,
    /// The classes, modules or `describe` blocks around it, outermost first.
    pub(super) groups: Vec<String>,
    /// A fixture or helper in a file that holds no tests of its own.
    pub(super) is_support: bool,
    pub(super) name_span: Span,
    pub(super) span: Span,
    pub(super) switches: Vec<Switch>,
    pub(super) checks: Vec<Check>,
    pub(super) allowances: Vec<Allowance>,
    pub(super) doubles: Vec<Double>,
    /// The names and literals of its own body.
    pub(super) tokens: BTreeSet<String>,
    /// The names and literals of its body, helpers and fixtures.
    pub(super) uses: BTreeSet<String>,
    /// The literals outside its assertions: what it feeds to its subject.
    pub(super) inputs: BTreeSet<String>,
    /// It fails on an error or an absent value without asserting anything, by Rust's `unwrap`, `expect` or `?`.
    pub(super) unwraps: bool,
    /// Its decorators, docstring and comments.
    pub(super) description: String,
}

impl Test {
    pub(super) fn full_name(&self) -> String {
        self.groups.iter().chain([&self.name]).map(String::as_str).collect::<Vec<_>>().join(" > ")
    }

    /// The names and strings of its body, as words.
    pub(super) fn spoken(&self) -> String {
        self.tokens.iter().map(String::as_str).collect::<Vec<_>>().join(" ")
    }

    /// Whether nothing switches it off outright.
    pub(super) fn runs(&self) -> bool {
        !self.switches.iter().any(|switch| switch.effect == Effect::Skip && switch.condition.is_none())
    }
}

/// The code that runs for one test.
struct Parts<'m> {
    /// Its own function, then the helpers, fixtures and hooks of the same file.
    functions: Vec<Node<'m>>,
    /// Its own definition, then the groups around it, then the root.
    holders: Vec<Node<'m>>,
}

impl<'m> Parts<'m> {
    fn of(file: &FileView<'m>, found: &Found<'m>) -> Self {
        let mut functions: Vec<Node> = found.function.into_iter().chain(discovery::hooks(found)).collect();
        let mut start = 0;
        for _ in 0..HELPER_DEPTH {
            let callers = functions[start..].to_vec();
            start = functions.len();
            for helper in callers.into_iter().flat_map(|caller| helpers(file, caller)) {
                if !functions.iter().any(|known| known.contains(helper)) {
                    functions.push(helper);
                }
            }
        }
        let groups = found.groups.iter().rev().map(|(_, group)| *group);
        Self { functions, holders: [found.definition].into_iter().chain(groups).chain([file.model.root()]).collect() }
    }

    fn nodes(&self) -> impl Iterator<Item = Node<'m>> {
        self.functions.iter().flat_map(|function| function.subtree())
    }

    fn decorators(&self) -> impl Iterator<Item = Node<'m>> {
        self.holders.iter().flat_map(|holder| holder.decorators())
    }

    /// The statements of the file and of the groups around the test, without what their functions hold.
    fn surroundings(&self) -> impl Iterator<Item = Node<'m>> {
        self.holders[1..].iter().flat_map(|&holder| discovery::members(holder))
    }
}

fn helpers<'m>(file: &FileView<'m>, caller: Node<'m>) -> Vec<Node<'m>> {
    let called = caller.subtree().filter(|node| node.is(Kind::Call)).filter_map(|call| file.locals.callee(call));
    let fixture = |parameter: Node<'m>| {
        let by_class = caller.owner().and_then(|owner| file.locals.member(owner, parameter.text()));
        let site = by_class.or_else(|| Some(file.locals.named(parameter.text(), file.model.root()).first()?.site))?;
        discovery::is_fixture(site).then_some(site)
    };
    let is_test_code = |helper: &Node| !file.is_production() || helper.has(Flags::TEST);
    called.chain(caller.parameters().filter_map(fixture)).filter(is_test_code).collect()
}

pub(super) fn read(file: &FileView) -> Vec<Test> {
    discovery::tests(file).iter().map(|found| read_test(file, found)).collect()
}

/// How many numbers the running tests of a function expect exactly.
pub(crate) fn exact_figures(file: &FileView, function: &str) -> usize {
    let tests = read(file).into_iter().filter(|test| test.runs() && test.uses.contains(function));
    let is_exact =
        |claim: &Claim| matches!(claim.relation, Relation::Equal | Relation::Near(_)) && !claim.is_about_length();
    let figures = |check: &Check| {
        let numbers = check.claim.expected.iter().filter(|token| token.parse().is_ok_and(|number: f64| number != 0.0));
        numbers.count().max(usize::from(check.claim.number.is_some_and(|number| number != 0.0)))
    };
    tests.flat_map(|test| test.checks).filter(|check| is_exact(&check.claim)).map(|check| figures(&check)).sum()
}

fn read_test<'m>(file: &FileView<'m>, found: &Found<'m>) -> Test {
    let parts = Parts::of(file, found);
    let own_decorators = || found.definition.decorators();
    let span = own_decorators().fold(found.definition.span(), |span, decorator| span.union(decorator.span()));
    let checks = checks::read(file, &parts);
    let body = found.function.and_then(|function| function.child(Role::Body));
    let tables = own_decorators().chain(found.definition.child(Role::Callee)).filter(|node| rows::holds_table(*node));
    let own_parts: Vec<Node> = body.into_iter().chain(tables).collect();
    let own = || own_parts.iter().flat_map(|part| part.subtree());
    let values = |name: Node<'m>| file.locals.sole_value(name).filter(|value| !span.contains(value.span()));
    let named: BTreeSet<&str> = own().filter(|node| node.is(Kind::Name)).map(Node::text).collect();
    // `app.use(cors())` beside a test that calls `app` is part of that test.
    let prepares = |statement: &Node<'m>| {
        let root = statement.chain_root();
        statement.receiver().is_some() && named.contains(root.text()) && file.locals.sole_value(root).is_some()
    };
    let mut outer: Vec<Node> =
        parts.nodes().chain(own()).filter_map(values).chain(parts.surroundings().filter(prepares)).collect();
    outer.extend(outer.iter().flat_map(|value| value.subtree()).filter_map(values).collect::<Vec<_>>());
    outer.sort_by_key(|value| value.id());
    outer.dedup();
    let outer: Vec<Node> = outer.into_iter().flat_map(Node::subtree).collect();
    let everything = || parts.nodes().chain(own()).chain(outer.iter().copied());
    let is_input = |node: &Node| {
        let is_asserted = |check: &Check| check.span.contains(node.span()) || check.claim.source.contains(node.span());
        let is_report = || node.lineage().any(|holder| checks::fails(holder) || is_print(holder));
        tokens::is_literal(*node) && !node.parent_is(Kind::Block) && !checks.iter().any(is_asserted) && !is_report()
    };
    let comments = file.model.comments_above(span.start).iter().chain(file.model.comments_in(span)).copied();
    let described = comments.chain(found.definition.documentation()).chain(parts.decorators().map(Node::span));
    let described: BTreeSet<Span> = described.collect();
    Test {
        name: found.name.clone(),
        groups: found.groups.iter().map(|(name, _)| name.clone()).collect(),
        is_support: found.is_support,
        name_span: found.name_span,
        span,
        switches: switches::read(file, &parts, &checks),
        allowances: patience::read(file, &parts),
        doubles: doubles::read(file, &parts),
        unwraps: own().any(|node| {
            node.is(Kind::Propagate)
                || node.receiver().is_some() && matches!(node.last_name(), "unwrap" | "expect" | "unwrap_err")
        }),
        tokens: own().flat_map(tokens::of).collect(),
        uses: everything().flat_map(tokens::of).collect(),
        inputs: everything().filter(is_input).flat_map(tokens::of).collect(),
        description: described.into_iter().map(|span| file.model.slice(span)).collect::<Vec<_>>().join("\n"),
        checks,
    }
}
