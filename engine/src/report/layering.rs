//! The declared layers, and how many imports run down between them.

use std::collections::BTreeMap;

use crate::Project;

pub(super) struct Layering {
    /// From the top.
    pub(super) layers: Vec<Layer>,
    /// Production imports, by the positions of the higher layer and the lower.
    pub(super) imports: BTreeMap<(usize, usize), usize>,
    /// The layer of each file that has one.
    pub(super) members: BTreeMap<String, usize>,
}

pub(super) struct Layer {
    pub(super) name: String,
    pub(super) is_source_truth: bool,
}

impl Layering {
    pub(super) fn of(project: &Project) -> Self {
        let (mut imports, mut members) = (BTreeMap::new(), BTreeMap::new());
        for (file, from) in project.files().iter().filter_map(|file| Some((file, file.layer?))) {
            members.insert(file.path.clone(), from);
            for (_, target) in file.imports().filter(|(fact, _)| file.is_production() && !fact.import.in_test) {
                let below = target.files().iter().filter_map(|&id| project.file(id).layer).find(|&to| to > from);
                below.into_iter().for_each(|to| *imports.entry((from, to)).or_default() += 1);
            }
        }
        let layers = project.config.layers.iter();
        let layers = layers.map(|layer| Layer { name: layer.name().to_owned(), is_source_truth: layer.source_truth });
        Self { layers: layers.collect(), imports, members }
    }

    pub(super) fn layer_of(&self, path: Option<&str>) -> Option<usize> {
        self.members.get(path?).copied()
    }
}
