//! One finding of the tree. It is called a case here, to keep it apart from the findings that `check` reports.

use std::collections::BTreeMap;

use auditscan_engine::{Place, paths};

use super::files::document::{Document, Written};
use super::files::evidence::{self, Evidence};
use super::files::front_matter::FrontMatter;
use super::files::investigation;
use super::terms::{Id, Severity, Stage, Tier, folded};

pub(super) const README: &str = "README.md";
pub(super) const INVESTIGATION: &str = "investigation.md";
pub(super) const RESOLUTION: &str = "resolution.md";
pub(super) const APPROVED: &str = "approved";

pub(super) struct Case {
    pub(super) folder: String,
    /// Whether the folder lies in `resolved/`.
    pub(super) is_moved: bool,
    pub(super) readme: Document,
    pub(super) fields: FrontMatter,
    pub(super) investigation: Option<Document>,
    pub(super) resolution: Option<Document>,
    pub(super) evidence: Option<Evidence>,
    /// The board calls it closed without a fix.
    pub(super) is_closed_on_board: bool,
}

impl Case {
    pub(super) fn name(&self) -> &str {
        paths::file_name(&self.folder)
    }

    pub(super) fn id(&self) -> Option<Id> {
        self.name().parse().ok().or_else(|| self.fields.get("id")?.parse().ok())
    }

    /// What people call it in a sentence or a command.
    pub(super) fn label(&self) -> String {
        self.id().map_or_else(|| auditscan_engine::code(self.name()), |id| id.to_string())
    }

    pub(super) fn slug(&self) -> &str {
        self.name().split_once('-').map_or("", |(_, slug)| slug)
    }

    pub(super) fn title(&self) -> &str {
        self.fields.get("title").unwrap_or(self.name())
    }

    pub(super) fn severity(&self) -> Option<Severity> {
        self.fields.get("severity")?.parse().ok()
    }

    pub(super) fn stated_stage(&self) -> Option<Stage> {
        self.fields.get("status")?.parse().ok()
    }

    pub(super) fn is_investigated(&self) -> bool {
        self.investigation.as_ref().is_some_and(|investigation| !investigation.text.trim().is_empty())
    }

    pub(super) fn out_of_scope_reason(&self) -> Option<Written> {
        investigation::out_of_scope(self.investigation.as_ref()?)
    }

    /// Other tools leave `status` behind, so the files count first.
    pub(super) fn stage(&self) -> Stage {
        let is_closed = || self.is_moved && (self.is_closed_on_board || self.out_of_scope_reason().is_some());
        match self.stated_stage() {
            _ if self.resolution.is_some() => Stage::Resolved,
            _ if is_closed() => Stage::OutOfScope,
            Some(stated) if stated != Stage::Open => stated,
            _ if self.investigation.is_some() => Stage::Investigated,
            _ => Stage::Open,
        }
    }

    /// The evidence block's tier, since resolving by other tools leaves the README's behind.
    pub(super) fn tier(&self) -> Option<Tier> {
        self.evidence.as_ref().and_then(Evidence::tier).or_else(|| self.fields.get("confidence")?.parse().ok())
    }

    /// A resolution whose evidence block gives no tier leaves only the README's, which may be stale.
    pub(super) fn has_lost_tier(&self) -> bool {
        self.resolution.is_some() && self.evidence.as_ref().and_then(Evidence::tier).is_none()
    }

    pub(super) fn pr_url(&self) -> Option<&str> {
        self.evidence.as_ref()?.get(evidence::PR_URL)
    }

    /// The first word of each environment's QA verdict.
    pub(super) fn verdicts(&self) -> BTreeMap<String, String> {
        let verdicts = self.fields.fields.iter().filter_map(|(key, value)| {
            let environment = folded(key.strip_prefix("qa-")?);
            Some((environment, folded(value.text.split_whitespace().next()?))).filter(|(name, _)| name != "status")
        });
        verdicts.collect()
    }

    pub(super) fn is_approved_on(&self, environment: &str) -> bool {
        self.verdicts().get(environment).is_some_and(|verdict| verdict == APPROVED)
    }

    /// A field's line, or else the README's first.
    pub(super) fn place(&self, key: &str) -> Place {
        self.fields.field(key).map_or_else(|| self.readme.first_line(), |field| self.readme.place(&field.range))
    }
}
