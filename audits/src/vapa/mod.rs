//! `auditscan vapa`: the gate between an agent's finished work and a pull request.

mod answers;
mod budget;
mod catalogue;
mod check;
mod children;
mod history;
mod page;
mod print;
mod read;
mod review;
mod secrets;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use auditscan_engine::change::Range;
use auditscan_engine::{Catalogue, Progress, Workspace, audit, code, store};

use crate::diff::Diff;
use budget::{Input, Memory, Round};
use check::Work;
use history::History;
use read::folder::{self, AUDIT, EVENTS, Folder, STATE};
use read::state::Recorded;
use review::Review;

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Json,
    Sarif,
}

pub struct Request<'a> {
    pub issue: &'a str,
    pub range: Option<&'a str>,
    pub answers: Option<&'a Path>,
    pub is_dry_run: bool,
    pub format: Format,
}

pub struct Outcome {
    pub is_ready: bool,
    /// What to print.
    pub text: String,
}

/// A finished audit, as the report and the printed forms need it.
struct Audit<'a> {
    issue: &'a str,
    range: &'a str,
    folder: &'a Folder,
    review: Review,
    memory: Memory,
    round: Round,
    is_written: bool,
}

pub fn run(workspace: &Workspace, rules: &Catalogue, request: &Request, progress: &dyn Progress) -> Result<Outcome> {
    let (root, issue) = (&workspace.root, request.issue.trim_start_matches('#'));
    let path = folder::path_of(issue)?;
    let folder = Folder::open(root, &path)?
        .with_context(|| format!("there is no executed workspace at `{path}`; run vapa-exec for this issue first"))?;
    let state = folder.state.as_ref();
    let logged = state.filter(|state| state.is_versioned).map(|it| it.events(folder.text(EVENTS).unwrap_or_default()));
    let logged = logged.transpose().with_context(|| {
        format!("`{STATE}` and `{EVENTS}` in `{path}` disagree; this recording fault costs no revision, and nothing was changed")
    })?;
    let history = History::new(workspace.git.clone(), request.range)?;
    let children = state.map(|state| children::read(root, state, &history)).transpose()?.unwrap_or_default();
    if !children.iter().all(children::Child::is_ready) {
        let text = print::not_ready(workspace, issue, &folder, &children, request.format, progress)?;
        return Ok(Outcome { is_ready: false, text });
    }

    let (now, answers) = (store::now()?, request.answers.map(answers::read).transpose()?.unwrap_or_default());
    let parent = state.and_then(|state| state.parent.as_deref());
    let parent_folder = parent.and_then(|id| Folder::open(root, &folder::path_of(id).ok()?).ok().flatten());
    let range = match request.range {
        Some(range) => range.to_owned(),
        None => history.default_range(parent.map(|id| (id, parent_folder.as_ref())))?,
    };
    let (project, scan) = audit::change(workspace, rules, Range::Revisions(range.clone()), progress)?;
    ensure!(scan.faults.is_empty(), "{}; no verdict is given for {}", scan.faults.join("; "), code(&range));
    let (earlier, input) = (Memory::read(&folder), Input::of(root, &folder, &history));
    let work = Work {
        issue,
        folder: &folder,
        parent: parent_folder.as_ref(),
        children: &children,
        history: &history,
        diff: &Diff::of(&project),
        scan: &scan,
        ends_in_work_tree: !range.contains(".."),
        earlier: earlier.as_ref(),
        input: &input,
    };
    let mut review = check::all(&work);
    answers::apply(&answers, &work, &mut review);
    // The audit runs no test, so it never moves the record of what was tested.
    let tested_commit = state.and_then(|state| state.tested_commit.as_ref()).unwrap_or(&history.head);
    review.findings.sort_by_key(|finding| finding.severity);
    let (memory, round) = budget::settle(&mut review, &folder, earlier.as_ref(), input, &history.head);
    let audit = Audit { issue, range: &range, folder: &folder, review, memory, round, is_written: !request.is_dry_run };
    let text = print::audit(&audit, workspace, &project, request.format)?;
    if audit.is_written {
        let time = now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        let (verdict, revision_count) = (audit.memory.verdict, audit.memory.revision_count);
        let result = Recorded { verdict, revision_count, commit: &history.head, tested_commit, time };
        record(root, &audit, &result, logged.unwrap_or_default())?;
    }
    Ok(Outcome { is_ready: audit.memory.verdict.is_ready(), text })
}

/// The snapshot goes last, so that it never points at a report or an event that is not there.
fn record(root: &Path, audit: &Audit, result: &Recorded, logged: Vec<&str>) -> Result<()> {
    let folder = audit.folder;
    let write = |name: &str, text: &str| store::replace(&store::inside(root, &folder.path_to(name))?, text);
    write(AUDIT, &page::render(audit))?;
    let is_recorded =
        |phase: &str| audit.round == Round::Repeat && phase == "audited" && folder.verdict() == Some(result.verdict);
    let Some(state) = folder.state.as_ref().filter(|state| !is_recorded(&state.phase)) else { return Ok(()) };
    let (snapshot, event) = state.audited(result);
    if let Some(event) = &event {
        write(EVENTS, &logged.into_iter().chain([event.as_str()]).flat_map(|line| [line, "\n"]).collect::<String>())?;
    }
    write(STATE, &snapshot)
}
