//! Writes whose outcome nobody reads, and the word that they succeeded.

use auditscan_engine::vocabulary::{Table, words};
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Family, Kind, Node, Role};

use super::Suppression;
use super::policy::{is_limiter, is_tolerated, takes_telemetry};
use crate::reading::calls::{is_awaited, is_notice};
use crate::reading::promise::{CHECKS, EFFECTS, first_effect};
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Silence {
    Fetch,
    Supabase,
    Swallowed,
    Discarded,
}

pub(super) fn write<'m>(file: &FileView<'m>, statement: Node<'m>) -> Option<Suppression> {
    let silence = silence(file, Some(statement).filter(|it| it.parent_is(Kind::Block))?)?;
    let function = statement.enclosing(Kind::Function)?;
    let is_straight = |later: &Node| matches!(later.kind(), Kind::Call | Kind::Assign | Kind::Return);
    let announcement = statement.later_siblings().take(REACH).take_while(is_straight).find(|&later| {
        success::of_statement(file, later) == Some(Success::Stated) || success::raises_flag(file, later)
    })?;
    // After other work, the announcement may well be about that.
    let is_other_work =
        |node: Node<'m>| node.id() < announcement.id() && !statement.contains(node) && is_work(file, node);
    let is_side_work =
        containers(statement).take(1).chain(target(statement)).any(|it| file.words.within(&SIDE_WORK, it));
    // `last_login_at` and its like keep the books of work that was done elsewhere.
    let stamps =
        |call: Node| call.arguments().flat_map(Node::entries).next().is_some_and(|(key, _)| key.starts_with("last_"));
    let is_about_more =
        announcement.subtree().any(|record| record.entries().count() > 2 || record.entry("user").is_some())
            || ["signed in", "logged in"].iter().any(|said| announcement.text().to_lowercase().contains(said));
    let is_side_work =
        is_side_work || is_about_more && statement.subtree().any(|call| call.last_name() == "update" && stamps(call));
    let is_vague = announcement.first_child().is_some_and(|answer| answer.boolean().is_some())
        && announcement.is(Kind::Return)
        && function.name().is_some_and(|name| {
            words(name).first().is_some_and(|verb| verb == "can") || file.words.starts(&CHECKS, name)
        });
    let is_attempt = statement.parent().is_some_and(|block| {
        block.parent().is_some_and(|test| test.is(Kind::If) || test.is(Kind::Catch)) && silence == Silence::Discarded
    });
    if function.own_subtree().any(is_other_work)
        || is_side_work
        || is_vague
        // Whoever reads something is told of the reading, and not of a counter that it moved.
        || function.name() == Some("GET")
        || is_limiter(file, statement) && announcement.subtree().any(|record| record.entry("allowed").is_some())
        || is_attempt
        || is_tolerated(file, statement)
        || takes_telemetry(file, statement)
    {
        return None;
    }
    let why = match silence {
        Silence::Fetch => "`fetch` does not throw on an error status, and its reply is never read",
        Silence::Supabase => "Supabase returns a failed write's error, which is never read",
        Silence::Swallowed => "The error of this call is swallowed",
        Silence::Discarded => "The error of this call is discarded",
    };
    Some(Suppression {
        site: Site::new(statement, statement.span().union(announcement.span())),
        key: "outcome unread".into(),
        message: format!("{why}. Then {} reports success, also when the write was refused.", code(announcement.text())),
        is_plain: matches!(silence, Silence::Fetch | Silence::Supabase),
        note: Some((announcement.span(), "announced here".to_owned())),
    })
}

/// Why a failure of this statement goes unnoticed.
fn silence<'m>(file: &FileView<'m>, statement: Node<'m>) -> Option<Silence> {
    match (file.family(), statement.kind()) {
        (Family::Go, Kind::Assign) => {
            let is_blank = statement.children_as(Role::Target).all(|target| target.text() == "_");
            (is_blank && is_write(file, statement.value()?)).then_some(Silence::Discarded)
        }
        (Family::Script, Kind::Call) if is_awaited(statement) => match statement.last_name() {
            "catch" => {
                let handler = statement.arguments().next().filter(|handler| handler.is(Kind::Function))?;
                let is_mute = first_effect(file, handler).is_none()
                    && !handler
                        .subtree()
                        .any(|part| matches!(part.kind(), Kind::Throw | Kind::Assign) || is_notice(file, part));
                (is_mute && is_write(file, statement.receiver()?)).then_some(Silence::Swallowed)
            }
            "fetch" if statement.receiver().is_none() && is_global(file, statement) => {
                changes_by_method(statement).then_some(Silence::Fetch)
            }
            _ => {
                let segments = statement.segments();
                let is_supabase = segments.iter().any(|part| part.to_lowercase().contains("supabase"))
                    || file.model.imports.iter().any(|import| import.module.contains("supabase"));
                let is_read = segments.iter().any(|part| matches!(*part, "throwOnError" | "then" | "catch"));
                (is_supabase && !is_read && changes_table(statement)).then_some(Silence::Supabase)
            }
        },
        _ => None,
    }
}

fn is_global<'m>(file: &FileView<'m>, call: Node<'m>) -> bool {
    file.locals.bindings(call.chain_root()).is_empty()
        && file.model.imports.iter().all(|import| import.local != "fetch")
}

/// In a script, what is awaited and not known to be a read may change something; what is not awaited only tends the screen.
fn is_work(file: &FileView, call: Node) -> bool {
    let name = call.last_name();
    if file.family() == Family::Go {
        return is_write(file, call)
            || call.is(Kind::Call) && ["Exec", "Insert", "Add"].iter().any(|verb| name.starts_with(verb));
    }
    let segments = || call.segments().into_iter();
    let connects = name.ends_with("Client") || name.contains("Supabase");
    let reads = connects || file.words.starts(&READS, name) || segments().any(|part| part == "select");
    let writes =
        changes_by_method(call) || segments().any(|part| matches!(part, "insert" | "update" | "upsert" | "delete"));
    is_awaited(call) && call.role() != Role::Object && (writes || !reads)
}

fn is_write(file: &FileView, call: Node) -> bool {
    let is_setter = file.family() == Family::Go && call.last_name().starts_with("Set") && call.segments().len() > 2;
    call.is(Kind::Call)
        && (is_setter
            || file.words.starts(&EFFECTS, call.last_name())
            || changes_by_method(call)
            || changes_table(call))
}

fn changes_by_method(call: Node) -> bool {
    let method = call.arguments().find_map(|options| options.entry("method")?.constant_string());
    method.is_some_and(|method| ["post", "put", "patch", "delete"].iter().any(|it| method.eq_ignore_ascii_case(it)))
}

fn changes_table(call: Node) -> bool {
    call.segments().windows(2).any(|pair| matches!(pair, ["from", "insert" | "update" | "upsert" | "delete"]))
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
