//! Times auditscan and its peers on one corpus, in one run. `docs/performance.md` has the method.

mod measure;
mod trees;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use auditscan_grammars::{Language, parse_only};
use clap::Parser;
use rayon::prelude::*;

use measure::{Cost, measure, median};

#[derive(Parser)]
struct Options {
    /// Where the corpus is kept; what it lacks is downloaded [default: auditscan-corpus in the temporary folder]
    #[arg(long)]
    corpus: Option<PathBuf>,
    #[arg(long, default_value = "5")]
    rounds: std::num::NonZeroUsize,
    /// Time this build of auditscan, such as a profile-guided one
    #[arg(long, default_value = env!("CARGO_BIN_EXE_auditscan"))]
    binary: PathBuf,
    /// Be the bare parse: this program starts itself again so that all are whole processes.
    #[arg(long, hide = true)]
    bare_parse: bool,
    /// Cargo passes it to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

/// For each program, its cost in each round.
type Costs = BTreeMap<&'static str, Vec<Cost>>;

fn main() -> Result<()> {
    let options = Options::parse();
    if options.bare_parse {
        return bare_parse();
    }
    // Outside the checkout, whose own config and ignore rules would otherwise apply to it.
    let corpus = std::path::absolute(options.corpus.unwrap_or_else(|| std::env::temp_dir().join("auditscan-corpus")))?;
    let download = Command::new("bash").arg(benches().join("get-corpus.sh")).arg(&corpus).status()?;
    ensure!(download.success(), "get-corpus.sh failed");
    let scratch = tempfile::tempdir_in(corpus.parent().context("the corpus needs a parent folder")?)?;
    trees::prepare(&corpus, scratch.path())?;

    let mut programs = programs(&options.binary.canonicalize()?, scratch.path())?;
    let mut costs = Costs::new();
    for (_, warm) in programs.iter_mut().filter(|(name, _)| name.starts_with("warm")) {
        measure(warm)?;
    }
    for round in 1..=options.rounds.get() {
        eprintln!("round {round} of {}", options.rounds);
        for (name, command) in programs.iter_mut().filter(|(name, _)| round == 1 || *name != "ten corpora") {
            if *name == "warm, one file edited" {
                trees::edit_one_file(scratch.path())?;
            }
            costs.entry(name).or_default().push(measure(command).with_context(|| format!("cannot time {name}"))?);
        }
    }
    println!("| Run | CPU s | Wall s | Peak MB |\n| --- | ---: | ---: | ---: |");
    for (name, _) in &programs {
        let [cpu, wall] = [cpu, wall].map(|part| median(costs[name].iter().map(part)));
        println!("| {name} | {cpu:.2} | {wall:.2} | {:.0} |", peak(&costs[name]));
    }
    ensure!(print_bars(&costs), "a bar was missed");
    Ok(())
}

fn benches() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches")
}

fn programs(auditscan: &Path, scratch: &Path) -> Result<Vec<(&'static str, Command)>> {
    let run = |program: &Path, folder: &str, arguments: &str| {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(scratch.join(folder));
        command.env("AUDITSCAN_CACHE_DIR", scratch.join("cache"));
        command
    };
    let scan = |folder, more| run(auditscan, folder, &format!("scan --format json --fail-on never {more}"));
    let mut ast_grep = run("ast-grep".as_ref(), "one", "scan . --json=stream --config");
    ast_grep.arg(benches().join("ast-grep/sgconfig.yml"));
    Ok(vec![
        ("cold", scan("one", "--no-cache --jobs 2")),
        ("ast-grep", ast_grep),
        ("bare parse", run(&std::env::current_exe()?, "one", "--bare-parse")),
        ("cold, one thread", scan("one", "--no-cache --jobs 1")),
        ("batch", run(auditscan, "", "batch packages.txt --force --no-cache --fail-on never --jobs 2")),
        ("warm", scan("one", "")),
        ("warm, one file edited", scan("one", "")),
        ("cold, Python", scan("one/python", "--no-cache")),
        ("warm, Python", scan("one/python", "")),
        ("ruff", run("ruff".as_ref(), "one/python", "check --isolated --no-cache --exit-zero --select PLR2004")),
        ("cold, TypeScript", scan("one/typescript", "--no-cache")),
        ("warm, TypeScript", scan("one/typescript", "")),
        ("oxlint", run("oxlint".as_ref(), "one/typescript", "--allow all --warn no-magic-numbers --format unix")),
        ("hostile tree", scan("hostile", "--no-cache")),
        ("ten corpora", scan("ten", "--no-cache --jobs 2")),
    ])
}

fn cpu(cost: &Cost) -> f64 {
    cost.cpu_seconds
}

fn wall(cost: &Cost) -> f64 {
    cost.wall_seconds
}

fn peak(costs: &[Cost]) -> f64 {
    costs.iter().map(|cost| cost.megabytes).fold(0.0, f64::max)
}

/// Returns whether every bar is met.
fn print_bars(costs: &Costs) -> bool {
    let ratio = |a: &str, b: &str, part: fn(&Cost) -> f64| {
        median(costs[a].iter().zip(&costs[b]).map(|(a, b)| part(a) / part(b)))
    };
    let bars = [
        ("Cold CPU / ast-grep", ratio("cold", "ast-grep", cpu), 0.9),
        ("Warm CPU / ast-grep", ratio("warm", "ast-grep", cpu), 0.04),
        ("Warm CPU after an edit / ast-grep", ratio("warm, one file edited", "ast-grep", cpu), 0.04),
        ("Warm CPU / ruff", ratio("warm, Python", "ruff", cpu), 1.0),
        ("Warm CPU / oxlint", ratio("warm, TypeScript", "oxlint", cpu), 1.0),
        ("Wall time, two threads / one", ratio("cold", "cold, one thread", wall), 1.0 / 1.8),
        ("Wall time, batch / one scan", ratio("batch", "cold", wall), 1.1),
        ("Peak MB", peak(&costs["cold"]).max(peak(&costs["warm, one file edited"])), 300.0),
        ("CPU, ten corpora / one", ratio("ten corpora", "cold", cpu), 11.0),
        ("Memory, ten corpora / one", peak(&costs["ten corpora"]) / peak(&costs["cold"]), 11.0),
        ("Hostile tree, wall s", median(costs["hostile tree"].iter().map(wall)), 20.0),
        ("Hostile tree, peak MB", peak(&costs["hostile tree"]), 1024.0),
    ];
    println!("\n| Measure | Result | At most |\n| --- | ---: | ---: |");
    for (name, result, most) in bars {
        println!("| {name} | {result:.3} | {most:.2}{} |", if result > most { ", missed" } else { "" });
    }
    bars.iter().all(|(_, result, most)| result <= most)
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
