//! The commands that move a finding along, each behind its gate.
//!
//! A command checks its gate before it writes, writes each file whole, and writes the finding's folder before the
//! coverage map and the board. Wherever it is killed, the folder is therefore enough to finish the job.

mod compare;
mod init;
mod investigate;
mod ledger;
mod merge;
mod open;
mod release;
mod resolve;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use auditscan_engine::{code, paths, printable, store};
use serde_json::json;

pub use compare::Captures;
pub use investigate::Analysis;
pub use merge::Merge;
pub use open::Divergence;
pub use release::QaVerdict;
pub use resolve::Fix;

use super::Receipt;
use super::activity::{MAIN_CHECKOUT, Presence};
use super::case::Case;
use super::files::bootstrap::LOCAL;
use super::files::document::one_line;
use super::files::front_matter;
use super::proof::{Proof, SIDES};
use super::terms::{Id, Progress, Stage};
use super::tree::{self, Site, Tree};

/// Someone at work on a tree today.
pub struct Operator {
    site: Site,
    author: String,
    today: String,
    /// The main checkout's root, on which the commands of every worktree take turns.
    main_root: PathBuf,
}

impl Operator {
    pub fn new(site: Site, author: Option<&str>) -> Result<Self> {
        let author = author.map(str::to_owned).or_else(|| site.git()?.user_name());
        let author = author.or_else(|| std::env::var("USER").or_else(|_| std::env::var("USERNAME")).ok());
        let main = site.checkouts().into_iter().next().map(|checkout| checkout.root);
        Ok(Self {
            author: one_line(author.as_deref().unwrap_or("unknown")).trim_start_matches('@').replace(['(', ')'], ""),
            today: store::now()?.strftime("%Y-%m-%d").to_string(),
            main_root: main.unwrap_or_else(|| site.disk.root.clone()),
            site,
        })
    }

    /// This checkout's path, when it is a linked worktree.
    fn worktree(&self) -> Option<String> {
        (self.main_root != self.site.disk.root).then(|| self.site.disk.root.to_string_lossy().into_owned())
    }

    fn announce(&self, command: &str, id: Option<Id>) -> Result<Presence> {
        Presence::announce(&self.site, command, id, self.worktree().as_deref().unwrap_or(MAIN_CHECKOUT), &self.author)
    }

    /// Waits for other commands. The system releases the lock however this one ends.
    fn lock(&self) -> Result<File> {
        let lock = |file: File| file.lock().map(|()| file);
        // Locking the folder itself leaves no file to commit or ignore, but Windows and NFS cannot do so.
        let locked = File::open(&self.main_root).and_then(lock).or_else(|_| {
            let name = xxhash_rust::xxh3::xxh3_64(self.main_root.as_os_str().as_encoded_bytes());
            let file = std::env::temp_dir().join(format!("auditscan-{name:x}.lock"));
            File::options().append(true).create(true).open(file).and_then(lock)
        });
        locked.with_context(|| format!("cannot lock `{}` against other commands", self.main_root.display()))
    }

    /// Takes this command's turn, and reads a tree that is sound enough to be edited.
    fn take_turn(&self, id: Option<Id>) -> Result<(File, Tree)> {
        let (lock, tree) = (self.lock()?, self.site.read());
        let concerns = |path: &str| {
            let folder = paths::parent(path);
            folder == tree.folder || id.is_some_and(|id| paths::file_name(folder).parse() == Ok(id))
        };
        if let Some((_, reason)) = tree.unreadable.iter().find(|(path, _)| concerns(path)) {
            bail!("{reason}");
        }
        let files =
            [(tree::BOOTSTRAP, &tree.bootstrap), (tree::COVERAGE, &tree.coverage_file), (tree::BOARD, &tree.board)];
        if let Some((name, _)) = files.iter().find(|(_, file)| file.is_none()) {
            bail!("the tree has no {name}; run `auditscan parity init`, which writes only what is missing");
        }
        let tables = &tree.coverage.tables;
        ensure!(
            !tables.is_empty() && tables.iter().all(|table| table.missing_columns().next().is_none()),
            "{} has no table with the columns Behavior, Status, Tier and Finding; `auditscan parity check` says more",
            code(&tree.path(tree::COVERAGE))
        );
        Ok((lock, tree))
    }

    fn proof<'t>(&'t self, tree: &'t Tree, case: &'t Case) -> Proof<'t> {
        Proof { tree, case, config: &self.site.workspace.config }
    }

    fn set_fields(&self, case: &Case, fields: &[(&str, &str)]) -> Result<()> {
        let mut readme = case.readme.clone();
        for (key, value) in fields {
            front_matter::set(&mut readme, key, value);
        }
        self.site.disk.save(&readme)
    }

    /// Stores a piece of evidence. A different one of the same name is kept as `earlier-N-NAME`.
    fn keep_evidence(&self, refs: &str, name: &str, content: &[u8]) -> Result<()> {
        let (disk, path) = (&self.site.disk, paths::child(refs, name));
        if let Some(earlier) = disk
            .size(&path)
            .and_then(|_| std::fs::read(disk.root.join(&path)).ok())
            .filter(|earlier| earlier != content)
        {
            let mut names = (1..).map(|count| format!("{refs}/earlier-{count}-{name}"));
            disk.write(&names.find(|name| disk.size(name).is_none()).expect("the names never end"), earlier)?;
        }
        disk.write(&path, content)
    }

    /// The finding as it now stands, after what was done to it.
    fn receipt(&self, id: Id, done: &str) -> Result<Receipt> {
        let tree = self.site.read();
        let case = tree.case(id)?;
        let next = next_step(&tree, case);
        let hint = next.as_ref().map(|next| format!("Next: auditscan parity {next}\n")).unwrap_or_default();
        let status = tree.coverage.rows_of(id).filter_map(|row| row.status()).min();
        let json = json!({
            "id": id, "path": case.folder, "stage": case.stage(), "tier": case.tier(), "coverage_status": status,
            "message": done, "next": next,
        });
        Ok(Receipt { text: format!("{}\n{hint}", printable(done)), json, has_differences: false })
    }
}

/// The command that takes a finding further, without `auditscan parity`.
pub(super) fn next_step(tree: &Tree, case: &Case) -> Option<String> {
    let id = case.id()?;
    let is_verified = tree.coverage.rows_of(id).map(|row| row.status()).min() == Some(Some(Progress::Verified));
    let unapproved = tree.settings.target().filter(|target| !case.is_approved_on(target));
    Some(match case.stage() {
        Stage::OutOfScope => return None,
        Stage::Open => format!("investigate {id}"),
        Stage::Investigated if case.out_of_scope_reason().is_some() => format!("resolve {id} --out-of-scope"),
        Stage::Investigated if case.tier() < Some(tree.settings.minimum()) => format!("compare {id}"),
        Stage::Investigated => format!("resolve {id}"),
        Stage::Resolved if is_verified || tree.is_superseded(id) => return None,
        Stage::Resolved if !case.is_approved_on(LOCAL) => format!("qa {id} --env {LOCAL}"),
        Stage::Resolved if case.pr_url().is_none() => format!("pr {id}"),
        Stage::Resolved => unapproved.map_or(format!("verify {id}"), |target| format!("qa {id} --env {target}")),
    })
}

/// A verified finding is history: a regression is a new finding.
fn require_unverified(tree: &Tree, case: &Case) -> Result<()> {
    let mut rows = case.id().into_iter().flat_map(|id| tree.coverage.rows_of(id));
    let is_verified = rows.any(|row| row.status() == Some(Progress::Verified));
    ensure!(
        !is_verified || case.stage() != Stage::Resolved || case.fields.get("verified-at").is_none(),
        "finding {} is verified; open a new finding for a regression, or record a rejection with `auditscan parity qa`",
        case.label()
    );
    Ok(())
}

fn read_given(file: &Path) -> Result<Vec<u8>> {
    std::fs::read(file).with_context(|| format!("cannot read `{}`", file.display()))
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    first.canonicalize().is_ok_and(|first| second.canonicalize().is_ok_and(|second| first == second))
}

/// The reference's screenshot and the new system's, each with its name in `refs/`.
fn read_screenshots(given: &[PathBuf]) -> Result<Vec<(String, Vec<u8>)>> {
    if let [reference, new] = given {
        ensure!(!is_same_file(reference, new), "both screenshots are the same file; give one of each system");
    }
    let read = |(side, file): (&&str, &PathBuf)| {
        let (content, kind) =
            (read_given(file)?, file.extension().unwrap_or_default().to_string_lossy().to_lowercase());
        let is_image = super::proof::IMAGES.contains(&kind.as_str()) && !content.is_empty();
        ensure!(is_image, "`{}` is empty or no image; give a PNG, JPEG, WebP or GIF file", file.display());
        Ok((format!("{side}.{kind}"), content))
    };
    SIDES.iter().zip(given).map(read).collect()
}
