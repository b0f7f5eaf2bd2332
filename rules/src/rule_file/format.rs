//! A rule file as it is written, and errors that point into it.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::anyhow;
use auditscan_engine::config::Texts;
use auditscan_engine::{Principle, Status, printable};
use auditscan_grammars::Language;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

/// One rule of a project's own.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "auditscan rule file")]
pub(super) struct Written {
    /// Lower-case letters, digits and hyphens.
    #[schemars(with = "String")]
    pub(super) id: Spanned<String>,
    /// One line for `auditscan rules`. The message when left out.
    pub(super) summary: Option<String>,
    /// Markdown for `auditscan explain` and SARIF viewers.
    pub(super) explanation: Option<String>,
    /// What the rule cannot see.
    pub(super) limits: Option<String>,
    #[schemars(with = "Vec<LanguageName>")]
    pub(super) languages: Spanned<Vec<LanguageName>>,
    /// Code in which `$NAME` stands for one node and `$$$NAME` for any number. Any one of a list may match.
    #[schemars(with = "Option<Texts>")]
    pub(super) pattern: Option<Spanned<Texts>>,
    /// A tree-sitter query. What it captures as `@match` is reported.
    #[schemars(with = "Option<Texts>")]
    pub(super) query: Option<Spanned<Texts>>,
    #[serde(default)]
    pub(super) applies_to: Scope,
    /// Conditions that must all hold.
    #[serde(default)]
    pub(super) when: Conditions,
    /// Conditions of which none may hold.
    #[serde(default)]
    pub(super) unless: Conditions,
    /// `$NAME` quotes a capture, `$match` the matched code and `$callee` the resolved callee.
    #[schemars(with = "String")]
    pub(super) message: Spanned<String>,
    pub(super) status: Status,
    /// `P1` to `P9`, or `spine`.
    #[schemars(with = "String")]
    pub(super) principle: Spanned<String>,
    /// What to do instead. It may quote captures as the message does.
    #[schemars(with = "String")]
    pub(super) fix: Spanned<String>,
    /// Code that must be reported.
    #[schemars(with = "Vec<Sample>")]
    pub(super) bad: Spanned<Vec<Spanned<Sample>>>,
    /// Code that must not be.
    #[schemars(with = "Vec<Sample>")]
    pub(super) good: Spanned<Vec<Spanned<Sample>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum LanguageName {
    #[serde(alias = "Python")]
    Python,
    #[serde(alias = "TypeScript")]
    TypeScript,
    #[serde(alias = "JavaScript")]
    JavaScript,
    #[serde(alias = "Go")]
    Go,
    #[serde(alias = "Rust")]
    Rust,
}

impl LanguageName {
    pub(super) fn grammars(self) -> &'static [Language] {
        match self {
            Self::Python => &[Language::Python],
            Self::TypeScript => &[Language::TypeScript, Language::Tsx],
            Self::JavaScript => &[Language::JavaScript],
            Self::Go => &[Language::Go],
            Self::Rust => &[Language::Rust],
        }
    }

    pub(super) fn extension(self) -> &'static str {
        ["py", "ts", "js", "go", "rs"][self as usize]
    }
}

/// The code that the rule looks at.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Scope {
    #[default]
    Production,
    Test,
    All,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Conditions {
    /// The file is in one of these layers.
    #[schemars(with = "Option<Texts>")]
    pub(super) layer: Option<Spanned<Texts>>,
    /// The file is at one of these paths.
    pub(super) paths: Option<auditscan_engine::boundaries::PathSet>,
    /// The code is inside one of these functions or classes' methods. `*` stands for any characters.
    #[schemars(with = "Option<Texts>")]
    pub(super) function: Option<Spanned<Texts>>,
    /// The call resolves, through the file's imports, to `module.name` or to `path/of/file#name`.
    #[schemars(with = "Option<Texts>")]
    pub(super) callee: Option<Spanned<Texts>>,
    /// The code is in the body of such a construct, in its own function.
    pub(super) inside: Option<Construct>,
    /// By the name of a capture, or `match`: a regular expression that is found in its text.
    #[schemars(with = "BTreeMap<String, String>")]
    pub(super) capture: BTreeMap<Spanned<String>, Spanned<String>>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Construct {
    Loop,
    Try,
    Catch,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Sample {
    pub(super) code: String,
    /// The first of the rule's languages when left out.
    pub(super) language: Option<LanguageName>,
    /// The file's path. When left out, one that is production or test code as the rule needs.
    pub(super) path: Option<String>,
    /// The file's layer. The first of `when.layer` when left out.
    pub(super) layer: Option<String>,
    /// More files of the example's project, by path.
    #[serde(default)]
    pub(super) files: BTreeMap<String, String>,
}

pub(super) fn principle(written: &str) -> Option<Principle> {
    Principle::ALL.into_iter().find(|principle| principle.code().eq_ignore_ascii_case(written.trim()))
}

#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    pub(super) path: &'a str,
    pub(super) text: &'a str,
}

impl Origin<'_> {
    pub(super) fn line_of(self, offset: usize) -> usize {
        self.text[..offset].matches('\n').count() + 1
    }

    pub(super) fn error(self, span: Range<usize>, why: &str) -> anyhow::Error {
        let offset = self.text.floor_char_boundary(span.start);
        let start = self.text[..offset].rfind('\n').map_or(0, |at| at + 1);
        let shown = printable(&self.text[start..].lines().next().unwrap_or_default().replace('\t', " "));
        let column = self.text[start..offset].chars().count() + 1;
        let (path, line, why) = (printable(self.path), self.line_of(offset), printable(&why.replace('\n', " ")));
        anyhow!("{path}:{line}:{column}: {why}\n  {shown}\n  {:>column$}", "^")
    }

    /// Where a byte of a string lies in the file. Its line is looked for, since escapes and line ends may differ.
    pub(super) fn locate(self, within: Range<usize>, value: &str, offset: usize) -> Range<usize> {
        let offset = value.floor_char_boundary(offset.min(value.trim_end().len()));
        let start = value[..offset].rfind('\n').map_or(0, |at| at + 1);
        let line = value[start..].lines().next().unwrap_or_default();
        let earlier = value[..start].matches(line).count();
        let found = self.text[within.clone()].match_indices(line).nth(earlier).filter(|_| !line.is_empty());
        found.map_or(within.clone(), |(at, _)| within.start + at + offset - start..within.end)
    }
}
