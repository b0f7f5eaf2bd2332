//! `board.md`: a list of tasks under a heading for each stage, among people's own notes.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::document::{Document, Line, Section, inert, item_text, unescaped};
use crate::parity::terms::{Id, folded};

const EMPTY: &str = "<empty>";
const PLACEHOLDERS: [&str; 4] = [EMPTY, "<vazio>", "<none>", "<nenhum>"];

/// A task's id and slug, with the marks that people put around them, then its text.
static TASK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)^(?:\[doing\]\s*)?[*`\[#]*(\d{3})(?:-[\w-]+[*`\]]*(?:\([^)]*\))?\s*[—–:-]*|[*`\]]*(?:\([^)]*\))?\s*(?:[—–:-]+|$|(\[doing\])))\s*(.*)";
    Regex::new(pattern).expect("the pattern is valid")
});
/// What the lifecycle puts after a task's text.
static ENDING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\s*(?:\((?:severity:|tier-\d, resolved|in QA on|QA approved|QA rejected|closed without fix)[^()]*\)|\[doing\])";
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Lane {
    InProgress,
    Available,
    Investigated,
    Resolved,
}

impl Lane {
    pub(crate) fn heading(self) -> &'static str {
        ["In progress", "Available", "Investigated (ready to resolve)", "Resolved (last 7 days)"][self as usize]
    }

    fn of(section: &Section) -> Option<Self> {
        let title = folded(&section.title.text);
        let title = title.trim_start_matches(|c: char| c.is_ascii_digit());
        let starts = |names: [&str; 2]| names.iter().any(|name| title.starts_with(name));
        if title.starts_with("pddboard") {
            None
        } else if ["inprogress", "emandamento", "doing"].iter().any(|name| title.contains(name)) {
            Some(Self::InProgress)
        } else if starts(["available", "dispon"]) {
            Some(Self::Available)
        } else if starts(["investigated", "investigad"]) {
            Some(Self::Investigated)
        } else {
            starts(["resolved", "resolvid"]).then_some(Self::Resolved)
        }
    }
}

pub(crate) struct Task {
    pub(crate) id: Id,
    /// `None` under a heading of people's own.
    pub(crate) lane: Option<Lane>,
    pub(crate) is_ticked: bool,
    pub(crate) line: Range<usize>,
    /// Without the id and the ending.
    pub(crate) text: String,
    /// The lines indented below it, which move with it.
    notes: Range<usize>,
}

pub(crate) fn template(project: &str) -> String {
    let lanes = [Lane::InProgress, Lane::Available, Lane::Resolved];
    let lanes = lanes.map(|lane| format!("\n## {}\n{EMPTY}\n", lane.heading()));
    format!("# PDD Board — {}\n{}", inert(project), lanes.concat())
}

/// Each lane with its heading's start and its body, which ends where another lane begins.
fn lanes(board: &Document) -> Vec<(Lane, usize, Range<usize>)> {
    let found = board.sections().into_iter().filter_map(|section| {
        let start = board.text[..section.title.range.start].rfind('\n').map_or(0, |at| at + 1);
        Some((Lane::of(&section)?, start, section.body))
    });
    let mut found: Vec<_> = found.collect();
    for position in 1..found.len() {
        found[position - 1].2.end = found[position - 1].2.end.min(found[position].1);
    }
    found
}

pub(crate) fn tasks(board: &Document) -> Vec<Task> {
    let (lanes, mut tasks) = (lanes(board), Vec::<Task>::new());
    let lines: Vec<Line> = board.lines(board.whole()).collect();
    for (position, line) in board.prose(board.whole()).enumerate() {
        let is_note = tasks.last().is_some_and(|task| task.notes.contains(&line.start));
        let item = item_text(line.text);
        let Some(parts) = TASK.captures(item).filter(|_| !is_note) else { continue };
        let Ok(id) = parts[1].parse() else { continue };
        let marks = &line.text[..line.text.trim_end().len() - item.len()];
        let text_start = line.start + marks.len() + parts.get(3).map_or(item.len(), |text| text.start());
        let notes = lines[position + 1..].iter().take_while(|note| note.indent() > line.indent() && !note.is_blank());
        tasks.push(Task {
            id,
            lane: lanes.iter().find(|(.., body)| body.contains(&line.start)).map(|(lane, ..)| *lane),
            is_ticked: marks.contains(['x', 'X']),
            line: line.range(),
            text: ENDING.replace_all(&board.text[text_start..line.range().end], "").trim().to_owned(),
            notes: line.next..notes.last().map_or(line.next, |last| last.next),
        });
    }
    tasks
}

fn is_placeholder(line: Line) -> bool {
    PLACEHOLDERS.contains(&item_text(line.text).to_lowercase().as_str())
}

/// The lines under the first heading for work in progress.
pub(crate) fn in_progress(board: &Document) -> Vec<String> {
    let body = lanes(board).into_iter().find(|(lane, ..)| *lane == Lane::InProgress).map(|(.., body)| body);
    let lines = board.prose(body.unwrap_or_default()).filter(|&line| !is_placeholder(line));
    lines.map(|line| unescaped(item_text(line.text))).filter(|text| !folded(text).is_empty()).collect()
}

/// Writes a finding's line in a lane, in place of those it has in any lane. Their notes go with it.
pub(crate) fn put(board: &mut Document, id: Id, lane: Lane, line: &str) {
    let own = |board: &Document| -> Vec<Task> {
        tasks(board).into_iter().filter(|task| task.id == id && task.lane.is_some()).collect()
    };
    if let [task] = own(board).as_slice()
        && task.lane == Some(lane)
    {
        return board.replace(task.line.clone(), line);
    }
    let mut entry = format!("{line}\n");
    for (position, task) in own(board).iter().enumerate() {
        if position > 0 && !line.contains(&task.text) {
            entry += &format!("  - {}\n", task.text);
        }
        entry.extend(board.lines(task.notes.clone()).map(|note| format!("{}\n", note.text)));
    }
    while let Some(task) = own(board).pop() {
        let body = lanes(board).into_iter().map(|(.., body)| body).find(|body| body.contains(&task.line.start));
        let whole = task.line.start..task.notes.end;
        let is_last = board.prose(body.unwrap_or_default()).all(|line| line.is_blank() || whole.contains(&line.start));
        board.replace(whole, &if is_last { format!("{EMPTY}\n") } else { String::new() });
    }
    add(board, lane, &entry);
}

fn add(board: &mut Document, lane: Lane, entry: &str) {
    let lanes = lanes(board);
    let Some((.., body)) = lanes.iter().find(|(other, ..)| *other == lane) else {
        let section = format!("## {}\n{entry}", lane.heading());
        return match lanes.iter().find(|(other, ..)| *other > lane) {
            Some(&(_, start, _)) => board.replace(start..start, &format!("{section}\n")),
            None => board.append_paragraph(&section),
        };
    };
    let placeholder = board.prose(body.clone()).find(|&line| is_placeholder(line));
    if let Some(placeholder) = placeholder.map(|line| line.part(0..line.text.len()).range) {
        return board.replace(placeholder, entry.trim_end());
    }
    let last_task = tasks(board).into_iter().rfind(|task| body.contains(&task.line.start)).map(|task| task.notes.end);
    let last_line = board.lines(body.clone()).filter(|line| !line.is_blank()).last().map(|line| line.next);
    board.insert_lines(last_task.or(last_line).unwrap_or(body.start), entry);
}
