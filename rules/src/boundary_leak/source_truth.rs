//! What was not measured, inside the layer that may hold only what was.

use auditscan_engine::{Finding, Principle, Project, SourceFile, Status, code};

use crate::fakery::{self, doubles};
use crate::hardcoded_prior;

const FIX: &str = "Move it to a layer above, and keep this one to measured data.";

pub(super) fn findings(project: &Project) -> Vec<Finding> {
    let holds_truth =
        |file: &&SourceFile| file.is_production() && project.layer(file).is_some_and(|layer| layer.source_truth);
    let files: Vec<&SourceFile> = project.files().iter().filter(holds_truth).collect();
    let said = |file, what: &str| {
        let layer = code(project.layer(file).map_or("", |layer| layer.name()));
        format!("The source-truth layer {layer} holds {what}. Everything above it will take that for a measurement.")
    };
    let mut findings = Vec::new();
    for &file in &files {
        for double in doubles::imported(project, file).0 {
            let import = &double.fact.import;
            let what = format!("an import of test doubles from {}", code(&import.module));
            findings.push(Finding::new(
                Status::Violation,
                file.place(import.span),
                format!("double {}", import.module),
                said(file, &what),
            ));
        }
        let (priors, values) = project
            .revisit(file, |view| (hardcoded_prior::search(view).found, fakery::made_up(view)))
            .unwrap_or_default();
        for prior in priors {
            let message = said(file, &format!("the judgment {}", code(&prior.code)));
            findings.push(
                Finding::new(Status::Violation, file.place(prior.site.span), format!("prior {}", prior.key), message)
                    .in_function(prior.site.function),
            );
        }
        for value in values {
            let status = if value.origin.is_plain { Status::Violation } else { Status::NeedsReview };
            let finding = Finding::new(
                status,
                file.place(value.site.span),
                format!("fake {}", value.origin.key),
                said(file, &value.origin.what),
            );
            findings.push(finding.in_function(value.site.function).flow(value.steps));
        }
    }
    findings.into_iter().map(|finding| finding.principle(Principle::SourceTruth).fix(FIX)).collect()
}
