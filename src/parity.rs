//! `auditscan parity`: its arguments and wiring.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use auditscan_audits::parity::{self, Id, Operator, Receipt, Severity, Site, Stage, Tier};
use auditscan_engine::report::SarifOptions;
use clap::{ArgGroup, Args, Subcommand};

use crate::arguments::{PlainFormat, ReportFormat, Threshold};
use crate::commands::Outcome;
use crate::terminal::{Bar, deliver};

const WATCH_INTERVAL: Duration = Duration::from_secs(1);
const CLEAR_SCREEN: &str = "\u{1b}[2J\u{1b}[H";

#[derive(Subcommand)]
pub(crate) enum Parity {
    /// Show coverage, findings, live activity and worktrees
    Board(Board),
    /// Report what the tree claims and its files do not bear out; for CI
    Check(Check),
    /// Start a tree, or write the files that one lacks
    Init(Init),
    /// Open a finding for a difference between the two systems
    New(New),
    /// Record a finding's root cause
    Investigate(Investigate),
    /// Diff two captures into the finding's refs/; exits 1 when they differ
    Compare(Compare),
    /// Record a fix at the tier that its evidence earns, and move the finding to resolved/
    Resolve(Resolve),
    /// Print a pull request's dossier, and record its URL; needs local QA approval
    Pr {
        #[command(flatten)]
        step: Step,
        /// The pull request that you opened
        #[arg(long)]
        url: Option<String>,
    },
    /// Record a QA approval or rejection
    Qa(Qa),
    /// Count a behavior as verified; needs approval on the target environment, and the merge
    Verify(Verify),
    /// Bring coverage.md and board.md in step with the folders, as after an interrupted command
    Sync(Whole),
    /// Delete activity records that are more than 30 minutes old
    Prune(Whole),
}

#[derive(Args)]
pub(crate) struct Whole {
    /// The project or its .audit folder [default: the nearest at or above the current folder]
    path: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: PlainFormat,
}

#[derive(Args)]
#[command(next_display_order = 100)]
pub(crate) struct Session {
    /// The project or its .audit folder [default: the nearest at or above the current folder]
    #[arg(long, short = 'C')]
    path: Option<PathBuf>,
    /// Who to record [default: git's user.name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: PlainFormat,
}

#[derive(Args)]
pub(crate) struct Step {
    /// The finding, such as 007
    id: Id,
    #[command(flatten)]
    session: Session,
}

#[derive(Args)]
pub(crate) struct Board {
    #[command(flatten)]
    whole: Whole,
    /// Only findings that are open, investigated, resolved or out-of-scope
    #[arg(long, value_delimiter = ',')]
    stage: Vec<Stage>,
    /// Only findings that are critical, high, medium or low
    #[arg(long, value_delimiter = ',')]
    severity: Vec<Severity>,
    /// Only findings of this area
    #[arg(long, value_delimiter = ',')]
    area: Vec<String>,
    /// Only findings of this tier, from tier-0 to tier-3
    #[arg(long, value_delimiter = ',')]
    tier: Vec<Tier>,
    /// Print the board again whenever it changes; JSON then takes one line each time
    #[arg(long)]
    watch: bool,
}

#[derive(Args)]
pub(crate) struct Check {
    /// The project or its .audit folder [default: the nearest at or above the current folder]
    path: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: ReportFormat,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The least status that gives exit code 1
    #[arg(long, value_enum, value_name = "STATUS", default_value = "violation")]
    fail_on: Threshold,
    /// The code-scanning category of the SARIF log, which keeps it apart from a scan's
    #[arg(long, value_name = "NAME", default_value = "auditscan-parity")]
    sarif_category: String,
}

#[derive(Args)]
pub(crate) struct Init {
    /// The project [default: the current folder]
    path: Option<PathBuf>,
    /// A behavior of the reference system to track; may be repeated
    #[arg(long, value_name = "TEXT")]
    behavior: Vec<String>,
    /// The least tier at which a finding may be resolved
    #[arg(long, value_name = "TIER", default_value = "tier-1")]
    confidence_min: Tier,
    /// The QA environments, in order
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "local,staging,prod")]
    qa_environments: Vec<String>,
    /// The environment whose approval `verify` needs [default: the last]
    #[arg(long, value_name = "NAME")]
    qa_target: Option<String>,
    /// The project's name [default: its folder's]
    #[arg(long)]
    name: Option<String>,
    /// What is being ported, and why
    #[arg(long, value_name = "TEXT")]
    mission: Option<String>,
    /// The name of the system that is being replaced
    #[arg(long, value_name = "NAME")]
    reference: Option<String>,
    /// An area of the project; may be repeated
    #[arg(long, value_delimiter = ',')]
    area: Vec<String>,
    /// The project's static check, which is written down and never run
    #[arg(long, value_name = "COMMAND")]
    check_cmd: Option<String>,
    /// The project's test command, which is written down and never run
    #[arg(long, value_name = "COMMAND")]
    test_cmd: Option<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: PlainFormat,
}

#[derive(Args)]
pub(crate) struct New {
    /// The difference, in one line
    title: String,
    /// The row of coverage.md that it belongs to, added if there is none [default: the title]
    #[arg(long, value_name = "TEXT")]
    behavior: Option<String>,
    /// The part of the project
    #[arg(long, default_value = "other")]
    area: String,
    /// critical, high, medium or low
    #[arg(long, default_value = "medium")]
    severity: Severity,
    /// The end of the folder's name [default: up to five words of the title]
    #[arg(long)]
    slug: Option<String>,
    /// The input that shows the difference
    #[arg(long, value_name = "TEXT")]
    reference_case: Option<String>,
    /// What the new system does
    #[arg(long, value_name = "TEXT")]
    symptom: Option<String>,
    /// What the reference system does
    #[arg(long, value_name = "TEXT")]
    expected: Option<String>,
    /// A step that reproduces it; may be repeated
    #[arg(long, value_name = "TEXT")]
    step: Vec<String>,
    /// Images of both systems, copied into refs/
    #[arg(long, num_args = 2, action = clap::ArgAction::Set, value_names = ["REFERENCE", "NEW"])]
    screenshots: Vec<PathBuf>,
    #[command(flatten)]
    session: Session,
}

#[derive(Args)]
pub(crate) struct Investigate {
    /// Why the systems differ
    #[arg(long, value_name = "TEXT")]
    root_cause: Option<String>,
    /// A Markdown analysis to record; `-` is standard input
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// What to do about it; the board shows this
    #[arg(long, value_name = "TEXT")]
    recommendation: Option<String>,
    /// Why it needs no fix
    #[arg(long, value_name = "REASON")]
    out_of_scope: Option<String>,
    #[command(flatten)]
    step: Step,
}

#[derive(Args)]
pub(crate) struct Compare {
    #[command(flatten)]
    step: Step,
    /// A file with what the reference system gave
    reference: PathBuf,
    /// A file with what the new system gave
    new: PathBuf,
    /// Ignore a byte-order mark, CRLF against LF, and the last line's end
    #[arg(long)]
    as_text: bool,
}

#[derive(Args)]
pub(crate) struct Resolve {
    /// What was fixed
    #[arg(long, value_name = "TEXT")]
    summary: Option<String>,
    /// State that you ran the project's static check and tests, and that both pass
    #[arg(long)]
    checks_passed: bool,
    /// The characterization test, as FILE or FILE::NAME; or `none`
    #[arg(long)]
    test: Option<String>,
    /// Images of both systems, copied into refs/
    #[arg(long, num_args = 2, action = clap::ArgAction::Set, value_names = ["REFERENCE", "NEW"])]
    screenshots: Vec<PathBuf>,
    /// A place that the fix changed; may be repeated
    #[arg(long, value_name = "FILE:LINE")]
    changed: Vec<String>,
    /// The reference's file or specification that guided the fix
    #[arg(long, value_name = "TEXT")]
    guided_by: Option<String>,
    /// Close it without a fix, as its investigation advises
    #[arg(long, conflicts_with_all = ["summary", "checks_passed", "test", "screenshots", "changed", "guided_by"])]
    out_of_scope: bool,
    #[command(flatten)]
    step: Step,
}

#[derive(Args)]
#[command(group = ArgGroup::new("verdict").required(true))]
pub(crate) struct Qa {
    /// Where it was tested: `local`, or another environment of BOOTSTRAP.md
    #[arg(long, value_name = "NAME")]
    env: String,
    /// It behaves as the reference does
    #[arg(long, group = "verdict")]
    approve: bool,
    /// It does not; on the target environment this takes back `verified`
    #[arg(long, group = "verdict")]
    reject: bool,
    /// What was seen, for the finding's qa/log.md
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    #[command(flatten)]
    step: Step,
}

#[derive(Args)]
pub(crate) struct Verify {
    /// State that the fix is merged, where git cannot show it
    #[arg(long, conflicts_with_all = ["commit", "into"])]
    merged: bool,
    /// The commit that holds the fix [default: found by the branch audit/NNN-slug or the pull request's number]
    #[arg(long, value_name = "REVISION")]
    commit: Option<String>,
    /// The branch that it must have reached [default: origin's default branch, main or master]
    #[arg(long, value_name = "BRANCH")]
    into: Option<String>,
    #[command(flatten)]
    step: Step,
}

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
