//! The commands of a pipeline, script or manifest that can fail a build, and whether their failure counts.

use std::sync::LazyLock;

use auditscan_engine::paths;
use auditscan_engine::vocabulary::words;
use auditscan_grammars::Span;
use regex::Regex;

use super::Version;
use super::settings::{Setting, lines};

const COMMAND_KEYS: [&str; 8] = ["run", "script", "command", "commands", "cmd", "cmds", "bash", "addopts"];
/// Parts of the names of actions that run a linter or an audit.
const CHECKING_ACTIONS: [&str; 6] = ["lint", "audit", "cargo-deny", "gosec", "govulncheck", "ruff-action"];
/// Commands that only show, fetch or tidy something, whatever words follow.
const CHORES: [&str; 27] = [
    "echo", "printf", "cat", "ls", "cd", "rm", "mkdir", "cp", "mv", "export", "if", "elif", "for", "[", "[[", "test",
    "grep", "curl", "wget", "git", "chmod", "find", "kill", "pkill", "sed", "tail", "touch",
];

static TEST_RUNNER: LazyLock<Regex> = LazyLock::new(|| {
    let runners = r"pytest|unittest|tox|nox|jest|vitest|mocha|gotestsum|playwright test|cypress run|node --test|go test|cargo (?:\+\S+ )?(?:test|nextest|llvm-cov|tarpaulin|insta test|miri test)|(?:npm|pnpm|yarn|bun|deno|make|just|task|turbo)(?: -r| (?:--filter|--prefix|-F|-C|workspace)[ =]\S+)*(?: run)? (?:test|e2e|coverage)[\w:-]*|(?:manage\.py|mvn|gradlew?|dotnet|mix|rake|bazel|hatch|ng|swift) test|ctest|rspec|phpunit|[\w./-]*tests?[\w-]*\.sh|compose\b.*\btest\b.*\b(?:up|run)";
    Regex::new(&format!(r"(?:^|[\s/(\x22'-])({runners})(?:$|[\s)\x22';])")).expect("the pattern is valid")
});
static CHECKER: LazyLock<Regex> = LazyLock::new(|| {
    let checkers = r"auditscan|eslint|tsc|ruff|flake8|pylint|mypy|pyright|bandit|black|prettier|isort|biome|shellcheck|semgrep|safety|pip-audit|gosec|govulncheck|staticcheck|golangci-lint|go vet|coverage report|cargo (?:\+\S+ )?(?:clippy|audit|deny|fmt|check)|(?:npm|pnpm|yarn|bun|make|just)(?: run)? (?:lint|audit|check|type-?check|format:check)[\w:-]*";
    Regex::new(&format!(r"(?:^|[\s/(])({checkers})(?:$|[\s);])")).expect("the pattern is valid")
});
static MASK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"\|\|\s*[({]?\s*(?:true\b|:|echo\b|printf\b|exit 0)|;\s*(?:true|exit 0)\s*$|--exit-zero|--fail-on[= ]never",
    )
    .expect("the pattern is valid")
});

pub(super) struct Command {
    /// The job or script that it belongs to.
    pub(super) job: String,
    pub(super) tool: String,
    pub(super) is_test: bool,
    pub(super) text: String,
    pub(super) span: Span,
    /// What keeps its failure from counting.
    pub(super) mask: Option<Span>,
}

/// The job of the command that stands for pytest's `addopts`.
pub(super) const PYTEST_OPTIONS: &str = "addopts";

impl Command {
    pub(super) fn pytest_options(options: &str, span: Span) -> Self {
        let (job, tool) = (PYTEST_OPTIONS.to_owned(), "pytest".to_owned());
        Self { job, tool, is_test: true, text: format!("pytest {options}"), span, mask: None }
    }
}

pub(crate) fn is_pipeline(path: &str) -> bool {
    let folders = [
        ".github/",
        ".circleci/",
        ".gitlab",
        ".buildkite/",
        ".woodpecker",
        "ci/",
        "-pipelines",
        ".travis",
        ".drone",
        "Taskfile",
    ];
    (path.ends_with(".yml") || path.ends_with(".yaml"))
        && folders.iter().any(|part| path.contains(part))
        && !path.contains("codecov")
}

pub(super) fn is_script(path: &str) -> bool {
    let name = paths::file_name(path).to_ascii_lowercase();
    matches!(name.as_str(), "makefile" | "justfile" | "jenkinsfile")
        || name.ends_with(".mk")
        || path.starts_with(".husky/")
        || name.ends_with(".sh")
            && words(path)
                .iter()
                .any(|word| matches!(word.as_str(), "test" | "tests" | "ci" | "check" | "coverage" | "verify"))
}

pub(super) fn holds_commands(path: &str) -> bool {
    is_pipeline(path) || is_script(path)
}

pub(super) fn runs_tests(text: &str) -> bool {
    text.lines().any(|line| tool_of(line).is_some_and(|(_, is_test)| is_test))
}

fn tool_of(line: &str) -> Option<(String, bool)> {
    line.split("&&").flat_map(|part| part.split("||").next()).find_map(|part| {
        let part = part.trim().trim_start_matches(['@', '-', ' ']);
        let is_chore = part
            .split_whitespace()
            .next()
            .is_none_or(|first| CHORES.contains(&first) || first.starts_with('#'))
            || part.split_whitespace().any(|word| {
                matches!(
                    word,
                    "install" | "add" | "--version" | "--help" | "--collect-only" | "--fix" | "--write" | "--no-run"
                )
            });
        let found =
            |pattern: &Regex| pattern.captures(part).filter(|_| !is_chore).map(|parts| parts[1].replace(" run ", " "));
        found(&TEST_RUNNER).map(|tool| (tool, true)).or_else(|| Some((found(&CHECKER)?, false)))
    })
}

/// The commands of a block of shell, with continued lines joined.
fn of_shell(text: &str, block: &str, within: Span, job: &str) -> Vec<Command> {
    let mut found = Vec::new();
    let mut job = job.to_owned();
    let mut from = within.start as usize;
    let mut lenient = None;
    let mut rest = block.lines().map(str::trim_end);
    while let Some(first) = rest.next() {
        let mut written = vec![first];
        while written.last().is_some_and(|line| line.ends_with('\\'))
            && let Some(next) = rest.next()
        {
            written.push(next);
        }
        let mut locate = |line: &&str| {
            let start = from + text.get(from..within.end as usize)?.find(line.trim())?;
            from = start + line.trim().len();
            Some(Span::new(start, from))
        };
        let span = written.iter().filter_map(&mut locate).reduce(Span::union).unwrap_or(within);
        let line = written.iter().map(|line| line.trim_end_matches('\\').trim()).collect::<Vec<_>>().join(" ");
        let line = line.split(" #").next().unwrap_or_default().to_owned();
        match line.as_str() {
            "set +e" if !block.contains("$?") && !block.contains("PIPESTATUS") => lenient = Some(span),
            "set -e" => lenient = None,
            _ => {}
        }
        if let Some((target, _)) =
            first.split_once(':').filter(|(target, _)| within.start == 0 && !target.contains(char::is_whitespace))
        {
            target.clone_into(&mut job);
            continue;
        }
        let Some((tool, is_test)) = tool_of(&line) else { continue };
        let is_ignored =
            line.trim_start_matches('@').starts_with('-') && !line.starts_with("--") && !line.starts_with("-m");
        let fails_later =
            line.rsplit("||").next().is_some_and(|rest| rest.contains("exit 1") || rest.contains("false"));
        let is_masked = is_ignored || MASK.is_match(&line) && !fails_later;
        let is_last = rest.clone().all(|line| line.trim().is_empty());
        let mask = is_masked.then_some(span).or(lenient.filter(|_| !is_last));
        found.push(Command { job: job.clone(), tool, is_test, text: line, span, mask });
    }
    found
}

/// A setting of a step or job that lets it fail, or keeps it from running.
fn masks(setting: &Setting) -> bool {
    let condition = setting.value.trim_matches(['$', '{', '}', ' ']);
    match setting.key() {
        "continue-on-error" if condition.contains("==") => {
            !condition.contains("nightly") && !condition.contains("experimental")
        }
        "continue-on-error" | "allow-failure" | "continueonerror" | "soft-fail" | "ignore-error" => setting.is_true(),
        "if" | "condition" | "enabled" => {
            condition == "false" || condition.starts_with("false &&") || condition.ends_with("&& false")
        }
        "when" => matches!(condition, "manual" | "never"),
        _ => false,
    }
}

pub(super) fn read(path: &str, version: &Version) -> Vec<Command> {
    if is_script(path) {
        let end = lines(&version.text).last().map_or(0, |(span, _)| span.end);
        return of_shell(&version.text, &version.text, Span { start: 0, end }, "");
    }
    let mut found: Vec<Command> = Vec::new();
    let dormant = dormant_trigger(version);
    for setting in &version.settings {
        let is_package_script = setting.holder().last().is_some_and(|key| key == "scripts");
        let job = match setting.keys.as_slice() {
            _ if is_package_script => setting.key(),
            [jobs, job, ..] if jobs == "jobs" => job,
            [first, ..] => first,
            [] => continue,
        };
        let mut commands = match setting.key() {
            PYTEST_OPTIONS => {
                match found.iter_mut().find(|known| known.job == PYTEST_OPTIONS) {
                    Some(known) => {
                        (known.text, known.span) =
                            (format!("{} {}", known.text, setting.value), known.span.union(setting.span))
                    }
                    None => found.push(Command::pytest_options(&setting.value, setting.span)),
                }
                continue;
            }
            "uses"
                if CHECKING_ACTIONS.iter().any(|name| setting.value.contains(name))
                    || setting.value.starts_with("./") && setting.value.contains("test") =>
            {
                let tool = setting.value.split('@').next().unwrap_or_default().to_owned();
                vec![Command {
                    job: job.to_owned(),
                    is_test: !CHECKING_ACTIONS.iter().any(|name| tool.contains(name)),
                    text: tool.clone(),
                    tool,
                    span: setting.span,
                    mask: None,
                }]
            }
            key if is_package_script || COMMAND_KEYS.contains(&key) => {
                of_shell(&version.text, &setting.value, setting.span, job)
            }
            _ => continue,
        };
        if commands.is_empty() {
            commands.extend(named_step(version, setting, job));
        }
        let inherited = version.settings.iter().find(|other| masks(other) && setting.keys.starts_with(other.holder()));
        commands
            .iter_mut()
            .for_each(|command| command.mask = command.mask.or(inherited.map(|setting| setting.span)).or(dormant));
        found.append(&mut commands);
    }
    found
}

/// A step that runs some script of its own is a gate when its name says so.
fn named_step(version: &Version, script: &Setting, job: &str) -> Option<Command> {
    const CHORE_WORDS: [&str; 20] = [
        "upload", "report", "publish", "set", "setup", "install", "summary", "comment", "clean", "cleanup", "start",
        "stop", "wait", "results", "build", "create", "generate", "prepare", "download", "cache",
    ];
    let name = version.settings.iter().find(|other| other.key() == "name" && other.holder() == script.holder())?;
    let said = words(&name.value);
    let has = |wanted: &[&str]| said.iter().any(|word| wanted.contains(&word.as_str()));
    let ends_in_tests = said.last().is_some_and(|last| last == "test" || last == "tests");
    let is_gate = (ends_in_tests || has(&["run", "check", "enforce", "verify"]) && has(&["test", "tests", "coverage"]))
        && !has(&CHORE_WORDS);
    let last_line = script.value.lines().last().unwrap_or_default();
    let is_toothless = has(&["coverage"]) && script.value.contains("echo") && !script.value.contains("exit");
    let mask = (MASK.is_match(last_line) || is_toothless).then_some(script.span);
    is_gate.then(|| Command {
        job: job.to_owned(),
        tool: name.value.clone(),
        is_test: false,
        text: name.value.clone(),
        span: script.span,
        mask,
    })
}

/// The first trigger of a GitHub workflow that no push or pull request starts.
fn dormant_trigger(version: &Version) -> Option<Span> {
    let mut triggers =
        version.settings.iter().filter(|setting| setting.keys.first().is_some_and(|key| key == "on")).peekable();
    let first = triggers.peek()?.span;
    let is_manual = |setting: &Setting| {
        let event = setting.keys.get(1).unwrap_or(&setting.value).replace('_', "-");
        matches!(event.as_str(), "workflow-dispatch" | "schedule")
    };
    triggers.all(is_manual).then_some(first)
}
