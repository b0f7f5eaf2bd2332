//! `parity new`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use auditscan_engine::{code, paths};

use super::{Operator, ledger, read_screenshots};
use crate::parity::Receipt;
use crate::parity::case::README;
use crate::parity::files::coverage::Row;
use crate::parity::files::document::inert;
use crate::parity::files::front_matter;
use crate::parity::terms::{Id, Progress, Severity, Stage, Tier};
use crate::parity::tree::{OPEN, Tree};

const FEWEST_SLUG_WORDS: usize = 3;
const SLUG_WORDS: usize = 5;
/// Words of a title that would only use up a slug's room.
const FILLERS: [&str; 14] = ["a", "an", "the", "is", "are", "of", "for", "to", "in", "on", "at", "with", "and", "when"];
/// Leaves room in a file name, and in a branch name, for what goes around a slug.
const LONGEST_SLUG: usize = 60;

/// A difference between the two systems, as it was observed.
pub struct Divergence {
    pub title: String,
    pub slug: Option<String>,
    pub area: String,
    pub severity: Severity,
    pub behavior: Option<String>,
    pub reference_case: Option<String>,
    pub symptom: Option<String>,
    pub expected: Option<String>,
    pub steps: Vec<String>,
    pub screenshots: Vec<PathBuf>,
}

impl Operator {
    pub fn open(&self, divergence: &Divergence) -> Result<Receipt> {
        let named = [
            ("title", Some(&divergence.title)),
            ("area", Some(&divergence.area)),
            ("behavior", divergence.behavior.as_ref()),
        ];
        for (name, value) in named {
            ensure!(value.is_none_or(|value| !value.trim().is_empty()), "the {name} is empty; give one in a few words");
        }
        let _presence = self.announce("new", None)?;
        let screenshots = read_screenshots(&divergence.screenshots)?;
        let (_lock, tree) = self.take_turn(None)?;
        let copies: Vec<Tree> = self.site.worktrees().into_iter().map(|(_, copy)| copy).collect();
        let trees: Vec<&Tree> = copies.iter().chain([&tree]).collect();
        let (id, slug) = (next_id(&trees)?, slug(divergence, &trees)?);
        let tier = if screenshots.is_empty() { Tier::Words } else { Tier::Screenshots };
        let behavior = divergence.behavior.as_ref().unwrap_or(&divergence.title);
        let verified = ledger::row_named(&tree, behavior).find(|row| row.status() == Some(Progress::Verified));
        let fields = [
            ("id", Some(id.to_string())),
            ("title", Some(divergence.title.clone())),
            ("slug", Some(slug.clone())),
            ("area", Some(divergence.area.clone())),
            ("severity", Some(divergence.severity.to_string())),
            ("status", Some(Stage::Open.to_string())),
            ("discovered-at", Some(self.today.clone())),
            ("discovered-by", Some(self.author.clone())),
            ("confidence", Some(tier.to_string())),
            ("worktree", self.worktree().or(Some("none".to_owned()))),
            ("behavior", divergence.behavior.clone()),
            ("reference-case", divergence.reference_case.clone()),
            ("supersedes", verified.and_then(|row| Some(row.ids().first()?.to_string()))),
        ];
        let lines = fields.iter().filter_map(|(key, value)| Some(front_matter::line(key, value.as_ref()?) + "\n"));
        let readme = format!("---\n{}---\n\n{}", lines.collect::<String>(), narrative(id, divergence));

        // The folder is filled under a draft's name, so that it appears whole or not at all.
        let draft = tempfile::tempdir_in(tree.disk.locate(&tree.folder)?).context("cannot write into the tree")?;
        let draft_path = paths::child(&tree.folder, &draft.path().file_name().unwrap_or_default().to_string_lossy());
        tree.disk.write(&paths::child(&draft_path, README), readme)?;
        for (name, content) in screenshots.into_iter().chain([(".gitkeep".to_owned(), Vec::new())]) {
            tree.disk.write(&format!("{draft_path}/refs/{name}"), content)?;
        }
        let folder = format!("{}/{id}-{slug}", tree.path(OPEN));
        tree.disk.rename(&draft_path, &folder)?;
        self.record(id, None, false)?;
        self.receipt(id, &format!("Opened finding {id} in {folder}"))
    }
}

/// An id that only a row or a task still names is not given out again.
fn next_id(trees: &[&Tree]) -> Result<Id> {
    let used = trees.iter().flat_map(|tree| {
        let on_board = tree.tasks.iter().filter(|task| task.lane.is_some()).map(|task| task.id);
        tree.folder_ids().chain(tree.coverage.rows.iter().flat_map(Row::ids)).chain(on_board)
    });
    let highest = used.max().unwrap_or(Id(0));
    ensure!(highest < Id::LAST, "ids end at {}, and the tree already names finding {highest}", Id::LAST);
    Ok(Id(highest.0 + 1))
}

fn slug(divergence: &Divergence, trees: &[&Tree]) -> Result<String> {
    let source =
        deunicode::deunicode(divergence.slug.as_ref().unwrap_or(&divergence.title)).to_lowercase().replace('\'', "");
    let words = source.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let is_telling = |word: &&str| !FILLERS.contains(word);
    let keeps_all = divergence.slug.is_some() || words.clone().filter(is_telling).count() < FEWEST_SLUG_WORDS;
    let words = words.filter(|word| keeps_all || is_telling(word));
    let is_taken =
        |slug: &str| trees.iter().flat_map(|tree| &tree.cases).any(|case| case.slug().eq_ignore_ascii_case(slug));
    let mut slug =
        words.take(if divergence.slug.is_some() { usize::MAX } else { SLUG_WORDS }).collect::<Vec<_>>().join("-");
    slug.truncate(LONGEST_SLUG);
    let slug = slug.trim_end_matches('-');
    ensure!(!slug.is_empty(), "a slug needs letters or digits; give one with --slug");
    if !is_taken(slug) {
        return Ok(slug.to_owned());
    }
    ensure!(divergence.slug.is_none(), "another finding has the slug {}; choose a different one", code(slug));
    Ok((2..).map(|count| format!("{slug}-{count}")).find(|slug| !is_taken(slug)).expect("the slugs never end"))
}

fn narrative(id: Id, divergence: &Divergence) -> String {
    let steps = divergence.steps.iter().zip(1..).map(|(step, number)| format!("{number}. {}", inert(step)));
    let sections = [
        ("Symptom", divergence.symptom.as_deref().map(inert)),
        ("Expected behavior (reference)", divergence.expected.as_deref().map(inert)),
        ("Reference case", divergence.reference_case.as_deref().map(inert)),
        ("Reproduction steps", Some(steps.collect::<Vec<_>>().join("\n"))),
        ("Evidence", Some("Screenshots, captures and diffs are in `refs/`.".to_owned())),
        ("Observations during reproduction", None),
        ("Notes", None),
        ("Acceptance criteria", None),
    ];
    let sections = sections.into_iter().zip(1..).map(|((heading, text), number)| {
        let text = text.filter(|text| !text.is_empty());
        format!("\n## {number}. {heading}\n\n{}\n", text.as_deref().unwrap_or("<pending>"))
    });
    format!("# {id} — {}\n{}", inert(&divergence.title), sections.collect::<String>())
}
