//! The definitions that a test exercises, found by following names through the files that it imports.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use auditscan_engine::{Project, SourceFile, Target, paths};
use auditscan_grammars::{Family, Flags, Kind, Model, Node, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pairing::Suite;
use super::suite::tokens;

/// Limits that keep the search short in a project where everything imports everything.
const MOST_FILES: usize = 300;
const DEEPEST_CALL: usize = 6;

pub(super) struct Definition {
    /// Empty for the statements of a file that define nothing.
    pub(super) name: String,
    pub(super) owner: String,
    pub(super) tokens: Vec<String>,
    /// It runs without being named: a constructor, a trait's method, a route.
    is_implicit: bool,
}

/// What a file defines outside its tests.
pub(super) type Outline = Vec<Rc<Definition>>;

pub(super) fn outline(model: &Model) -> Outline {
    let mut loose = Definition { name: String::new(), owner: String::new(), tokens: Vec::new(), is_implicit: true };
    let mut definitions = Vec::new();
    let mut pending: Vec<Node> = vec![model.root()];
    while let Some(holder) = pending.pop() {
        for node in holder.child(Role::Body).unwrap_or(holder).children() {
            match (node.kind(), node.name()) {
                _ if node.has(Flags::TEST) || node.role() != Role::None => {}
                (Kind::Import | Kind::Decorator | Kind::Text, _) => {}
                (Kind::Module, _) => pending.push(node),
                (Kind::Class | Kind::Enum | Kind::Function | Kind::Assign, Some(name)) if is_declaration(node) => {
                    pending.extend(node.is(Kind::Class).then_some(node));
                    definitions.extend((!node.has(Flags::EXTENSION)).then(|| Rc::new(definition(node, name))));
                }
                _ if holder.is(Kind::Class) => {}
                _ => loose.tokens.extend(tokens::shape(node)),
            }
        }
    }
    definitions.push(Rc::new(loose));
    definitions
}

fn is_declaration(node: Node) -> bool {
    !node.is(Kind::Assign)
        || node.class().is_none()
            && node.name_node().is_some_and(|name| name.is(Kind::Name) || name.text().contains("exports."))
}

fn definition(node: Node, name: &str) -> Definition {
    let is_documentation = |part: &Node| part.is(Kind::Text) && part.parent_is(Kind::Block) && !part.has(Flags::TAIL);
    let parts: Vec<Node> = if node.is(Kind::Class) { node.own_subtree().collect() } else { node.subtree().collect() };
    let parts = node.decorators().flat_map(Node::subtree).chain(parts).filter(|part| !is_documentation(part));
    let token = |part: Node| match part.kind() {
        Kind::Binary | Kind::Unary => vec![format!("<{}>", tokens::operator(part))],
        Kind::Assign | Kind::If | Kind::Return | Kind::Throw | Kind::Jump | Kind::Loop | Kind::Propagate => {
            vec![format!("<{:?} {:?}>", part.kind(), part.op())]
        }
        _ => tokens::of(part),
    };
    let is_registered = node.is(Kind::Function)
        && node.decorators().any(|decorator| decorator.value().is_some_and(|value| value.receiver().is_some()));
    let overrides = node.class().is_some_and(|class| class.child(Role::Base).is_some());
    Definition {
        name: name.to_owned(),
        owner: node.owner().unwrap_or_default().to_owned(),
        tokens: parts.flat_map(token).collect(),
        is_implicit: is_registered
            || overrides
            || name.starts_with("__")
            || matches!(name, "constructor" | "init" | "String" | "Error" | "ServeHTTP"),
    }
}

/// One side of a change, with each file outlined once.
pub(super) struct Outlines<'p> {
    pub(super) project: &'p Project,
    known: RefCell<FxHashMap<String, Rc<Outline>>>,
    suites: RefCell<FxHashMap<&'p str, Option<Rc<Suite<'p>>>>>,
}

pub(super) struct Reached<'p> {
    pub(super) file: &'p SourceFile,
    pub(super) definition: Rc<Definition>,
    /// Zero when the test names it.
    pub(super) depth: usize,
}

impl<'p> Outlines<'p> {
    pub(super) fn new(project: &'p Project) -> Self {
        Self { project, known: RefCell::default(), suites: RefCell::default() }
    }

    /// The tests of a file that many other tests ask about.
    pub(super) fn suite(&self, file: &'p SourceFile) -> Option<Rc<Suite<'p>>> {
        let read = || Suite::read(self.project, file).map(Rc::new);
        self.suites.borrow_mut().entry(&file.path).or_insert_with(read).clone()
    }

    pub(super) fn of(&self, path: &str) -> Rc<Outline> {
        let read = || Rc::new(self.project.model(path).as_ref().map(outline).unwrap_or_default());
        self.known.borrow_mut().entry(path.to_owned()).or_insert_with(read).clone()
    }

    /// The files whose names a test in `start` can come to use, nearest first.
    fn visible(&self, start: &'p SourceFile) -> Vec<&'p SourceFile> {
        let fixtures = paths::ancestors(&start.path)
            .filter_map(|folder| self.project.file_at(&paths::child(folder, "conftest.py")));
        let in_package = |file: &&SourceFile| {
            start.family == Some(Family::Go)
                && file.family == start.family
                && paths::parent(&file.path) == paths::parent(&start.path)
        };
        let mut files = vec![start];
        files.extend(
            self.project
                .files()
                .iter()
                .filter(in_package)
                .filter(|file| file.id != start.id && !file.path.ends_with("_test.go")),
        );
        files.extend(fixtures.filter(|file| start.family == Some(Family::Python) && file.id != start.id));
        let mut seen: FxHashSet<_> = files.iter().map(|file| file.id).collect();
        let mut next = 0;
        while let Some(&file) = files.get(next).filter(|_| files.len() < MOST_FILES) {
            let imported = file.imports().flat_map(|(_, target)| target.files());
            files.extend(imported.filter(|&&id| seen.insert(id)).map(|&id| self.project.file(id)));
            next += 1;
        }
        files.retain(|file| file.id != start.id || file.is_production());
        files
    }

    pub(super) fn reach(&self, start: &'p SourceFile, used: &BTreeSet<String>) -> Vec<Reached<'p>> {
        let files = self.visible(start);
        let mut names: FxHashSet<String> = used.iter().cloned().collect();
        let mut entered: FxHashSet<_> = FxHashSet::default();
        let mut taken: FxHashSet<(_, usize)> = FxHashSet::default();
        let mut reached: Vec<Reached> = Vec::new();
        for depth in 0..DEEPEST_CALL {
            for file in files.iter().copied().filter(|file| entered.contains(&file.id)).chain([start]) {
                names.extend(self.original_names(file, &names));
            }
            let first_new = reached.len();
            for &file in
                files.iter().filter(|file| file.facts().symbols.iter().any(|symbol| names.contains(&*symbol.name)))
            {
                let outline = self.of(&file.path);
                let is_named = |found: &Definition| {
                    names.contains(&found.name)
                        && (found.owner.is_empty()
                            || names.contains(&found.owner)
                            || depth == 1 && used.contains(&found.name))
                };
                if outline.iter().any(|found| is_named(found)) {
                    entered.insert(file.id);
                }
                let is_implied = |found: &Definition| {
                    found.is_implicit
                        && if found.owner.is_empty() {
                            entered.contains(&file.id)
                        } else {
                            names.contains(&found.owner)
                        }
                };
                for (position, found) in
                    outline.iter().enumerate().filter(|(_, found)| is_named(found) || is_implied(found))
                {
                    if taken.insert((file.id, position)) {
                        let depth = if used.contains(&found.name) { 0 } else { depth.max(1) };
                        reached.push(Reached { file, definition: found.clone(), depth });
                    }
                }
            }
            if reached.len() == first_new {
                break;
            }
            let spoken = reached[first_new..].iter().flat_map(|found| &found.definition.tokens);
            names.extend(spoken.filter(|token| !tokens::is_literal_token(token)).cloned());
        }
        reached
    }

    /// The names at their definitions of what a file imports under another name.
    fn original_names(&self, file: &SourceFile, names: &FxHashSet<String>) -> Vec<String> {
        let used = file
            .imports()
            .filter(|(fact, target)| names.contains(&*fact.import.local) && matches!(target, Target::Local { .. }));
        used.filter_map(|(_, target)| Some(self.project.imported(target, None)?.symbol.name.to_string())).collect()
    }
}
