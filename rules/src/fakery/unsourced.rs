//! Functions that draw random numbers where a comment says that real data would come in, whatever they then make of them.

use auditscan_engine::FileView;
use auditscan_engine::outputs::is_response;
use auditscan_grammars::{Flags, Kind, Node, Span};

use super::origin::Seed;
use super::words::SETTINGS;
use super::{Found, invented, label};
use crate::reading::admission;
use crate::reading::calls::{is_random, is_sleep, sets_ui_state};
use crate::reading::confession::{confesses, is_about_waiting};
use crate::reading::promise::names_action;
use crate::reading::success::{self, endings, has_caveat};

/// A comment that only says "simulate" may be about an honest model, such as a Monte Carlo estimate.
const MARKS: [&str; 5] = ["real", "ould", "roduction", "TODO", "ock"];
const LARGEST_FUNCTION: u32 = 1500;

/// One for each function from which nothing else escapes.
pub(super) fn answers<'m>(file: &FileView<'m>, found: &Found) -> Vec<Seed<'m>> {
    let may_confess = |&&comment: &&Span| {
        let said = file.model.slice(comment);
        MARKS.iter().any(|mark| said.contains(mark)) && confesses(file, comment) && !is_about_waiting(file, comment)
    };
    let mut seeds: Vec<Seed> = Vec::new();
    for &comment in file.model.comments.iter().filter(may_confess) {
        let holder = file.model.node_at(comment.start);
        let function = holder.named_function().filter(|it| it.size() < LARGEST_FUNCTION && !it.has(Flags::TEST));
        let is_new = |function: &Node| {
            found.escapes.iter().all(|known| !function.span().contains(known.site.span))
                && seeds.iter().all(|seed| !function.contains(seed.node))
        };
        seeds.extend(function.filter(is_new).and_then(|function| answer(file, function, comment)));
    }
    seeds
}

fn answer<'m>(file: &FileView<'m>, function: Node<'m>, comment: Span) -> Option<Seed<'m>> {
    let admission = admission::among(file, [comment]).filter(|_| !label::lies_below(file, comment))?;
    let block = file.model.node_at(comment.start).lineage().find(|it| it.is(Kind::Block)).unwrap_or(function);
    let below = || block.subtree().filter(|node| node.span().start >= comment.end);
    let shows = |call: &Node| call.is(Kind::Call) && sets_ui_state(file, *call) && call.subtree().any(is_random);
    let last = endings(file, function)
        .into_iter()
        .rfind(|it| block.contains(*it) && !it.lineage().any(|link| link.is(Kind::Catch)));
    let statement = below().find(shows).or(last.filter(|it| it.span().start >= comment.end))?;
    let value = match statement.kind() {
        Kind::Return => statement.first_child()?,
        Kind::Call if is_response(file, statement) || sets_ui_state(file, statement) => statement.arguments().last()?,
        _ => statement,
    };
    let is_drawn = below().take_while(|node| node.id() < statement.id() + statement.size()).any(is_figure_drawn);
    let is_answer = !value.is(Kind::Markup)
        && !has_caveat(file, value)
        && !success::is_refusal(statement)
        && !function.name().is_some_and(|name| file.words.within(&SETTINGS, name))
        && !names_action(file, function);
    (is_drawn && is_answer).then(|| {
        let mut seed =
            invented::described(file, value, admission, "an answer that is pieced together from random numbers");
        seed.origin.needs_user = true;
        seed
    })
}

/// A random number that is no id and no delay.
fn is_figure_drawn(draw: Node) -> bool {
    let is_other = |link: Node| {
        is_sleep(link)
            || link.is(Kind::Text)
            || link.is(Kind::Call) && matches!(link.last_name(), "toString" | "setTimeout")
    };
    is_random(draw) && !draw.ancestors().take_while(|it| !it.is(Kind::Block)).any(is_other)
}
