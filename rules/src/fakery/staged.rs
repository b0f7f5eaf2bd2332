//! Written-out rows about people and events, which only a running system could know.

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Kind, Node, Op};

use super::origin::{Cause, Origin, Seed};
use super::tally::Tally;
use super::words::{EDITORIAL, FACT_FIELDS, SHOP_WINDOWS};
use crate::reading::calls::is_clock;
use crate::reading::containers;

pub(super) fn rows<'m>(file: &FileView<'m>, list: Node<'m>, holder: &str, tally: Tally) -> Option<Seed<'m>> {
    let rows = list.children().filter(|row| list.is(Kind::List) && row.is(Kind::Record));
    let first = rows.clone().next().filter(|_| rows.clone().count() > 1 && tally.live == 0)?;
    let has = |key: &str| first.entries().any(|(name, _)| words(name).last().is_some_and(|last| last == key));
    let texts = rows.flat_map(Node::entries).filter_map(|(key, value)| Some((key, value.constant_string()?)));
    let is_recent = texts.clone().any(|(key, said)| {
        is_time_ago(said) && !matches!(key.to_lowercase().as_str(), "label" | "value" | "name" | "title" | "text")
    });
    let is_backdated = |(key, when): (&str, Node)| {
        let looks_back = |part: Node| part.op() == Op::Subtract && part.first_child().is_some_and(is_clock);
        file.words.ends(&FACT_FIELDS, key) && when.subtree().any(looks_back)
    };
    let is_recent = is_recent || has("id") && first.entries().any(is_backdated);
    let is_fact = |(key, said): (&str, &str)| {
        file.words.ends(&FACT_FIELDS, key) && said.contains(|it: char| it.is_ascii_digit() || it == '@')
    };
    let is_tracked = has("id") && has("status") && texts.clone().any(is_fact);
    let is_copy = || {
        // A `features` folder holds the application's own parts.
        let path = file.path.replace("features/", "");
        let mut names = containers(list).chain([holder, &path]);
        names.any(|name| file.words.within(&EDITORIAL, name) || file.words.within(&SHOP_WINDOWS, name))
    };
    ((is_recent || is_tracked) && !is_copy()).then(|| {
        let what = "records of people or events that are written into the code".to_owned();
        let origin = Origin { is_plain: is_recent, is_bulk: true, ..Origin::new(Cause::Staged, holder, what) };
        origin.at(file.path, list, first.span(), "written out here")
    })
}

/// "5 mins ago" cannot stay true.
fn is_time_ago(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit()) && text.ends_with(" ago") && text.len() < 20
}
