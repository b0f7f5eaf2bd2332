//! Step 4: each criterion, traced to a place in the diff and to evidence that exists.

use auditscan_engine::{code, paths};

use super::captures::{Cited, cited, commands, is_image};
use super::claims::Claim;
use super::located::{Tests, absent_name, changed_files};
use super::places::{is_documentation, mentions};
use super::terms::{Criterion, ids_in, rows_for};
use super::ui::{self, Rendering};
use super::{Work, gaps};
use crate::prose::Statement;
use crate::vapa::catalogue::CRITERION;
use crate::vapa::children::Child;
use crate::vapa::read::document::Block;
use crate::vapa::read::headings::{CRITERIA, MANUAL, PLACE, RESULT};
use crate::vapa::review::{Review, Severity, Standing, Trace};

struct Tracer<'w> {
    work: &'w Work<'w>,
    tests: Tests<'w>,
    has_passing_run: bool,
    rendering: Rendering,
}

/// What the plan, the draft and the test report say of one criterion.
struct Rows<'w> {
    planned: Vec<&'w Block>,
    drafted: Vec<&'w Block>,
    tested: Vec<&'w Block>,
}

pub(super) fn check(
    work: &Work,
    criteria: &[Criterion],
    has_passing_run: bool,
    rendering: Rendering,
    review: &mut Review,
) {
    let (folder, tracer) = (work.folder, Tracer { work, tests: Tests::of(work), has_passing_run, rendering });
    for (position, criterion) in criteria.iter().enumerate() {
        let [planned, drafted, tested] =
            [&folder.plan, &folder.draft, &folder.tests].map(|page| rows_for(page, criteria, position));
        let trace = tracer.trace(criterion, &Rows { planned, drafted, tested });
        let consequence = match trace.status {
            Standing::Pass => None,
            Standing::Fail => Some((Severity::P0, "not met", "Mend the code and test it again.")),
            Standing::Partial => {
                Some((Severity::P1, "partial", "Close the gap, or have a person judge it through --answers."))
            }
            Standing::Unverified => Some((Severity::P1, "unverified", CRITERION.fix)),
        };
        if let Some((severity, standing, action)) = consequence {
            let message = format!("{} is {standing}: {}.", trace.id, trace.reason.as_deref().unwrap_or_default());
            review.find(&CRITERION, severity, &trace.id, message).at(&folder.brief.path, criterion.line).action(action);
        }
        if matches!(trace.status, Standing::Partial | Standing::Unverified) {
            review.ask(
                &format!("{}:{}", CRITERION.id, trace.id),
                format!("Is {} met all the same?", code(&trace.criterion)),
            );
        }
        review.traces.push(trace);
    }
    let admitted = gaps::listed(&folder.tests).map(|gap| format!("The test report admits a gap: {}", code(&gap.text)));
    review.notes.extend(admitted);
}

fn joined(rows: &[&Block], part: impl Fn(&Block) -> Option<&str>) -> String {
    rows.iter().map(|row| part(row).map_or_else(|| row.with_details(), str::to_owned)).collect::<Vec<_>>().join(" | ")
}

impl Rows<'_> {
    /// Where the draft and the plan say that it is implemented.
    fn places(&self) -> [String; 2] {
        [&self.drafted, &self.planned].map(|rows| joined(rows, |row| row.cell(PLACE)))
    }
}

impl Tracer<'_> {
    fn implementation(&self, criterion: &Criterion, rows: &Rows) -> Vec<String> {
        let places = rows.places();
        let mut changed: Vec<String> = places.iter().flat_map(|text| changed_files(self.work, text)).collect();
        // A parent's criterion may be mapped to the sub-issue that built it.
        let is_named =
            |child: &&Child| places.iter().any(|text| Statement::new(text).has_text(&format!("#{}", child.issue)));
        let plans = self.work.children.iter().filter(is_named).filter_map(|child| Some(&child.folder.as_ref()?.plan));
        if changed.is_empty() {
            changed.extend(
                plans
                    .flat_map(|plan| plan.entries(CRITERIA))
                    .flat_map(|row| changed_files(self.work, row.cell(PLACE).unwrap_or(&row.text))),
            );
        }
        // "It stays as it is" is implemented by leaving a file alone.
        let said = Statement::new(&format!("{} | {}", criterion.text, places.join(" | ")));
        if changed.is_empty()
            && (said.has_stem("unchanged untouched existing remain still 不变 现有 保持") || said.names("no change"))
        {
            let named =
                self.work.diff.after.paths().filter(|path| {
                    places.iter().any(|text| text.contains(paths::file_name(path)) && mentions(text, path))
                });
            changed = named.map(str::to_owned).collect();
        }
        changed.sort();
        changed.dedup();
        changed
    }

    /// All that the report says in support: the rows, the commands that they name, and manual checks of this criterion.
    fn support(&self, criterion: &Criterion, rows: &Rows) -> String {
        let (report, mut said) = (&self.work.folder.tests, joined(&rows.tested, |_| None));
        let named: Vec<_> = commands(report).into_iter().filter(|command| said.contains(command.name)).collect();
        said.extend(named.iter().flat_map(|command| [" | ", &command.said]));
        let is_by_hand = Statement::new(&said).has_stem("manual 手动 人工");
        let manual = report.section(MANUAL).filter(|block| match ids_in(&block.text).as_slice() {
            [] => is_by_hand,
            ids => ids.contains(&criterion.id),
        });
        said.extend(manual.flat_map(|block| [" | ", &block.text]));
        said
    }

    fn evidence(&self, said: &str, captures: &Cited, rows: &Rows, implementation: &[String]) -> Vec<String> {
        let mut evidence: Vec<String> = captures.present.iter().chain(&captures.failing).cloned().collect();
        if self.has_passing_run {
            evidence.extend(self.tests.named_in(said));
            // "Covered by a unit test" counts when the plan or the test's own words say which.
            let remarks = joined(&rows.tested, |row| row.cells.last().map(|(_, cell)| cell.as_str()));
            if evidence.is_empty() && Statement::new(&remarks).has_stem("test 测试 单测") {
                evidence = self.tests.named_in(&joined(&rows.planned, |row| Some(row.last_cell())));
                evidence.extend(self.tests.described_by(said));
            }
        }
        // The diff of a page shows all there is to show about it.
        if evidence.is_empty() && implementation.iter().all(|path| is_documentation(path)) {
            evidence = implementation.to_vec();
        }
        evidence.sort();
        evidence.dedup();
        evidence
    }

    fn trace(&self, criterion: &Criterion, rows: &Rows) -> Trace {
        let folder = self.work.folder;
        let (implementation, said) = (self.implementation(criterion, rows), self.support(criterion, rows));
        let captures = cited(folder, &said);
        let evidence = self.evidence(&said, &captures, rows, &implementation);

        // A recorded gap in what was rendered passes, with a note.
        let is_visual = implementation.iter().any(|path| ui::is_ui_file(path));
        let is_excused = |text: &str| is_visual && ui::is_about_rendering(text);
        let is_unrendered = |how| is_visual && self.rendering == how && !evidence.iter().any(|path| is_image(path));
        let drafted = rows.drafted.iter().filter_map(|row| Some((row, Claim::of(row.cell(RESULT)?))));
        let claims = rows.tested.iter().map(|row| (row, Claim::in_row(row))).chain(drafted);
        let counts = |row: &Block| !is_excused(&row.text) && !is_unrendered(Rendering::RecordedGap);
        let claim = claims.filter(|(row, claim)| *claim == Claim::Failed || counts(row)).map(|(_, claim)| claim).max();
        let listed = gaps::of_the_work(folder).filter(|gap| gaps::is_about(gap, criterion));
        let in_row = rows.tested.iter().flat_map(|row| row.cells.iter().skip(1)).flat_map(|(_, cell)| cell.split(". "));
        let in_row = in_row.filter(|text| gaps::is_admission(text) && !gaps::is_admission(&criterion.text));
        let gap = listed.map(|gap| &*gap.text).chain(in_row).find(|gap| !is_excused(gap));

        let unverified = |why: &str| (Standing::Unverified, Some(why.to_owned()));
        let (status, reason) = if claim == Some(Claim::Failed) {
            (Standing::Fail, Some("it is reported as failing".to_owned()))
        } else if let Some(capture) = captures.failing.first().filter(|_| captures.present.is_empty()) {
            (Standing::Fail, Some(format!("{} shows a failure", code(capture))))
        } else if implementation.is_empty() {
            unverified("neither the plan nor the draft maps it to anything in the diff")
        } else if let Some(name) = absent_name(self.work, &rows.places().join(" | "), &implementation) {
            unverified(&format!("it is mapped to {}, which the code does not have", code(name)))
        } else if rows.tested.is_empty() {
            unverified("the test report has no row for it")
        } else if let Some(capture) = captures.missing.first() {
            unverified(&format!("{} is missing or empty", code(capture)))
        } else if let Some(test) = self.tests.invented(&said) {
            unverified(&format!("its row cites {}, which does not exist", code(test)))
        } else if is_unrendered(Rendering::Skipped) {
            unverified("it is about the UI, and there is no rendered evidence")
        } else if claim == Some(Claim::NotRun) {
            unverified("it is reported as not tested")
        } else if evidence.is_empty() && !is_unrendered(Rendering::RecordedGap) {
            unverified("its row cites no capture in `evidence/`, and no test with a captured run")
        } else if let Some(gap) = gap {
            (Standing::Partial, Some(format!("a gap is admitted, {}", code(gap.trim_end_matches('.')))))
        } else if claim == Some(Claim::Qualified) {
            (Standing::Partial, Some("its own status is qualified".to_owned()))
        } else {
            (
                Standing::Pass,
                is_unrendered(Rendering::RecordedGap).then(|| "not rendered; the gap is recorded".to_owned()),
            )
        };
        Trace { id: criterion.id.clone(), criterion: criterion.text.clone(), status, implementation, evidence, reason }
    }
}
