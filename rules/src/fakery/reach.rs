//! Which comment speaks for a value: one above it, with no real work in between.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Kind, Node, Span};

use super::label;
use super::words::FAKE;
use crate::reading::admission::{self, Admission};
use crate::reading::calls::{is_log, is_print, is_pure, is_sleep};
use crate::reading::confession::confesses;

/// How many statements below it a comment still speaks for.
const COMMENT_REACH: usize = 6;

/// The admission in the nearest comment above a statement, or above the branch or function that it opens.
pub(super) fn admission_over<'m>(file: &FileView<'m>, node: Node<'m>) -> Option<Admission> {
    let function = node.enclosing(Kind::Function)?;
    let statement = node.statement();
    // A comment above `mockResults = …` is spent on that, as is one above a record with a label.
    let is_named_fake =
        |anchor: Node| anchor.is(Kind::Assign) && anchor.name().is_some_and(|name| file.words.within(&FAKE, name));
    for anchor in std::iter::once(statement).chain(statement.earlier_siblings()).take(COMMENT_REACH) {
        let speaks_on = |found: &Admission| anchor == statement || !admission::trails_code(file, found.span);
        if let Some(found) = admission::attached(file, anchor).filter(speaks_on) {
            let is_spent = is_named_fake(anchor) || label::is_assigned(file, anchor);
            let reaches = || found.is_plain && !is_spent && !does_real_work(file, anchor, statement);
            return Some(found).filter(|_| anchor == statement || reaches());
        }
        if !file.model.comments_above(anchor.span().start).is_empty() {
            break;
        }
    }
    let documentation = function.documentation();
    let comments = documentation.iter().chain(file.model.comments_in(function.span())).copied();
    // Documentation tells at length of all sorts of things, so a stray word in it admits nothing.
    let comments = comments.filter(|comment| !documentation.contains(comment) || opens_with_admission(file, *comment));
    // A comment in a branch that has ended, or at the end of another line, is about other values.
    let is_in_view = |comment: &Span| {
        let holder = file.model.node_at(comment.start);
        comment.start < statement.span().start
            && (comment.start < function.span().start || holder.is(Kind::Text) || holder.contains(statement))
            && !admission::trails_code(file, *comment)
            && !label::lies_below(file, *comment)
    };
    let anywhere = admission::among(file, comments.filter(is_in_view));
    // A function that sifts its input is a modest implementation, and its tables are part of that.
    let sifts = function.subtree().any(|test| test.is(Kind::If) && test.lineage().any(|link| link.is(Kind::Loop)));
    anywhere.filter(|found| found.is_plain && !sifts && !does_real_work(file, function, statement))
}

fn opens_with_admission(file: &FileView, documentation: Span) -> bool {
    let text = file.model.slice(documentation);
    let said = words(text);
    confesses(file, documentation)
        || label::is_tagged(file, text)
        || said.iter().take(3).any(|word| file.words.is(&FAKE, word) || word == "placeholder" || word == "stub")
}

/// Something from `first` up to `last` may fetch or compute real data.
fn does_real_work(file: &FileView, first: Node, last: Node) -> bool {
    let between = (first.id()..last.id()).map(|id| file.model.node(id));
    let mut calls = between.filter(|node| node.is(Kind::Call) && !node.parent_is(Kind::Decorator));
    calls.any(|call| !(is_pure(file, call) || is_log(file, call) || is_print(call) || is_sleep(call)))
}
