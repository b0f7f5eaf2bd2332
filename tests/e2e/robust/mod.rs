//! Trees and files that are broken or hostile. `AUDITSCAN_SEED` and `AUDITSCAN_FUZZ_SECONDS` steer the random tests.

#[cfg(target_os = "linux")]
mod confinement;
mod fuzz;
mod limits;
mod mutate;
mod properties;
mod samples;

use std::collections::BTreeMap;
use std::io::{Read, Seek};
use std::process::Command;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::support::{Repo, Run};

/// Only a run that will never end takes this long.
const PATIENCE: Duration = Duration::from_secs(180);

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

/// The seed is printed, and a failing test shows what it printed.
fn random() -> Rng {
    let seed = setting("AUDITSCAN_SEED").unwrap_or(1);
    println!("AUDITSCAN_SEED={seed}");
    Rng::with_seed(seed)
}

/// Counts the rounds of a random test: so many, or as many as fit into the time that was asked for.
fn rounds(usual: usize) -> impl Iterator<Item = usize> {
    let end = setting("AUDITSCAN_FUZZ_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    (0..).take_while(move |&round| end.map_or(round < usual, |end| Instant::now() < end))
}

/// Every file but git's own, with its bytes.
fn snapshot(repo: &Repo) -> BTreeMap<String, Vec<u8>> {
    let mut walker = ignore::WalkBuilder::new(repo.root());
    let entries = walker.standard_filters(false).filter_entry(|entry| entry.file_name() != ".git").build();
    let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().unwrap().is_file());
    let name = |file: &std::path::Path| file.strip_prefix(repo.root()).unwrap().to_string_lossy().replace('\\', "/");
    files.map(|file| (name(file.path()), std::fs::read(file.path()).unwrap())).collect()
}

fn restore(repo: &Repo, files: &BTreeMap<String, Vec<u8>>) {
    for entry in repo.root().read_dir().unwrap().map(Result::unwrap).filter(|entry| entry.file_name() != ".git") {
        let remove = if entry.file_type().unwrap().is_dir() { std::fs::remove_dir_all } else { std::fs::remove_file };
        remove(entry.path()).unwrap();
    }
    files.iter().for_each(|(path, bytes)| repo.write(path, bytes));
}

/// A run may refuse its input. It may not hang, crash, panic or steer the terminal.
fn survive(command: &mut Command) -> Result<Run, String> {
    let files = [(); 2].map(|()| tempfile::tempfile().unwrap());
    // With colour forced, nothing is stripped on the way out.
    command.env("CLICOLOR_FORCE", "1").stdout(files[0].try_clone().unwrap()).stderr(files[1].try_clone().unwrap());
    let (mut child, started) = (command.spawn().unwrap(), Instant::now());
    while child.try_wait().unwrap().is_none() && started.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(1));
    }
    let _ = child.kill();
    let status = child.wait().unwrap();
    let [stdout, stderr] = files.map(|mut file| {
        let mut text = String::new();
        file.rewind().and_then(|()| file.read_to_string(&mut text)).unwrap();
        text
    });
    let steering = stdout.lines().chain(stderr.lines()).find(|line| line.contains("\u{1b}]") || line.contains('\u{7}'));
    match (status.code(), steering) {
        (_, Some(line)) => Err(format!("it steers the terminal: {line:.300?}")),
        (Some(code @ 0..=2), None) if !stderr.contains("panicked at") => Ok(Run { code, stdout, stderr }),
        _ => Err(format!("{status} after {:?}: {stderr:.600}", started.elapsed())),
    }
}

#[cfg(unix)]
#[test]
fn a_crash_a_panic_and_a_stray_escape_are_noticed() {
    let verdict = |script: &str| survive(Command::new("sh").args(["-c", script])).is_ok();
    assert!(verdict("exit 2"));
    for script in ["kill -9 $$", "exit 101", "echo panicked at x >&2", "printf '\\033]0;'"] {
        assert!(!verdict(script), "{script}");
    }
}
