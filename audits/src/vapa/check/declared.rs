//! Step 3: new dependencies and changed interfaces, against what the plan approved and declared.

use auditscan_engine::code;

use super::Work;
use crate::diff::surface::{self, Opening};
use crate::diff::{dependencies, interfaces};
use crate::prose::{Prose, Statement};
use crate::vapa::catalogue::{DEPENDENCY, INTERFACE};
use crate::vapa::history::is_bookkeeping;
use crate::vapa::read::document::prose;
use crate::vapa::read::headings::{DEPENDENCIES, DESIGN, NON_GOALS, Names};
use crate::vapa::review::{Review, Severity};

/// That section of each plan; the whole plan where it has none.
fn planned(work: &Work, names: Names) -> Prose {
    prose(work.folders().chain(work.parent).flat_map(|folder| {
        let has_section = folder.plan.has(names);
        folder
            .plan
            .blocks
            .iter()
            .filter(move |block| if has_section { block.is_under(names) } else { !block.is_under(NON_GOALS) })
    }))
}

pub(super) fn check(work: &Work, review: &mut Review) {
    let (decided, approved, designed) = (work.human_decisions(), planned(work, DEPENDENCIES), planned(work, DESIGN));
    let changes = dependencies::compare(work.diff);
    for dependency in &changes.added {
        let approves = |it: &Statement| dependency.is_named_in(it) && !is_refusal(it);
        if !approved.says(approves) && !decided.says(approves) {
            let (name, site) = (&dependency.package.name, &dependency.site);
            let message = format!(
                "The new dependency {} is approved neither in the plan nor by a recorded human decision.",
                code(name)
            );
            review.find(&DEPENDENCY, Severity::P1, name, message).at(&site.path, site.line);
        }
    }
    for path in &changes.unreadable {
        let message = format!("{} cannot be parsed, so the dependencies that it adds are unknown.", code(path));
        review.find(&DEPENDENCY, Severity::P1, path, message).at(path, None).action("Correct its syntax.");
    }

    let whole = prose(work.folders().flat_map(|folder| &folder.plan.blocks));
    for change in interfaces::compare(work.diff).iter().filter(|change| !is_bookkeeping(&change.site.path)) {
        let names_parameters =
            |it: &Statement| !change.parameters.is_empty() && change.parameters.iter().all(|name| it.affirms(name));
        let declares = |it: &Statement| {
            change.is_declared_in(it) && (names_parameters(it) || !it.has_stem("unchanged untouched keep same 不变"))
        };
        if !designed.says(declares) && !decided.says(declares) && !whole.says(|it| declares(it) && names_parameters(it))
        {
            let message =
                format!("The plan does not declare this change to a public interface: {}.", change.in_words());
            review.find(&INTERFACE, Severity::P1, &change.full_name(), message).at(&change.site.path, change.site.line);
        }
    }
    for addition in surface::additions(work.diff).iter().filter(|addition| !is_bookkeeping(&addition.site.path)) {
        let (kind, severity) = match addition.kind {
            Opening::Route => ("route", Severity::P1),
            Opening::StoredField | Opening::SerialisedField => ("field", Severity::P1),
            Opening::Flag => ("flag", Severity::P2),
            Opening::Variable => ("environment variable", Severity::P2),
        };
        // A plan that announces a new table or type need not list its every field.
        let is_field = matches!(addition.kind, Opening::StoredField | Opening::SerialisedField);
        let mut earlier = work.edits().filter_map(|edit| edit.before.as_ref());
        let is_new = is_field && !earlier.any(|version| version.text.contains(&addition.owner));
        let is_in_new_table = |it: &Statement| is_new && it.affirms(&addition.owner);
        if ![&whole, &designed, &decided]
            .iter()
            .any(|text| text.says(|it| addition.is_named_in(it) || is_in_new_table(it)))
        {
            let message = format!("The plan does not declare the new {kind} {}.", code(&addition.full_name()));
            review
                .find(&INTERFACE, severity, &addition.full_name(), message)
                .at(&addition.site.path, addition.site.line);
        }
    }
}

fn is_refusal(statement: &Statement) -> bool {
    statement.has_stem("rejected declined refused unnecessary pending awaiting 不需要 不引入 未批准")
        || ["not needed", "not approved", "not used", "not be used", "not allowed", "needs approval"]
            .iter()
            .any(|it| statement.names(it))
}
