//! The `auditscan` binary: arguments, wiring and exit codes.

mod arguments;
mod commands;
mod manual;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

/// The exit code of a run that could not be done, or not completely.
const COULD_NOT_RUN: u8 = 2;

fn main() -> ExitCode {
    match commands::run(arguments::Cli::parse()) {
        Ok(commands::Outcome::Clean) => ExitCode::SUCCESS,
        Ok(commands::Outcome::Findings) => ExitCode::FAILURE,
        Err(error) => {
            terminal::complain(&format!("{error:#}"));
            ExitCode::from(COULD_NOT_RUN)
        }
    }
}
