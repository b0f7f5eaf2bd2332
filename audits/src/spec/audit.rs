//! One run of the whole audit, from the pre-flight to the written report.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use auditscan_engine::audit::{self, Survey};
use auditscan_engine::report::Report;
use auditscan_engine::{Progress, paths, store};
use serde_json::{Value, json};

use super::answers::Answers;
use super::gap::{Gap, GapKind};
use super::openspec::Spec;
use super::openspec::validation::{self, Level};
use super::outcome::{Counts, Outcome, View};
use super::overview::Overview;
use super::plan::{self, Plan};
use super::record::{self, State};
use super::settings::Settings;
use super::study::Study;
use super::survey::Reader;
use super::terms::digest;
use super::{Request, Site, checks, inventory, lock, module_pages};

/// With more code files than this for each spec, specs that each describe one file leave nearly everything uncovered.
const MOST_FILES_A_SPEC: usize = 10;

pub struct Audit {
    /// For the terminal.
    pub dashboard: String,
    /// Every finding in scope, whatever the mode.
    pub report: Report,
    /// The mode, the counts and the folder that was written.
    pub summary: Value,
    /// In percent.
    pub coverage: f64,
}

/// `tell` gets each warning and notice as it comes up.
pub fn run(site: &Site, request: &Request, progress: &dyn Progress, tell: &(dyn Fn(&str) + Sync)) -> Result<Audit> {
    let (workspace, folder) = (&site.workspace, site.folder());
    let _lock = lock(&folder);
    let base = site.base_specs(Level::Error, tell)?;
    let (specs, refusals) = site.with_change(&base, request.pre_archive.as_deref())?;
    let given = request.answers.as_deref().map(Answers::given).transpose()?;
    let (stored_settings, stored_answers) = (Settings::read(&folder)?, Answers::stored(&folder)?);
    let survey = Survey::of(workspace, &Reader, progress);
    let settings = site.settings(&survey, stored_settings.clone(), request.reconfigure, tell)?;
    let mut answers = stored_answers.clone();
    if let Some(given) = given {
        answers.accept(given, &Study::new(&survey, &settings, &specs, &stored_answers)?)?;
    }
    let study = Study::new(&survey, &settings, &specs, &answers)?;
    if !study.index.files.iter().any(|(file, _)| paths::is_within(&file.path, &site.scope)) {
        bail!(
            "found no production code to audit; auditscan reads Python, TypeScript, JavaScript, Go and Rust. Check the folder, and `extensions` and `excludes` in the audit config"
        );
    }
    imbalance(&study, &base).iter().for_each(|warning| tell(warning));
    let git = workspace.git.as_ref();
    let (outcome, scenarios) = rayon::join(|| Outcome::of(&study, &answers, git, &refusals), || study.scenarios());
    let outcome = outcome?;
    let state = State::new(
        &View::new(&study, &outcome, "", None),
        digests(&study, &base),
        settings_digest(&settings, &answers)?,
    );
    let earlier = record::last(&workspace.root);
    let is_partial = !site.scope.is_empty() || request.only.is_some();
    let is_forced = request.full || request.reconfigure || is_partial || request.pre_archive.is_some();
    let (plan, notice) =
        if is_forced { (Plan::Full, None) } else { plan::decide(&study, &state, earlier.as_ref(), git) };
    let commit = git.and_then(|git| git.resolve("HEAD")).map(|id| id[..SHORT_ID].to_owned());

    let whole = View::new(&study, &outcome, &site.scope, request.only);
    let mut preface: Vec<String> = request
        .pre_archive
        .iter()
        .map(|name| format!("Audit of the specs as they would be once {} is archived.", auditscan_engine::code(name)))
        .collect();
    let (mode, part) = match &plan {
        Plan::Incremental { since, modules } => {
            preface
                .push(format!("Incremental audit from {since} to {}", commit.as_deref().unwrap_or("the working tree")));
            ("incremental", Some(whole.within(modules)))
        }
        Plan::NoOp => ("no-op", None),
        Plan::Full => (if site.scope.is_empty() { "full" } else { &site.scope }, None),
    };
    let date = store::now()?.strftime("%Y-%m-%d").to_string();
    let overview = Overview {
        view: part.as_ref().unwrap_or(&whole),
        date: &date,
        preface,
        of_modules: part.as_ref().map(|_| whole.modules.len()),
        scenarios: &scenarios,
        states: earlier.as_ref().and_then(|earlier| earlier.state.as_ref()).map(|before| (before, &state)),
        resolved_by_archive: request
            .pre_archive
            .as_ref()
            .map(|_| {
                resolved_by_archive(&study, &outcome, &Study::new(&survey, &settings, &base, &answers)?, &answers, site)
            })
            .transpose()?,
        change_faults: validation::changes(&folder).iter().flat_map(|item| item.describe(Level::Warning)).collect(),
    };
    let mut dashboard = notice.map(|notice| notice + "\n").unwrap_or_default();
    if !matches!(plan, Plan::NoOp) {
        dashboard += &overview.dashboard();
    }
    let unlisted =
        whole.verified().count() - if matches!(plan, Plan::NoOp) { 0 } else { overview.view.verified().count() };
    if unlisted > 0 {
        dashboard += &format!("{unlisted} findings in unchanged modules still stand; --format json lists them.\n");
    }
    if !overview.change_faults.is_empty() {
        tell(&format!(
            "{} faults in active changes; they do not bear on this audit, and `auditscan spec check` lists them",
            overview.change_faults.len()
        ));
    }

    let mut written = None;
    if !request.dry_run {
        if answers != stored_answers {
            answers.write(&folder)?;
        }
        if stored_settings.as_ref() != Some(&settings) {
            settings.write(&folder)?;
        }
        if !matches!(plan, Plan::NoOp) {
            let change = request.pre_archive.as_deref().map(|name| folder.change(name)).transpose()?;
            let mut listing = inventory::inventory(
                study.project,
                &folder,
                &study.code_files,
                request.pre_archive.as_deref().zip(change.as_deref()),
            );
            (listing["date"], listing["scope"]) = (date.as_str().into(), mode.into());
            commit.filter(|_| !is_partial).into_iter().for_each(|commit| listing["commit_sha"] = commit.into());
            let path = record::add(&workspace.root, &date, &documents(&overview, &listing, &state))?;
            dashboard += &format!("\nFull report: {path}/index.md\nModule reports: {path}/modules/\n");
            written = Some(path);
        }
    }
    let counts: Counts = whole.totals();
    let coverage = counts.coverage();
    let summary =
        json!({"mode": mode, "audit": written, "branches": counts, "coverage": (coverage * 10.0).floor() / 10.0});
    Ok(Audit {
        dashboard,
        report: audit::report(workspace, study.project, &checks::ALL, whole.verified().map(Gap::finding)),
        summary,
        coverage,
    })
}

const SHORT_ID: usize = 12;

fn documents(overview: &Overview, listing: &Value, state: &State) -> Vec<(String, String)> {
    let (view, study) = (overview.view, overview.view.study);
    let symbols = inventory::symbols_json(&inventory::symbols(study.project, study.settings, &study.code_files));
    let data = [
        ("inventory.json", listing),
        ("mapping.json", &study.mapping_json(overview.scenarios)),
        ("symbols.json", &symbols),
        (record::STATE, &json!(state)),
    ];
    let mut files: Vec<(String, String)> =
        data.into_iter().map(|(name, value)| (name.to_owned(), format!("{value:#}\n"))).collect();
    files.extend([("index.md".to_owned(), overview.index()), ("gaps.md".to_owned(), overview.gaps())]);
    for (module, slug) in module_pages::slugs(view) {
        files.push((format!("modules/{slug}.md"), module_pages::page(view, module)));
        files.push((
            format!("modules/{slug}.findings.json"),
            format!("{:#}\n", module_pages::findings(view, module, &slug)),
        ));
    }
    files
}

fn digests(study: &Study, specs: &[Spec]) -> BTreeMap<String, String> {
    let code = study.read.iter().map(|(file, notes)| (file.path.clone(), notes.digest.clone()));
    code.chain(
        specs.iter().map(|spec| {
            (spec.path.clone(), digest(&spec.lines.iter().map(|line| line.text.as_str()).collect::<String>()))
        }),
    )
    .collect()
}

fn settings_digest(settings: &Settings, answers: &Answers) -> Result<String> {
    let stated: Vec<_> = settings
        .modules
        .iter()
        .filter(|module| !module.specs.is_empty())
        .map(|module| (&module.name, &module.specs))
        .collect();
    Ok(digest(&format!("{stated:?}{:?}{:?}{}", settings.extensions, settings.excludes, answers.text()?)))
}

fn imbalance(study: &Study, specs: &[Spec]) -> Option<String> {
    let files = &study.index.files;
    let is_of_one_file = |spec: &&Spec| {
        files.iter().any(|(file, _)| {
            super::layout::tokens(paths::stem(&file.path)) == super::layout::tokens(paths::file_name(&spec.id))
        })
    };
    (files.len() > MOST_FILES_A_SPEC * specs.len() && specs.iter().filter(is_of_one_file).count() * 2 > specs.len()).then(|| {
        format!(
            "This project has {} code files but only {} capabilities. An audit would flag almost everything as uncovered; consider writing more specs first.",
            files.len(),
            specs.len()
        )
    })
}

/// Contradictions and unkept promises of today's specs that are gone once the change is archived.
fn resolved_by_archive(
    study: &Study,
    outcome: &Outcome,
    today: &Study,
    answers: &Answers,
    site: &Site,
) -> Result<Vec<String>> {
    let earlier = Outcome::of(today, answers, site.workspace.git.as_ref(), &[])?;
    let subject = |study: &Study, gap: &Gap| {
        (gap.kind, gap.key.clone(), gap.promise.map(|promise| study.promises[promise].spec.id.clone()))
    };
    let remaining: Vec<_> = outcome.gaps.iter().map(|gap| subject(study, gap)).collect();
    let resolved = earlier
        .gaps
        .iter()
        .filter(|gap| gap.kind != GapKind::UncoveredBehavioral && !remaining.contains(&subject(today, gap)));
    Ok(resolved.map(module_pages::describe).collect())
}
