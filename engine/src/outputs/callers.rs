//! What the functions that call an output add to it.

use auditscan_grammars::{Flags, Kind, Node};

use super::Output;
use super::signs::name_of;
use super::words::{GROUNDS, ORIGIN_SIGNS, PROVENANCE};
use super::working::is_record;
use crate::config::Quality;
use crate::{FileView, Project, SourceFile};

/// How many files are parsed again for one output.
const MOST_FILES: usize = 12;

impl Output {
    /// A function that calls it handles something like the quality, and may put that beside its result.
    pub fn caller_may_add(&self, project: &Project, quality: Quality) -> bool {
        if !matches!(quality, Quality::Provenance | Quality::Confidence) {
            return false;
        }
        let home = project.file(self.file);
        let may_call = |file: &&SourceFile| {
            file.is_production() && file.family == home.family && file.facts().mentions.contains(self.name())
        };
        project.files().iter().filter(may_call).take(MOST_FILES).any(|file| {
            let is_use = |call: &Node| {
                let is_recursion = file.id == home.id && self.span.contains(call.span());
                call.last_name() == self.name() && !call.has(Flags::TEST) && !is_recursion
            };
            let search = |view: &FileView| {
                let calls = view.model.nodes_of(Kind::Call).filter(is_use);
                let mut callers = calls.filter_map(|call| call.named_function().or(call.enclosing(Kind::Function)));
                callers.any(|caller| caller.subtree().any(|part| names_grounds(view, part)))
            };
            project.revisit(file, search).unwrap_or(false)
        })
    }
}

fn names_grounds(file: &FileView, part: Node) -> bool {
    [&PROVENANCE, &GROUNDS].iter().any(|table| file.words.within(table, name_of(part)))
        || is_record(part) && part.entries().any(|(key, _)| file.words.within(&ORIGIN_SIGNS, key))
}
