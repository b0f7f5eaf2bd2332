//! What git knows of the work: its range, and which commit holds which.

use anyhow::{Context, Result, bail};
use auditscan_engine::code;
use auditscan_engine::git::Git;

use super::read::folder::Folder;

const DEFAULT_BRANCHES: [&str; 7] =
    ["origin/HEAD", "main", "master", "origin/main", "origin/master", "trunk", "develop"];

pub(super) struct History {
    pub(super) git: Git,
    /// The commit under audit.
    pub(super) head: String,
}

impl History {
    pub(super) fn new(git: Option<Git>, range: Option<&str>) -> Result<Self> {
        let git = git.context("there is no git repository here, so there is no diff to audit")?;
        git.require_no_pipe()?;
        let end = range.and_then(|range| range.split_once("..")).map(|(_, end)| end.trim_start_matches('.'));
        let end = end.filter(|end| !end.is_empty()).unwrap_or("HEAD");
        let head =
            git.resolve(end).with_context(|| format!("git knows no revision {}; check or fetch it", code(end)))?;
        Ok(Self { git, head })
    }

    /// The branch against its merge base: with the parent's branch for a sub-issue, else with the default branch.
    pub(super) fn default_range(&self, parent: Option<(&str, Option<&Folder>)>) -> Result<String> {
        let mut bases: Vec<String> = DEFAULT_BRANCHES.map(str::to_owned).into();
        if let Some((id, folder)) = parent {
            bases.extend(folder.and_then(|folder| folder.state.as_ref()?.branch.clone()));
            bases.extend(self.branches_of(id));
        }
        let forks = bases.iter().filter_map(|base| self.lines(&["merge-base", &self.branch(base)?, &self.head]).pop());
        let distances =
            forks.map(|fork| (self.lines(&["rev-list", &format!("{fork}..{}", self.head), "--"]).len(), fork));
        match distances.filter(|(distance, _)| *distance > 0).min() {
            Some((_, fork)) => Ok(format!("{fork}..{}", self.head)),
            None => bail!(
                "HEAD has no commits beyond a default branch, so the change is unknown; \
                 check out the work's branch, or give --diff BASE..HEAD"
            ),
        }
    }

    pub(super) fn branches_of(&self, issue: &str) -> Vec<String> {
        self.lines(&["for-each-ref", "--format=%(refname)", &format!("refs/heads/vapa/{issue}-*")])
    }

    pub(super) fn branch(&self, name: &str) -> Option<String> {
        self.git.resolve(name).or_else(|| self.git.resolve(&format!("origin/{name}")))
    }

    pub(super) fn lines(&self, arguments: &[&str]) -> Vec<String> {
        self.git.run(arguments).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    pub(super) fn paths(&self, arguments: &[&str]) -> Vec<String> {
        self.git.run(arguments).unwrap_or_default().split_terminator('\0').map(str::to_owned).collect()
    }

    /// Whether `later` is `earlier` or descends from it. Both are commit ids.
    pub(super) fn holds(&self, later: &str, earlier: &str) -> bool {
        self.git.run(&["merge-base", "--is-ancestor", earlier, later]).is_ok()
    }

    /// The files outside every workspace that differ between two commits.
    pub(super) fn code_between(&self, earlier: &str, later: &str) -> Vec<String> {
        self.git.paths_between(earlier, later).into_iter().filter(|path| !is_bookkeeping(path)).collect()
    }

    pub(super) fn last_to_touch(&self, path: &str) -> Option<String> {
        self.lines(&["rev-list", "-1", &self.head, "--", path]).pop()
    }

    /// The paths that differ from the commit under audit, if that is checked out: edited ones, then untracked ones.
    pub(super) fn uncommitted(&self) -> [Vec<String>; 2] {
        if self.git.resolve("HEAD").as_ref() != Some(&self.head) {
            return Default::default();
        }
        let edited = ["diff", "--no-ext-diff", "--no-textconv", "--relative", "--name-only", "-z", "HEAD", "--"];
        [self.paths(&edited), self.paths(&["ls-files", "--others", "--exclude-standard", "-z"])]
    }
}

pub(super) fn is_bookkeeping(path: &str) -> bool {
    auditscan_engine::paths::is_within(path, ".vapa")
}
