//! Which functions of a file a test runner collects.

use auditscan_engine::vocabulary::words;
use auditscan_engine::{FileView, Purpose, paths};
use auditscan_grammars::{Family, Kind, Language, Node, Role, Span};

use super::tokens;

/// What may follow `it`, `test` or `describe` in a call that declares tests.
const MODIFIERS: [&str; 18] = [
    "skip",
    "only",
    "each",
    "for",
    "todo",
    "fails",
    "failing",
    "fail",
    "fixme",
    "concurrent",
    "sequential",
    "serial",
    "parallel",
    "shuffle",
    "skipIf",
    "runIf",
    "if",
    "describe",
];
const HOOKS: [&str; 11] = [
    "setUp",
    "setUpClass",
    "asyncSetUp",
    "setUpModule",
    "setup_method",
    "setup_class",
    "setup_module",
    "setup_function",
    "before",
    "beforeEach",
    "beforeAll",
];

pub(super) struct Found<'m> {
    pub(super) name: String,
    pub(super) name_span: Span,
    /// The function, or the call that registers it.
    pub(super) definition: Node<'m>,
    pub(super) function: Option<Node<'m>>,
    pub(super) groups: Vec<(String, Node<'m>)>,
    pub(super) is_support: bool,
}

/// Whether a runner picks up a file of this name with no further configuration.
pub(crate) fn is_collected(path: &str) -> bool {
    let name = paths::file_name(path);
    match Language::of_path(path).map(Language::family) {
        Some(Family::Python) => name.starts_with("test") || name.ends_with("_test.py"),
        Some(Family::Go) => name.ends_with("_test.go") && !name.starts_with(['_', '.']),
        Some(Family::Script) => {
            let tag = name.rsplit(['.', '-', '_']).nth(1).unwrap_or_default();
            matches!(tag, "test" | "spec" | "cy") || path.split('/').any(|part| matches!(part, "__tests__" | "test"))
        }
        Some(Family::Rust) => true,
        None => false,
    }
}

pub(super) fn tests<'m>(file: &FileView<'m>) -> Vec<Found<'m>> {
    let functions = || file.model.nodes_of(Kind::Function);
    let found: Vec<Found> = match file.family() {
        Family::Script => file.model.nodes_of(Kind::Call).filter_map(|call| registered(file, call)).collect(),
        _ => functions().filter(|&function| is_test(file, function)).filter_map(|test| defined(test, false)).collect(),
    };
    if found.is_empty() && file.purpose == Purpose::Test && !is_collected(file.path) {
        let outermost = functions().filter(|function| function.enclosing(Kind::Function).is_none());
        return outermost.filter_map(|function| defined(function, true)).collect();
    }
    found
}

fn is_test(file: &FileView, function: Node) -> bool {
    let name = function.child(Role::Name).map_or("", Node::text);
    match file.family() {
        Family::Python => {
            let is_suite = |class: Node| {
                let is_named_so =
                    |name: &str| name.starts_with("Test") || name.ends_with("Mixin") || name.ends_with("Tests");
                class.name().is_some_and(is_named_so) || class.child(Role::Base).is_some()
            };
            file.purpose == Purpose::Test
                && name.starts_with("test")
                && function.enclosing(Kind::Function).is_none()
                && function.class().is_none_or(is_suite)
                && !is_fixture(function)
        }
        Family::Go => {
            let rest = name.strip_prefix("Test").or(name.strip_prefix("Fuzz"));
            file.path.ends_with("_test.go")
                && name != "TestMain"
                && rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
        }
        _ => function.decorators().any(|attribute| {
            let path = attribute.text().split(['(', '=']).next().unwrap_or_default();
            let last = tokens::identifiers(path).last().unwrap_or_default();
            matches!(last, "test" | "rstest" | "test_case") || last.ends_with("_test")
        }),
    }
}

pub(super) fn is_fixture(function: Node) -> bool {
    function.decorators().filter_map(Node::value).any(|decorator| decorator.last_name().ends_with("fixture"))
}

fn defined(function: Node, is_support: bool) -> Option<Found> {
    let holders = function.ancestors().filter(|node| matches!(node.kind(), Kind::Class | Kind::Module));
    let mut groups: Vec<_> = holders.filter_map(|holder| Some((holder.name()?.to_owned(), holder))).collect();
    groups.reverse();
    let name = match function.child(Role::Receiver).and(function.owner()) {
        Some(suite) => format!("{suite}.{}", function.name()?),
        None => function.name()?.to_owned(),
    };
    let name_span = function.name_node()?.span();
    Some(Found { name, name_span, definition: function, function: Some(function), groups, is_support })
}

#[derive(PartialEq)]
enum Declares {
    Test,
    Group,
}

/// The expression that a declaring call starts from, with an alias such as `const maybe = ci ? it.skip : it` followed.
pub(super) fn runner<'m>(file: &FileView<'m>, call: Node<'m>) -> Node<'m> {
    let root = call.chain_root();
    let is_runner = |node: Node| node.is(Kind::Name) && named_runner(node.text()).is_some();
    Some(tokens::resolved(file, root))
        .filter(|alias| !is_runner(root) && alias.subtree().any(is_runner))
        .unwrap_or(root)
}

fn named_runner(name: &str) -> Option<Declares> {
    match name {
        "it" | "test" | "specify" | "xit" | "xtest" | "xspecify" | "fit" => Some(Declares::Test),
        "describe" | "context" | "suite" | "xdescribe" | "xcontext" | "fdescribe" => Some(Declares::Group),
        _ => None,
    }
}

fn declares<'m>(file: &FileView<'m>, call: Node<'m>) -> Option<Declares> {
    let title = call.arguments().next().filter(|_| call.role() != Role::Callee && call.is(Kind::Call))?;
    let segments = call.segments();
    let has_function = call.arguments().skip(1).any(|argument| argument.is(Kind::Function));
    if !has_function && (!title.is(Kind::Text) || call.enclosing(Kind::Function).is_some_and(|f| is_body(file, f))) {
        return None;
    }
    if matches!(segments.as_slice(), ["t" | "Deno", "test"]) {
        return Some(Declares::Test);
    }
    let by_name = runner(file, call).subtree().filter(|node| node.is(Kind::Name)).find_map(|n| named_runner(n.text()));
    let home_made = || named_runner(words(segments.first()?).first()?).filter(|_| has_function && title.is(Kind::Text));
    let declared = by_name.or_else(home_made).filter(|_| segments.iter().skip(1).all(|s| MODIFIERS.contains(s)))?;
    Some(if segments.contains(&"describe") { Declares::Group } else { declared })
}

fn is_body<'m>(file: &FileView<'m>, function: Node<'m>) -> bool {
    function.parent().is_some_and(|call| declares(file, call) == Some(Declares::Test))
}

fn title(call: Node) -> Option<(String, Span)> {
    let title = call.arguments().next()?;
    Some((title.string().unwrap_or(title.text()).replace('\\', ""), title.span()))
}

fn registered<'m>(file: &FileView<'m>, call: Node<'m>) -> Option<Found<'m>> {
    let is_test_code = file.purpose == Purpose::Test || call.has(auditscan_grammars::Flags::TEST);
    if !is_test_code || declares(file, call)? != Declares::Test {
        return None;
    }
    let holders = call.ancestors().filter(|&holder| declares(file, holder).is_some());
    let mut groups: Vec<_> = holders.filter_map(|holder| Some((title(holder)?.0, holder))).collect();
    groups.reverse();
    let (name, name_span) = title(call)?;
    let given = call.arguments().skip(1).map(|argument| tokens::resolved(file, argument));
    let function = given.flat_map(Node::subtree).find(|node| node.is(Kind::Function));
    Some(Found { name, name_span, definition: call, function, groups, is_support: false })
}

/// The statements directly inside a file, class, module or `describe` block.
pub(super) fn members(holder: Node) -> Vec<Node> {
    let inside = holder.arguments().find(|argument| argument.is(Kind::Function)).unwrap_or(holder);
    inside.child(Role::Body).unwrap_or(inside).children().collect()
}

/// The set-up functions that run before a test without its naming them.
pub(super) fn hooks<'m>(found: &Found<'m>) -> Vec<Node<'m>> {
    let holders = found.groups.iter().map(|(_, group)| *group).chain([found.definition.model().root()]);
    let is_go = found.definition.model().language.family() == Family::Go;
    let hook = |member: Node<'m>| match member.kind() {
        Kind::Call if HOOKS.contains(&member.last_name()) => member.arguments().find(|part| part.is(Kind::Function)),
        Kind::Function => {
            let name = member.name()?;
            let sets_up_suite =
                matches!(name, "SetupTest" | "SetupSuite") && member.owner() == found.definition.owner();
            let is_automatic = member.decorators().any(|decorator| decorator.text().contains("autouse"));
            let is_hook = if is_go { sets_up_suite || name == "TestMain" } else { HOOKS.contains(&name) };
            (is_hook || is_automatic).then_some(member)
        }
        _ => None,
    };
    if found.is_support { Vec::new() } else { holders.flat_map(members).filter_map(hook).collect() }
}
