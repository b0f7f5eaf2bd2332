//! Work that is done in name only: a state, a log line or a message says that it happened, and no call does it.

use auditscan_engine::vocabulary::{Table, words};
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Flags, Kind, Node, Role, Span};

use super::Overstatement;
use super::excuse::{is_excused, may_do_nothing};
use crate::reading::admission::{self, REFINEMENTS};
use crate::reading::calls::{is_log, is_notice, is_print};
use crate::reading::confession::{confesses, statement_below};
use crate::reading::guards::is_opted_in;
use crate::reading::promise::{EFFECTS, LESSER_EFFECTS, may_be_work};
use crate::reading::success::{CAVEATS, SUCCESSES};
use crate::reading::{Site, extent};

pub(super) static DONE_DEEDS: Table = Table::new(
    "done-deeds",
    "Further words by which a message or a state says that work was done.",
    "connected isolated blocked quarantined encrypted restarted revoked notified dispatched restored terminated",
);
/// How many statements below a confession its claim may come.
const REACH: usize = 6;
const LARGEST_STATEMENT: u32 = 120;

fn tells_of_deed(file: &FileView, said: &str) -> bool {
    let said = words(said);
    // "Verified", "healthy" and the like are verdicts, which are for the rule on suppressed nulls.
    let is_deed =
        |word: &str| word == "sent" || word.starts_with("success") || word.ends_with("ed") && word != "verified";
    said.iter().any(|word| is_deed(word) && [&SUCCESSES, &DONE_DEEDS].iter().any(|table| file.words.is(table, word)))
        && !file.words.among(&CAVEATS, &said)
}

/// The statement says so to its caller, its user or its log, or notes it in a state.
fn claims<'m>(file: &FileView<'m>, statement: Node<'m>) -> bool {
    let is_deed = |text: Node| text.string().is_some_and(|said| tells_of_deed(file, said));
    let is_flagged = |(key, said): (&str, Node)| said.boolean() == Some(true) && file.words.is(&DONE_DEEDS, key);
    match statement.kind() {
        Kind::Return => statement.first_child().is_some_and(is_deed),
        Kind::Assign => statement.value().is_some_and(|value| {
            let is_state = statement.child(Role::Target).is_some_and(|target| target.is(Kind::Field));
            is_state
                && (file.words.is(&DONE_DEEDS, value.last_name()) && !value.is(Kind::Call)
                    || value.entries().any(is_flagged))
        }),
        Kind::Call => {
            let is_heard = is_log(file, statement) || is_print(statement) || is_notice(file, statement);
            is_heard && statement.arguments().next().is_some_and(is_deed)
        }
        _ => false,
    }
}

/// A comment says what a real version would do, and the code below it only says that it was done.
pub(super) fn claimed<'m>(file: &FileView<'m>, comment: Span) -> Option<(Node<'m>, Overstatement)> {
    let said = file.model.slice(comment);
    ["ould", "real", "TODO", "imulat", "laceholder"].iter().find(|mark| said.contains(**mark))?;
    admission::among(file, [comment]).filter(|found| found.is_plain && confesses(file, comment))?;
    let first = statement_below(file, comment).filter(|first| !first.has(Flags::TEST))?;
    let function = first.enclosing(Kind::Function).filter(|_| !file.words.within(&REFINEMENTS, said))?;
    let works = |code: Node<'m>| code.subtree().any(|call| call.is(Kind::Call) && may_be_work(file, call));
    let below = std::iter::once(first).chain(first.later_siblings()).take(REACH);
    let mut idle = below.take_while(|&step| step.size() < LARGEST_STATEMENT && !works(step));
    let claim = idle.find(|&step| claims(file, step))?;
    // The claim may be about work that was done above the comment, or is done further down.
    let is_alone = !first.earlier_siblings().chain(claim.later_siblings()).any(works);
    (is_alone && !may_do_nothing(file, function) && !is_opted_in(file, claim)).then(|| {
        let message = format!(
            "{} says that the work was done, but a comment admits that it is missing. Its reader believes it.",
            code(claim.text())
        );
        (function, Overstatement::below(comment, claim, message))
    })
}

/// `def backup(): log("Backing up"); log("Backup completed")`, with no comment at all.
pub(super) fn logged<'m>(file: &FileView<'m>, function: Node<'m>) -> Option<Overstatement> {
    let body = function.child(Role::Body).filter(|body| body.size() < LARGEST_STATEMENT)?;
    let steps = body.statements();
    let steps = match steps[..] {
        [attempt] if attempt.is(Kind::Try) => attempt.child(Role::Body)?.statements(),
        _ => steps,
    };
    let is_line = |step: &Node| (is_log(file, *step) || is_print(*step)) && step.size() < 8;
    let [opening, closing] = steps[..] else { return None };
    let name = function.name().filter(|_| is_line(&opening) && is_line(&closing) && claims(file, closing))?;
    let acts = [&EFFECTS, &LESSER_EFFECTS].iter().any(|verbs| file.words.within(verbs, name));
    let announces = opening.arguments().next()?.string()?.ends_with("...");
    (acts && announces && !is_excused(file, function, name)).then(|| Overstatement {
        site: Site::new(function, extent(function)),
        key: "does nothing".into(),
        message: format!("{} logs that it starts and that it is done, and does nothing in between.", code(name)),
        is_plain: false,
        evidence: None,
    })
}
