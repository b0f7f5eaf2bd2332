//! Commands whose failure no longer counts, that run fewer tests, or that are gone.

use std::collections::BTreeSet;

use auditscan_engine::{code, paths};

use super::commands::{self, Command};
use super::settings::lines;
use super::{Revision, Version};
use crate::test_changed_to_pass::pairing::likeness;
use crate::test_changed_to_pass::weakening::{Form, Weakening};

/// Options that leave tests out, each followed by what it selects.
const SELECTORS: [&str; 20] = [
    "--ignore",
    "--ignore-glob",
    "--deselect",
    "-k",
    "-m",
    "-run",
    "-skip",
    "--skip",
    "--exclude",
    "--testPathIgnorePatterns",
    "--testPathPattern",
    "--testNamePattern",
    "--test-name-pattern",
    "--test-skip-pattern",
    "-t",
    "--grep",
    "--grep-invert",
    "--test",
    "--exclude-files",
    "--ignore-filename-regex",
];
/// Options that leave tests out by themselves.
const SWITCHES: [&str; 5] = ["-short", "--lib", "--bins", "--no-cov", "--invert"];
/// Options of auditscan that make it report less.
const OWN_SELECTORS: [&str; 2] = ["--rule", "--baseline"];

pub(super) fn loosened(revision: &Revision, all: &[Revision]) -> Vec<Weakening> {
    let (mut old, mut new) =
        (commands::read(revision.path, &revision.old), commands::read(revision.path, &revision.new));
    let gained: Vec<Command> = all
        .iter()
        .flat_map(|file| {
            let earlier = commands::read(file.path, &file.old);
            commands::read(file.path, &file.new)
                .into_iter()
                .filter(move |now| now.mask.is_none() && earlier.iter().all(|then| then.text != now.text))
        })
        .collect();
    let still_run: Vec<String> = new.iter().filter(|now| now.mask.is_none()).map(|now| now.text.clone()).collect();
    let has_tests = new.iter().any(|now| now.is_test);
    if let Some(options) = new
        .iter()
        .find(|now| now.job == "addopts")
        .filter(|_| old.iter().all(|then| then.job != "addopts") && !revision.old.text.is_empty())
    {
        old.push(Command {
            job: options.job.clone(),
            tool: options.tool.clone(),
            text: "pytest".to_owned(),
            ..*options
        });
    }
    let mut found = Vec::new();
    for (then, now) in pair(&mut old, &mut new).into_iter().filter(|(then, _)| then.mask.is_none()) {
        let key = |kind: &str| format!("{kind} {} {}", then.job, then.tool);
        let is_split = || {
            gained.iter().any(|other| {
                other.is_test && other.text != now.text && new.iter().any(|added| added.text == other.text)
                    || other.tool == now.tool
                        && other.text != now.text
                        && commands::read(revision.path, &revision.new).iter().all(|own| own.text != other.text)
            })
        };
        if let Some(mask) = now.mask {
            let line = lines(&revision.new.text).find(|(line, _)| line.end >= mask.end).map_or("", |(_, line)| line);
            let what =
                format!("A failure of {} no longer fails the build, because of {}", code(&then.tool), code(line));
            found.push(revision.at(Form::Gate, mask, key("masked"), what));
        } else if let Some(narrower) =
            narrowing(revision, &then, &now).filter(|_| !is_split() && !still_run.contains(&then.text))
        {
            let what = format!("{} now checks less than it did, because of {}", code(&then.tool), code(&narrower));
            found.push(revision.at(Form::Gate, now.span, key("narrowed"), what));
        }
    }
    for then in
        old.iter().filter(|then| then.mask.is_none() && then.job != "addopts" && !still_run.contains(&then.text))
    {
        let is_commented = lines(&revision.new.text).any(|(_, line)| {
            line.trim_start().starts_with('#') && line.contains(&then.text) && !revision.old.text.contains(line)
        });
        let is_replaced = gained.iter().any(|other| other.is_test == then.is_test);
        let is_last = (then.is_test && !has_tests || then.tool == "auditscan")
            && !revision.new.text.is_empty()
            && !commands::is_script(revision.path);
        if is_commented && !gained.iter().any(|other| other.tool == then.tool)
            || is_last && !is_replaced && !runs_elsewhere(revision, then)
        {
            let what = format!("{} is no longer run, so it cannot fail the build", code(&then.text));
            found.push(revision.in_place_of(then.span, format!("dropped {} {}", then.job, then.tool), what));
        }
    }
    found.extend(unneeded_jobs(revision));
    found
}

fn runs_elsewhere(revision: &Revision, command: &Command) -> bool {
    let others = revision
        .project
        .paths()
        .filter(|path| commands::is_pipeline(path) && commands::is_pipeline(revision.path) && *path != revision.path);
    others.filter_map(|path| revision.project.text(path)).any(|text| text.contains(&command.tool))
}

/// Takes the commands that are the same one on both sides out of the two lists, the most alike first.
fn pair(old: &mut Vec<Command>, new: &mut Vec<Command>) -> Vec<(Command, Command)> {
    let words = |command: &Command| command.text.split_whitespace().map(str::to_owned).collect::<BTreeSet<_>>();
    let score = |then: &Command, now: &Command| {
        let is_alike = then.tool == now.tool && (then.job == now.job || now.text.starts_with(&then.text));
        is_alike.then(|| {
            likeness(&words(then), &words(now))
                + f64::from(u8::from(then.job == now.job))
                + if then.mask.is_some() == now.mask.is_some() { 0.01 } else { 0.0 }
        })
    };
    let mut pairs = Vec::new();
    loop {
        let scored = old
            .iter()
            .enumerate()
            .flat_map(|(a, then)| new.iter().enumerate().filter_map(move |(b, now)| Some((score(then, now)?, a, b))));
        let Some((_, a, b)) = scored.reduce(|best, next| if next.0 > best.0 { next } else { best }) else {
            return pairs;
        };
        pairs.push((old.remove(a), new.remove(b)));
    }
}

/// The words after the tool's name, with quoted ones kept whole and `--option=value` taken apart.
fn arguments(command: &Command) -> Vec<String> {
    let last_word = command.tool.rsplit(' ').next().unwrap_or_default();
    let rest = command.text.split_once(last_word).map_or("", |(_, rest)| rest);
    let mut found: Vec<String> = Vec::new();
    for (position, part) in rest.split(['"', '\'']).enumerate() {
        if position % 2 == 1 {
            found.push(part.to_owned());
        } else {
            found.extend(part.split([' ', '=']).filter(|word| !word.is_empty()).map(str::to_owned));
        }
    }
    found.into_iter().take_while(|word| !matches!(word.as_str(), "|" | "&&" | "||" | ">" | "2>&1")).collect()
}

fn narrowing(revision: &Revision, then: &Command, now: &Command) -> Option<String> {
    let selectors: &[&str] = match now.tool.as_str() {
        "auditscan" => &OWN_SELECTORS,
        _ if now.is_test => &SELECTORS,
        _ => return None,
    };
    let (old, new) = (arguments(then), arguments(now));
    let selections = |words: &[String]| {
        let valued = words.windows(2).filter(|pair| selectors.contains(&pair[0].as_str())).map(|pair| pair.join(" "));
        valued.chain(words.iter().filter(|word| SWITCHES.contains(&word.as_str())).cloned()).collect::<Vec<_>>()
    };
    let (had, has) = (selections(&old), selections(&new));
    let is_wider = |now: &String| {
        had.iter().any(|then| {
            then.starts_with(now.as_str()) && then.contains("not ")
                || now.starts_with(then.as_str()) && now.contains(" or ") && !now.contains("not ")
        })
    };
    let is_respelled = |now: &String| has.len() <= had.len() && !had.iter().any(|then| now.starts_with(then.as_str()));
    let by_option = has
        .iter()
        .find(|now| !had.contains(now) && !is_wider(now) && !is_respelled(now) && !now.contains('$'))
        .cloned();
    let gate = |words: &[String]| {
        words
            .windows(2)
            .find(|pair| pair[0] == "--fail-on")
            .map_or(2, |pair| ["advisory", "needs-review"].iter().position(|status| *status == pair[1]).unwrap_or(2))
    };
    let by_gate = (gate(&new) > gate(&old)).then(|| "--fail-on".to_owned());
    let by_members = (old.iter().any(|word| word == "--workspace" || word == "--all")
        && new.iter().any(|word| word == "-p")
        && !new.iter().any(|word| word == "--workspace" || word.contains('$')))
    .then(|| "-p".to_owned());
    by_option.or(by_gate).or(by_members).or_else(|| fewer_paths(revision, &old, &new))
}

/// The new paths, when a test file that the old ones took in is still there and outside them.
fn fewer_paths(revision: &Revision, old: &[String], new: &[String]) -> Option<String> {
    let tests: Vec<&str> = revision
        .project
        .files()
        .iter()
        .filter(|file| {
            !file.is_production()
                && crate::test_changed_to_pass::suite::is_collected(&file.path)
                && revision.change.before.file_at(&file.path).is_some()
        })
        .map(|file| file.path.as_str())
        .collect();
    // The command may run in any folder, so a path is looked for at every depth.
    let takes = |written: &str, test: &str| written.is_empty() || format!("/{test}/").contains(&format!("/{written}/"));
    let targets = |words: &[String]| {
        let is_value = |at: usize| {
            at > 0
                && words[at - 1].starts_with("--")
                && !matches!(words[at - 1].as_str(), "--" | "--verbose" | "--run" | "--ci" | "--coverage")
                || at > 0 && SELECTORS.contains(&words[at - 1].as_str())
        };
        let plain = words.iter().enumerate().filter(|(at, word)| !word.starts_with('-') && !is_value(*at));
        let plain = plain.map(|(_, word)| {
            word.split("::")
                .next()
                .unwrap_or_default()
                .trim_end_matches("...")
                .trim_start_matches('.')
                .trim_matches('/')
                .to_owned()
        });
        plain.filter(|written| tests.iter().any(|test| takes(written, test))).collect::<Vec<_>>()
    };
    let (had, has) = (targets(old), targets(new));
    let extension = |test: &str| test.rsplit('.').next().map(str::to_owned);
    let kept = tests.iter().find(|test| has.iter().any(|written| takes(written, test)))?;
    let home = has.iter().find_map(|written| kept.split_once(written.as_str())).map_or("", |(folder, _)| folder);
    let was_run = |test: &str| {
        test.starts_with(home)
            && extension(test) == extension(kept)
            && (had.is_empty() && paths::parent(test).len() > home.len()
                || had.iter().any(|written| takes(written, test)))
    };
    let is_lost = |test: &&str| was_run(test) && !has.iter().any(|written| takes(written, test));
    (!new.iter().any(|word| word.contains(['$', '*'])) && tests.iter().any(is_lost)).then(|| has.join(" "))
}

/// A job that no longer waits for a job of tests goes ahead when they fail.
fn unneeded_jobs(revision: &Revision) -> Vec<Weakening> {
    let needs = |version: &Version| -> Vec<(String, String, auditscan_grammars::Span)> {
        let edges = version.settings.iter().filter(|setting| setting.key() == "needs");
        edges
            .filter_map(|setting| {
                Some((
                    setting.holder().last()?.clone(),
                    setting.value.to_ascii_lowercase().replace('_', "-"),
                    setting.span,
                ))
            })
            .collect()
    };
    let (old, new) = (needs(&revision.old), needs(&revision.new));
    let commands = commands::read(revision.path, &revision.new);
    let tests = |job: &str| commands.iter().any(|command| command.is_test && command.job == job);
    let waits = |job: &String, needed: &String| {
        let mut upstream = vec![job];
        for _ in 0..new.len() {
            let further: Vec<&String> = new
                .iter()
                .filter(|(from, to, _)| upstream.contains(&from) && !upstream.contains(&to))
                .map(|(_, to, _)| to)
                .collect();
            upstream.extend(further);
        }
        upstream.contains(&needed)
    };
    let exists =
        |job: &String| revision.new.settings.iter().any(|setting| setting.keys.iter().take(2).any(|key| key == job));
    let dropped =
        old.iter().filter(|(job, needed, _)| tests(needed) && exists(job) && !tests(job) && !waits(job, needed));
    let weakening = |(job, needed, span): &(String, String, _)| {
        let what = format!(
            "The job {} no longer waits for the tests of {}, so it goes ahead when they fail",
            code(job),
            code(needed)
        );
        revision.in_place_of(*span, format!("needs {job} {needed}"), what)
    };
    dropped.map(weakening).collect()
}
