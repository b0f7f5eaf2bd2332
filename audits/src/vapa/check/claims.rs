//! What a row of a report says of a result.

use std::sync::LazyLock;

use regex::Regex;

use crate::vapa::read::document::Block;
use crate::vapa::read::headings::RESULT;

/// Ordered from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Claim {
    Passed,
    Silent,
    Qualified,
    NotRun,
    Failed,
}

fn pattern(written: &str) -> Regex {
    Regex::new(written).expect("a valid pattern")
}

impl Claim {
    /// Of a cell that holds nothing but a status.
    pub(super) fn of(status: &str) -> Self {
        static HARMLESS: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"\b(?:0|no|without) (?:fail|error|skip|gap)\w*|\d+ skipped|[0无] ?个?失败"));
        static TICK: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"[✅✔✓]|^(?:pass|ok|yes|met|done|verified|success|通过)"));
        static CROSS: LazyLock<Regex> = LazyLock::new(|| pattern(r"[❌✗✘]|[1-9]\d* (?:fail|个失败)"));
        static FAILED: LazyLock<Regex> = LazyLock::new(|| pattern("fail|not met|unmet|失败|未通过|不通过"));
        static NOT_RUN: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                "not (?:run|tested|verified|implemented)|unverified|untested|skip|pending|todo|未(?:运行|测|验证|执行|跑|覆盖|实现)|待验证",
            )
        });
        let lower = status.to_lowercase();
        let status = HARMLESS.replace_all(&lower, "");
        let is_ticked = TICK.is_match(&status);
        match () {
            () if CROSS.is_match(&status) || !is_ticked && FAILED.is_match(&status) => Self::Failed,
            () if !is_ticked && NOT_RUN.is_match(&status) => Self::NotRun,
            () if NOT_RUN.is_match(&status) || ["⚠", "partial", "gap", "部分"].iter().any(|it| status.contains(it)) => {
                Self::Qualified
            }
            () if is_ticked || status.contains("pass") => Self::Passed,
            () => Self::Silent,
        }
    }

    /// Outside a status column only the marks of a result count, since "fails on bad input" may be the criterion.
    pub(super) fn in_row(row: &Block) -> Self {
        static MARK: LazyLock<Regex> = LazyLock::new(|| {
            let words = r"pass(?:ed)?|fail(?:ed)?|partial|skipped|通过|失败|未通过";
            pattern(&format!(
                r"[✅✔✓❌✗✘⚠]|PASS|FAIL|PARTIAL|\d+ failed|(?i:not (?:run|tested|verified)|[:：—→|]\s*(?:{words})(?:$|[.,;。，]| [(|—]))|未运行|未验证"
            ))
        });
        if let Some(status) = row.cell(RESULT) {
            return Self::of(status);
        }
        let outside_code: String = row.with_details().split('`').step_by(2).collect();
        let marks = MARK
            .find_iter(&outside_code)
            .map(|mark| Self::of(mark.as_str().trim_start_matches([':', '：', '—', '→', '|', ' '])));
        let by_box = row.is_ticked.map(|is_ticked| if is_ticked { Self::Passed } else { Self::NotRun });
        marks.chain(by_box).max().unwrap_or(Self::Silent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_is_read_by_its_worst_part() {
        for (status, claim) in [
            ("PASS (fails cleanly, 0 failed)", Claim::Passed),
            ("✅ 通过（未发现问题）", Claim::Passed),
            ("✅ (unit) / ⚠️ (live gap)", Claim::Qualified),
            ("✅ 12 passed, 1 failed", Claim::Failed),
            ("⚠️ not run", Claim::NotRun),
        ] {
            assert_eq!(Claim::of(status), claim, "{status}");
        }
    }
}
