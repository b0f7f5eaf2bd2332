//! TypeScript and JavaScript: Node's and TypeScript's rules, applied by `oxc_resolver`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use auditscan_grammars::{Import, Item};
use compact_str::CompactString;
use oxc_resolver::{ResolveOptions, ResolverGeneric, TsconfigDiscovery};
use rustc_hash::FxHashMap;

use super::npm::{Installed, MOUNT, package_name};
use super::{Resolver, Target, find, resolve_each};
use crate::source::Source;
use crate::{SourceFile, paths};

/// A folder, with the tsconfig of some of its files if that can be loaded: all that decides where a specifier leads.
type Origin = (String, Result<Option<PathBuf>, ()>);
type Known = Arc<Mutex<FxHashMap<CompactString, Target>>>;

pub(super) struct Modules<'f> {
    files: &'f [SourceFile],
    installed: Installed,
    /// Tried in turn: with the tsconfig, then without one that is broken, then with the conditions for declarations.
    resolvers: [ResolverGeneric<Installed>; 3],
    known: Mutex<FxHashMap<Origin, Known>>,
}

impl<'f> Modules<'f> {
    pub(super) fn new(source: &Arc<dyn Source>, files: &'f [SourceFile]) -> Self {
        let owned = |words: &str| -> Vec<String> { words.split(' ').map(str::to_owned).collect() };
        let aliases =
            [(".js", ".ts .tsx .js .jsx .d.ts"), (".jsx", ".tsx .jsx"), (".mjs", ".mts .mjs"), (".cjs", ".cts .cjs")];
        let installed = Installed::new(source);
        let resolver = |tsconfig, conditions| {
            let options = ResolveOptions {
                cwd: Some(MOUNT.into()),
                roots: vec![MOUNT.into()],
                tsconfig,
                condition_names: owned(conditions),
                extensions: owned(".ts .tsx .js .jsx .mts .mjs .cts .cjs .d.ts .json .vue .svelte"),
                extension_alias: aliases.map(|(written, tried)| (written.to_owned(), owned(tried))).into(),
                main_fields: owned("source module main types typings"),
                builtin_modules: true,
                node_path: false,
                ..ResolveOptions::default()
            };
            ResolverGeneric::new_with_file_system(installed.clone(), options)
        };
        let conditions = "source development import require node";
        let resolvers = [
            resolver(Some(TsconfigDiscovery::Auto), conditions),
            resolver(None, conditions),
            resolver(None, "types browser"),
        ];
        Self { files, installed, resolvers, known: Mutex::default() }
    }

    pub(super) fn can_load(&self, tsconfig: &str) -> bool {
        self.resolvers[1].resolve_tsconfig(Path::new(MOUNT).join(tsconfig)).is_ok()
    }

    fn looks_local(&self, importer: &Path, specifier: &str) -> bool {
        let is_alias = || {
            let tsconfig = self.resolvers[0].find_tsconfig(importer).ok().flatten();
            let patterns = tsconfig.as_ref().and_then(|found| found.compiler_options.paths.as_ref());
            patterns.into_iter().flat_map(|paths| paths.keys()).any(|key| match key.split_once('*') {
                // `*` and `@*` match installed packages too.
                Some((prefix, _)) => !matches!(prefix, "" | "@") && specifier.starts_with(prefix),
                None => key == specifier,
            })
        };
        [".", "#", "@/", "~/", "$lib", "src/"].iter().any(|prefix| specifier.starts_with(prefix))
            || self.installed.packages.contains_key(package_name(specifier))
            || is_alias()
    }

    /// A workspace package whose manifest names only build outputs still has its sources where they usually are.
    fn package_source(&self, importer: &Path, specifier: &str) -> Option<oxc_resolver::Resolution> {
        let name = package_name(specifier);
        let folder = self.installed.packages.get(name)?;
        let sources = format!("{MOUNT}/{}{}", paths::child(folder, "src"), &specifier[name.len()..]);
        self.resolvers[1].resolve_file(importer, &sources).ok()
    }

    fn resolve(&self, file: &SourceFile, import: &Import) -> Target {
        // A URL without its scheme, which the resolver would take for a path from the root.
        if import.module.starts_with("//") {
            return Target::External;
        }
        let importer = Path::new(MOUNT).join(&file.path);
        // `..` is a folder, even when a file beside that folder shares its name.
        let names_folder = matches!(paths::file_name(&import.module), "." | "..");
        let specifier = &if names_folder { import.module.clone() + "/" } else { import.module.clone() };
        let attempt = |resolver: &ResolverGeneric<Installed>| resolver.resolve_file(&importer, specifier).ok();
        let mut resolution = attempt(&self.resolvers[0]);
        if resolution.is_none() {
            if !self.looks_local(&importer, specifier) {
                return Target::External;
            }
            resolution =
                self.resolvers[1..].iter().find_map(attempt).or_else(|| self.package_source(&importer, specifier));
        }
        let Some(path) = resolution.and_then(|found| self.installed.file(found.path())) else {
            return Target::Unresolved;
        };
        find(self.files, &path).map_or(Target::Data(path), |found| Target::file(found.id, name_of(import)))
    }
}

impl Resolver for Modules<'_> {
    /// Neighbours import much the same files, so each is looked for once.
    fn resolve_all(&self, file: &SourceFile) -> Vec<Target> {
        let tsconfig = self.resolvers[0].find_tsconfig(Path::new(MOUNT).join(&file.path));
        let tsconfig = tsconfig.map(|found| Some(found?.path.clone())).map_err(drop);
        let origin = (paths::parent(&file.path).to_owned(), tsconfig);
        let known = self.known.lock().expect("no resolver panics").entry(origin).or_default().clone();
        let mut known = known.lock().expect("no resolver panics");
        resolve_each(file, |import| {
            let found = known.entry(import.module.clone()).or_insert_with(|| self.resolve(file, import));
            found.files().first().map_or_else(|| found.clone(), |&id| Target::file(id, name_of(import)))
        })
    }
}

fn name_of(import: &Import) -> Option<&str> {
    match &import.item {
        Item::Named(name) => Some(name),
        Item::Whole | Item::Glob => None,
    }
}
