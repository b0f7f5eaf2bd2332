//! What the checks produce: findings, questions for a reader, and the trace of each criterion.

use std::fmt;

use auditscan_engine::RuleInfo;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum Verdict {
    ReadyForPr,
    ReadyToIntegrate,
    NeedsRevision,
    BlockedForHumanDecision,
}

impl Verdict {
    pub(crate) fn is_ready(self) -> bool {
        matches!(self, Self::ReadyForPr | Self::ReadyToIntegrate)
    }

    /// `None` also for the template's line, which names all four.
    pub(crate) fn named_in(text: &str) -> Option<Self> {
        let all = [Self::ReadyForPr, Self::ReadyToIntegrate, Self::NeedsRevision, Self::BlockedForHumanDecision];
        let mut named = all.into_iter().filter(|verdict| text.contains(&verdict.to_string()));
        named.next().filter(|_| named.next().is_none())
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .pad(["READY_FOR_PR", "READY_TO_INTEGRATE", "NEEDS_REVISION", "BLOCKED_FOR_HUMAN_DECISION"][*self as usize])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) enum Severity {
    P0,
    P1,
    P2,
    P3,
}

pub(crate) struct Finding {
    pub(crate) check: &'static RuleInfo,
    pub(crate) severity: Severity,
    /// What it is about. With the check it tells one finding from another, across revisions.
    pub(crate) subject: String,
    pub(crate) message: String,
    pub(crate) action: String,
    pub(crate) path: Option<String>,
    pub(crate) line: Option<u32>,
    /// No revision can mend it.
    pub(crate) needs_person: bool,
    /// Who accepted the risk, and why.
    pub(crate) accepted: Option<String>,
}

impl Finding {
    pub(crate) fn id(&self) -> String {
        format!("{}:{}", self.check.id, self.subject)
    }

    pub(crate) fn blocks(&self) -> bool {
        self.severity <= Severity::P1 && self.accepted.is_none()
    }

    pub(crate) fn at(&mut self, path: &str, line: impl Into<Option<u32>>) -> &mut Self {
        (self.path, self.line) = (Some(path.to_owned()), line.into());
        self
    }

    pub(crate) fn action(&mut self, action: &str) -> &mut Self {
        action.clone_into(&mut self.action);
        self
    }

    pub(crate) fn for_a_person(&mut self) -> &mut Self {
        self.needs_person = true;
        self
    }
}

/// Something that no file can settle. "Yes" is always the good answer.
#[derive(Serialize)]
pub(crate) struct Question {
    pub(crate) id: String,
    pub(crate) question: String,
    pub(crate) answer: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Standing {
    Pass,
    Partial,
    Fail,
    Unverified,
}

impl fmt::Display for Standing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(["pass", "partial", "fail", "unverified"][*self as usize])
    }
}

#[derive(Serialize)]
pub(crate) struct Trace {
    pub(crate) id: String,
    pub(crate) criterion: String,
    pub(crate) status: Standing,
    pub(crate) implementation: Vec<String>,
    pub(crate) evidence: Vec<String>,
    /// Why it is not simply a pass.
    pub(crate) reason: Option<String>,
}

/// The four lines of the report's section on the interface.
#[derive(Default)]
pub(crate) struct UiSummary {
    pub(crate) rendered: Vec<String>,
    pub(crate) missing: Vec<String>,
    pub(crate) reference: String,
    pub(crate) keyboard: String,
}

#[derive(Default)]
pub(crate) struct Review {
    pub(crate) findings: Vec<Finding>,
    pub(crate) questions: Vec<Question>,
    /// Things to look at that ask for no answer.
    pub(crate) notes: Vec<String>,
    pub(crate) traces: Vec<Trace>,
    pub(crate) in_scope: Vec<String>,
    /// Each command of the test report, and what its capture shows.
    pub(crate) commands: Vec<(String, &'static str)>,
    pub(crate) ui: Option<UiSummary>,
    /// The values found, so that no message repeats one.
    pub(crate) secrets: Vec<String>,
}

impl Review {
    pub(crate) fn find(
        &mut self,
        check: &'static RuleInfo,
        severity: Severity,
        subject: &str,
        message: String,
    ) -> &mut Finding {
        self.findings.push(Finding {
            check,
            severity,
            subject: subject.to_owned(),
            message,
            action: check.fix.to_owned(),
            path: None,
            line: None,
            needs_person: false,
            accepted: None,
        });
        self.findings.last_mut().expect("one was just added")
    }

    pub(crate) fn ask(&mut self, id: &str, question: impl Into<String>) {
        self.questions.push(Question { id: id.to_owned(), question: question.into(), answer: None });
    }
}
