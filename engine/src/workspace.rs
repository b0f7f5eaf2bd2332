//! Where a run takes place: its root, the paths in scope, the config and the git repository.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use crate::config::{self, Config};
use crate::git::Git;
use crate::source::{Source, WorkTree, read_text_file};
use crate::{Catalogue, paths};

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
}

impl Workspace {
    pub fn discover(given: &[PathBuf], config_file: Option<&Path>, catalogue: &Catalogue) -> Result<Self> {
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
        let configured = common.ancestors().find(|folder| folder.join(config::FILE_NAME).is_file());
        let git_root = configured.unwrap_or(common).ancestors().find(|folder| folder.join(".git").exists());
        let root = configured.or(git_root).unwrap_or(common);
        let relative = |path: &Path| path.strip_prefix(root).ok().map(paths::from_native);
        let config_file = config_file.map(Path::to_owned).or(configured.map(|folder| folder.join(config::FILE_NAME)));
        Ok(Self {
            config: Arc::new(
                config_file.as_deref().map(|file| read_config(file, catalogue)).transpose()?.unwrap_or_default(),
            ),
            config_path: config_file.and_then(|file| relative(&file.canonicalize().ok()?)),
            scope: located.iter().filter_map(|path| relative(path)).collect(),
            git: git_root.map(|top| Git::new(top, root)),
            cache: crate::cache::folder(),
            is_bare_folder: configured.or(git_root).is_none(),
            root: root.to_owned(),
        })
    }

    pub fn work_tree(&self) -> Arc<dyn Source> {
        Arc::new(WorkTree::walk(self))
    }

    pub(crate) fn in_scope(&self, path: &str) -> bool {
        self.scope.iter().any(|named| paths::is_within(path, named))
    }

    pub(crate) fn describe_scope(&self) -> String {
        if self.in_scope("") { "repository".to_owned() } else { self.scope.join(" ") }
    }
}

fn read_config(file: &Path, catalogue: &Catalogue) -> Result<Config> {
    let text = read_text_file(file)
        .map_err(|error| anyhow!("cannot read the config {error:#}; name another with --config"))?;
    let checked = Config::parse(&text).and_then(|config| config.check(&text, catalogue).map(|()| config));
    checked.with_context(|| format!("the config `{}` needs correcting", file.display()))
}
