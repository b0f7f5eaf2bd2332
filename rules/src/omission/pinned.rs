//! Ordinary tests that pin a result as firmly as a golden file would.

use auditscan_engine::outputs::Output;
use auditscan_engine::{Project, SourceFile, paths};

use crate::test_changed_to_pass::exact_figures;

/// With this many figures asserted exactly, a result can hardly drift unseen.
const MANY_FIGURES: usize = 3;

pub(super) fn is_pinned_by_assertions(project: &Project, output: &Output) -> bool {
    let home = project.file(output.file);
    let calls_it = |test: &&SourceFile| {
        test.facts().test_mentions.contains(output.name())
            && (paths::parent(&test.path) == paths::parent(&home.path)
                || test.imports().any(|(_, target)| target.files().contains(&home.id)))
    };
    let tests = project.files().iter().filter(calls_it);
    tests.filter_map(|test| project.revisit(test, |file| exact_figures(file, output.name()))).sum::<usize>()
        >= MANY_FIGURES
}
