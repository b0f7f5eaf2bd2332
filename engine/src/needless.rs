//! Test files that go unparsed when the chosen rules judge only other code. No finding may depend on that.

use std::sync::LazyLock;

use auditscan_grammars::{Family, Language};
use regex::Regex;

use crate::source::Source;
use crate::{Purpose, SourceFile, paths};

/// What can make other Rust files test code.
static DECLARES_MODULES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u:\b)mod\s|#!\[cfg").expect("the pattern is valid"));

/// Whether a test file bears on no other file, unless that one imports it.
pub(crate) fn stands_alone(source: &dyn Source, path: &str) -> bool {
    match Language::of_path(path).map(Language::family) {
        Some(Family::Script) => true,
        // Any other Go file shares its names with its package.
        Some(Family::Go) => path.ends_with("_test.go"),
        Some(Family::Rust) => source.text(path).is_some_and(|text| !DECLARES_MODULES.is_match(&text)),
        Some(Family::Python) => source.text(path).is_some_and(|text| !may_show_package(source, path, &text)),
        None => false,
    }
}

/// A Python file's imports can show that a folder around it is a package, though it has no `__init__.py`.
fn may_show_package(source: &dyn Source, path: &str, text: &str) -> bool {
    let is_unmarked =
        |folder: &&str| !folder.is_empty() && !source.listing().contains(&paths::child(folder, "__init__.py"));
    paths::ancestors(path).filter(is_unmarked).any(|folder| {
        text.contains(&format!("{}.", paths::file_name(folder)))
            || folder == paths::parent(path) && ["from .", "from.", "\".", "'."].iter().any(|dot| text.contains(dot))
    })
}

/// The positions of the unparsed files that other code than tests imports, directly or not. Parsing them can bring
/// more to light, and each round resolves all imports again, so a late one takes all that are left.
pub(crate) fn wanted(files: &[SourceFile], round: usize) -> Vec<usize> {
    const CHOOSY_ROUNDS: usize = 3;
    let mut is_reached: Vec<bool> = files.iter().map(|file| file.purpose != Purpose::Test).collect();
    let mut queue: Vec<&SourceFile> = files.iter().filter(|file| file.purpose != Purpose::Test).collect();
    while let Some(file) = queue.pop() {
        for at in file.targets.iter().flat_map(|target| target.files()).map(|id| id.0 as usize) {
            if !std::mem::replace(&mut is_reached[at], true) {
                queue.push(&files[at]);
            }
        }
    }
    let unparsed = (0..files.len()).filter(|&at| files[at].loaded.coverage.is_needless());
    let takes_all = round >= CHOOSY_ROUNDS && unparsed.clone().any(|at| is_reached[at]);
    unparsed.filter(|&at| takes_all || is_reached[at]).collect()
}
