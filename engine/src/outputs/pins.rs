//! What pins outputs: baseline files named after them, and snapshot tests that call them.

use crate::vocabulary::words;
use crate::{Project, SourceFile, is_baseline, paths};

pub(super) struct Pins<'p> {
    baseline_names: Vec<String>,
    tests: Vec<&'p SourceFile>,
    /// Some tests were not parsed.
    pub(super) are_incomplete: bool,
}

impl<'p> Pins<'p> {
    pub(super) fn of(project: &'p Project) -> Self {
        let baselines = project.paths().filter(|path| is_baseline(path, &project.config));
        let baseline_names: Vec<String> =
            baselines.map(|path| format!("_{}_", words(paths::stem(path)).join("_"))).collect();
        let tests = project.files().iter().filter(|file| file.facts().pins_results).collect();
        let are_incomplete = project.files().iter().any(|file| file.loaded.coverage.is_needless());
        Self { baseline_names, tests, are_incomplete }
    }

    pub(super) fn cover(&self, file: &SourceFile, function: &str) -> bool {
        let name = function.rsplit('.').next().unwrap_or(function);
        let near = |test: &SourceFile| {
            paths::parent(&test.path) == paths::parent(&file.path)
                || test.imports().any(|(_, target)| target.files().contains(&file.id))
                || name.len() > "summary".len()
        };
        let [own, module] = [name, paths::stem(&file.path)].map(|text| format!("_{}_", words(text).join("_")));
        self.baseline_names
            .iter()
            .any(|baseline| baseline.contains(&own) || own.contains(baseline.as_str()) || *baseline == module)
            || self.tests.iter().any(|test| test.facts().test_mentions.contains(name) && near(test))
    }
}
