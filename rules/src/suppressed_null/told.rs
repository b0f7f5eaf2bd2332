//! Signs that a success after a failure still lets its reader tell the two apart.

use auditscan_engine::FileView;
use auditscan_engine::outputs::words::VERDICT;
use auditscan_grammars::{Family, Kind, Node};

use crate::reading::calls::{is_log, is_notice, is_print};
use crate::reading::promise::promises_check;
use crate::reading::success::{self, SUCCESSES, Success, endings};

/// `branch` holds the statements that answer the failure, and `success` is the last of them that counts.
pub(super) fn is_told<'m>(file: &FileView<'m>, branch: &[Node<'m>], success: Node<'m>) -> bool {
    let warns = |other: &Node<'m>| {
        is_notice(file, *other)
            && (matches!(other.last_name(), "warn" | "warning" | "error") || success::has_caveat(file, *other))
    };
    // "Saved (on this device)".
    let has_aside = |part: Node| part.constant_string().is_some_and(|text| text.ends_with(')') && text.contains(" ("));
    // A command prints for its user, where a script's `print` is mostly its log.
    let prints_failure = || {
        matches!(file.family(), Family::Go | Family::Rust)
            && !success.named_function().is_some_and(|function| promises_check(file, function))
            && success.first_child().is_some_and(|answer| answer.boolean().is_some())
            && branch.iter().any(|&statement| is_print(statement) && !is_log(file, statement))
    };
    // Chinese, Japanese and Korean for "failed". These scripts do not set words apart.
    let says_failed =
        |part: Node| part.is(Kind::Text) && ["失败", "失敗", "실패"].iter().any(|it| part.text().contains(it));
    // A returned aside in English says what it means, and the caveat words judge that.
    let is_aside = |part: Node| has_aside(part) && (is_notice(file, success) || !part.text().is_ascii());
    // `{ success: true, data: { valid: false } }` only says that the question could be put.
    let refuses = |(key, said): (&str, Node)| {
        said.boolean() == Some(false)
            && (file.words.ends(&VERDICT, key) || matches!(key, "authenticated" | "connected" | "persisted"))
    };
    success.subtree().any(|part| is_aside(part) || says_failed(part) || part.entries().any(refuses))
        || prints_failure()
        || success::says_needless(success)
        || if is_notice(file, success) {
            branch.iter().any(warns) || announces_less(file, success)
        } else {
            has_own_mark(file, success)
        }
}

/// It has a fixed field, such as `channel: "log"`, that none of the function's other successes has.
fn has_own_mark<'m>(file: &FileView<'m>, success: Node<'m>) -> bool {
    const LARGEST_FUNCTION: u32 = 3000;
    let Some(function) = success.enclosing(Kind::Function).filter(|it| it.size() < LARGEST_FUNCTION) else {
        return false;
    };
    let is_success = |&ending: &Node<'m>| {
        let is_earned = ending != success && !ending.lineage().any(|link| link.is(Kind::Catch));
        is_earned && success::of_statement(file, ending) == Some(Success::Stated)
    };
    let others: Vec<Node> = endings(file, function).into_iter().filter(is_success).collect();
    let is_mark = |(key, value): (&str, Node)| {
        let is_fixed = value.boolean().is_some() || value.constant_string().is_some_and(|it| !it.is_empty());
        let is_usual = ["success", "ok", "status", "message"].contains(&key.to_lowercase().as_str())
            || key.to_lowercase().ends_with("id")
            || value.boolean() == Some(true) && [&VERDICT, &SUCCESSES].iter().any(|table| file.words.ends(table, key));
        let differs = |other: &Node| {
            let theirs = other.subtree().find_map(|record| record.entry(key));
            // `synced: false` marks the failure where a success gives the outcome.
            let is_outcome =
                |theirs: Node| value.boolean() == Some(false) && file.words.is(&VERDICT, theirs.last_name());
            let is_other = |theirs: Node| theirs.size() == 1 && !theirs.is(Kind::Name) && theirs.text() != value.text();
            theirs.is_none_or(|theirs| is_other(theirs) || is_outcome(theirs))
        };
        is_fixed && !is_usual && others.iter().all(differs)
    };
    !others.is_empty() && success.subtree().flat_map(Node::entries).any(is_mark)
}

/// The attempt has a notice of its own, and the failure gets a shorter one for the part that did work.
fn announces_less<'m>(file: &FileView<'m>, notice: Node<'m>) -> bool {
    let attempt = notice.ancestors().find(|holder| holder.is(Kind::Try) || holder.last_name() == "catch");
    let text = |call: Node<'m>| call.arguments().next().map(Node::text);
    let follows_work = |attempt: Node<'m>| {
        let mut holders =
            attempt.ancestors().take_while(|holder| holder.name().is_none() || !holder.is(Kind::Function));
        holders.any(|holder| holder.is(Kind::Try)) || attempt.lineage().any(|link| link.key() == Some("onSuccess"))
    };
    attempt.filter(|&attempt| follows_work(attempt)).is_some_and(|attempt| {
        attempt.subtree().any(|other| other.id() < notice.id() && is_notice(file, other) && text(other) != text(notice))
    })
}
