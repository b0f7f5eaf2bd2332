//! The boundaries that a project already declares for other tools, as an auditscan config.

mod draft;
mod eslint;
mod import_linter;
mod proposal;
mod python_modules;
mod ruleset;

use std::sync::Arc;

pub use draft::{Draft, DraftLayer, Remark};
pub use proposal::Proposal;

use crate::config::Config;
use crate::paths::{self, Pattern};
use crate::source::Source;
use crate::{Purpose, Workspace, code};

/// Which file names may hold a kind of declaration, and how to read one.
type Reader = (fn(&str) -> bool, fn(&dyn Source, &str, &mut Draft));

/// Exact formats come first, because the first order of layers that is found becomes the config's.
pub fn find(source: &dyn Source) -> Draft {
    let readers: [Reader; 3] = [
        (import_linter::may_hold, import_linter::read),
        (ruleset::may_hold, ruleset::read),
        (eslint::may_hold, eslint::read),
    ];
    let (mut draft, plain) = (Draft::default(), Config::default());
    for (may_hold, read) in readers {
        let named = source.listing().paths().filter(|path| may_hold(paths::file_name(path)));
        let mut files: Vec<&str> = named.filter(|path| Purpose::of(path, &plain) == Purpose::Production).collect();
        files.sort_by_key(|path| path.matches('/').count());
        files.into_iter().for_each(|path| read(source, path, &mut draft));
    }
    draft
}

/// The workspace with its other declarations in place of the config that it lacks.
pub(crate) fn adopt(workspace: &Workspace, source: &dyn Source) -> Option<Workspace> {
    let draft = find(source);
    let files = |remarks: &[Remark]| {
        let mut files: Vec<String> = remarks.iter().map(|remark| code(&remark.file)).collect();
        files.dedup();
        Some(files.join(", ")).filter(|files| !files.is_empty())
    };
    let taken = files(&draft.taken).map(|files| {
        format!(
            "There is no auditscan.toml, so the boundaries are those in {files}. `auditscan init` writes them down."
        )
    });
    let left = files(&draft.left)
        .map(|files| format!("Some declarations in {files} are not checked; `auditscan init --dry-run` says why."));
    let config = match Config::parse(&draft.text()) {
        Ok(config) => config.with_origins(taken.into_iter().chain(left)),
        Err(error) => Config::default()
            .with_origins([format!("The declared boundaries are not checked: {}", code(&error.to_string()))]),
    };
    (!config.origins.is_empty()).then(|| Workspace { config: Arc::new(config), ..workspace.clone() })
}

/// Whether a config's path would match any of these files.
pub fn matches_any<'a>(path: &str, mut files: impl Iterator<Item = &'a str>) -> bool {
    Pattern::try_from(path.to_owned()).is_ok_and(|pattern| files.any(|file| pattern.matches(file)))
}
