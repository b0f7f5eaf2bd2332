//! What an assertion claims, whichever way it is written.

use auditscan_engine::FileView;
use auditscan_grammars::{Kind, Node, Op, Role, Span};

use super::bounds::Bound;
use super::tokens::{self, is_written_out, quantity, resolved, shape, ungrouped};

/// The tolerance that `approx`, `isclose` and their kin apply when none is given, near enough.
const DEFAULT_TOLERANCE: f64 = 1e-6;
const NOT: &str = "<negated>";
const LENGTH: &str = "<length>";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Relation {
    Equal,
    /// Equal within a tolerance, when that is known.
    Near(Option<f64>),
    /// It contains, starts with or matches the expected value.
    Partly,
    AtMost,
    AtLeast,
    /// Any of this many outcomes will do.
    OneOf(usize),
    /// A predicate, or a matcher that is not known.
    Holds,
    Differs,
    /// It is there, or is of some type.
    Exists,
    /// It cannot fail.
    Nothing,
}

impl Relation {
    pub(crate) fn strength(self) -> u8 {
        match self {
            Self::Equal | Self::Near(_) => 4,
            Self::Partly | Self::AtMost | Self::AtLeast | Self::Holds => 3,
            Self::OneOf(_) => 2,
            Self::Differs | Self::Exists => 1,
            Self::Nothing => 0,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Claim {
    pub(crate) subject: Vec<String>,
    /// The subject with its local variable replaced by what that holds.
    pub(crate) origin: Vec<String>,
    pub(crate) relation: Relation,
    pub(crate) expected: Vec<String>,
    pub(crate) number: Option<f64>,
    /// The limit of `AtMost` and `AtLeast`.
    pub(crate) bound: Bound,
    /// Where the expected value is written, which may be outside the assertion.
    pub(crate) source: Span,
}

impl Claim {
    pub(crate) fn is_about_length(&self) -> bool {
        self.subject.last().is_some_and(|last| last == LENGTH)
    }

    /// The name of the matcher or helper that makes it, when that is of unknown strength.
    pub(crate) fn matcher(&self) -> Option<&str> {
        let first = self.expected.first().filter(|first| first.starts_with('<') && *first != NOT);
        first.filter(|_| self.relation == Relation::Holds).map(String::as_str)
    }

    /// `x >= 0`, which no count or duration can fail.
    pub(crate) fn is_from_zero(&self) -> bool {
        (self.relation, self.number) == (Relation::AtLeast, Some(0.0)) && self.bound.admits_equal
    }

    pub(crate) fn is_snapshot(&self) -> bool {
        self.matcher().is_some_and(|name| name.contains("snapshot"))
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.expected.iter().any(|token| token == NOT)
    }

    /// The names and literals that it is made of.
    pub(crate) fn tokens(&self) -> impl Iterator<Item = &String> {
        self.subject.iter().chain(&self.expected).filter(|token| !token.starts_with('<'))
    }

    pub(super) fn of_length(mut self) -> Self {
        self.subject.push(LENGTH.to_owned());
        self.origin.push(LENGTH.to_owned());
        self
    }

    pub(super) fn expecting(self, token: &str) -> Self {
        Self { expected: vec![token.to_owned()], number: token.parse().ok(), ..self }
    }

    pub(super) fn negated(mut self) -> Self {
        let is_null = self.expected == ["null"];
        self.bound.admits_equal ^= matches!(self.relation, Relation::AtMost | Relation::AtLeast);
        self.relation = match self.relation {
            Relation::Equal if is_null => Relation::Exists,
            Relation::Exists if is_null => Relation::Equal,
            Relation::Equal if self.is_about_length() && self.number == Some(0.0) => {
                self.bound = Bound::beyond_zero();
                Relation::AtLeast
            }
            Relation::Equal | Relation::Near(_) => Relation::Differs,
            Relation::Differs => Relation::Equal,
            Relation::AtMost => Relation::AtLeast,
            Relation::AtLeast => Relation::AtMost,
            Relation::Nothing => Relation::Holds,
            _ => {
                match self.expected.iter().position(|token| token == NOT) {
                    Some(at) => drop(self.expected.remove(at)),
                    None => self.expected.push(NOT.to_owned()),
                }
                Relation::Holds
            }
        };
        self
    }

    pub(super) fn unless(self, is_negated: bool) -> Self {
        if is_negated { self.negated() } else { self }
    }
}

/// What `len(x)`, `x.len()` or `x.length` measures.
fn measured(node: Node) -> Option<Node> {
    match (node.kind(), node.last_name()) {
        (Kind::Call, "len") => node.receiver().or(node.arguments().next()),
        (Kind::Field, "length") => node.child(Role::Object),
        _ => None,
    }
}

pub(super) fn claim<'m>(
    file: &FileView<'m>,
    subject: Node<'m>,
    relation: Relation,
    expected: Option<Node<'m>>,
) -> Claim {
    if let Some(collection) = measured(subject) {
        return claim(file, collection, relation, expected).of_length();
    }
    let expected = expected.map(|written| Some(resolved(file, written)).filter(|&v| is_value(v)).unwrap_or(written));
    let expand = |part: Node<'m>| match resolved(file, part) {
        value if value != part && part.role() != Role::Name && !value.is(Kind::Function) => shape(value),
        _ => tokens::of(part),
    };
    Claim {
        subject: shape(subject),
        origin: subject.subtree().flat_map(expand).collect(),
        relation,
        expected: expected.map(shape).unwrap_or_default(),
        number: expected.and_then(|value| quantity(file, value)),
        bound: Bound::default(),
        source: expected.unwrap_or(subject).span(),
    }
}

fn is_value(node: Node) -> bool {
    is_written_out(node) && !node.is(Kind::Name)
}

fn looks_expected<'m>(file: &FileView<'m>, node: Node<'m>) -> bool {
    let name = node.last_name().to_ascii_lowercase();
    is_written_out(node) || name.starts_with("want") || name.starts_with("expect") || {
        let value = resolved(file, node);
        tokens::is_literal(value) || value.number().is_some()
    }
}

/// Two values are equal. The one that is written out is the expected one, whichever comes first.
pub(super) fn equality<'m>(file: &FileView<'m>, first: Node<'m>, second: Node<'m>) -> Claim {
    let swaps = looks_expected(file, first) && !looks_expected(file, second);
    let (subject, expected) = if swaps { (second, first) } else { (first, second) };
    if shape(subject) == shape(expected) && !subject.subtree().any(|part| part.is(Kind::Call)) {
        return claim(file, subject, Relation::Nothing, None);
    }
    if let Some(value) = subject.first_child().filter(|_| subject.text().starts_with("typeof ")) {
        return claim(file, value, Relation::Exists, Some(expected));
    }
    let compared = resolved(file, subject);
    // Comparing a result with itself shows only that it can be computed, and is the same twice.
    if compared.is(Kind::Call) && shape(compared) == shape(resolved(file, expected)) {
        return claim(file, subject, Relation::Exists, None);
    }
    let sides: Vec<Node> = compared.arguments().filter(|_| compared.last_name() == "Diff").collect();
    if let [left, right, ..] = sides[..] {
        return claim(file, right, Relation::Equal, Some(left));
    }
    if let Some(holds) = expected.boolean() {
        return conditions(file, subject, holds).swap_remove(0);
    }
    match (expected.is(Kind::Call), expected.last_name()) {
        (true, "approx") => near(file, subject, expected.arguments().next(), tolerance_of(file, expected, 1)),
        (true, "any" | "anything") | (_, "ANY") => claim(file, subject, Relation::Exists, Some(expected)),
        (true, "objectContaining" | "arrayContaining" | "stringContaining" | "stringMatching") => {
            claim(file, subject, Relation::Partly, expected.arguments().next())
        }
        _ => claim(file, subject, Relation::Equal, Some(expected)),
    }
}

pub(super) fn near<'m>(
    file: &FileView<'m>,
    subject: Node<'m>,
    expected: Option<Node<'m>>,
    tolerance: Option<f64>,
) -> Claim {
    match expected {
        Some(other) if looks_expected(file, subject) && !looks_expected(file, other) => {
            claim(file, other, Relation::Near(tolerance), Some(subject))
        }
        _ => claim(file, subject, Relation::Near(tolerance), expected),
    }
}

/// The widest tolerance that a call gives by keyword, or at this position.
pub(super) fn tolerance_of<'m>(file: &FileView<'m>, call: Node<'m>, position: usize) -> Option<f64> {
    let by_keyword = call.entries().filter_map(|(key, value)| match key {
        "places" | "decimal" => Some(quantity(file, value).map(digits_as_tolerance)),
        "rel" | "abs" | "delta" | "rtol" | "atol" | "rel_tol" | "abs_tol" => Some(quantity(file, value)),
        _ => None,
    });
    let by_position = call.arguments().nth(position).filter(|argument| !argument.is(Kind::Pair));
    let given: Option<Vec<f64>> = by_keyword.chain(by_position.map(|value| quantity(file, value))).collect();
    Some(given?.into_iter().reduce(f64::max).unwrap_or(DEFAULT_TOLERANCE))
}

pub(super) fn digits_as_tolerance(digits: f64) -> f64 {
    10f64.powf(-digits) / 2.0
}

/// `left` is below `right`, or above it.
pub(super) fn ordering<'m>(file: &FileView<'m>, left: Node<'m>, right: Node<'m>, is_below: bool) -> Claim {
    let swaps = looks_expected(file, left) && !looks_expected(file, right);
    let (subject, limit, is_below) = if swaps { (right, left, !is_below) } else { (left, right, is_below) };
    let distance =
        Some(resolved(file, subject)).filter(|call| call.last_name().eq_ignore_ascii_case("abs") && is_below);
    let difference = distance.and_then(|call| call.arguments().next().or(call.receiver())).map(ungrouped);
    match difference.filter(|node| node.is(Kind::Binary) && node.op() == Op::Subtract).and_then(Node::first_child) {
        Some(actual) => near(file, actual, actual.next_sibling(), quantity(file, limit)),
        None => Claim {
            bound: Bound::of(file, limit),
            ..claim(file, subject, if is_below { Relation::AtMost } else { Relation::AtLeast }, Some(limit))
        },
    }
}

pub(super) fn membership<'m>(file: &FileView<'m>, item: Node<'m>, collection: Node<'m>) -> Claim {
    let listed = resolved(file, collection);
    match listed.children().filter(|child| child.role() != Role::Type).count() {
        options if listed.is(Kind::List) && options > 0 && !is_written_out(item) => {
            claim(file, item, Relation::OneOf(options), Some(listed))
        }
        _ => claim(file, collection, Relation::Partly, Some(item)),
    }
}

/// The claims made by saying that a condition holds, or that it does not. There is always one at least.
pub(super) fn conditions<'m>(file: &FileView<'m>, node: Node<'m>, holds: bool) -> Vec<Claim> {
    let node = ungrouped(node);
    let operands: Vec<Node> = node.children().collect();
    let single = match (node.kind(), node.op(), operands.as_slice()) {
        (Kind::Unary, Op::Not, &[operand]) => return conditions(file, operand, !holds),
        (Kind::Binary, Op::And | Op::Or, &[left, right]) => {
            let parts = [conditions(file, left, holds), conditions(file, right, holds)].concat();
            if (node.op() == Op::And) == holds {
                return parts;
            }
            either(parts)
        }
        (Kind::Binary, Op::Equal | Op::NotEqual, &[left, right]) => {
            equality(file, left, right).unless((node.op() == Op::Equal) != holds)
        }
        (Kind::Binary, Op::Less | Op::Greater, [_, _, ..]) => {
            let is_below = (node.op() == Op::Less) == holds;
            let admits_equal = tokens::operator(node).contains('=') == holds;
            let bound = |pair: &[Node<'m>]| bounded(ordering(file, pair[0], pair[1], is_below), admits_equal);
            return operands.windows(2).map(bound).collect();
        }
        (Kind::Binary, Op::In, &[item, collection]) => match tokens::operator(node).as_str() {
            "instanceof" => claim(file, item, Relation::Exists, Some(collection)).unless(!holds),
            written => membership(file, item, collection).unless((written == "in") != holds),
        },
        (Kind::Call, ..) if holds && let Some(ends) = within_range(file, node) => return ends,
        (Kind::Bool, ..) if node.boolean() == Some(holds) => claim(file, node, Relation::Nothing, None),
        _ => predicate(file, node).unwrap_or_else(|| claim(file, node, Relation::Holds, None)).unless(!holds),
    };
    vec![single]
}

/// Completes an ordering. No length is below zero, so saying that claims nothing.
pub(super) fn bounded(mut claim: Claim, admits_equal: bool) -> Claim {
    claim.bound.admits_equal = admits_equal && matches!(claim.relation, Relation::AtMost | Relation::AtLeast);
    let is_vacuous = admits_equal && claim.is_about_length() && claim.relation == Relation::AtLeast;
    if is_vacuous && claim.number == Some(0.0) { Claim { relation: Relation::Nothing, ..claim } } else { claim }
}

/// Rust's `(low..=high).contains(&value)`.
fn within_range<'m>(file: &FileView<'m>, call: Node<'m>) -> Option<Vec<Claim>> {
    let range = ungrouped(call.receiver().filter(|_| call.last_name() == "contains")?);
    let (value, low, high) = (call.arguments().next()?, range.first_child()?, range.children().nth(1)?);
    let dots = Some(tokens::operator(range)).filter(|dots| dots.starts_with(".."))?;
    Some(vec![
        bounded(ordering(file, value, low, false), true),
        bounded(ordering(file, value, high, true), dots == "..="),
    ])
}

fn either(mut parts: Vec<Claim>) -> Claim {
    let options = |part: &Claim| if let Relation::OneOf(count) = part.relation { count } else { 1 };
    let opposed = |a: &Claim| {
        parts
            .iter()
            .any(|b| a.subject == b.subject && a.clone().negated().expected == b.expected && a.expected != b.expected)
    };
    let is_certain = parts.iter().any(|part| part.relation == Relation::Nothing || opposed(part));
    let relation = if is_certain { Relation::Nothing } else { Relation::OneOf(parts.iter().map(options).sum()) };
    let first = parts.remove(0);
    let further = parts.iter().flat_map(|part| part.subject.iter().chain(&part.expected));
    Claim { relation, expected: first.expected.iter().chain(further).cloned().collect(), number: None, ..first }
}

fn predicate<'m>(file: &FileView<'m>, call: Node<'m>) -> Option<Claim> {
    let is_package = |node: &Node| {
        matches!(node.text(), "strings" | "bytes" | "slices" | "reflect" | "cmp" | "errors" | "math" | "np")
    };
    let receiver = call.receiver().filter(|receiver| !is_package(receiver));
    let mut operands = receiver.into_iter().chain(call.arguments()).filter(|_| call.is(Kind::Call));
    let (first, second) = (operands.next()?, operands.next());
    Some(match call.last_name().replace('_', "").to_ascii_lowercase().as_str() {
        "contains" | "includes" => membership(file, second?, first),
        "startswith" | "endswith" | "hasprefix" | "hassuffix" | "matches" => {
            claim(file, first, Relation::Partly, second)
        }
        "deepequal" | "equal" | "is" => equality(file, first, second?),
        "isclose" | "allclose" => near(file, first, second, tolerance_of(file, call, 2)),
        "isinstance" | "hasattr" | "callable" => claim(file, first, Relation::Exists, second),
        "isarray" => claim(file, second?, Relation::Exists, Some(first)),
        "isempty" => claim(file, first, Relation::Equal, None).expecting("0").of_length(),
        "issome" => claim(file, first, Relation::Exists, None).expecting("null"),
        "isnone" => claim(file, first, Relation::Equal, None).expecting("null"),
        "isok" => claim(file, first, Relation::Holds, None),
        "iserr" => claim(file, first, Relation::Holds, None).negated(),
        _ => return None,
    })
}
