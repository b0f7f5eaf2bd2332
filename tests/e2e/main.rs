//! End-to-end tests of the binary. They share one executable, so that it is linked once.

#[path = "../support/mod.rs"]
mod support;

mod application_fakery;
mod application_gaps;
mod bad_input;
mod batch;
mod boundaries;
mod branches;
mod cache;
mod catalogue;
mod change_baselines;
mod change_formats;
mod change_scope;
mod change_suppressions;
mod choices;
mod chosen_rules;
mod config;
mod contract_messages;
mod corpus;
mod fakery_messages;
mod files;
mod graph;
mod html;
mod init;
mod integration;
mod journeys;
mod json;
mod lsp;
mod parity;
mod projects;
mod robust;
mod rule_files;
mod sarif;
mod spec;
mod stranded;
mod terminal;
mod v4;
mod vapa;
