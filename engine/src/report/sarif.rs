//! SARIF 2.1.0, within what GitHub code scanning and the VS Code viewer accept.

use std::collections::BTreeMap;

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use serde_sarif::sarif;

use super::line_hash::line_hashes;
use super::{Location, Region, Report, Reported};
use crate::{RuleInfo, code};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
const ROOT_ID: &str = "SRCROOT";
/// GitHub keeps no more than these, and rejects a log above 10 MB compressed.
const MOST_RESULTS: usize = 5_000;
const MOST_RELATED: usize = 99;
const MOST_ARTIFACTS: usize = 100_000;
const MOST_NOTIFICATIONS: usize = 1_000;
/// GitLab drops a result whose message exceeds 2,048 characters, escapes and links included.
const LONGEST_MESSAGE: usize = 500;
const LONGEST_SNIPPET: usize = 400;
const URI_ESCAPES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Default)]
pub struct SarifOptions {
    pub category: Option<String>,
    /// Record where the repository is on this machine, for a viewer that opens the log elsewhere.
    pub absolute_root: bool,
}

pub(super) fn render(report: &Report, options: &SarifOptions) -> Result<String> {
    let mut writer = Writer { report, options, hashes: BTreeMap::new() };
    let mut findings: Vec<&Reported> = report.findings.iter().collect();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.status));
    let results: Vec<_> = findings.into_iter().take(MOST_RESULTS).map(|finding| writer.result(finding)).collect();
    let driver = sarif::ToolComponent::builder()
        .name("auditscan")
        .version(env!("CARGO_PKG_VERSION"))
        .semantic_version(env!("CARGO_PKG_VERSION"))
        .rules(report.ran.iter().map(|rule| descriptor(rule)).collect::<Vec<_>>())
        .build();
    let invocation = sarif::Invocation::builder()
        .execution_successful(report.faults.is_empty())
        .tool_execution_notifications(writer.notifications())
        .build();
    let mut run = sarif::Run::builder()
        .tool(sarif::Tool::builder().driver(driver).build())
        .column_kind(json!("utf16CodeUnits"))
        .results(results)
        .artifacts(writer.artifacts())
        .invocations(vec![invocation])
        .build();
    let category = options.category.as_ref().map(|name| format!("{}/", name.trim_end_matches('/')));
    run.automation_details = category.map(|id| sarif::RunAutomationDetails::builder().id(id).build());
    run.original_uri_base_ids = options.absolute_root.then(|| [(ROOT_ID.to_owned(), writer.root())].into());
    let log = sarif::Sarif::builder().schema(SCHEMA).version(json!("2.1.0")).runs(vec![run]).build();
    Ok(serde_json::to_string_pretty(&log)? + "\n")
}

fn descriptor(rule: &RuleInfo) -> sarif::ReportingDescriptor {
    let plain = |text: &str| sarif::MultiformatMessageString::builder().text(escaped(text)).build();
    let help = format!("{}\n\nFix: {}\n\nWhat it cannot see: {}", rule.explanation, rule.fix, rule.limits);
    let tags = vec!["maintainability".to_owned(), rule.principle.code().to_owned()];
    sarif::ReportingDescriptor::builder()
        .id(rule.id)
        .name(rule.id)
        .short_description(plain(rule.summary))
        .full_description(plain(&format!("{} ({})", rule.summary, rule.principle.citation())))
        .help(sarif::MultiformatMessageString::builder().text(escaped(&help)).markdown(escaped(&help)).build())
        .properties(sarif::PropertyBag::builder().tags(tags).build())
        .build()
}

/// `{0}` would be a placeholder and `[a](b)` a link.
fn escaped(text: &str) -> String {
    let text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") { text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]") } else { text }
}

fn brief(text: &str) -> String {
    match text.char_indices().nth(LONGEST_MESSAGE) {
        Some((cut, _)) => escaped(&text[..cut]) + "…",
        None => escaped(text),
    }
}

fn message(text: &str) -> sarif::Message {
    sarif::Message::builder().text(brief(text)).build()
}

struct Writer<'r> {
    report: &'r Report,
    options: &'r SarifOptions,
    hashes: BTreeMap<&'r str, Vec<String>>,
}

impl<'r> Writer<'r> {
    fn root(&self) -> sarif::ArtifactLocation {
        let depth = self.report.git.as_ref().map_or(0, |git| git.prefix.split_terminator('/').count());
        let top =
            self.report.root.ancestors().nth(depth).unwrap_or(&self.report.root).to_string_lossy().replace('\\', "/");
        let encoded = utf8_percent_encode(top.trim_start_matches("//?/").trim_matches('/'), URI_ESCAPES).to_string();
        sarif::ArtifactLocation::builder().uri(format!("file:///{}/", encoded.replacen("%3A/", ":/", 1))).build()
    }

    fn file(&self, path: &str) -> sarif::ArtifactLocation {
        let uri = utf8_percent_encode(&self.report.repository_path(path), URI_ESCAPES).to_string();
        let mut location = sarif::ArtifactLocation::builder().uri(uri).build();
        location.uri_base_id = self.options.absolute_root.then(|| ROOT_ID.to_owned());
        location
    }

    fn location(&self, path: &str, region: Option<Region>) -> sarif::Location {
        let region = region.unwrap_or(Region::FIRST_LINE);
        let source = self.report.texts.get(path).and_then(|text| text.get(region.span.range()));
        let mut bounds = sarif::Region::builder()
            .start_line(region.line)
            .start_column(region.column)
            .end_line(region.end_line)
            .end_column(region.end_column)
            .build();
        let snippet = source.filter(|source| (1..=LONGEST_SNIPPET).contains(&source.len()));
        bounds.snippet = snippet.map(|source| sarif::ArtifactContent::builder().text(source).build());
        sarif::Location::builder()
            .physical_location(
                sarif::PhysicalLocation::builder().artifact_location(self.file(path)).region(bounds).build(),
            )
            .build()
    }

    fn step(&self, (location, note): &(Location, String)) -> sarif::Location {
        sarif::Location { message: Some(message(note)), ..self.location(&location.path, location.region) }
    }

    fn result(&mut self, finding: &'r Reported) -> sarif::Result {
        let (path, region, text) = self.report.anchored(finding);
        let notes = finding.notes.iter().filter(|(location, _)| self.report.texts.contains_key(&location.path));
        let steps: Vec<_> = notes.take(MOST_RELATED).map(|note| self.step(note)).collect();
        let links: String = (1..=steps.len()).map(|id| format!(" [{id}]({id})")).collect();
        let links = if links.is_empty() { links } else { format!(" Related:{links}") };
        let mut fingerprints = BTreeMap::from([("auditscan/v1".to_owned(), finding.fingerprint.clone())]);
        let hashes = self
            .hashes
            .entry(path)
            .or_insert_with(|| self.report.texts.get(path).map(|text| line_hashes(text)).unwrap_or_default());
        fingerprints.extend(
            hashes.get(region.line as usize - 1).map(|hash| ("primaryLocationLineHash".to_owned(), hash.clone())),
        );
        let mut primary = self.location(path, Some(region));
        let logical =
            |name: &String| vec![sarif::LogicalLocation::builder().fully_qualified_name(name).kind("function").build()];
        primary.logical_locations = finding.function.as_ref().map(logical);
        let facts = [("status", finding.status.name()), ("principle", finding.principle.code()), ("fix", &finding.fix)];
        let properties: BTreeMap<_, _> = facts.into_iter().map(|(key, value)| (key.to_owned(), json!(value))).collect();
        let mut result = sarif::Result::builder()
            .rule_id(finding.rule.id)
            .level(
                [sarif::ResultLevel::Note, sarif::ResultLevel::Warning, sarif::ResultLevel::Error]
                    [finding.status as usize],
            )
            .message(sarif::Message::builder().text(brief(&text) + &links).build())
            .locations(vec![primary])
            .partial_fingerprints(fingerprints)
            .properties(sarif::PropertyBag::builder().additional_properties(properties).build())
            .build();
        result.rule_index =
            self.report.ran.iter().position(|rule| rule.id == finding.rule.id).map(|index| index as i64);
        if finding.is_flow && !steps.is_empty() {
            let here = sarif::Location { message: Some(message("reported here")), ..self.location(path, Some(region)) };
            let mut path = steps.clone();
            // A chain of imports starts at the finding, and a flow of data ends at it.
            path.insert(if finding.principle == crate::Principle::Layering { 0 } else { path.len() }, here);
            let locations: Vec<_> =
                path.into_iter().map(|step| sarif::ThreadFlowLocation::builder().location(step).build()).collect();
            let flow = sarif::ThreadFlow::builder().locations(locations).build();
            result.code_flows = Some(vec![sarif::CodeFlow::builder().thread_flows(vec![flow]).build()]);
        }
        let numbered = steps.into_iter().zip(1..).map(|(step, id)| sarif::Location { id: Some(id), ..step });
        result.related_locations = Some(numbered.collect::<Vec<_>>()).filter(|related| !related.is_empty());
        result
    }

    fn artifacts(&self) -> Vec<sarif::Artifact> {
        let artifact = |(path, coverage): &(String, crate::coverage::Coverage)| {
            let facts = [("coverage", Some(coverage.status())), ("reason", coverage.reason())];
            let properties: BTreeMap<_, _> =
                facts.into_iter().filter_map(|(key, value)| Some((key.to_owned(), json!(value?)))).collect();
            sarif::Artifact::builder()
                .location(self.file(path))
                .roles(vec![json!("analysisTarget")])
                .properties(sarif::PropertyBag::builder().additional_properties(properties).build())
                .build()
        };
        self.report.files.iter().take(MOST_ARTIFACTS).map(artifact).collect()
    }

    fn notifications(&self) -> Vec<sarif::Notification> {
        let report = self.report;
        let notice =
            |level: &str, text: &str| sarif::Notification::builder().level(json!(level)).message(message(text)).build();
        let at = |path: &str, text: String| sarif::Notification {
            locations: Some(vec![self.location(path, None)]),
            ..notice("warning", &text)
        };
        let cut = report.findings.len().saturating_sub(MOST_RESULTS);
        let cut = (cut > 0).then(|| {
            notice("warning", &format!("{cut} findings of the lowest status are left out; JSON has them all."))
        });
        let general =
            report.remarks().into_iter().chain([report.coverage_line()]).map(|remark| notice("note", &remark));
        let unread = report.shortfalls().filter_map(|(path, coverage)| {
            Some(at(path, format!("{} is {}: {}.", code(path), coverage.status(), coverage.reason()?)))
        });
        let unresolved = report.unresolved.iter().map(|missed| {
            at(&missed.path, format!("The import {} on line {} did not resolve.", code(&missed.import), missed.line))
        });
        let skipped = report
            .skipped
            .iter()
            .map(|skipped| notice("note", &format!("{} was skipped: {}.", code(&skipped.path), skipped.reason)));
        let faults = report.faults.iter().map(|fault| notice("error", fault));
        faults
            .chain(cut)
            .chain(general)
            .chain(unread)
            .chain(unresolved)
            .chain(skipped)
            .take(MOST_NOTIFICATIONS)
            .collect()
    }
}
