//! Keeps the coverage map and the board in step with the findings' folders.

use anyhow::{Context, Result};
use auditscan_engine::printable;
use serde_json::json;

use super::Operator;
use crate::parity::Receipt;
use crate::parity::case::Case;
use crate::parity::files::coverage::{self, Column, Coverage, NOTHING, Row};
use crate::parity::files::document::{Document, inert, one_line, unescaped};
use crate::parity::files::investigation;
use crate::parity::files::task_board::{self, Lane};
use crate::parity::terms::{Id, Progress, Severity, Stage, Tier};
use crate::parity::tree::Tree;

fn has_name(row: &Row, behavior: &str) -> bool {
    let plain = |text: &str| one_line(text).replace(['*', '`'], "").to_lowercase();
    plain(&row.text(Column::Behavior)) == plain(behavior)
}

pub(super) fn row_named<'t>(tree: &'t Tree, behavior: &'t str) -> impl Iterator<Item = &'t Row> {
    tree.coverage.rows.iter().filter(move |row| has_name(row, behavior))
}

impl Operator {
    /// Finishes what an interrupted command or a hand edit left undone. It never raises a row to `verified`.
    pub fn sync(&self) -> Result<Receipt> {
        let _presence = self.announce("sync", None)?;
        let (_lock, tree) = self.take_turn(None)?;
        let (mut map, mut board) = ledgers(&tree)?;
        let mut changed = Vec::new();
        for id in tree.cases.iter().filter_map(Case::id) {
            let (case, before) = (tree.case(id)?, (map.text.clone(), board.text.clone()));
            update_rows(&tree, case, id, &mut map, false);
            let lanes: Vec<_> = tree.tasks.iter().filter(|task| task.id == id).map(|task| task.lane).collect();
            let is_misplaced = lanes.iter().flatten().any(|&lane| lane != lane_of(case.stage()));
            if is_misplaced || lanes.is_empty() && case.stage().is_open() {
                update_task(case, id, &mut board, &self.ending(case));
            }
            changed.extend((before.0 != map.text || before.1 != board.text).then_some(id));
        }
        tree.disk.save(&map)?;
        tree.disk.save(&board)?;
        let text = match changed.iter().map(Id::to_string).collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => "The coverage map and the board follow the folders already.\n".to_owned(),
            ids => format!("Updated the coverage map and the board for {}.\n", printable(&ids)),
        };
        Ok(Receipt { text, json: json!({"updated": changed}), has_differences: false })
    }

    /// Records a finding as its folder now shows it. `ending` replaces the usual end of its line on the board.
    pub(super) fn record(&self, id: Id, ending: Option<String>, is_verified: bool) -> Result<()> {
        let tree = self.site.read();
        let (case, (mut map, mut board)) = (tree.case(id)?, ledgers(&tree)?);
        update_rows(&tree, case, id, &mut map, is_verified);
        update_task(case, id, &mut board, &ending.unwrap_or_else(|| self.ending(case)));
        tree.disk.save(&map)?;
        tree.disk.save(&board)
    }

    fn ending(&self, case: &Case) -> String {
        let day = case.fields.get("resolved-at").unwrap_or(&self.today);
        let who = case.fields.get("resolved-by").unwrap_or(&self.author);
        match case.stage() {
            Stage::Open => format!("severity: {}", case.severity().map_or("unknown", Severity::name)),
            Stage::Investigated => String::new(),
            Stage::OutOfScope => format!("closed without fix, {day} by @{who}"),
            Stage::Resolved => format!("{}, resolved {day} by @{who}", case.tier().unwrap_or(Tier::Words)),
        }
    }
}

fn ledgers(tree: &Tree) -> Result<(Document, Document)> {
    tree.coverage_file.clone().zip(tree.board.clone()).context("coverage.md or board.md has gone; restore it")
}

fn lane_of(stage: Stage) -> Lane {
    match stage {
        Stage::Open => Lane::Available,
        Stage::Investigated => Lane::Investigated,
        Stage::Resolved | Stage::OutOfScope => Lane::Resolved,
    }
}

fn update_rows(tree: &Tree, case: &Case, id: Id, map: &mut Document, is_verified: bool) {
    if Coverage::read(map).rows_of(id).next().is_none() && case.stage() != Stage::OutOfScope && !tree.is_superseded(id)
    {
        claim_row(case, id, map);
    }
    let rows = Coverage::read(map).rows;
    for (position, row) in rows.iter().enumerate().filter(|(_, row)| row.ids().contains(&id)) {
        let cases = row.ids().into_iter().filter_map(|id| tree.case(id).ok());
        let cases: Vec<&Case> = cases.filter(|case| case.stage() != Stage::OutOfScope).collect();
        let Some(least) = cases.iter().min_by_key(|case| (case.stage(), case.tier())) else {
            // No fix means no parity, so the behavior stays in the total.
            let reset =
                [(Column::Status, Progress::NotStarted.name()), (Column::Tier, NOTHING), (Column::Finding, NOTHING)];
            coverage::set(map, position, &reset);
            continue;
        };
        let is_approved = |case: &&Case| tree.settings.target().is_none_or(|target| case.is_approved_on(&target));
        let is_merged = |case: &&Case| case.fields.get("verified-at").is_some();
        let is_promoted = row.status() == Some(Progress::Verified) || is_verified && cases.iter().all(is_merged);
        let status = match least.stage() {
            stage if stage.is_open() => Progress::FindingOpen,
            _ if is_promoted && cases.iter().all(is_approved) => Progress::Verified,
            _ => Progress::Resolved,
        };
        let tier = row.tier().filter(|_| least.has_lost_tier()).or(least.tier()).unwrap_or(Tier::Words);
        coverage::set(map, position, &[(Column::Status, status.name()), (Column::Tier, tier.name())]);
    }
}

/// Takes the behavior's row when it is free or belongs to the finding that this one supersedes; else adds one.
fn claim_row(case: &Case, id: Id, map: &mut Document) {
    let behavior = case.fields.get("behavior").unwrap_or(case.title());
    let superseded: Vec<Id> = case.fields.get("supersedes").and_then(|old| old.parse().ok()).into_iter().collect();
    let is_free =
        |row: &Row| has_name(row, behavior) && (row.ids().is_empty() || row.ids() == superseded) && !row.is_ragged();
    let id = id.to_string();
    let mut cells = vec![(Column::Finding, id.as_str()), (Column::Status, Progress::FindingOpen.name())];
    cells.extend(case.fields.get("reference-case").map(|name| (Column::Case, name)));
    match Coverage::read(map).rows.iter().position(is_free) {
        Some(position) => coverage::set(map, position, &cells),
        None => coverage::append(map, &[cells.as_slice(), &[(Column::Behavior, behavior)]].concat()),
    }
}

fn update_task(case: &Case, id: Id, board: &mut Document, ending: &str) {
    let tasks: Vec<_> =
        task_board::tasks(board).into_iter().filter(|task| task.id == id && task.lane.is_some()).collect();
    let (stage, is_taken) = (case.stage(), tasks.iter().any(|task| task.lane == Some(Lane::InProgress)));
    if is_taken && tasks.len() == 1 && stage.is_open() {
        return;
    }
    let advice: Vec<String> = case.investigation.iter().flat_map(investigation::recommendations).collect();
    let is_ours = |text: &str| text.is_empty() || text == case.title() || advice.iter().any(|line| line == text);
    let usual = advice.last().filter(|_| stage == Stage::Investigated).map_or(case.title(), String::as_str);
    let reworded = tasks.first().map(|task| task.text.clone()).filter(|text| !is_ours(&unescaped(text)));
    let is_marked = stage.is_open() && tasks.iter().any(|task| board.text[task.line.clone()].contains("[doing]"));
    let line = format!(
        "- [{}] {} — {}{}{}",
        if stage.is_open() { ' ' } else { 'x' },
        inert(case.name()),
        reworded.unwrap_or_else(|| inert(usual)),
        if ending.is_empty() { String::new() } else { format!(" ({})", inert(ending)) },
        if is_marked { " [doing]" } else { "" },
    );
    task_board::put(board, id, lane_of(stage), &line);
}
