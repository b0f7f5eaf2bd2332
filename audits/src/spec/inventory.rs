//! The listing of code, specs and symbols.

use std::collections::{BTreeMap, BTreeSet};

use auditscan_engine::facts::{Symbol, SymbolKind};
use auditscan_engine::{Project, paths};
use auditscan_grammars::Family;
use serde_json::{Value, json};

use super::layout::extension;
use super::openspec::{Folder, Spec};
use super::settings::Settings;

fn language(path: &str) -> &str {
    match extension(path) {
        "rb" => "ruby",
        "ts" | "tsx" | "mts" | "cts" => "typescript",
        "js" | "jsx" | "mjs" | "cjs" => "javascript",
        "py" => "python",
        "rs" => "rust",
        other => other,
    }
}

/// What a file offers by name: Go's and Rust's public items, and every function and class of the other languages.
fn offered<'p>(project: &'p Project, path: &str) -> impl Iterator<Item = &'p Symbol> + use<'p> {
    let file = project.file_at(path);
    let is_strict = file.is_some_and(|file| matches!(file.family, Some(Family::Go | Family::Rust)));
    let is_script = file.is_some_and(|file| file.family == Some(Family::Script));
    file.into_iter().flat_map(|file| &file.facts().symbols).filter(move |symbol| match symbol.kind {
        SymbolKind::Value => is_script && symbol.is_public && symbol.owner.is_empty(),
        _ => symbol.is_public || !is_strict,
    })
}

fn exports<'p>(project: &'p Project, path: &str) -> BTreeSet<&'p str> {
    let is_script = matches!(language(path), "typescript" | "javascript");
    offered(project, path)
        .filter(|symbol| !is_script || symbol.owner.is_empty())
        .map(|symbol| symbol.name.as_str())
        .collect()
}

/// `change` is the name and the folder of the change whose deltas are listed too.
pub(super) fn inventory(project: &Project, folder: &Folder, files: &[&str], change: Option<(&str, &str)>) -> Value {
    let code_file = |path: &&str| {
        let mut entry = json!({"path": path, "language": language(path), "exports": exports(project, path)});
        if let Some(reason) = project.file_at(path).map_or(Some("unsupported language"), |file| file.not_read()) {
            entry["not_read"] = reason.into();
        }
        entry
    };
    let spec_file = |(id, path): (String, String), source: &str| {
        let spec = Spec::parse(&id, &path, &folder.read(&path).unwrap_or_default());
        json!({"path": path, "capability": id, "sections": spec.headings(), "source": source})
    };
    let mut specs: Vec<Value> = folder.base_capabilities().into_iter().map(|found| spec_file(found, "base")).collect();
    let base_count = specs.len();
    if let Some((name, path)) = change {
        for found in folder.capabilities(&paths::child(path, "specs")) {
            specs.push_mut(spec_file(found, "pending"))["pending_change"] = name.into();
        }
    }
    json!({
        "code_files": files.iter().map(code_file).collect::<Vec<_>>(),
        "counts": {
            "code_files": files.len(),
            "spec_files": specs.len(),
            "exports": files.iter().map(|path| exports(project, path).len()).sum::<usize>(),
            "pending_spec_files": specs.len() - base_count,
        },
        "spec_files": specs,
        "pre_archive": change.map(|(name, _)| name),
    })
}

/// Each module's names, with its methods also as `Type.method`.
pub(super) fn symbols<'s>(
    project: &Project,
    settings: &'s Settings,
    files: &[&str],
) -> BTreeMap<&'s str, BTreeSet<String>> {
    let of_file = |path: &&str| {
        let methods = offered(project, path).filter(|symbol| !symbol.owner.is_empty());
        exports(project, path)
            .into_iter()
            .map(str::to_owned)
            .chain(methods.map(|method| format!("{}.{}", method.owner, method.name)))
    };
    let modules = settings.modules.iter();
    modules
        .map(|module| {
            (module.name.as_str(), files.iter().filter(|path| module.holds(path)).flat_map(of_file).collect())
        })
        .collect()
}

pub(super) fn symbols_json(symbols: &BTreeMap<&str, BTreeSet<String>>) -> Value {
    symbols.iter().map(|(module, names)| (*module, json!({"symbols": names}))).collect()
}
