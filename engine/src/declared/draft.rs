//! A config in the making, and its text.

use serde::Serialize;
use toml::Value;

use crate::boundaries::LAYERS;
use crate::printable;

const HEADER: &str = "\
# The settings of auditscan. Paths start at this file's folder, and may be folders, files or globs.
# `auditscan schema config` describes every key.

# Files that are not read at all, written as in .gitignore.
# exclude = [\"third_party\"]

# Where thresholds and weights belong. Once this is set, one hardcoded elsewhere is a violation.
# priors = [\"src/settings\"]

# Where fake data and test doubles may live, beside tests, mocks and fixtures.
# fakes = [\"src/testing\"]

# The files that wire the program together. They may import any layer.
";

/// Something that was, or was not, carried over from a file.
#[derive(Clone, PartialEq, Serialize)]
pub struct Remark {
    pub file: String,
    pub what: String,
}

#[derive(Clone, Serialize)]
pub struct DraftLayer {
    pub name: String,
    pub paths: Vec<String>,
    #[serde(skip)]
    pub is_source_truth: bool,
}

impl DraftLayer {
    pub fn new(name: &str, paths: Vec<String>) -> Self {
        Self { name: name.to_owned(), paths, is_source_truth: false }
    }

    pub(super) fn text(&self) -> String {
        let truth = self.is_source_truth.then_some(("source-truth", true.into()));
        let entries = [("name", self.name.as_str().into()), ("paths", self.paths.clone().into())];
        table("layer", entries.into_iter().chain(truth))
    }
}

#[derive(Default)]
pub struct Draft {
    pub composition_root: Vec<String>,
    pub layers: Vec<DraftLayer>,
    pub taken: Vec<Remark>,
    pub left: Vec<Remark>,
    pub(super) allow_type_imports: bool,
    layers_file: Option<String>,
    /// Each with the file that it comes from.
    tables: Vec<(String, String)>,
}

impl Draft {
    pub(super) fn take(&mut self, file: &str, what: String) {
        self.taken.push(Remark { file: file.to_owned(), what });
    }

    pub(super) fn leave(&mut self, file: &str, what: String) {
        let remark = Remark { file: file.to_owned(), what };
        if !self.left.contains(&remark) {
            self.left.push(remark);
        }
    }

    pub(super) fn add<const N: usize>(&mut self, file: &str, kind: &str, entries: [(&str, Value); N]) {
        let text = table(kind, entries);
        if self.tables.iter().all(|(_, known)| *known != text) {
            self.tables.push((file.to_owned(), text));
        }
    }

    /// Adds an order of layers, and returns the name by which exceptions refer to it. A config has one such order, so
    /// any other, and one that repeats `within` several folders, is written as what each layer may not import.
    pub(super) fn add_order<'a>(
        &mut self,
        file: &str,
        name: &'a str,
        within: &[String],
        order: &[DraftLayer],
    ) -> &'a str {
        let all_paths: Vec<&String> = order.iter().flat_map(|layer| &layer.paths).collect();
        let repeats = (0..all_paths.len()).any(|at| all_paths[..at].contains(&all_paths[at]));
        if within.is_empty() && self.layers.is_empty() && !repeats {
            self.layers = order.to_vec();
            self.layers_file = Some(file.to_owned());
            return LAYERS;
        }
        for (position, layer) in order.iter().enumerate().skip(1) {
            let above: Vec<String> = order[..position].iter().flat_map(|layer| layer.paths.clone()).collect();
            self.add(
                file,
                "forbid",
                [
                    ("name", name.into()),
                    ("within", within.to_vec().into()),
                    ("from", layer.paths.clone().into()),
                    ("to", above.into()),
                    ("indirect", true.into()),
                ],
            );
        }
        name
    }

    pub fn declares_nothing(&self) -> bool {
        self.layers.is_empty() && self.tables.is_empty()
    }

    pub fn text(&self) -> String {
        let mut text = HEADER.to_owned();
        text += &match self.composition_root.as_slice() {
            [] => "# composition-root = [\"src/main.ts\"]\n".to_owned(),
            paths => entry("composition-root", &paths.to_vec().into()),
        };
        if self.allow_type_imports {
            text += "\n# Imports that only a type checker sees may cross any boundary.\nallow-type-imports = true\n";
        }
        if !self.layers.is_empty() {
            let origin = self.layers_file.as_deref().map(|file| format!(", as in {}", printable(file)));
            text += &format!(
                "\n# The layers from the top down{}. Each may import those below it.\n",
                origin.unwrap_or_default()
            );
            text += "# Add `source-truth = true` to the one that holds only measured data.\n";
            text += &self.layers.iter().map(DraftLayer::text).collect::<Vec<_>>().join("\n");
        }
        for group in self.tables.chunk_by(|a, b| a.0 == b.0) {
            text += &format!("\n# From {}.\n", printable(&group[0].0));
            text += &group.iter().map(|(_, table)| table.as_str()).collect::<Vec<_>>().join("\n");
        }
        if !self.left.is_empty() {
            text += "\n# Not carried over:\n";
            text.extend(self.left.iter().map(|left| printable(&format!("# - {}: {}", left.file, left.what)) + "\n"));
        }
        text
    }
}

/// Leaves out what is false or empty, since that is every key's default.
fn table<'a>(kind: &str, entries: impl IntoIterator<Item = (&'a str, Value)>) -> String {
    let is_default = |value: &Value| {
        value.as_bool() == Some(false) || value.as_str() == Some("") || value.as_array().is_some_and(Vec::is_empty)
    };
    let lines = entries.into_iter().filter(|(_, value)| !is_default(value)).map(|(key, value)| entry(key, &value));
    format!("[[{kind}]]\n{}", lines.collect::<String>())
}

fn entry(key: &str, value: &Value) -> String {
    const LINE_WIDTH: usize = 110;
    let line = format!("{key} = {value}\n");
    match value.as_array().filter(|_| line.len() > LINE_WIDTH) {
        Some(items) => format!("{key} = [\n{}]\n", items.iter().map(|item| format!("  {item},\n")).collect::<String>()),
        None => line,
    }
}
