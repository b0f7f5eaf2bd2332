//! Configuration files as flat lists of keys and values, whatever their syntax.

use auditscan_engine::{paths, source};
use auditscan_grammars::{Kind, Language, Node, Span};
use saphyr::{MarkedYaml, Scalar, YamlData};
use toml::de::{DeTable, DeValue};

/// One scalar. The items of a list are several settings with the same keys.
#[derive(Clone, Debug)]
pub(super) struct Setting {
    /// In lower case with `-` for `_`. A mapping in a list has its position as a key.
    pub(super) keys: Vec<String>,
    pub(super) value: String,
    pub(super) span: Span,
}

impl Setting {
    pub(super) fn key(&self) -> &str {
        self.keys.last().map_or("", String::as_str)
    }

    pub(super) fn holder(&self) -> &[String] {
        &self.keys[..self.keys.len().saturating_sub(1)]
    }

    pub(super) fn is_true(&self) -> bool {
        matches!(self.value.to_ascii_lowercase().trim_matches(['$', '{', '}', ' ']), "true" | "yes" | "on" | "1")
    }

    pub(super) fn number(&self) -> Option<f64> {
        self.value.trim_end_matches('%').trim().replace('_', "").parse().ok()
    }
}

#[derive(Default)]
struct Flat {
    keys: Vec<String>,
    settings: Vec<Setting>,
}

impl Flat {
    fn under(&mut self, key: &str, read: impl FnOnce(&mut Self)) {
        self.keys.push(key.trim().to_ascii_lowercase().replace('_', "-"));
        read(self);
        self.keys.pop();
    }

    fn put(&mut self, value: &str, span: Span) {
        self.settings.push(Setting { keys: self.keys.clone(), value: value.trim().replace('\r', ""), span });
    }

    /// `offsets` gives the byte at which each character starts, since the parser counts characters.
    fn yaml(&mut self, node: &MarkedYaml, offsets: &[usize]) {
        let byte = |at: usize| offsets.get(at).or(offsets.last()).copied().unwrap_or(0);
        let span = Span::new(byte(node.span.start.index()), byte(node.span.end.index()));
        match &node.data {
            YamlData::Mapping(entries) => {
                for (key, value) in entries {
                    match scalar(key).unwrap_or_default().as_str() {
                        "<<" => self.yaml(value, offsets),
                        key => self.under(key, |flat| flat.yaml(value, offsets)),
                    }
                }
            }
            YamlData::Sequence(items) => {
                for (position, item) in items.iter().enumerate() {
                    match item.data {
                        YamlData::Mapping(_) => self.under(&position.to_string(), |flat| flat.yaml(item, offsets)),
                        _ => self.yaml(item, offsets),
                    }
                }
            }
            YamlData::Tagged(_, inner) => self.yaml(inner, offsets),
            _ => self.put(&scalar(node).unwrap_or_default(), span),
        }
    }

    fn toml(&mut self, value: &DeValue, span: Span, text: &str) {
        let span_of = |range: std::ops::Range<usize>| Span::new(range.start, range.end);
        match value {
            DeValue::Table(table) => {
                for (key, value) in table {
                    self.under(key.get_ref(), |flat| flat.toml(value.get_ref(), span_of(value.span()), text));
                }
            }
            DeValue::Array(items) => {
                for (position, item) in items.iter().enumerate() {
                    let read = |flat: &mut Self| flat.toml(item.get_ref(), span_of(item.span()), text);
                    if item.get_ref().is_table() { self.under(&position.to_string(), read) } else { read(self) }
                }
            }
            DeValue::String(string) => self.put(string, span),
            _ => self.put(&text[span.range()], span),
        }
    }

    /// Each line of a value is a setting. The INI crates give no positions, which findings need.
    fn ini(&mut self, text: &str) {
        let (mut section, mut key) = ("", "");
        for (span, line) in lines(text).filter(|(_, line)| !line.trim_start().starts_with(['#', ';'])) {
            let value = match (line.trim().strip_prefix('['), line.split_once(['=', ':'])) {
                (Some(name), _) if !line.starts_with(char::is_whitespace) => {
                    section = name.trim_end_matches(']');
                    continue;
                }
                (_, Some((name, value))) if !line.starts_with(char::is_whitespace) || key.is_empty() => {
                    key = name;
                    value
                }
                _ => line,
            };
            if !value.trim().is_empty() {
                self.under(section, |flat| {
                    flat.under(key, |flat| flat.put(value.split(" #").next().unwrap_or(value), span))
                });
            }
        }
    }

    fn code(&mut self, node: Node) {
        let named = match node.kind() {
            Kind::Pair => node.key().zip(node.value()),
            Kind::Assign if node.value().is_some_and(|value| value.is(Kind::List)) => node.name().zip(node.value()),
            _ => None,
        };
        match (named, node.kind()) {
            (Some((key, value)), _) => self.under(key, |flat| flat.code(value)),
            (_, Kind::Text | Kind::Number | Kind::Bool) => self.put(node.string().unwrap_or(node.text()), node.span()),
            (_, Kind::Ternary) => node.children().skip(1).for_each(|child| self.code(child)),
            _ => node.children().for_each(|child| self.code(child)),
        }
    }
}

fn scalar(node: &MarkedYaml) -> Option<String> {
    Some(match &node.data {
        YamlData::Value(Scalar::String(text)) | YamlData::Representation(text, ..) => text.to_string(),
        YamlData::Value(Scalar::Boolean(value)) => value.to_string(),
        YamlData::Value(Scalar::Integer(value)) => value.to_string(),
        YamlData::Value(Scalar::FloatingPoint(value)) => value.to_string(),
        _ => return None,
    })
}

/// Each line with the span of what is written on it.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (Span, &str)> {
    text.split_inclusive('\n').scan(0, |start, line| {
        let first = *start + line.len() - line.trim_start().len();
        *start += line.len();
        Some((Span::new(first, first + line.trim().len()), line.trim_end()))
    })
}

/// `None` when the file is of no known syntax, or does not parse.
pub(super) fn read(path: &str, text: &str) -> Option<Vec<Setting>> {
    let name = paths::file_name(path).to_ascii_lowercase();
    let mut flat = Flat::default();
    match name.rsplit('.').next()? {
        "yml" | "yaml" => {
            let offsets: Vec<usize> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
            source::yaml::<MarkedYaml>(text)?.iter().for_each(|document| flat.yaml(document, &offsets));
        }
        "toml" => flat.toml(&DeValue::Table(DeTable::parse(text).ok()?.into_inner()), Span::default(), text),
        "ini" | "cfg" | "coveragerc" => flat.ini(text),
        "json" | "jsonc" | "nycrc" | "c8rc" | "mocharc" => {
            // As an expression, JSON may have the comments and trailing commas that these tools allow.
            flat.code(auditscan_grammars::parse(Language::JavaScript, format!("({text}\n)")).ok()?.root());
            flat.settings
                .iter_mut()
                .for_each(|setting| setting.span = Span { start: setting.span.start - 1, end: setting.span.end - 1 });
        }
        _ => flat.code(auditscan_grammars::parse(Language::of_path(path)?, text.to_owned()).ok()?.root()),
    }
    Some(flat.settings)
}
