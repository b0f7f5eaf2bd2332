//! OpenSpec reads its files by lines, not as CommonMark: a heading inside an HTML comment counts.

use auditscan_grammars::Span;

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub(crate) text: String,
    pub(crate) number: u32,
    pub(crate) span: Span,
    pub(crate) is_fenced: bool,
}

pub(crate) fn lines(text: &str) -> Vec<Line> {
    let (mut lines, mut start, mut fence) = (Vec::new(), 0, None::<(char, usize)>);
    while start <= text.len() {
        let end = text[start..].find(['\n', '\r']).map_or(text.len(), |at| start + at);
        let written = text[start..end].trim();
        let mark = written.chars().next().filter(|first| matches!(first, '`' | '~'));
        let run = mark
            .map(|mark| (mark, written.len() - written.trim_start_matches(mark).len()))
            .filter(|(_, length)| *length >= 3);
        let is_fenced = fence.is_some() || run.is_some();
        fence = match (fence, run) {
            (Some((mark, length)), Some(run)) if run.0 == mark && run.1 >= length && run.1 == written.len() => None,
            _ => fence.or(run),
        };
        lines.push(Line {
            text: text[start..end].to_owned(),
            number: lines.len() as u32 + 1,
            span: Span::new(start, end),
            is_fenced,
        });
        start = end + if text[end..].starts_with("\r\n") { 2 } else { 1 };
    }
    lines
}

impl Line {
    /// The level and the title.
    pub(crate) fn heading(&self) -> Option<(usize, &str)> {
        let title = self.text.trim_start_matches('#');
        let level = self.text.len() - title.len();
        let is_heading =
            (1..=6).contains(&level) && title.starts_with(char::is_whitespace) && !self.is_blank_after(level);
        (is_heading && !self.is_fenced).then(|| (level, title.trim()))
    }

    fn is_blank_after(&self, start: usize) -> bool {
        self.text[start..].trim().is_empty()
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.is_blank_after(0)
    }

    /// The title of a `##` heading.
    pub(crate) fn section(&self) -> Option<&str> {
        self.heading().filter(|(level, _)| *level == 2).map(|(_, title)| title)
    }

    /// The name in `### Requirement: NAME`.
    pub(crate) fn requirement(&self) -> Option<&str> {
        requirement_name(&self.text).filter(|_| !self.is_fenced)
    }
}

pub(crate) fn requirement_name(heading: &str) -> Option<&str> {
    let name = after_label(heading.strip_prefix("###")?.trim_start(), "Requirement:")?;
    Some(without_closing_run(name)).filter(|name| !name.is_empty())
}

pub(crate) fn after_label<'t>(text: &'t str, label: &str) -> Option<&'t str> {
    text.split_at_checked(label.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(label))
        .map(|(_, rest)| rest.trim())
}

/// `Name ##` is `Name`, and `C#` stays.
pub(crate) fn without_closing_run(title: &str) -> &str {
    let bare = title.trim_end_matches('#');
    if bare.ends_with(char::is_whitespace) { bare.trim_end() } else { title }
}

/// The lines under the heading at `at`, up to the next one of its level or above.
pub(crate) fn content(lines: &[Line], at: usize) -> &[Line] {
    let level = lines[at].heading().map_or(0, |(level, _)| level);
    let below = &lines[at + 1..];
    &below
        [..below.iter().position(|line| line.heading().is_some_and(|(other, _)| other <= level)).unwrap_or(below.len())]
}

/// The positions of the headings that are not under another heading of these lines.
pub(crate) fn children(lines: &[Line]) -> Vec<usize> {
    let mut highest = usize::MAX;
    let is_child = |&(_, line): &(usize, &Line)| {
        line.heading().is_some_and(|(level, _)| {
            highest = highest.min(level);
            level == highest
        })
    };
    lines.iter().enumerate().filter(is_child).map(|(at, _)| at).collect()
}

/// A requirement's statement: its lines before the first heading, without metadata unless that is all there is.
pub(crate) fn body(lines: &[Line]) -> String {
    let stated =
        lines.iter().take_while(|line| line.heading().is_none()).filter(|line| !line.is_fenced && !line.is_blank());
    let is_metadata = |text: &&str| {
        text.strip_prefix("**")
            .and_then(|rest| rest.split_once("**:"))
            .is_some_and(|(key, _)| !key.is_empty() && !key.contains('*'))
    };
    let (metadata, prose): (Vec<&str>, Vec<&str>) = stated.map(|line| line.text.trim()).partition(is_metadata);
    if prose.is_empty() { metadata } else { prose }.join("\n")
}

pub(crate) fn has_keyword(body: &str) -> bool {
    body.split(|character: char| !character.is_ascii_alphanumeric() && character != '_')
        .any(|word| matches!(word, "SHALL" | "MUST"))
}

/// For telling near misses from different names.
pub(crate) fn folded(name: &str) -> String {
    name.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}
