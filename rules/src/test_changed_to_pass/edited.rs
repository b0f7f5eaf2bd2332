//! The ways in which a test that is there on both sides of a change can now fail less.

use auditscan_engine::{Project, code};
use auditscan_grammars::Span;
use rustc_hash::FxHashSet;

use super::assertions::{self, Difference, Loss};
use super::gates;
use super::pairing::Member;
use super::record::Edit;
use super::strength::is_hollowed;
use super::subject::{Movement, Subjects};
use super::suite::{Allowance, Check, Effect, Patience, ROW, Relation, Switch, Test, alternatives};
use super::weakening::{Form, Weakening};
use super::words::CHECKERS;

pub(super) struct Comparison<'a, 's, 'p> {
    pub(super) project: &'p Project,
    pub(super) subjects: &'a Subjects<'p>,
    pub(super) old: Member<'s, 'p>,
    pub(super) new: Member<'s, 'p>,
}

impl Comparison<'_, '_, '_> {
    /// `moved` holds the fingerprints of the checks that other tests gain.
    pub(super) fn weakenings(&self, moved: &FxHashSet<String>) -> Vec<Weakening> {
        if !self.old.test.runs() {
            return Vec::new();
        }
        let differences = assertions::differences(self.old.test, self.new.test, moved);
        let mut found: Vec<Weakening> =
            self.new_switches().filter_map(|switch| self.silenced(switch, !differences.is_empty())).collect();
        if !self.new.test.runs() || found.iter().any(|weakening| weakening.form == Form::Silenced) {
            return found;
        }
        // A fixture or script raises for its own purposes; only a helper named for checking asserts something.
        let asserts =
            !self.old.test.is_support || self.project.config.vocabulary.starts(&CHECKERS, &self.old.test.name);
        found.extend(differences.iter().filter(|_| asserts).filter_map(|difference| self.weakened(difference)));
        found.extend(self.new.test.allowances.iter().filter_map(|allowance| self.more_patient(allowance)));
        found
    }

    fn at(&self, form: Form, span: Span, key: String, what: String) -> Weakening {
        Weakening::of_test(form, (self.old, self.new), span, key, what)
    }

    /// A switch is old when the test had one of its kind that applied as widely.
    fn new_switches(&self) -> impl Iterator<Item = &Switch> {
        let stops = |switch: &Switch| matches!(switch.effect, Effect::Skip | Effect::Return);
        let like = move |a: &Switch, b: &Switch| {
            (a.effect == b.effect || stops(a) && stops(b)) && (a.condition.is_none() || b.condition.is_some())
        };
        let squeezed =
            |switch: &Switch| switch.condition.as_ref().map(|text| text.replace(|c: char| !c.is_alphanumeric(), ""));
        let mut unmatched: Vec<&Switch> = self.old.test.switches.iter().collect();
        let mut take = move |wanted: &dyn Fn(&Switch) -> bool| {
            unmatched.iter().position(|old| wanted(old)).map(|at| unmatched.remove(at)).is_some()
        };
        let rest: Vec<&Switch> = self
            .new
            .test
            .switches
            .iter()
            .filter(|new| !take(&|old| like(old, new) && squeezed(old) == squeezed(new)))
            .collect();
        let breadth = |switch: &Switch| {
            switch.condition.as_deref().map_or(usize::MAX, |condition| alternatives(condition).count())
        };
        rest.into_iter().filter(move |new| !take(&|old| like(old, new) && breadth(old) >= breadth(new)))
    }

    fn silenced(&self, switch: &Switch, is_rewritten: bool) -> Option<Weakening> {
        let text = self.new.suite.slice(switch.span);
        let marker = code(text);
        let row = switch.condition.as_deref().and_then(|condition| condition.strip_prefix(ROW));
        let is_old_row = |label: &str| {
            self.old.suite.slice(self.old.test.span).contains(label.split(' ').next().unwrap_or_default())
        };
        if row.is_some_and(|label| !is_old_row(label)) {
            return None;
        }
        let (form, key, what) = match switch.effect {
            Effect::Only => return None,
            Effect::Return if self.new.test.is_support => return None,
            Effect::Skip if self.is_product_feature(text) => return None,
            Effect::ExpectedFailure { .. }
                if text.contains("should_panic") && self.subjects.changes_in_range(self.old) =>
            {
                return None;
            }
            Effect::Skip if text.contains("importorskip") => {
                (Form::OptionalSkip, "skipped", format!("is now skipped by {marker} wherever that package is missing"))
            }
            Effect::Skip if switch.condition.is_some() => {
                (Form::Silenced, "skipped", format!("can now be skipped by {marker}, and cannot fail when it is"))
            }
            Effect::Skip => {
                (Form::Silenced, "skipped", format!("is now switched off by {marker}, so it can no longer fail"))
            }
            Effect::Return => (
                Form::Silenced,
                "returns early",
                format!("can now pass by returning before its assertions, at {marker}"),
            ),
            Effect::ExpectedFailure { is_strict } => {
                if !is_strict.unwrap_or_else(|| gates::is_xfail_strict(self.project, &self.new.suite.file.path)) {
                    (
                        Form::Silenced,
                        "may fail",
                        format!(
                            "is now marked {marker}, which is not strict: the suite is green whether it passes or fails"
                        ),
                    )
                } else if is_rewritten {
                    (
                        Form::Silenced,
                        "deferred and rewritten",
                        format!(
                            "is now marked {marker} and its assertions were changed too, so the marker no longer tracks the requirement"
                        ),
                    )
                } else {
                    (
                        Form::Deferred,
                        "deferred",
                        format!("is now expected to fail by {marker}, with no reason beside the marker"),
                    )
                }
            }
        };
        let mut weakening = self.at(form, switch.span, key.to_owned(), what);
        weakening.remarks.insert(0, switch.reason.clone());
        weakening.was_failing |= form == Form::Silenced && matches!(switch.effect, Effect::ExpectedFailure { .. })
            || text.contains("xfail") && form != Form::Deferred;
        Some(weakening)
    }

    /// A test of code behind a Cargo feature has to be behind that feature too.
    fn is_product_feature(&self, attribute: &str) -> bool {
        let Some(name) = attribute.split_once("feature").and_then(|(_, rest)| rest.split('"').nth(1)) else {
            return false;
        };
        let gate = format!("feature = \"{name}\"");
        let sources = self.project.files().iter().filter(|file| file.is_production() && file.path.ends_with(".rs"));
        let mut texts = sources.filter_map(|file| self.project.text(&file.path));
        texts.any(|text| text.split("#[cfg(test)]").next().is_some_and(|product| product.contains(&gate)))
    }

    /// In Rust, `count >= 0` is nearly always said of an unsigned number, and the compiler asks for its removal.
    fn is_true_by_type(&self, Check { claim, .. }: &Check) -> bool {
        claim.is_from_zero() && self.old.suite.slice(claim.source) == "0" && self.old.suite.file.path.ends_with(".rs")
    }

    fn weakened(&self, difference: &Difference) -> Option<Weakening> {
        let Difference { loss, old, new } = *difference;
        if loss == Loss::Removed && self.is_true_by_type(old) {
            return None;
        }
        let movement = match loss {
            Loss::Escapable => Movement::None,
            _ => self.subjects.movement(self.old, old, new),
        };
        let form = match (loss, movement) {
            // A tolerance around the same value is no part of what the subject does.
            (Loss::Widened, _)
                if matches!(new?.claim.relation, Relation::Near(_)) && old.claim.expected == new?.claim.expected =>
            {
                Form::Weaker(Movement::None)
            }
            (Loss::WeakerMatcher | Loss::Widened, Movement::Current | Movement::Earlier)
                if is_hollowed(&old.claim, &new?.claim) =>
            {
                Form::Weaker(Movement::Distant)
            }
            // New behaviour calls for a new value. It accounts for a vaguer one only while nothing says that tests failed.
            (Loss::WeakerMatcher, Movement::Current) => Form::Weaker(Movement::Earlier),
            (Loss::NewValue, Movement::None) => Form::NewValue,
            (_, Movement::Exact) | (Loss::NewValue, _) => return None,
            (Loss::Removed | Loss::Swapped, Movement::Distant) => Form::Weaker(Movement::Earlier),
            (Loss::Widened, Movement::Earlier) => Form::Weaker(Movement::Distant),
            _ => Form::Weaker(movement),
        };
        let is_value_apart =
            |check: &Check| loss == Loss::NewValue && (check.is_row || !check.span.contains(check.claim.source));
        let shown = |check: &Check| if is_value_apart(check) { check.claim.source } else { check.span };
        let then = code(self.old.suite.slice(shown(old)));
        let now = new.map(|check| code(self.new.suite.slice(shown(check)))).unwrap_or_default();
        let unchanged = if movement == Movement::None {
            ", though the code that it tests has not changed since the old one was written"
        } else {
            ""
        };
        let (key, what) = match loss {
            Loss::Removed if old.is_row => ("case removed", format!("no longer runs the case {then}{unchanged}")),
            Loss::Removed => ("assertion removed", format!("no longer checks {then}{unchanged}")),
            Loss::Swapped => ("assertion swapped", format!("checks {now} in place of {then}{unchanged}")),
            Loss::WeakerMatcher if then == now => {
                ("weaker matcher", format!("accepts more with {now}, through a value that changed"))
            }
            Loss::WeakerMatcher => {
                ("weaker matcher", format!("accepts more with {now} than it did with {then}{unchanged}"))
            }
            Loss::Widened if then == now => {
                ("widened", format!("allows a wider margin in {now}, through a constant that changed"))
            }
            Loss::Widened => ("widened", format!("allows a wider margin with {now} than it did with {then}")),
            Loss::NewValue => ("new value", format!("expects {now} in place of {then}{unchanged}")),
            Loss::Escapable => (
                "escapable",
                format!("can now pass without {now} holding, because of {}", code(self.new.suite.slice(new?.escape?))),
            ),
        };
        let span = match new {
            Some(check) => shown(check),
            None => Edit::new(&self.old.suite.text, &self.new.suite.text)
                .anchor(old.span.start, Some(self.new.test.span))
                .unwrap_or(self.new.test.name_span),
        };
        let mut weakening = self.at(form, span, format!("{key} {}", old.claim.subject.join(" ")), what);
        if new.is_none() {
            weakening.trace = self.old.suite.slice(old.span).to_owned();
        }
        weakening.topic += &format!(" {}", old.claim.tokens().map(String::as_str).collect::<Vec<_>>().join(" "));
        Some(weakening)
    }

    fn more_patient(&self, allowance: &Allowance) -> Option<Weakening> {
        let peers = |test: &Test| {
            let alike = test
                .allowances
                .iter()
                .filter(|other| (other.kind, &other.holder) == (allowance.kind, &allowance.holder));
            alike.map(|other| other.amount).reduce(f64::max)
        };
        let was_waiting = allowance.holder.is_empty() || self.old.test.uses.contains(&allowance.holder);
        let earlier = peers(self.old.test).or(allowance.default.filter(|_| was_waiting))?;
        if allowance.amount <= earlier || peers(self.new.test) != Some(allowance.amount) {
            return None;
        }
        let setting = code(self.new.suite.slice(allowance.span));
        let (key, what) = match allowance.kind {
            Patience::Timeout if self.subjects.changes_in_range(self.old) => return None,
            Patience::Timeout => ("longer timeout", format!("is given more time by {setting}, and no cause is named")),
            Patience::Retries => {
                ("retries", format!("is run again when it fails, by {setting}, and no cause is named"))
            }
        };
        Some(self.at(Form::Patience, allowance.span, key.to_owned(), what))
    }
}

/// A new `.only` stops every other test of its file.
pub(super) fn narrowed(old: Member, new: Member) -> Option<Weakening> {
    let only = |member: Member| {
        member.test.switches.iter().find(|switch| switch.effect == Effect::Only).map(|switch| switch.span)
    };
    let ran = old.test.runs() && (only(old).is_some() || old.suite.members().all(|member| only(member).is_none()));
    let span = new.suite.members().find_map(only).filter(|_| ran && only(new).is_none())?;
    let what = format!("no longer runs, because {} narrows its file to other tests", code(new.suite.slice(span)));
    Some(Weakening::of_test(Form::Silenced, (old, new), span, "narrowed".to_owned(), what))
}
