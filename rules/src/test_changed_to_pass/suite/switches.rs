//! What keeps a test from running, or its failure from counting.

use auditscan_engine::FileView;
use auditscan_engine::locals::{Binding, Bound};
use auditscan_grammars::{Family, Flags, Kind, Node, Role, Span};

use super::tokens::{self, resolved};
use super::{Check, Parts, checks, discovery};
use crate::test_changed_to_pass::words::{PLATFORMS, SKIPPERS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Skip,
    /// It returns, and so passes, before its assertions.
    Return,
    /// `is_strict` is `None` where the project's pytest settings decide.
    ExpectedFailure {
        is_strict: Option<bool>,
    },
    /// It runs, and the other tests of its file do not.
    Only,
}

#[derive(Clone)]
pub(crate) struct Switch {
    pub(crate) effect: Effect,
    pub(crate) span: Span,
    pub(crate) condition: Option<String>,
    pub(crate) reason: String,
}

impl Switch {
    fn new(effect: Effect, node: Node) -> Self {
        let texts = node.subtree().filter_map(Node::string);
        Self { effect, span: node.span(), condition: None, reason: texts.collect::<Vec<_>>().join(" ") }
    }

    fn when(self, condition: Option<String>) -> Self {
        Self { condition: condition.filter(|text| !text.eq_ignore_ascii_case("true")), ..self }
    }
}

/// The switches that bear on a test, but for those that only pick the platforms on which it makes sense.
pub(super) fn read<'m>(file: &FileView<'m>, parts: &Parts<'m>, checks: &[Check]) -> Vec<Switch> {
    let mut found = match file.family() {
        Family::Python => python_marks(file, parts),
        Family::Script => parts.holders.iter().flat_map(|&holder| script_modifiers(file, holder)).collect(),
        Family::Go => go_constraint(file).into_iter().collect(),
        Family::Rust => parts.decorators().filter_map(rust_attribute).collect(),
    };
    let outside =
        parts.surroundings().filter(|member| matches!(member.kind(), Kind::Call | Kind::If | Kind::Try | Kind::Assign));
    found.extend(parts.nodes().chain(outside.flat_map(Node::own_subtree)).filter_map(|node| skip_call(file, node)));
    found.extend(early_returns(file, parts, checks));
    let declared_if = parts.holders[0].ancestors().filter(|node| node.is(Kind::If) && !node.has(Flags::TEST));
    let conditions = declared_if.filter_map(|holder| holder.child(Role::Condition));
    found.extend(conditions.map(|test| Switch::new(Effect::Skip, test).when(Some(spelled_out(file, test)))));
    found.retain(|switch| !switch.condition.as_deref().is_some_and(|condition| is_about_platform(file, condition)));
    found
}

pub(super) fn is_about_platform(file: &FileView, condition: &str) -> bool {
    // The name of an environment variable may hold any word.
    let reads_variable =
        ["getenv", "Getenv", "environ", "env::var", ".env."].iter().any(|call| condition.contains(call));
    let is_variable = |word: &&str| reads_variable && word.contains('_') && !word.contains(char::is_lowercase);
    alternatives(condition).all(|alternative| {
        let words: Vec<&str> = tokens::identifiers(alternative).filter(|word| !is_variable(word)).collect();
        file.words.within(&PLATFORMS, &words.join(" "))
    })
}

pub(crate) fn alternatives(condition: &str) -> impl Iterator<Item = &str> {
    condition.split("||").flat_map(|part| part.split(" or "))
}

/// Whether a condition reads only the row of a table, which says what to expect of that row.
pub(super) fn is_about_row<'m>(file: &FileView<'m>, condition: Node<'m>) -> bool {
    let takes_fixtures = |function: Node| {
        function.name().is_some_and(|name| name.starts_with("test"))
            && !function.decorators().any(super::rows::holds_table)
    };
    let is_row = |binding: &Binding| {
        binding.site.is(Kind::Loop) || binding.how == Bound::Parameter && !takes_fixtures(binding.scope)
    };
    let mut names = condition.subtree().filter(|node| node.is(Kind::Name) && node.role() != Role::Name);
    names.any(|name| !matches!(name.text(), "self" | "t") && file.locals.bindings(name).iter().any(is_row))
}

/// Whether an assertion just before a branch has settled its condition, so that it only narrows a type.
pub(super) fn is_asserted(branch: Node, checks: &[Node]) -> bool {
    let Some(condition) = branch.child(Role::Condition) else { return false };
    let mut names = condition.subtree().filter(|node| node.is(Kind::Name));
    let is_check = |node: Node| checks.iter().any(|check| node.contains(*check));
    is_check(condition)
        || branch.previous_sibling().filter(|&before| is_check(before)).is_some_and(|before| {
            names.all(|name| {
                tokens::identifiers(before.text()).any(|word| word == name.text())
                    || name.text().starts_with(char::is_uppercase)
            })
        })
}

/// A condition, followed by what the names in it stand for.
fn spelled_out<'m>(file: &FileView<'m>, condition: Node<'m>) -> String {
    let names = condition.subtree().filter(|node| node.is(Kind::Name) && node.role() != Role::Name);
    let is_flag = |name: &Node<'m>| file.locals.bindings(*name).first().is_some_and(|b| b.scope.is(Kind::Root));
    let values = names.filter(is_flag).filter_map(|name| file.locals.sole_value(name));
    [condition].into_iter().chain(values).map(Node::text).collect::<Vec<_>>().join(" ")
}

/// The conditions under which a statement runs.
fn guard<'m>(file: &FileView<'m>, node: Node<'m>) -> Option<String> {
    let condition = |link: Node<'m>| match link.parent()? {
        holder if holder.is(Kind::If) && link.role() != Role::Condition => {
            Some(spelled_out(file, holder.child(Role::Condition)?))
        }
        holder if matches!(holder.kind(), Kind::Catch | Kind::Case) => {
            Some(holder.child(Role::Condition).map_or("error", Node::text).to_owned())
        }
        holder if holder.is(Kind::Assign) && link.role() == Role::Else => Some(holder.value()?.text().to_owned()),
        _ => None,
    };
    Some(node.lineage().filter_map(condition).collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
}

fn python_marks<'m>(file: &FileView<'m>, parts: &Parts<'m>) -> Vec<Switch> {
    let mut found = Vec::new();
    let mut marks: Vec<Node> = parts.decorators().filter_map(Node::value).collect();
    for assignment in parts.surroundings().filter(|member| member.is(Kind::Assign)) {
        match (assignment.name(), assignment.value()) {
            (Some("pytestmark"), Some(value)) => marks.push(value),
            (Some("__test__"), Some(value)) if value.boolean() == Some(false) => {
                found.push(Switch::new(Effect::Skip, assignment))
            }
            _ => {}
        }
    }
    while let Some(written) = marks.pop() {
        match written.last_name() {
            _ if written.is(Kind::List) => marks.extend(written.children()),
            "parametrize" => {
                let rows = written.arguments().map(|rows| resolved(file, rows)).flat_map(Node::subtree);
                let marked = rows.filter(|row| row.is(Kind::Call)).filter_map(|row| Some((row, row.entry("marks")?)));
                for (row, given) in marked {
                    let switches = given.subtree().take(2).filter_map(|mark| python_mark(file, mark)).take(1);
                    let label = row.arguments().next().map_or("", Node::text);
                    found.extend(switches.map(|switch| Switch {
                        condition: Some(format!("{ROW}{label} {}", switch.condition.unwrap_or_default())),
                        ..switch
                    }));
                }
            }
            _ => found.extend(python_mark(file, written)),
        }
    }
    found
}

/// Starts the condition of a switch that bears on one row of a table.
pub(crate) const ROW: &str = "the row ";

fn python_mark<'m>(file: &FileView<'m>, written: Node<'m>) -> Option<Switch> {
    let mark = resolved(file, written);
    let first = mark.arguments().next().filter(|first| !first.is(Kind::Pair)).or(mark.entry("condition"));
    let condition = first.map(|condition| spelled_out(file, condition));
    let flag = |key| mark.entry(key).and_then(Node::boolean);
    let switch = match mark.last_name() {
        "skip" => Switch::new(Effect::Skip, mark),
        "skipif" | "skipIf" | "skipUnless" => Switch::new(Effect::Skip, mark).when(condition),
        "xfail" if flag("run") == Some(false) => Switch::new(Effect::Skip, mark).when(condition),
        "xfail" => Switch::new(Effect::ExpectedFailure { is_strict: flag("strict") }, mark).when(condition),
        "expectedFailure" => Switch::new(Effect::ExpectedFailure { is_strict: Some(true) }, mark),
        name if file.words.starts(&SKIPPERS, name) => {
            Switch::new(Effect::Skip, mark).when(Some(mark.text().to_owned()))
        }
        _ => return None,
    };
    Some(Switch { span: written.span(), ..switch })
}

fn script_modifiers<'m>(file: &FileView<'m>, call: Node<'m>) -> Vec<Switch> {
    let (Some(callee), Some(title)) = (call.child(Role::Callee), call.arguments().next()) else { return Vec::new() };
    let switch =
        |effect| Switch { effect, span: callee.span().union(title.span()), condition: None, reason: String::new() };
    let runner = discovery::runner(file, call);
    let mut links = std::iter::successors(Some(callee), |link| link.chain_link());
    let argument = links
        .find(|link| link.is(Kind::Call) && !super::rows::holds_table(*link))
        .and_then(|link| link.arguments().next());
    let condition = runner.child(Role::Condition).or(argument).map(|condition| spelled_out(file, condition));
    let aliased =
        runner.subtree().filter(|node| node.is(Kind::Name) && runner != call.chain_root() || runner.is(Kind::Ternary));
    let names = call.segments().into_iter().chain(aliased.map(Node::text));
    let mut found: Vec<Switch> = Vec::new();
    for name in names {
        found.push(match name {
            "skip" | "todo" | "fixme" | "xit" | "xtest" | "xspecify" | "xdescribe" | "xcontext" | "skipIf"
            | "runIf" | "if" => switch(Effect::Skip).when(condition.clone()),
            "only" | "fit" | "fdescribe" => switch(Effect::Only),
            "fails" | "failing" | "fail" => switch(Effect::ExpectedFailure { is_strict: Some(true) }),
            _ if ["If", "Unless", "Skip"].iter().any(|word| name.contains(word))
                && runner == call.chain_root()
                && runner.text() == name =>
            {
                switch(Effect::Skip).when(Some(format!("{name} {}", condition.as_deref().unwrap_or_default())))
            }
            _ => continue,
        });
    }
    if !call.arguments().skip(1).any(|argument| !argument.is(Kind::Record)) && found.is_empty() {
        found.push(switch(Effect::Skip));
    }
    for (key, value) in call.arguments().filter(|argument| argument.is(Kind::Record)).flat_map(Node::entries) {
        let effect = match key {
            _ if value.boolean() == Some(false) => continue,
            "skip" => Effect::Skip,
            "todo" => Effect::ExpectedFailure { is_strict: Some(false) },
            "fails" | "expectFailure" => Effect::ExpectedFailure { is_strict: Some(true) },
            "only" => Effect::Only,
            _ => continue,
        };
        let condition = (!value.is(Kind::Text)).then(|| spelled_out(file, value));
        found.push(Switch::new(effect, value.parent().unwrap_or(value)).when(condition));
    }
    found
}

fn go_constraint(file: &FileView) -> Option<Switch> {
    file.model.comments.iter().find_map(|&span| {
        let text = file.model.slice(span);
        let tags = text.strip_prefix("//go:build").or(text.strip_prefix("// +build"))?.trim();
        Some(Switch {
            effect: Effect::Skip,
            span,
            condition: (tags != "ignore").then(|| tags.to_owned()),
            reason: String::new(),
        })
    })
}

fn rust_attribute(attribute: Node) -> Option<Switch> {
    let text = attribute.text();
    let unquoted: String = text.split('"').step_by(2).collect();
    let names: Vec<&str> = tokens::identifiers(&unquoted).collect();
    let (effect, is_conditional) = match names.as_slice() {
        ["ignore"] | ["cfg", "any" | "FALSE" | "false"] | ["cfg", "not", "test"] => (Effect::Skip, false),
        ["cfg", "test"] => return None,
        ["cfg", ..] => (Effect::Skip, true),
        ["cfg_attr", rest @ ..] if rest.contains(&"ignore") => (Effect::Skip, true),
        ["should_panic", ..] => (Effect::ExpectedFailure { is_strict: Some(true) }, false),
        _ => return None,
    };
    let condition = text.split(", ignore").next().filter(|_| is_conditional).map(str::to_owned);
    let reason =
        text.split('"').nth(1).filter(|_| !matches!(names[0], "cfg" | "should_panic")).unwrap_or_default().to_owned();
    Some(Switch { effect, span: attribute.span(), condition, reason })
}

fn skip_call<'m>(file: &FileView<'m>, call: Node<'m>) -> Option<Switch> {
    if !call.is(Kind::Call) || call.arguments().any(|argument| argument.is(Kind::Function)) {
        return None;
    }
    let first = call.arguments().next().filter(|first| !first.is(Kind::Text) && !first.is(Kind::Pair));
    let own_condition = match call.segments().as_slice() {
        ["pytest", "skip" | "xfail"] | ["self", "skipTest"] | [.., "SkipTest"] | ["this", "skip"] => None,
        [.., "Skip" | "Skipf" | "SkipNow"] if call.statement() == call => None,
        ["t" | "ctx" | "context", "skip" | "todo"] if call.statement() == call => {
            first.map(|test| spelled_out(file, test))
        }
        ["test", "skip" | "fixme"] if call.arguments().next().is_none_or(|first| !first.is(Kind::Text)) => {
            first.map(|test| spelled_out(file, test))
        }
        ["skip"] if call.statement() == call => first.map(|test| spelled_out(file, test)),
        [.., "add_marker"]
            if call.arguments().any(|mark| matches!(resolved(file, mark).last_name(), "skip" | "xfail")) =>
        {
            None
        }
        ["pytest", "importorskip"] => Some(call.text().to_owned()),
        ["os", "Exit"] | ["process" | "sys", "exit"]
            if first.and_then(Node::number) == Some(0.0) && guard(file, call).is_some() =>
        {
            None
        }
        _ if is_home_made_skip(file, call) => Some(call.text().to_owned()),
        _ => return None,
    };
    let conditions: Vec<String> = guard(file, call).into_iter().chain(own_condition).collect();
    Some(Switch::new(Effect::Skip, call).when(Some(conditions.join(" ")).filter(|text| !text.is_empty())))
}

/// A helper of another file named for skipping, or a macro of this one that returns.
fn is_home_made_skip<'m>(file: &FileView<'m>, call: Node<'m>) -> bool {
    let name = call.last_name();
    let returns = || {
        let mut definitions =
            file.model.nodes_of(Kind::Other).map(Node::text).filter(|text| text.starts_with("macro_rules"));
        definitions.any(|text| {
            tokens::identifiers(text).nth(1) == Some(name) && tokens::identifiers(text).any(|word| word == "return")
        })
    };
    let is_named_so = || {
        let words = auditscan_engine::vocabulary::words(name);
        let takes_test = call.has(Flags::MACRO)
            || call.arguments().next().is_some_and(|first| matches!(first.last_name(), "t" | "T"));
        let is_conditional =
            words.iter().any(|word| matches!(word.as_str(), "if" | "unless" | "or" | "without" | "in" | "on"));
        words.iter().any(|word| word == "skip") && (takes_test || is_conditional && call.receiver().is_none())
    };
    call.statement() == call
        && file.locals.callee(call).is_none()
        && (is_named_so() || call.has(Flags::MACRO) && returns())
}

fn early_returns<'m>(file: &FileView<'m>, parts: &Parts<'m>, checks: &[Check]) -> Vec<Switch> {
    let Some(&function) = parts.functions.first().filter(|function| parts.holders[0].contains(**function)) else {
        return Vec::new();
    };
    let check_nodes: Vec<Node> = checks.iter().map(|check| file.model.node_at(check.span.start)).collect();
    let leaves_test = |exit: &Node<'m>| {
        let holder = exit.enclosing(Kind::Function);
        let is_subtest = holder.and_then(Node::parent).is_some_and(|call| call.last_name() == "Run");
        let is_plain = exit
            .value()
            .is_none_or(|value| tokens::is_literal(value) || matches!(value.text(), "Ok(())" | "done()" | "()"));
        let is_late = |check: &Check| {
            exit.span().end <= check.span.start && holder.is_some_and(|f| f.span().contains(check.span))
        };
        exit.is(Kind::Return) && (holder == Some(function) || is_subtest) && is_plain && checks.iter().any(is_late)
    };
    let is_settled = |exit: &Node<'m>| {
        let branch = exit.lineage().find(|node| node.is(Kind::If));
        let reports = |before: Node<'m>| {
            checks::fails(before)
                || skip_call(file, before).is_some()
                || branch.is_some() && check_nodes.iter().any(|&check| before.contains(check))
        };
        let is_excused = |branch: Node<'m>| {
            is_asserted(branch, &check_nodes)
                || branch.child(Role::Condition).is_some_and(|test| is_about_row(file, test))
        };
        exit.role() == Role::None && exit.earlier_siblings().any(reports) || branch.is_some_and(is_excused)
    };
    let switch = |exit: Node<'m>| {
        let holder = exit.lineage().find(|node| matches!(node.kind(), Kind::If | Kind::Catch | Kind::Case));
        Switch::new(Effect::Return, holder.unwrap_or(exit)).when(guard(file, exit))
    };
    function.subtree().filter(leaves_test).filter(|exit| !is_settled(exit)).map(switch).collect()
}
