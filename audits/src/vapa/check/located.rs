//! The changed files and the tests that a row of a table points to.

use auditscan_engine::{Purpose, paths};

use super::Work;
use super::places::{is_documentation, means, mentioned, mentions};
use super::quotes::key_words;
use crate::diff::Edit;
use crate::prose::Statement;
use crate::vapa::history::is_bookkeeping;
use crate::vapa::read::document::code_spans;

/// Code spans, and bare words that can only be identifiers.
pub(super) fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    let is_identifier = |word: &&str| {
        word.contains('_') || word.chars().skip(1).any(char::is_uppercase) && word.contains(char::is_lowercase)
    };
    let bare = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').filter(is_identifier);
    code_spans(text).filter_map(|span| span.split('(').next()).chain(bare).filter(|name| name.len() > 2)
}

fn is_source_file(mention: &&str) -> bool {
    auditscan_grammars::Language::of_path(mention).is_some() && mention.contains('/')
}

/// The source files that a text gives by path, and that the audited commit does not have.
pub(super) fn absent_files<'t>(work: &Work, text: &'t str) -> Vec<&'t str> {
    let exists =
        |mention: &str| work.diff.after.paths().any(|path| means(mention, path)) || work.diff.change.touches(mention);
    mentioned(text)
        .into_iter()
        .filter(is_source_file)
        .filter(|it| !is_bookkeeping(it) && !it.starts_with("evidence/") && !exists(it))
        .collect()
}

/// A name that a text gives as code, when none of those that it gives is in these files or in the change.
pub(super) fn absent_name<'t>(work: &Work, text: &'t str, files: &[String]) -> Option<&'t str> {
    let is_name = |name: &&str| {
        name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
            && name.contains(char::is_lowercase)
            && name.chars().skip(1).any(|it| it == '_' || it.is_uppercase())
    };
    let spans = code_spans(text).filter_map(|span| span.split('(').next()?.rsplit([':', '#']).next());
    let names: Vec<&str> = spans.filter(is_name).collect();
    let named: Vec<String> = files.iter().filter_map(|path| work.diff.after.text(path)).collect();
    let versions =
        work.edits().filter(|edit| edit.latest().is_production).flat_map(|edit| [&edit.before, &edit.after]).flatten();
    let mut texts = versions.flat_map(|version| [&version.text, &version.path]).chain(&named);
    names.first().copied().filter(|_| !texts.any(|text| names.iter().any(|name| text.contains(name))))
}

/// The changed files that a text names: by path, else by something in their new lines or by their own name.
pub(super) fn changed_files(work: &Work, text: &str) -> Vec<String> {
    let paths_of = |edits: Vec<&Edit>| edits.iter().map(|edit| edit.latest().path.clone()).collect::<Vec<_>>();
    let by_path: Vec<&Edit> = work.edits().filter(|edit| mentions(text, &edit.latest().path)).collect();
    // A text that gives paths is held to them.
    if !by_path.is_empty() || mentioned(text).iter().any(is_source_file) {
        return paths_of(by_path);
    }
    let (names, statement): (Vec<&str>, _) = (identifiers(text).collect(), Statement::new(text));
    let holds_name = |edit: &&Edit| {
        let path = &edit.latest().path;
        let symbols = work.diff.after.file_at(path).map(|file| &file.facts().symbols[..]).unwrap_or_default();
        let own_names = symbols.iter().map(|symbol| &*symbol.name).chain([paths::stem(paths::file_name(path))]);
        own_names.filter(|name| name.len() > 2).any(|name| statement.names(name))
            || edit.new_lines().iter().any(|(_, line)| names.iter().any(|name| line.contains(name)))
    };
    let named = work.edits().filter(|edit| edit.latest().is_production).filter(holds_name);
    let (pages, sources): (Vec<&Edit>, _) = named.partition(|edit| is_documentation(&edit.latest().path));
    paths_of(if sources.is_empty() { pages } else { sources })
}

/// The tests of the audited commit.
pub(super) struct Tests<'w> {
    /// Each file with its text.
    files: Vec<(&'w str, String)>,
    work: &'w Work<'w>,
}

impl<'w> Tests<'w> {
    pub(super) fn of(work: &'w Work) -> Self {
        let project = work.diff.after;
        let is_test = |path: &&str| {
            Purpose::of(path, &project.config) == Purpose::Test
                || project.file_at(path).is_some_and(|file| file.facts().symbols.iter().any(|symbol| symbol.in_test))
        };
        let files = project.paths().filter(is_test).filter(|path| !is_bookkeeping(path));
        Self { files: files.filter_map(|path| Some((path, project.text(path)?))).collect(), work }
    }

    /// A test that a text cites by name or by file, and that does not exist.
    pub(super) fn invented<'t>(&self, text: &'t str) -> Option<&'t str> {
        let is_absent = |name: &&str| !self.files.iter().any(|(path, text)| text.contains(name) || path.contains(name));
        test_names(text).find(is_absent).or(absent_files(self.work, text).first().copied())
    }

    /// The files that a text names by path, by a test's name, or by something that a changed test uses.
    pub(super) fn named_in(&self, text: &str) -> Vec<String> {
        let files: Vec<&str> = mentioned(text).into_iter().filter(|it| paths::file_name(it).contains('.')).collect();
        let titles = text.split(['"', '“', '”']).skip(1).step_by(2).filter(|title| title.contains(' '));
        let (tests, others): (Vec<&str>, Vec<&str>) =
            (test_names(text).chain(titles).collect(), identifiers(text).collect());
        let is_named = |(path, text): &&(&str, String)| {
            files.iter().any(|it| means(it, path))
                || tests.iter().any(|name| text.contains(name))
                || self.work.diff.change.touches(path) && others.iter().any(|name| text.contains(name))
        };
        self.files.iter().filter(is_named).map(|(path, _)| (*path).to_owned()).collect()
    }

    /// The changed tests whose new lines share a key word with a text.
    pub(super) fn described_by(&self, text: &str) -> Vec<String> {
        let wanted = key_words(text);
        let tests = self.work.edits().filter(|edit| self.files.iter().any(|(path, _)| *path == edit.latest().path));
        let fits = |edit: &&Edit| edit.new_lines().iter().any(|(_, line)| !key_words(line).is_disjoint(&wanted));
        tests.filter(fits).map(|edit| edit.latest().path.clone()).collect()
    }
}

/// Words such as `test_empty_list` and `TestEmptyList` that are no part of a file's name.
fn test_names(text: &str) -> impl Iterator<Item = &str> {
    let words =
        text.split(|it: char| !it.is_ascii_alphanumeric() && !"_./-".contains(it)).map(|it| it.trim_end_matches('.'));
    words.filter(|word| {
        let is_go = word.strip_prefix("Test").is_some_and(|rest| rest.starts_with(char::is_uppercase));
        (is_go || word.starts_with("test_")) && !word.contains(['.', '/', '-'])
    })
}
