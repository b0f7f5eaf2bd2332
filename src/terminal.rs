//! Standard output for results; standard error for progress and errors.

use std::borrow::Cow;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use auditscan_engine::Progress;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A scan that ends sooner shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(400);

pub(crate) fn is_standard_output(file: Option<&Path>) -> bool {
    file.is_none_or(|file| file == Path::new("-"))
}

/// Colour codes reach only a terminal that wants them. A reader that has gone, as `head` does, is no error.
pub(crate) fn deliver(text: &str, file: Option<&Path>) -> Result<()> {
    // Stripping also drops control characters that JSON may hold raw, so text without codes is left alone.
    let has_colour = text.contains('\u{1b}');
    let choice = if has_colour { ColorChoice::Auto } else { ColorChoice::Always };
    let plain = || if has_colour { Cow::Owned(strip_str(text).to_string()) } else { Cow::Borrowed(text) };
    match file.filter(|_| !is_standard_output(file)) {
        Some(file) => std::fs::write(file, &*plain()).with_context(|| {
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

pub(crate) fn complain(message: &str) {
    let _ = writeln!(anstream::stderr(), "auditscan: {message}");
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
