//! Made-up values: where they start, and where they leave the code. Three rules read this.

mod answer;
mod arrival;
mod asked;
mod caption;
mod consolation;
pub(crate) mod doubles;
mod doubt;
mod figure;
mod flattery;
mod given;
pub(crate) mod hop;
mod invented;
mod label;
mod named;
mod nesting;
mod notice;
mod origin;
mod paragraph;
mod random;
mod rank;
mod reach;
mod request;
mod screen;
mod spread;
mod staged;
mod stale;
pub(crate) mod stamp;
mod substitute;
mod tally;
mod trace;
mod unsourced;
pub(crate) mod words;
mod workshop;

use auditscan_engine::{FileView, Note, Project, SourceFile};
use auditscan_grammars::{Flags, Kind, Node, Op, Span};
use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::reading::Site;
use crate::reading::calls::is_random;
use crate::reading::guards::Setback;
pub(crate) use hop::Exit;
pub(crate) use origin::Cause;
use origin::{Origin, Seed};
pub(crate) use rank::Rank;
pub(crate) use spread::escapes;
use trace::Tracer;
pub(crate) use workshop::{is_workshop, is_workshop_file};

/// How many steps a value takes and is still plainly the one that was made up.
const SHORT_TRAIL: usize = 3;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Found {
    escapes: Vec<Escape>,
    sources: Vec<Source>,
    #[serde(skip)]
    screens: screen::Screens,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Escape {
    pub(crate) site: Site,
    pub(crate) exit: Exit,
    pub(crate) origin: Origin,
    pub(crate) setback: Option<Setback>,
    /// The entry that calls the value real, and its text.
    pub(crate) stamp: Option<(Span, String)>,
    pub(crate) steps: Vec<Note>,
    /// The outermost function around it, which tells one nameless handler from another.
    holder: Option<u32>,
    /// What the function's callers do with the value is what counts.
    is_withdrawn: bool,
}

/// A definition through which other files can get a made-up value.
#[derive(Clone, Serialize, Deserialize)]
struct Source {
    node: u32,
    name: CompactString,
    is_function: bool,
    is_method: bool,
    origin: Origin,
    steps: Vec<Note>,
    nesting: nesting::Nesting,
    /// Its users are reported. Otherwise they can only clear it, by labelling what they get.
    spreads: bool,
    /// The position of the escape that is its own return.
    own: Option<usize>,
}

impl Found {
    pub(crate) fn is_empty(&self) -> bool {
        self.escapes.is_empty() && self.sources.is_empty()
    }

    fn forget_escapes_from(&mut self, first: usize) {
        self.escapes.truncate(first);
        self.sources.iter_mut().for_each(|source| source.own = source.own.filter(|&own| own < first));
    }
}

pub(crate) fn search(file: &FileView) -> Found {
    let mut found = Found::default();
    for seed in seeds(file) {
        Tracer::follow(file, seed, &mut found);
    }
    for seed in unsourced::answers(file, &found) {
        Tracer::follow(file, seed, &mut found);
    }
    found
}

/// The escapes in some files only, for a rule that keeps no summary of the rest.
pub(crate) fn escapes_in<'p>(project: &'p Project, files: &[&'p SourceFile]) -> Vec<(&'p SourceFile, Escape)> {
    use rayon::prelude::*;
    let imported = files.iter().flat_map(|file| file.imports()).flat_map(|(_, target)| target.files().iter().copied());
    let mut ids: Vec<_> = files.iter().map(|file| file.id).chain(imported).collect();
    ids.sort();
    ids.dedup();
    let searched =
        ids.into_par_iter().filter_map(|id| Some((project.file(id), project.revisit(project.file(id), search)?)));
    let mut all = escapes(project, searched.collect());
    all.retain(|(file, _)| files.iter().any(|wanted| wanted.id == file.id));
    all
}

/// A made-up value where it is written, whether or not it leaves.
pub(crate) struct MadeUp {
    pub(crate) site: Site,
    pub(crate) origin: Origin,
    pub(crate) steps: Vec<Note>,
}

/// Every made-up value of a file. A label or an opt-in does not excuse one here.
pub(crate) fn made_up<'m>(file: &FileView<'m>) -> Vec<MadeUp> {
    let answers_failure = |seed: &Seed<'m>| crate::reading::guards::setback(file, seed.node).is_some();
    let certain = seeds(file).into_iter().filter(|seed| !seed.origin.needs_setback || answers_failure(seed));
    let site = |node: Node| Site::of(if node.is(Kind::Function) { node } else { node.statement() });
    let mut values: Vec<MadeUp> =
        certain.map(|seed| MadeUp { site: site(seed.node), origin: seed.origin, steps: seed.steps }).collect();
    values.dedup_by_key(|value| value.site.span);
    values
}

fn seeds<'m>(file: &FileView<'m>) -> Vec<Seed<'m>> {
    let mut seeds: Vec<Seed> = Vec::new();
    // Nodes below these ids lie inside a value that is a seed already, or inside a record that was judged whole.
    let (mut seeded_until, mut judged_until) = (0, 0);
    for node in file.model.nodes().filter(|node| !node.has(Flags::TEST)) {
        if node.id() < seeded_until {
            continue;
        }
        let end = node.id() + node.size();
        let seed = match node.kind() {
            _ if node.id() >= judged_until && invented::is_structure(file, node) => {
                let holds_code = node.subtree().any(|part| part.is(Kind::Function));
                judged_until = if holds_code { judged_until } else { end };
                (!holds_code).then(|| invented::structure(file, node)).flatten()
            }
            Kind::Assign | Kind::Member => named::value(file, node),
            Kind::Function => named::function(file, node),
            Kind::Call if is_random(node) || random::draws_for_caller(file, node) => random::draw(file, node),
            Kind::Call if node.last_name() == "catch" => {
                node.arguments().find_map(|handler| stale::fallback(file, handler))
            }
            Kind::Call => substitute::double(file, node)
                .or_else(|| substitute::consulted(file, node))
                .or_else(|| substitute::simulated(file, node))
                .or_else(|| random::verdict(file, node))
                .or_else(|| named::filler(file, node))
                .or_else(|| figure::timed_sleep(file, node))
                .or_else(|| answer::delayed(file, node)),
            Kind::Number => figure::admitted(file, node)
                .or_else(|| figure::shown(file, node))
                .or_else(|| given::figure(file, node))
                .or_else(|| given::zero(file, node))
                .or_else(|| figure::unmeasured(file, node)),
            Kind::Text => figure::guessed_word(file, node),
            Kind::Binary if node.op() == Op::Or => flattery::default(file, node),
            Kind::Binary if node.op().is_arithmetic() => random::spun_from_id(file, node),
            Kind::Catch => stale::fallback(file, node).or_else(|| consolation::figure(file, node)),
            Kind::If | Kind::Case if is_error_branch(node) => {
                stale::fallback(file, node.child(auditscan_grammars::Role::Then).unwrap_or(node))
            }
            Kind::If | Kind::Ternary => flattery::for_zero(file, node),
            _ => None,
        };
        if let Some(seed) = seed {
            let is_whole = seed.node == node || seed.node.parent() == Some(node) && node.kind() != Kind::Binary;
            if is_whole && seed.origin.cause != origin::Cause::Fallback {
                seeded_until = end;
            }
            seeds.push(seed);
        }
    }
    let figures = paragraph::figures(file, &seeds);
    seeds.extend(figures);
    let answers = answer::confessed(file, &seeds);
    seeds.extend(answers);
    let substitutes = answer::substitutes(file, &seeds);
    seeds.extend(substitutes);
    seeds
}

fn is_error_branch(branch: Node) -> bool {
    branch
        .child(auditscan_grammars::Role::Condition)
        .is_some_and(|test| test.text().starts_with("err !=") || test.text().starts_with("Err("))
}
