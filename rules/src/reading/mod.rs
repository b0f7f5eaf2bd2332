//! Readings of code that several rules share.

pub(crate) mod admission;
pub(crate) mod calls;
pub(crate) mod confession;
pub(crate) mod files;
pub(crate) mod guards;
pub(crate) mod importers;
pub(crate) mod promise;
pub(crate) mod provenance_library;
pub(crate) mod running;
pub(crate) mod subject;
pub(crate) mod success;

use auditscan_engine::locals::is_receiver;
use auditscan_engine::{FileView, Finding, Project, SourceFile, Status, code, paths};
use auditscan_grammars::{Family, Flags, Kind, Node, Role, Span};
use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use importers::{is_old_copy, is_retired};

/// A place in a file, kept after its model is dropped.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Site {
    pub(crate) span: Span,
    pub(crate) function: Option<String>,
    /// The name by which other code would reach it; `None` when it runs without being named.
    entry: Option<CompactString>,
    is_dead: bool,
}

impl Site {
    pub(crate) fn new(node: Node, span: Span) -> Self {
        let holder = outermost_function(node).filter(|&function| !is_entry_point(function));
        Self {
            span,
            function: node.function_path(),
            entry: holder.and_then(Node::name).map(CompactString::new),
            is_dead: is_dead(node) || is_unreachable(node),
        }
    }

    pub(crate) fn of(node: Node) -> Self {
        Self::new(node, node.span())
    }

    pub(crate) fn is_reached(&self, project: &Project, file: &SourceFile) -> bool {
        self.unused(project, file).is_none()
    }

    /// The function or the file that nothing uses.
    fn unused<'a>(&'a self, project: &Project, file: &'a SourceFile) -> Option<&'a str> {
        let is_unused = |name: &&str| {
            let is_default = file.facts().exports.iter().any(|e| e.name == "default" && e.local == *name);
            if is_default { project.is_passed_over(file) } else { !project.is_used(name) }
        };
        let stranded = || project.is_stranded(file).then(|| paths::file_name(&file.path));
        self.entry.as_deref().filter(is_unused).or_else(stranded)
    }

    /// A finding here, which says so when nothing calls the code.
    pub(crate) fn finding(
        &self,
        project: &Project,
        file: &SourceFile,
        status: Status,
        key: &str,
        said: &str,
    ) -> Finding {
        let unreached = self.unused(project, file);
        let aside =
            unreached.map(|name| format!(" Nothing in this project uses {} yet.", code(name))).unwrap_or_default();
        Finding::new(status, file.place(self.span), key, format!("{said}{aside}")).in_function(self.function.clone())
    }

    /// What the code proves is a violation only where something runs it.
    pub(crate) fn status(&self, project: &Project, file: &SourceFile, is_proved: bool) -> Status {
        match () {
            () if self.is_dead || is_retired(project, file) => Status::Advisory,
            () if is_proved && !is_old_copy(project, file) && self.is_reached(project, file) => Status::Violation,
            () => Status::NeedsReview,
        }
    }
}

/// It lies in a function that only its own module could call, and nothing there names that function.
fn is_dead(node: Node) -> bool {
    let model = node.model();
    let is_unnamed = |function: Node| {
        let is_declared = function.parent().is_some_and(|holder| {
            matches!(holder.kind(), Kind::Root | Kind::Block)
                || holder.child(Role::Target).is_some_and(|it| it.is(Kind::Name))
        });
        let name = function.name().filter(|_| is_declared && !function.has(Flags::PUBLIC) && !is_entry_point(function));
        name.is_some_and(|name| {
            model.text.matches(name).nth(1).is_none() && model.exports.iter().all(|it| it.local != name)
        })
    };
    // A script that exports nothing may serve a page, whose markup calls its functions.
    model.language.family() == Family::Script
        && model.text.contains("export ")
        && std::iter::once(node).chain(node.ancestors()).filter(|holder| holder.is(Kind::Function)).any(is_unnamed)
}

/// It comes after a `return` or a `throw` of its own block. A function there is hoisted.
fn is_unreachable(node: Node) -> bool {
    let ends = |earlier: Node| matches!(earlier.kind(), Kind::Return | Kind::Throw);
    let mut statements = node.lineage().filter(|it| it.parent_is(Kind::Block) && !it.is(Kind::Function));
    node.model().language.family() != Family::Go && statements.any(|it| it.earlier_siblings().any(ends))
}

/// A framework or the language calls it: a route, a command, a constructor, a table's entry, a callback among a call's options, or one that is called where it stands.
fn is_entry_point(function: Node) -> bool {
    let registers = |decorator: Node| decorator.text().contains('(') && !decorator.text().starts_with("#[allow");
    function.decorators().any(registers)
        || function.role() == Role::Callee
        || function.ancestors().take(2).any(|options| options.is(Kind::Record) && options.role() == Role::Argument)
        || function.parent().and_then(|entry| entry.child(Role::Key)).is_some_and(|key| key.is(Kind::Text))
        || function.name().is_some_and(|name| {
            name.starts_with("__")
                || matches!(name, "generateStaticParams" | "generateMetadata" | "getServerSideProps" | "getStaticProps")
                || name == "handle" && function.owner() == Some("Command")
                || matches!(name, "main" | "constructor" | "GET" | "POST" | "PUT" | "PATCH" | "DELETE" | "handler")
        })
}

pub(crate) fn outermost_function(node: Node<'_>) -> Option<Node<'_>> {
    std::iter::once(node).chain(node.ancestors()).filter(|holder| holder.is(Kind::Function)).last()
}

/// The name is how a method around it calls its own object.
pub(crate) fn is_own_object(name: Node) -> bool {
    name.ancestors().any(|method| method.is(Kind::Function) && is_receiver(method, name.text()))
}

/// The nodes of a kind that ship.
pub(crate) fn shipped<'m>(file: &FileView<'m>, kind: Kind) -> impl Iterator<Item = Node<'m>> {
    file.model.nodes_of(kind).filter(|node| !node.has(Flags::TEST))
}

/// The names of the functions, types and modules around a node, nearest first.
pub(crate) fn containers(node: Node<'_>) -> impl Iterator<Item = &str> {
    let scopes = std::iter::once(node).chain(node.ancestors());
    let scopes = scopes.filter(|scope| matches!(scope.kind(), Kind::Function | Kind::Class | Kind::Module));
    scopes.flat_map(|scope| [scope.name(), scope.owner()]).flatten()
}

/// The paths under which the functions around a node are served.
pub(crate) fn routes(node: Node<'_>) -> impl Iterator<Item = &str> {
    let functions = std::iter::once(node).chain(node.ancestors()).filter(|holder| holder.is(Kind::Function));
    let registrations =
        functions.flat_map(|function| function.decorators().filter_map(Node::first_child).chain(function.parent()));
    registrations.filter_map(|call| call.arguments().next()?.constant_string()).filter(|path| path.starts_with('/'))
}

/// From a function's name to its end, without the decorators and comments above it.
pub(crate) fn extent(function: Node) -> Span {
    Span { start: function.name_node().unwrap_or(function).span().start, end: function.span().end }
}

/// The reads of a variable, wherever it is visible.
pub(crate) fn reads<'m>(file: &FileView<'m>, variable: Node<'m>) -> Vec<Node<'m>> {
    let bindings = file.locals.bindings(variable);
    let Some(first) = bindings.first() else { return Vec::new() };
    let is_read = |name: &Node<'m>| {
        name.is(Kind::Name)
            && name.text() == variable.text()
            && !matches!(name.role(), Role::Name | Role::Target | Role::Param)
            && !(name.role() == Role::Key && name.parent_is(Kind::Pair))
            && !name.has(Flags::TEST)
            && bindings.iter().all(|binding| binding.name != *name)
            && file.locals.bindings(*name).first().is_some_and(|binding| binding.scope == first.scope)
    };
    first.scope.subtree().filter(is_read).collect()
}

/// Whether a function's body reads none of its parameters.
pub(crate) fn ignores_inputs(function: Node) -> bool {
    let body = function.child(Role::Body).into_iter().flat_map(Node::subtree);
    let names = body.filter(|node| node.is(Kind::Name));
    function.parameters().all(|parameter| names.clone().all(|name| name.text() != parameter.text()))
}
