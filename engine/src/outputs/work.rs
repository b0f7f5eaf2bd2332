//! How much of its result a function works out.

use auditscan_grammars::{Flags, Kind, Node, Op, Role};
use serde::{Deserialize, Serialize};

use crate::FileView;

/// Parts of the names in sums that only keep time or turn pages.
const CLERICAL: [&str; 10] = ["time", "Time", "now", "Now", "Duration", "page", "Page", "imit", "ffset", "start"];
/// What a query says when the database does the sums.
const AGGREGATES: [&str; 6] = ["SUM(", "AVG(", "GROUP BY", "$group", "$avg", "$sum"];
/// How many nodes of a sum are looked at.
const MOST_OPERANDS: usize = 24;
/// How many of the file's own functions are looked into for one result.
const MOST_HELPERS: usize = 12;

/// From least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Work {
    /// It reads no argument and no state, so it gives the same record every time.
    Fixed,
    /// It puts its arguments into another shape, and decides nothing.
    Reshapes,
    /// It fetches, chooses or counts up.
    Gathers,
    /// It does arithmetic, or aggregates.
    Computes,
}

impl Work {
    /// What the body itself does.
    pub(super) fn within(function: Node, body: Node) -> Self {
        match () {
            () if body.subtree().any(computes) => Self::Computes,
            () if function.parameters().next().is_some() && !body.subtree().any(acts) => Self::Reshapes,
            () if function.parameters().next().is_some() || body.subtree().any(reads) => Self::Gathers,
            () => Self::Fixed,
        }
    }

    /// The same, with the functions of its file that it hands work to.
    pub(super) fn of<'m>(file: &FileView<'m>, function: Node<'m>, body: Node<'m>) -> Self {
        let own = Self::within(function, body);
        let delegates_sums = || used_helpers(file, function).any(|helper| helper.subtree().any(computes));
        if own == Self::Gathers && delegates_sums() { Self::Computes } else { own }
    }
}

/// The functions of its file whose results a function uses, and those whose results they use, nearest first.
pub(super) fn used_helpers<'m>(file: &FileView<'m>, function: Node<'m>) -> impl Iterator<Item = Node<'m>> {
    let (mut reached, mut searched, mut given) = (vec![function], 0, 0);
    std::iter::from_fn(move || {
        given += 1;
        while given >= reached.len() && searched < reached.len().min(MOST_HELPERS) {
            let used = reached[searched].subtree().filter(|call| call.is(Kind::Call) && !call.parent_is(Kind::Block));
            for helper in used.filter_map(|call| file.locals.callee(call)) {
                if !reached.contains(&helper) {
                    reached.push(helper);
                }
            }
            searched += 1;
        }
        reached.get(given).copied()
    })
}

fn computes(node: Node) -> bool {
    let is_operand = |side: Node| !side.is(Kind::Text) && side.number() != Some(1.0);
    // Times, paths and texts are added and divided too.
    let is_clerical = |part: Node| {
        part.is(Kind::Text) && part.role() != Role::Key && !part.parent_is(Kind::Call)
            || part.is(Kind::Name) && CLERICAL.iter().any(|word| part.text().contains(word))
    };
    match node.kind() {
        Kind::Binary | Kind::Assign if node.op().is_arithmetic() => {
            node.children().all(is_operand)
                && (node.op() != Op::Add || node.is(Kind::Binary) || node.size() > 3)
                && !node.subtree().take(MOST_OPERANDS).any(is_clerical)
        }
        Kind::Call => matches!(
            node.last_name(),
            "sum"
                | "mean"
                | "avg"
                | "median"
                | "average"
                | "std"
                | "max"
                | "min"
                | "round"
                | "reduce"
                | "fold"
                | "predict"
        ),
        Kind::Text => AGGREGATES.iter().any(|aggregate| node.text().contains(aggregate)),
        _ => false,
    }
}

fn acts(node: Node) -> bool {
    match node.kind() {
        Kind::Call => !matches!(node.last_name(), "map" | "iter" | "collect" | "clone" | "to_string" | "Ok" | "Some"),
        Kind::Binary | Kind::Assign => node.op().is_arithmetic() || node.op().is_comparison(),
        kind => matches!(kind, Kind::If | Kind::Ternary | Kind::Switch | Kind::Index),
    }
}

fn reads(node: Node) -> bool {
    match node.kind() {
        Kind::Call => {
            node.receiver().is_none_or(|receiver| !receiver.is(Kind::Text))
                && !node.has(Flags::MACRO)
                && !matches!(node.last_name(), "Ok" | "Some" | "new" | "from")
        }
        Kind::Field => node.role() != Role::Callee && !node.chain_root().text().starts_with(char::is_uppercase),
        Kind::Index => true,
        _ => false,
    }
}
