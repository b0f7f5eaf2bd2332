//! A temporary project, and the binary run inside it.
#![allow(dead_code, reason = "each test binary uses its own part of this module")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// 2026-01-01T00:00:00Z.
const EPOCH: &str = "1767225600";

pub(crate) struct Repo {
    folder: TempDir,
    cache: TempDir,
}

impl Repo {
    /// A git repository that holds these files, none of them committed.
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let repo = Self::without_git(files);
        repo.git(&["init", "-q", "-b", "main"]);
        repo
    }

    /// The same, with enough other files to count as a whole application.
    pub(crate) fn application(files: &[(&str, &str)]) -> Self {
        let repo = Self::new(files);
        (0..21).for_each(|number| repo.write(&format!("parts/part{number}.py"), "SIZE = 1\n"));
        repo
    }

    pub(crate) fn without_git(files: &[(&str, &str)]) -> Self {
        let temporary = || tempfile::Builder::new().prefix("auditscan-").tempdir().unwrap();
        let repo = Self { folder: temporary(), cache: temporary() };
        repo.write_all(files);
        repo
    }

    pub(crate) fn root(&self) -> &Path {
        self.folder.path()
    }

    /// The cache folder of this project's runs. It lies outside the project.
    pub(crate) fn cache(&self) -> &Path {
        self.cache.path()
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let file = self.path(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    pub(crate) fn write_all(&self, files: &[(&str, &str)]) {
        for (path, text) in files {
            self.write(path, text);
        }
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
    }

    pub(crate) fn delete(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap_or_else(|error| panic!("cannot delete {path}: {error}"));
    }

    /// Runs git, which must succeed, and returns what it printed, trimmed.
    pub(crate) fn git(&self, arguments: &[&str]) -> String {
        let mut git = self.isolated("git");
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "Test");
            git.env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
            git.env(format!("GIT_{role}_DATE"), format!("{EPOCH} +0000"));
        }
        let run = Run::of(git.args(arguments));
        assert_eq!(run.code, 0, "git {arguments:?}: {}", run.stderr);
        run.stdout.trim().to_owned()
    }

    /// Commits everything and returns the commit's id.
    pub(crate) fn commit(&self, message: &str) -> String {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "--allow-empty-message", "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// The binary, not yet started, for a test that needs another folder, variable or pipe.
    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.isolated(env!("CARGO_BIN_EXE_auditscan"));
        command.args(arguments).env("SOURCE_DATE_EPOCH", EPOCH).env("AUDITSCAN_CACHE_DIR", self.cache());
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// The result of a command in JSON. The command must not exit 2.
    pub(crate) fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--format", "json"]].concat()).json()
    }

    /// A scan's findings, each as `STATUS RULE PATH:LINE`.
    pub(crate) fn findings(&self, arguments: &[&str]) -> Vec<String> {
        let describe = |finding: &Value| {
            let [status, rule, path] = ["status", "rule", "path"].map(|key| finding[key].as_str().unwrap_or("-"));
            format!("{status} {rule} {path}:{}", finding["line"].as_u64().unwrap_or_default())
        };
        items(&self.json(&[&["scan"], arguments].concat())["findings"]).iter().map(describe).collect()
    }

    /// Neither the user's git config nor the variables of a hook or a CI job reach the program.
    pub(crate) fn isolated(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let kept = ["PATH", "SYSTEMROOT", "TMPDIR", "TEMP"].map(|name| Some((name, std::env::var_os(name)?)));
        command.current_dir(self.root()).stdin(Stdio::null());
        command.env_clear().envs(kept.into_iter().flatten()).env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Run {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().expect("the program starts");
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let code = output.status.code().unwrap_or_else(|| panic!("{}: {stderr}", output.status));
        Self { code, stdout, stderr }
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        assert!(self.code < 2, "exit {}: {}", self.code, self.stderr);
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{}", self.stdout))
    }

    /// The run must have ended with exit code 2 and a message that holds every one of these phrases.
    #[track_caller]
    pub(crate) fn assert_refused(&self, phrases: &[&str]) {
        assert_eq!(self.code, 2, "{self:?}");
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "`{phrase}` is not in: {}", self.stderr);
        }
    }
}

#[track_caller]
pub(crate) fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap_or_else(|| panic!("not an array: {array}"))
}

/// A path inside auditscan's own checkout.
pub(crate) fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
