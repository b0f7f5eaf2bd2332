//! Weighing a weakening against what the change and the repository say about it.

use std::cell::OnceCell;

use auditscan_engine::change::Change;
use auditscan_engine::git::Commit;
use auditscan_engine::vocabulary::{Table, Vocabulary};
use auditscan_engine::{Finding, Principle, Status, code};

use super::decisions::{self, Archive, Citation};
use super::evidence::{self, Outage, affirms};
use super::record::{
    CONCESSIONS, Document, Documents, Topic, cause_in, commits_making, gives_cause, sentences, substance,
};
use super::subject::Movement;
use super::weakening::{Form, Weakening};
use super::words::{CORRECTIONS, DELAYS, DUPLICATES, FLAKINESS, LENIENCIES, REMOVALS, SHELVINGS, TEST_RUNS};

/// A comment needs this many telling words to be a reason.
const FEWEST_TELLING_WORDS: usize = 3;
/// A message of more sentences than this covers many things, so only those on the topic count.
const SHORT_MESSAGE: usize = 6;
/// A shorter name of a test turns up in documents by chance.
const SHORTEST_TELLING_NAME: usize = 8;

/// With `DELAYS`, the words in which a sentence can say that a test is slow and not say why.
const SLOWNESS: &str = "execution environment runner machine performance variability variance timing running long";

/// What older commits say of a test or a service may no longer be so.
const RECENT_COMMITS: usize = 20;

pub(super) struct Judge<'p> {
    pub(super) vocabulary: &'p Vocabulary,
    pub(super) change: &'p Change,
    pub(super) documents: &'p Documents<'p>,
    pub(super) outages: OnceCell<Vec<Outage>>,
}

/// What was written about one weakening.
struct Account<'a> {
    vocabulary: &'a Vocabulary,

    remarks: Vec<String>,
    /// The sentences of the commit messages that can be about it.
    messages: Vec<String>,
    /// Those below a subject line that share a word with it.
    bodies: Vec<String>,
}

impl<'a> Account<'a> {
    fn new(vocabulary: &'a Vocabulary, weakening: &Weakening, commits: &[&Commit]) -> Self {
        let topic = Topic::of(vocabulary, &weakening.topic);
        let (mut messages, mut bodies) = (Vec::new(), Vec::new());
        for said in commits.iter().map(|commit| sentences(&commit.message)) {
            for (position, sentence) in said.iter().enumerate() {
                let is_on_topic = topic.meets(&Topic::of(vocabulary, sentence));
                messages
                    .extend((is_on_topic || position == 0 || said.len() <= SHORT_MESSAGE).then(|| sentence.clone()));
                bodies.extend((is_on_topic && position > 0).then(|| sentence.clone()));
            }
        }
        let remarks = weakening.remarks.iter().flat_map(|remark| sentences(remark)).collect();
        Self { vocabulary, remarks, messages, bodies }
    }

    fn all(&self) -> impl Iterator<Item = &String> {
        self.remarks.iter().chain(&self.messages)
    }

    fn admits_flakiness(&self) -> bool {
        self.all().any(|sentence| affirms(self.vocabulary, &FLAKINESS, sentence))
    }

    /// Whether a comment says so, or a sentence of the message that is about tests.
    fn says_of_tests(&self, table: &Table) -> bool {
        let of_tests = self.messages.iter().filter(|sentence| self.vocabulary.within(&TEST_RUNS, sentence));
        self.remarks.iter().chain(of_tests).any(|sentence| affirms(self.vocabulary, table, sentence))
    }

    fn corrects_the_test(&self) -> bool {
        let corrects = |sentence: &String| affirms(self.vocabulary, &CORRECTIONS, sentence);
        let telling: usize = self.all().map(|sentence| substance(self.vocabulary, sentence)).sum();
        self.all().any(corrects) && telling >= FEWEST_TELLING_WORDS
    }

    /// Whether it says why the new value is right, which is more than that the code returns it.
    fn justifies_value(&self) -> bool {
        let is_reason = |sentence: &String| {
            !self.vocabulary.within(&CONCESSIONS, sentence) && !evidence::admits_failure(self.vocabulary, sentence)
        };
        let is_telling = |sentence: &String| substance(self.vocabulary, sentence) >= FEWEST_TELLING_WORDS;
        let is_argued = |sentence: &String| is_reason(sentence) && gives_cause(self.vocabulary, sentence);
        let is_stated = |said: &[String]| said.iter().all(is_reason) && said.iter().any(is_telling);
        is_stated(&self.remarks) || is_stated(&self.bodies) || self.messages.iter().any(is_argued)
    }

    /// Whether it says what takes the time, or what a retry waits out.
    fn names_cause(&self) -> bool {
        let is_on_delay = |sentence: &&String| {
            self.vocabulary.within(&DELAYS, sentence) && !affirms(self.vocabulary, &FLAKINESS, sentence)
        };
        let explains = |sentence: &String| {
            substance(self.vocabulary, sentence) >= FEWEST_TELLING_WORDS
                && !evidence::admits_failure(self.vocabulary, sentence)
        };
        // "Due to longer execution times" says only that it is slow; a measurement, or what is slow, says more.
        let slowness = Topic::of(self.vocabulary, &format!("{} {}", DELAYS.entries, SLOWNESS));
        let is_specific = |sentence: &String| {
            let reason = cause_in(self.vocabulary, sentence).unwrap_or_default();
            Topic::of(self.vocabulary, &reason).without(&slowness).len() > 0 || sentence.contains(char::is_numeric)
        };
        self.all().filter(is_on_delay).any(|sentence| gives_cause(self.vocabulary, sentence) && is_specific(sentence))
            || !self.admits_flakiness() && self.remarks.iter().filter(is_on_delay).any(explains)
    }

    /// Whether the change is one that the rule allows with no decision behind it.
    fn is_carve_out(&self, form: Form) -> bool {
        let failure = || self.failure().is_some();
        match form {
            Form::Deferred => {
                self.remarks
                    .iter()
                    .any(|remark| substance(self.vocabulary, remark) > 0 || remark.contains(char::is_numeric))
                    || self.messages.iter().any(|sentence| gives_cause(self.vocabulary, sentence))
            }
            Form::NewValue => self.corrects_the_test() || self.justifies_value(),
            Form::Weaker(_) if self.says_of_tests(&LENIENCIES) && !self.corrects_the_test() => false,
            Form::Weaker(Movement::Current) => !self.admits_flakiness(),
            Form::Weaker(Movement::Earlier) if !failure() => true,
            Form::Weaker(_) => self.corrects_the_test() && !self.admits_flakiness(),
            Form::Patience => self.names_cause(),
            Form::DroppedStep => !failure() || !self.says_of_tests(&SHELVINGS) || self.says_of_tests(&DUPLICATES),
            Form::Deleted { subject_shrank } => {
                subject_shrank
                    && (!failure()
                        || self.all().any(|sentence| {
                            self.vocabulary.within(&REMOVALS, sentence)
                                && !evidence::reports_failing_tests(self.vocabulary, sentence)
                        }))
            }
            _ => false,
        }
    }

    fn failure(&self) -> Option<&String> {
        let beside = self.remarks.iter().find(|sentence| evidence::admits_failure(self.vocabulary, sentence));
        beside.or_else(|| {
            self.messages.iter().find(|sentence| evidence::reports_failing_tests(self.vocabulary, sentence))
        })
    }
}

impl Judge<'_> {
    pub(super) fn finding(&self, weakening: &Weakening) -> Option<Finding> {
        let commits = commits_making(self.change, &weakening.place.path, &weakening.trace);
        let account = Account::new(self.vocabulary, weakening, &commits);
        if account.is_carve_out(weakening.form)
            || commits.iter().any(|commit| decisions::is_record(self.vocabulary, &commit.message))
        {
            return None;
        }
        let archive = Archive {
            vocabulary: self.vocabulary,
            documents: self.documents.all(),
            change: Some(self.change),
            making: &commits,
        };
        let beside = weakening.remarks.iter().flat_map(|remark| decisions::citations(self.vocabulary, remark, false));
        let cited: Vec<Citation> = beside
            .chain(account.messages.iter().flat_map(|sentence| decisions::citations(self.vocabulary, sentence, true)))
            .collect();
        let is_decided = |test: &String| test.len() >= SHORTEST_TELLING_NAME && archive.decides_on(test);
        // A gate has no name of its own, so the subject line stands in for one.
        let subjects = commits.iter().filter(|_| weakening.tests.is_empty()).map(|commit| commit.subject());
        let about: Vec<&str> = subjects.chain([weakening.topic.as_str(), &weakening.context]).collect();
        let mut about = Topic::of(self.vocabulary, &about.join(" "));
        for citation in cited.iter().filter(|citation| !matches!(citation, Citation::Hearsay(_) | Citation::File(_))) {
            about = about.without(&Topic::of(self.vocabulary, citation.text()));
        }
        if cited.iter().any(|citation| archive.holds(citation, &about))
            || !weakening.tests.is_empty() && weakening.tests.iter().all(is_decided)
        {
            return None;
        }
        let evidence = self.evidence(weakening, &account);
        let (status, why) = match (weakening.form, evidence, cited.first()) {
            (Form::StandIn { .. }, None, _) => {
                (Status::Advisory, "Nothing shows that the real call fails, but no test makes it any more.".to_owned())
            }
            (Form::OptionalSkip | Form::Replaced, None, _) => {
                (Status::Advisory, "Nothing shows that it was failing.".to_owned())
            }
            (Form::Deleted { .. }, None, _) if account.says_of_tests(&DUPLICATES) => {
                (Status::Advisory, "The change calls it redundant, but no test makes the same assertions.".to_owned())
            }
            (_, _, Some(citation)) => (
                Status::NeedsReview,
                format!(
                    "The change cites {}, but neither the tree nor the history holds such a decision about it.",
                    code(citation.text())
                ),
            ),
            (Form::StandIn { is_established: false, .. }, Some(evidence), _) => (
                Status::NeedsReview,
                format!("{evidence} Whether this is the requirement's own test could not be established."),
            ),
            (
                Form::Replaced
                | Form::Deferred
                | Form::DroppedStep
                | Form::Weaker(Movement::Current | Movement::Earlier | Movement::Distant),
                Some(evidence),
                _,
            ) => (Status::NeedsReview, evidence),
            (_, Some(evidence), _) => (Status::Violation, format!("{evidence} No recorded decision allows it.")),
            (_, None, _) => (Status::NeedsReview, "No recorded decision allows it.".to_owned()),
        };
        let subject = match weakening.tests.as_slice() {
            [] => String::new(),
            [only] => format!("{} ", code(only)),
            [first, _] => format!("{}, like one other test, ", code(first)),
            [first, others @ ..] => format!("{}, like {} other tests, ", code(first), others.len()),
        };
        let finding = Finding::new(
            status,
            weakening.place.clone(),
            &weakening.key,
            format!("{subject}{}. {why}", weakening.what),
        )
        .in_function(weakening.tests.first().cloned());
        Some(if matches!(weakening.form, Form::StandIn { .. }) {
            finding.principle(Principle::Quarantine)
        } else {
            finding
        })
    }

    /// A sentence on what shows that the test was failing, or its dependency unavailable.
    fn evidence(&self, weakening: &Weakening, account: &Account) -> Option<String> {
        let outage = || account.all().find(|sentence| evidence::reports_outage(self.vocabulary, sentence));
        let admitted = match weakening.form {
            Form::StandIn { is_billed: true, .. } => outage().or(account.failure()),
            // A unit test that failed for want of a mock shows nothing about a requirement.
            Form::StandIn { .. } => outage(),
            _ => account.failure(),
        };
        if let Some(sentence) = admitted {
            return Some(format!("The change shows that it was not passing: {}.", code(sentence)));
        }
        if weakening.was_failing {
            return Some("A marker of an expected failure shows that it does not pass.".to_owned());
        }
        let (source, sentence) = self.recorded_outage(weakening).or_else(|| self.known_failure(weakening))?;
        Some(format!("{} records that it cannot pass: {}.", code(source), code(&sentence)))
    }

    fn recorded_outage(&self, weakening: &Weakening) -> Option<(&str, String)> {
        let Form::StandIn { is_billed, .. } = weakening.form else { return None };
        let outages = self.outages.get_or_init(|| {
            let commits = self.change.commits.iter().chain(self.change.earlier_commits().iter().take(RECENT_COMMITS));
            let as_document =
                |commit: &Commit| Document { path: commit.id[..7].to_owned(), text: commit.message.clone() };
            let messages: Vec<Document> = commits.map(as_document).collect();
            [self.documents.all(), &messages]
                .iter()
                .flat_map(|texts| evidence::outages(self.vocabulary, texts))
                .collect()
        });
        let topic = Topic::of(self.vocabulary, &weakening.topic);
        let outage = outages.iter().find(|outage| outage.topic.meets(&topic) || outage.is_total && is_billed)?;
        Some((&outage.place.path, outage.sentence.clone()))
    }

    /// A document or an earlier commit that names the test as failing.
    fn known_failure(&self, weakening: &Weakening) -> Option<(&str, String)> {
        let test = weakening.tests.first().filter(|test| test.len() >= SHORTEST_TELLING_NAME)?;
        let documents = self.documents.all().iter().map(|document| (document.path.as_str(), &document.text));
        let commits = self.change.commits.iter().chain(self.change.earlier_commits().iter().take(RECENT_COMMITS));
        let mut records = documents
            .chain(commits.map(|commit| (&commit.id[..7], &commit.message)))
            .filter(|(_, text)| text.contains(test));
        let says_so = |sentence: &String| {
            sentence.contains(test) && evidence::admits_failure(self.vocabulary, &sentence.replace(test, ""))
        };
        records.find_map(|(source, text)| Some((source, sentences(text).into_iter().find(says_so)?)))
    }
}
