//! Ranks files for a requirement: BM25 over split identifiers, strings, comments and paths, then the best window.

use auditscan_engine::SourceFile;
use rustc_hash::FxHashMap;

use super::clauses::Promise;
use super::survey::Notes;
use super::terms::{Term, each_term, terms};

const SATURATION: f64 = 1.2;
const LENGTH_PENALTY: f64 = 0.75;
const WINDOW_LINES: u32 = 40;
/// How many files are looked at closely.
const SHORTLIST: usize = 20;
const TITLE_WEIGHT: f64 = 2.0;
const CAPABILITY_WEIGHT: f64 = 1.0;
const WINDOW_WEIGHT: f64 = 1.0;
const PATH_WEIGHT: f64 = 1.0;

pub(super) struct Index<'p> {
    pub(super) files: Vec<(&'p SourceFile, &'p Notes)>,
    /// For each term, the files that hold it and how often.
    postings: FxHashMap<Term, Vec<(usize, u32)>>,
    path_terms: Vec<Vec<Term>>,
    mean_length: f64,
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
        let mut postings: FxHashMap<Term, Vec<(usize, u32)>> = FxHashMap::default();
        let path_terms: Vec<Vec<Term>> =
            files.iter().map(|(file, _)| terms(file.path.rsplit_once('.').map_or("", |(bare, _)| bare))).collect();
        for (position, (_, notes)) in files.iter().enumerate() {
            for term in notes.terms.iter().map(|(term, _)| term).chain(&path_terms[position]) {
                let list = postings.entry(*term).or_default();
                match list.last_mut().filter(|(last, _)| *last == position) {
                    Some((_, count)) => *count += 1,
                    None => list.push((position, 1)),
                }
            }
        }
        let length: usize = files.iter().map(|(_, notes)| notes.terms.len()).sum();
        Self { mean_length: length.max(1) as f64 / files.len().max(1) as f64, files, postings, path_terms }
    }

    pub(super) fn rarity(&self, term: Term) -> f64 {
        let holders = self.postings.get(&term).map_or(0, Vec::len) as f64;
        (1.0 + (self.files.len() as f64 - holders + 0.5) / (holders + 0.5)).ln()
    }

    /// Each term with its weight, in a fixed order so that sums come out the same every time.
    fn query(&self, promise: &Promise) -> Vec<(Term, f64)> {
        let mut counts: FxHashMap<Term, f64> = FxHashMap::default();
        promise
            .clauses
            .iter()
            .for_each(|clause| each_term(&clause.line.text, |term| *counts.entry(term).or_default() += 1.0));
        counts.values_mut().for_each(|count| *count = 1.0 + count.ln());
        for (text, weight) in [(&promise.requirement.name, TITLE_WEIGHT), (&promise.spec.id, CAPABILITY_WEIGHT)] {
            terms(text).into_iter().for_each(|term| *counts.entry(term).or_default() += weight);
        }
        let mut query: Vec<(Term, f64)> =
            counts.into_iter().map(|(term, count)| (term, count * self.rarity(term))).collect();
        query.sort_by_key(|(term, _)| *term);
        query
    }

    /// The best files first. Those that `is_wanted` picks are ranked even when they are not among the best.
    pub(super) fn rank(&self, promise: &Promise, is_wanted: impl Fn(usize) -> bool) -> Vec<Hit> {
        let query = self.query(promise);
        let mut scores = vec![0.0; self.files.len()];
        for (term, weight) in &query {
            for &(file, count) in self.postings.get(term).into_iter().flatten() {
                let length =
                    1.0 - LENGTH_PENALTY + LENGTH_PENALTY * self.files[file].1.terms.len() as f64 / self.mean_length;
                let count = f64::from(count);
                let in_path = if self.path_terms[file].contains(term) { PATH_WEIGHT } else { 0.0 };
                scores[file] += weight * (count * (SATURATION + 1.0) / (count + SATURATION * length) + in_path);
            }
        }
        let mut order: Vec<usize> = (0..scores.len()).filter(|&file| scores[file] > 0.0 || is_wanted(file)).collect();
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let (wanted, others): (Vec<usize>, Vec<usize>) = order.into_iter().partition(|&file| is_wanted(file));
        let whole: f64 = query.iter().map(|(_, weight)| weight).sum::<f64>().max(f64::MIN_POSITIVE);
        let shortlist = wanted.into_iter().take(SHORTLIST).chain(others.into_iter().take(SHORTLIST));
        let hit = |file: usize| {
            let (held, line) = best_window(&query, &self.files[file].1.terms);
            Hit { file, score: scores[file] + WINDOW_WEIGHT * held, line, fit: held / whole }
        };
        shortlist.map(hit).collect()
    }
}

/// The greatest weight of distinct query terms in any run of lines, and where that run starts.
fn best_window(query: &[(Term, f64)], text: &[(Term, u32)]) -> (f64, u32) {
    let position = |term: Term| query.binary_search_by_key(&term, |(known, _)| *known).ok();
    let found: Vec<(usize, u32)> = text.iter().filter_map(|&(term, line)| Some((position(term)?, line))).collect();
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
