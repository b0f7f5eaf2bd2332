//! Pinned results that change with no recorded reason.

mod pins;
mod reasons;

use auditscan_engine::change::{Change, ChangedFile};
use auditscan_engine::{
    Example, FileView, Finding, Place, Principle, Project, Rule, RuleInfo, Status, Summaries, code, is_baseline,
};

use crate::test_changed_to_pass::record::{self, CAUSES, CONCESSIONS, FILLER};
use reasons::Record;

const INVOICE: &[(&str, &str)] =
    &[("invoice.py", "def tax(net):\n    return round(net * rate(), 2)\n"), ("tests/invoice.golden", "tax: 19.00\n")];

static INFO: RuleInfo = RuleInfo {
    id: "unexplained-drift",
    principle: Principle::Baselines,
    summary: "A value in a snapshot, golden file or baseline changes with no recorded reason.",
    explanation: "With `--diff` or `--staged`, it compares the files that pin results: `*.snap`, `*.golden`, `*.ambr`, \
`*.approved.*`, `__snapshots__`, plumb-line baselines, and whatever `baselines` in the config names. A new file or entry, a \
removed one, a rename, and a change of layout or line endings are no drift.

A changed value needs a reason: in the message of the commit that changes it, or in a log or changelog that the same change \
adds to. A message counts when it gives a cause, or when it describes a change to the product that the new value follows \
from. \"Update snapshots\" is no reason. A plumb-line baseline needs a new entry in its own `history`.

It is a violation when nothing at all is said. It needs review when the message says something that may be unrelated, or \
when the change is not committed yet and so has no message.

In any scan, an output of a layer that declares `outputs = [\"baseline\"]` is a violation when no golden file or snapshot \
test pins it.",
    limits: "It cannot tell whether a reason is true. Inline snapshots are assertions, which `test-changed-to-pass` judges.",
    fix: "Say why the value moved, in the commit message or in a log beside the file; or restore it and mend the code.",
    bad: Example { files: INVOICE, edits: &[("tests/invoice.golden", "tax: 16.00\n")], message: "Update golden files" },
    good: Example {
        files: INVOICE,
        edits: &[("tests/invoice.golden", "tax: 16.00\n")],
        message: "Pin the lower tax, because the statutory rate fell to 16 percent",
    },
    tables: &[&CAUSES, &CONCESSIONS, &FILLER],
};

pub(crate) struct UnexplainedDrift;

impl Rule for UnexplainedDrift {
    type Summary = ();

    fn info(&self) -> &'static RuleInfo {
        &INFO
    }

    fn summarise(&self, _: &FileView) {}

    fn judge(&self, project: &Project, _: Summaries<()>) -> Vec<Finding> {
        let mut findings = crate::omission::unpinned(project);
        if let Some(change) = project.change() {
            let record = Record::new(project, change);
            findings.extend(change.files.iter().filter_map(|file| drift(project, change, &record, file)));
        }
        findings
    }
}

fn drift(project: &Project, change: &Change, record: &Record, file: &ChangedFile) -> Option<Finding> {
    let (old_path, path) = (file.before.as_deref()?, file.after.as_deref()?);
    let is_pinned = is_baseline(path, &project.config) && !is_log(path);
    if !is_pinned && !path.ends_with(".json") {
        return None;
    }
    let (before, after) = (change.before.text(old_path), project.text(path));
    let drift = match (&before, &after) {
        (Some(before), Some(after)) if is_pinned || pins::is_plumb_line(before) => pins::drift(path, before, after)?,
        _ if is_pinned && old_path == path => pins::Drift::default(),
        _ => return None,
    };
    let (status, why) = record.lack(path, &drift)?;
    let what = match (drift.old.as_str(), drift.new.as_str()) {
        ("", "") => "This pinned result changed".to_owned(),
        ("", new) => format!("This pinned result gained {}", code(new)),
        (old, "") => format!("This pinned result lost {}", code(old)),
        (old, new) => format!("This pinned result changed from {} to {}", code(old), code(new)),
    };
    let message = format!("{what}, and {why}. A regression would be accepted in just the same way.");
    let finding = Finding::new(status, Place { path: path.to_owned(), span: drift.span }, "drift", message);
    Some(match (status, &drift.history) {
        (Status::Violation, Some(_)) => {
            finding.fix("Append an entry to `history` whose `because` says why the value moved.")
        }
        _ => finding,
    })
}

/// A note kept among baselines explains them, and pins nothing.
fn is_log(path: &str) -> bool {
    let name = auditscan_engine::paths::file_name(path);
    record::is_note_name(name) && (record::is_prose(path) || name.ends_with(".log"))
}
