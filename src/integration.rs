//! What shells and editors need to know about auditscan.

use anyhow::Result;
use clap::{CommandFactory, ValueEnum};
use clap_complete::Shell;

use crate::arguments::Cli;
use crate::terminal::deliver;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Described {
    /// auditscan.toml
    Config,
    /// A rule file
    Rule,
}

pub(crate) fn completions(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "auditscan", &mut script);
    deliver(&String::from_utf8(script)?, None)
}

pub(crate) fn schema(file: Described) -> Result<()> {
    let schema = match file {
        Described::Config => schemars::schema_for!(auditscan_engine::config::Config),
        Described::Rule => auditscan_rules::rule_file_schema(),
    };
    deliver(&format!("{:#}\n", schema.as_value()), None)
}
