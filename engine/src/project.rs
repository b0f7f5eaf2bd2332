//! One side of the audited project, with every file summarised and every import resolved.

use std::sync::{Arc, OnceLock};

use auditscan_grammars::{Family, Language, Model, Span};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::cache::Shelf;
use crate::change::Change;
use crate::config::{Config, Layer};
use crate::coverage::{Coverage, is_other_language};
use crate::facts::{Facts, ImportFact, Mentions};
use crate::importers::Importers;
use crate::load::{Job, Loaded, load_all, read_model};
use crate::names::NameIndex;
use crate::outputs::{self, Output};
use crate::source::{Entry, Source};
use crate::{AnyRule, FileView, Place, Progress, Purpose, Target, Workspace, copies, needless, resolve};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub(crate) u32);

pub struct SourceFile {
    pub id: FileId,
    pub path: String,
    pub purpose: Purpose,
    /// The position, from the top, of its layer.
    pub layer: Option<usize>,
    pub family: Option<Family>,
    pub(crate) loaded: Arc<Loaded>,
    /// What each of its imports leads to.
    pub(crate) targets: Vec<Target>,
    /// A Rust file that no crate's `mod` lines are seen to reach.
    pub(crate) is_undeclared: bool,
}

impl SourceFile {
    pub fn facts(&self) -> &Facts {
        &self.loaded.facts
    }

    /// Why it was not read, if it was not.
    pub fn not_read(&self) -> Option<&str> {
        self.loaded.coverage.reason().filter(|_| matches!(self.loaded.coverage, Coverage::NotRead(_)))
    }

    pub fn is_production(&self) -> bool {
        self.purpose == Purpose::Production
    }

    pub fn imports(&self) -> impl Iterator<Item = (&ImportFact, &Target)> {
        self.facts().imports.iter().zip(&self.targets)
    }

    pub fn place(&self, span: Span) -> Place {
        Place::new(&self.path, span)
    }
}

pub struct Project {
    pub config: Arc<Config>,
    pub config_path: Option<String>,
    pub(crate) source: Arc<dyn Source>,
    pub(crate) change: Option<Box<Change>>,
    pub(crate) names: NameIndex,
    pub(crate) shelf: Option<Shelf>,
    files: Vec<SourceFile>,
    used_names: OnceLock<Mentions>,
    importers: OnceLock<Importers>,
    stranded: OnceLock<FxHashSet<FileId>>,
    started: OnceLock<FxHashSet<FileId>>,
    outputs: OnceLock<Vec<Output>>,
}

pub(crate) fn is_source(entry: &&Entry) -> bool {
    Language::of_path(&entry.path).is_some() || is_other_language(&entry.path)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tests {
    Parsed,
    /// Only those that bear on other code.
    ParsedWhereNeeded,
}

impl Project {
    pub(crate) fn load(
        workspace: &Workspace,
        source: Arc<dyn Source>,
        rules: &[&dyn AnyRule],
        progress: &dyn Progress,
    ) -> Self {
        Self::load_side(workspace, source, rules, Tests::Parsed, |_| None, progress)
    }

    /// `known` gives the files that need no reading because the other side of a change has them too.
    pub(crate) fn load_side(
        workspace: &Workspace,
        source: Arc<dyn Source>,
        rules: &[&dyn AnyRule],
        tests: Tests,
        known: impl Fn(&str) -> Option<Arc<Loaded>> + Sync,
        progress: &dyn Progress,
    ) -> Self {
        let config = workspace.config.clone();
        let entries = source.listing().files.par_iter().filter(is_source);
        let purpose = |path: &str| match Purpose::of(path, &config) {
            Purpose::Production if copies::is_compiled(path, source.listing()) => Purpose::Example,
            purpose => purpose,
        };
        let jobs: Vec<Job> = entries.map(|entry| (entry, purpose(&entry.path))).collect();
        let load = |some: Vec<Job>| load_all(&*source, &some, workspace, rules, jobs.len(), progress);
        let unparsed = Arc::new(Loaded::unread(Coverage::needless()));
        let settle = |(entry, purpose): &Job| {
            let may_skip = tests == Tests::ParsedWhereNeeded && *purpose == Purpose::Test;
            if may_skip && needless::stands_alone(&*source, &entry.path) {
                return Some(unparsed.clone());
            }
            known(&entry.path).filter(|loaded| !loaded.coverage.is_needless())
        };
        let settled: Vec<_> = jobs.par_iter().map(settle).collect();
        let unsettled = jobs.iter().zip(&settled).filter(|(_, loaded)| loaded.is_none());
        let mut fresh = load(unsettled.map(|(job, _)| *job).collect()).into_iter();
        let files = jobs.iter().zip(settled).zip(0..).map(|((&(entry, purpose), loaded), position)| SourceFile {
            id: FileId(position),
            path: entry.path.clone(),
            purpose,
            layer: config.layer_of(&entry.path),
            family: Language::of_path(&entry.path).map(Language::family),
            loaded: loaded.or_else(|| fresh.next()).expect("every unsettled file was loaded"),
            targets: Vec::new(),
            is_undeclared: false,
        });
        let mut files: Vec<SourceFile> = files.collect();
        resolve::link(&source, &mut files);
        for round in (0..).take_while(|_| tests == Tests::ParsedWhereNeeded) {
            let wanted = needless::wanted(&files, round);
            if wanted.is_empty() {
                break;
            }
            for (&at, loaded) in wanted.iter().zip(load(wanted.iter().map(|&at| jobs[at]).collect())) {
                files[at].loaded = loaded;
            }
            resolve::link(&source, &mut files);
        }
        Self {
            names: NameIndex::new(&files),
            shelf: Shelf::of(workspace),
            config_path: workspace.config_path.clone(),
            config,
            source,
            change: None,
            files,
            used_names: OnceLock::new(),
            importers: OnceLock::new(),
            stranded: OnceLock::new(),
            started: OnceLock::new(),
            outputs: OnceLock::new(),
        }
    }

    /// Every source file, in any language, sorted by path.
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    pub fn file_at(&self, path: &str) -> Option<&SourceFile> {
        resolve::find(&self.files, path)
    }

    pub fn layer(&self, file: &SourceFile) -> Option<&Layer> {
        file.layer.map(|position| &self.config.layers[position])
    }

    /// The change under audit, when this is its later side.
    pub fn change(&self) -> Option<&Change> {
        self.change.as_deref()
    }

    pub fn source(&self) -> &dyn Source {
        &*self.source
    }

    /// Every file, code or not.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.source.listing().paths()
    }

    pub fn text(&self, path: &str) -> Option<String> {
        self.source.text(path)
    }

    /// Parses a file again.
    pub fn model(&self, path: &str) -> Option<Model> {
        read_model(&*self.source, self.source.listing().get(path)?).ok()
    }

    /// Parses a file again and lends it to `read`.
    pub fn revisit<T>(&self, file: &SourceFile, read: impl FnOnce(&FileView) -> T) -> Option<T> {
        Some(read(&FileView::new(&file.path, &self.model(&file.path)?, &self.config, file.purpose)))
    }

    /// Whether any production code uses this name.
    pub fn is_used(&self, name: &str) -> bool {
        let production = self.files.iter().filter(|file| file.is_production());
        self.used_names.get_or_init(|| Mentions::union(production.map(|file| &file.facts().mentions))).contains(name)
    }

    fn all_importers(&self) -> &Importers {
        self.importers.get_or_init(|| Importers::new(self))
    }

    /// The production files that import this one.
    pub fn importers(&self, file: &SourceFile) -> &[FileId] {
        self.all_importers().of(file)
    }

    /// Nothing imports it, though other files of its kind are imported.
    pub fn is_passed_over(&self, file: &SourceFile) -> bool {
        self.all_importers().passed_over.contains(&file.id)
    }

    /// It holds routes that answer nothing until they are mounted, and nothing imports it.
    #[doc(hidden)]
    pub fn is_unmounted(&self, file: &SourceFile) -> bool {
        let makes = |names: [&str; 2]| names.iter().any(|name| file.facts().mentions.contains(name));
        makes(["APIRouter", "Blueprint"])
            && !makes(["FastAPI", "Flask"])
            && self.all_importers().has_none(file)
            && !self.is_used("import_module")
    }

    /// No program of the project loads it.
    pub fn is_stranded(&self, file: &SourceFile) -> bool {
        self.stranded.get_or_init(|| crate::stranded::find(self, self.all_importers())).contains(&file.id)
    }

    /// Some program of the project is seen to load it.
    #[doc(hidden)]
    pub fn is_started(&self, file: &SourceFile) -> bool {
        self.started.get_or_init(|| crate::started::find(self, self.all_importers())).contains(&file.id)
    }

    /// The rows of the omission table.
    pub fn outputs(&self) -> &[Output] {
        self.outputs.get_or_init(|| outputs::tabulate(self))
    }

    /// Where the config says `text`, for a finding to show.
    pub fn declaration(&self, text: &str) -> Option<Place> {
        let path = self.config_path.as_deref()?;
        let start = self.text(path)?.find(text)?;
        Some(Place::new(path, Span::new(start, start + text.len())))
    }
}
