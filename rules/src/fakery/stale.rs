//! Cached and approximate values that silently answer a failure.

use auditscan_engine::outputs::words::{COLLABORATORS, COMMANDS};
use auditscan_engine::{FileView, code, paths};
use auditscan_grammars::{Kind, Node, Role};

use super::figure::names_measure;
use super::origin::{Cause, Origin, Seed};
use super::words::{AGES, MACHINERY, STALE};
use crate::reading::containers;
use crate::reading::guards::{Setback, setback};
use crate::reading::promise::{first_effect, is_effect};

/// `cache_service.posts(ids)` and `area_approx(grid)` may work the answer out afresh.
fn is_store(file: &FileView, name: Node) -> bool {
    let is_called = name.role() == Role::Callee
        || name.parent().is_some_and(|field| field.role() == Role::Callee && name.role() == Role::Name);
    file.words.ends(&COLLABORATORS, name.text()) || is_called && name.text().to_lowercase().contains("approx")
}

/// Some function of the file hands it out with no failure at all.
fn is_read_through<'m>(file: &FileView<'m>, cache: Node<'m>) -> bool {
    let is_served = |read: Node<'m>| {
        let is_answer =
            |link: Node| link.is(Kind::Return) || link.role() == Role::Value && link.parent_is(Kind::Assign);
        read.text() == cache.text()
            && read.lineage().any(|link| is_answer(link) || link.role() == Role::Condition)
            && read.enclosing(Kind::Function).is_some()
            && setback(file, read).is_none_or(|(why, _)| why != Setback::Error)
    };
    file.model.nodes_of(Kind::Name).any(is_served)
}

/// An old or approximate value, read where a call has failed.
pub(super) fn fallback<'m>(file: &FileView<'m>, handler: Node<'m>) -> Option<Seed<'m>> {
    let is_miss = handler.child(Role::Condition).is_some_and(|caught| {
        ["KeyError", "AttributeError", "LookupError", "DoesNotExist", "FileNotFound"]
            .iter()
            .any(|miss| caught.text().contains(miss))
    });
    let is_old = |node: &Node<'m>| {
        node.is(Kind::Name)
            && file.words.within(&STALE, node.text())
            && !node.text().contains("::")
            && node.text() != "caches"
            // `staleClaimCount` counts stale things, and is itself fresh.
            && !(node.text().starts_with("stale") && node.text().to_lowercase().ends_with("count"))
            && !is_store(file, *node)
            && !file.words.starts(&COMMANDS, node.text())
            && !file.words.within(&MACHINERY, node.text())
            && handler.child(Role::Condition).is_none_or(|caught| !caught.contains(*node))
            && file.locals.sole_value(*node).is_none_or(|value| value.number().is_none())
    };
    let is_written = |name: Node| name.lineage().any(|link| link.role() == Role::Target && !link.is(Kind::Name));
    // `cached = DEFAULTS` is no old value.
    let is_refilled = |name: Node<'m>| {
        name.role() == Role::Target
            && name.parent().and_then(Node::value).is_some_and(|value| {
                first_effect(file, value).is_none()
                    && !value.subtree().any(|part| is_old(&part) && part.text() != name.text())
            })
    };
    let attempt = handler.parent().filter(|parent| parent.is(Kind::Try)).and_then(|attempt| attempt.child(Role::Body));
    let fetches_nothing = attempt.is_some_and(|attempt| {
        !attempt.subtree().any(|node| {
            is_effect(file, node)
                && node.is(Kind::Call)
                && !matches!(node.last_name(), "loads" | "parse" | "push" | "append")
        })
    });
    let mut names = handler.own_subtree().filter(is_old);
    if is_miss || fetches_nothing || names.clone().any(|name| is_written(name) || is_refilled(name)) {
        return None;
    }
    let name = names.find(|name| {
        name.role() != Role::Target && setback(file, *name).is_some_and(|(why, _)| why == Setback::Error)
    })?;
    // Code that tends a cache, or caches the failure itself, hands out nothing old.
    let is_about_cache = containers(name).any(|container| file.words.within(&STALE, container))
        || name.statement().subtree().any(|part| part.text() == "err" && !part.parent_is(Kind::Binary));
    let is_machinery = containers(name).take(1).any(|function| file.words.ends(&MACHINERY, function));
    let read = if name.role() == Role::Name { name.parent()? } else { name };
    // A service worker's cache, or that of an offline-first design, is what the code exists for.
    let is_offline_mode = || {
        let by_design = ["offline-first", "Offline-first", "local-first", "Local-first", "caches.open("];
        let mut signs = file.model.text.lines().filter(|line| by_design.iter().any(|sign| line.contains(sign)));
        signs.any(|line| !line.contains("TODO"))
            || file.model.imports.iter().any(|it| it.local.to_lowercase().contains("offline"))
    };
    // Where the cache answers in good times too, its readers put up with its age, unless it holds figures that move.
    let is_accepted = || {
        let mut names = containers(name).take(1).chain([name.text(), paths::stem(file.path)]);
        is_read_through(file, name) && !names.any(|named| names_measure(file, named))
    };
    (!is_about_cache && !is_machinery && !is_offline_mode() && !is_accepted()).then(|| {
        let origin =
            Origin::new(Cause::Stale, name.text(), format!("the old or approximate value {}", code(name.text())));
        let is_dated = |pair: Node| pair.key().is_some_and(|key| file.words.is(&AGES, key));
        let origin = Origin { may_be_labelled: file.model.nodes_of(Kind::Pair).any(is_dated), ..origin };
        origin.at(file.path, read, read.span(), "read here")
    })
}
