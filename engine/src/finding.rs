//! What a rule reports.

use auditscan_grammars::Span;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Advisory,
    NeedsReview,
    Violation,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["advisory", "needs-review", "violation"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Principle {
    SourceTruth,
    Layering,
    Provenance,
    Quarantine,
    Priors,
    Maturity,
    Contracts,
    Lineage,
    Baselines,
    Spine,
}

impl Principle {
    pub const ALL: [Self; 10] = [
        Self::SourceTruth,
        Self::Layering,
        Self::Provenance,
        Self::Quarantine,
        Self::Priors,
        Self::Maturity,
        Self::Contracts,
        Self::Lineage,
        Self::Baselines,
        Self::Spine,
    ];

    pub(crate) const CITATIONS: [(&str, &str); 10] = [
        ("P1", "Source-truth layer"),
        ("P2", "One-way layering"),
        ("P3", "Confidence + provenance"),
        ("P4", "Quarantined fakery"),
        ("P5", "Injectable priors"),
        ("P6", "Maturity vocabulary"),
        ("P7", "Contracted outputs"),
        ("P8", "State-first lineage"),
        ("P9", "Golden baseline + explain-the-drift"),
        ("spine", "null-result expressibility"),
    ];

    pub fn code(self) -> &'static str {
        Self::CITATIONS[self as usize].0
    }

    pub fn citation(self) -> String {
        format!("{} — {}", self.code(), Self::CITATIONS[self as usize].1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub path: String,
    /// `None` for the file as a whole.
    pub span: Option<Span>,
}

impl Place {
    pub fn new(path: &str, span: Span) -> Self {
        Self { path: path.to_owned(), span: Some(span) }
    }

    pub fn file(path: &str) -> Self {
        Self { path: path.to_owned(), span: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub place: Place,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub status: Status,
    /// `None` for a finding about the whole run.
    pub place: Option<Place>,
    pub function: Option<String>,
    /// What tells this finding from the rule's others in the same function. Baselines depend on it, so it must not
    /// follow line numbers, formatting or the wording of the message.
    pub key: String,
    /// Text from the audited project goes through [`code`].
    pub message: String,
    /// In place of the rule's own.
    pub fix: Option<String>,
    /// In place of the rule's own.
    pub principle: Option<Principle>,
    pub notes: Vec<Note>,
    /// The notes are the steps of a path, in order.
    pub is_flow: bool,
    /// For an import against the layers, the position of the layer that it reaches.
    pub reached_layer: Option<usize>,
}

impl Finding {
    pub fn new(
        status: Status,
        place: impl Into<Option<Place>>,
        key: impl Into<String>,
        message: impl Into<String>,
    ) -> Self {
        let (place, key, message) = (place.into(), key.into(), message.into());
        Self {
            status,
            place,
            function: None,
            key,
            message,
            fix: None,
            principle: None,
            notes: Vec::new(),
            is_flow: false,
            reached_layer: None,
        }
    }

    pub fn in_function(self, function: Option<String>) -> Self {
        Self { function, ..self }
    }

    pub fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub fn principle(self, principle: Principle) -> Self {
        Self { principle: Some(principle), ..self }
    }

    pub fn reaching(self, reached_layer: Option<usize>) -> Self {
        Self { reached_layer, ..self }
    }

    pub fn note(mut self, place: Place, text: impl Into<String>) -> Self {
        self.notes.push(Note { place, text: text.into() });
        self
    }

    pub fn flow(self, steps: Vec<Note>) -> Self {
        Self { is_flow: !steps.is_empty(), notes: steps, ..self }
    }
}

/// Quotes audited text for a message: one short line in backticks, with nothing that a terminal would obey.
pub fn code(text: &str) -> String {
    const LONGEST: usize = 100;
    let line = printable(&text.split_whitespace().take(LONGEST).collect::<Vec<_>>().join(" ")).replace('`', "'");
    match line.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("`{}…`", &line[..cut]),
        None if line.is_empty() => "` `".to_owned(),
        None => format!("`{line}`"),
    }
}

/// Control characters and the marks that reorder or break a line.
pub(crate) fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line, with nothing that a terminal would obey.
pub fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

pub fn printable(text: &str) -> String {
    text.replace(is_unprintable, "\u{fffd}")
}
