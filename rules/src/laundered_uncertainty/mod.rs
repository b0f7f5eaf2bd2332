//! Values that lose their provenance or confidence on the way, or get a better one than they earned.

mod bypass;

use auditscan_engine::config::Quality;
use auditscan_engine::outputs::Output;
use auditscan_engine::{Example, FileView, Finding, Principle, Project, Rule, RuleInfo, Status, Summaries, code};
use auditscan_grammars::Kind;
use serde::{Deserialize, Serialize};

use crate::fakery::{self, Cause};
use crate::omission::{Omission, omissions};
use crate::reading::running::is_large;
use crate::reading::{Site, shipped};
use bypass::Bypass;

const LAYER: (&str, &str) =
    ("auditscan.toml", "[[layer]]\nname = \"models\"\npaths = [\"models\"]\noutputs = [\"confidence\"]\n");

static INFO: RuleInfo = RuleInfo {
    id: "laundered-uncertainty",
    principle: Principle::Provenance,
    summary: "An output lacks the provenance or confidence that it should carry, or made-up data is stamped as real.",
    explanation: "Three things are reported.

- An output with no provenance or no confidence, where its layer declares them under `outputs` or most of its siblings \
carry them. When the function rebuilds a value that had them, the finding shows where they are dropped. A rest pattern drops them too, as does \
a struct that is rebuilt with them left at zero.
- A record that says `source: \"measured\"` or `is_mock: false` over a value that comes from made-up data. In a project of more \
than twenty source files, a random field under such a stamp needs review, since the rest may be real.
- In code that uses the plumb-line provenance library: a clean source beside `derivedFromMock: true` (PB1), `derive` \
with `derivedFromMock: false` (PB2) or a clean source (PB3), `mark(unwrap(x))` (PB4), and an envelope written by hand.",
    limits: "Outputs whose fields come from a package or are computed at run time are `unknown` in the omission table \
and are not reported. It does not judge whether a confidence figure is honest. A source or a confidence in a form of the \
result's own is known only by its field's name.",
    fix: "Carry the provenance and confidence of the inputs through to the result.",
    bad: Example::tree(&[
        LAYER,
        ("models/guess.py", "def guess(scores):\n    return {\"name\": max(scores, key=scores.get)}\n"),
    ]),
    good: Example::tree(&[
        LAYER,
        (
            "models/guess.py",
            "def guess(scores):\n    name = max(scores, key=scores.get)\n    return {\"name\": name, \"confidence\": scores[name]}\n",
        ),
    ]),
    tables: &[&fakery::stamp::CLEAN_SOURCES],
};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Claims {
    bypasses: Vec<(Site, Bypass)>,
    /// Some record in it calls its value real.
    has_stamp: bool,
}

pub(crate) struct LaunderedUncertainty;

impl Rule for LaunderedUncertainty {
    type Summary = Claims;

    fn info(&self) -> &'static RuleInfo {
        &INFO
    }

    fn needs_tests(&self) -> bool {
        false
    }

    fn summarise(&self, file: &FileView) -> Claims {
        let has_stamp =
            file.is_production() && shipped(file, Kind::Pair).any(|pair| fakery::stamp::is_stamp(file, pair));
        Claims { bypasses: bypass::search(file), has_stamp }
    }

    fn judge(&self, project: &Project, summaries: Summaries<Claims>) -> Vec<Finding> {
        let mut findings = omitted(project);
        for (file, claims) in summaries.production() {
            findings.extend(claims.bypasses.iter().map(|(site, bypass)| {
                let status = if matches!(bypass, Bypass::HandBuilt) { Status::NeedsReview } else { Status::Violation };
                Finding::new(status, file.place(site.span), bypass.key(), bypass.message())
                    .in_function(site.function.clone())
                    .fix("Compute the value with `derive`, and let it combine the inputs' provenance.")
            }));
        }
        let stamped: Vec<_> =
            summaries.production().filter(|(_, claims)| claims.has_stamp).map(|(file, _)| file).collect();
        for (file, escape) in fakery::escapes_in(project, &stamped) {
            let Some((span, stamp)) = &escape.stamp else { continue };
            let message = format!(
                "The result says {}, yet it comes from {}. Its reader will trust it as measured.",
                code(stamp),
                escape.origin.what
            );
            // In an application, one random field among real ones may be beside the point of the stamp.
            let is_incidental = escape.origin.cause == Cause::Random && is_large(project);
            let status = if escape.origin.is_plain && !is_incidental { Status::Violation } else { Status::NeedsReview };
            let finding =
                escape.site.finding(project, file, status, "clean stamp", &message).flow(escape.steps.clone());
            findings.push(
                finding.note(file.place(*span), "called real here").fix("Say where the value really comes from."),
            );
        }
        findings
    }
}

/// One finding an output, whether it lacks one quality or both.
fn omitted(project: &Project) -> Vec<Finding> {
    let [(provenance, unsourced), (mut confidence, unrated)] =
        [Quality::Provenance, Quality::Confidence].map(|quality| omissions(project, quality));
    let alone = |omission: Omission, quality| {
        let other = if quality == Quality::Confidence { Quality::Provenance } else { Quality::Confidence };
        finding(project, &omission.doubted_beside(project, other), &[quality])
    };
    let mut findings = Vec::new();
    for omission in provenance {
        let both = confidence.iter().position(|other| std::ptr::eq::<Output>(other.output, omission.output));
        findings.push(match both.map(|position| confidence.remove(position)) {
            // Of two gaps, one that the result may fill in its own way is left out.
            Some(other) => {
                match [Quality::Provenance, Quality::Confidence].map(|it| omission.output.hints_at(project, it)) {
                    [true, false] => alone(other, Quality::Confidence),
                    [false, true] => alone(omission, Quality::Provenance),
                    _ => finding(project, &omission, &[Quality::Provenance, Quality::Confidence]),
                }
            }
            None => alone(omission, Quality::Provenance),
        });
    }
    findings.extend(confidence.into_iter().map(|omission| alone(omission, Quality::Confidence)));
    findings.extend(unsourced.into_iter().chain(unrated));
    findings
}

fn finding(project: &Project, omission: &Omission, lacking: &[Quality]) -> Finding {
    let names = lacking.iter().map(|quality| quality.name()).collect::<Vec<_>>().join(" or ");
    let harm = match lacking {
        [Quality::Confidence] => "Its caller cannot tell a guess from a certainty.",
        _ => "Its caller cannot tell where the value came from, or how far to trust it.",
    };
    let finding = omission.finding(project, &names, &format!("carries no {names}"), harm);
    match lacking.iter().find_map(|&quality| omission.output.dropped[quality as usize].as_ref()) {
        Some(dropped) => {
            let place = project.file(omission.output.file).place(dropped.span);
            finding.note(place, format!("{} has it, and it is dropped here", code(&dropped.holder)))
        }
        None => finding,
    }
}
