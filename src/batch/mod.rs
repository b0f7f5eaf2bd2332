//! `auditscan batch`: many repositories on one pool of threads.

mod list;
mod record;
mod summary;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use auditscan_engine::baseline::Baseline;
use auditscan_engine::report::SarifOptions;
use auditscan_engine::scan::{self, Request};
use auditscan_engine::{Catalogue, Workspace, printable, store};
use clap::Args;
use rayon::ThreadPool;

use self::list::{Repository, Shard};
use self::record::{Counts, Record};
use self::summary::Summary;
use crate::arguments::{Print, ReportFormat, Threshold};
use crate::commands::{Outcome, guarded, pool, require_complete, require_read, show};
use crate::terminal::Tally;

const DEFAULT_FOLDER: &str = "auditscan-reports";

#[derive(Args)]
pub(crate) struct Batch {
    /// A file that names one folder a line; `-` is standard input
    list: PathBuf,
    /// Where the reports go, a folder for each repository [default: auditscan-reports]
    #[arg(long, value_name = "DIR")]
    reports: Option<PathBuf>,
    /// The format of each repository's report; may be repeated
    #[arg(long, value_enum, value_name = "FORMAT", value_delimiter = ',', default_value = "json")]
    report_format: Vec<ReportFormat>,
    /// Scan only the Ith of N equal parts of the list, counting from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Scan nothing, and summarise the whole list from these folders of reports
    #[arg(long, value_name = "DIR", num_args = 1.., conflicts_with_all = ["reports", "report_format", "shard", "force", "rules", "baseline"])]
    merge: Vec<PathBuf>,
    /// Scan even the repositories that have not changed since their report
    #[arg(long)]
    force: bool,
    /// Run only this rule; may be repeated
    #[arg(long = "rule", value_name = "ID", value_delimiter = ',')]
    rules: Vec<String>,
    /// Leave out the findings recorded in this file of each repository that has it
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// The least status that gives exit code 1
    #[arg(long, value_enum, value_name = "STATUS", default_value = "violation")]
    fail_on: Threshold,
    #[command(flatten)]
    print: Print,
    /// Worker threads, shared by all repositories [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Neither read nor write the cache of parsed files
    #[arg(long)]
    no_cache: bool,
}

pub(crate) fn run(options: &Batch, catalogue: &Catalogue) -> Result<Outcome> {
    let repositories = list::read(&options.list, options.shard)?;
    let records = if options.merge.is_empty() {
        scan_all(options, catalogue, &repositories)?
    } else {
        collect(&options.merge, &repositories)?
    };
    let summary = Summary::new(repositories.iter().zip(records));
    show(&options.print, || summary.text(), || summary.json())?;
    summary.require_all_done()?;
    Ok(Outcome::of(summary.worst().is_some_and(|status| options.fail_on.is_reached_by(status))))
}

/// Of several records of one repository, a finished one wins, and then that of the later folder.
fn collect(folders: &[PathBuf], repositories: &[Repository]) -> Result<Vec<Option<Record>>> {
    let open = |folder: &PathBuf| {
        let advice = "give the folders that the shards wrote with --reports";
        folder
            .read_dir()
            .and_then(|_| folder.canonicalize())
            .with_context(|| format!("cannot open `{}`; {advice}", folder.display()))
    };
    let folders = folders.iter().map(open).collect::<Result<Vec<_>>>()?;
    let best =
        |repository| folders.iter().filter_map(|folder| Record::read(folder, repository)).max_by_key(Record::is_done);
    Ok(repositories.iter().map(best).collect())
}

fn scan_all(options: &Batch, catalogue: &Catalogue, repositories: &[Repository]) -> Result<Vec<Option<Record>>> {
    let folder = match &options.reports {
        Some(named) => named.clone(),
        None => store::inside(&Path::new(".").canonicalize()?, DEFAULT_FOLDER)?,
    };
    let made = std::fs::create_dir_all(&folder).and_then(|()| folder.canonicalize());
    let folder = made.with_context(|| format!("cannot create `{}`; name another with --reports", folder.display()))?;
    let run = Run { options, catalogue, folder, pool: pool(options.jobs)?, tally: Tally::new(repositories.len()) };
    let next = AtomicUsize::new(0);
    let drive = || {
        let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        positions.map_while(|at| Some((at, run.settle(repositories.get(at)?)))).collect::<Vec<_>>()
    };
    // As many repositories are under way as the pool has threads: one's serial steps overlap the others' parsing,
    // and memory does not grow with the list. The threads started here only wait for the pool.
    let mut records: Vec<_> = std::thread::scope(|scope| {
        let drivers = run.pool.current_num_threads().min(repositories.len());
        let drivers: Vec<_> = (0..drivers).map(|_| scope.spawn(drive)).collect();
        drivers.into_iter().flat_map(|driver| driver.join().expect("scans are guarded")).collect()
    });
    records.sort_by_key(|(position, _)| *position);
    Ok(records.into_iter().map(|(_, record)| Some(record)).collect())
}

struct Run<'o> {
    options: &'o Batch,
    catalogue: &'o Catalogue,
    folder: PathBuf,
    pool: ThreadPool,
    tally: Tally,
}

impl Run<'_> {
    /// Whatever goes wrong ends up in this repository's record.
    fn settle(&self, repository: &Repository) -> Record {
        let (record, note) = self.pool.install(|| guarded(|| self.scan(repository))).unwrap_or_else(|error| {
            let record = Record::failed(repository, format!("{error:#}"));
            // The summary names the failure even when it cannot be stored.
            let _ = record.write(&self.folder, repository, &[]);
            (record, "failed")
        });
        self.tally.step(&format!("{}: {note}", printable(&repository.path)));
        record
    }

    fn scan(&self, repository: &Repository) -> Result<(Record, &'static str)> {
        let Batch { report_format, rules, baseline, force, no_cache, .. } = self.options;
        let path = PathBuf::from(&repository.path);
        ensure!(path.is_dir(), "there is no such folder; correct the list, whose paths start at the current folder");
        let catalogue = self.catalogue;
        let mut workspace = Workspace::discover(&[path], None, catalogue)?;
        workspace.cache.take_if(|_| *no_cache);
        let baseline = baseline.as_ref().map(|file| Baseline::read_in(&workspace.root, file)).transpose()?;
        let accepted = baseline.as_ref().map(|baseline| &baseline.entries);
        let names: Vec<_> = report_format.iter().map(|&format| record::file_name(format)).collect();
        let stamp = workspace.stamp(&self.folder, (&names, rules, accepted));
        let earlier = Record::read(&self.folder, repository).filter(|_| !force);
        if let Some(record) = earlier.filter(|record| record.is_current(&stamp, &self.folder)) {
            return Ok((record, "unchanged"));
        }
        let report = scan::scan(&workspace, catalogue, &Request { rules: rules.clone(), baseline, range: None }, &())?;
        let render = |&format: &ReportFormat| Ok((format, report.render(format.into(), &SarifOptions::default())?));
        let reports = report_format.iter().map(render).collect::<Result<Vec<_>>>()?;
        let shortfall = require_complete(&report.faults).and_then(|()| require_read(&report)).err();
        let record = Record::scanned(repository, stamp, Counts::of(&report), &names, shortfall);
        record.write(&self.folder, repository, &reports)?;
        let note = if record.is_done() { "scanned" } else { "failed" };
        Ok((record, note))
    }
}
