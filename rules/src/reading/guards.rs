//! The conditions under which a piece of code runs.

use auditscan_engine::FileView;
use auditscan_engine::locals::Bound;
use auditscan_engine::vocabulary::{Table, words};
use auditscan_grammars::{Family, Kind, Node, Op, Role};

use super::subject::mentions;

pub(crate) static SWITCHES: Table = Table::new(
    "opt-in-switches",
    "Words of the flags and modes by which a user asks for stand-in behaviour.",
    "mock mocked fake dummy stub demo sample simulate simulated simulation synthetic sandbox test testing dry_run dryrun \
     dev development debug offline preview paper seed fixture storybook disable_auth auth_disabled skip_auth bypass_auth",
);
pub(crate) static SHELLS: Table = Table::new(
    "desktop-shells",
    "Hosts of a desktop application's screens. Only a developer's browser runs those screens without one.",
    "tauri electron wails",
);
pub(crate) static PREREQUISITES: Table = Table::new(
    "prerequisites",
    "Things whose absence keeps the real work from being done.",
    "key token secret credential client connection configured available initialized connected host url endpoint smtp \
     transporter provider service db database checker validator verifier scanner api model",
);
/// How many statements back an early exit is looked for.
const MOST_EARLIER: usize = 40;

#[derive(Clone, Copy)]
pub(crate) struct Guard<'m> {
    pub(crate) condition: Node<'m>,
    pub(crate) holds: bool,
    /// It is an early exit above the code, not a branch around it.
    pub(crate) is_passed: bool,
}

pub(crate) fn exits(branch: Node) -> bool {
    branch.statements().last().is_some_and(|last| matches!(last.kind(), Kind::Return | Kind::Throw | Kind::Jump))
}

/// Innermost first, up to the named function that holds the node.
pub(crate) fn guards(node: Node<'_>) -> Vec<Guard<'_>> {
    let mut found = Vec::new();
    for link in std::iter::once(node).chain(node.ancestors()) {
        let Some(parent) = link.parent().filter(|_| !link.is(Kind::Function) || link.child(Role::Name).is_none())
        else {
            break;
        };
        let guard = |condition, holds| Guard { condition, holds, is_passed: false };
        match parent.kind() {
            Kind::If | Kind::Ternary if matches!(link.role(), Role::Then | Role::Else) => {
                found.extend(parent.child(Role::Condition).map(|test| guard(test, link.role() == Role::Then)));
            }
            Kind::Case if link.role() == Role::Body => {
                found.extend(parent.child(Role::Condition).map(|c| guard(c, true)))
            }
            Kind::Binary if parent.op() == Op::And => found.extend(link.previous_sibling().map(|c| guard(c, true))),
            Kind::Block => {
                let earlier = link.earlier_siblings().take(MOST_EARLIER);
                let early_exits = earlier.filter(|test| test.is(Kind::If) && test.child(Role::Then).is_some_and(exits));
                let conditions = early_exits.filter_map(|test| test.child(Role::Condition));
                found.extend(conditions.map(|condition| Guard { condition, holds: false, is_passed: true }));
            }
            _ => {}
        }
    }
    found
}

/// Whether a guard's outcome implies `leaf`, which is asked of each plain test with the truth that it must have.
fn implies<'m>(test: Node<'m>, holds: bool, leaf: &dyn Fn(Node<'m>, bool) -> bool) -> bool {
    const LARGEST_CONDITION: u32 = 200;
    let mut operands = test.children();
    match (test.kind(), test.op()) {
        _ if test.size() > LARGEST_CONDITION => false,
        (Kind::Unary, Op::Not) => operands.any(|operand| implies(operand, !holds, leaf)),
        (Kind::Binary, Op::And | Op::Or) if (test.op() == Op::And) == holds => {
            operands.any(|o| implies(o, holds, leaf))
        }
        (Kind::Binary, Op::And | Op::Or) => operands.all(|operand| implies(operand, holds, leaf)),
        _ => leaf(test, holds),
    }
}

/// Whether the node runs only when someone has switched a stand-in on, or previews a desktop application in a browser.
pub(crate) fn is_opted_in<'m>(file: &FileView<'m>, node: Node<'m>) -> bool {
    let asks = |test: Node<'m>, holds: bool| {
        let is_denial = |side: Node| side.boolean() == Some(false) || matches!(side.string(), Some("false" | "0"));
        let is_inverted = test.is(Kind::Binary) && (test.op() == Op::NotEqual) != test.children().any(is_denial);
        let names_production = mentions(test, |text| {
            words(text).iter().any(|word| matches!(word.as_str(), "production" | "prod" | "live" | "real"))
        });
        if let Some(constant) = test.boolean() {
            // Only an edit switches it on.
            constant != holds
        } else if mentions(test, |text| file.words.within(&SWITCHES, text)) && !is_about_rows(file, test) {
            holds != is_inverted && !is_on_by_default(file, test)
        } else if mentions(test, |text| file.words.within(&SHELLS, text)) {
            let is_absence = |side: Node| side.is(Kind::Null) || side.string() == Some("undefined");
            file.family() == Family::Script && holds == (is_inverted != test.children().any(is_absence))
        } else {
            names_production && holds == is_inverted
        }
    };
    let is_feature = |attribute: Node| {
        let text = attribute.text();
        text.starts_with("#[cfg(") && !text.contains("not(") && file.words.within(&SWITCHES, text)
    };
    let mut items = node.ancestors().filter(|_| file.family() == Family::Rust);
    guards(node).iter().any(|guard| implies(guard.condition, guard.holds, &asks))
        || items.any(|item| item.decorators().any(is_feature))
}

/// `if (mockOrders[id])` asks whether there is made-up data, and not whether anyone wants it.
fn is_about_rows<'m>(file: &FileView<'m>, test: Node<'m>) -> bool {
    test.subtree().filter(|name| name.is(Kind::Name) && file.words.within(&SWITCHES, name.text())).any(|name| {
        let rows = file.locals.sole_value(name).filter(|_| name.role() != Role::Name);
        rows.is_some_and(|rows| rows.children().any(|row| row.value().unwrap_or(row).is(Kind::Record)))
    })
}

fn is_on_by_default<'m>(file: &FileView<'m>, test: Node<'m>) -> bool {
    match file.locals.bindings(test) {
        [only] if test.is(Kind::Name) && matches!(only.how, Bound::Whole | Bound::Parameter) => {
            only.value.and_then(Node::boolean) == Some(true)
        }
        _ => false,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Setback {
    Error,
    MissingPrerequisite,
    EmptyResult,
}

impl Setback {
    pub(crate) fn phrase(self) -> &'static str {
        ["When the real call fails", "When something that the real call needs is missing", "When there is no real data"]
            [self as usize]
    }
}

/// A `try` that returns when it works, and goes on when it fails.
pub(crate) fn swallows(attempt: Node) -> bool {
    attempt.is(Kind::Try)
        && attempt.child(Role::Body).is_some_and(|body| body.own_subtree().any(|node| node.is(Kind::Return)))
        && attempt.children().any(|handler| handler.is(Kind::Catch) && !exits(handler))
}

/// What must have gone wrong for this node to run, and the code that shows it.
pub(crate) fn setback<'m>(file: &FileView<'m>, node: Node<'m>) -> Option<(Setback, Node<'m>)> {
    let links = std::iter::once(node).chain(node.ancestors());
    let mut links = links.take_while(|link| !link.is(Kind::Function) || link.name().is_none());
    let structural = links.find_map(|link| {
        let parent = link.parent()?;
        match parent.kind() {
            Kind::Catch => Some((Setback::Error, parent)),
            Kind::Call if link.role() == Role::Argument => match parent.last_name() {
                "catch" | "unwrap_or" | "unwrap_or_else" | "or_else" => Some((Setback::Error, parent)),
                _ => None,
            },
            Kind::Binary if parent.op() == Op::Or && link.next_sibling().is_none() => {
                Some((Setback::EmptyResult, parent))
            }
            Kind::Block => link
                .earlier_siblings()
                .take(MOST_EARLIER)
                .find(|&it| swallows(it))
                .map(|attempt| (Setback::Error, attempt)),
            _ => None,
        }
    });
    structural.or_else(|| guards(node).into_iter().find_map(|guard| Some((setback_of(file, guard)?, guard.condition))))
}

pub(crate) fn setback_of<'m>(file: &FileView<'m>, guard: Guard<'m>) -> Option<Setback> {
    let (mut tests, mut lesser) = (vec![(guard.condition, guard.holds)], None);
    while let Some((test, holds)) = tests.pop() {
        match (test.kind(), test.op()) {
            (Kind::Unary, Op::Not) => tests.extend(test.children().map(|operand| (operand, !holds))),
            (Kind::Binary, Op::And | Op::Or) => tests.extend(test.children().map(|operand| (operand, holds))),
            _ => match plain_setback(file, test, holds) {
                Some(Setback::EmptyResult | Setback::MissingPrerequisite) if guard.is_passed => {}
                Some(Setback::Error) if guard.is_passed && asks_cache(guard.condition) => {}
                Some(Setback::Error) if guard.is_passed && !holds && is_screen_state(file, test) => {}
                Some(Setback::Error) => return Some(Setback::Error),
                other => lesser = lesser.or(other),
            },
        }
    }
    lesser
}

/// The test, with this outcome, shows that a reply has another status than 200.
fn is_bad_status(test: Node, holds: bool) -> bool {
    let is_good = |side: &Node| side.number() == Some(200.0) || side.last_name() == "StatusOK";
    let status = test.children().find(is_good).and_then(Node::other_operand);
    status.is_some_and(|status| status.is(Kind::Field) && status.last_name().to_lowercase().starts_with("status"))
        && test.op() == if holds { Op::NotEqual } else { Op::Equal }
}

/// Getting past `if (success) return <Thanks />` means that the form is still to be sent.
pub(crate) fn is_screen_state<'m>(file: &FileView<'m>, test: Node<'m>) -> bool {
    let declared = file.locals.bindings(test).first().and_then(|binding| binding.site.value());
    test.is(Kind::Name) && declared.is_some_and(|value| value.last_name() == "useState")
}

/// Getting past `if err := cache.Get(…); err == nil { return … }` is a miss, and no failure.
fn asks_cache(condition: Node) -> bool {
    let asking = condition.earlier_siblings().chain(condition.parent().and_then(Node::previous_sibling)).take(1);
    let mut calls = asking.chain([condition]).flat_map(Node::subtree).filter(|node| node.is(Kind::Call));
    calls.any(|call| call.segments().iter().any(|part| part.to_lowercase().contains("cache")))
}

fn plain_setback<'m>(file: &FileView<'m>, test: Node<'m>, holds: bool) -> Option<Setback> {
    if test.is(Kind::Pattern) || test.is(Kind::Assign) {
        let pattern = test.child(Role::Target).unwrap_or(test).text();
        return (pattern.starts_with("Err") && holds || pattern.starts_with("Ok") && !holds).then_some(Setback::Error);
    }
    if is_bad_status(test, holds) {
        return Some(Setback::Error);
    }
    let is_nothing = |side: &Node| side.is(Kind::Null) || side.number() == Some(0.0) || side.string() == Some("");
    let (tested, is_present) = if test.is(Kind::Binary) {
        let tested = test.children().find(is_nothing)?.other_operand()?;
        (tested, holds != (test.op() == Op::Equal))
    } else {
        (test, holds)
    };
    // Go's bare `ok` says that a key or a type matched, not that a call worked.
    // Nor does `success = errors == 0`.
    let is_worked_out = || {
        let value = file.locals.resolved(tested);
        value != tested
            && value.op().is_comparison()
            && value.children().all(|side| side.size() == 1 && side.number().is_none_or(|number| number == 0.0))
    };
    if tested.text() == "ok" && file.family() == Family::Go || is_worked_out() {
        return None;
    }
    let name = words(tested.last_name()).join("_");
    match (name.as_str(), is_present) {
        ("err" | "error" | "is_error" | "is_err", true) | ("ok" | "success" | "is_ok" | "is_success", false) => {
            Some(Setback::Error)
        }
        ("is_empty" | "empty" | "is_none", true)
        | ("len" | "length" | "data" | "rows" | "results" | "result", false) => Some(Setback::EmptyResult),
        // `!tryLock(key)` is about work under way, and no missing key.
        (name, false) if ["begin", "try", "acquire", "claim"].contains(&name.split('_').next()?) => None,
        (_, false) if mentions(tested, |text| file.words.ends(&PREREQUISITES, text)) => {
            Some(Setback::MissingPrerequisite)
        }
        _ => None,
    }
}
