//! `BOOTSTRAP.md`: the settings that the gates depend on, written as prose.

use super::document::{Document, Written, inert};
use crate::parity::terms::{Tier, is_nothing};

/// The environment whose approval a pull request needs.
pub(crate) const LOCAL: &str = "local";

#[derive(Default)]
pub(crate) struct Settings {
    pub(crate) written_minimum: Option<Written>,
    pub(crate) environments: Vec<String>,
    pub(crate) written_target: Option<Written>,
}

impl Settings {
    pub(crate) fn read(bootstrap: &Document) -> Self {
        let answer = |labels: [&str; 2]| {
            let found = bootstrap.labelled(|label| labels.iter().any(|known| label.starts_with(known)));
            found.filter(|value| !is_nothing(&value.text))
        };
        let listed = answer(["qaenvironments"; 2]);
        Self {
            written_minimum: answer(["minimumconfidence", "confidencemin"]),
            environments: listed.map(|listed| environments_in(&listed.text)).unwrap_or_default(),
            written_target: answer(["qatarget"; 2]),
        }
    }

    pub(crate) fn minimum(&self) -> Tier {
        self.written_minimum.as_ref().and_then(|written| Tier::within(&written.text)).unwrap_or(Tier::Screenshots)
    }

    pub(crate) fn target(&self) -> Option<String> {
        let named = self.written_target.as_ref().and_then(|written| environments_in(&written.text).into_iter().next());
        named.or_else(|| self.environments.last().cloned())
    }
}

/// The first word of each item: `local, staging (shared) → prod` names three.
fn environments_in(list: &str) -> Vec<String> {
    let outside_brackets = list.split('(').map(|part| part.split_once(')').map_or(part, |(_, after)| after));
    let list = outside_brackets.collect::<String>().to_lowercase().replace("->", ",").replace(" and ", ",");
    let first_words = list.split([',', ';', '→', '>']).filter_map(|item| item.split_whitespace().next());
    first_words.map(crate::parity::terms::folded).filter(|name| !name.is_empty()).collect()
}

/// What `init` is told. Whatever is left out is written as pending.
pub struct Setup {
    pub project: Option<String>,
    pub mission: Option<String>,
    pub reference: Option<String>,
    pub check_command: Option<String>,
    pub test_command: Option<String>,
    pub areas: Vec<String>,
    pub behaviors: Vec<String>,
    pub environments: Vec<String>,
    pub target: Option<String>,
    pub minimum: Tier,
}

pub(crate) fn template(setup: &Setup, environments: &[String], target: &str) -> String {
    const PENDING: &str = "<pending>";
    let answer = |given: &Option<String>| given.as_deref().map_or_else(|| PENDING.to_owned(), inert);
    let command = |given: &Option<String>| {
        let line = given.as_deref().map(|command| super::document::one_line(command).replace('|', "\\|"));
        line.map_or_else(|| PENDING.to_owned(), |line| format!("`{}`", line.replace('`', "'")))
    };
    let areas: Vec<String> = setup.areas.iter().map(|area| format!("- {}", inert(area))).collect();
    let areas = if areas.is_empty() { PENDING.to_owned() } else { areas.join("\n") };
    let (mission, reference) = (answer(&setup.mission), answer(&setup.reference));
    let (check, test) = (command(&setup.check_command), command(&setup.test_command));
    let (environments, minimum) = (environments.join(", "), setup.minimum);
    format!(
        "# BOOTSTRAP — Parity Audit (PDD)

## 1. Mission

{mission}

**Target date**: {PENDING}
**Production hard-launch**: {PENDING}

## 2. Reference system

**Name**: {reference}
**Type**: {PENDING}
**Access**: {PENDING}
**Restrictions**: {PENDING}

## 3. Build and test commands

| Command | Purpose |
|---|---|
| {check} | Static verification |
| {test} | Test suite |

## 4. People and roles

{PENDING}

## 5. Repositories

{PENDING}

## 6. Project areas

Each finding names one of these areas, or `other`.

{areas}

## 7. Environments and URLs

{PENDING}

## 8. Databases

{PENDING}

## 9. Available MCPs

{PENDING}

## 10. Reference cases (validation answer key)

| ID (new) | ID (reference) | Why it qualifies | Areas covered |
|---|---|---|---|

## 11. QA environments & preview

**QA environments (ordered)**: {environments}
**QA target (guarantee) environment**: {target}
**Preview mode**: local
**Preview URL pattern**: none

## 12. Confidence thresholds

**Minimum confidence to close a finding (`CONFIDENCE_MIN`)**: {minimum}

## 13. Notion integration (QA Board)

{PENDING}

## 14. Inviolable rules

- People commit, push and merge. No tool or agent does so for them.
- A behavior is verified only after QA approval on the target environment and the merge.

## 15. Parity coverage map

`coverage.md` has one row for each behavior of the reference system.

## 16. PDD workflow

Run `auditscan parity` with `new`, `investigate`, `compare`, `resolve`, `qa`, `pr`, `qa` again and `verify`.
"
    )
}
