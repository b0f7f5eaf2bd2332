//! One run of the rules, from a workspace to a report.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::{Result, bail};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::baseline::Baseline;
use crate::change::{Change, Range, Sides};
use crate::config::Config;
use crate::project::Tests;
use crate::report::{Draft, Locator, Report, Reported};
use crate::source::read_text_file;
use crate::{AnyRule, Catalogue, Progress, Project, RuleInfo, Workspace, declared, suppress};

/// The stack that a scan's threads need. Analyses recurse over expressions, whose depth the parser limits; this is room
/// for that limit many times over.
pub const STACK_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Request {
    /// The rules to run; every enabled one when empty.
    pub rules: Vec<String>,
    pub range: Option<Range>,
    pub baseline: Option<Baseline>,
}

#[derive(Debug)]
pub struct NoSource {
    scope: String,
}

impl std::fmt::Display for NoSource {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "found no source file to read in `{}`; auditscan reads Python, TypeScript, JavaScript, Go and Rust. \
             Check the path, `exclude` in the config, and .gitignore",
            self.scope
        )
    }
}

pub(crate) fn require_source(workspace: &Workspace, has_source: bool) -> Result<()> {
    if !has_source {
        let scope =
            if workspace.in_scope("") { workspace.root.display().to_string() } else { workspace.describe_scope() };
        bail!(NoSource { scope });
    }
    Ok(())
}

pub fn scan(
    workspace: &Workspace,
    catalogue: &Catalogue,
    request: &Request,
    progress: &dyn Progress,
) -> Result<Report> {
    scan_project(workspace, catalogue, request, progress).map(|(_, report)| report)
}

pub fn scan_project(
    workspace: &Workspace,
    catalogue: &Catalogue,
    request: &Request,
    progress: &dyn Progress,
) -> Result<(Project, Report)> {
    let catalogue = &workspace.catalogue(catalogue);
    if let Some(unknown) = request.rules.iter().find(|id| catalogue.info(id).is_none()) {
        bail!("there is no rule `{unknown}`; `auditscan rules` lists them");
    }
    let guarded =
        request.range.as_ref().map(|range| with_earlier_guards(workspace, catalogue, range)).transpose()?.flatten();
    let workspace = guarded.as_ref().unwrap_or(workspace);
    let work_tree = LazyCell::new(|| workspace.work_tree());
    let adopted = workspace.config_file.is_none().then(|| declared::adopt(workspace, &**work_tree)).flatten();
    let workspace = adopted.as_ref().unwrap_or(workspace);
    let is_chosen = |info: &RuleInfo| match request.rules.as_slice() {
        [] => workspace.config.settings(info.id).is_none_or(|settings| settings.is_enabled()),
        chosen => chosen.iter().any(|id| id == info.id),
    };
    let rules: Vec<&dyn AnyRule> =
        catalogue.rules.iter().map(|rule| &**rule).filter(|rule| is_chosen(rule.about())).collect();
    let checks_suppressions = is_chosen(&suppress::INFO);
    let needs_tests =
        request.rules.is_empty() || checks_suppressions || rules.iter().any(|rule| rule.needs_tests_any());
    let tests = if needs_tests { Tests::Parsed } else { Tests::ParsedWhereNeeded };
    let (project, commit) = match &request.range {
        Some(range) => load_change(workspace, range, &rules, tests, progress)?,
        None => (Project::load_side(workspace, work_tree.clone(), &rules, tests, |_| None, progress), None),
    };
    if request.range.is_none() {
        require_source(workspace, project.files().iter().any(|file| workspace.in_scope(&file.path)))?;
    }
    let judge = Judge { catalogue, rules: &rules, checks_suppressions };
    let mut draft = judge.run(&project);
    if let Some(change) = project.change() {
        let earlier = judge.run(&change.before);
        drop_inherited(&mut draft, &earlier, change);
        draft.suppressed.retain(|finding| finding.path().is_some_and(|path| change.touches(path)));
    }
    let (ran, not_run) = catalogue.infos().partition(|info| is_chosen(info));
    let report = Report::new(workspace, &project, request, Draft { ran, not_run, commit, ..draft });
    Ok((project, report))
}

/// A change must not switch off the rules that would report it, so when it edits the config, the rules about changes
/// keep the settings that they had before it.
fn with_earlier_guards(workspace: &Workspace, catalogue: &Catalogue, range: &Range) -> Result<Option<Workspace>> {
    let (Some(git), Some(path)) = (&workspace.git, &workspace.config_path) else { return Ok(None) };
    let (base, head) = range.endpoints(git)?;
    let earlier = base.and_then(|base| git.text_at(&base, path));
    let current = read_text_file(&workspace.root.join(path))?;
    let later = head.map_or(Some(current.clone()), |head| git.text_at(&head, path));
    let Some(Ok(mut earlier)) = earlier.filter(|text| later.as_ref() != Some(text)).map(|text| Config::parse(&text))
    else {
        return Ok(None);
    };
    let mut config = Config::parse(&current)?;
    for rule in catalogue.infos().filter(|info| is_about_changes(info)) {
        config.rules.remove(rule.id);
        config.rules.extend(earlier.rules.remove_entry(rule.id));
    }
    Ok(Some(Workspace { config: Arc::new(config), ..workspace.clone() }))
}

fn is_about_changes(rule: &RuleInfo) -> bool {
    !rule.bad.edits.is_empty()
}

fn load_change(
    workspace: &Workspace,
    range: &Range,
    rules: &[&dyn AnyRule],
    tests: Tests,
    progress: &dyn Progress,
) -> Result<(Project, Option<String>)> {
    let Sides { before, after, files, commits, base, head, git } = Sides::open(workspace, range)?;
    let mut project = Project::load_side(workspace, after, rules, tests, |_| None, progress);
    let changed: FxHashSet<&str> =
        files.iter().flat_map(|file| [&file.before, &file.after]).flatten().map(String::as_str).collect();
    let unchanged =
        |path: &str| project.file_at(path).filter(|_| !changed.contains(path)).map(|file| file.loaded.clone());
    let before = Project::load_side(workspace, before, rules, tests, unchanged, progress);
    project.change = Some(Box::new(Change {
        before,
        files,
        commits,
        base,
        git,
        earlier: Default::default(),
        versions: Default::default(),
    }));
    Ok((project, head))
}

struct Judge<'a> {
    catalogue: &'a Catalogue,
    rules: &'a [&'a dyn AnyRule],
    checks_suppressions: bool,
}

impl Judge<'_> {
    /// The project step of every rule, then the config's settings and the suppression comments.
    fn run(&self, project: &Project) -> Draft {
        // Shared tables are filled first: a rayon worker that waited for one could be handed the job that fills it.
        project.outputs();
        let judge = |(slot, rule): (usize, &&dyn AnyRule)| {
            catch_unwind(AssertUnwindSafe(|| rule.judge_any(project, slot))).ok()
        };
        let results: Vec<_> = self.rules.par_iter().enumerate().map(judge).collect();
        let mut draft = Draft::default();
        let mut locator = Locator::new(project);
        let mut used = FxHashSet::default();
        for (rule, findings) in self.rules.iter().map(|rule| rule.about()).zip(results) {
            if findings.is_none() {
                draft.faults.push(format!("internal fault in the rule `{}`: its findings are missing", rule.id));
            }
            for finding in findings.into_iter().flatten().filter_map(|finding| locator.report(rule, finding)) {
                let file = finding.path().and_then(|path| project.file_at(path));
                let region = finding.location.as_ref().and_then(|location| location.region);
                let covering = file.zip(region).and_then(|(file, region)| {
                    let covers = |directive: &&suppress::Directive| {
                        directive.covers(rule.id, region.span, region.line..=region.end_line)
                    };
                    let directives = &file.facts().directives;
                    // A finding about a suppression comment cannot be suppressed by one.
                    let is_about_one = directives.iter().any(|directive| directive.span.start == region.span.start);
                    directives
                        .iter()
                        .find(covers)
                        .filter(|_| !is_about_one)
                        .map(|directive| (file.id, directive.span, rule.id))
                });
                used.extend(covering);
                if covering.is_some() { &mut draft.suppressed } else { &mut draft.findings }.push(finding);
            }
        }
        for file in project.files().iter().filter(|_| self.checks_suppressions) {
            for directive in
                file.facts().directives.iter().filter(|d| !used.contains(&(file.id, d.span, d.rule.as_str())))
            {
                // A rule about changes finds nothing on old lines, so its suppressions are not idle.
                let could_fire =
                    |rule: &&dyn AnyRule| rule.about().id == directive.rule && !is_about_changes(rule.about());
                let complaint = directive.complaint(file, self.catalogue, self.rules.iter().any(could_fire));
                draft.findings.extend(complaint.and_then(|finding| locator.report(&suppress::INFO, finding)));
            }
        }
        Reported::sort_and_fingerprint(&mut draft.findings);
        draft.texts = locator.into_texts();
        draft
    }
}

/// Keeps what the change introduced. A finding that only moved, with its file or its function, is inherited.
fn drop_inherited(later: &mut Draft, earlier: &Draft, change: &Change) {
    let renamed: FxHashMap<&str, &str> =
        change.files.iter().filter_map(|file| Some((file.before.as_deref()?, file.path()))).collect();
    let mut unmatched: Vec<&Reported> = earlier.findings.iter().collect();
    // Of several equal findings in one function, the new one is the one whose line is new.
    let passes = [(true, true, true), (true, true, false), (true, false, false), (false, true, false)];
    for (same_path, same_function, same_line) in passes {
        let identity = |finding: &Reported, path: Option<&str>, texts: &BTreeMap<String, String>| {
            let function = finding.function.as_deref().filter(|_| same_function);
            let line = || texts.get(finding.path()?)?.lines().nth(finding.region()?.line as usize - 1).map(str::trim);
            format!("{:?}", (finding.rule.id, &finding.key, path.filter(|_| same_path), function, same_line.then(line)))
        };
        let mut pool: BTreeMap<String, Vec<&Reported>> = BTreeMap::new();
        for old in unmatched {
            let path = old.path().map(|path| renamed.get(path).copied().unwrap_or(path));
            pool.entry(identity(old, path, &earlier.texts)).or_default().push(old);
        }
        later.findings.retain(|new| {
            let twins = pool.get_mut(&identity(new, new.path(), &later.texts));
            // One that the change made worse counts as introduced.
            twins
                .and_then(Vec::pop)
                .is_none_or(|old| old.status < new.status && new.path().is_some_and(|path| change.touches(path)))
        });
        unmatched = pool.into_values().flatten().collect();
    }
}
