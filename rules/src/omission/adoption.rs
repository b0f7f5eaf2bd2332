//! Whether a project has taken a principle on, by saying so or by doing so.

use auditscan_engine::config::{Layer, Quality};
use auditscan_engine::outputs::{Answer, Output};
use auditscan_engine::{Project, paths};
use rustc_hash::FxHashMap;

pub(crate) enum Adoption<'p> {
    Declared(&'p Layer),
    Practised {
        by: Vec<&'p Output>,
        /// How many siblings could be judged.
        among: usize,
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
        Self { project, quality, families }
    }

    pub(crate) fn is_practised_somewhere(&self) -> bool {
        let practising = |all: &[&Output]| all.iter().filter(|output| output.practises(self.quality)).count();
        self.families.values().any(|all| practising(all) * 2 >= all.len())
    }

    pub(crate) fn adoption(&self, output: &'p Output) -> Option<Adoption<'p>> {
        let layer = self.project.layer(self.project.file(output.file));
        if let Some(layer) = layer.filter(|layer| layer.outputs.contains(&self.quality)) {
            return Some(Adoption::Declared(layer));
        }
        let all = self.families.get(&family(self.project, output))?;
        let siblings = all.iter().copied().filter(|sibling| !std::ptr::eq(*sibling, output));
        let among = siblings.clone().count();
        let by: Vec<&Output> = siblings.filter(|sibling| sibling.practises(self.quality)).collect();
        (by.len() * 2 > among).then_some(Adoption::Practised { by, among, is_plain: true })
    }
}

fn family<'p>(project: &'p Project, output: &Output) -> Family<'p> {
    let file = project.file(output.file);
    file.layer.map_or(Family::Folder(paths::parent(&file.path)), Family::Layer)
}
