//! The project half of the omission pass: follows types and calls across files, and answers the six questions.

use std::cell::OnceCell;

use compact_str::CompactString;

use super::audience::Audience;
use super::contract::is_format_version;
use super::producers::{Producer, Public};
use super::shape::{Content, Field, Shape, is_envelope, is_trust_field};
use super::words::{CONFIDENCE, FIT, INPUT_EXTENT, INPUT_SETTINGS, LINEAGE, ORIGIN, PROVENANCE, REFUSAL, VERDICT};
use super::{Answer, Dropped, Output, Verdict, Work};
use crate::facts::SymbolKind;
use crate::vocabulary::{Table, Vocabulary, Words, words};
use crate::{Project, SourceFile, is_baseline, paths};

/// How many types and functions one record is followed through.
const MOST_STEPS: u32 = 24;
/// Bases that add no field, so that a record which extends one is still fully known.
const PLAIN_BASES: [&str; 9] =
    ["BaseModel", "TypedDict", "NamedTuple", "object", "Generic", "Struct", "Schema", "SQLModel", "ABC"];

/// A shape with everything that it includes filled in.
#[derive(Default)]
struct Record<'p> {
    fields: Vec<&'p Field>,
    is_open: bool,
    /// A declared type lists its keys.
    is_typed: bool,
    /// Its type checks values when it is built.
    is_validated: bool,
    /// Only a minor part of it has a provenance or a confidence, which sets no example.
    is_rated_in_passing: bool,
    /// A function that it comes from works it out.
    is_computed: bool,
    /// The words of each field's name, once all fields are in.
    words: OnceCell<Vec<Words>>,
}

struct Expander<'p> {
    project: &'p Project,
    steps: u32,
}

impl<'p> Expander<'p> {
    fn record_of(project: &'p Project, file: &'p SourceFile, shape: &'p Shape) -> Record<'p> {
        let mut record = Record::default();
        Self { project, steps: 0 }.add_shape(file, shape, &mut record);
        record
    }

    fn record_named(project: &'p Project, file: &'p SourceFile, path: &str) -> Record<'p> {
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
        shape.includes.iter().for_each(|path| self.add_named(file, path, record));
        for model in &shape.dumped {
            let mut part = Record::default();
            self.add_shape(file, model, &mut part);
            let vocabulary = &self.project.config.vocabulary;
            record.fields.extend(part.fields.into_iter().filter(|field| is_trust_field(vocabulary, &field.name)));
            record.is_open |= part.is_open;
        }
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

    fn has(&self, vocabulary: &Vocabulary, table: &Table) -> bool {
        self.named().any(|(_, name)| vocabulary.among(table, name))
    }

    fn has_origin(&self, vocabulary: &Vocabulary) -> bool {
        self.has(vocabulary, &PROVENANCE) || self.fields.iter().any(|field| vocabulary.is(&ORIGIN, &field.name))
    }

    /// `min_confidence` is a setting, and says nothing of this result.
    fn has_confidence(&self, vocabulary: &Vocabulary) -> bool {
        let is_setting = |name: &Words| {
            name.iter().any(|word| matches!(word.as_str(), "min" | "minimum" | "max" | "threshold" | "required"))
        };
        self.named().any(|(_, name)| vocabulary.among(&CONFIDENCE, name) && !is_setting(name))
    }

    /// A sentence in a field called `lineage` reproduces nothing.
    fn has_lineage(&self, vocabulary: &Vocabulary) -> bool {
        self.named().any(|(field, name)| field.content != Content::Text && vocabulary.among(&LINEAGE, name))
            || self.has(vocabulary, &INPUT_EXTENT)
                && self.has_origin(vocabulary)
                && self.has(vocabulary, &INPUT_SETTINGS)
    }

    /// `{ ok: false, error }` carries no value, so it needs no provenance.
    fn is_refusal(&self, vocabulary: &Vocabulary) -> bool {
        let says_no = |field: &&Field| field.content != Content::True && vocabulary.ends(&VERDICT, &field.name);
        !self.is_open && self.fields.iter().all(|field| vocabulary.is(&REFUSAL, &field.name) || says_no(field))
    }
}

pub(crate) fn tabulate(project: &Project) -> Vec<Output> {
    use rayon::prelude::*;
    let pins = Pins::of(project);
    let audiences = Audience::of_layers(project);
    let rows_of = |file: &SourceFile| -> Vec<Output> {
        let audience = file.layer.and_then(|layer| audiences[layer].as_ref());
        let producers = file.facts().producers.iter();
        producers
            .filter_map(|producer| row(project, file, producer, producer.public.as_deref()?, &pins, audience))
            .collect()
    };
    project.files().par_iter().filter(|file| file.is_production()).flat_map_iter(rows_of).collect()
}

fn row(
    project: &Project,
    file: &SourceFile,
    producer: &Producer,
    public: &Public,
    pins: &Pins,
    audience: Option<&Audience>,
) -> Option<Output> {
    let vocabulary = &project.config.vocabulary;
    let declared = producer
        .declared
        .as_ref()
        .map(|path| Expander::record_named(project, file, path))
        .filter(|r| !r.fields.is_empty());
    let mut records: Vec<Record> =
        producer.shapes.iter().map(|shape| Expander::record_of(project, file, shape)).collect();
    let is_typed =
        declared.as_ref().is_some_and(|record| record.is_typed) || records.iter().any(|record| record.is_typed);
    let is_validated = declared.iter().chain(&records).any(|record| record.is_validated);
    let work = if records.iter().any(|record| record.is_computed) { Work::Computes } else { public.work };
    let builds = |(shape, record): (&Shape, &Record)| {
        shape.is_literal || record.is_typed || !record.fields.is_empty() && shape.fields.is_empty()
    };
    let is_built = producer
        .shapes
        .iter()
        .zip(&records)
        .any(|(shape, record)| shape.is_literal || shape.constructs && record.is_typed);
    if declared.is_none() && !producer.shapes.iter().zip(&records).any(builds) {
        return None;
    }
    if let Some(declared) = declared.filter(|_| records.is_empty() || records.iter().any(|record| record.is_open)) {
        records.retain(|record| !record.is_open);
        records.push(declared);
    }
    let mut fields: Vec<CompactString> =
        records.iter().flat_map(|record| &record.fields).map(|field| field.name.clone()).collect();
    fields.sort();
    fields.dedup();
    if fields.is_empty() {
        return None;
    }
    let (refusals, values): (Vec<&Record>, Vec<&Record>) =
        records.iter().partition(|record| record.is_refusal(vocabulary));
    let judged = if values.is_empty() { &refusals } else { &values };
    let answer = |carries: &dyn Fn(&Record) -> bool| match judged
        .iter()
        .filter(|record| !carries(record))
        .map(|r| r.is_open)
        .min()
    {
        None => Answer::Yes,
        Some(false) => Answer::No,
        Some(true) => Answer::Unknown,
    };
    let provenance = answer(&|record| record.has_origin(vocabulary));
    let confidence = answer(&|record| record.has_confidence(vocabulary) || record.has(vocabulary, &FIT));
    let states_confidence =
        judged.iter().all(|record| record.has_confidence(vocabulary) && !record.is_rated_in_passing);
    let lineage = answer(&|record| record.has_lineage(vocabulary));

    let mut contract = public.contract;
    let has_format_version = fields.iter().any(|field| is_format_version(field));
    let versions_itself =
        has_format_version || contract.version && fields.iter().any(|field| words(field).contains(&"version".into()));
    contract.version |= has_format_version || fields.iter().any(|field| field.eq_ignore_ascii_case("version"));
    contract.keys |= is_typed;
    contract.validator |= is_validated;
    let is_contracted = contract.missing().is_empty();
    let is_plainly_contracted = is_contracted && (versions_itself || public.contract.is_its_own);

    let can_refuse = public.can_fail || !refusals.is_empty() && !values.is_empty();
    let verdict = verdict(&records, can_refuse || public.delegates, vocabulary);
    let is_open = judged.iter().any(|record| record.is_open);
    let null = match verdict {
        _ if can_refuse => Answer::Yes,
        Verdict::CanRefuse if !public.delegates => Answer::Yes,
        _ if public.delegates || is_open => Answer::Unknown,
        _ => Answer::No,
    };
    let is_pinned = pins.cover(file, &public.function);
    let yes_or_no = |yes| if yes { Answer::Yes } else { Answer::No };
    let pinned = if !is_pinned && pins.are_incomplete { Answer::Unknown } else { yes_or_no(is_pinned) };
    let dropped = |lacking: Answer, table: &Table| {
        let mut donors = producer.shapes.iter().filter(|_| lacking == Answer::No).flat_map(|shape| &shape.takes_from);
        let richer =
            donors.find(|donor| Expander::record_named(project, file, &donor.origin).has(vocabulary, table))?;
        Some(Dropped { holder: richer.holder.clone(), span: richer.span })
    };
    // A `dataSource` that is no text is the thing that the record is about.
    let is_statement = |field: &Field| field.content == Content::Text || !field.name.to_lowercase().contains("data");
    let states_provenance = |record: &&Record| {
        record.fields.iter().copied().filter(|field| vocabulary.within(&PROVENANCE, &field.name)).any(is_statement)
    };
    let names_provenance = judged.iter().all(states_provenance);
    Some(Output {
        file: file.id,
        function: public.function.clone(),
        line: public.line,
        span: public.span,
        answers: [provenance, confidence, lineage, yes_or_no(is_contracted), null, pinned],
        practised: [
            provenance == Answer::Yes && (names_provenance || states_confidence),
            states_confidence,
            lineage == Answer::Yes,
            is_plainly_contracted,
            verdict == Verdict::CanRefuse,
            is_pinned,
        ],
        dropped: [dropped(provenance, &PROVENANCE), dropped(confidence, &CONFIDENCE)],
        fields,
        is_built,
        is_internal: !public.is_sent && audience.is_some_and(|audience| audience.is_internal(file, &public.function)),
        work,
        is_asked: public.is_asked,
        contract,
        verdict,
    })
}

fn verdict(records: &[Record], can_refuse: bool, vocabulary: &Vocabulary) -> Verdict {
    // A typed literal lists each field twice: as written, then as declared. Only the first has a value.
    let said = |record: &Record| {
        let verdicts = || record.fields.iter().filter(|field| vocabulary.ends(&VERDICT, &field.name));
        let first = verdicts().next()?;
        let as_written = verdicts().filter(|field| field.name == first.name).count() - usize::from(record.is_typed);
        Some((first.name.clone(), first.content == Content::True && as_written <= 1))
    };
    let answers: Vec<_> = records.iter().map(said).collect();
    match answers.iter().flatten().next() {
        None => Verdict::Absent,
        Some((field, _)) if !can_refuse && answers.iter().all(|said| said.as_ref().is_some_and(|(_, yes)| *yes)) => {
            Verdict::AlwaysYes(field.clone())
        }
        Some(_) => Verdict::CanRefuse,
    }
}

/// What pins outputs: baseline files named after them, and snapshot tests that call them.
struct Pins<'p> {
    baseline_names: Vec<String>,
    tests: Vec<&'p SourceFile>,
    /// Some tests were not parsed.
    are_incomplete: bool,
}

impl<'p> Pins<'p> {
    fn of(project: &'p Project) -> Self {
        let baselines = project.paths().filter(|path| is_baseline(path, &project.config));
        let baseline_names: Vec<String> =
            baselines.map(|path| format!("_{}_", words(paths::stem(path)).join("_"))).collect();
        let tests = project.files().iter().filter(|file| file.facts().pins_results).collect();
        let are_incomplete = project.files().iter().any(|file| file.loaded.coverage.is_needless());
        Self { baseline_names, tests, are_incomplete }
    }

    fn cover(&self, file: &SourceFile, function: &str) -> bool {
        let name = function.rsplit('.').next().unwrap_or(function);
        let near = |test: &SourceFile| {
            paths::parent(&test.path) == paths::parent(&file.path)
                || test.imports().any(|(_, target)| target.files().contains(&file.id))
                || name.len() > "summary".len()
        };
        let [own, module] = [name, paths::stem(&file.path)].map(|text| format!("_{}_", words(text).join("_")));
        self.baseline_names
            .iter()
            .any(|baseline| baseline.contains(&own) || own.contains(baseline.as_str()) || *baseline == module)
            || self.tests.iter().any(|test| test.facts().test_mentions.contains(name) && near(test))
    }
}
