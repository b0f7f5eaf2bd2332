//! Values whose name says that they are made up, and whose content agrees.

use auditscan_engine::locals::Bound;
use auditscan_engine::vocabulary::words;
use auditscan_engine::{FileView, code, paths};
use auditscan_grammars::{Family, Kind, Node, Op, Role};

use super::hop::fills_screen;
use super::origin::{Cause, Origin, Seed};
use super::tally::Tally;
use super::words::{ADAPTERS, CATALOGUES, DECORATION, DEFINITIONS, FAKE, FIXED_CONTENT, MATERIAL, SETTINGS, STAND_IN};
use super::{caption, label};
use crate::reading::admission::HOMONYMS;
use crate::reading::calls::{is_awaited, is_random};
use crate::reading::promise::{first_effect, may_be_work};
use crate::reading::{ignores_inputs, is_own_object};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Fake,
    StandIn,
}

pub(super) fn naming(file: &FileView, name: &str) -> Option<Naming> {
    let named = words(name);
    let is_machinery = || {
        (file.words.ends(&SETTINGS, name) || file.words.ends(&DEFINITIONS, name) && !file.words.among(&FAKE, &named))
            && !file.words.ends(&FAKE, name)
            && named.last().is_some_and(|last| last != "plans")
            || matches!(named[0].as_str(), "test" | "is" | "has" | "use" | "should" | "enable" | "allow" | "detect")
            || file.words.among(&HOMONYMS, &named)
    };
    if file.words.among(&FAKE, &named) {
        return (!is_machinery()).then_some(Naming::Fake);
    }
    // `sampleOrders` is a stand-in; `audio_sample` and `samples` are not.
    let at = file.words.find(&STAND_IN, &named)?;
    (at + 1 < named.len() && !named[at].ends_with('s') && !is_machinery()).then_some(Naming::StandIn)
}

pub(super) fn by_name(name: &str) -> Origin {
    Origin::new(Cause::Named, name, format!("made-up data from {}", code(name)))
}

fn origin(file: &FileView, name: &str, naming: Naming, tally: Tally) -> Option<Origin> {
    let is_data = match naming {
        Naming::Fake => tally.is_invented(),
        Naming::StandIn => tally.is_bulk(),
    };
    let origin = by_name(name);
    let says_data = words(name).last().is_some_and(|last| last == "data");
    // `hardcodedPlans` may be just what the business sells.
    let is_catalogue = name.to_lowercase().starts_with("hardcoded") && tally.observed == 0;
    // Sample questions are real questions, and sample words only show a format.
    let is_material = naming == Naming::StandIn && tally.is_only_words()
        || file.words.ends(&MATERIAL, name) && tally.observed + tally.facts == 0;
    is_data.then_some(Origin {
        is_only_words: tally.is_only_words(),
        claims_little: tally.claims_little(),
        is_plain: tally.is_bulk() || tally.figures > 0,
        is_bulk: tally.is_bulk(),
        is_ambiguous: naming == Naming::StandIn,
        needs_setback: is_material
            || naming == Naming::StandIn
                && !says_data
                && !tally.claims_facts()
                && (tally.measures == 0 || is_catalogue),
        needs_error: is_material,
        ..origin
    })
}

/// A variable or constant.
pub(super) fn value<'m>(file: &FileView<'m>, definition: Node<'m>) -> Option<Seed<'m>> {
    let value = definition.value().filter(|value| definition.op() == Op::None && !value.is(Kind::Function))?;
    let name = definition.name_node()?;
    let by_file = || {
        let is_top_level =
            definition.enclosing(Kind::Function).is_none() && matches!(value.kind(), Kind::List | Kind::Record);
        (is_top_level && !file.words.ends(&FIXED_CONTENT, name.last_name()))
            .then(|| naming(file, paths::stem(file.path)))
            .flatten()
    };
    let has_caption = caption::calls_it_fake(file, definition);
    // Rows with ids are data even where they are goals, budgets or policies.
    let is_table = || value.is(Kind::List) && value.children().filter(|row| row.entry("id").is_some()).count() > 1;
    let by_rows = || {
        (is_table() && file.words.starts(&FAKE, name.last_name()) && !file.words.within(&HOMONYMS, name.last_name()))
            .then_some(Naming::Fake)
    };
    let naming =
        naming(file, name.last_name()).or_else(by_rows).or_else(by_file).or(has_caption.then_some(Naming::StandIn))?;
    let tally = Tally::of(file, value);
    // A lone word or id is a token for the program's own use, unless it stands in for a failed call.
    let is_drawn = value.subtree().any(is_random);
    let is_token =
        !tally.is_bulk() && !is_drawn && (tally.figures == 0 || file.words.ends(&DECORATION, name.last_name()));
    let has_rows = value.children().any(|row| row.entry("id").is_some() && row.entry("status").is_some());
    let is_captioned = (tally.figures + tally.facts > 0 || has_rows) && has_caption;
    let drawn =
        || Origin::new(Cause::Random, name.last_name(), format!("the made-up value {}", code(name.last_name())));
    let origin = origin(file, name.last_name(), naming, tally)
        .map(|it| Origin { needs_setback: it.needs_setback && (!is_captioned || it.needs_error), ..it })
        .or_else(|| (is_drawn && value.is(Kind::Text)).then(drawn));
    let Some(origin) = origin else { return spun(file, name, value, tally).or_else(|| filled(file, name, value)) };
    // A file of mock data also holds the product's real lists, which have no figure, date or person in them.
    let is_fixed = file.words.ends(&FIXED_CONTENT, name.last_name());
    let is_named_by_place = self::naming(file, name.last_name()).is_none();
    let may_be_real = is_named_by_place || is_fixed;
    let is_copy = may_be_real && tally.facts == 0 && (tally.figures == 0 || is_fixed && tally.records == 0);
    let needs_setback =
        origin.needs_setback || is_token && !is_prose(value) || is_copy && (value.is(Kind::Record) || is_fixed);
    let is_roster = holds_accounts(value);
    let (needs_setback, needs_error) = (needs_setback || is_roster, origin.needs_error || is_roster);
    // A price list may be the product's real one, whatever it is called.
    let is_catalogue = (may_be_real || file.words.ends(&CATALOGUES, name.last_name())) && tally.facts == 0;
    let is_ambiguous = (origin.is_ambiguous || is_catalogue && tally.observed < 2) && !has_caption;
    let is_plain = origin.is_plain && !is_copy;
    let origin = Origin { needs_setback, needs_error, is_ambiguous, is_named_by_place, is_plain, ..origin };
    Some(origin.at(file.path, value, name.span(), "made up here"))
}

/// The accounts that people sign in with, which are as real as the sign-in.
fn holds_accounts(table: Node) -> bool {
    let first_row = table.first_child().map(|row| row.value().unwrap_or(row));
    first_row.into_iter().flat_map(Node::entries).any(|(key, _)| key.to_lowercase().contains("password"))
}

/// A local such as `mock_history`, which is spun out of real inputs, with nothing fetched.
fn spun<'m>(file: &FileView<'m>, name: Node<'m>, value: Node<'m>, tally: Tally) -> Option<Seed<'m>> {
    let has_number = || value.subtree().any(|part| part.number().is_some_and(|number| number != 0.0 && number != 1.0));
    let is_own_work = || !value.subtree().any(|part| is_awaited(part) || may_be_work(file, part));
    (is_fake_local(file, name)
        && is_own_work()
        && (tally.figures > 0 || has_number() || value.is(Kind::List) && tally.records > 0))
        .then(|| by_name(name.text()).at(file.path, value, name.span(), "made up here"))
}

/// A local such as `mock_rows = []`, to which rows with random figures are added.
fn filled<'m>(file: &FileView<'m>, name: Node<'m>, value: Node<'m>) -> Option<Seed<'m>> {
    let is_empty = value.is(Kind::List) && value.size() == 1 && is_fake_local(file, name);
    let mut rows = file.locals.bindings(Some(name).filter(|_| is_empty)?).iter().filter(|it| it.how == Bound::Update);
    let draws = |row: Node<'m>| row.subtree().any(|part| file.locals.resolved(part).subtree().any(is_random));
    rows.any(|added| added.value.is_some_and(|row| draws(file.locals.resolved(row))))
        .then(|| by_name(name.text()).at(file.path, value, name.span(), "made up here"))
}

fn is_fake_local(file: &FileView, name: Node) -> bool {
    name.is(Kind::Name)
        && name.enclosing(Kind::Function).is_some()
        && words(name.text()).len() > 1
        && file.words.starts(&FAKE, name.text())
        && naming(file, name.text()).is_some()
        && !file.words.ends(&ADAPTERS, name.text())
}

fn is_prose(value: Node) -> bool {
    value.is(Kind::List) && value.children().any(is_prose)
        || value.string().is_some_and(|text| text.split_whitespace().count() > 5)
}

/// A function such as `generateMockOrders`. Its callers receive the value.
pub(super) fn function<'m>(file: &FileView<'m>, function: Node<'m>) -> Option<Seed<'m>> {
    let name = function.name_node()?;
    let naming = naming(file, name.last_name())?;
    let tallies = function.results().into_iter().map(|result| Tally::of(file, result));
    let draws = function.subtree().any(is_random) && words(name.last_name()).len() > 2;
    let mut tally = tallies.max_by_key(|tally| (tally.is_invented(), tally.written()))?;
    let is_generator = name.last_name().to_lowercase().ends_with("data")
        && (ignores_inputs(function)
            && !function.text().contains("await")
            && function.subtree().any(|part| part.is(Kind::Loop))
            || first_effect(file, function).is_none());
    if is_generator && !tally.is_bulk() && function.subtree().any(|part| part.is(Kind::Record)) {
        tally = Tally {
            figures: function.subtree().filter(|part| part.is(Kind::Number)).count() as u32,
            records: 1,
            ..Tally::default()
        };
    }
    // Most of its answer comes from its inputs, so it may be a modest estimate under a modest name.
    let may_compute = !draws && tally.live > tally.written();
    if tally.records > 0 && (naming == Naming::Fake || draws || name.last_name().to_lowercase().ends_with("data")) {
        // A generator may echo what it is asked for.
        tally.live = tally.live.min(tally.written() / 2);
    }
    let origin = origin(file, name.last_name(), naming, tally).or_else(|| maker(function, name.last_name(), naming))?;
    // `NewMockClock` builds a double, which is a fault where it replaces the real thing after a failure.
    let needs_setback = origin.needs_setback || words(name.last_name())[0] == "new";
    Some(Origin { is_plain: origin.is_plain && !may_compute, needs_setback, ..origin }.at(
        file.path,
        function,
        name.span(),
        "made up here",
    ))
}

/// `generate_mock_prices`, which fetches nothing and spins its answer out of its arguments.
fn maker(function: Node, name: &str, naming: Naming) -> Option<Origin> {
    const SMALLEST_MAKER: u32 = 20;
    // `mockDeleteCase` works on a store in memory.
    let verb = words(name).into_iter().next().unwrap_or_default();
    let keeps_state =
        || function.subtree().any(|part| part.is(Kind::Name) && part.role() == Role::Object && is_own_object(part));
    let is_maker = naming == Naming::Fake
        && function.size() >= SMALLEST_MAKER
        && (matches!(verb.as_str(), "generate" | "get")
            || matches!(verb.as_str(), "create" | "build" | "mock") && !keeps_state())
        && function.subtree().any(|part| part.is(Kind::Record) || is_random(part))
        && !function.subtree().any(is_awaited);
    is_maker.then(|| Origin { is_bulk: true, ..by_name(name) })
}

/// `loadMockData()`, called to fill the screen after a failure.
pub(super) fn filler<'m>(file: &FileView<'m>, call: Node<'m>) -> Option<Seed<'m>> {
    let name = call.last_name();
    let is_named = file.family() == Family::Script
        && call.parent_is(Kind::Block)
        && name.ends_with("Data")
        && naming(file, name).is_some();
    let function = file.locals.callee(Some(call).filter(|_| is_named && fills_screen(file, call))?)?;
    let origin = by_name(name);
    let origin = Origin { is_plain: true, is_bulk: true, needs_setback: true, ..origin };
    let is_flagged = function.child(Role::Body)?.first_child().is_some_and(|first| label::is_beside(file, first));
    (!is_flagged).then(|| origin.at(file.path, call, function.name_node().unwrap_or(function).span(), "made up here"))
}
