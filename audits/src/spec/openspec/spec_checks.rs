//! What can be wrong with a base spec.

use auditscan_engine::code;

use super::delta::Operation;
use super::outline::{self, Line, body, children, content, has_keyword};
use super::validation::{Issue, Level};
use super::{Spec, requirements_section};

const SHORTEST_PURPOSE: usize = 50;
const LONGEST_BODY: usize = 500;

fn titled<'l>(lines: &'l [Line], title: &str) -> Option<&'l [Line]> {
    let at =
        lines.iter().position(|line| line.heading().is_some_and(|(_, found)| found.eq_ignore_ascii_case(title)))?;
    Some(content(lines, at))
}

pub(super) fn check(spec: &Spec) -> Vec<Issue> {
    let Some(purpose) = titled(&spec.lines, "purpose").filter(|lines| !lines.iter().all(Line::is_blank)) else {
        return vec![Issue::error("file", "The spec needs a `## Purpose` section with text in it.")];
    };
    let Some(section) = titled(&spec.lines, "requirements") else {
        return vec![Issue::error("file", "The spec needs a `## Requirements` section.")];
    };
    let mut issues = misplaced(spec);
    issues.extend(weak_purpose(purpose));
    issues.extend(tree_view(section));
    for (position, requirement) in spec.requirements.iter().enumerate() {
        let (path, name, body) = (format!("requirements[{position}]"), code(&requirement.name), requirement.body());
        if body.is_empty() {
            issues.push(Issue::error(path, format!("{name} has no statement under its heading.")));
        } else if !has_keyword(&body) {
            issues.push(Issue::new(Level::Warning, path, format!("The statement of {name} should say SHALL or MUST.")));
        }
    }
    issues
}

/// Here every heading directly under Requirements is a requirement, whatever it is called.
fn tree_view(section: &[Line]) -> Vec<Issue> {
    let requirements = children(section);
    let mut issues = Vec::new();
    if requirements.is_empty() {
        issues.push(Issue::error("requirements", "The spec needs at least one `### Requirement: NAME`."));
    }
    for (position, at) in requirements.into_iter().enumerate() {
        let (title, lines) = (section[at].heading().map_or("", |(_, title)| title), content(section, at));
        if children(lines).into_iter().all(|scenario| content(lines, scenario).iter().all(Line::is_blank)) {
            let message = format!("{} needs a `#### Scenario: NAME` with steps under it.", code(title));
            issues.push(Issue::error(format!("requirements.{position}.scenarios"), &message));
            issues.push(Issue::new(Level::Warning, format!("requirements[{position}].scenarios"), message));
        }
        let stated = Some(body(lines)).filter(|body| !body.is_empty()).unwrap_or(title.to_owned());
        if stated.encode_utf16().count() > LONGEST_BODY {
            let message = format!("The statement of {} is over {LONGEST_BODY} characters long.", code(title));
            issues.push(Issue::new(Level::Info, format!("requirements[{position}]"), message));
        }
    }
    issues
}

/// Headings that archiving would skip or trip over.
pub(super) fn misplaced(spec: &Spec) -> Vec<Issue> {
    let section = requirements_section(&spec.lines);
    let mut seen = Vec::new();
    let fault = |(at, line): (usize, &Line)| {
        let is_spaced = line.heading().is_some();
        let message = match line.requirement() {
            None => format!(
                "{} belongs in a change, not in a base spec.",
                code(line.section().filter(|title| Operation::titled(title).is_some())?)
            ),
            Some(name) if !section.contains(&at) && is_spaced => {
                format!("{} lies outside `## Requirements`.", code(name))
            }
            Some(name) if seen.contains(&name.to_owned()) && is_spaced => {
                format!("The name {} is used twice.", code(name))
            }
            Some(name) => {
                seen.extend(is_spaced.then(|| name.to_owned()));
                return None;
            }
        };
        Some(Issue::error("file", message).at(line.number))
    };
    spec.lines.iter().enumerate().filter_map(fault).collect()
}

fn weak_purpose(purpose: &[Line]) -> Option<Issue> {
    let mut prose = purpose.iter().filter(|line| !line.is_fenced && !line.is_blank());
    let opens_with_marker = |line: &&Line| {
        ["TBD", "TODO"].iter().any(|marker| {
            let text = line.text.trim();
            let ends_word = outline::after_label(text, marker).is_some()
                && !text[marker.len()..].starts_with(|c: char| c.is_alphanumeric() || c == '_');
            ends_word
                && (text.starts_with(marker) || !text[marker.len()..].trim_start().starts_with(char::is_alphanumeric))
        })
    };
    let placeholder = prose.clone().next().filter(opens_with_marker).or_else(|| {
        prose.find(|line| {
            line.text.contains("TBD - created by archiving change")
                && line.text.contains("Update Purpose after archive")
        })
    });
    let text = purpose.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n");
    match placeholder {
        Some(line) => {
            Some(Issue::new(Level::Warning, "overview", "The purpose is still a placeholder.").at(line.number))
        }
        None => (text.trim().encode_utf16().count() < SHORTEST_PURPOSE).then(|| {
            Issue::new(Level::Warning, "overview", format!("The purpose is under {SHORTEST_PURPOSE} characters long."))
        }),
    }
}
