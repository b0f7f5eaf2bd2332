//! The project half of the omission pass: answers the six questions for each output.

use compact_str::CompactString;

use super::audience::Audience;
use super::contract::is_format_version;
use super::pins::Pins;
use super::producers::Public;
use super::record::{Expander, Record};
use super::shape::{Content, Field, Shape};
use super::signs::FileSigns;
use super::words::{CONFIDENCE, FIT, PROVENANCE, VERDICT};
use super::{Answer, Dropped, Output, Reach, Verdict, Work};
use crate::vocabulary::{Table, Vocabulary, words};
use crate::{Project, SourceFile};

pub(crate) fn tabulate(project: &Project) -> Vec<Output> {
    use rayon::prelude::*;
    let pins = Pins::of(project);
    let audiences = Audience::of_layers(project);
    let rows_of = |file: &SourceFile| -> Vec<Output> {
        let audience = file.layer.and_then(|layer| audiences[layer].as_ref());
        let producers = file.facts().producers.iter().enumerate();
        let signs = FileSigns::default();
        producers
            .filter_map(|(position, producer)| {
                row(project, file, position, producer.public.as_deref()?, &pins, audience, &signs)
            })
            .collect()
    };
    project.files().par_iter().filter(|file| file.is_production()).flat_map_iter(rows_of).collect()
}

fn row(
    project: &Project,
    file: &SourceFile,
    position: usize,
    public: &Public,
    pins: &Pins,
    audience: Option<&Audience>,
    signs: &FileSigns,
) -> Option<Output> {
    let (vocabulary, producer) = (&project.config.vocabulary, &file.facts().producers[position]);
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
    // Only one of the answers of a function that it hands on was looked at.
    let hands_on =
        producer.shapes.iter().any(|shape| !shape.is_literal && !shape.constructs && !shape.includes.is_empty());
    let verdict = verdict(&records, can_refuse || public.delegates || hands_on, vocabulary);
    let is_open = judged.iter().any(|record| record.is_open);
    let null = match verdict {
        _ if can_refuse => Answer::Yes,
        Verdict::CanRefuse if !public.delegates && !hands_on => Answer::Yes,
        _ if public.delegates || is_open || hands_on && verdict != Verdict::Absent => Answer::Unknown,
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
        producer: position,
        signs: signs.clone(),
        own_signs: Default::default(),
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
        is_sent: public.is_sent,
        is_writer: public.is_writer,
        reach: audience
            .filter(|_| !public.is_sent)
            .map_or(Reach::Beyond, |audience| audience.reach(project, file, &public.function)),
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
