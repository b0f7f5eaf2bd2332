//! Asking whether a plan says something, and writing audited text into Markdown as text.

mod escape;
mod statement;

pub(crate) use auditscan_engine::one_line;
pub(crate) use escape::{as_code, as_text};
pub(crate) use statement::{Statement, stem};

/// A document as its paragraphs, list items, headings and table rows.
pub(crate) struct Prose(Vec<Statement>);

impl Prose {
    pub(crate) fn new(markdown: &str) -> Self {
        let mut passages: Vec<String> = Vec::new();
        let mut is_open = false;
        for line in markdown.lines().map(str::trim) {
            let after_number = line.trim_start_matches(|character: char| character.is_ascii_digit());
            let starts_item = ["- ", "* ", "+ ", "|", "#"].iter().any(|mark| line.starts_with(mark))
                || after_number.len() < line.len() && after_number.starts_with(". ");
            // A scenario's THEN belongs to its WHEN.
            let goes_on = ["THEN", "AND"].iter().any(|it| line.trim_start_matches(['-', '*', ' ']).starts_with(it));
            match passages.last_mut().filter(|_| is_open && (!starts_item || goes_on)) {
                Some(passage) => passage.extend([" ", line]),
                None => passages.push(line.to_owned()),
            }
            is_open = !line.is_empty() && !line.starts_with('#');
        }
        Self(passages.iter().filter(|passage| !passage.is_empty()).map(|passage| Statement::new(passage)).collect())
    }

    pub(crate) fn says(&self, test: impl Fn(&Statement) -> bool) -> bool {
        self.0.iter().any(test)
    }
}
