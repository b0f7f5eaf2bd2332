//! What the config says about imports beside the layers: forbidden ones, independent siblings and exceptions.

use anyhow::{Result, bail};
use auditscan_grammars::{Family, Item};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::config::{Config, Texts};
use crate::facts::{ImportFact, is_barrel_name};
use crate::paths::{self, Pattern};
use crate::{Project, SourceFile, code};

/// What an exception calls the `[[layer]]` tables.
pub const LAYERS: &str = "layers";

/// Paths in which one that starts with `!` takes files out again. The last that matches a file decides.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Texts")]
#[schemars(with = "Texts", inline)]
pub struct PathSet(Vec<(bool, Pattern)>);

impl TryFrom<Texts> for PathSet {
    type Error = String;

    fn try_from(written: Texts) -> Result<Self, String> {
        let entry = |path: &String| {
            let removed = path.trim().strip_prefix('!');
            Ok((removed.is_none(), Pattern::try_from(removed.unwrap_or(path).to_owned())?))
        };
        written.as_slice().iter().map(entry).collect::<Result<_, _>>().map(Self)
    }
}

impl PathSet {
    pub fn is_empty(&self) -> bool {
        self.included().next().is_none()
    }

    /// What messages call the set.
    pub fn first(&self) -> &str {
        self.included().next().map_or("", Pattern::as_str)
    }

    pub fn contains(&self, path: &str) -> bool {
        self.deciding(path).is_some()
    }

    /// The folder or file that one of the paths names, and that holds this file.
    pub fn member<'a>(&self, path: &'a str) -> Option<&'a str> {
        self.deciding(path)?.holder(path)
    }

    fn deciding(&self, path: &str) -> Option<&Pattern> {
        let (is_included, pattern) = self.0.iter().rev().find(|(_, pattern)| pattern.matches(path))?;
        is_included.then_some(pattern)
    }

    fn included(&self) -> impl Iterator<Item = &Pattern> {
        self.0.iter().filter(|(is_included, _)| *is_included).map(|(_, pattern)| pattern)
    }
}

/// Packages by the name that imports give them. A name covers the modules below it.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Packages(Texts);

impl Packages {
    pub fn is_empty(&self) -> bool {
        self.0.as_slice().is_empty()
    }

    pub fn names(&self) -> &[String] {
        self.0.as_slice()
    }

    /// The package that an import takes from.
    pub fn imported_by(&self, file: &SourceFile, fact: &ImportFact) -> Option<&str> {
        let (family, import) = (file.family?, &fact.import);
        let is_taken = |package: &&str| match family {
            Family::Python => {
                let whole = package.rsplit_once('.').is_some_and(|(module, last)| {
                    import.module == module && matches!(&import.item, Item::Named(name) if name == last)
                });
                whole || is_below(&import.module, package, ".")
            }
            Family::Rust => is_below(&import.module, &package.replace('-', "_"), "::"),
            Family::Script | Family::Go => {
                is_below(import.module.trim_start_matches("node:"), package.trim_start_matches("node:"), "/")
            }
        };
        self.0.as_slice().iter().map(|package| package.trim()).find(is_taken)
    }
}

fn is_below(module: &str, package: &str, separator: &str) -> bool {
    module.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with(separator))
}

/// Imports that some files may not make.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Forbid {
    /// What messages and exceptions call it.
    pub name: Option<String>,
    /// Folders in each of which it holds separately. `from` and `to` then start there.
    #[serde(default)]
    pub within: PathSet,
    /// The files that are restricted.
    pub from: PathSet,
    /// The project's files that they may not import.
    #[serde(default)]
    pub to: PathSet,
    /// The packages that they may not import.
    #[serde(default)]
    pub packages: Packages,
    /// Also report an import that gets there through other files.
    #[serde(default)]
    pub indirect: bool,
    /// Shown with each finding.
    pub reason: Option<String>,
}

/// Siblings that may not import one another.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Independent {
    /// What messages and exceptions call it.
    pub name: Option<String>,
    /// Folders in each of which it holds separately. `paths` then start there.
    #[serde(default)]
    pub within: PathSet,
    /// The siblings. Each folder or file that a glob matches is one.
    pub paths: PathSet,
    /// Also report an import that gets there through other files.
    #[serde(default)]
    pub indirect: bool,
    /// Shown with each finding.
    pub reason: Option<String>,
}

impl Independent {
    /// The sibling that holds a file. The barrel that gathers the siblings is none, and `a.rs` is one with `a/`.
    pub fn sibling<'a>(&self, path: &'a str) -> Option<&'a str> {
        let member = self.paths.member(path)?;
        let is_named = || self.paths.included().any(|pattern| pattern.as_str() == path);
        (member != path || !is_barrel_name(path) || is_named()).then(|| member.trim_end_matches(".rs"))
    }
}

/// An import that is accepted, with the reason.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Exception {
    /// The files that import.
    pub from: PathSet,
    /// The project's files that they may import.
    #[serde(default)]
    pub to: PathSet,
    /// The packages that they may import.
    #[serde(default)]
    pub packages: Packages,
    /// Where it applies: `layers`, or the name of a `[[forbid]]` or `[[independent]]`. Everywhere when left out.
    #[serde(default)]
    pub boundary: Texts,
    /// Why the import is acceptable.
    pub reason: String,
}

impl Exception {
    pub fn applies_to(&self, boundary: Option<&str>) -> bool {
        let names = self.boundary.as_slice();
        names.is_empty() || names.iter().any(|name| Some(name.as_str()) == boundary)
    }

    /// `to` is the file that the import leads to, if it leads to one.
    pub fn accepts(&self, file: &SourceFile, fact: &ImportFact, to: Option<&SourceFile>) -> bool {
        self.from.contains(&file.path)
            && (to.is_some_and(|to| self.to.contains(&to.path)) || self.packages.imported_by(file, fact).is_some())
    }
}

/// The folder of `within` that holds a file, or the root when `within` is left out.
pub fn container<'a>(within: &PathSet, path: &'a str) -> Option<&'a str> {
    if within.is_empty() { Some("") } else { within.member(path).filter(|folder| *folder != path) }
}

/// A path as seen from a folder that holds it.
pub fn inside<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    paths::is_within(path, folder).then(|| path[folder.len()..].trim_start_matches('/'))
}

/// Rejects tables that could never have an effect.
pub(crate) fn check(config: &Config, text: &str) -> Result<()> {
    fn tables<'a, T>(list: &'a [Spanned<T>], text: &'a str) -> impl Iterator<Item = (usize, &'a T)> {
        list.iter().map(|table| (text[..table.span().start].matches('\n').count() + 1, table.get_ref()))
    }
    for (line, forbid) in tables(&config.forbidden, text) {
        if forbid.from.is_empty() || forbid.to.is_empty() && forbid.packages.is_empty() {
            bail!("line {line}: this `[[forbid]]` forbids nothing; give it `from`, and `to` or `packages`");
        }
    }
    for (line, siblings) in tables(&config.independent, text) {
        if siblings.paths.included().count() < 2 && !siblings.paths.included().any(Pattern::is_glob) {
            bail!("line {line}: this `[[independent]]` has no siblings; list two paths, or a glob such as `src/*`");
        }
    }
    let names = config.forbidden.iter().map(|table| &table.get_ref().name);
    let names = names.chain(config.independent.iter().map(|table| &table.get_ref().name));
    let names: Vec<&str> = names.flatten().map(String::as_str).chain([LAYERS]).collect();
    for (line, exception) in tables(&config.exceptions, text) {
        if exception.reason.trim().is_empty() {
            bail!("line {line}: this `[[exception]]` gives no reason; say why the import is acceptable");
        }
        if exception.from.is_empty() || exception.to.is_empty() && exception.packages.is_empty() {
            bail!("line {line}: this `[[exception]]` names no import; give it `from`, and `to` or `packages`");
        }
        if let Some(name) = exception.boundary.as_slice().iter().find(|name| !names.contains(&name.as_str())) {
            bail!("line {line}: no boundary is named {}; use `layers` or the `name` of another table", code(name));
        }
    }
    Ok(())
}

/// Paths that match no file, and exceptions that no import needs.
pub(crate) fn notices(project: &Project) -> Vec<String> {
    let config = &project.config;
    let forbidden = config.forbidden.iter().map(Spanned::get_ref);
    let forbidden = forbidden.flat_map(|table| [&table.from, &table.to].map(|set| ("forbid", &table.within, set)));
    let siblings = config.independent.iter().map(Spanned::get_ref);
    let mut notices = Vec::new();
    for (table, within, set) in forbidden.chain(siblings.map(|table| ("independent", &table.within, &table.paths))) {
        let seen = || project.paths().filter_map(|path| inside(container(within, path)?, path));
        for pattern in set.included().filter(|pattern| !seen().any(|path| pattern.matches(path))) {
            let path = code(pattern.as_str());
            notices.push(format!("The path {path} under `[[{table}]]` matches no file; correct it in the config."));
        }
    }
    for exception in config.exceptions.iter().map(Spanned::get_ref) {
        let makes_use = |file: &SourceFile| {
            file.imports().any(|(fact, target)| {
                let mut ends = target.files().iter().map(|&id| Some(project.file(id))).chain([None]);
                ends.any(|to| exception.accepts(file, fact, to))
            })
        };
        if !project.files().iter().filter(|file| exception.from.contains(&file.path)).any(makes_use) {
            let from = code(exception.from.first());
            notices.push(format!("An exception for {from} matches no import; remove it, or it will hide the next."));
        }
    }
    notices.sort();
    notices.dedup();
    notices
}
