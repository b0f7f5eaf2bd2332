//! Code as names and literals, so that layout, quotes and brackets make no difference.

use auditscan_engine::FileView;
use auditscan_engine::locals::Bound;
use auditscan_grammars::{Kind, Node, Op, Role};

/// Starts the token of a string literal, which no name can.
pub(crate) const QUOTE: char = '"';

/// The tokens of one node, without those of its children. A path gives one for each of its parts.
pub(crate) fn of(node: Node) -> Vec<String> {
    match node.kind() {
        Kind::Name | Kind::Type => identifiers(node.text()).map(str::to_owned).collect(),
        Kind::Number => vec![node.number().map_or_else(|| node.text().to_owned(), |value| value.to_string())],
        Kind::Text => {
            let text = node.string().unwrap_or_default().replace(['\\', '"', '\''], "");
            vec![format!("{QUOTE}{}", text.split_whitespace().collect::<Vec<_>>().join(" "))]
        }
        Kind::Bool => vec![node.text().to_ascii_lowercase()],
        Kind::Null => vec!["null".to_owned()],
        Kind::Other | Kind::Decorator if node.size() == 1 => vec![node.text().split_whitespace().collect()],
        _ => Vec::new(),
    }
}

pub(crate) fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').filter(|part| !part.is_empty())
}

/// The tokens and operators of an expression, in order.
pub(crate) fn shape(node: Node) -> Vec<String> {
    let with_operator = |part: Node| match part.kind() {
        Kind::Binary | Kind::Unary if part.op() != Op::None => vec![format!("<{}>", operator(part))],
        _ => of(part),
    };
    node.subtree().flat_map(with_operator).collect()
}

/// The operator as written, which tells `<` from `<=` and `in` from `not in`.
pub(crate) fn operator(node: Node) -> String {
    let mut operands = node.children();
    let (start, end) = match (operands.next(), operands.next()) {
        (Some(left), Some(right)) => (left.span().end, right.span().start),
        (Some(only), None) => (node.span().start, only.span().start),
        _ => return String::new(),
    };
    let between = node.model().slice(auditscan_grammars::Span { start, end });
    between.chars().filter(|c| !c.is_whitespace() && !"()".contains(*c)).collect()
}

pub(crate) fn is_literal(node: Node) -> bool {
    matches!(node.kind(), Kind::Number | Kind::Text | Kind::Bool | Kind::Null)
}

pub(crate) fn is_literal_token(token: &str) -> bool {
    token.starts_with(|c: char| c == QUOTE || c.is_ascii_digit())
}

/// Whether an expression is written out rather than computed: `3`, `[1, 2]`, `Some("a")`, `Status.OK`.
pub(crate) fn is_written_out(node: Node) -> bool {
    match node.kind() {
        Kind::List | Kind::Record => true,
        Kind::Unary | Kind::Binary => node.children().all(is_written_out),
        Kind::Name | Kind::Field => {
            let name = node.last_name();
            name.chars().all(|c| !c.is_lowercase()) || node.text().contains("::") || name.starts_with("Status")
        }
        Kind::Call => match node.last_name() {
            "Some" | "Ok" | "Err" | "vec" | "json" | "approx" | "Decimal" | "from" | "dec" => {
                node.arguments().next().is_none_or(|first| is_written_out(first) || first.is(Kind::Pair))
            }
            "to_string" | "to_owned" | "into" => node.receiver().is_some_and(is_literal),
            _ => false,
        },
        _ => is_literal(node),
    }
}

/// An expression without its brackets, which the model keeps only in the arguments of a Rust macro.
pub(crate) fn ungrouped(node: Node) -> Node {
    let is_group = node.is(Kind::Other) && node.text().starts_with('(') && node.children().count() == 1;
    node.first_child().filter(|_| is_group).unwrap_or(node)
}

/// What a name last held when it is read here, or the expression itself.
pub(crate) fn resolved<'m>(file: &FileView<'m>, node: Node<'m>) -> Node<'m> {
    if !node.is(Kind::Name) {
        return node;
    }
    let bindings = file.locals.bindings(node);
    let latest = bindings.iter().rfind(|binding| binding.site.span().end <= node.span().start).or(bindings.first());
    latest.filter(|binding| binding.how == Bound::Whole).and_then(|binding| binding.value).unwrap_or(node)
}

/// The value of constant arithmetic. Durations are in milliseconds.
pub(crate) fn quantity<'m>(file: &FileView<'m>, node: Node<'m>) -> Option<f64> {
    evaluate(file, node, 0)
}

fn evaluate<'m>(file: &FileView<'m>, written: Node<'m>, depth: usize) -> Option<f64> {
    const DEEPEST: usize = 6;
    let node = resolved(file, ungrouped(written));
    let inner = |part: Option<Node<'m>>| evaluate(file, part.filter(|_| depth < DEEPEST)?, depth + 1);
    let unit = match node.last_name().trim_start_matches("from_") {
        "Microsecond" | "micros" => Some(0.001),
        "Millisecond" | "millis" => Some(1.0),
        "Second" | "secs" | "secs_f64" | "secs_f32" => Some(1000.0),
        "Minute" | "mins" => Some(60_000.0),
        _ => None,
    };
    match node.kind() {
        Kind::Field => unit,
        Kind::Call => Some(unit? * inner(node.child(Role::Argument))?),
        Kind::Binary => calculate(node.op(), inner(node.first_child())?, inner(node.children().nth(1))?),
        _ => node.number(),
    }
}

pub(super) fn calculate(op: Op, left: f64, right: f64) -> Option<f64> {
    match op {
        Op::Multiply => Some(left * right),
        Op::Divide => Some(left / right),
        Op::Add => Some(left + right),
        Op::Subtract => Some(left - right),
        Op::Power => Some(left.powf(right)),
        _ => None,
    }
}
