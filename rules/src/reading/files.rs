//! Files that are parsed again, each at most once, and the calls between them.

use std::cell::OnceCell;

use auditscan_engine::vocabulary::words;
use auditscan_engine::{FileId, FileView, Project, SourceFile};
use auditscan_grammars::{Flags, Item, Kind, Model, Node, Role};
use rustc_hash::FxHashMap;

use crate::fakery::is_workshop;

/// How many files are searched for the calls of one function.
const MOST_FILES: usize = 16;

pub(crate) struct Models(FxHashMap<FileId, OnceCell<Option<Model>>>);

impl Models {
    pub(crate) fn of(project: &Project) -> Self {
        Self(project.files().iter().map(|file| (file.id, OnceCell::new())).collect())
    }
}

pub(crate) struct Files<'m> {
    pub(crate) project: &'m Project,
    models: &'m Models,
    views: FxHashMap<FileId, OnceCell<FileView<'m>>>,
    methods: OnceCell<FxHashMap<&'m str, Vec<Method<'m>>>>,
}

/// Its file, and its id in that file's model.
type Method<'m> = (&'m SourceFile, u32);

/// A node, with the file that holds it.
#[derive(Clone, Copy)]
pub(crate) struct At<'v, 'm> {
    pub(crate) file: &'m SourceFile,
    pub(crate) view: &'v FileView<'m>,
    pub(crate) node: Node<'m>,
}

impl<'m> At<'_, 'm> {
    pub(crate) fn to(self, node: Node<'m>) -> Self {
        Self { node, ..self }
    }
}

impl<'m> Files<'m> {
    pub(crate) fn new(project: &'m Project, models: &'m Models) -> Self {
        Self {
            project,
            models,
            views: models.0.keys().map(|&id| (id, OnceCell::new())).collect(),
            methods: OnceCell::new(),
        }
    }

    pub(crate) fn open(&self, file: &'m SourceFile, node: u32) -> Option<At<'_, 'm>> {
        let model = self.models.0[&file.id].get_or_init(|| self.project.model(&file.path)).as_ref()?;
        let view =
            self.views[&file.id].get_or_init(|| FileView::new(&file.path, model, &self.project.config, file.purpose));
        Some(At { file, view, node: model.node(node) })
    }

    /// The calls of a function in the product itself, and those that are handed it, such as `rows.map(score)`.
    pub(crate) fn calls_of<'v>(&'v self, function: At<'v, 'm>) -> Vec<At<'v, 'm>> {
        let Some(name) = function.node.name() else { return Vec::new() };
        let may_call = |file: &&SourceFile| {
            file.is_production()
                && file.family == function.file.family
                && file.facts().mentions.contains(name)
                && !self.project.is_stranded(file)
                && !self.project.is_unmounted(file)
        };
        let users = self.project.files().iter().filter(may_call).take(MOST_FILES);
        let uses = users.filter_map(|file| self.open(file, 0)).flat_map(|root| {
            let renamed =
                root.view.model.imports.iter().filter(|it| matches!(&it.item, Item::Named(taken) if taken == name));
            let known_as: Vec<&str> = renamed.map(|import| import.local.as_str()).chain([name]).collect();
            let names = root.view.model.nodes_of(Kind::Name);
            let names = names.filter(move |it| known_as.contains(&it.last_name()) && !it.has(Flags::TEST));
            names.filter_map(move |it| Some(root.to(if it.role() == Role::Name { it.parent()? } else { it })))
        });
        let is_outside = |it: &At| it.file.id != function.file.id || !function.node.contains(it.node);
        uses.filter(|it| matches!(it.node.role(), Role::Callee | Role::Argument) && is_outside(it))
            .filter(|&it| !is_workshop(it.view, it.node) && self.means(it, function))
            .filter_map(|it| Some(it.to(it.node.parent()?)))
            .collect()
    }

    fn means(&self, name: At<'_, 'm>, function: At<'_, 'm>) -> bool {
        let call = name.node.parent().filter(|_| name.node.role() == Role::Callee);
        if let Some(local) = call.and_then(|call| name.view.locals.callee(call)) {
            return local == function.node;
        }
        match self.project.lookup(name.file, &name.node.segments()) {
            Some(found) if found.symbol.name == name.node.last_name() || name.node.is(Kind::Name) => {
                found.file.id == function.file.id && found.symbol.node == function.node.id()
            }
            Some(holder) if holder.file.id == function.file.id => true,
            _ => name.node.child(Role::Object).is_some_and(|receiver| self.may_hold(name.to(receiver), function)),
        }
    }

    /// The type of a receiver is unknown, so it has to be named for the method's, or the method's name has to be telling.
    fn may_hold(&self, receiver: At<'_, 'm>, method: At<'_, 'm>) -> bool {
        let (Some(owner), Some(name)) = (method.node.owner(), method.node.name()) else { return false };
        // The receiver's file defines or imports another type of that name.
        let types = self.project.lookup(receiver.file, &[owner]).zip(self.project.lookup(method.file, &[owner]));
        if types.is_some_and(|(theirs, ours)| theirs.file.id != ours.file.id) {
            return false;
        }
        let made_by =
            receiver.view.locals.bindings(receiver.node).iter().flat_map(|it| it.value.or(it.site.child(Role::Type)));
        let called = words(receiver.node.last_name());
        let is_named_for_it = !called.is_empty() && called.iter().all(|word| words(owner).contains(word));
        let is_only = self.only_method(method.file, name).is_some();
        made_by.chain([receiver.node]).any(|maker| maker.segments().contains(&owner))
            || is_named_for_it && (is_only || knows(receiver.file, method))
            || is_only && words(name).len() > 1
    }

    /// The function that a call invokes, in any file.
    pub(crate) fn callee<'v>(&'v self, call: At<'v, 'm>) -> Option<At<'v, 'm>> {
        if let Some(local) = call.view.locals.callee(call.node) {
            return Some(call.to(local));
        }
        let name = call.node.last_name();
        let found = self.project.lookup(call.file, &call.node.segments()).filter(|found| found.symbol.name == name);
        let only =
            || self.only_method(call.file, name).filter(|_| call.node.receiver().is_some() && words(name).len() > 1);
        let (file, node) = found.map(|found| (found.file, found.symbol.node)).or_else(only)?;
        self.open(file, node).filter(|it| it.node.is(Kind::Function))
    }

    /// The method of that name, when no other type has one.
    fn only_method(&self, near: &SourceFile, name: &str) -> Option<Method<'m>> {
        let methods = self.methods.get_or_init(|| {
            let mut index: FxHashMap<&str, Vec<Method>> = FxHashMap::default();
            for file in self.project.files().iter().filter(|file| file.is_production()) {
                for method in file.facts().symbols.iter().filter(|symbol| !symbol.owner.is_empty()) {
                    index.entry(&method.name).or_default().push((file, method.node));
                }
            }
            index
        });
        let mut namesakes = methods.get(name)?.iter().filter(|(file, _)| file.family == near.family);
        namesakes.next().copied().filter(|_| namesakes.next().is_none())
    }
}

fn knows(user: &SourceFile, method: At) -> bool {
    user.id == method.file.id
        || method.node.owner().is_some_and(|owner| user.facts().mentions.contains(owner))
        || user.imports().any(|(_, target)| target.files().contains(&method.file.id))
}
