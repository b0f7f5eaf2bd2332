//! What a tree shows with no history: stand-ins for a dependency that is out of reach, and wrong expectations.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use auditscan_engine::vocabulary::Vocabulary;
use auditscan_engine::{
    FileView, Finding, Place, Principle, Project, Purpose, SourceFile, Status, Summaries, code, paths,
};
use auditscan_grammars::{Flags, Kind, Node, Span};
use serde::{Deserialize, Serialize};

use super::decisions::{self, Archive};
use super::evidence::{self, Outage};
use super::pairing::{Member, Suite};
use super::reach::Outlines;
use super::record::{Documents, Topic, comment_runs, is_prose, sentences};
use super::stand_ins::{self, Billing};
use super::words::{DECISIONS, FAILURES, SUBSTITUTIONS};
use super::{gates, requirements, suite};

/// How many tests a record in another file is believed of.
const MOST_INDICTED: usize = 4;

/// What makes a test file worth reading again.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Hints {
    /// What its stand-ins replace, if it has any.
    replaced: Option<String>,
    /// The Markdown files that its comments and docstrings name.
    documents: Vec<String>,
    /// The ids in it that could name a requirement.
    ids: Vec<String>,
    quotes_requirement: bool,
    /// The sentences of its comments and skip reasons that say a dependency is out of reach.
    outages: Vec<Remark>,
}

#[derive(Serialize, Deserialize)]
struct Remark {
    span: Span,
    sentence: String,
    /// It is a comment among the statements of a function, or a skip there that a condition guards.
    is_local: bool,
}

pub(super) fn hints(file: &FileView) -> Hints {
    let model = file.model;
    let first_test_node = || model.nodes().find(|node| node.has(Flags::TEST)).map(|node| node.span().start);
    let start = match file.purpose {
        Purpose::Test | Purpose::Fake => Some(0),
        _ => model.text.contains("#[cfg(test)]").then(first_test_node).flatten(),
    };
    let Some(start) = start else { return Hints::default() };
    let tests = Span { start, end: model.text.len() as u32 };
    let is_reason = |holder: Node| {
        holder.key() == Some("reason") || matches!(holder.last_name(), "skip" | "Skip" | "Skipf" | "skipTest")
    };
    let is_said = |text: &Node| {
        text.parent().is_some_and(|holder| matches!(holder.kind(), Kind::Block | Kind::Root) || is_reason(holder))
    };
    let strings = model.nodes_of(Kind::Text).filter(|text| tests.contains(text.span())).filter(is_said).map(Node::span);
    let mut passages = comment_runs(&model.text, model.comments_in(tests).iter().copied());
    passages.extend(strings);
    let said = |span: Span| {
        evidence::lasting_outages(file.words, model.slice(span)).into_iter().map(move |sentence| {
            let holder = model.node_at(span.start);
            let is_guarded = holder.lineage().any(|link| matches!(link.kind(), Kind::If | Kind::Catch));
            let is_among_statements =
                (!holder.is(Kind::Text) || is_guarded) && holder.enclosing(Kind::Function).is_some();
            Remark { span, sentence, is_local: is_among_statements }
        })
    };
    let own = model.nodes().filter(|node| tests.contains(node.span()));
    let replaced: BTreeSet<String> = own.filter_map(|node| suite::replaced(file, node)).collect();
    let citing = passages.iter().map(|&span| model.slice(span)).filter(|passage| passage.contains(".md"));
    let ids = Vec::from_iter(requirements::ids(file.words, model.slice(tests)));
    let decorators = model.nodes_of(Kind::Decorator).map(Node::span);
    Hints {
        quotes_requirement: !ids.is_empty()
            && passages.iter().copied().chain(decorators).any(|span| requirements::quotes_one(model.slice(span))),
        replaced: (!replaced.is_empty()).then(|| Vec::from_iter(replaced).join(" ")),
        ids,
        documents: citing
            .flat_map(str::split_whitespace)
            .filter(|word| word.contains(".md"))
            .map(str::to_owned)
            .collect(),
        outages: passages.into_iter().flat_map(said).collect(),
    }
}

/// What makes a document worth reading again.
#[derive(Serialize, Deserialize)]
struct Gist {
    outages: Vec<String>,
    /// The ids of the requirements that it states.
    ids: Vec<String>,
}

fn gists(project: &Project) -> Vec<(&str, Gist)> {
    project.read_documents(("gists", ()), is_prose, |text| {
        let text = &text.replace('\r', "");
        Gist {
            outages: evidence::outages_in(&project.config.vocabulary, text),
            ids: requirements::opening_ids(text).collect(),
        }
    })
}

pub(super) fn findings(project: &Project, documents: &Documents, summaries: &Summaries<Hints>) -> Vec<Finding> {
    let vocabulary = &project.config.vocabulary;
    let has_doubles = summaries.all().any(|(_, hints)| hints.replaced.is_some());
    let gists = LazyCell::new(|| gists(project));
    let outages = if has_doubles { recorded_outages(project, &gists, summaries) } else { Vec::new() };
    let outlines = Outlines::new(project);
    let stated = LazyCell::new(|| gists.iter().flat_map(|(_, gist)| &gist.ids).collect::<BTreeSet<_>>());
    let mut found = Vec::new();
    for (file, hints) in summaries.all() {
        let mut outages =
            hints.replaced.as_ref().map_or(Vec::new(), |replaced| bearing_on(project, file, replaced, &outages));
        let announced = hints.replaced.as_ref().map_or(Vec::new(), |_| announced_outages(project, file));
        outages.extend(&announced);
        let is_stated = |id: &String| stated.contains(id);
        let is_document = |word: &String| {
            word.char_indices().any(|(at, _)| {
                word.rfind(".md")
                    .and_then(|end| word.get(at..end + ".md".len()))
                    .is_some_and(|path| project.source().listing().contains(path))
            })
        };
        let cites_requirement =
            hints.documents.iter().any(is_document) || hints.quotes_requirement || hints.ids.iter().any(is_stated);
        let suite = (cites_requirement || !outages.is_empty()).then(|| Suite::read(project, file)).flatten();
        let first_in_file = found.len();
        for member in
            suite.iter().flat_map(Suite::members).filter(|member| member.test.runs() && !member.test.is_support)
        {
            let stand_in = stand_in(&outlines, documents, member, &outages, &found[first_in_file..]);
            found.extend(stand_in);
            found.extend(
                cites_requirement.then(|| requirements::disagreement(vocabulary, documents.all(), member)).flatten(),
            );
        }
    }
    without_floods(found)
}

/// A remark in one file that would indict many tests in others is more likely about something else. It is said once.
fn without_floods(mut found: Vec<Finding>) -> Vec<Finding> {
    let record = |finding: &Finding| {
        let (own, note) = finding.place.as_ref().zip(finding.notes.first())?;
        let is_remote = finding.principle == Some(Principle::Quarantine) && note.place.path != own.path;
        is_remote.then(|| note.place.path.clone())
    };
    let mut indicted: BTreeMap<String, usize> = BTreeMap::new();
    found.iter().filter_map(record).for_each(|path| *indicted.entry(path).or_default() += 1);
    let mut reported = BTreeSet::new();
    found.retain_mut(|finding| {
        let Some(path) = record(finding).filter(|path| indicted[path] > MOST_INDICTED) else { return true };
        finding.status = Status::Advisory;
        finding.message += &format!(" The same holds for {} more tests.", indicted[&path] - 1);
        reported.insert(path)
    });
    found
}

/// What documents, test files and the comments of CI pipelines say.
fn recorded_outages(project: &Project, gists: &[(&str, Gist)], summaries: &Summaries<Hints>) -> Vec<Outage> {
    let vocabulary = &project.config.vocabulary;
    let mut found = Vec::new();
    // A changelog tells how one change was made, and not where the suite runs.
    for (path, gist) in gists.iter().filter(|(path, _)| !paths::stem(path).eq_ignore_ascii_case("changelog")) {
        found.extend(gist.outages.iter().map(|sentence| Outage::new(vocabulary, Place::file(path), sentence.clone())));
    }
    for (file, hints) in summaries.all() {
        found.extend(hints.outages.iter().map(|remark| Outage {
            is_local: remark.is_local,
            ..Outage::new(vocabulary, file.place(remark.span), remark.sentence.clone())
        }));
    }
    for path in project.paths().filter(|path| gates::is_pipeline(path)) {
        let text = project.text(path).unwrap_or_default();
        let comments: Vec<&str> = text.lines().map(|line| gates::comment_of(line.trim()).unwrap_or_default()).collect();
        let said = evidence::lasting_outages(vocabulary, &comments.join("\n"));
        found.extend(said.into_iter().map(|sentence| Outage::new(vocabulary, Place::file(path), sentence)));
    }
    found
}

/// What the commits that touch a file say.
fn announced_outages(project: &Project, file: &SourceFile) -> Vec<Outage> {
    let vocabulary = &project.config.vocabulary;
    let commits = project.change().into_iter().flat_map(|change| change.commits_touching(&file.path));
    let said = commits.flat_map(|commit| evidence::lasting_outages(vocabulary, &commit.message));
    said.map(|sentence| Outage::new(vocabulary, Place::file(&file.path), sentence)).collect()
}

/// The records in a test file, and those that name it, or a module that it imports and what it replaces.
fn bearing_on<'o>(project: &Project, file: &SourceFile, replaced: &str, outages: &'o [Outage]) -> Vec<&'o Outage> {
    if outages.is_empty() {
        return Vec::new();
    }
    let names: Vec<&str> = file
        .imports()
        .flat_map(|(fact, _)| [&*fact.import.module, &*fact.import.local])
        .chain([paths::stem(&file.path)])
        .collect();
    let topic = Topic::of(&project.config.vocabulary, &names.join(" "));
    let replaced = Topic::of(&project.config.vocabulary, &format!("{} {replaced}", paths::stem(&file.path)));
    outages
        .iter()
        .filter(|outage| {
            outage.place.path == file.path
                || outage.is_total
                || outage.topic.meets(&topic) && outage.topic.meets(&replaced)
        })
        .collect()
}

/// The passage of a record, when it stands in or above this test, or in a part of its file that no test owns.
fn passage_beside<'s>(outage: &Outage, Member { suite, test }: Member<'s, '_>) -> Option<&'s str> {
    let span = outage.place.span.filter(|_| outage.place.path == suite.file.path)?;
    let first_line = suite.slice(span).lines().find(|line| line.contains(char::is_alphabetic))?.trim();
    let owns = |test: &super::suite::Test| test.span.contains(span) || test.description.contains(first_line);
    (owns(test) || !suite.tests.iter().any(owns)).then(|| suite.slice(span))
}

/// A remark beside a test may be about a missing browser or an unreachable line, and not about its stand-in.
fn explains_double(vocabulary: &Vocabulary, outage: &Outage, passage: &str, Member { suite, test }: Member) -> bool {
    let imported =
        suite.file.imports().map(|(fact, _)| fact).filter(|fact| test.uses.contains(fact.import.local.as_str()));
    let names = imported.flat_map(|fact| [&*fact.import.module, &*fact.import.local]);
    let replaced = test.doubles.iter().map(|double| double.target.as_str());
    let subject: Vec<&str> = names.chain(replaced).chain([paths::stem(&suite.file.path), &test.name]).collect();
    let names_dependency = outage.topic.len() == 0 || outage.topic.meets(&Topic::of(vocabulary, &subject.join(" ")));
    let is_excuse = |sentence: &String| vocabulary.within(&SUBSTITUTIONS, sentence);
    let said = sentences(passage);
    let from_outage = said.iter().position(|sentence| *sentence == outage.sentence).unwrap_or_default();
    outage.is_total || names_dependency || said.iter().skip(from_outage.saturating_sub(1)).take(3).any(is_excuse)
}

fn stand_in<'p>(
    outlines: &Outlines<'p>,
    documents: &Documents,
    member: Member<'_, 'p>,
    outages: &[&Outage],
    known: &[Finding],
) -> Option<Finding> {
    let (project, Member { suite, test }) = (outlines.project, member);
    let vocabulary: &Vocabulary = &project.config.vocabulary;
    let billing = stand_ins::billing(vocabulary, member);
    // A test of how a failure is handled needs a stand-in that fails.
    let injects_failure = |double: &suite::Double| {
        let written = suite.slice(double.span);
        written.contains("side_effect") && written.contains("Error")
            || ["mockRejected", "Promise.reject"].iter().any(|it| written.contains(it))
    };
    let expects_failure = ["raises", "assertRaises", "rejects", "toThrow"].iter().any(|it| test.tokens.contains(*it));
    if test.doubles.iter().any(injects_failure)
        || expects_failure && test.checks.len() <= 1
        || billing != Billing::Requirement && vocabulary.within(&FAILURES, &test.name)
    {
        return None;
    }
    let outward = test.doubles.iter().find(|double| stand_ins::replaces_dependency(vocabulary, double));
    let double = outward.or(test.doubles.first())?;
    if known.iter().any(|finding| finding.place == Some(suite.file.place(double.span))) {
        return None;
    }
    // A unit test's file is named for its unit, which is not the dependency.
    let file_name = if billing == Billing::Unit { "" } else { paths::stem(&suite.file.path) };
    let topic = Topic::of(vocabulary, &format!("{file_name} {}", double.target));
    let target = Topic::of(vocabulary, &double.target);
    let is_about_double = |outage: &&&Outage| {
        let covers_it =
            outage.is_total && billing == Billing::Requirement && stand_ins::replaces_network(vocabulary, double);
        // Another test's reason for skipping is about what that test needs, however alike their files are named.
        let is_borrowed = outage.place.span.is_some() && outage.place.path != suite.file.path;
        !outage.is_local && (outage.topic.meets(if is_borrowed { &target } else { &topic }) || covers_it)
    };
    let beside = outages
        .iter()
        .filter_map(|outage| Some((outage, passage_beside(outage, member)?)))
        .find(|(outage, passage)| explains_double(vocabulary, outage, passage, member));
    let elsewhere =
        outages.iter().find(is_about_double).filter(|_| outward.is_some() || billing == Billing::Requirement);
    let (outage, passage) = beside.or(elsewhere.map(|outage| (outage, "")))?;
    let reach = outlines.reach(suite.file, &test.uses);
    let reaches = stand_ins::reaches_dependency(vocabulary, &reach);
    if billing != Billing::Requirement && !reaches || stand_ins::has_real_neighbour(outlines, member, &reach) {
        return None;
    }
    let said = format!("{passage}\n\n{}", test.description);
    // An id beside a test is mostly its requirement, which decides nothing about a stand-in.
    let speaks_of_decision = vocabulary.within(&DECISIONS, &said) || said.contains("ADR");
    let cited = if speaks_of_decision { decisions::citations(vocabulary, &said, false) } else { Vec::new() };
    let archive = Archive { vocabulary, documents: documents.all(), change: project.change(), making: &[] };
    if cited.iter().any(|citation| archive.holds(citation, &topic)) || archive.decides_on(&test.name) {
        return None;
    }
    let role =
        if billing == Billing::Requirement { "states a requirement" } else { "has no test of the real call beside it" };
    let (status, doubt) = match cited.first() {
        Some(citation) => (
            Status::NeedsReview,
            format!(" It cites {}, but the tree holds no such decision about it.", code(citation.text())),
        ),
        None if !reaches => (
            Status::NeedsReview,
            " Whether the product code reaches that dependency could not be established.".to_owned(),
        ),
        None if billing == Billing::Unit => {
            (Status::NeedsReview, " Whether another test states the requirement could not be established.".to_owned())
        }
        None => (Status::Violation, String::new()),
    };
    let message = format!(
        "{} {role} and passes against the stand-in {}, while the repository records that the real call cannot be made: {}.{doubt}",
        code(&test.name),
        code(suite.slice(double.span)),
        code(&outage.sentence),
    );
    let finding = Finding::new(status, suite.file.place(double.span), format!("stand-in {}", double.target), message);
    Some(
        finding
            .in_function(Some(test.name.clone()))
            .principle(Principle::Quarantine)
            .note(outage.place.clone(), "recorded here"),
    )
}
