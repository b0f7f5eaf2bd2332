//! Code whose stated job is to make data up, or that only a developer runs.

use auditscan_engine::outputs::words::ANALYSES;
use auditscan_engine::vocabulary::{Vocabulary, words};
use auditscan_engine::{FileView, paths};
use auditscan_grammars::{Kind, Node};

use super::words::{FAKE, PROBES, WORKSHOPS};
use crate::reading::{containers, ignores_inputs, routes};

pub(crate) fn is_workshop(file: &FileView, node: Node) -> bool {
    // `runSpeedTest` and a class's `_test_uptime` measure something.
    let makes_up = |name: &str| {
        let measured = name.strip_suffix("Test").or(name.strip_suffix("_test")).or(name.strip_prefix("_test_"));
        let has_subject =
            |rest: &&str| (words(rest).len() > 1 || name.starts_with('_')) && !rest.to_lowercase().ends_with("self");
        names_workshop(file.words, measured.filter(has_subject).unwrap_or(name))
    };
    let is_probe =
        || file.words.starts(&PROBES, paths::stem(file.path)) && file.model.root().children().any(is_main_guard);
    // Whoever calls `resetShopData` asks for the data that the shop started with.
    let resets = |name: &str| matches!(words(name).as_slice(), [first, .., last] if first == "reset" && last == "data");
    containers(node).next().is_some_and(hands_out_form)
        || containers(node).any(|name| resets(name) || makes_up(name) && !name.to_lowercase().contains("connection"))
        || node.ancestors().any(is_main_guard)
        || is_probe()
        || routes(node).any(|route| names_trial(file, route))
}

pub(crate) fn is_workshop_file(vocabulary: &Vocabulary, path: &str) -> bool {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    // A page's `script.js` is the application itself.
    let stem = if paths::file_name(stem) == "script" { paths::parent(stem) } else { stem };
    let is_service = paths::file_name(paths::parent(path)) == "services";
    names_workshop(vocabulary, &if is_service { format!("{stem} service") } else { stem.to_owned() })
        || stem.split('/').rev().skip(1).any(|folder| matches!(folder, "dev" | "_dev"))
}

/// A `MigrationService` is a feature of the product, where a migration is a developer's script.
fn names_workshop(vocabulary: &Vocabulary, name: &str) -> bool {
    let mut named = words(name);
    if named.last().is_some_and(|last| matches!(last.as_str(), "service" | "handler" | "controller")) {
        named.retain(|word| word != "migration");
    }
    vocabulary.among(&FAKE, &named) || vocabulary.among(&WORKSHOPS, &named)
}

/// The rows of `exportStaffTemplate` show how to fill it in.
fn hands_out_form(function: &str) -> bool {
    matches!(words(function).as_slice(), [verb, .., last]
        if last == "template" && matches!(verb.as_str(), "generate" | "download" | "export"))
}

fn is_main_guard(test: Node) -> bool {
    test.is(Kind::If)
        && test.first_child().is_some_and(|c| c.text().contains("__main__") || c.text().contains("require.main"))
}

/// Whoever calls `/demo/orders` or `/api/test-mail` asks for a stand-in; `/tests/7` and `/blood-test` are real.
fn names_trial(file: &FileView, route: &str) -> bool {
    file.words.within(&FAKE, route)
        || words(route).iter().any(|word| matches!(word.as_str(), "demo" | "seed" | "populate"))
        || route
            .split('/')
            .any(|part| part.starts_with("test-") && !part.contains("connection") && !part.contains("result"))
}

/// `generateReadings` says that it makes them up, so what counts is what its callers do. `generateForecast` does not.
pub(super) fn generates(file: &FileView, function: Node) -> bool {
    let says_so = |name: &str| {
        name.trim_start_matches('_').to_lowercase().starts_with("generate") && !file.words.within(&ANALYSES, name)
    };
    function.name().is_some_and(says_so) && function.decorators().next().is_none()
}

pub(super) fn simulates_its_input(function: Node) -> bool {
    function.name().is_some_and(|name| name.to_lowercase().contains("simulate"))
        && function.parameters().next().is_some()
        && !ignores_inputs(function)
}
