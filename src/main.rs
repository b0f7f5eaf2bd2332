//! The `auditscan` binary.

use std::process::ExitCode;

/// Summaries are many small strings, made on one thread and freed on another.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    auditscan::Program::default().run()
}
