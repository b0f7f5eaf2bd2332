//! What each `auditscan parity` command does.

mod arguments;

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use auditscan_audits::parity::{self, Operator, Receipt, Site};
use auditscan_engine::report::SarifOptions;

use crate::arguments::PlainFormat;
use crate::commands::Outcome;
use crate::terminal::{Bar, deliver};
pub(crate) use arguments::Parity;
use arguments::{Board, Check, Compare, Init, Investigate, New, Qa, Resolve, Session, Verify, Whole};

const WATCH_INTERVAL: Duration = Duration::from_secs(1);
const CLEAR_SCREEN: &str = "\u{1b}[2J\u{1b}[H";

pub(crate) fn run(command: Parity) -> Result<Outcome> {
    match command {
        Parity::Board(options) => board(options),
        Parity::Check(options) => check(options),
        Parity::Init(options) => init(options),
        Parity::New(options) => open(options),
        Parity::Investigate(Investigate { step, from, root_cause, recommendation, out_of_scope }) => {
            let analysis = parity::Analysis { file: from, root_cause, recommendation, out_of_scope };
            step.session.run(|operator| operator.investigate(step.id, &analysis))
        }
        Parity::Compare(Compare { step, reference, new, as_text }) => {
            step.session.run(|operator| operator.compare(step.id, &parity::Captures { reference, new, as_text }))
        }
        Parity::Resolve(Resolve { step, out_of_scope: true, .. }) => {
            step.session.run(|operator| operator.close_without_fix(step.id))
        }
        Parity::Resolve(Resolve { step, summary, changed, guided_by, test, screenshots, checks_passed, .. }) => {
            let fix = parity::Fix { summary, changed, guided_by, test, screenshots, checks_passed };
            step.session.run(|operator| operator.resolve(step.id, &fix))
        }
        Parity::Pr { step, url } => step.session.run(|operator| operator.pull_request(step.id, url.as_deref())),
        Parity::Qa(Qa { step, env, approve, note, .. }) => {
            let verdict = parity::QaVerdict { environment: env, is_approved: approve, note };
            step.session.run(|operator| operator.qa(step.id, &verdict))
        }
        Parity::Verify(Verify { step, merged, commit, into }) => {
            step.session.run(|operator| operator.verify(step.id, &parity::Merge { is_stated: merged, commit, into }))
        }
        Parity::Sync(Whole { path, format }) => Session { path, by: None, format }.run(Operator::sync),
        Parity::Prune(Whole { path, format }) => show(&parity::prune(&Site::find(path.as_deref())?)?, format),
    }
}

impl Session {
    fn run(&self, work: impl FnOnce(&Operator) -> Result<Receipt>) -> Result<Outcome> {
        show(&work(&Operator::new(Site::find(self.path.as_deref())?, self.by.as_deref())?)?, self.format)
    }
}

fn show(receipt: &Receipt, format: PlainFormat) -> Result<Outcome> {
    match format {
        PlainFormat::Text => deliver(&receipt.text, None)?,
        PlainFormat::Json => deliver(&format!("{:#}\n", receipt.json), None)?,
    }
    Ok(Outcome::of(receipt.has_differences))
}

fn board(Board { whole, stage, severity, area, tier, watch }: Board) -> Result<Outcome> {
    let site = Site::find(whole.path.as_deref())?;
    let filter = parity::Filter { stages: stage, severities: severity, areas: area, tiers: tier };
    if !watch {
        return show(&parity::board(&site, &filter)?, whole.format);
    }
    let (mut output, mut shown) = (anstream::stdout(), String::new());
    loop {
        let receipt = parity::board(&site, &filter)?;
        let frame = match whole.format {
            PlainFormat::Json => format!("{}\n", receipt.json),
            PlainFormat::Text if std::io::stdout().is_terminal() => format!("{CLEAR_SCREEN}{}", receipt.text),
            PlainFormat::Text => format!("{}\n", receipt.text),
        };
        // Watching ends when the reader has gone.
        if frame != shown && output.write_all(frame.as_bytes()).and_then(|()| output.flush()).is_err() {
            return Ok(Outcome::Clean);
        }
        shown = frame;
        std::thread::sleep(WATCH_INTERVAL);
    }
}

fn check(options: Check) -> Result<Outcome> {
    let report = parity::check(&Site::find(options.path.as_deref())?, &Bar::new())?;
    let sarif = SarifOptions { category: Some(options.sarif_category), ..SarifOptions::default() };
    deliver(&report.render(options.format.into(), &sarif)?, options.output.as_deref())?;
    Ok(Outcome::of(report.findings.iter().any(|finding| options.fail_on.is_reached_by(finding.status))))
}

fn init(options: Init) -> Result<Outcome> {
    let site = Site::at(options.path.as_deref().unwrap_or(Path::new(".")))?;
    let setup = parity::Setup {
        project: options.name,
        mission: options.mission,
        reference: options.reference,
        check_command: options.check_cmd,
        test_command: options.test_cmd,
        areas: options.area,
        behaviors: options.behavior,
        environments: options.qa_environments,
        target: options.qa_target,
        minimum: options.confidence_min,
    };
    show(&Operator::new(site, None)?.init(&setup)?, options.format)
}

fn open(options: New) -> Result<Outcome> {
    let New { title, slug, area, severity, behavior, reference_case, symptom, expected, step, screenshots, session } =
        options;
    let divergence = parity::Divergence {
        title,
        slug,
        area,
        severity,
        behavior,
        reference_case,
        symptom,
        expected,
        steps: step,
        screenshots,
    };
    session.run(|operator| operator.open(&divergence))
}
