//! What a workspace admits that it has not shown.

use std::sync::LazyLock;

use regex::Regex;

use super::quotes::speaks_of;
use super::terms::{Criterion, ids_in};
use crate::vapa::read::document::{Block, Document, Shape};
use crate::vapa::read::headings::GAPS;

pub(super) fn is_admission(text: &str) -> bool {
    static ADMISSION: LazyLock<Regex> = LazyLock::new(|| {
        let undone =
            "run|exercised|tested|verified|checked|covered|implemented|captured|rendered|taken|possible|available";
        let english = format!(
            "see (?:known )?gap|(?:not|never|n't)(?: yet| be| been)? (?:{undone})|untested|unverified|impossible|unavailable|could not|cannot run"
        );
        Regex::new(&format!("(?i){english}|未(?:验证|测试|运行|覆盖|实现|执行|跑)|无法|见局限|见缺口"))
            .expect("a valid pattern")
    });
    ADMISSION.is_match(text)
}

/// What a page lists under its known gaps or limitations.
pub(super) fn listed(page: &Document) -> impl Iterator<Item = &Block> + Clone {
    page.section(GAPS).filter(|block| block.shape != Shape::Heading && !block.is_filler())
}

/// A gap names its criterion by id, or repeats most of its words.
pub(super) fn is_about(gap: &Block, criterion: &Criterion) -> bool {
    match ids_in(&gap.text).as_slice() {
        [] => is_admission(&gap.text) && speaks_of(&gap.text, &criterion.text),
        ids => ids.contains(&criterion.id),
    }
}
