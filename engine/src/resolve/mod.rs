//! Import resolution, with nothing installed or built in the audited project.

mod cargo;
mod go;
mod manifests;
mod npm;
mod python;
mod rust;
mod script;

use std::sync::Arc;

use auditscan_grammars::{Family, Import};
use compact_str::CompactString;
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

pub(crate) use manifests::broken_manifests;

use crate::source::Source;
use crate::{FileId, Purpose, SourceFile};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Local {
        /// One file, or every non-test file of a Go package.
        files: SmallVec<[FileId; 2]>,
        /// The path of the imported item inside that file; empty for the file as a whole.
        names: Box<[CompactString]>,
    },
    /// A file of the project that is no source, such as JSON or a style sheet.
    Data(String),
    External,
    /// It looks like the project's own, and leads nowhere.
    Unresolved,
}

impl Target {
    fn file<'a>(id: FileId, names: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Local { files: smallvec![id], names: names.into_iter().map(CompactString::new).collect() }
    }

    pub fn files(&self) -> &[FileId] {
        match self {
            Self::Local { files, .. } => files,
            _ => &[],
        }
    }
}

trait Resolver: Sync {
    /// What each of the file's imports leads to.
    fn resolve_all(&self, file: &SourceFile) -> Vec<Target>;
}

fn resolve_each(file: &SourceFile, resolve: impl FnMut(&Import) -> Target) -> Vec<Target> {
    file.facts().imports.iter().map(|fact| &fact.import).map(resolve).collect()
}

pub(crate) fn find<'f>(files: &'f [SourceFile], path: &str) -> Option<&'f SourceFile> {
    files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|position| &files[position])
}

/// Resolves every import, and settles which files are test code because of how other files include them.
pub(crate) fn link(source: &Arc<dyn Source>, files: &mut [SourceFile]) {
    let rust = rust::Modules::new(&**source, files);
    let targets: Vec<Vec<Target>> = {
        let python = python::Modules::new(&**source, files);
        let script = script::Modules::new(source, files);
        let go = go::Modules::new(&**source, files);
        let resolve_all = |file: &SourceFile| {
            let resolver: &dyn Resolver = match file.family {
                Some(Family::Python) => &python,
                Some(Family::Script) => &script,
                Some(Family::Go) => &go,
                Some(Family::Rust) | None => &rust,
            };
            resolver.resolve_all(file)
        };
        files.par_iter().map(resolve_all).collect()
    };
    let places: Vec<_> = files.iter().map(|it| (rust.only_tests_compile(it.id), rust.is_undeclared(it.id))).collect();
    for ((file, targets), (only_tested, is_undeclared)) in files.iter_mut().zip(targets).zip(places) {
        (file.targets, file.is_undeclared) = (targets, is_undeclared);
        if only_tested || file.loaded.facts.is_test {
            file.purpose = Purpose::Test;
        }
    }
}
