//! The omission pass: which outputs lack a quality that their project has adopted.

mod adoption;
mod application;
mod authorship;
mod doubt;
mod evidence;
mod excuse;
mod inputs;
mod journey;
mod nature;
mod need;
mod reliance;
mod retracing;
mod standing;
mod versions;

use std::cell::LazyCell;

use auditscan_engine::config::Quality;
use auditscan_engine::outputs::words::RECEIPT;
use auditscan_engine::outputs::{Answer, Output};
use auditscan_engine::vocabulary::words;
use auditscan_engine::{Finding, Project, Status, code, paths};

use crate::fakery::words::FAKE;
use crate::reading::files::{Files, Models};

pub(crate) use adoption::{Adoption, Calibration};
pub(crate) use application::FREE_TEXTS;
pub(crate) use authorship::AUTHORS;
use evidence::{Evidence, Footing};
pub(crate) use inputs::CONTROLS;
pub(crate) use journey::KEEPING;
use nature::Nature;
use standing::{Standing, is_whole_program};
use versions::Versioning;

/// How many practising siblings a finding points at.
const MOST_SIBLINGS: usize = 2;

/// An output that lacks a quality, with the reason why it should have it.
pub(crate) struct Omission<'p> {
    pub(crate) output: &'p Output,
    pub(crate) adoption: Adoption<'p>,
    pub(crate) evidence: Evidence,
    quality: Quality,
    status: Status,
}

/// Those that are reported one by one, and an advisory for the rest.
pub(crate) fn omissions(project: &Project, quality: Quality) -> (Vec<Omission<'_>>, Option<Finding>) {
    let all = every_omission(project, quality).into_iter();
    let (aside, reported): (Vec<_>, Vec<_>) = all.partition(|omission| omission.status == Status::Advisory);
    (reported, set_aside(&aside, quality))
}

/// One advisory for the outputs that lack a declared quality, where nothing shows that a reader would miss it.
fn set_aside(aside: &[Omission], quality: Quality) -> Option<Finding> {
    let (name, example) = (code(quality.name()), code(&aside.first()?.output.function));
    let lacking = match aside.len() {
        1 => format!("{example} also lacks the declared {name}"),
        count => format!("{count} outputs, such as {example}, also lack the declared {name}"),
    };
    let message = format!(
        "{lacking}, but nothing shows that a reader would miss it. Most such outputs are plumbing, records or steps, and some \
         are real gaps. Only the omission table lists them."
    );
    let finding = Finding::new(Status::Advisory, None, format!("set aside {}", quality.name()), message);
    Some(finding.fix("Narrow the layer's `paths` to the code that works results out, or set `every-output = true` to have these reported too."))
}

fn every_omission<'p>(project: &'p Project, quality: Quality) -> Vec<Omission<'p>> {
    let calibration = Calibration::new(project, quality);
    let vocabulary = &project.config.vocabulary;
    let is_receipt = |output: &Output| output.fields.iter().all(|field| vocabulary.ends(&RECEIPT, field));
    let is_double = |output: &Output| {
        vocabulary.within(&FAKE, &output.function)
            || words(&output.function).iter().any(|word| word == "demo" || word == "synthetic")
            || output.function.contains("Double.")
            || vocabulary.within(&FAKE, paths::stem(&project.file(output.file).path))
    };
    let is_exempt = |output: &Output| {
        // `build_lineage` yields the quality itself, and a confidence is the note on another result.
        let is_the_quality = || {
            words(output.name())
                .last()
                .is_some_and(|last| last == quality.name() || last == "confidence" && quality != Quality::Baseline)
        };
        is_double(output)
            || !matches!(quality, Quality::Null | Quality::Contract) && (is_receipt(output) || is_the_quality())
    };
    let lacking = project.outputs().iter().filter(|output| output.answer(quality) == Answer::No);
    let standings = Standing::of_layers(project, quality);
    let is_application = is_whole_program(project);
    let models = LazyCell::new(|| Models::of(project));
    let files = LazyCell::new(|| Files::new(project, &models));
    let versioning = LazyCell::new(|| Versioning::of(&files));
    let follow = |output: &Output, footing: Footing| {
        let open = || files.open(project.file(output.file), output.node(project));
        match quality {
            Quality::Lineage => Some(retracing::weigh(&files, output, open()?, footing)),
            Quality::Contract if footing.status != Status::Advisory => {
                Some(reliance::weigh(&files, &versioning, output, open()?, footing))
            }
            _ => None,
        }
    };
    let omission = |output: &'p Output| {
        let adoption = calibration.adoption(output).filter(|_| !is_exempt(output))?;
        let mut evidence = None;
        let status = match adoption {
            Adoption::Declared(layer) if layer.every_output => Status::Violation,
            Adoption::Declared(_) => {
                standings[project.file(output.file).layer?].status(project, output, quality, |footing| {
                    let (status, found) = follow(output, footing)?;
                    evidence = Some(found);
                    Some(status)
                })
            }
            Adoption::Practised { .. } if output.hints_at(project, quality) => return None,
            Adoption::Practised { .. } if need::is_in_doubt(project, output, quality) => return None,
            Adoption::Practised { ref by, .. } if need::is_step_of(project, output, by) => return None,
            // Beside versioned records, a long file also holds chores and parts that need no contract of their own.
            Adoption::Practised { is_plain, .. }
                if quality == Quality::Contract && need::is_in_large_file(project, output) =>
            {
                let status = if is_plain { Status::Violation } else { Status::NeedsReview };
                let (status, found) = follow(output, Footing { status, least: Status::NeedsReview })?;
                if found.is_stamped || Nature::of(project, output) < Nature::Record {
                    return None;
                }
                evidence = Some(found.without_route_version());
                status
            }
            Adoption::Practised { is_plain: true, .. } => Status::Violation,
            Adoption::Practised { .. } => Status::NeedsReview,
        };
        let for_message = || Some(follow(output, Footing::PLAIN)?.1.without_route_version());
        let evidence = evidence.or_else(|| (status != Status::Advisory).then(for_message)?).unwrap_or_default();
        let omission = Omission { output, adoption, evidence, quality, status };
        let is_ranked = matches!(omission.adoption, Adoption::Declared(layer) if !layer.every_output);
        if !is_ranked || !is_application || status == Status::Advisory {
            return Some(omission);
        }
        let is_habit = standings[project.file(output.file).layer?].is_habit();
        Some(Omission { status: application::rank(project, &omission, is_habit), ..omission })
    };
    lacking.filter_map(omission).collect()
}

impl Omission<'_> {
    /// The result lacks `other` as well, but something in it excuses that, and may do this quality's job too.
    pub(crate) fn doubted_beside(self, project: &Project, other: Quality) -> Self {
        let is_ranked =
            matches!(self.adoption, Adoption::Declared(layer) if !layer.every_output && layer.outputs.contains(&other));
        let is_doubted = is_ranked
            && self.output.answer(other) == Answer::No
            && self.output.dropped.iter().all(Option::is_none)
            && need::is_telling(project, self.output);
        Self { status: if is_doubted { self.status.min(Status::NeedsReview) } else { self.status }, ..self }
    }

    /// `lacks` continues a sentence that starts with the output's name; `harm` is a sentence of its own.
    pub(crate) fn finding(&self, project: &Project, key: &str, lacks: &str, harm: &str) -> Finding {
        let output = self.output;
        let because = match &self.adoption {
            Adoption::Declared(layer) => {
                format!("The layer {} declares {}", code(layer.name()), code(self.quality.name()))
            }
            Adoption::Practised { by, among, .. } => {
                let practise = if self.quality == Quality::Null { "can refuse" } else { "get this right" };
                let example = code(&by[0].function);
                match by.len() {
                    1 => format!("Its sibling {example} {}", practise.replace("get", "gets")),
                    count => format!("{count} of its {among} siblings {practise}, such as {example}"),
                }
            }
        };
        let message = format!("{} {lacks}. {harm} {because}.", code(&output.function));
        let finding = Finding::new(self.status, project.file(output.file).place(output.span), key, message)
            .in_function(Some(output.function.clone()));
        let finding = match &self.adoption {
            Adoption::Declared(layer) => match project.declaration(&format!("\"{}\"", layer.name())) {
                Some(place) => finding.note(place, "declared for this layer"),
                None => finding,
            },
            Adoption::Practised { by, .. } => by.iter().take(MOST_SIBLINGS).fold(finding, |finding, sibling| {
                finding.note(project.file(sibling.file).place(sibling.name_span()), "this sibling does")
            }),
        };
        self.evidence.steps.iter().fold(finding, |finding, step| finding.note(step.place.clone(), &step.text))
    }
}

/// Outputs of a layer that declares `baseline`, which no golden file or snapshot pins.
pub(crate) fn unpinned(project: &Project) -> Vec<Finding> {
    let (lacking, aside) = omissions(project, Quality::Baseline);
    let declared = lacking.into_iter().filter(|omission| matches!(omission.adoption, Adoption::Declared(_)));
    let harm = "No golden file or snapshot will show it when its results drift.";
    let fix = "Pin a result in a golden file named after the function, or in a snapshot test that calls it.";
    let findings =
        declared.map(|omission| omission.finding(project, "unpinned", "has no golden baseline", harm).fix(fix));
    findings.chain(aside).collect()
}

/// The one advisory for the principles that no layer declares and no group of outputs practises.
pub(crate) fn adopted_nowhere(project: &Project) -> Option<Finding> {
    use Quality::{Baseline, Confidence, Contract, Lineage, Null, Provenance};
    let is_adopted = |quality: &Quality| {
        project.config.layers.iter().any(|layer| layer.outputs.contains(quality))
            || Calibration::new(project, *quality).is_practised_somewhere()
    };
    let qualities = [Provenance, Confidence, Lineage, Contract, Null, Baseline].into_iter();
    let gaps: Vec<String> =
        qualities.filter(|quality| !is_adopted(quality)).map(|quality| code(quality.name())).collect();
    (!gaps.is_empty() && !project.outputs().is_empty()).then(|| {
        let message = format!("No layer declares, and no group of outputs practises, {}. Outputs that lack them are not reported one by one.", gaps.join(", "));
        Finding::new(Status::Advisory, None, "adopted nowhere", message)
            .fix("List those that matter under `outputs` for a layer in auditscan.toml.")
    })
}
