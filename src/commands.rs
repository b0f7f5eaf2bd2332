//! What each command does.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use auditscan_engine::baseline::{self, Baseline};
use auditscan_engine::branches::Branches;
use auditscan_engine::change::Range;
use auditscan_engine::graph::Graph;
use auditscan_engine::report::{Report, SarifOptions, v4_check};
use auditscan_engine::scan::{self, Request, STACK_BYTES};
use auditscan_engine::{Catalogue, Status, Workspace, store};
use rayon::ThreadPool;
use serde_json::{Value, json};

use crate::arguments::{self, Cli, Command, GraphFormat, Place, PlainFormat, Print, ReportFormat, RulesFormat};
use crate::manual;
use crate::terminal::{Bar, deliver, is_standard_output};

/// The address space that one thread can take: its stack, its allocators' reserves, and a parse that reaches the limits.
const THREAD_BYTES: usize = 500 << 20;

pub(crate) enum Outcome {
    Clean,
    Findings,
}

impl Outcome {
    pub(crate) fn of(has_findings: bool) -> Self {
        if has_findings { Self::Findings } else { Self::Clean }
    }
}

pub(crate) fn run(cli: Cli, catalogue: Catalogue) -> Result<Outcome> {
    match cli.command.unwrap_or(Command::Scan(cli.scan)) {
        Command::Scan(options) => return run_scan(&options, &catalogue),
        Command::CheckReport { file, print } => return check_report(&file, &print),
        Command::Parity(command) => return crate::parity::run(command),
        Command::Spec(options) => return crate::spec::run(&options, &catalogue),
        Command::Choices(arguments) => crate::choices::run(&arguments, &catalogue),
        Command::Vapa(options) => return crate::vapa::run(&options, &catalogue),
        Command::Batch(options) => return crate::batch::run(&options, &catalogue),
        Command::Lsp(options) => return crate::lsp::run(options, catalogue),
        Command::TestRules(options) => return crate::test_rules::run(&options, &catalogue),
        Command::Schema { file } => crate::integration::schema(file)?,
        Command::Completions { shell } => crate::integration::completions(shell)?,
        Command::Init(options) => crate::init::run(&options)?,
        Command::Baseline(options) => record_baseline(&options, &catalogue)?,
        Command::Branches { place, print } => {
            let branches = within(&place, &catalogue, Branches::of)?;
            show(&print, || branches.text(), || json!(branches))?;
            require_complete(&branches.faults())?;
        }
        Command::Graph { place, format, output } => {
            let graph = within(&place, &catalogue, |workspace| Graph::of(workspace, &Bar::new()))?;
            let text = match format {
                GraphFormat::Text => graph.text(),
                GraphFormat::Json => format!("{:#}\n", json!(graph)),
                GraphFormat::Mermaid => graph.mermaid(),
                GraphFormat::Dot => graph.dot(),
            };
            deliver(&text, output.as_deref())?;
            require_complete(&graph.faults())?;
        }
        Command::Rules { format, output } => {
            let catalogue = manual::with_own_rules(&catalogue);
            let text = match format {
                RulesFormat::Text => manual::list(&catalogue),
                RulesFormat::Json => format!("{:#}\n", manual::list_json(&catalogue)),
                RulesFormat::Markdown => manual::book(&catalogue),
            };
            deliver(&text, output.as_deref())?;
        }
        Command::Explain { id, print } => {
            let rule = manual::with_own_rules(&catalogue)
                .info(&id)
                .with_context(|| format!("there is no rule `{id}`; `auditscan rules` lists them"))?;
            show(&print, || manual::page(rule), || manual::page_json(rule))?;
        }
    }
    Ok(Outcome::Clean)
}

pub(crate) fn show(print: &Print, text: impl FnOnce() -> String, json: impl FnOnce() -> Value) -> Result<()> {
    let text = match print.format {
        PlainFormat::Text => text(),
        PlainFormat::Json => format!("{:#}\n", json()),
    };
    deliver(&text, print.output.as_deref())
}

/// Finds the workspace and does the work on a pool of the chosen size.
fn within<T: Send>(
    place: &Place,
    catalogue: &Catalogue,
    work: impl FnOnce(&Workspace) -> Result<T> + Send,
) -> Result<T> {
    let mut workspace = Workspace::discover(&place.paths, place.config.as_deref(), catalogue)?;
    workspace.cache.take_if(|_| place.no_cache);
    on_pool(place.jobs, || work(&workspace))
}

pub(crate) fn on_pool<T: Send>(jobs: Option<NonZeroUsize>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    pool(jobs)?.install(work)
}

pub(crate) fn pool(jobs: Option<NonZeroUsize>) -> Result<ThreadPool> {
    let threads = match address_space() {
        Some(bytes) => {
            let wanted = jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
            wanted.min(bytes / THREAD_BYTES).max(1)
        }
        None => jobs.map_or(0, usize::from),
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    pool.context("cannot start the worker threads; try a lower --jobs")
}

/// The limit that `ulimit -v` sets, as a cluster's scheduler often does.
fn address_space() -> Option<usize> {
    #[cfg(target_os = "linux")]
    return rustix::process::getrlimit(rustix::process::Resource::As).current?.try_into().ok();
    #[cfg(not(target_os = "linux"))]
    None
}

/// Turns a panic into an error.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!("internal fault; please report this as a bug")))
}

pub(crate) fn require_read(report: &Report) -> Result<()> {
    if report.read_nothing() {
        bail!("no source file could be read; the coverage map gives the reason for each");
    }
    Ok(())
}

pub(crate) fn require_complete(faults: &[String]) -> Result<()> {
    if !faults.is_empty() {
        bail!("{}. The rest is complete; please report this as a bug", faults.join("; "));
    }
    Ok(())
}

fn run_scan(options: &arguments::Scan, catalogue: &Catalogue) -> Result<Outcome> {
    let formats = if options.format.is_empty() { &[ReportFormat::Text] } else { options.format.as_slice() };
    let files: Vec<Option<&Path>> =
        (0..formats.len()).map(|position| options.output.get(position).map(|file| &**file)).collect();
    if options.output.len() > formats.len() {
        bail!("there are more --output files than formats; put a --format before each");
    }
    let same_place = |a: Option<&Path>, b: Option<&Path>| a == b || is_standard_output(a) && is_standard_output(b);
    if files
        .iter()
        .enumerate()
        .any(|(position, &file)| files[..position].iter().any(|&earlier| same_place(earlier, file)))
    {
        bail!("two reports would go to the same place; give each --format its own --output");
    }
    let request = Request {
        rules: options.rules.clone(),
        range: options.diff.clone().map(Range::Revisions).or(options.staged.then_some(Range::Staged)),
        baseline: options.baseline.as_deref().map(Baseline::read).transpose()?,
    };
    let (project, report) =
        within(&options.place, catalogue, |workspace| scan::scan_project(workspace, catalogue, &request, &Bar::new()))?;
    // The program is about to end, and freeing every summary is a visible part of a warm run. A change holds git open.
    if request.range.is_none() {
        std::mem::forget(project);
    }
    let sarif = SarifOptions { category: options.sarif_category.clone(), absolute_root: options.sarif_absolute_root };
    for (&format, file) in formats.iter().zip(files) {
        deliver(&report.render(format.into(), &sarif)?, file)?;
    }
    require_complete(&report.faults)?;
    if request.range.is_none() {
        require_read(&report)?;
    }
    Ok(Outcome::of(report.findings.iter().any(|finding| options.fail_on.is_reached_by(finding.status))))
}

/// Entries outside the scanned paths, and those of rules that did not run, are kept as they are.
fn record_baseline(options: &arguments::Baseline, catalogue: &Catalogue) -> Result<()> {
    let (file, report, earlier) = within(&options.place, catalogue, |workspace| {
        let file = options.output.clone().map_or_else(|| store::inside(&workspace.root, baseline::FILE_NAME), Ok)?;
        let is_new = std::fs::metadata(&file).map_or(true, |metadata| metadata.len() == 0) && !options.prune;
        ensure!(file.is_file() || !file.exists(), "`{}` is not a regular file", file.display());
        let earlier = if is_new { Baseline::default() } else { Baseline::read(&file)? };
        let request = Request { baseline: Some(earlier), ..Request::default() };
        Ok((file, scan::scan(workspace, catalogue, &request, &Bar::new())?, request.baseline))
    })?;
    require_complete(&report.faults)?;
    let mut baseline = earlier.unwrap_or_default();
    for entry in &report.gone {
        baseline.entries.remove(entry);
    }
    let kept = baseline.entries.len();
    let new = report
        .findings
        .iter()
        .filter(|finding| !options.prune && (finding.path().is_some() || finding.status > Status::Advisory));
    baseline.entries.extend(new.map(baseline::Entry::from));
    baseline.write(&file)?;
    let (entries, added, removed) = (baseline.entries.len(), baseline.entries.len() - kept, report.gone.len());
    show(
        &Print { format: options.format, output: None },
        || format!("{}: {entries} accepted ({added} added, {removed} removed)\n", file.display()),
        || json!({"file": file.to_string_lossy(), "entries": entries, "added": added, "removed": removed}),
    )
}

fn check_report(file: &Path, print: &Print) -> Result<Outcome> {
    let text = std::fs::read_to_string(file)
        .with_context(|| format!("cannot read `{}`; give a v4 report saved as UTF-8", file.display()))?;
    let problems = v4_check::check(&text);
    let line = |problem: &v4_check::Problem| {
        format!(
            "{}{}: {}\n",
            file.display(),
            problem.line.map(|line| format!(":{line}")).unwrap_or_default(),
            problem.message
        )
    };
    show(
        print,
        || {
            if problems.is_empty() {
                format!("{}: conforms\n", file.display())
            } else {
                problems.iter().map(line).collect()
            }
        },
        || json!({"ok": problems.is_empty(), "problems": problems}),
    )?;
    Ok(Outcome::of(!problems.is_empty()))
}
