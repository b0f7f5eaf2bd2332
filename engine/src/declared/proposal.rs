//! An order of layers that today's imports mostly follow. It is only ever a suggestion.

use std::collections::{BTreeMap, BTreeSet};

use auditscan_grammars::Family;
use serde::Serialize;

use super::DraftLayer;
use crate::report::counted;
use crate::{Project, SourceFile, paths};

/// Folders that only gather others.
const GATHERERS: [&str; 9] = ["src", "lib", "libs", "internal", "pkg", "packages", "crates", "apps", "modules"];
/// More than a person would read through.
const MOST_LAYERS: usize = 20;

#[derive(Serialize)]
pub struct Proposal {
    /// From the top.
    pub layers: Vec<DraftLayer>,
    /// Imports between the layers that follow the order, and that do not.
    pub downward: usize,
    pub upward: usize,
}

/// A folder or file that could be a layer, by its path without an extension.
type Unit<'p> = &'p str;

impl Proposal {
    /// Looks at the root's folders, and inside the largest for as long as that shows more imports.
    pub fn of(project: &Project) -> Option<Self> {
        let files: Vec<&SourceFile> =
            project.files().iter().filter(|file| file.is_production() && file.family.is_some()).collect();
        let dominant = |base: &&str| {
            let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
            let below = files.iter().filter_map(|file| {
                paths::ancestors(&file.path).find(|folder| !folder.is_empty() && paths::parent(folder) == *base)
            });
            below.for_each(|folder| *sizes.entry(folder).or_default() += 1);
            sizes.into_iter().find(|(_, size)| size * 4 > files.len() * 3).map(|(folder, _)| folder)
        };
        let bases: Vec<&str> = std::iter::successors(Some(""), dominant).collect();
        let best = |loose_files| {
            let proposals = bases.iter().rev().filter_map(|base| Self::below(project, &files, base, loose_files));
            proposals.max_by_key(|proposal| proposal.downward)
        };
        best(false).or_else(|| best(true))
    }

    fn below(project: &Project, files: &[&SourceFile], base: &str, loose_files: bool) -> Option<Self> {
        let mut members: BTreeMap<Unit, BTreeSet<&str>> = BTreeMap::new();
        let mut imports: BTreeMap<(Unit, Unit), usize> = BTreeMap::new();
        for (file, (from, path)) in files.iter().filter_map(|file| Some((file, unit(file, base, loose_files)?))) {
            members.entry(from).or_default().insert(path);
            let mut seen = BTreeSet::new();
            for (fact, target) in file.imports().filter(|(fact, _)| !fact.import.in_test) {
                let to = target.files().first().and_then(|&id| unit(project.file(id), base, loose_files));
                if let Some((to, _)) = to.filter(|(to, _)| *to != from && seen.insert((fact.line, *to))) {
                    *imports.entry((from, to)).or_default() += 1;
                }
            }
        }
        let traffic =
            |unit: Unit| imports.iter().filter(|((a, b), _)| *a == unit || *b == unit).map(|(_, n)| n).sum::<usize>();
        let mut units: Vec<Unit> = members.keys().copied().filter(|unit| traffic(unit) > 0).collect();
        units.sort_by_cached_key(|unit| std::cmp::Reverse(traffic(unit)));
        units.truncate(MOST_LAYERS);
        let order = arrange(units, &imports);
        let position = |unit| order.iter().position(|other| *other == unit);
        let count = |is_down: bool| {
            let along = imports
                .iter()
                .filter(|((a, b), _)| position(*a).zip(position(*b)).is_some_and(|(a, b)| (a < b) == is_down));
            along.map(|(_, count)| count).sum()
        };
        let layer = |unit: &Unit| {
            let is_unique = order.iter().filter(|other| paths::file_name(other) == paths::file_name(unit)).count() == 1;
            let name = if is_unique { paths::file_name(unit) } else { unit };
            DraftLayer::new(name, members[unit].iter().map(|path| (*path).to_owned()).collect())
        };
        (order.len() > 1).then(|| Self {
            layers: order.iter().map(layer).collect(),
            downward: count(true),
            upward: count(false),
        })
    }

    pub fn summary(&self) -> String {
        format!(
            "This order fits {} of the {} between these parts.",
            self.downward,
            counted(self.downward + self.upward, "direct import")
        )
    }

    /// As comments for a config.
    pub fn text(&self) -> String {
        let layers = self.layers.iter().map(DraftLayer::text).collect::<Vec<_>>().join("\n");
        let text = format!(
            "A proposal from today's imports, top first. It is not checked until you uncomment it.\n{}\n\n{layers}",
            self.summary()
        );
        text.lines().map(|line| format!("# {line}").trim_end().to_owned() + "\n").collect()
    }
}

/// A file's unit, and the path that stands for it there. In Rust a lone file is a module like any folder.
fn unit<'p>(file: &'p SourceFile, base: &str, loose_files: bool) -> Option<(Unit<'p>, &'p str)> {
    let parts: Vec<&str> = std::iter::once(file.path.as_str()).chain(paths::ancestors(&file.path)).collect();
    let mut below = parts.into_iter().rev().skip_while(|part| *part != base).skip(1);
    let path = below.find(|part| !GATHERERS.contains(&paths::file_name(part))).filter(|_| file.is_production())?;
    let stands_alone = (loose_files || file.family == Some(Family::Rust))
        && file.family != Some(Family::Go)
        && !crate::facts::is_barrel_name(path);
    if path == file.path { Some((path.rsplit_once('.').filter(|_| stands_alone)?.0, path)) } else { Some((path, path)) }
}

/// Takes, again and again, the unit whose imports with the rest most go out from it.
fn arrange<'p>(mut rest: Vec<Unit<'p>>, imports: &BTreeMap<(Unit<'p>, Unit<'p>), usize>) -> Vec<Unit<'p>> {
    let mut order = Vec::new();
    let between = |from, to| imports.get(&(from, to)).copied().unwrap_or(0) as f64;
    loop {
        let incoming_share = |unit| {
            let incoming: f64 = rest.iter().map(|&other| between(other, unit)).sum();
            incoming / (incoming + rest.iter().map(|&other| between(unit, other)).sum::<f64>()).max(1.0)
        };
        let top = (0..rest.len()).min_by(|&a, &b| incoming_share(rest[a]).total_cmp(&incoming_share(rest[b])));
        let Some(top) = top else { return order };
        order.push(rest.remove(top));
    }
}
