//! A comment that says the real work is missing, and the code from there to the function's answer, which does none.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::Table;
use auditscan_grammars::{Flags, Kind, Node, Span};

use super::admission::{self, Admission, REFINEMENTS};
use super::calls::{is_log, is_print, is_random, is_sleep};
use super::guards::is_opted_in;
use super::promise::may_be_work;
use super::success::endings;
use crate::fakery::words::FAKE_DATA;

pub(crate) static CONFESSIONS: Table = Table::new(
    "confessions",
    "Admissions so plain that whatever the code below them answers, with no work of its own, is reported.",
    "return_mock returning_mock return_a_mock return_dummy using_dummy return_simulated return_fake mock_data \
     mock_response mock_result mock_structure simulate simulated would_call would_query would_fetch would_use would_save \
     would_store would_send would_pull would_upload would_make would_connect in_production_call in_production_query \
     in_production_save in_production_fetch in_production_this_would this_would we_would you_would implementation_would \
     in_a_real in_real real_implementation actual_implementation mock_implementation placeholder_implementation \
     stub_implementation is_a_placeholder placeholder_for is_a_stub todo_implement todo_handle_api todo_add_api todo_make_api todo_call todo_actually todo_replace replace_with_actual \
     replace_with_real in_production for_now_just for_now_we_ll_just for_now_we_just for_now_log",
);
pub(crate) static WAITS: Table = Table::new(
    "simulated-waits",
    "Words by which a comment says that it is only time that a sleep simulates.",
    "delay latency time typing thinking loading wait lag pause duration",
);
/// Parts of the confessions, to pass over the comments that have none.
const MARKS: [&str; 12] =
    ["ock", "ummy", "imulat", "ould", "roduction", "ake", "real", "mplement", "laceholder", "TODO", "just", "actual"];
/// How many statements may lie between the comment and the answer.
const REACH: usize = 10;

#[derive(Clone, Copy)]
pub(crate) struct Confession<'m> {
    pub(crate) admission: Admission,
    pub(crate) function: Node<'m>,
    /// The statement that returns, or that answers the request.
    pub(crate) answer: Node<'m>,
    /// The comment calls the answer itself made up, as "return a mock URL" does.
    pub(crate) names_answer: bool,
}

pub(crate) fn confesses(file: &FileView, comment: Span) -> bool {
    file.words.within(&CONFESSIONS, file.model.slice(comment))
}

/// What a sleep simulates may be only the wait.
pub(crate) fn is_about_waiting(file: &FileView, comment: Span) -> bool {
    file.words.within(&WAITS, file.model.slice(comment))
}

/// At most one for each function.
pub(crate) fn all<'m>(file: &FileView<'m>) -> Vec<Confession<'m>> {
    let is_marked = |&&comment: &&Span| {
        MARKS.iter().any(|mark| file.model.slice(comment).contains(mark)) && confesses(file, comment)
    };
    let comments = file.model.comments_in(file.model.root().span()).iter().filter(is_marked);
    let mut found: Vec<Confession> = comments.filter_map(|&comment| below(file, comment)).collect();
    found.sort_by_key(|confession| confession.function.id());
    found.dedup_by_key(|confession| confession.function);
    found
}

/// The statement that a comment on a line of its own stands above.
pub(crate) fn statement_below<'m>(file: &FileView<'m>, comment: Span) -> Option<Node<'m>> {
    let model = file.model;
    let mut at = comment.end;
    for later in model.comments_in(Span { start: at, end: model.text.len() as u32 }) {
        if !model.slice(Span { start: at, end: later.start }).trim().is_empty() {
            break;
        }
        at = later.end;
    }
    let rest = &model.text[at as usize..];
    let next = model.node_at(at + (rest.len() - rest.trim_start().len()) as u32);
    // A keyword such as `const` belongs to no node below the block.
    let in_block = || next.children().find(|statement| statement.span().end > at);
    let statement =
        if next.is(Kind::Block) { in_block() } else { next.lineage().find(|it| it.parent_is(Kind::Block)) }?;
    (statement.span().start >= at && !admission::trails_code(file, comment)).then_some(statement)
}

fn below<'m>(file: &FileView<'m>, comment: Span) -> Option<Confession<'m>> {
    const LARGEST_FUNCTION: u32 = 3000;
    let only_refines = || file.words.within(&REFINEMENTS, file.model.slice(comment));
    let admission = admission::among(file, [comment]).filter(|found| found.is_plain || !only_refines())?;
    let first = statement_below(file, comment).filter(|first| !first.has(Flags::TEST))?;
    if first.subtree().any(is_sleep) && is_about_waiting(file, comment) {
        return None;
    }
    let function = first.enclosing(Kind::Function).filter(|function| function.size() < LARGEST_FUNCTION)?;
    let ends = endings(file, function);
    let answer = std::iter::once(first).chain(first.later_siblings()).take(REACH).find(|it| ends.contains(it))?;
    let mut code = (first.id()..answer.id() + answer.size()).map(|id| file.model.node(id));
    let works = code.clone().any(|node| may_be_work(file, node));
    let names_answer = file.words.within(&FAKE_DATA, file.model.slice(comment));
    let is_made_up = names_answer || code.clone().any(is_random) || !code.any(|node| computes(file, node));
    (!works && is_made_up && !is_opted_in(file, answer)).then_some(Confession {
        admission,
        function,
        answer,
        names_answer,
    })
}

/// A modest implementation loops, branches or does sums on what it is given.
fn computes<'m>(file: &FileView<'m>, node: Node<'m>) -> bool {
    let is_given = |side: Node<'m>| matches!(file.locals.resolved(side).kind(), Kind::Name | Kind::Field | Kind::Index);
    let only_logs = || node.statements().into_iter().all(|step| is_log(file, step) || is_print(step));
    node.is(Kind::Loop) && !only_logs()
        || matches!(node.kind(), Kind::Comprehension | Kind::Switch | Kind::If)
        || node.op().is_arithmetic() && node.children().any(is_given) && !node.children().any(|it| it.is(Kind::Text))
}
