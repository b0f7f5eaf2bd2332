//! Settings that leave existing tests out of a run, or existing product files out of coverage.

use std::sync::LazyLock;

use auditscan_engine::facts::SymbolKind;
use auditscan_engine::paths::{self, Pattern};
use auditscan_engine::{SourceFile, code};
use auditscan_grammars::Family;
use regex::{Captures, Regex};

use super::settings::Setting;
use super::{Revision, Version, commands};
use crate::test_changed_to_pass::suite::is_collected;
use crate::test_changed_to_pass::weakening::{Form, Weakening};

static GROUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[?+@]?\(([^)]*)\)").expect("the pattern is valid"));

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
struct Entry<'v> {
    setting: &'v Setting,
    globs: Vec<Pattern>,
    expression: Option<Regex>,
}

impl<'v> Entry<'v> {
    fn new(setting: &'v Setting, written: &str) -> Self {
        let plain = written.trim_start_matches('!').replace("<rootDir>", "").replace("\\\\", "\\");
        let plain = plain.trim_start_matches("./").trim_matches('/');
        // `?(x)` is optional, and `@(a|b)` or `+(a|b)` a choice.
        let as_glob = |group: &Captures| {
            if group[0].starts_with('?') { "*".to_owned() } else { format!("{{{}}}", group[1].replace('|', ",")) }
        };
        let glob = GROUP.replace_all(plain, as_glob).into_owned();
        let at_any_depth = format!("**/{}", glob.trim_start_matches("*/"));
        let is_expression = plain.contains(['\\', '$']) || plain.contains(".*") && !plain.contains("**");
        Self {
            setting,
            globs: [glob, at_any_depth].into_iter().filter_map(|form| Pattern::try_from(form).ok()).collect(),
            expression: Regex::new(plain).ok().filter(|_| is_expression),
        }
    }

    fn matches(&self, path: &str) -> bool {
        paths::any_matches(&self.globs, path)
            || self.expression.as_ref().is_some_and(|expression| expression.is_match(path))
    }
}

/// What one version of a file takes into a set, and leaves out of it.
struct Selection<'v> {
    included: Vec<Entry<'v>>,
    excluded: Vec<Entry<'v>>,
}

impl<'v> Selection<'v> {
    fn of(path: &str, version: &'v Version, set: Set) -> Self {
        let mut selection = Self { included: Vec::new(), excluded: Vec::new() };
        for setting in &version.settings {
            let Some((_, leaves_out)) = role(path, setting).filter(|(chosen, _)| *chosen == set) else { continue };
            let separators: &[char] = if setting.value.contains('{') { &[] } else { &[' ', ','] };
            let entries = setting
                .value
                .split(separators)
                .filter(|entry| !entry.is_empty())
                .map(|entry| Entry::new(setting, entry));
            if leaves_out { &mut selection.excluded } else { &mut selection.included }.extend(entries);
        }
        selection
    }

    fn includes(&self, path: &str) -> bool {
        self.included.iter().any(|entry| entry.matches(path))
    }

    /// The setting that leaves a file out, if one does.
    fn leaves_out(&self, path: &str) -> Option<&'v Setting> {
        let excluded = self.excluded.iter().find(|entry| entry.matches(path));
        excluded.or(self.included.first().filter(|_| !self.includes(path))).map(|entry| entry.setting)
    }
}

pub(super) fn narrowed(revision: &Revision, all: &[Revision]) -> Vec<Weakening> {
    let name = paths::file_name(revision.path);
    // The first settings of a tool, or of its coverage, take nothing away.
    let had_runner = !revision.old.text.is_empty() || name == "conftest.py";
    let had_coverage = had_runner
        && [name, &revision.old.text]
            .iter()
            .any(|text| ["cov", "nyc", "c8", "tarpaulin"].iter().any(|mark| text.to_ascii_lowercase().contains(mark)));
    let sets = [(Set::Tests, had_runner), (Set::Coverage, had_coverage)];
    sets.into_iter().filter(|(_, existed)| *existed).flat_map(|(set, _)| left_out(revision, all, set)).collect()
}

/// The language whose files a tool's settings select.
fn family_of(path: &str) -> Family {
    let name = paths::file_name(path);
    match name.rsplit('.').next() {
        _ if name.contains("tarpaulin") => Family::Rust,
        _ if name.contains("testcoverage") => Family::Go,
        Some("py" | "toml" | "ini" | "cfg" | "coveragerc") => Family::Python,
        _ => Family::Script,
    }
}

fn left_out(revision: &Revision, all: &[Revision], set: Set) -> Vec<Weakening> {
    let (then, now) =
        (Selection::of(revision.path, &revision.old, set), Selection::of(revision.path, &revision.new, set));
    let root = revision
        .new
        .settings
        .iter()
        .find(|setting| matches!(setting.keys.as_slice(), [key] if key == "rootdir" || key == "root"));
    let levels_up = root.map_or(0, |root| root.value.matches("..").count());
    let folder = paths::child((0..=levels_up).fold(revision.path, |path, _| paths::parent(path)), "");
    let is_selectable =
        |file: &&SourceFile| file.family == Some(family_of(revision.path)) || revision.path.contains("codecov");
    let mut found = Vec::new();
    let mut reported = Vec::new();
    for file in revision
        .project
        .files()
        .iter()
        .filter(is_selectable)
        .filter(|file| revision.change.before.file_at(&file.path).is_some())
    {
        let Some(path) = file.path.strip_prefix(&folder) else { continue };
        let Some(setting) =
            now.leaves_out(path).filter(|setting| then.leaves_out(path).is_none() && !reported.contains(&setting.span))
        else {
            continue;
        };
        // A first list of what to take in mostly names the sources, and leaves out stray scripts.
        let is_first_list = then.included.is_empty() && !now.included.is_empty() && !now.includes(path);
        let effect = match set {
            Set::Tests
                if is_test_file(file)
                    && !is_run_elsewhere(&file.path, revision, all)
                    && (!is_first_list || path.contains('/')) =>
            {
                "its tests no longer run"
            }
            Set::Coverage if is_logic(file) && !is_first_list => "it no longer counts against the coverage floor",
            _ => continue,
        };
        reported.push(setting.span);
        let what =
            format!("{} with {} now leaves out {}, so {effect}", code(setting.key()), code(&setting.value), code(path));
        let mut weakening = revision.at(Form::Gate, setting.span, format!("left out {}", setting.value), what);
        weakening.topic += &format!(" {}", paths::stem(path));
        found.push(weakening);
    }
    found
}

pub(super) fn is_test_file(file: &SourceFile) -> bool {
    let mentions = &file.facts().test_mentions;
    let declares_tests = match file.family {
        Some(Family::Script) => mentions.contains("it") || mentions.contains("test"),
        _ => !mentions.is_empty(),
    };
    !file.is_production() && is_collected(&file.path) && declares_tests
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
        && file.facts().symbols.iter().any(|symbol| symbol.kind == SymbolKind::Function)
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
