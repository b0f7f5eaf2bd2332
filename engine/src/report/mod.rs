//! The result of a scan, and its renderings.

mod ci;
mod html;
mod json;
mod layering;
mod line_hash;
mod locate;
mod sarif;
mod text;
mod v4;
pub mod v4_check;

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashSet;

pub(crate) use locate::Locator;
pub use locate::{Location, Region, Reported};
pub use sarif::SarifOptions;

use crate::baseline;
use crate::config::Quality;
use crate::coverage::{self, Coverage};
use crate::git::Git;
use crate::graph::{self, Unresolved};
use crate::outputs::Answer;
use crate::scan::Request;
use crate::source::Skipped;
use crate::{Project, RuleInfo, Status, Workspace, code, paths, resolve};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    Sarif,
    V4,
    Github,
    Gitlab,
    Html,
}

/// What the rules found, before scope and baseline are applied.
#[derive(Default)]
pub(crate) struct Draft {
    pub(crate) findings: Vec<Reported>,
    pub(crate) suppressed: Vec<Reported>,
    pub(crate) texts: BTreeMap<String, String>,
    pub(crate) faults: Vec<String>,
    pub(crate) ran: Vec<&'static RuleInfo>,
    pub(crate) not_run: Vec<&'static RuleInfo>,
    pub(crate) commit: Option<String>,
}

struct OutputRow {
    path: String,
    function: String,
    line: u32,
    answers: [Answer; 6],
}

pub struct Report {
    pub findings: Vec<Reported>,
    /// auditscan's own failures. With any, the run is incomplete.
    pub faults: Vec<String>,
    /// Baseline entries that no finding matches any more.
    pub gone: Vec<baseline::Entry>,
    /// `None` for an audit beside the scan.
    layering: Option<layering::Layering>,
    outputs: Vec<OutputRow>,
    files: Vec<(String, Coverage)>,
    skipped: Vec<Skipped>,
    unresolved: Vec<Unresolved>,
    /// What limits this run's findings.
    notices: Vec<String>,
    suppressed: usize,
    baselined: usize,
    ran: Vec<&'static RuleInfo>,
    not_run: Vec<&'static RuleInfo>,
    /// The text of each file that a finding points into.
    texts: BTreeMap<String, String>,
    scope: String,
    commit: Option<String>,
    git: Option<Git>,
    root: std::path::PathBuf,
    /// A file that exists, for formats that need a place for every finding.
    anchor: Option<(String, Region)>,
}

impl Report {
    pub(crate) fn new(workspace: &Workspace, project: &Project, request: &Request, draft: Draft) -> Self {
        let Draft { mut findings, suppressed, mut texts, mut faults, ran, not_run, commit } = draft;
        let change = project.change();
        let touched: Option<FxHashSet<&str>> =
            change.map(|change| change.files.iter().map(|file| file.path()).collect());
        let is_audited =
            |path: &str| workspace.in_scope(path) && touched.as_ref().is_none_or(|touched| touched.contains(path));
        let in_scope = |finding: &Reported| finding.path().is_none_or(|path| workspace.in_scope(path));
        findings.retain(in_scope);

        let (mut gone, found) = (Vec::new(), findings.len());
        if let Some(baseline) = &request.baseline {
            let current: FxHashSet<&str> = findings.iter().map(|finding| finding.fingerprint.as_str()).collect();
            let was_checked = |entry: &&baseline::Entry| {
                change.is_none()
                    && ran.iter().any(|rule| rule.id == entry.rule)
                    && entry.path.as_deref().is_none_or(is_audited)
            };
            gone.extend(
                baseline
                    .entries
                    .iter()
                    .filter(was_checked)
                    .filter(|entry| !current.contains(&*entry.fingerprint))
                    .cloned(),
            );
            let accepted: FxHashSet<&str> = baseline.entries.iter().map(|entry| entry.fingerprint.as_str()).collect();
            findings.retain(|finding| !accepted.contains(finding.fingerprint.as_str()));
        }

        let audited = || project.files().iter().filter(|file| is_audited(&file.path));
        let deleted = change
            .into_iter()
            .flat_map(|change| change.before.files())
            .filter(|file| project.file_at(&file.path).is_none());
        let mut files: Vec<_> = audited().chain(deleted.filter(|file| is_audited(&file.path))).collect();
        files.sort_by_key(|file| &file.path);
        faults.extend(coverage::faults(files.iter().map(|file| (&file.path, &file.loaded.coverage))));
        let rows = project.outputs().iter().filter(|output| is_audited(&project.file(output.file).path));
        let surviving = change.into_iter().flat_map(|change| &change.files).filter_map(|file| file.after.as_deref());
        let candidates = surviving
            .chain(project.config_path.as_deref())
            .chain(audited().map(|file| &*file.path))
            .chain(project.paths());
        let anchor = candidates.filter_map(|path| Some((path.to_owned(), project.text(path)?))).next();
        texts.extend(anchor.clone());
        let skipped = project
            .source
            .listing()
            .skipped
            .iter()
            .filter(|skipped| change.is_none() && workspace.in_scope(&skipped.path));
        Self {
            baselined: found - findings.len(),
            suppressed: suppressed.iter().filter(|finding| in_scope(finding)).count(),
            layering: Some(layering::Layering::of(project)),
            outputs: rows
                .map(|output| OutputRow {
                    path: project.file(output.file).path.clone(),
                    function: output.function.clone(),
                    line: output.line,
                    answers: Quality::ALL.map(|quality| output.answer(quality)),
                })
                .collect(),
            files: files.iter().map(|file| (file.path.clone(), file.loaded.coverage.clone())).collect(),
            skipped: skipped.cloned().collect(),
            unresolved: graph::unresolved(audited().filter(|file| file.is_production())),
            notices: notices(project),
            scope: request.range.as_ref().map_or_else(|| workspace.describe_scope(), ToString::to_string),
            git: workspace.git.clone(),
            root: workspace.root.clone(),
            anchor: anchor.map(|(path, text)| (path.clone(), first_written_line(project, &path, &text))),
            findings,
            faults,
            gone,
            ran,
            not_run,
            texts,
            commit,
        }
    }

    /// The omission table, and the notices about layers and imports, belong to the scan alone.
    pub(crate) fn without_scan_details(self) -> Self {
        Self { layering: None, outputs: Vec::new(), unresolved: Vec::new(), notices: Vec::new(), ..self }
    }

    /// Makes the coverage map list an audit's own files, each with the reason if it could not be read.
    pub fn covering(mut self, files: impl Iterator<Item = (String, Option<String>)>) -> Self {
        self.files = files.map(|(path, reason)| (path, reason.map_or(Coverage::Read, Coverage::NotRead))).collect();
        self.files.sort_by(|a, b| a.0.cmp(&b.0));
        self
    }

    pub fn render(&self, format: Format, sarif: &SarifOptions) -> Result<String> {
        match format {
            Format::Text => text::render(self),
            Format::Json => json::render(self),
            Format::Sarif => sarif::render(self, sarif),
            Format::V4 => v4::render(self),
            Format::Github => Ok(ci::github(self)),
            Format::Gitlab => ci::gitlab(self),
            Format::Html => Ok(html::render(self)),
        }
    }

    /// Whether every source file in scope went unread, so that the absence of findings says nothing.
    pub fn read_nothing(&self) -> bool {
        self.files_that_are("not-read") == self.files.len() && self.needless_files() == 0
    }

    /// For a file in a language that auditscan reads.
    pub fn why_not_read(&self, path: &str) -> Option<&str> {
        let (_, coverage) = self.files.iter().find(|(known, _)| known == path)?;
        coverage.reason().filter(|&reason| matches!(coverage, Coverage::NotRead(_)) && reason != coverage::UNSUPPORTED)
    }

    pub fn count(&self, status: Status) -> usize {
        self.findings.iter().filter(|finding| finding.status == status).count()
    }

    pub fn files_that_are(&self, status: &str) -> usize {
        self.files.iter().filter(|(_, coverage)| coverage.status() == status).count()
    }

    fn needless_files(&self) -> usize {
        self.files.iter().filter(|(_, coverage)| coverage.is_needless()).count()
    }

    /// The files that were not read whole, but for those that one remark covers.
    fn shortfalls(&self) -> impl Iterator<Item = &(String, Coverage)> {
        self.files.iter().filter(|(_, coverage)| *coverage != Coverage::Read && !coverage.is_needless())
    }

    fn summary_line(&self) -> String {
        let (findings, violations) =
            (counted(self.findings.len(), "finding"), counted(self.count(Status::Violation), "violation"));
        format!(
            "{findings}: {violations}, {} needs-review, {} advisory",
            self.count(Status::NeedsReview),
            self.count(Status::Advisory)
        )
    }

    /// Partial files count as covered, but only a run that read every file whole is at 100%.
    fn coverage_line(&self) -> String {
        let (read, partial, total) = (self.files_that_are("read"), self.files_that_are("partial"), self.files.len());
        let percent = if read == total { 100 } else { (((read + partial) * 100 + total / 2) / total).min(99) };
        format!(
            "coverage: {read}/{total} files read, {partial} partial, {} not-read ({percent}%)",
            total - read - partial
        )
    }

    /// What was hidden, what was left out and what went wrong, a sentence each.
    fn remarks(&self) -> Vec<String> {
        let mut remarks = self.notices.clone();
        if !self.not_run.is_empty() {
            remarks.push(format!(
                "Checks that did not run: {}.",
                self.not_run.iter().map(|rule| rule.id).collect::<Vec<_>>().join(", ")
            ));
        }
        if self.needless_files() > 0 {
            remarks.push(format!("Test files not read, since no chosen rule needs them: {}.", self.needless_files()));
        }
        if self.suppressed + self.baselined > 0 {
            remarks.push(format!(
                "Not shown: {} suppressed by comments, {} in the baseline.",
                self.suppressed, self.baselined
            ));
        }
        if !self.gone.is_empty() {
            remarks.push(format!(
                "Baseline entries that are gone: {}. `auditscan baseline --prune` removes them.",
                self.gone.len()
            ));
        }
        remarks
    }

    /// The commit that was scanned; `None` when the working tree holds more.
    fn scanned_commit(&self) -> Option<String> {
        self.commit.clone().or_else(|| self.git.as_ref()?.clean_head())
    }

    /// A path from the top of the git repository, as SARIF and CI services want it.
    fn repository_path(&self, path: &str) -> String {
        paths::child(self.git.as_ref().map_or("", |git| &git.prefix), path)
    }

    /// Where a finding is shown by formats that need a line of a file that exists.
    fn anchored<'r>(&'r self, finding: &'r Reported) -> (&'r str, Region, String) {
        let own = finding.location.as_ref().filter(|location| self.texts.contains_key(&location.path));
        let (path, region) = match (own, &self.anchor) {
            (Some(location), _) => (location.path.as_str(), location.region.unwrap_or(Region::FIRST_LINE)),
            (None, Some((path, region))) => (path.as_str(), *region),
            (None, None) => (finding.path().unwrap_or("."), Region::FIRST_LINE),
        };
        match finding.path().filter(|_| own.is_none()) {
            Some(elsewhere) => (path, region, format!("{} (In {}.)", finding.message, code(elsewhere))),
            None => (path, region, finding.message.clone()),
        }
    }
}

/// A pull request shows a finding only on a line that it wrote.
fn first_written_line(project: &Project, path: &str, text: &str) -> Region {
    let earlier = project.change().and_then(|change| change.before.text(path));
    let known: Option<FxHashSet<&str>> = earlier.as_deref().map(|earlier| earlier.lines().collect());
    let line = known.and_then(|known| text.lines().position(|line| !known.contains(line))).unwrap_or(0) as u32 + 1;
    Region { line, end_line: line, ..Region::FIRST_LINE }
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn notices(project: &Project) -> Vec<String> {
    let idle =
        project.config.declared_paths().filter(|(_, pattern)| !project.paths().any(|path| pattern.matches(path)));
    let mut notices: Vec<String> = idle
        .map(|(owner, pattern)| {
            format!("The path {} of {owner} matches no file; correct it in the config.", code(pattern.as_str()))
        })
        .collect();
    notices.extend(crate::boundaries::notices(project));
    notices.extend(project.config.origins.iter().cloned());
    notices.extend(resolve::broken_manifests(project).into_iter().map(|path| {
        format!("{} cannot be parsed, so imports that depend on it may be missed; correct or exclude it.", code(path))
    }));
    if project.config.layers.is_empty() {
        notices
            .push("No layers are declared, so source truth and one-way layering were only partly checked.".to_owned());
    }
    notices
}
