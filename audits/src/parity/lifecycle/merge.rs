//! Whether git shows that a fix was merged.

use anyhow::{Context, Result, bail, ensure};
use auditscan_engine::code;
use auditscan_engine::git::Git;

use crate::parity::case::Case;

const USUAL_TRUNKS: [&str; 5] = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

pub struct Merge {
    /// Taken on trust, with no look at git.
    pub is_stated: bool,
    /// The commit that holds the fix.
    pub commit: Option<String>,
    /// The branch that it must have reached.
    pub into: Option<String>,
}

impl Merge {
    /// What shows the merge: a commit's id, or `stated`.
    pub(super) fn witness(&self, git: Option<&Git>, case: &Case) -> Result<String> {
        if self.is_stated {
            return Ok("stated".to_owned());
        }
        let git = git.context("this is no git repository, so nothing shows the merge; state it with --merged")?;
        git.require_no_pipe()?;
        let find = |name: &String| git.resolve(name).with_context(|| format!("git knows no revision {}", code(name)));
        let trunks = match &self.into {
            Some(name) => vec![find(name)?],
            None => USUAL_TRUNKS.iter().filter_map(|name| git.resolve(name)).collect(),
        };
        ensure!(
            !trunks.is_empty(),
            "there is no branch main or master; name it with --into, or state the merge with --merged"
        );
        let commit = self.commit.as_ref().map(find).transpose()?;
        let trunk = self.into.as_deref().map_or_else(|| "the main branch".to_owned(), code);
        match (trunks.iter().find_map(|trunk| shown_on(git, trunk, case, commit.as_deref())), &self.commit) {
            (Some(witness), _) => Ok(witness),
            (None, Some(commit)) => bail!("the commit {} is not merged into {trunk}", code(commit)),
            (None, None) => bail!(
                "git does not show that the branch {} or its pull request is merged into {trunk}; fetch it, name the \
                 fix with --commit, or state the merge with --merged",
                code(&branch_of(case))
            ),
        }
    }
}

pub(super) fn branch_of(case: &Case) -> String {
    format!("audit/{}", case.name())
}

/// The number at the end of a pull request's URL.
pub(super) fn pull_request_number(case: &Case) -> Option<&str> {
    case.pr_url()?.rsplit('/').find(|part| part.parse::<u32>().is_ok())
}

fn shown_on(git: &Git, trunk: &str, case: &Case, commit: Option<&str>) -> Option<String> {
    let history = git.messages(trunk);
    let is_reached = |id: &str| history.iter().any(|commit| commit.id == id);
    if let Some(commit) = commit {
        return is_reached(commit).then(|| commit.to_owned());
    }
    let (branch, line) = (branch_of(case), git.first_parents(trunk));
    let marks =
        pull_request_number(case).map(|number| [format!("(#{number})"), format!("Merge pull request #{number} ")]);
    let announces = |subject: &str| {
        let words = || subject.split([' ', '\'', '"']).take_while(|word| *word != "into");
        let names_branch = words().any(|word| word == "Merge") && words().any(|word| word.ends_with(&branch));
        names_branch || marks.iter().flatten().any(|mark| subject.contains(mark))
    };
    let latest = history.iter().find(|commit| line.contains(&commit.id) && announces(commit.subject()));
    if latest.is_some_and(|commit| commit.subject().starts_with("Revert")) {
        return None;
    }
    let named = git.branches().into_iter().filter(|name| name.ends_with(&format!("/{branch}")));
    let tips: Vec<String> = named.filter_map(|name| git.resolve(&name)).collect();
    // A branch with no commit of its own is an ancestor too, so its tip must be off the trunk's line or hold the fix.
    let holds_fix = |tip: &&String| {
        !line.contains(tip) || case.resolution.as_ref().is_some_and(|file| git.text_at(tip, &file.path).is_some())
    };
    let merged_tip = tips.iter().find(holds_fix).filter(|_| tips.iter().all(|tip| is_reached(tip)));
    latest.map(|commit| &commit.id).or(merged_tip).cloned()
}
