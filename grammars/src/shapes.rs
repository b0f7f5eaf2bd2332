//! Reading the common shapes of a model: names, calls, records, functions and literals.

use smallvec::SmallVec;

use crate::{Family, Flags, Kind, Node, Op, Role, Span};

pub type Segments<'m> = SmallVec<[&'m str; 4]>;

impl<'m> Node<'m> {
    /// The last identifier of a name, field, call or type: `c` for `a.b.c(…)`, `a::b::c<T>` and `a["c"]`.
    pub fn last_name(self) -> &'m str {
        let mut node = self;
        loop {
            let inner = match node.kind() {
                Kind::Name | Kind::Type => return last_identifier(node.text()),
                Kind::Text => return node.string().unwrap_or_default(),
                Kind::Field => node.child(Role::Name),
                Kind::Call => node.child(Role::Callee),
                Kind::Index => node.child(Role::Key).filter(|key| key.is(Kind::Text)).or(node.child(Role::Object)),
                Kind::Propagate | Kind::Unary | Kind::Spread => node.first_child(),
                _ => None,
            };
            match inner {
                Some(inner) => node = inner,
                None => return "",
            }
        }
    }

    /// What a chain of fields, calls and indexes starts from: `a` in `a.b().c[0]`.
    pub fn chain_root(self) -> Self {
        std::iter::successors(Some(self), |node| node.chain_link()).last().unwrap_or(self)
    }

    /// The next link towards the root of such a chain.
    pub fn chain_link(self) -> Option<Self> {
        match self.kind() {
            Kind::Field | Kind::Index => self.child(Role::Object),
            Kind::Call => self.child(Role::Callee),
            Kind::Propagate => self.first_child(),
            _ => None,
        }
    }

    /// The identifiers along a chain, first to last: `[a, b, c]` for `a.b().c` and `a::b::c`.
    pub fn segments(self) -> Segments<'m> {
        let mut segments = Segments::new();
        for link in std::iter::successors(Some(self), |node| node.chain_link()) {
            match link.kind() {
                Kind::Field => segments.push(link.last_name()),
                Kind::Name | Kind::Type => {
                    let parts = plain_path(link.text()).rsplit([':', '.']).map(str::trim);
                    segments.extend(parts.filter(|part| !part.is_empty()));
                }
                _ => {}
            }
        }
        segments.reverse();
        segments
    }

    /// For a method call, what it is called on.
    pub fn receiver(self) -> Option<Self> {
        self.child(Role::Callee).filter(|callee| callee.is(Kind::Field))?.child(Role::Object)
    }

    pub fn arguments(self) -> impl Iterator<Item = Self> + Clone {
        self.children_as(Role::Argument)
    }

    pub fn value(self) -> Option<Self> {
        self.child(Role::Value)
    }

    /// The named parts of a record, the keyword arguments of a call or the attributes of an element.
    pub fn entries(self) -> impl Iterator<Item = (&'m str, Self)> + Clone {
        self.children().filter_map(move |child| match child.kind() {
            Kind::Pair => Some((child.key()?, child.value().unwrap_or(child))),
            Kind::Name if self.is(Kind::Record) && child.role() != Role::Type => Some((child.text(), child)),
            _ => None,
        })
    }

    pub fn entry(self, key: &str) -> Option<Self> {
        self.entries().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    pub fn key(self) -> Option<&'m str> {
        self.child(Role::Key).map(|key| if key.is(Kind::Number) { key.text() } else { key.last_name() })
    }

    /// The other operand, when this is one of two.
    pub fn other_operand(self) -> Option<Self> {
        self.next_sibling().or_else(|| self.previous_sibling())
    }

    /// The names that a target, parameter or pattern introduces.
    pub fn bound_names(self) -> impl Iterator<Item = Self> {
        self.subtree().filter(move |&node| {
            let binds = |link: Self| {
                let in_pattern = |parent: Self| match parent.kind() {
                    Kind::Param => link.role() == Role::Target,
                    Kind::Pattern | Kind::List | Kind::Spread => !matches!(link.role(), Role::Callee | Role::Key),
                    Kind::Pair => link.role() == Role::Value,
                    _ => false,
                };
                link.parent().is_some_and(in_pattern)
            };
            node.is(Kind::Name) && node.lineage().take_while(|&link| link != self).all(binds)
        })
    }

    /// A function's parameters, without `self`, `cls` or `this`.
    pub fn parameters(self) -> impl Iterator<Item = Self> {
        let names = self.children_as(Role::Param).flat_map(Self::bound_names);
        names.filter(|name| !matches!(name.text(), "self" | "cls" | "this"))
    }

    /// The node that names a definition. An anonymous function takes the name that it is stored under.
    pub fn name_node(self) -> Option<Self> {
        if let Some(name) = self.child(Role::Name) {
            return Some(name);
        }
        if self.is(Kind::Assign) {
            return self.child(Role::Target);
        }
        let wrapped = |call: &Self| call.is(Kind::Call) && call.wraps_function(self);
        let stored = self.parent().filter(wrapped).unwrap_or(self);
        let holder = stored.parent().filter(|_| stored.role() == Role::Value)?;
        match holder.kind() {
            Kind::Assign => holder.child(Role::Target).filter(|target| !target.is(Kind::Pattern)),
            Kind::Member => holder.child(Role::Name),
            Kind::Pair if holder.parent_is(Kind::Record) => holder.child(Role::Key),
            _ => None,
        }
    }

    /// `useCallback(fn)` or `React.memo(fn)` gives a function; `rows.map(fn)` does not.
    fn wraps_function(self, function: Self) -> bool {
        let plain = |receiver: Self| receiver.is(Kind::Name) && receiver.text().starts_with(char::is_uppercase);
        self.model().language.family() == Family::Script
            && self.arguments().next() == Some(function)
            && !self.has(Flags::CONSTRUCTS)
            && !matches!(self.last_name(), "useMemo" | "useState" | "computed" | "setTimeout" | "setInterval")
            && self.receiver().is_none_or(plain)
    }

    pub fn name(self) -> Option<&'m str> {
        self.name_node().map(Self::last_name).filter(|name| !name.is_empty())
    }

    /// The type that a method belongs to.
    pub fn owner(self) -> Option<&'m str> {
        match self.child(Role::Receiver).and_then(|receiver| receiver.child(Role::Type)) {
            Some(receiver_type) => Some(receiver_type.last_name()),
            None => self.class()?.name(),
        }
    }

    /// The class whose body directly holds this definition.
    pub fn class(self) -> Option<Self> {
        self.ancestors().find(|node| !matches!(node.kind(), Kind::Block | Kind::Member)).filter(|n| n.is(Kind::Class))
    }

    /// The nearest function at or above this node that has a name.
    pub fn named_function(self) -> Option<Self> {
        std::iter::once(self).chain(self.ancestors()).find(|node| node.is(Kind::Function) && node.name().is_some())
    }

    /// `Cart.total` for anything inside that method; `None` outside every named function.
    pub fn function_path(self) -> Option<String> {
        let function = self.named_function()?;
        let mut parts = Segments::new();
        for scope in std::iter::once(function).chain(function.ancestors()) {
            if matches!(scope.kind(), Kind::Function | Kind::Class) {
                parts.extend(scope.name());
                parts.extend(scope.child(Role::Receiver).and_then(|r| r.child(Role::Type)).map(Self::last_name));
            }
        }
        parts.reverse();
        Some(parts.join("."))
    }

    /// The statements of a block or case, or the node itself when it stands in place of a block.
    pub fn statements(self) -> SmallVec<[Self; 8]> {
        match self.kind() {
            Kind::Block | Kind::Root => self.children().filter(|child| !child.is_docstring()).collect(),
            Kind::Case | Kind::Catch | Kind::Function | Kind::Loop => {
                self.children_as(Role::Body).flat_map(Self::statements).collect()
            }
            _ => SmallVec::from_elem(self, 1),
        }
    }

    fn is_docstring(self) -> bool {
        self.is(Kind::Text) && !self.has(Flags::TAIL)
    }

    /// The statement that holds this node.
    pub fn statement(self) -> Self {
        let stands_alone = |node: &Self| {
            matches!(node.role(), Role::Body | Role::Then | Role::Else) && !node.parent_is(Kind::Ternary)
                || node.parent().is_none_or(|parent| matches!(parent.kind(), Kind::Block | Kind::Root | Kind::Class))
        };
        self.lineage().find(|node| stands_alone(node) && !node.parent_is(Kind::Comprehension)).unwrap_or(self)
    }

    /// Every expression that a function hands back: returned, yielded or left as its last value.
    pub fn results(self) -> Vec<Self> {
        let Some(body) = self.child(Role::Body) else { return Vec::new() };
        let mut results = body.outcomes();
        if !body.is(Kind::Function) {
            for exit in body.own_subtree().filter(|node| matches!(node.kind(), Kind::Return | Kind::Yield)) {
                results.extend(exit.children().flat_map(Self::outcomes));
            }
        }
        results.sort_by_key(|result| result.id());
        results
    }

    /// The expressions that a block, conditional or match can evaluate to.
    pub fn outcomes(self) -> Vec<Self> {
        let (mut pending, mut outcomes) = (vec![self], Vec::new());
        while let Some(node) = pending.pop() {
            match node.kind() {
                Kind::Block => pending.extend(node.children().filter(|child| child.has(Flags::TAIL))),
                Kind::If | Kind::Ternary => {
                    pending.extend(node.children().filter(|child| matches!(child.role(), Role::Then | Role::Else)));
                }
                Kind::Switch => pending.extend(node.children().filter_map(|case| case.child(Role::Body))),
                Kind::Return | Kind::Throw | Kind::Jump | Kind::Loop => {}
                _ => outcomes.push(node),
            }
        }
        outcomes.reverse();
        outcomes
    }

    pub fn decorators(self) -> impl Iterator<Item = Self> {
        let before = self.earlier_siblings().take_while(|node| node.is(Kind::Decorator));
        before.chain(self.children().take_while(|node| node.is(Kind::Decorator)))
    }

    /// The comments above a definition, and its docstring.
    pub fn documentation(self) -> Vec<Span> {
        let model = self.model();
        let holder = if self.child(Role::Name).is_some() { self } else { self.name_node().unwrap_or(self) };
        let mut spans: Vec<Span> = Vec::new();
        for anchor in self.decorators().chain([holder]) {
            spans.extend(model.comments_above(anchor.span().start));
        }
        let docstring = self.child(Role::Body).and_then(Self::first_child).filter(|first| first.is_docstring());
        spans.extend(docstring.map(Self::span));
        spans.sort();
        spans.dedup();
        spans
    }

    /// The value of a numeric literal, a leading minus included.
    pub fn number(self) -> Option<f64> {
        if self.is(Kind::Unary) && self.op() == Op::Subtract {
            return self.first_child().filter(|operand| operand.is(Kind::Number))?.number().map(|value| -value);
        }
        let digits = self.is(Kind::Number).then(|| self.text().replace('_', "").to_ascii_lowercase())?;
        let digits = digits.split(['u', 'i', 'n']).next()?;
        match digits.get(..2) {
            Some("0x") => u64::from_str_radix(&digits[2..], 16).ok().map(|value| value as f64),
            Some("0o") => u64::from_str_radix(&digits[2..], 8).ok().map(|value| value as f64),
            Some("0b") => u64::from_str_radix(&digits[2..], 2).ok().map(|value| value as f64),
            _ => digits.split('f').next()?.parse().ok(),
        }
    }

    pub fn boolean(self) -> Option<bool> {
        self.is(Kind::Bool).then(|| self.text().eq_ignore_ascii_case("true"))
    }

    /// A string literal without its quotes and prefix. Escapes and interpolations stay as written.
    pub fn string(self) -> Option<&'m str> {
        const QUOTES: [char; 3] = ['"', '\'', '`'];
        let text = self.is(Kind::Text).then(|| self.text())?;
        let quoted = text.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '#').trim_end_matches('#');
        let Some(quote) = quoted.chars().next().filter(|first| QUOTES.contains(first)) else { return Some(text) };
        Some(quoted.trim_matches(quote))
    }

    /// A string literal with nothing interpolated.
    pub fn constant_string(self) -> Option<&'m str> {
        self.string().filter(|_| self.size() == 1)
    }
}

/// A path or type without its punctuation in front and its type arguments behind.
fn plain_path(text: &str) -> &str {
    let text = text.trim_start_matches([':', '&', '*', ' ', '"', '\'', '(']);
    let text = text.strip_prefix("mut ").unwrap_or(text);
    text.split(['<', '[', '"', '\'', ')']).next().unwrap_or(text)
}

fn last_identifier(text: &str) -> &str {
    // Nearly every name is plain. With no early exit, the loop has no branch to mispredict.
    if text.bytes().fold(true, |plain, byte| plain & (byte.is_ascii_alphanumeric() | (byte == b'_'))) {
        return text;
    }
    let ends_in_arguments = text.ends_with(['>', ']', ')', '"', '\'']);
    let path = if ends_in_arguments { plain_path(text) } else { text };
    path.rsplit([':', '.', '*', '&', ' ']).find(|part| !part.is_empty()).unwrap_or_default()
}
