//! Results that have something which does a quality's job, or that it would not serve.

use auditscan_engine::config::Quality;
use auditscan_engine::outputs::words::{COMMANDS, ESTIMATES, LANGUAGE_MODELS};
use auditscan_engine::outputs::{Answer, Output, Work};
use auditscan_engine::{Project, SourceFile, is_baseline, paths};

use crate::test_changed_to_pass::exact_figures;

/// With this many figures asserted exactly, a result can hardly drift unseen.
const MANY_FIGURES: usize = 3;
/// Parts of the paths of recorded inputs and results.
const RECORDINGS: [&str; 5] = ["fixture", "testdata", "golden", "expected", "test-cases"];
/// What code that asks a language model mentions, with the common client libraries.
const MODEL_CALLS: [&str; 9] = [
    "prompt",
    "systemPrompt",
    "system_prompt",
    "llm",
    "completions",
    "generateText",
    "generateObject",
    "generateContent",
    "generate_content",
];

pub(super) fn is_excused(project: &Project, output: &Output, quality: Quality) -> bool {
    let vocabulary = &project.config.vocabulary;
    let is_estimate = vocabulary.within(&ESTIMATES, output.name());
    let is_copy = output.work != Work::Computes && !is_estimate;
    vocabulary.starts(&COMMANDS, output.name()) && !is_estimate
        || output.hints_at(project, quality)
        || match quality {
            Quality::Provenance | Quality::Lineage => is_copy,
            Quality::Confidence => is_copy || !is_estimate && tells(project, output, Quality::Provenance),
            Quality::Baseline => {
                output.work <= Work::Reshapes
                    || asks_language_model(project, output)
                    || is_pinned_by_assertions(project, output)
            }
            Quality::Contract | Quality::Null => false,
        }
}

/// It has golden files, or JSON that tests may compare a whole result with.
pub(super) fn keeps_recordings(project: &Project) -> bool {
    let is_recorded = |path: &str| path.ends_with(".json") && RECORDINGS.iter().any(|word| path.contains(word));
    project.paths().any(|path| is_baseline(path, &project.config) || is_recorded(path))
}

/// It has the quality, or a field that hints at it.
pub(super) fn tells(project: &Project, output: &Output, quality: Quality) -> bool {
    output.answer(quality) == Answer::Yes || output.hints_at(project, quality)
}

/// Its answer differs from run to run.
fn asks_language_model(project: &Project, output: &Output) -> bool {
    let file = project.file(output.file);
    [paths::stem(&file.path), &output.function]
        .iter()
        .any(|name| project.config.vocabulary.within(&LANGUAGE_MODELS, name))
        || MODEL_CALLS.iter().any(|name| file.facts().mentions.contains(name))
}

fn is_pinned_by_assertions(project: &Project, output: &Output) -> bool {
    let home = project.file(output.file);
    let calls_it = |test: &&SourceFile| {
        test.facts().test_mentions.contains(output.name())
            && (paths::parent(&test.path) == paths::parent(&home.path)
                || test.imports().any(|(_, target)| target.files().contains(&home.id)))
    };
    let tests = project.files().iter().filter(calls_it);
    tests.filter_map(|test| project.revisit(test, |file| exact_figures(file, output.name()))).sum::<usize>()
        >= MANY_FIGURES
}
