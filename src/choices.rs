//! `auditscan choices`: its arguments and wiring. It never blocks a workflow, so every path ends in exit code 0.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use auditscan_audits::choices::{self, Request};
use auditscan_engine::{Catalogue, Workspace};
use clap::{Args, Subcommand};
use serde_json::json;

use crate::arguments::PlainFormat;
use crate::commands::on_pool;
use crate::terminal::{Bar, complain_as, deliver};

#[derive(Args)]
#[command(subcommand_negates_reqs = true, after_help = "The exit code is always 0; failures go to standard error.")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// A folder in openspec/changes, or a range of commits
    #[arg(value_name = "CHANGE-ID|BASE..HEAD", required = true)]
    subject: Option<String>,
    /// Audit the change from this commit on, itself excluded [default: the parent of its earliest commit]
    #[arg(long, value_name = "REV", global = true)]
    base_sha: Option<String>,
    /// The run's name in the ledger's header
    #[arg(long, value_name = "ID")]
    run_id: Option<String>,
    /// Add an independent auditor's entries, from a JSON array
    #[arg(long, value_name = "FILE")]
    candidates: Option<PathBuf>,
    /// A folder of the project [default: the current folder]
    #[arg(long, value_name = "DIR", global = true)]
    repo_root: Option<PathBuf>,
    // A global argument also reaches the top level, where `format` is the scan's and has another type.
    #[arg(
        id = "choices-format",
        long = "format",
        value_name = "FORMAT",
        value_enum,
        default_value = "text",
        global = true
    )]
    format: PlainFormat,
}

#[derive(Subcommand)]
enum Action {
    /// Print, as JSON, all that an independent auditor may cite
    Evidence {
        #[arg(value_name = "CHANGE-ID|BASE..HEAD")]
        subject: String,
    },
    /// List the entries of a change's ledger that wait for a person
    NeedsUser {
        #[arg(value_name = "CHANGE-ID")]
        change: String,
    },
}

pub(crate) fn run(arguments: &Arguments, catalogue: &Catalogue) {
    let outcome = catch_unwind(AssertUnwindSafe(|| deliver(&output(arguments, catalogue)?, None)));
    if let Err(error) = outcome.unwrap_or_else(|_| Err(anyhow!("internal fault; please report this as a bug"))) {
        fail(&format!("{error:#}"), matches!(arguments.format, PlainFormat::Json));
    }
}

/// Reports a mistake in this command's arguments. `false` when the error is not one.
pub(crate) fn absorbs(error: &clap::Error) -> bool {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let is_ours = words.first().is_some_and(|command| command == "choices") && error.use_stderr();
    if is_ours {
        let wants_json =
            words.iter().any(|it| it == "--format=json") || words.windows(2).any(|it| it == ["--format", "json"]);
        fail(error.to_string().trim_start_matches("error: ").trim_end(), wants_json);
    }
    is_ours
}

fn warn(message: &str) {
    complain_as("audit-choices: WARNING -", message);
}

fn fail(message: &str, wants_json: bool) {
    warn(message);
    if wants_json {
        // A failure to print has nowhere left to be reported.
        let _ = deliver(&format!("{:#}\n", json!({"ok": false, "error": message})), None);
    }
}

fn output(arguments: &Arguments, catalogue: &Catalogue) -> Result<String> {
    let base = arguments.base_sha.as_deref();
    let found = Workspace::discover(arguments.repo_root.as_slice(), None, catalogue)?;
    // The subject is the whole change, in whichever folder of the project the command is given.
    let workspace = &Workspace::discover(&[found.root], None, catalogue)?;
    let (text, json) = on_pool(None, || match &arguments.action {
        Some(Action::Evidence { subject }) => {
            choices::evidence(workspace, subject, base).map(|it| (format!("{it:#}\n"), it))
        }
        Some(Action::NeedsUser { change }) => choices::needs_user(workspace, change),
        None => {
            let request = Request {
                subject: arguments.subject.as_deref().unwrap_or_default(),
                base,
                run_id: arguments.run_id.as_deref(),
                candidates: arguments.candidates.as_deref(),
            };
            let written = choices::record(workspace, catalogue, &request, &Bar::new())?;
            written.warnings.iter().for_each(|warning| warn(warning));
            Ok((written.text(), json!(written)))
        }
    })?;
    Ok(match arguments.format {
        PlainFormat::Text => text,
        PlainFormat::Json => format!("{json:#}\n"),
    })
}
