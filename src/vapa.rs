//! `auditscan vapa`: its arguments and wiring.

use std::path::PathBuf;

use anyhow::Result;
use auditscan_audits::vapa::{self, Request};
use auditscan_engine::{Catalogue, Workspace};
use clap::{Args, ValueEnum};

use crate::commands::{Outcome, on_pool};
use crate::terminal::{Bar, deliver};

#[derive(Args)]
#[command(after_help = "Exit codes: 0 a ready verdict, 1 another verdict or unready sub-issues, 2 could not run.")]
pub(crate) struct Arguments {
    /// The ID of the folder .vapa/vapa-exec-ID
    #[arg(value_name = "ISSUE-ID")]
    issue: String,
    /// The change: A..B, A...B, or one revision against the working tree [default: the branch against its merge base]
    #[arg(long, value_name = "RANGE")]
    diff: Option<String>,
    /// A reader's answers to the report's questions, as JSON
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// Print the result, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
}

pub(crate) fn run(arguments: &Arguments, catalogue: &Catalogue) -> Result<Outcome> {
    let request = Request {
        issue: &arguments.issue,
        range: arguments.diff.as_deref(),
        answers: arguments.answers.as_deref(),
        is_dry_run: arguments.dry_run,
        format: match arguments.format {
            Format::Text => vapa::Format::Text,
            Format::Json => vapa::Format::Json,
            Format::Sarif => vapa::Format::Sarif,
        },
    };
    let root = Workspace::discover(&[], None, catalogue)?.root;
    let workspace = Workspace::discover(&[root], None, catalogue)?;
    let outcome = on_pool(None, || vapa::run(&workspace, catalogue, &request, &Bar::new()))?;
    deliver(&outcome.text, None)?;
    Ok(Outcome::of(!outcome.is_ready))
}
