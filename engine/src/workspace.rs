//! Where a run takes place: its root, the paths in scope, the config and the git repository.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use xxhash_rust::xxh3::Xxh3;

use crate::config::{self, Config};
use crate::git::Git;
use crate::source::{Source, Unsaved, WorkTree, read_project_file, read_text_file};
use crate::{AnyRule, Catalogue, paths, rule_files};

#[derive(Clone)]
pub struct Workspace {
    pub root: PathBuf,
    pub config: Arc<Config>,
    /// The config's path, when it lies inside the root.
    pub config_path: Option<String>,
    /// The paths that the user named. The root itself is the empty path.
    pub scope: Vec<String>,
    pub git: Option<Git>,
    /// The cache's folder; `None` switches the cache off.
    pub cache: Option<PathBuf>,
    /// Neither a config nor a repository marks the root, so nothing outside the scope belongs to the project.
    pub(crate) is_bare_folder: bool,
    /// Stands in for a new walk of the working tree.
    pub(crate) pinned: Option<Arc<dyn Source>>,
    /// The config file and its text, when one was read.
    pub(crate) config_file: Option<(PathBuf, String)>,
    /// The rules in the project's rule files.
    pub(crate) own_rules: Vec<Arc<dyn AnyRule>>,
}

impl Workspace {
    pub fn discover(given: &[PathBuf], config_file: Option<&Path>, catalogue: &Catalogue) -> Result<Self> {
        let mut workspace = Self::without_rules(given, config_file)?;
        workspace.own_rules = rule_files::of_project(&workspace.root, &workspace.config, catalogue)?;
        if let Some((file, text)) = &workspace.config_file {
            workspace.config.check(text, &workspace.catalogue(catalogue)).with_context(|| needs_correcting(file))?;
        }
        Ok(workspace)
    }

    /// For a command that runs no rule: the config is parsed but not checked, and no rule file is read.
    pub fn without_rules(given: &[PathBuf], config_file: Option<&Path>) -> Result<Self> {
        let current = [PathBuf::from(".")];
        let given = if given.is_empty() { &current } else { given };
        let locate = |path: &PathBuf| {
            let advice = "give a file or folder that exists, or see `auditscan --help` for the commands";
            path.canonicalize().map_err(|error| anyhow!("cannot open `{}`: {error}; {advice}", path.display()))
        };
        let located = given.iter().map(locate).collect::<Result<Vec<_>>>()?;
        let holds_all = |folder: &&Path| folder.is_dir() && located.iter().all(|path| path.starts_with(folder));
        let Some(common) = located[0].ancestors().find(holds_all) else {
            bail!("the paths have no folder in common; scan them one at a time");
        };
        let (configured, git_root) = marks(common);
        let root = configured.or(git_root).unwrap_or(common);
        let relative = |path: &Path| path.strip_prefix(root).ok().map(paths::from_native);
        if let (None, Some(configured)) = (config_file, configured) {
            require_own_config(configured, git_root)?;
        }
        let config_file = config_file.map(Path::to_owned).or(configured.map(|folder| folder.join(config::FILE_NAME)));
        let (config, text) = config_file.as_deref().map(read_config).transpose()?.unwrap_or_default();
        Ok(Self {
            config: Arc::new(config),
            config_path: config_file.as_ref().and_then(|file| relative(&file.canonicalize().ok()?)),
            config_file: config_file.map(|file| (file, text)),
            own_rules: Vec::new(),
            scope: located.iter().filter_map(|path| relative(path)).collect(),
            git: git_root.map(|top| Git::new(top, root)),
            cache: crate::cache::folder(),
            is_bare_folder: configured.or(git_root).is_none(),
            pinned: None,
            root: root.to_owned(),
        })
    }

    /// The root of the project around a path, when a config or a repository marks one.
    pub fn marked_root(path: &Path) -> Option<&Path> {
        let (configured, git_root) = marks(path);
        configured.or(git_root)
    }

    /// Where a first config would go, with none read: the folder given, else the root of the current one.
    pub fn unconfigured(folder: Option<&Path>) -> Result<Self> {
        let given = folder.unwrap_or(Path::new("."));
        let start = given.canonicalize().ok().filter(|start| start.is_dir());
        let start = start.with_context(|| format!("cannot open `{}`; give a folder that exists", given.display()))?;
        let root = Self::marked_root(&start).filter(|_| folder.is_none()).unwrap_or(&start);
        let git_root = root.ancestors().find(|folder| folder.join(".git").exists());
        Ok(Self::plain(root, git_root.map(|top| Git::new(top, root))))
    }

    pub(crate) fn plain(root: &Path, git: Option<Git>) -> Self {
        Self {
            root: root.to_owned(),
            config: Arc::default(),
            config_path: None,
            scope: vec![String::new()],
            git,
            cache: None,
            pinned: None,
            is_bare_folder: false,
            config_file: None,
            own_rules: Vec::new(),
        }
    }

    /// The program's rules and the project's own.
    pub fn catalogue(&self, built_in: &Catalogue) -> Catalogue {
        built_in.with_rules(&self.own_rules)
    }

    pub fn work_tree(&self) -> Arc<dyn Source> {
        self.pinned.clone().unwrap_or_else(|| Arc::new(WorkTree::walk(self)))
    }

    /// Reads these texts, by path, in place of the files on disk.
    pub fn overlay(&mut self, texts: BTreeMap<String, Arc<str>>) {
        self.pinned = Some(Arc::new(Unsaved::over(self, texts)));
    }

    /// A digest that changes with `settings`, this program, the commit, or the size or time of any file but those
    /// below `except`. A scan that follows uses the same walk.
    pub fn stamp(&mut self, except: &Path, settings: impl Hash) -> String {
        let source = self.pinned.insert(self.work_tree());
        let state = |file: &Path| file.symlink_metadata().ok().map(|found| (found.len(), found.modified().ok()));
        let mut digest = Xxh3::new();
        let program = std::env::current_exe().ok().and_then(|program| state(&program));
        let commit = self.git.as_ref().and_then(|git| git.resolve("HEAD"));
        let config = self.root.join(config::FILE_NAME).canonicalize().ok().and_then(|file| state(&file));
        (settings, program, commit, config, &self.root, &self.scope).hash(&mut digest);
        let except = Some(except).filter(|except| !self.root.starts_with(except));
        for file in source.listing().paths().map(|path| self.root.join(path)) {
            if except.is_none_or(|except| !file.starts_with(except)) {
                (state(&file), file).hash(&mut digest);
            }
        }
        format!("{:016x}", digest.digest())
    }

    pub(crate) fn in_scope(&self, path: &str) -> bool {
        self.scope.iter().any(|named| paths::is_within(path, named))
    }

    pub(crate) fn describe_scope(&self) -> String {
        if self.in_scope("") { "repository".to_owned() } else { self.scope.join(" ") }
    }
}

/// The nearest folder at or above a path that holds a config, and the top of the repository around that.
fn marks(path: &Path) -> (Option<&Path>, Option<&Path>) {
    let configured = path.ancestors().find(|folder| folder.join(config::FILE_NAME).is_file());
    (configured, configured.unwrap_or(path).ancestors().find(|folder| folder.join(".git").exists()))
}

/// A config that the user did not name may be a link, but only to a file of the same repository.
fn require_own_config(root: &Path, git_root: Option<&Path>) -> Result<()> {
    let top = git_root.unwrap_or(root);
    let path = paths::child(&paths::from_native(root.strip_prefix(top)?), config::FILE_NAME);
    read_project_file(top, &path)
        .map(drop)
        .map_err(|error| anyhow!("cannot read the config {error:#}, or name another with --config"))
}

fn read_config(file: &Path) -> Result<(Config, String)> {
    let text = read_text_file(file)
        .map_err(|error| anyhow!("cannot read the config {error:#}; name another with --config"))?;
    Ok((Config::parse(&text).with_context(|| needs_correcting(file))?, text))
}

fn needs_correcting(file: &Path) -> String {
    format!("the config `{}` needs correcting", file.display())
}
