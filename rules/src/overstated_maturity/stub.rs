//! Functions that do not do their work yet.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Flags, Kind, Node, Role, Span};

use crate::reading::admission;
use crate::reading::calls::{is_log, is_print};
use crate::reading::promise::first_effect;

/// What shows that a function is a stub: the statement that says so, or the comment over a body that does nothing.
pub(super) fn evidence<'m>(file: &FileView<'m>, function: Node<'m>) -> Option<Span> {
    const LARGEST_STUB: u32 = 150;
    let body = function.child(Role::Body).filter(|body| body.size() < LARGEST_STUB && !is_abstract(function))?;
    let mut working =
        body.statements().into_iter().filter(|&statement| !is_log(file, statement) && !is_print(statement));
    if let Some(refusal) = working.next().filter(|&first| says_unimplemented(first)) {
        return Some(refusal.span());
    }
    let comments = file.model.comments_in(function.span());
    let admitted = admission::among(file, comments.iter().copied())?;
    let computes = |node: Node| {
        matches!(node.kind(), Kind::Loop | Kind::Comprehension | Kind::If | Kind::Switch | Kind::Markup)
            || node.op().is_arithmetic()
    };
    let is_trivial = body.statements().len() <= 1 && body.size() < 8;
    (first_effect(file, body).is_none() && !body.subtree().any(computes) && (admitted.is_plain || is_trivial))
        .then_some(admitted.span)
}

fn is_abstract(function: Node) -> bool {
    let is_interface = |base: Node| matches!(base.last_name(), "ABC" | "Protocol" | "ABCMeta");
    function
        .decorators()
        .any(|decorator| decorator.text().contains("abstract") || decorator.text().contains("overload"))
        || function.class().is_some_and(|class| {
            class.has(Flags::ABSTRACT)
                || class.children_as(Role::Base).any(is_interface)
                || class.name().is_some_and(|name| name.starts_with("Base") || name.starts_with("Abstract"))
        })
}

fn says_unimplemented(statement: Node) -> bool {
    let is_macro = statement.has(Flags::MACRO) && matches!(statement.last_name(), "todo" | "unimplemented");
    let fails = matches!(statement.kind(), Kind::Throw | Kind::Return)
        || matches!(statement.last_name(), "panic" | "Err" | "bail");
    let said = || words(statement.text()).join(" ");
    is_macro
        || fails
            && ["not implemented", "not yet implemented", "unimplemented", "todo"]
                .iter()
                .any(|phrase| said().contains(phrase))
            && !said().contains("subclass")
            && !statement.text().ends_with("NotImplemented")
}
