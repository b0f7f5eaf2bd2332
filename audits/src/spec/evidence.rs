//! What a branch shows of itself: what it tests, what it says, and how it ends.

use std::sync::LazyLock;

use auditscan_engine::vocabulary::words;
use auditscan_engine::{FileView, branches};
use auditscan_grammars::{Flags, Kind, Node, Op, Role, Span};
use regex::Regex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::conduct::{Conduct, conduct, is_console};
use super::status::{self, Ending};
use super::terms::{Term, digest, terms, wording};

static HOLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$?\{[^{}]*\}|%[-+#\d.]*[a-z]|\\[nrt]").expect("the pattern is valid"));
const OPTION_HOLDERS: [&str; 8] = ["options", "opts", "flags", "args", "argv", "cli", "cmd", "option"];
/// Words that name how a quantity is measured, not what it is.
const MEASURING: &str = "len length count size num number value max min limit default total get";

#[derive(Serialize, Deserialize)]
pub(super) struct Branch {
    pub(super) id: String,
    pub(super) kind: String,
    pub(super) line: u32,
    pub(super) span: Span,
    pub(super) function: Option<String>,
    pub(super) condition: Option<String>,
    /// The function around it, or the statement when there is none.
    pub(super) home: Span,
    pub(super) home_digest: String,
    /// For an early return, the position of the branch that it ends.
    pub(super) follows: Option<usize>,
    pub(super) conduct: Conduct,
    pub(super) messages: Vec<Message>,
    pub(super) ending: Option<Ending>,
    /// The command-line flags that it may test, and whether each is read from something named for options.
    pub(super) flags: Vec<(String, bool)>,
    /// The strings and environment variables that it tests.
    pub(super) literals: Vec<String>,
    pub(super) limit: Option<Fallback>,
    pub(super) about: Vec<Term>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Message {
    pub(super) text: String,
    /// Of all the statement's strings together.
    pub(super) wording: Vec<Term>,
    /// When values are put into `text`: the words around them, without a leading "Error:".
    pub(super) frame: Option<Vec<Term>>,
    pub(super) is_console: bool,
}

/// A named thing and the literal that it is compared with, or falls back to.
#[derive(Serialize, Deserialize)]
pub(super) struct Fallback {
    pub(super) subject: Vec<Term>,
    pub(super) number: Option<f64>,
    pub(super) value: String,
    pub(super) code: String,
    pub(super) span: Span,
    pub(super) line: u32,
    pub(super) function: Option<String>,
}

pub(super) fn branches(file: &FileView) -> Vec<Branch> {
    let mut digests: FxHashMap<u32, String> = FxHashMap::default();
    let mut positions: FxHashMap<u32, usize> = FxHashMap::default();
    let mut read = Vec::new();
    for branch in branches::branches(file.model) {
        let node = file.model.node(branch.node);
        if node.has(Flags::TEST) {
            continue;
        }
        let is_test_of_its_own = branch.kind != "else";
        let body = match node.kind() {
            Kind::If if is_test_of_its_own => node.child(Role::Then).unwrap_or(node),
            Kind::Assign if is_test_of_its_own => node.child(Role::Else).unwrap_or(node),
            _ => node,
        };
        let tests: Vec<Node> = node.children_as(Role::Condition).filter(|_| is_test_of_its_own).collect();
        let statements: Vec<Node> = body
            .statements()
            .into_iter()
            .filter(|inner| !matches!(inner.kind(), Kind::If | Kind::Switch | Kind::Try | Kind::Loop))
            .collect();
        let messages: Vec<Message> = statements.iter().filter_map(|&statement| message(file, statement)).collect();
        let ending = statements.iter().find_map(|&statement| status::of_code(statement));
        let home = node.named_function().unwrap_or(node.statement());
        let follows = node
            .lineage()
            .take(3)
            .find_map(|link| positions.get(&link.id()).copied())
            .filter(|_| branch.kind == "early-return");
        positions.insert(body.id(), read.len());
        let said: String = messages.iter().map(|message| format!(" {}", message.text)).collect();
        let first_line = file.model.text[node.span().range()]
            .find('\n')
            .map_or(node.span(), |end| Span::new(node.span().start as usize, node.span().start as usize + end));
        read.push(Branch {
            conduct: conduct(file, node, body, !messages.is_empty(), ending),
            home_digest: digests.entry(home.id()).or_insert_with(|| digest(home.text())).clone(),
            about: terms(&format!("{}{said}", branch.condition.as_deref().unwrap_or_default())),
            flags: tests.iter().flat_map(|test| test.subtree()).filter_map(flag).collect(),
            literals: tests.iter().flat_map(|test| test.subtree()).filter_map(literal).collect(),
            limit: tests.iter().flat_map(|test| test.subtree()).find_map(|part| limit(file, part)),
            id: branch.id,
            kind: branch.kind.to_owned(),
            line: branch.line,
            span: first_line,
            function: branch.function,
            condition: branch.condition,
            home: home.span(),
            follows,
            messages,
            ending,
        });
    }
    read
}

/// The strings of one statement, with those of the constants that it names.
fn message<'m>(file: &FileView<'m>, statement: Node<'m>) -> Option<Message> {
    const LARGEST_CONSTANT: u32 = 12;
    let constant = |part: Node<'m>| {
        Some(file.locals.resolved(part))
            .filter(|value| *value != part && value.size() < LARGEST_CONSTANT && part.role() != Role::Callee)
    };
    let parts = statement.own_subtree().flat_map(|part| {
        constant(part).filter(|_| part.is(Kind::Name)).map_or(vec![part], |value| value.subtree().collect())
    });
    let texts: Vec<&str> = parts
        .filter(|part| part.role() != Role::Key && part.lineage().skip(1).all(|outer| !outer.is(Kind::Text)))
        .filter_map(Node::string)
        .collect();
    let text = *texts.iter().max_by_key(|text| text.len())?;
    let has_holes = text.contains(['{', '%']) || text.ends_with([' ', ':', '\'']);
    let bare = ["Error:", "error:", "Warning:", "warning:"].iter().find_map(|label| text.strip_prefix(label));
    let frame = has_holes.then(|| wording(&HOLE.replace_all(bare.unwrap_or(text), " ")));
    let wording = wording(&HOLE.replace_all(&texts.join(" "), " "));
    (wording.len() > 1 && (text.contains(' ') || !text.is_ascii())).then(|| Message {
        text: text.to_owned(),
        wording,
        frame,
        is_console: is_console(statement),
    })
}

fn flag(part: Node) -> Option<(String, bool)> {
    if let Some(written) = part.constant_string() {
        return written.starts_with("--").then(|| (written.to_owned(), true));
    }
    let is_whole = matches!(part.kind(), Kind::Field | Kind::Name)
        && !matches!(part.role(), Role::Name | Role::Object | Role::Callee);
    let is_option = part.segments().iter().rev().skip(1).any(|holder| OPTION_HOLDERS.contains(holder))
        && part.role() != Role::Argument;
    let is_switch = part.role() == Role::Condition
        || part.parent().is_some_and(|parent| matches!(parent.op(), Op::Not | Op::And | Op::Or));
    (is_whole && (is_option || is_switch)).then(|| (format!("--{}", words(part.last_name()).join("-")), is_option))
}

fn literal(part: Node) -> Option<String> {
    let is_variable = part.is(Kind::Field) && part.segments().contains(&"env") && part.last_name() != "env";
    let text = if is_variable { part.last_name() } else { part.constant_string()? };
    let is_type_test = part.parent().is_some_and(|test| test.text().starts_with("typeof"));
    (text.chars().filter(|character| character.is_alphanumeric()).count() > 1
        && !is_type_test
        && !matches!(text, "true" | "false"))
    .then(|| text.to_owned())
}

fn named<'m>(subject: &str, value: Node<'m>, whole: Node<'m>) -> Option<Fallback> {
    let measuring = terms(MEASURING);
    let subject: Vec<Term> = terms(subject).into_iter().filter(|term| !measuring.contains(term)).collect();
    let written = value.constant_string().or(value.number().map(|_| value.text()))?;
    (!subject.is_empty()).then(|| Fallback {
        subject,
        number: value.number(),
        value: written.to_owned(),
        code: whole.text().to_owned(),
        span: whole.span(),
        line: whole.line(),
        function: whole.function_path(),
    })
}

fn limit<'m>(file: &FileView<'m>, comparison: Node<'m>) -> Option<Fallback> {
    let sides = comparison.children().filter(|_| comparison.is(Kind::Binary) && comparison.op().is_comparison());
    let bound = sides
        .map(|side| file.locals.resolved(side))
        .find(|side| side.number().is_some_and(|value| value != 0.0 && value != 1.0))?;
    named(comparison.text(), bound, comparison)
}

/// Every value that the file gives a setting when nobody else does.
pub(super) fn fallbacks<'m>(file: &FileView<'m>) -> Vec<Fallback> {
    let of = |node: Node<'m>| {
        let (subject, value) = match node.kind() {
            Kind::Param | Kind::Member => (node.child(Role::Target).or(node.child(Role::Name))?.text(), node.value()?),
            Kind::Assign => (node.name().filter(|name| name.to_lowercase().contains("default"))?, node.value()?),
            Kind::Binary if node.op() == Op::Or => (node.first_child()?.last_name(), node.children().last()?),
            Kind::Call if node.last_name() == "unwrap_or" => (node.receiver()?.last_name(), node.arguments().next()?),
            Kind::Call if matches!(node.last_name(), "get" | "getenv" | "Int" | "String") => {
                (node.arguments().next()?.constant_string()?, node.arguments().nth(1)?)
            }
            Kind::Call if node.last_name() == "add_argument" => {
                (node.arguments().next()?.constant_string()?, node.entry("default")?)
            }
            Kind::Pair
                if node
                    .named_function()
                    .and_then(Node::name)
                    .or(node.statement().name())
                    .is_some_and(|name| name.to_lowercase().contains("default")) =>
            {
                (node.key()?, node.value()?)
            }
            _ => return None,
        };
        named(subject, file.locals.resolved(value), node).filter(|found| !found.value.is_empty())
    };
    file.model.nodes().filter(|node| !node.has(Flags::TEST)).filter_map(of).collect()
}
