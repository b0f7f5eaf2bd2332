use super::*;

/// Each edit is made to a fresh tree, and must give exactly its faults.
#[track_caller]
fn assert_faults(edits: &[(&str, &str, &str, &[&str])]) {
    for (path, old, new, expected) in edits {
        let repo = lending();
        edit(&repo, path, old, new);
        assert_eq!(faults(&repo), *expected, "after `{new}` in {path}");
    }
}

#[test]
fn what_other_tools_leave_behind_is_no_fault() {
    assert_sound(&lending());
}

#[test]
fn identity_and_front_matter() {
    let twice = ["violation identity README.md:2"; 2];
    assert_faults(&[
        (OPEN_README, "\"001\"", "\"002\"", &twice),
        (OPEN_README, "\"late-fee-missing\"", "hold-queue-order", &["violation identity README.md:4"; 2]),
        (OPEN_README, "\"high\"", "urgent", &["violation front-matter README.md:6"]),
        (OPEN_README, "tier-0", "tier-4", &["violation front-matter README.md:8"]),
        (OPEN_README, "area: \"fees\"\n", "", &["violation front-matter README.md:1"]),
        (OPEN_README, "---\n", "", &["violation front-matter README.md:1"]),
        (OPEN_README, "\"open\"", "parked", &["needs-review front-matter README.md:7"]),
        (OPEN_README, "\"high\"", "high # for now", &[]),
    ]);
}

#[test]
fn evidence_and_tiers() {
    let (diff, test) = (["violation tier resolution.md:10"], ["violation tier resolution.md:11"]);
    assert_faults(&[
        (RESOLUTION, "evidence:", "proof:", &["violation evidence resolution.md:1"]),
        (RESOLUTION, "test: pass", "test: fail", &["violation evidence resolution.md:13"]),
        (RESOLUTION, "[]", "\n    - refs/gone.png", &["violation evidence resolution.md:12"]),
        (RESOLUTION, "2025-12-01", "2025-12-09", &diff),
        (RESOLUTION, "refs/", ".audit/findings/003-due-date-shifted/refs/", &[]),
        (DIFF, "```diff\nNO DIFFERENCES — parity confirmed", "```diff\n-21\n+20", &diff),
        (DIFF, "```diff\n", "```diff\n+20\n", &diff),
        (DIFF, "```diff\nNO DIFFERENCES — parity confirmed", "```diff\n<paste it here>", &diff),
        (DIFF, "tier-2", "tier-1 (by eye)", &diff),
        (RESOLUTION, "tests/test_loans.py", "none - too slow", &test),
        (RESOLUTION, "test_loans.py", "test_gone.py", &test),
        (RESOLUTION, "test_loans.py", "test_loans.py::test_gone", &test),
        (RESOLUTION, "test_loans.py", "test_loans.py::test_due_date", &[]),
        (TEST, "def ", "@pytest.mark.skip\ndef ", &test),
        (TEST, "assert due(40) == 21", "due(40)", &test),
        (TEST, "due(40) == 21", "True", &test),
        (OPEN_README, "tier-0", "tier-1", &["advisory coverage coverage.md:3", "needs-review tier README.md:8"]),
        (BOOTSTRAP, "tier-2", "tier-3", &["violation confidence-min resolution.md:4"]),
        (BOOTSTRAP, "tier-2", "high", &["violation confidence-min BOOTSTRAP.md:11"]),
    ]);
}

#[test]
fn a_damaged_evidence_block_does_not_lower_its_row() {
    let repo = lending();
    edit(&repo, RESOLUTION, "evidence:", "proof:");
    succeed(&repo, &["sync"]);
    assert!(repo.read(COVERAGE).contains("| verified | tier-3 | 003 |"));
}

#[test]
fn tier_one_needs_both_screenshots() {
    let (repo, folder) = (lending(), ".audit/resolved/004-receipt-total-wrong");
    edit(&repo, BOOTSTRAP, "tier-2", "<pending>");
    edit(&repo, COVERAGE, "tier-2", "tier-1");
    repo.write(
        &format!("{folder}/resolution.md"),
        "evidence:\n  confidence: tier-1\n  screenshots: [refs/a.png, refs/b.png]\n",
    );
    repo.write(&format!("{folder}/refs/a.png"), "image");
    assert_eq!(faults(&repo), ["violation tier resolution.md:3"]);
    repo.write(&format!("{folder}/refs/b.png"), "image");
    assert_sound(&repo);
}

#[test]
fn tests_are_read_in_each_language() {
    let tests = [
        ("due.test.ts", "it('due', () => { expect(due(40)).toBe(21); });", None),
        (
            "due.test.ts",
            "describe.skip('loans', () => { it('due', () => { expect(due(40)).toBe(21); }); });",
            Some("violation"),
        ),
        ("due.test.ts", "it('due', () => { /* expect(due(40)).toBe(21); */ });", Some("violation")),
        ("due.test.ts", "it('due', () => { expect(true).toBe(true); });", Some("violation")),
        (
            "due.test.ts",
            "it('003 due', () => { due(40); });\nit('fee', () => { expect(fee()).toBe(1); });",
            Some("violation"),
        ),
        ("due.test.js", "it('due', () => request(app).get('/due').expect(200));", Some("needs-review")),
        ("due_test.go", "package a\nfunc TestDue(t *testing.T) { if Due(40) != 21 { t.Fatal(1) } }", None),
        (
            "due_test.go",
            "package a\nfunc TestDue(t *testing.T) { t.Skip(); if Due(40) != 21 { t.Fatal(1) } }",
            Some("violation"),
        ),
        ("due.rs", "#[test]\nfn due() { assert_eq!(days(40), 21); }", None),
        ("due.rs", "#[test]\n#[ignore]\nfn due() { assert_eq!(days(40), 21); }", Some("violation")),
        ("due_spec.rb", "it('due') { expect(due(40)).to eq 21 }", Some("needs-review")),
    ];
    for (path, text, status) in tests {
        let repo = lending();
        edit(&repo, RESOLUTION, TEST, path);
        repo.write(path, text);
        assert_eq!(
            faults(&repo),
            Vec::from_iter(status.map(|status| format!("{status} tier resolution.md:11"))),
            "{text}"
        );
    }
}

#[test]
fn verified_needs_approval_on_the_target() {
    let unapproved = ["violation qa coverage.md:5"];
    assert_faults(&[
        (FIXED_README, "qa-staging", "qa-prod", &unapproved),
        (FIXED_README, "qa-staging: \"approved\"", "qa-staging: not approved", &unapproved),
        (BOOTSTRAP, "environment**: staging", "environment**: <pending>", &unapproved),
        (COVERAGE, "| resolved", "| verified", &["violation qa coverage.md:6"]),
    ]);
}

#[test]
fn coverage_board_and_folders_agree() {
    assert_faults(&[
        (COVERAGE, "loan 12 | finding-open", "loan 12 | resolved", &["violation coverage coverage.md:3"]),
        (COVERAGE, "| resolved", "| finding-open", &["violation coverage coverage.md:6"]),
        (COVERAGE, "tier-2", "tier-3", &["violation coverage coverage.md:6"]),
        (COVERAGE, "not-started", "done", &["violation coverage coverage.md:8"]),
        (COVERAGE, "not-started | —", "verified | tier-3", &["violation coverage coverage.md:8"]),
        (COVERAGE, "001", "009", &["violation coverage coverage.md:3", "violation coverage README.md:2"]),
        (COVERAGE, "— | finding-open", "— | verified", &["violation coverage coverage.md:7"]),
        (BOARD, "<empty>", "- [x] 001-late-fee-missing — done", &["violation board board.md:11"]),
        (BOARD, "<empty>", "- [x] 031 — done", &["violation board board.md:11"]),
        (BOARD, "## Available", "## Available\n- [ ] 004 — receipt", &["violation board board.md:7"]),
        (BOARD, "- [ ] 002 — hold queue order [doing]", "<empty>", &["violation board README.md:2"]),
    ]);
}

#[test]
fn missing_and_unreadable_files() {
    let deletions = [
        (".audit/resolved/003-due-date-shifted/investigation.md", "violation investigation resolution.md:1"),
        (".audit/findings/002-hold-queue-order/README.md", "violation layout README.md:0"),
        (BOARD, "violation layout board.md:0"),
        (BOOTSTRAP, "violation layout BOOTSTRAP.md:0"),
    ];
    for (path, fault) in deletions {
        let repo = lending();
        repo.delete(path);
        assert_eq!(faults(&repo), [fault]);
    }
    let repo = lending();
    repo.write(BOOTSTRAP, "\n");
    assert!(faults(&repo).contains(&"needs-review layout BOOTSTRAP.md:0".to_owned()));
    let repo = lending();
    repo.delete(RESOLUTION);
    assert!(faults(&repo).contains(&"violation layout README.md:7".to_owned()));
    repo.write(COVERAGE, b"| caf\xe9 |");
    assert!(faults(&repo).contains(&"violation layout coverage.md:0".to_owned()));
    parity(&repo, "board").assert_refused(&["coverage.md", "UTF-8"]);
    parity(&repo, "new Another").assert_refused(&["coverage.md", "UTF-8"]);
}

#[test]
fn an_ignored_tree_in_a_subfolder_gets_lines_in_every_format() {
    let repo = Repo::new(&[(".gitignore", ".audit/\n")]);
    for (path, text) in lending_files() {
        repo.write(&format!("app/{path}"), text.replace("| resolved", "| verified"));
    }
    let check = |options: &str| parity(&repo, &format!("check app {options}"));
    let sarif = check("--format sarif").json();
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "app/.audit/coverage.md");
    assert_eq!(place["region"]["startLine"], 6);
    for (format, place) in
        [("text", "coverage.md:6:"), ("github", "line=6"), ("gitlab", "\"begin\": 6"), ("v4", "| 6 |")]
    {
        let run = check(&format!("--format {format}"));
        assert!(run.code == 1 && run.stdout.contains(place), "{run:?}");
    }
    assert_eq!(check("--fail-on never").code, 0);
}
