//! Whether an output ships a version, a validator and a key list.

use auditscan_grammars::{Family, Kind, Node, Role, Span};
use serde::{Deserialize, Serialize};

use super::shape::Shape;
use crate::FileView;
use crate::vocabulary::{Words, words};

const VERSION_WORDS: [&str; 2] = ["version", "revision"];
const KEY_WORDS: [&str; 5] = ["keys", "fields", "columns", "schema", "shape"];
const VALIDATOR_WORDS: [&str; 5] = ["validate", "validator", "assert", "check", "verify"];
const CONTRACT_WORDS: [&str; 9] =
    ["schema", "contract", "format", "output", "payload", "required", "canonical", "valid", "result"];

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Contract {
    pub version: bool,
    pub validator: bool,
    pub keys: bool,
    /// Its version is named after it or used by it, and does not merely lie in the same file.
    pub(super) is_its_own: bool,
}

impl Contract {
    pub fn missing(self) -> Vec<&'static str> {
        let parts = [(self.version, "version"), (self.validator, "validator"), (self.keys, "key list")];
        parts.into_iter().filter(|(present, _)| !present).map(|(_, part)| part).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Version,
    Validator,
    Keys,
}

fn part_named(words: &Words) -> Option<Part> {
    match (words.first()?.as_str(), words.last()?.as_str()) {
        (first, last)
            if VALIDATOR_WORDS.contains(&first) || last == "validator" || first == "is" && words.get(1)? == "valid" =>
        {
            Some(Part::Validator)
        }
        (_, last) if VERSION_WORDS.contains(&last) => Some(Part::Version),
        (_, last) if KEY_WORDS.contains(&last) => Some(Part::Keys),
        _ => None,
    }
}

/// The parts of contracts that a file defines or imports at its top level.
pub(super) struct Conventions<'m> {
    parts: Vec<(Part, &'m str, Words)>,
    imported_validators: Vec<&'m str>,
}

impl<'m> Conventions<'m> {
    pub(super) fn of(file: &FileView<'m>) -> Self {
        let definitions =
            file.model.root().own_subtree().filter(|node| matches!(node.kind(), Kind::Assign | Kind::Function));
        let defined = definitions.filter_map(|node| Some((node.name()?, node.owner().unwrap_or_default())));
        let imported = file.model.imports.iter().map(|import| import.local.as_str());
        let part = |(name, owner): (&'m str, &str)| {
            let mut subject = words(name);
            let part = part_named(&subject)?;
            let generic = [VERSION_WORDS.as_slice(), &KEY_WORDS, &VALIDATOR_WORDS, &CONTRACT_WORDS, &["is"]];
            subject.retain(|word| generic.iter().all(|list| !list.contains(&word.as_str())));
            subject.extend(words(owner));
            Some((part, name, subject))
        };
        Self {
            parts: defined.chain(imported.clone().map(|name| (name, ""))).filter_map(part).collect(),
            imported_validators: imported.filter(|name| part_named(&words(name)) == Some(Part::Validator)).collect(),
        }
    }

    pub(super) fn contract(&self, function: Node, shapes: &[Shape], declared: Option<&str>) -> Contract {
        let types = shapes.iter().flat_map(|shape| &shape.includes).map(|path| path.as_str()).chain(declared);
        let mentions = |name: &str| function.subtree().any(|node| node.is(Kind::Name) && node.last_name() == name);
        let mut contract = Contract::default();
        if !self.parts.is_empty() {
            let subject: Words = types.chain(function.name()).flat_map(words).collect();
            let has = |wanted: Part| {
                let mut parts = self.parts.iter().filter(|(part, ..)| *part == wanted);
                parts.any(|(_, name, about)| about.iter().all(|word| subject.contains(word)) || mentions(name))
            };
            let is_its_own = self.parts.iter().any(|(part, name, about)| {
                *part == Part::Version
                    && (mentions(name) || !about.is_empty() && about.iter().all(|word| subject.contains(word)))
            });
            contract = Contract {
                version: has(Part::Version),
                validator: has(Part::Validator),
                keys: has(Part::Keys),
                is_its_own: is_its_own && has(Part::Keys),
            };
            // A validator from another file keeps its key list there.
            contract.keys |= self.imported_validators.iter().any(|name| mentions(name));
        }
        let checks = |call: Node| match call.segments().as_slice() {
            [.., schema, "parse" | "safeParse" | "load"] => schema.to_ascii_lowercase().ends_with("schema"),
            [_, .., last] => {
                last.trim_start_matches("model_").get(..8).is_some_and(|start| start.eq_ignore_ascii_case("validate"))
            }
            _ => false,
        };
        let body = function.child(Role::Body).into_iter().flat_map(Node::own_subtree);
        let mut calls = body.filter(|node| node.is(Kind::Call));
        if calls.any(|call| checks(call) || parses_json(call) && tests_types(function)) {
            (contract.validator, contract.keys) = (true, true);
        }
        contract.keys |= spells_out_keys(function, shapes);
        contract
    }
}

fn parses_json(call: Node) -> bool {
    matches!(call.last_name(), "loads" | "parse")
        && call.receiver().is_some_and(|it| it.text().eq_ignore_ascii_case("json"))
}

fn tests_types(function: Node) -> bool {
    let tests_type = |node: Node| match node.kind() {
        Kind::Call => matches!(node.last_name(), "isinstance" | "isArray"),
        kind => kind == Kind::Unary && node.text().starts_with("typeof"),
    };
    function.subtree().any(tests_type)
}

/// A type lists them that the omission pass does not look up: an inline one, one in JSDoc, or a package's struct.
fn spells_out_keys(function: Node, shapes: &[Shape]) -> bool {
    let model = function.model();
    let is_documented = |&comment: &Span| {
        let returned = model.slice(comment).split_once("@return").and_then(|(_, rest)| rest.split_once('{'));
        let written = returned.and_then(|(_, rest)| rest.split('}').next()).unwrap_or("object").to_lowercase();
        written.contains('{') || !["object", "any", "array", "*"].iter().any(|vague| written.contains(vague))
    };
    match model.language.family() {
        Family::Go | Family::Rust => {
            shapes.iter().any(|shape| shape.is_literal && !shape.includes.is_empty())
                || function.subtree().any(|field| field.is(Kind::Member))
        }
        Family::Script if function.own_subtree().any(is_typed_payload) => true,
        Family::Script => match function.child(Role::Type) {
            Some(written) => {
                // An alias of a wrapped type, such as `Readonly<{ … }>`, has no fields of its own to look up.
                let alias = super::shape::named_type(written).unwrap_or_default();
                let mut types = model.nodes_of(Kind::Class).filter(|it| it.name() == Some(&alias));
                written.text().contains('{')
                    || written.text().contains("keyof")
                    || types.any(|it| it.text().contains('{'))
            }
            None => function.documentation().iter().any(is_documented),
        },
        Family::Python => false,
    }
}

/// `const report: Report = { … }`, which its function goes on to answer with.
fn is_typed_payload(definition: Node) -> bool {
    let is_named_type =
        |written: Node| super::shape::named_type(written).is_some_and(|it| it.starts_with(char::is_uppercase));
    let is_answered = |name: &str| {
        let mut later = definition
            .later_siblings()
            .filter(|it| it.is(Kind::Return) || it.subtree().take(4).any(|call| call.last_name() == "json"));
        later.any(|answer| answer.subtree().any(|part| part.is(Kind::Name) && part.text() == name))
    };
    definition.is(Kind::Assign)
        && definition.child(Role::Type).is_some_and(is_named_type)
        && definition.value().is_some_and(|value| value.is(Kind::Record))
        && definition.name().is_some_and(is_answered)
}

/// A field that versions the record's format, not the thing that the record describes.
pub(super) fn is_format_version(field: &str) -> bool {
    matches!(words(field).as_slice(), [about, last] if last == "version" && (CONTRACT_WORDS.contains(&about.as_str()) || about == "api"))
}
