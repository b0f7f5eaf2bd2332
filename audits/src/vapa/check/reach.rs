//! Which files a workspace says that the work may change, and which it must leave alone.

use auditscan_engine::{Target, paths};

use super::Work;
use super::located::identifiers;
use super::places::{means, mentioned};
use crate::diff::Edit;
use crate::prose::Statement;
use crate::vapa::read::document::{Block, Shape};
use crate::vapa::read::folder::Folder;
use crate::vapa::read::headings::{
    CRITERIA, DEPENDENCIES, DEVIATIONS, FILES_CHANGED, HUMAN_DECISIONS, NON_GOALS, Names, OBJECTIVE, PLANNED_FILES,
    REUSABLE, SURVEY,
};

const MANIFESTS: [&str; 5] = ["Cargo.toml", "package.json", "pyproject.toml", "go.mod", "requirements*.txt"];

/// Each list holds paths, folders and globs as they were written.
pub(super) struct Reach<'w> {
    pub(super) planned: Vec<&'w str>,
    /// Named in a person's recorded decision.
    pub(super) decided: Vec<&'w str>,
    pub(super) deviations: Vec<&'w str>,
    /// Whole sentences.
    pub(super) non_goals: Vec<&'w str>,
    logged: Vec<&'w str>,
}

impl<'w> Reach<'w> {
    pub(super) fn of(work: &'w Work) -> Self {
        let in_log = |names: Names| -> Vec<&str> {
            work.folders()
                .flat_map(|it| &it.log.blocks)
                .filter(|it| it.is_under(names))
                .flat_map(|it| mentioned(&it.text))
                .collect()
        };
        let mut decided = in_log(HUMAN_DECISIONS);
        decided.extend(work.folder.brief.section(HUMAN_DECISIONS).flat_map(|block| mentioned(&block.text)));
        // What a manifest adds is judged as a dependency.
        let plans_one = work.folders().any(|it| it.plan.section(DEPENDENCIES).any(|block| !block.is_filler()));
        let adds_one = || !crate::diff::dependencies::compare(work.diff).added.is_empty();
        decided.extend((plans_one || adds_one()).then_some(MANIFESTS).into_iter().flatten());
        let pages = [&work.folder.brief, &work.folder.plan];
        let non_goals = pages.into_iter().flat_map(|page| &page.blocks).flat_map(sentences);
        Self {
            planned: work.folders().flat_map(planned).collect(),
            decided,
            deviations: in_log(DEVIATIONS),
            non_goals: non_goals.filter(|(block, text)| is_non_goal(block, text)).map(|(_, text)| text).collect(),
            logged: in_log(FILES_CHANGED),
        }
    }

    /// A plan with no list of files reaches a file whose new definition it names, and a new file that the log
    /// lists and a planned one imports.
    pub(super) fn implies(&self, work: &Work, edit: &Edit) -> bool {
        let (after, path) = (work.diff.after, &edit.latest().path);
        let Some(file) = after.file_at(path).filter(|_| !has_list(work.folder)) else { return false };
        let is_among = |list: &[&str], path: &str| list.iter().any(|mention| means(mention, path));
        let names: Vec<&str> = work
            .folder
            .plan
            .blocks
            .iter()
            .filter(|it| is_about_the_work(it))
            .flat_map(|it| identifiers(&it.text))
            .collect();
        let new_lines = edit.new_lines();
        let defines_one = file.facts().symbols.iter().any(|symbol| {
            names.contains(&&*symbol.name) && new_lines.iter().any(|(_, line)| line.contains(&*symbol.name))
        });
        let users = work
            .edits()
            .filter_map(|it| after.file_at(&it.latest().path))
            .filter(|it| is_among(&self.planned, &it.path));
        let is_imported = users.flat_map(|user| user.imports()).any(|(_, target)| {
            matches!(target, Target::Local { files, .. } if files.iter().any(|id| after.file(*id).path == *path))
        });
        let is_support = !file.is_production() || is_imported && edit.before.is_none();
        defines_one || is_support && is_among(&self.logged, path)
    }
}

fn sentences(block: &Block) -> impl Iterator<Item = (&Block, &str)> {
    block.text.split(['。', '；']).flat_map(|it| it.split(". ")).map(move |text| (block, text))
}

/// The newest plans have their objective and their non-goals under one heading.
fn is_non_goal(block: &Block, sentence: &str) -> bool {
    let statement = Statement::new(sentence);
    let denies = || {
        ["no", "not", "never", "non goal", "non goals", "out of scope", "untouched", "unchanged", "不", "非目标"]
            .iter()
            .any(|it| statement.names(it))
    };
    block.is_under(NON_GOALS) && block.shape != Shape::Heading && (!block.is_directly_under(OBJECTIVE) || denies())
}

fn has_list(folder: &Folder) -> bool {
    folder.plan.section(PLANNED_FILES).any(|block| !block.is_under(SURVEY))
}

fn is_about_the_work(block: &Block) -> bool {
    !block.is_under(REUSABLE) && (!block.is_under(NON_GOALS) || block.is_directly_under(OBJECTIVE))
}

/// A list of files is the plan's word on its reach. Without one, every path that it sets out to work on counts.
fn planned(folder: &Folder) -> Vec<&str> {
    let has_list = has_list(folder);
    let counts = |block: &&Block| match has_list {
        true => [PLANNED_FILES, CRITERIA, DEPENDENCIES].iter().any(|names| block.is_under(names)),
        false => is_about_the_work(block),
    };
    let mut planned = Vec::new();
    for (block, text) in
        folder.plan.blocks.iter().filter(counts).chain(folder.survey.section(PLANNED_FILES)).flat_map(sentences)
    {
        let is_listed = block.is_under(PLANNED_FILES);
        let statement = Statement::new(text);
        let is_left_alone = ["none", "unchanged", "no change", "不变", "无"]
            .iter()
            .any(|it| block.last_cell().eq_ignore_ascii_case(it))
            || !is_listed && block.is_under(SURVEY) && statement.has_stem("reus untouched 复用");
        // A folder that the survey merely describes, or a whole source root, is no plan to change it.
        let is_narrow = |it: &&str| {
            is_listed
                || paths::file_name(it).contains('.')
                || !block.is_under(SURVEY)
                    && it.contains('/')
                    && !matches!(it.trim_end_matches('/'), "src" | "lib" | "app")
        };
        if !is_left_alone && !is_non_goal(block, text) {
            planned.extend(mentioned(text).into_iter().filter(is_narrow));
            planned.extend(
                [("README", "README*"), ("CHANGELOG", "CHANGELOG*")]
                    .iter()
                    .filter(|(name, _)| text.contains(name))
                    .map(|(_, glob)| glob),
            );
        }
    }
    planned
}
