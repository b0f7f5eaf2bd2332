//! What `ui-spec.md` puts in scope: screens, viewports and states.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use auditscan_engine::paths;
use auditscan_engine::vocabulary::words;
use regex::Regex;

use crate::prose::{Statement, stem};
use crate::vapa::read::document::{Block, Document, Shape, code_spans};
use crate::vapa::read::headings::{COMPONENTS, NON_GOALS, SCREENS, STATES, VIEWPORTS, is_called};

/// Each as the stems that name it.
const OTHER_STATES: [&str; 4] = ["loading 加载", "empty 空", "error 错误", "disabled 禁用"];
const DEVICES: [&str; 3] = ["mobile phone 移动 手机", "tablet 平板", "desktop 桌面"];

pub(super) struct Screen {
    pub(super) name: String,
    /// The words that tell it from the other screens.
    words: Vec<String>,
}

impl Screen {
    pub(super) fn is_named_in(&self, statement: &Statement) -> bool {
        self.words.iter().any(|word| statement.has_stem(word))
    }
}

#[derive(PartialEq)]
pub(super) struct Viewport {
    pub(super) width: Option<u32>,
    device: Option<&'static str>,
}

impl Viewport {
    pub(super) fn name(&self) -> String {
        let device = self.device.and_then(|stems| stems.split(' ').next()).map(str::to_owned);
        device.into_iter().chain(self.width.map(|it| format!("{it}px"))).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn is_named_in(&self, statement: &Statement) -> bool {
        self.device.is_some_and(|stems| statement.has_stem(stems))
            || self.width.is_some_and(|it| statement.has_stem(&format!("{it} w{it}")))
    }
}

fn name_of(block: &Block) -> &str {
    let first = block.first_cell();
    let first = first
        .split_once([':', '：'])
        .filter(|(label, _)| label.eq_ignore_ascii_case("screen"))
        .map_or(first, |(_, name)| name);
    let head = first
        .split([':', '：', '(', '（', '—', ','])
        .next()
        .and_then(|it| it.split(" - ").next())
        .unwrap_or_default()
        .trim();
    code_spans(head).next().filter(|_| head.starts_with('`')).map_or(head, paths::file_name)
}

/// A component that is listed beside the screens is seen in one of them.
fn is_part(block: &Block) -> bool {
    let name = Statement::new(name_of(block));
    let stands_alone = name.has_stem("page screen view dialog modal 页 界面 对话框");
    let may_be_part = block.is_directly_under(COMPONENTS) && block.text.starts_with('`')
        || name.has_stem("button component badge toggle icon 按钮 组件")
        || Statement::new(&block.text).has_stem("inside within reused unchanged");
    may_be_part && !stands_alone
}

pub(super) fn screens(spec: &Document) -> Vec<Screen> {
    const GENERIC: [&str; 9] = ["the", "new", "page", "screen", "view", "component", "src", "tsx", "jsx"];
    let names = if spec.has(SCREENS) { SCREENS } else { COMPONENTS };
    let listed = spec.blocks.iter().filter(|it| it.is_directly_under(names) && !it.is_under(NON_GOALS));
    let has_headings = listed.clone().any(|it| it.shape == Shape::Heading);
    let is_screen = |name: &&str| !name.is_empty() && ![STATES, VIEWPORTS].iter().any(|it| is_called(name, it));
    let entries = listed.filter(|it| if has_headings { it.shape == Shape::Heading } else { it.is_entry() });
    let names: BTreeSet<&str> =
        entries.filter(|it| names != SCREENS || !is_part(it)).map(name_of).filter(is_screen).collect();
    let key_words = |name: &str| -> Vec<String> {
        words(name)
            .iter()
            .filter(|it| it.len() > 2 && !GENERIC.contains(&it.as_str()))
            .map(|it| stem(it).to_owned())
            .collect()
    };
    let screen = |name: &&str| {
        let all = key_words(name);
        let is_own = |word: &&String| names.iter().filter(|other| key_words(other).contains(word)).count() == 1;
        let own: Vec<String> = all.iter().filter(is_own).cloned().collect();
        Screen { name: (*name).to_owned(), words: if own.is_empty() { all } else { own } }
    };
    names.iter().map(screen).collect()
}

/// The parts of a passage, without those that it rules out.
fn in_scope(text: &str) -> Vec<String> {
    static RULED_OUT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"out of scope|not (?:in scope|applicable|needed|required|supported)|n/a|\| (?:no|none|❌)\s*(?:\||$)|不适用|不在范围|不涉及").expect("a valid pattern")
    });
    let lower = text.to_lowercase();
    let sentences = lower.split([';', '；', '。']).flat_map(|it| it.split(". "));
    let sentences =
        sentences.filter(|it| RULED_OUT.find(it.trim()).is_none_or(|found| found.start() > 0 && !it.contains(" | ")));
    let parts = sentences.flat_map(|it| it.split([',', '、', '，'])).filter(|it| !RULED_OUT.is_match(it));
    parts.flat_map(|it| it.split('/')).flat_map(|it| it.split(" and ")).map(str::to_owned).collect()
}

fn is_only_size(text: &str) -> bool {
    text.chars().all(|it| !it.is_alphabetic() || "px".contains(it))
}

pub(super) fn viewports(spec: &Document) -> Vec<Viewport> {
    static WIDTH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\d{3,4})(?:\s*[x×]\s*\d+)?").expect("a valid pattern"));
    let texts = spec.blocks.iter().filter(|block| !block.is_under(NON_GOALS)).filter_map(|block| {
        let is_about_them = block.is_under(VIEWPORTS) || Statement::new(&block.text).has_stem("viewport 视口");
        block.cell(VIEWPORTS).filter(|_| !block.is_under(VIEWPORTS)).or(is_about_them.then_some(&block.text))
    });
    let mut viewports: Vec<Viewport> = Vec::new();
    let device_in = |text: &str| DEVICES.into_iter().find(|stems| Statement::new(text).has_stem(stems));
    // In "Desktop (1280px): sidebar 240px" the rest describes the layout.
    let parts = texts.flat_map(|text| {
        let names_devices = device_in(text).is_some();
        in_scope(text).into_iter().filter(move |part| !names_devices || device_in(part).is_some() || is_only_size(part))
    });
    for part in parts {
        let device = device_in(&part);
        // "Below 600px" is no viewport.
        let is_bound = Statement::new(&part).has_stem("below above under over") || part.contains(['<', '>', '≤', '≥']);
        let width = WIDTH.captures(&part).and_then(|found| found[1].parse().ok()).filter(|_| !is_bound);
        let is_known = viewports.iter().any(|it| {
            width.is_some() && it.width == width || device.is_some() && it.device == device && width.is_none()
        });
        if (width.is_some() || device.is_some()) && !is_known {
            viewports.push(Viewport { width, device });
        }
    }
    viewports
}

/// "Loading: the button is disabled" asks for one state, not two.
fn subject_of(block: &Block) -> &str {
    let label = block.first_cell().split([':', '：', '—']).next().unwrap_or_default();
    let names_state = OTHER_STATES.iter().any(|stems| Statement::new(label).has_stem(stems));
    let stays = in_scope(&block.text).iter().any(|part| part.contains(label.to_lowercase().trim()));
    if names_state && stays { label } else { &block.text }
}

/// The states besides the default one that the spec asks for.
pub(super) fn other_states(spec: &Document) -> impl Iterator<Item = &'static str> {
    let is_about_states = |it: &&Block| {
        !it.is_under(NON_GOALS)
            && (it.is_under(STATES) || it.cell(STATES).is_some() || Statement::new(&it.text).has_stem("state 状态"))
    };
    let parts: Vec<Statement> = spec
        .blocks
        .iter()
        .filter(is_about_states)
        .flat_map(|it| in_scope(subject_of(it)))
        .map(|it| Statement::new(&it))
        .collect();
    OTHER_STATES.into_iter().filter(move |stems| parts.iter().any(|it| stems.split(' ').any(|word| it.affirms(word))))
}
