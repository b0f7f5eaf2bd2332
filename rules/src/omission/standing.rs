//! How far a layer's declaration reaches.

use auditscan_engine::config::Quality;
use auditscan_engine::outputs::words::STORAGE_VERBS;
use auditscan_engine::outputs::{Answer, Output, Reach, Work};
use auditscan_engine::{Project, Status};
use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::doubt::{Company, ceiling, is_disputable, is_formula};
use super::evidence::Footing;
use super::excuse::{is_excused, keeps_recordings};
use super::nature::{Nature, has_quantity};
use super::need::{is_bare_judgment, is_explained, is_in_large_file, is_telling, is_transparent, need};
use crate::reading::running::is_large;

/// With this many results in a layer, its declaration is taken to be about them.
const MANY_RESULTS: usize = 3;
/// With this many, the steps towards them are not listed one by one.
const BACKLOG: usize = 7;
/// Up to this many outputs that fall short of the others are plain gaps, whatever they yield.
const EXCEPTIONS: usize = 2;
/// With up to this many, short functions are not ranked by how much they need the quality.
const FEW_GAPS: usize = 4;
/// With this many stages of one name in a layer, they are the interchangeable parts of one result.
const MANY_PARTS: usize = 3;

/// What the outputs of a layer that declares a quality are like, as a whole.
#[derive(Default)]
pub(super) struct Standing<'p> {
    with: usize,
    without: usize,
    results: usize,
    has_more_than_formulas: bool,
    /// Outputs that other layers use, and outputs that nothing does.
    used: usize,
    unused: usize,
    /// For `baseline`: the project keeps recorded results, which may pin an output through its caller.
    has_recordings: bool,
    stages: FxHashMap<&'p str, usize>,
    /// The outputs that lack the quality, by their name and fields: the first, and how many there are.
    namesakes: FxHashMap<(&'p str, &'p [CompactString]), (&'p Output, usize)>,
}

impl<'p> Standing<'p> {
    /// One for each layer.
    pub(super) fn of_layers(project: &'p Project, quality: Quality) -> Vec<Self> {
        let layers = &project.config.layers;
        let is_declared = || layers.iter().any(|layer| layer.outputs.contains(&quality));
        let has_recordings = quality == Quality::Baseline && is_declared() && keeps_recordings(project);
        let mut all: Vec<Self> = layers.iter().map(|_| Self { has_recordings, ..Self::default() }).collect();
        for output in project.outputs() {
            let declaring = project.file(output.file).layer.filter(|&at| layers[at].outputs.contains(&quality));
            let Some(layer) = declaring.map(|at| &mut all[at]) else { continue };
            layer.with += usize::from(output.practises(quality));
            layer.without += usize::from(output.answer(quality) == Answer::No);
            layer.results += usize::from(Nature::of(project, output) == Nature::Result);
            layer.has_more_than_formulas = layer.has_more_than_formulas || !is_formula(project, output);
            layer.used += usize::from(output.reach == Reach::Beyond && !(output.is_sent && layers.len() == 1));
            layer.unused += usize::from(output.reach == Reach::Nowhere);
            *layer.stages.entry(output.name()).or_default() += usize::from(output.reach == Reach::Layer);
            if output.answer(quality) == Answer::No {
                layer.namesakes.entry((output.name(), &output.fields)).or_insert((output, 0)).1 += 1;
            }
        }
        all
    }

    /// The status of an omission. Advisory ones are summed up in one finding. For the qualities whose results are
    /// followed through the program, `followed` gives the status that this supports.
    pub(super) fn status(
        &self,
        project: &Project,
        output: &Output,
        quality: Quality,
        followed: impl FnOnce(Footing) -> Option<Status>,
    ) -> Status {
        // What a stage lacks, the output that it feeds may add. What it drops, or cannot refuse, is lost for good.
        let drops = output.dropped.get(quality as usize).is_some_and(Option::is_some);
        let is_exception = self.has_only_exceptions(project, drops);
        if quality == Quality::Null || drops && is_exception && !output.hints_at(project, quality) {
            return if is_handed_on(project, output) { Status::NeedsReview } else { Status::Violation };
        }
        let status = self.by_its_place(project, output, quality);
        let has_many_gaps = self.without > FEW_GAPS && self.has_more_than_formulas;
        let is_ranked = || has_many_gaps && !is_exception || is_telling(project, output);
        let may_matter = || status != Status::Advisory || Nature::of(project, output) >= Nature::Record;
        if matches!(quality, Quality::Lineage | Quality::Contract) && may_matter() && is_ranked() {
            return self.by_its_journey(project, output, quality, status, followed);
        }
        let is_ranked = status != Status::Advisory && is_ranked();
        let status = if is_ranked { status.min(self.by_its_need(project, output, quality)) } else { status };
        if is_exception || status == Status::Advisory {
            return self.unless_pinned(project, output, status);
        }
        let status = match status.min(ceiling(project, output, quality, self.company(output, quality))) {
            Status::Advisory => Status::Advisory,
            status if !is_telling(project, output) => status,
            // Its callers are asked last, since that parses them again.
            status if self.is_plain(project, output, quality, status) && !output.caller_may_add(project, quality) => {
                Status::Violation
            }
            _ if !self.is_practised() && is_disputable(project, output, quality) => Status::Advisory,
            _ => Status::NeedsReview,
        };
        self.unless_pinned(project, output, status)
    }

    fn unless_pinned(&self, project: &Project, output: &Output, status: Status) -> Status {
        let may_be_pinned =
            || self.has_recordings && output.reach != Reach::Nowhere && is_in_large_file(project, output);
        if status == Status::Violation && may_be_pinned() { Status::NeedsReview } else { status }
    }

    fn by_its_journey(
        &self,
        project: &Project,
        output: &Output,
        quality: Quality,
        status: Status,
        followed: impl FnOnce(Footing) -> Option<Status>,
    ) -> Status {
        if self.is_practised() && quality == Quality::Lineage {
            return status;
        }
        let (is_short, is_exception) = (!is_in_large_file(project, output), self.has_only_exceptions(project, false));
        let least = match () {
            () if self.is_practised() => status,
            () if output.reach == Reach::Nowhere && is_whole_program(project) => Status::Advisory,
            // A library's users are out of sight.
            () if is_short && is_exception => status,
            () if is_short && self.without <= FEW_GAPS || is_exception && self.without == 1 => {
                status.min(Status::NeedsReview)
            }
            // Once one output sets an example, the layer's other results are worth a look.
            () if self.with > 0 && status == Status::Violation && output.reach == Reach::Beyond => Status::NeedsReview,
            () => Status::Advisory,
        };
        followed(Footing { status, least }).unwrap_or(status)
    }

    /// The layer is a library, or its gaps are few, so that no doubt counts against one.
    fn has_only_exceptions(&self, project: &Project, drops: bool) -> bool {
        let is_library = project.config.layers.len() == 1;
        self.used == 0 && (is_library || self.without <= FEW_GAPS || self.is_practised())
            || self.without <= EXCEPTIONS && (drops || self.is_practised())
    }

    /// What its nature allows, less what its place in the layer speaks against.
    fn by_its_place(&self, project: &Project, output: &Output, quality: Quality) -> Status {
        let is_stage = output.reach == Reach::Layer;
        // Where the declaration is still an aim for many results, their owners need the plain gaps first.
        let is_aim = |many: usize| self.results >= many && !self.is_practised();
        let takes_excuses = self.is_application() || is_aim(MANY_RESULTS);
        // Nothing calls a library's functions, so that tells only among functions that are called.
        let is_left_over = output.reach == Reach::Nowhere && is_aim(MANY_RESULTS) && self.used > 2 * self.unused;
        match self.by_its_nature(project, output, quality) {
            Status::Advisory => Status::Advisory,
            _ if is_stage && self.stages[output.name()] >= MANY_PARTS => Status::Advisory,
            _ if self.repeats_another(output) && !self.is_practised() => Status::Advisory,
            _ if is_aim(BACKLOG) && (is_stage || output.reach == Reach::File) => Status::Advisory,
            _ if takes_excuses && is_excused(project, output, quality) => Status::Advisory,
            _ if self.is_application() && (output.reach == Reach::File || output.work == Work::Fixed) => {
                Status::Advisory
            }
            Status::NeedsReview if is_left_over => Status::Advisory,
            Status::Violation if output.hints_at(project, quality) => Status::NeedsReview,
            Status::Violation if is_stage || is_handed_on(project, output) || is_left_over => Status::NeedsReview,
            status => status,
        }
    }

    /// A result that is its layer's only gap is always shown, and so is a judgment among outputs that set an example.
    fn by_its_need(&self, project: &Project, output: &Output, quality: Quality) -> Status {
        let is_shown = || {
            Nature::of(project, output) == Nature::Result
                && !is_explained(project, output, quality)
                && (self.without == 1 || self.is_practised() && output.judgment(project) > 0)
        };
        match need(project, output, quality) {
            Status::Advisory if is_shown() => Status::NeedsReview,
            need => need,
        }
    }

    fn company(&self, output: &Output, quality: Quality) -> Company {
        Company {
            // A golden file of a whole result pins the functions behind it as well.
            may_cover_it: quality == Quality::Baseline && self.with > 0,
            leaves_it_unused: self.leaves_unused(output) && self.without > FEW_GAPS,
            has_larger_results: self.without > MANY_RESULTS && self.has_more_than_formulas,
        }
    }

    /// Whether a gap that has `status` so far leaves no doubt, by what the result is made of.
    fn is_plain(&self, project: &Project, output: &Output, quality: Quality, status: Status) -> bool {
        if !matches!(quality, Quality::Provenance | Quality::Confidence) {
            return status == Status::Violation && !self.leaves_unused(output);
        }
        let is_slight = self.without > EXCEPTIONS && is_transparent(project, output);
        status == Status::Violation && !is_slight || is_bare_judgment(project, output, quality)
    }

    /// Other layers use some of its outputs, and nothing uses this one.
    fn leaves_unused(&self, output: &Output) -> bool {
        output.reach == Reach::Nowhere && self.used > 0
    }

    /// Plug-ins that yield one record under one name are mended together, so the first speaks for all.
    fn repeats_another(&self, output: &Output) -> bool {
        let namesakes = self.namesakes.get(&(output.name(), output.fields.as_slice()));
        namesakes.is_some_and(|&(first, count)| count >= MANY_PARTS && !std::ptr::eq(first, output))
    }

    /// Other layers use it, and none of its outputs leads the way: its declaration is about what they get from it.
    fn is_application(&self) -> bool {
        self.used > 0 && self.without > 1 && !self.is_practised()
    }

    /// At least half of the others have the quality, so the project means the declaration for all of them.
    fn is_practised(&self) -> bool {
        self.with > 0 && self.with + 1 >= self.without
    }

    /// It is practised, and by more than one or two.
    pub(super) fn is_habit(&self) -> bool {
        self.is_practised() && self.with > EXCEPTIONS
    }

    fn by_its_nature(&self, project: &Project, output: &Output, quality: Quality) -> Status {
        let is_practised = self.is_practised();
        let is_rated = [Quality::Provenance, Quality::Confidence].iter().any(|&other| output.practises(other));
        let is_shape = quality == Quality::Contract;
        let is_among_results = self.results >= MANY_RESULTS || self.is_application() && self.without >= MANY_RESULTS;
        let is_stored = project.config.vocabulary.starts(&STORAGE_VERBS, output.name());
        let has_quantity = has_quantity(project, output);
        match Nature::of(project, output) {
            Nature::Result => Status::Violation,
            _ if is_practised && (is_shape || has_quantity && output.work == Work::Computes) => Status::Violation,
            Nature::Record if is_rated && !is_among_results => Status::Violation,
            Nature::Chore | Nature::Machinery if is_rated && output.is_built && !is_among_results => Status::Violation,
            Nature::Likely if is_rated || is_practised || !is_among_results => Status::Violation,
            Nature::Likely => Status::NeedsReview,
            Nature::Record if is_practised && output.is_built => Status::Violation,
            Nature::Record | Nature::Chore if is_among_results => Status::Advisory,
            Nature::Record | Nature::Chore if !output.is_built && self.results > 0 => Status::Advisory,
            Nature::Record if is_shape => Status::Violation,
            Nature::Record if !is_stored => Status::NeedsReview,
            Nature::Chore if is_shape || is_practised && has_quantity => Status::NeedsReview,
            Nature::Machinery if is_practised && output.work == Work::Fixed && output.is_built => Status::NeedsReview,
            Nature::Record | Nature::Chore | Nature::Machinery => Status::Advisory,
        }
    }
}

/// It has layers and many files, so what none of them uses is left over, and no library's offer.
pub(super) fn is_whole_program(project: &Project) -> bool {
    project.config.layers.len() > 1 && is_large(project)
}

/// A stored record that is only handed on may be meant to stay as it is.
fn is_handed_on(project: &Project, output: &Output) -> bool {
    !output.is_built && project.config.vocabulary.starts(&STORAGE_VERBS, output.name())
}
