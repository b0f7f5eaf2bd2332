//! Gates loosened in configuration: coverage floors, test selection, CI steps and auditscan's own settings.

mod arguments;
mod commands;
mod limits;
mod own;
mod own_boundaries;
mod pipeline;
mod selection;
mod settings;

use auditscan_engine::change::Change;
use auditscan_engine::{Place, Project, paths};
use auditscan_grammars::Span;

use super::record::Edit;
use super::weakening::{Form, Weakening};
pub(super) use commands::is_pipeline;
use settings::Setting;

/// The tools whose configuration files, named after them, steer tests or coverage.
const TOOLS: [&str; 17] = [
    "jest",
    "vitest",
    "vite",
    "playwright",
    "cypress",
    "karma",
    "mocharc",
    "nycrc",
    "nyc",
    "c8rc",
    "coveragerc",
    "codecov",
    "pytest",
    "tox",
    "tarpaulin",
    "nextest",
    "testcoverage",
];
const PYTEST_FILES: [&str; 5] = ["pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];

/// One version of a configuration file.
struct Version {
    text: String,
    settings: Vec<Setting>,
}

/// A configuration file that is there on both sides of a change.
struct Revision<'p> {
    project: &'p Project,
    change: &'p Change,
    path: &'p str,
    old: Version,
    new: Version,
}

impl Revision<'_> {
    /// A loosening at a place in the new version.
    fn at(&self, form: Form, span: Span, key: String, what: String) -> Weakening {
        let text = &self.new.text;
        let start = text[..span.start as usize].rfind('\n').map_or(0, |at| at + 1);
        let end = text[span.start as usize..].find('\n').map_or(text.len(), |at| span.start as usize + at);
        let edit = Edit::new(&self.old.text, text);
        let near = |line: Span| {
            text[(line.end as usize).min(start)..start.max(line.start as usize)].matches('\n').count() <= NEARBY_LINES
        };
        let comments = edit.added().filter(|(line, _)| near(*line)).filter_map(|(_, line)| comment_of(line));
        let plain = Weakening::new(form, Place::new(self.path, span), key, what);
        Weakening {
            remarks: vec![comments.collect::<Vec<_>>().join("\n")],
            trace: text[start..end].to_owned(),
            topic: format!("{} {} coverage gate", plain.key, &text[start..end]),
            ..plain
        }
    }

    /// A loosening that consists in something's absence from the new version.
    fn in_place_of(&self, old: Span, key: String, what: String) -> Weakening {
        let span = Edit::new(&self.old.text, &self.new.text).in_place_of(old.start).unwrap_or_default();
        Weakening { trace: self.old.text[old.range()].to_owned(), ..self.at(Form::Gate, span, key, what) }
    }

    fn added(&self) -> impl Iterator<Item = &Setting> {
        self.new
            .settings
            .iter()
            .filter(|new| !self.old.settings.iter().any(|old| (&old.keys, &old.value) == (&new.keys, &new.value)))
    }
}

/// How far from a loosened setting a new comment is still about it.
const NEARBY_LINES: usize = 4;

pub(super) fn comment_of(line: &str) -> Option<&str> {
    let trailing = || line.split_once(" #").or(line.split_once(" // ")).map(|(_, comment)| comment);
    line.strip_prefix('#').or(line.strip_prefix("//")).or_else(trailing)
}

fn is_tool_config(path: &str) -> bool {
    let name = paths::file_name(path).to_ascii_lowercase();
    let is_code = auditscan_grammars::Language::of_path(path).is_some();
    matches!(name.as_str(), "package.json" | "pyproject.toml" | "setup.cfg" | "conftest.py" | "cargo.toml")
        || TOOLS.contains(&paths::stem(&name))
            && (!is_code || name.contains(".conf") || name.starts_with('.') || name.contains(".workspace"))
}

pub(super) fn loosened(project: &Project, change: &Change) -> Vec<Weakening> {
    let mut revisions = Vec::new();
    for file in &change.files {
        // A pipeline that is renamed to something no service reads is as good as deleted.
        let retired = file.before.as_deref().filter(|old| is_pipeline(old) && !is_pipeline(file.path()));
        let (path, after) = retired.map_or((file.path(), file.after.as_deref()), |old| (old, None));
        let is_own = project.config_path.as_deref() == Some(path)
            || paths::file_name(path) == auditscan_engine::config::FILE_NAME;
        if !is_own && !is_tool_config(path) && !commands::holds_commands(path) {
            continue;
        }
        let version = |side: &Project, at: Option<&str>| {
            let text = at.map_or(Some(String::new()), |path| side.text(path))?;
            let settings = if commands::is_script(path) { Vec::new() } else { settings::read(path, &text)? };
            Some(Version { text, settings })
        };
        if let Some((old, new)) = version(&change.before, file.before.as_deref()).zip(version(project, after)) {
            revisions.push((is_own, Revision { project, change, path, old, new }));
        }
    }
    let (own, others): (Vec<_>, Vec<_>) = revisions.into_iter().partition(|(is_own, _)| *is_own);
    let others: Vec<Revision> = others.into_iter().map(|(_, revision)| revision).collect();
    let mut found: Vec<Weakening> = own.iter().flat_map(|(_, revision)| own::config(revision)).collect();
    for revision in &others {
        found.extend(limits::loosened(revision, &others));
        found.extend(selection::narrowed(revision, &others));
        found.extend(pipeline::loosened(revision, &others));
    }
    found.extend(own::baselines(project, change));
    found.extend(own::suppressions(project, change));
    found.extend(own_boundaries::deleted_rules(project, change));
    found
}

fn is_strict_setting(setting: &Setting) -> bool {
    matches!(setting.key(), "xfail-strict" | "strict-xfail") && setting.is_true()
        || setting.key() == "strict" && setting.is_true() && setting.keys.iter().any(|key| key.contains("pytest"))
        || setting.key() == "addopts" && setting.value.to_ascii_lowercase().contains("xfail_strict=true")
}

/// Whether the pytest settings nearest to a test make a plain `xfail` marker strict.
pub(super) fn is_xfail_strict(project: &Project, test_path: &str) -> bool {
    let candidates = paths::ancestors(test_path).flat_map(|folder| PYTEST_FILES.map(|name| paths::child(folder, name)));
    let mut configs = candidates.filter_map(|path| settings::read(&path, &project.text(&path)?));
    let nearest =
        configs.find(|settings| settings.iter().any(|setting| setting.keys.iter().any(|key| key.contains("pytest"))));
    nearest.is_some_and(|settings| settings.iter().any(is_strict_setting))
}
