//! All that one audit finds in the whole tree, and the part of it that a run reports.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use auditscan_engine::git::Git;
use auditscan_engine::{Place, code, paths};
use serde::{Deserialize, Serialize};

use super::answers::Answers;
use super::classify::{Class, Classifier, Verdict};
use super::comparison::Comparer;
use super::gap::{Gap, GapKind, Spot};
use super::layout::Excludes;
use super::openspec::archive::Refusal;
use super::presence::Presence;
use super::study::Study;
use super::{Only, unkept};

pub(super) struct Outcome {
    /// For each file of the index, for each branch.
    pub(super) verdicts: Vec<Vec<Verdict>>,
    /// The weightiest first.
    pub(super) gaps: Vec<Gap>,
    /// Stored answers whose code or requirement has changed.
    pub(super) lapsed_answers: usize,
}

impl Outcome {
    pub(super) fn of(study: &Study, answers: &Answers, git: Option<&Git>, refusals: &[Refusal]) -> Result<Self> {
        git.map(Git::require_no_pipe).transpose()?;
        let (excludes, names) = (Excludes::of(study.settings)?, unkept::names(&study.promises));
        let presence = Presence::of(study, &excludes, &names);
        let absent: Vec<&str> = names.into_iter().filter(|name| !presence.has_name(name)).collect();
        let comparer = Comparer::new(study, &presence);
        let classify = || {
            let classifier = Classifier::new(&comparer);
            let verdicts = classifier.all(answers);
            let gaps: Vec<Gap> =
                verdicts.iter().enumerate().flat_map(|(file, verdicts)| classifier.gaps(file, verdicts)).collect();
            (verdicts, gaps)
        };
        let (deletions, (verdicts, mut gaps)) = rayon::join(
            || git.map(|git| unkept::deletions(study, &excludes, git, &absent)).unwrap_or_default(),
            classify,
        );
        // A message that a branch has in other words is a contradiction, and not also gone.
        let explained: Vec<Place> = gaps.iter().filter_map(|gap| Some(gap.spec.as_ref()?.place.clone())).collect();
        let cited = verdicts.iter().flatten().filter_map(|verdict| verdict.citation);
        let cited: Vec<Place> = cited
            .map(|citation| Spot::of_clause(&study.promises[citation.promise], comparer.clause(citation)).place)
            .collect();
        let is_new = |gap: &Gap| {
            gap.impact > 0
                || gap.spec.as_ref().is_none_or(|spot| !explained.contains(&spot.place) && !cited.contains(&spot.place))
        };
        gaps.extend(unkept::gaps(study, &presence, &deletions).into_iter().filter(is_new));
        gaps.extend(unkept::stale_anchors(study));
        gaps.extend(refusals.iter().map(|refusal| Gap {
            spec: Some(Spot { place: Place::new(&refusal.path, Default::default()), line: 1 }),
            is_proved: true,
            ..Gap::new(
                GapKind::UnappliableDelta,
                "refused",
                format!("{} cannot be archived: {}.", code(&refusal.path), refusal.reason),
            )
        }));
        let claimed = answers.gaps(study);
        let own = |(file, verdicts): (usize, &Vec<Verdict>)| {
            study.index.files[file]
                .1
                .branches
                .iter()
                .zip(verdicts)
                .filter(|(branch, _)| answers.verdict(study, file, branch).is_some())
                .count()
        };
        let in_use = claimed.len()
            + verdicts.iter().enumerate().map(own).sum::<usize>()
            + study.promises.iter().filter_map(|promise| answers.files_of(promise)).count();
        gaps.extend(claimed);
        gaps.sort_by_key(|gap| (gap.kind, !gap.is_proved, std::cmp::Reverse(gap.impact)));
        Ok(Self { verdicts, gaps, lapsed_answers: answers.len().saturating_sub(in_use) })
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Counts {
    pub(super) total: usize,
    pub(super) covered: usize,
    /// Covered by a requirement of the change that is about to be archived.
    pub(super) would_resolve_on_archive: usize,
    pub(super) uncovered_behavioral: usize,
    pub(super) uncovered_implementation: usize,
    pub(super) contradictions: usize,
    pub(super) undecided: usize,
}

impl Counts {
    fn add(&mut self, study: &Study, verdict: &Verdict) {
        self.total += 1;
        *match verdict.class {
            Class::Covered if is_pending(study, verdict) => &mut self.would_resolve_on_archive,
            Class::Covered => &mut self.covered,
            Class::UncoveredBehavioral => &mut self.uncovered_behavioral,
            Class::UncoveredImplementation => &mut self.uncovered_implementation,
            Class::Contradicts => &mut self.contradictions,
            Class::Undecided => &mut self.undecided,
        } += 1;
    }

    /// Every branch that is not shown to be a detail, the undecided ones included.
    pub(super) fn behavioral(self) -> usize {
        self.total - self.uncovered_implementation
    }

    /// In percent. Where nothing needs a spec, nothing lacks one.
    pub(super) fn coverage(self) -> f64 {
        if self.behavioral() == 0 {
            100.0
        } else {
            (self.covered + self.would_resolve_on_archive) as f64 * 100.0 / self.behavioral() as f64
        }
    }
}

pub(super) fn is_pending(study: &Study, verdict: &Verdict) -> bool {
    verdict.citation.is_some_and(|citation| study.promises[citation.promise].requirement.is_pending)
}

/// The files and gaps that a run is about.
pub(super) struct View<'a> {
    pub(super) study: &'a Study<'a>,
    pub(super) outcome: &'a Outcome,
    /// The positions of each module's files.
    pub(super) modules: BTreeMap<&'a str, Vec<usize>>,
    pub(super) gaps: Vec<&'a Gap>,
}

impl<'a> View<'a> {
    pub(super) fn new(study: &'a Study<'a>, outcome: &'a Outcome, scope: &str, only: Option<Only>) -> Self {
        let is_wanted = |file: usize| match only {
            Some(Only::SpecGaps) => false,
            Some(side) => study.is_mapped(file) == (side == Only::Mapped),
            None => true,
        };
        let mut modules: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for file in
            (0..study.index.files.len()).filter(|&file| paths::is_within(study.path(file), scope) && is_wanted(file))
        {
            modules.entry(study.module(study.path(file))).or_default().push(file);
        }
        let files: BTreeSet<&str> = modules.values().flatten().map(|&file| study.path(file)).collect();
        let is_shown = |gap: &&Gap| match (gap.kind, file_of(study, gap)) {
            (GapKind::UnappliableDelta, _) => true,
            (GapKind::UnimplementedPromise, file) => {
                only != Some(Only::Unmapped)
                    && (scope.is_empty() || file.is_some_and(|path| paths::is_within(path, scope)))
            }
            (_, file) => {
                file.is_none_or(|path| files.contains(path) || only.is_none() && paths::is_within(path, scope))
            }
        };
        Self { study, outcome, gaps: outcome.gaps.iter().filter(is_shown).collect(), modules }
    }

    /// The same view of fewer modules.
    pub(super) fn within(&self, names: &BTreeSet<&str>) -> Self {
        let modules = self
            .modules
            .iter()
            .filter(|(name, _)| names.contains(*name))
            .map(|(name, files)| (*name, files.clone()))
            .collect();
        let gaps = self
            .gaps
            .iter()
            .copied()
            .filter(|gap| self.module_of(gap).is_none_or(|name| names.contains(name)))
            .collect();
        Self { modules, gaps, ..*self }
    }

    pub(super) fn module_of(&self, gap: &Gap) -> Option<&'a str> {
        file_of(self.study, gap).map(|path| self.study.module(path))
    }

    pub(super) fn counts(&self, files: impl IntoIterator<Item = &'a usize>) -> Counts {
        let mut counts = Counts::default();
        files
            .into_iter()
            .flat_map(|&file| &self.outcome.verdicts[file])
            .for_each(|verdict| counts.add(self.study, verdict));
        counts
    }

    pub(super) fn totals(&'a self) -> Counts {
        self.counts(self.modules.values().flatten())
    }

    pub(super) fn verified(&self) -> impl Iterator<Item = &'a Gap> + Clone {
        self.gaps.iter().copied().filter(|gap| gap.refuted_at.is_none())
    }
}

fn file_of<'a>(study: &'a Study, gap: &'a Gap) -> Option<&'a str> {
    gap.code.as_ref().map(|spot| spot.place.path.as_str()).or_else(|| study.home(gap.promise?))
}
