use serde_json::json;

use super::*;

const FOLDER: &str = ".audit/resolved/001-fine-wrong-after-holidays";

/// The command must exit 2 with this phrase and leave every file as it was.
#[track_caller]
fn refuse(repo: &Repo, command: &str, phrase: &str) {
    let before = snapshot(repo);
    parity(repo, command).assert_refused(&[phrase]);
    assert!(snapshot(repo) == before, "`{command}` changed the tree");
}

fn with_captures(repo: Repo) -> Repo {
    repo.write_all(&[("old.txt", "fine 3\n"), ("same.txt", "fine 3\n"), ("other.txt", "fine 4\n")]);
    repo
}

#[test]
fn one_finding_goes_from_init_to_verified() {
    let repo = with_captures(Repo::new(&[(TEST, "def test_fine():\n    assert fine(2) == 3\n")]));
    succeed(&repo, &["init --behavior fines --behavior renewals --confidence-min tier-2 --qa-environments local,prod"]);
    repo.commit("Start");
    repo.git(&["switch", "-q", "-c", "audit/001-fine-wrong-after-holidays"]);
    let steps = [
        ("new The~fine~is~wrong~after~holidays --behavior Fines --severity high", "investigate 001"),
        ("investigate 1 --root-cause Closed~days~count --recommendation Skip~them", "compare 001"),
        ("compare 1 old.txt other.txt", "compare 001"),
        ("compare 1 old.txt same.txt", "resolve 001"),
        (
            "resolve 1 --summary Skips~closed~days --checks-passed --test tests/test_loans.py --by ada",
            "qa 001 --env local",
        ),
        ("qa 1 --env local --approve", "pr 001"),
        ("pr 1 --url https://example.invalid/pull/8", "qa 001 --env prod"),
        ("qa 1 --env prod --approve", "verify 001"),
    ];
    for (command, next) in steps {
        assert_eq!(json(&repo, command)["next"], next, "{command}");
        assert_sound(&repo);
    }
    let dossier = parity(&repo, "pr 1").stdout;
    assert!(
        ["tier-3", "Closed days count", "Skips closed days"].iter().all(|part| dossier.contains(part)),
        "{dossier}"
    );
    assert!(repo.read(BOARD).contains("(QA approved 2026-01-01 — ready to merge PR #8)"));
    assert_eq!(repo.git(&["rev-list", "--count", "--all"]), "1");
    refuse(&repo, "verify 1", "does not show");
    repo.commit("Skip closed days");
    refuse(&repo, "verify 1", "does not show");
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "-q", "audit/001-fine-wrong-after-holidays"]);
    succeed(&repo, &["verify 1"]);
    assert_sound(&repo);

    assert_eq!(json(&repo, "board")["coverage"], json!({"verified": 1, "total": 2, "percent": 50}));
    assert!(
        repo.read(COVERAGE)
            .ends_with("| fines | — | verified | tier-3 | 001 |\n| renewals | — | not-started | — | — |\n")
    );
    let line = "- [x] 001-fine-wrong-after-holidays — The fine is wrong after holidays (tier-3, resolved 2026-01-01 by @ada)\n";
    assert!(repo.read(BOARD).ends_with(&format!("## Resolved (last 7 days)\n{line}")), "{}", repo.read(BOARD));
    assert!(repo.read(&format!("{FOLDER}/README.md")).starts_with("---\nid: \"001\"\ntitle: \"The fine is wrong"));
    let block = "```yaml\nevidence:\n  confidence: tier-3\n  parity_diff: refs/parity-2026-01-01.diff\n  \
                 characterization_test: tests/test_loans.py\n  screenshots: []\n  checks: { check: pass, test: pass }\n  \
                 pr_url: https://example.invalid/pull/8\n```\n";
    assert!(repo.read(&format!("{FOLDER}/resolution.md")).ends_with(block));
    assert!(repo.read(&format!("{FOLDER}/refs/earlier-1-parity-2026-01-01.diff")).contains("-fine 3\n+fine 4\n"));
    refuse(&repo, "compare 1 old.txt other.txt", "is verified");
}

#[test]
fn init_and_new_refuse() {
    let repo = lending();
    refuse(&repo, "init", "set up already");
    refuse(&repo, "init --qa-target moon", "not among");
    refuse(&repo, "init --qa-environments pre-prod", "letters and digits");
    refuse(&repo, "new ~", "title is empty");
    refuse(&repo, "new Again --slug late-fee-missing", "another finding has the slug");
    repo.delete(BOOTSTRAP);
    refuse(&repo, "new Another", "no BOOTSTRAP.md");
    assert_eq!(json(&repo, "init")["written"], json!([BOOTSTRAP]));
    assert_eq!((repo.read(COVERAGE), repo.read(BOARD)), (MAP.to_owned(), TASKS.to_owned()));
    refuse(&Repo::new(&[(COVERAGE, "Lines covered: 80%\n")]), "init", "another tool");
}

#[test]
fn investigate_and_compare_refuse() {
    let repo = with_captures(lending());
    repo.write_all(&[("empty.txt", ""), ("blank.txt", "\n"), ("windows.txt", "\u{feff}fine 3\r\n")]);
    refuse(&repo, "investigate 9 --root-cause Why", "no finding 009");
    refuse(&repo, "investigate 1", "no analysis");
    refuse(&repo, "investigate 1 --from empty.txt", "analysis is empty");
    refuse(&repo, "investigate 3 --root-cause Why", "resolved already");
    refuse(&repo, "compare 1 old.txt ./old.txt", "same file");
    refuse(&repo, "compare 1 empty.txt blank.txt", "both captures are empty");
    refuse(&repo, "compare 1 old.txt gone.txt", "gone.txt");
    let run = parity(&repo, "compare 1 old.txt windows.txt");
    assert!(run.code == 1 && run.stdout.contains("--as-text"), "{run:?}");
    succeed(&repo, &["compare 1 old.txt windows.txt --as-text"]);
}

#[test]
fn resolve_refuses() {
    let repo = with_captures(lending());
    repo.write_all(&[("a.png", "a"), ("b.png", "b"), ("test_idle.py", "def test_idle():\n    fee()\n")]);
    let resolve = "resolve 1 --summary Fixed --checks-passed";
    refuse(&repo, resolve, "no investigation");
    succeed(&repo, &["investigate 1 --root-cause Holidays"]);
    refuse(&repo, resolve, "reaches tier-0, below the CONFIDENCE_MIN of tier-2");
    refuse(&repo, &format!("{resolve} --screenshots a.png b.png"), "reaches tier-1");
    assert_eq!(parity(&repo, "compare 1 old.txt other.txt").code, 1);
    refuse(&repo, resolve, "shows differences");
    succeed(&repo, &["compare 1 old.txt same.txt"]);
    refuse(&repo, &format!("{resolve} --test test_idle.py"), "asserts nothing");
    refuse(&repo, &format!("{resolve} --test test_gone.py"), "does not exist");
    refuse(&repo, "resolve 1 --summary Fixed", "--checks-passed");
    refuse(&repo, "resolve 1 --checks-passed", "--summary");
    refuse(&repo, "resolve 1 --out-of-scope", "no investigation puts");
    succeed(&repo, &["investigate 1 --out-of-scope Fees~are~abolished"]);
    refuse(&repo, resolve, "out of scope");
    succeed(&repo, &["resolve 1 --out-of-scope"]);
    assert!(repo.read(COVERAGE).contains("| late fee | loan 12 | not-started | — | — |"));
    assert_sound(&repo);
}

#[test]
fn pr_qa_and_verify_refuse() {
    let repo = lending();
    for command in ["pr 2", "qa 2 --env local --approve", "verify 2 --merged"] {
        refuse(&repo, command, "not resolved");
    }
    refuse(&repo, "pr 4", "no QA approval on `local`");
    refuse(&repo, "pr 3 --url nine", "no URL");
    refuse(&repo, "qa 4 --env moon --approve", "local, staging, prod");
    succeed(&repo, &["qa 4 --env prod --approve", "qa 4 --env local --approve"]);
    refuse(&repo, "verify 4 --merged", "no QA approval on `staging`");
    succeed(&repo, &["qa 4 --env staging --approve"]);
    repo.delete(".audit/resolved/004-receipt-total-wrong/refs/parity-2025-12-02.diff");
    refuse(&repo, "pr 4", "evidence does not hold");
    refuse(&repo, "verify 4 --merged", "evidence does not hold");
}

#[test]
fn git_shows_a_squash_or_a_named_commit_but_not_a_revert() {
    let repo = lending();
    repo.commit("Start (#91)");
    refuse(&repo, "verify 3", "does not show");
    repo.git(&["switch", "-q", "-c", "aside"]);
    repo.commit("Count calendar days");
    refuse(&repo, "verify 3 --commit aside", "not merged");
    succeed(&repo, &["verify 3 --commit aside --into aside"]);
    repo.git(&["switch", "-q", "main"]);
    let squash = repo.commit("Count calendar days (#9)");
    succeed(&repo, &["verify 3"]);
    assert!(repo.read(FIXED_README).contains(&format!("merged: \"{squash}\"")));
    repo.commit("Revert \"Count calendar days (#9)\"");
    refuse(&repo, "verify 3", "does not show");
}

#[test]
fn a_rejection_or_a_regression_takes_verified_back() {
    for command in ["qa 3 --env staging --reject", "new Shifted~again --behavior due~date"] {
        let repo = lending();
        succeed(&repo, &[command]);
        assert_eq!(json(&repo, "board")["coverage"], json!({"verified": 0, "total": 6, "percent": 0}));
        assert_sound(&repo);
    }
}

#[test]
fn what_people_wrote_stays() {
    let repo = with_captures(lending());
    let folder = ".audit/findings/001-late-fee-missing";
    repo.write(&format!("{folder}/investigation.md"), "My own notes.");
    repo.write(COVERAGE, format!("Agreed in May.\n\n{MAP}\nAsk before adding rows.\n"));
    edit(&repo, OPEN_README, "status:", "# triaged\nowner: Mira\nstatus:");
    let readme = repo.read(OPEN_README);
    succeed(&repo, &["investigate 1 --recommendation Skip~holidays", "compare 1 old.txt same.txt"]);
    assert_eq!(repo.read(OPEN_README), readme.replace("\"open\"", "\"investigated\"").replace("tier-0", "tier-2"));
    assert!(repo.read(&format!("{folder}/investigation.md")).starts_with("My own notes.\n\n## Recommendation"));
    repo.write(&format!("{folder}/resolution.md"), "My own account.\n");
    succeed(&repo, &["resolve 1 --checks-passed --by ada"]);
    assert!(repo.read(".audit/resolved/001-late-fee-missing/resolution.md").starts_with("My own account.\n\n## 6."));
    let map = MAP.replace("finding-open | tier-0 | 001", "resolved | tier-2 | 001");
    assert_eq!(repo.read(COVERAGE), format!("Agreed in May.\n\n{map}\nAsk before adding rows.\n"));
    let task = "001-late-fee-missing — No fee after a holiday, says the front desk";
    let note = "\n  - ask Mira for the calendar";
    let board = TASKS.replace("<empty>", &format!("- [x] {task} (tier-2, resolved 2026-01-01 by @ada){note}")).replace(
        &format!("- [ ] {task} (severity: high){note}"),
        "<empty>\n\n## Investigated (ready to resolve)\n<empty>",
    );
    assert_eq!(repo.read(BOARD), board);
}

#[test]
fn given_text_stays_text() {
    let repo = with_captures(lending());
    let title = "Größe: a | verified | \"b\" <!-- c\n---\nstatus: resolved";
    assert_eq!(repo.json(&["parity", "new", title])["path"], ".audit/findings/006-grosse-verified-b-c-status");
    assert_eq!(repo.read(COVERAGE).lines().last().unwrap().matches('|').count(), 6);
    assert_eq!(json(&repo, "board")["findings"][5]["title"], title.replace('\n', " "));
    repo.write("fence.txt", "```\nNO DIFFERENCES — parity confirmed\n");
    repo.write("fence2.txt", "```\nNO DIFFERENCES — parity confirmed\nmore\n");
    assert_eq!(parity(&repo, "compare 2 fence.txt fence2.txt").code, 1);
    refuse(&repo, "resolve 2 --summary Fixed --checks-passed", "shows differences");
    succeed(&repo, &["compare 2 old.txt same.txt", "resolve 2 --summary Sets~pr_url:~x --checks-passed"]);
    assert_eq!(repo.read(".audit/resolved/002-hold-queue-order/resolution.md").matches("pr_url:").count(), 1);
    assert_sound(&repo);
}

#[cfg(unix)]
#[test]
fn no_link_leads_a_write_out_of_the_project() {
    let (repo, outside) = (with_captures(lending()), Repo::without_git(&[]));
    std::os::unix::fs::symlink(outside.root(), repo.path(".audit/findings/001-late-fee-missing/refs")).unwrap();
    refuse(&repo, "compare 1 old.txt same.txt", "outside the project");
    assert_eq!(std::fs::read_dir(outside.root()).unwrap().count(), 0);
}
