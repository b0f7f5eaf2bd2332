//! What one finding claims, against its evidence.

use auditscan_engine::{Note, Place, Status, code};

use super::Faults;
use super::catalogue::{EVIDENCE, INVESTIGATION, MINIMUM, QA, TIER};
use crate::parity::case::{self, Case};
use crate::parity::files::bootstrap::LOCAL;
use crate::parity::files::document::Document;
use crate::parity::files::evidence::{self, Evidence};
use crate::parity::proof::{Cited, Gap, Proof};
use crate::parity::terms::{Stage, Tier};

pub(super) fn check(proof: &Proof, faults: &mut Faults) {
    let case = proof.case;
    investigation(proof, faults);
    match (&case.resolution, &case.evidence) {
        (Some(resolution), Some(block)) => Resolution { proof, resolution, block }.check(faults),
        (Some(resolution), None) => {
            let message = format!("The resolution of finding {} has no `evidence:` block.", case.label());
            faults.violation(&EVIDENCE, resolution.first_line(), "missing", message);
        }
        (None, _) if case.stage().is_open() => open_tier(proof, faults),
        (None, _) => {}
    }
}

fn investigation(proof: &Proof, faults: &mut Faults) {
    let (case, id) = (proof.case, proof.case.label());
    let is_unreadable = proof
        .tree
        .unreadable
        .iter()
        .any(|(path, _)| path.ends_with(&format!("{}/{}", case.name(), case::INVESTIGATION)));
    if case.stage() != Stage::Open && !case.is_investigated() && !is_unreadable {
        let place = case.resolution.as_ref().map_or_else(|| case.place("status"), Document::first_line);
        let status = if case.stage() == Stage::Resolved { Status::Violation } else { Status::NeedsReview };
        let message =
            format!("Finding {id} is {}, but its `{}` is missing or empty.", case.stage(), case::INVESTIGATION);
        faults.add(&INVESTIGATION, status, place, "missing", message);
    }
    if let (Some(reason), Some(file), Some(_)) = (case.out_of_scope_reason(), &case.investigation, &case.resolution) {
        let message = format!("Finding {id} was fixed, though its investigation puts it out of scope.");
        faults.add(&INVESTIGATION, Status::NeedsReview, file.place(&reason.range), "out of scope", message).fix =
            Some("Write `Not applicable` there, or close the finding without a fix.".to_owned());
    }
}

/// An open finding's tier closes nothing yet, and its diff is expected to show the divergence.
fn open_tier(proof: &Proof, faults: &mut Faults) {
    let (case, found) = (proof.case, proof.found());
    let Some(claim) = case.tier().filter(|&claim| found.diff.is_none() || claim == Tier::Test) else { return };
    for gap in proof.gaps(claim, &found).into_iter().take(1) {
        let status = if claim > Tier::Screenshots && found.diff.is_none() { gap.status } else { Status::NeedsReview };
        unsupported(case, claim, Gap { status, ..gap }, case.place("confidence"), faults);
    }
}

fn unsupported(case: &Case, claim: Tier, gap: Gap, place: Place, faults: &mut Faults) {
    let message = format!("Finding {} claims {claim}, but {}.", case.label(), gap.reason);
    let note = gap.place.map(|place| Note { place, text: "seen here".to_owned() });
    faults.add(&TIER, gap.status, place, gap.key, message).notes.extend(note);
}

struct Resolution<'r> {
    proof: &'r Proof<'r>,
    resolution: &'r Document,
    block: &'r Evidence,
}

impl Resolution<'_> {
    fn place(&self, key: &str) -> Place {
        self.resolution.place(self.block.range(key))
    }

    fn check(&self, faults: &mut Faults) {
        let (case, cited) = (self.proof.case, Cited::by(self.block));
        let (id, minimum) = (case.label(), self.proof.tree.settings.minimum());
        let Some(claim) = self.block.tier() else {
            let message = format!("The evidence of finding {id} gives no `confidence` from tier-0 to tier-3.");
            faults.violation(&EVIDENCE, self.place(evidence::CONFIDENCE), evidence::CONFIDENCE, message);
            return;
        };
        if claim < minimum {
            let message = format!("Finding {id} is resolved at {claim}, below the CONFIDENCE_MIN of {minimum}.");
            faults.violation(&MINIMUM, self.place(evidence::CONFIDENCE), "below", message);
        }
        let gaps = self.proof.gaps(claim, &cited);
        self.citations(&cited, &gaps, faults);
        for gap in gaps {
            let key = if self.block.entry(gap.key).is_some() { gap.key } else { evidence::CONFIDENCE };
            unsupported(case, claim, gap, self.place(key), faults);
        }
        self.latest_diff(claim, &cited, faults);
        self.checks(claim, faults);
        self.pull_request(faults);
    }

    /// A file that is named must exist even where the tier does not rest on it.
    fn citations(&self, cited: &Cited, gaps: &[Gap], faults: &mut Faults) {
        let artifacts = cited.screenshots.iter().map(|path| (evidence::SCREENSHOTS, path));
        let artifacts = artifacts.chain(cited.diff.iter().map(|path| (evidence::DIFF, path)));
        let lost_test = cited.test.iter().filter(|test| self.proof.test_file(test).is_none());
        let lost = artifacts.filter(|(_, path)| self.proof.file(path).is_none());
        for (key, path) in lost.chain(lost_test.map(|test| (evidence::TEST, test))) {
            if gaps.iter().all(|gap| gap.key != key) {
                let message = format!(
                    "The evidence of finding {} names {}, which does not exist.",
                    self.proof.case.label(),
                    code(path)
                );
                faults.violation(&EVIDENCE, self.place(key), path, message);
            }
        }
    }

    fn latest_diff(&self, claim: Tier, cited: &Cited, faults: &mut Faults) {
        let latest = self.proof.found();
        let file = |cited: &Cited| self.proof.file(cited.diff.as_deref()?);
        let is_judged = claim >= Tier::Diff && (cited.diff.is_none() || file(cited) == file(&latest));
        let gap = self.proof.diff_gap(&latest).filter(|gap| !is_judged && gap.shows_differences());
        if let Some(gap) = gap.filter(|_| claim >= Tier::Diff || cited.diff.is_some()) {
            let gap = Gap { status: Status::NeedsReview, key: "latest diff", ..gap };
            unsupported(self.proof.case, claim, gap, self.place(evidence::DIFF), faults);
        }
    }

    fn checks(&self, claim: Tier, faults: &mut Faults) {
        let (id, results) = (self.proof.case.label(), self.block.checks());
        for (name, result) in results.iter().filter(|(_, result)| !matches!(result.as_str(), "pass" | "passed")) {
            let message = format!("Finding {id} is resolved, but its {} is {}, not `pass`.", code(name), code(result));
            faults.violation(&EVIDENCE, self.place(evidence::CHECKS), name, message);
        }
        if claim == Tier::Test && results.iter().all(|(name, _)| name == "check") {
            let message = format!("Finding {id} claims {claim}, but `checks` does not say that the tests pass.");
            faults.add(&EVIDENCE, Status::NeedsReview, self.place(evidence::CHECKS), evidence::CHECKS, message);
        }
    }

    fn pull_request(&self, faults: &mut Faults) {
        let (case, place) = (self.proof.case, self.place(evidence::PR_URL));
        let Some(url) = case.pr_url() else { return };
        if !url.contains("://") {
            let message = format!("The `pr_url` of finding {} is {}, which is no URL.", case.label(), code(url));
            faults.add(&EVIDENCE, Status::NeedsReview, place, evidence::PR_URL, message);
        } else if !case.is_approved_on(LOCAL) {
            let message = format!("Finding {} has a pull request but no `qa-{LOCAL}: approved`.", case.label());
            faults.add(&QA, Status::NeedsReview, place, LOCAL, message).fix =
                Some(format!("Record it with `auditscan parity qa {} --env {LOCAL} --approve`.", case.label()));
        }
    }
}
