//! The per-file step: read, parse and summarise, in parallel.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use auditscan_grammars::{Language, MAX_DEPTH, Model, Search, Unparsed};
use rayon::prelude::*;

use crate::cache::{Key, Pack, Record, Shelf};
use crate::config::Config;
use crate::coverage::{Coverage, UNSUPPORTED};
use crate::facts::Facts;
use crate::source::{Entry, Source, decode};
use crate::{AnyRule, FileView, Purpose, Workspace, paths};

/// Hand-written files stay far below this, and parsing takes about seventy times a file's size in memory.
pub const MAX_FILE_BYTES: u64 = 2 << 20;
const MINIFIED_MEAN_LINE_BYTES: usize = 500;
const HEADER_LINES: usize = 12;

/// Told how many bytes of source there are to read, and then how many each finished file had.
pub trait Progress: Sync {
    fn expect(&self, _bytes: u64) {}
    fn advance(&self, _bytes: u64) {}
}

impl Progress for () {}

/// All that is kept of a file.
pub(crate) struct Loaded {
    pub(crate) coverage: Coverage,
    pub(crate) facts: Facts,
    /// One for each rule that runs, in their order.
    pub(crate) summaries: Vec<Box<dyn Any + Send + Sync>>,
}

impl Loaded {
    pub(crate) fn unread(coverage: Coverage) -> Self {
        Self { coverage, facts: Facts::default(), summaries: Vec::new() }
    }

    fn encode(&self, rules: &[&dyn AnyRule]) -> Option<Vec<u8>> {
        let start = (matches!(self.coverage, Coverage::NotRead(_)), self.coverage.reason(), &self.facts);
        let start = postcard::to_extend(&start, Vec::new()).ok()?;
        rules.iter().zip(&self.summaries).try_fold(start, |bytes, (rule, summary)| rule.encode(&**summary, bytes))
    }

    fn decode(bytes: &[u8], rules: &[&dyn AnyRule]) -> Option<Self> {
        let ((is_unread, reason, facts), mut rest): ((bool, Option<String>, Facts), _) =
            postcard::take_from_bytes(bytes).ok()?;
        if is_unread {
            return Some(Self::unread(Coverage::NotRead(reason?)));
        }
        let summaries = rules.iter().map(|rule| rule.decode(&mut rest)).collect::<Option<_>>()?;
        rest.is_empty().then(|| Self { coverage: reason.map_or(Coverage::Read, Coverage::Partial), facts, summaries })
    }
}

/// A file, and its purpose by its path.
pub(crate) type Job<'a> = (&'a Entry, Purpose);

/// `files` is the number of source files in the whole project.
pub(crate) fn load_all(
    source: &dyn Source,
    jobs: &[Job],
    workspace: &Workspace,
    rules: &[&dyn AnyRule],
    files: usize,
    progress: &dyn Progress,
) -> Vec<Arc<Loaded>> {
    progress.expect(jobs.iter().map(|(entry, _)| entry.size).sum());
    let reader: Vec<_> = rules.iter().map(|rule| (rule.about().id, rule.cache_key_any())).collect();
    let pack = Shelf::of(workspace).filter(|_| !jobs.is_empty()).map(|shelf| shelf.open(reader));
    let loader = Loader { source, config: &workspace.config, rules, pack: pack.as_ref() };
    let finish = |(entry, _): &Job, (loaded, records)| {
        progress.advance(entry.size);
        (Arc::new(loaded), records)
    };
    // In the order of their paths, in which the pack holds them and every later step visits them.
    let mut done: Vec<_> = jobs.par_iter().map(|job| Some(finish(job, loader.untouched(job)?))).collect();
    // The largest first, so that no thread is left with a big file at the end.
    let mut queue: Vec<_> = jobs.iter().zip(&mut done).filter(|(_, done)| done.is_none()).collect();
    queue.sort_by_key(|((entry, _), _)| std::cmp::Reverse(entry.size));
    queue.into_iter().par_bridge().for_each(|(job, done)| {
        let loaded = catch_unwind(AssertUnwindSafe(|| loader.load(job)));
        *done = Some(finish(job, loaded.unwrap_or_else(|_| (Loaded::unread(Coverage::fault()), Vec::new()))));
    });
    let (loaded, records): (Vec<_>, Vec<Vec<Record>>) = done.into_iter().flatten().unzip();
    if let Some(pack) = pack {
        pack.save(&records.into_iter().flatten().collect::<Vec<_>>(), files);
    }
    loaded
}

struct Loader<'a> {
    source: &'a dyn Source,
    config: &'a Config,
    rules: &'a [&'a dyn AnyRule],
    pack: Option<&'a Pack>,
}

impl Loader<'_> {
    /// The key of a record that holds only the key of the file's content, which then need not be read.
    fn stamp_key(&self, (entry, purpose): &Job) -> Option<Key> {
        Some(self.pack?.stamp_key((&entry.path, *purpose as u8), entry.stamp.filter(|_| entry.is_regular)?))
    }

    fn untouched(&self, job: &Job) -> Option<(Loaded, Vec<Record>)> {
        let stamp = self.stamp_key(job)?;
        let key = Key::from_le_bytes(self.pack?.get(stamp)?.try_into().ok()?);
        Some((self.known(key)?, vec![(stamp, None), (key, None)]))
    }

    fn load(&self, job @ &(entry, purpose): &Job) -> (Loaded, Vec<Record>) {
        let (language, bytes) = match read_bytes(self.source, entry) {
            Ok(read) => read,
            Err(reason) => return (Loaded::unread(Coverage::NotRead(reason)), Vec::new()),
        };
        let key = self.pack.map(|pack| pack.key((&entry.path, purpose as u8), &bytes));
        let stamped = self.stamp_key(job).zip(key).map(|(stamp, key)| (stamp, Some(key.to_le_bytes().to_vec())));
        let mut records = Vec::from_iter(stamped);
        if let Some(known) = key.and_then(|key| self.known(key)) {
            records.extend(key.map(|key| (key, None)));
            return (known, records);
        }
        let searches: Vec<&Search> = self.rules.iter().filter_map(|rule| rule.search_any()).collect();
        let loaded = match model_of(&entry.path, language, &bytes, &searches) {
            Ok(model) => self.summarise(&FileView::new(&entry.path, &model, self.config, purpose)),
            Err(reason) => Loaded::unread(Coverage::NotRead(reason)),
        };
        records.extend(key.map(|key| (key, loaded.encode(self.rules))));
        (loaded, records)
    }

    fn known(&self, key: Key) -> Option<Loaded> {
        Loaded::decode(self.pack?.get(key)?, self.rules)
    }

    fn summarise(&self, view: &FileView) -> Loaded {
        let summaries = self.rules.iter().map(|rule| rule.summarise_any(view)).collect();
        Loaded { coverage: coverage_of(view.model), facts: Facts::of(view), summaries }
    }
}

pub(crate) fn coverage_of(model: &Model) -> Coverage {
    let partial = |at| Coverage::Partial(format!("syntax error at line {}", model.line_of(at)));
    model.first_error.map_or(Coverage::Read, |error| partial(error.start))
}

/// A file's model, or the reason why it is not read.
pub(crate) fn read_model(source: &dyn Source, entry: &Entry) -> Result<Model, String> {
    let (language, bytes) = read_bytes(source, entry)?;
    model_of(&entry.path, language, &bytes, &[])
}

fn read_bytes(source: &dyn Source, entry: &Entry) -> Result<(Language, Vec<u8>), String> {
    let language = Language::of_path(&entry.path).ok_or(UNSUPPORTED)?;
    if !entry.is_regular {
        return Err("unreadable: a link or special file, which is never opened".to_owned());
    }
    let too_large = || format!("too large: over {} MiB", MAX_FILE_BYTES >> 20);
    if entry.size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let bytes = source.read(entry).map_err(|error| format!("unreadable: {}", error.kind()))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    Ok((language, bytes))
}

fn model_of(path: &str, language: Language, bytes: &[u8], searches: &[&Search]) -> Result<Model, String> {
    let text = decode(bytes).ok_or("undecodable: binary, or text that is not UTF-8")?;
    if text.contains('\0') {
        return Err("undecodable: binary, it holds NUL bytes".to_owned());
    }
    if let Some(kind) = machine_made(path, &text) {
        return Err(kind.to_owned());
    }
    auditscan_grammars::parse_and_search(language, text, searches).map_err(|cause| match cause {
        Unparsed::TooDeep => format!("too large: nested over {MAX_DEPTH} levels deep"),
        Unparsed::TooMuchWork => "too large: parsing it exceeds the work limit".to_owned(),
    })
}

fn machine_made(path: &str, text: &str) -> Option<&'static str> {
    let is_script = Language::of_path(path) == Some(Language::JavaScript);
    let lines = || text.bytes().filter(|&byte| byte == b'\n').count() + 1;
    if is_script && (paths::file_name(path).contains(".min.") || text.len() > lines() * MINIFIED_MEAN_LINE_BYTES) {
        return Some("minified");
    }
    let is_comment = |line: &&str| line.is_empty() || line.starts_with(['/', '#', '*']);
    let header =
        text.lines().take(HEADER_LINES).map(str::trim).take_while(is_comment).collect::<String>().to_lowercase();
    let forbids_edits =
        ["do not edit", "do not modify", "don't edit", "to regenerate"].iter().any(|words| header.contains(words));
    (header.contains("@generated") || forbids_edits && header.contains("generated")).then_some("generated")
}

#[cfg(test)]
mod tests {
    use crate::scan::{Request, scan};
    use crate::{
        Catalogue, Example, FileView, Finding, Place, Principle, Project, Rule, RuleInfo, Status, Summaries, Workspace,
    };

    static INFO: RuleInfo = RuleInfo {
        id: "brittle",
        principle: Principle::Maturity,
        summary: "",
        explanation: "",
        limits: "",
        fix: "",
        bad: Example::tree(&[]),
        good: Example::tree(&[]),
        tables: &[],
    };

    /// Reports every file that it survived.
    struct Brittle;

    impl Rule for Brittle {
        type Summary = ();

        fn info(&self) -> &'static RuleInfo {
            &INFO
        }

        fn summarise(&self, file: &FileView) {
            assert_ne!(file.path, "fatal.py");
        }

        fn judge(&self, _: &Project, summaries: Summaries<()>) -> Vec<Finding> {
            summaries.all().map(|(file, ())| Finding::new(Status::Advisory, Place::file(&file.path), "", "")).collect()
        }
    }

    #[test]
    fn a_panic_on_one_file_is_a_fault_and_spares_the_others() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["fatal.py", "sound.py"] {
            std::fs::write(folder.path().join(name), "x = 1\n").unwrap();
        }
        let catalogue = Catalogue::new(vec![Box::new(Brittle)]);
        let workspace = Workspace::discover(&[folder.path().into()], None, &catalogue).unwrap();
        let report = scan(&workspace, &catalogue, &Request::default(), &()).unwrap();
        assert_eq!(report.faults, ["internal fault on `fatal.py`"]);
        assert_eq!(report.findings.iter().map(|finding| finding.path()).collect::<Vec<_>>(), [Some("sound.py")]);
    }
}
