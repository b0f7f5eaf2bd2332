//! What people wrote down about a change: in commit messages, comments and documents.

mod edits;
mod prose;

use std::cell::OnceCell;

use auditscan_engine::{Project, paths};

pub(crate) use edits::{Edit, comment_runs, commits_making};
pub(crate) use prose::{CAUSES, CONCESSIONS, FILLER, Topic, cause_in, gives_cause, sentences, substance};

pub(crate) struct Document {
    pub(crate) path: String,
    pub(crate) text: String,
}

/// The project's prose, read on first use.
pub(crate) struct Documents<'p> {
    project: &'p Project,
    all: OnceCell<Vec<Document>>,
}

impl<'p> Documents<'p> {
    pub(crate) fn new(project: &'p Project) -> Self {
        Self { project, all: OnceCell::new() }
    }

    pub(crate) fn all(&self) -> &[Document] {
        let read = |path: &str| {
            let text = self.project.text(path)?;
            Some(Document {
                path: path.to_owned(),
                text: if text.contains('\r') { text.replace('\r', "") } else { text },
            })
        };
        self.all.get_or_init(|| self.project.paths().filter(|path| is_prose(path)).filter_map(read).collect())
    }
}

pub(crate) fn is_prose(path: &str) -> bool {
    let name = paths::file_name(path).to_ascii_lowercase();
    let is_filed_as_record = matches!(paths::file_name(paths::parent(path)), "tickets" | "decisions" | "adr" | "adrs");
    match name.rsplit_once('.') {
        Some((_, "md" | "mdx" | "markdown" | "rst" | "adoc" | "feature")) => true,
        Some((base, "txt")) => {
            is_note_name(base)
                || is_filed_as_record
                || path.split('/').any(|folder| matches!(folder, "docs" | "doc" | "specs"))
        }
        Some((_, "yml" | "yaml" | "json")) => is_filed_as_record,
        Some(_) => false,
        None => is_note_name(&name),
    }
}

/// Whether a file is named as a log or a note, whatever its extension.
pub(crate) fn is_note_name(stem: &str) -> bool {
    let starts = ["readme", "change", "history", "note", "decision", "news", "todo", "known", "drift", "reason"];
    starts.iter().any(|start| stem.to_ascii_lowercase().starts_with(start))
}
