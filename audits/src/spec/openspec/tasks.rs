//! What can be wrong with a change's task list.

use std::sync::LazyLock;

use regex::Regex;

use super::outline::{self, Line};
use super::validation::{Issue, Level};

const FILE: &str = "tasks.md";

static ITEM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(?:[-*+]|\d+[.)])\s*(\[\s*\S?\s*\]\s*((\d+)(?:\.\d+)+[A-Za-z]*(?:\s|$))?|\s\S)")
        .expect("the pattern is valid")
});

pub(super) fn check(text: &str, is_numbered: bool) -> Vec<Issue> {
    let warning = |line, message: String| Issue::new(Level::Warning, FILE, message).at(line);
    let (mut issues, mut seen) = (Vec::new(), Vec::new());
    let (mut group, mut first_item, mut has_checkbox) = (None, None, false);
    for line in &outline::lines(text) {
        // Unlike a spec's headings, these may be indented or fenced.
        let indent = line.text.bytes().take(3).take_while(|&byte| byte == b' ').count();
        if let Some(title) = (Line { text: line.text[indent..].to_owned(), is_fenced: false, ..*line }).section() {
            group = title
                .split_once('.')
                .filter(|(_, rest)| !rest.starts_with(|c: char| !c.is_whitespace()))
                .and_then(|(number, _)| number.parse::<u64>().ok());
        }
        let Some(item) = ITEM.captures(&line.text) else { continue };
        first_item = first_item.or((!line.is_fenced).then_some(line.number));
        has_checkbox |= item[1].starts_with('[');
        let Some((id, group)) = item.get(2).map(|id| id.as_str().trim().to_owned()).zip(group.filter(|_| is_numbered))
        else {
            continue;
        };
        if item[3].parse() != Ok(group) {
            issues.push(warning(line.number, format!("Task {id} stands in group {group}.")));
        }
        if seen.contains(&id) {
            issues.push(warning(line.number, format!("The task number {id} is used twice.")));
        }
        seen.push(id);
    }
    issues.extend(
        first_item
            .filter(|_| !has_checkbox)
            .map(|line| warning(line, "No task has a checkbox, so none is counted.".to_owned())),
    );
    issues
}
