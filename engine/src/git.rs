//! Calls to the `git` program. Nothing that the repository configures is run, and no revision is read as an option.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};

use crate::source::pipe_in_gits_way;
use crate::{code, paths};

/// The subcommands that open no file of the working tree, as they are used here.
const PLUMBING: [&str; 10] = [
    "cat-file",
    "config",
    "for-each-ref",
    "hash-object",
    "ls-files",
    "ls-tree",
    "merge-base",
    "rev-list",
    "rev-parse",
    "worktree",
];

#[derive(Clone)]
pub struct Git {
    /// The project's root, to which git's paths are made relative.
    pub(crate) folder: PathBuf,
    /// The way from the top of the repository to the project's root.
    pub(crate) prefix: String,
    pipe: Arc<OnceLock<Option<String>>>,
}

#[derive(Debug)]
pub struct Commit {
    pub id: String,
    pub message: String,
    pub paths: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineEdit {
    Added,
    Removed,
}

/// One checkout of the repository.
pub struct Checkout {
    /// Where the project's root lies in it.
    pub root: PathBuf,
    pub branch: Option<String>,
}

impl Commit {
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

impl Git {
    pub(crate) fn new(top: &Path, root: &Path) -> Self {
        let prefix = root.strip_prefix(top).map(paths::from_native).unwrap_or_default();
        Self { folder: root.to_owned(), prefix, pipe: Arc::default() }
    }

    pub(crate) fn top(&self) -> &Path {
        self.folder.ancestors().nth(Path::new(&self.prefix).iter().count()).unwrap_or(&self.folder)
    }

    /// No call that could wait on a pipe is ever made. A command that would take such a call's failure for an empty
    /// history asks this first.
    pub fn require_no_pipe(&self) -> Result<()> {
        if let Some(pipe) = self.pipe.get_or_init(|| pipe_in_gits_way(self)) {
            bail!("{} is a pipe, on which git would wait; remove it", code(pipe));
        }
        Ok(())
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Result<Command> {
        if !PLUMBING.contains(&arguments[0]) || arguments.contains(&"--others") {
            self.require_no_pipe()?;
        }
        let mut command = Command::new("git");
        command
            .current_dir(&self.folder)
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_NO_LAZY_FETCH", "1")
            .stdin(Stdio::null());
        for setting in
            ["core.fsmonitor=false", "log.showSignature=false", "log.follow=false", "diff.autoRefreshIndex=true"]
        {
            command.args(["-c", setting]);
        }
        command.arg("--literal-pathspecs").args(arguments);
        Ok(command)
    }

    /// What git prints. A revision that a user gave must go through [`Self::resolve`] first.
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        let output =
            self.command(arguments)?.output().context("cannot run `git`; install it, or put it on the PATH")?;
        if !output.status.success() {
            bail!("`git {}` failed: {}", arguments[0], String::from_utf8_lossy(&output.stderr).trim());
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// The id of the commit that a revision names.
    pub fn resolve(&self, revision: &str) -> Option<String> {
        let found =
            self.run(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")]);
        found.ok().map(|id| id.trim().to_owned()).filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()))
    }

    pub fn is_shallow(&self) -> Result<bool> {
        Ok(self.run(&["rev-parse", "--is-shallow-repository"])?.trim() == "true")
    }

    pub(crate) fn is_partial(&self) -> bool {
        self.run(&["config", "--get-regexp", r"^remote\..*\.promisor$", "true"]).is_ok()
    }

    /// `HEAD`, when the working tree holds nothing else.
    pub(crate) fn clean_head(&self) -> Option<String> {
        self.run(&["status", "--porcelain", "--", "."]).ok().filter(String::is_empty).and_then(|_| self.resolve("HEAD"))
    }

    /// The commits that `git log` selects with these arguments, newest first. Revisions must be commit ids.
    pub fn log(&self, selection: &[&str]) -> Vec<Commit> {
        let options = ["log", "--no-ext-diff", "--no-textconv", "--no-renames", "--relative", "--name-only", "-z"];
        let listed =
            self.run(&[&options, ["--format=%x00%x01%H%x00%B"].as_slice(), selection].concat()).unwrap_or_default();
        let commits = listed.split("\0\x01").filter_map(|record| {
            let mut fields = record.split('\0');
            let (id, message) = (fields.next()?.to_owned(), fields.next()?.trim().to_owned());
            let paths = fields.map(|path| path.trim_start_matches('\n').to_owned()).filter(|path| !path.is_empty());
            Some(Commit { id, message, paths: paths.collect() })
        });
        commits.collect()
    }

    /// Every commit up to this one with its message but not its paths, newest first.
    pub fn messages(&self, commit: &str) -> Vec<Commit> {
        let listed = self.run(&["log", "-z", "--format=%H%n%B", commit, "--"]).unwrap_or_default();
        let commits = listed.split('\0').filter_map(|record| record.split_once('\n'));
        commits
            .map(|(id, text)| Commit { id: id.to_owned(), message: text.trim().to_owned(), paths: Vec::new() })
            .collect()
    }

    /// For each line of a file at a commit, the commit that last changed more than its spacing.
    pub fn blame(&self, commit: &str, path: &str) -> Vec<String> {
        let listed =
            self.run(&["blame", "--porcelain", "-w", "--no-textconv", "--no-ignore-revs-file", commit, "--", path]);
        let is_id = |word: &&str| word.len() >= commit.len() && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        listed
            .unwrap_or_default()
            .split('\n')
            .filter_map(|line| line.split(' ').next().filter(is_id))
            .map(str::to_owned)
            .collect()
    }

    /// The files that differ between two commits.
    pub fn paths_between(&self, earlier: &str, later: &str) -> Vec<String> {
        let listed = self.run(&["diff-tree", "-r", "--relative", "--name-only", "-z", earlier, later, "--"]);
        listed.unwrap_or_default().split_terminator('\0').map(str::to_owned).collect()
    }

    /// The files in which a text occurs more or less often at one commit than at the other.
    pub fn paths_recounting(&self, earlier: &str, later: &str, text: &str) -> Vec<String> {
        let search = format!("-S{text}");
        let listed = self.run(&[
            "diff-tree",
            "-r",
            "--relative",
            "--name-only",
            "-z",
            "--no-textconv",
            &search,
            earlier,
            later,
            "--",
        ]);
        listed.unwrap_or_default().split_terminator('\0').map(str::to_owned).collect()
    }

    pub fn paths_at(&self, commit: &str) -> Vec<String> {
        let listed = self.run(&["ls-tree", "-r", "--name-only", "-z", commit]);
        listed.unwrap_or_default().split_terminator('\0').map(str::to_owned).collect()
    }

    /// The main checkout, then each linked worktree.
    pub fn checkouts(&self) -> Vec<Checkout> {
        let listed = self.run(&["worktree", "list", "--porcelain"]).unwrap_or_default();
        let checkouts = listed.split("\n\n").filter_map(|record| {
            let field = |name: &str| record.lines().find_map(|line| line.strip_prefix(name));
            let root = Path::new(field("worktree ")?).join(&self.prefix).canonicalize().ok()?;
            Some(Checkout { root, branch: field("branch refs/heads/").map(str::to_owned) })
        });
        checkouts.collect()
    }

    /// The full name of every local and remote branch.
    pub fn branches(&self) -> Vec<String> {
        let listed = self.run(&["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"]);
        listed.unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The ids of a commit and its first parents: the line that other branches were merged into.
    pub fn first_parents(&self, commit: &str) -> Vec<String> {
        let listed = self.run(&["rev-list", "--first-parent", commit, "--"]);
        listed.unwrap_or_default().lines().map(str::to_owned).collect()
    }

    pub fn user_name(&self) -> Option<String> {
        self.run(&["config", "user.name"]).ok().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty())
    }

    /// Hands over each line that the commits picked by `selection` added or removed, newest first: commit, path and
    /// line. A revision in `selection` must have gone through [`Self::resolve`].
    pub fn changed_lines(&self, edit: LineEdit, selection: &[&str], mut take: impl FnMut(&str, &str, &str)) {
        let log = ["--no-literal-pathspecs", "-c", "core.quotePath=false", "log", "-p", "-U0", "--format=commit %h"];
        let Ok(mut command) = self.command(&log) else { return };
        command.args(["--no-ext-diff", "--no-textconv", "--no-color", "--relative", "--no-prefix"]).args(selection);
        let Ok(mut git) = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn() else { return };
        let sign = if edit == LineEdit::Added { '+' } else { '-' };
        let (mut commit, mut path, mut in_header) = (String::new(), String::new(), false);
        for line in
            git.stdout.take().into_iter().flat_map(|output| BufReader::new(output).split(b'\n')).map_while(Result::ok)
        {
            let line = String::from_utf8_lossy(&line);
            in_header = line.starts_with("diff ") || in_header && !line.starts_with("@@");
            match line.strip_prefix(sign) {
                Some(rest) if in_header => path = rest.trim_start_matches(sign).trim().to_owned(),
                Some(text) => take(&commit, &path, text),
                None => line.strip_prefix("commit ").into_iter().for_each(|id| commit = id.to_owned()),
            }
        }
        let _ = git.wait();
    }

    /// A file's text at a commit.
    pub fn text_at(&self, commit: &str, path: &str) -> Option<String> {
        let output = self.command(&["cat-file", "blob", &format!("{commit}:./{path}")]).ok()?.output().ok()?;
        crate::source::decode(&output.stdout).filter(|_| output.status.success())
    }
}
