//! Rust: the module tree of every crate, and paths through it.

use auditscan_grammars::{Family, Import, Item};
use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::cargo::{self, Package};
use super::{Resolver, Target, find, resolve_each};
use crate::source::Source;
use crate::{FileId, SourceFile, paths};

type ModuleId = usize;
/// How many `use` lines a path is followed through.
const MOST_ALIASES: usize = 8;

struct Module<'f> {
    file: FileId,
    parent: Option<ModuleId>,
    root: ModuleId,
    /// Several files can stand for one module, each under its own `cfg`. `None` is a declared file that is missing.
    children: FxHashMap<CompactString, Option<ModuleId>>,
    /// Where the files of its child modules are.
    folder: String,
    for_tests: bool,
    is_inline: bool,
    /// Its `use` lines by the name that they bring in, and its globs of the project's own modules under `*`.
    uses: FxHashMap<&'f str, Vec<&'f Import>>,
}

pub(super) struct Modules<'f> {
    files: &'f [SourceFile],
    modules: Vec<Module<'f>>,
    of_file: FxHashMap<FileId, ModuleId>,
    /// How many modules the crates of the manifests declare. Later ones were adopted.
    declared: usize,
    /// For each crate root, the project's crates that it can name.
    crates: FxHashMap<ModuleId, FxHashMap<String, ModuleId>>,
}

impl<'f> Modules<'f> {
    pub(super) fn new(source: &dyn Source, files: &'f [SourceFile]) -> Self {
        let (modules, of_file, crates) = Default::default();
        let mut this = Self { files, modules, of_file, declared: 0, crates };
        let packages = cargo::packages(source);
        let libraries: Vec<Option<ModuleId>> =
            packages.iter().map(|package| this.add_crate(&package.library.1, false)).collect();
        for (package, library) in packages.iter().zip(&libraries) {
            let named = |(alias, folder): &(Option<String>, String)| {
                let position = packages.iter().position(|other: &Package| other.folder == *folder)?;
                Some((alias.clone().unwrap_or_else(|| packages[position].library.0.clone()), libraries[position]?))
            };
            let own = library.map(|root| (package.library.0.clone(), root));
            let visible: FxHashMap<String, ModuleId> =
                package.dependencies.iter().filter_map(named).chain(own).collect();
            let others: Vec<_> =
                package.roots.iter().filter_map(|(path, for_tests)| this.add_crate(path, *for_tests)).collect();
            this.crates.extend(library.iter().chain(&others).map(|&root| (root, visible.clone())));
        }
        this.declared = this.modules.len();
        let mut unreached: Vec<&SourceFile> = files.iter().filter(|file| file.family == Some(Family::Rust)).collect();
        unreached.sort_by_key(|file| {
            (!matches!(paths::file_name(&file.path), "lib.rs" | "main.rs"), module_path(&file.path).len())
        });
        unreached.into_iter().for_each(|file| this.adopt(file));
        this
    }

    pub(super) fn only_tests_compile(&self, file: FileId) -> bool {
        self.of_file.get(&file).is_some_and(|&module| self.modules[module].for_tests)
    }

    pub(super) fn is_undeclared(&self, file: FileId) -> bool {
        self.declared > 0 && self.of_file.get(&file).is_some_and(|&module| module >= self.declared)
    }

    fn add_crate(&mut self, path: &str, for_tests: bool) -> Option<ModuleId> {
        let file = find(self.files, path)?;
        Some(self.add_file(file, None, paths::parent(path).to_owned(), for_tests))
    }

    /// A file that no `mod` line reaches, perhaps because a macro writes it, takes the place that its path suggests.
    fn adopt(&mut self, file: &'f SourceFile) {
        if self.of_file.contains_key(&file.id) {
            return;
        }
        let folder = module_path(&file.path);
        let is_root = matches!(paths::file_name(&file.path), "lib.rs" | "main.rs");
        match self.modules.iter().position(|module| module.folder == paths::parent(folder)).filter(|_| !is_root) {
            Some(parent) => {
                let module = self.add_file(file, Some(parent), folder.to_owned(), self.modules[parent].for_tests);
                self.modules[parent].children.entry(paths::file_name(folder).into()).or_insert(Some(module));
            }
            None => drop(self.add_crate(&file.path, false)),
        }
    }

    fn push(
        &mut self,
        file: FileId,
        parent: Option<ModuleId>,
        folder: String,
        for_tests: bool,
        is_inline: bool,
    ) -> ModuleId {
        let root = parent.map_or(self.modules.len(), |parent| self.modules[parent].root);
        let (children, uses) = Default::default();
        self.modules.push(Module { file, parent, root, children, folder, for_tests, is_inline, uses });
        self.modules.len() - 1
    }

    fn add_file(
        &mut self,
        file: &'f SourceFile,
        parent: Option<ModuleId>,
        folder: String,
        for_tests: bool,
    ) -> ModuleId {
        if let Some(&known) = self.of_file.get(&file.id) {
            self.modules[known].for_tests &= for_tests;
            return known;
        }
        let top = self.push(file.id, parent, folder, for_tests || file.facts().is_test, false);
        self.of_file.insert(file.id, top);
        for declared in &file.facts().modules {
            let holder = self.inside(top, &declared.scope);
            let for_tests = self.modules[holder].for_tests || declared.in_test;
            let folder = paths::child(&self.modules[holder].folder, &declared.name);
            let base = if holder == top { paths::parent(&file.path) } else { &self.modules[holder].folder };
            let written = declared.path.as_ref().and_then(|path| paths::join(base, path));
            let child = if declared.inline {
                Some(self.push(file.id, Some(holder), written.unwrap_or(folder), for_tests, true))
            } else if let Some(path) = written {
                find(self.files, &path)
                    .map(|found| self.add_file(found, Some(holder), paths::parent(&path).to_owned(), for_tests))
            } else {
                let found =
                    find(self.files, &format!("{folder}.rs")).or_else(|| find(self.files, &format!("{folder}/mod.rs")));
                found.map(|found| self.add_file(found, Some(holder), folder, for_tests))
            };
            let known = self.modules[holder].children.get(&declared.name).copied().flatten();
            if known.is_none_or(|known| self.modules[known].for_tests && !for_tests) {
                self.modules[holder].children.insert(declared.name.clone(), child);
            }
        }
        for import in file.facts().imports.iter().map(|fact| &fact.import).filter(|import| !import.inline) {
            let is_own_glob = import.item == Item::Glob
                && matches!(import.module.split("::").next(), Some("crate" | "super" | "self"));
            let holder = self.inside(top, &import.scope);
            self.modules[holder].uses.entry(if is_own_glob { "*" } else { &import.local }).or_default().push(import);
        }
        top
    }

    fn inside(&self, top: ModuleId, scope: &[CompactString]) -> ModuleId {
        scope
            .iter()
            .fold(top, |module, name| self.modules[module].children.get(name).copied().flatten().unwrap_or(module))
    }

    /// The deepest module that a path reaches, with the segments left over. `Err` says what else the path is.
    fn walk<'a>(
        &'a self,
        from: ModuleId,
        path: &[&'a str],
        aliases: usize,
    ) -> Result<(ModuleId, Vec<&'a str>), Target> {
        let (&first, mut rest) = path.split_first().ok_or(Target::External)?;
        let module = &self.modules[from];
        let mut at = match (first, module.children.get(first)) {
            ("crate", _) => module.root,
            ("self", _) => from,
            ("super", _) => module.parent.ok_or(Target::Unresolved)?,
            (_, Some(child)) => child.ok_or(Target::Unresolved)?,
            _ => match self.crates.get(&module.root).and_then(|visible| visible.get(first)) {
                Some(&library) => library,
                None => return self.through_use(from, path, aliases),
            },
        };
        while let Some((&name, later)) = rest.split_first() {
            let next = if name == "super" {
                Some(self.modules[at].parent)
            } else {
                self.modules[at].children.get(name).copied()
            };
            let Some(next) = next else { break };
            (at, rest) = (next.ok_or(Target::Unresolved)?, later);
        }
        Ok((at, rest.to_vec()))
    }

    /// A path that starts with a name which a `use` line of the same module brought in.
    fn through_use<'a>(
        &'a self,
        from: ModuleId,
        path: &[&'a str],
        aliases: usize,
    ) -> Result<(ModuleId, Vec<&'a str>), Target> {
        let uses = |name| self.modules[from].uses.get(name).filter(|_| aliases < MOST_ALIASES).into_iter().flatten();
        let segments = |import: &&'a Import| import.module.split("::").collect::<Vec<_>>();
        if let Some(mut full) = uses(path[0]).map(segments).find(|full| full[0] != path[0]) {
            full.extend(&path[1..]);
            return self.walk(from, &full, aliases + 1);
        }
        for glob in uses("*").map(segments) {
            if let Ok((holder, rest)) = self.walk(from, &glob, MOST_ALIASES)
                && rest.is_empty()
                && self.modules[holder].children.contains_key(path[0])
            {
                return self.walk(holder, path, MOST_ALIASES);
            }
        }
        Err(Target::External)
    }

    fn resolve(&self, top: ModuleId, import: &Import) -> Target {
        let path: Vec<&str> = import.module.split("::").collect();
        match self.walk(self.inside(top, &import.scope), &path, 0) {
            Ok((module, rest)) => {
                let module = &self.modules[module];
                // An inline module such as `prelude` is known by its name among the file's own.
                let own_name =
                    (module.is_inline && rest.is_empty() && import.item != Item::Glob).then(|| path[path.len() - 1]);
                Target::file(module.file, rest.into_iter().chain(own_name))
            }
            Err(other) => other,
        }
    }
}

impl Resolver for Modules<'_> {
    fn resolve_all(&self, file: &SourceFile) -> Vec<Target> {
        let top = self.of_file.get(&file.id);
        resolve_each(file, |import| top.map_or(Target::External, |&top| self.resolve(top, import)))
    }
}

/// `a/b` for both `a/b.rs` and `a/b/mod.rs`.
fn module_path(path: &str) -> &str {
    path.strip_suffix("/mod.rs").or(path.strip_suffix(".rs")).unwrap_or(path)
}
