//! The verdict, and what it costs of the revision budget.

use std::collections::BTreeMap;
use std::path::Path;

use auditscan_engine::{paths, store};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::check::key_words;
use super::history::{History, is_bookkeeping};
use super::read::folder::{AUDIT, EVENTS, Folder, STATE};
use super::read::headings::FINDINGS;
use super::review::{Finding, Review, Verdict};
use crate::prose::Statement;

const MARK: &str = "<!-- auditscan-vapa/1 ";
/// A finding that outlives this many revisions goes to a person.
const REVISIONS: u64 = 2;

/// Digests of what an audit read.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Input {
    code: String,
    /// The test report and its captures.
    tests: String,
    pages: String,
}

impl Input {
    pub(super) fn of(root: &Path, folder: &Folder, history: &History) -> Self {
        fn digest<'b>(parts: impl Iterator<Item = &'b [u8]>) -> String {
            let mut hasher = Xxh3::new();
            parts.for_each(|part| [part, b"\0"].iter().for_each(|bytes| hasher.update(bytes)));
            format!("{:016x}", hasher.digest())
        }
        let tree = history.paths(&["ls-tree", "-z", &history.head]);
        let code = tree.iter().filter(|entry| entry.split_once('\t').is_none_or(|(_, path)| !is_bookkeeping(path)));
        let is_test = |name: &str| name.starts_with("evidence/") || name.eq_ignore_ascii_case("TEST_REPORT.md");
        let files = |wants_tests: bool| {
            let read = folder.files.iter().filter(|(name, _)| ![AUDIT, STATE, EVENTS].contains(&name.as_str()));
            digest(
                read.filter(|(name, _)| is_test(name) == wants_tests)
                    .flat_map(|(name, file)| [name.as_bytes(), &file.bytes]),
            )
        };
        let [edited, _] = history.uncommitted();
        let edited = edited.iter().filter(|path| !is_bookkeeping(path));
        let read = |path: &str| std::fs::read(store::inside(root, path).ok().filter(|file| file.is_file())?).ok();
        let edits: Vec<Vec<u8>> = edited.map(|path| read(path).unwrap_or_default()).collect();
        Self {
            code: digest(code.map(String::as_bytes).chain(edits.iter().map(Vec::as_slice))),
            tests: files(true),
            pages: files(false),
        }
    }
}

/// What the next audit must know of this one. The state's format has no room for it, so it ends the report.
#[derive(Serialize, Deserialize)]
pub(super) struct Memory {
    pub(super) verdict: Verdict,
    pub(super) commit: String,
    pub(super) input: Input,
    pub(super) revision_count: u64,
    /// For each blocking finding, by a digest of its id, the audits that have reported it.
    rounds: BTreeMap<String, u64>,
    /// The phase that the work was in, which recording the audit overwrites.
    pub(super) phase: Option<String>,
    /// The commit whose verdict went stale.
    pub(super) replaces: Option<String>,
    /// The findings that sent the work to a person, as keys of `rounds`.
    escalated: Vec<String>,
    had_old_captures: bool,
}

impl Memory {
    pub(super) fn read(folder: &Folder) -> Option<Self> {
        let line = folder.text(AUDIT)?.lines().rev().find_map(|line| line.strip_prefix(MARK))?;
        serde_json::from_str(line.trim_end().strip_suffix("-->")?).ok()
    }

    /// Whether the code has changed since the test evidence last did.
    pub(super) fn has_older_captures_than(&self, input: &Input) -> bool {
        self.input.tests == input.tests && (self.input.code != input.code || self.had_old_captures)
    }

    pub(super) fn comment(&self) -> String {
        format!("{MARK}{} -->", serde_json::json!(self))
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Round {
    /// The first audit, or the one after a revision.
    Full,
    /// Something changed after a verdict without the work having been sent back.
    Delta,
    Repeat,
}

fn key(finding: &Finding) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(finding.id().as_bytes()))
}

/// Whether a row of a report that someone else wrote is about this finding.
fn is_the_same(finding: &Finding, row: &str) -> bool {
    const SHARED_WORDS: usize = 3;
    let shared = key_words(&finding.message).intersection(&key_words(row)).count();
    Statement::new(row).names(paths::file_name(&finding.subject)) || shared >= SHARED_WORDS
}

/// The phase that counts: on unchanged input, the one that the last audit found.
pub(super) fn phase(folder: &Folder, earlier: Option<&Memory>, input: &Input) -> Option<String> {
    let phase = &folder.state.as_ref()?.phase;
    let found = earlier.filter(|earlier| phase == "audited" && earlier.input == *input).and_then(|it| it.phase.clone());
    found.or(Some(phase.clone()))
}

pub(super) fn settle(
    review: &mut Review,
    folder: &Folder,
    earlier: Option<&Memory>,
    input: Input,
    head: &str,
) -> (Memory, Round) {
    let state = folder.state.as_ref();
    let spent = state.map(|state| state.revision_count).or(earlier.map(|it| it.revision_count)).unwrap_or_default();
    let same = earlier.filter(|earlier| earlier.input == input && earlier.revision_count == spent);
    let is_audited = state.is_some_and(|state| state.phase == "audited");
    let round = match same {
        Some(_) => Round::Repeat,
        None if is_audited || folder.verdict().is_some_and(Verdict::is_ready) => Round::Delta,
        None => Round::Full,
    };
    let is_stale = earlier.is_some_and(|earlier| earlier.input.code != input.code);
    let is_new_attempt = round == Round::Full || is_stale;
    let foreign = folder.page(AUDIT);
    // Whoever lowers the count in the state grants a new budget.
    let counted = earlier.filter(|earlier| earlier.revision_count <= spent);
    let (mut rounds, mut escalated) = (BTreeMap::new(), Vec::new());
    for finding in review.findings.iter_mut().filter(|finding| finding.blocks()) {
        let key = key(finding);
        let before = match earlier {
            Some(_) => counted.and_then(|it| it.rounds.get(&key).copied()).unwrap_or_default(),
            // With no earlier findings to read, nothing shows that this one is new.
            None if !foreign.has(FINDINGS) => spent,
            None => u64::from(foreign.section(FINDINGS).any(|row| is_the_same(finding, &row.text))),
        };
        let was_escalated = counted.is_some_and(|earlier| earlier.escalated.contains(&key));
        if was_escalated || is_new_attempt && before > 0 && before.max(spent) >= REVISIONS {
            finding.for_a_person().message +=
                " The revision budget is spent and this is still open, so a person must decide.";
            escalated.push(key.clone());
        }
        rounds.insert(key, (before + u64::from(is_new_attempt)).max(1));
    }
    let mut blocking = review.findings.iter().filter(|finding| finding.blocks());
    let verdict = match state.and_then(|state| state.parent.as_ref()) {
        _ if blocking.clone().any(|finding| finding.needs_person) => Verdict::BlockedForHumanDecision,
        _ if blocking.next().is_some() => Verdict::NeedsRevision,
        Some(_) => Verdict::ReadyToIntegrate,
        None => Verdict::ReadyForPr,
    };
    let memory = Memory {
        verdict,
        commit: same.map_or(head, |same| &same.commit).to_owned(),
        revision_count: spent + u64::from(verdict == Verdict::NeedsRevision && round == Round::Full),
        phase: phase(folder, earlier, &input),
        replaces: same
            .map_or_else(|| earlier.filter(|_| is_stale).map(|it| it.commit.clone()), |it| it.replaces.clone()),
        had_old_captures: earlier.is_some_and(|earlier| earlier.has_older_captures_than(&input)),
        input,
        rounds,
        escalated,
    };
    (memory, round)
}
