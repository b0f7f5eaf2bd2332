//! The ways in which a number can carry a judgment.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::{Table, Words, words};
use auditscan_grammars::{Flags, Kind, Node, Op, Role};
use serde::{Deserialize, Serialize};

use super::effect::{decides_something, hands_out_grade, is_only_shown, is_scale_check};
use super::ladder::is_rung;
use super::verdict;
use super::words::{
    ADJUSTMENTS, BASELINES, CHANCES, DEFAULTS, DISPLAY, FORMULAS, GAUGES, GUESSES, JUDGED, LIMITS, MECHANICS, MONEY,
    SCORES, TUNING, UPKEEP,
};
use crate::reading::calls::{is_clock, is_log};
use crate::reading::subject::{destination, subject};

/// Below this a number is a rounding tolerance.
const SMALLEST: f64 = 0.0011;
/// Percentages, bytes, time and the trading year.
pub(super) const UNITS: [f64; 14] = [100., 1e3, 1e4, 1e6, 1e9, 255., 256., 1024., 60., 3600., 86400., 365., 252., 360.];
/// Quantiles of the normal distribution, the degrees in a percent, and conversions of weight and length.
pub(super) const MATHS: [f64; 14] =
    [1.28, 1.282, 1.645, 1.96, 2.576, 3.6, 2.205, 2.2046, 2.20462, 0.453592, 2.54, 0.3048, 1.60934, 0.621371];
const SECONDS_IN_A_MINUTE: f64 = 60.0;
/// Up to this, a difference in an unjudged quantity is rounding.
const CENT: f64 = 0.01;
/// How many nodes a function may have and still be a mere table of cases.
const LARGEST_LADDER: u32 = 400;
/// How many significant digits a number that somebody picked has.
const MOST_DIGITS: usize = 3;
/// From here on, a factor shifts digits.
const PACKING: f64 = 1e6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Form {
    CutOff,
    Weight,
    Points,
    Factor,
    Argument,
}

/// A use of a number as a judgment.
pub(super) struct Use<'m> {
    pub(super) form: Form,
    /// The comparison, sum or product.
    pub(super) expression: Node<'m>,
    pub(super) about: Words,
}

/// A number where it is used: a literal, or a constant under its name.
pub(super) struct Operand<'f, 'm> {
    pub(super) file: &'f FileView<'m>,
    pub(super) node: Node<'m>,
    pub(super) value: f64,
    pub(super) name: Words,
}

pub(super) fn may_be_judgment(literal: Node, value: f64) -> bool {
    let is_decimal = !matches!(literal.text().as_bytes(), [b'0', second, ..] if *second != b'.');
    is_decimal && value.is_finite() && value.abs() >= SMALLEST && value.abs() != 1.0 && value.abs() != UNITS[0]
}

impl<'m> Operand<'_, 'm> {
    pub(super) fn judgment(&self) -> Option<Use<'m>> {
        let parent = self.node.parent()?;
        if self.has(&MECHANICS, &self.name) {
            return None;
        }
        match (parent.kind(), parent.op()) {
            (Kind::Binary, Op::Less | Op::Greater) => self.cut_off(parent, self.node.other_operand()?),
            (Kind::Call, _) if compares(parent) => self.cut_off(parent, parent.receiver()?),
            (Kind::Call, _) if multiplies(parent) && self.value != CENT => self.factor(parent, parent.receiver()?),
            (Kind::Binary, Op::Multiply) if MATHS.contains(&self.value) || self.is_measured_or_packed() => None,
            (Kind::Binary, Op::Multiply) if self.is_published(parent) || self.is_mechanical(parent) => None,
            (Kind::Binary, Op::Multiply) => {
                self.weight(parent).or_else(|| self.factor(parent, self.node.other_operand()?))
            }
            (Kind::Binary, Op::Add | Op::Subtract) => self.adjustment(parent),
            (Kind::Assign, Op::Add | Op::Subtract | Op::Multiply) => self.points(parent),
            _ => self.rung(),
        }
    }

    /// One of the fractions that a function such as `risk_multiplier` hands out case by case.
    fn rung(&self) -> Option<Use<'m>> {
        let is_given =
            self.node.parent_is(Kind::Return) || self.node.parent_is(Kind::Case) || self.node.has(Flags::TAIL);
        let function =
            Some(self.node).filter(|_| is_given && self.is_fraction() && self.name.is_empty())?.named_function()?;
        let name = function.name().filter(|_| function.size() < LARGEST_LADDER)?;
        let about = words(name);
        let is_scale = self.file.words.ends(&TUNING, name) || about.last().is_some_and(|last| last == "factor");
        let is_steered = [&MECHANICS, &DISPLAY, &DEFAULTS].iter().any(|table| self.has(table, &about))
            || about.iter().any(|word| matches!(word.as_str(), "conversion" | "unit" | "scale" | "emission" | "to"));
        let results = function.results();
        let is_ladder =
            results.len() > 2 && results.contains(&self.node) && results.iter().all(|it| it.number().is_some());
        let form = match about.last()?.as_str() {
            "threshold" | "cutoff" => Form::CutOff,
            _ if is_scale => Form::Factor,
            _ => Form::Points,
        };
        ((is_scale || self.file.words.ends(&SCORES, name)) && is_ladder && !is_steered).then_some(Use {
            form,
            expression: self.node,
            about,
        })
    }

    pub(super) fn has(&self, table: &Table, about: &Words) -> bool {
        self.file.words.among(table, about)
    }

    pub(super) fn is_fraction(&self) -> bool {
        self.value.fract() != 0.0
    }

    pub(super) fn is(&self, table: &Table, about: &Words) -> bool {
        is_quantity(self.file, table, about)
    }

    pub(super) fn is_tuning(&self) -> bool {
        self.has(&TUNING, &self.name)
            && (self.is_fraction() || self.is(&JUDGED, &self.name) || self.is(&MONEY, &self.name))
    }

    /// Nobody picks 0.5703, and `rank * 1e10 + time` packs two numbers into one key.
    fn is_measured_or_packed(&self) -> bool {
        let digits = || self.value.abs().to_string().replace('.', "").trim_start_matches('0').len();
        self.is_fraction() && digits() > MOST_DIGITS || self.value >= PACKING
    }

    /// `SPIKE_FACTOR`, whole number or not.
    fn is_named_factor(&self) -> bool {
        self.name.last().is_some_and(|last| last == "factor") && !UNITS.contains(&self.value)
    }

    /// A term of a formula that has a name, and coefficients too exact for anyone to have picked.
    fn is_published(&self, product: Node<'m>) -> bool {
        let sum = product.ancestors().take_while(|node| matches!(node.op(), Op::Add | Op::Subtract)).last();
        let is_exact = |number: f64| number > 1.0 && (number * 2.0).fract() != 0.0;
        sum.is_some_and(|sum| {
            let mut names = destination(sum).into_iter().chain(sum.named_function().and_then(Node::name));
            names.any(|name| self.file.words.within(&FORMULAS, name))
                && sum.subtree().filter_map(Node::number).any(is_exact)
        })
    }

    /// `i * 0.05` steps through a list, `41 * angle.cos()` draws a circle, and `random() < rate * 0.5` throws dice.
    fn is_mechanical(&self, product: Node<'m>) -> bool {
        let Some(other) = self.node.other_operand() else { return false };
        let is_step = matches!(subject(other).as_slice(), [only] if matches!(only.as_str(), "i" | "idx" | "index"));
        let rival = product.other_operand().filter(|_| product.parent().is_some_and(|test| test.op().is_ordering()));
        is_step
            || other.is(Kind::Call) && matches!(other.last_name(), "sin" | "cos" | "Sin" | "Cos")
            || rival.is_some_and(crate::reading::calls::is_random)
    }

    /// In `severity >= 3` the number is the code of a level.
    fn is_rank_code(&self, about: &Words) -> bool {
        let is_level =
            about.last().is_some_and(|last| last == "severity") || about.ends_with(&["risk".into(), "level".into()]);
        is_level && self.name.is_empty() && self.value <= 5.0 && !self.node.text().contains('.')
    }

    /// The bands of CVSS, even odds, the end of a scale, a month, or two things that differ only by rounding.
    fn is_convention(&self, measured: Node<'m>, about: &Words) -> bool {
        let is_about = |name: &str| about.iter().any(|word| word == name);
        let is_difference = measured.last_name() == "abs" && measured.subtree().any(|part| part.op() == Op::Subtract);
        let is_even_odds = self.value == 0.5 && self.name.is_empty() && self.has(&CHANCES, about);
        let is_whole_scale = self.value == 10_000.0 && (is_about("bps") || is_about("basis"));
        // No spread can be worked out from fewer.
        let is_least_sample = matches!(measured.last_name(), "len" | "length") && self.value <= 3.0;
        let is_age = measured.op() == Op::Subtract
            && measured.first_child().is_some_and(|later| later.text() == "now" || is_clock(later));
        is_about("cvss")
            || is_least_sample
                && measured.statement().is(Kind::If)
                && measured.parent().is_some_and(|test| test.op() == Op::Less)
            || is_age && self.value % SECONDS_IN_A_MINUTE == 0.0
            || is_even_odds
            || is_whole_scale
            || is_about("month") && about.len() == 1 && self.value <= 12.0
            || is_about("similarity") && (0.999..1.0).contains(&self.value)
            || self.value >= 999_999.0 && self.value.to_string().bytes().all(|digit| matches!(digit, b'9' | b'.'))
            || self.value <= CENT && is_difference && self.name.is_empty()
    }

    fn cut_off(&self, comparison: Node<'m>, measured: Node<'m>) -> Option<Use<'m>> {
        let measured = Some(measured).filter(|other| other.number().is_none())?;
        // In the methods of `Confidence`, `self.value` is a confidence.
        let about = subject(spelt_out(self.file, measured));
        let is_own = about.as_slice() == ["self"] || about.as_slice() == ["this"];
        let about = is_own.then(|| comparison.named_function()?.owner()).flatten().map_or(about, words);
        let source = self.file.locals.resolved(measured);
        let is_chance =
            source.subtree().take(12).any(|part| part.is(Kind::Name) && part.text().to_lowercase().contains("rand"));
        // `velocity_risk` is a risk, whatever it is a risk of.
        let is_score = about.last().is_some_and(|last| matches!(last.as_str(), "score" | "risk" | "confidence"));
        if is_chance
            || self.is_rank_code(&about)
            || self.is_convention(measured, &about)
            || !is_score && self.has(&MECHANICS, &about)
        {
            return None;
        }
        let is_share = source.op() == Op::Divide
            && self.is_fraction()
            && source.children().all(|side| subject(side).iter().any(|word| word.len() > 2))
            && !self.has(&MECHANICS, &subject(source));
        let sorts_into_bands = || {
            hands_out_grade(self.file, comparison)
                || !UNITS.contains(&self.value)
                    && (is_rung(self.file, comparison, measured)
                        || verdict::rests_on(self.file, comparison, &about, self.value))
        };
        let is_judged = is_score
            || self.is(&JUDGED, &about)
            || self.is(&MONEY, &about) && self.value.abs() > 1.0
            || is_share
            || self.is_fraction() && self.value.abs() > CENT && self.has(&GAUGES, &about)
            || self.is_tuning()
            || self.is_fraction() && self.has(&LIMITS, &self.name) && self.value.abs() > CENT
            || !is_status(self.value, &about) && sorts_into_bands();
        (is_judged
            && !is_scale_check(self.file, comparison, self.node, self.value)
            && decides_something(self.file, comparison))
        .then_some(Use { form: Form::CutOff, expression: comparison, about })
    }

    pub(super) fn factor(&self, product: Node<'m>, other: Node<'m>) -> Option<Use<'m>> {
        let other = Some(other).filter(|other| other.number().is_none())?;
        let about = subject(other);
        let is_midpoint = self.value == 0.5 && other.op() == Op::Add;
        let is_percent = self.value == 1.0 / UNITS[0] && (self.has(&JUDGED, &about) || about.contains(&"cents".into()));
        // `losses[n * 0.05]` is a percentile.
        let is_position =
            product.lineage().take_while(|link| !link.is(Kind::Block)).any(|link| link.role() == Role::Key);
        let is_chance = about.iter().any(|word| word.starts_with("rand")) || crate::reading::calls::is_random(other);
        // `round(x / 0.5) * 0.5` snaps to a step.
        let divides_by_it =
            |part: Node| part.op() == Op::Divide && part.children().last().and_then(Node::number) == Some(self.value);
        // `input.deposit ?? price * 0.2` fills a gap that its caller can fill too.
        let is_default = product.lineage().take_while(|link| !link.is(Kind::Block)).any(|link| {
            link.parent().is_some_and(|choice| choice.op() == Op::Or && choice.role() == Role::Value)
                && link.previous_sibling().is_some_and(|given| given.is(Kind::Field))
        });
        if is_midpoint
            || is_default
            || other.is(Kind::Call) && other.arguments().any(divides_by_it)
            || is_percent
            || is_position
            || is_chance
            || self.has(&MECHANICS, &about)
            || !(self.is_fraction()
                || self.is_tuning()
                || self.is_named_factor()
                || is_in_percent(product) && self.value < UNITS[0])
        {
            return None;
        }
        if let Some(comparison) = product.parent().filter(|parent| parent.op().is_ordering()) {
            let both = subject(comparison);
            let is_judged = self.is_tuning()
                || [&JUDGED, &MONEY, &BASELINES].iter().any(|table| self.has(table, &both))
                || hands_out_grade(self.file, comparison);
            return (is_judged && !self.has(&MECHANICS, &both) && decides_something(self.file, comparison))
                .then_some(Use { form: Form::CutOff, expression: comparison, about });
        }
        let target = destination(product).map(words)?;
        // A `weight` can be a body's or a line's, and a `cutoff` a place in a sorted list.
        let is_tuned = target
            .last()
            .is_some_and(|last| self.file.words.is(&TUNING, last) && !matches!(last.as_str(), "weight" | "cutoff"));
        let is_judged = self.is_tuning()
            || is_tuned
            || self.is_assumption(&target)
            || self.file.words.ends(&ADJUSTMENTS, &target.join("_")) && self.value != 0.5
            || [&about, &target].iter().any(|named| self.is(&MONEY, named) || self.is(&SCORES, named));
        (is_judged
            && !self.has(&MECHANICS, &target)
            && !self.has(&DISPLAY, &target)
            && !product.lineage().any(|link| is_log(self.file, link))
            && !is_only_shown(self.file, product))
        .then_some(Use { form: Form::Factor, expression: product, about })
    }

    /// The factor in `estimated_members` is somebody's assumption. One in `estimated_minutes` is a rule of thumb.
    fn is_assumption(&self, target: &Words) -> bool {
        self.file.words.starts(&GUESSES, &target.join("_"))
            && !self.has(&UPKEEP, target)
            && !UNITS.contains(&self.value.recip())
    }
}

/// `risk_score` is a judged quantity; `score_count` and `scroll_ratio` are not.
fn is_quantity(file: &FileView, table: &Table, about: &Words) -> bool {
    let counts = |word: &str| matches!(word, "count" | "len" | "length" | "size" | "id" | "num" | "str" | "text");
    let is_count = about.last().is_some_and(|word| counts(word)) && !file.words.ends(table, &about.join("_"));
    // `page_score` and `score_chunk` are scores, whatever they are scores of.
    let is_score = [about.first(), about.last()].into_iter().flatten().any(|word| word == "score");
    file.words.among(table, about) && !is_count && (is_score || !file.words.among(&MECHANICS, about))
}

pub(super) fn is_judged(file: &FileView, about: &Words) -> bool {
    is_quantity(file, &JUDGED, about)
}

/// What a name such as `p` stands for: its value, or what its `match` examines.
fn spelt_out<'m>(file: &FileView<'m>, measured: Node<'m>) -> Node<'m> {
    if !measured.is(Kind::Name) || measured.text().len() != 1 {
        return measured;
    }
    let is_guard = || measured.lineage().any(|link| link.role() == Role::Condition && link.parent_is(Kind::Case));
    match measured.enclosing(Kind::Switch).and_then(Node::value) {
        Some(examined) if is_guard() => examined,
        _ => file.locals.resolved(measured),
    }
}

/// Decimal types multiply through methods.
pub(super) fn multiplies(call: Node) -> bool {
    call.receiver().is_some() && matches!(call.last_name(), "Mul" | "mul" | "times" | "multipliedBy")
}

/// Decimal types compare through methods.
pub(super) fn compares(call: Node) -> bool {
    let name = call.last_name().to_lowercase();
    call.receiver().is_some()
        && (["gt", "gte", "lt", "lte"].contains(&name.as_str())
            || ["greaterthan", "lessthan"].iter().any(|it| name.trim_start_matches("is").starts_with(it)))
}

/// It is divided by a hundred, so a whole number in it is a percentage.
pub(super) fn is_in_percent(value: Node) -> bool {
    value.parent().is_some_and(|it| it.op() == Op::Divide)
        && value.next_sibling().and_then(Node::number) == Some(UNITS[0])
}

fn is_status(value: f64, about: &Words) -> bool {
    (200.0..=600.0).contains(&value) && about.iter().any(|word| word == "status" || word == "code")
}
