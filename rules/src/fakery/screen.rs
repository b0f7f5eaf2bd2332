//! What a screen itself tells its reader about the data on it.

use std::collections::BTreeMap;

use auditscan_engine::FileView;
use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Family, Kind, Node, Role};

use super::words::{DISCLOSURES, FAKE, INVITATIONS, LABELS};
use crate::reading::outermost_function;

/// The attributes whose text a banner or a heading shows.
const NOTICE_ATTRIBUTES: [&str; 4] = ["message", "subtitle", "description", "caption"];

/// The components of one file that were read, since each can show many values.
#[derive(Clone, Default)]
pub(super) struct Screens(BTreeMap<u32, bool>);

impl Screens {
    /// A Streamlit file is one page, and any of its texts can be the notice.
    pub(super) fn page_discloses(&mut self, file: &FileView) -> bool {
        let has_notice = || {
            let mut calls = file.model.nodes_of(Kind::Call).filter(|call| call.chain_root().text() == "st");
            calls.any(|call| call.subtree().filter_map(Node::string).any(|said| is_disclosure(file, said)))
        };
        is_streamlit_page(file) && *self.0.entry(file.model.root().id()).or_insert_with(has_notice)
    }

    pub(super) fn disclose(&mut self, file: &FileView, shown: Node) -> bool {
        let component = outermost_function(shown);
        component.is_some_and(|it| *self.0.entry(it.id()).or_insert_with(|| discloses(file, it)))
    }
}

/// It puts its argument on a Streamlit page.
pub(super) fn is_streamlit(file: &FileView, call: Node) -> bool {
    let name = call.last_name();
    (name.ends_with("_chart") || matches!(name, "metric" | "dataframe" | "table" | "pyplot")) && is_streamlit_page(file)
}

fn is_streamlit_page(file: &FileView) -> bool {
    file.family() == Family::Python && file.model.imports.iter().any(|import| import.module == "streamlit")
}

/// It has a notice such as "Sample data", or marks a part of itself `isDemo`.
pub(super) fn discloses(file: &FileView, component: Node) -> bool {
    let is_notice = |text: Node| {
        is_disclosure(file, text.text())
            && !file.words.within(&INVITATIONS, text.text())
            && !text.ancestors().any(is_control)
    };
    let holds_notice = |attribute: Node| {
        attribute.key().is_some_and(|key| NOTICE_ATTRIBUTES.contains(&key))
            && attribute.value().is_some_and(|text| text.is(Kind::Text) && is_notice(text))
    };
    let is_flag = |attribute: Node| {
        attribute.is(Kind::Pair)
            && attribute.value().is_none_or(|value| value.boolean() == Some(true))
            && attribute.key().is_some_and(|key| key.starts_with("is") && file.words.within(&LABELS, key))
    };
    let mut content = component.subtree().filter(|part| part.parent_is(Kind::Markup));
    content.any(|part| {
        if part.is(Kind::Text) {
            is_notice(part)
        } else {
            is_flag(part) || holds_notice(part) || part.role() == Role::Name && names_notice(file, part.last_name())
        }
    })
}

/// `SampleDataBanner`.
fn names_notice(file: &FileView, tag: &str) -> bool {
    let named = words(tag);
    named.last().is_some_and(|last| matches!(last.as_str(), "banner" | "badge" | "notice"))
        && (file.words.among(&DISCLOSURES, &named) || file.words.among(&FAKE, &named))
        && !file.words.among(&INVITATIONS, &named)
}

fn is_disclosure(file: &FileView, text: &str) -> bool {
    let said = words(text);
    let shows_stand_in = said.iter().any(|word| word == "showing") && file.words.among(&FAKE, &said);
    let is_badge = matches!(said.as_slice(), [only] if only == "sample" || only == "mock");
    shows_stand_in || is_badge || super::label::is_tagged(file, text) || file.words.among(&DISCLOSURES, &said)
}

/// The words on a button or a link say where it leads, and nothing of what is shown now.
fn is_control(element: Node) -> bool {
    let tag = element.child(Role::Name).filter(|_| element.is(Kind::Markup)).map_or("", Node::last_name);
    ["button", "a", "link", "option"].iter().any(|control| tag.eq_ignore_ascii_case(control))
}
