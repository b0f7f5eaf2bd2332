//! Whether each test of a file runs and can fail, for audits that take a test as evidence.

use auditscan_engine::FileView;
use auditscan_grammars::{Kind, Node, Span};

use super::suite::{self, Check, Effect, Relation, Switch, Test};

/// Methods by which frameworks that the suite reader does not know, such as supertest and AVA, assert.
const FOREIGN_MATCHERS: [&str; 9] =
    ["expect", "should", "is", "equal", "equals", "deepEqual", "same", "snapshot", "throws"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Asserts,
    /// A condition decides whether it runs or asserts, or it asserts in a way that is not understood.
    Uncertain,
    AssertsNothing,
    ExpectedToFail,
    Skipped,
}

pub struct TestStanding {
    pub name: String,
    pub name_span: Span,
    pub standing: Standing,
}

pub fn test_standings(file: &FileView) -> Vec<TestStanding> {
    let tests = suite::read(file);
    let is_focused = |test: &Test| test.switches.iter().any(|switch| switch.effect == Effect::Only);
    let has_focus = tests.iter().any(is_focused);
    let describe = |test: &Test| TestStanding {
        name: test.full_name(),
        name_span: test.name_span,
        standing: if has_focus && !is_focused(test) { Standing::Skipped } else { standing(file, test) },
    };
    tests.iter().filter(|test| !test.is_support).map(describe).collect()
}

fn standing(file: &FileView, test: &Test) -> Standing {
    let by_switch = |switch: &Switch| match switch.effect {
        Effect::Only => Standing::Asserts,
        _ if switch.condition.is_some() => Standing::Uncertain,
        Effect::Skip => Standing::Skipped,
        Effect::Return => Standing::AssertsNothing,
        Effect::ExpectedFailure { .. } => Standing::ExpectedToFail,
    };
    let by_check = |check: &Check| if check.escape.is_some() { Standing::Uncertain } else { Standing::Asserts };
    let can_fail = |check: &&Check| !check.is_row && check.claim.relation != Relation::Nothing;
    let is_foreign = |call: Node| {
        test.span.contains(call.span()) && call.receiver().is_some() && FOREIGN_MATCHERS.contains(&call.last_name())
    };
    let by_checks = match test.checks.iter().filter(can_fail).map(by_check).min() {
        Some(best) => best,
        None if test.description.contains("#[should_panic") => Standing::Asserts,
        None if test.checks.is_empty() && file.model.nodes_of(Kind::Call).any(is_foreign) => Standing::Uncertain,
        None => Standing::AssertsNothing,
    };
    test.switches.iter().map(by_switch).fold(by_checks, Standing::max)
}
