//! Comments such as `// Mock data` over a table at the top of a file, or over a section of such tables.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Kind, Node, Span};

use super::words::{FAKE, FAKE_DATA, FIXED_CONTENT, SETTINGS, STAND_IN};
use crate::reading::admission;

const LONGEST_CAPTION: usize = 12;
/// How many definitions below it a section's heading still speaks for.
const SECTION: usize = 12;
const RULES: [&str; 4] = ["──", "══", "---", "==="];

pub(super) fn calls_it_fake<'m>(file: &FileView<'m>, definition: Node<'m>) -> bool {
    let is_table = definition.value().is_some_and(|value| matches!(value.kind(), Kind::List | Kind::Record));
    let Some(name) = definition.name().filter(|_| is_table && definition.parent_is(Kind::Root)) else { return false };
    let own = comments_before(file, definition).iter().rev().take(2);
    own.chain(heading(file, definition)).any(|&caption| says_fake(file, caption))
        && ![&FIXED_CONTENT, &SETTINGS].iter().any(|table| file.words.ends(table, name))
}

fn comments_before<'m>(file: &FileView<'m>, definition: Node<'m>) -> &'m [Span] {
    let start = definition.previous_sibling().map_or(0, |earlier| earlier.span().end);
    file.model.comments_in(Span { start, end: definition.span().start })
}

/// The comments that hold the nearest ruled line above it.
fn heading<'m>(file: &FileView<'m>, definition: Node<'m>) -> &'m [Span] {
    let is_ruled = |&comment: &Span| RULES.iter().any(|rule| file.model.slice(comment).contains(rule));
    let section = std::iter::once(definition).chain(definition.earlier_siblings()).take(SECTION);
    section.map(|it| comments_before(file, it)).find(|comments| comments.iter().any(is_ruled)).unwrap_or_default()
}

fn says_fake(file: &FileView, caption: Span) -> bool {
    let mut said = words(file.model.slice(caption));
    said.retain(|word| word.starts_with(char::is_alphabetic));
    let opens_with = |table| said.first().is_some_and(|first| file.words.is(table, first));
    let is_admitted = || admission::among(file, [caption]).is_some_and(|found| found.is_plain);
    said.len() <= LONGEST_CAPTION
        && (opens_with(&STAND_IN) && said.iter().take(4).any(|word| word == "data")
            || (opens_with(&FAKE) || file.words.among(&FAKE_DATA, &said)) && is_admitted())
        && !said.iter().any(|word| matches!(word.as_str(), "removed" | "replaced" | "structure" | "format"))
        && !admission::trails_code(file, caption)
}
