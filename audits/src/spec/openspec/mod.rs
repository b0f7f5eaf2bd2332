//! OpenSpec's files: finding them, reading them, and judging them as its own validator does.

pub(super) mod archive;
mod change_checks;
mod delta;
pub(super) mod outline;
mod spec_checks;
mod tasks;
pub(super) mod validation;

use std::path::Path;

use anyhow::{Context, Result};
use auditscan_engine::source::read_project_file;
use auditscan_engine::{Place, paths, store};
use saphyr::Yaml;

use outline::{Line, after_label, without_closing_run};

/// A project's `openspec` folder.
pub(super) struct Folder<'w> {
    pub(super) root: &'w Path,
    /// From the root.
    pub(super) path: String,
}

#[derive(Clone)]
pub(super) struct Spec {
    /// The capability: the folder's path below `specs`.
    pub(super) id: String,
    pub(super) path: String,
    pub(super) lines: Vec<Line>,
    pub(super) requirements: Vec<Requirement>,
}

#[derive(Clone)]
pub(super) struct Requirement {
    pub(super) name: String,
    /// The file that holds it: a delta's, when it is pending.
    pub(super) path: String,
    /// Its heading, then all below it.
    pub(super) lines: Vec<Line>,
    /// It will hold only once a change is archived.
    pub(super) is_pending: bool,
}

pub(super) struct Scenario<'r> {
    pub(super) name: &'r str,
    pub(super) heading: &'r Line,
    pub(super) steps: &'r [Line],
}

impl Folder<'_> {
    pub(super) fn child(&self, path: &str) -> String {
        paths::child(&self.path, path)
    }

    pub(super) fn read(&self, path: &str) -> Result<String> {
        read_project_file(self.root, path).context("cannot read a file of the specs")
    }

    /// The names in a folder that do not start with a dot, sorted, and whether each is a real folder.
    fn entries(&self, folder: &str) -> Vec<(String, bool)> {
        let listed = store::inside(self.root, folder).ok().and_then(|folder| folder.read_dir().ok());
        let named = listed
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.file_type().ok()?.is_dir())));
        let mut entries: Vec<_> = named.filter(|(name, _)| !name.starts_with('.')).collect();
        entries.sort();
        entries
    }

    /// Every file at any depth, relative to the folder.
    fn files_below(&self, folder: &str) -> Vec<String> {
        let (mut pending, mut files) = (vec![String::new()], Vec::new());
        while let Some(inner) = pending.pop() {
            for (name, is_folder) in self.entries(paths::child(folder, &inner).trim_end_matches('/')) {
                if is_folder { &mut pending } else { &mut files }.push(paths::child(&inner, &name));
            }
        }
        files.sort();
        files
    }

    /// The capabilities below a `specs` folder, each with the path of its file.
    pub(super) fn capabilities(&self, specs: &str) -> Vec<(String, String)> {
        let files = self.files_below(specs).into_iter();
        files.filter_map(|file| Some((file.strip_suffix("/spec.md")?.to_owned(), paths::child(specs, &file)))).collect()
    }

    pub(super) fn base_capabilities(&self) -> Vec<(String, String)> {
        self.capabilities(&self.child("specs"))
    }

    pub(super) fn spec(&self, id: &str, path: &str) -> Result<Spec> {
        Ok(Spec::parse(id, path, &self.read(path)?))
    }

    pub(super) fn changes(&self) -> Vec<String> {
        let entries = self.entries(&self.child("changes")).into_iter();
        entries.filter(|(name, is_folder)| *is_folder && name != "archive").map(|(name, _)| name).collect()
    }

    /// The folder of an active change.
    pub(super) fn change(&self, name: &str) -> Result<String> {
        let known = self.changes();
        anyhow::ensure!(
            known.iter().any(|change| change == name),
            "there is no active change {} in `{}`; the active ones are: {}",
            auditscan_engine::code(name),
            self.child("changes"),
            if known.is_empty() { "none".to_owned() } else { known.join(", ") }
        );
        Ok(self.child(&format!("changes/{name}")))
    }
}

impl Spec {
    pub(super) fn parse(id: &str, path: &str, text: &str) -> Self {
        let lines = outline::lines(text);
        let requirements = Requirement::all_in(&lines[requirements_section(&lines)], path);
        Self { id: id.to_owned(), path: path.to_owned(), lines, requirements }
    }

    /// Takes in the requirements outside `## Requirements`, as a delta that was copied in by hand has them.
    fn with_strays(self) -> Self {
        let is_withdrawn = |title: &str| ["REMOVED", "RENAMED"].iter().any(|label| after_label(title, label).is_some());
        let sections = self.lines.chunk_by(|_, next| next.section().is_none());
        let standing = sections.filter(|lines| !lines[0].section().is_some_and(is_withdrawn));
        Self { requirements: standing.flat_map(|lines| Requirement::all_in(lines, &self.path)).collect(), ..self }
    }

    /// The `covers` list of its front matter.
    pub(super) fn covers(&self) -> Vec<String> {
        let is_rule = |line: &Line| line.text.trim_end() == "---";
        let Some((_, rest)) = self.lines.split_first().filter(|(first, _)| is_rule(first)) else { return Vec::new() };
        let matter: Vec<&str> = rest.iter().take_while(|line| !is_rule(line)).map(|line| line.text.as_str()).collect();
        let text = matter.join("\n");
        let documents = auditscan_engine::source::yaml::<Yaml>(&text).unwrap_or_default();
        let entries = documents.first().and_then(Yaml::as_mapping).into_iter().flatten();
        let mut covers = entries.filter(|(key, _)| key.as_str().is_some_and(|key| key.eq_ignore_ascii_case("covers")));
        let Some((_, listed)) = covers.next() else { return Vec::new() };
        let items = listed.as_sequence().map_or(std::slice::from_ref(listed), |items| items);
        items.iter().filter_map(Yaml::as_str).map(str::to_owned).collect()
    }

    pub(super) fn headings(&self) -> Vec<&str> {
        self.lines.iter().filter_map(Line::heading).map(|(_, title)| title).collect()
    }
}

/// The lines from the first `## Requirements` to the next `##`.
fn requirements_section(lines: &[Line]) -> std::ops::Range<usize> {
    let opens = |line: &Line| line.section().is_some_and(|title| title.eq_ignore_ascii_case("requirements"));
    let start = lines.iter().position(opens).map_or(lines.len(), |at| at + 1);
    start..lines[start..].iter().position(|line| line.section().is_some()).map_or(lines.len(), |length| start + length)
}

impl Requirement {
    fn all_in(section: &[Line], path: &str) -> Vec<Self> {
        let blocks = section.chunk_by(|_, next| next.requirement().is_none());
        let read = |block: &[Line]| {
            Some(Self {
                name: block[0].requirement()?.to_owned(),
                path: path.to_owned(),
                lines: block.to_vec(),
                is_pending: false,
            })
        };
        blocks.filter_map(read).collect()
    }

    pub(super) fn body(&self) -> String {
        outline::body(&self.lines[1..])
    }

    pub(super) fn text(&self) -> String {
        self.lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n").trim().to_owned()
    }

    /// Every `####` heading, with content or without.
    fn headed_parts(&self) -> impl Iterator<Item = Scenario<'_>> {
        self.lines.iter().enumerate().filter_map(|(at, heading)| {
            let (_, title) = heading.heading().filter(|(level, _)| *level == 4)?;
            let name = without_closing_run(after_label(title, "Scenario:").unwrap_or(title));
            Some(Scenario { name, heading, steps: outline::content(&self.lines, at) })
        })
    }

    pub(super) fn scenarios(&self) -> impl Iterator<Item = Scenario<'_>> {
        self.headed_parts().filter(|scenario| !scenario.steps.iter().all(Line::is_blank))
    }

    /// The names of its scenarios that a replacement no longer has.
    fn scenarios_lost_in(&self, replacement: &Self) -> Vec<&str> {
        let mut kept: Vec<&str> = replacement.headed_parts().map(|scenario| scenario.name).collect();
        let is_lost = |name: &&str| kept.iter().position(|other| other == name).map(|at| kept.remove(at)).is_none();
        self.headed_parts().map(|scenario| scenario.name).filter(is_lost).collect()
    }

    pub(super) fn place(&self, line: &Line) -> Place {
        Place::new(&self.path, line.span)
    }
}
