//! The dependencies that a change brings into a project.

use auditscan_engine::Purpose;
use rustc_hash::FxHashSet;

use super::manifests::{Manifest, Package};
use super::{Diff, Site, Version};
use crate::prose::Statement;

pub(crate) struct Dependency {
    pub(crate) package: Package,
    pub(crate) site: Site,
}

impl Dependency {
    /// Prose calls `github.com/go-chi/chi/v5` just `chi`, and a package of types goes by the package it describes.
    pub(crate) fn is_named_in(&self, statement: &Statement) -> bool {
        let name = self.package.name.as_str();
        let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|digits| digits.parse::<u32>().is_ok());
        let has_short_name = self.package.registry == "Go" || name.starts_with("@types/");
        let short = name.rsplit('/').find(|part| !is_version(part)).filter(|_| has_short_name);
        statement.affirms(name) || short.is_some_and(|short| statement.affirms(short))
    }
}

#[derive(Default)]
pub(crate) struct Dependencies {
    pub(crate) added: Vec<Dependency>,
    /// Changed manifests that cannot be parsed, so that what they add is unknown.
    pub(crate) unreadable: Vec<String>,
}

fn identity(package: &Package, is_for_development: bool) -> (&'static str, String, bool) {
    (package.registry, package.name.to_lowercase().replace(['_', '.'], "-"), is_for_development)
}

/// A package is new when no manifest had it before, or when only development had it and now the product does.
pub(crate) fn compare(diff: &Diff) -> Dependencies {
    let before = &diff.change.before;
    let counts = |path: &str| matches!(Purpose::of(path, &before.config), Purpose::Production | Purpose::Test);
    let changed = diff.edits.iter().filter_map(|edit| edit.after.as_ref()).filter(|version| counts(&version.path));
    let changed: Vec<(&Version, Manifest)> = changed.filter_map(|it| Some((it, Manifest::of(&it.path)?))).collect();
    let mut result = Dependencies::default();
    let mut known = FxHashSet::default();
    for path in before.paths().filter(|path| !changed.is_empty() && counts(path)) {
        let is_production = Purpose::of(path, &before.config) == Purpose::Production;
        for package in Manifest::of(path).and_then(|kind| kind.packages(&before.text(path)?)).unwrap_or_default() {
            known.extend([true, package.is_for_development || !is_production].map(|it| identity(&package, it)));
        }
    }
    // A Go module that was there for the sake of another is installed already.
    for text in before.paths().filter(|path| path.ends_with("go.mod")).filter_map(|path| before.text(path)) {
        let packages = Manifest::GoModule.packages(&text.replace("// indirect", "")).unwrap_or_default();
        known.extend(packages.iter().map(|package| identity(package, false)));
    }
    for (version, manifest) in changed {
        let Some(packages) = manifest.packages(&version.text) else {
            result.unreadable.push(version.path.clone());
            continue;
        };
        for mut package in packages {
            package.is_for_development |= !version.is_production;
            if known.insert(identity(&package, package.is_for_development)) {
                known.insert(identity(&package, true));
                let line = version.text.lines().position(|line| line.contains(&package.name)).unwrap_or_default();
                result.added.push(Dependency { package, site: Site::at_line(&version.path, line as u32 + 1) });
            }
        }
    }
    result
}
