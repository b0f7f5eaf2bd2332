//! auditscan with one more rule, which needs to see several files at once.
//!
//! `cargo run --example conflicting_default -- test-rules` runs the rule's examples, and `-- scan PATH` scans with it.

use std::collections::BTreeMap;
use std::process::ExitCode;

use auditscan::Program;
use auditscan::rule::{
    Example, FileView, Finding, Kind, Node, Place, Principle, Project, Rule, RuleInfo, Status, Summaries, code,
};
use serde::{Deserialize, Serialize};

const MAILER: (&str, &str) = ("mailer.py", "import os\n\nREGION = os.getenv(\"REGION\", \"eu-west\")\n");

static INFO: RuleInfo = RuleInfo {
    id: "conflicting-default",
    principle: Principle::Priors,
    summary: "One environment variable has different defaults in different places.",
    explanation: "While the variable is unset, the parts of the program disagree about its value.",
    limits: "Defaults that are not literals, and variables that are read through a settings library.",
    fix: "Read the variable in one place, and import the value from there.",
    bad: Example::tree(&[MAILER, ("store.py", "import os\n\nREGION = os.environ.get(\"REGION\", \"us-east\")\n")]),
    good: Example::tree(&[MAILER, ("store.py", "import os\n\nREGION = os.environ.get('REGION', 'eu-west')\n")]),
    tables: &[],
};

/// What the rule keeps of a file. It is cached, so it must be serialisable.
#[derive(Serialize, Deserialize)]
struct Reading {
    variable: String,
    default: String,
    place: Place,
    function: Option<String>,
}

fn reading(file: &FileView, call: Node) -> Option<Reading> {
    if !matches!(call.segments().as_slice(), [.., "getenv"] | [.., "environ", "get"]) {
        return None;
    }
    let mut arguments = call.arguments();
    let (variable, default) = (arguments.next()?.constant_string()?, arguments.next()?);
    let default = default.constant_string().or(default.is(Kind::Number).then(|| default.text()))?;
    Some(Reading {
        variable: variable.to_owned(),
        default: default.to_owned(),
        place: file.place(call),
        function: call.function_path(),
    })
}

struct ConflictingDefault;

impl Rule for ConflictingDefault {
    type Summary = Vec<Reading>;

    fn info(&self) -> &'static RuleInfo {
        &INFO
    }

    /// Runs once for each file, in parallel, and sees nothing else.
    fn summarise(&self, file: &FileView) -> Vec<Reading> {
        file.model.nodes_of(Kind::Call).filter_map(|call| reading(file, call)).collect()
    }

    /// Runs once, with every file's summary in the order of their paths.
    fn judge(&self, _: &Project, summaries: Summaries<Vec<Reading>>) -> Vec<Finding> {
        let mut firsts: BTreeMap<&str, &Reading> = BTreeMap::new();
        let mut findings = Vec::new();
        for reading in summaries.production().flat_map(|(_, readings)| readings) {
            let first = *firsts.entry(&reading.variable).or_insert(reading);
            if first.default != reading.default {
                let [variable, here, there] =
                    [&reading.variable, &reading.default, &first.default].map(|text| code(text));
                let message = format!("{variable} defaults to {here} here, but to {there} elsewhere.");
                let finding = Finding::new(Status::NeedsReview, reading.place.clone(), &reading.variable, message);
                findings
                    .push(finding.in_function(reading.function.clone()).note(first.place.clone(), "the other default"));
            }
        }
        findings
    }
}

fn main() -> ExitCode {
    Program::default().with_rule(ConflictingDefault).run()
}
