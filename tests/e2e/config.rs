//! The root, the scope and the settings of `auditscan.toml`.

use serde_json::json;

use crate::projects::{LAYERS, one_leak};
use crate::support::{Repo, Run, items};

const LEAK: [&str; 1] = ["violation boundary-leak data/store.py:1"];
const NOTHING: [&str; 0] = [];

fn configure(repo: &Repo, above: &str, below: &str) {
    repo.write("auditscan.toml", format!("{above}\n{}\n{below}\n", LAYERS.1));
}

#[test]
fn paths_start_at_the_config_wherever_the_scan_starts() {
    let repo = one_leak();
    let inside = Run::of(repo.command(&["--format", "json"]).current_dir(repo.path("data"))).json();
    assert_eq!(inside["findings"][0]["path"], "data/store.py");
    assert_eq!(inside["coverage"]["files"], json!([{"path": "data/store.py", "status": "read", "reason": null}]));
    assert_eq!(repo.findings(&["data/store.py", "ui"]), LEAK);
    assert_eq!(repo.findings(&["ui"]), NOTHING);
}

#[test]
fn without_a_config_the_root_is_the_repository_or_else_the_path() {
    let first_path = |repo: Repo| repo.json(&["scan", "app"])["coverage"]["files"][0]["path"].clone();
    assert_eq!(first_path(Repo::new(&[("app/a.py", "")])), "app/a.py");
    assert_eq!(first_path(Repo::without_git(&[("app/a.py", "")])), "a.py");
}

#[test]
fn a_config_above_a_repository_governs_it() {
    let repo = Repo::without_git(&[LAYERS, ("ui/table.py", ""), ("data/store.py", "import ui.table\n")]);
    repo.git(&["init", "-q", "data"]);
    assert_eq!(repo.findings(&["data"]), LEAK);
    assert!(repo.run(&["data", "--format", "v4"]).stdout.contains("commit: no repository"));
}

#[test]
fn another_config_can_be_named() {
    let repo = one_leak();
    repo.write("conf/flipped.toml", "layer = [{ name = 'data', paths = 'data' }, { name = 'ui', paths = 'ui' }]");
    assert_eq!(repo.findings(&["--config", "conf/flipped.toml"]), NOTHING);
    assert_eq!(repo.findings(&[]), LEAK);
}

#[test]
fn a_rule_can_be_switched_off_lowered_or_kept_from_a_folder() {
    let repo = one_leak();
    configure(&repo, "", "[rule.boundary-leak]\nenabled = false");
    assert_eq!(repo.findings(&[]), NOTHING);
    assert_eq!(repo.findings(&["--rule", "boundary-leak"]), LEAK);
    configure(&repo, "", "[rule.boundary-leak]\nmax-status = 'advisory'");
    assert_eq!(repo.findings(&[]), ["advisory boundary-leak data/store.py:1"]);
    configure(&repo, "", "[rule.boundary-leak]\nexclude = ['data/']");
    assert_eq!(repo.findings(&[]), NOTHING);
}

#[test]
fn excluded_files_are_named_as_skipped() {
    let repo = one_leak();
    configure(&repo, "exclude = ['store.*']", "");
    let report = repo.json(&["scan"]);
    assert_eq!(report["findings"], json!([]));
    assert_eq!(report["coverage"]["skipped"], json!([{"path": "data/store.py", "reason": "excluded by the config"}]));
}

#[test]
fn the_more_specific_of_two_layer_paths_wins() {
    let repo = one_leak();
    configure(&repo, "", "[[layer]]\nname = 'widgets'\npaths = ['ui/tab*.py']");
    assert_eq!(repo.findings(&[]), NOTHING);
}

#[test]
fn a_declared_path_that_matches_nothing_is_reported() {
    let repo = one_leak();
    configure(&repo, "priors = 'setings'", "[[layer]]\nname = 'db'\npaths = ['dbb']");
    let report = repo.json(&["scan"]);
    let notices: Vec<_> = items(&report["coverage"]["notices"]).iter().filter_map(|notice| notice.as_str()).collect();
    assert!(matches!(notices[..], [a, b] if a.contains("`setings`") && b.contains("`dbb`")), "{notices:?}");
}

#[test]
fn a_declared_layer_sums_its_commands_up_in_one_advisory() {
    let repo = Repo::new(&[
        ("auditscan.toml", "[[layer]]\nname = 'jobs'\npaths = ['jobs']\noutputs = ['lineage']\n"),
        ("jobs/purge.py", "def purge_drafts(store):\n    return {'removed': store.drop_drafts()}\n"),
        ("jobs/sync.py", "def sync_plots(store):\n    return {'copied': store.copy_plots()}\n"),
    ]);
    assert_eq!(repo.findings(&["--rule", "missing-lineage"]), ["advisory missing-lineage -:0"]);
}
