//! The leaves of a subtree as a flat token list, for macro arguments and `use` trees.

use crate::builder::{Builder, span_of};
use crate::{Kind, Span};

#[derive(Clone, Copy)]
pub(super) struct Token {
    /// `Name`, `Number`, `Text`, `Bool`, or `Other` for punctuation.
    pub(super) kind: Kind,
    pub(super) span: Span,
}

pub(super) fn flatten(builder: &mut Builder, root: tree_sitter::Node) -> Vec<Token> {
    let (mut tokens, mut cursor) = (Vec::new(), root.walk());
    loop {
        let node = cursor.node();
        let span = span_of(node);
        let text = builder.model.slice(span);
        let is_quoted = || node.kind().ends_with("_literal");
        let kind = match text.as_bytes() {
            [b'/', b'/' | b'*', ..] => None,
            [b'0'..=b'9', ..] => Some(Kind::Number),
            [b'"' | b'\'', ..] | [b'r' | b'b' | b'c', b'"' | b'\'' | b'#' | b'r', ..] if is_quoted() => {
                Some(Kind::Text)
            }
            _ if node.child_count() > 0 && cursor.goto_first_child() => continue,
            b"true" | b"false" => Some(Kind::Bool),
            _ if text.starts_with(|first: char| first.is_alphabetic() || first == '_') => Some(Kind::Name),
            [b'$', _, ..] => Some(Kind::Name),
            _ => Some(Kind::Other),
        };
        match kind {
            Some(kind) => tokens.push(Token { kind, span }),
            None => builder.model.comments.push(span),
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return tokens;
            }
        }
    }
}
