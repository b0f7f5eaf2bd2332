//! Models that check an output's keys from outside its function.

use super::Output;
use crate::Project;
use crate::facts::Symbol;

impl Output {
    /// A route that names a response model calls it, so the framework may well check its keys.
    pub fn is_served_with_model(&self, project: &Project) -> bool {
        let mut users = project.files().iter().filter(|file| file.is_production()).map(|file| &file.facts().mentions);
        users.any(|names| names.contains("response_model") && names.contains(self.name()))
            || project.file(self.file).facts().mentions.contains("response_model")
    }

    /// A model that validates itself, such as a route's response model, declares exactly its keys.
    pub fn has_model(&self, project: &Project) -> bool {
        let declares = |model: &Symbol| {
            model.bases.iter().any(|base| base.ends_with("BaseModel"))
                && model.fields.len() == self.fields.len()
                && model.fields.iter().all(|field| self.fields.contains(&field.name))
        };
        let family = project.file(self.file).family;
        let files = project.files().iter().filter(|file| file.is_production() && file.family == family);
        self.fields.len() > 1
            && files
                .filter(|file| file.facts().mentions.contains("BaseModel"))
                .flat_map(|file| &file.facts().symbols)
                .any(declares)
    }
}
