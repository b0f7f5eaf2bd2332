//! A `.audit/` tree: finding it, and reading all of it.

use std::path::Path;

use anyhow::{Context, Result, bail};
use auditscan_engine::git::{Checkout, Git};
use auditscan_engine::{Workspace, code, paths};

use super::case::{self, Case};
use super::disk::Disk;
use super::files::bootstrap::Settings;
use super::files::coverage::Coverage;
use super::files::document::Document;
use super::files::evidence::Evidence;
use super::files::front_matter::FrontMatter;
use super::files::task_board::{self, Task};
use super::terms::{Id, folded};

const FOLDER: &str = ".audit";
pub(super) const BOOTSTRAP: &str = "BOOTSTRAP.md";
pub(super) const COVERAGE: &str = "coverage.md";
pub(super) const BOARD: &str = "board.md";
pub(super) const OPEN: &str = "findings";
pub(super) const RESOLVED: &str = "resolved";
pub(super) const ACTIVITY: &str = "activity";

/// Where a tree lies.
pub struct Site {
    pub(super) workspace: Workspace,
    pub(super) disk: Disk,
    /// The path of `.audit` from the workspace's root.
    pub(super) folder: String,
}

impl Site {
    /// The tree of a project, or with no path the nearest at or above the current folder.
    pub fn find(given: Option<&Path>) -> Result<Self> {
        let start = given.unwrap_or(Path::new("."));
        let start = start.canonicalize().with_context(|| format!("cannot open `{}`", start.display()))?;
        let may_climb = given.is_none() || start.iter().any(|part| part == FOLDER);
        let mut candidates = start.ancestors().take(if may_climb { usize::MAX } else { 1 });
        match candidates.find(|folder| folder.join(FOLDER).is_dir()) {
            Some(project) => Self::at(project),
            None => bail!("there is no {FOLDER} folder in `{}`; `auditscan parity init` starts one", start.display()),
        }
    }

    /// The place for a tree in this project, whether it has one or not.
    pub fn at(project: &Path) -> Result<Self> {
        let workspace = Workspace::without_rules(&[project.to_owned()], None)?;
        let named = workspace.scope.first().map_or("", String::as_str);
        let folder = if paths::file_name(named) == FOLDER { named.to_owned() } else { paths::child(named, FOLDER) };
        let disk = Disk { root: workspace.root.clone() };
        disk.locate(&folder)?;
        Ok(Self { workspace, disk, folder })
    }

    pub(super) fn git(&self) -> Option<&Git> {
        self.workspace.git.as_ref()
    }

    pub(super) fn checkouts(&self) -> Vec<Checkout> {
        self.git().map(Git::checkouts).unwrap_or_default()
    }

    pub(super) fn read(&self) -> Tree {
        Tree::read(self.disk.clone(), &self.folder)
    }

    /// The repository's other checkouts, each with its own copy of the tree.
    pub(super) fn worktrees(&self) -> Vec<(Checkout, Tree)> {
        let others = self.checkouts().into_iter().filter(|checkout| checkout.root != self.disk.root);
        let with_tree = |checkout: Checkout| {
            let tree = Tree::read(Disk { root: checkout.root.clone() }, &self.folder);
            (checkout, tree)
        };
        others.map(with_tree).collect()
    }
}

pub(super) struct Tree {
    pub(super) disk: Disk,
    pub(super) folder: String,
    pub(super) bootstrap: Option<Document>,
    pub(super) settings: Settings,
    pub(super) coverage_file: Option<Document>,
    pub(super) coverage: Coverage,
    pub(super) board: Option<Document>,
    pub(super) tasks: Vec<Task>,
    /// Sorted by id.
    pub(super) cases: Vec<Case>,
    /// Folders among the findings that have no README that can be read.
    pub(super) strays: Vec<String>,
    /// Each file that is there but cannot be read, and why.
    pub(super) unreadable: Vec<(String, String)>,
}

impl Tree {
    fn read(disk: Disk, folder: &str) -> Self {
        let mut unreadable = Vec::new();
        let mut load = |folder: &str, name: &str| {
            let path = disk.named(folder, name);
            disk.read(&path).unwrap_or_else(|error| {
                let root = format!("{}{}", disk.root.display(), std::path::MAIN_SEPARATOR);
                unreadable.push((path, auditscan_engine::printable(&format!("{error:#}").replace(&root, ""))));
                None
            })
        };
        let [bootstrap, coverage_file, board] = [BOOTSTRAP, COVERAGE, BOARD].map(|name| load(folder, name));
        let tasks = board.as_ref().map(task_board::tasks).unwrap_or_default();
        let says_closed = |task: &&Task| {
            board.as_ref().is_some_and(|board| folded(&board.text[task.line.clone()]).contains("closedwithoutfix"))
        };
        let closed: Vec<Id> = tasks.iter().filter(says_closed).map(|task| task.id).collect();
        let (mut cases, mut strays) = (Vec::new(), Vec::new());
        for shelf in [OPEN, RESOLVED] {
            let entries = disk.list(&disk.named(folder, shelf)).into_iter();
            let is_case = |path: &String| disk.root.join(path).is_dir() && !paths::file_name(path).starts_with('.');
            for folder in entries.filter(is_case) {
                let Some(readme) = load(&folder, case::README) else {
                    strays.push(folder);
                    continue;
                };
                let resolution = load(&folder, case::RESOLUTION);
                cases.push(Case {
                    is_moved: shelf == RESOLVED,
                    is_closed_on_board: paths::file_name(&folder).parse().is_ok_and(|id| closed.contains(&id)),
                    fields: FrontMatter::read(&readme),
                    investigation: load(&folder, case::INVESTIGATION),
                    evidence: resolution.as_ref().and_then(Evidence::read),
                    readme,
                    resolution,
                    folder,
                });
            }
        }
        cases.sort_by_key(Case::id);
        Self {
            settings: bootstrap.as_ref().map(Settings::read).unwrap_or_default(),
            coverage: coverage_file.as_ref().map(Coverage::read).unwrap_or_default(),
            folder: folder.to_owned(),
            disk,
            bootstrap,
            coverage_file,
            board,
            tasks,
            cases,
            strays,
            unreadable,
        }
    }

    pub(super) fn path(&self, name: &str) -> String {
        self.disk.named(&self.folder, name)
    }

    /// The folder that holds `.audit`, from which the evidence names tests.
    pub(super) fn project(&self) -> &str {
        paths::parent(&self.folder)
    }

    pub(super) fn cases_of(&self, id: Id) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(move |case| case.id() == Some(id))
    }

    pub(super) fn case(&self, id: Id) -> Result<&Case> {
        match self.cases_of(id).collect::<Vec<_>>()[..] {
            [case] => Ok(case),
            [] => bail!("there is no finding {id} in this checkout; `auditscan parity board` lists them"),
            [first, second, ..] => {
                bail!("{} and {} have the same id; give one a new id", code(&first.folder), code(&second.folder))
            }
        }
    }

    /// The id of every folder, with a README or not.
    pub(super) fn folder_ids(&self) -> impl Iterator<Item = Id> {
        let strays = self.strays.iter().filter_map(|folder| paths::file_name(folder).parse().ok());
        self.cases.iter().filter_map(Case::id).chain(strays)
    }

    /// Whether a later finding took over its row, after a regression.
    pub(super) fn is_superseded(&self, id: Id) -> bool {
        self.cases.iter().any(|case| case.fields.get("supersedes").is_some_and(|old| old.parse() == Ok(id)))
    }

    pub(super) fn documents(&self) -> impl Iterator<Item = &Document> {
        let own = self.cases.iter().flat_map(|case| {
            [Some(&case.readme), case.investigation.as_ref(), case.resolution.as_ref()].into_iter().flatten()
        });
        [&self.bootstrap, &self.coverage_file, &self.board].into_iter().flatten().chain(own)
    }
}
