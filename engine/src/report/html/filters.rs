//! The findings' filters: radio buttons, and style rules that hide what the chosen ones leave out.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::WORST_FIRST;
use crate::report::{Report, Reported};
use crate::{paths, printable};

/// The most folders or layers to choose from; the rarest share a last choice.
const MOST_PLACES: usize = 12;

pub(super) struct Filters(Vec<Filter>);

struct Filter {
    name: &'static str,
    /// Each label, with its number of findings.
    choices: Vec<(String, usize)>,
    /// For each finding, the position of its choice.
    chosen: Vec<usize>,
}

impl Filter {
    /// The commonest labels come first, unless `rank` orders them.
    fn new(name: &'static str, labels: Vec<&str>, most: usize, rank: impl Fn(&str) -> usize) -> Self {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        labels.iter().for_each(|label| *counts.entry(label).or_default() += 1);
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(label, count)| (rank(label), std::cmp::Reverse(count)));
        let rest: usize = counts.drain(most.min(counts.len())..).map(|(_, count)| count).sum();
        let position = |label: &&str| counts.iter().position(|(known, _)| known == label).unwrap_or(counts.len());
        let chosen = labels.iter().map(position).collect();
        counts.extend((rest > 0).then_some(("elsewhere", rest)));
        Self { name, choices: counts.into_iter().map(|(label, count)| (printable(label), count)).collect(), chosen }
    }
}

impl Filters {
    pub(super) fn of(report: &Report) -> Self {
        let findings = || report.findings.iter();
        let severity = |label: &str| WORST_FIRST.iter().position(|status| status.name() == label).unwrap_or_default();
        let place = match report.layering.as_ref().filter(|layering| !layering.layers.is_empty()) {
            Some(layering) => {
                let name = |found: &Reported| layering.layer_of(found.path()).map(|at| &*layering.layers[at].name);
                let names = findings().map(|found| name(found).unwrap_or("in no layer"));
                Filter::new("layer", names.collect(), MOST_PLACES, |_| 0)
            }
            None => Filter::new("folder", folders(&report.findings), MOST_PLACES, |_| 0),
        };
        let mut filters = vec![
            Filter::new("status", findings().map(|found| found.status.name()).collect(), usize::MAX, severity),
            Filter::new("rule", findings().map(|found| found.rule.id).collect(), usize::MAX, |_| 0),
            place,
        ];
        filters.retain(|filter| filter.choices.len() > 1);
        Self(filters)
    }

    /// The classes by which the style rules know a finding.
    pub(super) fn classes(&self, finding: usize) -> String {
        self.0.iter().map(|filter| format!(" {}-{}", filter.name, filter.chosen[finding])).collect()
    }

    /// Holds no audited text. A finding that a link points at stays visible.
    pub(super) fn style(&self) -> String {
        let ids = self.0.iter().flat_map(|filter| (0..filter.choices.len()).map(|at| format!("{}-{at}", filter.name)));
        ids.map(|id| format!("form:has(#{id}:checked) + div > :not(.{id}, :target) {{ display: none; }}\n")).collect()
    }

    pub(super) fn form(&self) -> Markup {
        html! {
            form { @for Filter { name, choices, .. } in &self.0 {
                div role="radiogroup" aria-label=(name) {
                    span.quiet { (name) }
                    label { input type="radio" name=(name) checked; "all" }
                    @for (position, (text, count)) in choices.iter().enumerate() {
                        label { input type="radio" name=(name) id={ (name) "-" (position) }; (text) " " small { (count) } }
                    }
                }
            } }
        }
    }
}

/// Each finding's folder, one level below the folder that holds them all.
fn folders(findings: &[Reported]) -> Vec<&str> {
    let all = || findings.iter().filter_map(Reported::path);
    let holds_all = |folder: &&str| all().all(|path| paths::is_within(path, folder));
    let common = all().next().and_then(|first| paths::ancestors(first).find(holds_all)).unwrap_or_default();
    let folder = |path| {
        let below = paths::ancestors(path).take_while(|&folder| folder != common).last();
        below.unwrap_or(if common.is_empty() { "." } else { common })
    };
    findings.iter().map(|finding| finding.path().map_or("the whole project", folder)).collect()
}
