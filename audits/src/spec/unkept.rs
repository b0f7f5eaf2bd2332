//! From spec to code: promises that the code no longer keeps.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use auditscan_engine::facts::{SymbolKind, is_barrel_name};
use auditscan_engine::git::{Git, LineEdit};
use auditscan_engine::vocabulary::words;
use auditscan_engine::{SourceFile, code, paths};
use auditscan_grammars::{Family, Language};
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::clauses::{Clause, Marked, Promise};
use super::gap::{Gap, GapKind, Spot};
use super::layout::Excludes;
use super::presence::{Presence, is_shipped, whole_words};
use super::study::Study;
use super::terms::{shared, terms};

/// How far back history is searched for a deleted name.
const MOST_COMMITS: usize = 5000;
const SHORTEST_MESSAGE_WORDS: usize = 3;
/// A message is gone when less than this share of it is found.
const GONE_BELOW: f64 = 0.25;
const TELLING: [&str; 27] = [
    "display", "displays", "print", "prints", "printed", "show", "shows", "shown", "message", "error", "warning",
    "warn", "warns", "output", "outputs", "report", "reports", "say", "says", "prompt", "log", "logs", "emit",
    "emitted", "respond", "responds", "text",
];

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(--[a-z][a-z0-9-]+)(?:[ =].*)?|(?:\w+(?:\.|::))*(\w*[a-z\d][A-Z]\w*|[A-Za-z]\w*_\w+)(?:\(.*\))?|(\w{4,})\(.*\))$").expect("the pattern is valid")
});

/// The identifier or flag that a code span holds; a plain word is neither.
fn name<'s>(marked: &Marked<'s>) -> Option<&'s str> {
    let found = NAME.captures(marked.text).filter(|_| marked.is_code)?;
    found.iter().skip(1).flatten().next().map(|name| name.as_str())
}

/// The clauses that ask for something. A requirement that is about a thing's absence asks for nothing.
fn asking<'p, 's>(promise: &'p Promise<'s>) -> impl Iterator<Item = &'p Clause<'s>> {
    let is_about_absence = words(&promise.requirement.name)
        .iter()
        .any(|word| ["remov", "legacy", "deprecat", "obsolete", "retire"].iter().any(|sign| word.starts_with(sign)));
    let is_denied = |clause: &Clause| {
        clause.denies()
            || !clause.is_outcome
                && promise.part(clause.part).any(|other| {
                    other.is_outcome
                        && (other.denies() || other.says_any(&["unknown", "rejected", "rejects", "ignored"]))
                })
    };
    promise
        .clauses
        .iter()
        .filter(move |clause| !is_about_absence && !promise.admits_gap && !clause.line.is_fenced && !is_denied(clause))
}

pub(super) fn names<'s>(promises: &[Promise<'s>]) -> Vec<&'s str> {
    let mut names: Vec<&str> =
        promises.iter().flat_map(asking).flat_map(|clause| &clause.marked).filter_map(name).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// For each name that shipped source once held, the newest commit that took a line with it away, and the file.
pub(super) fn deletions(
    study: &Study,
    excludes: &Excludes,
    git: &Git,
    absent: &[&str],
) -> FxHashMap<String, (String, String)> {
    let mut found = FxHashMap::default();
    let Some(finder) = AhoCorasick::new(absent).ok().filter(|_| !absent.is_empty()) else { return found };
    let mut extensions: Vec<&str> =
        study.index.files.iter().map(|(file, _)| super::layout::extension(&file.path)).collect();
    extensions.sort_unstable();
    extensions.dedup();
    let newest = format!("-{MOST_COMMITS}");
    let sources: Vec<String> = extensions.iter().map(|extension| format!("*.{extension}")).collect();
    let mut selection = vec!["--no-renames", "--diff-filter=MD", &newest, "--"];
    selection.extend(sources.iter().map(String::as_str));
    git.changed_lines(LineEdit::Removed, &selection, |commit, path, line| {
        for position in whole_words(&finder, line).filter(|_| !line.trim_start().starts_with(['/', '*', '#'])) {
            if Language::of_path(path).is_some() && is_shipped(study, excludes, path) {
                found.entry(absent[position].to_owned()).or_insert_with(|| (commit.to_owned(), path.to_owned()));
            }
        }
    });
    found
}

pub(super) fn gaps(study: &Study, presence: &Presence, deletions: &FxHashMap<String, (String, String)>) -> Vec<Gap> {
    let is_library = is_library(study);
    let mut gaps = Vec::new();
    for (position, promise) in study.promises.iter().enumerate() {
        let who = format!("{} of {}", code(&promise.requirement.name), code(&promise.spec.id));
        let mut seen = FxHashSet::default();
        let mut add = |clause: &Clause, subject: &str, description: String, code: Option<Spot>, impact| {
            let gap =
                Gap::new(GapKind::UnimplementedPromise, format!("{} {subject}", promise.requirement.name), description);
            let gap = Gap {
                spec: Some(Spot::of_clause(promise, clause)),
                promise: Some(position),
                topic: subject.to_owned(),
                code,
                impact,
                ..gap
            };
            gaps.extend(seen.insert(subject.to_owned()).then_some(gap));
        };
        for (clause, marked) in
            asking(promise).flat_map(|clause| clause.marked.iter().map(move |marked| (clause, marked)))
        {
            if let Some((name, (commit, path))) = name(marked).and_then(|name| deletions.get_key_value(name)) {
                let description = format!(
                    "{who} names {}, which commit {commit} deleted from {}. No shipped source has it now.",
                    code(name),
                    code(path)
                );
                add(clause, name, description, None, 2);
            } else if is_message(clause, marked) && presence.share(&marked.wording) < GONE_BELOW {
                add(
                    clause,
                    marked.text,
                    format!("{who} promises the message {}, which is in no shipped source.", code(marked.text)),
                    None,
                    0,
                );
            }
        }
        for (clause, symbol, spot) in only_tested(study, position).into_iter().filter(|_| !is_library) {
            let description = format!(
                "{who} is implemented by {}, which only tests call. Users never get this behaviour.",
                code(symbol)
            );
            add(clause, symbol, description, Some(spot), 1);
        }
    }
    gaps
}

fn is_message(clause: &Clause, marked: &Marked) -> bool {
    let is_sentence =
        !marked.is_code || marked.text.starts_with(char::is_uppercase) && !marked.text.contains(['(', '=', '{', '/']);
    let is_example = clause.says_any(&["example", "like", "such", "similar", "g"]);
    let is_told = clause.says_any(&TELLING)
        || marked.text.starts_with(char::is_uppercase) && marked.wording.len() > SHORTEST_MESSAGE_WORDS;
    clause.is_outcome
        && is_sentence
        && is_told
        && !is_example
        && marked.text.contains(' ')
        && marked.wording.len() >= SHORTEST_MESSAGE_WORDS
}

/// In a library, what only tests call is simply its interface.
fn is_library(study: &Study) -> bool {
    let files = || study.index.files.iter().map(|(file, _)| *file);
    let is_entry = |file: &SourceFile| {
        matches!(paths::stem(&file.path), "main" | "__main__" | "cli" | "server" | "app")
            || file.path.split('/').any(|part| matches!(part, "bin" | "cmd"))
    };
    !files().any(is_entry)
        && files().any(|file| {
            file.family == Some(Family::Go)
                || is_barrel_name(&file.path) && !file.facts().imports.is_empty()
                || file.path.ends_with("lib.rs")
        })
}

/// Functions of a promise's likely files that it names, or that are named after it, and that nothing shipped uses.
fn only_tested<'p>(study: &'p Study, position: usize) -> Vec<(&'p Clause<'p>, &'p str, Spot)> {
    let (promise, project) = (&study.promises[position], study.project);
    let title = terms(&promise.requirement.name);
    let mut found = Vec::new();
    for link in study.links[position].iter().filter(|link| link.is_likely) {
        let file = study.index.files[link.file].0;
        for symbol in
            file.facts().symbols.iter().filter(|symbol| {
                symbol.kind == SymbolKind::Function && !symbol.in_test && !project.is_used(&symbol.name)
            })
        {
            let own = terms(&symbol.name);
            let is_namesake = symbol.owner.is_empty()
                && link.is_sure()
                && shared(&own, &title) >= own.len().min(2)
                && shared(&own, &title) * 2 >= title.len().max(1);
            let naming = asking(promise)
                .find(|clause| clause.marked.iter().any(|marked| name(marked) == Some(symbol.name.as_str())));
            let Some(clause) = naming.or(asking(promise).next().filter(|_| is_namesake)) else { continue };
            let Some(model) = project
                .files()
                .iter()
                .any(|test| test.facts().test_mentions.contains(&symbol.name))
                .then(|| project.model(&file.path))
                .flatten()
            else {
                continue;
            };
            // A decorator registers it with a framework, which calls it.
            if model.node(symbol.node).decorators().all(|decorator| !decorator.text().contains('('))
                && !matches!(symbol.name.as_str(), "main" | "GET" | "POST")
            {
                found.push((
                    clause,
                    symbol.name.as_str(),
                    Spot { place: file.place(symbol.name_span), line: model.line_of(symbol.name_span.start) },
                ));
            }
        }
    }
    found
}

/// Comments of the form `spec: CAPABILITY#NAME` that name nothing.
pub(super) fn stale_anchors(study: &Study) -> Vec<Gap> {
    let anchors = study.read.iter().flat_map(|(file, notes)| notes.anchors.iter().map(move |anchor| (file, anchor)));
    let stale = anchors.filter(|(_, anchor)| {
        anchor.capability.is_some() && !study.promises.iter().any(|promise| anchor.is_within(promise))
    });
    let gaps = stale.map(|(file, anchor)| {
        let named = format!("{}#{}", anchor.capability.as_deref().unwrap_or_default(), anchor.name);
        let gap = Gap::new(
            GapKind::StaleAnchor,
            &named,
            format!("This comment names {}, which is no requirement or scenario of the specs.", code(&named)),
        );
        Gap { code: Some(Spot { place: file.place(anchor.span), line: anchor.line }), ..gap }
    });
    gaps.collect()
}
