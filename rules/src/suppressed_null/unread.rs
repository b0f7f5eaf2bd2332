//! Writes whose outcome nobody reads, and the word that they succeeded.

use auditscan_engine::vocabulary::{Table, words};
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Family, Flags, Kind, Node, Role};

use super::Suppression;
use super::policy::{is_limiter, is_tolerated, takes_telemetry};
use super::silence::{Silence, changes_by_method, is_write};
use crate::reading::calls::is_awaited;
use crate::reading::promise::{CHECKS, names_action};
use crate::reading::success::{self, Success};
use crate::reading::{Site, containers};

pub(super) static SIDE_WORK: Table = Table::new(
    "side-work",
    "Words of writes that only accompany the work, or end a session, so that their failure changes no answer.",
    "log logout log_out signout sign_out audit analytics activity activities event history notification track tracking \
     metric cache session cleanup seen revalidate",
);
pub(super) static READS: Table = Table::new(
    "reading-verbs",
    "First words of awaited calls that change nothing.",
    "get find fetch read load list json text form_data auth require verify check validate is has can confirm cookies headers",
);
/// How many statements after the write the announcement may come.
const REACH: usize = 6;

pub(super) fn write<'m>(file: &FileView<'m>, statement: Node<'m>) -> Option<Suppression> {
    let silence = silence_of(file, statement).filter(|_| !is_side_work(file, statement))?;
    let function = statement.enclosing(Kind::Function)?;
    let announcement = announcement(file, statement, silence).or_else(|| on_success(file, statement))?;
    // After other work, the announcement may well be about that, unless nobody looks at that work either.
    let is_other_work = |node: Node<'m>| {
        let is_unread = || silence_of(file, node.statement()).is_some_and(Silence::is_oversight);
        node.id() < announcement.id() && !statement.contains(node) && is_work(file, node) && !is_unread()
    };
    // Of several such writes, the first stands for all.
    let is_repeat = statement
        .earlier_siblings()
        .take(REACH)
        .any(|earlier| silence_of(file, earlier).is_some() && !is_side_work(file, earlier));
    let is_attempt = silence == Silence::Discarded
        && statement.parent().is_some_and(|block| block.parent_is(Kind::If) || block.parent_is(Kind::Catch));
    let is_excused = is_repeat
        || is_attempt
        || function.own_subtree().any(is_other_work)
        || is_about_something_else(file, statement, announcement)
        || is_tolerated(file, statement)
        || takes_telemetry(file, statement);
    (!is_excused).then(|| Suppression {
        site: Site::new(statement, statement.span().union(announcement.span())),
        key: "outcome unread".into(),
        message: format!(
            "{}. Then {} reports success, also when the write was refused.",
            silence.reason(),
            code(announcement.text())
        ),
        is_plain: silence.is_oversight()
            && (announcement.parent() == statement.parent() || !function.contains(announcement)),
        note: Some((announcement.span(), "announced here".to_owned())),
    })
}

fn silence_of<'m>(file: &FileView<'m>, statement: Node<'m>) -> Option<Silence> {
    Silence::of(file, Some(statement).filter(|it| it.parent_is(Kind::Block) && !it.has(Flags::TAIL))?)
}

fn is_side_work(file: &FileView, write: Node) -> bool {
    containers(write).take(1).chain(target(write)).any(|name| file.words.within(&SIDE_WORK, name))
}

/// The success answers a question or a sign-in, and the write only keeps the books.
fn is_about_something_else<'m>(file: &FileView<'m>, write: Node<'m>, announcement: Node<'m>) -> bool {
    let name = write.enclosing(Kind::Function).and_then(Node::name).unwrap_or_default();
    let stamps = |call: Node| {
        let first_field = call.arguments().flat_map(Node::entries).next();
        call.last_name() == "update" && first_field.is_some_and(|(key, _)| key.starts_with("last_"))
    };
    let is_about_more =
        announcement.subtree().any(|record| record.entries().count() > 2 || record.entry("user").is_some())
            || ["signed in", "logged in"].iter().any(|said| announcement.text().to_lowercase().contains(said));
    let is_verdict = announcement.is(Kind::Return)
        && announcement.first_child().is_some_and(|answer| answer.boolean().is_some())
        && (words(name).first().is_some_and(|verb| verb == "can") || file.words.starts(&CHECKS, name));
    is_about_more && write.subtree().any(stamps)
        || is_verdict
        || name == "GET"
        || is_limiter(file, write) && announcement.subtree().any(|record| record.entry("allowed").is_some())
}

/// The word of success that follows with no decision in between.
fn announcement<'m>(file: &FileView<'m>, write: Node<'m>, silence: Silence) -> Option<Node<'m>> {
    // Go tests for a failure of the transport, and closes the reply.
    let is_routine = |later: &Node| {
        let tests_error = later.child(Role::Condition).is_some_and(|test| test.text() == "err != nil");
        silence == Silence::Status && (tests_error || later.text().starts_with("defer"))
    };
    let is_straight =
        |later: &Node| matches!(later.kind(), Kind::Call | Kind::Assign | Kind::Return) || is_routine(later);
    // The code goes on after a loop of writes, a session, or a `try` whose handlers let it.
    let leaves = |node: Node| matches!(node.kind(), Kind::Return | Kind::Throw);
    let holder = write.parent().and_then(Node::parent).filter(|holder| {
        let lets_on =
            matches!(holder.kind(), Kind::Loop | Kind::Scope | Kind::Try) && !holder.own_subtree().any(leaves);
        lets_on && silence.is_oversight()
    });
    let after = write.later_siblings().chain(holder.into_iter().flat_map(Node::later_siblings));
    let is_promised = silence.is_oversight() && write.named_function().is_some_and(|it| names_action(file, it));
    after.take(REACH).take_while(is_straight).find(|&later| match success::of_statement(file, later) {
        Some(Success::Stated) => true,
        Some(Success::Silent) => is_promised,
        None => success::raises_flag(file, later),
    })
}

/// `useMutation({ mutationFn, onSuccess })`, whose second function runs whenever the first does not throw.
fn on_success<'m>(file: &FileView<'m>, write: Node<'m>) -> Option<Node<'m>> {
    let mutation = write.enclosing(Kind::Function).filter(|it| write.parent() == it.child(Role::Body))?;
    let options = mutation.parent().filter(|field| field.key() == Some("mutationFn"))?.parent()?;
    let steps = options.entry("onSuccess")?.child(Role::Body)?.statements();
    let is_last = write.later_siblings().all(|later| later.is(Kind::Return));
    steps.into_iter().find(|&step| is_last && success::of_statement(file, step) == Some(Success::Stated))
}

/// In a script, what is awaited and not known to be a read may change something; what is not awaited only tends the screen.
fn is_work(file: &FileView, call: Node) -> bool {
    let name = call.last_name();
    if file.family() != Family::Script {
        return is_write(file, call)
            || call.is(Kind::Call)
                && ["Exec", "Insert", "Add", "exec", "commit"].iter().any(|it| name.starts_with(it));
    }
    let segments = || call.segments().into_iter();
    let connects = name.ends_with("Client") || name.contains("Supabase");
    let reads = connects || file.words.starts(&READS, name) || segments().any(|part| part == "select");
    let writes =
        changes_by_method(call) || segments().any(|part| matches!(part, "insert" | "update" | "upsert" | "delete"));
    is_awaited(call) && call.role() != Role::Object && (writes || !reads)
}

/// The names, the address and the table that a write mentions on its way.
fn target(statement: Node<'_>) -> impl Iterator<Item = &str> {
    let links = std::iter::successors(statement.value().or(Some(statement)), |link| link.chain_link());
    links
        .flat_map(|link| {
            let is_addressed = link.is(Kind::Call) && !matches!(link.last_name(), "eq" | "in" | "select");
            [Some(link.last_name()), link.arguments().next().and_then(Node::string).filter(|_| is_addressed)]
        })
        .flatten()
}
