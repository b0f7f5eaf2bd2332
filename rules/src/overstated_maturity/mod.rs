//! Words and names that promise more than the code does.

mod assumed;
mod claim;
mod excuse;
mod hollow;
mod idle;
mod nominal;
mod pages;
mod pretence;
mod show;
mod stub;
mod undone;

use std::sync::LazyLock;

use auditscan_engine::{
    Example, FileView, Finding, Place, Principle, Project, Rule, RuleInfo, SourceFile, Status, Summaries, code,
};
use auditscan_grammars::{Kind, Node, Span};
use compact_str::CompactString;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::fakery::{is_workshop, is_workshop_file};
use crate::reading::calls::{self, is_sleep};
use crate::reading::importers::serves_only_a_demo;
use crate::reading::{Site, confession, extent, promise, shipped};

static INFO: RuleInfo = RuleInfo {
    id: "overstated-maturity",
    principle: Principle::Maturity,
    summary: "A doc comment, a page or a function's name says that work is done, over a stub.",
    explanation: "These are reported.

- A doc comment that says \"fully implemented\" or \"production-ready\" over a function that throws \"not implemented\", or \
that does nothing and admits it.
- A line of a Markdown page that ticks off, or calls done, a function that is such a stub, unless the page is archived.
- A function that only logs, sleeps or builds a value, and reports success. It is named for an effect (`send`, `save`, \
`deploy`), or a comment in it admits that the work is missing. The call that would do the work, commented out, is such an admission.
- A screen's handler that only waits, sets flags and shows a success. It needs review unless a comment admits it. So is \
an admitted sleep after which a record is marked as sent or completed.
- A success such as \"Invitation sent\" right below a to-do to send, sync, charge or publish, whatever else the function does.
- For review, a success below a comment that only simulates or assumes it, that leaves the actual work of the \
function's own verb for later, or that says what a real version would do.
- For review, an action that admits to being empty and ends as if it had worked: quietly after a log line or a wait, \
with no error in Go or Rust, or with a result, such as the id of something that was never made.
- For review, a state, a sentence or a log line that says \"connected\" or \"completed\" below such an admission, where no call \
does the work, and an action that only logs its start and its end.

A stub that throws, returns null or false, says in its result or its log that nothing was done, or is documented as a stub or a no-op, is \
honest. A method of a type that is documented as a mock needs review.

The run also gets one advisory that lists the principles which no layer declares and no output practises.",
    limits: "A page that describes a feature without naming its function, other work that is only partly done, and a stub \
that hides behind a call to another stub.",
    fix: "Do the work, or fail and say that it is not implemented.",
    bad: Example::tree(&[(
        "mail.py",
        "def send_receipt(address):\n    # A real implementation would call the mail server.\n    return True\n",
    )]),
    good: Example::tree(&[("mail.py", "def send_receipt(address):\n    raise NotImplementedError(\"no mail server yet\")\n")]),
    tables: &[
        &claim::CLAIMS,
        &claim::DONE,
        &claim::RESERVATIONS,
        &promise::EFFECTS,
        &promise::LESSER_EFFECTS,
        &promise::PREPARATIONS,
        &promise::REQUESTS,
        &calls::NOTICES,
        &excuse::NO_OPS,
        &excuse::NEEDLESS,
        &excuse::TELEMETRY,
        &pretence::PACING,
        &excuse::HOOKS,
        &assumed::ASSUMED,
        &assumed::REAL_WORK,
        &assumed::DELIVERIES,
        &assumed::STARTS,
        &confession::CONFESSIONS,
        &nominal::DONE_DEEDS,
    ],
};

#[derive(Serialize, Deserialize)]
struct Overstatement {
    site: Site,
    key: String,
    message: String,
    is_plain: bool,
    /// What shows that it is a stub.
    evidence: Option<Span>,
}

impl Overstatement {
    /// A claim of success below a comment which admits that the work is missing.
    fn below(comment: Span, claim: Node, message: String) -> Self {
        let site = Site::new(claim, comment.union(claim.span()));
        Self { site, key: "does nothing".into(), message, is_plain: false, evidence: Some(comment) }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Maturity {
    idle: Vec<Overstatement>,
    claimed: Vec<Overstatement>,
    /// Each stub's name, and what shows that it is one.
    stubs: Vec<(CompactString, Span)>,
}

impl Maturity {
    fn has_one_in(&self, function: Node) -> bool {
        self.idle
            .iter()
            .chain(&self.claimed)
            .any(|known| extent(function).union(function.span()).contains(known.site.span))
    }
}

pub(crate) struct OverstatedMaturity;

impl Rule for OverstatedMaturity {
    type Summary = Maturity;

    fn info(&self) -> &'static RuleInfo {
        &INFO
    }

    fn summarise(&self, file: &FileView) -> Maturity {
        let mut found = Maturity::default();
        if !file.is_production() {
            return found;
        }
        let is_real = !is_workshop_file(file.words, file.path);
        for function in shipped(file, Kind::Function) {
            let claimed = function.name().zip(stub::evidence(file, function)).and_then(|(name, evidence)| {
                found.stubs.push((name.into(), evidence));
                documented_as_done(file, function, evidence)
            });
            let idle = is_real
                .then(|| {
                    idle::action(file, function)
                        .or_else(|| undone::action(file, function))
                        .or_else(|| assumed::work(file, function))
                })
                .flatten()
                .filter(|_| !is_workshop(file, function));
            match claimed {
                // A false success says more than a claim that was made of the whole file.
                Some(claimed) if claimed.is_plain || idle.is_none() => found.claimed.push(claimed),
                _ => found.idle.extend(idle),
            }
        }
        if !is_real {
            return found;
        }
        for sleep in shipped(file, Kind::Call).filter(|&call| is_sleep(call) && !is_workshop(file, call)) {
            if found.idle.iter().all(|known| !known.site.span.contains(sleep.span())) {
                found.idle.extend(pretence::sleep(file, sleep));
            }
        }
        for function in shipped(file, Kind::Function) {
            let shown = show::handler(file, function)
                .or_else(|| hollow::action(file, function))
                .or_else(|| nominal::logged(file, function));
            found.idle.extend(shown.filter(|_| !found.has_one_in(function) && !is_workshop(file, function)));
        }
        for confessed in &confession::all(file) {
            if !found.has_one_in(confessed.function) && !is_workshop(file, confessed.answer) {
                found.idle.extend(assumed::confessed(file, confessed));
            }
        }
        for (function, claimed) in file.model.comments.iter().filter_map(|&comment| nominal::claimed(file, comment)) {
            found.idle.extend((!found.has_one_in(function) && !is_workshop(file, function)).then_some(claimed));
        }
        found
    }

    fn judge(&self, project: &Project, summaries: Summaries<Maturity>) -> Vec<Finding> {
        let mut findings: Vec<Finding> = crate::omission::adopted_nowhere(project).into_iter().collect();
        for (file, found) in summaries.production() {
            let idle = found
                .idle
                .iter()
                .filter(|_| !serves_only_a_demo(project, file))
                .map(|idle| (idle, idle.site.status(project, file, idle.is_plain)));
            let claimed = found
                .claimed
                .iter()
                .map(|claim| (claim, if claim.is_plain { Status::Violation } else { Status::NeedsReview }));
            findings.extend(idle.chain(claimed).map(|(found, status)| {
                let finding = found.site.finding(project, file, status, &found.key, &found.message);
                found
                    .evidence
                    .into_iter()
                    .fold(finding, |finding, span| finding.note(file.place(span), "this shows that it is a stub"))
            }));
        }
        let stubs = summaries
            .production()
            .flat_map(|(file, found)| found.stubs.iter().map(move |(name, span)| (file, name.as_str(), *span)));
        findings.extend(ticked_off(project, &stubs.collect::<Vec<_>>()));
        findings
    }
}

/// The claim may be the function's own, its class's or its file's.
fn documented_as_done<'m>(file: &FileView<'m>, function: Node<'m>, evidence: Span) -> Option<Overstatement> {
    let claim_in = |spans: Vec<Span>| {
        spans.into_iter().find_map(|span| Some((span, claim::claim(file.words, file.model.slice(span))?)))
    };
    let heading = || {
        let first = file.model.root().first_child()?;
        let mut spans = file.model.comments_in(Span { start: 0, end: first.span().start }).to_vec();
        spans.retain(|span| first.is(Kind::Import) || !file.model.comments_above(first.span().start).contains(span));
        claim_in(spans.into_iter().chain(first.is(Kind::Text).then(|| first.span())).collect())
    };
    let own = claim_in(function.documentation());
    let is_excepted = || {
        file.words.within(
            &claim::RESERVATIONS,
            &function.documentation().iter().map(|&span| file.model.slice(span)).collect::<String>(),
        )
    };
    let wider = || claim_in(function.class()?.documentation());
    let (span, claim) = own.or_else(|| wider().or_else(heading).filter(|_| !is_excepted()))?;
    let shown = if own.is_some() { span.union(extent(function)) } else { extent(function) };
    Some(Overstatement {
        site: Site::new(function, shown),
        key: "documented as done".into(),
        message: format!(
            "The documentation says {}, but {} is a stub. A reader will rely on work that is not there.",
            code(claim),
            code(function.name()?)
        ),
        is_plain: own.is_some(),
        evidence: Some(evidence),
    })
}

fn ticked_off(project: &Project, stubs: &[(&SourceFile, &str, Span)]) -> Vec<Finding> {
    let mut definitions: FxHashMap<&str, usize> = stubs.iter().map(|(_, name, _)| (*name, 0)).collect();
    let production = project.files().iter().filter(|file| file.is_production());
    for symbol in production.flat_map(|file| &file.facts().symbols).filter(|symbol| !symbol.in_test) {
        definitions.entry(&symbol.name).and_modify(|count| *count += 1);
    }
    let stubs: Vec<_> = stubs.iter().filter(|(_, name, _)| definitions[name] == 1).collect();
    let names: Vec<&str> = stubs.iter().map(|(_, name, _)| *name).collect();
    let any_name = LazyLock::new(|| {
        let escaped: Vec<String> = names.iter().map(|name| regex::escape(name)).collect();
        regex::Regex::new(&format!(r"(?-u:\b{{start-half}})(?:{})(?-u:\b{{end-half}})", escaped.join("|")))
    });
    let is_page = |path: &str| {
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        // An archived page tells of its own day.
        let is_archived = path.split('/').any(|folder| folder.to_lowercase().starts_with("archive"));
        !stubs.is_empty()
            && !is_archived
            && ["md", "mdx", "markdown"].iter().any(|known| known.eq_ignore_ascii_case(extension))
    };
    let ticks_in = |text: &str| -> Vec<(Span, usize)> {
        let text = if any_name.as_ref().is_ok_and(|any_name| any_name.is_match(text)) { text } else { "" };
        let lines = pages::done_lines(&project.config.vocabulary, text).into_iter();
        lines.filter_map(|line| Some((line.span, names.iter().position(|name| line.names(name))?))).collect()
    };
    let finding = |path: &str, (span, stub): (Span, usize)| {
        let (file, name, evidence) = stubs[stub];
        let message = format!(
            "This line calls {} done, but it is a stub. A reader will rely on work that is not there.",
            code(name)
        );
        Finding::new(Status::NeedsReview, Place::new(path, span), format!("ticked off {name}"), message)
            .note(file.place(*evidence), "this shows that it is a stub")
            .fix("Mark it as planned or partial, or finish it.")
    };
    let pages = project.read_documents(("ticks", &names), is_page, ticks_in).into_iter();
    pages.flat_map(|(path, ticks)| ticks.into_iter().map(move |tick| finding(path, tick))).collect()
}
