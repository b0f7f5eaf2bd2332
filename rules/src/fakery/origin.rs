//! Where a made-up value starts, and why it is taken for one.

use auditscan_engine::Note;
use auditscan_grammars::{Node, Span};
use serde::{Deserialize, Serialize};

use super::nesting::Nesting;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Cause {
    /// Its own name, or its file's, says so.
    Named,
    /// A test double that is built in place of the real thing.
    Double,
    Random,
    /// A comment says so.
    Confessed,
    /// A zero in place of a measurement, which matters only where something reads it.
    Unmeasured,
    /// Written-out measurements, with no word of admission.
    Unmarked,
    /// Written-out records that count only when they answer a failure.
    Fallback,
    /// Written-out rows about people and events, which count on a screen, in a response or after a failure.
    Staged,
    Stale,
    /// It is imported from a quarantine. The import is reported, so only the failures that it answers are.
    Quarantined,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub(crate) cause: Cause,
    pub(crate) key: String,
    /// A noun phrase for a message.
    pub(crate) what: String,
    /// The evidence leaves no doubt.
    pub(crate) is_plain: bool,
    /// The word that marks it, such as "sample" or "placeholder", is used of honest examples and defaults too.
    pub(super) is_ambiguous: bool,
    /// Its file's name or a heading marks it, and not its own name.
    pub(super) is_named_by_place: bool,
    /// It holds no figure, date or person, so it may be the product's own copy.
    pub(super) is_only_words: bool,
    /// It holds at most one measurement, date or person, as a real catalogue or a template may.
    pub(super) claims_little: bool,
    /// An id, a name such as `demo-1`, a phrase or a date in it may give it away.
    pub(crate) may_be_labelled: bool,
    /// It is a body of data, so that what any function makes of it is made up too.
    pub(super) is_bulk: bool,
    /// It counts only where it answers a failure.
    pub(super) needs_setback: bool,
    /// Nor does it count where it only fills an empty list.
    pub(super) needs_error: bool,
    /// It matters only in code that something uses.
    pub(crate) needs_user: bool,
}

pub(super) struct Seed<'m> {
    pub(super) node: Node<'m>,
    pub(super) origin: Origin,
    /// The path so far.
    pub(super) steps: Vec<Note>,
    pub(super) nesting: Nesting,
}

impl Origin {
    pub(super) fn new(cause: Cause, key: &str, what: String) -> Self {
        let needs_setback = matches!(cause, Cause::Fallback | Cause::Stale | Cause::Quarantined);
        Self {
            cause,
            key: key.to_owned(),
            what,
            is_plain: false,
            is_ambiguous: false,
            is_named_by_place: false,
            is_only_words: false,
            claims_little: false,
            may_be_labelled: false,
            is_bulk: false,
            needs_setback,
            needs_error: false,
            needs_user: false,
        }
    }

    /// Something besides its content calls it made up.
    pub(super) fn is_named(&self) -> bool {
        !matches!(self.cause, Cause::Fallback | Cause::Unmarked | Cause::Staged)
    }

    pub(super) fn at<'m>(self, path: &str, node: Node<'m>, shown: Span, text: &str) -> Seed<'m> {
        let place = auditscan_engine::Place::new(path, shown);
        Seed { node, origin: self, steps: vec![Note { place, text: text.to_owned() }], nesting: Nesting::default() }
    }
}
