//! Named pipes in the place of files that git opens unasked, and would wait on for ever.

use std::cell::LazyCell;
use std::fs::FileType;

use rustc_hash::FxHashSet;

use super::folder::Folder;
use crate::git::Git;
use crate::paths;

const OPENED_BY_GIT: [&str; 4] = [".gitignore", ".gitattributes", ".gitmodules", ".mailmap"];

/// The first such pipe in the project or the folders above it, by its path in the repository. Folders that a scan
/// skips count, since git enters them.
pub(crate) fn pipe_in_gits_way(git: &Git) -> Option<String> {
    let is_special = |kind: FileType| !kind.is_file() && !kind.is_dir() && !kind.is_symlink();
    let above = paths::ancestors(&git.prefix).flat_map(|folder| OPENED_BY_GIT.map(|name| paths::child(folder, name)));
    let mut pipes: Vec<String> = above
        .filter(|path| git.top().join(path).symlink_metadata().is_ok_and(|found| is_special(found.file_type())))
        .collect();
    let tracked = LazyCell::new(|| git.run(&["ls-files", "-z", "--cached"]).unwrap_or_default());
    let tracked_folders = LazyCell::new(|| tracked.split('\0').flat_map(paths::ancestors).collect::<FxHashSet<_>>());
    let mut folders = vec![Folder::start(&git.folder, "", Some(git))];
    while let Some(mut folder) = folders.pop() {
        for found in folder.open().unwrap_or_default() {
            if is_special(found.kind) && OPENED_BY_GIT.iter().any(|name| name.eq_ignore_ascii_case(found.name())) {
                pipes.push(paths::child(&git.prefix, &found.path));
            } else if found.kind.is_dir()
                && found.name() != ".git"
                && (!folder.ignores(&found) || tracked_folders.contains(found.path.as_str()))
            {
                folders.push(folder.below(found));
            }
        }
    }
    pipes.into_iter().min()
}
