//! Times a cold scan, a bare parse and ast-grep on one corpus, in one run. `docs/performance.md` has the method.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use auditscan_grammars::{Language, parse_only};
use clap::Parser;
use rayon::prelude::*;

const MOST_CPU_AGAINST_AST_GREP: f64 = 1.25;
const MOST_MEGABYTES: f64 = 300.0;

#[derive(Parser)]
struct Options {
    /// Where the corpus is kept; what it lacks is downloaded [default: auditscan-corpus in the temporary folder]
    #[arg(long)]
    corpus: Option<PathBuf>,
    #[arg(long, default_value = "5")]
    rounds: std::num::NonZeroUsize,
    /// Be the bare parse: this program starts itself again so that all three are whole processes.
    #[arg(long, hide = true)]
    bare_parse: bool,
    /// Cargo passes it to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

struct Cost {
    cpu_seconds: f64,
    wall_seconds: f64,
    megabytes: f64,
}

fn main() -> Result<()> {
    let options = Options::parse();
    if options.bare_parse {
        return bare_parse();
    }
    // Outside the checkout, whose own config and ignore rules would otherwise apply to it.
    let corpus = options.corpus.unwrap_or_else(|| std::env::temp_dir().join("auditscan-corpus"));
    let benches = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches");
    let download = Command::new("bash").arg(benches.join("get-corpus.sh")).arg(&corpus).status()?;
    ensure!(download.success(), "get-corpus.sh failed");

    let mut auditscan = Command::new(env!("CARGO_BIN_EXE_auditscan"));
    auditscan.args(["scan", "--no-cache", "--format", "json", "--fail-on", "never"]);
    let mut parse = Command::new(std::env::current_exe()?);
    parse.arg("--bare-parse");
    let mut ast_grep = Command::new("ast-grep");
    ast_grep.args(["scan", "--json=stream", "--config"]).arg(benches.join("ast-grep/sgconfig.yml")).arg(".");
    let mut programs = [("auditscan", auditscan), ("bare parse", parse), ("ast-grep", ast_grep)];

    let mut costs: [Vec<Cost>; 3] = Default::default();
    for round in 1..=options.rounds.get() {
        eprintln!("round {round} of {}", options.rounds);
        for ((name, command), costs) in programs.iter_mut().zip(&mut costs) {
            costs.push(measure(command.current_dir(&corpus)).with_context(|| format!("cannot time {name}"))?);
        }
    }
    let [ours, floor, peer] = &costs;
    let ratio = |a: &[Cost], b: &[Cost]| median(a.iter().zip(b).map(|(a, b)| a.cpu_seconds / b.cpu_seconds));
    let peak = |costs: &[Cost]| costs.iter().map(|cost| cost.megabytes).fold(0.0, f64::max);
    println!("| Program | CPU s | Wall s | Peak MB | CPU / bare parse | CPU / ast-grep |");
    println!("| --- | ---: | ---: | ---: | ---: | ---: |");
    for ((name, _), costs) in programs.iter().zip(&costs) {
        println!(
            "| {name} | {:.2} | {:.2} | {:.0} | {:.2} | {:.2} |",
            median(costs.iter().map(|cost| cost.cpu_seconds)),
            median(costs.iter().map(|cost| cost.wall_seconds)),
            peak(costs),
            ratio(costs, floor),
            ratio(costs, peer),
        );
    }
    ensure!(ratio(ours, peer) <= MOST_CPU_AGAINST_AST_GREP, "over {MOST_CPU_AGAINST_AST_GREP} times ast-grep's CPU");
    ensure!(peak(ours) < MOST_MEGABYTES, "over {MOST_MEGABYTES} MB of memory");
    Ok(())
}

fn bare_parse() -> Result<()> {
    let files: Vec<PathBuf> = ignore::Walk::new(".").flatten().map(ignore::DirEntry::into_path).collect();
    let is_parsed = |file: &&PathBuf| {
        let language = file.to_str().and_then(Language::of_path);
        language.is_some_and(|language| std::fs::read_to_string(file).is_ok_and(|text| parse_only(language, &text)))
    };
    ensure!(files.par_iter().filter(is_parsed).count() > 0, "the corpus holds no source file");
    Ok(())
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[cfg(unix)]
fn measure(command: &mut Command) -> Result<Cost> {
    let started = Instant::now();
    let child = command.stdout(Stdio::null()).spawn().context("is it installed? See benches/requirements.txt")?;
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
fn measure(_: &mut Command) -> Result<Cost> {
    bail!("the benchmark needs a Unix system")
}
