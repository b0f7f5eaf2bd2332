//! Who imports each file, and which files their project has left behind.

use auditscan_grammars::Family;
use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::imported_name;
use crate::{FileId, Project, SourceFile, Target, paths};

/// Folders whose files, at any depth, are of one kind.
const SCREEN_FOLDERS: [&str; 4] = ["pages", "screens", "views", "components"];
/// Frameworks load files of these names by their paths.
pub(crate) const ENTRY_NAMES: [&str; 12] =
    ["page", "layout", "route", "index", "main", "App", "app", "root", "error", "loading", "not-found", "template"];

pub(crate) struct Importers {
    of: FxHashMap<FileId, Vec<FileId>>,
    /// An alias or a search path that is not understood may lead to any file of these names.
    unknown: FxHashSet<CompactString>,
    pub(crate) passed_over: FxHashSet<FileId>,
}

impl Importers {
    pub(crate) fn new(project: &Project) -> Self {
        let mut of: FxHashMap<FileId, Vec<FileId>> = FxHashMap::default();
        let mut unknown: FxHashSet<CompactString> = FxHashSet::default();
        for user in project.files().iter().filter(|user| user.is_production()) {
            for (fact, target) in user.imports() {
                if matches!(target, Target::External | Target::Unresolved) {
                    let module = fact.import.module.as_str();
                    if user.family == Some(Family::Python) {
                        unknown.extend(module.rsplit('.').take(1).chain(imported_name(&fact.import)).map(Into::into));
                    } else {
                        unknown.insert(paths::stem(module).into());
                    }
                }
                for &id in target.files() {
                    let known = of.entry(id).or_default();
                    known.extend((known.last() != Some(&user.id)).then_some(user.id));
                }
            }
        }
        let is_passed_over = |file: &&SourceFile| {
            let stem = paths::stem(&file.path);
            !of.contains_key(&file.id) && !ENTRY_NAMES.contains(&stem) && !unknown.contains(stem)
        };
        let passed_over = imported_kinds(project, &of).flatten().filter(is_passed_over).map(|file| file.id).collect();
        Self { of, unknown, passed_over }
    }

    pub(crate) fn has_none(&self, file: &SourceFile) -> bool {
        self.of(file).is_empty() && !self.may_have_unknown(file)
    }

    pub(crate) fn may_have_unknown(&self, file: &SourceFile) -> bool {
        let goes_by_folder = file.family == Some(Family::Go) || paths::stem(&file.path) == "index";
        self.unknown.contains(paths::stem(if goes_by_folder { paths::parent(&file.path) } else { &file.path }))
    }

    pub(crate) fn of(&self, file: &SourceFile) -> &[FileId] {
        self.of.get(&file.id).map_or(&[], Vec::as_slice)
    }
}

/// The groups of like files in which several are imported, so that no framework loads them by their paths.
fn imported_kinds<'p>(
    project: &'p Project,
    importers: &FxHashMap<FileId, Vec<FileId>>,
) -> impl Iterator<Item = Vec<&'p SourceFile>> {
    let has_unread_importers = project.paths().any(|path| path.ends_with(".astro") || path.ends_with(".mdx"));
    let loads_pages =
        |file: &SourceFile| paths::stem(&file.path) == "_app" || file.facts().mentions.contains("createInertiaApp");
    let routes_by_path = project.files().iter().any(loads_pages);
    let mut kinds: FxHashMap<&str, Vec<&SourceFile>> = FxHashMap::default();
    for file in project.files().iter().filter(|file| file.is_production() && !has_unread_importers) {
        let is_routed = |kind: &&str| routes_by_path && paths::file_name(kind).eq_ignore_ascii_case("pages");
        if let Some(kind) = kind(file).filter(|kind| !is_routed(kind)) {
            kinds.entry(kind).or_default().push(file);
        }
    }
    kinds.into_values().filter(|files| files.iter().filter(|file| importers.contains_key(&file.id)).count() > 1)
}

/// The folder that holds the file's kind: its screens, or the default exports beside it.
fn kind(file: &SourceFile) -> Option<&str> {
    let (folder, exports) = (paths::parent(&file.path), &file.facts().exports);
    let holders = || std::iter::successors(Some(folder), |it| Some(paths::parent(it)).filter(|up| !up.is_empty()));
    let offers = || !exports.is_empty() || file.facts().symbols.iter().any(|symbol| symbol.is_public);
    let is_screen = file.path.ends_with("sx") && offers();
    let screens = holders().find(|holder| is_screen && SCREEN_FOLDERS.contains(&paths::file_name(holder)));
    let may_be_route = is_screen && holders().any(|holder| matches!(paths::file_name(holder), "routes" | "app"));
    screens.or((!may_be_route && exports.iter().any(|export| export.name == "default")).then_some(folder))
}
