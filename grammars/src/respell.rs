//! Valid code that a grammar rejects is shown to the parser in another spelling of the same length.
//!
//! The model keeps the real text, so names and positions stay true. Each pattern may also match inside a string or a
//! comment, where the change makes no difference to the tree.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::Language::{self, JavaScript, Rust, Tsx, TypeScript};

struct Respelling {
    languages: &'static [Language],
    /// Its one group is overwritten with `fill`.
    pattern: &'static str,
    fill: u8,
}

const RESPELLINGS: [Respelling; 7] = [
    // A macro that is named like a primitive type.
    Respelling { languages: &[Rust], pattern: r"st(r)!", fill: b'R' },
    // A lone `&` in markup text. In code, `|` lowers to the same node.
    Respelling { languages: &[Tsx, JavaScript], pattern: r"[^&|](&)[^&|=]", fill: b'|' },
    // A name that starts like the operator `in`.
    Respelling { languages: &[TypeScript, Tsx, JavaScript], pattern: r"\si(n)(?:_|=\{)", fill: b'N' },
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

static PATTERNS: LazyLock<[Regex; RESPELLINGS.len()]> = LazyLock::new(|| {
    RESPELLINGS.map(|each| RegexBuilder::new(each.pattern).unicode(false).build().expect("the pattern is valid"))
});

pub(crate) fn respelled(language: Language, text: &str) -> Cow<'_, [u8]> {
    let mut shown = Cow::Borrowed(text.as_bytes());
    for (position, respelling) in RESPELLINGS.iter().enumerate().filter(|(_, each)| each.languages.contains(&language))
    {
        // What follows one match's group can start the next match.
        let mut start = 0;
        while let Some(group) = PATTERNS[position].captures_at(text.as_bytes(), start).and_then(|found| found.get(1)) {
            shown.to_mut()[group.range()].fill(respelling.fill);
            start = group.end();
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
            (Language::Go, "package a\n\ntype A struct {\n\tB int\n}"),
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
