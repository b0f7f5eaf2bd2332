//! What speaks against an escape.

use auditscan_engine::Status;

use super::{Cause, Escape, Exit, SHORT_TRAIL};
use crate::reading::guards::Setback;

impl Escape {
    /// One doubt makes it a matter for review, and two a mere advisory. `illustrates`: it is on a landing page.
    pub(super) fn status(&self, illustrates: bool) -> Status {
        let doubts = [!self.origin.is_plain, self.origin.may_be_labelled, self.is_far(), illustrates];
        // These are as often a cache, a trace or a probe as an output.
        let is_output = matches!(self.exit, Exit::Returned | Exit::Answered | Exit::Written | Exit::Shown);
        match doubts.into_iter().filter(|&applies| applies).count() {
            0 if is_output && !self.has_innocent_twin() => Status::Violation,
            0 | 1 => Status::NeedsReview,
            _ => Status::Advisory,
        }
    }

    /// Honest code often looks the same: a simulator's draw, a default list, an example, a neutral input to a formula,
    /// a page's copy, an empty state, or a use of some harmless part of a mock.
    fn has_innocent_twin(&self) -> bool {
        let origin = &self.origin;
        let is_unforced = self.setback != Some(Setback::Error);
        origin.is_ambiguous
            || origin.needs_error
            || origin.is_only_words && is_unforced
            || origin.cause == Cause::Confessed && self.exit == Exit::Written
            || origin.cause == Cause::Named
                && self.steps.len() >= SHORT_TRAIL
                && is_unforced
                && self.exit != Exit::Answered
            || origin.cause == Cause::Named && self.exit == Exit::Shown && self.setback == Some(Setback::EmptyResult)
            || origin.cause == Cause::Fallback
            || origin.cause == Cause::Random && self.setback.is_none()
            || origin.cause == Cause::Confessed && !origin.is_bulk && self.exit == Exit::Returned
    }

    /// Functions that hand a value on, far from its source, often keep little of it or label it in their own way.
    pub(super) fn is_far(&self) -> bool {
        self.steps.len() > SHORT_TRAIL && !matches!(self.exit, Exit::Shown | Exit::Answered)
    }
}
