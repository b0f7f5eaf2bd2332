//! `auditscan: allow(RULE) reason` comments.

use std::sync::LazyLock;

use auditscan_grammars::{Model, Span};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::{Catalogue, Example, Finding, Principle, RuleInfo, SourceFile, Status, code};

pub(crate) static INFO: RuleInfo = RuleInfo {
    id: "bad-suppression",
    principle: Principle::Maturity,
    summary: "A suppression comment gives no reason, names no rule or hides nothing.",
    explanation: "A comment of the form `auditscan: allow(RULE) reason` hides that rule's findings on its own line, or on \
the next line of code when it stands alone. Without a reason, or with an unknown rule, it hides nothing and is a \
needs-review. One that no finding needs any more is a needs-review too, since it would hide the next real one.",
    limits: "A suppression of a rule that did not run is not judged.",
    fix: "Write why the finding is acceptable after the closing bracket, or delete the comment.",
    bad: Example::tree(&[(
        "fraud.py",
        "def blocks(score):\n    return score > 0.82  # auditscan: allow(hardcoded-prior)\n",
    )]),
    good: Example::tree(&[(
        "fraud.py",
        "def blocks(score):\n    return score > 0.82  # auditscan: allow(hardcoded-prior) fixed by the card scheme\n",
    )]),
    tables: &[],
};

static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)^[/#*!\s]*auditscan\s*:\s*allow\s*\(([\w\s,-]*)\)").expect("the pattern is valid")
});

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Directive {
    pub(crate) span: Span,
    pub(crate) rule: String,
    pub(crate) reason: String,
    /// The line of code that it speaks of.
    pub(crate) line: u32,
}

pub(crate) fn directives(model: &Model) -> Vec<Directive> {
    let mut found = Vec::new();
    // A run of comments shares its next code, which is looked for once.
    let mut next = 0;
    for &span in &model.comments {
        let text = model.slice(span);
        let Some(parts) = DIRECTIVE.captures(text) else { continue };
        let reason = text[parts[0].len()..].trim_matches(|c: char| c.is_whitespace() || "*/:-—".contains(c));
        let before =
            model.text[..span.start as usize].trim_end_matches(|c: char| c != '\n' && c.is_whitespace() || c == '{');
        let trails_code = !before.is_empty() && !before.ends_with('\n');
        if !trails_code && next < span.end {
            next = next_code(model, span);
        }
        let line = model.line_of(if trails_code { span.start } else { next });
        let rules = parts[1].split(',').map(|rule| rule.trim().to_ascii_lowercase());
        found.extend(rules.map(|rule| Directive { span, rule, reason: reason.to_owned(), line }));
    }
    found
}

/// Past further comments, and past decorators to the definition that they decorate.
fn next_code(model: &Model, comment: Span) -> u32 {
    let mut offset = comment.end;
    loop {
        let rest = &model.text[offset as usize..];
        offset += (rest.len() - rest.trim_start_matches(|c: char| c.is_whitespace() || c == '}').len()) as u32;
        let node = model.node_at(offset);
        let decorator = node.is(auditscan_grammars::Kind::Decorator).then(|| node.span());
        match model.comments_in(Span { start: offset, end: offset + 1 }).first().copied().or(decorator) {
            Some(passed) => offset = passed.end,
            None => return offset,
        }
    }
}

impl Directive {
    /// It covers a finding that spans its line, or that follows it directly as a decorator does.
    pub(crate) fn covers(&self, rule: &str, span: Span, lines: std::ops::RangeInclusive<u32>) -> bool {
        let is_between = self.span.end <= span.start && *lines.start() <= self.line;
        self.rule == rule && !self.reason.is_empty() && (lines.contains(&self.line) || is_between)
    }

    /// What is wrong with a directive that hid nothing.
    pub(crate) fn complaint(&self, file: &SourceFile, catalogue: &Catalogue, rule_ran: bool) -> Option<Finding> {
        let rule = code(&self.rule);
        let (fault, message) = if catalogue.info(&self.rule).is_none() {
            ("unknown", format!("This suppression hides nothing, because there is no rule {rule}."))
        } else if self.reason.is_empty() {
            ("no reason", format!("This suppression of {rule} gives no reason, so it is not applied."))
        } else if rule_ran {
            ("unused", format!("This suppression of {rule} is unused: the rule finds nothing on that line."))
        } else {
            return None;
        };
        Some(Finding::new(Status::NeedsReview, file.place(self.span), format!("{fault} {}", self.rule), message))
    }
}
