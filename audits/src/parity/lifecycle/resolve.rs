//! `parity resolve`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use auditscan_engine::{code, paths};

use super::{Operator, read_screenshots, require_unverified};
use crate::parity::Receipt;
use crate::parity::case::{Case, RESOLUTION};
use crate::parity::files::document::{Document, inert, one_line};
use crate::parity::files::evidence;
use crate::parity::proof::{Cited, Gap, Proof};
use crate::parity::terms::{Id, Stage, Tier};
use crate::parity::tree::{RESOLVED, Tree};

/// What is left out is taken from a `resolution.md` that is there already.
pub struct Fix {
    pub summary: Option<String>,
    pub changed: Vec<String>,
    pub guided_by: Option<String>,
    pub test: Option<String>,
    pub screenshots: Vec<PathBuf>,
    pub checks_passed: bool,
}

impl Operator {
    pub fn resolve(&self, id: Id, fix: &Fix) -> Result<Receipt> {
        let _presence = self.announce("resolve", Some(id))?;
        let screenshots = read_screenshots(&fix.screenshots)?;
        let (_lock, tree) = self.take_turn(Some(id))?;
        let case = tree.case(id)?;
        require_fixable(&tree, case, id)?;
        let proof = self.proof(&tree, case);
        let mut cited = self.offered(&proof, fix);
        let (tier, doubts) = earned(&proof, &cited, !screenshots.is_empty(), id)?;
        require_statements(case, fix)?;

        for (name, content) in &screenshots {
            self.keep_evidence(&proof.refs(), name, content)?;
        }
        if !screenshots.is_empty() {
            cited.screenshots = screenshots.iter().map(|(name, _)| format!("refs/{name}")).collect();
        }
        tree.disk.save(&resolution(case, id, fix, &cited, tier))?;
        let folder = self.close(&tree, case, id, &[("status", Stage::Resolved.name()), ("confidence", tier.name())])?;
        let doubts: String = doubts.iter().map(|doubt| format!(". To review: {}", doubt.reason)).collect();
        self.receipt(id, &format!("Resolved finding {id} at {tier} in {folder}{doubts}"))
    }

    pub fn close_without_fix(&self, id: Id) -> Result<Receipt> {
        let _presence = self.announce("resolve", Some(id))?;
        let (_lock, tree) = self.take_turn(Some(id))?;
        let case = tree.case(id)?;
        ensure!(case.resolution.is_none(), "finding {id} has a {RESOLUTION}, so it was fixed");
        ensure!(
            case.out_of_scope_reason().is_some() || case.stage() == Stage::OutOfScope,
            "no investigation puts finding {id} out of scope; run `auditscan parity investigate {id} --out-of-scope REASON`"
        );
        let folder = self.close(&tree, case, id, &[("status", Stage::OutOfScope.name())])?;
        self.receipt(id, &format!("Closed finding {id} without a fix in {folder}"))
    }

    fn close(&self, tree: &Tree, case: &Case, id: Id, fields: &[(&str, &str)]) -> Result<String> {
        let stamps = [("resolved-at", self.today.as_str()), ("resolved-by", self.author.as_str())];
        self.set_fields(case, &[fields, &stamps].concat())?;
        let folder = paths::child(&tree.path(RESOLVED), case.name());
        if !case.is_moved {
            tree.disk.rename(&case.folder, &folder)?;
        }
        self.record(id, None, false)?;
        Ok(folder)
    }

    /// The latest diff, the given or earlier test, and the screenshots that are still there.
    fn offered(&self, proof: &Proof, fix: &Fix) -> Cited {
        let (found, mut earlier) = (proof.found(), proof.case.evidence.as_ref().map(Cited::by).unwrap_or_default());
        earlier.screenshots.retain(|path| proof.file(path).is_some());
        let test = match fix.test.as_deref().map(one_line) {
            Some(given) if crate::parity::terms::is_nothing(&given) => None,
            Some(given) => Some(self.as_in_project(proof.tree, &given).unwrap_or(given)),
            None => earlier.test,
        };
        Cited {
            diff: found.diff.or(earlier.diff.filter(|path| proof.file(path).is_some())),
            screenshots: if earlier.screenshots.is_empty() { found.screenshots } else { earlier.screenshots },
            test,
        }
    }

    /// A test named from the current folder, as it is named from the project's.
    fn as_in_project(&self, tree: &Tree, given: &str) -> Option<String> {
        let (file, name) = given.split_at(given.find("::").unwrap_or(given.len()));
        let file = std::fs::canonicalize(file).ok()?;
        let relative = file.strip_prefix(self.site.disk.root.join(tree.project())).ok()?;
        Some(relative.to_string_lossy().replace('\\', "/") + name)
    }
}

fn require_fixable(tree: &Tree, case: &Case, id: Id) -> Result<()> {
    require_unverified(tree, case)?;
    ensure!(case.is_investigated(), "finding {id} has no investigation; run `auditscan parity investigate {id}` first");
    if let Some(reason) = case.out_of_scope_reason() {
        bail!(
            "the investigation puts finding {id} out of scope ({}); close it with --out-of-scope, or write \
             `Not applicable` in that section",
            code(&reason.text)
        );
    }
    Ok(())
}

/// The tier that the evidence earns and the doubts about it, unless it is broken or too weak.
fn earned(proof: &Proof, cited: &Cited, has_screenshots: bool, id: Id) -> Result<(Tier, Vec<Gap>)> {
    if let Some(gap) = proof.test_gap(cited).filter(|gap| gap.is_certain() && cited.test.is_some()) {
        bail!("{}; mend it, or resolve with `--test none`", gap.reason);
    }
    if let Some(gap) = proof.diff_gap(cited).filter(Gap::shows_differences) {
        bail!("{}; finish the fix and run `auditscan parity compare {id}` again", gap.reason);
    }
    let tier = proof.achieved(cited).max(if has_screenshots { Tier::Screenshots } else { Tier::Words });
    let minimum = proof.tree.settings.minimum();
    if let Some(written) =
        proof.tree.settings.written_minimum.as_ref().filter(|written| Tier::within(&written.text).is_none())
    {
        bail!("CONFIDENCE_MIN in BOOTSTRAP.md is {}; write one of tier-0 to tier-3", code(&written.text));
    }
    if tier < minimum {
        let lacks: Vec<String> = proof.gaps(minimum, cited).into_iter().map(|gap| gap.reason).collect();
        let remedy = match minimum {
            Tier::Words | Tier::Screenshots => " or give --screenshots",
            Tier::Diff => "",
            Tier::Test => " and give --test",
        };
        bail!(
            "finding {id} reaches {tier}, below the CONFIDENCE_MIN of {minimum}: {}. Run `auditscan parity compare {id}`{remedy}",
            lacks.join("; ")
        );
    }
    Ok((tier, proof.gaps(tier, cited).into_iter().filter(|gap| !gap.is_certain()).collect()))
}

/// What only the person who made the fix can say.
fn require_statements(case: &Case, fix: &Fix) -> Result<()> {
    let has_summary = fix.summary.as_ref().is_some_and(|summary| !summary.trim().is_empty());
    ensure!(has_summary || case.resolution.is_some(), "say what was fixed with --summary");
    let recorded = case.evidence.as_ref().map(|block| block.checks()).unwrap_or_default();
    ensure!(
        fix.checks_passed || !recorded.is_empty() && recorded.iter().all(|(_, result)| result == "pass"),
        "run the project's static check and its tests, then state that both pass with --checks-passed"
    );
    Ok(())
}

fn resolution(case: &Case, id: Id, fix: &Fix, cited: &Cited, tier: Tier) -> Document {
    let summary = fix.summary.as_deref().map(inert);
    let changed = fix.changed.iter().map(|place| format!("- {}", inert(place))).collect::<Vec<_>>().join("\n");
    let sections = [
        ("Fix summary", summary),
        ("Modified files", Some(changed).filter(|list| !list.is_empty())),
        ("Reference that guided the fix", fix.guided_by.as_deref().map(inert)),
    ];
    let mut file = case.resolution.clone().unwrap_or_else(|| {
        let pointers = [("Characterization test", evidence::TEST), ("Check and test results", evidence::CHECKS)];
        let pointers = pointers.map(|(name, key)| (name, Some(format!("See `{key}` in the evidence below."))));
        let numbered = sections.iter().chain(&pointers).zip(1..).map(|((name, text), number)| {
            format!("\n## {number}. {name}\n\n{}\n", text.as_deref().unwrap_or("Not stated."))
        });
        let text = format!("# Resolution — {id} {}\n{}", inert(case.title()), numbered.collect::<String>());
        Document::new(&paths::child(&case.folder, RESOLUTION), text)
    });
    for (name, text) in sections.iter().filter_map(|(name, text)| Some((name, text.as_ref()?))) {
        if !file.text.replace("\r\n", "\n").contains(&format!("\n{text}\n")) {
            file.append_paragraph(&format!("## {name} (added)\n\n{text}"));
        }
    }
    // `none - REASON` is someone's own words.
    let excuse = case.evidence.as_ref().and_then(|block| Some(block.entry(evidence::TEST)?.text.clone()));
    let excuse = fix.test.as_deref().map(one_line).or(excuse).filter(|text| text.to_lowercase().starts_with("none"));
    let entries = [
        (evidence::CONFIDENCE, tier.name()),
        (evidence::DIFF, cited.diff.as_deref().unwrap_or("none")),
        (evidence::TEST, cited.test.as_deref().or(excuse.as_deref()).unwrap_or("none - not given")),
        (evidence::SCREENSHOTS, &format!("[{}]", cited.screenshots.join(", "))),
        (evidence::CHECKS, "{ check: pass, test: pass }"),
        (evidence::PR_URL, case.pr_url().unwrap_or("<filled by /audit-pr>")),
    ];
    for (key, value) in entries {
        evidence::set(&mut file, key, value);
    }
    file
}
