//! What a workspace admits that it has not shown.

use std::sync::LazyLock;

use regex::Regex;

use super::quotes::speaks_of;
use super::terms::{Criterion, ids_in};
use crate::prose::Statement;
use crate::vapa::read::document::{Block, Document, Shape};
use crate::vapa::read::folder::Folder;
use crate::vapa::read::headings::{DEFERRED, GAPS};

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
        ids => ids.contains(&criterion.id) && !is_reassurance(&gap.text),
    }
}

/// "AC1 and AC2 are fully covered" may stand among the gaps, and is none.
fn is_reassurance(text: &str) -> bool {
    static ALL_IS_WELL: LazyLock<Regex> = LazyLock::new(|| {
        let covered =
            r"(?:is|are) (?:all |fully |both )?(?:covered|verified|met)|(?:not|n't) affect|unaffected|均已|都已|不影响";
        Regex::new(&format!("(?i){covered}")).expect("a valid pattern")
    });
    let statement = Statement::new(text);
    let is_hedged =
        statement.has_stem("only except part mock 仅 只 但") || statement.has_text(" but") || is_admission(text);
    ALL_IS_WELL.is_match(text) && !is_hedged
}

/// The gaps of the test report and the draft, and the work that the log puts off.
pub(super) fn of_the_work(folder: &Folder) -> impl Iterator<Item = &Block> {
    let put_off = folder.log.entries(DEFERRED).filter(|block| !ids_in(&block.text).is_empty());
    listed(&folder.tests).chain(listed(&folder.draft)).chain(put_off)
}
