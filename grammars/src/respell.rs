//! Valid code that a grammar rejects is shown to the parser in another spelling of the same length.
//!
//! The model keeps the real text, so names and positions stay true. Each pattern may also match inside a string or a
//! comment, where the change makes no difference to the tree.

use std::borrow::Cow;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::Language::{self, Go, JavaScript, Python, Rust, Tsx, TypeScript};

struct Respelling {
    languages: &'static [Language],
    /// Its groups are overwritten with `fill`.
    pattern: &'static str,
    fill: u8,
}

const SCRIPTS: &[Language] = &[TypeScript, Tsx, JavaScript];

const ALWAYS: [Respelling; 7] = [
    // A macro that is named like a primitive type.
    Respelling { languages: &[Rust], pattern: r"st(r)!", fill: b'R' },
    // A lone `&` in markup text. In code, `|` lowers to the same node.
    Respelling { languages: &[Tsx, JavaScript], pattern: r"[^&|](&)[^&|=]", fill: b'|' },
    // A name that starts like the operator `in`.
    Respelling { languages: SCRIPTS, pattern: r"\si(n)(?:_|=\{)", fill: b'N' },
    // The variance of a type parameter.
    Respelling { languages: &[TypeScript, Tsx], pattern: r"(?:[<,]|\*/\r?\n)\s*(in out|in|out) [A-Z_]", fill: b' ' },
    // A generic call signature after a member with no semicolon, past any comments between them.
    Respelling {
        languages: &[TypeScript],
        pattern: r"(?m)(?:^|<)[^/\n]*(?:[\w\])}]|[^=/\n]>)\r?\n(?:\s*/\*(?:[^*]|\*+[^*/])*\*+/|\s*//.*\n)*\s*([ \t])<[A-Z\r\n]",
        fill: b';',
    },
    // A module as a type argument. The import is still found, in the real text.
    Respelling { languages: &[TypeScript, Tsx], pattern: r#"<(typeof import\(["'][^"'\n]*["']\))>"#, fill: b'_' },
    Respelling { languages: &[TypeScript, Tsx], pattern: r"export (type) \*", fill: b' ' },
];

/// Too rare to look for in every file.
const AFTER_AN_ERROR: [Respelling; 9] = [
    // Import attributes on a re-export.
    Respelling { languages: SCRIPTS, pattern: r#"\bfrom\s*["'][^"'\n]*["'] *(with\s*\{[^{}]*\})"#, fill: b' ' },
    Respelling { languages: SCRIPTS, pattern: r"\bimport(\s+defer\s*)\*|\bimport(\.defer)\(", fill: b' ' },
    // An array of an imported type.
    Respelling {
        languages: &[TypeScript, Tsx],
        pattern: r#"\bimport\(["'][^"'\n]*["']\)(?:\.\w+)+((?:<[^<>()\n]*>)?(?:\[\])+)"#,
        fill: b' ',
    },
    Respelling { languages: &[TypeScript, Tsx], pattern: r"\babstract\s+(override)\s", fill: b' ' },
    // Type parameters, which may have defaults.
    Respelling {
        languages: &[Python],
        pattern: r"\b(?:def|class|type) +\w+(\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])*\])",
        fill: b' ',
    },
    // Items of an `unsafe extern` block.
    Respelling { languages: &[Rust], pattern: r"\b(safe)\s+(?:fn|static)\b|\b(unsafe)\s+static\b", fill: b' ' },
    // `new` of a value. The first alternative passes over types that look like one.
    Respelling {
        languages: &[Go],
        pattern: r#"\bnew\((?:struct|interface|chan|func)\b|\b(n)ew\((?:[\d"'`!&-]|[\w.]+ ?[({+*/-]|(?:\[|map\[)[^(){}]*\w\{[^}])"#,
        fill: b'N',
    },
    Respelling { languages: &[Go], pattern: r"(\()(?:make|new)(\))\(", fill: b' ' },
    // A method of a type that has no name.
    Respelling { languages: &[Go], pattern: r"\(\*?((?:struct|interface) ?\{[^{}]*\})\)\.", fill: b'_' },
];

/// What the parser is shown first.
pub(crate) fn respelled(language: Language, text: &str) -> Cow<'_, [u8]> {
    static PATTERNS: [OnceLock<Regex>; ALWAYS.len()] = [const { OnceLock::new() }; _];
    apply(ALWAYS.iter().zip(&PATTERNS), language, text.as_bytes())
}

/// What it is shown when that has errors, if there is anything else to try.
pub(crate) fn respelled_again(language: Language, shown: &[u8]) -> Option<Vec<u8>> {
    static PATTERNS: [OnceLock<Regex>; AFTER_AN_ERROR.len()] = [const { OnceLock::new() }; _];
    match apply(AFTER_AN_ERROR.iter().zip(&PATTERNS), language, shown) {
        Cow::Owned(other) => Some(other),
        Cow::Borrowed(_) => None,
    }
}

fn apply<'r, 't>(
    all: impl Iterator<Item = (&'r Respelling, &'r OnceLock<Regex>)>,
    language: Language,
    text: &'t [u8],
) -> Cow<'t, [u8]> {
    let mut shown = Cow::Borrowed(text);
    for (respelling, pattern) in all.filter(|(each, _)| each.languages.contains(&language)) {
        let compile = || RegexBuilder::new(respelling.pattern).unicode(false).build().expect("the pattern is valid");
        let (pattern, mut start) = (pattern.get_or_init(compile), 0);
        while let Some(found) = pattern.captures_at(text, start) {
            start = found.get_match().end();
            for group in found.iter().skip(1).flatten() {
                shown.to_mut()[group.range()].fill(respelling.fill);
                // What follows one match's group can start the next match.
                start = group.end();
            }
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Kind, parse};

    #[test]
    fn valid_code_parses_without_error() {
        let sources = [
            (Rust, "fn f() { check(str![\"a\"]); }"),
            (Tsx, "const a = <p>Profit & Loss, R&D</p>;"),
            (JavaScript, "const a = <Fade\n  in={open}>Drag & drop</Fade>;"),
            (TypeScript, "interface Jobs {\n  done: number\n  in_progress: number\n}"),
            (TypeScript, "interface Pipe<in A, out B,\n  /** both */\n  in out C> {}"),
            (TypeScript, "interface F {\n  <A>(a: A): Box<A>\n  /** two */\n  // more\n  <B>(b: B): B\n  <C>(): C\n}"),
            (Tsx, "const real = await original<typeof import('./api')>();"),
            (TypeScript, "export type * from './api';"),
            (TypeScript, "export { default } from './a.json' with { type: 'json' };"),
            (JavaScript, "import defer * as a from './a';\nimport.defer('./b');"),
            (TypeScript, "let all: import('./a').B[];"),
            (TypeScript, "abstract class A extends B {\n  abstract override run(): void;\n}"),
            (
                Python,
                "class Box[T: Sized = list[int],\n  *Ts = *tuple[int]]:\n    def get[U = str](self): ...\ntype Pair[T = int] = tuple[T, T]",
            ),
            (
                Rust,
                "unsafe extern \"C\" {\n    pub safe fn abs(a: i32) -> i32;\n    safe static A: i32;\n    unsafe static B: i32;\n}",
            ),
            (Go, "package a\n\nvar a, b, c, d = new(42), new(age(born)), new(struct{}), new([]int{1})"),
            (Go, "package a\n\nvar a, b = (make)([]int, 1), (*struct{ J }).m"),
            (Go, "package a\n\ntype A struct {\n\tB int\n}"),
        ];
        for (language, source) in sources {
            for source in [source.to_owned(), source.replace('\n', "\r\n")] {
                assert_eq!(parse(language, source.clone()).unwrap().first_error, None, "{source}");
            }
        }
    }

    #[test]
    fn the_model_keeps_the_real_names_and_imports() {
        let source = "export type * from './a';\nload<typeof import('./b')>(\n  in_use);";
        let model = parse(TypeScript, source.to_owned()).unwrap();
        assert_eq!(model.imports.iter().map(|import| import.module.as_str()).collect::<Vec<_>>(), ["./a", "./b"]);
        assert_eq!(model.nodes_of(Kind::Name).map(|name| name.text()).collect::<Vec<_>>(), ["load", "in_use"]);
    }

    #[test]
    fn a_second_spelling_keeps_the_imports_and_hides_no_real_error() {
        let source =
            "import defer * as a from './a';\nlet b: import('./b').B[];\nexport * from './c' with { type: 'json' };";
        let model = parse(TypeScript, source.to_owned()).unwrap();
        assert_eq!(
            model.imports.iter().map(|import| import.module.as_str()).collect::<Vec<_>>(),
            ["./a", "./b", "./c"]
        );
        let broken = parse(Python, "def get[U = str](): ...\ndef put(:\n".to_owned()).unwrap();
        assert_eq!(broken.first_error.map(|span| broken.line_of(span.start)), Some(2));
    }

    #[test]
    fn look_alikes_are_left_alone() {
        let sources = [
            (TypeScript, "const f = (a) =>\n  <A>(b: A) => b"),
            (TypeScript, "const f = // curried\n  <A>(b: A) => b"),
            (TypeScript, "f(a, out as Text, key in Table)"),
            (Tsx, "if (a && b) c &= d"),
        ];
        for (language, source) in sources {
            assert_eq!(respelled(language, source), source.as_bytes(), "{source}");
        }
    }
}
