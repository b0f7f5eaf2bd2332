//! `parity board`: the state of the effort, across every checkout.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use anyhow::{Result, bail};
use auditscan_engine::{printable, store};
use serde::Serialize;
use serde_json::{Value, json};

use super::Receipt;
use super::activity::{self, Record};
use super::case::Case;
use super::files::task_board;
use super::lifecycle::next_step;
use super::terms::{Progress, Severity, Stage, Tier, folded};
use super::tree::{COVERAGE, Site, Tree};

const BAR_CELLS: usize = 24;
const UNKNOWN: &str = "unknown";

/// An empty list lets everything pass.
pub struct Filter {
    pub stages: Vec<Stage>,
    pub severities: Vec<Severity>,
    pub areas: Vec<String>,
    pub tiers: Vec<Tier>,
}

impl Filter {
    fn passes(&self, entry: &Entry) -> bool {
        fn allows<T: PartialEq>(wanted: &[T], value: Option<T>) -> bool {
            wanted.is_empty() || value.is_some_and(|value| wanted.contains(&value))
        }
        let areas: Vec<String> = self.areas.iter().map(|area| folded(area)).collect();
        allows(&self.stages, Some(entry.stage))
            && allows(&self.severities, entry.severity)
            && allows(&self.tiers, entry.tier)
            && allows(&areas, Some(folded(&entry.area)))
    }
}

#[derive(Serialize)]
struct Entry {
    id: String,
    title: String,
    path: String,
    stage: Stage,
    severity: Option<Severity>,
    area: String,
    tier: Option<Tier>,
    below_minimum: bool,
    qa: BTreeMap<String, String>,
    pr_url: Option<String>,
    verified: bool,
    next: Option<String>,
    /// The checkout that it was read from, when that is another.
    worktree: Option<String>,
}

impl Entry {
    fn new(root: &Tree, case: &Case, worktree: Option<String>) -> Self {
        let rows = case.id().into_iter().flat_map(|id| root.coverage.rows_of(id));
        let statuses: Vec<_> = rows.map(|row| row.status()).collect();
        Self {
            id: case.id().map_or_else(|| case.name().to_owned(), |id| id.to_string()),
            title: case.title().to_owned(),
            path: case.folder.clone(),
            stage: case.stage(),
            severity: case.severity(),
            area: case.fields.get("area").unwrap_or(UNKNOWN).to_lowercase(),
            tier: case.tier(),
            below_minimum: case.stage() != Stage::OutOfScope && case.tier() < Some(root.settings.minimum()),
            qa: case.verdicts(),
            pr_url: case.pr_url().map(str::to_owned),
            verified: !statuses.is_empty() && statuses.iter().all(|status| *status == Some(Progress::Verified)),
            next: next_step(root, case),
            worktree,
        }
    }
}

#[derive(Serialize)]
struct Worktree {
    path: String,
    branch: String,
    /// The findings that it has taken further than this checkout, or that its branch is named for.
    findings: Vec<String>,
}

struct Dashboard {
    verified: usize,
    pending: usize,
    total: usize,
    findings: Vec<Entry>,
    activity: Vec<Record>,
    worktrees: Vec<Worktree>,
    in_progress: Vec<String>,
    notices: Vec<String>,
}

pub fn board(site: &Site, filter: &Filter) -> Result<Receipt> {
    let (tree, now) = (site.read(), store::now()?);
    if let Some((_, reason)) = tree.unreadable.iter().find(|(path, _)| *path == tree.path(COVERAGE)) {
        bail!("{reason}");
    }
    let mut findings: Vec<Entry> = tree.cases.iter().map(|case| Entry::new(&tree, case, None)).collect();
    let (mut activity, mut worktrees) = (activity::records(&tree, now), Vec::new());
    for (checkout, copy) in site.worktrees() {
        let path = checkout.root.to_string_lossy().into_owned();
        let branch = checkout.branch.unwrap_or_else(|| "detached".to_owned());
        let mut own = Vec::new();
        for case in &copy.cases {
            let entry = Entry::new(&tree, case, Some(path.clone()));
            let is_own_branch = branch.ends_with(case.name());
            let known = findings.iter().position(|known| known.id == entry.id);
            // Every worktree holds old copies of the other findings, which must not hide newer work.
            let wins = |known: &Entry| {
                entry.stage > known.stage || is_own_branch && entry.stage == known.stage && !known.verified
            };
            let wins = known.is_none_or(|known| wins(&findings[known]));
            own.extend((wins || is_own_branch).then(|| entry.id.clone()));
            match known {
                Some(known) if wins => findings[known] = entry,
                Some(_) => {}
                None => findings.push(entry),
            }
        }
        activity.extend(activity::records(&copy, now));
        worktrees.push(Worktree { path, branch, findings: own });
    }
    findings.sort_by(|a, b| a.id.cmp(&b.id));
    findings.retain(|entry| filter.passes(entry));
    let age = |record: &Record| record.age_seconds.unwrap_or(i64::MAX);
    activity.sort_by(|a, b| (age(a), a.identity()).cmp(&(age(b), b.identity())));
    activity.dedup_by(|a, b| a.identity() == b.identity());
    let dashboard = Dashboard {
        verified: tree.coverage.count(Progress::Verified),
        pending: tree.coverage.count(Progress::Resolved),
        total: tree.coverage.rows.len(),
        in_progress: tree.board.as_ref().map(task_board::in_progress).unwrap_or_default(),
        notices: notices(&tree),
        findings,
        activity,
        worktrees,
    };
    Ok(Receipt { text: dashboard.to_string(), json: dashboard.json(), has_differences: false })
}

/// What makes the figures less than they seem.
fn notices(tree: &Tree) -> Vec<String> {
    let mut notices: Vec<String> = tree.unreadable.iter().map(|(_, reason)| format!("{reason}.")).collect();
    if tree.coverage.tables.is_empty() {
        notices.push(format!("There is no coverage table in {COVERAGE}."));
    }
    let unknown = tree.coverage.rows.iter().filter(|row| row.status().is_none()).count();
    if unknown > 0 {
        notices.push(format!("Coverage rows with no known status: {unknown}. `auditscan parity check` shows them."));
    }
    notices
}

impl Dashboard {
    /// Computed in the order that `pdd` uses, so that both round alike.
    fn percent(&self) -> f64 {
        if self.total == 0 { 0.0 } else { (self.verified as f64 / self.total as f64 * 100.0 * 10.0).round() / 10.0 }
    }

    /// Every known name, even with no finding, then the other names that occur.
    fn tally<T: Display>(&self, known: &[T], of: impl Fn(&Entry) -> Option<T>) -> Vec<(String, usize)> {
        let mut counts = BTreeMap::<String, usize>::new();
        for entry in &self.findings {
            *counts.entry(of(entry).map_or_else(|| UNKNOWN.to_owned(), |name| name.to_string())).or_default() += 1;
        }
        let known = known.iter().map(|name| (name.to_string(), counts.remove(&name.to_string()).unwrap_or(0)));
        known.collect::<Vec<_>>().into_iter().chain(counts).collect()
    }

    fn tallies(&self) -> [(&'static str, Vec<(String, usize)>); 4] {
        [
            ("stage", self.tally(&[Stage::Open, Stage::Investigated, Stage::Resolved], |entry| Some(entry.stage))),
            ("severity", self.tally(Severity::ALL, |entry| entry.severity)),
            ("area", self.tally(&[], |entry| Some(entry.area.clone()))),
            ("tier", self.tally(Tier::ALL, |entry| entry.tier)),
        ]
    }

    fn json(&self) -> Value {
        let percent = self.percent();
        let percent = if percent.fract() == 0.0 { json!(percent as u64) } else { json!(percent) };
        let mut document = json!({
            "schema": "auditscan-parity/1",
            "coverage": {"verified": self.verified, "total": self.total, "percent": percent},
            "pending_qa": self.pending,
            "findings": self.findings,
            "activity": self.activity,
            "worktrees": self.worktrees,
            "in_progress": self.in_progress,
            "notices": self.notices,
        });
        for (name, counts) in self.tallies() {
            document[format!("by_{name}")] = counts.into_iter().collect();
        }
        document
    }
}

fn section(out: &mut fmt::Formatter, heading: &str, lines: impl Iterator<Item = String>) -> fmt::Result {
    let mut lines = lines.peekable();
    writeln!(out, "\n{heading}")?;
    if lines.peek().is_none() {
        writeln!(out, "  (none)")?;
    }
    lines.try_for_each(|line| writeln!(out, "  {}", printable(line.trim_end())))
}

impl Display for Dashboard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let filled = (self.percent() / 100.0 * BAR_CELLS as f64).round() as usize;
        let bar = "█".repeat(filled) + &"░".repeat(BAR_CELLS - filled);
        let pending = if self.pending > 0 { format!(" · +{} pending QA", self.pending) } else { String::new() };
        writeln!(out, "Coverage  {bar}  {}% ({}/{} verified{pending})", self.percent(), self.verified, self.total)?;
        for (name, counts) in self.tallies() {
            let lines = counts.iter().map(|(name, count)| format!("{name:14} {count}"));
            section(out, &format!("Findings by {name}"), lines)?;
        }
        section(out, "Findings", self.findings.iter().map(finding_line))?;
        section(out, "Active now", self.activity.iter().map(activity_line))?;
        let line = |tree: &Worktree| format!("{} [{}] {}", tree.path, tree.branch, tree.findings.join(" "));
        section(out, "Worktrees", self.worktrees.iter().map(line))?;
        section(out, "In progress", self.in_progress.iter().cloned())?;
        if self.notices.is_empty() { Ok(()) } else { section(out, "Notices", self.notices.iter().cloned()) }
    }
}

fn finding_line(entry: &Entry) -> String {
    let stage = if entry.verified { Progress::Verified.name() } else { entry.stage.name() };
    let (severity, tier) = (entry.severity.map_or("?", Severity::name), entry.tier.map_or("?", Tier::name));
    let remarks = entry.below_minimum.then(|| "below the minimum tier".to_owned()).into_iter();
    let remarks = remarks.chain(entry.next.iter().map(|next| format!("next: {next}"))).collect::<Vec<_>>().join("; ");
    let remarks = if remarks.is_empty() { remarks } else { format!("({remarks})") };
    format!("{}  {stage:12}  {severity:8}  {tier:6}  {} {remarks}", entry.id, entry.title)
}

fn activity_line(record: &Record) -> String {
    let age = match record.age_seconds {
        None => "?".to_owned(),
        Some(seconds @ ..60) => format!("{seconds}s"),
        Some(seconds @ ..3600) => format!("{}m", seconds / 60),
        Some(seconds) => format!("{}h", seconds / 3600),
    };
    let agent = if record.agent.is_empty() { String::new() } else { format!(" @{}", record.agent) };
    let state = if record.stale { " stale" } else { "" };
    format!("{} [{}] {age}{agent}{state}", format!("{} {}", record.command, record.finding).trim(), record.worktree)
}
