//! Step 3: the files that changed, against those that the plan and the log name.

use std::collections::BTreeSet;

use auditscan_engine::{code, paths};

use super::Work;
use super::places::{has_extension, is_documentation, means, mentioned};
use super::reach::Reach;
use crate::diff::{Edit, cancel, unformatted};
use crate::vapa::catalogue::{CHURN, NOISE, SCOPE};
use crate::vapa::history::is_bookkeeping;
use crate::vapa::read::headings::FILES_CHANGED;
use crate::vapa::review::{Review, Severity};

/// Fewer reformatted lines than this are what any edit brings along.
const CHURN_LINES: usize = 10;
/// What it takes to export a new module from its package.
const WIRING_LINES: usize = 3;

pub(super) fn check(work: &Work, review: &mut Review) {
    let touched = touched(work);
    if touched.is_empty() {
        let message = "The range changes nothing outside `.vapa/`.".to_owned();
        review.find(&SCOPE, Severity::P1, "empty", message).action("Commit the work, or give the right --diff.");
    }
    let reach = Reach::of(work);
    let mut noisy = BTreeSet::new();
    for path in &touched {
        match noise_in(path).filter(|_| !reach.planned.contains(&path.as_str()) && is_new(work, path)) {
            Some(noise) if noisy.insert(noise) => {
                let message = format!("{} is generated or local, and is committed.", code(noise));
                review.find(&NOISE, Severity::P1, noise, message).at(path, None);
            }
            Some(_) => {}
            None => judge(work, &reach, path, review),
        }
    }
    if reach.planned.is_empty() && work.folder.plan.exists() {
        review.ask(
            "files",
            "The plan names no file, so the changed files could not be compared with it. Do they all belong?",
        );
    }
    let deviations = work.deviations();
    for edit in work.edits() {
        let path = &edit.latest().path;
        if let Some((is_most, how)) = churn(edit) {
            let is_explained = deviations.says(|it| it.has_stem("format fmt prettier 格式"));
            let severity = if is_most && !is_explained { Severity::P1 } else { Severity::P2 };
            review.find(&CHURN, severity, path, format!("{} {how}.", code(path))).at(path, None);
        }
    }
    logged_files(work, &touched, review);
    uncommitted(work, review);
}

fn judge(work: &Work, reach: &Reach, path: &str, review: &mut Review) {
    let edit = work.edits().find(|edit| edit.latest().path == path);
    let names = [Some(path), edit.and_then(|edit| Some(&*edit.before.as_ref()?.path))];
    let closest = |list: &[&str]| {
        list.iter()
            .filter(|it| names.iter().flatten().any(|name| means(it, name)))
            .map(|it| if path.ends_with(*it) { usize::MAX } else { it.len() })
            .max()
    };
    let allowed = closest(&reach.planned).max(closest(&reach.decided));
    let (severity, fault) = match reach.non_goals.iter().find(|goal| closest(&mentioned(goal)) > allowed) {
        Some(goal) => (Severity::P0, format!("against the non-goal {}", code(goal))),
        None if allowed.is_some()
            || reach.planned.is_empty()
            || is_lock_file(path)
            || edit.is_some_and(|it| reach.implies(work, it)) =>
        {
            return review.in_scope.push(path.to_owned());
        }
        None if closest(&reach.deviations).is_some() => {
            (Severity::P2, "outside the plan; the log records it as a deviation".to_owned())
        }
        None => {
            let is_wiring = matches!(paths::stem(paths::file_name(path)), "__init__" | "index" | "mod" | "lib")
                && edit.is_some_and(|it| it.new_lines().len() <= WIRING_LINES);
            let is_minor = is_wiring
                || is_documentation(path)
                || path.ends_with("ignore")
                || edit.is_some_and(|it| !it.latest().is_production);
            (if is_minor { Severity::P2 } else { Severity::P1 }, "outside the plan".to_owned())
        }
    };
    let finding = review.find(&SCOPE, severity, path, format!("{} is changed {fault}.", code(path))).at(path, None);
    if severity == Severity::P0 {
        finding.action("Take it out of the change.");
    }
}

/// The log is a claim, and the diff is the fact.
fn logged_files(work: &Work, touched: &[String], review: &mut Review) {
    let log = &work.folder.log;
    for row in log.entries(FILES_CHANGED) {
        let claimed =
            mentioned(row.first_cell()).into_iter().next().filter(|it| it.contains(['/', '.']) && !is_bookkeeping(it));
        let claimed = claimed.filter(|path| row.text.trim_start_matches('`').starts_with(path));
        let is_real = |claim: &&str| {
            work.diff.change.touches(claim)
                || touched.iter().any(|path| means(claim, path))
                || work.folder.below(claim.trim_end_matches('/')).next().is_some()
        };
        if let Some(claim) = claimed.filter(|claim| !is_real(claim)) {
            let message = format!("The log says that {} was changed, but the diff does not touch it.", code(claim));
            review
                .find(&SCOPE, Severity::P1, claim, message)
                .at(&log.path, row.line)
                .action("Commit that work, or correct the log.");
        }
    }
}

fn uncommitted(work: &Work, review: &mut Review) {
    let [edited, untracked] = if work.ends_in_work_tree { Default::default() } else { work.history.uncommitted() };
    let is_source = |path: &String| auditscan_grammars::Language::of_path(path).is_some() && noise_in(path).is_none();
    for path in edited.into_iter().chain(untracked.into_iter().filter(is_source)).filter(|path| !is_bookkeeping(path)) {
        let message =
            format!("{} has changes that are not committed, so the verdict would not cover them.", code(&path));
        review
            .find(&SCOPE, Severity::P1, &format!("uncommitted {path}"), message)
            .at(&path, None)
            .action("Commit or discard them.");
    }
}

/// Every changed path, also in the build folders that the engine does not read.
fn touched(work: &Work) -> Vec<String> {
    let change = work.diff.change;
    let mut paths: Vec<String> = work.edits().map(|edit| edit.latest().path.clone()).collect();
    let all = change.base.iter().flat_map(|base| work.history.code_between(base, &work.history.head));
    paths.extend(all.filter(|path| !change.touches(path)));
    paths
}

fn is_new(work: &Work, path: &str) -> bool {
    work.diff
        .change
        .base
        .as_ref()
        .is_none_or(|base| work.history.git.run(&["cat-file", "-e", &format!("{base}:./{path}")]).is_err())
}

fn is_lock_file(path: &str) -> bool {
    has_extension(path, "lock lockb sum") || path.ends_with("-lock.json") || path.ends_with("-lock.yaml")
}

/// The folder or file that makes a path noise.
fn noise_in(path: &str) -> Option<&str> {
    const ANYWHERE: &str =
        "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .venv .next .idea htmlcov dist";
    const AT_THE_TOP: [&str; 5] = ["build", "target", "coverage", "out", "venv"];
    let is_output =
        |folder: &&str| AT_THE_TOP.contains(folder) || ANYWHERE.split(' ').any(|it| it == paths::file_name(folder));
    let name = paths::file_name(path);
    let is_stray = has_extension(name, "pyc class o log tmp bak orig rej swp tsbuildinfo")
        || [".DS_Store", "Thumbs.db", ".coverage", ".min.js", ".js.map"].iter().any(|end| name.ends_with(end));
    paths::ancestors(path).filter(is_output).last().or(is_stray.then_some(path))
}

/// Whether formatting is most of what changed in the file, and the words for it.
fn churn(edit: &Edit) -> Option<(bool, String)> {
    let (before, after) = (&edit.before.as_ref()?.text, &edit.after.as_ref()?.text);
    if before != after && unformatted(before) == unformatted(after) {
        return Some((true, "changes only in its formatting".to_owned()));
    }
    // Indentation is left out: to wrap code in a block changes it for a reason.
    let [mut old, mut new] = [before, after].map(|text| text.split('\n').map(str::trim_start).collect::<Vec<_>>());
    cancel(&mut old, &mut new, |line| *line);
    let changed = new.len();
    cancel(&mut old, &mut new, |line| unformatted(line));
    let reformatted = changed - new.len();
    (reformatted >= CHURN_LINES)
        .then(|| (reformatted > new.len(), format!("has {reformatted} lines that change only in their formatting")))
}
