//! No link or path in a project makes a command open or change anything outside it, and no pipe makes one wait.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::fs::{self, File};
use std::io::Read;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;

use super::samples::{self, Sample};
use super::{random, restore, snapshot, survive};
use crate::support::Repo;

/// A file that the test wrote may be closed late, by another test's child that has not yet started its program.
const WATCHED: u32 = libc::IN_ALL_EVENTS & !libc::IN_CLOSE;

/// Whether any process opened, made, changed or removed something at or below a folder during `work`.
fn is_touched(folder: &Path, work: impl FnOnce()) -> bool {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().map(Result::unwrap);
    let paths: Vec<_> = entries.map(|entry| CString::new(entry.path().to_str().unwrap()).unwrap()).collect();
    // SAFETY: the call has no preconditions.
    let descriptor = unsafe { libc::inotify_init1(libc::IN_NONBLOCK | libc::IN_CLOEXEC) };
    assert!(descriptor >= 0);
    // SAFETY: the descriptor is open, and nothing else owns it.
    let mut events = unsafe { File::from_raw_fd(descriptor) };
    for path in paths {
        // SAFETY: the path is a C string that outlives the call.
        assert!(unsafe { libc::inotify_add_watch(events.as_raw_fd(), path.as_ptr(), WATCHED) } >= 0);
    }
    work();
    events.read(&mut [0; 4096]).is_ok()
}

/// What goes wrong when the sample's commands run, one after another.
fn faults(Sample { repo, commands, .. }: &Sample, outside: &Repo, setting: &str) -> Vec<String> {
    let fault = |command: &&str| {
        let mut fault = None;
        let run = || fault = survive(repo.command(&[]).args(command.split(' '))).err();
        let is_out = is_touched(outside.root(), run);
        fault.or(is_out.then(|| "it went outside".to_owned())).map(|fault| format!("{setting}, `{command}`: {fault}"))
    };
    // A path on the command line is the user's own choice.
    commands
        .iter()
        .filter(|command| !command.split(' ').any(|word| setting.starts_with(&format!("{word} "))))
        .filter_map(fault)
        .collect()
}

/// Each file that the commands read, and each folder above one, becomes in turn a link to the outside; each file
/// becomes a pipe; and every path that a file mentions is pointed outside.
fn confine(take: fn(&mut Rng) -> Sample) {
    let sample = take(&mut random());
    let (repo, sound) = (&sample.repo, snapshot(&sample.repo));
    let files: Vec<&String> = sound.keys().filter(|path| sample.files.iter().any(|part| path.contains(part))).collect();
    let places = files.iter().flat_map(|path| Path::new(path).ancestors()).filter_map(Path::to_str);
    let outside = Repo::without_git(&[]);
    restore(&outside, &sound);
    let (mut found, mut kinds) = (Vec::new(), BTreeSet::new());
    let mut try_with = |setting: String, prepare: &dyn Fn()| {
        prepare();
        found.extend(faults(&sample, &outside, &setting));
        restore(repo, &sound);
    };
    // Of files with the same name in sibling folders, one stands for all.
    let kind = |place: &str| {
        (place.split('/').count(), place.rsplit('/').next().unwrap().replace(|c: char| c.is_ascii_digit(), ""))
    };
    for place in places.filter(|place| !place.is_empty() && kinds.insert(kind(place))) {
        let (own, content) = (repo.path(place), sound.get(place));
        let remove = || if content.is_some() { fs::remove_file(&own) } else { fs::remove_dir_all(&own) }.unwrap();
        try_with(format!("{place} as a link"), &|| {
            remove();
            symlink(outside.path(place), &own).unwrap();
        });
        let Some(content) = content else { continue };
        try_with(format!("{place} as a pipe"), &|| {
            remove();
            assert!(Command::new("mkfifo").arg(&own).status().unwrap().success());
        });
        let text = String::from_utf8_lossy(content);
        let pointed = pointed_at(outside.root(), &text);
        if pointed != text {
            try_with(format!("{place} with paths to the outside"), &|| repo.write(place, &pointed));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

fn pointed_at(outside: &Path, text: &str) -> String {
    let is_border = |character: char| character.is_whitespace() || "\"'`,[]()".contains(character);
    let point = |word: &str| match word.contains('/') && word.starts_with(|c: char| c.is_alphabetic() || c == '.') {
        true => format!("{}/{word}", outside.display()),
        false => word.to_owned(),
    };
    text.split_inclusive(is_border).map(point).collect()
}

macro_rules! targets {
    ($($name:ident)*) => {
        $(#[test]
        fn $name() {
            confine(samples::$name);
        })*
    };
}

targets! { changes manifests config baseline batch_results declarations rule_files openspec parity vapa choices }

#[test]
fn imports_and_manifests_that_lead_outside_are_not_followed() {
    let outside = Repo::without_git(&[
        ("a.ts", ""),
        ("a.rs", ""),
        ("a.py", ""),
        ("a.go", "package far\n"),
        ("go.mod", "module far\n"),
        ("tsconfig.json", "{}"),
        ("package.json", "{\"name\": \"far\"}"),
        ("Cargo.toml", "[package]\nname = 'far'\n"),
    ]);
    let beside = format!("../{}", outside.root().file_name().unwrap().display());
    for far in [beside, outside.root().display().to_string()] {
        let files = [
            ("b.ts", "import 'FAR/a'; import 'far'; import '@/a';\n"),
            (
                "tsconfig.json",
                r#"{"extends": "FAR/tsconfig.json", "references": [{"path": "FAR"}], "compilerOptions": {"paths": {"@/*": ["FAR/*"]}}}"#,
            ),
            ("package.json", r#"{"workspaces": ["FAR"], "dependencies": {"far": "file:FAR"}}"#),
            ("src/lib.rs", "#[path = \"FAR/a.rs\"]\nmod a;\nuse far::x;\n"),
            (
                "Cargo.toml",
                "[package]\nname = 'b'\n[dependencies]\nfar = { path = 'FAR' }\n[workspace]\nmembers = ['FAR']\n",
            ),
            ("b.go", "package b\n\nimport \"far\"\n"),
            ("go.mod", "module b\nreplace far => FAR\n"),
            ("go.work", "use FAR\n"),
            ("b.py", "import a\nfrom ... import a\n"),
            ("pyproject.toml", "[tool.setuptools.packages.find]\nwhere = ['FAR']\n"),
        ];
        let repo = Repo::new(&[]);
        files.iter().for_each(|(path, text)| repo.write(path, text.replace("FAR", &far)));
        symlink(outside.root(), repo.path("node_modules")).unwrap();
        assert!(!is_touched(outside.root(), || assert_eq!(repo.json(&["graph"])["edges"], serde_json::json!([]))));
        repo.write("auditscan.toml", format!("rule-files = '{far}'"));
        assert!(!is_touched(outside.root(), || repo.run(&["scan"]).assert_refused(&["rule-files"])));
    }
}

#[test]
fn a_sub_issue_cannot_name_a_folder_outside_as_its_worktree() {
    let (repo, outside) = (crate::vapa::sample(true), Repo::without_git(&[]));
    restore(&outside, &snapshot(&repo));
    outside.write(".vapa/vapa-exec-43/workspace/state.json", "{}");
    let path = ".vapa/vapa-exec-42/workspace/state.json";
    let mut state: serde_json::Value = serde_json::from_str(&repo.read(path)).unwrap();
    state["sub_issues"]["43"]["worktree"] = outside.root().to_str().into();
    repo.write(path, state.to_string());
    symlink(outside.path("shop/money.py"), repo.path("shop/billing.py.link")).unwrap();
    fs::rename(repo.path("shop/billing.py.link"), repo.path("shop/billing.py")).unwrap();
    assert!(!is_touched(outside.root(), || assert_eq!(repo.run(&["vapa", "42"]).code, 1)));
}

#[test]
fn the_watch_notices_a_read_that_the_user_asked_for() {
    let (repo, outside) = (Repo::new(&[("a.py", "")]), Repo::without_git(&[("deep/other.toml", "")]));
    let config = outside.path("deep/other.toml");
    assert!(is_touched(outside.root(), || drop(repo.run(&["--config", config.to_str().unwrap()]))));
}

#[test]
fn git_is_never_left_waiting_on_a_pipe() {
    for take in [samples::changes, samples::openspec, samples::vapa, samples::choices] {
        let Sample { repo, commands, .. } = take(&mut random());
        fs::create_dir_all(repo.path("node_modules")).unwrap();
        for pipe in [".gitignore", ".gitattributes", ".mailmap", "node_modules/.gitignore"] {
            let _ = fs::remove_file(repo.path(pipe));
            assert!(Command::new("mkfifo").arg(repo.path(pipe)).status().unwrap().success());
            let run = |command: &str| survive(repo.command(&[]).args(command.split(' '))).unwrap();
            let refusal = run(commands[0]).stderr;
            assert!(refusal.contains(&format!("`{pipe}` is a pipe")), "{}: {refusal}", commands[0]);
            commands[1..].iter().for_each(|command| drop(run(command)));
            assert!(run("scan --format sarif").code < 2);
            repo.delete(pipe);
        }
    }
}
