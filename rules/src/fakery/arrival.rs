//! The ways for a made-up value to leave that mislead nobody.

use auditscan_engine::FileView;
use auditscan_grammars::Family;

use super::SHORT_TRAIL;
use super::hop::Exit;
use super::origin::{Cause, Origin};
use crate::reading::guards::Setback;

pub(super) struct Arrival {
    pub(super) exit: Exit,
    pub(super) setback: Option<Setback>,
    pub(super) steps: usize,
    /// The value is the initial state of a screen.
    pub(super) is_state: bool,
}

impl Arrival {
    pub(super) fn is_harmless(&self, file: &FileView, origin: &Origin) -> bool {
        // Plain defaults stand in for empty results too, so that alone shows nothing.
        let is_default =
            origin.cause == Cause::Fallback && !origin.is_plain && self.setback == Some(Setback::EmptyResult);
        let is_unseen = origin.cause == Cause::Staged && !matches!(self.exit, Exit::Shown | Exit::Answered);
        is_default
            || (origin.needs_setback || is_unseen) && self.setback.is_none()
            || origin.needs_error && self.setback != Some(Setback::Error)
            || match (self.exit, origin.cause) {
                // A field that is set far from the source is a cache or a by-product more often than an output.
                (Exit::Stored, _) => self.steps > SHORT_TRAIL,
                // Only a lone figure that is called made up plainly decides by itself.
                (Exit::Compared, cause) => cause != Cause::Named || origin.is_bulk || self.steps > 2,
                (Exit::Registered, cause) => cause != Cause::Double,
                // A request's own words are real, whatever a comment says of its receiver.
                (Exit::Sent, Cause::Confessed) => origin.is_only_words,
                // A script prints what it makes of its own trial input.
                (Exit::Printed, Cause::Named) => file.family() == Family::Python,
                // A form saves its defaults as a draft.
                (Exit::Written, Cause::Unmarked) => self.is_state,
                // A zero on a screen is mostly hidden, or read as none yet.
                (Exit::Shown, Cause::Unmeasured) => true,
                _ => false,
            }
    }
}
