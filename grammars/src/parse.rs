//! Text in, model out.

use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::builder::{Builder, span_of};
use crate::respell::{respelled, respelled_again};
use crate::{Language, Model, Search, Span, arena, lower, search};

/// The deepest syntax tree that is lowered. Rules climb through ancestors, so deeper ones cost quadratic time.
pub const MAX_DEPTH: usize = 2_000;

/// The parser reports progress every hundred operations. Real code needs well under one operation a byte; error
/// recovery on junk can need far more. Counting work, not seconds, keeps the outcome the same on every machine.
const PROGRESS_REPORTS_PER_KIB: usize = 100;
/// However long the file. This bounds a parse's memory, and is five times the most that the benchmark corpus needs.
const MOST_PROGRESS_REPORTS: usize = 20_000;
/// One operation can be costly: error recovery copies stacks, and the lexer reads to the end of the file for each
/// comment that is never closed. So the bytes that a parse allocates and reads are limited too.
const MOST_BYTES_HANDLED: u64 = 256 << 20;
/// The lexer gets the text in pieces, so that reading it again is seen.
const PIECE_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unparsed {
    TooDeep,
    TooMuchWork,
}

pub fn parse(language: Language, text: String) -> Result<Model, Unparsed> {
    parse_and_search(language, text, &[])
}

/// The model also holds what the searches match, since the tree is gone by the time that rules see it.
pub fn parse_and_search(language: Language, mut text: String, searches: &[&Search]) -> Result<Model, Unparsed> {
    // Go's grammar wants a line end even after the last declaration.
    if language == Language::Go && !text.ends_with('\n') {
        text.push('\n');
    }
    let table = language.table();
    let mut builder = Builder::new(language, text);
    arena::with_tree(
        &mut builder,
        |builder| best_tree(language, &builder.model.text),
        |builder, tree| {
            builder.model.first_error = first_error(tree);
            lower::lower(tree, table, builder)?;
            if searches.iter().any(|search| search.covers(language)) {
                let text = &builder.model.text;
                // Respelling turns `&` into `|`, which a pattern can tell apart, so the real text is preferred.
                let is_respelled = *respelled(language, text) != *text.as_bytes();
                let real = is_respelled.then(|| syntax_tree(language, text.as_bytes())).flatten();
                let real = real.filter(|real| !real.root_node().has_error());
                builder.model.matches = search::run(searches, language, real.as_ref().unwrap_or(tree), text);
            }
            Ok(())
        },
    )
    .ok_or(Unparsed::TooMuchWork)??;
    builder.close();
    language.finish(&mut builder);
    if builder.is_too_deep {
        return Err(Unparsed::TooDeep);
    }
    builder.model.imports.sort_by_key(|import| import.span.start);
    Ok(builder.model)
}

/// Parses with the default allocator and does nothing else: the floor that the benchmark compares with.
pub fn parse_only(language: Language, text: &str) -> bool {
    syntax_tree(language, text.as_bytes()).is_some()
}

fn best_tree(language: Language, text: &str) -> Option<Tree> {
    let shown = respelled(language, text);
    let tree = syntax_tree(language, &shown)?;
    let Some(error) = first_error(&tree) else { return Some(tree) };
    let second = respelled_again(language, &shown).and_then(|other| syntax_tree(language, &other));
    second.filter(|second| first_error(second).is_none_or(|later| later.start > error.start)).or(Some(tree))
}

fn syntax_tree(language: Language, text: &[u8]) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&language.grammar()).expect("the bundled grammars match the bundled tree-sitter");
    let mut allowance = ((text.len() / 1024 + 10) * PROGRESS_REPORTS_PER_KIB).min(MOST_PROGRESS_REPORTS);
    let (allocated_before, read) = (arena::requested(), Cell::new(0));
    let mut spend = |_: &ParseState| {
        allowance = allowance.saturating_sub(1);
        let handled = arena::requested() - allocated_before + read.get();
        if allowance == 0 || handled > MOST_BYTES_HANDLED { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut spend);
    let mut piece = |offset: usize, _| {
        let piece = text.get(offset..text.len().min(offset + PIECE_BYTES)).unwrap_or_default();
        read.set(read.get() + piece.len() as u64);
        piece
    };
    parser.parse_with_options(&mut piece, None, Some(options))
}

fn first_error(tree: &Tree) -> Option<Span> {
    if !tree.root_node().has_error() {
        return None;
    }
    let mut cursor = tree.walk();
    let mut innermost = cursor.node();
    while cursor.goto_first_child() {
        while !cursor.node().has_error() {
            if !cursor.goto_next_sibling() {
                return Some(span_of(innermost));
            }
        }
        innermost = cursor.node();
    }
    Some(span_of(innermost))
}
