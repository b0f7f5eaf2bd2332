//! Step 2: the brief quotes the issue and its comments word for word, and drops nothing without a reason.

use std::sync::LazyLock;

use auditscan_engine::code;
use regex::Regex;

use super::quotes::{differ_in_language, is_quoted_from, key_words, speaks_of, unsourced, wording, wording_of};
use super::terms::{self, Criterion, Kind, Term};
use super::{Work, amendments};
use crate::vapa::catalogue::CONTRACT;
use crate::vapa::read::document::Document;
use crate::vapa::read::headings::{BOUNDARIES, LEFT_OUT, is_called};
use crate::vapa::read::issue::Issue;
use crate::vapa::review::{Review, Severity};

/// What a brief keeps of the issue, and what it says that it leaves out.
pub(super) struct Account<'b> {
    pub(super) brief: &'b Document,
    pub(super) quoted: &'b [Term<'b>],
    kept: String,
}

impl Account<'_> {
    pub(super) fn keeps(&self, item: &str) -> bool {
        self.kept.contains(&wording(item))
    }

    /// The exclusion names the item by most of its words, and says more than that.
    pub(super) fn explains_leaving_out(&self, item: &str) -> bool {
        let mut notes = self.brief.section(LEFT_OUT).map(|block| block.with_details());
        notes.any(|note| speaks_of(&note, item) && key_words(&note).difference(&key_words(item)).count() > 1)
    }
}

pub(super) fn check(work: &Work, issue: Option<&Issue>, review: &mut Review) -> Vec<Criterion> {
    let brief = &work.folder.brief;
    let pages = issue.into_iter().flat_map(Issue::pages);
    let set: Vec<Term> = pages.filter(|page| !is_from_a_tool(page)).flat_map(terms::of).collect();
    let sources = issue.map(|issue| sources(work, issue)).unwrap_or_default();
    let mut quoted = terms::of(brief);
    quoted.retain(|term| !is_own_note(term) || is_quoted_from(term.text, &sources));
    let criteria = criteria(&quoted, &set);
    let set_criteria = set.iter().filter(|term| term.kind == Kind::Criterion).count();
    if criteria.is_empty() && brief.exists() {
        let message = "The brief has no acceptance criteria, so nothing says when the work is done.".to_owned();
        let finding = review.find(&CONTRACT, Severity::P1, "criteria", message).at(&brief.path, None);
        if issue.is_some() && set_criteria == 0 {
            finding.action("Have the issue's author state them.").for_a_person();
        }
    }
    review.ask("scope", "Does the change stay within the approved scope, and clear of the non-goals?");
    let Some(issue) = issue.filter(|_| brief.exists()) else { return criteria };

    let unquoted: Vec<&Term> = quoted.iter().filter(|term| !is_quoted_from(term.text, &sources)).collect();
    let translated = unquoted.iter().map(|term| term.text).collect::<Vec<_>>().join(" ");
    let original = set.iter().map(|term| term.text).collect::<Vec<_>>().join(" ");
    let is_translated = !unquoted.is_empty()
        && differ_in_language(&translated, if set.is_empty() { &issue.body.text } else { &original });
    if is_translated {
        let question = format!(
            "The brief is in another language than the issue, so its quotes cannot be compared. It has {} criteria and \
             the issue has {set_criteria}. Is it a faithful and complete translation?",
            criteria.len()
        );
        review.ask("translation", question);
    }
    for term in unquoted.iter().filter(|_| !is_translated) {
        let message = format!(
            "The brief's {} {} is not a verbatim quote of the issue or its comments.",
            term.noun(),
            code(term.text)
        );
        review.find(&CONTRACT, Severity::P1, term.text, message).at(&brief.path, term.block.line);
    }
    // A brief that translates only its non-goals can still be seen to drop a criterion.
    let is_comparable =
        |kind: Kind| !is_translated || kind == Kind::Criterion && unquoted.iter().all(|it| it.kind != kind);
    let kept = wording_of(brief.blocks.iter().filter(|block| !block.is_under(LEFT_OUT)));
    let account = Account { brief, quoted: &quoted, kept };
    let excluded = wording_of(brief.section(LEFT_OUT));
    for term in set.iter().filter(|term| is_comparable(term.kind)) {
        let is_still_excluded = term.kind == Kind::NonGoal && excluded.contains(&wording(term.text));
        if !account.keeps(term.text) && !account.explains_leaving_out(term.text) && !is_still_excluded {
            let message = format!(
                "The issue's {} {} is dropped from the brief without a recorded reason.",
                term.noun(),
                code(term.text)
            );
            review.find(&CONTRACT, Severity::P1, term.text, message).at(&brief.path, None);
        }
    }
    for (number, comment) in (1..).zip(&issue.comments).filter(|_| is_comparable(Kind::Criterion)) {
        if !is_from_a_tool(comment) && terms::of(comment).is_empty() {
            amendments::check(number, comment, &account, review);
        }
    }
    criteria
}

/// The brief's criteria, each once. A quote that has no label is one when the issue lists it as one.
fn criteria(quoted: &[Term], set: &[Term]) -> Vec<Criterion> {
    let is_set = |term: &Term| set.iter().any(|it| it.kind == Kind::Criterion && is_same(it.text, term.text));
    let mut criteria: Vec<Criterion> = Vec::new();
    for term in quoted.iter().filter(|term| term.kind == Kind::Criterion || is_set(term)) {
        let id = term.id().unwrap_or(format!("AC{}", criteria.len() + 1));
        match criteria.iter_mut().find(|known| known.id == id || is_same(&known.text, term.text)) {
            Some(known) if term.id().is_some() => known.id = id,
            Some(_) => {}
            None => criteria.push(Criterion { id, text: term.text.to_owned(), line: term.block.line }),
        }
    }
    criteria
}

fn is_same(one: &str, other: &str) -> bool {
    wording(unsourced(one)) == wording(unsourced(other))
}

/// All that a brief may quote. A sub-issue inherits from its parent.
fn sources(work: &Work, issue: &Issue) -> String {
    let inherited = work.parent.into_iter().flat_map(|it| [it.page("decomposition.md"), it.page("issue-brief.md")]);
    let others = inherited.chain(work.folder.below("design").map(|(name, _)| work.folder.page(name)));
    issue.pages().map(|page| wording_of(&page.blocks)).chain(others.map(|page| wording_of(&page.blocks))).collect()
}

/// The brief's own words: its design and implementation constraints, and its remarks on what the issue holds.
fn is_own_note(term: &Term) -> bool {
    static REMARK: LazyLock<Regex> = LazyLock::new(|| {
        let labels = r"^(?:human decisions?|decisions?|comments?|sources?|notes?|open questions|(?:confirmed )?design|implementation|approved scope|说明|备注|评论|来源)[^:：]{0,20}[:：]";
        let absence = r"issue (?:states|lists|sets|has|gives) no|^no .*(?:stated|listed|beyond)|未(?:声明|列出|给出)";
        Regex::new(&format!("(?i){labels}|{absence}")).expect("a valid pattern")
    });
    let heading = term.block.heading();
    term.id().is_none() && REMARK.is_match(term.text)
        || is_called(heading, BOUNDARIES)
            && is_called(heading, &["design", "implementation", "technical", "设计", "实现", "技术"])
}

fn is_from_a_tool(comment: &Document) -> bool {
    comment.text.contains("<!-- vapa-")
}
