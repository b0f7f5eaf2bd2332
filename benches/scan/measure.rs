//! What one run of a program costs.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail};

pub(crate) struct Cost {
    pub(crate) cpu_seconds: f64,
    pub(crate) wall_seconds: f64,
    pub(crate) megabytes: f64,
}

pub(crate) fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[cfg(unix)]
pub(crate) fn measure(command: &mut Command) -> Result<Cost> {
    let started = Instant::now();
    let child = command.stdout(Stdio::null()).spawn().context("is it installed? See docs/performance.md")?;
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, for which zero is valid, and both pointers outlive the call.
    let (waited, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage), usage)
    };
    if waited < 0 || status != 0 {
        bail!("it ended with wait status {status}");
    }
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let bytes_per_unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    Ok(Cost {
        cpu_seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
        wall_seconds: started.elapsed().as_secs_f64(),
        megabytes: usage.ru_maxrss as f64 * bytes_per_unit / 1e6,
    })
}

#[cfg(not(unix))]
pub(crate) fn measure(_: &mut Command) -> Result<Cost> {
    bail!("the benchmark needs a Unix system")
}
