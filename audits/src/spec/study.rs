//! The specs and the code, read and linked. Every command that compares them starts here.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;
use auditscan_engine::audit::Survey;
use auditscan_engine::{Project, SourceFile, printable};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::answers::Answers;
use super::clauses::{self, Promise};
use super::layout;
use super::mapping::{self, Link};
use super::openspec::Spec;
use super::ranking::Index;
use super::scenarios::{self, ScenarioTests};
use super::settings::Settings;
use super::survey::{Notes, Reader};

pub(super) struct Study<'a> {
    pub(super) project: &'a Project,
    pub(super) settings: &'a Settings,
    /// Tests and files that were not read are among them.
    pub(super) code_files: Vec<&'a str>,
    /// Those that were read.
    pub(super) read: Vec<(&'a SourceFile, &'a Notes)>,
    pub(super) index: Index<'a>,
    pub(super) promises: Vec<Promise<'a>>,
    /// For each promise.
    pub(super) links: Vec<Vec<Link>>,
    /// For each file of the index: the promises that link to it, and by which of their links.
    linked: Vec<Vec<(usize, usize)>>,
}

impl<'a> Study<'a> {
    pub(super) fn new(
        survey: &'a Survey<Reader>,
        settings: &'a Settings,
        specs: &'a [Spec],
        answers: &Answers,
    ) -> Result<Self> {
        let project = &survey.project;
        let code_files = layout::code_files(project.source(), settings)?;
        let read: Vec<_> = survey
            .summaries()
            .all()
            .filter(|(file, _)| code_files.binary_search(&file.path.as_str()).is_ok())
            .collect();
        let index = Index::new(read.iter().copied().filter(|(file, _)| file.is_production()).collect());
        let promises = clauses::promises(specs);
        let links = mapping::map(&index, settings, &promises, &|promise| answers.files_of(promise));
        let mut linked = vec![Vec::new(); index.files.len()];
        for (promise, own) in links.iter().enumerate() {
            own.iter().enumerate().for_each(|(position, link)| linked[link.file].push((promise, position)));
        }
        Ok(Self { project, settings, code_files, read, index, promises, links, linked })
    }

    pub(super) fn path(&self, file: usize) -> &'a str {
        &self.index.files[file].0.path
    }

    pub(super) fn module(&self, path: &str) -> &'a str {
        self.settings.module_of(path).map_or("root", |module| &module.name)
    }

    pub(super) fn links_to(&self, file: usize) -> impl Iterator<Item = (usize, &Link)> + Clone {
        self.linked[file].iter().map(|&(promise, position)| (promise, &self.links[promise][position]))
    }

    pub(super) fn is_mapped(&self, file: usize) -> bool {
        self.links_to(file).any(|(_, link)| link.is_likely)
    }

    /// The file that most likely implements a promise.
    pub(super) fn home(&self, promise: usize) -> Option<&'a str> {
        self.links[promise].first().map(|link| self.path(link.file))
    }

    /// For each promise.
    pub(super) fn scenarios(&self) -> Vec<Vec<ScenarioTests>> {
        let tested: Vec<_> = self.read.iter().copied().filter(|(_, notes)| !notes.tests.is_empty()).collect();
        self.promises
            .par_iter()
            .zip(&self.links)
            .map(|(promise, links)| scenarios::link(&self.index, &tested, promise, links))
            .collect()
    }

    pub(super) fn requirements_json(&self, scenarios: &[Vec<ScenarioTests>]) -> Value {
        let file = |link: &Link| json!({"path": self.path(link.file), "line": link.line, "score": (link.score * 100.0).round() / 100.0, "basis": link.basis});
        let rows = self.promises.iter().zip(&self.links).zip(scenarios).map(|((promise, links), scenarios)| {
            let files: Vec<Value> = links.iter().map(file).collect();
            json!({"spec": promise.requirement.path, "capability": promise.spec.id, "requirement": promise.requirement.name, "files": files, "scenarios": scenarios})
        });
        rows.collect()
    }

    pub(super) fn map_text(&self, scenarios: &[Vec<ScenarioTests>]) -> String {
        let mut text = String::new();
        for ((promise, links), scenarios) in self.promises.iter().zip(&self.links).zip(scenarios) {
            let files = links.iter().map(|link| {
                format!("  {:7} {:7.1}  {}:{}", link.basis.name(), link.score, self.path(link.file), link.line)
            });
            let untested = scenarios
                .iter()
                .filter(|found| found.tests.is_empty())
                .map(|found| format!("  no test found: {}", found.scenario));
            let heading = format!("{}#{}", promise.spec.id, promise.requirement.name);
            for line in [heading]
                .into_iter()
                .chain(files)
                .chain(links.is_empty().then(|| "  no file found".to_owned()))
                .chain(untested)
            {
                let _ = writeln!(text, "{}", printable(&line));
            }
        }
        text
    }

    /// `mapping.json`: the likely links from either side, and what has none.
    pub(super) fn mapping_json(&self, scenarios: &[Vec<ScenarioTests>]) -> Value {
        let mut to_code: BTreeMap<&str, BTreeMap<&str, Vec<&str>>> = BTreeMap::new();
        let mut to_spec: BTreeMap<&str, BTreeMap<(&str, &str), Vec<&str>>> = BTreeMap::new();
        let mut unmapped = Vec::new();
        for (promise, links) in self.promises.iter().zip(&self.links) {
            let (spec, name) = (promise.requirement.path.as_str(), promise.requirement.name.as_str());
            let files: Vec<&str> =
                links.iter().filter(|link| link.is_likely).map(|link| self.path(link.file)).collect();
            files.iter().for_each(|file| {
                to_spec.entry(file).or_default().entry((spec, &promise.spec.id)).or_default().push(name)
            });
            unmapped.extend(
                files.is_empty().then(|| json!({"spec": spec, "section": name, "status": "no implementation found"})),
            );
            to_code.entry(spec).or_default().entry(name).or_default().extend(files);
        }
        let listed = |specs: BTreeMap<(&str, &str), Vec<&str>>| -> Value {
            specs.into_iter().map(|((spec, capability), sections)| json!({"spec": spec, "capability": capability, "sections": sections})).collect()
        };
        json!({
            "schema": "auditscan-spec-mapping/1",
            "code_to_spec": to_spec.into_iter().map(|(file, specs)| (file, listed(specs))).collect::<Value>(),
            "spec_to_code": to_code,
            "unmapped_code": (0..self.linked.len()).filter(|&file| !self.is_mapped(file)).map(|file| self.path(file)).collect::<Vec<_>>(),
            "unmapped_spec_sections": unmapped,
            "requirements": self.requirements_json(scenarios),
        })
    }
}
