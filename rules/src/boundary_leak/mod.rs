//! Imports against the declared direction, and computed or fake values inside the source-truth layer.

mod chain;
mod source_truth;

use auditscan_engine::facts::ImportFact;
use auditscan_engine::{
    Example, FileView, Finding, Principle, Project, Rule, RuleInfo, SourceFile, Status, Summaries, code, paths,
};
use rustc_hash::FxHashSet;

use chain::Leak;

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
path written in place. A chain through files in no layer is reported at the lower file's import. Through a barrel, \
`__init__.py` or `lib.rs`, only the imported name is followed. Test code and the composition root are exempt.

In a layer marked `source-truth`, fake data, invented values and priors are reported under the first principle.

With no layers declared nothing is inferred, and the run gets one advisory.",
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

    fn summarise(&self, _: &FileView) {}

    fn judge(&self, project: &Project, summaries: Summaries<()>) -> Vec<Finding> {
        if project.config.layers.is_empty() {
            let message =
                "No layers are declared, so nothing says which way imports may go or where measured data lives.";
            let fix = "List the layers in auditscan.toml, top first, and mark the one that holds measured data `source-truth`.";
            return vec![
                Finding::new(Status::Advisory, None, "no layers", message).principle(Principle::Maturity).fix(fix),
            ];
        }
        let mut findings = source_truth::findings(project);
        let mut search = chain::Search::new(project);
        for (file, ()) in summaries.all().filter(|(file, ())| chain::is_shipped(file)) {
            let Some(layer) = file.layer.filter(|_| !paths::any_matches(&project.config.composition_root, &file.path))
            else {
                continue;
            };
            let mut reported = FxHashSet::default();
            for (fact, target) in file.imports().filter(|(fact, _)| !fact.import.in_test) {
                let Some(leak) = search.leak(layer, file, fact, target) else { continue };
                // `view::repaint()` repeats the leak of the `use` line that brought `view` in.
                let repeats = fact.import.inline
                    && reported.contains(&(None, fact.import.module.split("::").next(), leak.to.layer));
                reported.insert((None, Some(fact.import.local.as_str()), leak.to.layer));
                if !repeats && reported.insert((Some(fact.line), None, leak.to.layer)) {
                    findings.push(finding(project, file, fact, &leak));
                }
            }
        }
        findings
    }
}

fn finding(project: &Project, file: &SourceFile, fact: &ImportFact, leak: &Leak) -> Finding {
    let layer = |file| code(project.layer(file).map_or("", |layer| layer.name()));
    let (lower, higher, target) = (layer(file), layer(leak.to), code(&leak.to.path));
    let route = match leak.steps.as_slice() {
        [] => format!("imports {target}, in the higher layer {higher}"),
        steps => format!(
            "reaches {target}, in the higher layer {higher}, through {}",
            steps.iter().map(|(via, _)| code(&via.path)).collect::<Vec<_>>().join(" and ")
        ),
    };
    let message =
        format!("The layer {lower} {route}. It can no longer be built, tested or reused without the layer above it.");
    let steps = leak.steps.iter().map(|(via, import)| auditscan_engine::Note {
        place: via.place(import.import.span),
        text: format!("which imports {}", code(&import.import.module)),
    });
    let key = format!("import {}", project.layer(leak.to).map_or("", |layer| layer.name()));
    let key = format!("{key} {}", fact.import.module.trim_start_matches(['.', '/']));
    Finding::new(Status::Violation, file.place(fact.import.span), key, message)
        .in_function(fact.function.clone())
        .reaching(leak.to.layer)
        .flow(steps.collect())
}
