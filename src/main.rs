//! The `auditscan` binary: arguments, wiring and exit codes.

mod arguments;
mod batch;
mod choices;
mod commands;
mod init;
mod integration;
mod lsp;
mod manual;
mod parity;
mod spec;
mod terminal;
mod test_rules;
mod vapa;

use std::process::ExitCode;

use clap::Parser;

/// Summaries are many small strings, made on one thread and freed on another.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit code of a run that could not be done, or not completely.
const COULD_NOT_RUN: u8 = 2;

fn main() -> ExitCode {
    let cli = match arguments::Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if choices::absorbs(&error) => return ExitCode::SUCCESS,
        Err(error) => error.exit(),
    };
    match commands::guarded(|| commands::run(cli)) {
        Ok(commands::Outcome::Clean) => ExitCode::SUCCESS,
        Ok(commands::Outcome::Findings) => ExitCode::FAILURE,
        Err(error) => {
            terminal::complain(&format!("{error:#}"));
            ExitCode::from(COULD_NOT_RUN)
        }
    }
}
