//! A reader's judgements, taken back from a file. Each counts only if everything that it cites is really there.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use auditscan_engine::source::read_text_file;
use auditscan_engine::{code, paths};
use serde::Deserialize;
use serde_json::Value;

use super::catalogue::{ANSWER, CRITERION};
use super::check::Work;
use super::read::folder::AUDIT;
use super::review::{Review, Severity, Standing};
use crate::prose::one_line;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answers {
    version: Option<u32>,
    answers: Vec<Answer>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Answer {
    id: String,
    answer: Reply,
    reason: String,
    by: Option<String>,
    #[serde(default)]
    citations: Vec<Citation>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reply {
    Yes,
    No,
    /// A person takes the risk of a finding.
    Accept,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Citation {
    path: String,
    line: Option<usize>,
    quote: String,
}

pub(super) fn read(file: &Path) -> Result<Vec<Answer>> {
    let parse = || -> Result<Vec<Answer>> {
        let json: Value = serde_json::from_str(&read_text_file(file)?)?;
        if json.is_array() {
            return Ok(serde_path_to_error::deserialize(json)?);
        }
        let Answers { version, answers } = serde_path_to_error::deserialize(json)?;
        ensure!(version.is_none_or(|version| version == 1), "`version` must be 1");
        Ok(answers)
    };
    parse().with_context(|| format!("cannot use the answers in `{}`", file.display()))
}

pub(super) fn apply(answers: &[Answer], work: &Work, review: &mut Review) {
    for answer in answers {
        if let Err(error) = take(answer, work, review) {
            let message = format!("The answer to {} was refused: {error}.", code(&answer.id));
            review.find(&ANSWER, Severity::P2, &answer.id, message).action("Correct the answer.");
        }
    }
}

fn take(answer: &Answer, work: &Work, review: &mut Review) -> Result<()> {
    ensure!(!answer.reason.trim().is_empty(), "it gives no reason");
    ensure!(!answer.citations.is_empty(), "it cites nothing");
    answer.citations.iter().try_for_each(|citation| verify(citation, work))?;
    let cited: Vec<String> = answer.citations.iter().map(|citation| code(&citation.path)).collect();
    let by = answer.by.as_deref().filter(|by| !by.trim().is_empty());
    let said = format!("{} ({}, citing {})", one_line(&answer.reason), by.unwrap_or("a reader"), cited.join(", "));
    if answer.answer == Reply::Accept {
        ensure!(by.is_some(), "`by` must name the person who accepts the risk");
        let finding = review.findings.iter_mut().find(|it| it.id() == answer.id).context("no finding has this id")?;
        ensure!(finding.severity != Severity::P0, "a P0 finding cannot be accepted");
        finding.accepted = Some(said);
        return Ok(());
    }
    let question = review.questions.iter_mut().find(|it| it.id == answer.id).context("no question has this id")?;
    ensure!(question.answer.is_none(), "the question is answered twice");
    let is_yes = answer.answer == Reply::Yes;
    question.answer = Some(format!("{}: {said}", if is_yes { "yes" } else { "no" }));
    if let Some(trace) = review.traces.iter_mut().find(|trace| format!("{}:{}", CRITERION.id, trace.id) == answer.id) {
        trace.status = if is_yes { Standing::Pass } else { Standing::Fail };
        trace.reason = Some(format!("judged, not checked: {said}"));
        review.findings.retain(|finding| finding.id() != answer.id);
    }
    if !is_yes {
        let message = format!("The answer to {} is no: {said}.", code(&answer.id));
        review.find(&ANSWER, Severity::P1, &answer.id, message).action("Mend what the reader found.");
    }
    Ok(())
}

fn verify(Citation { path, line, quote }: &Citation, work: &Work) -> Result<()> {
    ensure!(paths::file_name(path) != AUDIT, "the audit's own report is no evidence");
    let in_workspace = path.strip_prefix(&work.folder.path).map_or(path.as_str(), |rest| rest.trim_start_matches('/'));
    let text = work.folder.text(in_workspace).map(str::to_owned).or_else(|| work.diff.after.text(path));
    let Some(text) = text else { bail!("{} is no text file of the workspace or the audited commit", code(path)) };
    let cited = match line {
        Some(line) => {
            let lines = text.lines().skip(line.wrapping_sub(1)).take(quote.lines().count());
            lines.collect::<Vec<_>>().join(" ")
        }
        None => text,
    };
    let place = line.map(|line| format!(" on line {line}")).unwrap_or_default();
    ensure!(
        !quote.trim().is_empty() && one_line(&cited).contains(&one_line(quote)),
        "its quote is not in {}{place}",
        code(path)
    );
    Ok(())
}
