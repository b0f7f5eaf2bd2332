//! Everything in a test that can make it fail, and what can keep it from doing so.

use auditscan_engine::FileView;
use auditscan_grammars::{Family, Flags, Kind, Node, Role, Span};

use super::claims::{self, Claim, Relation};
use super::{Parts, matchers, rows, switches};

#[derive(Clone)]
pub(crate) struct Check {
    pub(crate) span: Span,
    pub(crate) claim: Claim,
    pub(crate) is_row: bool,
    /// A condition or handler around it that lets the test pass without it.
    pub(crate) escape: Option<Span>,
}

pub(super) fn read<'m>(file: &FileView<'m>, parts: &Parts<'m>) -> Vec<Check> {
    let found: Vec<(Node, Vec<Claim>)> =
        parts.nodes().filter_map(|node| Some((node, claims_of(file, node)?))).collect();
    let nodes: Vec<Node> = found.iter().map(|(node, _)| *node).collect();
    let mut checks = Vec::new();
    for (node, claims) in found {
        let span = node.child(Role::Condition).filter(|_| node.is(Kind::If)).unwrap_or(node).span();
        let escape = escape(file, node, &nodes);
        checks.extend(claims.into_iter().map(|claim| Check { span, claim, is_row: false, escape }));
    }
    let rows = rows::read(file, parts).into_iter();
    checks.extend(rows.map(|(row, claim)| Check { span: row.span(), claim, is_row: true, escape: None }));
    checks
}

fn claims_of<'m>(file: &FileView<'m>, node: Node<'m>) -> Option<Vec<Claim>> {
    match node.kind() {
        Kind::Assert => Some(claims::conditions(file, node.child(Role::Condition)?, true)),
        Kind::If if node.child(Role::Then)?.statements().into_iter().any(fails) => {
            Some(claims::conditions(file, node.child(Role::Condition)?, false))
        }
        Kind::Call | Kind::Throw if fails(node) => {
            let is_guarded = node.parent().is_some_and(|block| block.role() == Role::Then) || node.role() == Role::Then;
            let unwraps =
                node.enclosing(Kind::Function).and_then(Node::parent).map(Node::last_name) == Some("unwrap_or_else");
            let is_own_failure = node.is(Kind::Call) && !unwraps || node.text().contains("AssertionError");
            let unreached =
                Claim { subject: vec!["<unreached>".to_owned()], ..claims::claim(file, node, Relation::Holds, None) };
            (!is_guarded && is_own_failure).then(|| vec![unreached])
        }
        Kind::Call | Kind::Field if !matches!(node.role(), Role::Callee | Role::Object) => matchers::read(file, node),
        _ => None,
    }
}

/// Whether a statement fails the test outright.
pub(super) fn fails(statement: Node) -> bool {
    let is_go = statement.model().language.family() == Family::Go;
    match (statement.kind(), statement.segments().as_slice()) {
        (Kind::Throw, _) => !statement.text().contains("Skip"),
        (Kind::Call, ["panic" | "unreachable"]) => statement.has(Flags::MACRO),
        (Kind::Call, ["fail"] | ["pytest" | "self" | "assert" | "expect" | "done", "fail"]) => true,
        (Kind::Call, [.., holder, "Error" | "Errorf" | "Fatal" | "Fatalf" | "Fail" | "Failf" | "FailNow"]) if is_go => {
            matches!(*holder, "t" | "T" | "tb" | "b" | "f" | "tt") || statement.last_name().starts_with("Fail")
        }
        _ => false,
    }
}

fn escape<'m>(file: &FileView<'m>, check: Node<'m>, all: &[Node<'m>]) -> Option<Span> {
    let can_fail = |part: Node| all.iter().any(|&other| part.contains(other)) || part.subtree().any(fails);
    std::iter::once(check).chain(check.ancestors()).find_map(|link| {
        let holder = link.parent()?;
        match (holder.kind(), link.role()) {
            (Kind::Try, Role::Body) => {
                let swallows = |handler: &Node| {
                    let caught = handler.child(Role::Condition).map_or("Exception", Node::text);
                    let catches_failures = ["AssertionError", "BaseException"].iter().any(|name| caught.contains(name))
                        || super::tokens::identifiers(caught).any(|name| name == "Exception");
                    let passes_on =
                        handler.subtree().any(|call| call.last_name() == "done" || call.last_name() == "reject");
                    handler.is(Kind::Catch) && catches_failures && !can_fail(*handler) && !passes_on
                };
                holder.children().find(swallows).map(first_line)
            }
            (Kind::Scope, Role::Body) => holder
                .value()
                .filter(|value| matches!(value.last_name(), "suppress" | "raises" | "assertRaises"))
                .map(Node::span),
            (Kind::If, Role::Then | Role::Else) => {
                let condition = holder.child(Role::Condition)?;
                let other = holder.child(if link.role() == Role::Then { Role::Else } else { Role::Then });
                let is_excused =
                    switches::is_about_platform(file, condition.text()) || switches::is_about_row(file, condition);
                (!other.is_some_and(can_fail) && !is_excused && !switches::is_asserted(holder, all))
                    .then(|| condition.span())
            }
            _ => None,
        }
    })
}

fn first_line(node: Node) -> Span {
    let start = node.span().start;
    Span { start, end: start + node.text().lines().next().unwrap_or_default().trim_end().len() as u32 }
}
