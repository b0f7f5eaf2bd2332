//! The fields that an expression yields, as far as one file can tell.

use auditscan_grammars::{Family, Flags, Kind, Node, Op, Role, Span};
use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::words::{CONFIDENCE, ORIGIN, PROVENANCE, VERDICT};
use crate::FileView;
use crate::locals::Bound;
use crate::vocabulary::{Vocabulary, is_listed};

/// Calls that hand their argument on unchanged, as far as its fields go.
const WRAPPERS: &str = "Ok Some Json json jsonify JSONResponse JsonResponse Response ORJSONResponse resolve freeze dict \
    deepcopy copy structuredClone stringify dumps to_value to_string to_string_pretty Marshal MarshalIndent assign replace";
/// Methods that hand their receiver on.
const CONVERSIONS: &str = "model_copy copy clone into into_response to_owned unwrap expect _replace";
const TYPE_WRAPPERS: &str = "Result Option Optional Promise Awaitable Box Arc Rc Json Readonly Vec List list Array Sequence \
    Iterator Iterable dict Dict Record Map HashMap Any any None null undefined error str string int number float bool boolean \
    typing io anyhow std mut String PathBuf Uuid BTreeMap NextResponse";
/// How many names, calls and spreads an expression is followed through.
const MOST_STEPS: u32 = 64;

/// How far into a field's value its parts are looked at.
const MOST_NESTED: usize = 200;

/// A result whose parts each carry such a field carries it too.
pub(super) fn is_trust_field(vocabulary: &Vocabulary, name: &str) -> bool {
    vocabulary.within(&PROVENANCE, name) || vocabulary.within(&CONFIDENCE, name)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Field {
    pub(crate) name: CompactString,
    pub(crate) content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Content {
    Text,
    True,
    /// A declared type of the project's own, perhaps.
    Typed(CompactString),
    Other,
}

impl Field {
    pub(crate) fn declared(name: &str, written: Option<Node>) -> Self {
        let content = match written {
            Some(written) if matches!(written.last_name(), "str" | "string" | "String") => Content::Text,
            // No type of the project's is called so, which leaves the record open, as a free-form map does.
            Some(written) if is_envelope(name) && written.text().contains("Map<") => Content::Typed("Map".into()),
            Some(written) if written.text().contains(char::is_uppercase) => {
                named_type(written).map_or(Content::Other, Content::Typed)
            }
            _ => Content::Other,
        };
        Self { name: name.into(), content }
    }
}

/// A field whose own fields describe the whole record.
pub(super) fn is_envelope(name: &str) -> bool {
    ["meta", "metadata", "provenance", "inputs", "audit"]
        .iter()
        .any(|known| name.trim_matches('_').eq_ignore_ascii_case(known))
}

/// The one type of the project's own that a written type may stand for, inside its wrappers.
pub(super) fn named_type(written: Node) -> Option<CompactString> {
    let text = written.text();
    let parts = text.split(|character: char| !character.is_alphanumeric() && !"_.:{(".contains(character));
    let mut paths = parts.map(|part| part.trim_matches([':', '.', '('])).filter(|part| !part.is_empty());
    let is_own = |path: &&str| {
        path.rsplit([':', '.']).next().is_some_and(|last| !is_listed(TYPE_WRAPPERS, last) && !last.ends_with("Error"))
    };
    paths
        .find(is_own)
        .filter(|path| !path.contains(['{', '(']) && !text.contains("=>"))
        .map(|path| path.replace("::", ".").into())
}

/// One way for a function to end: the record that it yields there.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub(crate) fields: Vec<Field>,
    /// Types and functions, as dotted paths, whose fields it has too.
    pub(crate) includes: Vec<CompactString>,
    /// It is written out here as a record, not only passed on.
    pub(crate) is_literal: bool,
    /// It is built here by calling a type.
    pub(crate) constructs: bool,
    /// Part of it cannot be seen.
    pub(crate) is_open: bool,
    /// The fields of its type that it does not write are left at zero.
    pub(crate) zeroes_rest: bool,
    /// Fields that were taken off before the rest was kept.
    pub(crate) without: Vec<CompactString>,
    pub(crate) takes_from: Vec<Donor>,
    /// Models that are dumped into one of its fields.
    pub(crate) dumped: Vec<Shape>,
}

/// A variable of which the record keeps some fields: `base` in `{ value: base.value }`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Donor {
    pub(crate) holder: CompactString,
    /// The type or function that the variable's value comes from.
    pub(crate) origin: CompactString,
    pub(crate) span: Span,
}

pub(super) struct Reader<'f, 'm> {
    file: &'f FileView<'m>,
    steps: u32,
}

impl<'f, 'm> Reader<'f, 'm> {
    pub(super) fn new(file: &'f FileView<'m>) -> Self {
        Self { file, steps: 0 }
    }

    /// A shape for each alternative that may be a record; nothing for numbers, text and null.
    pub(super) fn shapes(&mut self, expression: Node<'m>) -> Vec<Shape> {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return vec![open()];
        }
        match expression.kind() {
            Kind::Record => vec![self.record(expression)],
            Kind::Call => self.call(expression),
            Kind::Name => self.variable(expression),
            Kind::Block | Kind::If | Kind::Ternary | Kind::Switch => self.each(expression.outcomes()),
            Kind::Binary if expression.op() == Op::Or => self.each(expression.children()),
            Kind::Binary if expression.op() == Op::Bitwise && self.file.family() == Family::Python => {
                vec![self.merged(expression.children())]
            }
            Kind::Unary if expression.op() != Op::Not => self.each(expression.first_child()),
            Kind::Propagate | Kind::Other => self.each(expression.first_child()),
            Kind::List if expression.has(Flags::TUPLE) => {
                self.each(expression.children()).into_iter().find(|shape| shape.is_literal).into_iter().collect()
            }
            Kind::List => self.each(expression.children().find(|item| item.role() != Role::Type)),
            Kind::Comprehension => self.each(expression.child(Role::Body)),
            Kind::Field | Kind::Index => vec![open()],
            _ => Vec::new(),
        }
    }

    fn each(&mut self, expressions: impl IntoIterator<Item = Node<'m>>) -> Vec<Shape> {
        expressions.into_iter().flat_map(|expression| self.shapes(expression)).collect()
    }

    fn merged(&mut self, parts: impl Iterator<Item = Node<'m>>) -> Shape {
        let mut whole = Shape::default();
        self.each(parts).into_iter().for_each(|part| whole.absorb(part));
        whole
    }

    fn record(&mut self, record: Node<'m>) -> Shape {
        let spreads = record.children().filter(|child| child.is(Kind::Spread)).filter_map(Node::value);
        let is_default = |rest: &Node| rest.is(Kind::Call) && rest.last_name() == "default";
        let mut shape = self.merged(spreads.clone().filter(|rest| !is_default(rest)));
        shape.zeroes_rest = spreads.clone().any(|rest| is_default(&rest))
            || self.file.family() == Family::Go && record.entries().next().is_some();
        let is_map =
            |written: &Node| written.text().starts_with("map[") || matches!(written.last_name(), "H" | "Map" | "M");
        shape
            .includes
            .extend(record.child(Role::Type).filter(|written| !is_map(written)).map(|written| self.path(written)));
        self.add_entries(record, &mut shape);
        shape.is_open |= record.children().any(|pair| pair.is(Kind::Pair) && self.has_computed_key(pair));
        shape.is_literal = true;
        let behaviour = record.children().filter(|child| child.value().unwrap_or(*child).is(Kind::Function)).count();
        if behaviour > 0 && behaviour * 2 >= record.children().count() { Shape::default() } else { shape }
    }

    fn has_computed_key(&self, pair: Node) -> bool {
        let is_literal = |key: Node| key.is(Kind::Text) || key.is(Kind::Name) && self.file.family() != Family::Python;
        !pair.child(Role::Key).is_some_and(is_literal)
    }

    fn add_entries(&mut self, holder: Node<'m>, shape: &mut Shape) {
        for (name, value) in holder.entries() {
            self.add_field(name, Some(value), shape);
        }
        let reads = holder
            .own_subtree()
            .filter(|node| matches!(node.kind(), Kind::Field | Kind::Index) && node.role() != Role::Callee);
        for variable in reads
            .filter_map(|read| read.child(Role::Object))
            .filter(|object| object.is(Kind::Name))
            .take(MOST_STEPS as usize)
        {
            if shape.takes_from.iter().all(|donor| donor.holder != variable.text()) {
                let origin = self.origin(variable);
                shape.takes_from.extend(origin.map(|origin| Donor {
                    holder: variable.text().into(),
                    origin,
                    span: variable.span(),
                }));
            }
        }
    }

    fn add_field(&mut self, name: &str, value: Option<Node<'m>>, shape: &mut Shape) {
        let content = match value.map(|value| self.file.locals.resolved(value)) {
            Some(value) if value.is(Kind::Text) => Content::Text,
            Some(value) if value.boolean() == Some(true) && self.file.words.ends(&VERDICT, name) => Content::True,
            _ => Content::Other,
        };
        shape.fields.push(Field { name: name.into(), content });
        let written_parts = value.map(|value| self.file.locals.resolved(value)).filter(|_| !is_envelope(name));
        for part in
            written_parts.into_iter().flat_map(Node::own_subtree).take(MOST_NESTED).filter(|part| part.is(Kind::Record))
        {
            let is_rated = part.entries().any(|(key, _)| is_trust_field(self.file.words, key));
            let kept = part.entries().filter(|(key, _)| {
                is_rated && (is_trust_field(self.file.words, key) || self.file.words.is(&ORIGIN, key))
            });
            shape.fields.extend(kept.map(|(key, _)| Field { name: key.into(), content: Content::Other }));
        }
        shape.dumped.extend(self.each(written_parts.and_then(dumped_model)));
        for inner in self.each(value.filter(|_| is_envelope(name))) {
            // A provenance that is passed on unseen is still only provenance.
            let is_open = inner.is_open && !name.eq_ignore_ascii_case("provenance");
            shape.absorb(Shape { is_literal: false, is_open, ..inner });
        }
    }

    /// The declared type of a parameter, or the function whose result a local holds.
    fn origin(&self, variable: Node<'m>) -> Option<CompactString> {
        let binding = self.file.locals.bindings(variable).first()?;
        let declared = binding.name.parent().and_then(|parent| parent.child(Role::Type)).and_then(named_type);
        let call = binding
            .value
            .map(|value| if value.is(Kind::Propagate) { value.first_child().unwrap_or(value) } else { value });
        declared.or_else(|| {
            call.filter(|call| call.is(Kind::Call) && binding.how == Bound::Whole).map(|call| self.path(call))
        })
    }

    /// A callee or type as a dotted path, with `self` spelled out as the type that it stands for.
    fn path(&self, node: Node<'m>) -> CompactString {
        let mut segments = node.segments();
        let method = node.ancestors().find(|holder| holder.is(Kind::Function) && holder.owner().is_some());
        if let (Some(method), Some(first)) = (method, segments.first_mut())
            && crate::locals::is_receiver(method, first)
        {
            *first = method.owner().unwrap_or_default();
        }
        segments.join(".").into()
    }

    fn call(&mut self, call: Node<'m>) -> Vec<Shape> {
        if let Some(model) = dumped_model(call) {
            return vec![self.merged([model].into_iter())];
        }
        let name = call.last_name();
        let is_boxing = name == "new" && call.segments().first().is_some_and(|first| is_listed(TYPE_WRAPPERS, first));
        let positional = call.arguments().filter(|argument| !argument.is(Kind::Pair));
        let mut shape = if let Some(receiver) =
            call.receiver().filter(|_| is_listed(CONVERSIONS, name) && positional.clone().count() == 0)
        {
            self.merged([receiver].into_iter())
        } else if matches!(name, "assign" | "dict" | "jsonify" | "replace") {
            let is_text_method = name == "replace" && call.segments().len() > 1 && call.segments()[0] != "dataclasses";
            self.merged(
                positional
                    .filter(|_| !is_text_method)
                    .map(|part| part.value().filter(|_| part.is(Kind::Spread)).unwrap_or(part)),
            )
        } else if name == "make" && call.text().starts_with("make(map[string]") {
            Shape { is_literal: true, ..Shape::default() }
        } else if is_boxing || is_listed(WRAPPERS, name) || checks_record(call) {
            let content = call.entry("content").or(call.entry("data")).or(positional.clone().next());
            return content.map_or_else(|| vec![open()], |content| self.shapes(content));
        } else if matches!(name, "Err" | "Error") {
            return Vec::new();
        } else {
            let constructs = call.has(Flags::CONSTRUCTS)
                || self.file.family() == Family::Python && name.starts_with(char::is_uppercase);
            let mut shape = Shape { includes: vec![self.path(call)], constructs, ..Shape::default() };
            if constructs {
                self.add_entries(call, &mut shape);
            }
            return vec![shape];
        };
        self.add_entries(call, &mut shape);
        shape.is_literal |= call.entries().next().is_some() && name != "replace";
        vec![shape]
    }

    /// `rest` in `const { confidence, ...rest } = whole`.
    fn rest(&mut self, name: Node<'m>, whole: Node<'m>) -> Shape {
        let taken =
            name.lineage().find(|link| link.parent_is(Kind::Pattern)).into_iter().flat_map(Node::earlier_siblings);
        let without = taken.map(|field| field.key().unwrap_or(field.text()).into()).collect();
        let mut shape = Shape { without, ..Shape::default() };
        shape.absorb(self.merged([whole].into_iter()));
        let without = shape.without.clone();
        shape.fields.retain(|field| !without.contains(&field.name));
        shape
    }

    fn variable(&mut self, name: Node<'m>) -> Vec<Shape> {
        let bindings = self.file.locals.bindings(name);
        let earlier = bindings.iter().filter(|binding| {
            binding.scope.is(Kind::Root) || !binding.site.contains(name) || binding.how == Bound::Parameter
        });
        let mut shapes = Vec::new();
        for binding in earlier.clone().filter(|binding| binding.how != Bound::Update) {
            match (binding.how, binding.value) {
                (Bound::Whole, Some(value)) => shapes.extend(self.shapes(value)),
                (Bound::Whole | Bound::Parameter, _) => {
                    shapes.push(
                        self.origin(name)
                            .map_or_else(open, |origin| Shape { includes: vec![origin], ..Shape::default() }),
                    );
                }
                (Bound::Piece, Some(whole)) if is_rest(binding.name) => shapes.push(self.rest(binding.name, whole)),
                _ => shapes.push(open()),
            }
        }
        let mut added = Shape::default();
        for update in earlier.filter(|binding| binding.how == Bound::Update) {
            match update.site.child(Role::Target).filter(|_| update.site.is(Kind::Assign)) {
                Some(target)
                    if target.is(Kind::Index) && !target.child(Role::Key).is_some_and(|key| key.is(Kind::Text)) =>
                {
                    added.is_open = true
                }
                Some(target) if !target.is(Kind::Name) => {
                    // What a branch sets is not what every path yields.
                    let is_sure = update.site.parent().is_some_and(|block| block.contains(name));
                    let value = update.value.filter(|value| is_sure || value.boolean().is_none());
                    self.add_field(target.last_name(), value, &mut added)
                }
                None if update.site.last_name() == "update" => {
                    added.absorb(self.merged(update.site.arguments()));
                    self.add_entries(update.site, &mut added);
                }
                None => match update.site.arguments().next().and_then(Node::constant_string) {
                    Some(key) => self.add_field(key, update.value, &mut added),
                    None => shapes.extend(self.each(update.value).into_iter().filter(|item| item.is_literal)),
                },
                Some(_) => {}
            }
        }
        shapes.iter_mut().for_each(|shape| shape.absorb(added.clone()));
        if bindings.is_empty() { vec![open()] } else { shapes }
    }
}

/// `x` in `x.model_dump()`, `x.dict()` or `asdict(x)`. Their keyword arguments are options, and no fields.
fn dumped_model(call: Node) -> Option<Node> {
    match call.is(Kind::Call).then(|| call.last_name())? {
        "model_dump" | "dict" | "_asdict" => {
            call.receiver().filter(|_| call.arguments().all(|option| option.is(Kind::Pair)))
        }
        "asdict" => call.arguments().next(),
        _ => None,
    }
}

/// `validate({ … })`, which hands back what it has checked.
fn checks_record(call: Node) -> bool {
    let mut given = call.arguments();
    matches!(call.last_name(), "validate" | "validated")
        && given.next().is_some_and(|record| record.is(Kind::Record))
        && given.next().is_none()
}

fn is_rest(name: Node) -> bool {
    name.model().text[..name.span().start as usize].ends_with("...")
        && name.enclosing(Kind::Pattern).is_some_and(|pattern| pattern.text().starts_with('{'))
}

fn open() -> Shape {
    Shape { is_open: true, ..Shape::default() }
}

impl Shape {
    pub(super) fn absorb(&mut self, other: Self) {
        self.fields.extend(other.fields);
        self.includes.extend(other.includes);
        self.without.extend(other.without);
        self.takes_from.extend(other.takes_from);
        self.dumped.extend(other.dumped);
        self.is_literal |= other.is_literal;
        self.is_open |= other.is_open;
    }
}
