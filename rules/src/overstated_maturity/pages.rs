//! Lines of Markdown pages that call something done, and what they name.

use auditscan_engine::vocabulary::{Vocabulary, words};
use auditscan_grammars::Span;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::claim::{CLAIMS, DONE, RESERVATIONS};

const TICKS: [char; 3] = ['✅', '✔', '✓'];
const CROSSES: [char; 5] = ['❌', '🚧', '⏳', '⚠', '✗'];

/// A list item, table row or paragraph.
#[derive(Default)]
pub(super) struct Line {
    pub(super) span: Span,
    /// Its text outside code spans.
    pub(super) prose: String,
    pub(super) code: Vec<String>,
    is_ticked: Option<bool>,
    /// It is an entry of a list or a table, where one word can be a status.
    is_entry: bool,
}

pub(super) fn done_lines(vocabulary: &Vocabulary, page: &str) -> Vec<Line> {
    let (mut done, mut line) = (Vec::new(), Line::default());
    let (mut under_done_heading, mut in_code) = (false, false);
    let mut close = |line: &mut Line, under_done_heading: bool| {
        let line = std::mem::take(line);
        done.extend(line.says_done(vocabulary, under_done_heading).then_some(line));
    };
    for (event, range) in Parser::new_ext(page, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS).into_offset_iter() {
        let span = Span::new(range.start, range.end);
        match event {
            Event::Start(Tag::Item | Tag::TableRow) => {
                close(&mut line, under_done_heading);
                line.is_entry = true;
            }
            Event::End(TagEnd::Heading(_)) => {
                let said = words(&std::mem::take(&mut line).prose);
                under_done_heading =
                    said.len() <= 3 && vocabulary.among(&DONE, &said) && !vocabulary.among(&RESERVATIONS, &said);
            }
            Event::End(TagEnd::Item | TagEnd::TableRow | TagEnd::Paragraph) => close(&mut line, under_done_heading),
            Event::End(TagEnd::TableHead) => line = Line::default(),
            Event::End(TagEnd::TableCell) => line.prose.push('|'),
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::TaskListMarker(is_ticked) => line.is_ticked = Some(is_ticked),
            Event::SoftBreak => line.prose.push(' '),
            Event::Text(text) if !in_code => line.add(span).prose.push_str(&text),
            Event::Code(text) => line.add(span).code.push(text.into_string()),
            _ => {}
        }
    }
    done
}

impl Line {
    fn add(&mut self, span: Span) -> &mut Self {
        self.span = if self.span == Span::default() { span } else { self.span.union(span) };
        self
    }

    fn says_done(&self, vocabulary: &Vocabulary, under_done_heading: bool) -> bool {
        let said = words(&self.prose);
        if self.is_ticked == Some(false) || self.prose.contains(CROSSES) || vocabulary.among(&RESERVATIONS, &said) {
            return false;
        }
        let is_status = |part: &str| vocabulary.is(&DONE, part) || part.trim().eq_ignore_ascii_case("current");
        let is_stated = said
            .windows(2)
            .any(|pair| matches!(pair[0].as_str(), "is" | "are" | "now") && vocabulary.is(&DONE, &pair[1]));
        vocabulary.among(&CLAIMS, &said)
            || is_stated
            || self.is_entry && (under_done_heading || self.is_ticked == Some(true) || self.prose.contains(TICKS))
            || self.is_entry && self.prose.split(['|', ':', '(', '—', '–', '-']).any(is_status)
    }

    /// Whether it names this function or file, and nothing looser.
    pub(super) fn names(&self, name: &str) -> bool {
        let last_part =
            |written: &str| written.split('(').next().and_then(|path| path.rsplit(['.', ':']).next()) == Some(name);
        let is_identifier = |character: char| character.is_alphanumeric() || character == '_';
        self.code.iter().any(|written| last_part(written) || written == name)
            || words(name).len() > 1
                && self.prose.split(|character| !is_identifier(character)).any(|token| token == name)
    }
}
