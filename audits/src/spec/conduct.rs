//! What kind of thing a branch does, whatever the specs say.

use auditscan_engine::FileView;
use auditscan_engine::outputs::is_response;
use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Kind, Node, Role};
use auditscan_rules::{is_log, is_print, is_sleep};
use serde::{Deserialize, Serialize};

use super::status::Ending;

const ERROR_NAMES: [&str; 6] = ["e", "err", "error", "exc", "ex", "cause"];

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Conduct {
    Logs,
    /// It only writes to JavaScript's console, which is a log in a server and the output of a command-line program.
    Console,
    Retries,
    PassesErrorUp,
    /// It only skips missing input, or says that it cannot happen.
    Guards,
    /// It is a `try`, whose handlers are the decisions.
    Attempts,
    /// It only picks a plural ending, or nothing in place of a missing value.
    Tidies,
    Refuses,
    Prints,
    Other,
}

pub(super) fn is_console(statement: Node) -> bool {
    statement.is(Kind::Call) && statement.segments().first() == Some(&"console")
}

/// `speaks` says that the body holds a message.
pub(super) fn conduct<'m>(
    file: &FileView<'m>,
    branch: Node<'m>,
    body: Node<'m>,
    speaks: bool,
    ending: Option<Ending>,
) -> Conduct {
    let is_handler = branch.is(Kind::Catch)
        || branch
            .child(Role::Condition)
            .is_some_and(|test| test.text().contains("err != nil") || test.text().contains("Err("));
    let statements = body.statements();
    let working: Vec<Node> = statements.iter().copied().filter(|&statement| !is_log(file, statement)).collect();
    let responds = |statement: Node| statement.subtree().any(|part| part.is(Kind::Call) && is_response(file, part));
    let consoles = statements.iter().any(|&statement| is_console(statement));
    match (branch.kind(), working.as_slice()) {
        (Kind::Try, _) if branch.role() != Role::Else => Conduct::Attempts,
        (Kind::Propagate, _) => Conduct::PassesErrorUp,
        (Kind::Ternary, _) if is_tidying(branch) => Conduct::Tidies,
        (Kind::Ternary, _) => Conduct::Other,
        _ if ending.is_some_and(Ending::is_failure) => Conduct::Refuses,
        (_, []) if consoles => Conduct::Console,
        (_, []) if !statements.is_empty() => Conduct::Logs,
        (_, &[only]) if is_impossible(only) => Conduct::Guards,
        (_, &[only]) if hands_error_on(only) && (is_handler || !speaks) => Conduct::PassesErrorUp,
        (_, all) if all.iter().any(|&statement| fails(statement) || speaks && responds(statement)) => Conduct::Refuses,
        (_, all)
            if !all.is_empty()
                && all.iter().all(is_again)
                && (is_handler || all.iter().any(|step| !step.is(Kind::Jump))) =>
        {
            Conduct::Retries
        }
        (_, all) if all.iter().any(|&statement| is_print(statement)) => Conduct::Prints,
        _ if consoles && speaks => Conduct::Prints,
        (Kind::If, &[only]) if is_empty_exit(only) && tests_presence(branch) => Conduct::Guards,
        _ => Conduct::Other,
    }
}

fn fails(statement: Node) -> bool {
    let builds_error = |part: Node| {
        part.is(Kind::Call)
            && (matches!(part.last_name(), "Err" | "Errorf" | "bail" | "panic")
                || part.segments().as_slice() == ["errors", "New"])
    };
    statement.is(Kind::Throw) || !statement.is(Kind::Assign) && statement.own_subtree().any(builds_error)
}

fn hands_error_on(statement: Node) -> bool {
    let is_error = |part: Node| match part.kind() {
        Kind::Name => ERROR_NAMES.contains(&part.text()),
        // Rust names a value inside its format string.
        Kind::Text => part
            .text()
            .split('{')
            .skip(1)
            .filter_map(|hole| hole.split([':', '}']).next())
            .any(|name| ERROR_NAMES.contains(&name)),
        _ => false,
    };
    let returns_error =
        statement.is(Kind::Return) && statement.children().last().is_some_and(|last| last.text() == "err");
    (fails(statement) || returns_error) && (statement.size() == 1 || statement.subtree().any(is_error))
}

fn is_again(statement: &Node) -> bool {
    statement.subtree().any(is_sleep)
        || statement.text().trim_end_matches(';') == "continue"
        || words(statement.text()).iter().any(|word| matches!(word.as_str(), "retry" | "retries" | "backoff"))
}

fn is_empty(value: Node) -> bool {
    value.is(Kind::Null) || matches!(value.text(), "[]" | "{}" | "''" | "\"\"" | "undefined")
}

fn is_empty_exit(statement: Node) -> bool {
    statement.is(Kind::Jump) || statement.is(Kind::Return) && statement.children().all(is_empty)
}

fn tests_presence(branch: Node) -> bool {
    let decides = |part: Node| match part.kind() {
        Kind::Text => part.parent().is_none_or(|test| !test.text().starts_with("typeof")),
        Kind::Call => !matches!(part.last_name(), "isinstance" | "isArray" | "is_none" | "is_empty"),
        _ => part.op().is_ordering(),
    };
    !branch.children_as(Role::Condition).flat_map(Node::subtree).any(decides)
}

fn is_tidying(choice: Node) -> bool {
    let arms = || choice.children().filter(|arm| arm.role() != Role::Condition);
    let is_plural = arms().all(|arm| matches!(arm.constant_string(), Some("" | "s" | "es" | "y" | "ies")));
    let describes_error = choice.child(Role::Condition).is_some_and(|test| test.text().ends_with("instanceof Error"));
    is_plural || describes_error || tests_presence(choice) && arms().any(is_empty)
}

fn is_impossible(statement: Node) -> bool {
    ["nreachable", "nvariant", "should never", "assertNever"].iter().any(|sign| statement.text().contains(sign))
}
