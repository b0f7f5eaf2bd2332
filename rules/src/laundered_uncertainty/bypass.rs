//! Calls that get round the provenance library's own bookkeeping.

use auditscan_engine::FileView;
use auditscan_grammars::{Kind, Node};
use serde::{Deserialize, Serialize};

use crate::reading::provenance_library::{Library, option};
use crate::reading::{Site, shipped};

const CLEAN_SOURCES: [&str; 3] = ["real", "semiReal", "fallback"];

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Bypass {
    CleanYetMock,
    TaintCleared,
    SourceOverridden,
    MarkedAfresh,
    HandBuilt,
}

impl Bypass {
    pub(super) fn key(self) -> &'static str {
        ["PB1", "PB2", "PB3", "PB4", "hand-built"][self as usize]
    }

    pub(super) fn message(self) -> &'static str {
        match self {
            Self::CleanYetMock => {
                "This value gets a clean source although it is declared to derive from mock data (PB1). Code that reads only the source will trust it."
            }
            Self::TaintCleared => {
                "`derive` is told that its result does not derive from mock data (PB2). Only its inputs can say that."
            }
            Self::SourceOverridden => {
                "`derive` is given a clean source (PB3). The result looks measured whatever its inputs were."
            }
            Self::MarkedAfresh => {
                "A value is unwrapped and marked afresh (PB4). Its earlier source, confidence and mock taint are lost."
            }
            Self::HandBuilt => {
                "This provenance envelope is written by hand, beside the library that should combine it. The inputs' confidence and mock taint do not reach it."
            }
        }
    }
}

pub(super) fn search(file: &FileView) -> Vec<(Site, Bypass)> {
    let Some(library) = Library::of(file) else { return Vec::new() };
    let calls = shipped(file, Kind::Call)
        .flat_map(|call| of_call(file, &library, call).into_iter().map(move |bypass| (Site::of(call), bypass)));
    let mut found: Vec<_> = calls.collect();
    let is_package = file.model.imports.iter().any(crate::reading::provenance_library::is_package);
    let envelopes = shipped(file, Kind::Record).filter(|&record| is_package && is_hand_built(record));
    found.extend(envelopes.map(|record| (Site::of(record), Bypass::HandBuilt)));
    found
}

fn of_call<'m>(file: &FileView<'m>, library: &Library, call: Node<'m>) -> Vec<Bypass> {
    let Some(function) = library.function(call) else { return Vec::new() };
    let source = option(file, call, "source").and_then(Node::constant_string);
    let is_clean = source.is_some_and(|source| CLEAN_SOURCES.contains(&source));
    let from_mock = option(file, call, "derived_from_mock").and_then(Node::boolean);
    let marked = call.arguments().next().map(|value| file.locals.resolved(value));
    let is_unwrapped = marked.and_then(|value| library.function(value)).is_some_and(|inner| inner == "unwrap");
    let tests = [
        (
            Bypass::CleanYetMock,
            matches!(function.as_str(), "mark" | "make_meta") && is_clean && from_mock == Some(true),
        ),
        (Bypass::TaintCleared, function == "derive" && from_mock == Some(false)),
        (Bypass::SourceOverridden, function == "derive" && is_clean),
        (Bypass::MarkedAfresh, function == "mark" && is_unwrapped),
    ];
    tests.into_iter().filter(|(_, holds)| *holds).map(|(bypass, _)| bypass).collect()
}

fn is_hand_built(record: Node) -> bool {
    let from_mock = record.entry("derivedFromMock").or(record.entry("derived_from_mock"));
    let is_returned = record.lineage().take_while(|link| !link.is(Kind::Call)).any(|link| link.is(Kind::Return));
    is_returned
        && from_mock.and_then(Node::boolean) == Some(false)
        && record.entry("source").is_some_and(|source| source.is(Kind::Text))
}
