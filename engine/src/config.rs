//! `auditscan.toml`.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use crate::boundaries::{self, Exception, Forbid, Independent};
use crate::paths::Pattern;
use crate::vocabulary::Vocabulary;
use crate::{Catalogue, Status};

pub const FILE_NAME: &str = "auditscan.toml";

/// The settings of auditscan for one project.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "auditscan.toml")]
pub struct Config {
    /// Files that are not read at all, written as in `.gitignore`.
    pub exclude: Exclusions,
    /// The files that wire the program together. They may import any layer.
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "Texts")]
    pub composition_root: Vec<Pattern>,
    /// Where tunable values belong. Once it is declared, a hardcoded prior elsewhere is a violation.
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "Texts")]
    pub priors: Vec<Pattern>,
    /// More places where fake data and test doubles may live.
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "Texts")]
    pub fakes: Vec<Pattern>,
    /// More golden files.
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "Texts")]
    pub baselines: Vec<Pattern>,
    /// More folders or files of the project's own rules, beside `.auditscan/rules`.
    pub rule_files: Texts,
    /// Imports that only a type checker sees may cross any boundary.
    pub allow_type_imports: bool,
    /// The layers from the top down. A layer may import any layer below it.
    #[serde(rename = "layer")]
    pub layers: Vec<Layer>,
    #[serde(rename = "forbid")]
    #[schemars(with = "Vec<Forbid>")]
    pub forbidden: Vec<Spanned<Forbid>>,
    #[schemars(with = "Vec<Independent>")]
    pub independent: Vec<Spanned<Independent>>,
    #[serde(rename = "exception")]
    #[schemars(with = "Vec<Exception>")]
    pub exceptions: Vec<Spanned<Exception>>,
    /// Settings by the id of a rule.
    #[serde(rename = "rule")]
    #[schemars(with = "BTreeMap<String, RuleSettings>")]
    pub rules: BTreeMap<Spanned<String>, RuleSettings>,
    /// More words by the name of a word list.
    #[serde(rename = "vocabulary")]
    #[schemars(with = "BTreeMap<String, Vec<String>>")]
    additions: BTreeMap<Spanned<String>, Vec<String>>,
    #[serde(skip)]
    pub vocabulary: Vocabulary,
    /// Where the boundaries come from, when there is no config file.
    #[serde(skip)]
    pub(crate) origins: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Layer {
    /// What messages call the layer.
    #[schemars(with = "String")]
    name: Spanned<String>,
    /// Its folders, files or globs.
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "Texts")]
    pub paths: Vec<Pattern>,
    /// What its outputs must carry.
    #[serde(default)]
    pub outputs: Vec<Quality>,
    /// Any output that lacks one of them is a violation, however little it seems to need it.
    #[serde(default)]
    pub every_output: bool,
    /// It holds only what was measured: no fake data, priors or invented values.
    #[serde(default)]
    pub source_truth: bool,
}

impl Layer {
    pub fn name(&self) -> &str {
        self.name.get_ref()
    }
}

/// What an output can carry: the columns of the omission table, in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Quality {
    Provenance,
    Confidence,
    Lineage,
    Contract,
    Null,
    Baseline,
}

impl Quality {
    pub const ALL: [Self; 6] =
        [Self::Provenance, Self::Confidence, Self::Lineage, Self::Contract, Self::Null, Self::Baseline];

    pub fn name(self) -> &'static str {
        ["provenance", "confidence", "lineage", "contract", "null", "baseline"][self as usize]
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RuleSettings {
    /// `false` switches the rule off, unless `--rule` names it.
    enabled: Option<bool>,
    /// Findings above this status are lowered to it.
    pub max_status: Option<Status>,
    /// Its findings in these files are dropped.
    pub exclude: Exclusions,
}

impl RuleSettings {
    pub fn is_enabled(&self) -> bool {
        self.enabled != Some(false)
    }
}

/// Patterns in the style of `.gitignore`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
#[schemars(with = "Vec<String>", inline)]
pub struct Exclusions {
    pub lines: Vec<String>,
    matcher: Option<Gitignore>,
}

impl TryFrom<Vec<String>> for Exclusions {
    type Error = ignore::Error;

    fn try_from(lines: Vec<String>) -> Result<Self, Self::Error> {
        let mut builder = GitignoreBuilder::new("");
        for line in &lines {
            let line = line.trim();
            builder.add_line(None, line.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(line))?;
        }
        Ok(Self { matcher: Some(builder.build()?), lines })
    }
}

impl Exclusions {
    pub fn covers(&self, path: &str, is_folder: bool) -> bool {
        self.matcher.as_ref().is_some_and(|matcher| matcher.matched_path_or_any_parents(path, is_folder).is_ignore())
    }
}

/// One value, or a list of them.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum Texts {
    One(String),
    Many(Vec<String>),
}

impl Default for Texts {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl Texts {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Many(texts) => texts,
        }
    }
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Pattern>, D::Error> {
    let paths = Texts::deserialize(deserializer).map_err(|_| D::Error::custom("expected a path or a list of paths"))?;
    paths.as_slice().iter().cloned().map(Pattern::try_from).collect::<Result<_, _>>().map_err(D::Error::custom)
}

impl Config {
    pub fn parse(text: &str) -> Result<Self> {
        let mut config: Self = toml::from_str(text).map_err(|error| anyhow!("{}", error.to_string().trim_end()))?;
        let additions = config.additions.iter().map(|(name, entries)| (name.get_ref().clone(), entries.clone()));
        config.vocabulary = Vocabulary::new(&additions.collect());
        Ok(config)
    }

    /// Rejects what the file's shape cannot: unknown rules and tables, and layers that clash.
    pub(crate) fn check(&self, text: &str, catalogue: &Catalogue) -> Result<()> {
        let line = |name: &Spanned<String>| text[..name.span().start].matches('\n').count() + 1;
        if let Some(id) = self.rules.keys().find(|id| catalogue.info(id.get_ref()).is_none()) {
            bail!("line {}: there is no rule `{id}`; `auditscan rules` lists them", line(id));
        }
        let tables = catalogue.tables();
        if let Some(name) = self.additions.keys().find(|name| tables.iter().all(|table| table.name != name.get_ref())) {
            bail!("line {}: there is no word list `{name}`; `auditscan explain RULE` lists a rule's own", line(name));
        }
        for (position, layer) in self.layers.iter().enumerate() {
            let (name, line) = (layer.name(), line(&layer.name));
            if name.trim().is_empty() {
                bail!("line {line}: a layer's name is empty; give it the one that messages should use");
            }
            if layer.paths.is_empty() {
                bail!("line {line}: the layer `{name}` has no paths; list its folders, files or globs");
            }
            for earlier in &self.layers[..position] {
                if earlier.name() == name {
                    bail!("line {line}: two layers are named `{name}`; merge their paths or rename one");
                }
                if let Some(path) = layer.paths.iter().find(|a| earlier.paths.iter().any(|b| a.as_str() == b.as_str()))
                {
                    bail!(
                        "line {line}: `{}` is in both `{}` and `{name}`; keep it in one layer",
                        path.as_str(),
                        earlier.name()
                    );
                }
            }
        }
        boundaries::check(self, text)
    }

    pub(crate) fn with_origins(self, origins: impl IntoIterator<Item = String>) -> Self {
        Self { origins: origins.into_iter().collect(), ..self }
    }

    pub fn restricts_imports(&self) -> bool {
        !(self.layers.is_empty() && self.forbidden.is_empty() && self.independent.is_empty())
    }

    /// The position, from the top, of the layer that holds a file.
    pub(crate) fn layer_of(&self, path: &str) -> Option<usize> {
        let patterns =
            self.layers.iter().enumerate().rev().flat_map(|(at, layer)| layer.paths.iter().map(move |p| (at, p)));
        patterns.filter(|(_, pattern)| pattern.matches(path)).max_by_key(|(_, p)| p.specificity()).map(|(at, _)| at)
    }

    /// The only part of the config that the per-file step sees, apart from each file's purpose.
    pub(crate) fn added_words(&self) -> Vec<(&String, &Vec<String>)> {
        self.additions.iter().map(|(name, words)| (name.get_ref(), words)).collect()
    }

    pub fn settings(&self, rule: &str) -> Option<&RuleSettings> {
        self.rules.get(rule)
    }

    /// Every declared path, with what it declares.
    pub(crate) fn declared_paths(&self) -> impl Iterator<Item = (String, &Pattern)> {
        let keys = [
            ("composition-root", &self.composition_root),
            ("priors", &self.priors),
            ("fakes", &self.fakes),
            ("baselines", &self.baselines),
        ];
        let layers = self.layers.iter().map(|layer| (format!("the layer {}", crate::code(layer.name())), &layer.paths));
        let lists = keys.into_iter().map(|(key, paths)| (format!("`{key}`"), paths)).chain(layers);
        lists.flat_map(|(owner, paths)| paths.iter().map(move |pattern| (owner.clone(), pattern)))
    }
}
