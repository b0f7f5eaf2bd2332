//! The files that some program of the project is seen to load, starting from those that a runtime or a framework does.
//!
//! This errs towards "not seen", where `stranded` errs towards "in use".

use auditscan_grammars::Family;
use rustc_hash::FxHashSet;

use crate::importers::{ENTRY_NAMES, Importers};
use crate::stranded::{LOADED_FOLDERS, ROUTED, has_templates, is_entry};
use crate::vocabulary::is_listed;
use crate::{FileId, Project, SourceFile, paths};

pub(crate) fn find(project: &Project, importers: &Importers) -> FxHashSet<FileId> {
    let production = || project.files().iter().filter(|file| file.is_production());
    let has_templates = has_templates(project);
    let is_start = |file: &&SourceFile| match file.family {
        Some(Family::Rust) => !file.is_undeclared,
        _ if importers.may_have_unknown(file) => true,
        Some(Family::Script) => has_templates || is_run_by_path(importers, file),
        Some(Family::Python) => !project.is_unmounted(file) && (is_entry(file) || is_in_loaded_folder(importers, file)),
        // Other modules may import any package that is not internal.
        _ => is_entry(file) || file.path.split('/').all(|folder| folder != "internal"),
    };
    let mut pending: Vec<&SourceFile> = production().filter(is_start).collect();
    let packages: FxHashSet<&str> = pending.iter().filter_map(|file| go_package(file)).collect();
    pending.extend(production().filter(|file| go_package(file).is_some_and(|it| packages.contains(it))));
    let mut started: FxHashSet<FileId> = pending.iter().map(|file| file.id).collect();
    while let Some(file) = pending.pop() {
        let imported = file.imports().filter(|(fact, _)| !fact.is_type_only).flat_map(|(_, target)| target.files());
        pending.extend(imported.map(|&id| project.file(id)).filter(|it| !it.is_undeclared && started.insert(it.id)));
    }
    started
}

fn go_package(file: &SourceFile) -> Option<&str> {
    (file.family == Some(Family::Go)).then(|| paths::parent(&file.path))
}

fn is_in_loaded_folder(importers: &Importers, module: &SourceFile) -> bool {
    let folder = paths::file_name(paths::parent(&module.path));
    importers.of(module).is_empty() && is_listed(LOADED_FOLDERS, folder) && !matches!(folder, "src" | "app")
}

fn is_run_by_path(importers: &Importers, script: &SourceFile) -> bool {
    let facts = script.facts();
    let is_module = !facts.exports.is_empty() || facts.symbols.iter().any(|symbol| symbol.is_public);
    let is_routed = script.path.split('/').any(|folder| ROUTED.contains(&folder) || folder == "functions");
    // Beside `route.ts`, a `route.simple.ts` has no address.
    let is_spare = matches!(paths::stem(&script.path), "route" | "page")
        && paths::file_name(&script.path).matches('.').count() > 1;
    let may_start = || is_entry(script) || !is_module || ENTRY_NAMES.contains(&paths::stem(&script.path));
    !is_spare
        && !importers.passed_over.contains(&script.id)
        && (is_routed || importers.of(script).is_empty() && may_start())
}
