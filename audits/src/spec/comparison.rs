//! Compares what a branch shows with what requirements state: messages, limits, flags and statuses.

use auditscan_engine::code;
use rustc_hash::FxHashMap;

use super::clauses::{Clause, Marked};
use super::evidence::{Branch, Fallback, Message};
use super::presence::Presence;
use super::status::Ending;
use super::study::Study;
use super::terms::{Term, shared};

/// Ratios between the units of a spec and those of code: seconds, minutes, hours, days, bytes, percent.
const SCALES: [f64; 10] = [1.0, 1e3, 60.0, 6e4, 3600.0, 36e5, 86400.0, 1024.0, 1048576.0, 0.01];
const LIMIT_WORDS: [&str; 19] = [
    "than",
    "least",
    "most",
    "after",
    "exceeds",
    "exceed",
    "exceeding",
    "max",
    "maximum",
    "min",
    "minimum",
    "limit",
    "within",
    "over",
    "under",
    "above",
    "below",
    "up",
    "times",
];

#[derive(Clone, Copy)]
pub(super) struct Citation {
    pub(super) promise: usize,
    pub(super) clause: usize,
}

pub(super) enum Match {
    Agrees(Citation),
    /// With what the code has instead, and whether that is beyond doubt.
    Differs(Citation, String, bool),
}

pub(super) struct Comparer<'a> {
    pub(super) study: &'a Study<'a>,
    presence: &'a Presence,
    /// The quoted messages that hold each pair of words.
    quotes: FxHashMap<[Term; 2], Vec<(Citation, &'a Marked<'a>)>>,
}

fn common_subsequence(one: &[Term], other: &[Term]) -> usize {
    let mut row = vec![0; other.len() + 1];
    for word in one {
        let mut diagonal = 0;
        for (at, theirs) in other.iter().enumerate() {
            let next = if word == theirs { diagonal + 1 } else { row[at].max(row[at + 1]) };
            diagonal = std::mem::replace(&mut row[at + 1], next);
        }
    }
    row[other.len()]
}

fn is_same_amount(stated: f64, written: f64) -> bool {
    SCALES.iter().any(|scale| (stated * scale - written).abs() < 1e-9)
}

impl<'a> Comparer<'a> {
    pub(super) fn new(study: &'a Study<'a>, presence: &'a Presence) -> Self {
        let mut quotes: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (promise, found) in study.promises.iter().enumerate() {
            for (clause, stated) in found.clauses.iter().enumerate().filter(|(_, clause)| clause.is_outcome) {
                for marked in stated.marked.iter().filter(|marked| marked.text.contains(' ') || !marked.text.is_ascii())
                {
                    marked
                        .wording
                        .array_windows()
                        .for_each(|pair| quotes.entry(*pair).or_default().push((Citation { promise, clause }, marked)));
                }
            }
        }
        Self { study, presence, quotes }
    }

    pub(super) fn clause(&self, citation: Citation) -> &'a Clause<'a> {
        &self.study.promises[citation.promise].clauses[citation.clause]
    }

    /// The clauses of the requirements that link to a file: all of them, or only the likely ones.
    fn clauses(&self, file: usize, likely_only: bool) -> impl Iterator<Item = (Citation, &'a Clause<'a>)> + Clone {
        let links = self.study.links_to(file).filter(move |(_, link)| link.is_likely || !likely_only);
        links.flat_map(|(promise, _)| {
            self.study.promises[promise]
                .clauses
                .iter()
                .enumerate()
                .map(move |(clause, stated)| (Citation { promise, clause }, stated))
        })
    }

    fn is_sure(&self, file: usize, citation: Citation) -> bool {
        self.study.links_to(file).any(|(promise, link)| promise == citation.promise && link.is_sure())
    }

    pub(super) fn branch(&self, file: usize, branch: &Branch) -> Option<Match> {
        let worded = branch.messages.iter().filter_map(|message| self.message(file, message));
        let (agreeing, differing): (Vec<Match>, Vec<Match>) =
            worded.partition(|found| matches!(found, Match::Agrees(_)));
        let by_message = agreeing.into_iter().next().map(|found| self.with_ending(found, branch.ending));
        let by_limit = branch.limit.as_ref().and_then(|limit| self.limit(file, limit));
        let mut all: Vec<Match> = by_message.into_iter().chain(by_limit).chain(differing).collect();
        all.sort_by_key(|found| !matches!(found, Match::Differs(..)));
        all.into_iter()
            .next()
            .or_else(|| self.tested(file, branch).or_else(|| self.ending(file, branch)).map(Match::Agrees))
    }

    pub(super) fn message(&self, file: usize, message: &Message) -> Option<Match> {
        const LONGEST: usize = 80;
        let ours = &message.wording[..message.wording.len().min(LONGEST)];
        let is_linked = |citation: Citation| self.study.links_to(file).any(|(promise, _)| promise == citation.promise);
        let (mut same, mut near): (Vec<Citation>, Option<Citation>) = (Vec::new(), None);
        for &(citation, quote) in ours.array_windows().filter_map(|pair| self.quotes.get(pair)).flatten() {
            let (theirs, common) = (quote.wording.len(), common_subsequence(ours, &quote.wording));
            let is_part = |own: &[Term]| {
                own.len() > 2 && 2 * own.len() >= theirs && common_subsequence(own, &quote.wording) == own.len()
            };
            let holds_quote = common == theirs
                && if theirs > 2 { ours.len() <= 3 * theirs } else { ours.len() == theirs && is_linked(citation) };
            if holds_quote
                || message.frame.as_deref().is_some_and(is_part)
                || is_part(ours) && (message.frame.is_some() || self.presence.share(&quote.wording) >= 1.0)
            {
                same.push(citation);
            } else if common > 2
                && common * 5 >= 3 * ours.len().max(theirs)
                && !quote.is_code
                && is_linked(citation)
                && self.presence.share(&quote.wording) < 1.0
            {
                near = near.or(Some(citation)
                    .filter(|&citation| !self.clause(citation).says_any(&["example", "like", "such", "similar", "g"])));
            }
        }
        let agreed = same
            .iter()
            .copied()
            .filter(|&citation| !self.clause(citation).denies())
            .min_by_key(|&citation| !is_linked(citation));
        agreed
            .map(Match::Agrees)
            .or(near.map(|citation| Match::Differs(citation, format!("says {}", code(&message.text)), false)))
    }

    /// The message ties the branch to one scenario, so their statuses can be compared.
    fn with_ending(&self, found: Match, ending: Option<Ending>) -> Match {
        let (Match::Agrees(citation), Some(ending)) = (&found, ending) else { return found };
        let (promise, part) = (citation.promise, self.clause(*citation).part);
        let clauses = self.study.promises[promise].clauses.iter().enumerate();
        let stated: Vec<_> = clauses
            .filter(|(_, clause)| {
                clause.part == part && clause.is_outcome && clause.ending.is_some_and(|other| other.is_like(ending))
            })
            .collect();
        match stated.as_slice() {
            [(clause, only)] if only.ending != Some(ending) => {
                Match::Differs(Citation { promise, clause: *clause }, format!("ends with {ending}"), true)
            }
            _ => found,
        }
    }

    fn limit(&self, file: usize, limit: &Fallback) -> Option<Match> {
        let number = limit.number?;
        let about = self.clauses(file, true).filter(|(_, clause)| {
            clause.ending.is_none() && !clause.numbers.is_empty() && shared(&limit.subject, &clause.terms) > 0
        });
        // "More than 5" is also written `>= 6`.
        let agrees = |stated: f64| {
            is_same_amount(stated, number)
                || (stated - number).abs() == 1.0 && limit.code.contains(if stated < number { ">=" } else { "> " })
        };
        if let Some((citation, _)) = about.clone().find(|(_, clause)| {
            clause.numbers.iter().copied().any(agrees)
                && (clause.part == 0 || clause.says_any(&LIMIT_WORDS) || clause.numbers.contains(&number))
        }) {
            return Some(Match::Agrees(citation));
        }
        let is_bound = |clause: &Clause| {
            clause.says_any(&LIMIT_WORDS) && shared(&limit.subject, &clause.terms) * 2 >= limit.subject.len()
        };
        let (citation, _) = about.filter(|(_, clause)| is_bound(clause)).find(
            |(_, clause)| matches!(clause.numbers[..], [stated] if stated > 1.0 && !self.holds_number(file, stated)),
        )?;
        Some(Match::Differs(
            citation,
            format!("tests {} against {number}", code(&limit.code)),
            self.is_sure(file, citation),
        ))
    }

    fn holds_number(&self, file: usize, stated: f64) -> bool {
        self.study.index.files[file].1.numbers.iter().any(|&written| is_same_amount(stated, written))
    }

    /// A clause that states another default than the file has, with nothing in the file that agrees.
    pub(super) fn defaults(&self, file: usize) -> Vec<(&'a Fallback, Citation, bool)> {
        let fallbacks = &self.study.index.files[file].1.fallbacks;
        let stating = self.clauses(file, true).filter(|(_, clause)| {
            clause.line.heading().is_none() && clause.says_any(&["default", "defaults", "defaulting"])
        });
        let differing = stating.filter_map(|(citation, clause)| {
            let after = &clause.line.text[clause.line.text.to_ascii_lowercase().find("default")?..];
            let text = clause.marked.iter().rfind(|marked| {
                ["to ", "is ", "of ", "be "]
                    .iter()
                    .any(|lead| ['`', '"'].iter().any(|mark| after.contains(&format!("{lead}{mark}{}", marked.text))))
            });
            let mut named = fallbacks
                .iter()
                .filter(|fallback| shared(&fallback.subject, &clause.terms) * 3 >= fallback.subject.len() * 2);
            let found = match (&clause.numbers[..], text) {
                (&[stated], _) if !self.holds_number(file, stated) => {
                    named.find(|fallback| fallback.number.is_some_and(|number| number != 0.0))
                }
                ([], Some(text))
                    if !self
                        .study
                        .project
                        .text(self.study.path(file))?
                        .to_lowercase()
                        .contains(&text.text.to_lowercase()) =>
                {
                    named.find(|fallback| fallback.number.is_none())
                }
                _ => None,
            };
            Some((found?, citation, self.is_sure(file, citation)))
        });
        differing.collect()
    }

    /// A flag, environment variable or word that the condition tests and a scenario names.
    fn tested(&self, file: usize, branch: &Branch) -> Option<Citation> {
        let names = |marked: &Marked, wanted: &str| {
            marked.text == wanted
                || marked.is_code && marked.text.split([' ', '=', '|', '[', ']', ',']).any(|word| word == wanted)
        };
        let is_variable = |text: &str| text.contains('_') && !text.contains(char::is_lowercase);
        let find = |likely_only: bool| {
            let flags = branch.flags.iter().filter(|(_, is_option)| *is_option || likely_only).map(|(flag, _)| flag);
            let wanted: Vec<&String> = flags.chain(branch.literals.iter().filter(|text| is_variable(text))).collect();
            let mut clauses = self
                .clauses(file, likely_only)
                .filter(|(_, clause)| !clause.line.is_fenced && (!clause.is_outcome || clause.part == 0));
            clauses.find(|(_, clause)| {
                clause.marked.iter().any(|marked| {
                    wanted.iter().any(|name| names(marked, name))
                        || likely_only && branch.literals.iter().any(|text| marked.text == text)
                }) || wanted.iter().any(|name| clause.line.text.split_whitespace().any(|word| word == *name))
            })
        };
        (!branch.flags.is_empty() || !branch.literals.is_empty())
            .then(|| find(true).or_else(|| find(false)))
            .flatten()
            .map(|(citation, _)| citation)
    }

    /// The same status in a scenario about the same thing. Exit code 1 ends nearly every failure, so it needs more.
    fn ending(&self, file: usize, branch: &Branch) -> Option<Citation> {
        let ending = branch.ending?;
        let needed = if matches!(ending, Ending::Exit(0 | 1) | Ending::Http(200 | 400 | 500)) { 3 } else { 1 };
        let same = self.clauses(file, true).filter(|(_, clause)| clause.is_outcome && clause.ending == Some(ending));
        let overlaps = same.map(|(citation, clause)| {
            (shared(&branch.about, &self.study.promises[citation.promise].terms_of(clause.part)), citation)
        });
        overlaps
            .filter(|(overlap, _)| *overlap >= needed)
            .max_by_key(|(overlap, _)| *overlap)
            .map(|(_, citation)| citation)
    }
}
