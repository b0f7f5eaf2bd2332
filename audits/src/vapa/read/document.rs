//! A Markdown page as a list of blocks, each of which knows the headings above it.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::headings::{BOUNDARIES, CRITERIA, LEFT_OUT, NON_GOALS, Names, is_called};
use crate::prose::Prose;

/// A line in bold stands for a heading below all real ones.
const BOLD_LEVEL: u8 = 7;
const LABEL_LEVEL: u8 = 8;
const GROUP_LEVEL: u8 = 9;
const LONGEST_LABEL: usize = 70;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Heading,
    Paragraph,
    Quote,
    Item,
    SubItem,
    Row,
    Code,
}

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) shape: Shape,
    /// Without emphasis; code spans keep their backticks. A row's cells are joined by ` | `.
    pub(crate) text: String,
    /// What the items nested in an item say.
    details: String,
    /// Each with the name of its column.
    pub(crate) cells: Vec<(String, String)>,
    pub(crate) is_ticked: Option<bool>,
    pub(crate) line: u32,
    /// Outermost first, without the page's title.
    headings: Vec<String>,
}

impl Block {
    pub(crate) fn is_entry(&self) -> bool {
        matches!(self.shape, Shape::Item | Shape::Row | Shape::Quote)
            || self.shape == Shape::Paragraph && starts_with_criterion_id(&self.text)
    }

    pub(crate) fn with_details(&self) -> String {
        format!("{}{}", self.text, self.details)
    }

    pub(crate) fn heading(&self) -> &str {
        self.headings.last().map_or("", String::as_str)
    }

    /// "None", "N/A" and the like, which fill a section that has nothing to list.
    pub(crate) fn is_filler(&self) -> bool {
        let lower = self.text.to_lowercase();
        let goes_on = |rest: &str| rest.starts_with(char::is_alphanumeric) || rest.starts_with(" of ");
        ["none", "n/a", "no known gaps", "no gaps", "nothing", "无", "暂无", "无已知缺口", "无已知限制"]
            .iter()
            .any(|word| lower.strip_prefix(word).is_some_and(|rest| !goes_on(rest)))
    }

    pub(crate) fn last_cell(&self) -> &str {
        self.cells.last().map_or(&self.text, |(_, cell)| cell)
    }

    pub(crate) fn is_under(&self, names: Names) -> bool {
        self.headings.iter().any(|heading| is_called(heading, names))
    }

    pub(crate) fn is_directly_under(&self, names: Names) -> bool {
        self.headings.last().is_some_and(|heading| is_called(heading, names))
    }

    pub(crate) fn first_cell(&self) -> &str {
        self.cells.first().map_or(&self.text, |(_, cell)| cell)
    }

    pub(crate) fn cell(&self, names: Names) -> Option<&str> {
        self.cells.iter().find(|(column, _)| is_called(column, names)).map(|(_, cell)| cell.as_str())
    }
}

#[derive(Default)]
pub(crate) struct Document {
    /// From the project's root.
    pub(crate) path: String,
    pub(crate) text: String,
    pub(crate) blocks: Vec<Block>,
}

impl Document {
    pub(crate) fn parse(path: &str, text: &str) -> Self {
        let (source, line_numbers) = with_whole_tables(text);
        let starts: Vec<usize> = source.match_indices('\n').map(|(at, _)| at).collect();
        let has_one_title = text.lines().filter(|line| line.starts_with("# ")).count() == 1;
        let mut reader = Reader { has_one_title, ..Reader::default() };
        for (event, range) in
            Parser::new_ext(&source, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS).into_offset_iter()
        {
            let line = line_numbers.get(starts.partition_point(|&end| end < range.start)).copied().unwrap_or(1);
            reader.take(event, line, source[range.end..].lines().next().unwrap_or_default());
        }
        Self { path: path.to_owned(), text: text.to_owned(), blocks: reader.blocks }
    }

    pub(crate) fn exists(&self) -> bool {
        !self.text.trim().is_empty()
    }

    pub(crate) fn section(&self, names: Names) -> impl Iterator<Item = &Block> + Clone {
        self.blocks.iter().filter(move |block| block.is_under(names))
    }

    pub(crate) fn entries(&self, names: Names) -> impl Iterator<Item = &Block> + Clone {
        self.section(names).filter(|block| block.is_entry())
    }

    pub(crate) fn has(&self, names: Names) -> bool {
        self.section(names).next().is_some()
    }
}

pub(crate) fn prose<'b>(blocks: impl IntoIterator<Item = &'b Block>) -> Prose {
    Prose::new(&blocks.into_iter().map(|block| block.text.as_str()).collect::<Vec<_>>().join("\n\n"))
}

fn starts_with_criterion_id(text: &str) -> bool {
    let rest = text.trim_start_matches(['>', '*', '[', ' ']).strip_prefix("AC");
    rest.is_some_and(|rest| rest.trim_start_matches('-').starts_with(|it: char| it.is_ascii_digit()))
}

fn is_label(text: &str) -> bool {
    text.trim_end().ends_with([':', '：']) && text.chars().count() < LONGEST_LABEL
}

pub(crate) fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2).map(str::trim).filter(|span| !span.is_empty())
}

/// Mends what would end a table or a cell early: an empty line between rows, and a pipe inside a code span.
/// Also gives each remaining line's number.
fn with_whole_tables(text: &str) -> (String, Vec<u32>) {
    let lines: Vec<&str> = text.lines().collect();
    let is_row = |line: &&str| line.trim_start().starts_with('|');
    let is_rule = |line: &&str| line.contains('-') && line.chars().all(|it| "|-: \t".contains(it));
    let (mut source, mut numbers, mut in_table) = (String::new(), Vec::new(), false);
    for (at, line) in lines.iter().enumerate() {
        let mut later = lines[at..].iter().copied().filter(|line| !line.trim().is_empty());
        if in_table
            && line.trim().is_empty()
            && later.next().is_some_and(|it| is_row(&it))
            && !later.next().is_some_and(|it| is_rule(&it))
        {
            continue;
        }
        in_table = is_row(line);
        let mut in_code = false;
        let has_spans = in_table && line.matches('`').count() % 2 == 0;
        for character in line.chars() {
            in_code ^= has_spans && character == '`';
            if in_code && character == '|' && !source.ends_with('\\') {
                source.push('\\');
            }
            source.push(character);
        }
        source.push('\n');
        numbers.push(at as u32 + 1);
    }
    (source, numbers)
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    headings: Vec<(u8, String)>,
    has_one_title: bool,
    text: String,
    line: u32,
    is_ticked: Option<bool>,
    columns: Vec<String>,
    cells: Vec<String>,
    links: Vec<String>,
    list_depth: usize,
    quote_depth: usize,
    /// Inside an item that only names what is nested in it, such as "Non-goals:".
    in_group: bool,
    in_table: bool,
    opens_in_bold: bool,
}

impl Reader {
    fn take(&mut self, event: Event, line: u32, rest_of_line: &str) {
        if self.text.is_empty() && self.cells.is_empty() {
            self.line = line;
        }
        match event {
            Event::Text(text) => self.text += &text,
            Event::InlineHtml(tag) if !tag.starts_with("<!--") && !tag.starts_with("<br") => self.text += &tag,
            Event::Code(code) => self.text += &format!("`{code}`"),
            Event::SoftBreak | Event::HardBreak if starts_with_criterion_id(rest_of_line) => self.end_text(),
            Event::SoftBreak | Event::HardBreak | Event::InlineHtml(_) => self.text.push(' '),
            Event::TaskListMarker(is_ticked) => self.is_ticked = Some(is_ticked),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => self.links.push(dest_url.into()),
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let target = self.links.pop().filter(|target| !target.contains("://"));
                self.text += &target.map(|target| format!(" ({target})")).unwrap_or_default();
            }
            Event::Start(Tag::Strong) => {
                self.opens_in_bold = self.text.is_empty() && self.list_depth == 0 && !self.in_table
            }
            Event::End(TagEnd::Strong) if self.opens_in_bold && !starts_with_criterion_id(&self.text) => {
                let rest = rest_of_line.trim_matches([' ', ':', '：']);
                if rest.is_empty() || rest.starts_with(['(', '（']) && rest.ends_with([')', '）']) {
                    self.heading(BOLD_LEVEL);
                }
            }
            Event::End(TagEnd::Heading(level)) => self.heading(level as u8),
            Event::Start(Tag::List(_)) => {
                self.end_text();
                self.take_label();
                self.list_depth += 1;
            }
            Event::End(TagEnd::List(_)) => {
                self.list_depth -= 1;
                if self.in_group && self.list_depth == 1 {
                    self.in_group = false;
                    self.headings.retain(|(level, _)| *level < GROUP_LEVEL);
                }
            }
            Event::Start(Tag::BlockQuote(_)) => {
                self.end_text();
                if self.list_depth == 0 {
                    self.take_label();
                }
                self.quote_depth += 1;
            }
            Event::End(TagEnd::BlockQuote(_)) => self.quote_depth -= 1,
            Event::Start(Tag::Table(_)) => {
                self.end_text();
                self.take_label();
                self.in_table = true;
            }
            Event::End(TagEnd::Table) => self.in_table = false,
            Event::End(TagEnd::TableCell) => self.cells.push(std::mem::take(&mut self.text).trim().to_owned()),
            Event::End(TagEnd::TableHead) => self.columns = std::mem::take(&mut self.cells),
            Event::End(TagEnd::TableRow) => {
                self.text = self.cells.join(" | ");
                self.push(Shape::Row);
            }
            Event::End(TagEnd::CodeBlock) => self.push(Shape::Code),
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::Paragraph | TagEnd::Item) => self.end_text(),
            _ => {}
        }
    }

    /// "Non-goals:" above a list, a table or a quote names it.
    fn take_label(&mut self) {
        let names_terms = |text: &str| [CRITERIA, NON_GOALS, BOUNDARIES, LEFT_OUT].iter().any(|it| is_called(text, it));
        let is_short = |text: &str| is_label(text) || text.split_whitespace().count() <= 3 && text.len() < 30;
        let label = self.blocks.pop_if(|block| match (self.list_depth, block.shape) {
            (0, Shape::Paragraph) => is_label(&block.text),
            (1, Shape::Item) => !self.in_group && is_short(&block.text) && names_terms(&block.text),
            _ => false,
        });
        if let Some(label) = label {
            (self.text, self.line, self.in_group) = (label.text, label.line, self.list_depth == 1);
            self.heading(if self.in_group { GROUP_LEVEL } else { LABEL_LEVEL });
        }
    }

    fn end_text(&mut self) {
        self.push(match (self.list_depth - usize::from(self.in_group), self.quote_depth) {
            (0, 0) => Shape::Paragraph,
            (0, _) => Shape::Quote,
            (1, _) => Shape::Item,
            _ => Shape::SubItem,
        });
    }

    fn heading(&mut self, level: u8) {
        let text = self.text.trim().to_owned();
        self.headings.retain(|(outer, _)| *outer < level);
        self.push(Shape::Heading);
        if level > 1 || !self.has_one_title {
            self.headings.push((level, text));
        }
    }

    fn push(&mut self, shape: Shape) {
        let text = std::mem::take(&mut self.text).trim().to_owned();
        let cells = self.columns.iter().cloned().zip(std::mem::take(&mut self.cells)).collect();
        if !text.trim_matches(['|', ' ', ':', '：']).is_empty() {
            let headings = self.headings.iter().map(|(_, heading)| heading.clone()).collect();
            let owner = self.blocks.iter_mut().rfind(|block| block.shape != Shape::SubItem);
            if let Some(owner) = owner.filter(|_| shape == Shape::SubItem) {
                owner.details.extend([" | ", &text]);
            }
            let (is_ticked, line) = (self.is_ticked.take(), self.line);
            self.blocks.push(Block { shape, text, details: String::new(), cells, is_ticked, line, headings });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::headings::{COMMANDS, CRITERIA, NON_GOALS, RESULT};
    use super::*;

    #[test]
    fn a_bold_line_is_a_heading_and_a_fence_holds_none() {
        let page = "# Acceptance\n## 💡 提案\n**这不是什么**\n- 排序\n\n```\n## 验收标准\n```\n## ✅ 验收标准\n- [ ] **快** `a`\n";
        let page = Document::parse("", page);
        let texts = |names| page.entries(names).map(|block| block.text.as_str()).collect::<Vec<_>>();
        assert_eq!((texts(NON_GOALS), texts(CRITERIA)), (vec!["排序"], vec!["快 `a`"]));
    }

    #[test]
    fn a_table_survives_a_title_empty_rows_and_a_pipe_in_code() {
        let page = "## COMMANDS  RUN\r\nRuns\r\n| Command | RESULT |\r\n|-|-|\r\n| | |\r\n\r\n| `a | b` | ok |\r\n";
        let page = Document::parse("", page);
        let rows: Vec<_> = page.entries(COMMANDS).map(|row| (row.first_cell(), row.cell(RESULT), row.line)).collect();
        assert_eq!(rows, [("`a | b`", Some("ok"), 7)]);
    }
}
