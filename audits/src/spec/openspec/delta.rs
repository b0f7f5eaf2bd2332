//! A change's delta for one capability.

use auditscan_engine::code;

use super::Requirement;
use super::outline::{self, Line, folded, has_keyword, requirement_name};
use super::validation::{Issue, Level};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Added,
    Modified,
    Removed,
    Renamed,
}

impl Operation {
    pub(super) fn titled(title: &str) -> Option<Self> {
        Some(match folded(title).strip_suffix(" requirements")? {
            "added" => Self::Added,
            "modified" => Self::Modified,
            "removed" => Self::Removed,
            "renamed" => Self::Renamed,
            _ => return None,
        })
    }
}

#[derive(Default)]
pub(super) struct Delta {
    pub(super) added: Vec<Requirement>,
    pub(super) modified: Vec<Requirement>,
    pub(super) removed: Vec<String>,
    pub(super) renamed: Vec<(String, String)>,
    pub(super) has_sections: bool,
    /// Lines that cannot be part of any operation.
    strays: Vec<(Level, u32, String)>,
}

/// The text of a list item, without its bullet.
fn item(line: &Line) -> &str {
    let text = line.text.trim();
    text.strip_prefix(['-', '*', '+']).map_or(text, str::trim_start)
}

fn quoted_name(text: &str) -> Option<String> {
    requirement_name(text.trim().trim_start_matches('`').trim_end_matches('`')).map(str::to_owned)
}

impl Delta {
    pub(super) fn parse(path: &str, text: &str) -> Self {
        let (lines, mut delta) = (outline::lines(text), Self::default());
        for section in lines.chunk_by(|_, next| next.section().is_none()) {
            let operation = section[0].section().and_then(Operation::titled);
            let unfenced = || section.iter().filter(|line| !line.is_fenced);
            delta.has_sections |= operation.is_some();
            match operation {
                Some(operation @ (Operation::Added | Operation::Modified)) => {
                    let pending = Requirement::all_in(section, path)
                        .into_iter()
                        .map(|block| Requirement { is_pending: true, ..block });
                    if operation == Operation::Added { &mut delta.added } else { &mut delta.modified }.extend(pending);
                    let others = section.iter().filter(|line| {
                        line.heading().is_some_and(|(level, _)| level == 3) && line.requirement().is_none()
                    });
                    delta.strays.extend(others.map(|line| {
                        (Level::Info, line.number, format!("{} names no requirement and is skipped.", code(&line.text)))
                    }));
                }
                Some(Operation::Removed) => delta.removed.extend(unfenced().filter_map(|line| {
                    let is_bullet = item(line).len() < line.text.trim().len();
                    line.requirement().map(str::to_owned).or_else(|| quoted_name(item(line)).filter(|_| is_bullet))
                })),
                Some(Operation::Renamed) => delta.read_renames(unfenced()),
                None => delta.strays.extend(section.iter().filter_map(|line| {
                    Some((
                        Level::Warning,
                        line.number,
                        format!("{} is under no delta section and is skipped.", code(line.requirement()?)),
                    ))
                })),
            }
        }
        delta
    }

    fn read_renames<'l>(&mut self, lines: impl Iterator<Item = &'l Line>) {
        let unpaired = |line, label: &str| {
            (Level::Error, line, format!("This {label} has no partner; write a FROM line and then a TO line."))
        };
        let mut from: Option<(u32, String)> = None;
        for line in lines {
            let named = |label| item(line).strip_prefix(label).and_then(quoted_name);
            if let Some(name) = named("FROM:") {
                self.strays.extend(from.replace((line.number, name)).map(|(earlier, _)| unpaired(earlier, "FROM")));
            } else if let Some(to) = named("TO:") {
                match from.take() {
                    Some((_, from)) => self.renamed.push((from, to)),
                    None => self.strays.push(unpaired(line.number, "TO")),
                }
            }
        }
        self.strays.extend(from.map(|(line, _)| unpaired(line, "FROM")));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.added.len() + self.modified.len() + self.removed.len() + self.renamed.len() == 0
    }

    /// What is wrong with it, whatever the base spec says.
    pub(super) fn issues(&self, path: &str) -> Vec<Issue> {
        let mut issues: Vec<Issue> =
            self.strays.iter().map(|(level, line, message)| Issue::new(*level, path, message).at(*line)).collect();
        for block in self.added.iter().chain(&self.modified) {
            let (name, body) = (code(&block.name), block.body());
            if body.is_empty() {
                issues.push(Issue::error(path, format!("{name} has no statement under its heading.")));
            } else if !has_keyword(&body) {
                issues.push(Issue::new(
                    Level::Warning,
                    path,
                    format!("The statement of {name} should say SHALL or MUST."),
                ));
            }
            if block.scenarios().next().is_none() {
                issues.push(Issue::error(path, format!("{name} needs a `#### Scenario: NAME` with steps under it.")));
            }
        }
        issues.extend(self.conflicts().into_iter().map(|message| Issue::error(path, message)));
        issues
    }

    fn conflicts(&self) -> Vec<String> {
        fn names(blocks: &[Requirement]) -> Vec<&String> {
            blocks.iter().map(|block| &block.name).collect()
        }
        let (from, to) = self.renamed.iter().map(|(from, to)| (from, to)).unzip();
        let lists: [(&str, Vec<&String>); 5] = [
            ("ADDED", names(&self.added)),
            ("MODIFIED", names(&self.modified)),
            ("REMOVED", self.removed.iter().collect()),
            ("RENAMED FROM", from),
            ("RENAMED TO", to),
        ];
        let mut conflicts = Vec::new();
        for (label, list) in &lists {
            let repeated = list.iter().enumerate().filter(|(at, name)| list[..*at].contains(name));
            conflicts.extend(repeated.map(|(_, name)| format!("{} is listed twice under {label}.", code(name))));
        }
        let [added, modified, removed, from, to] = &lists;
        for ((one, first), (other, second)) in
            [(modified, removed), (modified, added), (added, removed), (from, modified), (to, added), (from, removed)]
        {
            let is_folded = (*one, *other) == (from.0, removed.0);
            let is_repeat = |at: usize| !one.starts_with("RENAMED") && first[..at].contains(&first[at]);
            let clashes = |&(at, name): &(usize, &&String)| {
                !is_repeat(at) && second.iter().any(|twin| twin == name || is_folded && folded(twin) == folded(name))
            };
            conflicts.extend(
                first
                    .iter()
                    .enumerate()
                    .filter(clashes)
                    .map(|(_, name)| format!("{} is under both {one} and {other}.", code(name))),
            );
        }
        conflicts
    }
}
