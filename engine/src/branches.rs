//! Every place where a file's control flow divides.

use std::fmt::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;
use auditscan_grammars::{Kind, Language, Model, Node, Role, Span};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::coverage::{self, Coverage};
use crate::finding::printable;
use crate::load::{coverage_of, read_model};
use crate::project::is_source;
use crate::{Workspace, scan};

#[derive(Serialize)]
pub struct Branches {
    schema: &'static str,
    files: Vec<FileBranches>,
}

#[derive(Serialize)]
struct FileBranches {
    path: String,
    #[serde(flatten)]
    coverage: Coverage,
    branches: Vec<Branch>,
}

#[derive(Serialize)]
pub struct Branch {
    pub id: String,
    pub kind: &'static str,
    pub line: u32,
    pub function: Option<String>,
    pub condition: Option<String>,
    /// Its id in the file's model.
    #[serde(skip)]
    pub node: u32,
}

impl Branches {
    pub fn of(workspace: &Workspace) -> Result<Self> {
        let source = workspace.work_tree();
        let entries: Vec<_> =
            source.listing().files.iter().filter(is_source).filter(|e| workspace.in_scope(&e.path)).collect();
        scan::require_source(workspace, entries.iter().any(|entry| Language::of_path(&entry.path).is_some()))?;
        let list = |entry: &&crate::source::Entry| {
            let read = || match read_model(&*source, entry) {
                Ok(model) => (coverage_of(&model), branches(&model)),
                Err(reason) => (Coverage::NotRead(reason), Vec::new()),
            };
            let (coverage, branches) =
                catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| (Coverage::fault(), Vec::new()));
            FileBranches { path: entry.path.clone(), coverage, branches }
        };
        Ok(Self { schema: "auditscan-branches/1", files: entries.par_iter().map(list).collect() })
    }

    pub fn faults(&self) -> Vec<String> {
        coverage::faults(self.files.iter().map(|file| (&file.path, &file.coverage)))
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for file in &self.files {
            let path = printable(&file.path);
            if let Some(reason) = file.coverage.reason() {
                let _ = writeln!(text, "{path}  {}: {reason}", file.coverage.status());
            }
            for Branch { id, kind, line, function, condition, .. } in &file.branches {
                let details =
                    format!("{}  {}", function.as_deref().unwrap_or("-"), condition.as_deref().unwrap_or_default());
                let _ = writeln!(text, "{path}:{line}  {id}  {kind}  {}", printable(details.trim_end()));
            }
        }
        text
    }
}

pub fn branches(model: &Model) -> Vec<Branch> {
    let mut found: Vec<(u32, &'static str, Node, Option<Span>)> = Vec::new();
    for node in model.nodes() {
        let start = node.span().start;
        if node.role() == Role::Else
            && !node.is(Kind::If)
            && !node.parent_is(Kind::Ternary)
            && !node.parent_is(Kind::Assign)
        {
            found.push((else_keyword(node), "else", node, None));
        }
        let (kind, tested) = match node.kind() {
            Kind::If if node.role() == Role::Else && node.parent_is(Kind::If) => ("else-if", condition(node)),
            Kind::If => ("if", condition(node)),
            Kind::Case => ("case", condition(node)),
            Kind::Try => ("try", None),
            Kind::Catch => ("catch", condition(node)),
            Kind::Ternary => ("ternary", condition(node)),
            Kind::Return if is_early(node) => ("early-return", None),
            Kind::Assign if node.child(Role::Else).is_some() => ("let-else", bound_pattern(node)),
            Kind::Propagate => ("propagate", node.value().map(Node::span)),
            _ => continue,
        };
        found.push((if node.is(Kind::Propagate) { node.span().end - 1 } else { start }, kind, node, tested));
    }
    found.sort_by_key(|(start, ..)| *start);
    let mut occurrences: FxHashMap<u64, u32> = FxHashMap::default();
    let describe = |(start, kind, node, tested): (u32, &'static str, Node, Option<Span>)| {
        let function = node.function_path();
        // A branch with no test of its own is known by the nearest one around it.
        let identity = tested.or_else(|| node.lineage().find_map(condition)).map_or("", |span| model.slice(span));
        let identity: String = identity.split_whitespace().collect();
        let hash =
            xxhash_rust::xxh3::xxh3_64(format!("{kind}\0{}\0{identity}", function.as_deref().unwrap_or("")).as_bytes())
                >> 24;
        let id = match *occurrences.entry(hash).and_modify(|count| *count += 1).or_insert(1) {
            1 => format!("{hash:010x}"),
            count => format!("{hash:010x}-{count}"),
        };
        let condition = tested.map(|span| model.slice(span).split_whitespace().collect::<Vec<_>>().join(" "));
        Branch { id, kind, line: model.line_of(start), function, condition, node: node.id() }
    };
    found.into_iter().map(describe).collect()
}

fn condition(node: Node) -> Option<Span> {
    node.children_as(Role::Condition).map(Node::span).reduce(Span::union)
}

fn bound_pattern(assignment: Node) -> Option<Span> {
    Some(assignment.child(Role::Target)?.span().union(assignment.value()?.span()))
}

fn else_keyword(branch: Node) -> u32 {
    let model = branch.model();
    let gap = Span { start: branch.previous_sibling().map_or(0, |before| before.span().end), end: branch.span().start };
    let offsets = model.slice(gap).match_indices("else").map(|(at, _)| gap.start + at as u32);
    let mut in_code =
        offsets.filter(|&at| !model.comments_in(gap).iter().any(|comment| comment.range().contains(&(at as usize))));
    in_code.next().unwrap_or(gap.end)
}

/// A return is early when code could follow it in its function.
fn is_early(exit: Node) -> bool {
    exit.lineage().any(|node| {
        let in_sequence = node.parent_is(Kind::Block) || node.parent_is(Kind::Case);
        node.is(Kind::Loop) || in_sequence && node.next_sibling().is_some() || node.parent_is(Kind::Assign)
    })
}
