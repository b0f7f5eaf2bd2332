//! Commands that run at the same time, and commands that never finish.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use super::*;

fn start(repo: &Repo, command: &str) -> Child {
    repo.command(&[]).args(arguments(command)).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap()
}

#[test]
fn twenty_new_at_once_give_twenty_ids_and_rows() {
    let repo = Repo::new(&[]);
    succeed(&repo, &["init"]);
    let children: Vec<Child> = (0..20).map(|_| start(&repo, "new Totals~differ~again")).collect();
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    let (board, map, tasks) = (json(&repo, "board"), repo.read(COVERAGE), repo.read(BOARD));
    assert_eq!((items(&board["findings"]).len(), &board["coverage"]["total"]), (20, &20.into()));
    for id in (1..=20).map(|number| format!("{number:03}")) {
        assert!(map.contains(&format!("| {id} |")) && tasks.contains(&format!("- [ ] {id}-")), "{id}");
    }
    assert!(items(&board["activity"]).is_empty());
    assert_sound(&repo);
}

/// Puts the files that a command writes last back as they were, as if it had died before them.
#[test]
fn check_names_what_an_unfinished_command_left() {
    let commands = [
        ("new Renewal~refused --behavior renewals", [COVERAGE, BOARD].as_slice(), "sync"),
        ("new Renewal~refused", &[BOARD], "sync"),
        ("investigate 1 --root-cause Holidays", &[BOARD], "sync"),
        ("resolve 2 --summary Sorted --checks-passed", &[COVERAGE, BOARD], "sync"),
        ("resolve 2 --summary Sorted --checks-passed", &[BOARD], "sync"),
        ("verify 4 --merged", &[COVERAGE], "verify 004"),
    ];
    for (command, unwritten, remedy) in commands {
        let repo = ready_to_resolve();
        // `sync` also frees the row of finding 005, which is no part of the command under test.
        succeed(&repo, &["sync", "qa 4 --env staging --approve"]);
        let before: Vec<String> = unwritten.iter().map(|path| repo.read(path)).collect();
        succeed(&repo, &[command]);
        let finished = snapshot(&repo);
        unwritten.iter().zip(before).for_each(|(path, text)| repo.write(path, text));
        let report = parity(&repo, "check").stdout;
        assert!(report.contains(&format!("`auditscan parity {remedy}`")), "{command}: {report}");
        succeed(&repo, &[if remedy == "sync" { remedy } else { command }]);
        assert!(snapshot(&repo) == finished, "{command}");
    }
}

fn ready_to_resolve() -> Repo {
    let repo = lending();
    repo.write_all(&[("a", "1"), ("b", "1")]);
    succeed(&repo, &["compare 2 a b"]);
    repo
}

#[test]
fn a_resolution_that_was_not_moved_is_finished_by_resolve_alone() {
    let (repo, name) = (ready_to_resolve(), "002-hold-queue-order");
    succeed(&repo, &["resolve 2 --summary Sorted --checks-passed"]);
    let finished = snapshot(&repo);
    std::fs::rename(repo.path(&format!(".audit/resolved/{name}")), repo.path(&format!(".audit/findings/{name}")))
        .unwrap();
    assert!(parity(&repo, "check").stdout.contains("`auditscan parity resolve 002`"));
    succeed(&repo, &["resolve 2"]);
    assert!(snapshot(&repo) == finished);
}

#[test]
fn a_kill_at_any_moment_loses_nothing() {
    const MOMENTS: u32 = 16;
    let (command, whole) = ("resolve 2 --summary Sorted --checks-passed", ready_to_resolve());
    let started = Instant::now();
    succeed(&whole, &[command]);
    let duration = started.elapsed();
    for moment in 0..MOMENTS {
        let repo = ready_to_resolve();
        let mut child = start(&repo, command);
        std::thread::sleep(duration * moment / MOMENTS);
        child.kill().unwrap();
        child.wait().unwrap();
        succeed(&repo, &[command, "check --fail-on needs-review"]);
        for (file, content) in snapshot(&whole) {
            let path = file.strip_prefix(whole.root()).unwrap();
            assert_eq!(std::fs::read(repo.root().join(path)).unwrap(), content, "{}", path.display());
        }
    }
}

#[cfg(unix)]
#[test]
fn a_signal_removes_the_presence_file() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        let repo = lending();
        let mut child = start(&repo, "investigate 1 --from - --by ada");
        let _input = child.stdin.take();
        let (file, started) = (repo.path(".audit/activity/audit-investigate-001.json"), Instant::now());
        while !file.exists() && started.elapsed() < Duration::from_secs(30) {
            std::thread::sleep(Duration::from_millis(5));
        }
        assert!(parity(&repo, "board").stdout.contains("audit-investigate 001 [root] 0s @ada\n"));
        // SAFETY: `kill` touches no memory, and the child has not been waited for, so the id is still its own.
        assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert!(!file.exists());
    }
}
