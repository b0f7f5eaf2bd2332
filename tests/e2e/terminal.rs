//! The text report, colour and pipes.

use std::process::Stdio;

use crate::projects::{one_leak, varied};
use crate::support::Run;

const ESCAPE: char = '\u{1b}';

#[test]
fn the_text_report_shows_the_source_the_chain_the_fix_and_the_coverage() {
    let run = varied().run(&["--rule", "boundary-leak"]);
    let parts = [
        "error[boundary-leak]",
        "data/store.py:2:5",
        "2 │     from glue.bridge import draw",
        "violation in dump",
        "glue/bridge.py:2:1",
        "= fix: ",
        "data/broken.go (partial: syntax error at line 3)",
        "node_modules (vendored)",
        "data/risk.ts:1 ./gone",
    ];
    for part in parts {
        assert!(run.stdout.contains(part), "`{part}` is not in:\n{}", run.stdout);
    }
    let end =
        "1 finding: 1 violation, 0 needs-review, 0 advisory\ncoverage: 4/6 files read, 1 partial, 1 not-read (83%)\n";
    assert!(run.stdout.ends_with(end), "{}", run.stdout);
    assert_eq!(run.stderr, "");
}

#[test]
fn a_very_long_line_is_pointed_to_and_not_shown() {
    let repo = one_leak();
    repo.write("data/store.py", format!("import ui.table; text = '{}'\n", "long ".repeat(400)));
    let printed = repo.run(&["scan"]).stdout;
    assert!(printed.contains("data/store.py:1:1: violation") && !printed.contains("long long"), "{printed}");
}

#[test]
fn a_long_list_of_unread_files_is_cut_after_the_broken_ones() {
    let repo = one_leak();
    (0..9).for_each(|n| repo.write(&format!("a{n}.sql"), ""));
    repo.write("z.py", "def (:\n");
    let printed = repo.run(&["scan"]).stdout;
    assert!(
        printed.contains("10 files not fully read:\n  z.py (partial") && printed.contains("and 2 more"),
        "{printed}"
    );
}

#[test]
fn colour_appears_only_where_it_is_wanted() {
    let repo = one_leak();
    let with = |variables: &[&str], arguments: &[&str]| {
        Run::of(repo.command(arguments).envs(variables.iter().map(|name| (name, "1")))).stdout
    };
    assert!(!with(&[], &[]).contains(ESCAPE));
    assert!(with(&["CLICOLOR_FORCE"], &[]).contains(ESCAPE));
    assert_eq!(with(&["CLICOLOR_FORCE", "NO_COLOR"], &[]), with(&[], &[]));
    with(&["CLICOLOR_FORCE"], &["--output", "report.txt"]);
    assert_eq!(repo.read("report.txt"), with(&[], &[]));
}

#[test]
fn a_closed_pipe_is_no_error_and_keeps_the_exit_code() {
    let repo = varied();
    for (arguments, code) in [(&["scan"][..], 1), (&["--format", "json"], 1), (&["graph"], 0), (&["rules"], 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(repo.command(arguments).stdout(Stdio::from(writer)));
        assert_eq!((run.code, run.stderr.as_str()), (code, ""), "{arguments:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    Run::of(one_leak().command(&["scan"]).stdout(full)).assert_refused(&["cannot write to standard output"]);
}

#[cfg(unix)]
#[test]
fn hostile_text_cannot_steer_the_terminal() {
    let repo = crate::projects::hostile();
    let commands: [&[&str]; 5] =
        [&["scan"], &["branches"], &["graph"], &["graph", "--format", "dot"], &["graph", "--format", "mermaid"]];
    for arguments in commands {
        // With colour forced, nothing is stripped on the way out.
        let printed = Run::of(repo.command(arguments).env("CLICOLOR_FORCE", "1")).stdout;
        assert!(printed.contains("report-format") && !printed.contains("\nreport-format"), "{arguments:?}: {printed}");
        for sequence in
            ["\u{1b}]", "\u{1b}[2J", "\u{1b}[5m", "\u{1b}[7m", "c:\u{1b}", "|\u{1b}", "\u{7}", "\u{9b}", "\u{202e}"]
        {
            assert!(!printed.contains(sequence), "{arguments:?} printed {sequence:?}");
        }
    }
}

#[cfg(unix)]
#[test]
fn json_keeps_a_hostile_path_exactly() {
    let (repo, path) = (one_leak(), "data/a\u{7f}\u{1b}[0m\u{9b}\n.py");
    repo.write(path, "import ui.table\n");
    assert_eq!(repo.json(&["scan"])["findings"][0]["path"], path);
}
