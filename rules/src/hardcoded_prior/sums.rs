//! Numbers that add up to a score: the weights of a blend, and points.

use auditscan_engine::vocabulary::{Words, words};
use auditscan_grammars::{Node, Op, Role};

use super::forms::{Form, Operand, UNITS, Use, is_in_percent};
use super::verdict;
use super::words::{DISPLAY, MECHANICS, MONEY, SCORES, TUNING};
use crate::reading::subject::{destination, subject};

/// With this many weighted terms, a sum is no formula of physics.
const MANY_TERMS: usize = 3;
/// How far from one the weights of a blend may total.
const BLEND_SLACK: f64 = 0.011;

impl<'m> Operand<'_, 'm> {
    pub(super) fn weight(&self, product: Node<'m>) -> Option<Use<'m>> {
        let sum = product.ancestors().take_while(|node| matches!(node.op(), Op::Add | Op::Subtract)).last()?;
        // The range of a random number is the other rule's business.
        if product.subtree().take(12).any(|part| crate::reading::calls::is_random(part) || part.text() == "random") {
            return None;
        }
        let whole = if is_in_percent(sum) { UNITS[0] } else { 1.0 };
        let target = words(destination(sum.child(Role::Value).unwrap_or(sum))?);
        let factors: Vec<(f64, Words)> = terms(sum).into_iter().filter_map(|term| self.scaled(term)).collect();
        let is_colour = factors.iter().any(|(_, about)| about.iter().any(|word| word == "green"));
        let is_named = |about: &Words| about.iter().any(|word| word.len() > 3) && !self.has(&MECHANICS, about);
        let totals_one = factors.len() > 1
            && (factors.iter().map(|(weight, _)| weight).sum::<f64>() / whole - 1.0).abs() < BLEND_SLACK
            && factors.iter().any(|(weight, _)| *weight != factors[0].0)
            && factors.iter().all(|(_, about)| is_named(about));
        // Weights that total something else are a judgment too, where there are many or their function scores.
        let shares = factors.iter().filter(|(weight, about)| weight.abs() < 1.0 && is_named(about)).count();
        let has_many = shares >= MANY_TERMS || shares > 1 && verdict::is_in_judge(self.file, sum);
        let is_blend = (totals_one || has_many) && !is_colour;
        let is_scored = self.is(&SCORES, &target) && !UNITS.contains(&self.value);
        // `mean = 0.9 * mean + 0.1 * sample` smooths a reading.
        let is_smoothing =
            is_blend && factors.len() == 2 && !is_scored && factors.iter().any(|(_, about)| *about == target);
        // `1 + t * 9` stretches a share over the scale from 1 to 10.
        let floor = product.other_operand().and_then(Node::number).filter(|_| product.parent() == Some(sum));
        let is_rescaling = sum.op() == Op::Add
            && floor.is_some_and(|floor| {
                matches!((floor, floor + self.value), (1.0, 5.0 | 10.0) | (1.0 | 5.0 | 50.0, 100.0))
            });
        ((is_scored || is_blend && !self.has(&MECHANICS, &target))
            && !is_smoothing
            && !is_rescaling
            && !self.has(&DISPLAY, &target))
        .then_some(Use { form: Form::Weight, expression: sum, about: target })
    }

    /// The number that a term is multiplied by, and what the rest of it is about.
    fn scaled(&self, term: Node<'m>) -> Option<(f64, Words)> {
        let operands = term.children().filter(|_| term.op() == Op::Multiply);
        let mut numbers = operands.filter_map(|operand| Some((self.file.locals.resolved(operand).number()?, operand)));
        numbers.next().and_then(|(weight, operand)| Some((weight, subject(operand.other_operand()?))))
    }

    /// `score = score + 10`, and `price * (1 - 0.12)`.
    pub(super) fn adjustment(&self, sum: Node<'m>) -> Option<Use<'m>> {
        let other = self.node.other_operand()?;
        if other.number() == Some(1.0) && sum.parent()?.op() == Op::Multiply && self.is_fraction() {
            let as_factor = Operand { node: sum, name: self.name.clone(), ..*self };
            return as_factor.factor(sum.parent()?, sum.other_operand()?);
        }
        let about = subject(other);
        let is_running_total =
            destination(sum).is_some_and(|target| words(target) == about) || self.has(&TUNING, &self.name);
        (is_running_total && self.is(&SCORES, &about)).then_some(Use { form: Form::Points, expression: sum, about })
    }

    pub(super) fn points(&self, update: Node<'m>) -> Option<Use<'m>> {
        let total = update.child(Role::Target)?;
        // `scores.governance += 4` is about the scores.
        let table = total.child(Role::Object).filter(|table| self.file.words.ends(&SCORES, table.last_name()));
        let about = subject(table.filter(|_| !self.is(&SCORES, &subject(total))).unwrap_or(total));
        let scales = update.op() == Op::Multiply;
        let is_judged = if scales {
            self.is_fraction() && (self.is(&SCORES, &about) || self.is(&MONEY, &about) || self.is_tuning())
        } else {
            self.is(&SCORES, &about)
        };
        is_judged.then_some(Use { form: if scales { Form::Factor } else { Form::Points }, expression: update, about })
    }
}

fn terms(sum: Node<'_>) -> Vec<Node<'_>> {
    let (mut pending, mut terms) = (vec![sum], Vec::new());
    while let Some(node) = pending.pop() {
        if matches!(node.op(), Op::Add | Op::Subtract) { pending.extend(node.children()) } else { terms.push(node) }
    }
    terms
}
