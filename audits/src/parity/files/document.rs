//! A Markdown file as lines, with its comments and fences told from its prose.
//!
//! The tree's formats are defined by lines, not by CommonMark, in which a placeholder such as `<empty>` opens an HTML
//! block and swallows the heading below it.

use std::ops::Range;

use auditscan_engine::Place;
pub(crate) use auditscan_engine::one_line;
use auditscan_grammars::Span;

#[derive(Clone)]
pub(crate) struct Document {
    pub(crate) path: String,
    pub(crate) text: String,
    /// The text with comments and fences blanked, byte for byte.
    prose: String,
    pub(crate) fences: Vec<Fence>,
}

#[derive(Clone)]
pub(crate) struct Fence {
    pub(crate) language: String,
    pub(crate) content: Range<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Line<'d> {
    pub(crate) start: usize,
    /// Without the line end.
    pub(crate) text: &'d str,
    /// Where the next line starts.
    pub(crate) next: usize,
}

/// A piece of text and where it is written.
#[derive(Clone, Default)]
pub(crate) struct Written {
    pub(crate) text: String,
    pub(crate) range: Range<usize>,
}

pub(crate) struct Section {
    pub(crate) level: usize,
    pub(crate) title: Written,
    /// Up to the next heading of the same or a higher level.
    pub(crate) body: Range<usize>,
}

impl Line<'_> {
    pub(crate) fn range(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub(crate) fn indent(self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    pub(crate) fn is_blank(self) -> bool {
        self.text.trim().is_empty()
    }

    /// A part of this line, without the spaces around it.
    pub(crate) fn part(self, within: Range<usize>) -> Written {
        let padded = &self.text[within.clone()];
        let start = self.start + within.start + padded.len() - padded.trim_start().len();
        Written { text: padded.trim().to_owned(), range: start..start + padded.trim().len() }
    }
}

fn lines_of(text: &str, within: Range<usize>) -> impl Iterator<Item = Line<'_>> {
    text[within.clone()].split_inclusive('\n').scan(within.start, |next, whole| {
        let start = std::mem::replace(next, *next + whole.len());
        Some(Line { start, text: whole.trim_end_matches(['\r', '\n']), next: *next })
    })
}

impl Document {
    pub(crate) fn new(path: &str, text: String) -> Self {
        let (mut fences, mut hidden) = (Vec::new(), Vec::<Range<usize>>::new());
        for line in lines_of(&text, 0..text.len()) {
            let mut from = hidden.last().map_or(0, |range| range.end).max(line.start);
            if let Some((fence, end)) = (from == line.start).then(|| fence_at(&text, line)).flatten() {
                fences.push(fence);
                hidden.push(line.start..end);
                continue;
            }
            while let Some(found) = text.get(from..line.next).and_then(|rest| rest.find("<!--")) {
                let start = from + found;
                let is_quoted = text[line.start..start].matches('`').count() % 2 == 1;
                let Some(length) = text[start..].find("-->").filter(|_| !is_quoted) else { break };
                from = start + length + "-->".len();
                hidden.push(start..from);
            }
        }
        let mut prose = text.clone();
        for range in hidden {
            let blank = |byte| if matches!(byte, b'\n' | b'\r') { char::from(byte) } else { ' ' };
            prose.replace_range(range.clone(), &text[range].bytes().map(blank).collect::<String>());
        }
        Self { path: path.to_owned(), text, prose, fences }
    }

    pub(crate) fn whole(&self) -> Range<usize> {
        0..self.text.len()
    }

    pub(crate) fn lines(&self, within: Range<usize>) -> impl Iterator<Item = Line<'_>> {
        lines_of(&self.text, within)
    }

    /// The lines as a reader sees them: what stands in a comment or a fence is blank.
    pub(crate) fn prose(&self, within: Range<usize>) -> impl Iterator<Item = Line<'_>> {
        lines_of(&self.prose, within)
    }

    pub(crate) fn sections(&self) -> Vec<Section> {
        let headings = self.prose(self.whole()).filter_map(|line| {
            let rest = line.text.trim_start().trim_start_matches('#');
            let level = line.text.trim_start().len() - rest.len();
            let is_heading = level > 1 || level == 1 && rest.starts_with(char::is_whitespace);
            is_heading.then(|| (level, line, line.part(line.text.len() - rest.len()..line.text.len())))
        });
        let headings: Vec<_> = headings.collect();
        let sections = headings.iter().enumerate().map(|(position, (level, line, title))| {
            let following = headings[position + 1..].iter().find(|(other, ..)| other <= level);
            let end = following.map_or(self.text.len(), |(_, line, _)| line.start);
            Section { level: *level, title: title.clone(), body: line.next..end }
        });
        sections.collect()
    }

    /// The value of the first line of the form `**Label**: value` whose label is accepted.
    pub(crate) fn labelled(&self, accepts: impl Fn(&str) -> bool) -> Option<Written> {
        self.prose(self.whole()).filter(|line| !line.text.trim_start().starts_with('>')).find_map(|line| {
            let (label, _) = line.text.split_once([':', '='])?;
            let value = line.part(label.len() + 1..line.text.len());
            let text = value.text.trim_matches(['*', '`', ' ']).to_owned();
            accepts(&crate::parity::terms::folded(label)).then_some(Written { text, ..value })
        })
    }

    pub(crate) fn place(&self, range: &Range<usize>) -> Place {
        Place::new(&self.path, Span::new(range.start, range.end))
    }

    pub(crate) fn first_line(&self) -> Place {
        self.place(&self.lines(self.whole()).next().map_or(0..0, Line::range))
    }

    /// New text takes the file's own line ends.
    pub(crate) fn replace(&mut self, range: Range<usize>, new: &str) {
        let is_crlf = self.text.split_inclusive('\n').next().is_some_and(|first| first.ends_with("\r\n"));
        let new = new.replace("\r\n", "\n");
        let mut text = std::mem::take(&mut self.text);
        text.replace_range(range, &if is_crlf { new.replace('\n', "\r\n") } else { new });
        *self = Self::new(&self.path, text);
    }

    /// Inserts whole lines at the start of a line or at the end of the file.
    pub(crate) fn insert_lines(&mut self, at: usize, lines: &str) {
        let is_line_start = at == 0 || self.text[..at].ends_with('\n');
        self.replace(at..at, &format!("{}{}\n", if is_line_start { "" } else { "\n" }, lines.trim_end()));
    }

    pub(crate) fn append_paragraph(&mut self, lines: &str) {
        let is_apart = self.lines(self.whole()).last().is_none_or(Line::is_blank);
        self.insert_lines(self.text.len(), &format!("{}{lines}", if is_apart { "" } else { "\n" }));
    }
}

/// The fence that this line opens, and where its closing line ends.
fn fence_at(text: &str, line: Line) -> Option<(Fence, usize)> {
    let opening = line.text.trim();
    let mark = opening.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let info = opening.trim_start_matches(mark);
    let length = opening.len() - info.len();
    if length < 3 || info.contains(mark) {
        return None;
    }
    let closes = |other: &Line| other.text.trim().len() >= length && other.text.trim().chars().all(|c| c == mark);
    let closing = lines_of(text, line.next..text.len()).find(closes);
    let (content_end, end) = closing.map_or((text.len(), text.len()), |closing| (closing.start, closing.next));
    Some((Fence { language: info.trim().to_lowercase(), content: line.next..content_end }, end))
}

/// `pdd` splits cells at an escaped pipe too, and takes the first `pr_url:` wherever it stands.
const ESCAPES: [(&str, &str); 6] = [
    ("|", "&#124;"),
    ("<", "&lt;"),
    ("](", "]&#40;"),
    ("```", "&#96;&#96;&#96;"),
    ("~~~", "&#126;~~"),
    ("pr_url:", "pr_url&#58;"),
];

/// Text for a cell, a list item or a heading, which stays text there.
pub(crate) fn inert(text: &str) -> String {
    ESCAPES.iter().fold(one_line(text), |text, (raw, escaped)| text.replace(raw, escaped))
}

pub(crate) fn unescaped(text: &str) -> String {
    ESCAPES.iter().fold(text.replace("\\|", "|"), |text, (raw, escaped)| text.replace(escaped, raw))
}

/// A value without its quotes or a trailing `# comment`.
pub(crate) fn scalar(written: &str) -> &str {
    let written = written.trim();
    let Some(quote) = written.chars().next().filter(|first| matches!(first, '"' | '\'' | '`')) else {
        return if written.starts_with("# ") { "" } else { written.split(" # ").next().unwrap_or_default().trim() };
    };
    let inner = &written[1..];
    let ends_value = |(at, _): &(usize, &str)| inner[at + 1..].trim_start().starts_with('#');
    let before_comment = || inner.match_indices(quote).find(ends_value).map(|(at, _)| &inner[..at]);
    inner.strip_suffix(quote).or_else(before_comment).unwrap_or(written).trim()
}

/// A list item's text, without its bullet and checkbox.
pub(crate) fn item_text(line: &str) -> &str {
    let line = line.trim();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(". ");
    let after_bullet = ["- ", "* ", "+ "].iter().find_map(|bullet| line.strip_prefix(bullet));
    let item = after_bullet.or(after_number).unwrap_or(line).trim_start();
    ["[ ]", "[x]", "[X]", "[]"].iter().find_map(|checkbox| item.strip_prefix(checkbox)).unwrap_or(item).trim_start()
}
