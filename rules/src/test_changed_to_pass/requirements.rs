//! Expected values that disagree with the requirement which their test cites.

use std::sync::LazyLock;

use auditscan_engine::vocabulary::Vocabulary;
use auditscan_engine::{Finding, Place, Status, code};
use regex::Regex;

use super::decisions::id_pattern;
use super::pairing::Member;
use super::record::{Document, Topic};
use super::suite::tokens::QUOTE;
use super::suite::{Check, Relation, Test};
use super::words::NOT_TICKETS;

/// The factors between the units in which a requirement and its test may state one amount.
const UNIT_FACTORS: [f64; 8] = [1.0, 24.0, 60.0, 100.0, 1000.0, 1024.0, 3600.0, 86_400.0];
const NUMBER_WORDS: [&str; 13] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

pub(super) static ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u:\b)[A-Z]{1,10}(?:-[A-Z]+)?-[0-9]+(?:\.[0-9]+)*(?-u:\b)|(?i-u:req[_-]?[0-9]+)")
        .expect("the pattern is valid")
});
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
    documents.iter().find_map(|document| {
        let opens = |line: &str| {
            pattern
                .find(line)
                .is_some_and(|found| !line[..found.start()].replace("Requirement", "").contains(char::is_alphabetic))
        };
        let mut lines = document.text.lines().skip_while(|line| !opens(line)).peekable();
        let first = lines.next()?;
        while first.starts_with('#') && lines.next_if(|line| line.trim().is_empty()).is_some() {}
        let continues = |line: &&str| {
            !line.trim().is_empty()
                && !line.starts_with(['#', '|'])
                && !ID.is_match(line)
                && (first.starts_with('#') || !line.starts_with(['-', '*']))
        };
        Some((document, [first].into_iter().chain(lines.take_while(continues)).collect::<Vec<_>>().join(" ")))
    })
}

pub(super) fn disagreement(vocabulary: &Vocabulary, documents: &[Document], member: Member) -> Option<Finding> {
    let test = member.test;
    let stated: Vec<_> = cited(vocabulary, test).filter_map(|id| Some((id, statement(documents, id)?))).collect();
    let (id, (document, first)) = stated.first()?;
    let text = ID
        .replace_all(&stated.iter().map(|(_, (_, text))| text.as_str()).collect::<Vec<_>>().join(" "), "")
        .into_owned();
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
            .note(Place::file(&document.path), "the requirement is stated here")
            .fix("Expect what the requirement states, or change the requirement and record that decision."),
    )
}

/// The test feeds in only what the requirement names, leaves one of its amounts out, and expects another.
fn number_disagrees(text: &str, test: &Test, check: &Check) -> bool {
    let Some(expected) = check.claim.number.filter(|&value| value != 0.0) else { return false };
    let spelled = auditscan_engine::vocabulary::words(text)
        .into_iter()
        .filter_map(|word| NUMBER_WORDS.iter().position(|number| word == number))
        .map(|value| value as f64);
    let stated: Vec<f64> = NUMBER
        .find_iter(text)
        .filter_map(|number| number.as_str().replace(',', "").parse().ok())
        .chain(spelled)
        .collect();
    let same = |a: f64, b: f64| {
        UNIT_FACTORS.iter().any(|factor| (a * factor - b).abs() < 1e-9 || (a - b * factor).abs() < 1e-9)
    };
    let used: Vec<f64> = test
        .uses
        .iter()
        .filter_map(|token| token.parse().ok().filter(|_| token.starts_with(|c: char| c.is_ascii_digit())))
        .collect();
    let inputs: Vec<f64> = check
        .claim
        .origin
        .iter()
        .chain(&test.inputs)
        .filter_map(|token| token.parse().ok().filter(|_| token.starts_with(|c: char| c.is_ascii_digit())))
        .collect();
    let unused: Vec<f64> =
        stated.iter().copied().filter(|&amount| !used.iter().any(|&value| same(value, amount))).collect();
    let operands = || stated.iter().chain(&inputs);
    let derives = |a: f64, b: f64| {
        [a + b, a - b, a * b, a / b, a * (1.0 - b / 100.0), a * (1.0 + b / 100.0), a + 1.0, a - 1.0]
            .iter()
            .take(if inputs.is_empty() { 6 } else { 8 })
            .any(|&value| same(value, expected))
    };
    let is_derived = operands().any(|&a| operands().any(|&b| a != b && derives(a, b)));
    let has = |phrases: &[&str]| phrases.iter().any(|phrase| text.to_lowercase().contains(phrase));
    let is_within = |&limit: &f64| match check.claim.relation {
        Relation::AtMost => expected <= limit,
        Relation::AtLeast => expected >= limit,
        _ => {
            has(&["at most", "within", "up to", "no more than", "less than", "under "]) && expected <= limit
                || has(&["at least", "or more", "no less than"]) && expected >= limit
        }
    };
    let is_status = (100.0..600.0).contains(&expected)
        && check.claim.subject.iter().any(|name| name.to_lowercase().contains("status"));
    let is_comparable = |amount: &f64| {
        is_status == ((100.0..600.0).contains(amount) && has(&["status", "http", "respond", "return"])) || !is_status
    };
    unused.iter().any(is_comparable)
        && !stated.iter().any(|&amount| same(amount, expected))
        && !is_derived
        && !unused.iter().any(is_within)
        && (stated.len() > 1 || inputs.len() <= 1)
        && check.claim.origin.iter().filter(|token| token.parse::<f64>().is_ok()).count() <= stated.len()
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
pub(super) fn plain(id: &str) -> String {
    let (prefix, number) = id.split_at(id.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
    format!("{}{}", prefix.replace(['-', '_'], "").to_ascii_lowercase(), number.trim_start_matches('0'))
}

pub(super) fn stated_ids(documents: &[Document]) -> rustc_hash::FxHashSet<String> {
    documents.iter().flat_map(|document| ID.find_iter(&document.text)).map(|id| plain(id.as_str())).collect()
}
