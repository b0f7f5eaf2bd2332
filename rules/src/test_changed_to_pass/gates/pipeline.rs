//! Commands whose failure no longer counts, that run fewer tests, or that are gone.

use std::collections::BTreeSet;

use auditscan_engine::code;

use auditscan_grammars::Span;

use super::arguments::narrowing;
use super::commands::{self, Command, PYTEST_OPTIONS};
use super::settings::lines;
use super::{Revision, Version};
use crate::test_changed_to_pass::pairing::likeness;
use crate::test_changed_to_pass::weakening::{Form, Weakening};

pub(super) fn loosened(revision: &Revision, all: &[Revision]) -> Vec<Weakening> {
    let (mut old, mut new) =
        (commands::read(revision.path, &revision.old), commands::read(revision.path, &revision.new));
    let gained: Vec<Command> = all.iter().flat_map(gained_commands).collect();
    let still_run: Vec<String> = new.iter().filter(|now| now.mask.is_none()).map(|now| now.text.clone()).collect();
    let has_tests = new.iter().any(|now| now.is_test);
    let had_options = revision.old.text.is_empty() || old.iter().any(|then| then.job == PYTEST_OPTIONS);
    if !had_options && new.iter().any(|now| now.job == PYTEST_OPTIONS) {
        old.push(Command::pytest_options("", Span::default()));
    }
    let pairs = pair(&mut old, &mut new);
    // What one run leaves out, a run that the change adds may take up.
    let is_split = |now: &Command| all.iter().flat_map(added_commands).any(|added| added.tool == now.tool);
    let mut found = Vec::new();
    for (then, now) in pairs.iter().filter(|(then, _)| then.mask.is_none()) {
        let key = |kind: &str| format!("{kind} {} {}", then.job, then.tool);
        if let Some(mask) = now.mask {
            let line = lines(&revision.new.text).find(|(line, _)| line.end >= mask.end).map_or("", |(_, line)| line);
            let what =
                format!("A failure of {} no longer fails the build, because of {}", code(&then.tool), code(line));
            found.push(revision.at(Form::Gate, mask, key("masked"), what));
        } else if let Some(narrower) =
            narrowing(revision, then, now).filter(|_| !is_split(now) && !still_run.contains(&then.text))
        {
            let what = format!("{} now checks less than it did, because of {}", code(&then.tool), code(&narrower));
            found.push(revision.at(Form::Gate, now.span, key("narrowed"), what));
        }
    }
    for then in
        old.iter().filter(|then| then.mask.is_none() && then.job != PYTEST_OPTIONS && !still_run.contains(&then.text))
    {
        let holds_it =
            |line: &str| line.trim_start().starts_with('#') && repeats(line, then) && !revision.old.text.contains(line);
        let is_commented = lines(&revision.new.text).any(|(_, line)| holds_it(line))
            && gained.iter().all(|other| other.tool != then.tool);
        let is_last = (then.is_test && !has_tests || then.tool == "auditscan")
            && gained.iter().all(|other| other.is_test != then.is_test);
        let form = if is_commented || is_last && is_missed(revision, then) {
            Form::Gate
        } else if gained.iter().all(|other| other.is_test != then.is_test) && is_run_nowhere(revision, then) {
            Form::DroppedStep
        } else {
            continue;
        };
        let what = format!("{} is no longer run, so it cannot fail the build", code(&then.text));
        found.push(Weakening {
            form,
            ..revision.in_place_of(then.span, format!("dropped {} {}", then.job, then.tool), what)
        });
    }
    found.extend(unneeded_jobs(revision));
    found
}

/// Whether a comment is the command, or its first line, give or take one edited word.
fn repeats(comment: &str, command: &Command) -> bool {
    const FEWEST_WORDS: usize = 3;
    let Some(start) = comment.find(command.text.split(' ').next().unwrap_or_default()) else { return false };
    let written = comment[start..].trim_end_matches('\\').split_whitespace();
    let (same, other): (Vec<&str>, Vec<&str>) =
        written.partition(|word| command.text.split(' ').any(|own| own == *word));
    comment.contains(&command.text) || same.len() >= FEWEST_WORDS && other.len() <= 1
}

fn is_run_nowhere(revision: &Revision, command: &Command) -> bool {
    let pipelines = revision.project.paths().filter(|path| commands::is_pipeline(path));
    let wanted = if command.is_test { &command.text } else { &command.tool };
    commands::is_pipeline(revision.path)
        && !pipelines.filter_map(|path| revision.project.text(path)).any(|text| text.contains(wanted))
}

/// The commands of a file that are no edit of an earlier one.
fn added_commands(file: &Revision) -> Vec<Command> {
    let mut later = commands::read(file.path, &file.new);
    pair(&mut commands::read(file.path, &file.old), &mut later);
    later.retain(|added| added.mask.is_none() && added.job != PYTEST_OPTIONS);
    later
}

/// The commands of a file that it did not have in just that form.
fn gained_commands(file: &Revision) -> Vec<Command> {
    let earlier = commands::read(file.path, &file.old);
    let mut later = commands::read(file.path, &file.new);
    later.retain(|now| now.mask.is_none() && earlier.iter().all(|then| then.text != now.text));
    later
}

/// Whether nothing else takes the place of a command that is gone. A script that is deleted may simply be unused.
fn is_missed(revision: &Revision, command: &Command) -> bool {
    if !commands::is_pipeline(revision.path) {
        return !revision.new.text.is_empty() && !commands::is_script(revision.path);
    }
    let others = revision.project.paths().filter(|path| commands::is_pipeline(path) && *path != revision.path);
    let takes_over = |text: String| text.contains(&command.tool) || command.is_test && commands::runs_tests(&text);
    !others.filter_map(|path| revision.project.text(path)).any(takes_over)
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

/// A job that no longer waits for a job of tests goes ahead when they fail.
fn unneeded_jobs(revision: &Revision) -> Vec<Weakening> {
    let needs = |version: &Version| -> Vec<(String, String, Span)> {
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
