//! Imports against the declared direction, and computed or fake values inside the source-truth layer.

mod chain;
mod source_truth;
mod wall;

use auditscan_engine::facts::ImportFact;
use auditscan_engine::{
    Example, FileView, Finding, Principle, Project, Rule, RuleInfo, SourceFile, Status, Summaries, code, paths,
};
use rustc_hash::{FxHashMap, FxHashSet};

use chain::{End, Leak};
use wall::Wall;

const LAYERS: (&str, &str) = (
    "auditscan.toml",
    "[[layer]]\nname = \"ui\"\npaths = [\"ui\"]\n\n[[layer]]\nname = \"data\"\npaths = [\"data\"]\n",
);

static INFO: RuleInfo = RuleInfo {
    id: "boundary-leak",
    principle: Principle::Layering,
    summary: "A layer imports one above it, or the source-truth layer holds something that was not measured.",
    explanation: "Layers are declared from top to bottom, and each may import only those below it. Every import that \
resolves to a higher layer is a violation: type-only, inside a function, dynamic with a literal, a re-export, or a Rust \
path written in place, other than in `quote!`. A chain through files in no layer is reported at the lower file's import, however \
long it is. Through a barrel, `__init__.py` or `lib.rs`, only the imported name is followed. \
Test code, JavaScript beside the TypeScript of its name, the composition root and a NestJS or Angular module are exempt, and a chain ends at the root unless the root re-exports the name. A Rust \
module, and a folder's `index` or `__init__.py`, may re-export its own child; a lower file that takes the name from there is reported unless \
it may import the child. Where a Go package spans layers, an import is of the files that define the names that it uses.

The config's `[[forbid]]` and `[[independent]]` tables are checked in the same way. An `[[exception]]` accepts one \
import, and so also cuts every chain that runs through it.

In a layer marked `source-truth`, fake data, invented values and priors are reported under the first principle.

With no boundary declared nothing is inferred, and the run gets one advisory.",
    limits: "Imports with a computed name, aliases that only a bundler's config defines, and calls through injected \
objects. Imports that look local but do not resolve are listed with the coverage.",
    fix: "Move the shared piece down, or have the higher layer pass it in.",
    bad: Example::tree(&[
        LAYERS,
        ("ui/table.py", "def draw(rows): ...\n"),
        ("data/store.py", "from ui.table import draw\n\n\ndef dump(rows):\n    draw(rows)\n"),
    ]),
    good: Example::tree(&[
        LAYERS,
        ("ui/table.py", "from data.store import dump\n\ndump([], print)\n"),
        ("data/store.py", "def dump(rows, draw):\n    draw(rows)\n"),
    ]),
    tables: &[],
};

pub(crate) struct BoundaryLeak;

impl Rule for BoundaryLeak {
    type Summary = ();

    fn info(&self) -> &'static RuleInfo {
        &INFO
    }

    fn needs_tests(&self) -> bool {
        false
    }

    fn summarise(&self, _: &FileView) {}

    fn judge(&self, project: &Project, summaries: Summaries<()>) -> Vec<Finding> {
        if !project.config.restricts_imports() {
            let message =
                "No layers are declared, so nothing says which way imports may go or where measured data lives.";
            let fix = "List the layers in auditscan.toml, top first, and mark the one that holds measured data `source-truth`.";
            return vec![
                Finding::new(Status::Advisory, None, "no layers", message).principle(Principle::Maturity).fix(fix),
            ];
        }
        let mut findings = source_truth::findings(project);
        let mut searches = FxHashMap::default();
        // What is wrong in a compiled copy is reported in its source.
        let is_compiled =
            |path: &str| path.strip_suffix(".js").is_some_and(|stem| project.file_at(&format!("{stem}.ts")).is_some());
        for (file, ()) in summaries.all().filter(|(file, ())| chain::is_shipped(file) && !is_compiled(&file.path)) {
            // A line that breaks several boundaries is reported for the first.
            let mut lines = FxHashMap::default();
            for (identity, wall) in Wall::around(&project.config, file) {
                let search = searches.entry(identity).or_insert_with(|| chain::Search::new(project, wall));
                let mut reported = FxHashSet::default();
                let imports = file.imports().filter(|(fact, _)| !fact.import.in_test);
                let mut leaks: Vec<_> =
                    imports.filter_map(|(fact, target)| Some((fact, search.leak(file, fact, target)?))).collect();
                leaks.retain(|(fact, leak)| {
                    wall.is_forbid() || !leak.steps.is_empty() || !chain::offers_own_child(file, fact)
                });

                for (fact, leak) in leaks {
                    let reached = reached_layer(wall, &leak);
                    // `view::repaint()` repeats the leak of the `use` line that brought `view` in.
                    let repeats = fact.import.inline
                        && reported.contains(&(None, fact.import.module.split("::").next(), reached));
                    reported.insert((None, Some(fact.import.local.as_str()), reached));
                    let is_first = *lines.entry(fact.line).or_insert(identity) == identity;
                    if is_first && !repeats && reported.insert((Some(fact.line), None, reached)) {
                        findings.push(finding(project, file, fact, wall, &leak));
                    }
                }
            }
        }
        findings
    }
}

fn reached_layer(wall: Wall, leak: &Leak) -> Option<usize> {
    match (wall, leak.end) {
        (Wall::Layer(_), End::File(to)) => to.layer,
        _ => None,
    }
}

fn finding(project: &Project, file: &SourceFile, fact: &ImportFact, wall: Wall, leak: &Leak) -> Finding {
    let target = match leak.end {
        End::File(to) => code(&to.path),
        End::Package(package) => format!("the package {}", code(package)),
    };
    let route = |whereabouts: &str| match leak.steps.as_slice() {
        [] => format!("imports {target}, {whereabouts}"),
        steps => format!(
            "reaches {target}, {whereabouts}, through {}",
            steps.iter().map(|(via, _)| code(&via.path)).collect::<Vec<_>>().join(" and ")
        ),
    };
    let named = wall.name().map(|name| format!(" by {}", code(name))).unwrap_or_default();
    let because =
        |reason: &Option<String>| reason.as_deref().map(|text| format!(" Reason: {}.", code(text))).unwrap_or_default();
    let (key, message, fix) = match wall {
        Wall::Layer(own) => {
            let [lower, higher] =
                [own, reached_layer(wall, leak).unwrap_or(own)].map(|at| project.config.layers[at].name());
            let message = format!(
                "The layer {} {}. It can no longer be built, tested or reused without the layer above it.",
                code(lower),
                route(&format!("in the higher layer {}", code(higher)))
            );
            (format!("import {higher}"), message, INFO.fix)
        }
        Wall::Forbid { table, .. } => (
            "forbidden".to_owned(),
            format!("This file {}.{}", route(&format!("which is forbidden{named}")), because(&table.reason)),
            "Have a file that may import it pass it in, or record why it is acceptable in an `[[exception]]`.",
        ),
        Wall::Siblings { table, folder, own } => (
            "sibling".to_owned(),
            format!(
                "{} {}.{}",
                code(&paths::child(folder, own)),
                route(&format!("in a sibling that is declared independent of it{named}")),
                because(&table.reason)
            ),
            "Move the shared piece to a place that both may import, or join the two from above.",
        ),
    };
    let steps = leak.steps.iter().map(|(via, import)| auditscan_engine::Note {
        place: via.place(import.import.span),
        text: format!("which imports {}", code(&import.import.module)),
    });
    let key = format!("{key} {}", fact.import.module.trim_start_matches(['.', '/']));
    Finding::new(Status::Violation, file.place(fact.import.span), key, message)
        .fix(fix)
        .in_function(fact.function.clone())
        .reaching(reached_layer(wall, leak))
        .flow(steps.collect())
}
