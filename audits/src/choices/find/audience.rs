//! Whether anyone beyond the project's own developers is affected by a decision.

use auditscan_engine::{Project, paths};
use serde_json::Value;

use super::topic::Topic;

pub(super) fn is_affected(project: &Project, topic: Topic, path: &str) -> bool {
    let is_generated = [".gen.", ".generated.", "_pb2", ".pb."].iter().any(|mark| path.contains(mark));
    let is_hidden = path.starts_with('.') && path.contains('/');
    let is_tooling = is_hidden || ["scripts/", "docs/"].iter().any(|folder| path.starts_with(folder));
    !is_generated
        && match topic {
            Topic::Error | Topic::Setting | Topic::Default => !is_tooling,
            Topic::Signature | Topic::Removal => !is_tooling && !is_internal(project, path),
            _ => true,
        }
}

/// Its exported names serve only the project's other files, which the same change has adapted.
fn is_internal(project: &Project, path: &str) -> bool {
    let has_part = |name: &str| path.split('/').any(|part| part == name);
    let nearest = |name: &str| {
        let mut folders = path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain([""]);
        folders.find_map(|folder| project.text(&paths::child(folder, name)))
    };
    match path.rsplit('.').next() {
        Some("go") => has_part("internal"),
        Some("py" | "pyi") => has_part("_internal"),
        Some("rs") => {
            let package = nearest("Cargo.toml").and_then(|text| cargo_package(&text)).unwrap_or_default();
            has_part("bin") || has_part("main.rs") || package["publish"] == false || serves_a_program(project, &package)
        }
        Some("tsx" | "jsx") => true,
        _ => nearest("package.json").and_then(|it| it.parse::<Value>().ok()).is_some_and(|it| it["private"] == true),
    }
}

fn cargo_package(manifest: &str) -> Option<Value> {
    toml::from_str::<Value>(manifest).ok()?.get("package").cloned()
}

/// A program `x` is split into crates named `x-…`, which are published only so that it can be installed.
fn serves_a_program(project: &Project, package: &Value) -> bool {
    let name = package["name"].as_str().unwrap_or_default();
    let folders = project.paths().filter_map(|path| path.strip_suffix("src/main.rs"));
    let programs = folders.filter(|folder| project.file_at(&format!("{folder}src/lib.rs")).is_none());
    programs.filter_map(|folder| cargo_package(&project.text(&format!("{folder}Cargo.toml"))?)).any(|program| {
        let rest = program["name"].as_str().and_then(|program| name.strip_prefix(program));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '_']))
    })
}
