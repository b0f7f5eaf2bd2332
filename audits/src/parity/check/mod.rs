//! `parity check`: everything that the tree claims and its files do not bear out.

mod agreement;
mod catalogue;
mod claims;
mod fields;
mod layout;

use std::collections::BTreeMap;

use anyhow::Result;
use auditscan_engine::report::Report;
use auditscan_engine::{Finding, Place, Progress, RuleInfo, Status, audit, store};

use super::proof::Proof;
use super::tree::Site;

#[derive(Default)]
struct Faults(Vec<(&'static RuleInfo, Finding)>);

impl Faults {
    /// `key` tells the fault from the check's others in the same file.
    fn add(
        &mut self,
        check: &'static RuleInfo,
        status: Status,
        place: Place,
        key: &str,
        message: String,
    ) -> &mut Finding {
        &mut self.0.push_mut((check, Finding::new(status, place, key, message))).1
    }

    fn violation(&mut self, check: &'static RuleInfo, place: Place, key: &str, message: String) -> &mut Finding {
        self.add(check, Status::Violation, place, key, message)
    }
}

pub fn check(site: &Site, progress: &dyn Progress) -> Result<Report> {
    let (tree, mut faults) = (site.read(), Faults::default());
    layout::check(&tree, store::now()?, &mut faults);
    fields::check(&tree, &mut faults);
    for case in &tree.cases {
        claims::check(&Proof { tree: &tree, case, config: &site.workspace.config }, &mut faults);
    }
    let elsewhere: Vec<_> = site.worktrees().into_iter().map(|(_, tree)| tree).collect();
    agreement::check(&tree, &elsewhere, &mut faults);

    let mut texts: BTreeMap<_, _> = tree.documents().map(|file| (file.path.clone(), file.text.clone())).collect();
    for (_, fault) in &faults.0 {
        for place in fault.place.iter().chain(fault.notes.iter().map(|note| &note.place)) {
            if let (false, Ok(Some(file))) = (texts.contains_key(&place.path), tree.disk.read(&place.path)) {
                texts.insert(file.path, file.text);
            }
        }
    }
    let read = tree.documents().map(|file| (file.path.clone(), None));
    let unread = tree.unreadable.iter().map(|(path, reason)| (path.clone(), Some(reason.clone())));
    let project = audit::project_of(&site.workspace, texts, progress);
    Ok(audit::report(&site.workspace, &project, &catalogue::ALL, faults.0).covering(read.chain(unread)))
}

/// What `check` would hold against a finding's evidence, for the gates that rest on it.
pub(super) fn broken_claims(proof: &Proof) -> Vec<String> {
    let mut faults = Faults::default();
    claims::check(proof, &mut faults);
    let certain = faults.0.into_iter().filter(|(_, fault)| fault.status == Status::Violation);
    certain.map(|(_, fault)| fault.message).collect()
}
