//! Damaged copies of each kind of file. A few rounds each, unless a time is asked for.

use std::panic::{AssertUnwindSafe, catch_unwind};

use auditscan_audits::{parity, spec};
use auditscan_engine::Workspace;
use auditscan_engine::baseline::Baseline;
use auditscan_engine::change::Range;
use auditscan_engine::report::{Format, SarifOptions, v4_check};
use auditscan_engine::scan::{Request, STACK_BYTES, scan};
use auditscan_engine::source::decode;
use fastrand::Rng;

use super::mutate::damaged;
use super::samples::{self, Sample};
use super::{random, restore, rounds, snapshot, survive};
use crate::support::Repo;

const USUAL_ROUNDS: usize = 10;
/// Some samples are drawn from the corpus, so a new one is taken this often.
const ROUNDS_A_SAMPLE: usize = 40;

/// Reads the damaged project inside the test's own process, which is many times quicker than starting the binary.
type Reader = fn(&Repo);

/// Each round damages files `tries` times for the reader, if there is one, and once more for a command.
fn fuzz(take: fn(&mut Rng) -> Sample, reader: Option<(Reader, usize)>) {
    let (mut random, mut rounds, mut done) = (random(), rounds(USUAL_ROUNDS).peekable(), 0);
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().unwrap();
    while rounds.peek().is_some() {
        let Sample { repo, files, commands } = take(&mut random);
        let sound = snapshot(&repo);
        let read: Vec<_> = sound.iter().filter(|(path, _)| files.iter().any(|part| path.contains(part))).collect();
        // A command that refuses the sound sample would never reach the parser.
        for command in commands.iter().filter(|_| done == 0) {
            let run = repo.run(&command.split(' ').collect::<Vec<_>>());
            assert!(run.code < 2 && !run.stderr.contains("WARNING"), "`{command}` refuses the sample: {run:?}");
            restore(&repo, &sound);
        }
        let mut damage = || {
            // One damaged file can hide the others behind a refusal, so there are often few.
            let count = 1 << random.u8(..4);
            let victims = random.choose_multiple(read.iter(), count);
            read.iter().for_each(|(path, bytes)| repo.write(path, bytes));
            let victims: Vec<_> =
                victims.into_iter().map(|(path, bytes)| (*path, damaged(bytes, &mut random))).collect();
            victims.iter().for_each(|(path, bytes)| repo.write(path, bytes));
            done += 1;
            victims
        };
        let fault = rounds.by_ref().take(ROUNDS_A_SAMPLE).find_map(|round| {
            for reader in reader.into_iter().flat_map(|(reader, tries)| std::iter::repeat_n(reader, tries)) {
                damage();
                if catch_unwind(AssertUnwindSafe(|| pool.install(|| reader(&repo)))).is_err() {
                    return Some("the reader panicked".to_owned());
                }
            }
            let (victims, command) = (damage(), commands[round % commands.len()]);
            let fault = survive(repo.command(&[]).args(command.split(' '))).err();
            restore(&repo, &sound);
            victims.iter().filter(|_| fault.is_some()).for_each(|(path, bytes)| repo.write(path, bytes));
            fault.map(|fault| format!("`auditscan {command}`: {fault}"))
        });
        if let Some(fault) = fault {
            let kept = repo.root().to_owned();
            std::mem::forget(repo);
            panic!("input {done}, kept in {}: {fault}", kept.display());
        }
    }
    println!("{done} inputs");
}

fn scan_with(repo: &Repo, range: Option<Range>) {
    let catalogue = auditscan_rules::catalogue();
    let Ok(mut workspace) = Workspace::discover(&[repo.root().into()], None, &catalogue) else { return };
    workspace.cache = None;
    let Ok(report) = scan(&workspace, &catalogue, &Request { range, ..Request::default() }, &()) else { return };
    assert_eq!(report.faults, [""; 0]);
    for format in [Format::Text, Format::Sarif] {
        report.render(format, &SarifOptions::default()).unwrap();
    }
}

fn read_specs(repo: &Repo) {
    let Ok(site) = spec::Site::find(Some(repo.root()), &auditscan_rules::catalogue(), true) else { return };
    let _ = (site.check(), site.map(Some("relax"), &(), &|_| ()));
}

fn read_parity_tree(repo: &Repo) {
    let _ = parity::Site::find(Some(repo.root())).and_then(|site| parity::check(&site, &()));
}

fn text(repo: &Repo, path: &str) -> String {
    decode(&std::fs::read(repo.path(path)).unwrap()).unwrap_or_default()
}

const TREE: Option<(Reader, usize)> = Some((|repo| scan_with(repo, None), 10));
const CHANGE: Option<(Reader, usize)> = Some((|repo| scan_with(repo, Some(Range::Revisions("start".into()))), 3));
const BASELINE: Option<(Reader, usize)> =
    Some((|repo| drop(Baseline::parse(&text(repo, "auditscan-baseline.jsonl"))), 100));
const V4: Option<(Reader, usize)> = Some((|repo| drop(v4_check::check(&text(repo, "report.md"))), 100));

macro_rules! targets {
    ($($name:ident: $reader:expr,)*) => {
        $(#[test]
        fn $name() {
            fuzz(samples::$name, $reader);
        })*
    };
}

targets! {
    source: TREE, manifests: TREE, config: TREE, suppressions: TREE, declarations: TREE, rule_files: TREE,
    changes: CHANGE, gates: CHANGE, baseline: BASELINE, v4_report: V4,
    batch_results: None, openspec: Some((read_specs, 10)), parity: Some((read_parity_tree, 10)),
    vapa: None, choices: None, candidates: None,
}
