//! The workspace's folder: its files, and the pages among them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use auditscan_engine::source::read_text_file;
use auditscan_engine::{code, paths, store};

use super::document::Document;
use super::headings::{VERDICT, is_called};
use super::state::State;
use crate::vapa::review::Verdict;
use crate::vapa::secrets;

pub(crate) const AUDIT: &str = "VAPA_AUDIT.md";
pub(crate) const STATE: &str = "state.json";
pub(crate) const EVENTS: &str = "events.jsonl";

pub(crate) struct File {
    /// `None` for an image or another file that is no text.
    pub(crate) text: Option<String>,
    pub(crate) bytes: Vec<u8>,
}

pub(crate) struct Folder {
    /// From the project's root.
    pub(crate) path: String,
    /// By their paths from the folder.
    pub(crate) files: BTreeMap<String, File>,
    pub(crate) state: Option<State>,
    pub(crate) brief: Document,
    pub(crate) plan: Document,
    pub(crate) log: Document,
    pub(crate) tests: Document,
    pub(crate) draft: Document,
    pub(crate) survey: Document,
}

pub(crate) fn path_of(issue: &str) -> Result<String> {
    let is_name = !issue.is_empty() && issue.chars().all(|it| it.is_alphanumeric() || matches!(it, '-' | '_' | '.'));
    ensure!(is_name, "{} is no issue id; give the ID of a folder `.vapa/vapa-exec-ID`", code(issue));
    Ok(format!(".vapa/vapa-exec-{issue}/workspace"))
}

impl Folder {
    /// `None` when nothing was executed there: the folder is missing, or holds only designs.
    pub(crate) fn open(root: &Path, path: &str) -> Result<Option<Self>> {
        let top = store::inside(root, path)?;
        let (mut files, mut pending) = (BTreeMap::new(), vec![String::new()]);
        while let Some(place) = pending.pop().filter(|_| top.is_dir()) {
            let unreadable = || format!("cannot read `{path}/{place}`");
            for entry in std::fs::read_dir(top.join(&place)).with_context(unreadable)? {
                let entry = entry.with_context(unreadable)?;
                let (name, kind) = (paths::child(&place, &entry.file_name().to_string_lossy()), entry.file_type()?);
                if kind.is_dir() {
                    pending.push(name);
                } else if kind.is_file() {
                    let bytes = std::fs::read(entry.path()).with_context(|| format!("cannot read `{path}/{name}`"))?;
                    let text = read_text_file(&entry.path());
                    let is_page = place.is_empty() && [".md", ".json", ".jsonl"].iter().any(|it| name.ends_with(it));
                    files.insert(name, File { text: if is_page { Some(text?) } else { text.ok() }, bytes });
                }
            }
        }
        if files.keys().all(|name| paths::is_within(name, "design") || name.starts_with('.')) {
            return Ok(None);
        }
        let page = |name| page(path, &files, name);
        let text = |name: &str| files.get(name).and_then(|file: &File| file.text.as_deref());
        let state = text(STATE).map(State::parse).transpose();
        Ok(Some(Self {
            state: state.with_context(|| format!("`{path}/{STATE}` needs correcting, and nothing was changed"))?,
            brief: page("issue-brief.md"),
            plan: page("VAPA_EXEC_PLAN.md"),
            log: page("VAPA_EXEC_LOG.md"),
            tests: page("TEST_REPORT.md"),
            draft: page("PR_DRAFT.md"),
            survey: page("codebase-survey.md"),
            path: path.to_owned(),
            files,
        }))
    }

    /// Empty when there is none.
    pub(crate) fn page(&self, name: &str) -> Document {
        page(&self.path, &self.files, name)
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.files.get(name)?.text.as_deref()
    }

    pub(crate) fn below<'f>(&'f self, folder: &'f str) -> impl Iterator<Item = (&'f str, &'f File)> {
        self.files
            .iter()
            .map(|(name, file)| (name.as_str(), file))
            .filter(move |(name, _)| paths::is_within(name, folder))
    }

    pub(crate) fn path_to(&self, name: &str) -> String {
        paths::child(&self.path, name)
    }

    /// The latest verdict. A flat state records none, so the report is asked.
    pub(crate) fn verdict(&self) -> Option<Verdict> {
        match &self.state {
            Some(state) if state.is_versioned => state.audit,
            _ => {
                let page = self.page(AUDIT);
                let mut said = page.blocks.iter().filter(|it| it.is_under(VERDICT) || is_called(&it.text, VERDICT));
                said.find_map(|block| Verdict::named_in(&block.text))
            }
        }
    }
}

/// Pages are quoted in the report, so their secrets are masked before anything reads them.
fn page(folder: &str, files: &BTreeMap<String, File>, name: &str) -> Document {
    let found = files.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    let text = found.and_then(|(_, file)| file.text.as_deref()).unwrap_or_default();
    Document::parse(&paths::child(folder, found.map_or(name, |(known, _)| known)), &secrets::masked(text))
}
