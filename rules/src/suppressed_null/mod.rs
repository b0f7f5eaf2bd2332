//! Code that cannot say no: a check with one answer, an error turned into success.

mod all_clear;
mod backdoor;
mod branch;
mod chained;
mod constant;
mod earlier;
mod granted;
mod ignored;
mod overall;
mod password;
mod policy;
mod silence;
mod told;
mod turned;
mod unread;
mod unsigned;
mod waived;

use auditscan_engine::config::Quality;
use auditscan_engine::outputs::Verdict;
use auditscan_engine::outputs::words::REFUSAL;
use auditscan_engine::vocabulary::words;
use auditscan_engine::{
    Example, FileView, Finding, Principle, Project, Rule, RuleInfo, SourceFile, Summaries, code, paths,
};
use auditscan_grammars::{Flags, Kind, Node, Role, Span};
use serde::{Deserialize, Serialize};

use crate::fakery::{is_workshop, is_workshop_file};
use crate::omission::{Adoption, omissions};
use crate::reading::promise::{self, hints_at_check, promises_check};
use crate::reading::{Site, success};
use constant::Check;

static INFO: RuleInfo = RuleInfo {
    id: "suppressed-null",
    principle: Principle::Spine,
    summary: "A check cannot fail, or a failure is reported as success.",
    explanation: "These are reported.

- A function named as a check (`validate`, `verify`, `has_permission`) that says yes on every path. A method counts only \
when a comment admits that it is unfinished or its name speaks of a token, a signature or a proof, since a default that always agrees is a common hook.
- A check that gathers errors, and answers `valid: true` whatever they are.
- For review, a signature that is verified only when the request brings one, or that is admittedly not verified, and a one-time code that is compared with a fixed one.
- For review, a sign-in that lets a user in, and at most tests that the password is there.
- A check that refuses malformed input, and admits that it skips the examination itself.
- For review, a verdict such as `passed: true` or `database: \"ok\"`, or a guard that lets a request through, beside a comment that admits \
that nothing is examined.
- A health report that calls a database or a queue well without asking it. One that asks, and calls the whole well whatever the answer, needs review.
- An error, or a missing key or server, answered with `true`, a success record, a success notice or a flag such as `setSaved(true)`. An all-clear such as `is_safe: true` or `flagged: false` needs review.
- A function's only write, announced as done (also by a mutation's `onSuccess`) though its outcome is never read: a request by `fetch`, `requests`, `httpx`, \
`net/http` or `reqwest`, or a call of Supabase or Resend, none of which fails when refused. A swallowed `.catch`, Go's `_ =`, \
Rust's `let _ =`, and a success after a loop or a `try` of such writes need review.
- An output whose `accepted` or `valid` field is always true, where its layer declares `null` under `outputs` or most \
of its siblings can refuse.

A check with one answer is a violation only where its layer declares rejection or a check beside it practises it. Work \
that a comment calls optional needs review, and so do an action's bare `true`, a lookup's empty success, a skipped check that guards no access, a yes that a comment argues for, one with any other comment on it unless it skips a token or a signature, a message that is logged in place of being sent, a route that acknowledges what it could not handle, and a notice of success after an earlier step has done some work. These are left alone: liveness probes, a probe of a part that is said to be optional, response formatters, a token check behind an authenticating extractor, a `true` that means \
deny or handled, errors that mean the work is done already, a failed follow-up to work that succeeded, telemetry, \
acknowledged webhooks, the uniform reply to a forgotten password, a \
comment that says \"fail open\" or \"best effort\", rate limiters, a logged failure or a named error with a comment on its `true` where no access depends on it, a notice that comes with a warning, and results that say that they were skipped or have a \
field, such as `channel: \"log\"`, that tells them from a real success.",
    limits: "Checks with names outside `check-verbs`, another check that computes something and still cannot fail, an error \
that is dropped with no word of success after it or beside writes that are checked, and one that is swallowed in one function and \
announced as success in another.",
    fix: "Give the failure a result of its own, and pass it on.",
    bad: Example::tree(&[(
        "signature.py",
        "def verify_signature(key, body, signature):\n    try:\n        return key.verify(body, signature)\n    \
         except Exception:\n        return True\n",
    )]),
    good: Example::tree(&[(
        "signature.py",
        "def verify_signature(key, body, signature):\n    try:\n        return key.verify(body, signature)\n    \
         except Exception:\n        return False\n",
    )]),
    tables: &[&promise::CHECKS, &promise::ALARMS, &promise::EFFECTS, &success::SUCCESSES, &success::CAVEATS, &constant::COMPONENTS, &constant::SIGNED_IN, &turned::VIRTUES, &all_clear::CLEARANCES, &all_clear::DANGERS, &policy::ACCESS, &policy::EXCUSES, &policy::OFF_SWITCHES, &policy::REASONS, &policy::BEACONS, &policy::UNIFORM_ANSWERS, &turned::ASSUMPTIONS, &policy::LIMITERS, &unread::SIDE_WORK, &unread::READS, &waived::WAIVERS, &waived::PROOFS, &granted::GOOD_STATES, &granted::GUARDS, &ignored::COMPLAINTS, &constant::PERMISSIVE, &backdoor::ONE_TIME_CODES, &password::SIGN_INS],
};

/// What these functions yield is valid because they have just made it.
const CONSTRUCTORS: [&str; 4] = ["create", "new", "from", "init"];

#[derive(Serialize, Deserialize)]
struct Suppression {
    site: Site,
    key: String,
    message: String,
    is_plain: bool,
    note: Option<(Span, String)>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Answers {
    constant_checks: Vec<Suppression>,
    false_successes: Vec<Suppression>,
    /// The name of a check in this file that can say no.
    refusing_check: Option<Span>,
}

pub(crate) struct SuppressedNull;

impl Rule for SuppressedNull {
    type Summary = Answers;

    fn info(&self) -> &'static RuleInfo {
        &INFO
    }

    fn needs_tests(&self) -> bool {
        false
    }

    fn summarise(&self, file: &FileView) -> Answers {
        let mut answers = Answers::default();
        if !file.is_production() || is_workshop_file(file.words, file.path) {
            return answers;
        }
        for node in file.model.nodes().filter(|node| !node.has(Flags::TEST)) {
            let found = match node.kind() {
                Kind::Function => answers.function(file, node).or_else(|| password::unchecked(file, node)),
                Kind::Catch => turned::error(file, node).or_else(|| all_clear::after_error(file, node)),
                Kind::Case
                    if node
                        .child(Role::Condition)
                        .is_some_and(|arm| arm.text().starts_with("Err(_") || arm.text().starts_with("Err(e")) =>
                {
                    turned::error(file, node)
                }
                Kind::Bool | Kind::Text => granted::verdict(file, node).or_else(|| backdoor::unverified(file, node)),
                Kind::Binary => backdoor::fixed_code(file, node),
                Kind::If => branch::answered(file, node)
                    .or_else(|| unsigned::passage(file, node))
                    .or_else(|| all_clear::after_returned_error(file, node)),
                Kind::Call => chained::call(file, node)
                    .or_else(|| unread::write(file, node))
                    .or_else(|| granted::open_guard(file, node)),
                Kind::Assign | Kind::Propagate => unread::write(file, node),
                _ => None,
            };
            let is_new = |found: &Suppression| answers.false_successes.iter().all(|it| it.site.span != found.site.span);
            let found = found.filter(|found| is_new(found) && !is_workshop(file, node));
            answers.false_successes.extend(found);
        }
        for waived in file.model.comments.iter().filter_map(|&comment| granted::passage(file, comment)) {
            let is_new = answers.false_successes.iter().all(|known| {
                known.key != "waived" || known.site.function != waived.site.function || known.site.function.is_none()
            });
            answers.false_successes.extend(is_new.then_some(waived));
        }
        // A check that can never fail is one finding, however many of its paths say yes.
        let Answers { constant_checks, false_successes, .. } = &mut answers;
        false_successes.retain(|found| constant_checks.iter().all(|check| !check.site.span.contains(found.site.span)));
        false_successes
            .dedup_by(|later, earlier| earlier.key == "waived" && later.site.function == earlier.site.function);
        answers
    }

    fn judge(&self, project: &Project, summaries: Summaries<Answers>) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (file, answers) in summaries.production() {
            findings.extend(answers.false_successes.iter().map(|found| finding(project, file, found, true)));
            for found in &answers.constant_checks {
                let is_sibling = |other: &SourceFile| {
                    other.layer == file.layer
                        && (file.layer.is_some() || paths::parent(&other.path) == paths::parent(&file.path))
                };
                let siblings = summaries.production().filter(|(other, _)| is_sibling(other));
                let sibling = siblings
                    .filter_map(|(other, theirs)| Some(other.place(theirs.refusing_check?)))
                    .min_by_key(|place| place.path != file.path);
                let is_declared = project.layer(file).is_some_and(|layer| layer.outputs.contains(&Quality::Null));
                let finding = finding(project, file, found, is_declared || sibling.is_some());
                findings.push(
                    sibling
                        .into_iter()
                        .fold(finding, |finding, place| finding.note(place, "this check beside it can say no")),
                );
            }
        }
        let is_new = |found: &Finding| {
            findings.iter().all(|known| {
                known.function != found.function
                    || known.place.as_ref().map(|p| &p.path) != found.place.as_ref().map(|p| &p.path)
            })
        };
        let outputs: Vec<Finding> = one_sided_outputs(project).into_iter().filter(is_new).collect();
        findings.extend(outputs);
        findings
    }
}

impl Answers {
    fn function<'m>(&mut self, file: &FileView<'m>, function: Node<'m>) -> Option<Suppression> {
        let route = function
            .parent()
            .filter(|parent| parent.is(Kind::Call))
            .and_then(|call| call.arguments().next()?.constant_string());
        let about = function.name().filter(|&name| name != "GET").or(route).unwrap_or(if function.name().is_some() {
            file.path
        } else {
            ""
        });
        let reports_health = ["ealth", "eadiness", "ready"].iter().any(|word| about.contains(word));
        let component = reports_health
            .then(|| constant::unasked_component(file, function).or_else(|| overall::status(file, function)))
            .flatten();
        let is_check = promises_check(file, function);
        let is_hinted = || !file.model.comments_in(function.span()).is_empty() && hints_at_check(file, function);
        if component.is_none() && (is_check || is_hinted()) && !is_workshop(file, function) {
            match constant::examine(file, function) {
                Check::CanRefuse => {
                    self.refusing_check =
                        self.refusing_check.or(function.name_node().filter(|_| is_check).map(Node::span));
                    return waived::examination(file, function).or_else(|| ignored::complaints(file, function));
                }
                Check::Constant(found) => self.constant_checks.push(found),
                Check::Unclear => return ignored::complaints(file, function),
            }
        }
        component
    }
}

fn finding(project: &Project, file: &SourceFile, found: &Suppression, is_adopted: bool) -> Finding {
    let status = found.site.status(project, file, found.is_plain && is_adopted);
    let finding = found.site.finding(project, file, status, &found.key, &found.message);
    found.note.iter().fold(finding, |finding, (span, text)| finding.note(file.place(*span), text))
}

fn one_sided_outputs(project: &Project) -> Vec<Finding> {
    let vocabulary = &project.config.vocabulary;
    let harm = "Its caller gets the same answer for good input and bad.";
    let findings = omissions(project, Quality::Null).0.into_iter().filter_map(|omission| {
        let name = omission.output.name();
        let decides = [&promise::CHECKS, &promise::EFFECTS].iter().any(|verbs| vocabulary.starts(verbs, name));
        let is_declared = matches!(omission.adoption, Adoption::Declared(_));
        let explains = omission.output.fields.iter().any(|field| vocabulary.is(&REFUSAL, field));
        // `sendSuccessResponse` words a yes that its caller has decided on.
        let constructs = words(name).first().is_some_and(|verb| CONSTRUCTORS.contains(&verb.as_str()))
            || words(name).contains(&"success".into());
        let confirms_sign_in = vocabulary.starts(&promise::CHECKS, name) && constant::is_about_sign_in(name);
        let has_answer =
            omission.output.fields.iter().any(|field| {
                constant::is_question(field) || field == "data" && vocabulary.starts(&promise::CHECKS, name)
            });
        // A `status` beside the verdict tells one outcome from another.
        let has_outcome = omission
            .output
            .fields
            .iter()
            .any(|field| ["status", "decision", "action", "outcome"].contains(&field.as_str()));
        let lacks = match &omission.output.verdict {
            _ if (has_outcome || constructs || confirms_sign_in || !omission.output.is_asked) && !is_declared => {
                return None;
            }
            // The answer to a question lies beside its envelope.
            Verdict::AlwaysYes(field) if !is_declared && field == "success" && has_answer => return None,
            // `success: true` around data that was merely asked for is an envelope, not a verdict.
            Verdict::AlwaysYes(field)
                if is_declared
                    || decides && !explains
                    || !vocabulary.is(&success::SUCCESSES, field)
                    || matches!(field.as_str(), "approved" | "passed") =>
            {
                format!("can only answer {} with yes", code(field))
            }
            _ if is_declared => "has no way to say that it found nothing".to_owned(),
            _ => return None,
        };
        Some(omission.finding(project, "cannot refuse", &lacks, harm))
    });
    findings.collect()
}
