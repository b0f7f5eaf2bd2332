//! Whether one claim about a subject says less than another, or something else.

use super::assertions::Loss;
use super::suite::tokens::{QUOTE, is_literal_token};
use super::suite::{Claim, Relation};

/// An exact comparison that becomes approximate within this share of the value only allows for rounding.
const ROUNDING_SHARE: f64 = 0.011;
/// The sizes between which that share follows the value.
const ROUNDED_SIZES: (f64, f64) = (0.1, 10.0);

pub(super) fn is_same(old: &Claim, new: &Claim) -> bool {
    (old.relation, old.number, &old.bound) == (new.relation, new.number, &new.bound)
        && (old.number.is_some() || old.expected == new.expected)
}

/// The length of a thing says less than the thing, unless it is zero.
pub(super) fn is_weaker(new: &Claim, old: &Claim) -> bool {
    let is_only_length = new.is_about_length() && !old.is_about_length() && new.number != Some(0.0);
    let most = if is_only_length { Relation::Partly } else { Relation::Equal };
    new.relation.strength().min(most.strength()) < old.relation.strength()
}

pub(super) fn compare(old: &Claim, new: &Claim) -> Option<Loss> {
    let rounding = ROUNDING_SHARE * old.number.map_or(1.0, |value| value.abs().clamp(ROUNDED_SIZES.0, ROUNDED_SIZES.1));
    match (old.relation, new.relation) {
        (_, Relation::Nothing) => Some(Loss::WeakerMatcher),
        _ if new.is_snapshot() && !old.is_snapshot() => None,
        (Relation::Near(Some(then)), Relation::Near(Some(now))) if now > then => Some(Loss::Widened),
        (Relation::Equal, Relation::Near(Some(now))) if now > rounding => Some(Loss::Widened),
        (Relation::AtMost, Relation::AtMost) => new.bound.is_wider_than(&old.bound, true).then_some(Loss::Widened),
        (Relation::AtLeast, Relation::AtLeast) => new.bound.is_wider_than(&old.bound, false).then_some(Loss::Widened),
        (Relation::OneOf(then), Relation::OneOf(now)) => (now > then).then_some(Loss::WeakerMatcher),
        _ if is_reversed(old, new) => Some(Loss::NewValue),
        // `not x` for `x == 0` is a matter of style, and an unknown matcher may be as strict as any.
        (Relation::Equal, Relation::Holds) if expects_nothing(old) && new.is_negative() || new.matcher().is_some() => {
            None
        }
        (Relation::Holds, Relation::Exists) if old.expected.is_empty() && new.expected != ["null"] => None,
        (Relation::Partly, Relation::Partly) if is_shortened(old, new) => Some(Loss::WeakerMatcher),
        _ if is_weaker(new, old) => Some(Loss::WeakerMatcher),
        (then, now) if then.strength() == now.strength() && then.strength() > Relation::Exists.strength() => {
            differs_in_values(old, new).then_some(Loss::NewValue)
        }
        _ => None,
    }
}

/// No change to the subject calls for a claim that cannot fail, or that takes the old outcome as one of several.
pub(super) fn is_hollowed(old: &Claim, new: &Claim) -> bool {
    let keeps_outcome =
        old.relation == Relation::Equal && old.expected.iter().all(|token| new.expected.contains(token));
    new.relation == Relation::Nothing
        || new.is_from_zero()
        || matches!(new.relation, Relation::OneOf(_)) && keeps_outcome
}

fn expects_nothing(claim: &Claim) -> bool {
    claim.number == Some(0.0) || claim.expected.iter().all(|token| token == "null" || token.chars().eq([QUOTE]))
}

/// The new claim denies the old one.
fn is_reversed(old: &Claim, new: &Claim) -> bool {
    let expects_null = |claim: &Claim| claim.expected == ["null"];
    match (old.relation, new.relation) {
        (Relation::Holds | Relation::Partly, Relation::Holds | Relation::Partly) => {
            let matcher = |claim: &Claim| claim.matcher().map(str::to_owned);
            old.is_negative() != new.is_negative() && matcher(old) == matcher(new) && values(old) == values(new)
        }
        (Relation::Equal, Relation::Exists) | (Relation::Exists, Relation::Equal) => {
            expects_null(old) && expects_null(new)
        }
        (Relation::Holds, Relation::Equal) => old.expected.is_empty() && expects_null(new),
        _ => false,
    }
}

fn values(claim: &Claim) -> Vec<&String> {
    let is_value =
        |token: &&String| is_literal_token(token) || matches!(token.as_str(), "true" | "false" | "null" | "<->");
    claim.expected.iter().filter(is_value).collect()
}

/// A value that is only spelled another way, or given a name, is no new expectation.
fn differs_in_values(old: &Claim, new: &Claim) -> bool {
    let constant = |claim: &Claim| claim.expected.last().filter(|name| name.starts_with(char::is_uppercase)).cloned();
    match (old.number.zip(new.number), values(old), values(new)) {
        (Some((then, now)), ..) => then != now,
        (_, then, now) if then.is_empty() && now.is_empty() => {
            constant(old).zip(constant(new)).is_some_and(|(a, b)| a != b)
        }
        (_, then, now) => then != now && !then.is_empty() && !now.is_empty(),
    }
}

fn is_shortened(old: &Claim, new: &Claim) -> bool {
    let ([then], [now]) = (old.expected.as_slice(), new.expected.as_slice()) else { return false };
    then != now && now.strip_prefix(QUOTE).is_some_and(|part| then.contains(part))
}
