//! Standard output for results; standard error for progress and errors.

use std::borrow::Cow;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use auditscan_engine::{Progress, printable};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const ESCAPE: char = '\u{1b}';
/// A scan that ends sooner shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(400);

pub(crate) fn is_standard_output(file: Option<&Path>) -> bool {
    file.is_none_or(|file| file == Path::new("-"))
}

/// Colour codes reach only a terminal that wants them. A reader that has gone, as `head` does, is no error.
pub(crate) fn deliver(text: &str, file: Option<&Path>) -> Result<()> {
    // Stripping also drops control characters that JSON may hold raw, so text without codes is left alone.
    let choice = if text.contains(ESCAPE) { ColorChoice::Auto } else { ColorChoice::Always };
    match file.filter(|_| !is_standard_output(file)) {
        Some(file) => std::fs::write(file, &*without_colour(text)).with_context(|| {
            format!("cannot write `{}`; check that its folder exists and is writable", file.display())
        }),
        None => match AutoStream::new(std::io::stdout().lock(), choice).write_all(text.as_bytes()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(error).context("cannot write to standard output")
            }
            _ => Ok(()),
        },
    }
}

pub(crate) fn without_colour(text: &str) -> Cow<'_, str> {
    if text.contains(ESCAPE) { Cow::Owned(strip_str(text).to_string()) } else { Cow::Borrowed(text) }
}

pub(crate) fn complain(message: &str) {
    complain_as("auditscan:", message);
}

/// A message may quote a project's files, so nothing in it is left for a terminal to obey.
pub(crate) fn complain_as(prefix: &str, message: &str) {
    let lines: Vec<String> = message.lines().map(printable).collect();
    let _ = writeln!(anstream::stderr(), "{prefix} {}", lines.join("\n"));
}

/// Numbers the finished steps of a long run, a line each, so that a CI log shows them as a terminal does.
pub(crate) struct Tally {
    done: Mutex<usize>,
    total: usize,
}

impl Tally {
    pub(crate) fn new(total: usize) -> Self {
        Self { done: Mutex::new(0), total }
    }

    pub(crate) fn step(&self, what: &str) {
        let mut done = self.done.lock().expect("no holder panics");
        *done += 1;
        let _ = writeln!(anstream::stderr(), "[{done}/{}] {what}", self.total);
    }
}

pub(crate) struct Bar {
    bar: ProgressBar,
    started: Instant,
    shown: std::sync::Once,
}

impl Bar {
    pub(crate) fn new() -> Self {
        let style = ProgressStyle::with_template("reading {wide_bar} {percent}% of {total_bytes}")
            .expect("the template is valid");
        let bar = ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden()).with_style(style);
        Self { bar, started: Instant::now(), shown: std::sync::Once::new() }
    }
}

impl Progress for Bar {
    fn expect(&self, bytes: u64) {
        self.bar.inc_length(bytes);
    }

    fn advance(&self, bytes: u64) {
        if self.started.elapsed() > BAR_DELAY {
            self.shown.call_once(|| self.bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
        self.bar.inc(bytes);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
