//! Actions that do some of their work, leave what they promise to a to-do, and report success.

use auditscan_engine::vocabulary::words;
use auditscan_engine::{FileView, code};
use auditscan_grammars::{Node, Span};

use super::Overstatement;
use crate::reading::calls::{is_log, is_print};
use crate::reading::guards::is_opted_in;
use crate::reading::promise::is_effect;
use crate::reading::routes;
use crate::reading::success::{self, Success, last_ending};

/// Work that leaves the program, so that no write to its own tables does it; and the word for having done it.
const OUTWARD: [(&str, &str); 8] = [
    ("send", "sent"),
    ("deliver", "delivered"),
    ("sync", "synced"),
    ("charge", "charged"),
    ("refund", "refunded"),
    ("publish", "published"),
    ("upload", "uploaded"),
    ("deploy", "deployed"),
];
/// Words that may stand between "to do" and its verb.
const FILLERS: &str = "todo in a real app application production actually actual here you would we";
const LETTERS: [&str; 3] = ["email", "mail", "sms"];

pub(super) fn action<'m>(file: &FileView<'m>, function: Node<'m>) -> Option<Overstatement> {
    file.model.comments_in(function.span()).first()?;
    let last = last_ending(file, function)?;
    let works = |earlier: &Node| !is_log(file, *earlier) && !is_print(*earlier);
    let start = last.earlier_siblings().find(works).map_or(last.parent()?.span().start, |work| work.span().end);
    let comments = file.model.comments_in(Span { start, end: last.span().start });
    let (comment, (verb, done)) = comments.iter().find_map(|&it| Some((it, deferred(file.model.slice(it))?)))?;
    let has = |text: &str, word: &str| words(text).iter().any(|said| said == word);
    let is_claimed = last.subtree().filter_map(Node::string).any(|said| has(said, done));
    let is_promised = function.name().into_iter().chain(routes(function)).any(|name| has(name, verb));
    let acts = |word: &str| {
        function.subtree().any(|call| is_effect(file, call) && call.segments().iter().any(|it| has(it, word)))
    };
    let is_done = acts(verb) || acts("deliver") || acts("mailer");
    // A to-do for an event or a reminder is about further work.
    let objects = words(file.model.slice(comment));
    let is_announced = |object: &str| {
        let mut claims = last.subtree().filter_map(Node::string).chain(function.name());
        LETTERS.contains(&object) || object.len() > 3 && object != verb && claims.any(|said| has(said, object))
    };
    objects.iter().find(|object| is_announced(object)).filter(|_| !objects.contains(&"instead".into()))?;
    let is_overstated = success::of_statement(file, last) == Some(Success::Stated) && (is_claimed || is_promised);
    (is_overstated && !is_done && !is_opted_in(file, last)).then(|| {
        let message = format!(
            "{} reports success, but a comment leaves it to later to {verb} anything. Its reader believes that it was done.",
            code(last.text())
        );
        Overstatement { is_plain: is_claimed, ..Overstatement::below(comment, last, message) }
    })
}

/// The work that "TODO: send the mail" or "In production, you would charge the card" puts off.
fn deferred(comment: &str) -> Option<(&'static str, &'static str)> {
    let mut said = words(comment);
    // `TODO(name)`.
    if comment.contains("TODO(") && said.len() > 1 {
        said.remove(1);
    }
    let fillers = said.iter().take_while(|word| FILLERS.split(' ').any(|filler| *word == filler)).count();
    let is_put_off = said[..fillers].iter().any(|word| matches!(word.as_str(), "todo" | "production" | "would"));
    OUTWARD.into_iter().find(|(verb, _)| is_put_off && said.get(fillers).is_some_and(|word| word == verb))
}
