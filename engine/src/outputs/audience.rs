//! Who uses a function of a layer, as far as names tell.

use auditscan_grammars::Family;
use rustc_hash::FxHashSet;

use crate::facts::{Mentions, imported_name};
use crate::{Project, SourceFile};

/// How far the users of a function lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    File,
    Layer,
    Beyond,
    /// It has none in this project, as with a library's.
    Nowhere,
}

pub(super) struct Audience<'p> {
    inside: Vec<&'p SourceFile>,
    used_outside: Mentions,
    /// A name that is renamed or re-exported is imported, and never mentioned.
    imported_outside: FxHashSet<&'p str>,
}

impl<'p> Audience<'p> {
    /// One for each layer, or `None` where the layer declares no outputs.
    pub(super) fn of_layers(project: &'p Project) -> Vec<Option<Self>> {
        let layers = project.config.layers.iter().enumerate();
        layers.map(|(position, layer)| (!layer.outputs.is_empty()).then(|| Self::of(project, position))).collect()
    }

    fn of(project: &'p Project, layer: usize) -> Self {
        let production = project.files().iter().filter(|file| file.is_production());
        let (inside, outside): (Vec<_>, Vec<_>) = production.partition(|file| file.layer == Some(layer));
        let imports = outside.iter().flat_map(|&file| &file.facts().imports).filter(|fact| !fact.import.in_test);
        let imported = imports.filter_map(|fact| imported_name(&fact.import));
        Self {
            inside,
            used_outside: Mentions::union(outside.iter().map(|file| &file.facts().mentions)),
            imported_outside: imported.collect(),
        }
    }

    pub(super) fn reach(&self, project: &Project, home: &SourceFile, function: &str) -> Reach {
        let (owner, name) = function.rsplit_once('.').unwrap_or(("", function));
        // Many types have an `analyze`, and nothing can call that of a class which nothing names or imports.
        let is_abandoned = matches!(home.family, Some(Family::Python | Family::Script))
            && !owner.is_empty()
            && !project.is_used(owner)
            && !self.imported_outside.contains(owner);
        // `mod decay;` names a module, and not the function that has its name.
        let uses = |file: &SourceFile| {
            file.facts().mentions.contains(name) && file.facts().modules.iter().all(|module| module.name != name)
        };
        match () {
            () if is_abandoned || project.is_stranded(home) => Reach::Nowhere,
            () if self.used_outside.contains(name) || self.imported_outside.contains(name) => Reach::Beyond,
            () if self.inside.iter().any(|file| file.id != home.id && uses(file)) => Reach::Layer,
            () if uses(home) => Reach::File,
            () => Reach::Nowhere,
        }
    }
}
