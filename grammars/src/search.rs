//! Users' code patterns and tree-sitter queries, matched while a file's syntax tree is alive.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use ast_grep_core::matcher::PatternBuilder;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{AstGrep, Language as _, Pattern, PatternError};
use compact_str::CompactString;
use regex::{Captures, Regex};
use tree_sitter::{Query, QueryCursor, QueryErrorKind, StreamingIterator, Tree};

use crate::builder::span_of;
use crate::{Family, Language, Model, Span};

/// The capture of a query that says what to report.
const REPORTED: &str = "match";

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$+[A-Z_]|\$\$\$").expect("the pattern is valid"));

/// Patterns and queries, each for one language.
pub struct Search {
    id: usize,
    matchers: Vec<(Language, Matcher)>,
}

enum Matcher {
    Pattern(Pattern),
    Query(Query),
}

#[derive(Debug)]
pub struct Match {
    search: usize,
    pub span: Span,
    pub captures: Vec<(CompactString, Span)>,
}

/// Why a pattern or query was refused, and at which of its bytes.
pub struct Refusal {
    pub offset: usize,
    pub why: String,
}

impl Default for Search {
    fn default() -> Self {
        static CREATED: AtomicUsize = AtomicUsize::new(0);
        Self { id: CREATED.fetch_add(1, Ordering::Relaxed), matchers: Vec::new() }
    }
}

impl Search {
    /// A pattern need not be a whole program, so it is tried in each place where code can stand.
    pub fn add_pattern(&mut self, language: Language, written: &str) -> Result<(), Refusal> {
        let dialect = Dialect(language);
        let sigil = dialect.expando_char().to_string();
        let code = VARIABLE.replace_all(written.trim(), |variable: &Captures| variable[0].replace('$', &sigil));
        let compile = |(before, after): &(&str, &str)| {
            let whole = AstGrep::doc(StrDoc::try_new(&format!("{before}{code}{after}"), dialect).ok()?);
            let is_broken = |node: ast_grep_core::Node<StrDoc<Dialect>>| {
                node.is_missing() && node.kind() != ";"
                    || node.is_error() && dialect.extract_meta_var(&node.text()).is_none()
            };
            let range = before.len()..before.len() + code.len();
            let node = whole.root().dfs().filter(|node| node.is_named() && node.range() == range).last()?;
            let is_one_piece = node.parent().is_some() && !node.kind().ends_with("statement_list");
            (is_one_piece && !whole.root().dfs().any(is_broken))
                .then(|| (whole.root().dfs().any(|node| node.is_error()), Pattern::from(node)))
        };
        let refusal = |why: &str| Refusal { offset: 0, why: why.to_owned() };
        if dialect.extract_meta_var(&code).is_some() {
            return Err(refusal("a variable alone would match everything; write code around it"));
        }
        // A variable may stand where the grammar has no name, but a place that needs no such allowance is the truer.
        let best = surroundings(language.family()).iter().filter_map(compile).min_by_key(|(has_error, _)| *has_error);
        let (_, pattern) = best.ok_or_else(|| refusal("it is not one whole expression, statement or definition"))?;
        self.matchers.push((language, Matcher::Pattern(pattern)));
        Ok(())
    }

    pub fn add_query(&mut self, language: Language, written: &str) -> Result<(), Refusal> {
        let query = Query::new(&language.grammar(), written).map_err(|error| {
            let name = error.message.trim_matches('"');
            let why = match error.kind {
                QueryErrorKind::NodeType => format!("the grammar has no node `{name}`"),
                QueryErrorKind::Field => format!("the grammar has no field `{name}`"),
                QueryErrorKind::Capture => format!("nothing is captured as `@{name}`"),
                QueryErrorKind::Structure => "the grammar never puts this node here".to_owned(),
                QueryErrorKind::Syntax => "its syntax is wrong here".to_owned(),
                QueryErrorKind::Predicate | QueryErrorKind::Language => error.message.clone(),
            };
            Refusal { offset: error.offset, why }
        })?;
        for position in 0..query.pattern_count() {
            let refuse = |why| Err(Refusal { offset: query.start_byte_for_pattern(position), why });
            if let Some(unknown) = query.general_predicates(position).first() {
                return refuse(format!("there is no predicate `#{}`; use #eq?, #match? or #any-of?", unknown.operator));
            }
            if query.capture_quantifiers(position).iter().all(|each| *each == tree_sitter::CaptureQuantifier::Zero) {
                return refuse(format!("it captures nothing; put `@{REPORTED}` after the node to report"));
            }
        }
        if query.pattern_count() == 0 {
            return Err(Refusal { offset: 0, why: "it is empty".to_owned() });
        }
        self.matchers.push((language, Matcher::Query(query)));
        Ok(())
    }

    /// Whether some pattern or query captures this name.
    pub fn captures(&self, name: &str) -> bool {
        self.matchers.iter().any(|(_, matcher)| match matcher {
            Matcher::Pattern(pattern) => pattern.defined_vars().contains(name),
            Matcher::Query(query) => query.capture_names().contains(&name),
        })
    }

    pub fn matches<'m>(&self, model: &'m Model) -> impl Iterator<Item = &'m Match> {
        let id = self.id;
        model.matches.iter().filter(move |found| found.search == id)
    }

    pub(crate) fn covers(&self, language: Language) -> bool {
        self.matchers.iter().any(|(own, _)| *own == language)
    }
}

pub(crate) fn run(searches: &[&Search], language: Language, tree: &Tree, text: &str) -> Vec<Match> {
    let whole = AstGrep::doc(StrDoc { src: text.to_owned(), lang: Dialect(language), tree: tree.clone() });
    let mut found = Vec::new();
    for search in searches {
        let mut add = |span, captures| found.push(Match { search: search.id, span, captures });
        for (_, matcher) in search.matchers.iter().filter(|(own, _)| *own == language) {
            match matcher {
                Matcher::Pattern(pattern) if !text.contains(&*pattern.fixed_string()) => {}
                Matcher::Pattern(pattern) => {
                    let span = |node: &ast_grep_core::Node<_>| Span::new(node.range().start, node.range().end);
                    let names = pattern.defined_vars();
                    for hit in whole.root().find_all(pattern) {
                        let capture = |name: &&str| {
                            let (one, many) = (hit.get_env().get_match(name), hit.get_env().get_multiple_matches(name));
                            Some(((*name).into(), one.into_iter().chain(&many).map(span).reduce(Span::union)?))
                        };
                        add(span(hit.get_node()), names.iter().filter_map(capture).collect());
                    }
                }
                Matcher::Query(query) => {
                    let mut cursor = QueryCursor::new();
                    let mut hits = cursor.matches(query, tree.root_node(), text.as_bytes());
                    while let Some(hit) = hits.next() {
                        let named = hit.captures().iter().map(|capture| {
                            (CompactString::from(query.capture_names()[capture.index as usize]), span_of(capture.node))
                        });
                        let captures: Vec<_> = named.collect();
                        let has_own = captures.iter().any(|(name, _)| name == REPORTED);
                        let reported = captures.iter().filter(|(name, _)| !has_own || name == REPORTED);
                        if let Some(span) = reported.map(|(_, span)| *span).reduce(Span::union) {
                            add(span, captures);
                        }
                    }
                }
            }
        }
    }
    found
}

fn surroundings(family: Family) -> &'static [(&'static str, &'static str)] {
    match family {
        Family::Python => &[("", "\n"), ("try:\n    pass\n", "\n"), ("", "\ndef f(): pass\n")],
        Family::Script => &[("", "\n"), ("try {} ", "\n"), ("class C {\n", "\n}"), ("(", ")")],
        Family::Go => &[("package p\nfunc f() {\n", "\n}\n"), ("package p\n", "\n")],
        Family::Rust => &[("fn f() {\n", "\n}"), ("fn f() {\n", ";\n}"), ("", "\nfn f() {}"), ("match x {\n", "\n}")],
    }
}

#[derive(Clone, Copy)]
struct Dialect(Language);

impl ast_grep_core::Language for Dialect {
    /// Only scripts allow `$` in a name, so elsewhere a letter stands in for it.
    fn expando_char(&self) -> char {
        if self.0.family() == Family::Script { '$' } else { 'µ' }
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        self.0.grammar().id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.0.grammar().field_id_for_name(field).map(u16::from)
    }

    fn build_pattern(&self, builder: &PatternBuilder) -> Result<Pattern, PatternError> {
        builder.build(|code| StrDoc::try_new(code, *self))
    }
}

impl LanguageExt for Dialect {
    fn get_ts_language(&self) -> tree_sitter::Language {
        self.0.grammar()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language::{Go, JavaScript, Python, Rust, Tsx};

    fn found(language: Language, pattern: &str, code: &str) -> Vec<String> {
        let mut search = Search::default();
        search.add_pattern(language, pattern).unwrap_or_else(|refusal| panic!("{pattern}: {}", refusal.why));
        let model = crate::parse_and_search(language, code.to_owned(), &[&search]).unwrap();
        search.matches(&model).map(|hit| model.slice(hit.span).to_owned()).collect()
    }

    #[test]
    fn a_pattern_may_be_any_piece_of_code() {
        for (language, pattern, before, piece, after) in [
            (Python, "$D.get($K, 0)", "x = a.get(k, 1) + ", "b.c.get('k',  0)", "\n"),
            (Python, "except $E:\n    pass", "try:\n  f()\n", "except OSError:\n  pass", "\n"),
            (Python, "@retry($$$)", "", "@retry(3, wait=1)", "\ndef f(): ...\n"),
            (JavaScript, "catch ($E) {}", "try { f() } ", "catch (error) {}", ""),
            (JavaScript, "$A & $B", "x = (a | b) + (", "c & d", ")"),
            (Tsx, "<Chart data={$D} />", "const a = <p>R&D", "<Chart data={rows} />", "</p>;"),
            (Go, "fmt.Println($A)", "package a\nfunc f() { ", "fmt.Println(x)", " }\n"),
            (Go, "func $F($$$) error { return nil }", "package a\n", "func g(a int) error { return nil }", "\n"),
            (Rust, "$E.unwrap_or(0.0)", "fn f() -> f64 { ", "read().unwrap_or(0.0)", " }"),
            (Rust, "let _ = $E;", "fn f() { ", "let _ = save();", " }"),
        ] {
            assert_eq!(found(language, pattern, &format!("{before}{piece}{after}")), [piece], "{pattern}");
        }
    }

    #[test]
    fn broken_patterns_are_refused() {
        for language in [Python, JavaScript, Go, Rust] {
            for pattern in ["f($A", "", "$A", "$$$A", "f();\ng();", "1 +"] {
                assert!(Search::default().add_pattern(language, pattern).is_err(), "{language:?} {pattern}");
            }
        }
    }
}
