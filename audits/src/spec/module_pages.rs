//! Each module's report, and its findings as JSON.

use std::fmt::Write;

use serde_json::{Value, json};

use super::classify::{Class, Verdict, question};
use super::evidence::Branch;
use super::gap::{Gap, GapKind};
use super::outcome::{View, is_pending};
use crate::prose::{as_code, as_text};

/// For each module, the name of its files. A name from the config cannot lead out of the folder or take another's.
pub(super) fn slugs<'a>(view: &View<'a>) -> Vec<(&'a str, String)> {
    let mut slugs: Vec<(&str, String)> = Vec::new();
    for name in view.modules.keys() {
        let plain: String = name
            .to_lowercase()
            .chars()
            .take(80)
            .map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' })
            .collect();
        let mut candidates =
            (1..).map(|count| if count == 1 && !plain.is_empty() { plain.clone() } else { format!("{plain}-{count}") });
        slugs.push((name, candidates.find(|slug| slugs.iter().all(|(_, taken)| taken != slug)).unwrap_or_default()));
    }
    slugs
}

pub(super) fn describe(gap: &Gap) -> String {
    let place = gap.spot().map(|spot| format!("{} – ", as_code(&spot.to_string()))).unwrap_or_default();
    let found = gap.refuted_at.as_ref().map(|location| format!(" Found at {}.", as_code(location))).unwrap_or_default();
    format!("{place}{}{found}", as_text(&gap.description))
}

/// A section with one item for each entry, or the word that there are none.
pub(super) fn section(page: &mut String, heading: &str, entries: impl IntoIterator<Item = String>) {
    let items: String = entries.into_iter().zip(1..).map(|(entry, number)| format!("{number}. {entry}\n")).collect();
    let _ = write!(page, "\n{heading}\n\n{}", if items.is_empty() { "None.\n" } else { &items });
}

fn gaps_of<'a>(view: &View<'a>, module: &str) -> Vec<&'a Gap> {
    view.gaps.iter().copied().filter(|gap| view.module_of(gap) == Some(module)).collect()
}

fn count(gaps: &[&Gap], kind: GapKind) -> usize {
    gaps.iter().filter(|gap| gap.kind == kind && gap.refuted_at.is_none()).count()
}

pub(super) fn findings(view: &View, module: &str, slug: &str) -> Value {
    let (gaps, counts) = (gaps_of(view, module), view.counts(&view.modules[module]));
    let finding = |(gap, number): (&&Gap, usize)| {
        let mut entry = json!({
            "id": format!("{slug}-{number}"),
            "type": gap.kind,
            "severity": gap.severity(),
            "code_location": gap.code.as_ref().map(ToString::to_string),
            "spec_location": gap.spec.as_ref().map(ToString::to_string),
            "description": gap.description,
            "referenced_symbols": gap.symbols,
        });
        match &gap.refuted_at {
            Some(location) => {
                (entry["verified_false_positive"], entry["actual_location"]) = (true.into(), location.as_str().into())
            }
            None => entry["verified"] = true.into(),
        }
        entry
    };
    let branches = view.modules[module].iter().flat_map(|&file| {
        let pairs = view.study.index.files[file].1.branches.iter().zip(&view.outcome.verdicts[file]);
        pairs.map(move |(branch, verdict)| json!({"branch": format!("{}#{}", view.study.path(file), branch.id), "line": branch.line, "class": verdict.class}))
    });
    let mut summary = json!(counts);
    summary["unimplemented_promises"] = count(&gaps, GapKind::UnimplementedPromise).into();
    json!({
        "schema": "auditscan-spec-findings/1",
        "branch_summary": summary,
        "findings": gaps.iter().zip(1..).map(finding).collect::<Vec<_>>(),
        "branches": branches.collect::<Vec<_>>(),
    })
}

pub(super) fn page(view: &View, module: &str) -> String {
    let (gaps, counts) = (gaps_of(view, module), view.counts(&view.modules[module]));
    let mut page = format!(
        "# {}\n\n## Summary\n\n- Behavioral branches: {}\n- Covered: {}\n- Uncovered (behavioral): {}\n- Uncovered (implementation detail): {}\n\
         - Undecided: {}\n- Contradictions: {}\n- Unimplemented spec promises: {}\n\n## Branch Coverage\n",
        as_text(module),
        counts.behavioral(),
        counts.covered,
        counts.uncovered_behavioral,
        counts.uncovered_implementation,
        counts.undecided,
        count(&gaps, GapKind::Contradiction),
        count(&gaps, GapKind::UnimplementedPromise),
    );
    for &file in &view.modules[module] {
        let pairs: Vec<_> = view.study.index.files[file].1.branches.iter().zip(&view.outcome.verdicts[file]).collect();
        for function in pairs.chunk_by(|a, b| a.0.function == b.0.function) {
            let name = function[0].0.function.as_deref().unwrap_or("top level");
            let heading = format!("### {} in {}", as_code(name), as_code(view.study.path(file)));
            section(&mut page, &heading, function.iter().map(|(branch, verdict)| entry(view, branch, verdict)));
        }
    }
    let is_promise = |gap: &Gap| matches!(gap.kind, GapKind::UnimplementedPromise | GapKind::MissingSymbol);
    let listed = |wanted: &dyn Fn(&Gap) -> bool| {
        gaps.iter().filter(|gap| wanted(gap)).map(|gap| describe(gap)).collect::<Vec<_>>()
    };
    section(
        &mut page,
        "## Contradictions",
        listed(&|gap| gap.refuted_at.is_none() && gap.kind == GapKind::Contradiction),
    );
    section(&mut page, "## Unimplemented Spec Promises", listed(&|gap| gap.refuted_at.is_none() && is_promise(gap)));
    section(&mut page, "## False Positives", listed(&|gap| gap.refuted_at.is_some()));
    page
}

pub(super) fn citation(view: &View, verdict: &Verdict) -> Option<String> {
    let cited = verdict.citation?;
    let promise = &view.study.promises[cited.promise];
    Some(format!(
        "{} § {} – \"{}\"",
        as_code(&promise.requirement.path),
        as_text(&promise.requirement.name),
        as_text(&promise.clauses[cited.clause].quote())
    ))
}

fn entry(view: &View, branch: &Branch, verdict: &Verdict) -> String {
    let (label, detail) = match verdict.class {
        Class::Covered if is_pending(view.study, verdict) => ("WOULD-RESOLVE-ON-ARCHIVE", String::new()),
        Class::Covered => ("COVERED", String::new()),
        Class::UncoveredBehavioral if branch.follows.is_some() => {
            ("UNCOVERED-BEHAVIORAL", "It ends the branch above.".to_owned())
        }
        Class::UncoveredBehavioral => ("UNCOVERED-BEHAVIORAL", question(branch, verdict)),
        Class::UncoveredImplementation => {
            ("UNCOVERED-IMPLEMENTATION", format!("Implementation detail: {}", verdict.reason))
        }
        Class::Contradicts => ("CONTRADICTS", format!("The code {}.", verdict.reason)),
        Class::Undecided => ("UNDECIDED", verdict.reason.clone()),
    };
    let condition = branch
        .condition
        .as_deref()
        .map(|condition| format!(" {}", auditscan_engine::code(condition)))
        .unwrap_or_default();
    let details = Some(detail)
        .filter(|detail| !detail.is_empty())
        .map(|detail| as_text(&detail))
        .into_iter()
        .chain(citation(view, verdict).map(|cited| format!("Spec: {cited}")));
    let answered = if verdict.is_answered { ", answered" } else { "" };
    format!(
        "**[{label}]** {}{condition} (line {}{answered}){}",
        branch.kind,
        branch.line,
        details.map(|line| format!("\n   {line}")).collect::<String>()
    )
}
