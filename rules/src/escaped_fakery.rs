//! Made-up data that reaches an output with no label and no opt-in.

use std::cell::LazyCell;

use auditscan_engine::{
    Example, FileView, Finding, Principle, Project, Rule, RuleInfo, SourceFile, Status, Summaries, code,
};

use crate::fakery::doubles::{self, Double};
use crate::fakery::{self, Escape, Exit, Found, Rank};
use crate::reading::files::{Files, Models};
use crate::reading::importers::serves_only_a_demo;

static INFO: RuleInfo = RuleInfo {
    id: "escaped-fakery",
    principle: Principle::Quarantine,
    summary: "Made-up data reaches a return, a response, the screen or a store, and nothing in it says so.",
    explanation: "A value counts as made up when it is written out in the code and something confirms it: its name \
(`mockOrders`), a comment (\"a real implementation would query\"), or its content (dates, people and measurements that \
answer a failed request, several written-out measurements in one result, or rows on a screen with a time such as \
\"5 mins ago\" or with an id, a status and a date or address). Whatever a function \
answers below a comment such as \"return mock data\" or \"would call the API\", with no work in between, needs review. So do \
the figures in a paragraph of code under \"mock metrics\", a reply that a timer puts on the screen, a word in a field with \"would come from\" beside it, a local called `mock_…` that is spun out of real inputs or filled with random rows, an argument or a constant that is called a placeholder, and a measurement of \
zero with a to-do beside it, in code that is used. So does an answer there that is built from random numbers below such a comment. A random number under the name of a \
measurement counts too, as does one that is spun out of an id or stands in for a count of zero, and a cached or approximate value, or a fixed reading such as a temperature or a risk score, that silently answers an error. The value is followed \
through variables, fields and helpers, across files, and reported where it leaves, with its path: in a result, a \
response, a screen's state, a file, a row, a request or a callback such as `onSave`. A mock figure that decides a \
comparison needs review, and so does a double that is registered under a real name, returned for want of a key, asked after an error, or the only provider that a getter hands out.

Nothing is reported when the value carries a label (`is_mock: true`, `source: \"demo\"`), when the component that \
shows it has a notice such as \"Sample data\", when a switch that is off by default or a button such as \"Load sample\" asks for it, or in code whose name says that making data up is its job, such as \
a seed script, a simulator, a generator of training data or a route under `/demo`. A game's dice are its rules, and what a desktop application shows \
only outside its shell is a developer's preview. A component that only a demo page imports is part of the demo. A function such as `generateReadings` is reported through its callers. Made-up questions, prompts and sign-in accounts count only after an error. A log line or a comment is no label.

Production code that imports a mocking library or a file from a quarantine (`__mocks__`, `fixtures`, or `fakes` in the \
config) is reported at the import. That is a violation for `fakes`, `__mocks__` and a module that is called just `mocks`, and needs review otherwise. A \
script's unused import is left alone. Apart from `fakes` and `__mocks__`, a folder that many files use and no test does \
is reported once, since it may hold real copy. A benchmark or an evaluation may use a mocking library.

Each of these is a doubt: evidence that is not plain, an id, a name (`demo-1`) or a phrase that may give the value away, a landing \
page, and a return or write more than three steps from the source. One doubt makes a finding needs-review, and two make it \
advisory. With none it is a violation, unless nothing uses the code, it lies in an old copy, the value is only printed, sent in a request or \
put in a field, or honest code often looks the same: a value that is only called a sample, a demo or a placeholder, a price list, a table that only its file calls mock, a \
random number that answers no failure, words with no figure, date or person in them, a screen's empty state, a write that only a comment speaks against, a single returned figure, unnamed records after a failure, and a component whose every importer, or whose application's header or layout, shows a notice. It is advisory in an old copy that nothing imports (`page-backup.tsx`, `archive/`), after a `return`, and in a module's private function that nothing calls. Far from its source a value is reported once, and only when it is reported nowhere nearer.

In a project of more than twenty source files, a violation takes more. A chain of imports and uses must lead to the code from an entry point, such as a main file, a mounted route or a page. These need review there too: a value with at most one measurement, date or person in it, rows that nothing calls made up, a write, a default for missing data, and the state of a hook or a provider. It is a doubt when a file on the value's way warns its user of made-up data, or marks some results `\"mock\"` or `\"demo\"`. A table that only its file's name or a heading calls mock, and that may be a real one, is advisory.",
    limits: "A notice in a translation file or in another component. An entry point that only a framework knows, which leaves its findings for review. Formulas and defaults with no marker, a fallback list with a name of its own and no date, person or count in it, a random id, a cached client or setting, a cache that also answers in good times and holds no measurement, the cache of an offline-first design, a zero with no comment that stands for a missing measurement, charts drawn on a canvas, values that pass through an object's state or an injected dependency, a switch \
that is tested in another function than the one that calls the maker, and data files. Whether a fallback is acceptable \
to the product is not in the code.",
    fix: "Fail or return nothing, or label the value and make the stand-in an opt-in.",
    bad: Example::tree(&[(
        "orders.py",
        "MOCK_ORDERS = [{\"id\": \"A-1\", \"total\": 40}]\n\n\ndef orders(client):\n    try:\n        \
         return client.orders()\n    except ConnectionError:\n        return MOCK_ORDERS\n",
    )]),
    good: Example::tree(&[(
        "orders.py",
        "MOCK_ORDERS = [{\"id\": \"A-1\", \"total\": 40}]\n\n\ndef orders(client):\n    try:\n        \
         return {\"orders\": client.orders(), \"is_mock\": False}\n    except ConnectionError:\n        \
         return {\"orders\": MOCK_ORDERS, \"is_mock\": True}\n",
    )]),
    tables: fakery::words::TABLES,
};

pub(crate) struct EscapedFakery;

impl Rule for EscapedFakery {
    type Summary = Found;

    fn info(&self) -> &'static RuleInfo {
        &INFO
    }

    fn needs_tests(&self) -> bool {
        false
    }

    fn summarise(&self, file: &FileView) -> Found {
        if file.is_production() { fakery::search(file) } else { Found::default() }
    }

    fn judge(&self, project: &Project, summaries: Summaries<Found>) -> Vec<Finding> {
        let (mut imports, mut searched) = (Vec::new(), Vec::new());
        for (file, found) in summaries.production() {
            let (doubles, fallbacks) = doubles::imported(project, file);
            imports.extend(doubles.into_iter().map(|double| (file, double)));
            searched.extend(
                [found.clone(), fallbacks].into_iter().filter(|found| !found.is_empty()).map(|found| (file, found)),
            );
        }
        let imports = doubles::one_for_each_store_of_content(project, imports);
        let mut findings: Vec<Finding> = imports.iter().map(|(file, double)| import_finding(file, double)).collect();
        let mut escapes = fakery::escapes(project, searched);
        escapes.retain(|(file, _)| !serves_only_a_demo(project, file));
        let models = LazyCell::new(|| Models::of(project));
        let files = LazyCell::new(|| Files::new(project, &models));
        findings.extend(escapes.iter().map(|(file, escape)| finding(&files, file, escape)));
        findings
    }
}

fn import_finding(file: &SourceFile, double: &Double) -> Finding {
    let import = &double.fact.import;
    let what = if double.is_quarantined {
        "which is kept for test data and doubles"
    } else {
        "a library for test doubles and fake data"
    };
    let message = format!(
        "Production code imports {}, {what}. Users can get its made-up behaviour without asking for it.",
        code(&import.module)
    );
    let status = if double.is_plain { Status::Violation } else { Status::NeedsReview };
    Finding::new(
        status,
        file.place(import.span),
        format!("import {}", import.module.trim_start_matches(['.', '/'])),
        message,
    )
    .in_function(double.fact.function.clone())
    .fix("Import it only from tests, or behind a switch that is off by default.")
}

fn finding<'m>(files: &Files<'m>, file: &'m SourceFile, escape: &Escape) -> Finding {
    let Rank { status, is_used, is_run } = Rank::of(files, file, escape);
    let aside = if is_used && !is_run { " No entry point of the program is seen to reach this code." } else { "" };
    let message = format!("{}{aside}", harm(escape, is_run));
    escape.site.finding(files.project, file, status, &escape.origin.key, &message).flow(escape.steps.clone())
}

fn harm(escape: &Escape, is_run: bool) -> String {
    let (does, would) = match escape.exit {
        Exit::Returned => ("the caller gets", "a caller would get"),
        Exit::Answered => ("the client gets", "a client would get"),
        Exit::Written => ("this stores", "this would store"),
        Exit::Sent => ("this sends", "this would send"),
        Exit::Shown => ("the user sees", "the user would see"),
        Exit::Stored => ("a stored field gets", "a stored field would get"),
        Exit::Printed => ("the user reads", "the user would read"),
        Exit::Compared => ("a decision rests on", "a decision would rest on"),
        Exit::Registered => ("this puts into service", "this would put into service"),
    };
    let does = if is_run { does } else { would };
    let opening = match escape.setback {
        Some(setback) => format!("{}, {does}", setback.phrase()),
        None => format!("{}{}", does[..1].to_uppercase(), &does[1..]),
    };
    let label = if escape.origin.may_be_labelled {
        "Only an id, a name or a phrase in it says so, which is easy to miss."
    } else {
        "It carries no label, so it passes for real data."
    };
    format!("{opening} {}. {label}", escape.origin.what)
}
