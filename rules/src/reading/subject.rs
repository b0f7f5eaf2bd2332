//! What an expression is about, by the names in it.

use auditscan_engine::vocabulary::{Words, words};
use auditscan_grammars::{Kind, Node, Op, Role};

/// Calls whose result is about the same thing as their operand.
const TRANSPARENT: &str = "abs Abs fabs float int round Round floor ceil trunc Number parseFloat parseInt Decimal float64 \
    float32 int64 min max Min Max mean unwrap unwrap_or unwrap_or_default clone toNumber toFixed to_f64 as_f64 from";
const NAMESPACES: [&str; 6] = ["Math", "math", "np", "numpy", "Number", "statistics"];
const MOST_DEPTH: u32 = 6;

pub(crate) fn subject(expression: Node) -> Words {
    let mut found = Words::new();
    collect(expression, 0, &mut found);
    found
}

fn collect(node: Node, depth: u32, found: &mut Words) {
    let mut descend = |inner: Option<Node>| {
        inner.filter(|_| depth < MOST_DEPTH).into_iter().for_each(|inner| collect(inner, depth + 1, found));
    };
    match node.kind() {
        Kind::Unary | Kind::Propagate => descend(node.first_child()),
        Kind::Binary if node.op() == Op::Or => descend(node.first_child()),
        Kind::Binary => node.children().for_each(|operand| descend(Some(operand))),
        Kind::Field if matches!(node.last_name(), "value" | "current" | "Value") => descend(node.child(Role::Object)),
        Kind::Call if matches!(node.last_name(), "get" | "Get" | "getattr") => {
            descend(node.arguments().find(|key| key.is(Kind::Text)).or(node.receiver()));
        }
        Kind::Call if TRANSPARENT.split_ascii_whitespace().any(|name| name == node.last_name()) => {
            let receiver = node.receiver().filter(|receiver| !NAMESPACES.contains(&receiver.text()));
            descend(receiver.or_else(|| node.arguments().find(|argument| argument.number().is_none())));
        }
        _ => found.extend(words(node.last_name())),
    }
}

/// The variable, field or key that an expression's value is put into, or else the function that returns it.
pub(crate) fn destination(expression: Node<'_>) -> Option<&str> {
    for link in expression.lineage() {
        let parent = link.parent()?;
        match parent.kind() {
            Kind::Assign | Kind::Param if link.role() == Role::Value => {
                return parent.child(Role::Target).map(Node::last_name);
            }
            Kind::Member => return parent.name(),
            Kind::Pair => return parent.key(),
            Kind::Return | Kind::Function => return parent.named_function()?.name(),
            Kind::Block if !link.has(auditscan_grammars::Flags::TAIL) => return None,
            _ => {}
        }
    }
    None
}

/// Whether any name or string below a node passes the test.
pub(crate) fn mentions(node: Node, test: impl Fn(&str) -> bool) -> bool {
    node.subtree().any(|part| match part.kind() {
        Kind::Name => test(part.text()),
        Kind::Text => part.string().is_some_and(&test),
        _ => false,
    })
}
