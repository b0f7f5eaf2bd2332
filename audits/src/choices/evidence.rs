//! The evidence bundle: the whole input of an independent auditor.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::session_log::SessionLog;
use super::subject::Subject;

const LONGEST_EXCERPT: usize = 4_000;
const LONGEST_LOG: usize = 20_000;

pub(super) fn bundle(root: &Path, subject: &Subject) -> Result<Value> {
    let document = |name| subject.document(root, name).map(|text| excerpt(&text, LONGEST_EXCERPT));
    let deltas = subject.spec_deltas(root)?.into_iter().map(|(path, text)| (path, excerpt(&text, LONGEST_EXCERPT)));
    let log = subject.document(root, "session-log.md")?;
    let options = ["--no-ext-diff", "--no-textconv", "--no-color", "--relative", "--stat=80"];
    let command = ["-c", "core.quotePath=false", "diff"];
    Ok(json!({
        "change_id": subject.id,
        "audited_range": {"base_sha": subject.base, "head_sha": subject.head},
        "commits": subject.commits,
        "files": subject.files,
        "diff_stat": subject.git.run(&[&command[..], &options, &[&subject.base, &subject.head, "--"]].concat())?,
        "proposal_excerpt": document("proposal.md")?,
        "design_excerpt": document("design.md")?,
        "spec_delta_excerpts": deltas.collect::<BTreeMap<_, _>>(),
        "session_log_excerpt": excerpt(&log, LONGEST_LOG),
        "impl_findings_excerpt": document("impl-findings.md")?,
        "known_decisions": SessionLog::parse(&subject.id, &log).decisions,
    }))
}

fn excerpt(text: &str, most_characters: usize) -> String {
    let text = text.replace("\r\n", "\n");
    match text.char_indices().nth(most_characters) {
        Some((cut, _)) => format!("{}\n... (truncated)", &text[..cut]),
        None => text,
    }
}
