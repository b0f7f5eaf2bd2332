//! Which lines a change wrote, and which of its commits wrote them.

use std::ops::Range;

use auditscan_engine::change::Change;
use auditscan_engine::git::Commit;
use auditscan_grammars::Span;
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Beyond this many commits on one file, asking git about each costs more than it tells.
const MOST_COMMITS_ASKED: usize = 30;

/// Two versions of a text, compared line by line. Indentation and line endings make no difference.
pub(crate) struct Edit<'t> {
    before: &'t str,
    after: &'t str,
    old_lines: Vec<Span>,
    new_lines: Vec<Span>,
    /// The old lines, and the new lines in their place.
    hunks: Vec<(Range<usize>, Range<usize>)>,
}

fn lines(text: &str) -> Vec<Span> {
    let mut start = 0;
    let trimmed = text.split_inclusive('\n').map(|line| {
        let first = start + line.len() - line.trim_start().len();
        start += line.len();
        Span::new(first, first + line.trim().len())
    });
    trimmed.filter(|line| line.start < line.end).collect()
}

impl<'t> Edit<'t> {
    pub(crate) fn new(before: &'t str, after: &'t str) -> Self {
        let (old_lines, new_lines) = (lines(before), lines(after));
        let texts = |text: &'t str, lines: &[Span]| lines.iter().map(|line| &text[line.range()]).collect::<Vec<_>>();
        let steps = capture_diff_slices(Algorithm::Patience, &texts(before, &old_lines), &texts(after, &new_lines));
        let hunks = steps.iter().filter(|step| step.tag() != DiffTag::Equal);
        let hunks = hunks.map(|step| (step.old_range(), step.new_range())).collect();
        Self { before, after, old_lines, new_lines, hunks }
    }

    pub(crate) fn added(&self) -> impl Iterator<Item = (Span, &'t str)> {
        let spans = self.hunks.iter().flat_map(|(_, new)| &self.new_lines[new.clone()]);
        spans.map(|&span| (span, &self.after[span.range()]))
    }

    pub(crate) fn removed(&self) -> impl Iterator<Item = &'t str> {
        self.hunks.iter().flat_map(|(old, _)| &self.old_lines[old.clone()]).map(|span| &self.before[span.range()])
    }

    /// The line that now stands where an old offset was.
    pub(crate) fn in_place_of(&self, offset: u32) -> Option<Span> {
        let old = self.old_lines.partition_point(|line| line.end <= offset);
        let new = match self.hunks.iter().rfind(|(gone, _)| gone.start <= old) {
            Some((gone, written)) if gone.contains(&old) => written.start,
            Some((gone, written)) => written.end + old - gone.end,
            None => old,
        };
        self.new_lines.get(new).or(self.new_lines.last()).copied()
    }

    /// Where to show something that was removed. Pull requests display findings only on written lines, so the nearest
    /// of those inside `within` comes first.
    pub(crate) fn anchor(&self, offset: u32, within: Option<Span>) -> Option<Span> {
        let place = self.in_place_of(offset)?;
        let written =
            self.added().map(|(span, _)| span).filter(|&span| within.is_none_or(|outer| outer.contains(span)));
        written.min_by_key(|span| span.start.abs_diff(place.start)).or(within.is_none().then_some(place))
    }
}

/// The commits of a change that added or removed `trace` in a file, or all that touch the file when that is unclear.
pub(crate) fn commits_making<'c>(change: &'c Change, path: &'c str, trace: &str) -> Vec<&'c Commit> {
    let touching: Vec<&Commit> = change.commits_touching(path).collect();
    let trace = trace.lines().map(str::trim).max_by_key(|line| line.len()).unwrap_or_default();
    if touching.len() < 2 || touching.len() > MOST_COMMITS_ASKED || trace.is_empty() {
        return touching;
    }
    let count = |revision: &str| change.text_at(revision, path).map_or(0, |text| text.matches(trace).count());
    let making = touching.iter().copied().filter(|commit| count(&commit.id) != count(&format!("{}^", commit.id)));
    Some(making.collect::<Vec<_>>()).filter(|making| !making.is_empty()).unwrap_or(touching)
}

/// Joins comments that follow one another with nothing between.
pub(crate) fn comment_runs(text: &str, comments: impl Iterator<Item = Span>) -> Vec<Span> {
    let mut runs: Vec<Span> = Vec::new();
    for comment in comments {
        let is_adjacent = |run: &&mut Span| {
            text.get(run.end as usize..comment.start as usize).is_some_and(|gap| gap.trim().is_empty())
        };
        match runs.last_mut().filter(is_adjacent) {
            Some(run) => run.end = comment.end,
            None => runs.push(comment),
        }
    }
    runs
}
