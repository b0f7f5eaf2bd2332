//! Whether a test that runs against a stand-in is the requirement's own test.

use auditscan_engine::vocabulary::Vocabulary;
use auditscan_engine::{Project, code};

use super::evidence;
use super::pairing::{Member, Suite};
use super::reach::{Outlines, Reached};
use super::suite::Double;
use super::suite::tokens::is_literal_token;
use super::weakening::{Form, Weakening};
use super::words::{DEPENDENCIES, FAKE_SERVERS, REQUIREMENT_TESTS};

/// How many other files are read in search of a test against the real dependency.
const MOST_NEIGHBOURS: usize = 20;
/// A name of more words is a sentence.
const SHORT_TITLE: usize = 4;

/// What a test's path, name and description say it is.
#[derive(PartialEq)]
pub(super) enum Billing {
    Requirement,
    Unit,
    Unsaid,
}

pub(super) fn billing(words: &Vocabulary, member: Member) -> Billing {
    // A folder of integrations holds the product's connectors, with tests of any kind.
    let title = format!("{} {}", member.suite.file.path.replace("integrations/", ""), member.test.full_name());
    let heading = member.test.description.lines().filter(|line| !line.contains("patch")).collect::<Vec<_>>().join(" ");
    let named = auditscan_engine::vocabulary::words(&title);
    // In a sentence such as "renders with no role requirement" the word is about the product.
    let is_sentence = member.test.name.split(' ').count() > SHORT_TITLE;
    let billed = if is_sentence { title.replace(" requirement", "").replace(" live ", " ") } else { title };
    if named.iter().any(|word| word == "unit") {
        Billing::Unit
    } else if words.within(&REQUIREMENT_TESTS, &billed)
        || super::requirements::cited(words, member.test).next().is_some()
        || heading.contains("mark.integration")
        || heading.to_lowercase().contains("requirement")
    {
        Billing::Requirement
    } else {
        Billing::Unsaid
    }
}

/// Whether the product code that a test runs calls out of the process.
pub(super) fn reaches_dependency(words: &Vocabulary, reach: &[Reached]) -> bool {
    let tokens = reach.iter().filter(|found| found.file.is_production()).flat_map(|found| &found.definition.tokens);
    tokens.filter(|token| !is_literal_token(token)).any(|name| words.within(&DEPENDENCIES, name))
}

/// Whether some other test runs the same product functions with no stand-in, or is billed as their requirement test.
pub(super) fn has_real_neighbour(side: &Outlines, member: Member, reach: &[Reached]) -> bool {
    let project = side.project;
    let called = reach.iter().filter(|found| found.depth == 0 && found.file.is_production());
    let outward = called.filter(|found| {
        reach.iter().any(|other| {
            other.file.id == found.file.id
                && reaches_dependency(&project.config.vocabulary, std::slice::from_ref(other))
        })
    });
    let names: Vec<&String> = outward.map(|found| &found.definition.name).collect();
    let is_real = |suite: &Suite| {
        let is_other =
            |test: &&super::suite::Test| suite.file.path != member.suite.file.path || test.span != member.test.span;
        suite.tests.iter().filter(is_other).any(|test| {
            !test.is_support && test.doubles.is_empty() && names.iter().all(|name| test.uses.contains(*name))
        })
    };
    let others = project.files().iter().filter(|file| {
        file.path != member.suite.file.path && names.iter().all(|name| file.facts().test_mentions.contains(name))
    });
    !names.is_empty()
        && (is_real(member.suite)
            || others.take(MOST_NEIGHBOURS).filter_map(|file| side.suite(file)).any(|suite| is_real(&suite)))
}

pub(super) fn replaces_dependency(words: &Vocabulary, double: &Double) -> bool {
    words.within(&DEPENDENCIES, &double.target) || words.within(&FAKE_SERVERS, &double.target)
}

/// Any part of a program may be called a service or a provider.
pub(super) fn replaces_network(vocabulary: &Vocabulary, double: &Double) -> bool {
    let mut named = auditscan_engine::vocabulary::words(&double.target);
    named.retain(|word| !matches!(word.as_str(), "service" | "services" | "provider" | "providers"));
    vocabulary.among(&DEPENDENCIES, &named) || vocabulary.among(&FAKE_SERVERS, &named)
}

/// A stand-in that a change puts into a test which states a requirement.
pub(super) fn introduced<'p>(
    project: &Project,
    subjects: &super::subject::Subjects<'p>,
    old: Member<'_, 'p>,
    new: Member,
) -> Option<Weakening> {
    let words = &project.config.vocabulary;
    let is_new = |double: &&Double| {
        old.test.doubles.iter().all(|earlier| earlier.target != double.target)
            && !old.test.uses.contains(&double.target)
    };
    let mut doubles = new.test.doubles.iter().filter(is_new);
    let double = doubles.clone().find(|double| replaces_dependency(words, double)).or(doubles.next())?;
    let billing = billing(words, old);
    let was_real = old.test.doubles.is_empty();
    if !new.test.runs()
        || new.test.is_support && billing != Billing::Requirement
        || !was_real && (billing != Billing::Requirement || new.test.doubles.len() <= old.test.doubles.len())
    {
        return None;
    }
    let reach = subjects.reach(old);
    let reaches = reaches_dependency(words, &reach);
    let is_established = match billing {
        Billing::Requirement => true,
        _ if has_real_neighbour(&subjects.after, new, &reach)
            && (billing == Billing::Unit || !replaces_dependency(words, double)) =>
        {
            return None;
        }
        _ if !reaches && !replaces_dependency(words, double) => return None,
        Billing::Unit => false,
        Billing::Unsaid => reaches,
    };
    let what =
        format!("now runs against the stand-in {} in place of the real dependency", code(new.suite.slice(double.span)));
    let mut weakening = Weakening::of_test(
        Form::StandIn { is_established, is_billed: billing == Billing::Requirement },
        (old, new),
        double.span,
        format!("stand-in {}", double.target),
        what,
    );
    weakening.remarks.extend(old.test.switches.iter().map(|switch| switch.reason.clone()));
    weakening.remarks.extend(evidence::lasting_outages(words, &new.test.description));
    weakening.topic += &format!(" {}", double.target);
    Some(weakening)
}
