//! `--rule` leaves the test files unparsed that its rules do not need. Every case of the corpus is also run with it.

use serde_json::Value;

use crate::support::{Repo, items};

const PRIOR: &[&str] = &["scan", "--rule", "hardcoded-prior"];
const BROKEN: &str = "it(((\n";

fn shop() -> Repo {
    Repo::new(&[
        ("risk.py", "def judge(score):\n    return {'blocks': score > 0.82, 'score': score}\n"),
        ("test_risk.py", "from risk import judge\n\ndef test_it(snapshot):\n    assert judge(1) == snapshot\n"),
        ("cart.test.ts", BROKEN),
        ("cart_test.go", BROKEN),
        ("tests/cart.rs", BROKEN),
    ])
}

fn files_that_are(status: &str, report: &Value) -> Vec<String> {
    let files = items(&report["coverage"]["files"]).iter().filter(|file| file["status"] == status);
    files.map(|file| file["path"].as_str().unwrap().to_owned()).collect()
}

/// The rule's findings, which must be those that a full scan has of it.
#[track_caller]
fn alone_as_among_all(repo: &Repo, rule: &str) -> Vec<String> {
    let mut among_all = repo.findings(&[]);
    among_all.retain(|finding| finding.contains(rule));
    assert_eq!(repo.findings(&["--rule", rule]), among_all);
    among_all
}

#[test]
fn unparsed_tests_are_never_counted_as_read() {
    let repo = shop();
    let report = repo.json(PRIOR);
    assert_eq!(files_that_are("read", &report), ["risk.py"]);
    assert_eq!(files_that_are("not-read", &report), ["cart.test.ts", "cart_test.go", "test_risk.py", "tests/cart.rs"]);
    assert_eq!(report["coverage"]["files"][0]["reason"], "test code, which the chosen rules do not need");
    assert_eq!(alone_as_among_all(&repo, "hardcoded-prior"), ["needs-review hardcoded-prior risk.py:2"]);
    let text = repo.run(PRIOR).stdout;
    assert!(text.contains("no chosen rule needs them: 4.") && text.contains("1/5 files read"), "{text}");
    assert!(!text.contains("cart"), "{text}");
}

#[test]
fn whether_an_unparsed_test_pins_an_output_is_unknown() {
    let repo = shop();
    assert_eq!(repo.json(&["scan"])["outputs"][0]["baseline"], "yes");
    assert_eq!(repo.json(PRIOR)["outputs"][0]["baseline"], "unknown");
}

#[test]
fn one_rule_that_needs_tests_has_all_parsed() {
    for other in ["test-changed-to-pass", "bad-suppression", "unexplained-drift"] {
        assert_eq!(files_that_are("not-read", &shop().json(&[PRIOR, &["--rule", other]].concat())), [""; 0]);
    }
}

#[test]
fn a_scope_of_only_tests_is_a_valid_run() {
    assert_eq!(shop().run(&[PRIOR, &["tests"]].concat()).code, 0);
}

#[test]
fn neither_kind_of_run_sees_the_other_in_the_cache() {
    let repo = shop();
    let runs = [PRIOR, &["scan"]].map(|command| (command, repo.json(&[command, &["--no-cache"]].concat())));
    for (command, cold) in runs.iter().chain(&runs) {
        assert_eq!(repo.json(command), *cold);
    }
}

#[test]
fn a_test_file_that_other_code_imports_is_parsed_however_long_the_way() {
    for length in [1, 6] {
        let repo = Repo::new(&[
            ("app.ts", "import { keep } from './tests/0';\nexport const kept = (rows) => keep(rows, 0.82);\n"),
            ("other.test.ts", ""),
        ]);
        (0..length).for_each(|at| repo.write(&format!("tests/{at}.ts"), format!("export * from './{}';\n", at + 1)));
        repo.write(&format!("tests/{length}.ts"), "export function keep(rows, threshold) {}\n");
        assert_eq!(alone_as_among_all(&repo, "hardcoded-prior"), ["needs-review hardcoded-prior app.ts:2"]);
        assert_eq!(files_that_are("not-read", &repo.json(PRIOR)).len(), usize::from(length == 1));
    }
}

#[test]
fn a_test_that_makes_another_file_test_code_is_parsed() {
    let repo = Repo::new(&[
        ("Cargo.toml", "[package]\nname = 'shop'\n"),
        ("src/lib.rs", ""),
        ("src/risk.rs", "pub fn blocks(score: f64) -> bool { score > 0.82 }\n"),
    ]);
    assert_eq!(alone_as_among_all(&repo, "hardcoded-prior").len(), 1);
    repo.write("tests/all.rs", "#[path = \"../src/risk.rs\"]\nmod risk;\n");
    assert_eq!(alone_as_among_all(&repo, "hardcoded-prior").len(), 0);
}

#[test]
fn a_test_that_shows_a_folder_to_be_a_package_is_parsed() {
    let repo = Repo::new(&[
        ("auditscan.toml", "layer = [{ name = 'a', paths = 'shop/ui.py' }, { name = 'b', paths = 'shop/db.py' }]"),
        ("shop/ui.py", ""),
        ("shop/db.py", "import ui\n"),
    ]);
    assert_eq!(alone_as_among_all(&repo, "boundary-leak").len(), 1);
    repo.write("shop/tests/test_db.py", "import shop.db\n");
    assert_eq!(alone_as_among_all(&repo, "boundary-leak").len(), 0);
}
