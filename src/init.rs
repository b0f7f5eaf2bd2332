//! `auditscan init`: a first config, from what the project declares or from the user's answers.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use auditscan_engine::declared::{self, Draft, DraftLayer, Proposal, Remark};
use auditscan_engine::{Project, Workspace, audit, config, paths, printable};
use clap::Args;
use serde_json::json;

use crate::arguments::{PlainFormat, Print};
use crate::commands::{on_pool, show};
use crate::terminal::Bar;

#[derive(Args)]
pub(crate) struct Init {
    /// The folder that gets the config [default: the top of the repository, else the current folder]
    folder: Option<PathBuf>,
    /// Print the config instead of writing it
    #[arg(long)]
    dry_run: bool,
    /// Ask nothing, even on a terminal
    #[arg(long)]
    no_input: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: PlainFormat,
}

pub(crate) fn run(options: &Init) -> Result<()> {
    let workspace = Workspace::unconfigured(options.folder.as_deref())?;
    let file = workspace.root.join(config::FILE_NAME);
    if !options.dry_run && file.symlink_metadata().is_ok() {
        bail!("`{}` exists and is left as it is; `auditscan init --dry-run` prints a new one", file.display());
    }
    let mut draft = on_pool(None, || Ok(declared::find(&*workspace.work_tree())))?;
    let mut proposal = None;
    if draft.declares_nothing() {
        let project = on_pool(None, || Ok(audit::project(&workspace, &Bar::new())))?;
        proposal = Proposal::of(&project);
        let has_user = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        if has_user && !options.no_input && matches!(options.format, PlainFormat::Text) {
            interview(&project, proposal.as_ref(), &mut draft)?;
        }
        proposal.take_if(|_| !draft.declares_nothing());
    }
    let text = draft.text() + &proposal.as_ref().map(|proposal| format!("\n{}", proposal.text())).unwrap_or_default();
    if !options.dry_run {
        std::fs::File::create_new(&file)
            .and_then(|mut created| created.write_all(text.as_bytes()))
            .with_context(|| format!("cannot write `{}`; check that its folder is writable", file.display()))?;
    }
    show(
        &Print { format: options.format, output: None },
        || if options.dry_run { text.clone() } else { account(&file, &draft, proposal.is_some()) },
        || {
            json!({
                "schema": "auditscan-init/1",
                "file": file.to_string_lossy(),
                "written": !options.dry_run,
                "carried_over": draft.taken,
                "not_carried_over": draft.left,
                "proposal": proposal,
                "config": text,
            })
        },
    )
}

fn account(file: &Path, draft: &Draft, has_proposal: bool) -> String {
    let list = |title: &str, remarks: &[Remark]| {
        let lines: String =
            remarks.iter().map(|each| printable(&format!("  {}: {}", each.file, each.what)) + "\n").collect();
        if lines.is_empty() { lines } else { format!("{title}:\n{lines}") }
    };
    let next = match (draft.declares_nothing(), has_proposal) {
        (false, _) => "Next, run `auditscan scan`.",
        (true, true) => {
            "It declares no layers yet. Uncomment the proposed ones that you mean, then run `auditscan scan`."
        }
        (true, false) => "It declares no layers, and the imports suggest none. Next, run `auditscan scan`.",
    };
    format!(
        "{}{}Wrote {}. {next}\n",
        list("Carried over", &draft.taken),
        list("Not carried over", &draft.left),
        file.display()
    )
}

/// Asks until `read` accepts the answer's words. An empty answer declares nothing.
fn ask<T>(question: &str, read: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>> {
    loop {
        eprint!("{question}\n> ");
        let mut answer = String::new();
        std::io::stdin().read_line(&mut answer).context("cannot read the answer")?;
        let separator: &[char] = if answer.contains([',', '>', '→']) { &[',', '>', '→'] } else { &[' '] };
        let words = answer
            .split(separator)
            .map(|word| word.trim().trim_end_matches('-').trim())
            .filter(|word| !word.is_empty());
        match words.map(&read).collect() {
            Ok(answers) => return Ok(answers),
            Err(complaint) => eprintln!("{}", printable(&complaint)),
        }
    }
}

/// The three declarations: the direction of the layers, the source of truth and the composition root.
fn interview(project: &Project, proposal: Option<&Proposal>, draft: &mut Draft) -> Result<()> {
    let proposed = proposal.map_or(&[][..], |proposal| &proposal.layers);
    let existing = |written: &str| {
        let path =
            paths::join("", written).filter(|path| !path.is_empty() && declared::matches_any(path, project.paths()));
        path.ok_or_else(|| format!("No file matches `{written}`. Paths start at the project's root."))
    };
    eprintln!("No boundaries are declared yet. Press Enter to skip a question.\n");
    if let Some(proposal) = proposal {
        let names: Vec<&str> = proposed.iter().map(|layer| layer.name.as_str()).collect();
        eprintln!("The imports suggest: {}\n{}\n", printable(&names.join(", ")), proposal.summary());
    }
    let offer = if proposal.is_some() { ", or `yes` for that order" } else { "" };
    let answers = ask(
        &format!("Which are the layers, from the top down? Give folders with commas between them{offer}."),
        |word| match proposed.iter().find(|layer| layer.name == word) {
            Some(layer) => Ok(vec![layer.clone()]),
            None if proposal.is_some() && ["y", "yes"].contains(&&*word.to_lowercase()) => Ok(proposed.to_vec()),
            None => existing(word).map(|path| vec![DraftLayer::new(&path, vec![path.clone()])]),
        },
    )?;
    for layer in answers.concat() {
        if draft.layers.iter().all(|known| known.paths.iter().all(|path| !layer.paths.contains(path))) {
            draft.layers.push(layer);
        }
    }
    if draft.layers.is_empty() {
        return Ok(());
    }
    let truths = ask("Which layer holds only measured data, never a mock, a guess or a tuned value?", |word| {
        let is_meant = |layer: &DraftLayer| {
            layer.name == word
                || paths::file_name(&layer.name) == word
                || existing(word).is_ok_and(|path| layer.paths.contains(&path))
        };
        draft.layers.iter().position(is_meant).ok_or_else(|| format!("`{word}` is none of the layers."))
    })?;
    truths.into_iter().for_each(|position| draft.layers[position].is_source_truth = true);
    draft.composition_root = ask("Which files wire the program together, and so may import any layer?", existing)?;
    Ok(())
}
