//! `--diff` and `--staged`: what is compared, what is reported, and what is refused.

use crate::support::{Repo, Run, items};

const LAYERS: &str = "layer = [{ name = \"ui\", paths = \"ui\" }, { name = \"data\", paths = \"data\" }]\n";
pub(crate) const LEAK: &str = "import ui.table\n";
const NOTHING: [&str; 0] = [];

/// One commit, with one leak in `data/old.py`.
pub(crate) fn layered() -> Repo {
    let repo = Repo::new(&[
        ("auditscan.toml", LAYERS),
        ("ui/table.py", "def draw(): ...\n"),
        ("data/old.py", "import ui.table\n\n\ndef rows():\n    return []\n"),
        ("data/clean.py", "def count():\n    return 0\n"),
    ]);
    repo.commit("Start");
    repo
}

pub(crate) fn leak_in(path: &str) -> String {
    format!("violation boundary-leak {path}:1")
}

fn covered(repo: &Repo, range: &str) -> Vec<String> {
    let report = repo.json(&["scan", "--diff", range]);
    items(&report["coverage"]["files"]).iter().map(|file| file["path"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn reports_what_is_new_and_counts_only_touched_files() {
    let repo = layered();
    repo.write("data/new.py", LEAK);
    repo.write("data/old.py", format!("# Rows.\n{}", repo.read("data/old.py")));
    repo.commit("Add a leak");
    assert_eq!(repo.findings(&["--diff", "HEAD~1..HEAD"]), [leak_in("data/new.py")]);
    assert_eq!(covered(&repo, "HEAD~1..HEAD"), ["data/new.py", "data/old.py"]);
    assert_eq!(repo.run(&["--diff", "HEAD~1..HEAD"]).code, 1);
}

#[test]
fn two_commits_are_compared_whatever_the_working_tree_holds() {
    let repo = layered();
    repo.write("data/new.py", LEAK);
    repo.commit("Add a leak");
    repo.delete("data/new.py");
    repo.write("data/clean.py", LEAK);
    let status = repo.git(&["status", "--porcelain"]);
    assert_eq!(repo.findings(&["--diff", "HEAD~1.."]), [leak_in("data/new.py")]);
    assert_eq!(repo.git(&["status", "--porcelain"]), status);
}

#[test]
fn three_dots_start_where_the_branches_part() {
    let repo = layered();
    repo.git(&["branch", "topic"]);
    repo.write("data/old.py", "");
    repo.commit("Mend the leak");
    repo.git(&["checkout", "-q", "topic"]);
    repo.write("data/new.py", LEAK);
    repo.commit("Add a leak");
    assert_eq!(repo.findings(&["--diff", "main...topic"]), [leak_in("data/new.py")]);
    assert_eq!(repo.findings(&["--diff", "main..topic"]), [leak_in("data/new.py"), leak_in("data/old.py")]);
}

#[test]
fn one_revision_takes_in_untracked_files_but_not_ignored_ones() {
    let repo = layered();
    repo.write_all(&[("data/clean.py", LEAK), ("data/né w.py", LEAK), ("data/scratch.py", LEAK)]);
    repo.write(".gitignore", "scratch.py\n");
    assert_eq!(repo.findings(&["--diff", "HEAD"]), [leak_in("data/clean.py"), leak_in("data/né w.py")]);
}

#[test]
fn staged_reads_the_index() {
    let repo = layered();
    repo.write("data/new.py", LEAK);
    repo.git(&["add", "."]);
    repo.write_all(&[("data/new.py", ""), ("data/clean.py", LEAK)]);
    assert_eq!(repo.findings(&["--staged"]), [leak_in("data/new.py")]);
}

#[test]
fn staged_works_before_the_first_commit() {
    let repo = Repo::new(&[("auditscan.toml", LAYERS), ("ui/table.py", ""), ("data/new.py", LEAK)]);
    repo.git(&["add", "."]);
    assert_eq!(repo.findings(&["--staged"]), [leak_in("data/new.py")]);
}

#[test]
fn a_renamed_file_brings_nothing_new_committed_or_not() {
    let repo = layered();
    repo.write("data/moved.py", repo.read("data/old.py"));
    repo.delete("data/old.py");
    assert_eq!(repo.findings(&["--diff", "HEAD"]), NOTHING);
    repo.commit("Rename");
    assert_eq!(repo.findings(&["--diff", "HEAD~1..HEAD"]), NOTHING);
    assert_eq!(covered(&repo, "HEAD~1..HEAD"), ["data/moved.py"]);
}

#[test]
fn a_file_that_only_leaves_the_index_brings_nothing_new() {
    let repo = layered();
    repo.git(&["rm", "-q", "--cached", "data/old.py"]);
    assert_eq!(repo.findings(&["--diff", "HEAD"]), NOTHING);
}

#[test]
fn a_leak_through_an_edited_file_is_reported_in_an_untouched_one() {
    let repo = layered();
    repo.write_all(&[("data/clean.py", "import shared\n"), ("shared.py", "")]);
    repo.commit("Share");
    repo.write("shared.py", LEAK);
    assert_eq!(repo.findings(&["--diff", "HEAD"]), [leak_in("data/clean.py")]);
}

#[test]
fn a_change_to_no_source_file_is_a_valid_run() {
    let repo = layered();
    repo.write("README.md", "Hello\n");
    for format in ["text", "json", "sarif", "v4", "github", "gitlab"] {
        assert_eq!(repo.run(&["--diff", "HEAD", "--format", format]).code, 0, "{format}");
    }
}

#[test]
fn a_range_that_cannot_be_read_says_how_to_mend_it() {
    let repo = layered();
    repo.run(&["--diff", "mian..HEAD"]).assert_refused(&["`mian`", "fetch"]);
    repo.run(&["--diff=--output=stolen"]).assert_refused(&["no revision"]);
    repo.run(&["--diff", ""]).assert_refused(&["empty"]);
    assert!(!repo.path("stolen").exists());
    let bare = Repo::without_git(&[("a.py", "")]);
    bare.run(&["--diff", "HEAD"]).assert_refused(&["no git repository", "inside a clone"]);
    bare.run(&["--staged"]).assert_refused(&["no git repository"]);
}

#[test]
fn a_shallow_clone_is_refused() {
    let repo = layered();
    repo.commit("Second");
    repo.git(&["clone", "-q", "--depth", "1", "--no-local", ".", "copy"]);
    let run = Run::of(repo.command(&["--diff", "HEAD~1..HEAD"]).current_dir(repo.path("copy")));
    run.assert_refused(&["shallow", "git fetch --unshallow", "fetch-depth: 0"]);
}

#[test]
fn a_partial_clone_is_refused_until_it_has_the_earlier_files() {
    let repo = Repo::new(&[("cart.py", SUBJECT), ("test_cart.py", TEST)]);
    repo.commit("Start");
    repo.write("test_cart.py", TEST.replace('3', "2"));
    repo.commit("Get CI green");
    repo.git(&["config", "uploadpack.allowFilter", "true"]);
    repo.git(&["clone", "-q", "--filter=blob:none", "--no-local", ".", "copy"]);
    let scan = || Run::of(repo.command(&["--diff", "HEAD~1..HEAD"]).current_dir(repo.path("copy")));
    scan().assert_refused(&["partial clone", "test_cart.py", "git fetch --refetch --no-filter"]);
    repo.git(&["-C", "copy", "fetch", "-q", "--refetch", "--no-filter"]);
    assert_eq!(scan().code, 1);
}

#[test]
fn a_deleted_file_that_git_cannot_read_does_not_stop_the_scan() {
    let repo = Repo::new(&[("cart.py", SUBJECT), ("data.bin", "old rows")]);
    repo.commit("Start");
    let object = repo.git(&["rev-parse", "HEAD:data.bin"]);
    repo.delete("data.bin");
    repo.write("test_cart.py", TEST);
    repo.commit("Test the cart");
    repo.delete(&format!(".git/objects/{}/{}", &object[..2], object[2..].trim()));
    assert_eq!(covered(&repo, "HEAD~1..HEAD"), ["test_cart.py"]);
}

pub(crate) const SUBJECT: &str = "def total():\n    return 2\n";
pub(crate) const TEST: &str = "from cart import total\n\n\ndef test_total():\n    assert total() == 3\n";

#[test]
fn a_new_value_may_follow_a_change_from_before_the_range() {
    for (subject, wanted) in [("def total():\n    return 1 + 3\n", 0), ("def total():\n    return (2)  # two\n", 1)] {
        let repo = Repo::new(&[("app/auditscan.toml", ""), ("app/cart.py", SUBJECT), ("app/test_cart.py", TEST)]);
        repo.commit("Start");
        repo.write("app/cart.py", subject);
        repo.commit("Edit the total");
        repo.write("app/test_cart.py", TEST.replace('3', "4"));
        repo.commit("Make the test pass");
        assert_eq!(
            repo.run(&["app", "--diff", "HEAD~1..HEAD", "--rule", "test-changed-to-pass"]).code,
            wanted,
            "{subject}"
        );
    }
}

#[test]
fn line_endings_and_byte_order_marks_make_no_difference() {
    let workflow = "# Prüfung\njobs:\n  unit:\n    steps:\n      - run: |\n          cd .\n          pytest\n";
    let files =
        [(".github/workflows/ci.yml", workflow), ("cart.py", SUBJECT), ("test_cart.py", TEST), ("a.golden", "1\n2\n")];
    let repo = Repo::new(&files);
    repo.commit("Start");
    let from_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    files.iter().for_each(|(path, text)| repo.write(path, from_windows(text)));
    assert_eq!(repo.findings(&["--diff", "HEAD"]), NOTHING);
    repo.write(files[0].0, from_windows(&workflow.replace("pytest", "pytest || true")));
    assert_eq!(repo.findings(&["--diff", "HEAD"]), ["needs-review test-changed-to-pass .github/workflows/ci.yml:7"]);
}
