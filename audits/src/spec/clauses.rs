//! The checkable parts of a requirement: its quoted messages, names, numbers and statuses, line by line.

use std::sync::LazyLock;

use auditscan_engine::vocabulary::words;
use regex::Regex;

use super::openspec::outline::Line;
use super::openspec::{Requirement, Spec};
use super::status::{self, Ending};
use super::terms::{Term, digest, terms, wording};

static MARKED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"`([^`]+)`|"([^"]+)"|“([^”]+)”"#).expect("the pattern is valid"));
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<[^<>]*>|\[[^\[\]]*\]|\$?\{[^{}]*\}|\\n|\b[NXYM]\b").expect("the pattern is valid"));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|[\s(`$><=≥≤])(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?)(?:[^\d.\-/]|\.(?:\s|$)|-[a-z]|$)")
        .expect("the pattern is valid")
});

/// Where a requirement says one of these, it describes a gap that is known, so code that has the gap agrees with it.
const KNOWN_GAP: [&str; 11] = [
    "fallback",
    "falls back to",
    "fall back to",
    "reserved",
    "todo",
    "to be implemented",
    "planned",
    "deprecated",
    "currently only",
    "for now",
    "not yet implemented",
];
const DENIALS: [&str; 16] = [
    "not", "no", "never", "without", "removed", "remove", "removes", "legacy", "obsolete", "old", "former", "instead",
    "avoid", "gone", "neither", "nor",
];

/// A requirement, read for comparison with code.
pub(super) struct Promise<'s> {
    pub(super) spec: &'s Spec,
    pub(super) requirement: &'s Requirement,
    pub(super) clauses: Vec<Clause<'s>>,
    pub(super) admits_gap: bool,
    pub(super) digest: String,
}

pub(super) struct Clause<'s> {
    pub(super) line: &'s Line,
    /// Which scenario it is in; zero for the requirement's own statement.
    pub(super) part: usize,
    /// It says what happens, not under which conditions.
    pub(super) is_outcome: bool,
    pub(super) terms: Vec<Term>,
    pub(super) marked: Vec<Marked<'s>>,
    pub(super) numbers: Vec<f64>,
    pub(super) ending: Option<Ending>,
}

/// Text in quotes or back-ticks, or a line of sample output.
pub(super) struct Marked<'s> {
    pub(super) text: &'s str,
    pub(super) is_code: bool,
    pub(super) wording: Vec<Term>,
}

pub(super) fn promises(specs: &[Spec]) -> Vec<Promise<'_>> {
    specs
        .iter()
        .flat_map(|spec| spec.requirements.iter().map(move |requirement| Promise::read(spec, requirement)))
        .collect()
}

impl<'s> Promise<'s> {
    fn read(spec: &'s Spec, requirement: &'s Requirement) -> Self {
        let (mut part, mut is_outcome, mut clauses) = (0, true, Vec::new());
        for line in requirement.lines[1..].iter().filter(|line| !line.is_blank()) {
            part += usize::from(line.heading().is_some());
            let opening = line.text.trim_start_matches(|character: char| !character.is_alphabetic());
            let opens = |keyword: &str| {
                !line.is_fenced && opening.get(..keyword.len()).is_some_and(|start| start.eq_ignore_ascii_case(keyword))
            };
            is_outcome = line.heading().is_none()
                && (opens("THEN") || is_outcome && !(part > 0 && (opens("WHEN") || opens("GIVEN"))));
            clauses.push(Clause::read(line, part, is_outcome));
        }
        let text = requirement.text();
        let lower = text.to_lowercase();
        let admits_gap = KNOWN_GAP.iter().any(|phrase| {
            lower.match_indices(phrase).any(|(at, _)| {
                !lower[..at].ends_with(char::is_alphabetic) && (*phrase != "todo" || text.contains("TODO"))
            })
        });
        Self { spec, requirement, clauses, admits_gap, digest: digest(&text) }
    }

    /// The clauses of one scenario.
    pub(super) fn part(&self, part: usize) -> impl Iterator<Item = &Clause<'s>> + Clone {
        self.clauses.iter().filter(move |clause| clause.part == part)
    }

    pub(super) fn terms_of(&self, part: usize) -> Vec<Term> {
        let mut all: Vec<Term> = self.part(part).flat_map(|clause| clause.terms.iter().copied()).collect();
        all.sort_unstable();
        all.dedup();
        all
    }
}

impl<'s> Clause<'s> {
    fn read(line: &'s Line, part: usize, is_outcome: bool) -> Self {
        let mark =
            |text: &'s str, is_code| Marked { text, is_code, wording: wording(&PLACEHOLDER.replace_all(text, " ")) };
        let marked = match line.is_fenced {
            true => vec![mark(line.text.trim(), true)],
            false => MARKED
                .captures_iter(&line.text)
                .filter_map(|found| Some(mark(found.iter().skip(1).flatten().next()?.as_str(), found.get(1).is_some())))
                .collect(),
        };
        let sentence = line
            .text
            .trim_start()
            .trim_start_matches(|character: char| character.is_ascii_digit())
            .strip_prefix(". ")
            .unwrap_or(&line.text);
        let numbers =
            NUMBER.captures_iter(sentence).filter_map(|found| found[1].replace(',', "").parse().ok()).collect();
        Self { line, part, is_outcome, terms: terms(&line.text), marked, numbers, ending: status::of_prose(&line.text) }
    }

    /// The line without its bullet and its bold marks.
    pub(super) fn quote(&self) -> String {
        self.line
            .text
            .trim()
            .trim_start_matches(['-', '+', '#', ' '])
            .replace("**", "")
            .trim_start_matches(['*', ' '])
            .to_owned()
    }

    /// Its words outside quotes.
    pub(super) fn says_any(&self, wanted: &[&str]) -> bool {
        words(&MARKED.replace_all(&self.line.text, " ")).iter().any(|word| wanted.contains(&word.as_str()))
    }

    /// It says that something must not be, or is no longer.
    pub(super) fn denies(&self) -> bool {
        self.says_any(&DENIALS) || self.line.text.contains("n't") || self.line.text.contains(['不', '禁'])
    }
}
