//! Coverage floors, retries and time limits.

use std::sync::LazyLock;

use auditscan_engine::code;
use auditscan_grammars::Span;
use regex::Regex;

use super::settings::{Setting, lines};
use super::{Revision, Version, commands, is_strict_setting};
use crate::test_changed_to_pass::weakening::{Form, Weakening};

const MEASURES: [&str; 9] =
    ["lines", "branches", "functions", "statements", "target", "total", "package", "file", "minimum"];
/// What jest and vitest give a test when no timeout is set, in milliseconds.
const DEFAULT_TEST_TIMEOUT: f64 = 5000.0;

static FLOOR: LazyLock<Regex> = LazyLock::new(|| {
    let option = r"(?:fail[-_]under[\w-]*|--(?:lines|branches|functions|statements)|thresholds\.\w+|^\s*threshold|\w*(?:cov\w*(?:threshold|min|floor|target)|(?:min|required|threshold)\w*cov)\w*)\s*[:?]?[= ]\s*";
    let comparison = r"\$[({]?\w*cov\w*[)}\x22]*\s*(?:<|-lt)\s*";
    Regex::new(&format!(r"(?i)({option}|{comparison})[\x22']?(\d+(?:\.\d+)?)")).expect("the pattern is valid")
});
static PATIENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\s--?(reruns|rerun-fails|retries|retry|(?:test-?)?timeout)[= ](\d+)(ms|s|m|h)?\b")
        .expect("the pattern is valid")
});

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Floor,
    Retries,
    Timeout,
}

struct Limit {
    kind: Kind,
    name: String,
    amount: f64,
    span: Span,
}

fn kind_of(path: &str, setting: &Setting, version: &Version) -> Option<Kind> {
    let (key, context) = (setting.key(), format!("{} {}", path.to_ascii_lowercase(), setting.keys.join(" ")));
    let has = |words: &[&str]| words.iter().any(|word| context.contains(word));
    let is_coverage = has(&["cov", "nyc", "c8", "tarpaulin"]);
    let is_named_floor =
        key.contains("cov") && ["threshold", "min", "floor", "target"].iter().any(|word| key.contains(word));
    let is_pipeline = commands::is_pipeline(path);
    let runs_tests = || {
        version
            .settings
            .iter()
            .any(|other| other.keys.starts_with(setting.holder()) && commands::runs_tests(&other.value))
    };
    match key {
        _ if key.starts_with("fail-under") || is_named_floor || is_coverage && MEASURES.contains(&key) => {
            Some(Kind::Floor)
        }
        "retry" | "retries" | "reruns" | "max-attempts" | "retrycountontaskfailure" if !is_pipeline || runs_tests() => {
            Some(Kind::Retries)
        }
        "count" if setting.holder().last().is_some_and(|holder| holder == "retries") => Some(Kind::Retries),
        "timeout-minutes" if runs_tests() => Some(Kind::Timeout),
        "testtimeout" | "timeout" | "slow-timeout"
            if !is_pipeline && has(&["test", "jest", "mocha", "playwright"]) && !has(&["server"]) =>
        {
            Some(Kind::Timeout)
        }
        _ => None,
    }
}

fn limits(path: &str, version: &Version) -> Vec<Limit> {
    let limit = |setting: &Setting| {
        let name = setting
            .keys
            .iter()
            .filter(|key| key.parse::<u32>().is_err())
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(".");
        Some(Limit { amount: setting.number()?, kind: kind_of(path, setting, version)?, name, span: setting.span })
    };
    let mut found: Vec<Limit> = version.settings.iter().filter_map(limit).collect();
    for (span, line) in lines(&version.text)
        .filter(|(_, line)| !line.trim_start().starts_with(['#', '/']) && !line.trim_start().starts_with("echo"))
    {
        if found.iter().any(|known| span.contains(known.span)) {
            continue;
        }
        let name = |written: &str| written.trim_matches(|c: char| !c.is_alphanumeric()).to_ascii_lowercase();
        let floors = FLOOR.captures_iter(line).filter_map(|parts| {
            Some(Limit { kind: Kind::Floor, name: name(&parts[1]), amount: parts[2].parse().ok()?, span })
        });
        found.extend(floors);
        for parts in PATIENCE.captures_iter(line).filter(|_| commands::runs_tests(line) || line.contains("addopts")) {
            let unit = match parts.get(3).map(|unit| unit.as_str()) {
                Some("ms") => 0.001,
                Some("m") => 60.0,
                Some("h") => 3600.0,
                _ => 1.0,
            };
            let kind = if name(&parts[1]).contains("timeout") { Kind::Timeout } else { Kind::Retries };
            found.extend(parts[2].parse().ok().map(|amount: f64| Limit {
                kind,
                name: name(&parts[1]),
                amount: amount * unit,
                span,
            }));
        }
    }
    found
}

pub(super) fn loosened(revision: &Revision, all: &[Revision]) -> Vec<Weakening> {
    let (mut old, mut new) = (limits(revision.path, &revision.old), limits(revision.path, &revision.new));
    old.retain(|then| {
        new.iter()
            .position(|now| (&now.name, now.amount) == (&then.name, then.amount))
            .map(|at| new.remove(at))
            .is_none()
    });
    let mut found = Vec::new();
    for now in &new {
        let then = old.iter().position(|then| then.name == now.name).or_else(|| {
            old.iter().position(|then| {
                then.kind == Kind::Floor && now.kind == Kind::Floor && new.iter().all(|other| other.name != then.name)
            })
        });
        let default = match now.kind {
            _ if revision.old.text.is_empty() => None,
            Kind::Retries => Some(0.0),
            Kind::Timeout if now.name.ends_with("testtimeout") => Some(DEFAULT_TEST_TIMEOUT),
            _ => None,
        };
        let Some(earlier) = then.map(|at| old.remove(at).amount).or(default) else { continue };
        let (name, amount) = (code(&now.name), now.amount);
        let (form, what) = match now.kind {
            Kind::Floor if amount < earlier => (
                Form::Gate,
                format!(
                    "The coverage floor {name} is lowered from {earlier} to {amount}, so less tested code now passes"
                ),
            ),
            Kind::Retries if amount > earlier => {
                (Form::Patience, format!("Failing tests are now run again, by {name}, and no cause is named"))
            }
            Kind::Timeout if amount > earlier => (
                Form::Patience,
                format!("The tests' time limit {name} is raised from {earlier} to {amount}, and no cause is named"),
            ),
            _ => continue,
        };
        found.push(revision.at(form, now.span, format!("limit {}", now.name), what));
    }
    let floors = |version: fn(&Revision) -> usize| all.iter().map(version).sum::<usize>();
    let count_before =
        floors(|file| limits(file.path, &file.old).iter().filter(|limit| limit.kind == Kind::Floor).count());
    let kept: Vec<f64> = all
        .iter()
        .flat_map(|file| limits(file.path, &file.new))
        .filter(|limit| limit.kind == Kind::Floor)
        .map(|limit| limit.amount)
        .collect();
    let is_dropped = |then: &&Limit| {
        then.kind == Kind::Floor
            && then.amount > 0.0
            && kept.len() < count_before
            && !kept.contains(&then.amount)
            && !revision.new.text.is_empty()
    };
    if let Some(then) = old.iter().find(is_dropped) {
        let what = format!(
            "The coverage floor {} of {} is removed, so any coverage now passes",
            code(&then.name),
            then.amount
        );
        found.push(revision.in_place_of(then.span, format!("limit {}", then.name), what));
    }
    found.extend(switched_off(revision, all));
    found
}

fn switched_off(revision: &Revision, all: &[Revision]) -> Vec<Weakening> {
    let was_strict = revision.old.settings.iter().find(|setting| is_strict_setting(setting));
    let strict =
        was_strict.filter(|_| !all.iter().flat_map(|file| &file.new.settings).any(is_strict_setting)).map(|setting| {
            let what =
                "Expected failures are no longer strict, so such tests are green whether they pass or fail".to_owned();
            let key = "xfail strictness".to_owned();
            match revision.new.settings.iter().find(|now| now.keys == setting.keys) {
                Some(now) => revision.at(Form::Gate, now.span, key, what),
                None => revision.in_place_of(setting.span, key, what),
            }
        });
    let disarms = |setting: &&Setting| match setting.key() {
        "informational" | "ignore-outcome" | "dangerouslyignoreunhandlederrors" => setting.is_true(),
        "autotests" => !setting.is_true() && revision.new.settings.iter().all(|other| other.keys[0] != "test"),
        "check-coverage" | "checkcoverage" | "collectcoverage" => {
            !setting.is_true() && revision.old.settings.iter().any(|old| old.keys == setting.keys)
        }
        _ => false,
    };
    let disarmed = revision.added().filter(disarms).filter(|_| !revision.old.text.is_empty()).map(|setting| {
        let what = format!(
            "{} is now {}, so this gate can no longer fail the build",
            code(setting.key()),
            code(&setting.value)
        );
        revision.at(Form::Gate, setting.span, format!("disarmed {}", setting.key()), what)
    });
    strict.into_iter().chain(disarmed).collect()
}
