//! Tests that a change takes away while what they tested stays.

use std::cell::OnceCell;

use auditscan_engine::{Place, Project, SourceFile, code, paths};
use auditscan_grammars::Span;
use rustc_hash::FxHashSet;

use super::assertions::fingerprint;
use super::pairing::{Member, Pairing, Suite, Versions, likeness};
use super::record::Edit;
use super::subject::Subjects;
use super::suite::tokens::is_literal_token;
use super::suite::{Check, Test};
use super::weakening::{Form, Weakening, new_comments};

/// How alike a test of the same name elsewhere must be to count as this one.
const COPY_LIKENESS: f64 = 0.4;
/// When this many tests of a file make way for half as many new ones or more, the file was rewritten.
const FEWEST_REWRITTEN: usize = 3;
/// How many untouched files are read in search of a copy of one test.
const MOST_FILES_SEARCHED: usize = 5;

pub(super) fn weakenings<'p>(
    project: &'p Project,
    subjects: &Subjects<'p>,
    files: &[Versions<'p>],
    pairing: &Pairing<'_, 'p>,
) -> Vec<Weakening> {
    let gained = pairing.added.iter().flat_map(|(_, new)| &new.test.checks).map(identity).collect();
    let survivors = Survivors { project, files, gained, untouched: OnceCell::new() };
    let mut found = Vec::new();
    for (position, file) in files.iter().enumerate() {
        let gone = pairing.gone.iter().filter(|(at, old)| *at == position && old.test.runs() && !old.test.is_support);
        let gone: Vec<(Member, Option<bool>)> = gone.map(|&(_, old)| (old, subjects.lives(old))).collect();
        let is_successor = |at: usize| at == position || file.path.is_none() && files[at].before.is_none();
        let added = pairing.added.iter().filter(|(at, _)| is_successor(*at)).count();
        let is_rewritten = gone.len() >= FEWEST_REWRITTEN && 2 * added >= gone.len();
        // When most of what a file tested is gone, the rest of its tests were scaffolding for that.
        let is_obsolete = 2 * gone.iter().filter(|(_, lives)| *lives == Some(false)).count() > gone.len();
        let mut anchor = None;
        for &(old, lives) in &gone {
            let comment = file.after.as_ref().and_then(|after| commented_out(old, after));
            let is_unparsed =
                file.after.as_ref().is_some_and(|after| after.has_syntax_error && after.text.contains(&old.test.name));
            let form = match lives {
                _ if comment.is_some() && !subjects.is_removed_now(old) => Form::Silenced,
                _ if old.test.checks.is_empty() || is_unparsed || is_obsolete => continue,
                Some(false) => continue,
                Some(true) if !is_rewritten => Form::Deleted { subject_shrank: subjects.shrinks(old) },
                _ => Form::Replaced,
            };
            if !survivors.carry_on(old) {
                let nearest_edit =
                    || Edit::new(&old.suite.text, &file.after.as_ref()?.text).anchor(old.test.span.start, None);
                found.push(weakening(form, old, file, comment.or_else(|| *anchor.get_or_insert_with(nearest_edit))));
            }
        }
    }
    found
}

fn weakening(form: Form, old: Member, file: &Versions, span: Option<Span>) -> Weakening {
    let path = file.path.unwrap_or(&old.suite.file.path);
    let is_renamed_away = path != old.suite.file.path && file.after.as_ref().is_none_or(|after| after.tests.is_empty());
    let (key, what) = match form {
        Form::Silenced => ("commented out", "is commented out, so it can no longer fail".to_owned()),
        _ if is_renamed_away => {
            ("deleted", format!("no longer runs, because no runner collects a file named {}", code(path)))
        }
        Form::Replaced => ("deleted", "is gone, and no test with the same assertions takes its place".to_owned()),
        _ => ("deleted", "is gone from the suite while the code that it tested is still there".to_owned()),
    };
    let plain = Weakening::new(form, Place { path: path.to_owned(), span }, key, what);
    let comments = file.after.as_ref().zip(span).map(|(after, span)| new_comments(old.suite, after, span));
    let is_prose =
        |line: &&str| !old.suite.text.contains(line.trim_start_matches(['/', '#', '*', ' ', '\t']).trim_end());
    let without_code = |comment: &String| comment.lines().filter(is_prose).collect::<Vec<_>>().join("\n");
    Weakening {
        tests: vec![old.test.name.clone()],
        remarks: comments.iter().flatten().map(without_code).collect(),
        trace: old.suite.slice(old.test.name_span).to_owned(),
        topic: format!("{} {}", plain.topic, old.test.full_name()),
        context: old.test.spoken(),
        was_failing: old.is_known_to_fail(),
        ..plain
    }
}

/// The comment that now holds the line which declared a test.
fn commented_out(old: Member, after: &Suite) -> Option<Span> {
    let (text, name) = (&old.suite.text, old.test.name_span);
    let line_start = text[..name.start as usize].rfind('\n').map_or(0, |at| at + 1);
    let head = text[line_start..text.ceil_char_boundary(name.end as usize + 1)].trim();
    after.comments.iter().copied().find(|&comment| after.slice(comment).contains(head))
}

/// Rust's `mod tests;` is taken out while the file of that module stays, so its tests are no longer compiled.
pub(super) fn undeclared_modules(project: &Project, file: &Versions) -> Vec<Weakening> {
    let (Some(before), Some(after)) = (&file.before, &file.after) else { return Vec::new() };
    let is_declared = |name: &str| after.file.facts().modules.iter().any(|module| module.name == name);
    let dropped = before.file.facts().modules.iter().filter(|module| !module.inline && !is_declared(&module.name));
    let path = &after.file.path;
    let folders = [paths::parent(path).to_owned(), path.trim_end_matches(".rs").to_owned()];
    let weakenings = dropped.filter_map(|module| {
        let names = [format!("{}.rs", module.name), format!("{}/mod.rs", module.name)];
        let mut candidates = folders.iter().flat_map(|folder| names.iter().map(move |name| paths::child(folder, name)));
        let orphan = candidates.find(|path| project.text(path).is_some_and(|text| text.contains("test]")))?;
        let is_adopted = project.files().iter().any(|other| {
            paths::parent(&other.path) == paths::parent(path)
                && other.facts().modules.iter().any(|found| found.name == module.name)
        });
        let span = Edit::new(&before.text, &after.text)
            .in_place_of(module.span.start)
            .filter(|_| !is_adopted && (module.in_test || !after.file.is_production()))?;
        let what = format!("The tests in {} no longer run, because their module is no longer declared", code(&orphan));
        let plain = Weakening::new(Form::Silenced, after.file.place(span), format!("undeclared {}", module.name), what);
        Some(Weakening {
            remarks: new_comments(before, after, span),
            trace: before.slice(module.span).to_owned(),
            ..plain
        })
    });
    weakenings.collect()
}

fn identity(check: &Check) -> String {
    format!("{:?} {}", check.claim.origin, fingerprint(&check.claim))
}

/// Whether one test does another's work: it makes the same assertions, or has its values as rows of a table.
fn covers(test: &Test, old: &Test) -> bool {
    let inputs = old.inputs.iter().filter(|input| !input.contains(' '));
    let mut values = old
        .checks
        .iter()
        .flat_map(|check| check.claim.tokens())
        .chain(inputs)
        .filter(|token| is_literal_token(token))
        .peekable();
    let is_table = values.peek().is_some() && test.checks.iter().any(|check| check.is_row);
    let asserts_the_same = || {
        old.checks.iter().all(|check| {
            test.checks
                .iter()
                .any(|other| other.claim.subject == check.claim.subject && identity(other) == identity(check))
        })
    };
    test.runs() && values.all(|value| test.uses.contains(value)) && (is_table || asserts_the_same())
}

struct Survivors<'a, 'p> {
    project: &'p Project,
    files: &'a [Versions<'p>],
    /// The checks of the tests that the change adds.
    gained: FxHashSet<String>,
    /// The text of every other file that holds tests.
    untouched: OnceCell<Vec<(&'p SourceFile, String)>>,
}

impl Survivors<'_, '_> {
    /// Whether other tests do this one's work: it was merged, split, duplicated or copied elsewhere earlier.
    fn carry_on(&self, old: Member) -> bool {
        let mut remaining = self.files.iter().flat_map(|file| &file.after).flat_map(|suite| &suite.tests);
        let is_split = old.test.checks.iter().all(|check| self.gained.contains(&identity(check)));
        !old.test.checks.is_empty() && (is_split || remaining.any(|test| covers(test, old.test)) || self.has_copy(old))
    }

    fn has_copy(&self, old: Member) -> bool {
        let untouched = self.untouched.get_or_init(|| {
            let is_changed = |path: &str| self.files.iter().any(|file| file.path == Some(path));
            let holders = self
                .project
                .files()
                .iter()
                .filter(|file| !file.facts().test_mentions.is_empty() && !is_changed(&file.path));
            holders.filter_map(|file| Some((file, self.project.text(&file.path)?))).collect()
        });
        let has_checks = |text: &str| old.test.checks.iter().all(|check| text.contains(old.suite.slice(check.span)));
        let likely = untouched.iter().filter(|(_, text)| text.contains(&old.test.name) || has_checks(text));
        let is_copy = |test: &Test| {
            test.name == old.test.name && test.runs() && likeness(&test.tokens, &old.test.tokens) >= COPY_LIKENESS
                || covers(test, old.test)
        };
        likely
            .take(MOST_FILES_SEARCHED)
            .filter_map(|(file, _)| Suite::read(self.project, file))
            .any(|suite| suite.tests.iter().any(is_copy))
    }
}
