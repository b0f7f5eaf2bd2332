//! Scans the projects that the editor has files open in, and tells it what changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use auditscan_engine::baseline::Baseline;
use auditscan_engine::scan::{self, NoSource, Request};
use auditscan_engine::{Catalogue, Workspace, paths};
use lsp_server::Notification;
use serde_json::json;

use super::diagnostic::Diagnostic;
use super::{Lsp, uri};
use crate::commands::{guarded, pool, require_complete};

/// A scan starts once the editor has been silent for this long.
const PAUSE: Duration = Duration::from_millis(120);
const ERROR_MESSAGE: u8 = 1;

/// Each file's diagnostics, by its URI.
pub(super) type Published = BTreeMap<String, Vec<Diagnostic>>;

/// What the editor has open.
#[derive(Clone, Default)]
pub(super) struct Editor {
    pub(super) folders: Vec<PathBuf>,
    /// By URI, as the editor spells it.
    pub(super) documents: BTreeMap<String, Document>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Document {
    /// With every link resolved, as a project's root is.
    file: PathBuf,
    version: Option<i64>,
    text: Arc<str>,
    pub(super) saves: u64,
}

impl Document {
    pub(super) fn new(file: PathBuf, version: Option<i64>, text: &str) -> Self {
        Self { file: resolved(&file), version, text: text.into(), saves: 0 }
    }
}

/// The end of the path need not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let from = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(from).map_or_else(|| path.to_owned(), |real| real.components().collect())
}

impl Editor {
    /// What to scan for each open file: its project, or without one the editor's folder, or else the file alone.
    fn targets(&self) -> BTreeSet<PathBuf> {
        let folders: Vec<PathBuf> = self.folders.iter().map(|folder| resolved(folder)).collect();
        let target = |Document { file, .. }: &Document| {
            let folder = folders.iter().filter(|folder| file.starts_with(folder)).max();
            // A library that was opened to read a definition is not the user's project.
            if folder.is_none() && !folders.is_empty() {
                return None;
            }
            let target = Workspace::marked_root(file).or(folder.map(|folder| &**folder)).unwrap_or(file);
            target.exists().then(|| target.to_owned())
        };
        self.documents.values().filter_map(target).collect()
    }

    /// A file's URI as the editor would spell it, which may be through a link.
    fn address(&self, file: &Path) -> String {
        let open = self.documents.iter().find(|(_, document)| document.file == file);
        let through = |folder: &PathBuf| Some(folder.join(file.strip_prefix(resolved(folder)).ok()?));
        let spell = || uri::of_path(self.folders.iter().find_map(through).as_deref().unwrap_or(file));
        open.map_or_else(spell, |(uri, _)| uri.clone())
    }
}

pub(super) struct Checker {
    options: Lsp,
    catalogue: Catalogue,
    published: Arc<Mutex<Published>>,
    send: Box<dyn Fn(Notification) + Send>,
    /// The state of the last scan, and why any of it failed.
    checked: Editor,
    failures: BTreeSet<String>,
}

impl Checker {
    pub(super) fn new(
        options: Lsp,
        catalogue: Catalogue,
        published: Arc<Mutex<Published>>,
        send: Box<dyn Fn(Notification) + Send>,
    ) -> Self {
        Self { options, catalogue, published, send, checked: Editor::default(), failures: BTreeSet::new() }
    }

    /// Only the newest of the states that wait is scanned.
    pub(super) fn serve(mut self, states: Receiver<Editor>) -> Result<()> {
        let pool = pool(self.options.jobs)?;
        while let Ok(mut editor) = states.recv() {
            let mut touched = BTreeSet::new();
            loop {
                let documents = editor.documents.iter();
                let edited = documents.filter(|(uri, document)| self.checked.documents.get(*uri) != Some(document));
                touched.extend(edited.map(|(uri, _)| uri.clone()));
                let Ok(newer) = states.recv_timeout(PAUSE) else { break };
                self.checked = std::mem::replace(&mut editor, newer);
            }
            pool.install(|| self.check(&editor, &touched));
            self.checked = editor;
        }
        Ok(())
    }

    /// A document that was opened, changed or saved gets an answer even when its diagnostics are the same.
    fn check(&mut self, editor: &Editor, touched: &BTreeSet<String>) {
        let (mut current, mut failures) = (Published::new(), BTreeSet::new());
        // An inner project comes after the one around it, and has the last word on its files.
        for target in editor.targets() {
            let outcome = guarded(|| self.scan(editor, &target, &mut current));
            failures.extend(outcome.err().filter(|error| !error.is::<NoSource>()).map(|error| format!("{error:#}")));
        }
        for failure in failures.difference(&self.failures) {
            let message = json!({"type": ERROR_MESSAGE, "message": format!("auditscan: {failure}")});
            (self.send)(Notification::new("window/showMessage".into(), message));
        }
        self.failures = failures;
        let earlier = std::mem::replace(&mut *self.published.lock().expect("no holder panics"), current.clone());
        let sent = |all: &Published, uri: &str| -> Vec<_> {
            all.get(uri).into_iter().flatten().map(|diagnostic| diagnostic.sent.clone()).collect()
        };
        for uri in earlier.keys().chain(current.keys()).chain(touched).collect::<BTreeSet<_>>() {
            let diagnostics = sent(&current, uri);
            if touched.contains(uri) || diagnostics != sent(&earlier, uri) {
                let mut params = json!({"uri": uri, "diagnostics": diagnostics});
                if let Some(version) = editor.documents.get(uri).and_then(|document| document.version) {
                    params["version"] = version.into();
                }
                (self.send)(Notification::new("textDocument/publishDiagnostics".into(), params));
            }
        }
    }

    fn scan(&self, editor: &Editor, target: &Path, found: &mut Published) -> Result<()> {
        let catalogue = &self.catalogue;
        let mut workspace = Workspace::discover(&[target.to_owned()], None, catalogue)?;
        workspace.cache.take_if(|_| self.options.no_cache);
        let root = workspace.root.clone();
        let inside = |document: &Document| {
            Some((paths::from_native(document.file.strip_prefix(&root).ok()?), document.text.clone()))
        };
        let texts: BTreeMap<_, _> = editor.documents.values().filter_map(inside).collect();
        workspace.overlay(texts.clone());
        let baseline = self.options.baseline.as_ref().map(|file| Baseline::read_in(&root, file)).transpose()?;
        let report = scan::scan(&workspace, catalogue, &Request { baseline, ..Request::default() }, &())?;
        let address = |path: &str| editor.address(&root.join(path));
        found.retain(|uri, _| !uri::to_path(uri).is_some_and(|file| resolved(&file).starts_with(target)));
        for finding in &report.findings {
            if let Some(path) = finding.path() {
                found.entry(address(path)).or_default().push(Diagnostic::of(finding, address));
            }
        }
        for (path, reason) in texts.keys().filter_map(|path| Some((path, report.why_not_read(path)?))) {
            found.entry(address(path)).or_default().push(Diagnostic::not_read(reason));
        }
        require_complete(&report.faults)
    }
}
