//! Many repositories in one run.

use serde_json::{Value, json};

use crate::projects::LAYERS;
use crate::support::{Repo, Run, items};

const LEAK: [(&str, &str); 2] = [("ui/table.py", ""), ("data/store.py", "import ui.table\n")];

/// Three projects with the same code: two share a name, and only one config makes the import a leak.
fn fleet() -> Repo {
    let fleet = Repo::without_git(&[("list", "east/shop\nwest/shop\nmill\n")]);
    for project in ["east/shop", "west/shop", "mill"] {
        LEAK.iter().for_each(|(path, text)| fleet.write(&format!("{project}/{path}"), text));
    }
    fleet.write("east/shop/auditscan.toml", LAYERS.1);
    fleet.write(
        "west/shop/auditscan.toml",
        "layer = [{ name = 'data', paths = 'data' }, { name = 'ui', paths = 'ui' }]",
    );
    fleet
}

fn batch(fleet: &Repo, arguments: &[&str]) -> Run {
    fleet.run(&[&["batch", "list", "--format", "json"], arguments].concat())
}

/// One field of each repository's row, whatever the exit code.
fn column(run: &Run, pointer: &str) -> Value {
    let summary: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));
    items(&summary["repositories"]).iter().map(|row| row.pointer(pointer).cloned().unwrap_or_default()).collect()
}

fn report_path(run: &Run, row: usize, format: usize) -> String {
    format!("auditscan-reports/{}", column(run, "/reports")[row][format].as_str().unwrap())
}

/// The repositories that the progress lines call scanned.
fn scanned(run: &Run) -> Vec<&str> {
    let mut paths: Vec<_> =
        run.stderr.lines().filter_map(|line| line.split_once("] ")?.1.strip_suffix(": scanned")).collect();
    paths.sort_unstable();
    paths
}

#[test]
fn each_repository_gets_the_reports_of_a_scan_of_its_own() {
    let (fleet, formats) = (fleet(), ["json", "text", "sarif", "v4", "html"]);
    let run = batch(&fleet, &["--report-format", &formats.join(",")]);
    assert_eq!((run.code, column(&run, "/counts/violation")), (1, json!([1, 0, 0])));
    assert_eq!(run.json()["total"]["read"], 6);
    assert!(run.stderr.contains("[3/3] "), "{run:?}");
    for (row, project) in ["east/shop", "west/shop", "mill"].into_iter().enumerate() {
        for (position, format) in formats.into_iter().enumerate() {
            assert_eq!(fleet.read(&report_path(&run, row, position)), fleet.run(&[project, "--format", format]).stdout);
        }
    }
    assert_eq!(batch(&fleet, &["--fail-on", "never"]).code, 0);
    assert!(!fleet.path(&report_path(&run, 0, 2)).exists(), "a report that was not renewed would mislead");
}

#[test]
fn the_table_has_a_row_for_each_and_a_total() {
    let printed = fleet().run(&["batch", "list", "--rule", "boundary-leak", "--jobs", "1"]).stdout;
    let rows: Vec<_> =
        printed.lines().map(|line| line.split_whitespace().take(7).collect::<Vec<_>>().join(" ")).collect();
    let heading = "repository violation needs-review advisory read partial not-read";
    assert_eq!(
        rows,
        [heading, "east/shop 1 0 0 2 0 0", "west/shop 0 0 0 2 0 0", "mill 0 0 1 2 0 0", "total 1 0 1 6 0 0"]
    );
}

#[test]
fn a_failure_spares_the_others_and_is_tried_again() {
    let fleet = fleet();
    fleet.write_all(&[
        ("list", "gone\nwest/shop\nruby\neast/shop\n"),
        ("west/shop/auditscan.toml", "layr = 1"),
        ("ruby/a.rb", ""),
    ]);
    let run = batch(&fleet, &[]);
    run.assert_refused(&["3 of 4 repositories"]);
    assert_eq!(column(&run, "/status"), json!(["failed", "failed", "failed", "done"]));
    for (error, cause) in items(&column(&run, "/error")).iter().zip(["no such folder", "layr", "could be read"]) {
        assert!(error.as_str().unwrap().contains(cause), "{error}");
    }
    assert!(fleet.run(&["batch", "list"]).stdout.contains("\ngone: there is no such folder"));
    fleet.write_all(&[("gone/a.py", ""), ("west/shop/auditscan.toml", ""), ("ruby/a.py", "")]);
    let again = batch(&fleet, &[]);
    assert_eq!((again.code, scanned(&again)), (1, vec!["gone", "ruby", "west/shop"]));
}

#[test]
fn a_rerun_scans_only_what_changed_or_lost_its_report() {
    let fleet = fleet();
    let first = batch(&fleet, &[]);
    let second = batch(&fleet, &[]);
    assert_eq!((scanned(&second), &second.stdout, second.code), (vec![], &first.stdout, 1));
    fleet.write("east/shop/data/store.py", "");
    let third = batch(&fleet, &[]);
    assert_eq!((scanned(&third), third.code), (vec!["east/shop"], 0));
    fleet.delete(&report_path(&first, 2, 0));
    fleet.write(&report_path(&first, 1, 0).replace("report.json", "result.json"), "{\"schema\":");
    assert_eq!(scanned(&batch(&fleet, &[])), ["mill", "west/shop"]);
    for other_request in [&["--force"][..], &["--rule", "boundary-leak"], &["--report-format", "sarif"]] {
        assert_eq!(scanned(&batch(&fleet, other_request)).len(), 3, "{other_request:?}");
    }
}

#[test]
fn reports_kept_inside_a_listed_repository_are_no_change_to_it() {
    let repo = Repo::new(&[("list", ".\n"), ("a.py", "")]);
    assert_eq!(scanned(&batch(&repo, &[])), ["."]);
    assert_eq!(scanned(&batch(&repo, &[])), [""; 0]);
}

#[test]
fn merged_shards_give_the_summary_of_one_run() {
    let fleet = fleet();
    let whole = batch(&fleet, &[]);
    let shard = |part: &str, folder: &str| column(&batch(&fleet, &["--shard", part, "--reports", folder]), "/path");
    assert_eq!(shard("1/2", "one"), json!(["east/shop", "mill"]));
    let partial = batch(&fleet, &["--merge", "one"]);
    assert_eq!((partial.code, column(&partial, "/status")), (2, json!(["done", "missing", "done"])));
    assert_eq!(shard("2/2", "two"), json!(["west/shop"]));
    assert_eq!(shard("9/9", "idle"), json!([]));
    for project in ["east", "west", "mill"] {
        std::fs::remove_dir_all(fleet.path(project)).unwrap();
    }
    let merged = batch(&fleet, &["--merge", "two", "idle", "one"]);
    assert_eq!((merged.code, merged.stdout), (whole.code, whole.stdout));
}

#[test]
fn a_list_as_people_save_it_means_the_same() {
    let fleet = fleet();
    let plain = batch(&fleet, &[]).stdout;
    fleet.write("list", "\u{feff}# shops\r\n./east/shop/\r\n\r\n  \"west/shop\"  \r\nmill\r\neast/shop");
    assert_eq!(batch(&fleet, &[]).stdout, plain);
    let piped = std::fs::File::open(fleet.path("list")).unwrap();
    assert_eq!(Run::of(fleet.command(&["batch", "-", "--format", "json"]).stdin(piped)).stdout, plain);
}

#[test]
fn each_baseline_and_the_cache_option_are_honoured() {
    let (fleet, cache) = (fleet(), Repo::without_git(&[]));
    let is_cached_with = |option: &str| {
        Run::of(fleet.command(&["batch", "list", "--force", option]).env("AUDITSCAN_CACHE_DIR", cache.root()));
        cache.root().read_dir().unwrap().next().is_some()
    };
    assert!(!is_cached_with("--no-cache") && is_cached_with("--jobs=2"));
    fleet.run(&["baseline", "east/shop"]);
    assert_eq!(batch(&fleet, &[]).code, 1);
    assert_eq!(batch(&fleet, &["--baseline", "auditscan-baseline.jsonl"]).code, 0);
}

#[test]
fn a_wrong_list_or_shard_is_refused() {
    let fleet = fleet();
    fleet.write("empty", "# none\n");
    let commands: [(&[&str], &str); 7] = [
        (&["nothing"], "cannot read the list"),
        (&["mill"], "one folder a line"),
        (&["empty"], "is empty"),
        (&["list", "--shard", "0/2"], "from 1 to N"),
        (&["list", "--shard", "3/2"], "from 1 to N"),
        (&["list", "--merge", "nowhere"], "cannot open `nowhere`"),
        (&["list", "--reports", "list/x"], "--reports"),
    ];
    for (arguments, phrase) in commands {
        fleet.run(&[&["batch"], arguments].concat()).assert_refused(&[phrase]);
    }
}
