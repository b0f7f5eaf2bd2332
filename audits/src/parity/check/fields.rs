//! Each finding's identity and front matter.

use std::collections::BTreeMap;
use std::str::FromStr;

use auditscan_engine::{Note, Status, code};

use super::Faults;
use super::catalogue::{FRONT_MATTER, IDENTITY};
use crate::parity::case::Case;
use crate::parity::terms::{Id, Severity, Tier, folded};
use crate::parity::tree::Tree;

const REQUIRED: [&str; 7] = ["id", "title", "slug", "area", "severity", "status", "confidence"];
const STATUSES: [&str; 6] = ["open", "investigating", "investigated", "resolved", "outofscope", "verified"];

pub(super) fn check(tree: &Tree, faults: &mut Faults) {
    for case in &tree.cases {
        identity(case, faults);
        front_matter(case, faults);
    }
    let stated_id = |case: &Case| case.fields.get("id").and_then(|id| id.parse::<Id>().ok()).or(case.id());
    unique(tree, "id", |case| Some(stated_id(case)?.to_string()), faults);
    unique(tree, "slug", |case| Some(case.fields.get("slug")?.to_lowercase()), faults);
}

fn unique(tree: &Tree, key: &str, value_of: impl Fn(&Case) -> Option<String>, faults: &mut Faults) {
    let mut first_users = BTreeMap::new();
    for (case, value) in tree.cases.iter().filter_map(|case| Some((case, value_of(case)?))) {
        let first: &Case = first_users.entry(value.clone()).or_insert(case);
        if first.folder != case.folder {
            let message = format!("The {key} {} is also that of {}.", code(&value), code(&first.folder));
            let note = Note { place: first.place(key), text: "also used here".to_owned() };
            faults.violation(&IDENTITY, case.place(key), &format!("repeated {key}"), message).notes.push(note);
        }
    }
}

fn identity(case: &Case, faults: &mut Faults) {
    let (name, slug) = (case.name(), case.slug());
    let number = name.split('-').next().unwrap_or_default();
    let is_kebab = slug.split('-').all(|word| !word.is_empty() && word.chars().all(char::is_alphanumeric));
    if number.len() != 3 || !number.bytes().all(|byte| byte.is_ascii_digit()) || !is_kebab {
        let message = format!("The folder {} is not named with three digits and a kebab-case slug.", code(name));
        faults.violation(&IDENTITY, case.place("id"), "folder", message);
        return;
    }
    for (key, expected) in [("id", number), ("slug", slug)] {
        let agrees =
            |stated: &&str| stated.eq_ignore_ascii_case(expected) || key == "slug" && stated.eq_ignore_ascii_case(name);
        if let Some(stated) = case.fields.get(key).filter(|stated| !agrees(stated)) {
            let message = format!("The {key} is {}, but the folder is {}.", code(stated), code(name));
            faults.violation(&IDENTITY, case.place(key), key, message);
        }
    }
}

fn front_matter(case: &Case, faults: &mut Faults) {
    let (id, fields) = (case.label(), &case.fields);
    if fields.body.is_none() {
        let message = format!("The README of finding {id} does not open with front matter between two `---` lines.");
        faults.violation(&FRONT_MATTER, case.readme.first_line(), "missing", message);
        return;
    }
    let mut report = |status, key: &str, message| {
        faults.add(&FRONT_MATTER, status, case.place(key), key, message);
    };
    for key in REQUIRED.into_iter().filter(|key| fields.get(key).is_none()) {
        report(Status::Violation, key, format!("Finding {id} has no `{key}`."));
    }
    fn complaint<T: FromStr<Err = String>>(value: &str) -> Option<String> {
        value.parse::<T>().err()
    }
    let date = |value: &str| {
        value.trim_end_matches('Z').parse::<jiff::civil::Date>().err().map(|_| "write a date as YYYY-MM-DD".to_owned())
    };
    type Complaint<'c> = &'c dyn Fn(&str) -> Option<String>;
    let typed: [(&str, Complaint); 3] =
        [("severity", &complaint::<Severity>), ("confidence", &complaint::<Tier>), ("discovered-at", &date)];
    for (key, complaint) in typed {
        if let Some((value, advice)) = fields.get(key).and_then(|value| Some((value, complaint(value)?))) {
            report(Status::Violation, key, format!("The `{key}` of finding {id} is {}; {advice}.", code(value)));
        }
    }
    // `status` is free text, so a word that no tool knows is only suspect.
    if let Some(status) = fields.get("status").filter(|status| !STATUSES.contains(&folded(status).as_str())) {
        let advice = "the usual ones are open, investigated, resolved and out-of-scope";
        report(Status::NeedsReview, "status", format!("The `status` of finding {id} is {}; {advice}.", code(status)));
    }
    for (position, (key, earlier)) in fields.fields.iter().enumerate() {
        let is_read = REQUIRED.contains(&key.as_str()) || key.starts_with("qa-");
        let later = &fields.fields[position + 1..];
        if is_read && later.iter().any(|(other, value)| other == key && value.text != earlier.text) {
            report(
                Status::NeedsReview,
                key,
                format!("Finding {id} has two values for {}; the last counts.", code(key)),
            );
        }
    }
}
