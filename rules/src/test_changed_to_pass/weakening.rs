//! One way in which a change lets a test fail less, before its reasons are weighed.

use auditscan_engine::Place;
use auditscan_grammars::Span;

use super::pairing::{Member, Suite};
use super::record::comment_runs;
use super::subject::Movement;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    /// Skipped, commented out, or allowed to fail.
    Silenced,
    /// Skipped only where an optional package is missing.
    OptionalSkip,
    /// A strict expected failure over unchanged assertions: honest, once it has a reason.
    Deferred,
    /// `subject_shrank`: the same change takes code out of what the test called.
    Deleted {
        subject_shrank: bool,
    },
    /// Tests make way for at least as many others, or what they exercised cannot be seen.
    Replaced,
    /// An assertion is gone, or accepts more.
    Weaker(Movement),
    NewValue,
    /// More time, or more tries.
    Patience,
    /// `is_established`: the test states the requirement, and its subject reaches the real dependency.
    /// `is_billed`: its name or place says so, too.
    StandIn {
        is_established: bool,
        is_billed: bool,
    },
    Gate,
    /// A step of CI is taken out while others stay, which is mostly tidying.
    DroppedStep,
}

pub(super) struct Weakening {
    pub(super) form: Form,
    pub(super) place: Place,
    /// The tests that it bears on, if they are known.
    pub(super) tests: Vec<String>,
    pub(super) key: String,
    /// What happened. After the name of a test, when there is one, it completes the sentence.
    pub(super) what: String,
    /// The reasons and comments that the change wrote beside it.
    pub(super) remarks: Vec<String>,
    /// Text that the commit which made it added or removed.
    pub(super) trace: String,
    /// Words by which a document about it can be recognised.
    pub(super) topic: String,
    /// More such words, by which only a document that the change cites is recognised.
    pub(super) context: String,
    /// The test already bore a marker that said it fails.
    pub(super) was_failing: bool,
}

impl Weakening {
    pub(super) fn new(form: Form, place: Place, key: impl Into<String>, what: String) -> Self {
        let topic = auditscan_engine::paths::stem(&place.path).to_owned();
        let (tests, remarks, trace) = (Vec::new(), Vec::new(), String::new());
        Self {
            form,
            place,
            tests,
            key: key.into(),
            what,
            remarks,
            trace,
            topic,
            context: String::new(),
            was_failing: false,
        }
    }

    /// A weakening at `span` of a test that is there on both sides.
    pub(super) fn of_test(form: Form, (old, new): (Member, Member), span: Span, key: String, what: String) -> Self {
        let plain = Self::new(form, new.suite.file.place(span), key, what);
        let mut remarks = new_comments(old.suite, new.suite, span);
        if new.test.span.contains(span) {
            remarks.extend(new_comments(old.suite, new.suite, new.test.span));
        }
        Self {
            tests: vec![new.test.name.clone()],
            remarks,
            trace: new.suite.slice(span).to_owned(),
            topic: format!("{} {}", plain.topic, new.test.full_name()),
            context: old.test.spoken(),
            was_failing: old.is_known_to_fail() && !new.is_known_to_fail(),
            ..plain
        }
    }
}

/// The comments that a change wrote inside a span, on its last line or just above it. Adjacent lines are joined.
pub(super) fn new_comments(before: &Suite, after: &Suite, span: Span) -> Vec<String> {
    let line_end = after.text[span.end as usize..].find('\n').map_or(after.text.len(), |at| span.end as usize + at);
    let mut start = after.text[..span.start as usize].rfind('\n').map_or(0, |at| at as u32);
    for comment in after.comments.iter().rev().filter(|comment| comment.start < span.start) {
        let gap = after.slice(Span { start: comment.end.min(start), end: start });
        if !gap.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with(['@', '#'])) {
            break;
        }
        start = comment.start.min(start);
    }
    let is_new = |comment: &&Span| !before.text.contains(after.slice(**comment).trim());
    let written =
        after.comments.iter().filter(|comment| (start..line_end as u32).contains(&comment.start)).filter(is_new);
    comment_runs(&after.text, written.copied()).into_iter().map(|run| after.slice(run).to_owned()).collect()
}
