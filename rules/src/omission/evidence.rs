//! What following a result shows: where it goes, and what it lacks when it gets there.

use auditscan_engine::{Note, Status};

use super::journey::{Delivery, Exit};

/// What a finding can say of a result, beyond that it lacks a quality.
#[derive(Default)]
pub(crate) struct Evidence {
    /// How it leaves the program, where that could be followed.
    pub(super) exit: Option<Exit>,
    pub(super) steps: Vec<Note>,
    /// For lineage: the inputs that it does not record.
    pub(crate) lost: Vec<String>,
    /// For lineage: a model gives it, and nothing says which.
    pub(crate) hides_model: bool,
    /// For a contract: it is served under a version.
    pub(crate) is_versioned: bool,
    /// Something on its way names a version.
    pub(super) is_stamped: bool,
    /// Its route checks it against a model.
    pub(crate) is_checked: bool,
}

/// What its layer says of an omission before its result is followed.
#[derive(Clone, Copy)]
pub(super) struct Footing {
    pub(super) status: Status,
    /// Its status if nothing more can be told of where it goes.
    pub(super) least: Status,
}

impl Footing {
    pub(super) const PLAIN: Self = Self { status: Status::Violation, least: Status::Violation };
}

impl Evidence {
    pub(super) fn of(delivery: Option<&Delivery>) -> Self {
        let steps = delivery.map(|it| it.steps.clone()).unwrap_or_default();
        Self { exit: delivery.map(|it| it.exit), steps, ..Self::default() }
    }

    /// Where each result is meant to carry a version, that of a route is no substitute.
    pub(super) fn without_route_version(self) -> Self {
        Self { is_versioned: false, ..self }
    }

    pub(super) fn has_left(&self) -> bool {
        matches!(self.exit, Some(Exit::Sent | Exit::Stored))
    }

    /// What happens to it, as the start of a sentence.
    pub(crate) fn fate(&self) -> Option<&'static str> {
        match self.exit {
            Some(Exit::Sent) => Some("It is sent to a client"),
            Some(Exit::Stored) => Some("It is written out"),
            Some(Exit::Shown) => Some("It is shown"),
            None => (!self.steps.is_empty()).then_some("Another layer takes it"),
        }
    }
}
