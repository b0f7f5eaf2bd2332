//! Running a rule on one of its own examples.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::config::{self, Config};
use crate::source::HeldTexts;
use crate::{AnyRule, Example, Project, Workspace, code};

/// A small project, and whether the rule must report something in it or nothing.
#[derive(Clone)]
pub struct Trial {
    /// Where the example is written, as `path:line`.
    pub origin: Option<String>,
    pub is_bad: bool,
    pub files: BTreeMap<String, String>,
}

impl Trial {
    pub(crate) fn of(example: &Example, is_bad: bool) -> Self {
        let files = example.files.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())).collect();
        Self { origin: None, is_bad, files }
    }

    /// What is wrong, if the rule does not do what the example says.
    pub fn failure(&self, rule: &dyn AnyRule) -> Option<String> {
        let config = match self.files.get(config::FILE_NAME).map(|text| Config::parse(text)).transpose() {
            Ok(config) => Arc::new(config.unwrap_or_default()),
            Err(error) => return Some(format!("its config is wrong: {}", code(&error.to_string()))),
        };
        let workspace = Workspace { config, ..Workspace::plain(Path::new(""), None) };
        let project = Project::load(&workspace, Arc::new(HeldTexts::new(self.files.clone())), &[rule], &());
        // Broken code would pass as a good example of anything.
        if let Some((file, reason)) =
            project.files().iter().find_map(|file| Some((file, file.loaded.coverage.reason()?)))
        {
            return Some(format!("{} is not fully read: {reason}", code(&file.path)));
        }
        let mut findings = rule.judge_any(&project, 0);
        findings.retain(|finding| finding.place.as_ref().is_none_or(|place| self.files.contains_key(&place.path)));
        match (findings.first(), self.is_bad) {
            (None, true) => Some("it is not reported".to_owned()),
            (Some(finding), false) => Some(format!("it is reported: {}", finding.message)),
            _ => None,
        }
    }
}
