//! Public shapes with no version, validator or key list.

use auditscan_engine::config::Quality;
use auditscan_engine::{Example, FileView, Finding, Principle, Project, Rule, RuleInfo, Summaries};

use crate::omission::omissions;

const LAYER: (&str, &str) =
    ("auditscan.toml", "[[layer]]\nname = \"exports\"\npaths = [\"exports\"]\noutputs = [\"contract\"]\n");

static INFO: RuleInfo = RuleInfo {
    id: "uncontracted-output",
    principle: Principle::Contracts,
    summary: "A public output has no version, no validator or no key list.",
    explanation: "A contract has three parts. The version is a constant or a field such as `schema_version`. The validator \
is a function named for the output, a schema that the function parses with, or a model or dataclass that checks itself. The key list \
is a constant or a declared type. An output that lacks a part is reported where its layer declares `contract` under \
`outputs`, or where most of its siblings have all three. A Pydantic model with exactly the output's keys counts as its \
validator and key list, and so does a `response_model` in the file of a route that calls it. While few outputs of a \
declared layer have a contract, a record is followed through its callers and ranked by who relies on it: a client, a \
store or another layer. A version on its envelope or its route counts as its own.",
    limits: "What an OpenAPI or JSON Schema file says, and other validation done by a framework or by the caller. One \
versioned route is taken to version all. A record is not followed through an object's state, a queue or a call by a \
computed name.",
    fix: "Give the shape a version constant, a list of its keys, and a validator that runs before it is returned.",
    bad: Example::tree(&[LAYER, ("exports/receipt.py", "def receipt(paid):\n    return {\"paid\": paid}\n")]),
    good: Example::tree(&[
        LAYER,
        (
            "exports/receipt.py",
            "RECEIPT_VERSION = 1\nRECEIPT_KEYS = {\"version\", \"paid\"}\n\n\ndef validate_receipt(value):\n    \
             assert set(value) == RECEIPT_KEYS\n\n\ndef receipt(paid):\n    \
             value = {\"version\": RECEIPT_VERSION, \"paid\": paid}\n    validate_receipt(value)\n    return value\n",
        ),
    ]),
    tables: &[],
};

pub(crate) struct UncontractedOutput;

impl Rule for UncontractedOutput {
    type Summary = ();

    fn info(&self) -> &'static RuleInfo {
        &INFO
    }

    fn needs_tests(&self) -> bool {
        false
    }

    fn summarise(&self, _: &FileView) {}

    fn judge(&self, project: &Project, _: Summaries<()>) -> Vec<Finding> {
        let (lacking, aside) = omissions(project, Quality::Contract);
        lacking
            .into_iter()
            .filter_map(|omission| {
                let mut contract = omission.output.contract;
                if omission.evidence.is_checked
                    || omission.output.has_model(project)
                    || omission.output.is_served_with_model(project)
                {
                    (contract.validator, contract.keys) = (true, true);
                }
                contract.version |= omission.evidence.is_versioned;
                let missing = Some(contract.missing()).filter(|missing| !missing.is_empty())?;
                let lacks = format!("yields a record whose contract lacks a {}", missing.join(", a "));
                let harm = match omission.evidence.fate() {
                    Some(fate) => format!("{fate}, and its shape can change without its readers knowing."),
                    None => "Its shape can change and its readers will not know.".to_owned(),
                };
                Some(omission.finding(project, "contract", &lacks, &harm))
            })
            .chain(aside)
            .collect()
    }
}
