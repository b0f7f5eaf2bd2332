//! Output-producing units, and what each carries: the omission table.

mod audience;
mod callers;
mod contract;
mod guesswork;
mod models;
mod pins;
mod producers;
mod record;
mod selection;
mod shape;
mod signs;
mod table;
pub mod words;
mod work;
mod working;

use std::sync::OnceLock;

use auditscan_grammars::Span;
use compact_str::CompactString;
use serde::{Deserialize, Serialize};

pub use audience::Reach;
pub use contract::Contract;
pub use guesswork::Guesswork;
pub(crate) use producers::{Producer, producers};
pub use producers::{is_response, is_write};
pub(crate) use shape::Field;
pub(crate) use table::tabulate;
pub use words::TABLES;
pub use work::Work;

use crate::FileId;
use crate::config::Quality;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Yes,
    No,
    Unknown,
}

impl Answer {
    pub fn name(self) -> &'static str {
        ["yes", "no", "unknown"][self as usize]
    }
}

/// What a record's yes-or-no field, such as `accepted`, can say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    #[default]
    Absent,
    /// The named field is true on every path, and nothing in the function can fail.
    AlwaysYes(CompactString),
    CanRefuse,
}

/// A public function, handler or writer that yields a record.
#[derive(Debug)]
pub struct Output {
    pub file: FileId,
    pub function: String,
    pub line: u32,
    /// From the function's name to the end of its body.
    pub span: Span,
    pub fields: Vec<CompactString>,
    /// It writes the record out, and does not only pass one on.
    pub is_built: bool,
    /// A client or a store receives it, whoever calls the function.
    pub is_sent: bool,
    /// It stores the record, and does not hand it back.
    pub is_writer: bool,
    /// Known only in a layer that declares outputs.
    pub reach: Reach,
    pub work: Work,
    /// It takes an argument.
    pub is_asked: bool,
    pub contract: Contract,
    pub verdict: Verdict,
    /// For provenance and confidence: the place where a value that carried it is taken apart without it.
    pub dropped: [Option<Dropped>; 2],
    /// Its position among the producers of its file.
    producer: usize,
    signs: signs::FileSigns,
    /// Those of its file's that are its own, with those of its types and parts.
    own_signs: OnceLock<signs::Signs>,
    answers: [Answer; 6],
    /// Carried so plainly that it sets an example: a lone `source` or `version` field does not.
    practised: [bool; 6],
}

#[derive(Debug)]
pub struct Dropped {
    /// The variable that holds the richer value.
    pub holder: CompactString,
    pub span: Span,
}

impl Output {
    /// The function's name without its type's.
    pub fn name(&self) -> &str {
        self.function.rsplit('.').next().unwrap_or_default()
    }

    /// What comes before its name: its type's, if it has one.
    pub fn owner(&self) -> &str {
        self.function.strip_suffix(self.name()).unwrap_or_default()
    }

    /// Its id in the model of its file.
    pub fn node(&self, project: &crate::Project) -> u32 {
        project.file(self.file).facts().producers[self.producer].node
    }

    /// The start of the definition, for a note that need not show all of it.
    pub fn name_span(&self) -> Span {
        Span { start: self.span.start, end: self.span.end.min(self.span.start + self.name().len() as u32) }
    }

    pub fn answer(&self, quality: Quality) -> Answer {
        self.answers[quality as usize]
    }

    pub fn practises(&self, quality: Quality) -> bool {
        self.practised[quality as usize]
    }
}
