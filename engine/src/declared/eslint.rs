//! The zones of ESLint's `no-restricted-paths`, as far as they are literals. The config is parsed, never run.

use auditscan_grammars::{Family, Kind, Language, Node};
use saphyr::Yaml;
use serde_json::Value;

use super::{Draft, matches_any};
use crate::code;
use crate::locals::Locals;
use crate::paths::{self, Pattern};
use crate::source::Source;

const RULE: &str = "no-restricted-paths";
/// Names may refer to one another in a circle, and each level can multiply the size.
const MOST_VALUES: usize = 100_000;
const MOST_DEPTH: usize = 40;

pub(super) fn may_hold(name: &str) -> bool {
    let is_data = [".json", ".yaml", ".yml", "rc"].iter().any(|end| name.ends_with(end));
    name == "package.json" || name.trim_start_matches('.').starts_with("eslint") && (is_data || is_script(name))
}

fn is_script(path: &str) -> bool {
    Language::of_path(path).is_some_and(|language| language.family() == Family::Script)
}

pub(super) fn read(source: &dyn Source, file: &str, draft: &mut Draft) {
    let Some(text) = source.text(file).filter(|text| text.contains(RULE)) else { return };
    let is_yaml = !is_script(file) && !text.trim_start().starts_with(['{', '/']);
    let blocks = if is_yaml { yaml_blocks(&text) } else { script_blocks(file, text) };
    let Some(blocks) = blocks.filter(|blocks| !blocks.is_empty() || is_script(file)) else {
        return draft.leave(file, format!("`{RULE}`, because its setting cannot be parsed"));
    };
    let reader = Reader { source, file };
    let is_off = |setting: &Value| [setting, &setting[0]].iter().any(|level| **level == "off" || **level == 0);
    let mut count = 0;
    for (position, block) in blocks.iter().enumerate().filter(|(_, block)| !is_off(&block.setting)) {
        let switched_off = blocks[position + 1..].iter().filter(|later| is_off(&later.setting));
        let exempt: Vec<String> =
            switched_off.flat_map(|later| reader.globs(&later.files)).chain(reader.globs(&block.ignores)).collect();
        let options = &block.setting[1];
        let Some(zones) = options["zones"].as_array() else {
            if !block.setting.is_string() && !block.setting.is_number() {
                draft.leave(file, format!("`{RULE}`, because its zones are computed"));
            }
            continue;
        };
        for (position, zone) in zones.iter().enumerate() {
            match reader.zone(block, zone, &exempt) {
                Ok([from, to]) => {
                    let reason = zone["message"].as_str().unwrap_or_default();
                    draft.add(file, "forbid", [("from", from.into()), ("to", to.into()), ("reason", reason.into())]);
                    count += 1;
                }
                Err(why) => draft.leave(file, format!("zone {} of `{RULE}`, because {why}", position + 1)),
            }
        }
    }
    if count > 0 {
        draft.take(file, format!("{} of `{RULE}`", crate::report::counted(count, "zone")));
    }
}

/// One setting of the rule, with the files that its part of the config is for. What is computed is `false`.
struct Block {
    setting: Value,
    files: Value,
    ignores: Value,
}

struct Reader<'a> {
    source: &'a dyn Source,
    file: &'a str,
}

impl Reader<'_> {
    /// In the older config format, a glob without a slash matches at any depth.
    fn globs(&self, written: &Value) -> Vec<String> {
        let is_flat = paths::file_name(self.file).contains(".config.");
        let anchor = |glob: &str| if is_flat || glob.contains('/') { glob.to_owned() } else { format!("**/{glob}") };
        let globs = strings(written).unwrap_or_default().into_iter().filter(|glob| !glob.starts_with('!'));
        let paths = globs.filter_map(|glob| paths::join(paths::parent(self.file), &anchor(glob)));
        paths.filter(|path| self.exists(path)).collect()
    }

    fn exists(&self, path: &str) -> bool {
        matches_any(path, self.source.listing().paths())
    }

    /// ESLint's `target` is who may not import, and its `from` is what they may not.
    fn zone(&self, block: &Block, zone: &Value, exempt: &[String]) -> Result<[Vec<String>; 2], String> {
        let literal = |value| strings(value).ok_or("it is computed, not written as literals");
        let resolve = |folder: &str, path: &str| {
            let is_extended = ["!(", "@(", "+(", "*(", "?("].iter().any(|opening| path.contains(opening));
            let joined =
                paths::join(folder, path).filter(|path| !is_extended && Pattern::try_from(path.clone()).is_ok());
            joined.ok_or_else(|| format!("the config has no way to write {}", code(path)))
        };
        let base = resolve(paths::parent(self.file), literal(&block.setting[1]["basePath"])?.first().unwrap_or(&""))?;
        let side = |key: &str| {
            let written = zone.get(key).and_then(strings).ok_or("it is computed, not written as literals")?;
            let mut paths = written.iter().map(|path| resolve(&base, path)).collect::<Result<Vec<_>, _>>()?;
            paths.retain(|path| self.exists(path));
            if paths.is_empty() { Err(format!("no file matches {}", code(&written.join(", ")))) } else { Ok(paths) }
        };
        let (mut from, mut to) = (side("target")?, side("from")?);
        if !block.files.is_null() && !self.covers(&self.globs(&block.files), &from) {
            return Err("`files` applies it to only a part of its target".to_owned());
        }
        // An exception starts at the forbidden folder, unless both are globs.
        let mut excepted = Vec::new();
        for written in literal(&zone["except"])? {
            for path in &to {
                excepted.push(format!("!{}", resolve(if path.contains('*') { &base } else { path }, written)?));
            }
        }
        to.extend(excepted);
        from.extend(exempt.iter().map(|path| format!("!{path}")));
        let rooted = |paths: Vec<String>| {
            paths.into_iter().map(|path| if path.is_empty() { ".".to_owned() } else { path }).collect()
        };
        Ok([rooted(from), rooted(to)])
    }

    fn covers(&self, outer: &[String], inner: &[String]) -> bool {
        let [outer, inner] =
            [outer, inner].map(|paths| paths.iter().cloned().flat_map(Pattern::try_from).collect::<Vec<_>>());
        let scripts = self.source.listing().paths().filter(|path| is_script(path) && paths::any_matches(&inner, path));
        scripts.into_iter().all(|path| paths::any_matches(&outer, path))
    }
}

fn strings(value: &Value) -> Option<Vec<&str>> {
    match value {
        Value::Null => Some(Vec::new()),
        Value::Array(items) => items.iter().map(Value::as_str).collect(),
        other => Some(vec![other.as_str()?]),
    }
}

fn is_rule(key: &str) -> bool {
    key.rsplit('/').next() == Some(RULE)
}

/// ESLint's JSON may hold comments, so it is read as a script too.
fn script_blocks(file: &str, text: String) -> Option<Vec<Block>> {
    let model = match Language::of_path(file) {
        Some(language) => auditscan_grammars::parse(language, text),
        None => auditscan_grammars::parse(Language::JavaScript, format!("({text}\n)")),
    };
    let model = model.ok().filter(|model| model.first_error.is_none())?;
    let locals = Locals::new(&model);
    let value = |node: Option<Node<'_>>| {
        node.map_or(Value::Null, |node| literal(model.node(node.id()), &locals, 0, &mut { MOST_VALUES }))
    };
    let block = |pair: Node| {
        let holder = pair.parent().and_then(Node::parent).filter(|rules| rules.is(Kind::Pair)).and_then(Node::parent);
        let entry = |key| holder.and_then(|holder| holder.entry(key));
        Block {
            setting: value(pair.value()),
            files: value(entry("files")),
            ignores: value(entry("ignores").or(entry("excludedFiles"))),
        }
    };
    Some(model.nodes_of(Kind::Pair).filter(|pair| pair.key().is_some_and(is_rule)).map(block).collect())
}

fn literal<'m>(node: Node<'m>, locals: &Locals<'m>, depth: usize, allowance: &mut usize) -> Value {
    *allowance = allowance.saturating_sub(1);
    let mut inner = |node| {
        if depth < MOST_DEPTH && *allowance > 0 { literal(node, locals, depth + 1, allowance) } else { false.into() }
    };
    match node.kind() {
        _ if matches!(node.text(), "__dirname" | "import.meta.dirname") => ".".into(),
        Kind::Text => node.constant_string().map_or(false.into(), Value::from),
        Kind::Number => node.number().map_or(false.into(), |number| (number as i64).into()),
        Kind::Name => locals.sole_value(node).map_or(false.into(), inner),
        Kind::Record if node.children().all(|child| !child.is(Kind::Spread)) => {
            node.entries().map(|(key, value)| (key, inner(value))).collect()
        }
        Kind::List => {
            let items = |item: Node<'m>| match item.first_child().filter(|_| item.is(Kind::Spread)) {
                Some(spread) => inner(spread).as_array().cloned().unwrap_or_else(|| vec![false.into()]),
                None => vec![inner(item)],
            };
            node.children().flat_map(items).collect()
        }
        _ => false.into(),
    }
}

fn yaml_blocks(text: &str) -> Option<Vec<Block>> {
    fn json(node: &Yaml) -> Value {
        match node {
            Yaml::Sequence(items) => items.iter().map(json).collect(),
            Yaml::Mapping(entries) => {
                entries.iter().filter_map(|(key, value)| Some((key.as_str()?, json(value)))).collect()
            }
            _ => node.as_str().map(Value::from).or(node.as_integer().map(Value::from)).unwrap_or(false.into()),
        }
    }
    let config = json(crate::source::yaml::<Yaml>(text)?.first()?);
    let block = |part: &Value| {
        let (_, setting) = part["rules"].as_object()?.iter().find(|(key, _)| is_rule(key))?;
        Some(Block { setting: setting.clone(), files: part["files"].clone(), ignores: part["excludedFiles"].clone() })
    };
    Some(
        std::iter::once(&config)
            .chain(config["overrides"].as_array().into_iter().flatten())
            .filter_map(block)
            .collect(),
    )
}
