//! Decides between a full audit, an incremental one and none.

use std::collections::BTreeSet;

use auditscan_engine::git::Git;

use super::layout;
use super::record::{Earlier, State};
use super::study::Study;

/// With more than this percentage of the modules affected, the audit is a full one.
const MOST_AFFECTED_PERCENT: usize = 30;

pub(super) enum Plan<'a> {
    Full,
    Incremental { since: String, modules: BTreeSet<&'a str> },
    NoOp,
}

/// The plan, and what to tell the user about it.
pub(super) fn decide<'a>(
    study: &Study<'a>,
    now: &State,
    earlier: Option<&Earlier>,
    git: Option<&Git>,
) -> (Plan<'a>, Option<String>) {
    let full = |reason: String| (Plan::Full, Some(format!("{reason} Running full audit.")));
    let Some((earlier, commit)) = earlier.and_then(|earlier| Some((earlier, earlier.commit.as_ref()?))) else {
        return (Plan::Full, None);
    };
    let (date, commit) = (auditscan_engine::printable(&earlier.name), auditscan_engine::printable(commit));
    let Some(mapping) = &earlier.mapping else {
        return full(format!("Previous audit at {date} is incomplete (no mapping)."));
    };
    if git.and_then(|git| git.resolve(&commit)).is_none() {
        return full(format!("Could not compute diff from {commit}."));
    }
    let Some(before) = &earlier.state else {
        return full(format!("Previous audit at {date} was not written by this version of auditscan."));
    };
    let changed: BTreeSet<&String> = before
        .files
        .keys()
        .chain(now.files.keys())
        .filter(|path| before.files.get(*path) != now.files.get(*path))
        .collect();
    if changed.iter().any(|path| path.ends_with("/spec.md") && !now.files.contains_key(*path)) {
        return full("Base spec files deleted/renamed since last audit.".to_owned());
    }
    if before.settings != now.settings {
        return full("The audit config or the answers changed since last audit.".to_owned());
    }
    if changed.is_empty() {
        let notice = format!(
            "No spec-relevant changes since last audit ({commit}, {date}). Run `auditscan spec --full` to re-audit everything."
        );
        return (Plan::NoOp, Some(notice));
    }
    let all: BTreeSet<&str> = (0..study.index.files.len()).map(|file| study.module(study.path(file))).collect();
    let modules: BTreeSet<&str> = all.intersection(&affected(study, &changed, mapping, before)).copied().collect();
    if modules.len() * 100 > all.len() * MOST_AFFECTED_PERCENT {
        return full(format!(
            "Significant changes detected ({}% of modules affected).",
            modules.len() * 100 / all.len()
        ));
    }
    let listed = auditscan_engine::printable(&modules.iter().copied().collect::<Vec<_>>().join(", "));
    let notice = format!(
        "Incremental audit: {} files changed since {commit} ({date})\nAffected modules: {}\nUnaffected modules: {} (skipped)",
        changed.len(),
        if listed.is_empty() { "none" } else { &listed },
        all.len() - modules.len()
    );
    (Plan::Incremental { since: commit, modules }, Some(notice))
}

/// The modules of the changed files, and of every file that shares a requirement with one, then or now.
fn affected<'a>(
    study: &Study<'a>,
    changed: &BTreeSet<&String>,
    mapping: &serde_json::Value,
    before: &State,
) -> BTreeSet<&'a str> {
    let is_changed = |path: &str| changed.contains(&path.to_owned());
    let mut files: Vec<&str> =
        changed.iter().map(|path| path.as_str()).filter(|path| !path.ends_with("/spec.md")).collect();
    let mut modules = BTreeSet::new();
    for (promise, links) in study.promises.iter().zip(&study.links) {
        let then = mapping["spec_to_code"][&promise.spec.path][&promise.requirement.name]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|path| path.as_str());
        let linked: Vec<&str> =
            links.iter().filter(|link| link.is_likely).map(|link| study.path(link.file)).chain(then).collect();
        if is_changed(&promise.spec.path) || linked.iter().any(|path| is_changed(path)) {
            files.extend(linked);
        }
        if !before.files.contains_key(&promise.spec.path) {
            let named = layout::modules_of_spec(study.settings, promise.spec);
            modules.extend(
                study
                    .settings
                    .modules
                    .iter()
                    .filter(|module| named.contains(&module.name))
                    .map(|module| module.name.as_str()),
            );
        }
    }
    // The files of a requirement that has since been removed.
    let of_changed_specs = changed
        .iter()
        .filter_map(|path| mapping["spec_to_code"][path.as_str()].as_object())
        .flat_map(|sections| sections.values());
    files.extend(of_changed_specs.filter_map(|paths| paths.as_array()).flatten().filter_map(|path| path.as_str()));
    modules.extend(files.into_iter().map(|path| study.module(path)));
    modules
}
