//! What the importers of a file tell of whether a user ever gets to see it.

use auditscan_engine::{Project, SourceFile, paths};
use auditscan_grammars::Family;

use crate::fakery::words::{INVITATIONS, OLD_COPIES, SHOWROOMS};

/// How many imports up a file is followed.
const MOST_LEVELS: usize = 3;
const PARTS: [&str; 5] = ["internal", "pkg", "modules", "features", "services"];

/// Only a demo page or a showcase uses it.
pub(crate) fn serves_only_a_demo(project: &Project, file: &SourceFile) -> bool {
    file.family == Some(Family::Script) && is_used_only_by_demos(project, file, MOST_LEVELS)
}

fn is_used_only_by_demos(project: &Project, file: &SourceFile, levels: usize) -> bool {
    let passes = |user| is_demo(project, user) || levels > 1 && is_used_only_by_demos(project, user, levels - 1);
    let users = project.importers(file);
    !users.is_empty() && users.iter().all(|&id| passes(project.file(id)))
}

fn is_demo(project: &Project, file: &SourceFile) -> bool {
    let stem = paths::stem(&file.path);
    let name = if matches!(stem, "page" | "index") { paths::file_name(paths::parent(&file.path)) } else { stem };
    let vocabulary = &project.config.vocabulary;
    vocabulary.within(&SHOWROOMS, name) && !vocabulary.within(&INVITATIONS, name)
}

/// Its path calls it one.
pub(crate) fn is_old_copy(project: &Project, file: &SourceFile) -> bool {
    let (vocabulary, stem) = (&project.config.vocabulary, paths::stem(&file.path));
    // Under `app/`, a folder's name is a route, and a declared layer is in use.
    let folders = paths::ancestors(&file.path).filter(|_| !file.path.contains("app/") && file.layer.is_none());
    // Among the program's parts, `backup` makes backups.
    let is_feature =
        |folder: &&str| folder.ends_with("backup") && PARTS.contains(&paths::file_name(paths::parent(folder)));
    let mut folders = folders.filter(|folder| !is_feature(folder)).map(paths::file_name);
    vocabulary.ends(&OLD_COPIES, stem) && !vocabulary.is(&OLD_COPIES, stem)
        || folders.any(|folder| vocabulary.is(&OLD_COPIES, folder.strip_prefix("src").unwrap_or(folder)))
}

/// An old copy that nothing in use imports.
pub(crate) fn is_retired(project: &Project, file: &SourceFile) -> bool {
    is_old_copy(project, file) && project.importers(file).iter().all(|&user| is_old_copy(project, project.file(user)))
}
