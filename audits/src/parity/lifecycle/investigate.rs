//! `parity investigate`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use auditscan_engine::source::read_text_file;

use super::Operator;
use crate::parity::Receipt;
use crate::parity::case::INVESTIGATION;
use crate::parity::files::document::{Document, inert};
use crate::parity::files::investigation;
use crate::parity::terms::{Id, Stage, folded};

pub struct Analysis {
    /// Markdown that is recorded as it is; `-` is standard input.
    pub file: Option<PathBuf>,
    pub root_cause: Option<String>,
    pub recommendation: Option<String>,
    pub out_of_scope: Option<String>,
}

fn read_analysis(file: &Path) -> Result<String> {
    if file == Path::new("-") {
        return std::io::read_to_string(std::io::stdin()).context("cannot read standard input as UTF-8");
    }
    read_text_file(file).map_err(|error| anyhow!("cannot read the analysis {error:#}"))
}

impl Operator {
    /// Adds to an investigation that is there already, and never replaces it.
    pub fn investigate(&self, id: Id, analysis: &Analysis) -> Result<Receipt> {
        let _presence = self.announce("investigate", Some(id))?;
        let prose = analysis.file.as_deref().map(read_analysis).transpose()?;
        let prose = prose.map(|text| text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n"));
        let answers = [
            ("Root cause", &analysis.root_cause),
            ("Recommendation", &analysis.recommendation),
            ("Out of scope", &analysis.out_of_scope),
        ];
        let given = answers.iter().flat_map(|(_, text)| text.iter()).chain(&prose);
        ensure!(
            given.clone().all(|text| !folded(text).is_empty()),
            "the analysis is empty; say what causes the difference"
        );
        let (_lock, tree) = self.take_turn(Some(id))?;
        let case = tree.case(id)?;
        ensure!(
            case.is_investigated()
                || prose.is_some()
                || analysis.root_cause.is_some()
                || analysis.out_of_scope.is_some(),
            "there is no analysis to record; give --root-cause TEXT or --from FILE, or write {}/{INVESTIGATION} first",
            case.folder
        );
        ensure!(
            case.stage().is_open() || !case.is_investigated(),
            "finding {id} is {} already; open a new finding, or edit its {INVESTIGATION}",
            case.stage()
        );
        let has_title = prose.as_ref().is_some_and(|text| text.starts_with("# "));
        let title =
            if has_title { String::new() } else { format!("# Investigation — {id} {}\n", inert(case.title())) };
        let fresh = || Document::new(&format!("{}/{INVESTIGATION}", case.folder), title);
        let mut file = case.investigation.clone().unwrap_or_else(fresh);
        let sections =
            answers.iter().filter_map(|(name, text)| Some(format!("## {name}\n\n{}", inert(text.as_ref()?))));
        for part in prose.into_iter().chain(sections) {
            if !format!("\n{}\n", file.text.replace("\r\n", "\n")).contains(&format!("\n{part}\n")) {
                file.append_paragraph(&part);
            }
        }
        ensure!(
            analysis.out_of_scope.is_none() || investigation::out_of_scope(&file).is_some(),
            "that reason reads as \"in scope\"; leave out --out-of-scope, or say why no fix is needed"
        );
        tree.disk.save(&file)?;
        if case.stage().is_open() {
            self.set_fields(case, &[("status", Stage::Investigated.name())])?;
            self.record(id, None, false)?;
        }
        self.receipt(id, &format!("Recorded the investigation in {}", file.path))
    }
}
