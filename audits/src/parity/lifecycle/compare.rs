//! `parity compare`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use auditscan_engine::printable;
use serde_json::json;
use similar::TextDiff;

use super::{Operator, is_same_file, read_given, require_unverified};
use crate::parity::Receipt;
use crate::parity::files::parity_diff;
use crate::parity::proof::SIDES;
use crate::parity::terms::{Id, Tier};

/// Past this the diff is still right, but no longer the shortest.
const PATIENCE: Duration = Duration::from_secs(5);

/// What the two systems gave for the same input.
pub struct Captures {
    pub reference: PathBuf,
    pub new: PathBuf,
    /// A byte-order mark, the kind of line ends and the last line's end do not count.
    pub as_text: bool,
}

impl Operator {
    pub fn compare(&self, id: Id, captures: &Captures) -> Result<Receipt> {
        let _presence = self.announce("compare", Some(id))?;
        ensure!(
            !is_same_file(&captures.reference, &captures.new),
            "both captures are the same file; give one of each system"
        );
        let sides = [read_given(&captures.reference)?, read_given(&captures.new)?];
        let texts = sides.each_ref().map(|bytes| plain_text(bytes));
        ensure!(
            !texts.iter().all(|text| text.as_ref().is_some_and(|text| text.trim().is_empty())),
            "both captures are empty, which proves nothing; check the commands that made them"
        );
        let (_lock, tree) = self.take_turn(Some(id))?;
        let case = tree.case(id)?;
        require_unverified(&tree, case)?;
        let is_same_text = texts[0].is_some() && texts[0] == texts[1];
        let diff = match &texts {
            _ if sides[0] == sides[1] || captures.as_text && is_same_text => None,
            [Some(reference), Some(new)] if captures.as_text => Some(text_diff(reference, new)),
            _ => Some(exact_diff(&sides[0], &sides[1])),
        };
        let manner = if captures.as_text { "as text, without byte-order marks and line ends" } else { "byte for byte" };
        let facts = [("Date", self.today.clone()), ("By", self.author.clone()), ("Compared", manner.to_owned())];
        let (proof, name) = (self.proof(&tree, case), format!("parity-{}.diff", self.today));
        for (side, content) in SIDES.iter().zip(&sides) {
            self.keep_evidence(&proof.refs(), &format!("{side}.raw"), content)?;
        }
        self.keep_evidence(&proof.refs(), &name, parity_diff::page(case.title(), &facts, diff.as_deref()).as_bytes())?;
        if case.stage().is_open() {
            self.set_fields(case, &[("confidence", proof.achieved(&proof.found()).min(Tier::Diff).name())])?;
            self.record(id, None, false)?;
        }
        let path = format!("{}/{name}", proof.refs());
        let verdict = match diff {
            None => "No differences",
            Some(_) if is_same_text => {
                "The captures differ only in line ends or a byte-order mark, which --as-text ignores"
            }
            Some(_) => "The captures differ",
        };
        let mut receipt = self.receipt(id, &format!("{verdict}; recorded in {path}"))?;
        (receipt.json["diff"], receipt.json["identical"]) = (json!(path), json!(diff.is_none()));
        Ok(Receipt { has_differences: diff.is_some(), ..receipt })
    }
}

fn plain_text(capture: &[u8]) -> Option<String> {
    let text = auditscan_engine::source::decode(capture)?.replace("\r\n", "\n");
    Some(format!("{}\n", text.strip_suffix('\n').unwrap_or(&text)))
}

fn exact_diff(reference: &[u8], new: &[u8]) -> String {
    if let (Ok(reference), Ok(new)) = (str::from_utf8(reference), str::from_utf8(new)) {
        return text_diff(reference, new);
    }
    let offset = reference.iter().zip(new).take_while(|(a, b)| a == b).count();
    format!(
        "@@ not UTF-8 text; the first difference is at byte {offset} @@\n-{} bytes\n+{} bytes",
        reference.len(),
        new.len()
    )
}

fn text_diff(reference: &str, new: &str) -> String {
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(reference, new);
    let unified = diff.unified_diff().header("reference", "new").to_string();
    let visible = |line: &str| {
        let line = line.replace('\r', "␍").replace('\u{feff}', "<BOM>");
        line.split('\t').map(printable).collect::<Vec<_>>().join("\t") + "\n"
    };
    unified.split_terminator('\n').map(visible).collect()
}
