//! Links scenarios to the tests that exercise them.

use auditscan_engine::SourceFile;
use serde::Serialize;

use super::clauses::Promise;
use super::mapping::Link;
use super::ranking::Index;
use super::survey::{Notes, Test};
use super::terms::{Term, shared, terms};

/// The share of a scenario's name that a test's name must have, and of its steps that the test's body must have.
const LEAST_NAME_SHARE: f64 = 0.5;
const LEAST_STEP_SHARE: f64 = 0.5;
const MOST_TESTS: usize = 3;

#[derive(Serialize)]
pub(super) struct ScenarioTests {
    pub(super) scenario: String,
    pub(super) line: u32,
    pub(super) tests: Vec<TestLink>,
}

#[derive(Serialize)]
pub(super) struct TestLink {
    path: String,
    line: u32,
    name: String,
    basis: &'static str,
}

pub(super) fn link(
    index: &Index,
    tested: &[(&SourceFile, &Notes)],
    promise: &Promise,
    links: &[Link],
) -> Vec<ScenarioTests> {
    let capability = terms(&promise.spec.id);
    let is_near = |file: &SourceFile| {
        let mut subjects = links.iter().map(|link| index.files[link.file].0);
        let is_beside = |subject: &SourceFile| {
            auditscan_engine::paths::parent(&subject.path) == auditscan_engine::paths::parent(&file.path)
        };
        subjects
            .any(|subject| is_beside(subject) || file.imports().any(|(_, target)| target.files().contains(&subject.id)))
            || shared(&capability, &terms(&file.path)) * 2 >= capability.len()
    };
    let near: Vec<bool> = tested.iter().map(|(file, _)| is_near(file)).collect();
    let share = |wanted: &[(Term, f64)], held: &[Term]| {
        let found: f64 =
            wanted.iter().filter(|(term, _)| held.binary_search(term).is_ok()).map(|(_, weight)| weight).sum();
        found / wanted.iter().map(|(_, weight)| weight).sum::<f64>().max(f64::MIN_POSITIVE)
    };
    let weighed =
        |text: &str| terms(text).into_iter().map(|term| (term, index.rarity(term).sqrt())).collect::<Vec<_>>();
    let scenarios = promise.requirement.scenarios().map(|scenario| {
        let (name, steps) = (
            weighed(scenario.name),
            weighed(&scenario.steps.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n")),
        );
        let mut found: Vec<(f64, &'static str, &SourceFile, &Test)> = Vec::new();
        for (&(file, notes), &is_near) in tested
            .iter()
            .zip(&near)
            .filter(|((_, notes), is_near)| **is_near || !notes.anchors.is_empty() || name.len() > 2)
        {
            for test in &notes.tests {
                let mut anchors = notes.anchors.iter().filter(|anchor| test.span.contains(anchor.span));
                let by_name = share(&name, &test.title);
                if anchors.any(|anchor| anchor.names(promise, scenario.name)) {
                    found.push((f64::INFINITY, "comment", file, test));
                } else if by_name >= 1.0 && name.len() > if is_near { 1 } else { 2 } {
                    found.push((by_name + share(&steps, &test.body), "name", file, test));
                } else if is_near && by_name >= LEAST_NAME_SHARE && share(&steps, &test.body) >= LEAST_STEP_SHARE {
                    found.push((by_name + share(&steps, &test.body), "guess", file, test));
                }
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let tests = found.into_iter().take(MOST_TESTS).map(|(_, basis, file, test)| TestLink {
            path: file.path.clone(),
            line: test.line,
            name: test.name.clone(),
            basis,
        });
        ScenarioTests { scenario: scenario.name.to_owned(), line: scenario.heading.number, tests: tests.collect() }
    });
    scenarios.collect()
}
