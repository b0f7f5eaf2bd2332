//! Exit codes and HTTP statuses, as code sets them and as specs state them.

use std::sync::LazyLock;

use auditscan_engine::vocabulary::words;
use auditscan_grammars::{Kind, Node};
use regex::Regex;
use serde::{Deserialize, Serialize};

const HTTP_NAMES: [(&str, u16); 14] = [
    ("created", 201),
    ("accepted", 202),
    ("no_content", 204),
    ("bad_request", 400),
    ("unauthorized", 401),
    ("forbidden", 403),
    ("not_found", 404),
    ("method_not_allowed", 405),
    ("conflict", 409),
    ("gone", 410),
    ("unprocessable_entity", 422),
    ("too_many_requests", 429),
    ("internal_server_error", 500),
    ("service_unavailable", 503),
];

static STATED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\bexit(?:s|ed)?\b[^.\d]{0,24}?\b(?:code|status)\W{1,3}(\d{1,3})\b|\bexits?(?: with)? `?(\d)\b|\b(?:http|status|code|returns?|responds?|response|with|返回)\b[^.\d]{0,12}\b([2-5][0-2]\d)\b(?:[^\w ]| [A-Z]|$| (?:and|with|status|error|response)\b)";
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Ending {
    Exit(u16),
    Http(u16),
}

impl Ending {
    pub(super) fn is_failure(self) -> bool {
        matches!(self, Self::Exit(1..) | Self::Http(400..))
    }

    pub(super) fn is_like(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }
}

impl std::fmt::Display for Ending {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exit(code) => write!(formatter, "exit code {code}"),
            Self::Http(status) => write!(formatter, "status {status}"),
        }
    }
}

pub(super) fn of_prose(text: &str) -> Option<Ending> {
    let found = STATED.captures(text)?;
    let number = |group| found.get(group)?.as_str().parse().ok();
    number(1).or(number(2)).map(Ending::Exit).or(number(3).map(Ending::Http))
}

pub(super) fn of_code(statement: Node) -> Option<Ending> {
    statement.own_subtree().find_map(|part| match part.kind() {
        Kind::Number => {
            let (number, holder) = (part.text().parse().ok()?, part.parent()?);
            let name = holder.key().or(holder.name()).unwrap_or(holder.last_name()).to_lowercase();
            let is_http =
                ["status", "abort", "json", "http", "writeheader", "error"].iter().any(|sign| name.contains(sign))
                    || holder.is(Kind::List) && part.next_sibling().is_none() && holder.parent_is(Kind::Return);
            if name.contains("exit") {
                Some(Ending::Exit(number))
            } else {
                (is_http && (200..600).contains(&number)).then_some(Ending::Http(number))
            }
        }
        Kind::Name | Kind::Field if part.text().contains("Status") || part.text().contains("HTTP_") => {
            let name = words(part.last_name()).join("_");
            HTTP_NAMES.iter().find(|(known, _)| name.ends_with(known)).map(|&(_, status)| Ending::Http(status))
        }
        _ => None,
    })
}
