//! Arguments that make a command run fewer tests than it did.

use std::collections::BTreeSet;

use auditscan_engine::paths;

use super::Revision;
use super::commands::Command;
use super::selection::is_test_file;
use crate::test_changed_to_pass::suite::tokens::identifiers;

/// Options that leave tests out, each followed by what it selects.
const SELECTORS: [&str; 24] = [
    "-E",
    "--filterset",
    "--filter-expr",
    "--exclude-pattern",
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

/// Long options that take no value, so that a path may follow them.
const FLAGS: [&str; 5] = ["--", "--verbose", "--run", "--ci", "--coverage"];

/// The words after the tool's name, with quoted ones kept whole and `--option=value` taken apart.
fn arguments(command: &Command) -> Vec<String> {
    let last_word = command.tool.rsplit(' ').next().unwrap_or_default();
    let rest = command.text.split_once(last_word).map_or("", |(_, rest)| rest);
    let mut found: Vec<String> = Vec::new();
    for (position, part) in rest.replace("\\\"", "\"").split(['"', '\'']).enumerate() {
        if position % 2 == 1 {
            found.push(part.to_owned());
        } else {
            found.extend(part.split([' ', '=']).filter(|word| !word.is_empty()).map(str::to_owned));
        }
    }
    found.into_iter().take_while(|word| !matches!(word.as_str(), "|" | "&&" | "||" | ">" | "2>&1")).collect()
}

/// The arguments by which a command now checks less.
pub(super) fn narrowing(revision: &Revision, then: &Command, now: &Command) -> Option<String> {
    let (old, new) = (arguments(then), arguments(now));
    match now.tool.as_str() {
        "auditscan" => new_selector(&OWN_SELECTORS, &old, &new).or_else(|| higher_threshold(&old, &new)),
        _ if now.is_test => new_selector(&SELECTORS, &old, &new)
            .or_else(|| fewer_crates(&old, &new))
            .or_else(|| fewer_paths(revision, &old, &new)),
        _ => more_lenient(&old, &new),
    }
}

/// A linter or an audit of dependencies lets pass what it stopped before.
fn more_lenient(old: &[String], new: &[String]) -> Option<String> {
    const LEVELS: [&str; 5] = ["info", "low", "moderate", "high", "critical"];
    let value = |words: &[String], option| words.windows(2).find(|pair| pair[0] == option).map(|pair| pair[1].clone());
    let allowed = |words| value(words, "--max-warnings").map_or(Some(u32::MAX), |count| count.parse().ok());
    let level =
        |words| value(words, "--audit-level").map_or(Some(1), |given| LEVELS.iter().position(|it| *it == given));
    let denies = |words: &[String]| words.join("").replace("--deny", "-D").contains("-Dwarnings");
    if denies(old) && !denies(new) {
        Some("no -D warnings".to_owned())
    } else if allowed(new)? > allowed(old)? {
        Some(
            value(new, "--max-warnings")
                .map_or("no --max-warnings".to_owned(), |count| format!("--max-warnings {count}")),
        )
    } else {
        (level(new)? > level(old)?).then(|| format!("--audit-level {}", LEVELS[level(new).unwrap_or_default()]))
    }
}

/// Whether a filter that leaves tests out names all that it did, and more.
fn leaves_out_more(then: &str, now: &str) -> bool {
    let names = |filter: &str| identifiers(filter).map(str::to_owned).collect::<BTreeSet<_>>();
    let (had, has) = (names(then), names(now));
    (had.contains("not") || had.contains("skip")) && has.len() > had.len() && has.is_superset(&had)
}

fn new_selector(selectors: &[&str], old: &[String], new: &[String]) -> Option<String> {
    let selections = |words: &[String]| {
        let valued = words.windows(2).filter(|pair| selectors.contains(&pair[0].as_str())).map(|pair| pair.join(" "));
        valued.chain(words.iter().filter(|word| SWITCHES.contains(&word.as_str())).cloned()).collect::<Vec<_>>()
    };
    let (had, has) = (selections(old), selections(new));
    let is_narrower = |now: &&String| match had.iter().find_map(|then| now.strip_prefix(then.as_str())) {
        Some(more) => {
            !more.is_empty()
                && (now.contains("not ") || now.contains("gnore") || now.contains("skip") || more.starts_with(" and "))
        }
        // With as many selectors as before, a different one may only be a new spelling.
        None => (has.len() > had.len() || had.iter().any(|then| leaves_out_more(then, now))) && !now.contains('$'),
    };
    // Browser tests have a runner of their own.
    let is_of_other_runner = |now: &&String| {
        now.starts_with("--exclude") && now.contains("e2e") || now.contains("playwright") || now.contains("cypress")
    };
    has.iter().filter(|now| !had.contains(now) && !is_of_other_runner(now)).find(is_narrower).cloned()
}

fn higher_threshold(old: &[String], new: &[String]) -> Option<String> {
    const STATUSES: [&str; 3] = ["advisory", "needs-review", "violation"];
    let threshold = |words: &[String]| {
        let given = words.windows(2).find(|pair| pair[0] == "--fail-on").map_or("violation", |pair| &pair[1]);
        STATUSES.iter().position(|status| *status == given)
    };
    let now = threshold(new)?;
    (now > threshold(old)?).then(|| format!("--fail-on {}", STATUSES[now]))
}

fn fewer_crates(old: &[String], new: &[String]) -> Option<String> {
    let takes_all = |words: &[String]| words.iter().any(|word| matches!(word.as_str(), "--workspace" | "--all"));
    let chosen =
        new.windows(2).find(|pair| matches!(pair[0].as_str(), "-p" | "--package") && !pair[1].contains('$'))?;
    (takes_all(old) && !takes_all(new)).then(|| chosen.join(" "))
}

/// The command may run in any folder, so a path is looked for at every depth.
fn takes(target: &str, test: &str) -> bool {
    target.is_empty() || format!("/{test}/").contains(&format!("/{target}/"))
}

/// The arguments that name test files or their folders.
fn targets<'w>(words: &'w [String], tests: &[&str]) -> Vec<&'w str> {
    let takes_value =
        |option: &str| option.starts_with("--") && !FLAGS.contains(&option) || SELECTORS.contains(&option);
    let previous = std::iter::once("").chain(words.iter().map(String::as_str));
    let plain = words.iter().zip(previous).filter(|(word, previous)| !word.starts_with('-') && !takes_value(previous));
    let files = plain.filter_map(|(word, _)| word.split("::").next());
    let paths = files.map(|path| path.trim_end_matches("...").trim_start_matches('.').trim_matches('/'));
    paths.filter(|target| tests.iter().any(|test| takes(target, test))).collect()
}

/// The new paths, when a test file that the old ones took in is still there and outside them.
fn fewer_paths(revision: &Revision, old: &[String], new: &[String]) -> Option<String> {
    let files = revision.project.files().iter().filter(|file| is_test_file(file));
    let tests: Vec<&str> =
        files.map(|file| file.path.as_str()).filter(|path| revision.change.before.file_at(path).is_some()).collect();
    let (had, has) = (targets(old, &tests), targets(new, &tests));
    let named_missing_files = had.is_empty() && old.iter().any(|word| word.contains('/') && !word.starts_with('-'));
    if named_missing_files || new.iter().any(|word| word.contains(['$', '*'])) {
        return None;
    }
    let is_taken = |targets: &[&str], test: &str| targets.iter().any(|target| takes(target, test));
    let kept = tests.iter().find(|test| is_taken(&has, test))?;
    let home = has.iter().find_map(|target| kept.split_once(target)).map_or("", |(folder, _)| folder);
    let is_peer = |test: &str| test.starts_with(home) && test.rsplit('.').next() == kept.rsplit('.').next();
    let was_run = |test: &str| is_taken(&had, test) || had.is_empty() && paths::parent(test).len() > home.len();
    tests.iter().any(|test| is_peer(test) && was_run(test) && !is_taken(&has, test)).then(|| has.join(" "))
}
