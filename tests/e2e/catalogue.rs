//! Each rule's declaration: its examples, `rules`, `explain` and the manual page made from them.

use auditscan_engine::{Example, RuleInfo};
use auditscan_rules::catalogue;

use crate::support::{Repo, checkout, items};

fn findings_in(example: &Example, rule: &RuleInfo) -> Vec<String> {
    let repo = Repo::new(example.files);
    let mut arguments = Vec::new();
    if !example.edits.is_empty() {
        repo.commit("Start");
        repo.write_all(example.edits);
        repo.commit(example.message);
        arguments = vec!["--diff", "HEAD~1..HEAD"];
    }
    repo.findings(&arguments).into_iter().filter(|finding| finding.split(' ').nth(1) == Some(rule.id)).collect()
}

#[test]
fn every_bad_example_is_reported() {
    let is_silent = |rule: &&RuleInfo| findings_in(&rule.bad, rule).iter().all(|found| found.starts_with("advisory"));
    let silent: Vec<_> = catalogue().infos().filter(is_silent).map(|rule| rule.id).collect();
    assert!(silent.is_empty(), "no violation or needs-review for the bad example of {silent:?}");
}

#[test]
fn no_good_example_is_reported() {
    let reported: Vec<_> = catalogue().infos().flat_map(|rule| findings_in(&rule.good, rule)).collect();
    assert!(reported.is_empty(), "{reported:?}");
}

#[test]
fn the_manual_is_up_to_date() {
    let generated = Repo::without_git(&[]).run(&["rules", "--format", "markdown"]).stdout;
    let stored = std::fs::read_to_string(checkout("docs/rules.md")).unwrap_or_default().replace("\r\n", "\n");
    assert!(generated.contains("## boundary-leak"));
    assert!(stored == generated, "stale; run `cargo run -q -- rules --format markdown --output docs/rules.md`");
}

#[test]
fn every_listed_rule_can_be_explained() {
    let repo = Repo::without_git(&[]);
    let (listed, text) = (repo.json(&["rules"]), repo.run(&["rules"]).stdout);
    assert_eq!(items(&listed["rules"]).len(), catalogue().infos().count());
    for (entry, rule) in items(&listed["rules"]).iter().zip(catalogue().infos()) {
        assert_eq!(entry["id"], rule.id);
        assert!(text.lines().any(|line| line.starts_with(rule.id) && line.ends_with(rule.summary)), "{}", rule.id);
        let page = repo.run(&["explain", rule.id]).stdout;
        for part in [rule.explanation, rule.limits, rule.fix, rule.bad.files[0].1, rule.good.files[0].1] {
            assert!(page.contains(part), "`explain {}` lacks: {part}", rule.id);
        }
        assert_eq!(repo.json(&["explain", rule.id])["bad"]["files"][0]["path"], rule.bad.files[0].0);
    }
}
