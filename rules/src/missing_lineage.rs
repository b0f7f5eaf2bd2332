//! Results that cannot be reproduced from what they record.

use auditscan_engine::config::Quality;
use auditscan_engine::{Example, FileView, Finding, Principle, Project, Rule, RuleInfo, Status, Summaries, code};
use auditscan_grammars::{Flags, Kind, Node, Op};
use serde::{Deserialize, Serialize};

use crate::omission::{AUTHORS, CONTROLS, FREE_TEXTS, KEEPING, Omission, omissions};
use crate::reading::provenance_library::{Library, is_package};
use crate::reading::{Site, shipped};

/// How many of the inputs that a result leaves out are named.
const MOST_NAMED: usize = 3;

const LAYER: (&str, &str) =
    ("auditscan.toml", "[[layer]]\nname = \"reports\"\npaths = [\"reports\"]\noutputs = [\"lineage\"]\n");

static INFO: RuleInfo = RuleInfo {
    id: "missing-lineage",
    principle: Principle::Lineage,
    summary: "An output does not record the inputs needed to reproduce it.",
    explanation:
        "Lineage is a `lineage` field with structure, or a source together with the input's extent (a row count \
or a hash) and the fields or config used. A provenance sentence or a version is not lineage. An output without it is \
reported where its layer declares `lineage` under `outputs`, or where most of its siblings record it. A function that \
only filters or reorders the records that it is given is no output. In a declared layer, outputs that hold no worked-out \
result, such as commands and plumbing, are summed up in one advisory; the same holds for every quality. While few outputs \
of the layer have lineage, a result is followed through its callers, and those that cannot be repeated come first: a \
model's answer that leaves with no name of the model, and a weighed rating that leaves without its inputs.

In a file that imports the plumb-line provenance library, a public function that returns bare arithmetic is reported \
too: a violation when it computes on unwrapped values, and needs review otherwise.",
    limits: "Lineage that is stored apart from the result, such as in a run log, and inputs that can be worked back from \
its figures. A result is not followed through an object's state, a queue or a call by a computed name. It does not check \
that the recorded inputs are the ones that were used.",
    fix: "Record the source, the number of records, the fields and the config version with the result.",
    bad: Example::tree(&[
        LAYER,
        ("reports/total.py", "def total(rows):\n    return {\"total\": sum(rows), \"provenance\": \"till roll\"}\n"),
    ]),
    good: Example::tree(&[
        LAYER,
        (
            "reports/total.py",
            "def total(rows, source):\n    lineage = {\"source\": source, \"row_count\": len(rows), \"fields\": [\"amount\"]}\n    \
             return {\"total\": sum(rows), \"lineage\": lineage}\n",
        ),
    ]),
    tables: &[&AUTHORS, &CONTROLS, &FREE_TEXTS, &KEEPING],
};

/// A computed result that leaves a public function with no envelope.
#[derive(Serialize, Deserialize)]
pub(crate) struct Unmarked {
    site: Site,
    code: String,
    /// Its operands had envelopes.
    is_stripped: bool,
}

pub(crate) struct MissingLineage;

impl Rule for MissingLineage {
    type Summary = Vec<Unmarked>;

    fn info(&self) -> &'static RuleInfo {
        &INFO
    }

    fn needs_tests(&self) -> bool {
        false
    }

    fn summarise(&self, file: &FileView) -> Vec<Unmarked> {
        let Some(library) = Library::of(file) else { return Vec::new() };
        let public = shipped(file, Kind::Function)
            .filter(|function| function.has(Flags::PUBLIC) && function.enclosing(Kind::Function).is_none());
        public
            .filter_map(|function| function.results().into_iter().find_map(|result| unmarked(file, &library, result)))
            .collect()
    }

    fn judge(&self, project: &Project, summaries: Summaries<Vec<Unmarked>>) -> Vec<Finding> {
        let (lacking, aside) = omissions(project, Quality::Lineage);
        let mut findings: Vec<Finding> = lacking.iter().map(|it| untraceable(project, it)).chain(aside).collect();
        for (file, all) in summaries.production() {
            findings.extend(all.iter().map(|found| {
                let status = if found.is_stripped { Status::Violation } else { Status::NeedsReview };
                let message = format!("{} is returned unmarked, in a file that uses the provenance library. Its caller cannot trace it to its inputs.", code(&found.code));
                Finding::new(status, file.place(found.site.span), "unmarked", message)
                    .in_function(found.site.function.clone())
                    .fix("Compute it with `derive`, and test that `auditMeta` finds nothing wrong with the result.")
            }));
        }
        findings
    }
}

fn untraceable(project: &Project, omission: &Omission) -> Finding {
    let lost = &omission.evidence.lost;
    let named: Vec<String> = lost.iter().take(MOST_NAMED).map(|input| code(input)).collect();
    let inputs = match lost.len().saturating_sub(MOST_NAMED) {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    };
    let lacks = match (omission.evidence.hides_model, lost.is_empty()) {
        (true, _) => "records no lineage: a model gives its result, and nothing says which model or version".to_owned(),
        (false, false) => format!("records no lineage: its result rests on {inputs}, which it leaves out"),
        (false, true) => "records no lineage".to_owned(),
    };
    let harm = match omission.evidence.fate() {
        Some(fate) => format!("{fate}, and nobody can reproduce it from what it records."),
        None => "Nobody can reproduce a result from what it records.".to_owned(),
    };
    omission.finding(project, "lineage", &lacks, &harm)
}

fn unmarked<'m>(file: &FileView<'m>, library: &Library, result: Node<'m>) -> Option<Unmarked> {
    let value = file.locals.resolved(result);
    let calls_library =
        |node: Node<'m>, wanted: &[&str]| library.function(node).is_some_and(|name| wanted.contains(&name.as_str()));
    let is_marked = |node: Node<'m>| calls_library(file.locals.resolved(node), &["mark", "derive"]);
    let is_bare = |part: Node<'m>| {
        let part = file.locals.resolved(part);
        calls_library(part, &["unwrap"]) || part.last_name() == "value" && part.chain_link().is_some_and(is_marked)
    };
    let is_sum = |node: Node| node.is(Kind::Binary) && (node.op().is_arithmetic() || node.op() == Op::Bitwise);
    let is_rounded =
        value.is(Kind::Call) && library.function(value).is_none() && crate::reading::calls::is_pure(file, value);
    let sum = if is_rounded { value.arguments().next()? } else { value };
    let is_stripped = sum.subtree().any(is_bare);
    let joins_text = sum.children().any(|operand| operand.is(Kind::Text));
    let is_adopted = is_stripped || file.model.imports.iter().any(is_package);
    (is_sum(sum) && !joins_text && is_adopted).then(|| Unmarked {
        site: Site::of(result.statement()),
        code: sum.text().to_owned(),
        is_stripped,
    })
}
