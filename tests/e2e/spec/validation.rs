//! The pre-flight. The expected issues are those that openspec 1.13.2 gives.

use super::*;

/// Each issue of the item as `LEVEL PATH`, sorted.
fn issues(repo: &Repo, id: &str) -> Vec<String> {
    let report = repo.json(&["spec", "check"]);
    let item = items(&report["items"]).iter().find(|item| item["id"] == id).unwrap();
    let describe = |issue: &Value| ["level", "path"].map(|key| issue[key].as_str().unwrap()).join(" ");
    let mut issues: Vec<String> = items(&item["issues"]).iter().map(describe).collect();
    issues.sort();
    issues
}

#[test]
fn faults_in_a_base_spec_are_found() {
    let repo = shop();
    let (statement, scenario) = LOCKOUT.split_once("####").unwrap();
    let cases: [(String, &[&str]); 9] = [
        (format!("\u{feff}{}", spec(LOCKOUT).replace('\n', "\r\n").replace("## Purpose", "##  PURPOSE")), &[]),
        (format!("## Requirements\n{LOCKOUT}"), &["ERROR file"]),
        (spec(""), &["ERROR requirements"]),
        (spec(statement), &["ERROR requirements.0.scenarios", "WARNING requirements[0].scenarios"]),
        (
            spec(&format!("{statement}```\n####{scenario}```\n")),
            &["ERROR requirements.0.scenarios", "WARNING requirements[0].scenarios"],
        ),
        (spec(&LOCKOUT.repeat(2)), &["ERROR file"]),
        (spec(&LOCKOUT.replace("SHALL", "shall")), &["WARNING requirements[0]"]),
        (spec(LOCKOUT).replace("What the", "TBD: what the"), &["WARNING overview"]),
        (spec(LOCKOUT) + "\n## ADDED Requirements\n", &["ERROR file"]),
    ];
    for (text, wanted) in cases {
        repo.write(LOGIN_SPEC, &text);
        assert_eq!(issues(&repo, "login"), wanted, "{text}");
    }
}

#[test]
fn faults_in_a_change_are_found_and_stop_nothing() {
    let repo = shop();
    let cases: [(String, &[&str]); 5] = [
        (format!("## ADDED Requirements\n{INVOICE}"), &[]),
        (
            format!("## ADDED Requirements\n{INVOICE}\n## REMOVED Requirements\n### Requirement: Invoice total\n"),
            &["ERROR login/spec.md"],
        ),
        (format!("## MODIFIED Requirements\n{}", LOCKOUT.replace("is refused", "is told")), &["ERROR login/spec.md"]),
        (format!("## MODIFIED Requirements\n{INVOICE}"), &["INFO login/spec.md"]),
        ("## ADDED Requirements\n".to_owned(), &["ERROR file", "ERROR login/spec.md"]),
    ];
    for (text, wanted) in cases {
        repo.write("openspec/changes/next/specs/login/spec.md", &text);
        assert_eq!(issues(&repo, "next"), wanted, "{text}");
        assert_eq!(repo.run(&["spec", "--dry-run"]).code, 0);
    }
}

#[test]
fn a_task_must_carry_the_number_of_its_group() {
    let repo = shop();
    repo.write("openspec/changes/next/specs/login/spec.md", format!("## ADDED Requirements\n{INVOICE}"));
    for (second_heading, wanted) in [("  ## 2. Docs", [].as_slice()), ("### 2. Docs", &["WARNING tasks.md"])] {
        repo.write(
            "openspec/changes/next/tasks.md",
            format!("## 1. Code\n- [ ] 1.1 Write\n{second_heading}\n- [ ] 2.1 Tell\n"),
        );
        assert_eq!(issues(&repo, "next"), wanted);
    }
}

#[test]
fn an_error_stops_the_audit_but_not_the_map() {
    let repo = shop();
    repo.write(LOGIN_SPEC, spec(&LOCKOUT.repeat(2)));
    repo.run(&["spec"]).assert_refused(&["Base specs failed validation", LOGIN_SPEC]);
    assert!(!repo.path(".workflow").exists());
    assert_eq!(items(&repo.json(&["spec", "map"])["requirements"]).len(), 3);
    repo.write(
        LOGIN_SPEC,
        format!("## ADDED Requirements\n{LOCKOUT}\n## REMOVED Requirements\n### Requirement: Old\n"),
    );
    let map = repo.json(&["spec", "map"]);
    assert_eq!(
        items(&map["requirements"]).iter().map(|row| &row["requirement"]).collect::<Vec<_>>(),
        ["Account lockout", "Invoice total"]
    );
    repo.write(LOGIN_SPEC, spec(&LOCKOUT.replace("SHALL", "will")));
    let run = repo.run(&["spec"]);
    assert!(run.code == 0 && run.stderr.contains("warning"), "{run:?}");
}

#[test]
fn a_project_with_no_specs_or_too_few_is_told_so() {
    let repo = Repo::new(&[("app/login.py", LOGIN_CODE)]);
    repo.run(&["spec"]).assert_refused(&["doesn't use OpenSpec"]);
    repo.write("openspec/project.md", "");
    repo.run(&["spec"]).assert_refused(&["No OpenSpec capabilities found"]);
    repo.write(LOGIN_SPEC, spec(LOCKOUT));
    (0..10).for_each(|number| repo.write(&format!("app/part{number}.py"), "x = 1\n"));
    let run = repo.run(&["spec"]);
    assert!(run.code == 0 && run.stderr.contains("11 code files but only 1 capabilities"), "{run:?}");
}
