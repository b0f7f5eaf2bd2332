//! Settings that leave existing tests out of a run, or existing product files out of coverage.

use auditscan_engine::paths::{self, Pattern};
use auditscan_engine::{SourceFile, code};
use regex::Regex;

use super::settings::Setting;
use super::{Revision, Version, commands};
use crate::test_changed_to_pass::suite::is_collected;
use crate::test_changed_to_pass::weakening::{Form, Weakening};

#[derive(Clone, Copy, PartialEq)]
enum Set {
    Tests,
    Coverage,
}

/// The set that a setting selects from, and whether it leaves files out.
fn role(path: &str, setting: &Setting) -> Option<(Set, bool)> {
    let context = format!("{} {}", paths::file_name(path), setting.holder().join(" "));
    let has = |words: &[&str]| words.iter().any(|word| context.contains(word));
    let by_context = if has(&["cov", "nyc", "c8", "tarpaulin"]) {
        Some(Set::Coverage)
    } else {
        has(&["test", "mocha", "jest"]).then_some(Set::Tests)
    };
    Some(match setting.key() {
        _ if commands::is_pipeline(path) || has(&["deps", "ruff", "mypy", "typecheck", "watch"]) => return None,
        "coveragepathignorepatterns" => (Set::Coverage, true),
        "collectcoveragefrom" => (Set::Coverage, setting.value.starts_with('!')),
        "testpathignorepatterns" | "testignore" | "norecursedirs" | "collect-ignore" | "collect-ignore-glob" => {
            (Set::Tests, true)
        }
        "testpaths" | "testmatch" | "testdir" | "roots" => (Set::Tests, setting.value.starts_with('!')),
        "omit" | "exclude" | "exclude-files" | "ignore" => (by_context?, true),
        "include" | "spec" => (by_context?, setting.value.starts_with('!')),
        _ => return None,
    })
}

/// A path, glob or regular expression, as these tools variously take them, relative to the folder of its file.
pub(super) fn matcher(written: &str) -> impl Fn(&str) -> bool + use<> {
    let plain = written.trim_start_matches('!').replace("<rootDir>", "").replace("\\\\", "\\");
    let plain = plain.trim_start_matches("./").trim_matches('/').to_owned();
    let alternatives = Regex::new(r"[?+@]?\(([^)]*)\)").map(|group| {
        group
            .replace_all(&plain, |parts: &regex::Captures| {
                format!("{{{}{}}}", parts[1].replace('|', ","), if parts[0].starts_with('?') { ",\0" } else { "" })
            })
            .into_owned()
    });
    let glob = alternatives.unwrap_or_else(|_| plain.clone());
    let forms = [
        glob.replace("{*.,\0}", "").replace("{x,\0}", "*").replace(",\0", ""),
        format!("**/{}", glob.trim_start_matches("*/")),
    ];
    let globs: Vec<Pattern> = forms.into_iter().filter_map(|form| Pattern::try_from(form).ok()).collect();
    let expression = Regex::new(&plain)
        .ok()
        .filter(|_| plain.contains(['\\', '$']) || plain.contains(".*") && !plain.contains("**"));
    move |path| {
        paths::any_matches(&globs, path) || expression.as_ref().is_some_and(|expression| expression.is_match(path))
    }
}

fn selects<'v>(
    path: &'v str,
    version: &'v Version,
    wanted: (Set, bool),
) -> impl Iterator<Item = (&'v Setting, Box<dyn Fn(&str) -> bool>)> {
    let chosen = version.settings.iter().filter(move |setting| role(path, setting) == Some(wanted));
    chosen.flat_map(|setting| {
        let entries = setting
            .value
            .split([' ', ','])
            .filter(|_| !setting.value.contains('{'))
            .chain([setting.value.as_str()])
            .filter(|entry| !entry.is_empty());
        entries.map(move |entry| (setting, Box::new(matcher(entry)) as Box<dyn Fn(&str) -> bool>))
    })
}

pub(super) fn narrowed(revision: &Revision, all: &[Revision]) -> Vec<Weakening> {
    let mut found = Vec::new();
    let folder = paths::child(paths::parent(revision.path), "");
    for set in [Set::Tests, Set::Coverage] {
        let list = |version, leaves_out| selects(revision.path, version, (set, leaves_out)).collect::<Vec<_>>();
        let (was_in, was_out, is_in, is_out) = (
            list(&revision.old, false),
            list(&revision.old, true),
            list(&revision.new, false),
            list(&revision.new, true),
        );
        let is_new_tool = revision.old.text.is_empty() && paths::file_name(revision.path) != "conftest.py";
        let is_new_measure = set == Set::Coverage
            && !revision.old.text.to_ascii_lowercase().contains("cov")
            && !revision.path.contains("cov")
            && !revision.path.contains("rc");
        if is_in.is_empty() && is_out.is_empty() || is_new_tool || is_new_measure {
            continue;
        }
        let belongs = |file: &&SourceFile| match set {
            Set::Tests => {
                !file.is_production()
                    && is_collected(&file.path)
                    && !file.facts().test_mentions.is_empty()
                    && !is_run_elsewhere(&file.path, revision, all)
            }
            Set::Coverage => is_logic(file),
        };
        let is_python = !revision.path.ends_with(['s', 'n']) || revision.path.ends_with(".py");
        let files = revision
            .project
            .files()
            .iter()
            .filter(belongs)
            .filter(|file| revision.change.before.file_at(&file.path).is_some());
        let mut reported: Vec<&Setting> = Vec::new();
        for path in files
            .filter(|file| is_python || !file.path.ends_with(".py"))
            .filter_map(|file| file.path.strip_prefix(&folder))
        {
            let takes = |list: &[(&Setting, Box<dyn Fn(&str) -> bool>)]| list.iter().any(|(_, matches)| matches(path));
            let was_selected =
                (was_in.is_empty() && !takes(&is_in) && set == Set::Tests && is_same_language(path, &is_in)
                    || takes(&was_in)
                    || was_in.is_empty() && (is_in.is_empty() || takes(&is_in)))
                    && !takes(&was_out);
            let excluded = is_out.iter().find(|(_, matches)| matches(path));
            let cause = excluded.or(is_in.first().filter(|_| !takes(&is_in))).map(|(setting, _)| *setting);
            let Some(setting) =
                cause.filter(|cause| was_selected && !reported.iter().any(|known| known.span == cause.span))
            else {
                continue;
            };
            reported.push(setting);
            let effect = if set == Set::Tests {
                "so its tests no longer run"
            } else {
                "so it no longer counts against the coverage floor"
            };
            let what = format!(
                "{} with {} now leaves out {}, {effect}",
                code(setting.key()),
                code(&setting.value),
                code(path)
            );
            let mut weakening = revision.at(Form::Gate, setting.span, format!("left out {}", setting.value), what);
            weakening.topic += &format!(" {}", paths::stem(path));
            found.push(weakening);
        }
    }
    found
}

/// A first list of test paths leaves out only files of the language that it selects.
fn is_same_language(path: &str, selected: &[(&Setting, Box<dyn Fn(&str) -> bool>)]) -> bool {
    selected.first().is_some_and(|(setting, _)| {
        (setting.key() == "testpaths") == path.ends_with(".py") && !path.ends_with(".rs") && !path.ends_with(".go")
    }) && path.contains('/')
}

/// Entry points, declarations and tools' own settings are left out of coverage as a matter of course.
fn is_logic(file: &SourceFile) -> bool {
    let is_wiring =
        matches!(paths::stem(&file.path), "main" | "__main__" | "index" | "__init__" | "setup" | "manage" | "types");
    let is_tooling = [".config.", ".d.ts", "migrations/", "alembic/", "scripts/", "benchmarks/", "docs/", "generated"]
        .iter()
        .any(|part| file.path.contains(part));
    file.is_production()
        && !is_wiring
        && !is_tooling
        && file.facts().symbols.iter().any(|symbol| symbol.kind == auditscan_engine::facts::SymbolKind::Function)
}

/// Tests of another runner, or that the change hands to a run of their own, are not lost.
fn is_run_elsewhere(path: &str, revision: &Revision, all: &[Revision]) -> bool {
    let is_browser_test = || {
        revision.project.text(path).is_some_and(|text| {
            text.contains("@playwright/test") != revision.path.contains("playwright") || path.contains("cypress")
        })
    };
    let folder = paths::file_name(paths::parent(path));
    let takes_over = |other: &Revision| {
        other.path != revision.path
            && !matches!(folder, "" | "tests" | "test" | "src" | "__tests__")
            && other.added().any(|setting| {
                setting.value.contains(folder) && role(other.path, setting).is_none_or(|(_, leaves_out)| !leaves_out)
            })
    };
    all.iter().any(takes_over) || !path.ends_with(".py") && is_browser_test()
}
