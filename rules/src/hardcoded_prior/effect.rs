//! What hangs on a comparison: a result, or only a log line, a look or a range check.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::Table;
use auditscan_grammars::{Flags, Kind, Node, Op, Role};

use super::words::{ADVICE, DISPLAY, GRADES, MECHANICS, SCORES, TUNING};
use crate::reading::calls::{is_log, is_print, is_sleep};
use crate::reading::guards::guards;
use crate::reading::reads;
use crate::reading::subject::{destination, subject};

/// The ends of common rating scales.
const SCALE_ENDS: [f64; 4] = [0.0, 1.0, -1.0, 100.0];
/// How many times its lower end the upper end of a sanity check is.
const WIDE_RANGE: f64 = 100.0;

/// The whole condition of which a comparison is a part.
fn condition(comparison: Node<'_>) -> Node<'_> {
    let is_logic = |node: &Node| matches!(node.op(), Op::And | Op::Or | Op::Not) || node.is(Kind::Pattern);
    comparison.ancestors().take_while(is_logic).last().unwrap_or(comparison)
}

/// The statements that run when the comparison holds.
pub(super) fn consequence(comparison: Node<'_>) -> Option<Node<'_>> {
    let branching = Some(condition(comparison)).filter(|test| test.role() == Role::Condition)?.parent()?;
    if branching.is(Kind::Case) { Some(branching) } else { branching.child(Role::Then) }
}

pub(super) fn decides_something<'m>(file: &FileView<'m>, comparison: Node<'m>) -> bool {
    let test = condition(comparison);
    let is_logged = comparison.lineage().any(|node| is_log(file, node) || is_print(node));
    let is_drawn = is_logged || comparison.lineage().any(|node| node.is(Kind::Markup)) && !words_a_verdict(test);
    // `detect_format` finds something out.
    let names_look =
        |name: &str| file.words.within(&DISPLAY, name) && !name.trim_start_matches('_').starts_with("detect");
    if is_drawn
        || is_only_shown(file, test)
        || test.parent().is_some_and(|parent| matches!(parent.kind(), Kind::Loop | Kind::Assert))
        || destination(test).is_some_and(names_look)
        || comparison.named_function().and_then(Node::name).is_some_and(names_look)
    {
        return false;
    }
    let Some(branch) = consequence(comparison) else { return true };
    let otherwise = branch.parent().and_then(|test| test.child(Role::Else)).filter(|other| !other.is(Kind::If));
    let statements = branch.statements().into_iter().chain(otherwise.into_iter().flat_map(Node::statements));
    statements.into_iter().any(|statement| !is_cosmetic(file, statement))
}

/// `{margin >= 15 ? "Healthy" : "At risk"}` as the text of an element.
fn words_a_verdict(test: Node) -> bool {
    let is_verdict =
        |said: &Node| said.constant_string().is_some_and(|it| it.starts_with(char::is_uppercase) && it.len() > 3);
    let choice = test.ancestors().take_while(|link| link.is(Kind::Ternary)).last();
    choice.is_some_and(|choice| choice.parent_is(Kind::Markup) && choice.outcomes().iter().all(is_verdict))
}

/// It is kept in a variable, which only styles markup or goes to a log.
pub(super) fn is_only_shown<'m>(file: &FileView<'m>, expression: Node<'m>) -> bool {
    let holder = expression.lineage().find(|link| matches!(link.kind(), Kind::Assign | Kind::Block | Kind::Record));
    let variable = holder.filter(|holder| holder.is(Kind::Assign)).and_then(|assign| assign.child(Role::Target));
    let Some(variable) = variable.filter(|name| name.is(Kind::Name) && name.enclosing(Kind::Function).is_some()) else {
        return false;
    };
    let names_look = |name: &str| file.words.within(&DISPLAY, name) || file.words.within(&MECHANICS, name);
    let styles = |link: Node| link.is(Kind::Pair) && link.parent_is(Kind::Markup) && link.key().is_some_and(names_look);
    let is_shown = |read: &Node| {
        read.lineage().any(|link| styles(link) || picks_icon(link) || is_log(file, link))
            || read.lineage().all(|link| !link.is(Kind::Return))
                && destination(*read).is_some_and(|name| file.words.within(&DISPLAY, name))
    };
    let uses = reads(file, variable);
    !uses.is_empty() && uses.iter().all(is_shown)
}

/// `{strong ? <Tick /> : <List />}`.
fn picks_icon(choice: Node) -> bool {
    let is_icon = |shown: &Node| shown.is(Kind::Markup) && shown.text().ends_with("/>");
    choice.is(Kind::Ternary) && choice.outcomes().iter().all(is_icon)
}

fn is_cosmetic(file: &FileView, statement: Node) -> bool {
    let value = statement.value().unwrap_or(statement);
    let sets_look =
        |target: Node| [&DISPLAY, &MECHANICS].iter().any(|table| file.words.within(table, target.last_name()));
    let is_choice_of_looks =
        || value.is(Kind::Ternary) && value.outcomes().into_iter().all(|outcome| is_cosmetic(file, outcome));
    is_log(file, statement)
        || is_choice_of_looks()
        || is_print(statement)
        || is_sleep(statement)
        || statement.child(Role::Target).unwrap_or(statement).chain_root().text() == "ctx"
            && file.model.text.contains("getContext(")
        || statement.is(Kind::Assign) && statement.child(Role::Target).is_some_and(sets_look)
        || statement.op() == Op::Add && statement.size() < 8 && statement.text().to_lowercase().contains("distribution")
        || value.is(Kind::Markup)
        || value.string().is_some_and(is_styling)
        || matches!(value.last_name(), "toFixed" | "toLocaleString" | "toPrecision")
        || value.is(Kind::Text) && (value.text().contains("toFixed") || value.text().contains("f}"))
}

fn is_styling(text: &str) -> bool {
    const COLOURS: [&str; 15] = [
        "border",
        "badge",
        "btn",
        "red",
        "green",
        "yellow",
        "orange",
        "blue",
        "amber",
        "gray",
        "grey",
        "emerald",
        "text",
        "bg",
        "destructive",
    ];
    text.starts_with('#')
        || text.starts_with("rgb")
        || text.starts_with("var(")
        || !text.chars().any(char::is_alphanumeric)
        || text.split(['-', '.']).next().is_some_and(|first| COLOURS.contains(&first))
}

/// The branch names a grade, gives advice, or sets or changes a score.
pub(super) fn hands_out_grade(file: &FileView, comparison: Node) -> bool {
    let grades = |statement: Node| {
        let value = statement.value().unwrap_or(statement);
        let adds = statement.is(Kind::Assign) && matches!(statement.op(), Op::Add | Op::Subtract);
        let value = if value.has(Flags::TUPLE) { value.first_child().unwrap_or(value) } else { value };
        let is_given = || {
            let choice = statement.ancestors().take_while(|link| link.is(Kind::Ternary)).last();
            statement.is(Kind::Return)
                || statement.has(Flags::TAIL)
                || choice.is_some_and(|it| it.parent_is(Kind::Return) || it.parent_is(Kind::Function))
        };
        match value.kind() {
            Kind::Call => adds_to(file, value, &ADVICE) && !is_about_size(comparison),
            Kind::Number if is_given() => {
                let name = statement.named_function().and_then(Node::name);
                let is_figure = |name: &str| [&SCORES, &TUNING].iter().any(|table| file.words.ends(table, name));
                let is_rate = |name: &str| name.ends_with("Rate") || name.ends_with("_rate");
                name.is_some_and(|name| is_figure(name) || is_rate(name) && !file.words.within(&MECHANICS, name))
                    && value.number() != Some(0.0)
            }
            Kind::Text | Kind::Field => file.words.is(&GRADES, value.last_name()),
            Kind::Name => value.text().starts_with(char::is_uppercase) && file.words.ends(&GRADES, value.text()),
            Kind::Number if adds => {
                statement.child(Role::Target).is_some_and(|total| file.words.among(&SCORES, &subject(total)))
            }
            _ => false,
        }
    };
    consequence(comparison).is_some_and(|branch| branch.statements().into_iter().any(grades))
}

/// `reasons.push(…)`, or Go's `append(reasons, …)`.
pub(super) fn adds_to(file: &FileView, call: Node, lists: &Table) -> bool {
    matches!(call.last_name(), "push" | "append")
        && call.receiver().or(call.arguments().next()).is_some_and(|list| file.words.ends(lists, list.last_name()))
}

/// It asks whether there is enough of something to work with.
pub(super) fn is_about_size(comparison: Node) -> bool {
    comparison.children().any(|side| matches!(side.last_name(), "len" | "length" | "size"))
}

fn is_power_of_thousand(number: Option<f64>) -> bool {
    matches!(number, Some(1e3 | 1e6 | 1e9))
}

/// A clamp, or a check that a value lies on its scale.
pub(super) fn is_scale_check(file: &FileView, comparison: Node, bound: Node, value: f64) -> bool {
    let measured = bound.other_operand().map_or("", Node::text);
    let is_other_end = |number: Node| {
        let Some(other) = number.number().filter(|_| number != bound) else { return false };
        let same_subject = number
            .parent()
            .is_some_and(|test| test.op().is_ordering() && test.children().any(|side| side.text() == measured));
        let is_tolerance = (other + value - 2.0).abs() < f64::EPSILON.sqrt() && (other - value).abs() < 0.11;
        // Ends this far apart only keep nonsense out.
        let (low, high) = (other.min(value), other.max(value));
        let is_wide = match () {
            () if low >= 1.0 => high >= WIDE_RANGE * low,
            () if low > 0.0 => high >= WIDE_RANGE * WIDE_RANGE,
            () => low <= -WIDE_RANGE * 10.0 && high == -low,
        };
        same_subject && (is_tolerance || is_wide || SCALE_ENDS.contains(&other) && value.fract() == 0.0)
    };
    let from_whole = |part: Node| {
        matches!(part.number(), Some(1.0 | 100.0)) && part.parent().is_some_and(|p| p.op() == Op::Subtract)
    };
    let is_relative_error =
        |side: Node| side.op() == Op::Divide && side.first_child().is_some_and(|error| error.last_name() == "abs");
    let is_rounding = value.abs() <= 0.011
        && bound
            .other_operand()
            .is_some_and(|side| side.subtree().any(from_whole) || value < 0.01 && is_relative_error(side));
    let clamps = |statement: Node| statement.value().unwrap_or(statement).text() == bound.text();
    let in_validator = comparison.named_function().and_then(Node::name).is_some_and(|name| {
        name.to_lowercase().contains("validat") && format!("{name}{}", file.path).to_lowercase().contains("config")
    });
    // In `case "under_25": price <= 25` the user chose the number.
    let label = comparison.enclosing(Kind::Case).and_then(|case| case.child(Role::Condition)?.constant_string());
    let is_chosen = label.is_some_and(|label| label.contains(|character: char| character.is_ascii_digit()));
    // So does one that a label in the nearest test spells out, as `range === "<2.5"` does.
    let spells_it =
        |text: Node| text.constant_string().is_some_and(|it| it.trim_matches(['<', '>', '+', '=']) == bound.text());
    let is_chosen =
        is_chosen || guards(comparison).first().is_some_and(|guard| guard.condition.subtree().any(spells_it));
    // `score >= 160` unlocks "score_160", and `amount < 1000` is a matter of units where the branch rescales it.
    let is_named_after = |name: Node| name.last_name().ends_with(&format!("_{}", bound.text()));
    let rescales = |part: Node| {
        matches!(part.op(), Op::Multiply | Op::Divide)
            && part.children().any(|side| is_power_of_thousand(side.number()))
    };
    let in_branch =
        |test: &dyn Fn(Node) -> bool| consequence(comparison).is_some_and(|it| it.subtree().take(40).any(test));
    // `filters.maxPrice < 1000` asks whether a slider was moved from its end.
    let is_filter_end = measured.starts_with("filter") && measured.to_lowercase().contains("max");
    // `"over_80_percent": used >= 80` is defined by its number.
    let is_defined_by_it = value >= 10.0
        && comparison
            .enclosing(Kind::Pair)
            .and_then(Node::key)
            .is_some_and(|key| key.split('_').any(|it| it == bound.text()));
    is_rounding
        || is_defined_by_it
        || is_filter_end
        || value >= 10.0 && in_branch(&is_named_after)
        || is_power_of_thousand(Some(value)) && in_branch(&rescales)
        || is_chosen
        || in_validator
        || condition(comparison).subtree().any(is_other_end)
        || consequence(comparison).is_some_and(|branch| branch.statements().into_iter().any(clamps))
}
