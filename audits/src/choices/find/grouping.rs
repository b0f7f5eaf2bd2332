//! From many decisions to a few entries.

use std::collections::{BTreeMap, BTreeSet};

use auditscan_engine::paths;
use auditscan_engine::vocabulary::words;

use super::Decision;
use super::topic::Topic;
use crate::choices::entry::{Confidence, Entry, Provenance, Verdict};
use crate::choices::subject::Subject;
use crate::diff::Diff;

/// Above this, the topic with the most entries is grouped more widely.
const MOST_ENTRIES: usize = 10;
pub(super) const MOST_IN_HEADLINE: usize = 3;
const MOST_IN_SCENARIO: usize = 40;

const GAP: &str = "No proposal, design, task or spec delta says";
const OPEN: &str = "The diff shows that this was decided, but not whether it is right; only a person can say.";
const PROVEN: &str = "A rule proves a fault here.";

#[derive(Clone, Copy, PartialEq)]
enum Width {
    File,
    Folder,
    Project,
}

pub(super) fn entries(mut decisions: Vec<Decision>, diff: &Diff, subject: &Subject) -> Vec<Entry> {
    decisions.retain(|decision| subject.files.contains(&decision.site.path));
    decisions.sort_by(|a, b| (a.topic, &a.site).cmp(&(b.topic, &b.site)));
    let narrowest = |topic: Topic| (topic, if topic.is_one_list() { Width::Project } else { Width::File });
    let mut widths: BTreeMap<Topic, Width> = decisions.iter().map(|decision| narrowest(decision.topic)).collect();
    let homes = homes(&decisions);
    loop {
        let mut groups: BTreeMap<(Topic, bool, &str), Vec<&Decision>> = BTreeMap::new();
        for decision in &decisions {
            let home = homes[&(decision.topic, &*decision.site.path)];
            let place = match widths[&decision.topic] {
                Width::File => home,
                Width::Folder => paths::parent(home),
                Width::Project => "",
            };
            groups.entry((decision.topic, decision.proof.is_none(), place)).or_default().push(decision);
        }
        let count = |topic: Topic| groups.keys().filter(|key| key.0 == topic).count();
        let widenable = widths.iter_mut().filter(|(_, width)| groups.len() > MOST_ENTRIES && **width != Width::Project);
        match widenable.max_by_key(|(topic, _)| count(**topic)) {
            Some((_, width)) => *width = if *width == Width::File { Width::Folder } else { Width::Project },
            None => return groups.values().map(|group| entry(group, diff, subject)).collect(),
        }
    }
}

/// The file that each file's decisions are told with: its own, or an earlier one that decides about the same name.
fn homes(decisions: &[Decision]) -> BTreeMap<(Topic, &str), &str> {
    let (mut homes, mut home_of_name) = (BTreeMap::new(), BTreeMap::new());
    for in_file in decisions.chunk_by(|a, b| (a.topic, &a.site.path) == (b.topic, &b.site.path)) {
        let (topic, path) = (in_file[0].topic, &*in_file[0].site.path);
        let quoted = in_file.iter().flat_map(|decision| decision.gist.split('`').skip(1).step_by(2));
        // A single word, such as `run` or `timeout`, is shared by unrelated code.
        let names = quoted.map(|name| words(name.rsplit('.').next().unwrap_or(name))).filter(|name| name.len() > 1);
        let names: Vec<_> = names.map(|name| (topic, name)).collect();
        let home = names.iter().find_map(|name| home_of_name.get(name).copied()).unwrap_or(path);
        home_of_name.extend(names.into_iter().map(|name| (name, home)));
        homes.insert((topic, path), home);
    }
    homes
}

/// Whether an entry came from the diff, and nobody has judged it since.
pub(in crate::choices) fn is_as_found(entry: &Entry) -> bool {
    entry.gap.starts_with(GAP)
        && match entry.verdict {
            Verdict::NeedsUser => entry.verdict_rationale == OPEN,
            Verdict::Unsound => entry.verdict_rationale.starts_with(PROVEN),
            Verdict::Sound => false,
        }
}

fn distinct<'d>(texts: impl Iterator<Item = &'d String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    texts.filter(|text| seen.insert(*text)).cloned().collect()
}

pub(super) fn listed(items: &[String], most: usize) -> String {
    match items {
        _ if items.len() > most => format!("{} and {} more", items[..most].join(", "), items.len() - most),
        [earlier @ .., last] if !earlier.is_empty() => format!("{} and {last}", earlier.join(", ")),
        _ => items.concat(),
    }
}

fn sentences(group: &[&Decision]) -> Vec<String> {
    let (told, rest) = group.split_at(group.len().min(MOST_IN_SCENARIO));
    // A weakened test's item is whole sentences already.
    let same_start = |a: &&Decision, b: &&Decision| {
        a.topic != Topic::Test && (&a.site.path, &a.site.function, a.verb) == (&b.site.path, &b.site.function, b.verb)
    };
    let sentence = |run: &[&Decision]| {
        let items = distinct(run.iter().map(|decision| &decision.item));
        format!("{} {} {}.", run[0].site.in_words(), run[0].verb, listed(&items, MOST_IN_SCENARIO))
    };
    let more = (!rest.is_empty()).then(|| format!("The cited files hold {} more of this kind.", rest.len()));
    told.chunk_by(same_start).map(sentence).chain(more).collect()
}

fn entry(group: &[&Decision], diff: &Diff, subject: &Subject) -> Entry {
    let (topic, wording) = (group[0].topic, group[0].topic.wording());
    let gists = distinct(group.iter().map(|decision| &decision.gist));
    let proofs = distinct(group.iter().filter_map(|decision| decision.proof.as_ref()));
    let files = distinct(group.iter().map(|decision| &decision.site.path));
    let (verdict, confidence, verdict_rationale) = if proofs.is_empty() {
        (Verdict::NeedsUser, topic.confidence(), OPEN.to_owned())
    } else {
        (Verdict::Unsound, Confidence::High, format!("{PROVEN} {}", proofs.join(" ")))
    };
    // The id must change with any of the decisions, or an answer would cover some that nobody has seen.
    let rest = gists.get(MOST_IN_HEADLINE..).filter(|rest| !rest.is_empty());
    let rest = rest.map(|rest| format!(" Nor does one for {}.", listed(rest, MOST_IN_SCENARIO))).unwrap_or_default();
    Entry {
        choice: format!("{} {}", wording.verb, listed(&gists, MOST_IN_HEADLINE)),
        scenario: format!("{} {}", sentences(group).join(" "), wording.consequence),
        gap: format!("{GAP} {}.{rest}", wording.gap),
        reach: wording.reach.to_owned(),
        verdict,
        verdict_rationale,
        confidence,
        provenance: Provenance { commits: commits(&files, diff, subject), files },
        self_reported: false,
        session_log_ref: None,
        stable_id: String::new(),
    }
}

/// A file that no single commit lists was changed by a merge, so the range's end stands for it.
fn commits(files: &[String], diff: &Diff, subject: &Subject) -> Vec<String> {
    let touching = diff.change.commits.iter().filter(|commit| commit.paths.iter().any(|path| files.contains(path)));
    let commits: Vec<String> = touching.map(|commit| commit.id.clone()).collect();
    if commits.is_empty() { vec![subject.head.clone()] } else { commits }
}
