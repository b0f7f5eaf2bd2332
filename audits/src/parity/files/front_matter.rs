//! The fields at the top of a finding's README. They are `key: value` lines, which need not be valid YAML.

use std::ops::Range;

use super::document::{Document, Written, one_line, scalar};

#[derive(Default)]
pub(crate) struct FrontMatter {
    /// Keys are in lower case, and a value's range is its whole line.
    pub(crate) fields: Vec<(String, Written)>,
    /// The lines between the two `---`; `None` when the file has no front matter.
    pub(crate) body: Option<Range<usize>>,
}

impl FrontMatter {
    pub(crate) fn read(readme: &Document) -> Self {
        let mut lines = readme.lines(readme.whole()).skip_while(|line| line.is_blank());
        let opening = lines.next().filter(|line| line.text.trim() == "---");
        let closing = lines.find(|line| line.text.trim() == "---");
        let body = opening.zip(closing).map(|(opening, closing)| opening.next..closing.start);
        let fields = readme.lines(body.clone().unwrap_or_default()).filter_map(|line| {
            let (key, value) = line.text.split_once(':').filter(|(key, _)| !key.trim_start().starts_with('#'))?;
            let key = key.trim().to_lowercase().replace('_', "-");
            Some((key, Written { text: scalar(value).to_owned(), range: line.range() }))
        });
        Self { fields: fields.collect(), body }
    }

    /// The last line with this key wins.
    pub(crate) fn field(&self, key: &str) -> Option<&Written> {
        self.fields.iter().rfind(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.field(key).map(|value| value.text.as_str()).filter(|text| !text.is_empty())
    }
}

/// `pdd` knows no escapes, so a value takes the quotes that need none.
pub(crate) fn line(key: &str, value: &str) -> String {
    let value = one_line(value);
    let quote = if value.contains(['"', '\\']) && !value.contains('\'') { '\'' } else { '"' };
    format!("{key}: {quote}{value}{quote}")
}

pub(crate) fn set(readme: &mut Document, key: &str, value: &str) {
    let front_matter = FrontMatter::read(readme);
    match (front_matter.field(key), &front_matter.body) {
        (Some(field), _) if field.text == value => {}
        (Some(field), _) => readme.replace(field.range.clone(), &line(key, value)),
        (None, Some(body)) => readme.insert_lines(body.end, &line(key, value)),
        (None, None) => readme.insert_lines(0, &format!("---\n{}\n---", line(key, value))),
    }
}
