//! auditscan's own gate: boundaries that a change narrows, and rule files that it deletes.

use std::collections::BTreeSet;

use auditscan_engine::boundaries::{Exception, Forbid, Independent, Packages, PathSet, container, inside};
use auditscan_engine::change::Change;
use auditscan_engine::config::Config;
use auditscan_engine::{Place, Project, code, paths, rule_files};
use auditscan_grammars::Span;
use toml::Spanned;

use super::Revision;
use crate::test_changed_to_pass::weakening::{Form, Weakening};

/// Tables are compared by the files that they reach, so that respelling or widening one is no loosening.
struct Reach<'p>(&'p Project);

impl<'p> Reach<'p> {
    fn files(&self, within: &PathSet, set: &PathSet) -> BTreeSet<&'p str> {
        let is_held = |path: &&str| {
            container(within, path).and_then(|folder| inside(folder, path)).is_some_and(|path| set.contains(path))
        };
        self.0.files().iter().map(|file| file.path.as_str()).filter(is_held).collect()
    }

    fn covers(&self, outer: (&PathSet, &PathSet), inner: (&PathSet, &PathSet)) -> bool {
        self.files(outer.0, outer.1).is_superset(&self.files(inner.0, inner.1))
    }

    fn keeps_forbidding(&self, old: &Forbid, now: &[&Forbid]) -> bool {
        let restricts = |new: &&&Forbid| {
            new.indirect >= old.indirect && self.covers((&new.within, &new.from), (&old.within, &old.from))
        };
        let heirs: Vec<&&Forbid> = now.iter().filter(restricts).collect();
        let barred: BTreeSet<&str> = heirs.iter().flat_map(|new| self.files(&new.within, &new.to)).collect();
        self.files(&old.within, &old.from).is_empty()
            || barred.is_superset(&self.files(&old.within, &old.to))
                && has_all(heirs.iter().map(|new| &new.packages), &old.packages)
    }

    fn keeps_apart(&self, old: &Independent, new: &Independent) -> bool {
        new.indirect >= old.indirect && self.covers((&new.within, &new.paths), (&old.within, &old.paths))
    }

    fn accepted_already(&self, new: &Exception, old: &Exception) -> bool {
        let (root, names) = (&PathSet::default(), new.boundary.as_slice());
        self.covers((root, &old.from), (root, &new.from))
            && self.covers((root, &old.to), (root, &new.to))
            && has_all([&old.packages].into_iter(), &new.packages)
            && (old.applies_to(None) || !names.is_empty() && names.iter().all(|name| old.applies_to(Some(name))))
    }
}

fn has_all<'a>(lists: impl Iterator<Item = &'a Packages> + Clone, wanted: &Packages) -> bool {
    wanted.names().iter().all(|name| lists.clone().any(|list| list.names().contains(name)))
}

pub(super) fn narrowed(revision: &Revision, old: &Config, new: &Config) -> Vec<Weakening> {
    let reach = Reach(revision.project);
    let span = |range: std::ops::Range<usize>| Span::new(range.start, range.end);
    let forbidden: Vec<&Forbid> = new.forbidden.iter().map(|table| table.get_ref()).collect();
    let unforbidden = old.forbidden.iter().filter(|table| !reach.keeps_forbidding(table.get_ref(), &forbidden));
    let joined = old.independent.iter().filter(|table| {
        let table = table.get_ref();
        !reach.files(&table.within, &table.paths).is_empty()
            && !new.independent.iter().any(|now| reach.keeps_apart(table, now.get_ref()))
    });
    let forbid_head = |table: &Spanned<Forbid>| ("forbid", table.get_ref().from.first().to_owned(), span(table.span()));
    let siblings_head =
        |table: &Spanned<Independent>| ("independent", table.get_ref().paths.first().to_owned(), span(table.span()));
    let heads: Vec<_> =
        new.forbidden.iter().map(forbid_head).chain(new.independent.iter().map(siblings_head)).collect();
    let mut found = Vec::new();
    for (kind, path, former) in unforbidden.map(forbid_head).chain(joined.map(siblings_head)) {
        let what = format!("The `[[{kind}]]` table for {} now allows imports that it did not", code(&path));
        let key = format!("config {kind} {path}");
        found.push(match heads.iter().find(|head| (head.0, &head.1) == (kind, &path)) {
            Some(&(.., edited)) => revision.at(Form::Gate, edited, key, what),
            None => revision.in_place_of(former, key, what),
        });
    }
    // Exceptions that come with a project's first boundaries loosen nothing.
    for table in new.exceptions.iter().filter(|_| old.restricts_imports()) {
        let Exception { from, reason, .. } = table.get_ref();
        if !old.exceptions.iter().any(|known| reach.accepted_already(table.get_ref(), known.get_ref())) {
            let what = format!(
                "An exception now accepts imports by {}, giving the reason {}",
                code(from.first()),
                code(reason)
            );
            let mut weakening =
                revision.at(Form::Gate, span(table.span()), format!("config exception {}", from.first()), what);
            weakening.remarks.push(reason.clone());
            found.push(weakening);
        }
    }
    let switch = revision.added().find(|setting| setting.key() == "allow-type-imports" && setting.is_true());
    found.extend(switch.filter(|_| old.restricts_imports()).map(|setting| {
        let what = "Type-only imports may now cross any boundary".to_owned();
        revision.at(Form::Gate, setting.span, "config allow-type-imports".to_owned(), what)
    }));
    found
}

pub(super) fn deleted_rules(project: &Project, change: &Change) -> Vec<Weakening> {
    let named = project.config.rule_files.as_slice().iter().filter_map(|path| paths::join("", path.trim()));
    let places: Vec<String> = named.chain([rule_files::FOLDER.to_owned()]).collect();
    let is_rule = |path: &&str| path.ends_with(".toml") && places.iter().any(|place| paths::is_within(path, place));
    let gone = change.files.iter().filter(|file| file.after.as_deref().filter(is_rule).is_none());
    let weakening = |path: &str| {
        let what = format!("The rule in {} no longer runs", code(path));
        Weakening::new(Form::Gate, Place::file(path), "rule file deleted", what)
    };
    gone.filter_map(|file| file.before.as_deref().filter(is_rule)).map(weakening).collect()
}
