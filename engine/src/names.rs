//! From a name used in one file to its definition in any other.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use auditscan_grammars::{Family, Import, Item};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::facts::{Symbol, SymbolKind};
use crate::{FileId, Project, SourceFile, Target, paths};

#[derive(Clone, Copy)]
pub struct Definition<'p> {
    pub file: &'p SourceFile,
    pub symbol: &'p Symbol,
}

/// Go's files share their package's names; elsewhere each file has its own.
pub(crate) struct NameIndex {
    /// For each file, the position of its namespace.
    homes: Vec<usize>,
    namespaces: Vec<Namespace>,
    /// For each file, its imports outside tests by the first name that they bind, in order.
    imports: Vec<OnceLock<Vec<(u64, usize)>>>,
}

#[derive(Default)]
struct Namespace {
    files: SmallVec<[FileId; 2]>,
    /// By a hash of owner and name. Most namespaces are never asked.
    symbols: OnceLock<FxHashMap<u64, (FileId, u32)>>,
}

fn key(owner: &str, name: &str) -> u64 {
    FxBuildHasher.hash_one((owner, name))
}

/// The path by which its file knows an import.
fn parts(import: &Import) -> impl Iterator<Item = &str> {
    let written = if import.inline { &import.module } else { &import.local };
    written.split([':', '.']).filter(|part| !part.is_empty() && !written.starts_with([':', '.']))
}

impl NameIndex {
    pub(crate) fn new(files: &[SourceFile]) -> Self {
        let mut namespaces: Vec<Namespace> = files.iter().map(|_| Namespace::default()).collect();
        let mut packages = FxHashMap::default();
        let home = |(position, file): (usize, &SourceFile)| {
            let is_go = file.family == Some(Family::Go);
            let home = if is_go {
                *packages.entry(paths::parent(&file.path).to_owned()).or_insert(position)
            } else {
                position
            };
            namespaces[home].files.extend((!file.path.ends_with("_test.go")).then_some(file.id));
            home
        };
        Self {
            homes: files.iter().enumerate().map(home).collect(),
            namespaces,
            imports: vec![OnceLock::new(); files.len()],
        }
    }

    fn home(&self, file: &SourceFile) -> usize {
        self.homes[file.id.0 as usize]
    }

    /// The imports that may bind this name. Globs go by `*`.
    fn binding<'p>(
        &'p self,
        file: &'p SourceFile,
        name: &str,
    ) -> impl Iterator<Item = (&'p Import, &'p Target)> + use<'p> {
        let imports = &file.facts().imports;
        let index = self.imports[file.id.0 as usize].get_or_init(|| {
            let mut index = Vec::with_capacity(imports.len());
            for (at, import) in imports.iter().map(|fact| &fact.import).enumerate().filter(|(_, it)| !it.in_test) {
                index.push((key("", parts(import).next().unwrap_or_default()), at));
                index.extend((import.item == Item::Glob).then(|| (key("", "*"), at)));
            }
            index.sort_unstable();
            index
        });
        let wanted = key("", name);
        let found = index[index.partition_point(|&(key, _)| key < wanted)..].iter();
        found.take_while(move |&&(key, _)| key == wanted).map(|&(_, at)| (&imports[at].import, &file.targets[at]))
    }
}

impl Project {
    /// A symbol defined in this very file, or in its Go package.
    pub fn defined(&self, file: &SourceFile, owner: &str, name: &str) -> Option<Definition<'_>> {
        let namespace = &self.names.namespaces[self.names.home(file)];
        let &(id, position) = namespace.symbols.get_or_init(|| self.index(&namespace.files)).get(&key(owner, name))?;
        let file = self.file(id);
        Some(Definition { file, symbol: &file.facts().symbols[position as usize] })
            .filter(|found| found.symbol.name == name)
    }

    fn index(&self, files: &[FileId]) -> FxHashMap<u64, (FileId, u32)> {
        let mut index = FxHashMap::default();
        for &id in files {
            let symbols = &self.file(id).facts().symbols;
            index.reserve(symbols.len());
            for (symbol, position) in symbols.iter().zip(0..).filter(|(symbol, _)| !symbol.in_test) {
                index.entry(key(&symbol.owner, &symbol.name)).or_insert((id, position));
            }
        }
        index
    }

    /// What `a.b.c` means in this file, through imports and re-exports. Fields of a value lead to that value.
    pub fn lookup<'p>(&'p self, file: &'p SourceFile, segments: &[&str]) -> Option<Definition<'p>> {
        self.search(file, segments, &mut FxHashSet::default())
    }

    /// What an import statement names.
    pub fn imported<'p>(&'p self, target: &Target, member: Option<&str>) -> Option<Definition<'p>> {
        self.through(target, member.as_slice(), &mut FxHashSet::default())
    }

    fn through<'p>(&'p self, target: &Target, rest: &[&str], seen: &mut FxHashSet<u64>) -> Option<Definition<'p>> {
        let Target::Local { files, names } = target else { return None };
        let file = self.file(*files.first()?);
        let mut path: SmallVec<[&str; 4]> =
            names.iter().map(|name| name.as_str()).chain(rest.iter().copied()).collect();
        let first = path.first().copied().unwrap_or("default");
        match file.facts().exports.iter().find(|export| export.name == first) {
            Some(export) if path.is_empty() => path.push(&export.local),
            Some(export) => path[0] = &export.local,
            // `import api from "./api"` of a CommonJS module or an object: its members are the file's names.
            None if first == "default" && path.len() > 1 => drop(path.remove(0)),
            None => {}
        }
        self.search(file, &path, seen)
    }

    fn search<'p>(
        &'p self,
        file: &'p SourceFile,
        segments: &[&str],
        seen: &mut FxHashSet<u64>,
    ) -> Option<Definition<'p>> {
        const MOST_STEPS: usize = 200;
        let (&first, rest) = segments.split_first()?;
        if seen.len() > MOST_STEPS || !seen.insert(FxBuildHasher.hash_one((self.names.home(file), first))) {
            return None;
        }
        for (import, target) in self.names.binding(file, first) {
            let rest = parts(import).try_fold(segments, |rest, part| rest.strip_prefix(&[part]));
            if let Some(found) = rest.and_then(|rest| self.through(target, rest, seen)) {
                return Some(found);
            }
        }
        if let Some(found) = self.defined(file, "", first) {
            let Some(member) = rest.first() else { return Some(found) };
            let holder = if found.symbol.kind == SymbolKind::Type { first } else { "" };
            return self
                .defined(found.file, holder, member)
                .or((found.symbol.kind == SymbolKind::Value).then_some(found));
        }
        let mut globs = self.names.binding(file, "*").filter(|(import, _)| import.item == Item::Glob);
        globs.find_map(|(_, target)| self.through(target, segments, seen))
    }
}
