//! Ranks files for a requirement: BM25 over split identifiers, strings, comments and paths, then the best window.

use std::collections::BTreeMap;

use auditscan_engine::facts::is_barrel_name;
use auditscan_engine::{SourceFile, paths};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::clauses::Promise;
use super::survey::Notes;
use super::terms::{Term, each_term_and_pair, shared, terms};

const SATURATION: f64 = 2.0;
const LENGTH_PENALTY: f64 = 0.75;
const WINDOW_LINES: u32 = 40;
/// How many files are looked at closely.
const SHORTLIST: usize = 20;
const TITLE_WEIGHT: f64 = 2.0;
const CAPABILITY_WEIGHT: f64 = 1.0;
/// For two words that stand side by side in both the requirement and the code.
const PAIR_WEIGHT: f64 = 0.5;
const PATH_WEIGHT: f64 = 1.5;
/// For a file whose whole name is in the requirement's title or capability.
const NAME_BONUS: f64 = 0.1;

pub(super) struct Index<'p> {
    pub(super) files: Vec<(&'p SourceFile, &'p Notes)>,
    /// For each term, the files that hold it and how strongly.
    postings: FxHashMap<Term, SmallVec<[(u32, f32); 2]>>,
    /// For each file, the terms of its name.
    names: Vec<Vec<Term>>,
}

#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub(super) file: usize,
    pub(super) score: f64,
    /// Where the best window starts.
    pub(super) line: u32,
    /// How much of the requirement that window holds, from 0 to 1.
    pub(super) fit: f64,
}

impl<'p> Index<'p> {
    pub(super) fn new(files: Vec<(&'p SourceFile, &'p Notes)>) -> Self {
        let length: usize = files.iter().map(|(_, notes)| notes.terms.len()).sum();
        let mean_length = length.max(1) as f64 / files.len().max(1) as f64;
        let mut postings: FxHashMap<Term, SmallVec<_>> = FxHashMap::default();
        for ((file, notes), position) in files.iter().zip(0..) {
            let length = 1.0 - LENGTH_PENALTY + LENGTH_PENALTY * notes.terms.len() as f64 / mean_length;
            let in_text = notes.terms.chunk_by(|a, b| a.0 == b.0).map(|uses| {
                let count = uses.len() as f64;
                (uses[0].0, count * (SATURATION + 1.0) / (count + SATURATION * length))
            });
            let in_path = terms(file.path.rsplit_once('.').map_or("", |(bare, _)| bare));
            for (term, strength) in in_text.chain(in_path.into_iter().map(|term| (term, PATH_WEIGHT))) {
                let list = postings.entry(term).or_default();
                match list.last_mut().filter(|(last, _)| *last == position) {
                    Some((_, sum)) => *sum += strength as f32,
                    None => list.push((position, strength as f32)),
                }
            }
        }
        let name = |path: &str| {
            terms(if is_barrel_name(path) { paths::file_name(paths::parent(path)) } else { paths::stem(path) })
        };
        Self { names: files.iter().map(|(file, _)| name(&file.path)).collect(), files, postings }
    }

    pub(super) fn rarity(&self, term: Term) -> f64 {
        let holders = self.postings.get(&term).map_or(0, SmallVec::len) as f64;
        (1.0 + (self.files.len() as f64 - holders + 0.5) / (holders + 0.5)).ln()
    }

    /// Each term with its weight, in a fixed order so that sums come out the same every time.
    fn query(&self, promise: &Promise) -> Vec<(Term, f64)> {
        let mut counts: BTreeMap<Term, (f64, bool)> = BTreeMap::new();
        let lines = promise.clauses.iter().map(|clause| &clause.line.text).chain([&promise.requirement.name]);
        lines.for_each(|line| {
            each_term_and_pair(line, |term, is_pair| counts.entry(term).or_insert((0.0, is_pair)).0 += 1.0)
        });
        // Most pairs are the spec's own prose, and their absence says nothing.
        counts.retain(|term, (_, is_pair)| !*is_pair || self.postings.contains_key(term));
        counts
            .values_mut()
            .for_each(|(count, is_pair)| *count = (1.0 + count.ln()) * if *is_pair { PAIR_WEIGHT } else { 1.0 });
        for (text, weight) in [(&promise.requirement.name, TITLE_WEIGHT), (&promise.spec.id, CAPABILITY_WEIGHT)] {
            terms(text).into_iter().for_each(|term| counts.entry(term).or_default().0 += weight);
        }
        counts.into_iter().map(|(term, (count, _))| (term, count * self.rarity(term))).collect()
    }

    /// The best files first. Those that `is_wanted` picks are ranked even when they are not among the best.
    pub(super) fn rank(&self, promise: &Promise, is_wanted: impl Fn(usize) -> bool) -> Vec<Hit> {
        let query = self.query(promise);
        let mut scores = vec![0.0; self.files.len()];
        for (term, weight) in &query {
            for &(file, strength) in self.postings.get(term).into_iter().flatten() {
                scores[file as usize] += weight * f64::from(strength);
            }
        }
        let mut order: Vec<usize> = (0..scores.len()).filter(|&file| scores[file] > 0.0 || is_wanted(file)).collect();
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let (wanted, others): (Vec<usize>, Vec<usize>) = order.into_iter().partition(|&file| is_wanted(file));
        let whole: f64 = query.iter().map(|(_, weight)| weight).sum::<f64>().max(f64::MIN_POSITIVE);
        let shortlist = wanted.into_iter().take(SHORTLIST).chain(others.into_iter().take(SHORTLIST));
        let heading = terms(&format!("{} {}", promise.spec.id, promise.requirement.name));
        let hit = |file: usize| {
            let (held, line) = best_window(&query, &self.files[file].1.terms);
            let bonus = NAME_BONUS * shared(&self.names[file], &heading) as f64 / self.names[file].len().max(1) as f64;
            Hit { file, score: (scores[file] + held) * (1.0 + bonus), line, fit: held / whole }
        };
        shortlist.map(hit).collect()
    }
}

/// The greatest weight of distinct query terms in any run of lines, and where that run starts.
fn best_window(query: &[(Term, f64)], text: &[(Term, u32)]) -> (f64, u32) {
    let uses = |(position, &(term, _)): (usize, &(Term, f64))| {
        let rest = text[text.partition_point(|(other, _)| *other < term)..].iter();
        rest.take_while(move |(other, _)| *other == term).map(move |&(_, line)| (position, line))
    };
    let mut found: Vec<(usize, u32)> = query.iter().enumerate().flat_map(uses).collect();
    found.dedup();
    found.sort_unstable_by_key(|&(position, line)| u64::from(line) << 32 | position as u64);
    let (mut counts, mut held, mut first, mut best) = (vec![0_u32; query.len()], 0.0, 0, (0.0, 1));
    for &(term, line) in &found {
        counts[term] += 1;
        held += if counts[term] == 1 { query[term].1 } else { 0.0 };
        while found[first].1 + WINDOW_LINES <= line {
            let leaving = found[first].0;
            counts[leaving] -= 1;
            held -= if counts[leaving] == 0 { query[leaving].1 } else { 0.0 };
            first += 1;
        }
        if held > best.0 + f64::EPSILON.sqrt() {
            best = (held, found[first].1);
        }
    }
    best
}
