//! What can be wrong with an active change.

use auditscan_engine::{code, paths};
use saphyr::Yaml;

use super::delta::Delta;
use super::validation::{Issue, Level};
use super::{Folder, Spec, archive, tasks};

const METADATA: &str = ".openspec.yaml";
const BUILT_IN_SCHEMA: &str = "spec-driven";
const CHANGE_FILES: [&str; 5] = [METADATA, "proposal.md", "design.md", "tasks.md", "specs"];
/// How deep a folder that only groups changes is searched for them.
const DEEPEST_NESTING: usize = 3;

#[derive(Default)]
pub(super) struct Metadata {
    schema: Option<String>,
    skips_specs: bool,
    pub(super) retires_capabilities: bool,
}

impl Metadata {
    pub(super) fn of(folder: &Folder, change: &str) -> Self {
        let text = folder.read(&paths::child(change, METADATA)).unwrap_or_default();
        let documents = auditscan_engine::source::yaml::<Yaml>(&text).unwrap_or_default();
        let value = |key| documents.first().and_then(|document| document.as_mapping_get(key));
        let is_set = |key| value(key).and_then(Yaml::as_bool) == Some(true);
        Self {
            schema: value("schema").and_then(Yaml::as_str).map(str::to_owned),
            skips_specs: is_set("skip_specs"),
            retires_capabilities: is_set("retire_capabilities"),
        }
    }

    fn has_known_schema(&self, folder: &Folder) -> bool {
        let is_custom = |name: &str| folder.read(&folder.child(&format!("schemas/{name}/schema.yaml"))).is_ok();
        self.schema.as_deref().is_some_and(|name| name == BUILT_IN_SCHEMA || is_custom(name))
    }
}

fn holds_change(folder: &Folder, path: &str) -> bool {
    CHANGE_FILES.iter().any(|name| folder.root.join(path).join(name).exists())
}

fn wraps_change(folder: &Folder, path: &str, depth: usize) -> bool {
    let mut inner =
        folder.entries(path).into_iter().filter(|(_, is_folder)| *is_folder).map(|(name, _)| paths::child(path, &name));
    depth > 0 && inner.any(|inner| holds_change(folder, &inner) || wraps_change(folder, &inner, depth - 1))
}

pub(super) fn check(folder: &Folder, change: &str) -> Vec<Issue> {
    if !holds_change(folder, change) && wraps_change(folder, change, DEEPEST_NESTING) {
        return vec![Issue::error("file", "This folder only holds other changes; move each directly into `changes`.")];
    }
    let (specs, metadata) = (paths::child(change, "specs"), Metadata::of(folder, change));
    let files = folder.files_below(&specs);
    let (mut issues, mut has_operations) = (Vec::new(), false);
    for file in files.iter().filter(|file| file.to_lowercase().ends_with(".md")) {
        let delta = Delta::parse(file, &folder.read(&paths::child(&specs, file)).unwrap_or_default());
        match file.strip_suffix("/spec.md") {
            Some(id) => {
                has_operations |= !delta.is_empty();
                issues.extend(check_delta(folder, id, file, &delta));
            }
            None if file == "spec.md" || delta.has_sections => {
                has_operations = true;
                issues.push(Issue::error(file, "A delta is read only from `specs/CAPABILITY/spec.md`."));
            }
            None => {}
        }
    }
    let may_skip = metadata.skips_specs && metadata.has_known_schema(folder);
    if metadata.skips_specs && !may_skip {
        issues.push(Issue::error(METADATA, "`skip_specs` counts only beside a known `schema`."));
    }
    if may_skip && !files.is_empty() {
        issues.push(Issue::error("file", "`skip_specs` is set, but `specs` holds files."));
    }
    if !has_operations {
        let level = if may_skip && files.is_empty() { Level::Info } else { Level::Error };
        issues.push(Issue::new(level, "file", "The change adds, modifies, removes and renames no requirement."));
    }
    if let Ok(text) = folder.read(&paths::child(change, "tasks.md")) {
        issues.extend(tasks::check(&text, metadata.schema.as_deref().is_none_or(|name| name == BUILT_IN_SCHEMA)));
    }
    issues
}

fn check_delta(folder: &Folder, id: &str, file: &str, delta: &Delta) -> Vec<Issue> {
    let mut issues = delta.issues(file);
    if delta.is_empty() {
        let message = if delta.has_sections {
            "Its delta sections hold no entry."
        } else {
            "It has no section such as `## ADDED Requirements`."
        };
        issues.push(Issue::error(file, message));
    }
    let base_path = folder.child(&format!("specs/{id}/spec.md"));
    let base = folder.spec(id, &base_path).ok();
    if base.is_none() && !delta.modified.is_empty() && folder.root.join(&base_path).exists() {
        issues.push(Issue::error(file, "Its base spec cannot be read."));
    }
    issues.extend(base.iter().flat_map(|base| lost_scenarios(delta, base)).map(|message| Issue::error(file, message)));
    if issues.iter().all(|issue| issue.level < Level::Error) {
        let refusal = archive::apply(delta, base.as_ref()).err();
        issues.extend(
            refusal.map(|reason| Issue::new(Level::Info, file, format!("Archiving would refuse it: {reason}."))),
        );
    }
    issues
}

fn lost_scenarios(delta: &Delta, base: &Spec) -> Vec<String> {
    let lost = delta.modified.iter().filter_map(|block| {
        let mut names = delta.renamed.iter().rev().scan(&block.name, |name, (from, to)| {
            *name = if to == *name { from } else { *name };
            Some(*name)
        });
        let named = |name: &String| base.requirements.iter().rfind(|earlier| earlier.name == *name);
        let earlier = named(&block.name).or_else(|| names.find_map(named))?;
        let lost: Vec<String> = earlier.scenarios_lost_in(block).into_iter().map(code).collect();
        (!lost.is_empty())
            .then(|| format!("MODIFIED {} leaves out the scenarios {}.", code(&block.name), lost.join(", ")))
    });
    lost.collect()
}
