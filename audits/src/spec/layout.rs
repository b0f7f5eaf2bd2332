//! Which files are code, and how they fall into modules.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use auditscan_engine::source::Source;
use auditscan_engine::{code, paths};
use auditscan_grammars::Language;
use globset::{Glob, GlobSet, GlobSetBuilder};

use super::openspec::{Folder, Spec};
use super::settings::{Settings, TestSuite, insert};

const SKIPPED_FOLDERS: &str = "node_modules dist build .next vendor tmp .git target coverage .DS_Store .bug-bash .research .claude \
    .superpowers .devbox .circleci logs .venv venv .workflow openspec working";
const EXCLUDED_FOLDERS: [&str; 6] = ["node_modules", "dist", ".next", "build", "vendor", "coverage"];
const MARKERS: [(&str, &[&str]); 6] = [
    ("Gemfile", &["rb"]),
    ("package.json", &["js", "ts", "tsx"]),
    ("go.mod", &["go"]),
    ("pyproject.toml", &["py"]),
    ("requirements.txt", &["py"]),
    ("Cargo.toml", &["rs"]),
];
const UNMARKED_EXTENSIONS: [&str; 6] = ["rb", "ts", "tsx", "js", "go", "py"];
/// A top folder is split into its children when this many of them hold this many code files each.
const SPLIT_AT: (usize, usize) = (3, 5);
const ROOT_MODULE: &str = "root";

pub(super) fn extension(path: &str) -> &str {
    paths::file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// The config's excludes: globs in which `*` crosses folders, and plain text that matches anywhere.
pub(super) struct Excludes<'s> {
    globs: GlobSet,
    texts: Vec<&'s String>,
}

impl<'s> Excludes<'s> {
    pub(super) fn of(settings: &'s Settings) -> Result<Self> {
        let (patterns, texts): (Vec<_>, Vec<_>) = settings.excludes.iter().partition(|pattern| pattern.contains('*'));
        let mut globs = GlobSetBuilder::new();
        for pattern in patterns {
            globs.add(
                Glob::new(pattern)
                    .with_context(|| format!("the exclude {} of the audit config needs correcting", code(pattern)))?,
            );
        }
        Ok(Self { globs: globs.build()?, texts })
    }

    pub(super) fn cover(&self, path: &str) -> bool {
        paths::parent(path).split('/').any(|folder| SKIPPED_FOLDERS.split_whitespace().any(|name| name == folder))
            || self.globs.is_match(path)
            || self.texts.iter().any(|text| !text.is_empty() && path.contains(*text))
    }
}

pub(super) fn code_files<'t>(tree: &'t dyn Source, settings: &Settings) -> Result<Vec<&'t str>> {
    let excludes = Excludes::of(settings)?;
    let is_listed = |path: &str| {
        settings.extensions.iter().any(|listed| listed.trim_start_matches('.').eq_ignore_ascii_case(extension(path)))
    };
    Ok(tree.listing().paths().filter(|path| is_listed(path) && !excludes.cover(path)).collect())
}

pub(super) fn tokens(name: &str) -> Vec<String> {
    name.to_lowercase().split(['/', '.', '_', '-']).filter(|token| !token.is_empty()).map(str::to_owned).collect()
}

pub(super) fn overlap(one: &str, other: &str) -> bool {
    tokens(one).iter().any(|token| tokens(other).contains(token))
}

/// The modules that a spec says it covers, or else those whose name it shares a word with.
pub(super) fn modules_of_spec(settings: &Settings, spec: &Spec) -> Vec<String> {
    let mut names = spec.covers();
    if names.is_empty() {
        insert(
            &mut names,
            settings.modules.iter().map(|module| module.name.clone()).filter(|name| overlap(name, &spec.id)),
        );
    }
    names
}

fn module_name(folder: &str) -> String {
    folder.to_lowercase().trim_start_matches('.').replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-")
}

/// Files of this name at the root or one folder down.
fn near_root<'t>(tree: &'t dyn Source, name: &'t str) -> impl Iterator<Item = &'t str> {
    tree.listing().named(name).filter(|path| path.matches('/').count() <= 1)
}

/// What people wrote into an earlier config survives: its pitfalls, its excludes and keys that are not known here.
pub(super) fn draft(tree: &dyn Source, folder: &Folder, earlier: Option<Settings>) -> Result<Settings> {
    let Settings { pitfalls, excludes: added, others, .. } = earlier.unwrap_or_default();
    let mut settings = Settings::default();
    (settings.pitfalls, settings.others) = (pitfalls, others);
    settings.test_suites = test_suites(tree);
    settings.excludes = EXCLUDED_FOLDERS
        .iter()
        .map(|name| format!("**/{name}/**"))
        .chain(["**/*.bundle.js".into(), "**/*.min.js".into()])
        .collect();
    let added: Vec<String> = added.into_iter().filter(|pattern| !settings.excludes.contains(pattern)).collect();
    settings.excludes.extend(added);
    let marked = MARKERS.iter().filter(|(marker, _)| near_root(tree, marker).next().is_some());
    let mut extensions: Vec<&str> = marked.flat_map(|(_, extensions)| extensions.iter().copied()).collect();
    extensions.extend(
        UNMARKED_EXTENSIONS
            .iter()
            .filter(|_| MARKERS.iter().all(|(marker, _)| near_root(tree, marker).next().is_none())),
    );
    let excludes = Excludes::of(&settings)?;
    extensions.extend(
        tree.listing().paths().filter(|path| Language::of_path(path).is_some() && !excludes.cover(path)).map(extension),
    );
    insert(&mut settings.extensions, extensions.into_iter().map(str::to_owned));

    let mut counts: BTreeMap<&str, BTreeMap<&str, usize>> = BTreeMap::new();
    for (top, rest) in code_files(tree, &settings)?.into_iter().filter_map(|path| path.split_once('/')) {
        let children = counts.entry(top).or_default();
        rest.split_once('/').into_iter().for_each(|(child, _)| *children.entry(child).or_default() += 1);
    }
    let capabilities = folder.base_capabilities();
    for (top, children) in counts {
        let large: Vec<String> = children
            .iter()
            .filter(|(_, count)| **count >= SPLIT_AT.1)
            .map(|(child, _)| paths::child(top, child))
            .collect();
        for path in if large.len() >= SPLIT_AT.0 { large } else { vec![top.to_owned()] } {
            let module = settings.module_or_new(&module_name(&path));
            module.paths.push(path + "/");
            let shared = capabilities.iter().filter(|(id, _)| overlap(id, &module.name));
            let specs: Vec<String> = shared.map(|(id, _)| format!("specs/{id}/spec.md")).collect();
            insert(&mut module.specs, specs);
        }
    }
    Ok(settings)
}

pub(super) fn test_suites(tree: &dyn Source) -> Vec<TestSuite> {
    let command = |marker: &str, path: &str| match marker {
        "Gemfile" => Some("bundle exec rspec".to_owned()),
        "go.mod" => Some("go test ./...".to_owned()),
        _ => Some(
            serde_json::from_str::<serde_json::Value>(&tree.text(path)?).ok()?["scripts"]["test"].as_str()?.to_owned(),
        ),
    };
    let mut suites = Vec::new();
    for (marker, path) in ["Gemfile", "go.mod", "package.json"]
        .into_iter()
        .flat_map(|marker| near_root(tree, marker).map(move |path| (marker, path)))
    {
        let dir = Some(paths::parent(path)).filter(|dir| !dir.is_empty()).unwrap_or(".").to_owned();
        suites.extend(command(marker, path).map(|command| {
            let plain = format!("cd {dir} && {command}");
            let in_devbox = format!("devbox run -- bash -c '{}'", plain.replace('\'', r"'\''"));
            TestSuite {
                command: if tree.listing().contains("devbox.json") { in_devbox } else { plain },
                dir,
                ..TestSuite::default()
            }
        }));
    }
    suites.sort_by(|a, b| (&a.dir, &a.command).cmp(&(&b.dir, &b.command)));
    suites.dedup();
    suites
}

/// Code files in no module.
pub(super) fn drift<'t>(tree: &'t dyn Source, settings: &Settings) -> Result<Vec<&'t str>> {
    Ok(code_files(tree, settings)?.into_iter().filter(|path| settings.module_of(path).is_none()).collect())
}

/// Gives each stray file's folder to the one module that lies nearest to it, and returns the files that have none.
pub(super) fn assign<'t>(settings: &mut Settings, strays: Vec<&'t str>) -> Vec<&'t str> {
    let before = settings.clone();
    let is_unresolved = |path: &&str| {
        let shared = |prefix: &String| {
            prefix.split('/').zip(paths::parent(path).split('/')).take_while(|(a, b)| a == b && !a.is_empty()).count()
        };
        let nearness: Vec<usize> =
            before.modules.iter().map(|module| module.paths.iter().map(shared).max().unwrap_or(0)).collect();
        let best = nearness
            .iter()
            .copied()
            .max()
            .filter(|&best| best > 0 && nearness.iter().filter(|&&other| other == best).count() == 1);
        let position = nearness.iter().position(|&other| Some(other) == best);
        position.map(|position| insert(&mut settings.modules[position].paths, [claim(&before, path)])).is_none()
    };
    strays.into_iter().filter(is_unresolved).collect()
}

/// A file's folder, or the file alone where the folder would take in other modules and all that is added later.
fn claim(settings: &Settings, path: &str) -> String {
    let folder = format!("{}/", paths::parent(path));
    let is_shared = folder == "/"
        || settings
            .modules
            .iter()
            .flat_map(|module| &module.paths)
            .any(|prefix| prefix.starts_with(&folder) && prefix.ends_with('/'));
    if is_shared { path.to_owned() } else { folder }
}

/// Puts every stray file into a module, new ones where need be, and returns how many there were.
pub(super) fn settle(tree: &dyn Source, settings: &mut Settings) -> Result<usize> {
    let strays = drift(tree, settings)?;
    let count = strays.len();
    let mut unresolved = assign(settings, strays);
    unresolved.sort_by_key(|path| path.matches('/').count());
    for path in unresolved {
        if settings.module_of(path).is_none() {
            let name = Some(module_name(paths::parent(path))).filter(|name| !name.is_empty());
            let claimed = claim(settings, path);
            insert(&mut settings.module_or_new(name.as_deref().unwrap_or(ROOT_MODULE)).paths, [claimed]);
        }
    }
    Ok(count)
}
