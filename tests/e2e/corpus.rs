//! Runs every `corpus/*/*.case`. The format is in `corpus/README.md`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use serde_json::Value;

use crate::support::{Repo, checkout, items};

struct Want<'a> {
    row: &'a str,
    statuses: &'static [&'static str],
    is_required: bool,
    rule: &'a str,
    path: &'a str,
    line: Option<u64>,
}

impl<'a> Want<'a> {
    fn parse(row: &'a str, repo: &Repo) -> Result<Self> {
        let first_word =
            |text: &'a str| text.split_once(char::is_whitespace).map_or((text, ""), |(a, b)| (a, b.trim_start()));
        let (status, rest) = first_word(row);
        let (rule, rest) = first_word(rest);
        let (path, text) = first_word(rest);
        ensure!(!path.is_empty(), "no path in: {row}");
        let statuses: &[&str] = match status {
            "violation" => &["violation"],
            "needs-review" => &["needs-review"],
            "advisory" => &["advisory"],
            "flagged" => &["violation", "needs-review"],
            "may" => &["violation", "needs-review", "advisory"],
            _ => bail!("unknown status in: {row}"),
        };
        let find_line = || {
            let file = fs::read_to_string(repo.path(path)).with_context(|| format!("no such file in: {row}"))?;
            let line = (1..).zip(file.lines()).find(|(_, line)| line.contains(text));
            line.map(|(number, _)| number).with_context(|| format!("text not found in: {row}"))
        };
        let line = (!text.is_empty()).then(find_line).transpose()?;
        Ok(Self { row, statuses, is_required: status != "may", rule, path, line })
    }

    fn matches(&self, finding: &Value) -> bool {
        let first = finding["line"].as_u64().unwrap_or_default();
        let last = finding["end_line"].as_u64().unwrap_or(first);
        finding["rule"] == self.rule
            && finding["path"] == self.path
            && self.statuses.iter().any(|status| finding["status"] == *status)
            && self.line.is_none_or(|line| (first..=last).contains(&line))
    }
}

/// Each marker's name and the text below it. The header comes first, with an empty name.
pub(crate) fn sections(case: &str) -> Vec<(&str, String)> {
    let mut sections = vec![("", String::new())];
    for line in case.lines() {
        match line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")) {
            Some(name) => sections.push((name, String::new())),
            None => sections.last_mut().unwrap().1.extend([line, "\n"]),
        }
    }
    sections
}

/// The repository of a case's steps, and its commits. `rewrite` is given each file's path and text.
pub(crate) fn play(steps: &[(&str, String)], rewrite: impl Fn(&str, &str) -> String) -> (Repo, Vec<String>) {
    let (repo, mut commits) = (Repo::new(&[]), Vec::new());
    for (name, body) in steps {
        match name.strip_prefix("delete ") {
            Some(path) => repo.delete(path),
            None if *name == "commit" => commits.push(repo.commit(body)),
            None => repo.write(name, rewrite(name, body)),
        }
    }
    (repo, commits)
}

/// How the scan's findings differ from those that the case wants.
fn differences(case: &str) -> Result<Vec<String>> {
    let sections = sections(case);
    let [(_, header), steps @ .., ("want", wanted)] = sections.as_slice() else {
        bail!("the last section must be `-- want --`");
    };
    let rules = header.lines().find_map(|line| line.strip_prefix("rules: ")).context("no `rules:` line")?;
    let rules: Vec<&str> = rules.split(',').map(str::trim).collect();
    let (repo, commits) = play(steps, |_, text| text.to_owned());
    let rows = wanted.lines().map(str::trim).filter(|row| !row.is_empty());
    let wants = rows.map(|row| Want::parse(row, &repo)).collect::<Result<Vec<_>>>()?;

    let mut scan = vec!["scan", "--format", "json"];
    let range = (commits.len() > 1).then(|| format!("{}..HEAD", commits[0]));
    scan.extend(range.iter().flat_map(|range| ["--diff", range]));
    let run = repo.run(&scan);
    ensure!(run.code < 2, "exit {}: {}", run.code, run.stderr.trim());
    ensure!(repo.run(&scan) == run, "a warm run differs from the cold one");
    let report = run.json();
    let found: Vec<&Value> =
        items(&report["findings"]).iter().filter(|finding| rules.iter().any(|rule| finding["rule"] == *rule)).collect();

    let chosen = repo.run(&[&scan, ["--rule", &rules.join(",")].as_slice()].concat()).json();
    let is_judged_alone = !rules.contains(&"bad-suppression");
    ensure!(!is_judged_alone || items(&chosen["findings"]).iter().eq(found.clone()), "`--rule` changes the findings");

    let missing = wants.iter().filter(|want| want.is_required && !found.iter().any(|finding| want.matches(finding)));
    let unwanted = found.iter().filter(|f| f["status"] != "advisory" && !wants.iter().any(|want| want.matches(f)));
    let describe = |f: &&Value| {
        let [status, rule, path, message] =
            ["status", "rule", "path", "message"].map(|key| f[key].as_str().unwrap_or_default());
        format!("unwanted: {status} {rule} {path}:{} {message}", f["line"])
    };
    Ok(missing.map(|want| format!("missing: {}", want.row)).chain(unwanted.map(describe)).collect())
}

pub(crate) fn case_files() -> Vec<PathBuf> {
    let list = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let groups = list(checkout("corpus")).filter(|path| path.is_dir());
    let mut files: Vec<_> = groups.flat_map(list).filter(|path| path.extension() == Some("case".as_ref())).collect();
    files.sort();
    files
}

#[test]
fn every_case_gives_the_findings_that_it_wants() {
    let chosen = std::env::var("CASE").unwrap_or_default();
    let name = |file: &PathBuf| file.strip_prefix(checkout("")).unwrap().display().to_string();
    let files: Vec<_> = case_files().into_iter().filter(|file| name(file).contains(&chosen)).collect();
    assert!(!files.is_empty(), "no case has `{chosen}` in its path");
    let failure = |file: &PathBuf| {
        let problems = differences(&fs::read_to_string(file).unwrap()).unwrap_or_else(|error| vec![error.to_string()]);
        (!problems.is_empty()).then(|| format!("{}\n    {}\n", name(file), problems.join("\n    ")))
    };
    let failures: Vec<String> = files.par_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{} of {} cases failed:\n{}", failures.len(), files.len(), failures.concat());
}

#[test]
fn a_case_fails_on_a_missing_or_an_unwanted_finding() {
    let case = "rules: boundary-leak\n-- auditscan.toml --\n\
        layer = [{ name = 'top', paths = 'top.py' }, { name = 'low', paths = 'low.py' }]\n\
        -- top.py --\n-- low.py --\nimport os\nimport top\n-- want --\n";
    let kinds = |want: &str| -> Vec<String> {
        let problems = differences(&format!("{case}{want}")).unwrap();
        problems.iter().map(|problem| problem.split(':').next().unwrap().to_owned()).collect()
    };
    assert_eq!(kinds("flagged boundary-leak low.py import top"), [""; 0]);
    assert_eq!(kinds(""), ["unwanted"]);
    assert_eq!(kinds("violation boundary-leak low.py import os"), ["missing", "unwanted"]);
    assert_eq!(kinds("needs-review boundary-leak low.py"), ["missing", "unwanted"]);
}
