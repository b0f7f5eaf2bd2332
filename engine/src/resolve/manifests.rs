//! Manifests that cannot be parsed. The imports that depend on one would otherwise pass for outside code.

use serde_json::Value;

use super::script;
use crate::{Project, Purpose, paths};

pub(crate) fn broken_manifests(project: &Project) -> Vec<&str> {
    let source = &project.source;
    let scripts = script::Modules::new(source, &[]);
    let is_sound = |path: &str| match paths::file_name(path) {
        "Cargo.toml" | "pyproject.toml" => source.text(path).is_some_and(|text| toml::from_str::<Value>(&text).is_ok()),
        "package.json" => source.text(path).is_some_and(|text| serde_json::from_str::<Value>(&text).is_ok()),
        "tsconfig.json" | "jsconfig.json" => scripts.can_load(path),
        _ => true,
    };
    let manifests = project.paths().filter(|path| path.ends_with(".json") || path.ends_with(".toml"));
    manifests.filter(|path| Purpose::of(path, &project.config) == Purpose::Production && !is_sound(path)).collect()
}
