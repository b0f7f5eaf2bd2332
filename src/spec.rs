//! `auditscan spec`: its arguments and wiring.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use auditscan_audits::spec::{self, Printed, Request, Site, script};
use auditscan_engine::Catalogue;
use auditscan_engine::report::{Format, SarifOptions};
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, Subcommand, ValueEnum};
use serde_json::Value;

use crate::arguments::{Print, Threshold};
use crate::commands::{Outcome, on_pool, require_complete, show};
use crate::terminal::{Bar, complain, deliver};

#[derive(Args)]
pub(crate) struct Spec {
    #[command(subcommand)]
    command: Option<Inner>,
    /// Audit only this folder; no commit is recorded
    folder: Option<PathBuf>,
    /// Audit everything, whatever changed since the last audit
    #[arg(long)]
    full: bool,
    /// Draft the modules of the audit config anew
    #[arg(long)]
    reconfigure: bool,
    /// Audit only the files that have a spec, those that have none, or the specs' promises
    #[arg(long, value_enum, value_name = "PART")]
    only: Option<Only>,
    /// Use the specs as they would be once this change is archived
    #[arg(long, global = true, value_name = "CHANGE")]
    pre_archive: Option<String>,
    /// Check and store the answers to `spec questions`
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// Write nothing into the project
    #[arg(long)]
    dry_run: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: SpecFormat,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The least status that gives exit code 1
    #[arg(long, value_enum, value_name = "STATUS", default_value = "violation")]
    fail_on: Threshold,
    /// Exit 1 when less than this percentage of the behavioural branches is covered
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    min_coverage: Option<f64>,
    /// Worker threads [default: one for each core]
    #[arg(long, short, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Neither read nor write the cache
    #[arg(long, global = true)]
    no_cache: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum SpecFormat {
    Text,
    Json,
    Sarif,
}

#[derive(Clone, Copy, ValueEnum)]
enum Only {
    Mapped,
    Unmapped,
    SpecGaps,
}

#[derive(Subcommand)]
enum Inner {
    /// Print the files that implement each requirement, and the scenarios with no test
    Map(Look),
    /// Print the undecided branches as JSON, one packet a module, for a person or a model to answer
    Questions(Look),
    /// Validate the base specs and the active changes, strictly
    Check(Look),
    #[command(flatten)]
    Script(Script),
}

#[derive(Args)]
struct Look {
    /// A folder of the project [default: the current folder]
    folder: Option<PathBuf>,
    #[command(flatten)]
    print: Print,
}

/// The subcommands of `audit.sh`. They read their own arguments, since a wrong one must give its exit code, not clap's.
struct Script {
    name: String,
    arguments: Vec<String>,
}

impl FromArgMatches for Script {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (name, inner) =
            matches.subcommand().ok_or_else(|| clap::Error::new(clap::error::ErrorKind::MissingSubcommand))?;
        Ok(Self {
            name: name.to_owned(),
            arguments: inner.get_many("arguments").into_iter().flatten().cloned().collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|script| *self = script)
    }
}

impl Subcommand for Script {
    fn augment_subcommands(command: Command) -> Command {
        command.subcommands(script::SUBCOMMANDS.map(|(name, usage, about)| {
            let arguments = Arg::new("arguments").num_args(0..).allow_hyphen_values(true).hide(true);
            let format = Arg::new("format").long("format").value_parser(["json"]).hide(true);
            Command::new(name)
                .about(about)
                .override_usage(format!("auditscan spec {name} {usage}"))
                .args([arguments, format])
        }))
    }

    fn augment_subcommands_for_update(command: Command) -> Command {
        Self::augment_subcommands(command)
    }

    fn has_subcommand(name: &str) -> bool {
        script::SUBCOMMANDS.iter().any(|(known, ..)| *known == name)
    }
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|value| (0.0..=100.0).contains(value))
        .ok_or("give a percentage from 0 to 100")
}

pub(crate) fn run(options: &Spec, catalogue: &Catalogue) -> Result<Outcome> {
    let change = options.pre_archive.as_deref();
    let site =
        |look: &Look| Site::find(look.folder.as_deref().or(options.folder.as_deref()), catalogue, options.no_cache);
    let print = |look: &Look, printed: Printed| show(&look.print, || printed.text, || printed.json);
    on_pool(options.jobs, || match &options.command {
        None => audit(options, catalogue),
        Some(Inner::Map(look)) => {
            print(look, site(look)?.map(change, &Bar::new(), &complain)?).map(|()| Outcome::Clean)
        }
        Some(Inner::Questions(look)) => {
            let packets = site(look)?.questions(change, &Bar::new(), &complain)?;
            deliver(&format!("{packets:#}\n"), look.print.output.as_deref()).map(|()| Outcome::Clean)
        }
        Some(Inner::Check(look)) => {
            let (printed, passes) = site(look)?.check();
            print(look, printed).map(|()| Outcome::of(!passes))
        }
        Some(Inner::Script(Script { name, arguments })) => {
            let arguments = arguments.strip_suffix(&["--format".to_owned(), "json".to_owned()]).unwrap_or(arguments);
            match script::run(name, arguments, change, catalogue, options.no_cache) {
                Ok(text) => deliver(&text, None).map(|()| Outcome::Clean),
                Err(error) => {
                    complain(&format!("{error:#}"));
                    Ok(Outcome::Findings)
                }
            }
        }
    })
}

fn audit(options: &Spec, catalogue: &Catalogue) -> Result<Outcome> {
    let request = Request {
        full: options.full,
        reconfigure: options.reconfigure,
        dry_run: options.dry_run,
        only: options.only.map(|only| match only {
            Only::Mapped => spec::Only::Mapped,
            Only::Unmapped => spec::Only::Unmapped,
            Only::SpecGaps => spec::Only::SpecGaps,
        }),
        pre_archive: options.pre_archive.clone(),
        answers: options.answers.clone(),
    };
    let site = Site::find(options.folder.as_deref(), catalogue, options.no_cache)?;
    let audit = spec::run(&site, &request, &Bar::new(), &complain)?;
    let text = match options.format {
        SpecFormat::Text => audit.dashboard,
        SpecFormat::Sarif => audit.report.render(Format::Sarif, &SarifOptions::default())?,
        SpecFormat::Json => {
            let mut report: Value =
                serde_json::from_str(&audit.report.render(Format::Json, &SarifOptions::default())?)?;
            report["spec"] = audit.summary;
            format!("{report:#}\n")
        }
    };
    deliver(&text, options.output.as_deref())?;
    require_complete(&audit.report.faults)?;
    let shortfall = options.min_coverage.filter(|least| audit.coverage < *least);
    if let Some(least) = shortfall {
        complain(&format!("coverage is {:.1}%, below the {least}% that --min-coverage asks for", audit.coverage));
    }
    Ok(Outcome::of(
        shortfall.is_some()
            || audit.report.findings.iter().any(|finding| options.fail_on.is_reached_by(finding.status)),
    ))
}
