//! End-to-end tests of the binary. They share one executable, so that it is linked once.

#[path = "../support/mod.rs"]
mod support;

mod corpus;
