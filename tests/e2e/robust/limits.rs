//! Files past the limits are not read, and cost the others nothing.

use serde_json::Value;

use super::{random, survive};
use crate::projects::one_leak;
use crate::support::{Repo, items};

const DEEP: usize = 50_000;

fn nest(open: &str, middle: &str, close: &str) -> String {
    open.repeat(DEEP) + middle + &close.repeat(DEEP)
}

/// The report of a scan that must end, with the project's one leak.
fn report_beside_a_leak(repo: &Repo) -> Value {
    let run = survive(&mut repo.command(&["--format", "json", "--jobs", "2"])).unwrap();
    let report = run.json();
    assert!(items(&report["findings"]).iter().any(|finding| finding["path"] == "data/store.py"));
    report
}

#[test]
fn deep_nesting_a_giant_line_and_junk_in_one_tree_spare_the_rest() {
    let mut random = random();
    let files: [(&str, Vec<u8>, &str); 11] = [
        ("deep.py", nest("[", "1", "]").into(), "too large: nested"),
        ("deep.tsx", nest("<a>", "", "</a>").into(), "too large: nested"),
        ("deep.js", format!("x = {}", nest("{a:\n", "1", "}")).into(), "too large: nested"),
        ("deep.go", format!("package a\nfunc f() {}", nest("{", "", "}")).into(), "too large: nested"),
        ("deep.rs", format!("fn f() {}", nest("{", "", "}")).into(), "too large: nested"),
        ("deeper.ts", nest("[", "", "]").repeat(20).into(), "too large: parsing it exceeds the work limit"),
        ("recovery.py", format!("def f():\n    ret{}", "|---|".repeat(DEEP)).into(), "too large: parsing"),
        ("unclosed.go", "/* ".repeat(DEEP).into(), "too large: parsing"),
        ("line.ts", vec![b'a'; 50_000_000], "too large: over 2 MiB"),
        ("junk.rs", (0..1 << 20).map(|_| random.u8(..)).collect(), "undecodable"),
        ("nul.go", vec![0; 1 << 20], "undecodable"),
    ];
    let repo = one_leak();
    files.iter().for_each(|(path, bytes, _)| repo.write(path, bytes));
    repo.write_all(&[
        ("macro.rs", &format!("fn f() {{ vec!{} }}", nest("[", "", "]"))),
        ("package.json", &nest("[", "", "]")),
        ("tsconfig.json", &nest("{\"a\":", "1", "}")),
        ("Cargo.toml", &format!("a = {}", nest("[", "", "]"))),
        ("pnpm-workspace.yaml", &nest("- ", "a", "")),
        (".eslintrc.yml", &nest("- ", "no-restricted-paths", "")),
        ("README.md", &nest(">", " a\n", "[*")),
        (".gitignore", &nest("{a,", "", "}")),
    ]);
    let report = report_beside_a_leak(&repo);
    if cfg!(target_os = "linux") {
        let script = r#"ulimit -v 1048576 && exec "$0" --format json --no-cache --jobs 64"#;
        let confined = survive(repo.isolated("sh").args(["-c", script, env!("CARGO_BIN_EXE_auditscan")])).unwrap();
        assert_eq!(confined.json(), report);
    }
    for (path, _, reason) in files {
        let file = items(&report["coverage"]["files"]).iter().find(|file| file["path"] == path).unwrap();
        assert!(file["status"] == "not-read" && file["reason"].as_str().unwrap().starts_with(reason), "{file}");
    }
}

/// The rules recurse over these, deeper than a thread's usual stack allows.
#[test]
fn nesting_just_within_the_limit_is_read() {
    const LEVELS: usize = 1900;
    let repo = one_leak();
    repo.write_all(&[
        ("closures.rs", &format!("pub fn f() -> u8 {{ {} 1 }}", "|| ".repeat(LEVELS))),
        ("arrows.ts", &format!("export const f = {} 1;", "() => ".repeat(LEVELS))),
        ("choices.py", &format!("def f(a):\n    return {} 1\n", "1 if a else ".repeat(LEVELS))),
        ("sums.go", &format!("package a\nfunc F(a int) int {{ return {} a }}", "a + ".repeat(LEVELS))),
    ]);
    let files = &report_beside_a_leak(&repo)["coverage"]["files"];
    assert!(items(files).iter().all(|file| file["status"] == "read"), "{files}");
}

/// The parser is given its text in pieces, which may end inside a character.
#[test]
fn a_long_file_of_wide_characters_is_read_whole() {
    let repo = one_leak();
    repo.write("names.py", "名前_é = '😀'\n".repeat(10_000));
    assert_eq!(report_beside_a_leak(&repo)["coverage"]["files"][1]["status"], "read");
}

#[test]
fn long_runs_of_comments_and_calls_are_read() {
    let repo = one_leak();
    repo.write("comments.go", format!("package a\n{}", "// auditscan: allow(boundary-leak) why\n".repeat(20_000)));
    repo.write("calls.py", (0..10_000).map(|n| format!("def f{n}():\n    return f{}()\n", n + 1)).collect::<String>());
    assert!(items(&report_beside_a_leak(&repo)["coverage"]["files"]).iter().all(|file| file["status"] == "read"));
}

#[cfg(unix)]
#[test]
fn loops_of_links_and_very_deep_folders_do_no_harm() {
    let repo = one_leak();
    for (link, target) in [("a.py", "b.py"), ("b.py", "a.py"), ("ui/up", ".."), ("data/.gitignore", ".gitignore")] {
        std::os::unix::fs::symlink(target, repo.path(link)).unwrap();
    }
    repo.write(&format!("data/{}low.py", "d/".repeat(400)), "import ui.table\n");
    assert_eq!(report_beside_a_leak(&repo)["summary"]["violation"], 2);
    assert_eq!(survive(&mut repo.command(&["--format", "html"])).unwrap().code, 1);
}

#[test]
fn ignore_files_are_read_as_git_reads_them() {
    let paths = ["a.py", "b.py", "c.py", "x/a.py", "x/b.py", "x/c.py", "x/y/d.py", "x/y/e.py", "z/d.py", "z/f.py"];
    let repo = Repo::new(&paths.map(|path| (path, "")));
    repo.write_all(&[
        (".gitignore", "\u{feff}a.py\r\n/b.py\r\n[\r\nz/\r\n!f.py\r\n"),
        ("x/.gitignore", "!a.py\ny/d.py\n"),
        (".git/info/exclude", "c.py\ne.py\n"),
        ("x/y/.gitignore", "!e.py"),
    ]);
    let listed = |folder: &str| -> Vec<String> {
        let report = repo.json(&["scan", folder]);
        items(&report["coverage"]["files"]).iter().map(|file| file["path"].as_str().unwrap().to_owned()).collect()
    };
    let by_git = repo.git(&["ls-files", "--others", "--exclude-standard", "*.py"]);
    assert_eq!(listed("."), by_git.lines().collect::<Vec<_>>());
    repo.commit("Start");
    repo.git(&["worktree", "add", "-q", "--detach", "linked"]);
    repo.write_all(&[("linked/c.py", ""), ("x/auditscan.toml", "")]);
    assert_eq!(listed("linked"), by_git.lines().collect::<Vec<_>>());
    assert_eq!(listed("x"), ["a.py", "b.py", "y/e.py"]);
}
