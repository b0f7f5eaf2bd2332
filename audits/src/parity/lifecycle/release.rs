//! `parity pr`, `qa` and `verify`: from a fix that is claimed to one that is guaranteed.

use anyhow::{Context, Result, bail, ensure};
use auditscan_engine::{code, printable};
use serde_json::json;

use super::merge::{self, Merge};
use super::{Operator, init};
use crate::parity::Receipt;
use crate::parity::case::{APPROVED, Case};
use crate::parity::check::broken_claims;
use crate::parity::files::bootstrap::LOCAL;
use crate::parity::files::document::{Document, inert};
use crate::parity::files::evidence;
use crate::parity::terms::{Id, Progress, Tier, folded};
use crate::parity::tree::Tree;

const REJECTED: &str = "rejected";

pub struct QaVerdict {
    pub environment: String,
    pub is_approved: bool,
    pub note: Option<String>,
}

fn resolution_of(case: &Case, id: Id) -> Result<&Document> {
    let resolution = case.resolution.as_ref().filter(|_| case.is_moved);
    resolution.with_context(|| match case.stage().is_open() || case.resolution.is_some() {
        true => format!("finding {id} is not resolved; run `auditscan parity resolve {id}` first"),
        false => format!("finding {id} has no resolution, so there is no fix to release"),
    })
}

fn require_approval(case: &Case, id: Id, environment: &str) -> Result<()> {
    ensure!(
        case.is_approved_on(environment),
        "finding {id} has no QA approval on `{environment}`; record it with `auditscan parity qa {id} --env {environment} --approve`"
    );
    Ok(())
}

impl Operator {
    fn require_sound_evidence(&self, tree: &Tree, case: &Case) -> Result<()> {
        let broken = broken_claims(&self.proof(tree, case));
        ensure!(broken.is_empty(), "the evidence does not hold. {}", broken.join(" "));
        Ok(())
    }

    /// Prints the dossier, or with a URL records the pull request that someone opened with it.
    pub fn pull_request(&self, id: Id, url: Option<&str>) -> Result<Receipt> {
        if let Some(url) = url.filter(|url| !is_url(url)) {
            bail!("{} is no URL; give the pull request's whole address, starting with https://", code(url));
        }
        let _presence = self.announce("pr", Some(id))?;
        let (_lock, tree) = self.take_turn(Some(id))?;
        let case = tree.case(id)?;
        let mut resolution = resolution_of(case, id)?.clone();
        self.require_sound_evidence(&tree, case)?;
        require_approval(case, id, LOCAL)?;
        if let Some(url) = url {
            evidence::set(&mut resolution, evidence::PR_URL, url);
            tree.disk.save(&resolution)?;
        }
        let (dossier, url) = (dossier(case, id, url.or(case.pr_url())), url.or(case.pr_url()));
        let mut receipt = self.receipt(id, "Assembled the dossier")?;
        (receipt.json["dossier"], receipt.json["pr_url"]) = (json!(dossier), json!(url));
        receipt.json["branch"] = json!(merge::branch_of(case));
        Ok(Receipt { text: dossier, ..receipt })
    }

    pub fn qa(&self, id: Id, verdict: &QaVerdict) -> Result<Receipt> {
        let environment = init::environment(&verdict.environment)?;
        let _presence = self.announce("qa", Some(id))?;
        let (_lock, tree) = self.take_turn(Some(id))?;
        let (case, known) = (tree.case(id)?, &tree.settings.environments);
        resolution_of(case, id)?;
        let is_target = tree.settings.target().as_ref() == Some(&environment);
        ensure!(
            environment == LOCAL || is_target || known.is_empty() || known.contains(&environment),
            "`{environment}` is not a QA environment of this project; BOOTSTRAP.md lists {}",
            known.join(", ")
        );
        let outcome = if verdict.is_approved { APPROVED } else { REJECTED };
        let path = format!("{}/qa/log.md", case.folder);
        let mut log = tree.disk.read(&path)?.unwrap_or_else(|| Document::new(&path, format!("# QA log — {id}\n\n")));
        let note = verdict.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
        let entry = inert(&format!("{} {outcome} on {environment} by @{}{note}", self.today, self.author));
        log.insert_lines(log.text.len(), &format!("- {entry}"));
        tree.disk.save(&log)?;
        let key = format!("qa-{environment}");
        let mut fields = vec![(key.as_str(), outcome)];
        if is_target && !verdict.is_approved && case.fields.get("verified-at").is_some() {
            fields.extend([("verified-at", ""), ("merged", "")]);
        }
        self.set_fields(case, &fields)?;
        let ending = match merge::pull_request_number(case).filter(|_| is_target && verdict.is_approved) {
            Some(number) => format!("QA approved {} — ready to merge PR #{number}", self.today),
            None => format!("QA {outcome} {} on {environment}", self.today),
        };
        let stays_verified = verdict.is_approved && case.fields.get("verified-at").is_some();
        self.record(id, Some(ending).filter(|_| !stays_verified), false)?;
        self.receipt(id, &format!("Recorded that QA {outcome} finding {id} on {environment}"))
    }

    pub fn verify(&self, id: Id, merge: &Merge) -> Result<Receipt> {
        let _presence = self.announce("verify", Some(id))?;
        let (_lock, tree) = self.take_turn(Some(id))?;
        let case = tree.case(id)?;
        resolution_of(case, id)?;
        ensure!(!tree.is_superseded(id), "a later finding has taken over the row of finding {id}; verify that one");
        let target = tree.settings.target();
        let target =
            target.context("BOOTSTRAP.md names no QA environment; fill in `**QA environments (ordered)**:`")?;
        require_approval(case, id, &target)?;
        self.require_sound_evidence(&tree, case)?;
        let witness = merge.witness(self.site.git(), case)?;
        self.set_fields(case, &[("verified-at", &self.today), ("merged", &witness)])?;
        self.record(id, None, true)?;
        let coverage = self.site.read().coverage;
        let figures = format!("{}/{} behaviors are verified", coverage.count(Progress::Verified), coverage.rows.len());
        self.receipt(id, &format!("Verified finding {id} (merge: {witness}); {figures}"))
    }
}

fn is_url(text: &str) -> bool {
    let rest = text.strip_prefix("https://").or(text.strip_prefix("http://")).unwrap_or_default();
    !rest.is_empty() && !rest.contains(|c: char| c.is_whitespace() || c.is_control() || "\"'`<>".contains(c))
}

/// A pull request's description.
fn dossier(case: &Case, id: Id, url: Option<&str>) -> String {
    let cited = |key| case.evidence.as_ref().and_then(|block| block.get(key)).unwrap_or("none").to_owned();
    let field = |key| case.fields.get(key).unwrap_or("unknown").to_owned();
    let verdicts: Vec<_> = case.verdicts().iter().map(|(name, verdict)| format!("{verdict} on {name}")).collect();
    let facts = [
        ("Finding", case.folder.clone()),
        ("Area", field("area")),
        ("Severity", field("severity")),
        ("Evidence tier", case.tier().unwrap_or(Tier::Words).to_string()),
        ("Parity diff", cited(evidence::DIFF)),
        ("Characterization test", cited(evidence::TEST)),
        ("Screenshots", cited(evidence::SCREENSHOTS)),
        ("Checks", cited(evidence::CHECKS)),
        ("QA", verdicts.join(", ")),
        ("Pull request", url.unwrap_or("not recorded yet").to_owned()),
    ];
    let mut text = format!("# Parity {id}: {}\n\n", inert(case.title()));
    text.extend(facts.iter().map(|(name, value)| format!("- **{name}**: {}\n", inert(value))));
    let story = case.fields.body.as_ref().map_or(0, |body| body.end);
    let parts = [
        ("Finding", Some(&case.readme), story),
        ("Investigation", case.investigation.as_ref(), 0),
        ("Resolution", case.resolution.as_ref(), 0),
    ];
    for (name, file, start) in parts {
        let quoted = file.map(|file| quotation(file, start)).unwrap_or_default();
        text.extend((!quoted.is_empty()).then(|| format!("\n## {name}\n\n{quoted}")));
    }
    text
}

/// What people wrote, as a block quote, without the title, the evidence block and sections that were never filled.
fn quotation(file: &Document, start: usize) -> String {
    let is_idle = |text: &str| {
        folded(text).is_empty()
            || ["<pending", "Not stated.", "See `", "Screenshots, captures"]
                .iter()
                .any(|idle| text.trim().starts_with(idle))
    };
    let block = evidence::Evidence::read(file).map(|block| block.opening.start);
    let left_out = file.sections().into_iter().map(|section| {
        let is_empty = file.lines(section.body.clone()).all(|line| is_idle(line.text));
        let holds_block =
            block.is_some_and(|at| section.body.contains(&at)) && folded(&section.title.text).contains("evidence");
        let end = if section.level > 1 && (is_empty || holds_block) { section.body.end } else { 0 };
        section.title.range.start..if section.level == 1 { section.body.start } else { end }
    });
    let left_out: Vec<_> = left_out.collect();
    let kept = file.lines(start..file.text.len()).skip(usize::from(start > 0));
    let kept = kept.filter(|line| !left_out.iter().any(|range| range.start < line.next && line.start < range.end));
    let text = kept.map(|line| printable(&line.text.replace('\t', "    "))).collect::<Vec<_>>().join("\n");
    text.trim().lines().map(|line| format!("> {line}").trim_end().to_owned() + "\n").collect()
}
