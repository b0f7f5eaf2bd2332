//! The project as a JavaScript resolver would see it once installed and built.
//!
//! Workspace packages appear as links in `/node_modules`, and a missing build output stands for its source.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{FileMetadata, FileSystem, ResolveError};
use rustc_hash::FxHashMap;
use saphyr::Yaml;
use serde_json::Value;

use crate::paths::{self, Pattern};
use crate::source::Source;

/// Where the project lies. At `/` itself, a path that climbs out of it would land inside it again.
pub(super) const MOUNT: &str = "/<project>";
const LINKS: &str = "/node_modules";
const BUILD_FOLDERS: [&str; 10] = ["dist", "build", "lib", "out", "esm", "cjs", "es", "types", "dts", "src"];
const SOURCE_EXTENSIONS: [&str; 8] = ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"];

#[derive(Clone, Default)]
pub(super) struct Installed {
    source: Option<Arc<dyn Source>>,
    /// The folder of each workspace package, by its name.
    pub(super) packages: Arc<FxHashMap<String, String>>,
}

impl Installed {
    pub(super) fn new(source: &Arc<dyn Source>) -> Self {
        Self { packages: Arc::new(workspace_packages(&**source)), source: Some(source.clone()) }
    }

    /// The project's own path for a path of the resolver, with links followed; `None` outside the project.
    fn unlinked(&self, path: &Path) -> Option<String> {
        if let Ok(own) = path.strip_prefix(MOUNT) {
            return Some(paths::from_native(own));
        }
        let inner = paths::from_native(path.strip_prefix(LINKS).ok()?);
        let name = package_name(&inner);
        paths::join(self.packages.get(name)?, &inner[name.len()..])
    }

    /// The file that a path of the resolver stands for.
    pub(super) fn file(&self, path: &Path) -> Option<String> {
        let listing = self.source.as_ref()?.listing();
        let path = self.unlinked(path)?;
        if listing.contains(&path) {
            return Some(path);
        }
        let base =
            [".d.ts", ".d.mts", ".js", ".mjs", ".cjs"].iter().find_map(|extension| path.strip_suffix(extension))?;
        let package = paths::ancestors(&path).find(|folder| listing.contains(&paths::child(folder, "package.json")))?;
        let mut built = base[package.len()..].trim_start_matches('/');
        while let Some((folder, inner)) = built.split_once('/').filter(|(folder, _)| BUILD_FOLDERS.contains(folder)) {
            let is_real = || !listing.below(&paths::child(package, folder)).is_empty();
            if base.len() == paths::child(package, built).len() && is_real() {
                return None;
            }
            built = inner;
            let twins = ["src/", ""]
                .iter()
                .flat_map(|home| SOURCE_EXTENSIONS.map(|extension| format!("{home}{built}.{extension}")));
            if let Some(twin) = twins.map(|twin| paths::child(package, &twin)).find(|twin| listing.contains(twin)) {
                return Some(twin);
            }
        }
        None
    }

    fn link(&self, path: &Path) -> Option<PathBuf> {
        let name = paths::from_native(path.strip_prefix(LINKS).ok()?);
        Some(Path::new(MOUNT).join(self.packages.get(&name)?))
    }
}

/// `@scope/name` or `name`, without the path inside the package.
pub(super) fn package_name(specifier: &str) -> &str {
    let end = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    end.map_or(specifier, |(at, _)| &specifier[..at])
}

impl FileSystem for Installed {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        self.file(path).and_then(|file| self.source.as_ref()?.text(&file)).ok_or(io::ErrorKind::NotFound.into())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let is_scope = |inner: String| inner.starts_with('@') && !inner.contains('/');
        let holds_links =
            Path::new(LINKS).starts_with(path) || path.strip_prefix(LINKS).map(paths::from_native).is_ok_and(is_scope);
        let own = self.source.as_ref().zip(self.unlinked(path));
        let is_folder = holds_links || own.is_some_and(|(source, own)| !source.listing().below(&own).is_empty());
        if is_folder || self.file(path).is_some() {
            return Ok(FileMetadata::new(!is_folder, is_folder, false));
        }
        Err(io::ErrorKind::NotFound.into())
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.link(path).map_or_else(|| self.metadata(path), |_| Ok(FileMetadata::new(false, false, true)))
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        self.link(path).ok_or_else(|| io::Error::from(io::ErrorKind::InvalidInput).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(self.unlinked(path).map_or_else(|| path.to_owned(), |own| Path::new(MOUNT).join(own)))
    }
}

fn workspace_packages(source: &dyn Source) -> FxHashMap<String, String> {
    let listing = source.listing();
    let parse = |path| Some((paths::parent(path), serde_json::from_str::<Value>(&source.text(path)?).ok()?));
    let manifests: Vec<(&str, Value)> =
        listing.named("package.json").chain(listing.named("lerna.json")).filter_map(parse).collect();
    let mut members: Vec<(&str, String)> = Vec::new();
    let mut packages = FxHashMap::default();
    let mut linked_by_name = Vec::new();
    for (folder, manifest) in &manifests {
        let lists = [&manifest["workspaces"], &manifest["workspaces"]["packages"], &manifest["packages"]];
        let globs = lists.into_iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str);
        members.extend(globs.map(|glob| (*folder, glob.to_owned())));
        let tables = ["dependencies", "devDependencies", "peerDependencies"].map(|key| manifest[key].as_object());
        for (name, version) in tables.into_iter().flatten().flatten() {
            match version.as_str().and_then(|version| version.split_once(':')) {
                Some(("file" | "link" | "portal", path)) => {
                    packages.extend(paths::join(folder, path).map(|to| (name.clone(), to)))
                }
                Some(("workspace", _)) => linked_by_name.push(name.as_str()),
                _ => {}
            }
        }
    }
    for path in listing.named("pnpm-workspace.yaml") {
        let text = source.text(path).unwrap_or_default();
        let documents = crate::source::yaml::<Yaml>(&text).unwrap_or_default();
        let globs = documents.first().and_then(|document| document.as_mapping_get("packages")?.as_vec());
        members.extend(
            globs.into_iter().flatten().filter_map(|glob| Some((paths::parent(path), glob.as_str()?.to_owned()))),
        );
    }
    let patterns: Vec<Pattern> =
        members.iter().filter_map(|(folder, glob)| paths::child(folder, glob).try_into().ok()).collect();
    // The shallowest of two packages with one name is the real one; deeper ones are fixtures and templates.
    let mut named: Vec<(&str, &str)> =
        manifests.iter().filter_map(|(folder, m)| Some((m["name"].as_str()?, *folder))).collect();
    named.sort_by_key(|(_, folder)| folder.matches('/').count());
    for (name, folder) in named {
        if linked_by_name.contains(&name) || paths::any_matches(&patterns, folder) {
            packages.entry(name.to_owned()).or_insert_with(|| folder.to_owned());
        }
    }
    packages
}
