//! Whether anyone beyond the project's own developers is affected by a decision.

use auditscan_engine::{Project, paths};
use serde_json::Value;

use super::{Decision, Topic};

pub(super) fn is_affected(project: &Project, decision: &Decision) -> bool {
    let path = &decision.site.path;
    let name = decision.gist.split('`').nth(1).unwrap_or_default();
    let is_generated = [".gen.", ".generated.", "_pb2", ".pb."].iter().any(|mark| path.contains(mark));
    let is_hidden = path.starts_with('.') && path.contains('/');
    let is_tooling = is_hidden || ["scripts/", "docs/"].iter().any(|folder| path.starts_with(folder));
    !is_generated
        && match decision.topic {
            Topic::Error | Topic::Setting | Topic::Default | Topic::Flag => !is_tooling,
            Topic::Signature | Topic::Removal => !is_tooling && !is_internal(project, path, name),
            // Python's data classes are as often working state as they are a format.
            Topic::SerialisedField if path.ends_with(".py") => {
                !name.contains("._") && !is_internal(project, path, name)
            }
            _ => true,
        }
}

/// The name serves only the project's other files, which the same change has adapted.
fn is_internal(project: &Project, path: &str, name: &str) -> bool {
    let has_part = |name: &str| path.split('/').any(|part| part == name);
    let nearest = |manifest: &str| {
        let mut folders = path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain([""]);
        folders.find_map(|folder| Some((folder, project.text(&paths::child(folder, manifest))?)))
    };
    match path.rsplit('.').next() {
        Some("go") => has_part("internal"),
        Some("py" | "pyi") => path.split('/').any(|part| part.ends_with("internal")),
        Some("rs") => {
            let package = nearest("Cargo.toml").and_then(|(_, text)| cargo_package(&text)).unwrap_or_default();
            has_part("bin") || has_part("main.rs") || package["publish"] == false || serves_a_program(project, &package)
        }
        Some("tsx" | "jsx") => true,
        _ => nearest("package.json").is_some_and(|(folder, manifest)| {
            manifest.parse::<Value>().is_ok_and(|it| it["private"] == true) || index_omits(project, folder, path, name)
        }),
    }
}

/// The package's index lists what it offers, and this is not among it.
fn index_omits(project: &Project, package: &str, path: &str, name: &str) -> bool {
    let outermost = name.split('.').next().unwrap_or(name);
    let indexes = ["src/index.ts", "src/index.js", "index.ts", "index.js"].map(|index| paths::child(package, index));
    let before = project.change().map(|change| &change.before);
    let texts =
        [Some(project), before].into_iter().flatten().filter_map(|side| indexes.iter().find_map(|it| side.text(it)));
    let lists: String = texts.collect();
    lists.contains("export {")
        && !lists.contains("export *")
        && !lists.contains(outermost)
        && !indexes.iter().any(|it| it == path)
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
