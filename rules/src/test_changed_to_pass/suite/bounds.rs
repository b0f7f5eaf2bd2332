//! The limit that an assertion puts on a value, also where a condition or a calculation gives it.

use std::collections::BTreeSet;

use auditscan_engine::FileView;
use auditscan_grammars::{Kind, Node, Op, Role};

use super::tokens::{self, quantity, resolved};

const DEEPEST: usize = 6;
const MOST_AMOUNTS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Bound {
    /// What it can come to, in rising order, with each unknown operand taken as one.
    amounts: Vec<f64>,
    /// Those operands. Two bounds can be compared only when they have the same.
    unknowns: BTreeSet<String>,
    pub(crate) admits_equal: bool,
}

impl Bound {
    pub(super) fn of<'m>(file: &FileView<'m>, limit: Node<'m>) -> Self {
        let mut bound = Self::default();
        bound.amounts = bound.evaluate(file, limit, 0);
        bound.amounts.sort_by(f64::total_cmp);
        bound.amounts.dedup();
        bound
    }

    pub(super) fn beyond_zero() -> Self {
        Self { amounts: vec![0.0], ..Self::default() }
    }

    /// The most that it can be, unless that depends on something unknown.
    pub(super) fn largest(&self) -> Option<f64> {
        self.amounts.last().copied().filter(|_| self.unknowns.is_empty())
    }

    /// Whether it lets through a value that the earlier bound stopped.
    pub(crate) fn is_wider_than(&self, earlier: &Self, is_upper: bool) -> bool {
        let is_wider = |(&now, &then): (&f64, &f64)| {
            let gain = if is_upper { now - then } else { then - now };
            // For a count, `> 0` is `>= 1`.
            let is_respelled = gain == 1.0 && now.fract() == 0.0 && earlier.admits_equal && !self.admits_equal;
            gain > 0.0 && !is_respelled || gain == 0.0 && self.admits_equal && !earlier.admits_equal
        };
        let (now, then) = (&self.amounts, &earlier.amounts);
        let loosest = if is_upper { now.last().zip(then.last()) } else { now.first().zip(then.first()) };
        self.unknowns == earlier.unknowns
            && (loosest.is_some_and(is_wider) || now.len() == then.len() && now.iter().zip(then).any(is_wider))
    }

    fn evaluate<'m>(&mut self, file: &FileView<'m>, written: Node<'m>, depth: usize) -> Vec<f64> {
        if let Some(amount) = quantity(file, written) {
            return vec![amount];
        }
        let node = resolved(file, written);
        let operands: Vec<Node> = node.children().filter(|part| part.role() != Role::Condition).collect();
        let numeric_argument = node.arguments().find(|&argument| quantity(file, argument).is_some());
        let mut inner = |part: Node<'m>| self.evaluate(file, part, depth + 1);
        match (node.kind(), node.op(), operands.as_slice()) {
            _ if depth > DEEPEST => {}
            (Kind::Ternary | Kind::If, _, &[then, otherwise]) => return [inner(then), inner(otherwise)].concat(),
            (Kind::Block, _, &[.., last]) | (Kind::Binary, Op::Or, &[_, last]) => return inner(last),
            (Kind::Binary, op, &[left, right]) if tokens::calculate(op, 1.0, 1.0).is_some() => {
                let (left, right) = (inner(left), inner(right));
                let results = left.iter().flat_map(|&a| right.iter().filter_map(move |&b| tokens::calculate(op, a, b)));
                return results.take(MOST_AMOUNTS).collect();
            }
            // A helper that scales a limit, as in `onThisMachine(50)`.
            (Kind::Call, ..) if let Some(argument) = numeric_argument => {
                let amounts = inner(argument);
                self.unknowns.insert(node.last_name().to_owned());
                return amounts;
            }
            _ => {}
        }
        self.unknowns.insert(tokens::shape(written).join(" "));
        vec![1.0]
    }
}
