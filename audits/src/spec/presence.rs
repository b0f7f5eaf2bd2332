//! Whether the names and messages that specs quote are anywhere in what the project ships.

use aho_corasick::AhoCorasick;
use auditscan_engine::{Purpose, paths};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::layout::{Excludes, extension};
use super::study::Study;
use super::terms::{Term, wording};

/// Files that are no code but can hold a message or a name: templates, translations, settings, scripts.
const RESOURCES: &str = "json yaml yml toml ini html txt tmpl tpl j2 jinja hbs ejs po ftl xml proto graphql nix";

pub(super) struct Presence {
    names: FxHashSet<String>,
    phrases: FxHashSet<[Term; 3]>,
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The positions of the names that stand in the text as whole words.
pub(super) fn whole_words<'t>(finder: &'t AhoCorasick, text: &'t str) -> impl Iterator<Item = usize> + 't {
    let is_whole = |found: &aho_corasick::Match| {
        !text[..found.start()].ends_with(is_name_character) && !text[found.end()..].starts_with(is_name_character)
    };
    finder.find_overlapping_iter(text).filter(is_whole).map(|found| found.pattern().as_usize())
}

/// Whether a file is part of the product, as opposed to its tests, docs and specs.
pub(super) fn is_shipped(study: &Study, excludes: &Excludes, path: &str) -> bool {
    let is_template = extension(path) == "md"
        && paths::parent(path).split('/').any(|folder| folder.contains("template") || folder.contains("prompt"));
    let is_resource = RESOURCES.split(' ').any(|known| known == extension(path)) && !path.contains("lock")
        || is_template
        || paths::file_name(path).ends_with("file");
    let is_source = study
        .project
        .file_at(path)
        .map_or(auditscan_grammars::Language::of_path(path).is_some(), |file| file.is_production());
    (is_source || is_resource)
        && !excludes.cover(path)
        && Purpose::of(path, &study.project.config) == Purpose::Production
}

impl Presence {
    pub(super) fn of(study: &Study, excludes: &Excludes, names: &[&str]) -> Self {
        let marked = study.promises.iter().flat_map(|promise| &promise.clauses).flat_map(|clause| &clause.marked);
        let wanted: FxHashSet<[Term; 3]> = marked.flat_map(|marked| marked.wording.array_windows().copied()).collect();
        let finder = AhoCorasick::new(names).ok();
        let search = |path: &str| {
            let mut text = study.project.text(path)?;
            let notes = study.read.binary_search_by_key(&path, |(file, _)| &file.path).ok().map(|at| study.read[at].1);
            for test in notes.into_iter().flat_map(|notes| notes.test_spans.iter().rev()) {
                text.replace_range(text.get(test.range()).map_or(0..0, |_| test.range()), "");
            }
            let names: FxHashSet<usize> = finder.iter().flat_map(|finder| whole_words(finder, &text)).collect();
            let words = wording(&text.replace("\\n", " "));
            Some((names, words.array_windows().filter(|phrase| wanted.contains(*phrase)).copied().collect::<Vec<_>>()))
        };
        let shipped: Vec<&str> = study.project.paths().filter(|path| is_shipped(study, excludes, path)).collect();
        let found: Vec<_> = shipped.into_par_iter().filter_map(search).collect();
        Self {
            names: found.iter().flat_map(|(found, _)| found).map(|&position| names[position].to_owned()).collect(),
            phrases: found.into_iter().flat_map(|(_, phrases)| phrases).collect(),
        }
    }

    pub(super) fn has_name(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// The share of a message's runs of three words that are found. Values put into it break some runs.
    pub(super) fn share(&self, message: &[Term]) -> f64 {
        let found = message.array_windows().filter(|phrase| self.phrases.contains(*phrase)).count();
        found as f64 / message.len().saturating_sub(2).max(1) as f64
    }
}
