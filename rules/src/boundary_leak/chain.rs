//! The shortest way from an import to what a boundary bars, through the files that it leaves open.

use auditscan_engine::boundaries::Exception;
use auditscan_engine::facts::{ImportFact, is_barrel_name};
use auditscan_engine::{FileId, Project, Purpose, SourceFile, Target, paths};
use auditscan_grammars::{Family, Item};
use rustc_hash::FxHashSet;

use super::wall::{Wall, Way, is_wiring};

#[derive(Clone, Copy)]
pub(super) enum End<'p> {
    File(&'p SourceFile),
    Package(&'p str),
}

pub(super) struct Leak<'p> {
    pub(super) end: End<'p>,
    /// The files in between, each with its import that leads on.
    pub(super) steps: Vec<(&'p SourceFile, &'p ImportFact)>,
}

/// An import that leads on, with the name to look for behind a glob.
type Onward<'p> = (&'p ImportFact, &'p Target, Option<&'p str>);

/// A file, and the one name wanted from it, if only one is.
type Visit<'p> = (FileId, Option<&'p str>);

pub(super) struct Search<'p> {
    project: &'p Project,
    wall: Wall<'p>,
    exceptions: Vec<&'p Exception>,
    /// Visits known to lead to nothing that is barred.
    harmless: FxHashSet<Visit<'p>>,
}

/// Examples and quarantines inside a layer belong to it; tests and their doubles do not.
pub(super) fn is_shipped(file: &SourceFile) -> bool {
    file.purpose != Purpose::Test && !file.path.contains("__mocks__/") && !file.path.contains(".stories.")
}

/// Rust's `pub use x::…` beside `mod x;`, `export … from "./x"` in a folder's `index`, and the same in an `__init__.py`.
pub(super) fn offers_own_child(file: &SourceFile, fact: &ImportFact) -> bool {
    let import = &fact.import;
    if file.family == Some(Family::Script) {
        return import.exported
            && is_barrel_name(&file.path)
            && import.module.starts_with("./")
            && !import.module.contains("..");
    }
    if file.family == Some(Family::Python) {
        if !is_barrel_name(&file.path) {
            return false;
        }
        let package = format!(".{}", paths::parent(&file.path).replace('/', "."));
        let mut parents = import.module.match_indices('.').map(|(at, _)| &import.module[..at]);
        let is_below = import.module.starts_with('.') && !import.module.starts_with("..")
            || parents.any(|parent| package.ends_with(&format!(".{parent}")));
        return is_below && fact.function.is_none() && !file.facts().mentions.contains(&import.local);
    }
    let own_name =
        if is_barrel_name(&file.path) { paths::file_name(paths::parent(&file.path)) } else { paths::stem(&file.path) };
    let mut segments = import.module.split("::");
    let child = match segments.next() {
        Some("self") => segments.next(),
        Some("crate") if matches!(paths::file_name(&file.path), "lib.rs" | "main.rs") => segments.next(),
        Some("crate") => segments.skip_while(|segment| *segment != own_name).nth(1),
        first => first,
    };
    import.exported
        && file.facts().modules.iter().any(|module| Some(module.name.as_str()) == child && module.scope == import.scope)
}

fn has_children(file: &SourceFile) -> bool {
    !file.facts().modules.is_empty()
        || matches!(file.family, Some(Family::Script | Family::Python)) && is_barrel_name(&file.path)
}

fn visits<'p>(fact: &'p ImportFact, target: &'p Target, passed_on: Option<&'p str>) -> Vec<Visit<'p>> {
    let Target::Local { files, names } = target else { return Vec::new() };
    let wanted: Vec<Option<&str>> = match (names.first(), passed_on) {
        (Some(name), _) => vec![Some(name)],
        (None, Some(name)) => vec![Some(name)],
        (None, None) if fact.members.is_empty() => vec![None],
        (None, None) => fact.members.iter().map(|member| Some(member.as_str())).collect(),
    };
    files.iter().flat_map(|&file| wanted.iter().map(move |&name| (file, name))).collect()
}

impl<'p> Search<'p> {
    pub(super) fn new(project: &'p Project, wall: Wall<'p>) -> Self {
        let exceptions = project.config.exceptions.iter().map(|exception| exception.get_ref());
        let exceptions = exceptions.filter(|exception| exception.applies_to(wall.name())).collect();
        Self { project, wall, exceptions, harmless: FxHashSet::default() }
    }

    pub(super) fn leak(&mut self, from: &'p SourceFile, fact: &'p ImportFact, target: &'p Target) -> Option<Leak<'p>> {
        // Each step is an import, with the name wanted behind a glob and the position of the step before it.
        let mut steps = vec![(from, fact, target, None, None)];
        let mut seen = FxHashSet::default();
        let mut current = 0;
        while let Some(&(importer, fact, target, passed_on, _)) = steps.get(current) {
            let is_accepted = |to| self.exceptions.iter().any(|exception| exception.accepts(importer, fact, to));
            let is_waived = fact.is_type_only && self.project.config.allow_type_imports;
            let package = self.wall.barred_package(importer, fact).filter(|_| !is_waived && !is_accepted(None));
            let mut end = package.map(End::Package);
            for visit in visits(fact, target, passed_on).into_iter().filter(|_| !is_waived) {
                let file = self.project.file(visit.0);
                if file.id == from.id || !is_shipped(file) && file.layer.is_none() || is_accepted(Some(file)) {
                    continue;
                }
                match self.wall.way(file) {
                    Way::Barred if self.only_names_child(file, target) => {}
                    _ if self.is_bystander(file, fact, target) => {}
                    Way::Barred => end = end.or(Some(End::File(file))),
                    Way::Closed if !has_children(file) || self.wall.is_forbid() => {}
                    way if !self.harmless.contains(&visit) && seen.insert(visit) => {
                        let onward = self.beyond(file, visit.1, way).into_iter();
                        steps.extend(onward.map(|(fact, target, name)| (file, fact, target, name, Some(current))));
                    }
                    _ => {}
                }
            }
            if let Some(end) = end {
                let taken = std::iter::successors(Some(current), |&at| steps[at].4).filter(|&at| at > 0);
                let mut steps: Vec<_> = taken.map(|at| (steps[at].0, steps[at].1)).collect();
                steps.reverse();
                return Some(Leak { end, steps });
            }
            current += 1;
        }
        self.harmless.extend(seen);
        None
    }

    /// No path reaches a Rust module but through its parent, so what a parent hands on from a permitted child is the child's.
    fn only_names_child(&self, parent: &SourceFile, target: &Target) -> bool {
        let is_child = |file: &SourceFile| {
            let folder = if is_barrel_name(&parent.path) {
                paths::parent(&parent.path)
            } else {
                parent.path.trim_end_matches(".rs")
            };
            file.id != parent.id && paths::parent(&file.path) == folder
        };
        parent.family == Some(Family::Rust)
            && matches!(self.wall, Wall::Layer(_))
            && self
                .project
                .imported(target, None)
                .is_some_and(|found| is_child(found.file) && self.wall.way(found.file) == Way::Closed)
    }

    /// The files of one Go package can lie in several layers. An import is of those that define what it uses.
    fn is_bystander(&self, file: &SourceFile, fact: &ImportFact, target: &Target) -> bool {
        let package = || target.files().iter().map(|&id| self.project.file(id));
        let defines_used = |home: &SourceFile| {
            home.facts().symbols.iter().any(|symbol| symbol.owner.is_empty() && fact.members.contains(&symbol.name))
        };
        file.family == Some(Family::Go)
            && package().any(|other| other.layer != file.layer)
            && !defines_used(file)
            && package().any(defines_used)
    }

    /// A chain stops at the composition root and at a file with a layer, unless the name is only handed on there.
    fn beyond(&self, file: &'p SourceFile, name: Option<&'p str>, way: Way) -> Vec<Onward<'p>> {
        let is_root = !self.wall.is_forbid() && is_wiring(&self.project.config, file);
        if way == Way::Open && !is_root {
            return self.onward(file, name);
        }
        let Some(name) = name else { return Vec::new() };
        let mut onward = self.onward(file, Some(name));
        onward.retain(|(fact, _, behind_glob)| {
            let hands_on = fact.import.exported && (fact.import.local == name || behind_glob.is_some());
            hands_on && (way == Way::Open || offers_own_child(file, fact))
        });
        onward
    }

    /// The imports that a file needs in order to supply `name`.
    fn onward(&self, file: &'p SourceFile, name: Option<&'p str>) -> Vec<Onward<'p>> {
        let facts = file.facts();
        let imports = || file.imports().filter(|(fact, _)| !fact.import.in_test);
        let everything = || imports().map(|(fact, target)| (fact, target, None)).collect();
        let is_barrel = is_barrel_name(&file.path);
        let Some(name) = name.filter(|_| file.family != Some(Family::Go)) else {
            // Naming a Rust module takes nothing from it; the paths that go through it are followed one by one.
            let names_only = file.family == Some(Family::Rust) && is_barrel;
            return if names_only {
                imports()
                    .filter(|(f, _)| f.import.exported && !file.path.ends_with("lib.rs"))
                    .map(|(f, t)| (f, t, None))
                    .collect()
            } else {
                everything()
            };
        };
        let local = facts.exports.iter().find(|export| export.name == name).map_or(name, |export| &export.local);
        let is_defined = facts.symbols.iter().any(|symbol| symbol.name == local && symbol.owner.is_empty());
        let only_gathers = is_barrel || facts.symbols.is_empty() || file.family != Some(Family::Python) && !is_defined;
        if !only_gathers {
            // What a script merely exports again is no part of the name that it defines.
            let is_needed = |fact: &ImportFact| file.family != Some(Family::Script) || !fact.import.exported;
            return imports().filter(|(fact, _)| is_needed(fact)).map(|(fact, target)| (fact, target, None)).collect();
        }
        let (mut needed, mut spans) = (vec![local], Vec::new());
        let mut next = 0;
        while let Some(&current) = needed.get(next) {
            for symbol in facts
                .symbols
                .iter()
                .filter(|symbol| !symbol.in_test && (symbol.name == current || symbol.owner == current))
            {
                spans.push(symbol.span);
                needed.extend(
                    symbol
                        .uses
                        .iter()
                        .map(|used| used.as_str())
                        .filter(|used| !needed.contains(used))
                        .collect::<Vec<_>>(),
                );
            }
            next += 1;
        }
        let supplies = |fact: &ImportFact| {
            needed.contains(&fact.import.local.split('.').next().unwrap_or_default()) && !fact.import.local.is_empty()
                || spans.iter().any(|span| span.contains(fact.import.span))
                || fact.import.scope.first().is_some_and(|module| module == local)
        };
        let named: Vec<_> =
            imports().filter(|(fact, _)| supplies(fact)).map(|(fact, target)| (fact, target, None)).collect();
        if is_defined || !named.is_empty() {
            return named;
        }
        let globs: Vec<_> = imports().filter(|(fact, _)| fact.import.item == Item::Glob).collect();
        let behind_globs = globs.iter().filter(|(_, target)| self.project.imported(target, Some(name)).is_some());
        let found: Vec<_> = behind_globs.map(|&(fact, target)| (fact, target, Some(name))).collect();
        if found.is_empty() && globs.is_empty() && !is_barrel { everything() } else { found }
    }
}
