//! What stops a run: exit code 2, with the cause and the next step.

use crate::projects::one_leak;
use crate::support::{Repo, Run};

#[test]
fn a_wrong_config_is_refused_at_its_line() {
    let layer = |name: &str, path: &str| format!("[[layer]]\nname = '{name}'\npaths = ['{path}']\n");
    let configs: [(String, &[&str]); 12] = [
        ("\nexclud = []\n".into(), &["line 2", "exclud", "expected one of `exclude`"]),
        ("[[layer]]\nname = 'a'\npath = 'ui'\n".into(), &["line 3", "`paths`"]),
        ("priors = 3\n".into(), &["line 1", "a path or a list of paths"]),
        ("priors = ['../other']\n".into(), &["line 1", "out of the project's root"]),
        ("fakes = ['a[']\n".into(), &["line 1", "a["]),
        ("[[layer]\n".into(), &["line 1"]),
        ("\n[rule.boundary-leek]\nenabled = false\n".into(), &["line 2", "boundary-leek", "auditscan rules"]),
        ("[vocabulary]\nnothing = ['a']\n".into(), &["line 2", "no word list `nothing`", "auditscan explain"]),
        ("[[layer]]\nname = 'a'\npaths = []\n".into(), &["line 2", "has no paths"]),
        (layer(" ", "ui"), &["line 2", "name is empty"]),
        (layer("a", "ui") + &layer("a", "data"), &["line 5", "two layers are named `a`"]),
        (layer("a", "ui") + &layer("b", "./ui/"), &["line 5", "`ui` is in both `a` and `b`"]),
    ];
    let repo = one_leak();
    for (config, phrases) in configs {
        repo.write("auditscan.toml", config);
        let run = repo.run(&["scan"]);
        run.assert_refused(&[&["auditscan.toml"], phrases].concat());
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn a_wrong_argument_is_refused() {
    let commands: [(&[&str], &[&str]); 13] = [
        (&["--formt", "json"], &["--formt", "--format"]),
        (&["--format", "xml"], &["xml", "sarif"]),
        (&["--jobs", "0"], &["--jobs"]),
        (&["--rule", "nothing"], &["no rule `nothing`", "auditscan rules"]),
        (&["explain", "nothing"], &["no rule `nothing`", "auditscan rules"]),
        (&["missing"], &["cannot open `missing`", "give a file or folder that exists"]),
        (&["graph", "missing"], &["cannot open `missing`"]),
        (&["--config", "missing.toml"], &["missing.toml", "--config"]),
        (&["--baseline", "missing.jsonl"], &["missing.jsonl"]),
        (&["--output", "missing/report.txt"], &["missing/report.txt", "check that its folder exists"]),
        (&["--format", "json", "--format", "sarif"], &["its own --output"]),
        (&["--output", "a", "--output", "b"], &["put a --format before each"]),
        (&["check-report", "missing.md"], &["missing.md", "give a v4 report"]),
    ];
    let repo = one_leak();
    for (arguments, phrases) in commands {
        repo.run(arguments).assert_refused(phrases);
    }
}

#[test]
fn a_wrong_date_in_the_environment_is_refused() {
    let repo = one_leak();
    let run = Run::of(repo.command(&["--format", "v4"]).env("SOURCE_DATE_EPOCH", "yesterday"));
    run.assert_refused(&["SOURCE_DATE_EPOCH", "correct or unset"]);
}

#[test]
fn a_tree_with_nothing_to_read_is_not_clean() {
    let repo = Repo::new(&[("README.md", "# Notes\n"), ("app/main.py", ""), ("docs/guide.md", "")]);
    for command in ["scan", "graph", "branches"] {
        repo.run(&[command, "docs"]).assert_refused(&["no source file", "`docs`", "Check the path"]);
    }
    repo.delete("app/main.py");
    repo.write("app/main.rb", "puts 1\n");
    let run = repo.run(&["scan"]);
    run.assert_refused(&["no source file could be read"]);
    assert!(run.stdout.contains("app/main.rb (not-read: unsupported language)"));
    for command in ["graph", "branches"] {
        repo.run(&[command]).assert_refused(&["no source file"]);
    }
}
