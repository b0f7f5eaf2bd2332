//! `auditscan spec`: how far a project's OpenSpec requirements and its code agree.

mod answers;
mod audit;
mod checks;
mod classify;
mod clauses;
mod comparison;
mod conduct;
mod evidence;
mod gap;
mod inventory;
mod layout;
mod mapping;
mod module_pages;
mod openspec;
mod outcome;
mod overview;
mod plan;
mod presence;
mod questions;
mod ranking;
mod record;
mod scenarios;
pub mod script;
mod settings;
mod status;
mod study;
mod survey;
mod terms;
mod unkept;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use auditscan_engine::audit::Survey;
use auditscan_engine::{Catalogue, Progress, Workspace, paths};
use serde_json::{Value, json};

use answers::Answers;
pub use audit::{Audit, run};
use openspec::archive::{self, Refusal};
use openspec::validation::{self, Level};
use openspec::{Folder, Spec};
use outcome::{Outcome, View};
use settings::Settings;
use study::Study;
use survey::Reader;

const FOLDER_NAME: &str = "openspec";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Only {
    Mapped,
    Unmapped,
    SpecGaps,
}

#[derive(Default)]
pub struct Request {
    pub full: bool,
    pub reconfigure: bool,
    pub dry_run: bool,
    pub only: Option<Only>,
    pub pre_archive: Option<String>,
    pub answers: Option<PathBuf>,
}

/// A project that has specs, and the folder of it that the user named.
pub struct Site {
    workspace: Workspace,
    /// The `openspec` folder, from the root.
    path: String,
    scope: String,
}

/// A result for people and for programs.
pub struct Printed {
    pub text: String,
    pub json: Value,
}

/// The project around a spec folder, and that folder's path in it.
fn locate(folder: &Path, catalogue: &Catalogue, no_cache: bool) -> Result<(Workspace, String)> {
    let real = std::path::absolute(folder)
        .ok()
        .filter(|folder| folder.is_dir())
        .with_context(|| format!("there is no folder `{}`", folder.display()))?;
    let real = real
        .parent()
        .zip(real.file_name())
        .map_or_else(|| real.canonicalize(), |(parent, name)| Ok(parent.canonicalize()?.join(name)))?;
    let mut workspace = Workspace::discover(&[real.parent().unwrap_or(&real).to_owned()], None, catalogue)?;
    workspace.scope = vec![String::new()];
    workspace.cache.take_if(|_| no_cache);
    let path = relative(&workspace, &real)?;
    Ok((workspace, path))
}

fn relative(workspace: &Workspace, path: &Path) -> Result<String> {
    Ok(path.strip_prefix(&workspace.root)?.to_string_lossy().replace('\\', "/"))
}

/// Keeps two runs from writing at once, where the system can lock a folder.
fn lock(folder: &Folder) -> Option<File> {
    File::open(auditscan_engine::store::inside(folder.root, &folder.path).ok()?).ok().filter(|held| held.lock().is_ok())
}

impl Site {
    /// Looks for `openspec` in the named folder, or the current one, and above it. Only a named folder is a scope.
    pub fn find(named: Option<&Path>, catalogue: &Catalogue, no_cache: bool) -> Result<Self> {
        let given = named.unwrap_or(Path::new("."));
        let start = given.canonicalize().with_context(|| {
            format!(
                "cannot open `{}`; give a folder that exists, or see `auditscan spec --help` for the subcommands",
                given.display()
            )
        })?;
        let top = start.ancestors().find(|folder| folder.join(FOLDER_NAME).is_dir() || folder.join(".git").exists());
        let Some(holder) = top.filter(|folder| folder.join(FOLDER_NAME).is_dir()) else {
            bail!(
                "This project doesn't use OpenSpec. Run `openspec init` first, or run auditscan in the folder that holds `openspec/`."
            );
        };
        let (workspace, path) = locate(&holder.join(FOLDER_NAME), catalogue, no_cache)?;
        let is_scoped = named.is_some() && start != holder && start != holder.join(FOLDER_NAME);
        Ok(Self { scope: if is_scoped { relative(&workspace, &start)? } else { String::new() }, workspace, path })
    }

    fn folder(&self) -> Folder<'_> {
        Folder { root: &self.workspace.root, path: self.path.clone() }
    }

    /// Faults of the level `fatal` stop the run, and lesser ones are told.
    fn base_specs(&self, fatal: impl Into<Option<Level>>, tell: &dyn Fn(&str)) -> Result<Vec<Spec>> {
        let (specs, items) = validation::base_specs(&self.folder());
        ensure!(
            !items.is_empty(),
            "No OpenSpec capabilities found. Write specs first with `openspec new change NAME`, then audit."
        );
        items.iter().flat_map(|item| item.describe(Level::Warning)).for_each(|line| tell(&line));
        if fatal.into().is_some_and(|level| items.iter().any(|item| item.reaches(level))) {
            bail!("Base specs failed validation. Fix the structural issues above, then run `auditscan spec` again.");
        }
        Ok(specs)
    }

    fn with_change(&self, base: &[Spec], change: Option<&str>) -> Result<(Vec<Spec>, Vec<Refusal>)> {
        let (mut specs, folder) = (base.to_vec(), self.folder());
        let change = change.map(|name| folder.change(name)).transpose()?;
        let refusals = change.map(|change| archive::apply_change(&folder, &change, &mut specs));
        Ok((specs, refusals.unwrap_or_default()))
    }

    /// The stored config, or a new draft, with every code file in a module.
    fn settings(
        &self,
        survey: &Survey<Reader>,
        stored: Option<Settings>,
        reconfigure: bool,
        tell: &dyn Fn(&str),
    ) -> Result<Settings> {
        let (tree, is_kept) = (survey.project.source(), stored.is_some() && !reconfigure);
        let mut settings = match stored {
            Some(stored) if is_kept => stored,
            earlier => layout::draft(tree, &self.folder(), earlier)?,
        };
        let moved = layout::settle(tree, &mut settings)?;
        if is_kept && moved > 0 {
            tell(&format!(
                "{moved} code files were in no module, and were given one in {}",
                paths::file_name(&Settings::path(&self.folder()))
            ));
        }
        Ok(settings)
    }

    /// For the commands that only look: faults in the specs are warnings, and nothing is written.
    fn look<T>(
        &self,
        change: Option<&str>,
        progress: &dyn Progress,
        tell: &dyn Fn(&str),
        work: impl FnOnce(&Study, &Answers) -> Result<T>,
    ) -> Result<T> {
        let (specs, refusals) = self.with_change(&self.base_specs(None, tell)?, change)?;
        refusals.iter().for_each(|refusal| {
            tell(&format!("{} cannot be archived: {}", auditscan_engine::code(&refusal.path), refusal.reason))
        });
        let (stored, answers) = (Settings::read(&self.folder())?, Answers::stored(&self.folder())?);
        let survey = Survey::of(&self.workspace, &Reader, progress);
        let settings = self.settings(&survey, stored, false, &|_| {})?;
        work(&Study::new(&survey, &settings, &specs, &answers)?, &answers)
    }

    pub fn map(&self, change: Option<&str>, progress: &dyn Progress, tell: &dyn Fn(&str)) -> Result<Printed> {
        self.look(change, progress, tell, |study, _| {
            let scenarios = study.scenarios();
            let json = json!({"schema": "auditscan-spec-map/1", "requirements": study.requirements_json(&scenarios)});
            Ok(Printed { text: study.map_text(&scenarios), json })
        })
    }

    pub fn questions(&self, change: Option<&str>, progress: &dyn Progress, tell: &dyn Fn(&str)) -> Result<Value> {
        self.look(change, progress, tell, |study, answers| {
            let outcome = Outcome::of(study, answers, None, &[])?;
            Ok(questions::packets(&View::new(study, &outcome, &self.scope, None)))
        })
    }

    /// Validates every base spec and active change, and says whether all pass strictly.
    pub fn check(&self) -> (Printed, bool) {
        let mut items = validation::base_specs(&self.folder()).1;
        items.extend(validation::changes(&self.folder()));
        items.sort_by(|a, b| a.id.cmp(&b.id));
        let passes = items.iter().all(|item| !item.reaches(Level::Warning));
        (Printed { text: validation::text(&items), json: validation::json(&items) }, passes)
    }
}
