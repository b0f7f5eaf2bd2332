//! The arguments of `auditscan parity`.

use std::path::PathBuf;

use auditscan_audits::parity::{Id, Severity, Stage, Tier};
use clap::{ArgGroup, Args, Subcommand};

use crate::arguments::{PlainFormat, ReportFormat, Threshold};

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
    pub(super) path: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    pub(super) format: PlainFormat,
}

#[derive(Args)]
#[command(next_display_order = 100)]
pub(crate) struct Session {
    /// The project or its .audit folder [default: the nearest at or above the current folder]
    #[arg(long, short = 'C')]
    pub(super) path: Option<PathBuf>,
    /// Who to record [default: git's user.name]
    #[arg(long, value_name = "NAME")]
    pub(super) by: Option<String>,
    #[arg(long, value_enum, default_value = "text")]
    pub(super) format: PlainFormat,
}

#[derive(Args)]
pub(crate) struct Step {
    /// The finding, such as 007
    pub(super) id: Id,
    #[command(flatten)]
    pub(super) session: Session,
}

#[derive(Args)]
pub(crate) struct Board {
    #[command(flatten)]
    pub(super) whole: Whole,
    /// Only findings that are open, investigated, resolved or out-of-scope
    #[arg(long, value_delimiter = ',')]
    pub(super) stage: Vec<Stage>,
    /// Only findings that are critical, high, medium or low
    #[arg(long, value_delimiter = ',')]
    pub(super) severity: Vec<Severity>,
    /// Only findings of this area
    #[arg(long, value_delimiter = ',')]
    pub(super) area: Vec<String>,
    /// Only findings of this tier, from tier-0 to tier-3
    #[arg(long, value_delimiter = ',')]
    pub(super) tier: Vec<Tier>,
    /// Print the board again whenever it changes; JSON then takes one line each time
    #[arg(long)]
    pub(super) watch: bool,
}

#[derive(Args)]
pub(crate) struct Check {
    /// The project or its .audit folder [default: the nearest at or above the current folder]
    pub(super) path: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    pub(super) format: ReportFormat,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// The least status that gives exit code 1
    #[arg(long, value_enum, value_name = "STATUS", default_value = "violation")]
    pub(super) fail_on: Threshold,
    /// The code-scanning category of the SARIF log, which keeps it apart from a scan's
    #[arg(long, value_name = "NAME", default_value = "auditscan-parity")]
    pub(super) sarif_category: String,
}

#[derive(Args)]
pub(crate) struct Init {
    /// The project [default: the current folder]
    pub(super) path: Option<PathBuf>,
    /// A behavior of the reference system to track; may be repeated
    #[arg(long, value_name = "TEXT")]
    pub(super) behavior: Vec<String>,
    /// The least tier at which a finding may be resolved
    #[arg(long, value_name = "TIER", default_value = "tier-1")]
    pub(super) confidence_min: Tier,
    /// The QA environments, in order
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "local,staging,prod")]
    pub(super) qa_environments: Vec<String>,
    /// The environment whose approval `verify` needs [default: the last]
    #[arg(long, value_name = "NAME")]
    pub(super) qa_target: Option<String>,
    /// The project's name [default: its folder's]
    #[arg(long)]
    pub(super) name: Option<String>,
    /// What is being ported, and why
    #[arg(long, value_name = "TEXT")]
    pub(super) mission: Option<String>,
    /// The name of the system that is being replaced
    #[arg(long, value_name = "NAME")]
    pub(super) reference: Option<String>,
    /// An area of the project; may be repeated
    #[arg(long, value_delimiter = ',')]
    pub(super) area: Vec<String>,
    /// The project's static check, which is written down and never run
    #[arg(long, value_name = "COMMAND")]
    pub(super) check_cmd: Option<String>,
    /// The project's test command, which is written down and never run
    #[arg(long, value_name = "COMMAND")]
    pub(super) test_cmd: Option<String>,
    #[arg(long, value_enum, default_value = "text")]
    pub(super) format: PlainFormat,
}

#[derive(Args)]
pub(crate) struct New {
    /// The difference, in one line
    pub(super) title: String,
    /// The row of coverage.md that it belongs to, added if there is none [default: the title]
    #[arg(long, value_name = "TEXT")]
    pub(super) behavior: Option<String>,
    /// The part of the project
    #[arg(long, default_value = "other")]
    pub(super) area: String,
    /// critical, high, medium or low
    #[arg(long, default_value = "medium")]
    pub(super) severity: Severity,
    /// The end of the folder's name [default: up to five words of the title]
    #[arg(long)]
    pub(super) slug: Option<String>,
    /// The input that shows the difference
    #[arg(long, value_name = "TEXT")]
    pub(super) reference_case: Option<String>,
    /// What the new system does
    #[arg(long, value_name = "TEXT")]
    pub(super) symptom: Option<String>,
    /// What the reference system does
    #[arg(long, value_name = "TEXT")]
    pub(super) expected: Option<String>,
    /// A step that reproduces it; may be repeated
    #[arg(long, value_name = "TEXT")]
    pub(super) step: Vec<String>,
    /// Images of both systems, copied into refs/
    #[arg(long, num_args = 2, action = clap::ArgAction::Set, value_names = ["REFERENCE", "NEW"])]
    pub(super) screenshots: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) session: Session,
}

#[derive(Args)]
pub(crate) struct Investigate {
    /// Why the systems differ
    #[arg(long, value_name = "TEXT")]
    pub(super) root_cause: Option<String>,
    /// A Markdown analysis to record; `-` is standard input
    #[arg(long, value_name = "FILE")]
    pub(super) from: Option<PathBuf>,
    /// What to do about it; the board shows this
    #[arg(long, value_name = "TEXT")]
    pub(super) recommendation: Option<String>,
    /// Why it needs no fix
    #[arg(long, value_name = "REASON")]
    pub(super) out_of_scope: Option<String>,
    #[command(flatten)]
    pub(super) step: Step,
}

#[derive(Args)]
pub(crate) struct Compare {
    #[command(flatten)]
    pub(super) step: Step,
    /// A file with what the reference system gave
    pub(super) reference: PathBuf,
    /// A file with what the new system gave
    pub(super) new: PathBuf,
    /// Ignore a byte-order mark, CRLF against LF, and the last line's end
    #[arg(long)]
    pub(super) as_text: bool,
}

#[derive(Args)]
pub(crate) struct Resolve {
    /// What was fixed
    #[arg(long, value_name = "TEXT")]
    pub(super) summary: Option<String>,
    /// State that you ran the project's static check and tests, and that both pass
    #[arg(long)]
    pub(super) checks_passed: bool,
    /// The characterization test, as FILE or FILE::NAME; or `none`
    #[arg(long)]
    pub(super) test: Option<String>,
    /// Images of both systems, copied into refs/
    #[arg(long, num_args = 2, action = clap::ArgAction::Set, value_names = ["REFERENCE", "NEW"])]
    pub(super) screenshots: Vec<PathBuf>,
    /// A place that the fix changed; may be repeated
    #[arg(long, value_name = "FILE:LINE")]
    pub(super) changed: Vec<String>,
    /// The reference's file or specification that guided the fix
    #[arg(long, value_name = "TEXT")]
    pub(super) guided_by: Option<String>,
    /// Close it without a fix, as its investigation advises
    #[arg(long, conflicts_with_all = ["summary", "checks_passed", "test", "screenshots", "changed", "guided_by"])]
    pub(super) out_of_scope: bool,
    #[command(flatten)]
    pub(super) step: Step,
}

#[derive(Args)]
#[command(group = ArgGroup::new("verdict").required(true))]
pub(crate) struct Qa {
    /// Where it was tested: `local`, or another environment of BOOTSTRAP.md
    #[arg(long, value_name = "NAME")]
    pub(super) env: String,
    /// It behaves as the reference does
    #[arg(long, group = "verdict")]
    pub(super) approve: bool,
    /// It does not; on the target environment this takes back `verified`
    #[arg(long, group = "verdict")]
    pub(super) reject: bool,
    /// What was seen, for the finding's qa/log.md
    #[arg(long, value_name = "TEXT")]
    pub(super) note: Option<String>,
    #[command(flatten)]
    pub(super) step: Step,
}

#[derive(Args)]
pub(crate) struct Verify {
    /// State that the fix is merged, where git cannot show it
    #[arg(long, conflicts_with_all = ["commit", "into"])]
    pub(super) merged: bool,
    /// The commit that holds the fix [default: found by the branch audit/NNN-slug or the pull request's number]
    #[arg(long, value_name = "REVISION")]
    pub(super) commit: Option<String>,
    /// The branch that it must have reached [default: origin's default branch, main or master]
    #[arg(long, value_name = "BRANCH")]
    pub(super) into: Option<String>,
    #[command(flatten)]
    pub(super) step: Step,
}
