//! Completions, the schemas, the pre-commit hooks and the action's scan.

use std::process::Command;

use serde_json::Value;

use crate::projects::{LAYERS, one_leak};
use crate::support::{Repo, Run, checkout};

fn is_valid(schema: &Value, text: &str) -> bool {
    jsonschema::is_valid(schema, &toml::from_str(text).unwrap())
}

fn schema(name: &str) -> Value {
    let generated = Repo::without_git(&[]).run(&["schema", name]).json();
    let file = format!("docs/{name}.schema.json");
    let stored = std::fs::read_to_string(checkout(&file)).unwrap_or_default();
    assert!(
        serde_json::from_str(&stored).ok().as_ref() == Some(&generated),
        "stale; run `cargo run -q -- schema {name} > {file}`"
    );
    generated
}

#[test]
fn the_config_schema_accepts_the_manuals_examples_and_no_unknown_key() {
    let schema = schema("config");
    for page in ["docs/configuration.md", "docs/boundaries.md"] {
        let text = std::fs::read_to_string(checkout(page)).unwrap();
        let examples: Vec<&str> = text.split("```toml").skip(1).filter_map(|rest| rest.split("```").next()).collect();
        assert!(!examples.is_empty() && examples.iter().all(|example| is_valid(&schema, example)), "{page}");
    }
    for wrong in ["layers = []", "[[forbid]]\nto = 'a'", "[rule.a]\nmax-status = 'error'", "priors = 3"] {
        assert!(!is_valid(&schema, wrong), "{wrong}");
    }
}

#[test]
fn the_rule_schema_accepts_the_shipped_rules() {
    let schema = schema("rule");
    for entry in checkout("examples/rules").read_dir().unwrap() {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        assert!(is_valid(&schema, &text) && !is_valid(&schema, &text.replace("\nstatus =", "\nlevel =")), "{text}");
    }
}

#[test]
fn bash_completes_commands_and_values() {
    let repo = Repo::without_git(&[]);
    repo.write("completions.bash", repo.run(&["completions", "bash"]).stdout);
    let complete = |line: &str| {
        let script = format!(
            "source completions.bash; COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _auditscan auditscan \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD - 1]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        Run::of(Command::new("bash").args(["-c", &script]).current_dir(repo.root())).stdout
    };
    assert_eq!(complete("auditscan test-r"), "test-rules\n");
    assert_eq!(complete("auditscan scan --fail-on nee"), "needs-review\n");
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert!(repo.run(&["completions", shell]).stdout.contains("test-rules"), "{shell}");
    }
}

#[test]
fn the_hooks_stop_a_staged_leak() {
    let hooks = std::fs::read_to_string(checkout(".pre-commit-hooks.yaml")).unwrap();
    let entries: Vec<Vec<&str>> = hooks
        .split("entry: auditscan ")
        .skip(1)
        .map(|rest| rest.lines().next().unwrap().split(' ').collect())
        .collect();
    let repo = Repo::new(&[LAYERS, ("ui/table.py", ""), ("data/store.py", "")]);
    let codes = || entries.iter().map(|entry| repo.run(entry).code).collect::<Vec<_>>();
    repo.git(&["add", "-A"]);
    assert_eq!(codes(), [0, 0]);
    repo.write("data/store.py", "import ui.table\n");
    repo.git(&["add", "-A"]);
    assert_eq!(codes(), [1, 1]);
}

/// Runs the action's script with the defaults of its inputs, then these variables.
fn action(repo: &Repo, variables: &[(&str, &str)]) -> (Run, String) {
    let temporary = Repo::without_git(&[("output", "")]);
    let mut script = repo.isolated("bash");
    script.arg(checkout("action/scan.sh")).env("AUDITSCAN", env!("CARGO_BIN_EXE_auditscan"));
    script.env("RUNNER_TEMP", temporary.root()).env("GITHUB_OUTPUT", temporary.path("output"));
    script.envs([("SCAN_PATH", "."), ("FAIL_ON", "violation"), ("DIFF", "auto"), ("BASELINE", "")]);
    let run = Run::of(script.envs(variables.iter().copied()).env("AUDITSCAN_CACHE_DIR", temporary.root()));
    let log =
        temporary.read("output").trim().strip_prefix("sarif-file=").map(|file| std::fs::read_to_string(file).unwrap());
    (run, log.unwrap_or_default())
}

#[test]
fn the_action_gates_a_pull_request_on_what_it_introduced() {
    let repo = one_leak();
    let base = repo.commit("Start");
    repo.git(&["update-ref", "refs/remotes/origin/main", &base]);
    let pull_request = ("GITHUB_BASE_REF", "main");
    assert_eq!(action(&repo, &[pull_request]).0.code, 0);
    let (tree, log) = action(&repo, &[]);
    assert!(tree.code == 1 && log.contains("auditscan-tree"), "{tree:?}");

    repo.write("data/cache.py", "import ui.table\n");
    repo.commit("Add a cache");
    for event in [pull_request, ("MERGE_GROUP_BASE", &base)] {
        let (run, log) = action(&repo, &[event]);
        assert!(
            run.code == 1 && run.stdout.contains("::error file=data/cache.py") && !run.stdout.contains("store.py"),
            "{run:?}"
        );
        assert!(log.contains("auditscan-change"));
    }
    assert_eq!(action(&repo, &[pull_request, ("FAIL_ON", "never")]).0.code, 0);
    let (run, log) = action(&repo, &[("GITHUB_BASE_REF", "gone")]);
    assert_eq!((run.code, log.as_str()), (2, ""));
}
