//! Judgements that a person or a model hands back: checked, kept in the repository, and reused while they hold.

use anyhow::{Context, Result, bail, ensure};
use auditscan_engine::source::read_text_file;
use auditscan_engine::{Place, code, printable, store};
use serde::{Deserialize, Serialize};

use super::classify::{Class, Verdict};
use super::clauses::Promise;
use super::comparison::Citation;
use super::evidence::Branch;
use super::gap::{Gap, GapKind, Spot};
use super::openspec::{Folder, outline};
use super::presence::whole_words;
use super::study::Study;
use super::terms::digest;

const FILE_NAME: &str = ".audit-answers.json";
pub(super) const SCHEMA: &str = "auditscan-spec-answers/1";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Answers {
    schema: Option<String>,
    classifications: Vec<Classification>,
    mappings: Vec<Mapping>,
    findings: Vec<Claim>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Classification {
    /// `PATH#ID`.
    #[serde(alias = "id")]
    branch: String,
    #[serde(alias = "classification")]
    class: Class,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    spec: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    requirement: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    quote: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    reason: String,
    /// Digests of what was judged. The answer lapses when they change.
    #[serde(default)]
    basis: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Mapping {
    #[serde(default)]
    spec: String,
    requirement: String,
    files: Vec<String>,
    #[serde(default)]
    basis: String,
}

/// A finding in the shape of a module's findings file, whose other keys are ignored.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Claim {
    #[serde(rename = "type")]
    kind: GapKind,
    description: String,
    code_location: Option<String>,
    spec_location: Option<String>,
    #[serde(default)]
    referenced_symbols: Vec<String>,
    #[serde(default)]
    basis: String,
}

fn is_of(promise: &Promise, spec: &str, requirement: &str) -> bool {
    outline::folded(&promise.requirement.name) == outline::folded(requirement)
        && ["", &promise.spec.id, &promise.spec.path, &promise.requirement.path].contains(&spec)
}

fn find_promise(study: &Study, spec: &str, requirement: &str) -> Result<usize> {
    let mut found = study.promises.iter().enumerate().filter(|(_, promise)| is_of(promise, spec, requirement));
    let (position, _) = found.next().with_context(|| {
        format!(
            "there is no requirement {} in {}",
            code(requirement),
            if spec.is_empty() { "the specs".into() } else { code(spec) }
        )
    })?;
    ensure!(found.next().is_none(), "several requirements are called {}; give `spec` too", code(requirement));
    Ok(position)
}

impl Classification {
    /// The requirement and the line of it where the quote starts.
    fn citation(&self, study: &Study) -> Result<Option<Citation>> {
        if self.requirement.is_empty() && self.quote.is_empty() {
            ensure!(
                !matches!(self.class, Class::Covered | Class::Contradicts),
                "this class needs a `requirement` and a `quote`"
            );
            return Ok(None);
        }
        let promise = find_promise(study, &self.spec, &self.requirement)?;
        let plain = |text: &str| text.replace("**", "").split_whitespace().collect::<Vec<_>>().join(" ");
        let (clauses, quote) = (&study.promises[promise].clauses, plain(&self.quote));
        let holds = |from: usize| {
            plain(&clauses[from..].iter().map(|clause| clause.line.text.as_str()).collect::<Vec<_>>().join("\n"))
                .contains(&quote)
        };
        let clause = (0..clauses.len()).rfind(|&from| holds(from)).filter(|_| !quote.is_empty());
        let clause =
            clause.with_context(|| format!("the quote {} is not in {}", code(&self.quote), code(&self.requirement)))?;
        Ok(Some(Citation { promise, clause }))
    }
}

fn basis(study: &Study, branch: &Branch, citation: Option<Citation>) -> String {
    format!("{}{}", branch.home_digest, citation.map_or("", |citation| &study.promises[citation.promise].digest))
}

/// `PATH:LINE`, which must exist.
fn spot(study: &Study, location: &str) -> Result<(Spot, String)> {
    let (path, line) = location
        .rsplit_once(':')
        .and_then(|(path, line)| Some((path, line.parse::<u32>().ok()?)))
        .unwrap_or((location, 1));
    let lines = outline::lines(&study.project.text(path).with_context(|| format!("there is no file {}", code(path)))?);
    let found = lines
        .iter()
        .find(|known| known.number == line)
        .with_context(|| format!("{} has no line {line}", code(path)))?;
    let function = study.project.file_at(path).and_then(|file| {
        file.facts()
            .symbols
            .iter()
            .rfind(|symbol| symbol.span.range().contains(&(found.span.end.saturating_sub(1) as usize)))
    });
    let requirement = study.promises.iter().find(|promise| {
        promise.requirement.path == path && promise.requirement.lines.iter().any(|own| own.number == line)
    });
    let around = lines.iter().filter(|other| {
        function.map_or(other.number == line, |symbol| {
            other.span.end >= symbol.span.start && other.span.start <= symbol.span.end
        })
    });
    let basis = requirement.map_or_else(
        || digest(&around.map(|other| other.text.as_str()).collect::<String>()),
        |promise| promise.digest.clone(),
    );
    Ok((Spot { place: Place::new(path, found.span), line }, basis))
}

impl Claim {
    fn gap(&self, study: &Study) -> Result<(Gap, String)> {
        let [code, spec] = [&self.code_location, &self.spec_location]
            .map(|location| location.as_deref().map(|location| spot(study, location)).transpose());
        let ((code, code_basis), (spec, spec_basis)) = (code?.unzip(), spec?.unzip());
        ensure!(code.is_some() || spec.is_some(), "it needs a `code_location` or a `spec_location`");
        ensure!(
            self.kind != GapKind::MissingSymbol || !self.referenced_symbols.is_empty(),
            "a missing symbol needs `referenced_symbols`"
        );
        let holds = |promise: &Promise| {
            spec.as_ref().is_some_and(|spot| {
                promise.requirement.path == spot.place.path
                    && promise.requirement.lines.iter().any(|line| line.number == spot.line)
            })
        };
        let promise = study.promises.iter().position(holds);
        let is_contradiction = self.kind == GapKind::Contradiction;
        ensure!(!is_contradiction || promise.is_some(), "a contradiction needs a `spec_location` inside a requirement");
        let is_proved = is_contradiction && promise.is_some_and(|promise| !study.promises[promise].admits_gap);
        let gap = Gap {
            code,
            spec,
            promise,
            is_proved,
            symbols: self.referenced_symbols.clone(),
            ..Gap::new(self.kind, digest(&self.description), printable(&self.description))
        };
        Ok((gap, code_basis.into_iter().chain(spec_basis).collect()))
    }
}

impl Answers {
    fn parse(text: &str) -> Result<Self> {
        let answers: Self = serde_json::from_str(text)?;
        ensure!(
            answers.schema.as_deref().is_none_or(|schema| schema == SCHEMA),
            "its `schema` is not {SCHEMA}; a newer auditscan may read it"
        );
        Ok(answers)
    }

    pub(super) fn path(folder: &Folder) -> String {
        folder.child(FILE_NAME)
    }

    pub(super) fn stored(folder: &Folder) -> Result<Self> {
        let path = Self::path(folder);
        if !folder.root.join(&path).exists() {
            return Ok(Self::default());
        }
        Self::parse(&folder.read(&path)?).with_context(|| format!("`{path}` needs correcting"))
    }

    pub(super) fn given(file: &std::path::Path) -> Result<Self> {
        Self::parse(&read_text_file(file)?).with_context(|| {
            format!("`{}` needs correcting; `auditscan spec questions` shows the format", file.display())
        })
    }

    pub(super) fn text(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(&Self { schema: Some(SCHEMA.to_owned()), ..self.clone() })? + "\n")
    }

    pub(super) fn write(&self, folder: &Folder) -> Result<()> {
        store::replace(&store::inside(folder.root, &Self::path(folder))?, &self.text()?)
    }

    /// Takes in new answers, each in place of an earlier one to the same question. One faulty answer rejects them all.
    pub(super) fn accept(&mut self, given: Self, study: &Study) -> Result<()> {
        let mut faults = Vec::new();
        let mut note = |list: &str, position: usize, outcome: Result<()>| {
            faults.extend(outcome.err().map(|error| format!("\n  {list}[{position}]: {error}")))
        };
        given
            .classifications
            .into_iter()
            .enumerate()
            .for_each(|(at, answer)| note("classifications", at, self.classify(answer, study)));
        given.mappings.into_iter().enumerate().for_each(|(at, answer)| note("mappings", at, self.map(answer, study)));
        for (at, claim) in given.findings.into_iter().enumerate() {
            self.findings.retain(|earlier| (&earlier.description, earlier.kind) != (&claim.description, claim.kind));
            note("findings", at, claim.gap(study).map(|(_, basis)| self.findings.push(Claim { basis, ..claim })));
        }
        if !faults.is_empty() {
            bail!("no answer was stored, because of these:{}", faults.concat());
        }
        self.classifications.sort_by(|a, b| a.branch.cmp(&b.branch));
        self.mappings.sort_by(|a, b| (&a.spec, &a.requirement).cmp(&(&b.spec, &b.requirement)));
        Ok(())
    }

    fn classify(&mut self, answer: Classification, study: &Study) -> Result<()> {
        let (path, id) = answer.branch.rsplit_once('#').unwrap_or(("", &answer.branch));
        let files = study.index.files.iter().filter(|(file, _)| path.is_empty() || file.path == path);
        let mut found = files.flat_map(|(file, notes)| {
            notes.branches.iter().filter(|branch| branch.id == id).map(move |branch| (file, branch))
        });
        let (file, branch) = found.next().with_context(|| format!("there is no branch {}", code(&answer.branch)))?;
        ensure!(found.next().is_none(), "several files have a branch {}; write it as PATH#ID", code(id));
        let citation = answer.citation(study)?;
        let promise = citation.map(|citation| &study.promises[citation.promise]);
        ensure!(
            answer.class != Class::Contradicts || !promise.is_some_and(|promise| promise.admits_gap),
            "{} describes a fallback or unfinished work, so code that matches it is no contradiction; report a finding instead",
            code(&answer.requirement)
        );
        let (name, spec) =
            (format!("{}#{id}", file.path), promise.map(|promise| promise.spec.id.clone()).unwrap_or_default());
        self.classifications.retain(|earlier| earlier.branch != name);
        self.classifications.push(Classification {
            branch: name,
            spec,
            basis: basis(study, branch, citation),
            ..answer
        });
        Ok(())
    }

    fn map(&mut self, answer: Mapping, study: &Study) -> Result<()> {
        let promise = &study.promises[find_promise(study, &answer.spec, &answer.requirement)?];
        if let Some(unknown) =
            answer.files.iter().find(|path| study.index.files.iter().all(|(file, _)| file.path != **path))
        {
            bail!("{} is no production file that the audit read", code(unknown));
        }
        self.mappings.retain(|earlier| !is_of(promise, &earlier.spec, &earlier.requirement));
        self.mappings.push(Mapping { spec: promise.spec.id.clone(), basis: promise.digest.clone(), ..answer });
        Ok(())
    }

    pub(super) fn files_of(&self, promise: &Promise) -> Option<Vec<String>> {
        let holds =
            |answer: &&Mapping| answer.basis == promise.digest && is_of(promise, &answer.spec, &answer.requirement);
        self.mappings.iter().find(holds).map(|answer| answer.files.clone())
    }

    pub(super) fn verdict(&self, study: &Study, file: usize, branch: &Branch) -> Option<Verdict> {
        let answer = self
            .classifications
            .iter()
            .find(|answer| answer.branch.rsplit_once('#') == Some((study.path(file), &branch.id)))?;
        let citation =
            answer.citation(study).ok().filter(|&citation| answer.basis == basis(study, branch, citation))?;
        let reason = if answer.class == Class::Contradicts {
            format!("differs ({})", printable(&answer.reason))
        } else {
            answer.reason.clone()
        };
        Some(Verdict::new(answer.class, citation, reason).answered())
    }

    /// The findings that still hold. One whose missing symbols all turn up outside its module is set apart.
    pub(super) fn gaps(&self, study: &Study) -> Vec<Gap> {
        let current =
            self.findings.iter().filter_map(|claim| claim.gap(study).ok().filter(|(_, basis)| *basis == claim.basis));
        let verified = current.map(|(gap, _)| {
            let module = gap.code.as_ref().map(|spot| study.module(&spot.place.path));
            Gap { refuted_at: gap.symbols.iter().find_map(|symbol| locate(study, symbol, module)), ..gap }
        });
        verified.collect()
    }

    pub(super) fn len(&self) -> usize {
        self.classifications.len() + self.mappings.len() + self.findings.len()
    }
}

/// Where production code defines the symbol, or else where code outside the module mentions it.
fn locate(study: &Study, symbol: &str, module: Option<&str>) -> Option<String> {
    let name = symbol.rsplit(['.', ':']).next()?.trim_end_matches("()");
    let finder = aho_corasick::AhoCorasick::new([name]).ok()?;
    let defined = study.index.files.iter().find_map(|(file, _)| {
        let found = file.facts().symbols.iter().find(|known| known.name == name && !known.in_test)?;
        Some((
            file.path.as_str(),
            study.project.text(&file.path)?.get(..found.name_span.start as usize)?.matches('\n').count(),
        ))
    });
    let is_unread = |path: &&&str| {
        Some(study.module(path)) != module && study.project.file_at(path).is_none_or(|file| file.is_production())
    };
    let mut elsewhere = study.code_files.iter().filter(is_unread);
    let mentioned = || {
        elsewhere.find_map(|path| {
            Some((
                *path,
                study.project.text(path)?.lines().position(|line| whole_words(&finder, line).next().is_some())?,
            ))
        })
    };
    defined.or_else(mentioned).map(|(path, above)| format!("{path}:{}", above + 1))
}
