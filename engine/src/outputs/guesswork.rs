//! What makes a result a guess: numbers that somebody chose, or a fitted model.

use auditscan_grammars::{Kind, Node};

use super::work::used_helpers;
use crate::FileView;

/// Up to this a fraction is a tolerance.
const ROUNDING: f64 = 0.01;

/// That of a function, and of the functions of its file whose results it uses.
#[derive(Clone, Copy, Debug, Default)]
pub struct Guesswork {
    /// How many weights and cut-offs they hold.
    pub chosen: usize,
    pub asks_model: bool,
}

impl Guesswork {
    pub(super) fn of<'m>(file: &FileView<'m>, function: Node<'m>) -> Self {
        let helpers = used_helpers(file, function).filter(|&helper| !function.contains(helper));
        let code: Vec<Node> = helpers.chain([function]).flat_map(Node::subtree).collect();
        Self {
            chosen: code.iter().filter(|&&node| is_chosen(node)).count(),
            asks_model: code.iter().any(|&node| asks_model(file, node)),
        }
    }
}

/// A weight or a cut-off, which exact arithmetic has no need of.
fn is_chosen(literal: Node) -> bool {
    if !literal.is(Kind::Number) {
        return false;
    }
    let Some((value, parent)) = literal.number().zip(literal.parent()) else { return false };
    let is_fraction = value.fract() != 0.0 && value.abs() > ROUNDING && value != 0.5;
    let is_size = |side: Node| matches!(side.last_name(), "len" | "length" | "size");
    is_fraction || parent.op().is_ordering() && value.abs() > 2.0 && !parent.children().any(is_size)
}

/// `model.predict(rows)`, or a network that is called as a function.
fn asks_model<'m>(file: &FileView<'m>, call: Node<'m>) -> bool {
    call.is(Kind::Call)
        && matches!(call.last_name(), "predict" | "Predict" | "predict_proba" | "decision_function" | "model")
        && call.arguments().next().is_some()
        && file.locals.callee(call).is_none()
}
