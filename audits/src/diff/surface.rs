//! The flags, environment variables, routes and stored fields that a change adds.

use std::sync::LazyLock;

use auditscan_engine::paths;
use auditscan_grammars::{Flags, Kind, Node, Op, Role};
use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::{Diff, Site, Version, stored};
use crate::prose::Statement;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Opening {
    Flag,
    Variable,
    Route,
    /// A column, or a key of a store.
    StoredField,
    /// A field of a type that is written out, as JSON for example.
    SerialisedField,
}

pub(crate) struct Addition {
    pub(crate) kind: Opening,
    pub(crate) name: String,
    /// A route's method, or a field's table or type.
    pub(crate) owner: String,
    pub(crate) default: Option<String>,
    pub(crate) site: Site,
}

impl Addition {
    pub(super) fn new(kind: Opening, owner: &str, name: &str, site: Site) -> Self {
        Self { kind, name: name.to_owned(), owner: owner.to_owned(), default: None, site }
    }

    pub(crate) fn full_name(&self) -> String {
        match self.kind {
            _ if self.owner.is_empty() => self.name.clone(),
            Opening::Route => format!("{} {}", self.owner, self.name),
            _ => format!("{}.{}", self.owner, self.name),
        }
    }

    pub(crate) fn is_named_in(&self, statement: &Statement) -> bool {
        match self.kind {
            Opening::Route => statement.has_route(&self.name),
            Opening::Flag => {
                statement.has_text(&self.name) || statement.has_stem("flag option") && statement.affirms(&self.name)
            }
            _ => statement.affirms(&self.name),
        }
    }
}

pub(crate) fn additions(diff: &Diff) -> Vec<Addition> {
    let (old, mut new) = diff.both(|version| {
        let found = version.nodes().filter_map(|node| {
            variable(version, node).or_else(|| flag(version, node)).or_else(|| route(version, node))
        });
        found.chain(stored::fields(version)).collect()
    });
    let identity = |addition: &Addition| (addition.kind, addition.full_name());
    let mut seen: FxHashSet<_> = old.iter().map(identity).collect();
    // Every field of a new type is new, and that says nothing.
    let had_owner = |new: &Addition| old.iter().any(|old| (old.kind, &old.owner) == (new.kind, &new.owner));
    new.retain(|new| (new.kind != Opening::SerialisedField || had_owner(new)) && seen.insert(identity(new)));
    let variables: Vec<&str> = new.iter().filter(|it| it.kind == Opening::Variable).map(|it| &*it.name).collect();
    let before = &diff.change.before;
    let sources = before.files().par_iter().filter(|file| !variables.is_empty() && file.is_production());
    let read_elsewhere: FxHashSet<String> = sources
        .filter_map(|file| before.text(&file.path))
        .flat_map_iter(|text| variables.iter().filter(move |name| reads_variable(&text, name)))
        .map(|name| (*name).to_owned())
        .collect();
    new.retain(|addition| addition.kind != Opening::Variable || !read_elsewhere.contains(&addition.name));
    new
}

fn reads_variable(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| {
        let goes_on = text[at + name.len()..].starts_with(|next: char| next.is_alphanumeric() || next == '_');
        !goes_on && (text[..at].ends_with(['"', '\'']) || text[..at].ends_with("env."))
    })
}

fn variable(version: &Version, node: Node) -> Option<Addition> {
    const AMBIENT: &str = "NODE_ENV HOME PATH USER PWD TMPDIR CI DEV PROD MODE SHELL TERM APPDATA LOCALAPPDATA \
                           USERPROFILE OUT_DIR GITHUB_ACTIONS OS EXPO_OS SSR NEXT_RUNTIME";
    let is_environment = |object: Node| matches!(object.last_name(), "env" | "environ");
    let (name, default) = match node.kind() {
        Kind::Field | Kind::Index if node.role() != Role::Target && is_environment(node.child(Role::Object)?) => {
            (node.last_name(), None)
        }
        Kind::Call => {
            let callee = node.segments().join(".").to_ascii_lowercase();
            let reads = callee.contains("env") && !["set", "remove", "put"].iter().any(|verb| callee.contains(verb));
            let mut arguments = node.arguments();
            (arguments.next().filter(|_| reads)?.constant_string()?, arguments.next())
        }
        _ => return None,
    };
    let is_shouted = name.len() > 1 && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    if !is_shouted || AMBIENT.split(' ').any(|known| known == name) || name.starts_with("CARGO_") {
        return None;
    }
    let default = default.map(|given| given.value().unwrap_or(given)).or_else(|| fallback_of(node));
    let addition = Addition::new(Opening::Variable, "", name, version.site(node));
    Some(Addition { default: default.map(|value| value.text().to_owned()), ..addition })
}

/// `b` in `a || b`, `Number(a) ?? b` and `a.ok().unwrap_or(b)`.
fn fallback_of(read: Node) -> Option<Node> {
    let wraps = |outer: &Node| matches!(outer.kind(), Kind::Call | Kind::Field | Kind::Binary);
    read.ancestors().take_while(wraps).find_map(|outer| match outer.kind() {
        Kind::Binary if outer.op() == Op::Or => outer.children().last().filter(|last| !last.contains(read)),
        Kind::Call if outer.last_name().starts_with("unwrap_or") => {
            outer.arguments().next().map(|given| given.child(Role::Body).unwrap_or(given))
        }
        _ => None,
    })
}

fn flag(version: &Version, node: Node) -> Option<Addition> {
    static LONG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(?:-\w[, |]+)?(--[a-zA-Z][\w-]*)").expect("a valid pattern"));
    static CLAP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)^#\[(?:arg|clap|structopt)\(.*?\blong\b(?:\s*=\s*"([^"]+)")?"#).expect("a valid pattern")
    });
    static CLAP_DEFAULT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"default_value\w*\s*=\s*([^,)]+)").expect("a valid pattern"));
    let (name, default) = match node.kind() {
        Kind::Member => {
            let (attribute, long) = node.decorators().find_map(|it| Some((it, CLAP.captures(it.text())?)))?;
            let name =
                long.get(1).map(|name| name.as_str()).or(node.name())?.trim_start_matches("r#").replace('_', "-");
            (format!("--{name}"), CLAP_DEFAULT.captures(attribute.text()).map(|found| found[1].to_owned()))
        }
        Kind::Call => {
            let (method, segments) = (node.last_name(), node.segments());
            let mut texts = node.arguments().filter_map(Node::constant_string);
            let is_go_flag = segments.iter().any(|it| matches!(*it, "flag" | "pflag" | "Flags" | "PersistentFlags"))
                && node.arguments().count() >= 3;
            if is_go_flag {
                let default = node.arguments().nth(node.arguments().count() - 2);
                (format!("--{}", texts.next()?), default.map(|value| value.text().to_owned()))
            } else if method == "long" && segments.contains(&"Arg") {
                (format!("--{}", texts.next()?), None)
            } else if method.to_ascii_lowercase().ends_with("option") || method == "add_argument" {
                let name = texts.find_map(|text| LONG.captures(text))?[1].to_owned();
                let third = node.arguments().nth(2).filter(|_| !version.path.ends_with(".py"));
                let default = node.entry("default").or(third.filter(|value| value.size() == 1));
                (name, default.map(|value| value.text().to_owned()))
            } else {
                return None;
            }
        }
        _ => return None,
    };
    Some(Addition { default, ..Addition::new(Opening::Flag, "", &name, version.site(node)) })
}

fn route(version: &Version, node: Node) -> Option<Addition> {
    const METHODS: [&str; 5] = ["GET", "POST", "PUT", "PATCH", "DELETE"];
    static ATTRIBUTE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"^#\[(get|post|put|patch|delete)\("([^"]*)""#).expect("a valid pattern"));
    let found = |method: &str, path: &str| Some(Addition::new(Opening::Route, method, path, version.site(node)));
    match node.kind() {
        Kind::Decorator => ATTRIBUTE.captures(node.text()).and_then(|it| found(&it[1].to_ascii_uppercase(), &it[2])),
        Kind::Function if paths::stem(&version.path) == "route" => {
            let folder = format!("/{}", paths::parent(&version.path));
            found(node.name().filter(|name| METHODS.contains(name))?, &folder[folder.find("/app/")? + "/app".len()..])
        }
        Kind::Call => {
            let verb = node.last_name().to_ascii_uppercase();
            let is_generic = matches!(&*verb, "ROUTE" | "API_ROUTE" | "HANDLE" | "HANDLEFUNC" | "WEBSOCKET");
            let written = node.arguments().next().filter(|_| is_generic || METHODS.contains(&&*verb))?;
            let written = written.constant_string()?;
            let (method, path) = written.split_once(' ').unwrap_or((if is_generic { "" } else { &verb }, written));
            let is_decorator = node.parent_is(Kind::Decorator);
            if !(path.starts_with('/') && (is_decorator || registers_handler(node)) || is_decorator && path.is_empty())
            {
                return None;
            }
            let listed = node.entry("methods").and_then(Node::first_child).or(node.arguments().nth(1));
            let listed = listed.map(|it| it.chain_root().last_name().to_ascii_uppercase());
            let listed = listed.filter(|it| method.is_empty() && METHODS.contains(&&**it));
            found(listed.as_deref().unwrap_or(method), if path.is_empty() { "/" } else { path })
        }
        _ => None,
    }
}

/// A client's `api.post("/x", body)` looks the same, but its result is used.
fn registers_handler(call: Node) -> bool {
    let Some(handler) = call.arguments().skip(1).last() else { return false };
    let receiver = call.receiver().map(|it| it.chain_root().text().to_ascii_lowercase()).unwrap_or_default();
    let is_client = ["client", "axios", "session", "request"].iter().any(|word| receiver.contains(word));
    let is_statement = call.parent().is_some_and(|it| matches!(it.kind(), Kind::Block | Kind::Root))
        && !call.has(Flags::TAIL)
        && !call.model().text[..call.span().start as usize].trim_end().ends_with("await");
    let is_router = receiver.contains("rout") || matches!(&*receiver, "app" | "server" | "fastify");
    let could_handle = matches!(handler.kind(), Kind::Function | Kind::Name | Kind::Field | Kind::Call);
    could_handle && !is_client && (is_statement || is_router || handler.is(Kind::Function))
}
