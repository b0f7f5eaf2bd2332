//! Gives every branch one class. What the evidence cannot settle stays undecided, and is never counted as covered.

use auditscan_engine::code;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::answers::Answers;
use super::comparison::{Citation, Comparer, Match};
use super::conduct::Conduct;
use super::evidence::Branch;
use super::gap::{Gap, GapKind, Spot};
use super::terms::{Term, shared};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Class {
    Covered,
    UncoveredBehavioral,
    UncoveredImplementation,
    Contradicts,
    Undecided,
}

#[derive(Clone)]
pub(super) struct Verdict {
    pub(super) class: Class,
    pub(super) citation: Option<Citation>,
    pub(super) reason: String,
    pub(super) is_answered: bool,
    /// For a gap, how much it may matter; for a contradiction, above zero when it is beyond doubt.
    impact: u32,
}

impl Verdict {
    pub(super) fn new(class: Class, citation: Option<Citation>, reason: impl Into<String>) -> Self {
        Self { class, citation, reason: reason.into(), is_answered: false, impact: 0 }
    }

    pub(super) fn answered(self) -> Self {
        Self { is_answered: true, impact: ANSWERED_IMPACT, ..self }
    }
}

/// A reader's word ranks above anything that the evidence gives.
const ANSWERED_IMPACT: u32 = 100;

/// A refusal in this many words or fewer, such as "method not allowed", is routine.
const TERSE_WORDS: usize = 4;

pub(super) struct Classifier<'a> {
    comparer: &'a Comparer<'a>,
    /// Specs quote what this project writes to the console, so that is output and no log.
    console_is_output: bool,
    /// Flags that the code declares and no spec mentions.
    unspecified_flags: FxHashSet<&'a str>,
    /// For each promise, the terms of its statement and of each scenario.
    parts: Vec<Vec<Vec<Term>>>,
}

impl<'a> Classifier<'a> {
    pub(super) fn new(comparer: &'a Comparer<'a>) -> Self {
        let (study, files) = (comparer.study, &comparer.study.index.files);
        let is_quoted = |file: usize| {
            let mut said =
                files[file].1.branches.iter().flat_map(|branch| &branch.messages).filter(|message| message.is_console);
            said.any(|message| matches!(comparer.message(file, message), Some(Match::Agrees(_))))
        };
        let lines = study.promises.iter().flat_map(|promise| &promise.clauses).map(|clause| clause.line.text.as_str());
        let mentioned: FxHashSet<&str> = lines
            .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '-'))
            .filter(|word| word.starts_with("--"))
            .collect();
        let declared = files.iter().flat_map(|(_, notes)| &notes.flags).map(String::as_str);
        let parts = study.promises.iter().map(|promise| {
            (0..=promise.clauses.last().map_or(0, |last| last.part)).map(|part| promise.terms_of(part)).collect()
        });
        Self {
            comparer,
            console_is_output: (0..files.len()).any(is_quoted),
            unspecified_flags: declared
                .filter(|flag| {
                    !mentioned.contains(flag) && !mentioned.contains(flag.replacen("--", "--no-", 1).as_str())
                })
                .collect(),
            parts: parts.collect(),
        }
    }

    /// For each file of the index, a verdict for each of its branches.
    pub(super) fn all(&self, answers: &Answers) -> Vec<Vec<Verdict>> {
        let study = self.comparer.study;
        let of_file = |file: usize| {
            let mut verdicts: Vec<Verdict> = Vec::new();
            for branch in &study.index.files[file].1.branches {
                let shown = branch.follows.map_or_else(|| self.verdict(file, branch), |ended| verdicts[ended].clone());
                // A scenario written since the answer outranks its "uncovered".
                let is_current =
                    |answer: &Verdict| answer.class != Class::UncoveredBehavioral || shown.class != Class::Covered;
                verdicts.push(answers.verdict(study, file, branch).filter(is_current).unwrap_or(shown));
            }
            verdicts
        };
        (0..study.index.files.len()).into_par_iter().map(of_file).collect()
    }

    fn verdict(&self, file: usize, branch: &Branch) -> Verdict {
        let detail = |reason| Verdict::new(Class::UncoveredImplementation, None, reason);
        match self.comparer.branch(file, branch) {
            Some(Match::Agrees(citation)) => return Verdict::new(Class::Covered, Some(citation), ""),
            Some(Match::Differs(citation, ..)) if self.comparer.study.promises[citation.promise].admits_gap => {
                return Verdict::new(
                    Class::Undecided,
                    Some(citation),
                    "it differs from a requirement that itself describes a fallback or unfinished work",
                );
            }
            Some(Match::Differs(citation, does, is_plain)) => {
                return Verdict { impact: is_plain.into(), ..Verdict::new(Class::Contradicts, Some(citation), does) };
            }
            None => {}
        }
        match branch.conduct {
            Conduct::Attempts => detail("it only marks what its handlers watch"),
            Conduct::PassesErrorUp => detail("it only passes an error up"),
            Conduct::Retries => detail("it only waits or tries again"),
            Conduct::Logs => detail("it only logs"),
            Conduct::Console if !self.console_is_output => detail("it only logs"),
            Conduct::Guards if branch.flags.iter().all(|(_, is_option)| !is_option) => {
                detail("it only guards against missing input")
            }
            Conduct::Tidies if branch.flags.iter().all(|(_, is_option)| !is_option) => detail("it only tidies a value"),
            _ => self.behaviour(file, branch).unwrap_or(Verdict::new(Class::Undecided, None, "")),
        }
    }

    /// Something that a user would notice, where no scenario comes close.
    fn behaviour(&self, file: usize, branch: &Branch) -> Option<Verdict> {
        let study = self.comparer.study;
        let flag =
            branch.flags.iter().find(|(flag, is_option)| *is_option && self.unspecified_flags.contains(flag.as_str()));
        let message = branch.messages.iter().find(|message| message.wording.len() > 2);
        let ending = branch.ending.map(|ending| format!(" and {ending}")).unwrap_or_default();
        let (does, weight) = match (flag, branch.conduct, message) {
            (_, Conduct::Refuses, Some(message)) => (
                format!("it fails with {}{ending}", code(&message.text)),
                2 + u32::from(branch.ending.is_some()) + u32::from(message.wording.len() > TERSE_WORDS),
            ),
            (Some((flag, _)), ..) => (format!("the flag {} changes what happens", code(flag)), 4),
            (_, Conduct::Refuses, None) => {
                (format!("the run or request ends with {}", branch.ending.filter(|_| branch.kind != "catch")?), 1)
            }
            (_, Conduct::Prints | Conduct::Console, Some(message)) => {
                (format!("users read {}", code(&message.text)), 1)
            }
            _ => return None,
        };
        let capabilities: Vec<&str> =
            study.links_to(file).map(|(promise, _)| study.promises[promise].spec.id.as_str()).collect();
        let nearby = study
            .promises
            .iter()
            .zip(&self.parts)
            .filter(|(promise, _)| capabilities.contains(&promise.spec.id.as_str()));
        let closest = nearby.flat_map(|(_, parts)| parts).map(|part| shared(&branch.about, part)).max().unwrap_or(0);
        if flag.is_none() && closest > 1 && closest * 2 >= branch.about.len() {
            return None;
        }
        let mapping =
            2 * u32::from(study.is_mapped(file)) + u32::from(study.links_to(file).any(|(_, link)| link.is_sure()));
        let is_chosen = u32::from(branch.flags.iter().any(|(_, is_option)| *is_option) || branch.limit.is_some());
        Some(Verdict { impact: weight + mapping + is_chosen, ..Verdict::new(Class::UncoveredBehavioral, None, does) })
    }

    /// The contradictions and unspecified behaviours of one file.
    pub(super) fn gaps(&self, file: usize, verdicts: &[Verdict]) -> Vec<Gap> {
        let study = self.comparer.study;
        let (source, notes) = study.index.files[file];
        let contradiction = |citation: Citation, key: &str, does: &str| {
            let (promise, clause) = (&study.promises[citation.promise], self.comparer.clause(citation));
            let description = format!(
                "The code {does}, but {} of {} says {}.",
                code(&promise.requirement.name),
                code(&promise.spec.id),
                code(&clause.quote())
            );
            Gap {
                spec: Some(Spot::of_clause(promise, clause)),
                promise: Some(citation.promise),
                ..Gap::new(GapKind::Contradiction, key, description)
            }
        };
        let mut gaps = Vec::new();
        for (position, (branch, verdict)) in notes.branches.iter().zip(verdicts).enumerate() {
            let gap = match (verdict.class, verdict.citation) {
                _ if branch.follows.is_some_and(|ended| ended < position && verdicts[ended].class == verdict.class) => {
                    continue;
                }
                (Class::Contradicts, Some(citation)) => {
                    Gap { is_proved: verdict.impact > 0, ..contradiction(citation, &branch.id, &verdict.reason) }
                }
                (Class::UncoveredBehavioral, _) => {
                    let nearest =
                        study.links_to(file).min_by_key(|(_, link)| (!link.is_likely, link.line.abs_diff(branch.line)));
                    Gap {
                        promise: nearest.map(|(promise, _)| promise),
                        ..Gap::new(GapKind::UncoveredBehavioral, &branch.id, question(branch, verdict))
                    }
                }
                _ => continue,
            };
            let code = Some(Spot { place: source.place(branch.span), line: branch.line });
            gaps.push(Gap {
                code,
                topic: verdict.reason.clone(),
                function: branch.function.clone(),
                impact: verdict.impact,
                ..gap
            });
        }
        for (fallback, citation, is_proved) in self.comparer.defaults(file) {
            let gap = contradiction(
                citation,
                &format!("default {}", fallback.value),
                &format!("defaults to {} in {}", code(&fallback.value), code(&fallback.code)),
            );
            let code = Some(Spot { place: source.place(fallback.span), line: fallback.line });
            if !study.promises[citation.promise].admits_gap && gaps.iter().all(|known| known.key != gap.key) {
                gaps.push(Gap { code, function: fallback.function.clone(), is_proved, ..gap });
            }
        }
        gaps
    }
}

pub(super) fn question(branch: &Branch, verdict: &Verdict) -> String {
    let who = branch.function.as_deref().map_or("the code".to_owned(), code);
    let cause = match &branch.condition {
        _ if branch.kind == "catch" => "catches an error here".to_owned(),
        Some(condition) => format!("tests {}", code(condition)),
        None => "has a branch for all other cases".to_owned(),
    };
    match verdict.is_answered {
        true => format!(
            "{} {cause}, and no requirement describes the result. {}",
            who,
            auditscan_engine::printable(&verdict.reason)
        ),
        false => format!(
            "Because {who} {cause}, {}. No requirement mentions this. Is it intended, and should the spec say so?",
            verdict.reason
        ),
    }
}
