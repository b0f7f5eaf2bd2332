//! Whether a project has taken a principle on, by saying so or by doing so.

use auditscan_engine::config::{Layer, Quality};
use auditscan_engine::outputs::words::{
    COMMANDS, CONVERSIONS, DISPLAYS, HOUSEKEEPING, LOOKUPS, RECEIPT, REFUSAL, STORAGE_VERBS,
};
use auditscan_engine::outputs::{Answer, Output, Work};
use auditscan_engine::vocabulary::{Words, words};
use auditscan_engine::{Project, paths};
use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::nature::{Nature, has_quantity};

/// Words that two functions can share without doing the same kind of work.
const EMPTY_WORDS: [&str; 11] = ["get", "to", "as", "data", "result", "handler", "handle", "post", "all", "by", "run"];
const FEW_SIBLINGS: usize = 5;

pub(crate) enum Adoption<'p> {
    Declared(&'p Layer),
    Practised {
        /// Those that are most like the output come first.
        by: Vec<&'p Output>,
        /// How many siblings could be judged.
        among: usize,
        /// They are two thirds of all, and several do the same kind of work as the output.
        is_plain: bool,
    },
}

#[derive(PartialEq, Eq, Hash)]
enum Family<'p> {
    Layer(usize),
    Folder(&'p str),
}

pub(crate) struct Calibration<'p> {
    project: &'p Project,
    quality: Quality,
    families: FxHashMap<Family<'p>, Vec<&'p Output>>,
}

impl<'p> Calibration<'p> {
    pub(crate) fn new(project: &'p Project, quality: Quality) -> Self {
        let mut families: FxHashMap<Family, Vec<&Output>> = FxHashMap::default();
        for output in project.outputs().iter().filter(|output| output.answer(quality) != Answer::Unknown) {
            families.entry(family(project, output)).or_default().push(output);
        }
        let is_practised =
            |all: &[&Output]| all.iter().filter(|output| output.practises(quality)).count() * 2 >= all.len();
        families.retain(|_, all| is_practised(all));
        Self { project, quality, families }
    }

    pub(crate) fn is_practised_somewhere(&self) -> bool {
        !self.families.is_empty()
    }

    pub(crate) fn adoption(&self, output: &'p Output) -> Option<Adoption<'p>> {
        let layer = self.project.layer(self.project.file(output.file));
        if let Some(layer) = layer.filter(|layer| layer.outputs.contains(&self.quality)) {
            return Some(Adoption::Declared(layer));
        }
        let all = self.families.get(&family(self.project, output)).filter(|_| self.is_result(output))?;
        let siblings = all.iter().copied().filter(|sibling| !std::ptr::eq(*sibling, output));
        let among = siblings.clone().count();
        let (alike, unlike): (Vec<&Output>, Vec<&Output>) =
            siblings.partition(|sibling| self.are_alike(output, sibling));
        let practising = |group: &[&'p Output]| -> Vec<&'p Output> {
            group.iter().copied().filter(|sibling| sibling.practises(self.quality)).collect()
        };
        let mut by = practising(&alike);
        let (follows_its_kind, has_examples) = (by.len() * 2 > alike.len(), by.len() > 1);
        by.extend(practising(&unlike));
        let is_unanimous = by.len() == among && among > 1;
        let is_plain = has_examples && by.len() * 3 >= among * 2;
        let is_copy = self.quality == Quality::Confidence && output.work != Work::Computes;
        // What a command did is seldom in doubt, unless all of its kind say how sure they are.
        let is_receipt = matches!(self.quality, Quality::Provenance | Quality::Confidence)
            && self.project.config.vocabulary.starts(&COMMANDS, output.name());
        let is_fetched =
            self.quality == Quality::Confidence && self.project.config.vocabulary.starts(&STORAGE_VERBS, output.name());
        let is_expected = if is_receipt {
            follows_its_kind && by.len() == among
        } else if is_fetched {
            follows_its_kind && (has_examples || Nature::of(self.project, output) == Nature::Result)
        } else {
            follows_its_kind || is_unanimous && !is_copy
        };
        // A step that yields no figure is rated by the sibling that takes it further.
        let builds_on_it = |sibling: &&Output| {
            self.project.file(sibling.file).imports().any(|(_, target)| target.files().contains(&output.file))
        };
        let is_step =
            self.quality == Quality::Confidence && !has_quantity(self.project, output) && by.iter().any(builds_on_it);
        // Among many, a bare majority is a folder of two kinds of work, unless they yield this record.
        let is_twin = |sibling: &&&Output| output.fields.iter().all(|field| sibling.fields.contains(field));
        let is_mixed = self.quality != Quality::Null
            && among > FEW_SIBLINGS
            && by.len() * 3 < among * 2
            && by.iter().filter(is_twin).count() < 3;
        (by.len() * 2 > among && !is_mixed && is_expected && !is_step).then_some(Adoption::Practised {
            by,
            among,
            is_plain,
        })
    }

    /// It works something out. Its siblings' habits do not apply to settings or state, nor their doubt to a lookup.
    fn is_result(&self, output: &Output) -> bool {
        let vocabulary = &self.project.config.vocabulary;
        let is_housekeeping = self.quality != Quality::Null
            && (vocabulary.within(&HOUSEKEEPING, output.name()) || vocabulary.starts(&CONVERSIONS, output.name()));
        let is_exact = self.quality == Quality::Confidence
            && (vocabulary.within(&LOOKUPS, output.name()) || Nature::of(self.project, output) < Nature::Record);
        // The lines of a log's formatter are no record of the product.
        let is_layout = self.quality == Quality::Contract && vocabulary.within(&DISPLAYS, output.owner());
        output.is_built
            && !is_layout
            && !is_housekeeping
            && !is_exact
            && !output.fields.iter().all(|field| vocabulary.is(&REFUSAL, field))
    }

    /// They share a verb, a noun, or most of their fields.
    fn are_alike(&self, one: &Output, other: &Output) -> bool {
        let ends = |output: &Output| -> Words {
            let named = words(output.name());
            [named.first(), named.last()]
                .into_iter()
                .flatten()
                .filter(|word| !EMPTY_WORDS.contains(&word.as_str()))
                .cloned()
                .collect()
        };
        // Every handler has `success`, `error` and `data`.
        let is_telling =
            |field: &&CompactString| !self.project.config.vocabulary.is(&RECEIPT, field) && *field != "data";
        let telling = one.fields.iter().filter(is_telling);
        let shared = telling.clone().filter(|field| other.fields.contains(field)).count();
        shared > 0 && shared * 2 >= telling.count() || ends(one).iter().any(|word| ends(other).contains(word))
    }
}

fn family<'p>(project: &'p Project, output: &Output) -> Family<'p> {
    let file = project.file(output.file);
    file.layer.map_or(Family::Folder(paths::parent(&file.path)), Family::Layer)
}
