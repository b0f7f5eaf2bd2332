//! Production code that imports test doubles.

use auditscan_engine::facts::ImportFact;
use auditscan_engine::vocabulary::words;
use auditscan_engine::{FileView, Project, Purpose, SourceFile, Target, code, paths};
use auditscan_grammars::{Item, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use super::label;
use super::origin::{Cause, Origin};
use super::spread::uses;
use super::trace::Tracer;
use super::words::{DEFINITIONS, FAKE, FIXED_CONTENT, HARNESSES, TEST_DOUBLES};
use super::{Found, is_workshop, is_workshop_file};
use crate::reading::guards::is_opted_in;

type Import<'p> = (&'p SourceFile, Double<'p>);

pub(crate) struct Double<'p> {
    pub(crate) fact: &'p ImportFact,
    /// It is a file of the project, not a package.
    pub(crate) is_quarantined: bool,
    pub(crate) is_plain: bool,
    /// Its folder, when only a name such as `fixtures` makes that a quarantine.
    doubtful_folder: Option<String>,
}

fn double<'p>(project: &Project, fact: &'p ImportFact, target: &Target) -> Option<Double<'p>> {
    let import = &fact.import;
    let quarantined = |path: &str, purpose| {
        if purpose != Purpose::Fake {
            return None;
        }
        let is_declared = paths::any_matches(&project.config.fakes, path);
        let vocabulary = &project.config.vocabulary;
        let is_named = |name: &str| vocabulary.within(&FAKE, name);
        // A folder called `mock` gathers real tables too, over time.
        let is_certain = is_declared || path.contains("__mocks__");
        let is_plain = is_certain || vocabulary.is(&FAKE, paths::file_name(&import.module));
        let is_content = [&FIXED_CONTENT, &DEFINITIONS].iter().any(|table| vocabulary.ends(table, &import.local));
        // `isMockMode` is the switch, and none of the data.
        let is_switch = words(&import.local).first().is_some_and(|verb| verb == "is" || verb == "should");
        let is_content = (is_content && !is_named(&import.local) || is_switch) && !is_declared;
        let doubtful_folder = (!is_certain).then(|| paths::parent(path).to_owned());
        (!is_content).then_some(Double { fact, is_quarantined: true, is_plain, doubtful_folder })
    };
    match target {
        Target::Local { files, .. } => {
            // A Go package may keep a file of mocks beside its real code.
            let mut files = files.iter().map(|&id| project.file(id));
            let is_real = files.clone().any(SourceFile::is_production);
            files.find_map(|file| quarantined(&file.path, file.purpose)).filter(|_| !is_real)
        }
        Target::Data(path) => quarantined(path, Purpose::of(path, &project.config)),
        Target::External => {
            let item = if let Item::Named(name) = &import.item { name.as_str() } else { "" };
            let is_hosted =
                import.module.split('/').next().is_some_and(|host| host.contains('.')) && import.module.contains('/');
            let (vocabulary, module) = (&project.config.vocabulary, import.module.as_str());
            let package = module.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches("/v");
            let is_double = match () {
                () if is_hosted => vocabulary.ends(&TEST_DOUBLES, package),
                () => [module, module.split("::").next().unwrap_or(module), &format!("{module} {item}")]
                    .iter()
                    .any(|name| vocabulary.is(&TEST_DOUBLES, name)),
            };
            (is_double && !words(item).contains(&"automock".into())).then_some(Double {
                fact,
                is_quarantined: false,
                is_plain: false,
                doubtful_folder: None,
            })
        }
        Target::Unresolved => None,
    }
}

/// A `fixtures` or `mock` folder that many files use and no test does may hold a site's real copy, so it is reported once.
pub(crate) fn one_for_each_store_of_content<'p>(project: &Project, mut all: Vec<Import<'p>>) -> Vec<Import<'p>> {
    const MANY_USERS: usize = 4;
    let mut users: FxHashMap<String, usize> = FxHashMap::default();
    for folder in all.iter().filter_map(|(_, double)| double.doubtful_folder.clone()) {
        *users.entry(folder).or_default() += 1;
    }
    users.retain(|folder, count| *count >= MANY_USERS && !serves_tests(project, folder));
    let mut reported = FxHashSet::default();
    all.retain(|(_, double)| {
        double
            .doubtful_folder
            .as_ref()
            .is_none_or(|folder| !users.contains_key(folder) || reported.insert(folder.clone()))
    });
    all
}

fn serves_tests(project: &Project, folder: &str) -> bool {
    let tests = project.files().iter().filter(|file| file.purpose == Purpose::Test);
    let mut imported = tests.flat_map(SourceFile::imports).flat_map(|(_, target)| target.files());
    imported.any(|&id| paths::parent(&project.file(id).path) == folder)
}

/// The imports of doubles that something uses without being asked to, and the failures that they are made to answer.
pub(crate) fn imported<'p>(project: &'p Project, user: &'p SourceFile) -> (Vec<Double<'p>>, Found) {
    let shipped = user.imports().filter(|(fact, _)| !fact.import.in_test && !fact.import.inline);
    let mut doubles: Vec<Double> = shipped.filter_map(|(fact, target)| double(project, fact, target)).collect();
    doubles.retain(|double| {
        double.is_quarantined && double.is_plain || !project.config.vocabulary.within(&HARNESSES, &user.path)
    });
    let mut found = Found::default();
    if doubles.is_empty() || is_workshop_file(&project.config.vocabulary, &user.path) {
        return (Vec::new(), found);
    }
    project.revisit(user, |file| {
        doubles.retain(|double| is_unasked(file, double, &mut found));
        // The file marks some of its answers as made up, which may be all that hold the import's data.
        let is_labelled = label::is_anywhere(file);
        doubles.iter_mut().for_each(|double| double.is_plain &= !is_labelled);
    });
    doubles.dedup_by_key(|double| double.fact.import.span);
    (doubles, found)
}

fn is_unasked<'m>(file: &FileView<'m>, double: &Double, found: &mut Found) -> bool {
    let import = &double.fact.import;
    let is_excused = |node: Node<'m>| is_opted_in(file, node) || is_workshop(file, node);
    if is_excused(file.model.node_at(import.span.start)) || file.model.slice(import.span).starts_with("import type") {
        return false;
    }
    if import.local.is_empty() || import.exported && uses(file, &import.local).next().is_none() {
        return !import.exported || double.is_plain && !auditscan_engine::facts::is_barrel_name(file.path);
    }
    let is_use =
        |node: &Node| !import.span.contains(node.span()) && node.enclosing(auditscan_grammars::Kind::Type).is_none();
    let reads: Vec<Node> = uses(file, &import.local).filter(is_use).collect();
    for &read in reads.iter().filter(|_| double.is_quarantined) {
        let origin = Origin::new(Cause::Quarantined, &import.local, format!("test data from {}", code(&import.module)));
        let origin = Origin { is_plain: double.is_plain, is_bulk: true, needs_error: !double.is_plain, ..origin };
        Tracer::follow(file, origin.at(file.path, read, import.span, "imported here"), found);
    }
    let is_typed_only = file
        .model
        .nodes_of(auditscan_grammars::Kind::Type)
        .any(|written| written.text().contains(import.local.as_str()));
    // A bundler drops an import that nothing uses.
    let is_dropped = is_typed_only || file.family() == auditscan_grammars::Family::Script;
    if reads.is_empty() { !is_dropped } else { !reads.into_iter().all(is_excused) }
}
