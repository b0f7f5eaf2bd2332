//! Which folders hold no code of the project's own.

use std::sync::Arc;

use crate::config::Config;
use crate::{Workspace, paths};

const MANIFESTS: [&str; 6] = ["package.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml", "composer.json"];

pub(super) struct Skipper {
    config: Arc<Config>,
    scope: Vec<String>,
}

impl Skipper {
    pub(super) fn new(workspace: &Workspace) -> Self {
        Self { config: workspace.config.clone(), scope: workspace.scope.clone() }
    }

    pub(super) fn file_reason(&self, path: &str) -> Option<&'static str> {
        self.config.exclude.covers(path, false).then_some("excluded by the config")
    }

    /// `build` and `vendor` are also names of ordinary packages, so they count only where tools put them.
    pub(super) fn folder_reason(&self, folder: &str, exists: impl Fn(&str) -> bool) -> Option<&'static str> {
        if self.config.exclude.covers(folder, true) {
            return Some("excluded by the config");
        }
        let parent = paths::parent(folder);
        let holds = |name| exists(&paths::child(folder, name));
        let beside_manifest = || parent.is_empty() || MANIFESTS.iter().any(|name| exists(&paths::child(parent, name)));
        let among_assets =
            || parent.split('/').any(|name| matches!(name, "static" | "staticfiles" | "public" | "assets"));
        let reason = match paths::file_name(folder) {
            "node_modules" | "bower_components" | "site-packages" | "_vendor" | "vendored" | ".yarn" => "vendored",
            "vendor" if beside_manifest() || among_assets() => "vendored",
            _ if paths::file_name(parent) == "vendor" && holds(".cargo-checksum.json") => "vendored",
            "__pycache__" | ".next" | ".nuxt" | ".svelte-kit" | ".turbo" | ".tox" | ".nox" | ".mypy_cache" => {
                "build output"
            }
            "build" | "dist" | "out" | "target" if beside_manifest() && !holds("__init__.py") => "build output",
            "dist" if holds("index.html") => "build output",
            "coverage" | "htmlcov" if holds("index.html") || holds("lcov.info") => "build output",
            name if name.contains("env") && holds("pyvenv.cfg") || matches!(name, ".venv" | "venv") => {
                "virtual environment"
            }
            _ => return None,
        };
        let declared = self.config.layers.iter().flat_map(|layer| &layer.paths).map(paths::Pattern::as_str);
        let mut asked_for = self.scope.iter().map(String::as_str).chain(declared);
        (!asked_for.any(|path| paths::is_within(path, folder))).then_some(reason)
    }
}
