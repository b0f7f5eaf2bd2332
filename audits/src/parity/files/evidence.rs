//! The `evidence:` block of `resolution.md`, fenced or not. Its placeholders keep it from being valid YAML.

use std::ops::Range;

use super::document::{Document, Line, Written, scalar};
use crate::parity::terms::{Tier, folded, is_nothing};

pub(crate) const CONFIDENCE: &str = "confidence";
pub(crate) const DIFF: &str = "parity_diff";
pub(crate) const TEST: &str = "characterization_test";
pub(crate) const SCREENSHOTS: &str = "screenshots";
pub(crate) const CHECKS: &str = "checks";
pub(crate) const PR_URL: &str = "pr_url";

pub(crate) struct Evidence {
    pub(crate) opening: Range<usize>,
    /// Keys are folded, and a value's range takes in its key and the lines that continue it.
    entries: Vec<(String, Written)>,
    indent: usize,
    end: usize,
}

impl Evidence {
    pub(crate) fn read(resolution: &Document) -> Option<Self> {
        let fenced = resolution.fences.iter().map(|fence| resolution.lines(fence.content.clone()).collect::<Vec<_>>());
        let mut blocks = Vec::new();
        for lines in fenced.chain([resolution.prose(resolution.whole()).collect()]) {
            let opens = |at: &usize| scalar(lines[*at].text).eq_ignore_ascii_case("evidence:");
            blocks.extend((0..lines.len()).filter(opens).map(|at| Self::below(lines[at], &lines[at + 1..])));
        }
        let is_real = |block: &Self| [CONFIDENCE, DIFF, TEST, PR_URL].iter().any(|key| block.entry(key).is_some());
        blocks.into_iter().find(is_real)
    }

    fn below(opening: Line, lines: &[Line]) -> Self {
        let written = lines.iter().filter(|line| !line.is_blank());
        let mut block = Self { opening: opening.range(), entries: Vec::new(), indent: 0, end: opening.next };
        for line in written.take_while(|line| line.indent() > opening.indent()) {
            let text = line.text.trim();
            let continues = line.indent() > block.indent || text.starts_with(['-', ']', '}']);
            match (block.entries.last_mut(), text.split_once(':')) {
                _ if text.starts_with('#') => {}
                (Some((_, value)), _) if continues => {
                    value.text = format!("{}\n{}", value.text, scalar(text)).trim().to_owned();
                    value.range.end = line.range().end;
                }
                (_, Some((key, value))) => {
                    let range = line.part(0..line.text.len()).range;
                    block.entries.push((folded(key), Written { text: scalar(value).to_owned(), range }));
                    block.indent = line.indent();
                }
                _ => {}
            }
            block.end = line.next;
        }
        block
    }

    pub(crate) fn entry(&self, key: &str) -> Option<&Written> {
        self.entries.iter().find(|(name, _)| *name == folded(key)).map(|(_, value)| value)
    }

    /// A value that is more than a placeholder.
    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.entry(key).map(|value| value.text.as_str()).filter(|text| !is_nothing(text))
    }

    /// Where a key is written, or else the block's first line.
    pub(crate) fn range(&self, key: &str) -> &Range<usize> {
        self.entry(key).map_or(&self.opening, |value| &value.range)
    }

    pub(crate) fn tier(&self) -> Option<Tier> {
        self.get(CONFIDENCE)?.parse().ok()
    }

    /// The items of a list or map, written on one line or on several.
    pub(crate) fn items(&self, key: &str) -> Vec<&str> {
        let items = self.get(key).unwrap_or_default().split([',', '\n']);
        let items = items.map(|item| scalar(item.trim_matches(['[', ']', '{', '}', ' ']).trim_start_matches("- ")));
        items.filter(|item| !is_nothing(item)).collect()
    }

    /// Each check's name and result, folded.
    pub(crate) fn checks(&self) -> Vec<(String, String)> {
        let results = self.items(CHECKS).into_iter().map(|item| item.split_once(':').unwrap_or((CHECKS, item)));
        let first_word = |result: &str| folded(result.split_whitespace().next().unwrap_or_default());
        results.map(|(name, result)| (folded(name), first_word(result))).collect()
    }
}

/// Sets one key, and starts the block when the file has none.
pub(crate) fn set(resolution: &mut Document, key: &str, value: &str) {
    let entry = format!("{key}: {value}");
    match Evidence::read(resolution) {
        Some(block) => match block.entry(key) {
            Some(old) => resolution.replace(old.range.clone(), &entry),
            None => resolution.insert_lines(block.end, &format!("{}{entry}", " ".repeat(block.indent))),
        },
        None => resolution
            .append_paragraph(&format!("## 6. Evidence (machine-readable)\n\n```yaml\nevidence:\n  {entry}\n```")),
    }
}
