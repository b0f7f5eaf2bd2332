//! What kind of thing an output is: a services layer also holds commands, stored records and plumbing.

use auditscan_engine::outputs::words::{
    ANALYSES, COMMANDS, CONVERSIONS, DISPLAYS, INPUTS, LOOKUPS, PLUMBING, SELF_REPORTS, STORAGE_VERBS, TALLIES,
};
use auditscan_engine::outputs::{Output, Work};
use auditscan_engine::vocabulary::words;
use auditscan_engine::{Project, paths};

use crate::fakery::words::{MEASURES, OBSERVED};

/// From what has least to trace or pin, to what has most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Nature {
    /// Plumbing, a fixed catalogue, the input of other work, or data laid out for display.
    Machinery,
    /// It tells what a command did, or describes the program.
    Chore,
    /// A record that is fetched, looked up or copied.
    Record,
    /// Its name or its fields speak of a result, but no working shows.
    Likely,
    Result,
}

impl Nature {
    pub(super) fn of(project: &Project, output: &Output) -> Self {
        let vocabulary = &project.config.vocabulary;
        let name = output.name();
        let owner = output.owner();
        let computes = output.work == Work::Computes;
        let is_tally = vocabulary.ends(&TALLIES, name);
        let is_analysis = vocabulary.within(&ANALYSES, name);
        let is_stored = vocabulary.starts(&STORAGE_VERBS, name);
        let has_quantity = has_quantity(project, output);
        let stem = paths::stem(&project.file(output.file).path);
        let is_plumbing = [owner, stem, if is_analysis && !is_tally { "" } else { name }]
            .iter()
            .any(|named| vocabulary.within(&PLUMBING, named));
        let is_plumbing = is_plumbing || words(name).contains(&"debug".into());
        let is_display = [owner, stem, name].iter().any(|named| vocabulary.within(&DISPLAYS, named));
        // `scoring_input_from_rows` yields an input.
        let named = words(name);
        let yielded = named.split(|word| word == "from" || word == "for").next().unwrap_or_default().join("_");
        let is_input = vocabulary.ends(&INPUTS, &yielded) && !vocabulary.starts(&ANALYSES, name)
            || (vocabulary.starts(&CONVERSIONS, name) || named.contains(&"to".into()) && !computes) && !is_analysis
            || named.first().is_some_and(|verb| verb == "parse");
        // `HandleLoad` only says that it answers a request, and a writer's record is no receipt.
        let tells_result =
            computes && (output.is_writer || output.is_sent && named.first().is_some_and(|verb| verb == "handle"));
        let is_command = vocabulary.starts(&COMMANDS, name) && !tells_result;
        let is_self_report = vocabulary.ends(&SELF_REPORTS, name);
        // `get_report` names a stored thing; `get_churn_report` names a subject.
        let has_subject = named.len() > 2;
        let has_result = has_subject && computes;
        // Sums in a loader or a lookup convert units or cut pages.
        let is_fetched =
            is_stored && (named[0] != "get" && named[0] != "find" || named.contains(&"by".into()) && !computes);
        let tells_uptime = output.fields.iter().any(|field| field.to_lowercase().starts_with("uptime"));
        match () {
            () if is_plumbing || is_display || is_input => Self::Machinery,
            () if output.work == Work::Fixed && !is_analysis => Self::Machinery,
            () if is_self_report && vocabulary.starts(&ANALYSES, name) => Self::Likely,
            () if is_command && is_analysis && computes => Self::Likely,
            () if is_command || is_self_report => Self::Chore,
            () if !output.is_asked && !owner.is_empty() && (is_tally && named.len() == 1 || tells_uptime) => {
                Self::Chore
            }
            // An object that is asked for its statistics, and for nothing in particular, reports its own counters.
            () if is_tally && !output.is_asked && !owner.is_empty() && !has_result && is_stored => {
                if computes {
                    Self::Likely
                } else {
                    Self::Chore
                }
            }
            // An accessor hands out what something else has worked out.
            () if !output.is_asked && !owner.is_empty() && !computes && !output.is_built => Self::Record,
            () if is_fetched && !is_analysis => Self::Record,
            () if computes && (is_analysis || has_quantity && (output.is_built || !is_stored)) => Self::Result,
            () if computes && (has_quantity || output.is_built || !is_stored) => Self::Likely,
            () if is_stored && vocabulary.within(&LOOKUPS, name) => Self::Record,
            () if !is_stored && (is_analysis || has_quantity && output.is_built) => Self::Result,
            () if is_analysis && (output.is_built || has_subject && vocabulary.ends(&ANALYSES, name)) => Self::Likely,
            () => Self::Record,
        }
    }
}

pub(super) fn has_quantity(project: &Project, output: &Output) -> bool {
    let vocabulary = &project.config.vocabulary;
    output.fields.iter().any(|field| vocabulary.ends(&MEASURES, field) || vocabulary.within(&OBSERVED, field))
}
