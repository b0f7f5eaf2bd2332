//! `index.md`, `gaps.md`, and the dashboard for the terminal.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use auditscan_engine::printable;

use super::classify::Class;
use super::gap::{Gap, GapKind};
use super::module_pages::{citation, describe, section};
use super::outcome::{View, is_pending};
use super::record::{ModuleState, State};
use super::scenarios::ScenarioTests;
use crate::prose::{as_code, as_text};

const TOP_GAPS: usize = 10;
/// So that one file, or one fault repeated, does not fill the list.
const MOST_TOP_GAPS_A_FILE: usize = 2;

pub(super) struct Overview<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) date: &'a str,
    /// What kind of audit this is, a line each.
    pub(super) preface: Vec<String>,
    /// For an incremental audit, how many modules there are in all.
    pub(super) of_modules: Option<usize>,
    pub(super) scenarios: &'a [Vec<ScenarioTests>],
    pub(super) states: Option<(&'a State, &'a State)>,
    /// In a pre-archive audit, the findings on today's specs that the change would take away.
    pub(super) resolved_by_archive: Option<Vec<String>>,
    pub(super) change_faults: Vec<String>,
}

impl Overview<'_> {
    fn of_kinds(&self, kinds: &'static [GapKind]) -> impl Iterator<Item = &Gap> + Clone {
        self.view.verified().filter(|gap| kinds.contains(&gap.kind))
    }

    fn promises(&self) -> impl Iterator<Item = &Gap> + Clone {
        self.of_kinds(&[GapKind::UnimplementedPromise, GapKind::MissingSymbol])
    }

    fn untested(&self) -> Vec<String> {
        let study = self.view.study;
        let is_shown = |promise: usize| {
            self.view.modules.is_empty()
                || study.links[promise]
                    .first()
                    .is_none_or(|link| self.view.modules.values().any(|files| files.contains(&link.file)))
        };
        let shown = self.scenarios.iter().enumerate().filter(|(promise, _)| is_shown(*promise));
        let untested = shown.flat_map(|(promise, scenarios)| {
            scenarios
                .iter()
                .filter(|found| found.tests.is_empty())
                .map(move |found| (&study.promises[promise].requirement, found))
        });
        untested
            .map(|(requirement, found)| {
                format!(
                    "{} § {} – {}",
                    as_code(&format!("{}:{}", requirement.path, found.line)),
                    as_text(&requirement.name),
                    as_text(&found.scenario)
                )
            })
            .collect()
    }

    fn summary(&self) -> Vec<String> {
        let counts = self.view.totals();
        let share = |count: usize| count * 100 / counts.behavioral().max(1);
        let modules = self.view.modules.len();
        let note = self
            .of_modules
            .map(|all| format!(" (incremental – {modules} of {all} modules analyzed)"))
            .unwrap_or_default();
        let mut lines = vec![
            format!("Modules analyzed: {modules}{note}"),
            format!("Total behavioral branches: {}", counts.behavioral()),
            format!("Covered by specs: {} ({}%)", counts.covered, share(counts.covered)),
            format!("Undecided: {} ({}%)", counts.undecided, share(counts.undecided)),
            format!("Behavioral gaps (verified): {}", self.of_kinds(&[GapKind::UncoveredBehavioral]).count()),
            format!("Implementation detail (no spec needed): {}", counts.uncovered_implementation),
            format!("Contradictions (verified): {}", self.of_kinds(&[GapKind::Contradiction]).count()),
            format!("Unimplemented spec promises: {}", self.promises().count()),
            format!("Scenarios with no test found: {}", self.untested().len()),
            format!("False positives suppressed: {}", self.view.gaps.len() - self.view.verified().count()),
        ];
        lines.extend(
            self.resolved_by_archive
                .is_some()
                .then(|| format!("Would resolve on archive: {}", counts.would_resolve_on_archive)),
        );
        let (unread, lapsed) = (self.unread().len(), self.view.outcome.lapsed_answers);
        lines.extend((unread > 0).then(|| format!("Files not read: {unread}")));
        lines.extend((lapsed > 0).then(|| format!("Stored answers that lapsed: {lapsed}")));
        lines
    }

    fn unread(&self) -> Vec<String> {
        let files = self.view.study.project.files().iter().filter(|file| file.is_production());
        files.filter_map(|file| Some(format!("{} – {}", as_code(&file.path), file.not_read()?))).collect()
    }

    fn top_gaps(&self) -> Vec<&Gap> {
        let mut top: Vec<&Gap> = Vec::new();
        for gap in self.of_kinds(&[GapKind::UnappliableDelta, GapKind::Contradiction, GapKind::UncoveredBehavioral]) {
            let path = |gap: &Gap| gap.spot().map(|spot| spot.place.path.clone());
            let neighbours: Vec<&&Gap> = top.iter().filter(|other| path(other) == path(gap)).collect();
            let is_fresh = neighbours.len() < MOST_TOP_GAPS_A_FILE
                && neighbours.iter().all(|other| other.function != gap.function)
                && top.iter().all(|other| other.topic != gap.topic);
            if top.len() < TOP_GAPS && (is_fresh || gap.is_proved) {
                top.push(gap);
            }
        }
        top
    }

    pub(super) fn dashboard(&self) -> String {
        let study = self.view.study;
        let (files, mapped) =
            (study.index.files.len(), (0..study.index.files.len()).filter(|&file| study.is_mapped(file)).count());
        let capabilities: BTreeSet<&str> = study.promises.iter().map(|promise| promise.spec.id.as_str()).collect();
        let homeless = study.links.iter().filter(|links| !links.iter().any(|link| link.is_likely)).count();
        let mut text = format!(
            "Spec audit inventory: {} code files, {} capabilities\n  {mapped} production files mapped to capabilities, {} with no spec, {homeless} requirements with no likely file\n\n",
            study.code_files.len(),
            capabilities.len(),
            files - mapped
        );
        self.summary().iter().for_each(|line| text += &format!("{line}\n"));
        let mut topics = BTreeSet::new();
        let promises = self.promises().filter(|gap| topics.insert(&gap.topic)).take(TOP_GAPS).collect();
        for (heading, gaps) in [("Top gaps", self.top_gaps()), ("Unimplemented spec promises", promises)] {
            text += &if gaps.is_empty() { String::new() } else { format!("\n{heading}:\n") };
            for gap in gaps {
                let _ = writeln!(
                    text,
                    "  {}\n    {}",
                    printable(&gap.spot().map(ToString::to_string).unwrap_or_default()),
                    printable(&gap.description)
                );
            }
        }
        text
    }

    pub(super) fn index(&self) -> String {
        let view = self.view;
        let mut page = format!("# Spec Audit – {}\n\n", self.date);
        self.preface.iter().for_each(|line| page += &format!("{}\n\n", as_text(line)));
        page += "## Summary\n\n";
        self.summary().iter().for_each(|line| page += &format!("- {line}\n"));
        page += "\n## Coverage by Module\n\n| Module | Branches | Covered | Gaps | Contradictions | Undecided |\n|---|---|---|---|---|---|\n";
        for (name, files) in &view.modules {
            let counts = view.counts(files);
            let gaps =
                |kind| view.verified().filter(|gap| gap.kind == kind && view.module_of(gap) == Some(name)).count();
            let (name, percent) =
                (as_text(name).replace('|', "\\|"), counts.covered * 100 / counts.behavioral().max(1));
            let (behavioral, contradictions) = (gaps(GapKind::UncoveredBehavioral), gaps(GapKind::Contradiction));
            let _ = writeln!(
                page,
                "| {name} | {} | {} ({percent}%) | {behavioral} | {contradictions} | {} |",
                counts.behavioral(),
                counts.covered,
                counts.undecided
            );
        }
        let with_module =
            |gap: &Gap| format!("**{}** – {}", as_text(view.module_of(gap).unwrap_or("specs")), describe(gap));
        section(&mut page, "## Top Gaps (by impact)", self.top_gaps().into_iter().map(with_module));
        section(&mut page, "## Unimplemented Spec Promises", self.promises().map(describe));
        if let Some(resolved) = &self.resolved_by_archive {
            section(
                &mut page,
                "## Would Resolve on Archive",
                self.pending_branches().into_iter().chain(resolved.iter().cloned()),
            );
        }
        section(
            &mut page,
            "## Verified False Positives",
            view.gaps.iter().filter(|gap| gap.refuted_at.is_some()).map(|gap| describe(gap)),
        );
        let _ = write!(page, "\n## Delta from Last Audit\n\n{}", self.delta());
        section(&mut page, "## Faults in Active Changes", self.change_faults.iter().map(|fault| as_text(fault)));
        section(&mut page, "## Files Not Read", self.unread());
        section(&mut page, "## Scenarios With No Test Found", self.untested());
        page
    }

    fn pending_branches(&self) -> Vec<String> {
        let view = self.view;
        let branches = view.modules.values().flatten().flat_map(|&file| {
            view.study.index.files[file]
                .1
                .branches
                .iter()
                .zip(&view.outcome.verdicts[file])
                .map(move |pair| (file, pair))
        });
        let pending = branches.filter(|(_, (branch, verdict))| {
            branch.follows.is_none() && verdict.class == Class::Covered && is_pending(view.study, verdict)
        });
        pending
            .filter_map(|(file, (branch, verdict))| {
                Some(format!(
                    "{} – covered by {}",
                    as_code(&format!("{}:{}", view.study.path(file), branch.line)),
                    citation(view, verdict)?
                ))
            })
            .collect()
    }

    fn delta(&self) -> String {
        let Some((before, now)) = self.states else { return "First audit – no delta available.\n".to_owned() };
        // A module that is gone took its gaps with it.
        let is_compared =
            |name: &str| name.is_empty() || self.view.modules.contains_key(name) || !now.modules.contains_key(name);
        let compared = |state: &'_ State| -> (BTreeSet<String>, f64) {
            let modules: Vec<&ModuleState> =
                state.modules.iter().filter(|(name, _)| is_compared(name)).map(|(_, module)| module).collect();
            let (covered, all) = modules.iter().fold((0, 0), |(covered, all), module| {
                (covered + module.counts.covered, all + module.counts.behavioral())
            });
            (
                modules.iter().flat_map(|module| module.gaps.iter().cloned()).collect(),
                covered as f64 / all.max(1) as f64,
            )
        };
        let ((old, then), (new, today)) = (compared(before), compared(now));
        format!(
            "- New gaps since last audit: {}\n- Gaps resolved since last audit: {}\n- New modules added: {}\n- Coverage trend: {}\n",
            new.difference(&old).count(),
            old.difference(&new).count(),
            self.view.modules.keys().filter(|name| !before.modules.contains_key(**name)).count(),
            ["declining", "stable", "improving"][(today.total_cmp(&then) as i8 + 1) as usize],
        )
    }

    pub(super) fn gaps(&self) -> String {
        let view = self.view;
        let mut page = format!("# Spec Gaps – {}\n\n## Verified Gaps\n", self.date);
        section(
            &mut page,
            "### Contradictions",
            self.of_kinds(&[GapKind::UnappliableDelta, GapKind::Contradiction]).map(describe),
        );
        let mut clusters: BTreeMap<(&str, &str), Vec<&Gap>> = BTreeMap::new();
        for gap in self.of_kinds(&[GapKind::UncoveredBehavioral]) {
            let capability = gap.promise.map_or("no capability", |promise| &view.study.promises[promise].spec.id);
            clusters.entry((view.module_of(gap).unwrap_or("specs"), capability)).or_default().push(gap);
        }
        for ((module, capability), gaps) in clusters {
            section(
                &mut page,
                &format!("### {} – {}", as_text(module), as_text(capability)),
                gaps.into_iter().map(describe),
            );
        }
        section(&mut page, "### Unimplemented Spec Promises", self.promises().map(describe));
        section(
            &mut page,
            "### Comments That Name No Requirement",
            self.of_kinds(&[GapKind::StaleAnchor]).map(describe),
        );
        section(
            &mut page,
            "## Verified False Positives",
            view.gaps.iter().filter(|gap| gap.refuted_at.is_some()).map(|gap| describe(gap)),
        );
        page
    }
}
