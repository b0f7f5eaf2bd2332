//! Figures in the paragraph of code that a comment such as "Mock metrics" heads, or on the line that it ends.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Flags, Kind, Node, Op, Role, Span};

use super::figure::names_measure;
use super::invented::{is_constructor, is_definition, suspected};
use super::label;
use super::origin::Seed;
use super::random::is_simulation;
use super::words::{DECORATION, FAKE, SETTINGS};
use crate::reading::admission::{self, Admission};
use crate::reading::calls::{is_clock, is_random};
use crate::reading::confession::statement_below;
use crate::reading::promise::is_effect;
use crate::reading::subject::destination;

/// A longer comment explains something, where a heading only names what follows.
const LONGEST_HEADING: usize = 14;
/// The telling word is among this many first ones.
const OPENING: usize = 4;
const LONGEST_PARAGRAPH: usize = 8;
const LARGEST_STATEMENT: u32 = 600;
/// How many figures of one paragraph are followed.
const MOST_FIGURES: usize = 4;
/// Numbers that convert a unit.
const UNITS: [f64; 8] = [0.0, 1.0, 24.0, 60.0, 100.0, 1000.0, 1024.0, 3600.0];

pub(super) fn figures<'m>(file: &FileView<'m>, known: &[Seed<'m>]) -> Vec<Seed<'m>> {
    let mut found = Vec::new();
    for heading in file.model.comments.iter().filter_map(|&comment| Heading::read(file, comment)) {
        let is_known = |value: &Node| known.iter().any(|seed| !seed.origin.needs_setback && seed.node.contains(*value));
        let code = heading.code(file).into_iter().filter(|it| it.size() < LARGEST_STATEMENT && !it.has(Flags::TEST));
        let values = code.flat_map(Node::subtree).filter(|&value| heading.covers(file, value) && !is_known(&value));
        found.extend(values.take(MOST_FIGURES).map(|value| suspected(file, value, heading.admission)));
    }
    found
}

struct Heading {
    admission: Admission,
    /// It ends the line that it is about.
    trails: bool,
    /// It says "mock" or "placeholder", where "simulate" may also be said of an honest model.
    is_blunt: bool,
}

impl Heading {
    fn read(file: &FileView, comment: Span) -> Option<Self> {
        let text = file.model.slice(comment);
        ["ock", "ummy", "imulat", "laceholder", "ake"].iter().find(|mark| text.contains(**mark))?;
        let said = words(text);
        let is_blunt = |word: &str| file.words.is(&FAKE, word) || matches!(word, "placeholder" | "mocking");
        let at = said.iter().position(|word| is_blunt(word) || matches!(word.as_str(), "simulate" | "simulated"))?;
        let opening = (said[0] == "mocking").then_some(Admission { span: comment, is_plain: true });
        let admission = admission::among(file, [comment]).filter(|found| found.is_plain).or(opening)?;
        (at < OPENING && said.len() <= LONGEST_HEADING).then(|| Self {
            admission,
            trails: admission::trails_code(file, comment),
            is_blunt: is_blunt(&said[at]),
        })
    }

    fn code<'m>(&self, file: &FileView<'m>) -> Vec<Node<'m>> {
        let comment = self.admission.span;
        if self.trails {
            let line = file.model.slice(Span { start: 0, end: comment.start }).trim_end().trim_end_matches([',', ';']);
            let last = file.model.node_at(line.len().saturating_sub(1) as u32);
            let holder = last.lineage().find(|link| link.is(Kind::Pair) || link.parent_is(Kind::Block));
            return holder.filter(|it| it.line() == file.model.line_of(comment.start)).into_iter().collect();
        }
        let first = statement_below(file, comment).filter(|&first| !label::is_assigned(file, first));
        let follows_closely = |earlier: &Node<'m>| {
            let next = earlier.next_sibling()?;
            (next.line() <= file.model.line_of(earlier.span().end) + 1).then_some(next)
        };
        std::iter::successors(first, follows_closely).take(LONGEST_PARAGRAPH).collect()
    }

    /// The whole value of a variable, a field or a result, with a number in it that nothing measured.
    fn covers<'m>(&self, file: &FileView<'m>, value: Node<'m>) -> bool {
        let Some(holder) = value.parent() else { return false };
        let is_whole = value.role() == Role::Value && matches!(holder.kind(), Kind::Assign | Kind::Pair)
            || holder.is(Kind::Return)
            || value.has(Flags::TAIL);
        let is_sum = |part: Node<'m>| {
            !matches!(part.kind(), Kind::Record | Kind::Pair | Kind::Function | Kind::Markup | Kind::Block)
                && (!is_effect(file, part) || part.last_name() == "hash" || part.has(Flags::MACRO))
                && !is_clock(part)
        };
        // `duration: "15 mins", // Mock`.
        let is_spelt_out = self.trails
            && self.is_blunt
            && holder.is(Kind::Pair)
            && value.constant_string().is_some_and(|said| said.contains(|it: char| it.is_ascii_digit()));
        if !is_whole
            || value.is(Kind::Text) && !is_spelt_out
            || value.op().is_comparison()
            || !value.subtree().all(is_sum)
        {
            return false;
        }
        let Some((name, function)) = destination(value).zip(value.enclosing(Kind::Function)) else { return false };
        let is_chosen = |part: Node| {
            let is_position = part.lineage().take_while(|link| value.contains(*link)).any(|it| it.role() == Role::Key);
            let is_operand = part.parent().is_some_and(|sum| sum.op().is_arithmetic()) && !is_position;
            let is_wrapped = part.parent() == Some(value) && value.arguments().count() == 1;
            let is_value = part == value
                || is_wrapped
                || part.parent_is(Kind::List)
                || matches!(part.role(), Role::Then | Role::Else);
            part.number().is_some_and(|number| (is_operand || is_value) && !UNITS.contains(&number))
        };
        let is_bare = value.number().is_some() && holder.op() == Op::None;
        let is_drawn = value.subtree().any(|part| is_random(part) || part.is(Kind::Call) && part.last_name() == "hash");
        let is_made_up =
            is_spelt_out || is_drawn || value.subtree().any(is_chosen) || is_bare && self.trails && self.is_blunt;
        let is_measure = names_measure(file, name);
        let variable = holder.name_node().filter(|it| it.is(Kind::Name));
        let is_overwritten =
            variable.is_some_and(|it| file.locals.bindings(it).last().is_some_and(|last| last.name != it));
        is_made_up
            && (self.is_blunt || is_measure && !is_simulation(file, value))
            && !(is_bare && is_overwritten)
            && !file.words.within(&SETTINGS, name)
            && (is_measure || !file.words.ends(&DECORATION, name))
            && !holder.parent().is_some_and(|record| label::carries(file, record))
            && !is_constructor(function)
            && !name.starts_with("status")
            && value.enclosing(Kind::Markup).is_none()
            && !is_definition(file, value)
    }
}
