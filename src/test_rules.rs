//! `auditscan test-rules`: runs the examples of a project's own rules.

use std::path::PathBuf;

use anyhow::{Result, bail};
use auditscan_engine::{Catalogue, Workspace, printable, rule_files};
use clap::Args;
use serde::Serialize;
use serde_json::json;

use crate::arguments::Print;
use crate::commands::{Outcome, on_pool, show};

#[derive(Args)]
pub(crate) struct TestRules {
    /// Rule files, or folders of them [default: all of the project's own rules]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    print: Print,
}

#[derive(Serialize)]
struct Tried {
    rule: &'static str,
    kind: &'static str,
    place: Option<String>,
    failure: Option<String>,
}

pub(crate) fn run(options: &TestRules, catalogue: &Catalogue) -> Result<Outcome> {
    let rules = match options.paths.as_slice() {
        [] => {
            let built_in = auditscan_rules::catalogue();
            let all = Workspace::discover(&[], None, catalogue)?.catalogue(catalogue);
            all.rules().iter().filter(|rule| built_in.info(rule.about().id).is_none()).cloned().collect()
        }
        paths => rule_files::at(paths, catalogue)?,
    };
    if rules.is_empty() {
        bail!("found no rule file; a project keeps them as *.toml in `{}`", rule_files::FOLDER);
    }
    let tried: Vec<Tried> = on_pool(None, || {
        let trials = rules.iter().flat_map(|rule| rule.trials_any().into_iter().map(move |trial| (rule, trial)));
        let tried = trials.map(|(rule, trial)| Tried {
            rule: rule.about().id,
            kind: if trial.is_bad { "bad" } else { "good" },
            failure: trial.failure(&**rule),
            place: trial.origin,
        });
        Ok(tried.collect())
    })?;
    let failed = tried.iter().filter(|each| each.failure.is_some()).count();
    show(
        &options.print,
        || tried.chunk_by(|a, b| a.rule == b.rule).map(account).collect(),
        || json!({"schema": "auditscan-test-rules/1", "ok": failed == 0, "examples": tried}),
    )?;
    Ok(Outcome::of(failed > 0))
}

fn account(of_one_rule: &[Tried]) -> String {
    let describe = |Tried { kind, place, failure, .. }: &Tried| {
        let place = place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        Some(printable(&format!("  {place}the {kind} example fails, because {}", failure.as_ref()?)) + "\n")
    };
    let failures: Vec<String> = of_one_rule.iter().filter_map(describe).collect();
    let (rule, all) = (of_one_rule[0].rule, of_one_rule.len());
    format!("{rule}: {} of {all} examples pass\n{}", all - failures.len(), failures.concat())
}
