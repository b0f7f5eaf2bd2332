//! The names that a file uses.

use auditscan_grammars::{Family, Flags, Import, Item, Kind, Model, Node, Role, Span};
use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::ImportFact;
use crate::{FileView, Purpose};

/// A set of names, kept as sorted hashes. A collision only makes a name look used.
#[derive(Debug, Default)]
pub struct Mentions(Box<[[u8; 4]]>);

fn hash(name: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32
}

impl Mentions {
    fn new(mut hashes: Vec<u32>) -> Self {
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes.into_iter().map(u32::to_le_bytes).collect())
    }

    pub(crate) fn union<'a>(sets: impl Iterator<Item = &'a Self>) -> Self {
        let distinct: FxHashSet<u32> = sets.flat_map(|set| &set.0).copied().map(u32::from_le_bytes).collect();
        Self::new(distinct.into_iter().collect())
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.binary_search_by_key(&hash(name), |&bytes| u32::from_le_bytes(bytes)).is_ok()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// As one run of bytes, which the cache copies and need not decode.
impl Serialize for Mentions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0.as_flattened())
    }
}

impl<'de> Deserialize<'de> for Mentions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(<&[u8]>::deserialize(deserializer)?.as_chunks().0.into()))
    }
}

/// Whether a name reads something, rather than defining it.
fn is_use(name: Node) -> bool {
    match name.role() {
        Role::Name => {
            !name.parent().is_some_and(|parent| matches!(parent.kind(), Kind::Function | Kind::Class | Kind::Member))
        }
        Role::Target | Role::Param => false,
        _ => true,
    }
}

/// The names used by production code and by test code.
pub(super) fn collect(file: &FileView) -> (Mentions, Mentions) {
    let mut hashes = [Vec::new(), Vec::new()];
    for name in file.model.nodes().filter(|&node| matches!(node.kind(), Kind::Name | Kind::Type) && is_use(node)) {
        hashes[usize::from(file.purpose == Purpose::Test || name.has(Flags::TEST))].push(hash(name.last_name()));
    }
    if file.family() == Family::Python && file.model.text.contains("getattr(") {
        hashes[usize::from(file.purpose == Purpose::Test)].extend(reflected(file.model).map(hash));
    }
    let [production, test] = hashes.map(|used| with_originals(Mentions::new(used), file.model));
    (production, test)
}

/// With `getattr`, any string may be the name of a function, and `f"handle_{command}"` that of any which starts so.
fn reflected(model: &Model) -> impl Iterator<Item = &str> {
    let templates = model.nodes_of(Kind::Text).filter_map(|text| Some(text.string()?.split_once("_{")?.0));
    let stems: Vec<&str> = templates.filter(|stem| !stem.is_empty()).collect();
    let functions = model.nodes_of(Kind::Function).filter_map(Node::name);
    let spelt = functions.filter(move |name| stems.iter().any(|stem| name.starts_with(stem)));
    model.nodes_of(Kind::Text).filter_map(Node::constant_string).filter(|text| text.contains('_')).chain(spelt)
}

/// The name that an import takes, as its own module knows it.
pub(crate) fn imported_name(import: &Import) -> Option<&str> {
    match &import.item {
        Item::Named(name) => Some(name),
        _ => import.module.rsplit_once("::").map(|(_, name)| name),
    }
}

/// Whoever uses `b`, after `import { a as b }`, uses `a`. So does a file that offers it as `b`.
fn with_originals(used: Mentions, model: &Model) -> Mentions {
    let originals = model.imports.iter().filter_map(|import| {
        let original = imported_name(import)?;
        let is_used = import.exported || used.contains(&import.local);
        (!import.local.is_empty() && original != import.local && is_used).then(|| hash(original))
    });
    let originals = Mentions::new(originals.collect());
    if originals.is_empty() { used } else { Mentions::union([&used, &originals].into_iter()) }
}

pub(super) fn imports(model: &Model) -> Vec<ImportFact> {
    let bound = model.imports.iter().filter(|import| !import.local.is_empty());
    let mut members: FxHashMap<&str, Option<Vec<CompactString>>> =
        bound.map(|import| (import.local.as_str(), Some(Vec::new()))).collect();
    let is_go = model.language.family() == Family::Go;
    if !members.is_empty() {
        for name in model.nodes_of(Kind::Name).filter(|name| !matches!(name.role(), Role::Name | Role::Target)) {
            let Some(taken) = members.get_mut(name.text()) else { continue };
            let member = name.parent().filter(|parent| parent.is(Kind::Field)).map(Node::last_name);
            match (taken.as_mut(), member) {
                (Some(list), Some(member)) if !list.iter().any(|known| known == member) => list.push(member.into()),
                // A Go package is never used whole: a bare name like it is a variable.
                (_, None) if !is_go => *taken = None,
                _ => {}
            }
        }
        for (package, member) in model.nodes_of(Kind::Type).filter(|_| is_go).flat_map(qualified_names) {
            let taken = members.get_mut(package).and_then(Option::as_mut);
            taken.filter(|list| !list.contains(&member.into())).into_iter().for_each(|list| list.push(member.into()));
        }
    }
    let fact = |import: &Import| ImportFact {
        import: import.clone(),
        line: model.line_of(import.span.start),
        function: model.node_at(import.span.start).function_path(),
        is_type_only: is_type_only(model, import.span),
        members: members.get(import.local.as_str()).cloned().flatten().unwrap_or_default(),
    };
    model.imports.iter().map(fact).collect()
}

/// `store` and `Row`, in `[]*store.Row`.
fn qualified_names(written: Node<'_>) -> impl Iterator<Item = (&str, &str)> {
    let paths = written.text().split(|sign: char| !sign.is_alphanumeric() && sign != '_' && sign != '.');
    paths.filter_map(|path| path.trim_start_matches('.').split_once('.'))
}

fn is_type_only(model: &Model, import: Span) -> bool {
    let is_guarded = |branch: Node| {
        let condition = branch.parent().and_then(|choice| choice.child(Role::Condition));
        let is_flag =
            |test: Node| matches!(test.kind(), Kind::Name | Kind::Field) && test.last_name() == "TYPE_CHECKING";
        branch.role() == Role::Then && condition.is_some_and(is_flag)
    };
    match model.language.family() {
        Family::Python => {
            let statement = model.node_at(import.start);
            std::iter::once(statement).chain(statement.ancestors()).any(is_guarded)
        }
        Family::Script => {
            let mut words = model.slice(import).split_whitespace().skip(1);
            words.next() == Some("type") && words.next() != Some("from")
        }
        Family::Go | Family::Rust => false,
    }
}
