//! One decision in the ledger.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// In rank order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Verdict {
    NeedsUser,
    Unsound,
    Sound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Confidence {
    Low,
    Medium,
    High,
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(["needs-user", "unsound", "sound"][*self as usize])
    }
}

impl fmt::Display for Confidence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(["low", "medium", "high"][*self as usize])
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Provenance {
    pub(super) commits: Vec<String>,
    pub(super) files: Vec<String>,
}

/// The format allows no other key, here or anywhere in the ledger.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    pub(super) choice: String,
    pub(super) scenario: String,
    pub(super) gap: String,
    pub(super) reach: String,
    pub(super) verdict: Verdict,
    pub(super) verdict_rationale: String,
    pub(super) confidence: Confidence,
    pub(super) provenance: Provenance,
    pub(super) self_reported: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) session_log_ref: Option<String>,
    pub(super) stable_id: String,
}

impl Entry {
    /// Sets the three fields that are computed, whatever an auditor said about them.
    pub(super) fn seal(&mut self, session_log_ref: Option<String>) {
        self.self_reported = session_log_ref.is_some();
        self.session_log_ref = session_log_ref;
        self.stable_id = stable_id(&self.choice, &self.provenance.files, &self.gap);
    }

    pub(super) fn rank(&self) -> (Confidence, Verdict) {
        (self.confidence, self.verdict)
    }

    /// What the schema asks of an entry's content, beyond its types.
    pub(super) fn check(&self) -> Result<()> {
        let texts = [&self.choice, &self.scenario, &self.gap, &self.reach, &self.verdict_rationale];
        for (name, text) in ["choice", "scenario", "gap", "reach", "verdict_rationale"].into_iter().zip(texts) {
            ensure!(!text.trim().is_empty(), "`{name}` is empty");
        }
        let Provenance { commits, files } = &self.provenance;
        ensure!(!commits.is_empty(), "`provenance.commits` is empty");
        ensure!(!files.is_empty() && files.iter().all(|file| !file.is_empty()), "`provenance.files` is empty");
        let odd = commits.iter().find(|commit| !is_hex(commit, 7..=40));
        ensure!(odd.is_none(), "the commit `{}` is not 7 to 40 lower-case hex digits", odd.map_or("", String::as_str));
        Ok(())
    }
}

pub(super) fn is_hex(text: &str, length: std::ops::RangeInclusive<usize>) -> bool {
    length.contains(&text.len()) && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// Other writers of the format compute the same id, so their notion of white space holds here.
fn stable_id(choice: &str, files: &[String], gap: &str) -> String {
    let is_space = |character: char| character.is_whitespace() || matches!(character, '\u{1c}'..='\u{1f}');
    let normal =
        |text: &str| text.to_lowercase().split(is_space).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let files: BTreeSet<&str> = files.iter().map(|it| it.trim_matches(is_space)).filter(|it| !it.is_empty()).collect();
    let identity = [normal(choice), Vec::from_iter(files).join(","), normal(gap)].join("\u{1f}");
    Sha256::digest(identity).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn ids_match_the_vectors_of_the_format() {
        let id = |choice, files: &[&str], gap| {
            super::stable_id(choice, &files.iter().map(|file| (*file).to_owned()).collect::<Vec<_>>(), gap)
        };
        assert_eq!(
            id("Retry uploads three times", &["src/upload.rs"], "The spec gives no retry count."),
            "a8a0a5be0477d3434a2c131a51fee6c2dd1f5556b4903039ab83de92b2787624"
        );
        let files = ["src/b.rs", " src/a.rs ", "src/b.rs", "", "README.md"];
        assert_eq!(
            id("  Cache\tKEYS   by\nPath ", &files, "No key  format\r\nwas given"),
            "3d92113672951e227c9771419d73f9f8149db120dda9cec036bee36586f9c078"
        );
        assert_eq!(
            id("Größe in KiB: ÉTÉ\u{a0}ΟΔΟΣ\u{1f}缓存", &["src/é.rs", "src/Z.rs"], "Unit İ unspecified"),
            "adc1b4b55ce729d2d023f161810d70038b8f69d657532c610ebb591755fe308f"
        );
    }
}
