//! What the specs would be once a change is archived. Nothing is written.

use anyhow::{Result, bail, ensure};
use auditscan_engine::code;

use super::change_checks::Metadata;
use super::delta::Delta;
use super::outline::folded;
use super::validation::Level;
use super::{Folder, Requirement, Spec, spec_checks};

/// A delta that archiving would refuse.
pub(crate) struct Refusal {
    pub(crate) path: String,
    pub(crate) reason: String,
}

/// Applies every delta of the change that can be applied; the capability of one that cannot stays as it is.
pub(crate) fn apply_change(folder: &Folder, change: &str, specs: &mut Vec<Spec>) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    for (id, path) in folder.capabilities(&format!("{change}/specs")) {
        let position = specs.iter().position(|spec| spec.id == id);
        let outcome = folder.read(&path).and_then(|text| {
            let delta = Delta::parse(&path, &text);
            if let Some(issue) = delta.issues(&path).into_iter().find(|issue| issue.level == Level::Error) {
                bail!("{}", issue.message.trim_end_matches('.'));
            }
            let requirements = apply(&delta, position.map(|at| &specs[at]))?;
            let may_retire = position.is_some() && Metadata::of(folder, change).retires_capabilities;
            ensure!(
                !requirements.is_empty() || may_retire,
                "no requirement would be left, which needs `retire_capabilities: true`"
            );
            Ok((requirements, text))
        });
        match (outcome, position) {
            (Ok((requirements, _)), Some(at)) => specs[at].requirements = requirements,
            (Ok((requirements, text)), None) => specs.push(Spec { requirements, ..Spec::parse(&id, &path, &text) }),
            (Err(error), _) => refusals.push(Refusal { path, reason: format!("{error:#}") }),
        }
    }
    refusals
}

/// Renames come first, then removals, modifications and additions, whatever the order in the file.
pub(super) fn apply(delta: &Delta, base: Option<&Spec>) -> Result<Vec<Requirement>> {
    ensure!(!delta.is_empty(), "it holds no operation");
    match base {
        Some(base) => {
            ensure!(spec_checks::misplaced(base).is_empty(), "its base spec has misplaced or repeated headings")
        }
        None => ensure!(
            delta.modified.is_empty() && delta.renamed.is_empty(),
            "there is no base spec to modify or rename in"
        ),
    }
    let mut blocks = base.map(|base| base.requirements.clone()).unwrap_or_default();
    let find = |blocks: &[Requirement], name: &str| blocks.iter().position(|block| block.name == name);
    let refuse_near_miss = |blocks: &[Requirement], name: &str, except: &str| match blocks
        .iter()
        .find(|block| block.name != except && folded(&block.name) == folded(name))
    {
        Some(near) => bail!("{} differs from {} only in case or spacing", code(name), code(&near.name)),
        None => Ok(()),
    };
    for (from, to) in &delta.renamed {
        match (find(&blocks, from), find(&blocks, to)) {
            (Some(at), None) => {
                refuse_near_miss(&blocks, to, from)?;
                blocks[at].name = to.clone();
            }
            (None, Some(_)) => refuse_near_miss(&blocks, from, to)?,
            (None, None) => bail!("RENAMED names {}, which the base spec does not have", code(from)),
            (Some(_), Some(_)) => bail!("RENAMED would give a second requirement the name {}", code(to)),
        }
    }
    for name in &delta.removed {
        match find(&blocks, name) {
            Some(at) => drop(blocks.remove(at)),
            None => refuse_near_miss(&blocks, name, name)?,
        }
    }
    for block in &delta.modified {
        let Some(at) = find(&blocks, &block.name) else {
            bail!("MODIFIED names {}, which the base spec does not have", code(&block.name))
        };
        if let Some(lost) = blocks[at].scenarios_lost_in(block).first() {
            bail!("MODIFIED {} would lose the scenario {}", code(&block.name), code(lost));
        }
        blocks[at] = block.clone();
    }
    for block in &delta.added {
        match find(&blocks, &block.name) {
            Some(at) => ensure!(
                blocks[at].text() == block.text(),
                "ADDED {} exists already, with other content",
                code(&block.name)
            ),
            None => {
                refuse_near_miss(&blocks, &block.name, &block.name)?;
                blocks.push(block.clone());
            }
        }
    }
    Ok(blocks)
}
