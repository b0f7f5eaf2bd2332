//! Modules that no program of the project loads: nothing imports them, or only such modules do.

use auditscan_grammars::{Family, Kind, Model, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::importers::Importers;
use crate::vocabulary::is_listed;
use crate::{FileId, Project, SourceFile, paths};

/// Where fewer files are imported, one that is not is as likely the program itself.
const SMALLEST_PROGRAM: usize = 20;
/// Folders of code that is there to be imported.
const LIBRARIES: [&str; 9] =
    ["lib", "services", "service", "utils", "hooks", "helpers", "core", "integrations", "stores"];
/// How far below one of those a module may lie.
const LIBRARY_DEPTH: usize = 3;
/// Folders whose files a framework or a person runs by their paths.
pub(crate) const LOADED_FOLDERS: &str =
    "src app api routes pages functions commands migrations plugins templatetags scripts bin";
/// Below these, at any depth, a script's path may be its address.
pub(crate) const ROUTED: [&str; 4] = ["app", "pages", "routes", "api"];
/// Modules that are loaded by their names, and what such modules define.
const LOADED_MODULES: &str = "__init__ main app server urls views models admin apps tasks signals settings wsgi asgi \
    middleware context_processors permissions authentication pagination worker";
const LOADED_NAMES: [&str; 6] = ["main", "handler", "Handler", "lambda_handler", "GET", "POST"];

/// It does something when it is loaded, so it needs no importer.
pub(crate) fn runs_itself(model: &Model) -> bool {
    let registers = |function: Node| function.decorators().any(|decorator| !decorator.text().contains("cache"));
    model.root().children().any(|statement| match statement.kind() {
        Kind::Call => !["basicConfig", "load_dotenv", "filterwarnings"].contains(&statement.last_name()),
        Kind::If => ["__main__", "require.main", "import.meta"].iter().any(|guard| statement.text().contains(guard)),
        Kind::Loop | Kind::Scope => true,
        Kind::Function => registers(statement),
        _ => false,
    })
}

pub(crate) fn find(project: &Project, importers: &Importers) -> FxHashSet<FileId> {
    let census = Census::take(project, importers);
    let is_left = |file: &&SourceFile| {
        file.path.ends_with("sx") && importers.passed_over.contains(&file.id)
            || importers.has_none(file) && census.is_there_to_be_imported(file)
    };
    let mut pending: Vec<&SourceFile> =
        project.files().iter().filter(|it| it.is_production()).filter(is_left).collect();
    let mut stranded: FxHashSet<FileId> = pending.iter().map(|file| file.id).collect();
    while let Some(file) = pending.pop() {
        for used in file.imports().flat_map(|(_, target)| target.files()).map(|&id| project.file(id)) {
            let needs_importer = used.path.ends_with("sx") || !is_entry(used) && !importers.may_have_unknown(used);
            let has_lost_all = importers.of(used).iter().all(|user| stranded.contains(user));
            pending.extend((needs_importer && has_lost_all && stranded.insert(used.id)).then_some(used));
        }
    }
    stranded
}

/// Some files that can import scripts are not read.
pub(crate) fn has_templates(project: &Project) -> bool {
    project.paths().any(|path| [".vue", ".svelte", ".astro", ".mdx"].iter().any(|end| path.ends_with(end)))
}

pub(crate) fn is_entry(file: &SourceFile) -> bool {
    let facts = file.facts();
    facts.runs_itself
        || file.family != Some(Family::Go) && is_listed(LOADED_MODULES, paths::stem(&file.path))
        || facts.symbols.iter().any(|symbol| symbol.owner.is_empty() && LOADED_NAMES.contains(&symbol.name.as_str()))
}

#[derive(Clone, Copy, Default)]
struct Count {
    files: usize,
    imported: usize,
    entries: usize,
}

impl Count {
    fn is_mostly_imported(self) -> bool {
        2 * self.imported > self.files
    }
}

/// How far imports hold each language's files together, and each folder's.
struct Census<'p> {
    languages: FxHashMap<Option<Family>, Count>,
    folders: FxHashMap<&'p str, Count>,
    has_templates: bool,
}

impl<'p> Census<'p> {
    fn take(project: &'p Project, importers: &Importers) -> Self {
        let has_templates = has_templates(project);
        let mut census = Self { languages: FxHashMap::default(), folders: FxHashMap::default(), has_templates };
        for file in project.files().iter().filter(|file| file.is_production()) {
            let is_imported = !importers.of(file).is_empty();
            let folder = census.folders.entry(paths::parent(&file.path)).or_default();
            for count in [census.languages.entry(file.family).or_default(), folder] {
                count.files += 1;
                count.imported += usize::from(is_imported);
                count.entries += usize::from(file.family == Some(Family::Go) && !is_imported && is_entry(file));
            }
        }
        census
    }

    fn is_there_to_be_imported(&self, file: &SourceFile) -> bool {
        let (language, folder) = (self.languages[&file.family], self.folders[paths::parent(&file.path)]);
        let is_module = || {
            let folders = paths::ancestors(&file.path).map(paths::file_name);
            let mut holders =
                folders.take_while(|name| !is_listed(LOADED_FOLDERS, name)).take(LIBRARY_DEPTH).peekable();
            let is_routed = file.family == Some(Family::Script)
                && (paths::stem(&file.path) == "index" || file.path.split('/').any(|it| ROUTED.contains(&it)));
            let is_among_modules =
                holders.peek().is_some() && folder.imported > 1 && folder.is_mostly_imported() && !is_routed;
            (is_among_modules || holders.any(|name| LIBRARIES.contains(&name))) && !is_entry(file)
        };
        language.imported >= SMALLEST_PROGRAM
            && match file.family {
                // No other module may import a package under `internal`.
                Some(Family::Go) => {
                    language.entries > 0 && folder.entries == 0 && file.path.split('/').any(|it| it == "internal")
                }
                Some(Family::Script) => {
                    // Frameworks load default exports by their paths, which `Importers` looks into.
                    let exports = &file.facts().exports;
                    let offers = !exports.is_empty() || file.facts().symbols.iter().any(|symbol| symbol.is_public);
                    offers
                        && exports.iter().all(|export| export.name != "default")
                        && !self.has_templates
                        && is_module()
                }
                Some(Family::Python) => is_module(),
                _ => false,
            }
    }
}
