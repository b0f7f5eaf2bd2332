//! Go: an import belongs to the module with the longest matching path.

use auditscan_grammars::Family;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Resolver, Target, resolve_each};
use crate::source::Source;
use crate::{FileId, SourceFile, paths};

/// A module path, and the folder that holds it unless it is outside code.
type Route = (String, Option<String>);

#[derive(Default)]
struct Manifest {
    /// Its own module, the modules that a workspace uses, and replacements.
    routes: Vec<Route>,
    required: Vec<Route>,
}

pub(super) struct Modules<'f> {
    packages: FxHashMap<&'f str, SmallVec<[FileId; 2]>>,
    /// By the path of the `go.mod` or `go.work` file.
    manifests: FxHashMap<String, Manifest>,
    /// Every module of the repository, for one that requires its sibling by version.
    siblings: Vec<Route>,
}

impl<'f> Modules<'f> {
    pub(super) fn new(source: &dyn Source, files: &'f [SourceFile]) -> Self {
        let mut packages: FxHashMap<&str, SmallVec<_>> = FxHashMap::default();
        for file in files.iter().filter(|file| file.family == Some(Family::Go) && !file.path.ends_with("_test.go")) {
            packages.entry(paths::parent(&file.path)).or_default().push(file.id);
        }
        let listing = source.listing();
        let manifests =
            listing.named("go.mod").chain(listing.named("go.work")).map(|path| (path.to_owned(), read(source, path)));
        let modules = listing.named("go.mod").filter(|path| !path.split('/').any(|folder| folder == "testdata"));
        let siblings = modules.filter_map(|path| module_in(source, paths::parent(path))).collect();
        Self { packages, manifests: manifests.collect(), siblings }
    }
}

impl Resolver for Modules<'_> {
    fn resolve_all(&self, file: &SourceFile) -> Vec<Target> {
        let nearest =
            |name| paths::ancestors(&file.path).find_map(|folder| self.manifests.get(&paths::child(folder, name)));
        let (module, workspace) = (nearest("go.mod"), nearest("go.work"));
        let declared = workspace.into_iter().chain(module).flat_map(|manifest| &manifest.routes);
        let routes = declared.chain(&self.siblings).chain(module.into_iter().flat_map(|manifest| &manifest.required));
        resolve_each(file, |import| {
            let matching =
                routes.clone().filter(|(path, _)| !path.is_empty() && paths::is_within(&import.module, path));
            let folder = match matching.min_by_key(|(path, _)| std::cmp::Reverse(path.len())) {
                _ if import.module.starts_with('.') => paths::join(paths::parent(&file.path), &import.module),
                Some((path, Some(folder))) => paths::join(folder, &import.module[path.len()..]),
                _ => return Target::External,
            };
            let package = folder.and_then(|folder| self.packages.get(folder.as_str()));
            package.map_or(Target::Unresolved, |files| Target::Local { files: files.clone(), names: Box::default() })
        })
    }
}

/// Each directive as its keyword and arguments, with blocks unfolded.
fn directives(text: &str) -> Vec<(&str, Vec<&str>)> {
    let mut block = None;
    let mut found = Vec::new();
    for line in text.lines().map(|line| line.split("//").next().unwrap_or_default().trim()) {
        let mut words: Vec<&str> = line.split_whitespace().map(|word| word.trim_matches(['"', '`'])).collect();
        match (line.strip_suffix('('), block) {
            (Some(keyword), _) => block = Some(keyword.trim()),
            _ if line == ")" => block = None,
            _ if words.is_empty() => {}
            (None, Some(keyword)) => found.push((keyword, words)),
            (None, None) => found.push((words.remove(0), words)),
        }
    }
    found
}

fn module_in(source: &dyn Source, folder: &str) -> Option<Route> {
    let text = source.text(&paths::child(folder, "go.mod"))?;
    let (_, arguments) = directives(&text).into_iter().find(|(keyword, _)| *keyword == "module")?;
    Some(((*arguments.first()?).to_owned(), Some(folder.to_owned())))
}

fn read(source: &dyn Source, path: &str) -> Manifest {
    let (folder, text) = (paths::parent(path), source.text(path).unwrap_or_default());
    let mut manifest = Manifest::default();
    for (keyword, arguments) in directives(&text) {
        match (keyword, arguments.as_slice()) {
            ("module", [module, ..]) => manifest.routes.push(((*module).to_owned(), Some(folder.to_owned()))),
            ("use", [member, ..]) => {
                manifest.routes.extend(paths::join(folder, member).and_then(|m| module_in(source, &m)))
            }
            ("require", [module, ..]) => manifest.required.push(((*module).to_owned(), None)),
            ("replace", [module, .., last]) => {
                let local = last.starts_with('.').then(|| paths::join(folder, last)).flatten();
                manifest.routes.push(((*module).to_owned(), local));
            }
            _ => {}
        }
    }
    manifest
}
