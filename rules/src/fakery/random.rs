//! Random numbers that pass for measurements.

use auditscan_engine::vocabulary::words;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Kind, Node, Op, Role};

use super::figure::names_measure;
use super::invented::is_constructor;
use super::origin::{Cause, Origin, Seed};
use super::words::{ANIMATED, AUDIENCES, DECORATION, MEASURES, MOTION, OBSERVED, SETTINGS, SIMULATIONS};
use crate::reading::calls::{is_random, sets_ui_state};
use crate::reading::guards::setback;
use crate::reading::subject::destination;
use crate::reading::{admission, containers, reads};

/// How many variables a number is followed through for its name.
const MOST_RENAMES: usize = 3;

pub(super) fn draw<'m>(file: &FileView<'m>, call: Node<'m>) -> Option<Seed<'m>> {
    let is_fixed = |argument: Node<'m>| {
        !argument.subtree().any(|part| {
            part.is(Kind::Name) && part.role() != Role::Key && file.locals.resolved(part).number().is_none()
        })
    };
    if !call.arguments().all(is_fixed) {
        return None;
    }
    let names = names(file, call)?;
    let is_mechanical = |name: &&str| {
        file.words.within(&SETTINGS, name) && !file.words.ends(&AUDIENCES, name) || is_for_show(file, name)
    };
    if names.iter().any(is_mechanical)
        || starts_counter(call, &names)
        || is_animated(file, call)
        || is_simulation(file, call)
        || fills_matrix(call)
        || shuffles(call)
    {
        return None;
    }
    let measure = names.iter().rev().find(|name| names_measure(file, name));
    let is_field = call.lineage().any(|link| link.is(Kind::Pair) && link.parent_is(Kind::Record))
        || names.last().is_some_and(|name| is_record_key(call, name));
    let is_scaled = call.arguments().next().is_some() || call.parent()?.op() == Op::Multiply;
    // A comment that admits to it makes up for a name that tells nothing.
    let is_admitted = || {
        let handler = call.lineage().find(|link| link.is(Kind::Catch));
        let found = admission::attached(file, call.statement()).or_else(|| admission::inside(file, handler?));
        found.is_some_and(|found| found.is_plain)
    };
    let caption = caption(file, call).filter(|_| is_scaled);
    let measure = measure.or(caption.as_ref());
    let name = measure
        .or(names.last().filter(|name| is_scaled && (is_field && name.len() > 3 || name.len() > 2 && is_admitted())))?;
    let is_blended = call
        .lineage()
        .take_while(|link| !matches!(link.kind(), Kind::Assign | Kind::Pair | Kind::Return))
        .any(|link| link.op().is_arithmetic() && link.children().any(|side| !side.contains(call) && !is_fixed(side)));
    let origin = Origin::new(Cause::Random, "random", format!("a random number (in {})", code(name)));
    let is_believed = measure.is_some() || !is_blended;
    is_believed.then(|| {
        Origin { is_plain: measure.is_some() && !is_blended, ..origin }.at(
            file.path,
            call,
            call.span(),
            "drawn at random here",
        )
    })
}

/// What a card or a chart's series calls the `value` or `data` that is drawn: `title="Health score"`.
fn caption<'m>(file: &FileView<'m>, draw: Node<'m>) -> Option<&'m str> {
    let field =
        draw.lineage().find(|link| link.is(Kind::Pair)).filter(|it| matches!(it.key(), Some("value" | "data")))?;
    let mut captions = field.parent()?.children().filter(|it| matches!(it.key(), Some("title" | "label" | "name")));
    captions.find_map(|it| it.value()?.constant_string()).filter(|said| names_measure(file, said))
}

/// `between(70, 99)`: a helper of this file that only scales a draw to the range that it is given.
pub(super) fn draws_for_caller<'m>(file: &FileView<'m>, call: Node<'m>) -> bool {
    const LARGEST_HELPER: u32 = 50;
    let is_range = call.arguments().count() > 1
        && call.arguments().all(|end| end.number().is_some())
        && call.parent().and_then(Node::key).is_some_and(|field| !is_dealt(field));
    let helper = is_range.then(|| file.locals.callee(call)).flatten().filter(|it| it.size() < LARGEST_HELPER);
    helper.is_some_and(|helper| helper.results().iter().any(|result| result.subtree().any(is_random)))
}

/// `sentiment = random.choice(["positive", "negative"])`.
pub(super) fn verdict<'m>(file: &FileView<'m>, call: Node<'m>) -> Option<Seed<'m>> {
    let is_pick = call.last_name() == "choice" && call.receiver().is_some_and(|it| it.last_name() == "random");
    let options = call.arguments().next().filter(|options| is_pick && options.is(Kind::List))?;
    let name = destination(call)
        .filter(|name| file.words.ends(&MEASURES, name) && !is_dealt(name) && !is_simulation(file, call))?;
    options.children().all(|option| option.constant_string().is_some()).then(|| {
        let origin = Origin::new(Cause::Random, "random", format!("a random pick (in {})", code(name)));
        origin.at(file.path, call, call.span(), "drawn at random here")
    })
}

/// `85 + hash(supplier_id) % 15`, under the name of a measurement.
pub(super) fn spun_from_id<'m>(file: &FileView<'m>, remainder: Node<'m>) -> Option<Seed<'m>> {
    let (source, range) = (remainder.first_child()?, remainder.children().last()?);
    range.number().filter(|&range| range > 2.0)?;
    file.model.text.get(source.span().end as usize..range.span().start as usize).filter(|sign| sign.contains('%'))?;
    let is_arbitrary = |part: Node| {
        let named = words(part.last_name());
        named.last().is_some_and(|last| last == "id" || last == "seed")
            || named.contains(&"hash".into())
            || part.last_name() == "charCodeAt"
    };
    let has_floor = remainder.other_operand().is_some_and(|floor| floor.number().is_some_and(|floor| floor > 1.0))
        && remainder.parent()?.op() == Op::Add;
    let name = destination(remainder).filter(|name| has_floor && names_measure(file, name) && !is_dealt(name))?;
    let is_meant = file.words.within(&SETTINGS, name) || is_for_show(file, name) || is_simulation(file, remainder);
    (source.subtree().any(is_arbitrary) && !is_meant).then(|| {
        let what = format!("a figure that is spun out of an id (in {})", code(name));
        Origin::new(Cause::Random, "spun", what).at(file.path, remainder, remainder.span(), "made up here")
    })
}

/// Quantities that a program deals out by chance as often as it measures them.
fn is_dealt(name: &str) -> bool {
    words(name).last().is_some_and(|last| matches!(last.as_str(), "duration" | "level" | "amount"))
}

pub(super) fn is_simulation<'m>(file: &FileView<'m>, value: Node<'m>) -> bool {
    containers(value).chain([file.path]).any(|name| file.words.within(&SIMULATIONS, name))
        && setback(file, value).is_none()
}

fn is_for_show(file: &FileView, name: &str) -> bool {
    file.words.ends(&DECORATION, name) || file.words.ends(&ANIMATED, name)
}

/// It stands beside a position, a size or a colour, and is not itself something that is counted.
fn is_animated<'m>(file: &FileView<'m>, call: Node<'m>) -> bool {
    let field = |holder: Node<'m>| match holder.kind() {
        Kind::Assign => holder.child(Role::Target).filter(|target| target.is(Kind::Field)).map(Node::last_name),
        _ => holder.key().filter(|_| holder.is(Kind::Pair)).or(Some(holder.text()).filter(|_| holder.is(Kind::Name))),
    };
    let holder = call.lineage().find(|link| link.is(Kind::Pair)).unwrap_or(call.statement());
    let beside = holder.parent().into_iter().flat_map(Node::children).filter_map(field);
    field(holder).is_some_and(|key| !file.words.within(&OBSERVED, key))
        && beside.filter(|key| file.words.is(&MOTION, key)).count() > 1
}

/// `%04d`, `padStart(4, "0")`: digits of a fixed width are a code, and no quantity.
fn pads(link: Node) -> bool {
    let is_template = |text: Node| text.string().is_some_and(|said| said.contains("%0") || said.contains(":0"));
    matches!(link.last_name(), "padStart" | "zfill")
        || link.is(Kind::Call)
            && link.arguments().next().is_some_and(|first| is_template(first) && !first.text().contains('.'))
}

/// `items.sort(() => Math.random() - 0.5)`.
fn shuffles(call: Node) -> bool {
    call.enclosing(Kind::Function).and_then(Node::parent).is_some_and(|sorting| sorting.last_name() == "sort")
}

/// `factors[i][f] = random()` is the starting point of a model that is then fitted.
fn fills_matrix(call: Node) -> bool {
    let is_cell =
        |target: Node| target.is(Kind::Index) && target.child(Role::Key).is_some_and(|key| key.is(Kind::Name));
    let target = call.statement().child(Role::Target);
    target.is_some_and(|cell| is_cell(cell) && cell.child(Role::Object).is_some_and(is_cell))
}

/// A constructor starts a counter at a point that cannot be guessed.
fn starts_counter(call: Node, names: &[&str]) -> bool {
    let is_counter = |name: &&str| {
        words(name).last().is_some_and(|last| matches!(last.as_str(), "counter" | "sequence" | "seq" | "serial"))
    };
    let builds = |function: Node| {
        is_constructor(function) || function.child(Role::Type).is_some_and(|written| written.text().contains("Self"))
    };
    names.iter().any(is_counter) && call.named_function().is_some_and(builds)
}

/// The names that the number goes by, in order; `None` when it becomes a choice or a token.
fn names<'m>(file: &FileView<'m>, call: Node<'m>) -> Option<Vec<&'m str>> {
    let (mut names, mut value) = (Vec::new(), call);
    for _ in 0..MOST_RENAMES {
        let mut expression =
            value.lineage().take_while(|link| !matches!(link.kind(), Kind::Assign | Kind::Pair | Kind::Block));
        let is_spent = |link: Node| {
            link.op().is_comparison()
                || link.role() == Role::Key
                || pads(link)
                || link.is(Kind::Call) && link.last_name() == "toString" && link.arguments().next().is_some()
        };
        if expression.any(is_spent) {
            return (!names.is_empty()).then_some(names);
        }
        let updater = value.enclosing(Kind::Function).and_then(Node::parent).filter(|holder| holder.is(Kind::Call));
        let setter = value.lineage().chain(updater).find(|link| link.is(Kind::Call) && sets_ui_state(file, *link));
        if setter.is_some_and(|setter| is_for_show(file, setter.last_name())) {
            return None;
        }
        let is_shorthand = value != call && value.parent_is(Kind::Record);
        names.extend(if is_shorthand { Some(value.text()) } else { destination(value) });
        let holder = value.lineage().find(|link| matches!(link.kind(), Kind::Assign | Kind::Pair | Kind::Record));
        let variable = holder.filter(|holder| holder.is(Kind::Assign)).and_then(|assign| assign.child(Role::Target));
        match variable.filter(|variable| variable.is(Kind::Name)).and_then(|variable| reads(file, variable).pop()) {
            Some(read) => value = read,
            None => break,
        }
    }
    Some(names)
}

/// The function around the draw builds a record with a field of this name.
fn is_record_key(call: Node, name: &str) -> bool {
    let function = call.enclosing(Kind::Function).into_iter();
    function.flat_map(Node::subtree).any(|record| record.is(Kind::Record) && record.entry(name).is_some())
}
