//! Follows made-up values from the file that defines them into the files that use them.

use std::cell::LazyCell;
use std::cmp::Reverse;

use auditscan_engine::{FileId, FileView, Project, SourceFile};
use auditscan_grammars::{Family, Flags, Item, Kind, Node, Role};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::origin::{Cause, Seed};
use super::trace::Tracer;
use super::words::{GAMES, GENERATORS};
use super::{Escape, Exit, Found, Source, is_workshop_file, label, named};

const MOST_FILES_CROSSED: usize = 3;

type Offer<'p> = (&'p SourceFile, Source);

/// Every escape of these files' made-up values, one for each function and origin.
pub(crate) fn escapes<'p>(
    project: &'p Project,
    searched: Vec<(&'p SourceFile, Found)>,
) -> Vec<(&'p SourceFile, Escape)> {
    let (mut all, mut fresh) = (Vec::new(), searched);
    let mut offered = FxHashSet::default();
    for crossed in 0..=MOST_FILES_CROSSED {
        // A file can have been searched twice, so each offer remembers which search made it.
        let (mut offers, mut searches): (Vec<Offer>, Vec<usize>) = Default::default();
        for (search, (file, found)) in fresh.iter_mut().enumerate().filter(|_| crossed < MOST_FILES_CROSSED) {
            let sources = std::mem::take(&mut found.sources).into_iter().filter(|source| is_importable(file, source));
            offers.extend(
                sources
                    .filter(|source| offered.insert((file.id, source.node, source.nesting.clone())))
                    .map(|source| (*file, source)),
            );
            searches.resize(offers.len(), search);
        }
        let users = project.files().par_iter().filter(|file| file.is_production());
        let visits: Vec<Visit> = users.filter_map(|user| visit(project, user, &offers)).collect();
        let mut is_used_well: FxHashMap<usize, bool> = FxHashMap::default();
        for &(offer, is_cleared) in visits.iter().flat_map(|visit| &visit.verdicts) {
            *is_used_well.entry(offer).or_insert(true) &= is_cleared;
        }
        for (offer, is_cleared) in is_used_well {
            let (_, source) = &offers[offer];
            let is_relay = crossed > 0 && source.spreads && visits.iter().any(|visit| visit.escaped.contains(&offer));
            if let Some(own) = source.own.filter(|_| is_cleared || is_relay) {
                fresh[searches[offer]].1.escapes[own].is_withdrawn = true;
            }
        }
        all.extend(
            fresh.into_iter().flat_map(|(file, found)| found.escapes.into_iter().map(move |escape| (file, escape))),
        );
        fresh = visits.into_iter().map(|visit| (visit.user, visit.found)).collect();
    }
    distinct(project, all)
}

/// Every file is asked about every offer, so what a script keeps to itself is left out.
fn is_importable(home: &SourceFile, source: &Source) -> bool {
    home.family != Some(Family::Script)
        || source.is_method
        || home.facts().exports.iter().any(|export| export.local == source.name)
        || home.facts().symbols.iter().any(|symbol| symbol.node == source.node && symbol.is_public)
}

fn distinct<'p>(project: &Project, mut all: Vec<(&'p SourceFile, Escape)>) -> Vec<(&'p SourceFile, Escape)> {
    let vocabulary = &project.config.vocabulary;
    let is_game = LazyCell::new(|| {
        project.files().iter().any(|file| file.is_production() && vocabulary.within(&GAMES, &file.path))
    });
    all.retain(|(file, escape)| {
        let is_dice = || {
            escape.origin.cause == Cause::Random
                && escape.setback.is_none()
                && (vocabulary.within(&GENERATORS, &file.path) || *is_game)
        };
        !escape.is_withdrawn && file.is_production() && !is_workshop_file(vocabulary, &file.path) && !is_dice()
    });
    all.retain(|(file, escape)| {
        escape.origin.cause != Cause::Double || !labels_itself(project, file, &escape.origin.key)
    });
    all.sort_by_key(|(file, escape)| {
        (file.id, Reverse(escape.status(false)), escape.stamp.is_none(), escape.site.span)
    });
    let mut reported: FxHashSet<(FileId, String)> = FxHashSet::default();
    all.retain(|(file, escape)| {
        // What a component shows of one named value is one finding, in whichever of its parts.
        let function = escape.site.function.as_deref().unwrap_or_default();
        let is_one_view = escape.exit == Exit::Shown && matches!(escape.origin.cause, Cause::Named | Cause::Staged);
        let holder = function.split('.').next().filter(|_| is_one_view).unwrap_or(function);
        // A double is one finding, however many functions go on to use it.
        let holder = Some((holder, escape.holder)).filter(|_| escape.origin.cause != Cause::Double);
        let by_origin = format!("{holder:?} {}", escape.origin.key);
        let by_place = format!("{:?}", escape.site.span);
        reported.insert((file.id, by_origin)) & reported.insert((file.id, by_place))
    });
    without_echoes(all)
}

fn labels_itself(project: &Project, user: &SourceFile, double: &str) -> bool {
    let home = project.lookup(user, &[double]).map_or(user, |found| found.file);
    project.revisit(home, label::is_anywhere).unwrap_or_default()
}

/// Far from its source, a value is reported once, and only if it is reported nowhere nearer.
fn without_echoes(mut all: Vec<(&SourceFile, Escape)>) -> Vec<(&SourceFile, Escape)> {
    let source = |escape: &Escape| escape.steps.first().map(|step| (step.place.path.clone(), step.place.span));
    all.sort_by_key(|(_, escape)| escape.is_far().then_some((Reverse(escape.status(false)), escape.steps.len())));
    let mut reported = FxHashSet::default();
    all.retain(|(_, escape)| reported.insert(source(escape)) || !escape.is_far() || escape.stamp.is_some());
    all
}

struct Visit<'p> {
    user: &'p SourceFile,
    found: Found,
    /// For each offer that the file uses, whether every use is labelled or asked for.
    verdicts: Vec<(usize, bool)>,
    escaped: Vec<usize>,
}

fn visit<'p>(project: &'p Project, user: &'p SourceFile, offers: &[Offer<'p>]) -> Option<Visit<'p>> {
    let local_name = |(position, (home, source)): (usize, &Offer)| {
        let renames = |item: &Item| matches!(item, Item::Named(name) if *name == source.name);
        let alias = user.facts().imports.iter().find(|fact| renames(&fact.import.item)).map(|fact| &fact.import.local);
        let name = alias.unwrap_or(&source.name);
        let is_near = || source.is_method || reaches(project, user, name, home, source);
        (home.id != user.id && home.family == user.family && user.facts().mentions.contains(name) && is_near())
            .then(|| (position, name.clone()))
    };
    let wanted: Vec<_> = offers.iter().enumerate().filter_map(local_name).collect();
    if wanted.is_empty() {
        return None;
    }
    project.revisit(user, |file| {
        let mut visit = Visit { user, found: Found::default(), verdicts: Vec::new(), escaped: Vec::new() };
        for (position, name) in wanted {
            let (home, source) = &offers[position];
            for node in uses(file, &name).filter(|&node| means(project, user, file, node, home, source)) {
                let seed = Seed {
                    node,
                    origin: source.origin.clone(),
                    steps: source.steps.clone(),
                    nesting: source.nesting.clone(),
                };
                let mut unwanted = Found::default();
                let into = if source.spreads { &mut visit.found } else { &mut unwanted };
                let before = into.escapes.len();
                let is_cleared = Tracer::follow(file, seed, into);
                visit.escaped.extend((into.escapes.len() > before).then_some(position));
                visit.verdicts.push((position, is_cleared));
            }
        }
        visit
    })
}

/// A quick test, without parsing, that the name can mean this definition.
fn reaches(project: &Project, user: &SourceFile, name: &str, home: &SourceFile, source: &Source) -> bool {
    let is_source = |found: auditscan_engine::Definition| found.file.id == home.id && found.symbol.node == source.node;
    project.lookup(user, &[name]).is_some_and(is_source)
        || user.imports().any(|(_, target)| {
            project.imported(target, Some(name)).is_some_and(is_source) || target.files().contains(&home.id)
        })
}

/// The expressions that read a name: `x`, `a.x`, or the call of either.
pub(super) fn uses<'m>(file: &FileView<'m>, name: &str) -> impl Iterator<Item = Node<'m>> {
    let names = file.model.nodes_of(Kind::Name).filter(move |node| node.last_name() == name && !node.has(Flags::TEST));
    names.filter_map(|node| {
        let read =
            if node.role() == Role::Name { node.parent().filter(|parent| parent.is(Kind::Field))? } else { node };
        if read.role() == Role::Callee { read.parent() } else { Some(read) }
    })
}

fn means<'m>(
    project: &Project,
    user: &SourceFile,
    file: &FileView<'m>,
    read: Node<'m>,
    home: &SourceFile,
    source: &Source,
) -> bool {
    // `post(handler)` registers the function, and gets nothing from it.
    if read.role() == Role::Argument && !read.is(Kind::Call) && source.is_function {
        return false;
    }
    let root = read.chain_root();
    let is_shadowed = file.locals.bindings(root).first().is_some_and(|binding| !binding.scope.is(Kind::Root));
    match project.lookup(user, &read.segments()).filter(|_| !is_shadowed) {
        Some(found) if found.file.id == home.id && found.symbol.node == source.node => true,
        // The type of a receiver is unknown, so only a method's telling name identifies it.
        _ => {
            source.is_method
                && read.receiver().is_some()
                && named::naming(file, &source.name).is_some()
                && file.locals.callee(read).is_none()
        }
    }
}
