//! A finding of the spec audit, before it is put into a page or a report.

use auditscan_engine::{Finding, Place, RuleInfo, Status};
use serde::{Deserialize, Serialize};

use super::checks;
use super::clauses::{Clause, Promise};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum GapKind {
    UnappliableDelta,
    Contradiction,
    #[serde(alias = "gap", alias = "behavioral-gap")]
    UncoveredBehavioral,
    #[serde(alias = "unimplemented")]
    UnimplementedPromise,
    MissingSymbol,
    StaleAnchor,
}

#[derive(Clone)]
pub(super) struct Spot {
    pub(super) place: Place,
    pub(super) line: u32,
}

impl Spot {
    pub(super) fn of_clause(promise: &Promise, clause: &Clause) -> Self {
        Self { place: promise.requirement.place(clause.line), line: clause.line.number }
    }
}

impl std::fmt::Display for Spot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.place.path, self.line)
    }
}

#[derive(Clone)]
pub(super) struct Gap {
    pub(super) kind: GapKind,
    pub(super) code: Option<Spot>,
    pub(super) spec: Option<Spot>,
    /// The position of the promise that it is about, or is nearest to.
    pub(super) promise: Option<usize>,
    pub(super) function: Option<String>,
    /// What tells it from others in its file and function, whatever their lines.
    pub(super) key: String,
    /// Gaps on one topic, such as one flag or one deleted name, take one place in a short list.
    pub(super) topic: String,
    pub(super) description: String,
    /// Orders gaps of one kind.
    pub(super) impact: u32,
    pub(super) is_proved: bool,
    pub(super) symbols: Vec<String>,
    /// Where a symbol that it calls missing was found.
    pub(super) refuted_at: Option<String>,
}

impl Gap {
    pub(super) fn new(kind: GapKind, key: impl Into<String>, description: String) -> Self {
        let (code, spec, promise, function, impact, is_proved, symbols, refuted_at) = Default::default();
        Self {
            kind,
            key: key.into(),
            topic: description.clone(),
            description,
            code,
            spec,
            promise,
            function,
            impact,
            is_proved,
            symbols,
            refuted_at,
        }
    }

    pub(super) fn spot(&self) -> Option<&Spot> {
        if self.kind == GapKind::UnimplementedPromise {
            self.spec.as_ref().or(self.code.as_ref())
        } else {
            self.code.as_ref().or(self.spec.as_ref())
        }
    }

    /// The same in every audit for as long as the gap lasts.
    pub(super) fn identity(&self) -> String {
        let path = self.spot().map_or("", |spot| &spot.place.path);
        super::terms::digest(&format!("{}|{path}|{:?}|{}", self.kind as u8, self.function, self.key))
    }

    pub(super) fn severity(&self) -> &'static str {
        match self.kind {
            _ if self.is_proved => "high",
            GapKind::UncoveredBehavioral | GapKind::StaleAnchor => "low",
            _ => "medium",
        }
    }

    pub(super) fn finding(&self) -> (&'static RuleInfo, Finding) {
        let status = if self.is_proved { Status::Violation } else { Status::NeedsReview };
        let place = self.spot().map(|spot| spot.place.clone());
        let mut finding =
            Finding::new(status, place.clone(), &self.key, &self.description).in_function(self.function.clone());
        for (spot, note) in [(&self.spec, "the spec says this"), (&self.code, "the code")] {
            if let Some(spot) = spot.as_ref().filter(|spot| Some(&spot.place) != place.as_ref()) {
                finding = finding.note(spot.place.clone(), note);
            }
        }
        let check = match self.kind {
            GapKind::UnappliableDelta => &checks::DELTA,
            GapKind::Contradiction => &checks::CONTRADICTION,
            GapKind::UncoveredBehavioral => &checks::GAP,
            GapKind::UnimplementedPromise | GapKind::MissingSymbol => &checks::PROMISE,
            GapKind::StaleAnchor => &checks::ANCHOR,
        };
        (check, finding)
    }
}
