//! auditscan as a library, for building a binary with rules of your own. See `examples/conflicting_default.rs`.
//!
//! What this crate exports keeps working in later releases. A type that it does not export is internal, even where a
//! method returns one.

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
use std::sync::Arc;

use anyhow::{Result, ensure};
use auditscan_engine::{AnyRule, Catalogue};
use clap::Parser;

/// What a rule is written with.
pub mod rule {
    #[doc(inline)]
    pub use auditscan_engine::{
        Example, FileView, Finding, Place, Principle, Project, Rule, RuleInfo, SourceFile, Status, Summaries, Target,
        code,
    };
    #[doc(inline)]
    pub use auditscan_grammars::{Kind, Language, Model, Node, Role, Span};
}

/// The exit code of a run that could not be done, or not completely.
const COULD_NOT_RUN: u8 = 2;

/// The whole command line, with the built-in rules and any that are added.
#[derive(Default)]
pub struct Program {
    added: Vec<Arc<dyn AnyRule>>,
}

impl Program {
    pub fn with_rule(mut self, rule: impl rule::Rule) -> Self {
        self.added.push(Arc::new(rule));
        self
    }

    /// Does what the process's arguments say.
    pub fn run(self) -> ExitCode {
        let cli = match arguments::Cli::try_parse() {
            Ok(cli) => cli,
            Err(error) if choices::absorbs(&error) => return ExitCode::SUCCESS,
            Err(error) => error.exit(),
        };
        match self.catalogue().and_then(|catalogue| commands::guarded(|| commands::run(cli, catalogue))) {
            Ok(commands::Outcome::Clean) => ExitCode::SUCCESS,
            Ok(commands::Outcome::Findings) => ExitCode::FAILURE,
            Err(error) => {
                terminal::complain(&format!("{error:#}"));
                ExitCode::from(COULD_NOT_RUN)
            }
        }
    }

    fn catalogue(self) -> Result<Catalogue> {
        let mut catalogue = auditscan_rules::catalogue().with_tables(auditscan_audits::choices::TABLES);
        for rule in self.added {
            let id = rule.about().id;
            ensure!(catalogue.info(id).is_none(), "two rules have the id `{id}`; rename the added one");
            catalogue = catalogue.with_rules(&[rule]);
        }
        Ok(catalogue)
    }
}
