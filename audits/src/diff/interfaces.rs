//! Public functions, types and fields that a change alters or takes away.

use auditscan_engine::code;
use auditscan_grammars::{Family, Flags, Kind, Node, Role};

use super::{Diff, Site, Version, cancel, unformatted};
use crate::prose::Statement;

#[derive(Clone)]
struct Parameter {
    name: String,
    written_type: Option<String>,
    /// Callers may leave it out.
    is_optional: bool,
}

struct Item {
    owner: String,
    name: String,
    kind: Kind,
    family: Family,
    parameters: Vec<Parameter>,
    /// A function's result or a field's type.
    written_type: Option<String>,
    shown: String,
    site: Site,
}

pub(crate) struct InterfaceChange {
    pub(crate) owner: String,
    pub(crate) name: String,
    pub(crate) before: String,
    /// `None` when it is gone, or no longer public.
    pub(crate) after: Option<String>,
    /// The parameters that came or went.
    pub(crate) parameters: Vec<String>,
    /// Every call that was valid before still is.
    pub(crate) is_compatible: bool,
    pub(crate) site: Site,
}

impl InterfaceChange {
    pub(crate) fn full_name(&self) -> String {
        if self.owner.is_empty() { self.name.clone() } else { format!("{}.{}", self.owner, self.name) }
    }

    pub(crate) fn in_words(&self) -> String {
        match &self.after {
            Some(after) => format!("{} becomes {}", code(&self.before), code(after)),
            None => format!("{} is no longer offered", code(&self.before)),
        }
    }

    /// To name a function is not yet to announce its new parameters or its removal.
    pub(crate) fn is_declared_in(&self, statement: &Statement) -> bool {
        const REMOVAL: &str = "remov delet drop renam replac retir deprecat privat 删除 移除 重命名 替换";
        let is_constructor = matches!(self.name.as_str(), "__init__" | "constructor" | "new");
        let is_named = statement.affirms(&self.name) || is_constructor && statement.affirms(&self.owner);
        is_named
            && match &self.after {
                None => statement.has_stem(REMOVAL),
                Some(_) => {
                    self.parameters.iter().all(|parameter| statement.names(parameter))
                        || statement.has_stem("signature 签名")
                }
            }
    }
}

pub(crate) fn compare(diff: &Diff) -> Vec<InterfaceChange> {
    let (mut old, mut new) = diff.both(items);
    for item in &mut old {
        item.site.path = diff.later_path(&item.site.path).to_owned();
    }
    let whole = |item: &Item| (item.owner.clone(), unformatted(&item.shown));
    cancel(&mut old, &mut new, |item| (item.site.path.clone(), whole(item)));
    cancel(&mut old, &mut new, whole);
    let is_gone = |name: &str, path: &str| {
        old.iter().any(|item| item.kind == Kind::Class && item.name == name && item.site.path == path)
            && !new.iter().any(|item| item.kind == Kind::Class && item.name == name)
    };
    let mut changes = Vec::new();
    for was in old.iter().filter(|item| !is_gone(&item.owner, &item.site.path)) {
        let namesakes = new.iter().filter(|item| (&item.owner, &item.name) == (&was.owner, &was.name));
        let now = namesakes.min_by_key(|item| item.site.path != was.site.path);
        if now.map_or_else(|| is_reexported(diff, was), |now| is_same_interface(was, now)) {
            continue;
        }
        let only_in = |one: &Item, other: &Item| -> Vec<String> {
            let names = one.parameters.iter().map(|parameter| parameter.name.clone());
            names.filter(|name| other.parameters.iter().all(|parameter| parameter.name != *name)).collect()
        };
        let gained = now.map(|now| only_in(now, was)).filter(|names| !names.is_empty());
        changes.push(InterfaceChange {
            owner: was.owner.clone(),
            name: was.name.clone(),
            before: was.shown.clone(),
            after: now.map(|now| now.shown.clone()),
            parameters: gained.or(now.map(|now| only_in(was, now))).unwrap_or_default(),
            is_compatible: now.is_some_and(|now| {
                accepts_earlier_calls(was, now)
                    && now.parameters[was.parameters.len()..].iter().all(|it| it.is_optional)
            }),
            site: now.map_or_else(|| Site::at_line(&was.site.path, 1), |now| now.site.clone()),
        });
    }
    changes
}

/// The file still offers the name, now as an import or as a value.
fn is_reexported(diff: &Diff, item: &Item) -> bool {
    let Some(facts) = diff.after.file_at(&item.site.path).map(|file| file.facts()) else { return false };
    let passes_on = |import: &auditscan_grammars::Import| import.exported || item.family == Family::Python;
    item.owner.is_empty()
        && (facts.imports.iter().any(|fact| fact.import.local == item.name && passes_on(&fact.import))
            || facts.exports.iter().any(|export| export.name == item.name)
            || facts.symbols.iter().any(|symbol| {
                symbol.name == item.name
                    && symbol.is_public
                    && symbol.kind == auditscan_engine::facts::SymbolKind::Value
            }))
}

/// A type that only one side writes down is no difference, and only Python's callers see a parameter's name.
fn accepts_earlier_calls(was: &Item, now: &Item) -> bool {
    let agree = |a: &Option<String>, b: &Option<String>| a == b || a.is_none() || b.is_none();
    let is_inferred = matches!(was.family, Family::Python | Family::Script);
    let was_named = |name: &str| was.parameters.iter().any(|parameter| parameter.name == name);
    let is_same = |(a, b): (&Parameter, &Parameter)| {
        (a.name == b.name || was.family != Family::Python && !was_named(&b.name))
            && agree(&a.written_type, &b.written_type)
            && (b.is_optional || !a.is_optional)
    };
    was.parameters.len() <= now.parameters.len()
        && was.parameters.iter().zip(&now.parameters).all(is_same)
        && (was.written_type == now.written_type || is_inferred && agree(&was.written_type, &now.written_type))
        && was.shown.starts_with("async ") == now.shown.starts_with("async ")
}

fn is_same_interface(was: &Item, now: &Item) -> bool {
    was.parameters.len() == now.parameters.len() && accepts_earlier_calls(was, now)
}

fn items(version: &Version) -> Vec<Item> {
    let is_program = version.path.ends_with(".go") && version.text.lines().any(|line| line.trim() == "package main");
    if is_program {
        return Vec::new();
    }
    let definitions = version.nodes().filter(|node| match node.kind() {
        Kind::Function | Kind::Enum | Kind::Member => true,
        Kind::Class => !node.has(Flags::EXTENSION),
        Kind::Assign => node.class().is_some() && node.child(Role::Type).is_some(),
        _ => false,
    });
    let outermost = definitions.filter(|node| node.enclosing(Kind::Function).is_none() && is_public(*node));
    outermost.filter_map(|node| item(version, node)).collect()
}

fn holder(node: Node) -> Option<Node> {
    node.class().or(node.parent().filter(|parent| parent.is(Kind::Enum)))
}

fn is_public(node: Node) -> bool {
    let (name, holder) = (node.name().unwrap_or_default(), holder(node));
    let holder_is_public = holder.is_none_or(is_public);
    match node.model().language.family() {
        Family::Python => (!name.starts_with('_') || name == "__init__") && holder_is_public,
        Family::Go => {
            let is_exported = |name: &str| name.starts_with(char::is_uppercase);
            is_exported(name) && node.owner().is_none_or(is_exported)
        }
        // The methods of an object literal are values, as its other entries are.
        Family::Script if node.parent_is(Kind::Record) => false,
        Family::Script if holder.is_some() => {
            holder_is_public && !node.has(Flags::PRIVATE) && !name.starts_with(['#', '_'])
        }
        Family::Script => {
            node.has(Flags::PUBLIC) || node.parent().is_some_and(|it| it.is(Kind::Assign) && it.has(Flags::PUBLIC))
        }
        Family::Rust => match holder {
            Some(holder) if holder.is(Kind::Enum) || holder.has(Flags::ABSTRACT) => holder_is_public,
            // `pub(crate)` is no promise to anyone outside.
            _ => {
                node.text().starts_with("pub ") && holder.is_none_or(|it| it.has(Flags::EXTENSION) || holder_is_public)
            }
        },
    }
}

fn item(version: &Version, node: Node) -> Option<Item> {
    let name = node.name()?;
    let tidy = |part: Node| as_written(part).trim_start_matches(':').split_whitespace().collect::<Vec<_>>().join(" ");
    let own = node.children_as(Role::Param).filter(|part| !matches!(part.text(), "self" | "cls"));
    let results: Vec<String> = node.children_as(Role::Type).map(tidy).collect();
    let result = (!results.is_empty()).then(|| results.join(", "));
    let owner = node.owner().or_else(|| holder(node)?.name()).unwrap_or_default();
    let mut shown = if owner.is_empty() { name.to_owned() } else { format!("{owner}.{name}") };
    if node.is(Kind::Function) {
        let is_async = node.text().split(['(', '=']).next().is_some_and(|head| head.split(' ').any(|it| it == "async"));
        let list = own.clone().map(tidy).collect::<Vec<_>>().join(", ");
        shown = format!("{}{shown}({list})", if is_async { "async " } else { "" });
    }
    if let Some(result) = &result {
        shown = format!("{shown}{} {result}", if node.is(Kind::Function) { " ->" } else { ":" });
    }
    Some(Item {
        owner: owner.to_owned(),
        name: name.to_owned(),
        kind: if node.is(Kind::Enum) { Kind::Class } else { node.kind() },
        family: node.model().language.family(),
        // Python's `**rest` always stands last, so a parameter added before it displaces nothing.
        parameters: own.filter(|part| !as_written(*part).starts_with("**")).flat_map(parameters).collect(),
        written_type: result.as_deref().map(unformatted),
        shown,
        site: Site { function: None, ..version.site(node.name_node()?) },
    })
}

/// With the stars of Python's `*args` and `**rest`, which the model leaves out of an untyped parameter.
fn as_written(part: Node<'_>) -> &str {
    let (text, span) = (&part.model().text, part.span().range());
    &text[text[..span.start].trim_end_matches('*').len()..span.end]
}

/// Go declares several parameters at once, and a destructured parameter is still one.
fn parameters(node: Node) -> Vec<Parameter> {
    let head = as_written(node).split(':').next().unwrap_or_default();
    let is_optional = node.value().is_some() || head.ends_with('?') || head.starts_with('*') || head.contains("...");
    let written_type = node.child(Role::Type).map(|written| unformatted(written.text()));
    let mut names: Vec<&str> = node.children_as(Role::Target).map(Node::last_name).collect();
    if names.is_empty() {
        names.push(node.last_name());
    }
    let parameter = |name: &str| Parameter { name: name.to_owned(), written_type: written_type.clone(), is_optional };
    names.into_iter().map(parameter).collect()
}
