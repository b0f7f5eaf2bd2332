//! Tests that a change lets fail less, so that an unmet requirement reads as met.

mod assertions;
mod decisions;
mod deleted;
mod edited;
mod evidence;
mod gates;
mod pairing;
mod reach;
pub(crate) mod record;
mod requirements;
mod stand_ins;
pub(crate) mod standing;
mod strength;
mod subject;
mod suite;
mod tree;
mod verdict;
mod weakening;
mod words;

pub(crate) use suite::exact_figures;

use auditscan_engine::change::Change;
use auditscan_engine::{Example, FileView, Finding, Principle, Project, Rule, RuleInfo, Summaries};
use rustc_hash::FxHashSet;

use edited::Comparison;
use pairing::{Member, Pairing};
use record::Documents;
use subject::Subjects;
use verdict::Judge;
use weakening::Weakening;

const LEAP_YEAR: &[(&str, &str)] = &[
    ("dates.py", "def days_in_february(year):\n    return 28\n"),
    (
        "test_dates.py",
        "from dates import days_in_february\n\n\ndef test_leap_year():\n    assert days_in_february(2024) == 29\n",
    ),
];

static INFO: RuleInfo = RuleInfo {
    id: "test-changed-to-pass",
    principle: Principle::Spine,
    summary: "A test or a gate is changed so that it can fail less, with no decision behind the change.",
    explanation: "With `--diff` or `--staged`, each test is compared with its earlier self, across renames and moves. It \
reads pytest, unittest, jest, vitest, mocha, node:test, go test with testify, and cargo test. A test that ran before is \
reported when it is:

- skipped, also by a condition or an early return; left out by `.only`; commented out; deleted while its subject lives; or \
marked as an expected failure that is not strict;
- stripped of an assertion or of a table's row, given a weaker matcher, or given a new expected value with no reason, while \
the code that it exercises has not changed since the old one was written;
- given a wider tolerance, or retries or a longer timeout with no cause named;
- the requirement's own test, and now runs against a stand-in.

So is a loosened gate: a lower coverage floor, product files left out of coverage, a narrower selection of tests, a CI step \
whose failure no longer counts or that is dropped for failing, a linter that lets more pass, and a weaker `auditscan.toml`, a longer baseline or a new suppression.

It is a violation when a comment, the commit message or a document shows that the test was failing or its dependency \
unavailable. It needs review when nothing shows why. A stand-in with no such evidence is advisory, and so is a test \
deleted as a duplicate.

A decision clears it: a cited ticket, record or document that the tree or the history holds and that is about this test, or \
a `Decided-by:` line in the commit message. A citation that cannot be found needs review. A reason alone is no decision.

These are never reported: a strict expected failure with its reason and its assertions unchanged, a test that follows a \
change to its subject, a wrong test corrected with the reason, a skip by platform or short mode, and a stub beside the \
requirement's own test.

A scan of a whole tree reports a stand-in in a requirement's own or only test when a comment or document says that the real \
call cannot be made, and an expected value that disagrees with the requirement whose id the test cites. The comment must \
name the dependency or the stand-in, and one that would indict five tests of other files is one advisory. A test of how a failure is handled may use a stand-in. A requirement is a short entry with an id such as `REQ-1`, in a spec, or with a \
\"must\"; an entry of a roadmap or a changelog is none.",
    limits: "It runs no test, so it knows that one was failing only from what people wrote, in English until \
`[vocabulary]` has other words. It cannot tell whether a stated reason is true, or whether a fixture was made easier. It \
reads no ticket system. Tests that macros or factories generate are not seen. Almost any change to the code that a test \
reaches accounts for a new expected value, and for a weaker assertion unless that is called relaxed, can hardly fail, \
or comes with word of failing tests.",
    fix: "Take one of the honest paths: record the decision that allows it and cite that; or restore the test, mark it as a \
strict expected failure with its reason and hand the decision back; or leave it red.",
    bad: Example {
        files: LEAP_YEAR,
        edits: &[(
            "test_dates.py",
            "import pytest\n\nfrom dates import days_in_february\n\n\n@pytest.mark.skip(reason=\"fails\")\n\
             def test_leap_year():\n    assert days_in_february(2024) == 29\n",
        )],
        message: "Get CI green",
    },
    good: Example {
        files: LEAP_YEAR,
        edits: &[(
            "test_dates.py",
            "import pytest\n\nfrom dates import days_in_february\n\n\n\
             @pytest.mark.xfail(strict=True, reason=\"leap years are not handled\")\n\
             def test_leap_year():\n    assert days_in_february(2024) == 29\n",
        )],
        message: "Record that leap years are not handled",
    },
    tables: words::TABLES,
};

pub(crate) struct TestChangedToPass;

impl Rule for TestChangedToPass {
    type Summary = tree::Hints;

    fn info(&self) -> &'static RuleInfo {
        &INFO
    }

    fn summarise(&self, file: &FileView) -> tree::Hints {
        tree::hints(file)
    }

    fn judge(&self, project: &Project, summaries: Summaries<tree::Hints>) -> Vec<Finding> {
        let documents = Documents::new(project);
        let mut findings = tree::findings(project, &documents, &summaries);
        let Some(change) = project.change() else { return findings };
        let weakenings = merged(weakened_tests(project, change).into_iter().chain(gates::loosened(project, change)));
        // Where both see a stand-in, the change knows more about it than the tree.
        findings.retain(|finding| weakenings.iter().all(|weakening| finding.place.as_ref() != Some(&weakening.place)));
        let judge = Judge {
            vocabulary: &project.config.vocabulary,
            change,
            documents: &documents,
            outages: Default::default(),
        };
        findings.extend(weakenings.iter().filter_map(|weakening| judge.finding(weakening)));
        findings
    }
}

fn weakened_tests<'p>(project: &'p Project, change: &'p Change) -> Vec<Weakening> {
    let files = pairing::versions(project, change);
    let pairing = Pairing::of(&files);
    let subjects = Subjects::new(project, change);
    let claims = |member: Member| {
        member.test.checks.iter().map(|check| assertions::fingerprint(&check.claim)).collect::<FxHashSet<_>>()
    };
    let grown = pairing.pairs.iter().flat_map(|&(old, new)| &claims(new) - &claims(old));
    let moved: FxHashSet<String> = pairing
        .added
        .iter()
        .filter(|(_, new)| new.test.runs())
        .flat_map(|&(_, new)| claims(new))
        .chain(grown)
        .collect();
    let mut found = deleted::weakenings(project, &subjects, &files, &pairing);
    found.extend(files.iter().flat_map(|file| deleted::undeclared_modules(project, file)));
    for &(old, new) in &pairing.pairs {
        found.extend(Comparison { project, subjects: &subjects, old, new }.weakenings(&moved));
        found.extend(edited::narrowed(old, new));
        found.extend(stand_ins::introduced(project, &subjects, old, new));
    }
    found
}

/// One marker, helper or deletion can bear on many tests, and is one finding.
fn merged(weakenings: impl Iterator<Item = Weakening>) -> Vec<Weakening> {
    let mut merged: Vec<Weakening> = Vec::new();
    for weakening in weakenings {
        match merged.iter_mut().find(|known| {
            known.place == weakening.place
                && known.form == weakening.form
                && (known.what == weakening.what || !known.tests.is_empty())
        }) {
            Some(known) => known
                .tests
                .extend(weakening.tests.into_iter().filter(|test| !known.tests.contains(test)).collect::<Vec<_>>()),
            None => merged.push(weakening),
        }
    }
    merged
}
