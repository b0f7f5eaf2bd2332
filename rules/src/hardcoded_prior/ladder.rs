//! Ladders that sort a quantity into bands, whatever it is called.

use auditscan_engine::FileView;
use auditscan_grammars::{Kind, Node};

use super::effect::consequence;
use super::forms::MATHS;
use super::words::{NEUTRAL, SCORES, SORTINGS, TUNING};
use crate::reading::subject::{destination, subject};

const FEWEST_RUNGS: usize = 3;
/// The longest name of a band. A longer text is a sentence, which the number only picks.
const MOST_WORDS: usize = 3;
const LARGEST_FUNCTION: u32 = 5000;

/// It is one of several comparisons of one quantity with numbers, each of which only names a band or gives a figure.
pub(super) fn is_rung<'m>(file: &FileView<'m>, comparison: Node<'m>, measured: Node<'m>) -> bool {
    // In a view, such a ladder picks a caption or a shade.
    let Some(given) = receiver(comparison).filter(|_| !file.path.ends_with("sx")) else { return false };
    let mut names =
        comparison.named_function().and_then(Node::name).into_iter().chain([given]).chain(destination(comparison));
    if !names.any(|name| [&SCORES, &TUNING, &SORTINGS].iter().any(|table| file.words.within(table, name))) {
        return false;
    }
    let is_alike = |test: &Node<'m>| {
        test.op().is_ordering()
            && test.children().any(|side| side.text() == measured.text())
            && test.children().any(|side| side.number().is_some_and(|bound| bound != 0.0))
            && receiver(*test) == Some(given)
    };
    let code = comparison.enclosing(Kind::Function).filter(|function| function.size() < LARGEST_FUNCTION);
    let mut branches: Vec<_> = code.into_iter().flat_map(Node::subtree).filter(is_alike).map(consequence).collect();
    branches.dedup();
    branches.len() >= FEWEST_RUNGS && !file.words.among(&NEUTRAL, &subject(measured))
}

/// The variable that the comparison's branch gives a band to; empty when it hands the band out.
fn receiver(comparison: Node<'_>) -> Option<&str> {
    let [only] = consequence(comparison)?.statements()[..] else { return None };
    let band = only.value().unwrap_or(only);
    let is_name = |said: &str| said.split(' ').count() <= MOST_WORDS && said.starts_with(char::is_alphabetic);
    let is_band =
        band.number().is_some_and(|figure| !MATHS.contains(&figure)) || band.constant_string().is_some_and(is_name);
    is_band.then(|| only.name().filter(|_| only.is(Kind::Assign)).unwrap_or_default())
}
