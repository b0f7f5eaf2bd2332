//! Test doubles that are built in place of the real thing.

use auditscan_engine::outputs::words::STORAGE_VERBS;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Flags, Kind, Node, Role};

use super::hop::registers;
use super::label;
use super::named::{Naming, by_name, naming};
use super::origin::{Cause, Origin, Seed};
use super::words::FAKE;
use crate::reading::admission::HOMONYMS;
use crate::reading::calls::constructs;
use crate::reading::guards::{Guard, SWITCHES, Setback, setback, setback_of, swallows};
use crate::reading::subject::mentions;

/// `client = MockClient()` where the real one could not be had.
pub(super) fn double<'m>(file: &FileView<'m>, call: Node<'m>) -> Option<Seed<'m>> {
    let segments = call.child(Role::Callee)?.segments();
    let name = segments.iter().rev().take(2).find(|part| part.contains("Mock") || part.contains("Fake"))?;
    let builds =
        constructs(file, call) || call.last_name().to_lowercase().starts_with("new") || call.has(Flags::CONSTRUCTS);
    let is_substitute = || {
        setback(file, call).is_some_and(|(setback, _)| setback != Setback::EmptyResult)
            || is_last_resort(file, call)
            || follows_failed_attempt(call)
            || is_enlisted(file, call)
            || is_only_provider(file, call)
    };
    (builds && naming(file, name) == Some(Naming::Fake) && is_substitute()).then(|| {
        let origin = Origin::new(Cause::Double, name, format!("the test double {}", code(name)));
        origin.at(file.path, call, call.span(), "built here")
    })
}

/// A branch above it tries the real thing, returns if that works, and goes on if it fails.
fn follows_failed_attempt(double: Node) -> bool {
    let mut branches = double.statement().earlier_siblings().filter(|earlier| earlier.is(Kind::If));
    branches.any(|branch| branch.child(Role::Then).and_then(|then| then.statements().pop()).is_some_and(swallows))
}

/// It is the only answer of a function such as `get_provider`.
fn is_only_provider<'m>(file: &FileView<'m>, double: Node<'m>) -> bool {
    double.enclosing(Kind::Function).is_some_and(|function| {
        function.results() == [double] && function.name().is_some_and(|name| file.words.starts(&STORAGE_VERBS, name))
    })
}

/// `mockService.orders()`, or an imported `mock_orders()`, where the real call has failed or cannot be made.
pub(super) fn consulted<'m>(file: &FileView<'m>, call: Node<'m>) -> Option<Seed<'m>> {
    call.parent().filter(|answer| answer.is(Kind::Return))?;
    let root = call.chain_root();
    let is_imported = || file.model.imports.iter().any(|import| import.local == root.text());
    let name = Some(root.text()).filter(|name| file.words.within(&FAKE, name) && is_imported())?;
    let is_forced = setback(file, call).is_some_and(|(why, _)| why != Setback::EmptyResult);
    (is_forced && !file.words.within(&HOMONYMS, name)).then(|| {
        let origin = Origin::new(Cause::Double, name, format!("the answer of {}", code(name)));
        origin.at(file.path, call, call.span(), "asked here")
    })
}

/// `simulateSoil(place)`, a function of this file, where the real call has failed.
pub(super) fn simulated<'m>(file: &FileView<'m>, call: Node<'m>) -> Option<Seed<'m>> {
    let name = Some(call.last_name()).filter(|name| name.trim_start_matches('_').starts_with("simulate"))?;
    let simulator = file.locals.callee(call).filter(|&it| !it.results().is_empty() && !label::is_within(file, it))?;
    setback(file, call).filter(|(why, _)| *why == Setback::Error)?;
    Some(by_name(name).at(file.path, call, simulator.name_node()?.span(), "made up here"))
}

/// `registry.register("prices", MockPrices())`. Under the name "mock", or its own, it would be for whoever asks for one.
fn is_enlisted(file: &FileView, double: Node) -> bool {
    let is_offered = |name: Node| name != double && mentions(name, |said| file.words.within(&SWITCHES, said));
    double.parent().is_some_and(|call| {
        registers(call)
            && double.previous_sibling().is_some_and(|key| key.is(Kind::Text))
            && !call.arguments().any(is_offered)
    })
}

/// It is returned once every branch that has a key or a server to work with has been passed.
fn is_last_resort<'m>(file: &FileView<'m>, call: Node<'m>) -> bool {
    const MOST_PROVIDERS: usize = 12;
    let offers_real_one = |test: Node<'m>| {
        let lacks = |condition| setback_of(file, Guard { condition, holds: false, is_passed: false });
        test.is(Kind::If)
            && test.child(Role::Condition).and_then(lacks) == Some(Setback::MissingPrerequisite)
            && test.own_subtree().any(|part| part.is(Kind::Return))
    };
    call.parent().is_some_and(|answer| {
        answer.is(Kind::Return) && answer.earlier_siblings().take(MOST_PROVIDERS).any(offers_real_one)
    })
}
