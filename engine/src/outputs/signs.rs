//! Signs that a result has a quality in a form of its own: under another name, or down in its parts.

use auditscan_grammars::{Kind, Node};
use serde::{Deserialize, Serialize};

use super::Output;
use super::producers::Producer;
use super::shape::Content;
use super::words::{CONFIDENCE, DOUBT_SIGNS, HANDLES, INPUT_EXTENT, INPUT_SIGNS, ORIGIN_SIGNS, PROVENANCE};
use crate::config::Quality;
use crate::facts::Symbol;
use crate::vocabulary::{Vocabulary, words};
use crate::{FileView, Project, SourceFile};

/// How many types and functions one result is followed through.
const MOST_PARTS: usize = 24;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Signs {
    origin: bool,
    doubt: bool,
    inputs: bool,
}

impl Signs {
    /// Those in the records that a function writes out, at any depth.
    pub(super) fn within<'m>(file: &FileView<'m>, function: Node<'m>) -> Self {
        let mut signs = Self { inputs: echoes_inputs(file, function), ..Self::default() };
        let records = function.subtree().filter(|node| is_record(*node));
        records.flat_map(Node::entries).for_each(|(key, _)| signs.note(file.words, key));
        signs
    }

    fn note(&mut self, vocabulary: &Vocabulary, field: &str) {
        let named = words(field);
        let any = |tables: [&_; 2]| tables.iter().any(|table| vocabulary.among(table, &named));
        self.origin |= any([&PROVENANCE, &ORIGIN_SIGNS]);
        self.doubt |= any([&CONFIDENCE, &DOUBT_SIGNS]);
        self.inputs |= any([&INPUT_EXTENT, &INPUT_SIGNS]);
    }
}

fn is_record(node: Node) -> bool {
    node.is(Kind::Record) || node.is(Kind::Call) && node.last_name().starts_with(char::is_uppercase)
}

/// The result holds every argument, or several. An id only points at an input that may change.
fn echoes_inputs<'m>(file: &FileView<'m>, function: Node<'m>) -> bool {
    let given = || function.parameters().filter(|name| !file.words.ends(&HANDLES, name.text()));
    let is_id = |name: &Node| words(name.text()).last().is_some_and(|last| last == "id");
    let results: Vec<Node> = function.results().into_iter().map(|result| file.locals.resolved(result)).collect();
    let records = || results.iter().flat_map(|result| result.own_subtree()).filter(|&node| is_record(node));
    let is_echoed = |name: &Node| records().flat_map(Node::entries).any(|(_, value)| copied(value) == name.text());
    let echoed: Vec<Node> = given().filter(is_echoed).collect();
    let has_value = !echoed.iter().all(is_id);
    has_value && (echoed.len() == given().count() || echoed.len() > 1 && echoed.len() * 2 >= given().count())
}

/// `x`, for `x`, `x.clone()` and `x.isoformat()`.
fn copied(value: Node<'_>) -> &str {
    let copies = matches!(value.last_name(), "clone" | "to_string" | "to_owned" | "into" | "isoformat" | "toISOString");
    value.receiver().filter(|_| copies).unwrap_or(value).text()
}

impl Output {
    /// It lacks the fields that would prove the quality, but its reader can probably tell all the same.
    pub fn hints_at(&self, project: &Project, quality: Quality) -> bool {
        let file = project.file(self.file);
        let mut search = Search { project, signs: Signs::default(), seen: Vec::new() };
        search.producer(file, &file.facts().producers[self.producer]);
        let Signs { origin, doubt, inputs } = search.signs;
        match quality {
            Quality::Provenance => origin || inputs,
            Quality::Confidence => doubt,
            Quality::Lineage => inputs,
            Quality::Contract | Quality::Null | Quality::Baseline => false,
        }
    }

    /// A route that names a response model calls it, so the framework may well check its keys.
    pub fn is_served_with_model(&self, project: &Project) -> bool {
        let mut users = project.files().iter().filter(|file| file.is_production()).map(|file| &file.facts().mentions);
        users.any(|names| names.contains("response_model") && names.contains(self.name()))
            || project.file(self.file).facts().mentions.contains("response_model")
    }

    /// A model that validates itself, such as a route's response model, declares exactly its keys.
    pub fn has_model(&self, project: &Project) -> bool {
        let declares = |model: &Symbol| {
            model.bases.iter().any(|base| base.ends_with("BaseModel"))
                && model.fields.len() == self.fields.len()
                && model.fields.iter().all(|field| self.fields.contains(&field.name))
        };
        let family = project.file(self.file).family;
        let files = project.files().iter().filter(|file| file.is_production() && file.family == family);
        self.fields.len() > 1
            && files
                .filter(|file| file.facts().mentions.contains("BaseModel"))
                .flat_map(|file| &file.facts().symbols)
                .any(declares)
    }
}

struct Search<'p> {
    project: &'p Project,
    signs: Signs,
    seen: Vec<&'p Symbol>,
}

impl<'p> Search<'p> {
    fn producer(&mut self, file: &'p SourceFile, producer: &'p Producer) {
        if let Some(Signs { origin, doubt, inputs }) = producer.public.as_ref().map(|public| public.signs) {
            self.signs.origin |= origin;
            self.signs.doubt |= doubt;
            self.signs.inputs |= inputs;
        }
        for field in producer.shapes.iter().flat_map(|shape| &shape.fields) {
            self.signs.note(&self.project.config.vocabulary, &field.name);
        }
        let parts = producer.public.iter().flat_map(|public| &public.parts);
        parts.for_each(|part| self.named(file, part));
        let included = producer.shapes.iter().flat_map(|shape| &shape.includes);
        producer.declared.iter().chain(included).for_each(|path| self.named(file, path));
    }

    fn named(&mut self, file: &'p SourceFile, path: &str) {
        let Some(found) = self.project.lookup(file, &path.split('.').collect::<Vec<_>>()) else { return };
        if self.seen.len() == MOST_PARTS || self.seen.iter().any(|&known| std::ptr::eq(known, found.symbol)) {
            return;
        }
        self.seen.push(found.symbol);
        for field in &found.symbol.fields {
            self.signs.note(&self.project.config.vocabulary, &field.name);
            if let Content::Typed(part) = &field.content {
                self.named(found.file, part);
            }
        }
        found.symbol.bases.iter().for_each(|base| self.named(found.file, base));
        if let Some(producer) = found.file.facts().producers.iter().find(|it| it.node == found.symbol.node) {
            self.producer(found.file, producer);
        }
    }
}
