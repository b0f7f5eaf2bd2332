//! The language-neutral model of one file.
//!
//! Nodes lie in one vector in source order, each followed by its descendants, so that neither visiting nor
//! dropping a model recurses.

use serde::{Deserialize, Serialize};

use crate::{Export, Import, Language, ModuleDeclaration, Node};

/// A range of bytes in a file's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn union(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// What a node is. Each variant names the roles that its children take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Root,
    /// An inline module or namespace: `Name`, `Body`.
    Module,
    /// A class, struct, interface, trait, `impl` block or type alias: `Name`, `Base`, and its members.
    Class,
    Enum,
    /// A declared field: `Name`, `Type`, `Value`.
    Member,
    /// Named or anonymous: `Name`, `Receiver`, `Param`, `Type` (of the result), `Body`.
    Function,
    /// A binding that has a type or a default: `Target`, `Type`, `Value`.
    Param,
    /// A destructuring or matching pattern.
    Pattern,
    /// A decorator or attribute. It precedes what it decorates.
    Decorator,
    Import,
    Type,
    Block,
    /// A declaration or assignment: `Target`, `Type`, `Value`, and `Else` for Rust's `let … else`.
    Assign,
    /// `Condition`, `Then`, `Else`. An else-if is an `If` in the role `Else`.
    If,
    /// `Value`, and `Case` nodes.
    Switch,
    /// `Condition` (none for the default), `Body`.
    Case,
    /// `Target`, `Value` (what it iterates), `Condition`, `Body`.
    Loop,
    /// `Body`, `Catch` nodes, `Else`, `Finally`.
    Try,
    /// `Condition` (the error type), `Target`, `Body`.
    Catch,
    /// Python's `with`: `Value`, `Body`.
    Scope,
    Return,
    Yield,
    Throw,
    /// `break` or `continue`.
    Jump,
    /// An assertion that is part of the language: `Condition`, then its message.
    Assert,
    /// `Condition`, `Then`, `Else`.
    Ternary,
    /// Rust's `?`: `Value`.
    Propagate,
    /// A call, construction or macro: `Callee`, `Argument`.
    Call,
    /// An identifier, or a Rust path.
    Name,
    /// `Object`, `Name`.
    Field,
    /// `Object`, `Key`.
    Index,
    /// Two operands, or more in a chained comparison.
    Binary,
    Unary,
    /// A dict, object, map or struct literal: `Type`, then `Pair`, `Spread` or shorthand `Name` nodes.
    Record,
    /// An entry, keyword argument or markup attribute: `Key`, `Value`.
    Pair,
    Spread,
    /// A list, array, set or tuple.
    List,
    /// `Body`, `Loop` nodes, `Condition`.
    Comprehension,
    /// A JSX element: `Name`, `Pair` nodes, and its content.
    Markup,
    Number,
    /// A string. Its children are the interpolated expressions.
    Text,
    Bool,
    Null,
    Other,
}

/// What a node is to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    None,
    Name,
    Base,
    Receiver,
    Param,
    Type,
    Body,
    Target,
    Value,
    Condition,
    Then,
    Else,
    Finally,
    Callee,
    Argument,
    Object,
    Key,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    None,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Bitwise,
    Less,
    Greater,
    Equal,
    NotEqual,
    In,
    And,
    /// `or`, `||` and `??`.
    Or,
    Not,
    Range,
}

impl Op {
    /// An assigning operator such as `+=` gives its plain form; `<=` is `Less` and `>=` is `Greater`.
    pub(crate) fn of_token(token: &str) -> Option<Self> {
        Some(match token {
            "+" | "+=" | "++" => Self::Add,
            "-" | "-=" | "--" => Self::Subtract,
            "*" | "*=" => Self::Multiply,
            "/" | "/=" | "//" | "//=" => Self::Divide,
            "%" | "%=" => Self::Remainder,
            "**" | "**=" => Self::Power,
            "&" | "|" | "^" | "~" | "<<" | ">>" | ">>>" | "&^" | "&=" | "|=" | "^=" | "<<=" | ">>=" => Self::Bitwise,
            "<" | "<=" => Self::Less,
            ">" | ">=" => Self::Greater,
            "==" | "===" | "is" => Self::Equal,
            "!=" | "!==" | "is not" => Self::NotEqual,
            "in" | "not in" | "instanceof" => Self::In,
            "&&" | "and" => Self::And,
            "||" | "or" | "??" | "||=" | "??=" => Self::Or,
            "!" | "not" => Self::Not,
            ".." | "..=" | "..." => Self::Range,
            _ => return None,
        })
    }

    pub fn is_ordering(self) -> bool {
        matches!(self, Self::Less | Self::Greater)
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Less | Self::Greater | Self::Equal | Self::NotEqual | Self::In)
    }

    pub fn is_arithmetic(self) -> bool {
        matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Remainder | Self::Power)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u16 {
        /// Visible to other files.
        const PUBLIC = 1;
        const PRIVATE = 1 << 1;
        /// An `Assign` that introduces its target.
        const DECLARES = 1 << 2;
        /// Compiled or run only by tests. Set on every node of such a subtree.
        const TEST = 1 << 3;
        /// An expression whose value is that of its block.
        const TAIL = 1 << 4;
        /// An interface or trait.
        const ABSTRACT = 1 << 5;
        /// A `Class` that adds methods to a type declared elsewhere.
        const EXTENSION = 1 << 6;
        const MACRO = 1 << 7;
        const CONSTRUCTS = 1 << 8;
        /// A `List` whose items are separate values.
        const TUPLE = 1 << 9;
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub(crate) kind: Kind,
    pub(crate) role: Role,
    pub(crate) op: Op,
    pub(crate) flags: Flags,
    pub(crate) span: Span,
    /// How many slots back the parent lies; zero for the root.
    pub(crate) parent_distance: u32,
    /// The number of slots in this subtree, this one included.
    pub(crate) size: u32,
}

#[derive(Debug)]
pub struct Model {
    pub language: Language,
    pub text: String,
    pub imports: Vec<Import>,
    /// Names that the file offers under another name, or apart from their definition.
    pub exports: Vec<Export>,
    pub modules: Vec<ModuleDeclaration>,
    /// In source order.
    pub comments: Vec<Span>,
    /// Where the first syntax error is, if the grammar found any.
    pub first_error: Option<Span>,
    pub(crate) matches: Vec<crate::search::Match>,
    pub(crate) slots: Vec<Slot>,
    pub(crate) line_starts: Vec<u32>,
}

impl Model {
    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    /// The node with this [`Node::id`].
    pub fn node(&self, id: u32) -> Node<'_> {
        Node::new(self, id)
    }

    /// Every node, in source order.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> {
        (0..self.slots.len() as u32).map(|id| self.node(id))
    }

    pub fn nodes_of(&self, kind: Kind) -> impl Iterator<Item = Node<'_>> {
        self.nodes().filter(move |node| node.kind() == kind)
    }

    /// The innermost node that holds this byte.
    pub fn node_at(&self, offset: u32) -> Node<'_> {
        let last_started =
            self.node(self.slots.partition_point(|slot| slot.span.start <= offset).saturating_sub(1) as u32);
        std::iter::once(last_started)
            .chain(last_started.ancestors())
            .find(|node| offset < node.span().end)
            .unwrap_or(self.root())
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// The line, from 1, that holds this byte.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    pub fn comments_in(&self, span: Span) -> &[Span] {
        let first = self.comments.partition_point(|comment| comment.start < span.start);
        let count = self.comments[first..].partition_point(|comment| comment.start < span.end);
        &self.comments[first..first + count]
    }

    /// The run of comments that ends just above `offset`, with no code or empty line between.
    pub fn comments_above(&self, offset: u32) -> &[Span] {
        let end = self.comments.partition_point(|comment| comment.start < offset);
        let mut below = self.line_starts[self.line_of(offset) as usize - 1];
        let mut first = end;
        while let Some(&comment) = self.comments[..first].last() {
            let line_start = self.line_starts[self.line_of(comment.start) as usize - 1];
            let gap = self.slice(Span { start: comment.end.min(below), end: below });
            let trails_code = !self.slice(Span { start: line_start, end: comment.start }).trim().is_empty();
            if trails_code || !gap.trim().is_empty() || gap.matches('\n').count() > 1 {
                break;
            }
            below = comment.start;
            first -= 1;
        }
        &self.comments[first..end]
    }

    /// The comments that start on the line of `offset`, after it.
    pub fn comments_after(&self, offset: u32) -> &[Span] {
        let next_line = self.line_starts.get(self.line_of(offset) as usize);
        self.comments_in(Span { start: offset, end: next_line.copied().unwrap_or(u32::MAX) })
    }
}
