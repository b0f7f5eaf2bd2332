//! From a rule's finding, which counts bytes, to a reported one, which counts lines and has a fingerprint.

use std::collections::BTreeMap;

use auditscan_grammars::Span;
use rustc_hash::FxHashMap;

use crate::{Finding, Place, Principle, Project, RuleInfo, Status};

/// Lines and columns count from 1. Columns are UTF-16 units, and the last is exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Region {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    pub span: Span,
}

impl Region {
    pub(super) const FIRST_LINE: Self =
        Self { line: 1, column: 1, end_line: 1, end_column: 1, span: Span { start: 0, end: 0 } };
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub path: String,
    pub region: Option<Region>,
}

pub struct Reported {
    pub rule: &'static RuleInfo,
    pub status: Status,
    pub principle: Principle,
    pub location: Option<Location>,
    pub function: Option<String>,
    pub message: String,
    pub fix: String,
    pub notes: Vec<(Location, String)>,
    pub is_flow: bool,
    pub fingerprint: String,
    pub(crate) key: String,
    pub(crate) reached_layer: Option<usize>,
}

impl Reported {
    pub fn path(&self) -> Option<&str> {
        self.location.as_ref().map(|location| location.path.as_str())
    }

    pub fn region(&self) -> Option<Region> {
        self.location.as_ref()?.region
    }

    /// Findings about the whole run come last. Equal findings in one function are told apart by their order.
    pub(crate) fn sort_and_fingerprint(findings: &mut Vec<Self>) {
        fn order(finding: &Reported) -> impl Ord + '_ {
            (finding.location.is_none(), &finding.location, finding.rule.id, &finding.key, &finding.message)
        }
        findings.sort_by(|a, b| order(a).cmp(&order(b)));
        findings.dedup_by(|a, b| order(a) == order(b));
        let mut occurrences: FxHashMap<String, u32> = FxHashMap::default();
        for finding in findings {
            let (path, function) =
                (finding.path().unwrap_or_default(), finding.function.as_deref().unwrap_or_default());
            let identity = [finding.rule.id, path, function, &finding.key].join("\0");
            let occurrence = *occurrences.entry(identity.clone()).and_modify(|count| *count += 1).or_default();
            finding.fingerprint =
                format!("{:016x}", xxhash_rust::xxh3::xxh3_64(format!("{identity}\0{occurrence}").as_bytes()));
        }
    }
}

struct Lines {
    text: String,
    starts: Vec<usize>,
}

impl Lines {
    fn new(text: String) -> Self {
        Self { starts: std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect(), text }
    }

    fn position(&self, offset: usize) -> (u32, u32) {
        let line = self.starts.partition_point(|&start| start <= offset);
        (line as u32, self.text[self.starts[line - 1]..offset].encode_utf16().count() as u32 + 1)
    }

    /// The file may have changed since it was parsed, so the span is made to fit.
    fn region(&self, span: Span) -> Region {
        let start = self.text.floor_char_boundary(span.start as usize);
        let end =
            start + self.text[start..self.text.floor_char_boundary(span.end as usize).max(start)].trim_end().len();
        let ((line, column), (end_line, end_column)) = (self.position(start), self.position(end));
        Region { line, column, end_line, end_column, span: Span::new(start, end) }
    }
}

pub(crate) struct Locator<'p> {
    project: &'p Project,
    files: BTreeMap<String, Option<Lines>>,
}

impl<'p> Locator<'p> {
    pub(crate) fn new(project: &'p Project) -> Self {
        Self { project, files: BTreeMap::new() }
    }

    fn locate(&mut self, place: Place) -> Location {
        let lines =
            self.files.entry(place.path.clone()).or_insert_with(|| self.project.text(&place.path).map(Lines::new));
        Location { region: lines.as_ref().zip(place.span).map(|(lines, span)| lines.region(span)), path: place.path }
    }

    /// Applies the config's settings for the rule; `None` when they exclude the finding.
    pub(crate) fn report(&mut self, rule: &'static RuleInfo, finding: Finding) -> Option<Reported> {
        let settings = self.project.config.settings(rule.id);
        if settings
            .zip(finding.place.as_ref())
            .is_some_and(|(settings, place)| settings.exclude.covers(&place.path, false))
        {
            return None;
        }
        let mut notes: Vec<_> = finding.notes.into_iter().map(|note| (self.locate(note.place), note.text)).collect();
        notes.dedup_by(|a, b| a.0 == b.0);
        Some(Reported {
            rule,
            status: settings
                .and_then(|settings| settings.max_status)
                .map_or(finding.status, |most| most.min(finding.status)),
            principle: finding.principle.unwrap_or(rule.principle),
            location: finding.place.map(|place| self.locate(place)),
            function: finding.function,
            message: finding.message,
            fix: finding.fix.unwrap_or_else(|| rule.fix.to_owned()),
            notes,
            is_flow: finding.is_flow,
            fingerprint: String::new(),
            key: finding.key,
            reached_layer: finding.reached_layer,
        })
    }

    pub(crate) fn into_texts(self) -> BTreeMap<String, String> {
        self.files.into_iter().filter_map(|(path, lines)| Some((path, lines?.text))).collect()
    }
}
