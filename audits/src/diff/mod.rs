//! What a change does to a project's dependencies and interfaces, read from both of its sides.

pub(crate) mod dependencies;
pub(crate) mod interfaces;
mod manifests;
mod stored;
pub(crate) mod surface;

use std::hash::Hash;

use auditscan_engine::change::Change;
use auditscan_engine::{Project, Purpose, code};
use auditscan_grammars::{Flags, Model, Node};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// A file as one side of the change has it.
pub(crate) struct Version {
    pub(crate) path: String,
    /// Empty for a file that is no text.
    pub(crate) text: String,
    pub(crate) model: Option<Model>,
    pub(crate) is_production: bool,
}

impl Version {
    fn of(project: &Project, path: &str) -> Self {
        let source = project.file_at(path);
        let purpose = source.map_or_else(|| Purpose::of(path, &project.config), |file| file.purpose);
        Self {
            path: path.to_owned(),
            text: project.text(path).unwrap_or_default(),
            model: source.and_then(|_| project.model(path)),
            is_production: purpose == Purpose::Production,
        }
    }

    /// Its nodes outside test code.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.model.iter().flat_map(Model::nodes).filter(|node| !node.has(Flags::TEST))
    }

    pub(crate) fn site(&self, node: Node) -> Site {
        let end_line = node.model().line_of(node.span().end.saturating_sub(1));
        Site { path: self.path.clone(), line: node.line(), end_line, function: node.function_path() }
    }
}

pub(crate) struct Edit {
    pub(crate) before: Option<Version>,
    pub(crate) after: Option<Version>,
}

impl Edit {
    pub(crate) fn latest(&self) -> &Version {
        self.after.as_ref().or(self.before.as_ref()).expect("a changed file has a side")
    }

    /// The lines, with their numbers, that the earlier side lacks. A line that only moved or was indented is not new.
    pub(crate) fn new_lines(&self) -> Vec<(u32, &str)> {
        fn numbered(side: &Option<Version>) -> Vec<(u32, &str)> {
            (1..).zip(side.iter().flat_map(|version| version.text.lines())).collect()
        }
        let (mut old, mut new) = (numbered(&self.before), numbered(&self.after));
        cancel(&mut old, &mut new, |&(_, line)| line.trim());
        new
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Site {
    pub(crate) path: String,
    pub(crate) line: u32,
    pub(crate) end_line: u32,
    pub(crate) function: Option<String>,
}

impl Site {
    pub(crate) fn at_line(path: &str, line: u32) -> Self {
        Self { path: path.to_owned(), line, end_line: line, function: None }
    }

    /// For a sentence. It names no line, so it stays true when the code moves.
    pub(crate) fn in_words(&self) -> String {
        match &self.function {
            Some(function) => format!("{} in {}", code(function), code(&self.path)),
            None => code(&self.path),
        }
    }
}

pub(crate) struct Diff<'p> {
    pub(crate) after: &'p Project,
    pub(crate) change: &'p Change,
    pub(crate) edits: Vec<Edit>,
}

impl<'p> Diff<'p> {
    /// `after` must be the later side of a change.
    pub(crate) fn of(after: &'p Project) -> Self {
        let change = after.change().expect("the project was loaded with a range");
        let edits = change.files.par_iter().map(|file| Edit {
            before: file.before.as_deref().map(|path| Version::of(&change.before, path)),
            after: file.after.as_deref().map(|path| Version::of(after, path)),
        });
        Self { after, change, edits: edits.collect() }
    }

    /// What `read` finds in the changed production files, before and after.
    pub(crate) fn both<T: Send>(&self, read: impl Fn(&Version) -> Vec<T> + Sync) -> (Vec<T>, Vec<T>) {
        let side = |pick: fn(&Edit) -> Option<&Version>| {
            let versions = self.edits.par_iter().filter_map(pick).filter(|version| version.is_production);
            versions.flat_map_iter(&read).collect()
        };
        (side(|edit| edit.before.as_ref()), side(|edit| edit.after.as_ref()))
    }

    /// The name that a file of either side has after the change.
    pub(crate) fn later_path<'a>(&'a self, path: &'a str) -> &'a str {
        self.change.files.iter().find(|file| file.before.as_deref() == Some(path)).map_or(path, |file| file.path())
    }
}

/// Removes from both lists the items that pair off with an equal key.
pub(crate) fn cancel<T, K: Hash + Eq>(old: &mut Vec<T>, new: &mut Vec<T>, key: impl Fn(&T) -> K) {
    let mut unpaired: FxHashMap<K, usize> = FxHashMap::default();
    for item in old.iter() {
        *unpaired.entry(key(item)).or_default() += 1;
    }
    let mut take = |item: &T| unpaired.get_mut(&key(item)).filter(|count| **count > 0).map(|count| *count -= 1);
    new.retain(|item| take(item).is_none());
    old.retain(|item| take(item).is_some());
}

/// Code without the differences that a formatter makes.
pub(crate) fn unformatted(text: &str) -> String {
    let kept = text.chars().filter(|character| !character.is_whitespace() && !matches!(character, ',' | ';'));
    kept.map(|character| if character == '\'' { '"' } else { character }).collect()
}
