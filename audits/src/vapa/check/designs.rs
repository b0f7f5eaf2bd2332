//! Step 2: the confirmed designs, as posted, as archived in `design/` and as the brief quotes them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use auditscan_engine::code;
use regex::Regex;

use super::Work;
use super::quotes::{in_marks, is_quoted_from, wording, wording_of};
use crate::prose::Prose;
use crate::vapa::catalogue::DESIGN;
use crate::vapa::read::document::{Document, Shape};
use crate::vapa::read::headings::CONFIRMED_DESIGNS;
use crate::vapa::read::issue::Issue;
use crate::vapa::review::{Review, Severity};

/// A shorter passage could stand in the brief by chance.
const TELLING_LENGTH: usize = 15;

fn content(page: &Document) -> String {
    wording_of(&page.blocks)
}

pub(super) fn check(work: &Work, issue: Option<&Issue>, review: &mut Review) {
    static POSTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"<!--\s*vapa-design:item=(\S+)\s+status=confirmed\s+v=(\d+)").expect("a valid pattern")
    });
    static ARCHIVED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^design/(.+)-v(\d+)\.md$").expect("a valid pattern"));
    let (folder, brief) = (work.folder, &work.folder.brief);
    let version = |found: regex::Captures| (found[1].to_owned(), found[2].parse::<u32>().unwrap_or_default());
    let comments = issue.into_iter().flat_map(|issue| &issue.comments);
    let posted: BTreeMap<_, _> = comments.filter_map(|it| Some((version(POSTED.captures(&it.text)?), it))).collect();
    let archived = folder.files.keys().filter_map(|name| ARCHIVED.captures(name).map(version));
    let mut versions: Vec<(String, u32)> = posted.keys().cloned().chain(archived).collect();
    versions.sort();
    let latest: BTreeMap<String, u32> = versions.into_iter().collect();

    let (mut confirmed, said) = (String::new(), Prose::new(&brief.text));
    for (item, &number) in &latest {
        let name = format!("design/{item}-v{number}.md");
        let (copy, original) = (folder.page(&name), posted.get(&(item.clone(), number)));
        let mut complain = |subject: &str, fault: String, path: &str| {
            review
                .find(&DESIGN, Severity::P1, subject, format!("The confirmed design {} {fault}.", code(item)))
                .at(path, None);
        };
        match original {
            Some(_) if !copy.exists() => complain(&name, format!("is not archived as {}", code(&name)), &copy.path),
            Some(it) if !content(&copy).contains(&content(it)) => {
                complain(&name, "differs from the comment that was posted".into(), &copy.path)
            }
            _ => {}
        }
        let design = original.copied().unwrap_or(&copy);
        let is_quoted =
            design.blocks.iter().any(|it| it.shape != Shape::Heading && content(brief).contains(&wording(&it.text)));
        let cites = |number: u32| said.says(|it| it.names(&format!("{item} v{number}")));
        if !is_quoted && !said.says(|it| it.names(item)) {
            complain(item, "is missing from the brief".into(), &brief.path);
        } else if !cites(number) && (1..number.min(100)).any(cites) {
            complain(item, format!("is at version {number}, but the brief cites an earlier one"), &brief.path);
        }
        let (current, in_brief) = (content(design), content(brief));
        let earlier = posted.iter().filter(|((slug, version), _)| slug == item && *version < number);
        let superseded = earlier.flat_map(|(_, page)| &page.blocks).find(|block| {
            let words = wording(&block.text);
            block.shape != Shape::Heading
                && words.len() >= TELLING_LENGTH
                && in_brief.contains(&words)
                && !current.contains(&words)
        });
        if let Some(block) = superseded.filter(|_| !is_quoted) {
            complain(
                item,
                format!("is at version {number}, but the brief quotes an earlier one, {}", code(&block.text)),
                &brief.path,
            );
        }
        confirmed += &current;
        if original.is_none() {
            let question =
                format!("The snapshot has no comment for {}. Is that what was confirmed on the issue?", code(&name));
            review.ask(&format!("design:{item}"), question);
        }
    }
    confirmed.extend(issue.map(|issue| content(&issue.body)));
    for block in
        brief.blocks.iter().filter(|block| !latest.is_empty() && !matches!(block.shape, Shape::Row | Shape::Heading))
    {
        // "slug v2: quote" and a bare pointer to the archive are both fine.
        let (label, rest) = block.text.split_once([':', '：']).unwrap_or((&block.text, ""));
        let is_labelled = latest.keys().any(|item| label.contains(item));
        let claims_to_quote = block.is_entry() && block.is_under(CONFIRMED_DESIGNS)
            || block.shape == Shape::Quote && block.is_under(&["design", "设计"])
            || is_labelled && in_marks(&block.text).is_some();
        if claims_to_quote && !is_quoted_from(if is_labelled { rest.trim() } else { &block.text }, &confirmed) {
            let message = format!("The brief's {} is not in the latest confirmed design.", code(&block.text));
            review.find(&DESIGN, Severity::P1, &block.text, message).at(&brief.path, block.line);
        }
    }
}
