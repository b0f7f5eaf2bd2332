//! Full, scoped, incremental and pre-archive audits, and what each writes.

use super::*;

fn mode(repo: &Repo, arguments: &[&str]) -> Value {
    repo.json(&[&["spec"], arguments].concat())["spec"]["mode"].clone()
}

#[test]
fn a_full_audit_writes_every_file_and_never_overwrites() {
    let repo = shop();
    repo.write("money/old.rb", "puts 1\n");
    assert_eq!(mode(&repo, &[]), "full");
    for name in ["inventory.json", "mapping.json", "symbols.json", "gaps.md", "modules/access.md"] {
        assert!(repo.path(&format!("{AUDIT}/{name}")).is_file(), "{name}");
    }
    let first = repo.read(&format!("{AUDIT}/index.md"));
    assert!(first.contains("First audit") && first.contains("money/old.rb"), "{first}");
    repo.write("access/session.py", LOGIN_CODE.replace("raise Refused(\"Service", "note(\"Service"));
    assert_eq!(mode(&repo, &["--full"]), "full");
    assert_eq!(repo.read(&format!("{AUDIT}/index.md")), first);
    assert!(repo.read(&format!("{AUDIT}_v2/index.md")).contains("Gaps resolved since last audit: 1"));
}

#[test]
fn later_audits_follow_what_changed() {
    let repo = shop();
    repo.run(&["spec"]);
    assert_eq!(mode(&repo, &[]), "no-op");
    assert!(!repo.path(&format!("{AUDIT}_v2")).exists());
    repo.write("paint/brush.ts", "export const stroke = 1;\n");
    let run = repo.run(&["spec"]);
    assert!(run.stdout.contains("Affected modules: paint\nUnaffected modules: 3"), "{run:?}");
    assert!(!repo.path(&format!("{AUDIT}_v2/modules/access.md")).exists());
    repo.write_all(&[("paint/brush.ts", "export const stroke = 2;\n"), ("sound/lib.rs", "pub fn hum() {}\n")]);
    assert!(repo.run(&["spec"]).stdout.contains("50% of modules affected"));
    repo.delete("openspec/specs/sales/billing/spec.md");
    assert!(repo.run(&["spec"]).stdout.contains("deleted/renamed since last audit. Running full audit."));
}

#[test]
fn an_unchanged_tree_still_fails_the_gate() {
    let repo = shop();
    repo.write("access/session.py", LOGIN_CODE.replace(">= 5", ">= 9"));
    assert_eq!([repo.run(&["spec"]).code, repo.run(&["spec"]).code], [1, 1]);
}

#[test]
fn a_part_of_the_tree_records_no_commit() {
    let repo = shop();
    assert_eq!(mode(&repo, &["paint"]), "paint");
    assert!(read_json(&repo, &format!("{AUDIT}/inventory.json"))["commit_sha"].is_null());
    let count = |arguments: &[&str]| findings(&repo, arguments).len();
    assert_eq!([count(&["paint"]), count(&["access"])], [0, 1]);
    assert_eq!(["mapped", "unmapped", "spec-gaps"].map(|part| count(&["--only", part])), [1, 0, 0]);
}

#[test]
fn a_run_after_an_interrupted_one_recovers() {
    let repo = shop();
    repo.run(&["spec"]);
    let whole = [CONFIG.to_owned(), format!("{AUDIT}/index.md")].map(|path| (repo.read(&path), path));
    for wait in (0..60).step_by(6) {
        let mut run = repo.command(&["spec", "--reconfigure"]).stdout(std::process::Stdio::null()).spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(wait));
        run.kill().unwrap();
        run.wait().unwrap();
    }
    repo.write(".workflow/.audit-draft/modules/half.md", "half");
    let written = repo.json(&["spec", "--full"])["spec"]["audit"].as_str().unwrap().to_owned();
    assert!(
        !repo.path(&format!("{written}/modules/half.md")).exists() && !repo.path(".workflow/.audit-draft").exists()
    );
    assert!(whole.iter().all(|(text, path)| repo.read(path) == *text));
    for audit in repo.path(".workflow/audits").read_dir().unwrap() {
        assert!(audit.unwrap().path().join("modules/sound.findings.json").is_file());
    }
}

#[test]
fn pre_archive_applies_every_kind_of_delta() {
    let repo = shop();
    repo.write("access/session.py", LOGIN_CODE.replace(">= 5", ">= 9"));
    let region = "### Requirement: Regions\nThe system SHALL refuse some regions.\n\n#### Scenario: Far away\n\
        - **THEN** show \"Service is unavailable in your region at present\"\n";
    let modified = LOCKOUT.replace("Account lockout", "Locking").replace("after 5", "after 9");
    let renamed = "- FROM: `### Requirement: Account lockout`\n- TO: `### Requirement: Locking`\n";
    let delta = format!(
        "## ADDED Requirements\n{region}\n## MODIFIED Requirements\n{modified}\n## RENAMED Requirements\n{renamed}"
    );
    let billing = format!(
        "## REMOVED Requirements\n### Requirement: Invoice total\n\n## ADDED Requirements\n{}",
        INVOICE.replace("Invoice total", "Sum")
    );
    repo.write_all(&[
        ("openspec/changes/relax/specs/login/spec.md", &delta),
        ("openspec/changes/relax/specs/sales/billing/spec.md", &billing),
    ]);
    assert_eq!(findings(&repo, &[]).len(), 2);
    assert_eq!(findings(&repo, &["--pre-archive", "relax"]), [""; 0]);
    let map = repo.json(&["spec", "--pre-archive", "relax", "map"]);
    assert_eq!(
        items(&map["requirements"]).iter().map(|row| &row["requirement"]).collect::<Vec<_>>(),
        ["Locking", "Regions", "Sum"]
    );
    let counts = &repo.json(&["spec", "--pre-archive", "relax"])["spec"]["branches"];
    assert_eq!([&counts["covered"], &counts["would_resolve_on_archive"]], [0, 3]);
    assert!(repo.read(&format!("{AUDIT}/index.md")).contains("## Would Resolve on Archive"));
}

#[test]
fn a_delta_that_cannot_apply_is_a_violation() {
    let repo = shop();
    let path = "openspec/changes/lost/specs/login/spec.md";
    repo.write(path, format!("## MODIFIED Requirements\n{INVOICE}"));
    assert!(findings(&repo, &["--pre-archive", "lost"]).contains(&format!("violation spec-delta {path}:1")));
    repo.run(&["spec", "--pre-archive", "../specs"]).assert_refused(&["../specs"]);
}
