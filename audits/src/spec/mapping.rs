//! Links requirements to files, many to many: what the project states first, then what ranking suggests.

use auditscan_engine::paths;
use rayon::prelude::*;
use serde::Serialize;

use super::clauses::Promise;
use super::layout::{overlap, tokens};
use super::openspec::outline::folded;
use super::ranking::{Hit, Index};
use super::settings::Settings;
use super::survey::Anchor;

/// A file that leads the runner-up by this factor is no guess.
const CLEAR_LEAD: f64 = 1.1;
/// A window that holds less of the requirement than this shows nothing.
const LEAST_FIT: f64 = 0.2;
/// Files that score below this share of the best are left out.
const LEAST_SHARE: f64 = 0.7;
const MOST_RANKED: usize = 5;
/// Requirements of one capability tend to share files; this is how much the others' ranking counts.
const CAPABILITY_PULL: f64 = 0.5;
/// For a module or a folder that is named after the capability.
const NAMESAKE_BOOST: f64 = 1.15;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Basis {
    Answer,
    Comment,
    Covers,
    Config,
    Rank,
    Guess,
}

impl Basis {
    pub(super) fn name(self) -> &'static str {
        ["answer", "comment", "covers", "config", "rank", "guess"][self as usize]
    }
}

pub(super) struct Link {
    /// A position in the index.
    pub(super) file: usize,
    pub(super) basis: Basis,
    pub(super) score: f64,
    pub(super) line: u32,
    /// Enough speaks for it to count the file as mapped.
    pub(super) is_likely: bool,
}

impl Link {
    pub(super) fn is_sure(&self) -> bool {
        self.basis != Basis::Guess
    }
}

impl Anchor {
    pub(super) fn names(&self, promise: &Promise, name: &str) -> bool {
        self.capability.as_ref().is_none_or(|id| id.eq_ignore_ascii_case(&promise.spec.id))
            && folded(&self.name) == folded(name)
    }

    pub(super) fn is_within(&self, promise: &Promise) -> bool {
        self.names(promise, &promise.requirement.name)
            || self.capability.is_some()
                && promise.requirement.scenarios().any(|scenario| self.names(promise, scenario.name))
    }
}

/// What a capability's front matter and the config say of each file.
struct Claims {
    stated: Vec<Option<Basis>>,
    is_namesake: Vec<bool>,
}

impl Claims {
    fn of(index: &Index, settings: &Settings, promise: &Promise) -> Self {
        let (covers, id) = (promise.spec.covers(), &promise.spec.id);
        let is_covered = |path: &str| {
            covers.iter().any(|entry| match settings.modules.iter().find(|module| module.name == *entry) {
                Some(module) => module.holds(path),
                None => paths::is_within(path, entry.trim_start_matches("./").trim_end_matches(['/', '*'])),
            })
        };
        // A drafted config lists a spec for every module whose name shares a word with it, which states nothing.
        let (drafted, chosen): (Vec<_>, Vec<_>) =
            settings.modules.iter().filter(|module| module.lists(id)).partition(|module| overlap(&module.name, id));
        let stated = |path: &str| match covers.is_empty() {
            true => chosen.iter().any(|module| module.holds(path)).then_some(Basis::Config),
            false => is_covered(path).then_some(Basis::Covers),
        };
        let name = tokens(paths::file_name(id)).concat();
        let is_namesake = |path: &str| {
            paths::parent(path).split('/').any(|folder| tokens(folder).concat() == name)
                || drafted.iter().any(|module| {
                    module.holds(path) && tokens(id).iter().all(|token| tokens(&module.name).contains(token))
                })
        };
        let paths = index.files.iter().map(|(file, _)| file.path.as_str());
        Self { stated: paths.clone().map(stated).collect(), is_namesake: paths.map(is_namesake).collect() }
    }
}

/// For each promise, its links, best first. `answered` gives the files that an answer names for a promise.
pub(super) fn map(
    index: &Index,
    settings: &Settings,
    promises: &[Promise],
    answered: &(dyn Fn(&Promise) -> Option<Vec<String>> + Sync),
) -> Vec<Vec<Link>> {
    let of_capability = |group: &[Promise]| -> Vec<Vec<Link>> {
        let claims = Claims::of(index, settings, &group[0]);
        let ranked: Vec<Vec<Hit>> =
            group.iter().map(|promise| index.rank(promise, |file| claims.stated[file].is_some())).collect();
        let mut pull = vec![0.0; index.files.len()];
        for hits in &ranked {
            let best = hits.iter().map(|hit| hit.score).fold(f64::MIN_POSITIVE, f64::max);
            hits.iter().for_each(|hit| pull[hit.file] += (hit.score / best).powi(2) / group.len() as f64);
        }
        let links = |(promise, mut hits): (&Promise, Vec<Hit>)| {
            for hit in &mut hits {
                hit.score *= (1.0 + CAPABILITY_PULL * pull[hit.file])
                    * if claims.is_namesake[hit.file] { NAMESAKE_BOOST } else { 1.0 };
            }
            hits.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.file.cmp(&b.file)));
            links(index, &claims, promise, &hits, answered(promise))
        };
        group.iter().zip(ranked).map(links).collect()
    };
    promises.par_chunk_by(|a, b| a.spec.id == b.spec.id).flat_map_iter(of_capability).collect()
}

fn links(index: &Index, claims: &Claims, promise: &Promise, hits: &[Hit], answered: Option<Vec<String>>) -> Vec<Link> {
    let link = |file: usize, basis, line: Option<u32>| {
        let hit = hits.iter().find(|hit| hit.file == file);
        Link {
            file,
            basis,
            score: hit.map_or(0.0, |hit| hit.score),
            line: line.or(hit.map(|hit| hit.line)).unwrap_or(1),
            is_likely: true,
        }
    };
    if let Some(paths) = answered {
        let positions = paths.iter().filter_map(|path| index.files.iter().position(|(file, _)| file.path == *path));
        return positions.map(|file| link(file, Basis::Answer, None)).collect();
    }
    let mut links: Vec<Link> = Vec::new();
    for (file, (_, notes)) in index.files.iter().enumerate() {
        let mut shipped =
            notes.anchors.iter().filter(|anchor| notes.tests.iter().all(|test| !test.span.contains(anchor.span)));
        links.extend(
            shipped
                .find(|anchor| anchor.is_within(promise))
                .map(|anchor| link(file, Basis::Comment, Some(anchor.line))),
        );
    }
    links.sort_by(|a, b| b.score.total_cmp(&a.score));
    let stated: Vec<&Hit> = hits.iter().filter(|hit| claims.stated[hit.file].is_some()).collect();
    let near_best = |hits: &[&Hit]| {
        hits.iter().take(MOST_RANKED).take_while(|hit| hit.score >= LEAST_SHARE * hits[0].score).count()
    };
    let mut add = |link: Link| {
        if links.iter().all(|known| known.file != link.file) {
            links.push(link);
        }
    };
    stated[..near_best(&stated)]
        .iter()
        .for_each(|hit| add(link(hit.file, claims.stated[hit.file].unwrap_or(Basis::Guess), None)));
    let all: Vec<&Hit> = hits.iter().filter(|hit| hit.score > 0.0).collect();
    for (position, hit) in all[..near_best(&all)].iter().enumerate() {
        let is_likely = hit.score * CLEAR_LEAD > all[0].score && hit.fit >= LEAST_FIT;
        let leads =
            is_likely && position == 0 && all.get(1).is_none_or(|second| hit.score >= CLEAR_LEAD * second.score);
        add(Link { is_likely, ..link(hit.file, if leads { Basis::Rank } else { Basis::Guess }, None) });
    }
    links
}
