//! From a name used in one file to its definition in any other.

use auditscan_grammars::{Family, Item};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;

use crate::facts::{Symbol, SymbolKind};
use crate::{FileId, Project, SourceFile, Target, paths};

#[derive(Clone, Copy)]
pub struct Definition<'p> {
    pub file: &'p SourceFile,
    pub symbol: &'p Symbol,
}

/// Symbols by a hash of their namespace, owner and name.
pub(crate) struct NameIndex(FxHashMap<u64, (FileId, u32)>);

/// Go's files share their package's names; elsewhere each file has its own.
fn key(file: &SourceFile, owner: &str, name: &str) -> u64 {
    let namespace = if file.family == Some(Family::Go) { paths::parent(&file.path) } else { &file.path };
    FxBuildHasher.hash_one((namespace, owner, name))
}

impl NameIndex {
    pub(crate) fn new(files: &[SourceFile]) -> Self {
        let most = files.iter().map(|file| file.facts().symbols.len()).sum();
        let mut index = FxHashMap::with_capacity_and_hasher(most, FxBuildHasher);
        for file in files.iter().filter(|file| !file.path.ends_with("_test.go")) {
            for (position, symbol) in file.facts().symbols.iter().enumerate().filter(|(_, symbol)| !symbol.in_test) {
                index.entry(key(file, &symbol.owner, &symbol.name)).or_insert((file.id, position as u32));
            }
        }
        Self(index)
    }
}

impl Project {
    /// A symbol defined in this very file, or in its Go package.
    pub fn defined(&self, file: &SourceFile, owner: &str, name: &str) -> Option<Definition<'_>> {
        let &(id, position) = self.names.0.get(&key(file, owner, name))?;
        let file = self.file(id);
        Some(Definition { file, symbol: &file.facts().symbols[position as usize] })
            .filter(|found| found.symbol.name == name)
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
        let mut path: Vec<&str> = names.iter().map(|name| name.as_str()).chain(rest.iter().copied()).collect();
        let first = path.first().copied().unwrap_or("default");
        match file.facts().exports.iter().find(|export| export.name == first) {
            Some(export) => drop(path.splice(..path.len().min(1), [export.local.as_str()])),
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
        if seen.len() > MOST_STEPS || !seen.insert(key(file, "", first)) {
            return None;
        }
        for (fact, target) in file.imports().filter(|(fact, _)| !fact.import.in_test) {
            let import = &fact.import;
            let written = if import.inline { &import.module } else { &import.local };
            if written.starts_with(first) {
                let parts: Vec<&str> = written.split([':', '.']).filter(|part| !part.is_empty()).collect();
                if let Some(found) =
                    segments.strip_prefix(parts.as_slice()).and_then(|rest| self.through(target, rest, seen))
                {
                    return Some(found);
                }
            }
        }
        if let Some(found) = self.defined(file, "", first) {
            let Some(member) = rest.first() else { return Some(found) };
            let holder = if found.symbol.kind == SymbolKind::Type { first } else { "" };
            return self
                .defined(found.file, holder, member)
                .or((found.symbol.kind == SymbolKind::Value).then_some(found));
        }
        let mut globs = file.imports().filter(|(fact, _)| fact.import.item == Item::Glob && !fact.import.in_test);
        globs.find_map(|(_, target)| self.through(target, segments, seen))
    }
}
