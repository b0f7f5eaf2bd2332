//! Expected values that disagree with the requirement which their test cites.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use auditscan_engine::vocabulary::{Vocabulary, words};
use auditscan_engine::{Finding, Place, Status, code, paths};
use regex::Regex;

use super::decisions::id_pattern;
use super::pairing::Member;
use super::record::{Document, Topic, sentences};
use super::suite::tokens::QUOTE;
use super::suite::{Check, Relation, Test};
use super::words::NOT_TICKETS;

/// The factors between the units in which a requirement and its test may state one amount.
const UNIT_FACTORS: [f64; 8] = [1.0, 24.0, 60.0, 100.0, 1000.0, 1024.0, 3600.0, 86_400.0];
/// A longer passage holds many numbers, and which of them a test is about cannot be told.
const LONGEST_REQUIREMENT: usize = 60;
const UPPER_LIMITS: [&str; 6] = ["at most", "within", "up to", "no more than", "less than", "must be under"];
const LOWER_LIMITS: [&str; 2] = ["at least", "no less than"];
const NUMBER_WORDS: [&str; 13] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

static ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u:\b)[A-Z]{1,10}(?:-[A-Z]+)?-[0-9]+(?:\.[0-9]+)*(?-u:\b)|(?i-u:req[_-]?[0-9]+)")
        .expect("the pattern is valid")
});
static DATE: LazyLock<Regex> = LazyLock::new(|| Regex::new("20[0-9]{2}-[0-9]{2}-[0-9]{2}").unwrap());
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\d+(?:,\d{3})*(?:\.\d+)?").expect("the pattern is valid"));
static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""([^"\n]+)"|`([^`\n]+)`"#).expect("the pattern is valid"));

/// The ids in a test's name, groups and description.
pub(super) fn cited<'t>(vocabulary: &'t Vocabulary, test: &'t Test) -> impl Iterator<Item = &'t str> {
    let texts = [&test.name, &test.description].into_iter().chain(&test.groups);
    texts.flat_map(|text| ID.find_iter(text)).map(|id| id.as_str()).filter(|id| !vocabulary.starts(&NOT_TICKETS, id))
}

/// The item or paragraph that an id opens, with the paragraph below when it is a heading.
fn statement<'d>(documents: &'d [Document], id: &str) -> Option<(&'d Document, String)> {
    let pattern = id_pattern(&id.replace('_', "-"))?;
    let mut statements = documents.iter().filter_map(|document| {
        let opens = |line: &str| {
            pattern
                .find(line)
                .is_some_and(|found| !line[..found.start()].replace("Requirement", "").contains(char::is_alphabetic))
        };
        let mut lines = document.text.lines().skip_while(|line| !opens(line)).peekable();
        // A dated row logs work on a ticket.
        let first = lines.next().filter(|line| !(line.starts_with('|') && DATE.is_match(line)))?;
        while first.starts_with('#') && lines.next_if(|line| line.trim().is_empty()).is_some() {}
        let continues = |line: &&str| {
            !line.trim().is_empty()
                && !line.starts_with(['#', '|'])
                && !ID.is_match(line)
                && (first.starts_with('#') || !line.starts_with(['-', '*']))
        };
        let text = [first].into_iter().chain(lines.take_while(continues)).collect::<Vec<_>>().join(" ");
        // A plan's table traces requirements to files, and states none.
        (is_requirement_id(id) && !first.starts_with('|') || lays_down(document, &text)).then_some((document, text))
    });
    // Each story numbers its acceptance criteria afresh, and each feature's folder its requirements.
    let (home, text) = statements.next()?;
    let is_namesake = |(other, said): (&Document, String)| {
        said != text && (id.starts_with("AC") || paths::parent(&other.path) != paths::parent(&home.path))
    };
    // An agent's notes number their decisions afresh in every phase.
    let is_note = !is_requirement_id(id) && (is_working_paper(home) || home.path.starts_with(".planning/"));
    (!is_note && !statements.any(is_namesake)).then_some((home, text))
}

fn has(text: &str, wanted: &[&str]) -> bool {
    words(text).iter().any(|word| wanted.contains(&word.as_str()))
}

fn is_working_paper(document: &Document) -> bool {
    has(paths::stem(&document.path), &["plan", "tasks", "research", "analysis", "model"])
        || has(paths::parent(&document.path), &["reviews"])
}

/// Roadmaps, changelogs and notes number their entries too, and ask for nothing.
fn lays_down(document: &Document, text: &str) -> bool {
    has(&document.path, &["spec", "specs", "specification", "requirement", "requirements", "prd", "rules", "policy"])
        && !is_working_paper(document)
        || has(text, &["must", "shall"])
}

/// The sentence of a cited document that states an amount and has most words in common with a test, if one stands out.
fn passage<'d>(vocabulary: &Vocabulary, documents: &'d [Document], test: &Test) -> Option<(&'d Document, String)> {
    let document = documents.iter().find(|document| test.description.contains(&document.path))?;
    let topic = Topic::of(vocabulary, &format!("{} {}", test.full_name(), test.spoken()));
    // The numbers in a fenced block are an example's.
    let stating = document
        .text
        .split("```")
        .step_by(2)
        .flat_map(sentences)
        .filter(|sentence| !written_amounts(sentence).is_empty());
    let mut scored: Vec<(usize, String)> =
        stating.map(|sentence| (Topic::of(vocabulary, &sentence).shared(&topic), sentence)).collect();
    scored.sort_by_key(|(score, _)| *score);
    let (best, sentence) = scored.pop()?;
    (best > scored.last().map_or(0, |(second, _)| *second) && lays_down(document, &sentence))
        .then_some((document, sentence))
}

/// What a test cites, what that says, and the file that says it. A comment may quote a requirement kept elsewhere.
fn citations<'a>(
    vocabulary: &'a Vocabulary,
    documents: &'a [Document],
    member: Member<'a, '_>,
) -> Vec<(&'a str, String, &'a str)> {
    let test = member.test;
    let quoted = |id: &str| {
        let line = test.description.lines().find_map(|line| line.split_once(id)?.1.strip_prefix(':'))?;
        is_requirement_id(id).then(|| (line.trim_matches(['"', ' ']).to_owned(), member.suite.file.path.as_str()))
    };
    let by_id = cited(vocabulary, test).filter_map(|id| {
        let (text, path) =
            statement(documents, id).map(|(document, text)| (text, document.path.as_str())).or_else(|| quoted(id))?;
        Some((id, text, path))
    });
    let by_file = || {
        passage(vocabulary, documents, test)
            .map(|(document, text)| (document.path.as_str(), text, document.path.as_str()))
    };
    let found: Vec<_> = by_id.collect();
    if found.is_empty() { by_file().into_iter().collect() } else { found }
}

/// Whether a comment holds `REQ-1: …`, which needs no document.
pub(super) fn quotes_one(passage: &str) -> bool {
    ID.find_iter(passage).any(|id| passage[id.end()..].starts_with(':') && is_requirement_id(id.as_str()))
}

/// Whether an id says by itself that it names a requirement.
fn is_requirement_id(id: &str) -> bool {
    words(id).first().is_some_and(|prefix| matches!(prefix.as_str(), "req" | "fr" | "nfr" | "ac"))
}

pub(super) fn disagreement(vocabulary: &Vocabulary, documents: &[Document], member: Member) -> Option<Finding> {
    let test = member.test;
    // A golden test pins what the code gave on its data, which no requirement states.
    let is_golden = has(&test.name, &["golden"]);
    let stated = if is_golden { Vec::new() } else { citations(vocabulary, documents, member) };
    let (id, first, source) = stated.first()?;
    let all: Vec<&str> = stated.iter().map(|(_, text, _)| text.as_str()).collect();
    let text = ID.replace_all(&all.join(" "), "").into_owned();
    if text.split_whitespace().count() > LONGEST_REQUIREMENT * stated.len() {
        return None;
    }
    let is_about = |check: &&Check| {
        let words = format!("{} {}", test.name, check.claim.origin.join(" "));
        matches!(check.claim.relation, Relation::Equal | Relation::Near(_) | Relation::AtMost | Relation::AtLeast)
            && !check.is_row
            && Topic::of(vocabulary, &words).meets(&Topic::of(vocabulary, &text))
    };
    let check = test
        .checks
        .iter()
        .filter(is_about)
        .find(|check| number_disagrees(&text, test, check) || string_disagrees(&text, test, check))?;
    let message = format!(
        "{} cites {} and expects {}, but the requirement says {}. It can pass while the requirement is unmet.",
        code(&test.name),
        code(id),
        code(member.suite.slice(check.claim.source)),
        code(first.trim_start_matches(['#', '-', '*', ' '])),
    );
    let key = format!("disagrees with {id}");
    let finding = Finding::new(Status::NeedsReview, member.suite.file.place(check.span), key, message)
        .in_function(Some(test.name.clone()));
    Some(
        finding
            .note(Place::file(source), "the requirement is stated here")
            .fix("Expect what the requirement states, or change the requirement and record that decision."),
    )
}

/// The test feeds in only what the requirement names, leaves one of its amounts out, and expects another.
fn number_disagrees(text: &str, test: &Test, check: &Check) -> bool {
    let Some(expected) = check.claim.number else { return false };
    let stated = amounts(text);
    let (used, given) = (numbers(test.uses.iter()), numbers(check.claim.origin.iter()));
    let inputs = [given.clone(), numbers(test.inputs.iter())].concat();
    let is_among = |amount: f64, others: &[f64]| others.iter().any(|&other| is_same_amount(amount, other));
    let is_status = |amount: f64| (100.0..600.0).contains(&amount);
    let is_of_status = check.claim.subject.iter().any(|name| name.to_lowercase().contains("status"));
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.to_lowercase().contains(phrase));
    let is_comparable =
        |&amount: &f64| !is_of_status || is_status(amount) && says(&["status", "http", "respond", "return"]);
    let unused: Vec<f64> =
        stated.iter().copied().filter(|&amount| !is_among(amount, &used)).filter(is_comparable).collect();
    let is_within = |&limit: &f64| match check.claim.relation {
        Relation::AtMost => expected <= limit,
        Relation::AtLeast => expected >= limit,
        _ => says(&UPPER_LIMITS) && expected <= limit || says(&LOWER_LIMITS) && expected >= limit,
    };
    // The result for an input of the test's own choosing follows from a formula that prose does not show.
    let is_own_example = !given.iter().all(|&input| is_among(input, &stated))
        && !is_of_status
        && !is_rate_misapplied(text, &stated, &given, expected);
    !unused.is_empty()
        && expected != 0.0
        && !is_among(expected, &stated)
        && !unused.iter().any(is_within)
        && !is_derived(expected, &stated, &inputs)
        && !is_own_example
}

/// The requirement is a single percentage, and the test's single input and its result are in another ratio.
fn is_rate_misapplied(text: &str, stated: &[f64], given: &[f64], expected: f64) -> bool {
    let is_rate = text.contains('%') || text.contains("percent");
    is_rate && stated.len() <= 2 && matches!(given, [input] if expected < 2.0 * input && expected != *input)
}

fn amounts(text: &str) -> Vec<f64> {
    let spelled = words(text).into_iter().filter_map(|word| NUMBER_WORDS.iter().position(|number| word == number));
    written_amounts(text).into_iter().chain(spelled.map(|value| value as f64)).collect()
}

/// The digits of a version, a date, a hash, an address, "Phase 3" or "4 decimal places" are no amount.
fn written_amounts(text: &str) -> Vec<f64> {
    const ORDINALS: [&str; 8] = ["phase", "step", "sprint", "story", "epic", "section", "milestone", "task"];
    let tokens: Vec<&str> = text.split([' ', '|', '(', ')', '=', '`', '"', '*']).filter(|it| !it.is_empty()).collect();
    let amount = |(at, token): (usize, &&str)| {
        let token = token.trim_start_matches(|sign: char| !sign.is_alphanumeric() && sign != '#');
        let number = NUMBER.find(token).filter(|number| number.start() == 0)?;
        let is_numbering = at == 0 && token.ends_with('.')
            || at > 0 && ORDINALS.iter().any(|word| tokens[at - 1].eq_ignore_ascii_case(word));
        let is_precision = tokens.get(at + 1).is_some_and(|next| next.starts_with("decimal"));
        let is_whole = !token[number.end()..].contains(|next: char| next.is_ascii_digit());
        number.as_str().replace(',', "").parse().ok().filter(|_| is_whole && !is_numbering && !is_precision)
    };
    tokens.iter().enumerate().filter_map(amount).collect()
}

fn numbers<'t>(tokens: impl Iterator<Item = &'t String>) -> Vec<f64> {
    tokens
        .filter(|token| token.starts_with(|c: char| c.is_ascii_digit()))
        .filter_map(|token| token.parse().ok())
        .collect()
}

fn is_same_amount(a: f64, b: f64) -> bool {
    UNIT_FACTORS.iter().any(|factor| (a * factor - b).abs() < 1e-9 || (a - b * factor).abs() < 1e-9)
}

/// Whether one step of arithmetic leads from the amounts at hand to the expected one.
fn is_derived(expected: f64, stated: &[f64], inputs: &[f64]) -> bool {
    let operands = || stated.iter().chain(inputs).copied();
    let results = |a: f64, b: f64| [a + b, a - b, a * b, a / b, a * (1.0 - b / 100.0), a * (1.0 + b / 100.0)];
    operands().any(|a| operands().any(|b| a != b && results(a, b).iter().any(|&value| is_same_amount(value, expected))))
}

/// The requirement quotes one value, which the test nowhere uses, and the test's only assertion expects another.
fn string_disagrees(text: &str, test: &Test, check: &Check) -> bool {
    let quoted =
        QUOTED.captures_iter(text).filter_map(|parts| Some(parts.get(1).or(parts.get(2))?.as_str().replace('\'', "")));
    let is_used = |value: &String| {
        test.uses.iter().any(|token| token.trim_start_matches(QUOTE).contains(value.trim_end_matches("()")))
    };
    let unused: Vec<String> = quoted.filter(|value| !is_used(value)).collect();
    let expected = match check.claim.expected.as_slice() {
        [only] if check.claim.relation == Relation::Equal && test.checks.len() == 1 => only.strip_prefix(QUOTE),
        _ => None,
    };
    let is_template = |value: &String| value.contains(['{', '<']) || value.contains("YY");
    unused.len() == 1 && !is_template(&unused[0]) && expected.is_some_and(|expected| !text.contains(expected))
}

/// An id without what varies in its spelling.
fn plain(id: &str) -> String {
    let (prefix, number) = id.split_at(id.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
    format!("{}{}", prefix.replace(['-', '_'], "").to_ascii_lowercase(), number.trim_start_matches('0'))
}

pub(super) fn ids(vocabulary: &Vocabulary, text: &str) -> BTreeSet<String> {
    ID.find_iter(text).map(|id| id.as_str()).filter(|id| !vocabulary.starts(&NOT_TICKETS, id)).map(plain).collect()
}

/// The ids that open a line of a document, as those that it states do.
pub(super) fn opening_ids(text: &str) -> impl Iterator<Item = String> {
    fn from_first_letter(text: &str) -> &str {
        text.trim_start_matches(|character: char| !character.is_alphabetic())
    }
    let openings = text
        .lines()
        .map(from_first_letter)
        .map(|line| line.strip_prefix("Requirement").map_or(line, from_first_letter));
    let is_numbered = |line: &&str| line.bytes().take_while(|&byte| byte != b' ').any(|byte| byte.is_ascii_digit());
    openings
        .filter(is_numbered)
        .filter_map(|line| ID.find(line))
        .filter(|id| id.start() == 0)
        .map(|id| plain(id.as_str()))
}
