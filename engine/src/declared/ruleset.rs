//! The plumb-line ruleset in `AGENTS.md` or `CLAUDE.md`. Only its headings are fixed, so what is unclear is left.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use auditscan_grammars::Language;
use regex::Regex;

use super::{Draft, DraftLayer, matches_any};
use crate::config::Config;
use crate::source::Source;
use crate::{Purpose, code, paths};

/// Sections that adopt a principle in prose, each with the key that says the same.
const PROSE_SECTIONS: [(&str, &str); 7] = [
    ("provenance + confidence", "a layer's `outputs`"),
    ("quarantined data", "`fakes`"),
    ("injectable priors", "`priors`"),
    ("contracted outputs", "a layer's `outputs`"),
    ("state-first lineage", "a layer's `outputs`"),
    ("golden baseline", "`baselines`"),
    ("null results", "a layer's `outputs`"),
];

static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\w@./-]*\w/?").expect("the pattern is valid"));
static ARROW: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"→|⟶|⇒|[-=]*>").expect("the pattern is valid"));
static ASIDE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\([^()]*\)").expect("the pattern is valid"));
static ITEM: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\s*(?:[-*+]|\d+[.)])\s+").expect("the pattern is valid"));

pub(super) fn may_hold(name: &str) -> bool {
    name.eq_ignore_ascii_case("AGENTS.md") || name.eq_ignore_ascii_case("CLAUDE.md")
}

/// The heading that starts with `title`, and the lines under it.
fn section<'t>(text: &'t str, title: &str) -> Option<Vec<&'t str>> {
    let plain = |line: &str| line.to_lowercase().replace(char::is_whitespace, "");
    let is_heading = |line: &&str| line.trim_start().starts_with('#');
    let mut lines = text.lines();
    let heading =
        lines.find(|line| is_heading(line) && plain(line).trim_start_matches('#').starts_with(&plain(title)))?;
    Some(std::iter::once(heading).chain(lines.take_while(|line| !is_heading(line))).collect())
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    WORD.find_iter(text).map(|word| word.as_str()).collect::<Vec<_>>().into_iter()
}

/// `ui` and `data` from `so: ui (src/ui) → data, never back`.
fn chain(line: &str) -> Option<Vec<String>> {
    let line = line.split_once("one-way").map_or(line, |(_, direction)| direction).trim_end();
    let line = ASIDE.replace_all(line, "");
    let parts: Vec<&str> = ARROW.split(&line).collect();
    let name = |(position, part): (usize, &&str)| {
        let words: Vec<&str> = words(part).collect();
        match words.as_slice() {
            [.., last] if position == 0 => Some((*last).to_owned()),
            [first, ..] if position == parts.len() - 1 || words.len() == 1 => Some((*first).to_owned()),
            _ => None,
        }
    };
    parts.iter().enumerate().map(name).collect::<Option<Vec<_>>>().filter(|names| names.len() > 1)
}

pub(super) fn read(source: &dyn Source, file: &str, draft: &mut Draft) {
    let Some(text) = source.text(file) else { return };
    let Some(lines) = section(&text, "Layers (one-way") else { return };
    let is_twin = |other: &str| paths::parent(other) == paths::parent(file) && may_hold(paths::file_name(other));
    if draft.taken.iter().any(|remark| is_twin(&remark.file)) {
        return;
    }
    let ruleset = Ruleset::new(source, paths::parent(file));
    let (root_lines, lines): (Vec<&str>, Vec<&str>) =
        lines.into_iter().partition(|line| line.to_lowercase().contains("(composition root)"));
    let truth = section(&text, "Source-truth layer").unwrap_or_default();
    let truth = truth.iter().find_map(|line| line.split_once("holds measured")).map(|(subject, _)| subject);
    let mut order = match ruleset.order(&lines, truth, |why| draft.leave(file, why)) {
        Ok(order) => order,
        Err(why) => return draft.leave(file, format!("the layers, because {why}")),
    };
    let written_roots = root_lines.iter().filter_map(|line| Some(line.split_once("):")?.1)).flat_map(words);
    let roots: Vec<String> = written_roots.filter_map(|word| ruleset.source_file(word)).collect();
    if roots.is_empty() && root_lines.iter().any(|line| !line.to_lowercase().contains("none")) {
        draft.leave(file, "the composition root, because it names no source file".to_owned());
    }
    let truth_paths = order.iter().find(|layer| layer.is_source_truth).map(|layer| layer.paths.clone());
    if !draft.layers.iter().map(|layer| &layer.paths).eq(order.iter().map(|layer| &layer.paths)) {
        if !draft.layers.is_empty() {
            for layer in &mut order {
                let own = roots.iter().filter(|root| layer.paths.iter().any(|path| paths::is_within(root, path)));
                layer.paths.extend(own.map(|root| format!("!{root}")).collect::<Vec<_>>());
            }
        }
        draft.add_order(file, &format!("the layers of {file}"), &[], &order);
    }
    draft.take(
        file,
        format!("the layers {}", code(&order.iter().map(|layer| &*layer.name).collect::<Vec<_>>().join(" > "))),
    );
    draft.composition_root.extend(roots);
    match draft.layers.iter_mut().find(|layer| Some(&layer.paths) == truth_paths.as_ref()) {
        Some(layer) => layer.is_source_truth = true,
        None if truth.is_some() => {
            draft.leave(file, "the source-truth layer, because it is none of the config's layers".to_owned())
        }
        None => {}
    }
    for (title, key) in PROSE_SECTIONS.iter().filter(|(title, _)| section(&text, title).is_some()) {
        draft.leave(file, format!("the section on {title}, which is prose; say it with {key}"));
    }
}

/// The production code below a ruleset.
struct Ruleset<'s> {
    folder: &'s str,
    files: Vec<&'s str>,
}

impl<'s> Ruleset<'s> {
    fn new(source: &'s dyn Source, folder: &'s str) -> Self {
        let plain = Config::default();
        let is_code =
            |path: &&str| Language::of_path(path).is_some() && Purpose::of(path, &plain) == Purpose::Production;
        Self {
            folder,
            files: source.listing().below(folder).iter().map(|entry| &*entry.path).filter(is_code).collect(),
        }
    }

    fn order(
        &self,
        lines: &[&str],
        truth: Option<&str>,
        mut leave: impl FnMut(String),
    ) -> Result<Vec<DraftLayer>, &'static str> {
        let heading = lines[0].to_lowercase();
        let runs_down = heading.contains("down")
            || heading.find("top").zip(heading.find("bottom")).is_some_and(|(top, bottom)| top < bottom);
        let items = lines.iter().filter_map(|line| words(&line[ITEM.find(line)?.end()..]).next().map(str::to_owned));
        let exists = |names: &Vec<String>| names.iter().filter(|name| !self.paths(name, lines).is_empty()).count() > 1;
        let listed = runs_down.then(|| items.collect());
        let names = lines.iter().filter_map(|line| chain(line)).chain(listed).find(exists);
        let mut order: Vec<DraftLayer> = Vec::new();
        for name in names.ok_or("no order of existing folders is written as `top → bottom`")? {
            let mut layer = DraftLayer::new(name.trim_end_matches('/'), self.paths(&name, lines));
            let is_named = |word: &str| {
                word.eq_ignore_ascii_case(paths::file_name(&layer.name))
                    || self.path(word).is_some_and(|path| layer.paths.contains(&path))
            };
            layer.is_source_truth = truth.is_some_and(|subject| words(subject).any(is_named));
            if layer.paths.is_empty() {
                leave(format!("the layer {}, because no one folder has that name", code(&name)));
            } else if order.iter().all(|known| known.name != layer.name) {
                order.push(layer);
            }
        }
        if order[0].is_source_truth {
            return Err("the source-truth layer comes first, so the arrows may show the flow of data, not imports");
        }
        Ok(order)
    }

    /// The paths that follow the layer's name in its own line or in brackets, else the one folder of that name.
    fn paths(&self, name: &str, lines: &[&str]) -> Vec<String> {
        let is_own = |line: &&&str| {
            chain(line).is_none()
                && words(&ITEM.replace(line, "")).next().is_some_and(|first| first.eq_ignore_ascii_case(name))
        };
        let in_brackets = lines.iter().flat_map(|line| ASIDE.find_iter(line).map(move |aside| (line, aside)));
        let in_brackets = in_brackets.filter(|(line, aside)| words(&line[..aside.start()]).next_back() == Some(name));
        for text in in_brackets.map(|(_, aside)| aside.as_str()).chain(lines.iter().filter(is_own).copied()) {
            // Later paths in a line are often those of other layers: "may import `src/data`".
            let from_first = words(text).skip_while(|word| !word.contains('/') || self.path(word).is_none());
            let run = from_first
                .filter(|word| *word != "and")
                .map_while(|word| self.path(word).filter(|_| word.contains('/')));
            let paths: Vec<String> = run.collect();
            if !paths.is_empty() {
                return paths;
            }
        }
        self.path(name).or_else(|| self.named(&name.to_lowercase())).into_iter().collect()
    }

    fn path(&self, written: &str) -> Option<String> {
        paths::join(self.folder, written)
            .filter(|path| path != self.folder && matches_any(path, self.files.iter().copied()))
    }

    fn source_file(&self, written: &str) -> Option<String> {
        (written.contains(['.', '/'])).then(|| self.path(written).or_else(|| self.named(written)))?
    }

    /// The shallowest folder or file of this name, when there is only one at that depth.
    fn named(&self, name: &str) -> Option<String> {
        let tail = format!("/{}", name.trim_matches('/'));
        let module = tail.replace('.', "/");
        let is_named = |path: &&str| {
            let stem = path.rsplit_once('.').map_or(*path, |(stem, _)| stem);
            path.ends_with(&tail) || format!("/{stem}").ends_with(&module)
        };
        let parts = self.files.iter().flat_map(|&file| std::iter::once(file).chain(paths::ancestors(file)));
        let found: BTreeSet<(usize, &str)> =
            parts.filter(is_named).map(|path| (path.matches('/').count(), path)).collect();
        let (depth, first) = *found.first()?;
        (found.iter().filter(|(other, _)| *other == depth).count() == 1).then(|| first.to_owned())
    }
}
