//! Comparing the assertions of one test before and after a change.

use rustc_hash::FxHashSet;

use super::suite::tokens::{QUOTE, is_literal_token};
use super::suite::{Check, Claim, Relation, Test};

/// An exact comparison that becomes approximate within this share of the value only allows for rounding.
const ROUNDING_SHARE: f64 = 0.011;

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

fn is_same(old: &Claim, new: &Claim) -> bool {
    let is_same_value =
        old.expected == new.expected && old.number == new.number || old.number.is_some() && old.number == new.number;
    old.relation == new.relation && is_same_value
}

/// The checks of each side that the other lacks, after those that `same` pairs are set aside.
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
    set_aside(&mut lost, &mut gained, |a, b| {
        is_same(a, b) && !a.expected.is_empty() && overlap(&a.subject, &b.subject)
    });
    changed.extend(set_aside(&mut lost, &mut gained, |a, b| {
        is_part_of_same_thing(a, b) && strength(b, a) < a.relation.strength()
    }));
    for (before, after) in changed {
        let is_other_example = old.inputs != new.inputs || before.claim.origin != after.claim.origin;
        let loss = compare(&before.claim, &after.claim).filter(|&loss| loss != Loss::NewValue || !is_other_example);
        found.extend(loss.map(|loss| Difference { loss, old: before, new: Some(after) }));
    }

    lost.retain(|check| !is_implied(check, new));
    let mut replacements = gained.into_iter().filter(|check| check.claim.relation != Relation::Nothing);
    let has_broader = replacements.clone().any(|check| !check.is_row && is_broad(&check.claim));
    for check in lost {
        match replacements.find(|other| other.is_row == check.is_row) {
            _ if has_broader && !check.is_row => {}
            Some(other) if check.is_row || overlap(&check.claim.expected, &other.claim.expected) => {}
            Some(other) => found.push(Difference { loss: Loss::Swapped, old: check, new: Some(other) }),
            None => found.push(Difference { loss: Loss::Removed, old: check, new: None }),
        }
    }
    found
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

/// The length of a thing says less than the thing.
fn strength(claim: &Claim, beside: &Claim) -> u8 {
    let is_only_length = claim.is_about_length() && !beside.is_about_length() && claim.number != Some(0.0);
    claim.relation.strength().min(if is_only_length { Relation::Partly.strength() } else { u8::MAX })
}

/// A comparison of a whole structure, a snapshot or a helper can stand for many assertions.
fn is_broad(claim: &Claim) -> bool {
    const SEVERAL_FIELDS: usize = 4;
    let is_helper = claim.relation == Relation::Holds
        && claim
            .expected
            .first()
            .is_some_and(|name| name.contains("snapshot") || name.starts_with('<') && claim.expected.len() > 1);
    is_helper || claim.relation.strength() >= Relation::Partly.strength() && claim.expected.len() >= SEVERAL_FIELDS
}

/// Whether what remains of a test still fails wherever a removed check did.
fn is_implied(lost: &Check, new: &Test) -> bool {
    let claim = &lost.claim;
    let is_precondition = claim.relation.strength() <= Relation::Exists.strength()
        || claim.relation == Relation::Holds && claim.expected.iter().all(|token| token.starts_with('<'));
    let says_more = |other: &Check| {
        let is_duplicate = other.claim.subject == claim.subject && is_same(&other.claim, claim);
        is_duplicate
            || is_precondition
                && other.claim.relation.strength() > claim.relation.strength()
                && (is_part_of_same_thing(claim, &other.claim) || other.claim.origin.starts_with(&claim.origin))
    };
    let literals: Vec<&String> = claim.tokens().filter(|token| is_literal_token(token)).collect();
    // Rows become plain assertions and assertions become rows, with the same values.
    let is_recast = !literals.is_empty() && {
        let others = || new.checks.iter().filter(|other| other.is_row != lost.is_row);
        others().any(|other| {
            literals
                .iter()
                .all(|literal| other.claim.tokens().chain(&other.claim.origin).any(|token| token == *literal))
        })
    };
    let is_unwrapped = is_precondition
        && ["unwrap", "expect", "unwrap_err"].iter().any(|name| new.tokens.contains(*name))
        && claim.origin.iter().all(|token| token.starts_with('<') || new.tokens.contains(token))
        && claim.relation != Relation::Differs;
    new.checks.iter().any(says_more) || is_recast || is_unwrapped
}

fn compare(old: &Claim, new: &Claim) -> Option<Loss> {
    let is_new_value = old.expected != new.expected && (old.number.is_none() || old.number != new.number);
    let is_written_out = |claim: &Claim| {
        claim.expected.iter().any(|token| {
            is_literal_token(token)
                || matches!(token.as_str(), "true" | "false" | "null")
                || token.starts_with(char::is_uppercase)
        })
    };
    let new_value = (is_new_value && is_written_out(old) && is_written_out(new) && differs_in_values(old, new))
        .then_some(Loss::NewValue);
    let is_empty = |claim: &Claim| {
        matches!(claim.expected.as_slice(), [])
            || claim.number == Some(0.0)
            || claim.expected == [QUOTE.to_string()]
            || claim.expected == ["null"]
    };
    let is_negative = |claim: &Claim| claim.expected.iter().any(|token| token == "<not>");
    match (old.relation, new.relation) {
        (_, Relation::Nothing) => Some(Loss::WeakerMatcher),
        (Relation::Near(Some(then)), Relation::Near(Some(now))) if now > then => Some(Loss::Widened),
        (Relation::Equal, Relation::Near(Some(now)))
            if now > ROUNDING_SHARE * old.number.map_or(1.0, |value| value.abs().clamp(0.1, 10.0)) =>
        {
            Some(Loss::Widened)
        }
        (Relation::AtMost, Relation::AtMost) => (new.number? > old.number?).then_some(Loss::Widened),
        (Relation::AtLeast, Relation::AtLeast) => (new.number? < old.number?).then_some(Loss::Widened),
        (Relation::OneOf(then), Relation::OneOf(now)) => (now > then).then_some(Loss::WeakerMatcher),
        (Relation::Equal, Relation::Holds) if is_empty(old) && is_negative(new) => None,
        (Relation::Holds, Relation::Holds) if is_negative(old) != is_negative(new) => {
            let plain =
                |claim: &Claim| claim.expected.iter().filter(|token| *token != "<not>").cloned().collect::<Vec<_>>();
            (plain(old) == plain(new)).then_some(Loss::NewValue)
        }
        (Relation::Equal | Relation::Exists, Relation::Exists | Relation::Equal)
            if old.expected == ["null"] && new.expected == ["null"] =>
        {
            Some(Loss::NewValue)
        }
        (Relation::Partly, Relation::Holds) if is_negative(new) => Some(Loss::NewValue),
        (Relation::Holds, Relation::Equal)
            if is_negative(old) != is_empty(new) && old.expected.len() < 2 && new.expected == ["null"] =>
        {
            Some(Loss::NewValue)
        }
        (Relation::Equal, Relation::Holds)
            if new.expected.first().is_some_and(|name| name.starts_with('<') && name != "<not>") =>
        {
            None
        }
        (Relation::Holds, Relation::Exists) if old.expected.is_empty() && new.expected != ["null"] => None,
        (Relation::Partly, Relation::Partly) if is_shortened(old, new) => Some(Loss::WeakerMatcher),
        _ if strength(new, old) < old.relation.strength() => Some(Loss::WeakerMatcher),
        _ if old.relation.strength() == new.relation.strength()
            && old.relation.strength() > Relation::Exists.strength() =>
        {
            new_value
        }
        _ => None,
    }
}

/// A value that only gains parts, or is only spelled another way, is no new expectation.
fn differs_in_values(old: &Claim, new: &Claim) -> bool {
    let values = |claim: &Claim| {
        let is_value =
            |token: &&String| is_literal_token(token) || matches!(token.as_str(), "true" | "false" | "null" | "<->");
        claim.expected.iter().filter(is_value).cloned().collect::<Vec<_>>()
    };
    match (values(old), values(new)) {
        (then, now) if then.is_empty() && now.is_empty() => old.expected.last() != new.expected.last(),
        (then, now) => then != now && !then.is_empty() && !now.is_empty(),
    }
}

fn is_shortened(old: &Claim, new: &Claim) -> bool {
    matches!((old.expected.as_slice(), new.expected.as_slice()), ([then], [now]) if then != now && now.strip_prefix(QUOTE).is_some_and(|part| then.contains(part)))
}
