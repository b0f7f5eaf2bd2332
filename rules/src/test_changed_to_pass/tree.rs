//! What a tree shows with no history: stand-ins for a dependency that is out of reach, and wrong expectations.

use auditscan_engine::{FileView, Finding, Place, Principle, Project, Purpose, SourceFile, Status, Summaries, code};
use auditscan_grammars::{Flags, Kind, Span};
use serde::{Deserialize, Serialize};

use super::decisions::{self, Archive};
use super::evidence::{self, Outage};
use super::pairing::{Member, Suite};
use super::reach::Outlines;
use super::record::{Documents, Topic, sentences};
use super::requirements;
use super::stand_ins::{self, Billing};

/// Parts of the words with which stand-ins are written, to pass over the files that have none.
const DOUBLE_MARKS: [&str; 12] = [
    "ock",
    "patch",
    "tub",
    "ake",
    "httptest",
    "responses",
    "respx",
    "vcr",
    "spyOn",
    "setupServer",
    ".fetch =",
    "createServer",
];
/// The same for the words that say where a dependency is out of reach.
const PLACE_MARKS: [&str; 8] = ["CI", "andbox", "unner", "ipeline", "nvironment", " here", "real ", "live "];

/// What makes a test file worth reading again.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Hints {
    has_doubles: bool,
    cites_requirement: bool,
    /// The sentences of its comments and skip reasons that say a dependency is out of reach.
    outages: Vec<(Span, String)>,
}

pub(super) fn hints(file: &FileView) -> Hints {
    let model = file.model;
    let start = match file.purpose {
        Purpose::Test => 0,
        _ if model.text.contains("#[cfg(test)]") => {
            model.nodes().find(|node| node.has(Flags::TEST)).map_or(0, |node| node.span().start)
        }
        _ => return Hints::default(),
    };
    let text = &model.text[start as usize..];
    let is_said = |node: &auditscan_grammars::Node| {
        node.parent_is(Kind::Block)
            || node.parent_is(Kind::Root)
            || node.parent().is_some_and(|holder| {
                holder.key() == Some("reason") || holder.last_name().to_lowercase().starts_with("skip")
            })
    };
    let mut passages: Vec<Span> = Vec::new();
    for &comment in model.comments.iter().filter(|comment| comment.start >= start) {
        match passages
            .last_mut()
            .filter(|run| model.slice(Span { start: run.end, end: comment.start }).trim().is_empty())
        {
            Some(run) => run.end = comment.end,
            None => passages.push(comment),
        }
    }
    passages.extend(
        model.nodes_of(Kind::Text).filter(|node| node.span().start >= start && is_said(node)).map(|node| node.span()),
    );
    let placed = passages.into_iter().filter(|&span| PLACE_MARKS.iter().any(|mark| model.slice(span).contains(mark)));
    let said = placed.flat_map(|span| sentences(model.slice(span)).into_iter().map(move |sentence| (span, sentence)));
    Hints {
        has_doubles: DOUBLE_MARKS.iter().any(|mark| text.contains(mark)),
        cites_requirement: requirements::ID.is_match(text),
        outages: said.filter(|(_, sentence)| evidence::reports_lasting_outage(file.words, sentence)).collect(),
    }
}

pub(super) fn findings(project: &Project, documents: &Documents, summaries: &Summaries<Hints>) -> Vec<Finding> {
    let vocabulary = &project.config.vocabulary;
    let mut outages = Vec::new();
    if summaries.all().any(|(_, hints)| hints.has_doubles) {
        outages = evidence::outages(vocabulary, documents.all());
    }
    let outlines = Outlines::new(project);
    let mut stated = None;
    let mut found = Vec::new();
    for (file, hints) in summaries.all() {
        let recorded: Vec<&Outage> = outages
            .iter()
            .filter(|outage| hints.has_doubles && outage.topic.meets(&file_topic(project, file)))
            .collect();
        let may_stand_in = hints.has_doubles && !(hints.outages.is_empty() && recorded.is_empty());
        let may_disagree = hints.cites_requirement && {
            let stated = stated.get_or_insert_with(|| requirements::stated_ids(documents.all()));
            !stated.is_empty()
                && project.text(&file.path).is_some_and(|text| {
                    requirements::ID.find_iter(&text).any(|id| stated.contains(&requirements::plain(id.as_str())))
                })
        };
        let Some(suite) = (may_stand_in || may_disagree).then(|| Suite::read(project, file)).flatten() else {
            continue;
        };
        let first_in_file = found.len();
        for member in suite.members().filter(|member| member.test.runs() && !member.test.is_support) {
            let stand_in = may_stand_in.then(|| stand_in(&outlines, documents, member, hints, &recorded)).flatten();
            let is_new =
                |finding: &Finding| found[first_in_file..].iter().all(|known: &Finding| known.place != finding.place);
            let stand_in = stand_in.filter(is_new);
            found.extend(stand_in);
            found.extend(
                may_disagree.then(|| requirements::disagreement(vocabulary, documents.all(), member)).flatten(),
            );
        }
    }
    found
}

/// A test file is about its own name and the modules of the project that it imports.
fn file_topic(project: &Project, file: &SourceFile) -> Topic {
    let imported = file.imports().flat_map(|(_, target)| target.files()).map(|&id| project.file(id));
    let stems: Vec<&str> =
        [file].into_iter().chain(imported).map(|file| auditscan_engine::paths::stem(&file.path)).collect();
    Topic::of(&project.config.vocabulary, &stems.join(" "))
}

fn stand_in<'p>(
    outlines: &Outlines<'p>,
    documents: &Documents,
    member: Member<'_, 'p>,
    hints: &Hints,
    recorded: &[&Outage],
) -> Option<Finding> {
    let (project, Member { suite, test }) = (outlines.project, member);
    let vocabulary = &project.config.vocabulary;
    let double = test
        .doubles
        .iter()
        .find(|double| stand_ins::replaces_dependency(vocabulary, double))
        .or(test.doubles.first())?;
    let topic = Topic::of(
        vocabulary,
        &format!("{} {} {}", auditscan_engine::paths::stem(&suite.file.path), test.full_name(), double.target),
    );
    let belongs = |span: Span| {
        let holder = suite.tests.iter().find(|other| {
            other.span.contains(span)
                || other.description.contains(suite.slice(span).lines().next().unwrap_or_default().trim())
        });
        holder.is_none_or(|holder| holder.span == test.span)
    };
    let beside = hints
        .outages
        .iter()
        .find(|(span, _)| belongs(*span))
        .map(|(span, sentence)| (suite.file.place(*span), sentence, suite.slice(*span)));
    let elsewhere = || {
        recorded
            .iter()
            .find(|outage| outage.topic.meets(&topic))
            .map(|outage| (Place::file(&outage.path), &outage.sentence, ""))
    };
    let (source, sentence, passage) = beside.or_else(elsewhere)?;
    let reach = outlines.reach(suite.file, &test.uses);
    let (billing, reaches) =
        (stand_ins::billing(vocabulary, member), stand_ins::reaches_dependency(vocabulary, &reach));
    if stand_ins::has_real_neighbour(project, member, &reach) || billing != Billing::Requirement && !reaches {
        return None;
    }
    let archive = Archive { vocabulary, documents: documents.all(), change: project.change(), making: &[] };
    let cited: Vec<_> = decisions::citations(vocabulary, &format!("{passage}\n\n{}", test.description), true)
        .into_iter()
        .filter(|_| {
            vocabulary.within(&super::words::DECISIONS, &format!("{passage} {}", test.description))
                || passage.contains("ADR")
        })
        .collect();
    if cited.iter().any(|citation| archive.holds(citation, &topic)) || archive.decides_on(&test.name) {
        return None;
    }
    let role = if billing == Billing::Requirement {
        "states a requirement"
    } else {
        "is the only kind of test that its subject has"
    };
    let (status, doubt) = match cited.first() {
        Some(citation) => (
            Status::NeedsReview,
            format!(" It cites {}, but the tree holds no such decision about it.", code(citation.text())),
        ),
        None if !reaches => (
            Status::NeedsReview,
            " Whether the product code reaches that dependency could not be established.".to_owned(),
        ),
        None => (Status::Violation, String::new()),
    };
    let message = format!(
        "{} {role} and passes against the stand-in {}, while the repository records that the real call cannot be made: {}.{doubt}",
        code(&test.name),
        code(suite.slice(double.span)),
        code(sentence),
    );
    let finding = Finding::new(status, suite.file.place(double.span), format!("stand-in {}", double.target), message);
    Some(finding.in_function(Some(test.name.clone())).principle(Principle::Quarantine).note(source, "recorded here"))
}
