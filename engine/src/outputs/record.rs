//! A result's fields, followed through types and calls across files.

use std::cell::OnceCell;

use super::Work;
use super::shape::{Content, Field, Shape, is_envelope, is_trust_field};
use super::words::{CONFIDENCE, INPUT_EXTENT, INPUT_SETTINGS, LINEAGE, ORIGIN, PROVENANCE, REFUSAL, VERDICT};
use crate::facts::SymbolKind;
use crate::vocabulary::{Table, Vocabulary, Words, words};
use crate::{Project, SourceFile};

/// How many types and functions one record is followed through.
const MOST_STEPS: u32 = 24;
/// Bases that add no field, so that a record which extends one is still fully known.
const PLAIN_BASES: [&str; 9] =
    ["BaseModel", "TypedDict", "NamedTuple", "object", "Generic", "Struct", "Schema", "SQLModel", "ABC"];

/// A shape with everything that it includes filled in.
#[derive(Default)]
pub(super) struct Record<'p> {
    pub(super) fields: Vec<&'p Field>,
    pub(super) is_open: bool,
    /// A declared type lists its keys.
    pub(super) is_typed: bool,
    /// Its type checks values when it is built.
    pub(super) is_validated: bool,
    /// Only a minor part of it has a provenance or a confidence, which sets no example.
    pub(super) is_rated_in_passing: bool,
    /// A function that it comes from works it out.
    pub(super) is_computed: bool,
    /// The words of each field's name, once all fields are in.
    words: OnceCell<Vec<Words>>,
}

pub(super) struct Expander<'p> {
    project: &'p Project,
    steps: u32,
}

impl<'p> Expander<'p> {
    pub(super) fn record_of(project: &'p Project, file: &'p SourceFile, shape: &'p Shape) -> Record<'p> {
        let mut record = Record::default();
        Self { project, steps: 0 }.add_shape(file, shape, &mut record);
        record
    }

    pub(super) fn record_named(project: &'p Project, file: &'p SourceFile, path: &str) -> Record<'p> {
        let mut record = Record::default();
        Self { project, steps: 0 }.add_named(file, path, &mut record);
        record
    }

    fn trust_fields(&self, file: &'p SourceFile, path: &str) -> impl Iterator<Item = &'p Field> + use<'p> {
        let vocabulary = &self.project.config.vocabulary;
        let part = self.project.lookup(file, &path.split('.').collect::<Vec<_>>());
        part.into_iter().flat_map(|part| &part.symbol.fields).filter(|field| is_trust_field(vocabulary, &field.name))
    }

    fn add_shape(&mut self, file: &'p SourceFile, shape: &'p Shape, record: &mut Record<'p>) {
        record.fields.extend(&shape.fields);
        record.is_open |= shape.is_open;
        let written = record.fields.len();
        shape.includes.iter().for_each(|path| self.add_named(file, path, record));
        let mut included = record.fields.split_off(written);
        included.retain(|field| !shape.without.contains(&field.name) && !self.is_zeroed(file, shape, field));
        record.fields.extend(included);
        for model in &shape.dumped {
            let mut part = Record::default();
            self.add_shape(file, model, &mut part);
            let vocabulary = &self.project.config.vocabulary;
            record.fields.extend(part.fields.into_iter().filter(|field| is_trust_field(vocabulary, &field.name)));
            record.is_open |= part.is_open;
        }
    }

    /// A record of one type is rebuilt from another, and its provenance or confidence is left out.
    fn is_zeroed(&mut self, file: &'p SourceFile, shape: &'p Shape, field: &Field) -> bool {
        shape.zeroes_rest
            && is_trust_field(&self.project.config.vocabulary, &field.name)
            && shape.fields.iter().all(|written| written.name != field.name)
            && shape.takes_from.iter().any(|donor| {
                let mut given = Record::default();
                self.add_named(file, &donor.origin, &mut given);
                given.fields.iter().any(|had| std::ptr::eq(*had, field))
            })
    }

    /// What the typed fields of a type add to it.
    fn add_parts(&mut self, file: &'p SourceFile, fields: &'p [Field], record: &mut Record<'p>) {
        let mut rated_parts = 0;
        for field in fields {
            match &field.content {
                Content::Typed(inner) if is_envelope(&field.name) => self.add_named(file, inner, record),
                Content::Typed(inner) => {
                    let known = record.fields.len();
                    record.fields.extend(self.trust_fields(file, inner));
                    rated_parts += usize::from(record.fields.len() > known);
                }
                _ => {}
            }
        }
        let is_own = |field: &Field| is_trust_field(&self.project.config.vocabulary, &field.name);
        record.is_rated_in_passing |= rated_parts > 0 && rated_parts * 2 < fields.len() && !fields.iter().any(is_own);
    }

    fn add_named(&mut self, file: &'p SourceFile, path: &str, record: &mut Record<'p>) {
        self.steps += 1;
        let segments: Vec<&str> = path.split('.').collect();
        let Some(found) = (self.steps < MOST_STEPS).then(|| self.project.lookup(file, &segments)).flatten() else {
            let last = segments.last().copied().unwrap_or_default();
            record.is_validated |= last == "BaseModel";
            record.is_open |= !PLAIN_BASES.contains(&last);
            return;
        };
        if found.symbol.kind == SymbolKind::Type {
            record.fields.extend(&found.symbol.fields);
            record.is_typed |= !found.symbol.fields.is_empty();
            let mut methods = found.file.facts().symbols.iter();
            record.is_validated |= methods.any(|it| it.name == "__post_init__" && it.owner == found.symbol.name);
            found.symbol.bases.iter().for_each(|base| self.add_named(found.file, base, record));
            self.add_parts(found.file, &found.symbol.fields, record);
            return;
        }
        let producers = &found.file.facts().producers;
        let producer = producers.binary_search_by_key(&found.symbol.node, |it| it.node).ok().map(|at| &producers[at]);
        record.is_computed |= producer.and_then(|it| it.public.as_ref()).is_some_and(|it| it.work == Work::Computes);
        let written = producer
            .into_iter()
            .flat_map(|producer| &producer.shapes)
            .filter(|shape| shape.is_literal || !shape.includes.is_empty());
        match (written.max_by_key(|shape| shape.fields.len()), producer.and_then(|producer| producer.declared.as_ref()))
        {
            (Some(shape), declared) if shape.is_literal || declared.is_none() => {
                self.add_shape(found.file, shape, record)
            }
            (_, Some(declared)) => self.add_named(found.file, declared, record),
            _ => record.is_open = true,
        }
    }
}

impl Record<'_> {
    fn named(&self) -> impl Iterator<Item = (&Field, &Words)> {
        let all = self.words.get_or_init(|| self.fields.iter().map(|field| words(&field.name)).collect());
        self.fields.iter().copied().zip(all)
    }

    pub(super) fn has(&self, vocabulary: &Vocabulary, table: &Table) -> bool {
        self.named().any(|(_, name)| vocabulary.among(table, name))
    }

    pub(super) fn has_origin(&self, vocabulary: &Vocabulary) -> bool {
        self.has(vocabulary, &PROVENANCE) || self.fields.iter().any(|field| vocabulary.is(&ORIGIN, &field.name))
    }

    /// `min_confidence` is a setting, and says nothing of this result.
    pub(super) fn has_confidence(&self, vocabulary: &Vocabulary) -> bool {
        let is_setting = |name: &Words| {
            name.iter().any(|word| matches!(word.as_str(), "min" | "minimum" | "max" | "threshold" | "required"))
        };
        self.named().any(|(_, name)| vocabulary.among(&CONFIDENCE, name) && !is_setting(name))
    }

    /// A sentence in a field called `lineage` reproduces nothing.
    pub(super) fn has_lineage(&self, vocabulary: &Vocabulary) -> bool {
        self.named().any(|(field, name)| field.content != Content::Text && vocabulary.among(&LINEAGE, name))
            || self.has(vocabulary, &INPUT_EXTENT)
                && self.has_origin(vocabulary)
                && self.has(vocabulary, &INPUT_SETTINGS)
    }

    /// `{ ok: false, error }` carries no value, so it needs no provenance.
    pub(super) fn is_refusal(&self, vocabulary: &Vocabulary) -> bool {
        let says_no = |field: &&Field| field.content != Content::True && vocabulary.ends(&VERDICT, &field.name);
        !self.is_open && self.fields.iter().all(|field| vocabulary.is(&REFUSAL, &field.name) || says_no(field))
    }
}
