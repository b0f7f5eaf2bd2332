//! From import-linter's dotted module expressions to paths.

use super::matches_any;
use crate::paths;
use crate::source::Source;

pub(super) struct Modules<'s> {
    /// Each root package that was found, with the folder on the module path that holds it.
    roots: Vec<(String, String)>,
    files: Vec<&'s str>,
}

impl<'s> Modules<'s> {
    /// A root package is the shallowest folder of its name below the declaring file.
    pub(super) fn new(source: &'s dyn Source, folder: &str, root_packages: &[String]) -> Self {
        let below = source.listing().below(folder).iter().map(|entry| entry.path.as_str());
        let files: Vec<&str> = below.filter(|path| path.ends_with(".py")).collect();
        let locate = |package: &String| {
            let tail = format!("/{}", package.replace('.', "/"));
            let folders = files.iter().flat_map(|path| paths::ancestors(path));
            let holders =
                folders.filter_map(|folder| folder.strip_suffix(&tail).or((folder == &tail[1..]).then_some("")));
            // The declaring file's own folder may bear the name of a package in it.
            let is_above = |holder: &str| !folder.is_empty() && !paths::is_within(holder, folder);
            let nearest = holders.min_by_key(|holder| {
                (is_above(holder), holder.matches('/').count(), !holder.is_empty(), !holder.ends_with("src"))
            })?;
            Some((package.clone(), nearest.to_owned()))
        };
        Self { roots: root_packages.iter().filter_map(locate).collect(), files }
    }

    pub(super) fn has_root(&self, package: &str) -> bool {
        self.roots.iter().any(|(root, _)| root == package)
    }

    pub(super) fn is_own(&self, expression: &str) -> bool {
        !self.stems(expression).is_empty()
    }

    /// The expression as paths with no extension. A leading wildcard stands for each root package.
    pub(super) fn stems(&self, expression: &str) -> Vec<String> {
        let path = expression.replace('.', "/");
        let stems = |(package, holder): &(String, String)| {
            let root = package.replace('.', "/");
            let spellings = match (path.strip_prefix("**"), path.strip_prefix('*')) {
                (Some(rest), _) => vec![format!("{root}/{path}"), format!("{root}{rest}")],
                (None, Some(rest)) => vec![format!("{root}{rest}")],
                _ if paths::is_within(&path, &root) || paths::is_within(&root, &path) => vec![path.clone()],
                _ => Vec::new(),
            };
            spellings.iter().map(|stem| paths::child(holder, stem)).collect::<Vec<_>>()
        };
        let mut stems: Vec<String> = self.roots.iter().flat_map(stems).collect();
        stems.dedup();
        stems
    }

    /// The modules' files, and with `as_packages` all that lies below them.
    pub(super) fn paths(&self, expressions: &[String], as_packages: bool) -> Vec<String> {
        let mut stems: Vec<String> = expressions.iter().flat_map(|expression| self.stems(expression)).collect();
        // A wildcard takes out its parent's `__init__.py`, which a shorter expression may then put back.
        stems.sort_by_key(|stem| std::cmp::Reverse(if stem.ends_with('*') { stem.matches('/').count() } else { 0 }));
        let candidates = stems.iter().flat_map(|stem| spellings(stem, as_packages));
        let paths: Vec<String> = candidates.filter(|path| self.exists(path.trim_start_matches('!'))).collect();
        if paths.iter().all(|path| path.starts_with('!')) { Vec::new() } else { paths }
    }

    /// The paths, as seen from a container, of a module that at least one of the containers has.
    pub(super) fn paths_within(&self, containers: &[String], module: &str) -> Vec<String> {
        let is_held = |path: &String| containers.iter().any(|folder| self.exists(&paths::child(folder, path)));
        spellings(&module.replace('.', "/"), true).into_iter().filter(is_held).collect()
    }

    /// Every package folder that a stem matches.
    pub(super) fn folders(&self, stem: &str) -> Vec<String> {
        let marker = paths::child(&stem.replace("**", "*/**"), "__init__.py");
        let markers = self.files.iter().filter(|file| matches_any(&marker, std::iter::once(**file)));
        markers.map(|file| paths::parent(file).to_owned()).collect()
    }

    fn exists(&self, path: &str) -> bool {
        matches_any(path, self.files.iter().copied())
    }
}

/// import-linter's `**` stands for one name or more, a glob's for none or more.
fn spellings(stem: &str, as_package: bool) -> Vec<String> {
    let parent = paths::parent(stem).replace("**", "*/**");
    let [inside, not_parent] = [paths::child(&parent, ""), format!("!{parent}/__init__.py")];
    match (paths::file_name(stem), as_package) {
        ("*" | "**", true) | ("**", false) => vec![format!("{inside}*"), not_parent],
        ("*", false) => vec![format!("{inside}*.py"), not_parent, format!("{inside}*/__init__.py")],
        (name, true) => vec![format!("{inside}{name}"), format!("{inside}{name}.py")],
        (name, false) => vec![format!("{inside}{name}/__init__.py"), format!("{inside}{name}.py")],
    }
}
