//! What speaks against a number being the team's own judgment about its subject.

use auditscan_engine::config::Layer;
use auditscan_engine::vocabulary::{self, Vocabulary};
use auditscan_engine::{Project, SourceFile, paths};

use super::forms::Form;
use super::search::Prior;
use super::words::{
    CONVENTIONS, MACHINE_READINGS, MACHINE_USE, OPERATIONS, PALETTES, REHEARSALS, SCORES, SIDE_PROGRAMS, STANDARDS,
    TUNING,
};
use crate::fakery::words::PROBES;
use crate::reading::importers::is_retired;

/// The sentence that says what else the number may be, for the end of a message.
pub(super) fn other_explanation(project: &Project, file: &SourceFile, prior: &Prior) -> Option<&'static str> {
    let vocabulary = &project.config.vocabulary;
    match () {
        () if is_retired(project, file) => Some(" The file seems to be no part of the running product."),
        () if prior.is_generated => Some(" The file says that a program wrote it."),
        () if vocabulary.is(&PALETTES, paths::stem(&file.path)) => Some(" It may only choose how something looks."),
        () if may_be_given(vocabulary, file, prior) => Some(" A law or a published method may fix the number."),
        () if is_operational(vocabulary, file, prior) => Some(" It may be only a limit on how the program runs."),
        () if draws_a_scene(file) => Some(" It may only shape how a scene looks."),
        () => None,
    }
}

/// A name speaks of a levy or a published method. How much to weigh one of those is still the team's choice.
fn may_be_given(vocabulary: &Vocabulary, file: &SourceFile, prior: &Prior) -> bool {
    let function = prior.site.function.as_deref().and_then(|path| path.rsplit('.').next()).unwrap_or_default();
    let (name, home) = if prior.is_named { (prior.key.as_str(), "") } else { (function, paths::stem(&file.path)) };
    // `TAX_RATE` is a guess; `CITY_PLANNING_TAX_RATE` cites a law.
    let named = vocabulary::words(name);
    // So does a ladder in `calculate_tax`.
    let names_tax = named.contains(&"tax".into()) && (named.len() > 2 || !prior.is_named && prior.others.len() > 2);
    let names_standard = [name, home, &prior.code].iter().any(|text| vocabulary.within(&STANDARDS, text));
    let is_cvss = prior.site.function.as_ref().is_some_and(|path| path.to_lowercase().starts_with("cvss"));
    prior.form != Form::Weight && (names_tax || names_standard || prior.is_cited) || is_cvss
}

/// A limit in code that watches or tunes the program itself, as a health probe does. A health score is a judgment.
fn is_operational(vocabulary: &Vocabulary, file: &SourceFile, prior: &Prior) -> bool {
    let function = prior.site.function.as_deref().unwrap_or_default();
    let stem = paths::stem(&file.path);
    let is_health_route = stem == "health" || stem == "route" && paths::parent(&file.path).ends_with("health");
    let is_probe = is_health_route && vocabulary.within(&MACHINE_READINGS, &prior.code);
    let is_upkeep = [function, stem].iter().any(|name| vocabulary.within(&OPERATIONS, name));
    prior.form == Form::CutOff && (is_probe || is_upkeep) && !vocabulary.within(&SCORES, &prior.code)
}

/// No result of the product need depend on it, so the place for priors may not be meant for it.
pub(super) fn is_beside_product(project: &Project, file: &SourceFile, prior: &Prior) -> bool {
    let vocabulary = &project.config.vocabulary;
    let function = prior.site.function.as_deref().unwrap_or_default();
    let is_side_program =
        vocabulary.within(&SIDE_PROGRAMS, &file.path) || vocabulary.starts(&PROBES, paths::stem(&file.path));
    let homes = [function, paths::stem(&file.path), paths::file_name(paths::parent(&file.path))];
    // Its numbers mostly pick a wording.
    let is_view = file.path.ends_with("sx") && !project.config.layers.is_empty();
    let is_customary = || [&CONVENTIONS, &MACHINE_USE].iter().any(|table| vocabulary.within(table, &prior.code));
    file.layer.is_none() && (is_side_program || is_view && prior.others.is_empty())
        || prior.form == Form::CutOff && (is_view || is_customary())
        || homes.iter().any(|name| vocabulary.within(&REHEARSALS, name))
        || is_incidental(project, file, prior)
}

/// The project has said where it works its results out. This lies elsewhere, and no name calls it a judgment.
fn is_incidental(project: &Project, file: &SourceFile, prior: &Prior) -> bool {
    let holds_results = |layer: &Layer| !layer.outputs.is_empty();
    let names = [prior.site.function.as_deref().unwrap_or_default(), &prior.code];
    let judges = |name: &&str| [&SCORES, &TUNING].iter().any(|table| project.config.vocabulary.within(table, name));
    project.config.layers.iter().any(holds_results)
        && !project.layer(file).is_some_and(holds_results)
        && !names.iter().any(judges)
}

/// The numbers of a 3D scene or an animation shape only its look.
fn draws_a_scene(file: &SourceFile) -> bool {
    let draws = |module: &str| matches!(module.split('/').next(), Some("three" | "@react-three" | "gsap" | "ogl"));
    file.facts().imports.iter().any(|fact| draws(&fact.import.module))
}
