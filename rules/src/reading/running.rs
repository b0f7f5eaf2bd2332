//! Whether the program is seen to run a piece of code: some chain of uses leads from an entry point to it.

use auditscan_engine::{FileId, Project, SourceFile};
use auditscan_grammars::{Family, Flags, Import, Item, Kind, Node, Role, Span};
use rustc_hash::FxHashSet;

use super::files::{At, Files};
use super::{is_entry_point, is_unreachable, outermost_function};

/// With more files than this, a project holds the users of its own code.
const MANY_FILES: usize = 20;
/// How many definitions are asked about for one piece of code. What is so well connected is taken to run.
const MOST_DEFINITIONS: usize = 120;

pub(crate) fn is_large(project: &Project) -> bool {
    project.files().iter().filter(|file| file.is_production()).nth(MANY_FILES).is_some()
}

/// A small project may be a library or a part of a program, so its code is taken to run.
pub(crate) fn is_run<'m>(files: &Files<'m>, file: &'m SourceFile, code: Span) -> bool {
    let search = |root: At<'_, 'm>| {
        Search { files, asked: FxHashSet::default(), types: FxHashSet::default(), steps: 0 }
            .runs(root.to(root.view.model.node_at(code.start)))
    };
    !is_large(files.project) || files.open(file, 0).is_none_or(search)
}

struct Search<'v, 'm> {
    files: &'v Files<'m>,
    asked: FxHashSet<(FileId, u32)>,
    /// The types whose use was looked into, and not ruled out.
    types: FxHashSet<&'m str>,
    steps: usize,
}

impl<'v, 'm> Search<'v, 'm> {
    fn runs(&mut self, code: At<'v, 'm>) -> bool {
        if !self.files.project.is_started(code.file) || is_unreachable(code.node) {
            return false;
        }
        let Some(definition) = definition_around(code.node) else { return true };
        if !self.asked.insert((code.file.id, definition.id())) {
            return false;
        }
        self.steps += 1;
        let is_entry = definition.is(Kind::Function) && is_entry_point(definition);
        let definition = code.to(definition);
        self.steps > MOST_DEFINITIONS || self.has_instances(definition) && (is_entry || self.is_used(definition))
    }

    /// Many types have a method of one name, so code that runs must also name the type of this one.
    fn has_instances(&mut self, method: At<'v, 'm>) -> bool {
        let project = self.files.project;
        // Rust names a type in paths, of which only the last part is on record.
        let owner = method.node.owner().filter(|_| method.file.family != Some(Family::Rust));
        let Some(found) = owner.and_then(|owner| project.defined(method.file, "", owner)) else { return true };
        let Some(class) = self.files.open(found.file, found.symbol.node).filter(|it| it.node.is(Kind::Class)) else {
            return true;
        };
        let name = found.symbol.name.as_str();
        if !self.types.insert(name) {
            return true;
        }
        // The code that makes it may be what is being asked about, or be asked about later.
        let asked = std::mem::take(&mut self.asked);
        let is_made = self.is_used(class);
        self.asked = asked;
        if !is_made {
            self.types.remove(name);
        }
        is_made
    }

    fn is_used(&mut self, definition: At<'v, 'm>) -> bool {
        let name = definition.node.name().unwrap_or_default();
        let (project, home) = (self.files.project, definition.file);
        let is_default = home.facts().exports.iter().any(|export| export.name == "default" && export.local == name);
        // What loads a file by its path also calls what the file offers.
        let is_offered = is_default || definition.node.has(Flags::PUBLIC) && definition.node.owner().is_none();
        if is_offered
            && project.importers(home).is_empty()
            && matches!(home.family, Some(Family::Python | Family::Script))
        {
            return true;
        }
        let may_use = |user: &&SourceFile| {
            user.family == home.family
                && project.is_started(user)
                && (user.facts().mentions.contains(name) || project.importers(home).contains(&user.id))
        };
        project.files().iter().filter(may_use).any(|user| {
            let takes_it = |item: &Item, files: &[FileId]| match item {
                Item::Named(taken) if taken != "default" => taken == name,
                _ => is_default && files == [home.id],
            };
            let imports = user.imports().filter(|(fact, target)| takes_it(&fact.import.item, target.files()));
            let imports: Vec<&Import> = imports.map(|(fact, _)| &fact.import).collect();
            // A lazy import or a barrel hands it on under a name that is not followed.
            let is_handed_on = |import: &&Import| import.local.is_empty() || import.exported && import.local != name;
            let names: Vec<&str> = imports.iter().map(|import| import.local.as_str()).chain([name]).collect();
            imports.iter().any(is_handed_on) || self.is_used_in(user, definition, &names)
        })
    }

    fn is_used_in(&mut self, user: &'m SourceFile, definition: At<'v, 'm>, names: &[&str]) -> bool {
        let is_mentioned = names.iter().any(|name| user.facts().mentions.contains(name));
        let Some(root) = is_mentioned.then(|| self.files.open(user, 0)).flatten() else { return false };
        let mentions = root.view.model.nodes().filter(|it| matches!(it.kind(), Kind::Name | Kind::Type));
        let mut uses = mentions.filter(|&it| names.contains(&it.last_name()) && is_read(it)).map(|it| root.to(it));
        uses.any(|it| may_mean(self.files.project, it, definition) && self.runs(it))
    }
}

/// The outermost function around some code, or the constant that holds it. Other code runs when its file is loaded.
fn definition_around(code: Node<'_>) -> Option<Node<'_>> {
    let function = outermost_function(code)?;
    let holder = function.enclosing(Kind::Assign).filter(|it| it.has(Flags::PUBLIC));
    std::iter::once(function).chain(holder).find(|it| it.name().is_some())
}

/// It is neither a definition nor part of a list of exports.
fn is_read(name: Node) -> bool {
    let is_definition = match name.role() {
        Role::Name => !name.parent_is(Kind::Field) && !name.parent_is(Kind::Markup),
        Role::Key => name.parent_is(Kind::Pair),
        role => matches!(role, Role::Target | Role::Param),
    };
    let is_export = || {
        let is_listed = name.parent().is_some_and(|list| matches!(list.kind(), Kind::Root | Kind::Record));
        let is_assigned =
            name.parent().and_then(|it| it.child(Role::Target)).is_some_and(|it| it.text().contains("exports"));
        name.enclosing(Kind::Function).is_none() && (is_listed || is_assigned)
    };
    !is_definition && !name.has(Flags::TEST) && name.enclosing(Kind::Import).is_none() && !is_export()
}

/// Nothing shows that it means a namesake, and it is no type's mention of itself.
fn may_mean(project: &Project, mention: At, definition: At) -> bool {
    let (name, is_method) = (definition.node.name(), definition.node.owner().is_some());
    let is_own =
        definition.node.is(Kind::Class) && outermost_function(mention.node).is_some_and(|it| it.owner() == name);
    let access = mention.node.parent().filter(|it| it.is(Kind::Field) && mention.node.role() == Role::Name);
    let found = project.lookup(mention.file, &access.unwrap_or(mention.node).segments());
    // The member of a variable is looked up among the file's own names, where no method is.
    let found = found.filter(|it| !(is_method && access.is_some() && it.symbol.owner.is_empty()));
    !is_own && !found.is_some_and(|it| Some(it.symbol.name.as_str()) == name && it.file.id != definition.file.id)
}
