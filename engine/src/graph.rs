//! Direct imports between the project's own files.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;
use serde::Serialize;

use crate::coverage::{self, Coverage};
use crate::finding::printable;
use crate::report::counted;
use crate::{Progress, Project, SourceFile, Target, Workspace, scan};

#[derive(Serialize)]
pub struct Graph {
    schema: &'static str,
    edges: Vec<Edge>,
    unresolved: Vec<Unresolved>,
    /// Files in a supported language whose imports may be missing.
    not_fully_read: Vec<Unread>,
}

#[derive(Serialize)]
struct Unread {
    path: String,
    #[serde(flatten)]
    coverage: Coverage,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Edge {
    from: String,
    line: u32,
    to: String,
}

/// An import that looks like the project's own and leads nowhere. A leak could hide behind it.
#[derive(PartialEq, Eq, Serialize)]
pub struct Unresolved {
    pub path: String,
    pub line: u32,
    pub import: String,
}

pub(crate) fn unresolved<'p>(files: impl Iterator<Item = &'p SourceFile>) -> Vec<Unresolved> {
    let mut found = Vec::new();
    for file in files {
        let missed = file.imports().filter(|(_, target)| **target == Target::Unresolved);
        found.extend(missed.map(|(fact, _)| Unresolved {
            path: file.path.clone(),
            line: fact.line,
            import: fact.import.module.to_string(),
        }));
    }
    found.dedup();
    found
}

impl Graph {
    pub fn of(workspace: &Workspace, progress: &dyn Progress) -> Result<Self> {
        let project = Project::load(workspace, workspace.work_tree(), &[], progress);
        let files = || project.files().iter().filter(|file| workspace.in_scope(&file.path));
        scan::require_source(workspace, files().any(|file| file.family.is_some()))?;
        let mut edges = Vec::new();
        for file in files() {
            for (fact, target) in file.imports() {
                let others = target.files().iter().filter(|&&to| to != file.id);
                edges.extend(others.map(|&to| Edge {
                    from: file.path.clone(),
                    line: fact.line,
                    to: project.file(to).path.clone(),
                }));
            }
        }
        edges.sort();
        edges.dedup();
        let unread = files().filter(|file| file.family.is_some() && file.loaded.coverage != Coverage::Read);
        let not_fully_read =
            unread.map(|file| Unread { path: file.path.clone(), coverage: file.loaded.coverage.clone() }).collect();
        Ok(Self { schema: "auditscan-graph/1", edges, unresolved: unresolved(files()), not_fully_read })
    }

    pub fn faults(&self) -> Vec<String> {
        coverage::faults(self.not_fully_read.iter().map(|file| (&file.path, &file.coverage)))
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for Edge { from, line, to } in &self.edges {
            let _ = writeln!(text, "{}:{line} -> {}", printable(from), printable(to));
        }
        for Unresolved { path, line, import } in &self.unresolved {
            let _ = writeln!(text, "{}:{line} -> unresolved: {}", printable(path), printable(import));
        }
        for Unread { path, coverage } in &self.not_fully_read {
            let _ =
                writeln!(text, "{}  {}: {}", printable(path), coverage.status(), coverage.reason().unwrap_or_default());
        }
        text + &format!(
            "{}, {}\n",
            counted(self.edges.len(), "edge"),
            counted(self.unresolved.len(), "unresolved import")
        )
    }

    pub fn mermaid(&self) -> String {
        let escape = |character: char| match character {
            _ if character.is_alphanumeric() || "/._- ".contains(character) => character.to_string(),
            other => format!("#{};", other as u32),
        };
        let node = |id, path: &str| format!("n{id}[\"{}\"]", path.chars().map(escape).collect::<String>());
        format!("flowchart LR\n{}", self.diagram(node, |from, to| format!("n{from} --> n{to}")))
    }

    pub fn dot(&self) -> String {
        let node = |id, path: &str| {
            format!("n{id} [label=\"{}\"];", printable(path).replace('\\', "\\\\").replace('"', "\\\""))
        };
        format!("digraph imports {{\n{}}}\n", self.diagram(node, |from, to| format!("n{from} -> n{to};")))
    }

    fn diagram(&self, node: impl Fn(usize, &str) -> String, arrow: impl Fn(usize, usize) -> String) -> String {
        let mut ids: BTreeMap<&str, usize> =
            self.edges.iter().flat_map(|edge| [(&*edge.from, 0), (&*edge.to, 0)]).collect();
        ids.values_mut().enumerate().for_each(|(position, id)| *id = position);
        let mut pairs: Vec<_> = self.edges.iter().map(|edge| (ids[&*edge.from], ids[&*edge.to])).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let lines =
            ids.iter().map(|(path, &id)| node(id, path)).chain(pairs.into_iter().map(|(from, to)| arrow(from, to)));
        lines.map(|line| format!("  {line}\n")).collect()
    }
}
