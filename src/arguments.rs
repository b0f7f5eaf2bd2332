//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use auditscan_engine::Status;
use auditscan_engine::report::Format;
use clap::{Args, Parser, Subcommand, ValueEnum};

/// Finds where a codebase claims more than it does. With no command, it scans.
#[derive(Parser)]
#[command(name = "auditscan", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Exit codes: 0 nothing at or above --fail-on, 1 something is, 2 could not run or finish.")]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    #[command(flatten)]
    pub(crate) scan: Scan,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Audit a tree, or a change to it
    Scan(Scan),
    /// Write a first auditscan.toml, from the boundaries that the project already declares
    Init(crate::init::Init),
    /// Record today's findings, so that `scan --baseline` fails only on new ones
    Baseline(Baseline),
    /// Compare the code with its OpenSpec requirements
    Spec(Box<crate::spec::Spec>),
    /// Record the decisions that a change made where its plan was silent
    Choices(crate::choices::Arguments),
    /// Audit a VAPA execution workspace and its diff before the pull request
    Vapa(crate::vapa::Arguments),
    /// Scan many repositories, with a report for each and one summary
    Batch(crate::batch::Batch),
    /// Show findings in an editor, as a language server on standard input and output
    Lsp(crate::lsp::Lsp),
    /// List every branch, each with a stable id
    Branches {
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        print: Print,
    },
    /// Print the imports between the project's own files
    Graph {
        #[command(flatten)]
        place: Place,
        #[arg(long, value_enum, default_value = "text")]
        format: GraphFormat,
        /// Write to this file instead of standard output
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Track a port's parity with the system it replaces, in a .audit/ tree
    #[command(subcommand)]
    Parity(crate::parity::Parity),
    /// Check a Markdown audit report against the v4 format
    CheckReport {
        /// The report
        file: PathBuf,
        #[command(flatten)]
        print: Print,
    },
    /// List the rules
    Rules {
        #[arg(long, value_enum, default_value = "text")]
        format: RulesFormat,
        /// Write to this file instead of standard output
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Describe a rule, with examples and its word lists
    Explain {
        /// A rule, as `auditscan rules` names it
        id: String,
        #[command(flatten)]
        print: Print,
    },
    /// Run the examples of the project's own rules
    TestRules(crate::test_rules::TestRules),
    /// Print the JSON schema of a file that you write, for an editor
    Schema { file: crate::integration::Described },
    /// Print the script that completes auditscan's commands in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(crate) struct Place {
    /// Files or folders [default: the current folder]
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Use this config instead of the nearest auditscan.toml
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// Worker threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,
    /// Neither read nor write the cache
    #[arg(long)]
    pub(crate) no_cache: bool,
}

#[derive(Args)]
pub(crate) struct Print {
    #[arg(long, value_enum, default_value = "text")]
    pub(crate) format: PlainFormat,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Scan {
    #[command(flatten)]
    pub(crate) place: Place,
    /// The report's format [default: text]. Repeat it, each with its own --output, for several reports
    #[arg(long, value_enum)]
    pub(crate) format: Vec<ReportFormat>,
    /// Write the report to this file; `-` is standard output. The Nth --output belongs to the Nth --format
    #[arg(long, short, value_name = "FILE")]
    pub(crate) output: Vec<PathBuf>,
    /// Run only this rule; may be repeated
    #[arg(long = "rule", value_name = "ID", value_delimiter = ',')]
    pub(crate) rules: Vec<String>,
    /// Report what a change introduced: A..B, A...B, or one revision against the working tree
    #[arg(long, value_name = "RANGE")]
    pub(crate) diff: Option<String>,
    /// Report what the staged change introduces
    #[arg(long, conflicts_with = "diff")]
    pub(crate) staged: bool,
    /// Leave out the findings recorded in this file
    #[arg(long, value_name = "FILE")]
    pub(crate) baseline: Option<PathBuf>,
    /// The least status that gives exit code 1
    #[arg(long, value_enum, value_name = "STATUS", default_value = "violation")]
    pub(crate) fail_on: Threshold,
    /// The code-scanning category of the SARIF log
    #[arg(long, value_name = "NAME")]
    pub(crate) sarif_category: Option<String>,
    /// Put the repository's absolute path into the SARIF log, for viewers that cannot find its files
    #[arg(long)]
    pub(crate) sarif_absolute_root: bool,
}

#[derive(Args)]
pub(crate) struct Baseline {
    #[command(flatten)]
    pub(crate) place: Place,
    /// The baseline file [default: auditscan-baseline.jsonl in the project's root]
    #[arg(long, short, visible_alias = "baseline", value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
    /// Only remove entries that are gone; accept nothing new
    #[arg(long)]
    pub(crate) prune: bool,
    #[arg(long, value_enum, default_value = "text")]
    pub(crate) format: PlainFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum PlainFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum RulesFormat {
    Text,
    Json,
    Markdown,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum GraphFormat {
    Text,
    Json,
    Mermaid,
    Dot,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum ReportFormat {
    Text,
    Json,
    Sarif,
    V4,
    Github,
    Gitlab,
    Html,
}

impl From<ReportFormat> for Format {
    fn from(format: ReportFormat) -> Self {
        match format {
            ReportFormat::Text => Self::Text,
            ReportFormat::Json => Self::Json,
            ReportFormat::Sarif => Self::Sarif,
            ReportFormat::V4 => Self::V4,
            ReportFormat::Github => Self::Github,
            ReportFormat::Gitlab => Self::Gitlab,
            ReportFormat::Html => Self::Html,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Threshold {
    Violation,
    NeedsReview,
    Advisory,
    Never,
}

impl Threshold {
    pub(crate) fn is_reached_by(self, status: Status) -> bool {
        match self {
            Self::Violation => status >= Status::Violation,
            Self::NeedsReview => status >= Status::NeedsReview,
            Self::Advisory => true,
            Self::Never => false,
        }
    }
}
