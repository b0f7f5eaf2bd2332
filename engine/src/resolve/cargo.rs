//! Cargo manifests: where each crate starts, and which names lead to the project's other crates.

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::paths;
use crate::source::Source;

pub(super) struct Package {
    pub(super) folder: String,
    /// The library's name in code, and its root file.
    pub(super) library: (String, String),
    /// The root files of its other crates, and whether only tests compile each.
    pub(super) roots: Vec<(String, bool)>,
    /// Path dependencies: the name that overrides the library's own, if any, and the package's folder.
    pub(super) dependencies: Vec<(Option<String>, String)>,
}

pub(super) fn packages(source: &dyn Source) -> Vec<Package> {
    let parse = |path| Some((paths::parent(path), toml::from_str::<Value>(&source.text(path)?).ok()?));
    let manifests: FxHashMap<&str, Value> = source.listing().named("Cargo.toml").filter_map(parse).collect();
    let folders = source.listing().named("Cargo.toml").map(paths::parent);
    folders.filter_map(|folder| package(source, folder, &manifests)).collect()
}

fn package(source: &dyn Source, folder: &str, manifests: &FxHashMap<&str, Value>) -> Option<Package> {
    let manifest = manifests.get(folder)?;
    let name = manifest["lib"]["name"].as_str().or(manifest["package"]["name"].as_str())?.replace('-', "_");
    let library = paths::join(folder, manifest["lib"]["path"].as_str().unwrap_or("src/lib.rs"))?;
    let mut roots = Vec::new();
    for (kind, for_tests) in [("bin", false), ("example", false), ("test", true), ("bench", true)] {
        let written = manifest[kind].as_array().into_iter().flatten().filter_map(|target| target["path"].as_str());
        roots.extend(written.filter_map(|path| Some((paths::join(folder, path)?, for_tests))));
    }
    roots.extend(["src/main.rs", "build.rs"].map(|path| (paths::child(folder, path), false)));
    for (home, for_tests) in [("src/bin", false), ("examples", false), ("tests", true), ("benches", true)] {
        let home = paths::child(folder, home);
        let is_root = |path: &&String| paths::parent(path.strip_suffix("/main.rs").unwrap_or(path)) == home;
        let found = source.listing().below(&home).iter().map(|entry| &entry.path).filter(is_root);
        roots.extend(found.map(|path| (path.clone(), for_tests)));
    }
    Some(Package {
        folder: folder.to_owned(),
        library: (name, library),
        roots,
        dependencies: dependencies(folder, manifests),
    })
}

fn dependencies(folder: &str, manifests: &FxHashMap<&str, Value>) -> Vec<(Option<String>, String)> {
    let manifest = &manifests[folder];
    let mut candidates = std::iter::once(folder).chain(paths::ancestors(folder));
    let home =
        candidates.find(|&at| manifests.get(at).is_some_and(|found| found["workspace"].is_object())).unwrap_or(folder);
    let workspace = &manifests[home];
    let platforms = manifest["target"].as_object().into_iter().flat_map(|targets| targets.values());
    let tables = std::iter::once(manifest).chain(platforms).flat_map(|holder| {
        ["dependencies", "dev-dependencies", "build-dependencies"].into_iter().filter_map(|key| holder[key].as_object())
    });
    let local = |(key, written): (&String, &Value)| {
        let inherits = written["workspace"] == true;
        let (base, entry) =
            if inherits { (home, &workspace["workspace"]["dependencies"][key]) } else { (folder, written) };
        let renamed = entry["package"].as_str();
        let patched = || paths::join(home, workspace["patch"]["crates-io"][renamed.unwrap_or(key)]["path"].as_str()?);
        let target = entry["path"].as_str().map_or_else(patched, |path| paths::join(base, path))?;
        Some((renamed.map(|_| key.replace('-', "_")), target))
    };
    tables.flatten().filter_map(local).collect()
}
