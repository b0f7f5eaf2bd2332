//! auditscan's own gate: its config, its baseline and its suppression comments.

use auditscan_engine::baseline::Baseline;
use auditscan_engine::change::Change;
use auditscan_engine::config::{Config, Exclusions};
use auditscan_engine::paths::{self, Pattern};
use auditscan_engine::{Place, Project, Status, code};
use auditscan_grammars::Span;

use super::Revision;
use super::settings::Setting;
use crate::test_changed_to_pass::weakening::{Form, Weakening};

pub(super) fn config(revision: &Revision) -> Vec<Weakening> {
    let (Ok(old), Ok(new)) = (Config::parse(&revision.old.text), Config::parse(&revision.new.text)) else {
        return Vec::new();
    };
    // A first config adopts the tool, and loosens nothing.
    if revision.old.text.is_empty() {
        return Vec::new();
    }
    // The earlier side is listed under today's config, so only git knows what a new exclusion hides.
    let existing = revision.change.base.as_deref().map(|base| revision.change.git.paths_at(base)).unwrap_or_default();
    let covers_code = |setting: &Setting| {
        Pattern::try_from(setting.value.clone()).is_ok_and(|pattern| {
            revision.change.before.files().iter().any(|file| file.is_production() && pattern.matches(&file.path))
        })
    };
    let hides_files = |setting: &Setting| {
        let hides = |entry: Exclusions| {
            existing.iter().any(|path| entry.covers(path, false) && !old.exclude.covers(path, false))
        };
        Exclusions::try_from(vec![setting.value.clone()]).is_ok_and(hides)
    };
    let rule_status = |config: &Config, rule: &str| {
        config.settings(rule).and_then(|settings| settings.max_status).unwrap_or(Status::Violation)
    };
    let mut found = Vec::new();
    for setting in revision.added() {
        let keys: Vec<&str> = setting.keys.iter().map(String::as_str).collect();
        let value = code(&setting.value);
        let what = match keys.as_slice() {
            ["exclude"] if hides_files(setting) => {
                format!("auditscan no longer reads {value}")
            }
            ["rule", rule, "exclude"] if !setting.value.starts_with('!') => {
                format!("The rule {} no longer reports on {value}", code(rule))
            }
            ["rule", rule, "enabled"] if !setting.is_true() => format!("The rule {} is switched off", code(rule)),
            ["rule", rule, "max-status"] if rule_status(&new, rule) < rule_status(&old, rule) => {
                format!("Findings of {} are now {value} at most, so they no longer fail the build", code(rule))
            }
            [key @ ("fakes" | "composition-root")]
                if covers_code(setting) && (*key == "fakes" || !old.layers.is_empty()) =>
            {
                format!("{value} is now exempt from rules as {}", code(key))
            }
            ["priors"] if !old.priors.is_empty() && covers_code(setting) && new.priors.len() > old.priors.len() => {
                format!("{value} may now hold hardcoded priors")
            }
            _ => continue,
        };
        found.push(revision.at(Form::Gate, setting.span, format!("config {} {}", keys.join("."), setting.value), what));
    }
    found.extend(withdrawn(revision, &old, &new));
    found.extend(super::own_boundaries::narrowed(revision, &old, &new));
    found
}

/// Declarations that the new config no longer makes about files that are still there.
fn withdrawn(revision: &Revision, old: &Config, new: &Config) -> Vec<Weakening> {
    let in_use = |pattern: &&Pattern| revision.project.paths().any(|path| pattern.matches(path));
    let is_kept = |pattern: &Pattern, now: &[Pattern]| {
        revision.project.paths().filter(|path| pattern.matches(path)).all(|path| paths::any_matches(now, path))
    };
    let mut lost: Vec<(&str, String)> = Vec::new();
    for pattern in old.baselines.iter().filter(in_use).filter(|pattern| !is_kept(pattern, &new.baselines)) {
        lost.push((
            pattern.as_str(),
            format!("{} is no longer a declared baseline, so it can drift unseen", code(pattern.as_str())),
        ));
    }
    if let Some(pattern) = old.priors.first().filter(|_| new.priors.is_empty()) {
        lost.push((
            pattern.as_str(),
            "`priors` is no longer declared, so a hardcoded prior no longer fails the build".to_owned(),
        ));
    }
    let mut lowest = 0;
    for layer in &old.layers {
        let Some(pattern) = layer.paths.iter().find(in_use) else { continue };
        let name = code(layer.name());
        let now = new.layers.iter().position(|now| is_kept(pattern, &now.paths));
        let what = match now.map(|at| (at, &new.layers[at])) {
            None => format!("{} is no longer in the layer {name}, so its imports go unchecked", code(pattern.as_str())),
            Some((at, _)) if at < lowest => {
                format!("The layer {name} is moved up, so it may import what it could not before")
            }
            Some((_, now)) if layer.source_truth && !now.source_truth => {
                format!("The layer {name} is no longer the source of truth")
            }
            Some((_, now)) if layer.every_output && !now.every_output => {
                format!("The layer {name} no longer holds every output to its declaration")
            }
            Some((at, now)) => {
                lowest = at;
                let Some(quality) = layer.outputs.iter().find(|quality| !now.outputs.contains(quality)) else {
                    continue;
                };
                format!("The outputs of the layer {name} no longer need {}", code(quality.name()))
            }
        };
        lost.push((layer.name(), what));
    }
    let weakening = |(value, what): (&str, String)| {
        let span = revision
            .old
            .settings
            .iter()
            .find(|setting| setting.value.trim_matches(['.', '/']) == value)
            .map_or(Span::default(), |setting| setting.span);
        revision.in_place_of(span, format!("config withdrawn {value}"), what)
    };
    lost.into_iter().map(weakening).collect()
}

/// Findings accepted into a baseline that was already there. Entries that only follow a moved file are not new.
pub(super) fn baselines(project: &Project, change: &Change) -> Vec<Weakening> {
    let grown = change
        .files
        .iter()
        .filter(|file| auditscan_grammars::Language::of_path(file.path()).is_none())
        .filter_map(|file| {
            let text = project.text(file.after.as_deref()?).filter(|text| text.contains("auditscan-baseline/"))?;
            let (old, new) =
                (Baseline::parse(&change.before.text(file.before.as_deref()?)?).ok()?, Baseline::parse(&text).ok()?);
            let mut removed: Vec<_> = old.entries.difference(&new.entries).collect();
            let mut added: Vec<_> = new.entries.difference(&old.entries).collect();
            added.retain(|now| {
                removed
                    .iter()
                    .position(|then| then.rule == now.rule && (then.function == now.function || then.path == now.path))
                    .map(|at| removed.remove(at))
                    .is_none()
            });
            let first = added.first()?;
            let start = text.find(&first.fingerprint)?;
            let others = if added.len() > 1 { format!(", and {} more", added.len() - 1) } else { String::new() };
            let what = format!(
                "The baseline now accepts a finding of {} in {}{others}, which would have been reported",
                code(&first.rule),
                code(first.path.as_deref().unwrap_or("the project"))
            );
            let plain = Weakening::new(
                Form::Gate,
                Place::new(file.path(), Span::new(start, start + first.fingerprint.len())),
                "baseline grew",
                what,
            );
            Some(Weakening {
                trace: first.fingerprint.clone(),
                topic: format!("{} {}", first.rule, first.path.as_deref().unwrap_or_default()),
                ..plain
            })
        });
    grown.collect()
}

pub(super) fn suppressions(project: &Project, change: &Change) -> Vec<Weakening> {
    let weakening = |(place, rule, reason): (Place, &str, &str)| {
        let what = format!("A new comment hides findings of {} here, giving the reason {}", code(rule), code(reason));
        let plain = Weakening::new(Form::Gate, place, format!("suppression {rule}"), what);
        Weakening {
            remarks: vec![reason.to_owned()],
            trace: reason.to_owned(),
            topic: format!("{} {rule} {reason}", plain.topic),
            ..plain
        }
    };
    change.new_suppressions(project).into_iter().map(weakening).collect()
}
