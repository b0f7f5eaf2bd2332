//! A few numbered lines of source, with a finding's span marked.

use maud::{Markup, html};

use crate::finding::is_unprintable;
use crate::report::Region;

const MOST_MARKED_LINES: usize = 6;
/// Each side of a mark, and the mark itself, is cut at this many bytes.
const LONGEST_PIECE: usize = 200;

pub(super) fn around(text: &str, region: Region, context: usize) -> Markup {
    let span = region.span.range();
    let marked = (region.end_line - region.line) as usize + 1;
    let above = context.min(region.line as usize - 1);
    let is_cut = marked > MOST_MARKED_LINES;
    let count = above + if is_cut { MOST_MARKED_LINES } else { marked + context };
    let mut offset = text[..span.start].rmatch_indices('\n').nth(above).map_or(0, |(at, _)| at + 1);
    let lines = text[offset..].split_inclusive('\n').take(count).map(|whole| {
        let line = whole.trim_end();
        let [from, to] = [span.start, span.end].map(|at| at.saturating_sub(offset).min(line.len()));
        offset += whole.len();
        if from == to {
            [String::new(), String::new(), head(line)]
        } else {
            [tail(&line[..from]), head(&line[from..to]), head(&line[to..])]
        }
    });
    html! {
        pre {
            @for ([before, mark, after], number) in lines.zip(region.line as usize - above..) {
                i { (number) } (before) @if !mark.is_empty() { mark { (mark) } } (after) "\n"
            }
            @if is_cut { i { "⋮" } }
        }
    }
}

fn head(piece: &str) -> String {
    let end = piece.floor_char_boundary(LONGEST_PIECE);
    harmless(&piece[..end]) + if end < piece.len() { "…" } else { "" }
}

fn tail(piece: &str) -> String {
    let start = piece.ceil_char_boundary(piece.len().saturating_sub(LONGEST_PIECE));
    if start > 0 { format!("…{}", harmless(&piece[start..])) } else { harmless(piece) }
}

fn harmless(source: &str) -> String {
    source.replace('\t', "    ").replace(is_unprintable, "\u{fffd}")
}
