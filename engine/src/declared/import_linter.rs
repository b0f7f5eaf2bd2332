//! import-linter's contracts, from `.importlinter`, `setup.cfg` or `pyproject.toml`.

use std::collections::BTreeMap;

use configparser::ini::Ini;

use super::python_modules::Modules;
use super::{Draft, DraftLayer};
use crate::source::Source;
use crate::{code, paths};

const EXCEPTION_LISTS: [&str; 3] = ["ignore_imports", "ignored_imports", "allowed_imports"];
/// The other options that are carried over, or that do not bear on which imports are allowed.
const KNOWN_OPTIONS: &str = "id name type layers containers exhaustive exhaustive_ignores modules source_modules \
    forbidden_modules protected_modules allowed_importers allow_indirect_imports as_packages broken_contract_guidance \
    unmatched_ignore_imports_alerting unmatched_ignored_imports_alerting";

pub(super) fn may_hold(name: &str) -> bool {
    matches!(name, ".importlinter" | "setup.cfg" | "pyproject.toml" | "importlinter.toml")
}

/// The options of the session or of one contract, each as a list.
#[derive(Default)]
struct Options(BTreeMap<String, Vec<String>>);

impl Options {
    fn list(&self, key: &str) -> &[String] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.list(key).first().map(String::as_str)
    }

    fn flag(&self, key: &str) -> Option<bool> {
        self.text(key).map(|value| value.eq_ignore_ascii_case("true"))
    }
}

/// The session's options, if the file has any, and its contracts.
type Sections = (Option<Options>, Vec<Options>);

fn from_ini(text: &str) -> Result<Sections, String> {
    let mut ini = Ini::new();
    ini.set_multiline(true);
    ini.set_inline_comment_symbols(Some(&['#']));
    let (mut session, mut contracts) = (None, Vec::new());
    for (section, entries) in ini.read(text.replace('\r', ""))? {
        let lines =
            |value: &str| value.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect();
        let options =
            Options(entries.into_iter().map(|(key, value)| (key, lines(&value.unwrap_or_default()))).collect());
        if section == "importlinter" {
            session = Some(options);
        } else if section.starts_with("importlinter:") {
            contracts.push(options);
        }
    }
    Ok((session, contracts))
}

/// In a file of its own, the options may stand at the top.
fn from_toml(text: &str, is_own_file: bool) -> Result<Sections, String> {
    let manifest: serde_json::Value = toml::from_str(text).map_err(|error| error.message().to_owned())?;
    let options = |table: &serde_json::Value| {
        let word =
            |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
        let list = |value: &serde_json::Value| {
            value.as_array().map_or_else(|| vec![word(value)], |items| items.iter().map(word).collect())
        };
        Some(Options(table.as_object()?.iter().map(|(key, value)| (key.clone(), list(value))).collect()))
    };
    let session = Some(&manifest["tool"]["importlinter"])
        .filter(|nested| !is_own_file || nested.is_object())
        .unwrap_or(&manifest);
    Ok((options(session), session["contracts"].as_array().into_iter().flatten().filter_map(options).collect()))
}

pub(super) fn read(source: &dyn Source, file: &str, draft: &mut Draft) {
    let is_own_file = paths::file_name(file).contains("importlinter");
    let Some(text) = source.text(file).filter(|text| is_own_file || text.to_ascii_lowercase().contains("importlinter"))
    else {
        return;
    };
    let (session, contracts) =
        match if file.ends_with(".toml") { from_toml(&text, is_own_file) } else { from_ini(&text) } {
            Ok((Some(session), contracts)) => (session, contracts),
            Ok((None, contracts)) if contracts.is_empty() => return,
            Ok(_) => return draft.leave(file, "its contracts, because no section names the root package".to_owned()),
            Err(cause) => {
                return draft.leave(file, format!("its contracts, because it cannot be parsed: {}", code(&cause)));
            }
        };
    let roots = [session.list("root_package"), session.list("root_packages")].concat();
    let modules = Modules::new(source, paths::parent(file), &roots);
    if let Some(missing) = roots.iter().find(|root| !modules.has_root(root)) {
        return draft.leave(file, format!("its contracts, because the root package {} was not found", code(missing)));
    }
    draft.allow_type_imports |= session.flag("exclude_type_checking_imports") == Some(true);
    for (position, options) in contracts.iter().enumerate() {
        let name = options.text("name").map_or_else(|| format!("contract {}", position + 1), str::to_owned);
        Contract { file, name: &name, options, modules: &modules, draft }.carry_over();
    }
}

struct Contract<'a> {
    file: &'a str,
    name: &'a str,
    options: &'a Options,
    modules: &'a Modules<'a>,
    draft: &'a mut Draft,
}

impl<'a> Contract<'a> {
    fn carry_over(mut self) {
        let kind = self.options.text("type").unwrap_or_default();
        let boundaries = match kind {
            "layers" => self.layers(),
            "forbidden" => self.forbidden(),
            "independence" => self.independence(),
            "protected" => self.protected(),
            _ => return self.leave(&format!("the type {} has no counterpart", code(kind))),
        };
        if boundaries.is_empty() {
            return self.leave("too few of its modules exist for it to forbid anything");
        }
        let is_known = |key: &&String| KNOWN_OPTIONS.split(' ').chain(EXCEPTION_LISTS).any(|known| known == *key);
        for key in self.options.0.keys().filter(|key| !is_known(key)) {
            self.leave(&format!("the option {} has no counterpart", code(key)));
        }
        self.exceptions(&boundaries);
        self.draft.take(self.file, format!("the {kind} contract {}", code(self.name)));
    }

    fn leave(&mut self, why: &str) {
        self.draft.leave(self.file, format!("in the contract {}, {why}", code(self.name)));
    }

    fn paths(&mut self, expressions: &[String], as_packages: bool) -> Vec<String> {
        for expression in expressions {
            if self.modules.paths(std::slice::from_ref(expression), as_packages).is_empty() {
                self.leave(&format!("no module matches {}", code(expression)));
            }
        }
        self.modules.paths(expressions, as_packages)
    }

    fn reason(&self) -> (&'static str, toml::Value) {
        ("reason", self.options.list("broken_contract_guidance").join(" ").into())
    }

    fn as_packages(&self) -> bool {
        self.options.flag("as_packages") != Some(false)
    }

    /// Each of these returns the names of the boundaries that it added.
    fn layers(&mut self) -> Vec<&'a str> {
        if self.options.flag("exhaustive") == Some(true) {
            self.leave("`exhaustive` has no counterpart: a new module outside the layers is not reported");
        }
        let containers = self.options.list("containers");
        let mut folders: Vec<String> = containers.iter().flat_map(|container| self.modules.stems(container)).collect();
        let mut boundaries = match containers {
            [] => self.order("", &[]),
            [only] if !only.contains('*') => self.order(&format!("{only}."), &[]),
            _ if folders.is_empty() => Vec::new(),
            // A table gives a file one container, so containers that may nest get a table each.
            _ if folders.iter().any(|a| {
                a.contains("**") || folders.iter().any(|b| a != b && super::matches_any(b, [a.as_str()].into_iter()))
            }) =>
            {
                folders = folders.iter().flat_map(|stem| self.modules.folders(stem)).collect();
                folders.chunks(1).flat_map(|folder| self.order("", folder)).collect()
            }
            _ => self.order("", &folders),
        };
        boundaries.sort_unstable();
        boundaries.dedup();
        boundaries
    }

    /// `a | b` are independent siblings in one layer, `a : b` may import each other, and `(a)` need not exist.
    fn order(&mut self, prefix: &str, within: &[String]) -> Vec<&'a str> {
        let (mut order, mut boundaries) = (Vec::new(), Vec::new());
        for line in self.options.list("layers") {
            let mut found: Vec<(&str, Vec<String>)> = Vec::new();
            for written in line.split(['|', ':']).map(str::trim) {
                let module = written.trim_matches(['(', ')']);
                let whole = [format!("{prefix}{module}")];
                let paths = match within {
                    [] if written == module => self.paths(&whole, true),
                    [] => self.modules.paths(&whole, true),
                    containers => self.modules.paths_within(containers, module),
                };
                found.extend((!paths.is_empty()).then_some((module, paths)));
            }
            let (names, paths): (Vec<&str>, Vec<Vec<String>>) = found.into_iter().unzip();
            if line.contains('|') && names.len() > 1 {
                boundaries.push(self.siblings(within, paths.concat()));
            }
            order.extend((!names.is_empty()).then(|| DraftLayer::new(&names.join(", "), paths.concat())));
        }
        if order.len() > 1 {
            boundaries.push(self.draft.add_order(self.file, self.name, within, &order));
        }
        boundaries
    }

    fn siblings(&mut self, within: &[String], paths: Vec<String>) -> &'a str {
        let entries = [
            ("name", self.name.into()),
            ("within", within.to_vec().into()),
            ("paths", paths.into()),
            ("indirect", true.into()),
            self.reason(),
        ];
        self.draft.add(self.file, "independent", entries);
        self.name
    }

    fn independence(&mut self) -> Vec<&'a str> {
        let paths = self.paths(self.options.list("modules"), true);
        let has_siblings = paths.len() > 1 || paths.iter().any(|path| path.contains('*'));
        has_siblings.then(|| self.siblings(&[], paths)).into_iter().collect()
    }

    fn forbid(&mut self, from: Vec<String>, to: Vec<String>, packages: Vec<String>, indirect: bool) -> Vec<&'a str> {
        if from.is_empty() || to.is_empty() && packages.is_empty() {
            return Vec::new();
        }
        let entries = [
            ("name", self.name.into()),
            ("from", from.into()),
            ("to", to.into()),
            ("packages", packages.into()),
            ("indirect", indirect.into()),
            self.reason(),
        ];
        self.draft.add(self.file, "forbid", entries);
        vec![self.name]
    }

    fn forbidden(&mut self) -> Vec<&'a str> {
        let (own, packages): (Vec<_>, Vec<_>) =
            self.options.list("forbidden_modules").iter().cloned().partition(|module| self.modules.is_own(module));
        let from = self.paths(self.options.list("source_modules"), self.as_packages());
        let to = self.paths(&own, self.as_packages());
        self.forbid(from, to, packages, self.options.flag("allow_indirect_imports") != Some(true))
    }

    fn protected(&mut self) -> Vec<&'a str> {
        let allowed = self.paths(self.options.list("allowed_importers"), self.as_packages());
        let everything = self.modules.paths(&["*".to_owned()], true);
        let mut boundaries = Vec::new();
        for module in self.options.list("protected_modules").chunks(1) {
            let to = self.paths(module, self.as_packages());
            let exempt = allowed.iter().chain(&to).filter(|path| !path.starts_with('!')).map(|path| format!("!{path}"));
            let from = everything.iter().cloned().chain(exempt).collect();
            boundaries.extend(self.forbid(from, to, Vec::new(), false));
        }
        boundaries.dedup();
        boundaries
    }

    fn exceptions(&mut self, boundaries: &[&str]) {
        let options = self.options;
        for (key, line) in EXCEPTION_LISTS.iter().flat_map(|key| options.list(key).iter().map(move |line| (key, line)))
        {
            let Some((importer, imported)) = line.split_once("->") else {
                self.leave(&format!("the ignored import {} has no arrow", code(line)));
                continue;
            };
            let [importer, imported] = [importer, imported].map(|module| vec![module.trim().to_owned()]);
            let from = self.paths(&importer, false);
            let (to, packages) = if self.modules.is_own(&imported[0]) {
                (self.paths(&imported, false), Vec::new())
            } else {
                (Vec::new(), imported)
            };
            if !from.is_empty() && (!to.is_empty() || !packages.is_empty()) {
                let entries = [
                    ("from", from.into()),
                    ("to", to.into()),
                    ("packages", packages.into()),
                    ("boundary", boundaries.to_vec().into()),
                    ("reason", format!("Listed under {key} in {}", self.file).into()),
                ];
                self.draft.add(self.file, "exception", entries);
            }
        }
    }
}
