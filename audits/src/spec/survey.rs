//! What the spec audit keeps of each file, from the one parse.

use std::sync::LazyLock;

use auditscan_engine::{FileView, Finding, Project, Rule, RuleInfo, Summaries};
use auditscan_grammars::{Flags, Kind, Node, Span};
use auditscan_rules::{Standing, test_standings};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::evidence::{self, Branch, Fallback};
use super::terms::{Term, digest, each_term_and_pair, terms};

/// Comments say what code is for in the words that specs use, so their terms count this many times.
const COMMENT_WEIGHT: usize = 2;

static ANCHOR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?im)(?:\bspec:[ \t]*([\w./-]+)[ \t]*#|\brequirement:)[ \t]*(.*?)[ \t]*(?:\*/|\x22{3}|'{3})?[ \t\r]*$")
        .expect("the pattern is valid")
});

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Notes {
    pub(super) digest: String,
    /// The terms and pairs of terms of its production code, sorted, each with its line.
    pub(super) terms: Vec<(Term, u32)>,
    pub(super) anchors: Vec<Anchor>,
    pub(super) branches: Vec<Branch>,
    pub(super) fallbacks: Vec<Fallback>,
    pub(super) numbers: Vec<f64>,
    /// The command-line flags that its strings declare.
    pub(super) flags: Vec<String>,
    pub(super) tests: Vec<Test>,
    /// Test code inside a production file.
    pub(super) test_spans: Vec<Span>,
}

/// A comment that names a requirement or a scenario.
#[derive(Serialize, Deserialize)]
pub(super) struct Anchor {
    pub(super) capability: Option<String>,
    pub(super) name: String,
    pub(super) span: Span,
    pub(super) line: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Test {
    pub(super) name: String,
    pub(super) line: u32,
    /// With the comments above it.
    pub(super) span: Span,
    pub(super) title: Vec<Term>,
    pub(super) body: Vec<Term>,
}

pub(super) struct Reader;

impl Rule for Reader {
    type Summary = Notes;

    fn info(&self) -> &'static RuleInfo {
        &super::checks::GAP
    }

    fn summarise(&self, file: &FileView) -> Notes {
        let model = file.model;
        let is_outermost_test =
            |node: &Node| node.has(Flags::TEST) && node.parent().is_none_or(|parent| !parent.has(Flags::TEST));
        let test_spans: Vec<Span> = model.nodes().filter(is_outermost_test).map(Node::span).collect();
        let tests = if file.is_production() && test_spans.is_empty() { Vec::new() } else { tests(file) };
        let notes = Notes { digest: digest(&model.text), anchors: anchors(file), tests, ..Notes::default() };
        if !file.is_production() {
            return notes;
        }
        let shipped = |kind| model.nodes_of(kind).filter(|node| !node.has(Flags::TEST));
        let is_declared = |text: &Node| {
            let callee =
                text.parent().filter(|parent| parent.is(Kind::Call)).map_or("", Node::last_name).to_lowercase();
            ["option", "argument", "flag"].iter().any(|declares| callee.ends_with(declares))
        };
        let words = shipped(Kind::Text)
            .filter(is_declared)
            .filter_map(Node::constant_string)
            .flat_map(|text| text.split([',', ' ']).take(3));
        Notes {
            terms: terms_by_line(file, &test_spans),
            branches: evidence::branches(file),
            fallbacks: evidence::fallbacks(file),
            numbers: shipped(Kind::Number).filter_map(Node::number).collect(),
            flags: words.filter(|word| word.starts_with("--")).map(str::to_owned).collect(),
            test_spans,
            ..notes
        }
    }

    fn judge(&self, _: &Project, _: Summaries<Notes>) -> Vec<Finding> {
        Vec::new()
    }
}

fn terms_by_line(file: &FileView, test_spans: &[Span]) -> Vec<(Term, u32)> {
    let (mut found, mut start) = (Vec::new(), 0);
    for (text, line) in file.model.text.split_inclusive('\n').zip(1..) {
        let span = Span::new(start, start + text.len());
        start += text.len();
        if test_spans.iter().all(|test| test.end <= span.start || span.end <= test.start) {
            let is_comment = text.trim_start().starts_with(['/', '*', '#']);
            each_term_and_pair(text, |term, _| {
                found.extend(std::iter::repeat_n((term, line), if is_comment { COMMENT_WEIGHT } else { 1 }))
            });
        }
    }
    found.sort_unstable();
    found
}

fn anchors(file: &FileView) -> Vec<Anchor> {
    let model = file.model;
    let docstrings = model
        .nodes_of(Kind::Text)
        .filter(|text| text.parent_is(Kind::Block) || text.parent_is(Kind::Root))
        .map(Node::span);
    let in_comment = |comment: Span| {
        ANCHOR.captures_iter(model.slice(comment)).map(move |found| {
            let range = found.get_match().range();
            let span = Span::new(comment.start as usize + range.start, comment.start as usize + range.end);
            let name = found[2].trim_matches(['"', '`', '.']).to_owned();
            Anchor {
                capability: found.get(1).map(|id| id.as_str().to_owned()),
                name,
                span,
                line: model.line_of(span.start),
            }
        })
    };
    model.comments.iter().copied().chain(docstrings).flat_map(in_comment).collect()
}

/// A test that is skipped or asserts nothing is no evidence for a scenario.
fn tests(file: &FileView) -> Vec<Test> {
    let running = test_standings(file).into_iter().filter(|test| test.standing <= Standing::Uncertain);
    let read = running.filter_map(|test| {
        let name = file.model.node_at(test.name_span.start);
        let definition = name.ancestors().find(|node| matches!(node.kind(), Kind::Function | Kind::Call))?;
        let above = definition
            .documentation()
            .into_iter()
            .chain(file.model.comments_above(definition.span().start).iter().copied());
        let span = above.fold(definition.span(), Span::union);
        Some(Test {
            line: name.line(),
            title: terms(&test.name),
            body: terms(file.model.slice(span)),
            name: test.name,
            span,
        })
    });
    read.collect()
}
