//! Comparing the assertions of one test before and after a change.

use rustc_hash::FxHashSet;

use super::pairing::likeness;
use super::strength::{self, compare, is_same};
use super::suite::tokens::is_literal_token;
use super::suite::{Check, Claim, Relation, Test};

/// A test that keeps less than this share of its names and literals is another test.
const REWRITTEN_LIKENESS: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Loss {
    Removed,
    /// Another assertion, about something else, stands in its place.
    Swapped,
    WeakerMatcher,
    /// A tolerance or a bound admits more.
    Widened,
    NewValue,
    /// It is now behind a condition, or its failure is caught.
    Escapable,
}

pub(super) struct Difference<'t> {
    pub(super) loss: Loss,
    pub(super) old: &'t Check,
    pub(super) new: Option<&'t Check>,
}

pub(super) fn fingerprint(claim: &Claim) -> String {
    format!("{:?} {:?} {:?} {:?}", claim.subject, claim.relation, claim.expected, claim.number)
}

/// Takes the checks that `same` pairs out of both lists.
fn set_aside<'t>(
    lost: &mut Vec<&'t Check>,
    gained: &mut Vec<&'t Check>,
    same: impl Fn(&Claim, &Claim) -> bool,
) -> Vec<(&'t Check, &'t Check)> {
    let mut pairs = Vec::new();
    lost.retain(|&old| {
        let found = gained.iter().position(|new| old.is_row == new.is_row && same(&old.claim, &new.claim));
        pairs.extend(found.map(|at| (old, gained.remove(at))));
        found.is_none()
    });
    pairs
}

/// `moved` holds the fingerprints of the checks that other tests gain in the same change.
pub(super) fn differences<'t>(old: &'t Test, new: &'t Test, moved: &FxHashSet<String>) -> Vec<Difference<'t>> {
    let mut lost: Vec<&Check> = old.checks.iter().filter(|check| check.claim.relation != Relation::Nothing).collect();
    let mut gained: Vec<&Check> = new.checks.iter().collect();
    let same_subject = |a: &Claim, b: &Claim| a.subject == b.subject || a.origin == b.origin;
    let mut kept =
        set_aside(&mut lost, &mut gained, |a, b| a.subject == b.subject && a.origin == b.origin && is_same(a, b));
    kept.extend(set_aside(&mut lost, &mut gained, |a, b| same_subject(a, b) && is_same(a, b)));
    let escapes = kept.into_iter().filter(|(old, new)| old.escape.is_none() && new.escape.is_some());
    let mut found: Vec<_> =
        escapes.map(|(old, new)| Difference { loss: Loss::Escapable, old, new: Some(new) }).collect();

    let mut changed = set_aside(&mut lost, &mut gained, |a, b| same_subject(a, b) && a.relation == b.relation);
    changed.extend(set_aside(&mut lost, &mut gained, same_subject));
    lost.retain(|check| !moved.contains(&fingerprint(&check.claim)));
    set_aside(&mut lost, &mut gained, |a, b| is_same(a, b) && overlap(&a.subject, &b.subject));
    changed.extend(set_aside(&mut lost, &mut gained, |a, b| is_part_of_same_thing(a, b) && strength::is_weaker(b, a)));
    for (before, after) in changed {
        let is_other_example = old.inputs != new.inputs || before.claim.origin != after.claim.origin;
        let loss = compare(&before.claim, &after.claim).filter(|&loss| loss != Loss::NewValue || !is_other_example);
        found.extend(loss.map(|loss| Difference { loss, old: before, new: Some(after) }));
    }

    // A test that was written anew cannot be compared assertion by assertion.
    let has_grown = new.checks.len() >= old.checks.len() && new.checks.len() > 2;
    if !has_grown || likeness(&old.tokens, &new.tokens) >= REWRITTEN_LIKENESS {
        let has_new_helper = gained.iter().any(|check| !check.is_row && !new.span.contains(check.span))
            || new.tokens.difference(&old.tokens).any(|name| name.starts_with("wait"));
        let is_delegated = |check: &Check| has_new_helper && is_still_spoken(check, new);
        lost.retain(|check| !is_implied(check, new) && !is_recast(check, new) && !is_delegated(check));
        found.extend(unmatched(lost, gained, new));
    }
    found
}

/// Each lost check is removed, unless a gained one about something else stands in its place.
fn unmatched<'t>(lost: Vec<&'t Check>, mut gained: Vec<&'t Check>, test: &Test) -> Vec<Difference<'t>> {
    gained.retain(|check| check.claim.relation != Relation::Nothing);
    let has_broader = gained.iter().any(|check| !check.is_row && is_broad(&check.claim));
    let difference = |old: &'t Check| {
        let Some(at) = gained.iter().position(|other| other.is_row == old.is_row) else {
            return Some(Difference { loss: Loss::Removed, old, new: None });
        };
        let new = gained.remove(at);
        let keeps_value =
            old.claim.tokens().any(|token| is_literal_token(token) && new.claim.tokens().any(|other| other == token));
        let is_stronger = new.claim.relation.strength() > old.claim.relation.strength();
        // The same two variables are compared, after each is put into a normal form.
        let is_normalised = (old.claim.relation, new.claim.relation) == (Relation::Equal, Relation::Equal)
            && old.claim.tokens().chain(new.claim.tokens()).all(|token| !is_literal_token(token))
            && old.claim.tokens().all(|token| test.tokens.contains(token));
        let is_as_good = old.is_row
            || is_normalised
            || keeps_value
            || is_stronger
            || overlap(&old.claim.expected, &new.claim.expected);
        (!is_as_good).then_some(Difference { loss: Loss::Swapped, old, new: Some(new) })
    };
    lost.into_iter().filter(|check| check.is_row || !has_broader).filter_map(difference).collect()
}

fn overlap(a: &[String], b: &[String]) -> bool {
    a.iter().any(|token| !token.starts_with('<') && b.contains(token))
}

/// One subject is a field, the length or a conversion of the other.
fn is_part_of_same_thing(a: &Claim, b: &Claim) -> bool {
    let within =
        |part: &[String], whole: &[String]| !part.is_empty() && whole.windows(part.len()).any(|run| run == part);
    within(&a.subject, &b.subject) || within(&b.subject, &a.subject)
}

/// A comparison of a whole structure, a snapshot or a helper can stand for many assertions.
fn is_broad(claim: &Claim) -> bool {
    const SEVERAL_FIELDS: usize = 4;
    let is_helper = claim.is_snapshot() || claim.matcher().is_some() && claim.expected.len() > 1;
    is_helper || claim.relation.strength() >= Relation::Partly.strength() && claim.expected.len() >= SEVERAL_FIELDS
}

/// Whether what remains of a test still fails wherever a removed check did.
fn is_implied(lost: &Check, new: &Test) -> bool {
    let claim = &lost.claim;
    let is_bare_predicate =
        claim.relation == Relation::Holds && claim.expected.iter().all(|token| token.starts_with('<'));
    let is_precondition = is_bare_predicate || claim.relation == Relation::Exists;
    let is_not_empty = claim.is_about_length() && (claim.relation, claim.number) == (Relation::AtLeast, Some(0.0));
    let implies = |other: &Claim| {
        let is_on_same_thing = is_part_of_same_thing(claim, other) || other.origin.starts_with(&claim.origin);
        let says_more = is_precondition && is_on_same_thing && other.relation.strength() > claim.relation.strength();
        let pins_whole = other.is_snapshot() || other.relation == Relation::Equal && !other.is_about_length();
        let is_pinned = pins_whole && claim.relation != Relation::Equal && other.origin == claim.origin;
        // Reading an item shows that it is there, and so that the collection is not empty.
        let reads_item = other.subject.starts_with(&claim.subject)
            && claim.relation == Relation::Partly
            && other.subject[claim.subject.len()..].starts_with(&claim.expected)
            && other.subject != claim.subject;
        let fills = is_not_empty && other.relation == Relation::Partly && claim.subject.starts_with(&other.subject);
        says_more
            || is_pinned
            || reads_item
            || fills
            || is_truth_of_collection(other, claim)
            || other.origin == claim.origin && is_same(other, claim)
    };

    let is_still_computed = claim.origin.iter().all(|token| token.starts_with('<') || new.tokens.contains(token));

    new.checks.iter().any(|other| implies(&other.claim)) || is_precondition && new.unwraps && is_still_computed
}

/// Whether a test still has every value of a check, as when it hands them to a helper that now makes the check.
fn is_still_spoken(lost: &Check, new: &Test) -> bool {
    let mut values = lost.claim.tokens().filter(|token| is_literal_token(token)).peekable();
    values.peek().is_some() && values.all(|value| new.tokens.contains(value))
}

/// `assert items` for `assert len(items) > 0`, and `assert not items` for a length of zero.
fn is_truth_of_collection(truth: &Claim, length: &Claim) -> bool {
    let wanted = if truth.is_negative() { Relation::Equal } else { Relation::AtLeast };
    length.is_about_length()
        && (length.relation, length.number) == (wanted, Some(0.0))
        && truth.relation == Relation::Holds
        && length.subject[..length.subject.len() - 1] == truth.subject
}

/// Rows become plain assertions and assertions become rows, with the same values.
fn is_recast(lost: &Check, new: &Test) -> bool {
    let values: Vec<&String> = lost.claim.tokens().filter(|token| is_literal_token(token)).collect();
    let has_values =
        |other: &Claim| values.iter().all(|value| other.tokens().chain(&other.origin).any(|token| token == *value));
    !values.is_empty() && new.checks.iter().any(|other| other.is_row != lost.is_row && has_values(&other.claim))
}
