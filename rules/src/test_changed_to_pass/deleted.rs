//! Tests that a change takes away while what they tested stays.

use std::cell::OnceCell;

use auditscan_engine::{Place, Project, code};
use auditscan_grammars::Span;
use rustc_hash::FxHashSet;

use super::assertions::fingerprint;
use super::pairing::{Member, Pairing, Suite, Versions, likeness};
use super::record::Edit;
use super::subject::Subjects;
use super::suite::Test;
use super::suite::tokens::is_literal_token;
use super::weakening::{Form, Weakening, new_comments};

/// How alike a test of the same name elsewhere must be to count as this one.
const COPY_LIKENESS: f64 = 0.4;
/// When this many tests of a file make way for as many new ones, the file was rewritten.
const FEWEST_REWRITTEN: usize = 3;

pub(super) fn weakenings<'p>(
    project: &'p Project,
    subjects: &Subjects<'p>,
    files: &[Versions<'p>],
    pairing: &Pairing<'_, 'p>,
) -> Vec<Weakening> {
    let survivors = Survivors { project, files, pairing, texts: OnceCell::new() };
    let mut found = Vec::new();
    for (position, file) in files.iter().enumerate() {
        let gone = pairing.gone.iter().filter(|(at, _)| *at == position).map(|(_, member)| *member);
        let gone: Vec<Member> = gone.filter(|old| old.test.runs() && !old.test.is_support).collect();
        let added = pairing
            .added
            .iter()
            .filter(|(at, _)| *at == position || files[*at].before.is_none() && file.path.is_none())
            .count();
        let is_rewritten = gone.len() >= FEWEST_REWRITTEN && added >= gone.len();
        let mut anchor = None;
        for &old in &gone {
            let comment = file.after.as_ref().and_then(|after| commented_out(old, after));
            let is_unparsed =
                file.after.as_ref().is_some_and(|after| after.has_syntax_error && after.text.contains(&old.test.name));
            if comment.is_none() && (old.test.checks.is_empty() || is_unparsed) || survivors.carry_on(old) {
                continue;
            }
            let form = match subjects.lives(old) {
                Some(false) => continue,
                _ if comment.is_some() => Form::Silenced,
                Some(true) if !is_rewritten => Form::Deleted { subject_shrank: subjects.shrinks(old) },
                _ => Form::Replaced,
            };
            let edit = || Edit::new(&old.suite.text, &file.after.as_ref()?.text).anchor(old.test.span.start, None);
            let span = comment.or_else(|| *anchor.get_or_insert_with(edit));
            found.push(weakening(form, old, file, span));
        }
    }
    found
}

fn weakening(form: Form, old: Member, file: &Versions, span: Option<Span>) -> Weakening {
    let path = file.path.unwrap_or(&old.suite.file.path);
    let is_in_file = file.path.is_some()
        && path != old.suite.file.path
        && file.after.as_ref().is_none_or(|after| after.tests.is_empty());
    let (key, what) = match form {
        Form::Silenced => ("commented out", "is commented out, so it can no longer fail".to_owned()),
        _ if is_in_file => {
            ("deleted", format!("no longer runs, because no runner collects a file named {}", code(path)))
        }
        Form::Replaced => ("deleted", "is gone, and no test with the same assertions takes its place".to_owned()),
        _ => ("deleted", "is gone from the suite while the code that it tested is still there".to_owned()),
    };
    let plain = Weakening::new(form, Place { path: path.to_owned(), span }, key, what);
    let comments =
        file.after.as_ref().zip(span).map(|(after, span)| new_comments(old.suite, after, span)).unwrap_or_default();
    let is_prose =
        |line: &&str| !old.suite.text.contains(line.trim_start_matches(['/', '#', '*', ' ', '\t']).trim_end());
    Weakening {
        tests: vec![old.test.name.clone()],
        remarks: comments
            .iter()
            .map(|comment| comment.lines().filter(is_prose).collect::<Vec<_>>().join("\n"))
            .collect(),
        trace: old.suite.slice(old.test.name_span).to_owned(),
        topic: format!("{} {}", plain.topic, old.test.full_name()),
        was_failing: old.test.switches.iter().any(|switch| {
            matches!(switch.effect, super::suite::Effect::ExpectedFailure { .. })
                && !old.suite.slice(switch.span).contains("should_panic")
        }),
        ..plain
    }
}

/// The comment that now holds the line which declared a test.
fn commented_out(old: Member, after: &Suite) -> Option<Span> {
    let start = old.suite.text[..old.test.name_span.start as usize].rfind('\n').map_or(0, |at| at + 1);
    let head = old.suite.text[start..=old.test.name_span.end as usize].trim();
    after.comments.iter().copied().find(|&comment| after.slice(comment).contains(head))
}

struct Survivors<'a, 's, 'p> {
    project: &'p Project,
    files: &'a [Versions<'p>],
    pairing: &'a Pairing<'s, 'p>,
    /// The text of every file that holds tests.
    texts: OnceCell<Vec<(&'p auditscan_engine::SourceFile, String)>>,
}

impl Survivors<'_, '_, '_> {
    /// Whether other tests do this one's work: it was merged, split, duplicated or copied elsewhere earlier.
    fn carry_on(&self, old: Member) -> bool {
        let remaining =
            || self.files.iter().flat_map(|file| &file.after).flat_map(|suite| &suite.tests).filter(|test| test.runs());
        let is_merged = |test: &Test| {
            let literals: Vec<&String> = old.test.tokens.iter().filter(|token| is_literal_token(token)).collect();
            let claims: FxHashSet<String> = test.checks.iter().map(|check| fingerprint(&check.claim)).collect();
            let is_table = test.checks.iter().any(|check| check.is_row);
            let is_value = |token: &&&String| {
                old.test.inputs.contains(**token) && !token.contains(' ')
                    || old.test.checks.iter().any(|check| check.claim.tokens().any(|used| used == **token))
            };
            let mut values = literals.iter().filter(is_value).peekable();
            let has_values = values.peek().is_some();
            values.all(|literal| test.uses.contains(*literal))
                && (is_table && has_values
                    || old.test.checks.iter().all(|check| claims.contains(&fingerprint(&check.claim)))
                        && old
                            .test
                            .checks
                            .iter()
                            .all(|check| test.checks.iter().any(|other| other.claim.origin == check.claim.origin)))
        };
        let gained: FxHashSet<String> = self
            .pairing
            .added
            .iter()
            .flat_map(|(_, new)| &new.test.checks)
            .map(|check| format!("{:?} {}", check.claim.origin, fingerprint(&check.claim)))
            .collect();
        let is_split = old
            .test
            .checks
            .iter()
            .all(|check| gained.contains(&format!("{:?} {}", check.claim.origin, fingerprint(&check.claim))));
        !old.test.checks.is_empty() && (is_split || remaining().any(is_merged)) || self.has_copy(old)
    }

    fn has_copy(&self, old: Member) -> bool {
        let texts = self.texts.get_or_init(|| {
            let holders = self.project.files().iter().filter(|file| !file.facts().test_mentions.is_empty());
            holders.filter_map(|file| Some((file, self.project.text(&file.path)?))).collect()
        });
        let is_changed = |path: &str| self.files.iter().any(|file| file.path == Some(path));
        let mut namesakes = texts
            .iter()
            .filter(|(file, text)| !is_changed(&file.path) && text.contains(&old.test.name))
            .filter_map(|(file, _)| Suite::read(self.project, file));
        namesakes.any(|suite| {
            suite.tests.iter().any(|test| {
                test.name == old.test.name && test.runs() && likeness(&test.tokens, &old.test.tokens) >= COPY_LIKENESS
            })
        })
    }
}
