//! Macro arguments, which the grammar leaves as bare tokens.
//!
//! `json!`, `vec!`, `format!` and `assert!` hold much of what rules look at, so the tokens are read as expressions
//! where they look like one. Whatever does not is kept as a plain sequence of its parts.

use super::paths;
use super::tokens::{self, Token};
use crate::builder::{Builder, span_of};
use crate::{Flags, Kind, Op, Role, Span};

/// Groups nested deeper, and chains longer, than this are read as flat sequences.
const MAX_NESTING: usize = 48;

pub(super) fn lower_invocation(builder: &mut Builder, invocation: tree_sitter::Node, role: Role) {
    let tokens = tokens::flatten(builder, invocation);
    let mut reader = Reader { builder, tokens: &tokens, at: 0, nesting: 0 };
    while reader.at < tokens.len() {
        reader.item(role);
    }
}

/// A macro's body is no code until it is expanded, but the `$crate::` paths in it are fixed.
pub(super) fn lower_definition(builder: &mut Builder, definition: tree_sitter::Node, role: Role) {
    builder.open(Kind::Other, role, span_of(definition));
    let tokens = tokens::flatten(builder, definition);
    let mut reader = Reader { builder, tokens: &tokens, at: 0, nesting: 0 };
    while reader.at < tokens.len() {
        if matches!(reader.peek(0), "crate" | "$crate") {
            reader.path(Role::None);
        } else {
            reader.at += 1;
        }
    }
    builder.close();
}

struct Reader<'b> {
    builder: &'b mut Builder,
    tokens: &'b [Token],
    at: usize,
    nesting: usize,
}

impl Reader<'_> {
    fn peek(&self, ahead: usize) -> &str {
        self.tokens.get(self.at + ahead).map_or("", |token| self.builder.model.slice(token.span))
    }

    fn is_name(&self, ahead: usize) -> bool {
        self.tokens.get(self.at + ahead).is_some_and(|token| token.kind == Kind::Name)
    }

    fn span(&self) -> Span {
        self.tokens[self.at].span
    }

    /// Closes the innermost node at the last token read.
    fn close(&mut self) {
        self.builder.close().span.end = self.tokens[self.at - 1].span.end;
    }

    /// Reads at least one token.
    fn item(&mut self, role: Role) {
        let start = self.at;
        if !self.declaration() {
            let id = self.builder.next_id();
            if self.expression(role, 0) && self.peek(0) == ":" {
                self.builder.open_around(id, Kind::Pair, Role::Key);
                self.at += 1;
                self.expression(Role::Value, 0);
                self.close();
            }
        }
        self.at = self.at.max(start + 1);
    }

    /// Macros such as `cfg_if!` wrap whole items; their `use` and `mod` lines belong to the module tree.
    fn declaration(&mut self) -> bool {
        if self.peek(0) == "#" && self.peek(1) == "[" {
            let length = (0..MAX_NESTING * 4).find(|&ahead| self.peek(ahead) == "]");
            let Some(length) = length else { return false };
            self.builder.leaf(Kind::Decorator, Role::None, self.span().union(self.tokens[self.at + length].span));
            self.at += length + 1;
            return true;
        }
        let keyword = match (self.peek(0), self.peek(1)) {
            ("pub", "(") => 4,
            ("pub", _) => 1,
            _ => 0,
        };
        if self.peek(keyword) == "mod" && self.peek(keyword + 2) == "{" && self.nesting < MAX_NESTING {
            self.builder.open(Kind::Module, Role::None, self.span());
            self.builder.leaf(Kind::Name, Role::Name, self.tokens[self.at + keyword + 1].span);
            self.at += keyword + 2;
            self.group(Role::None);
            return true;
        }
        let is_module = self.peek(keyword) == "mod" && self.peek(keyword + 2) == ";";
        if !is_module && self.peek(keyword) != "use" {
            return false;
        }
        let length = (keyword..).find(|&ahead| matches!(self.peek(ahead), ";" | "" | "(" | "use") && ahead > keyword);
        let Some(length) = length.filter(|&length| self.peek(length) == ";") else { return false };
        let item = &self.tokens[self.at..=self.at + length];
        let span = self.span().union(item[length].span);
        if is_module {
            self.builder.open(Kind::Module, Role::None, span);
            self.builder.leaf(Kind::Name, Role::Name, item[keyword + 1].span);
            self.builder.close();
        } else {
            paths::add_use(self.builder, item, span, Role::None);
        }
        self.at += length + 1;
        true
    }

    fn expression(&mut self, role: Role, least_binding: u8) -> bool {
        let id = self.builder.next_id();
        if !self.operand(role) {
            return false;
        }
        for _ in 0..MAX_NESTING {
            let Some((op, binding)) = self.operator().filter(|&(_, binding)| binding > least_binding) else { break };
            self.builder.open_around(id, Kind::Binary, Role::None).op = op;
            self.at += 1;
            self.expression(Role::None, binding);
            self.close();
        }
        true
    }

    fn operator(&self) -> Option<(Op, u8)> {
        let op = Op::of_token(self.peek(0)).filter(|_| !self.is_name(0))?;
        let binding = match op {
            Op::Or | Op::Range => 1,
            Op::And => 2,
            Op::Less | Op::Greater | Op::Equal | Op::NotEqual => 3,
            Op::Bitwise => 4,
            Op::Add | Op::Subtract => 5,
            Op::Multiply | Op::Divide | Op::Remainder => 6,
            _ => return None,
        };
        Some((op, binding))
    }

    fn operand(&mut self, role: Role) -> bool {
        while matches!(self.peek(0), "&" | "*" | "mut") {
            self.at += 1;
        }
        let Some(&token) = self.tokens.get(self.at).filter(|_| self.nesting < MAX_NESTING) else { return false };
        let id = self.builder.next_id();
        match (token.kind, self.peek(0)) {
            (Kind::Name, _) => self.path(role),
            (Kind::Other, sign @ ("-" | "!")) => {
                let op = if sign == "-" { Op::Subtract } else { Op::Not };
                self.builder.open(Kind::Unary, role, token.span).op = op;
                self.at += 1;
                self.nesting += 1;
                self.operand(Role::None);
                self.nesting -= 1;
                self.close();
                return true;
            }
            (Kind::Other, bracket @ ("(" | "[" | "{")) => {
                let is_record = self.peek(2) == ":" || self.peek(1) == "}";
                let kind = match bracket {
                    "[" => Kind::List,
                    "{" if is_record => Kind::Record,
                    _ => Kind::Other,
                };
                self.builder.open(kind, role, token.span);
                self.group(Role::None);
            }
            (Kind::Other, _) => return false,
            (literal, _) => {
                self.builder.leaf(literal, role, token.span);
                self.at += 1;
            }
        }
        self.suffixes(id);
        true
    }

    fn path(&mut self, role: Role) {
        let mut span = self.span();
        self.at += 1;
        while self.peek(0) == "::" && self.is_name(1) {
            span.end = self.tokens[self.at + 1].span.end;
            self.at += 2;
        }
        self.builder.leaf(Kind::Name, role, span);
    }

    fn suffixes(&mut self, id: u32) {
        for _ in 0..MAX_NESTING {
            let operand = self.builder.model.node(id);
            let is_type = operand.is(Kind::Name) && operand.last_name().starts_with(char::is_uppercase);
            match (self.peek(0), self.peek(1)) {
                ("!", "(" | "[" | "{") if operand.is(Kind::Name) => {
                    let is_list = operand.text() == "vec";
                    let (kind, name, part) = if is_list {
                        (Kind::List, Role::Type, Role::None)
                    } else {
                        (Kind::Call, Role::Callee, Role::Argument)
                    };
                    self.builder.open_around(id, kind, name).flags = Flags::MACRO;
                    self.at += 1;
                    self.group(part);
                }
                ("(", _) => {
                    self.builder.open_around(id, Kind::Call, Role::Callee);
                    self.group(Role::Argument);
                }
                ("[", _) => {
                    self.builder.open_around(id, Kind::Index, Role::Object);
                    self.group(Role::Key);
                }
                ("{", _) if is_type => {
                    self.builder.open_around(id, Kind::Record, Role::Type);
                    self.group(Role::None);
                }
                (".", "await") | ("as", _) if self.is_name(1) => self.at += 2,
                ("?", _) => self.at += 1,
                (".", _) if self.at + 1 < self.tokens.len() && self.tokens[self.at + 1].kind != Kind::Other => {
                    self.builder.open_around(id, Kind::Field, Role::Object);
                    self.builder.leaf(Kind::Name, Role::Name, self.tokens[self.at + 1].span);
                    self.at += 2;
                    self.close();
                }
                _ => return,
            }
        }
    }

    /// Reads from an opening bracket through its closing one, into the innermost node, and closes that.
    fn group(&mut self, role: Role) {
        self.at += 1;
        self.nesting += 1;
        while !matches!(self.peek(0), ")" | "]" | "}") && self.at < self.tokens.len() {
            self.item(role);
        }
        self.nesting -= 1;
        self.at = (self.at + 1).min(self.tokens.len());
        self.close();
    }
}
