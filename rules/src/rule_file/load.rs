//! From the text of a rule file to a rule.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use auditscan_engine::config::{self, Texts};
use auditscan_engine::trial::Trial;
use auditscan_engine::{AnyRule, Example, RuleInfo, one_line, paths, printable};
use auditscan_grammars::{Language, Refusal, Search};
use toml::{Spanned, Value};

use super::condition::Condition;
use super::format::{self, LanguageName, Origin, Sample, Scope, Written};
use super::{FileRule, PLACEHOLDER};

pub(crate) fn read(path: &str, text: &str) -> Result<Arc<dyn AnyRule>> {
    let origin = Origin { path, text };
    let written: Written =
        toml::from_str(text).map_err(|error| origin.error(error.span().unwrap_or(0..0), error.message()))?;
    let id = written.id.get_ref();
    if !id.starts_with(|first: char| first.is_ascii_lowercase())
        || !id.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'))
    {
        return Err(
            origin.error(written.id.span(), "an id is lower-case letters, digits and hyphens, as in `no-sleep`")
        );
    }
    let principle = format::principle(written.principle.get_ref())
        .ok_or_else(|| origin.error(written.principle.span(), "the principle is one of `P1` to `P9`, or `spine`"))?;
    if written.languages.get_ref().is_empty() {
        return Err(origin.error(written.languages.span(), "name at least one language"));
    }
    let search = search(&written, origin)?;
    let is_capture =
        |name: &str| matches!(name, "match" | "callee") || search.as_ref().is_some_and(|search| search.captures(name));
    for template in [&written.message, &written.fix] {
        let text = template.get_ref();
        if let Some(unknown) =
            PLACEHOLDER.captures_iter(text).find(|found| found.get(1).is_some_and(|name| !is_capture(name.as_str())))
        {
            let at = origin.locate(template.span(), text, unknown.get_match().start());
            return Err(origin
                .error(at, &format!("no pattern or query captures `{}`; write `\\$` for a dollar sign", &unknown[1])));
        }
    }
    let trials = trials(&written, origin)?;
    let example = |is_bad| trials.iter().find(|trial| trial.is_bad == is_bad).map_or(Example::tree(&[]), leak_example);
    let (message, fix) = (one_line(written.message.get_ref()), one_line(written.fix.get_ref()));
    let defined = format!("It is defined in `{}`.", printable(path));
    let explanation = written.explanation.iter().flat_map(|text| text.trim().lines().chain([""])).map(printable);
    let declare = || RuleInfo {
        id: id.clone().leak(),
        principle,
        summary: written.summary.as_deref().map_or(message.clone(), one_line).leak(),
        explanation: explanation.chain([defined]).collect::<Vec<_>>().join("\n").leak(),
        limits: written
            .limits
            .as_deref()
            .map_or("Whatever is not written as the rule file expects.", |text| one_line(text).leak()),
        fix: fix.clone().leak(),
        bad: example(true),
        good: example(false),
        tables: &[],
    };
    let info = declared_once(path, text, declare);
    Ok(Arc::new(FileRule {
        when: Condition::compile(&written.when, origin, is_capture)?,
        unless: Condition::compile(&written.unless, origin, is_capture)?,
        info,
        path: path.to_owned(),
        text: text.to_owned(),
        languages: written.languages.get_ref().iter().flat_map(|name| name.grammars()).copied().collect(),
        scope: written.applies_to,
        status: written.status,
        search,
        message,
        fix,
        trials,
    }))
}

/// Reports refer to a rule's declaration for as long as the program runs, and `lsp` reads each rule file at every scan.
fn declared_once(path: &str, text: &str, declare: impl FnOnce() -> RuleInfo) -> &'static RuleInfo {
    static DECLARED: Mutex<BTreeMap<(String, String), &RuleInfo>> = Mutex::new(BTreeMap::new());
    let mut declared = DECLARED.lock().unwrap_or_else(PoisonError::into_inner);
    declared.entry((path.to_owned(), text.to_owned())).or_insert_with(|| Box::leak(Box::new(declare())))
}

fn leak_example(trial: &Trial) -> Example {
    let files = trial.files.iter().map(|(path, text)| (&*path.clone().leak(), &*text.clone().leak()));
    Example::tree(files.collect::<Vec<_>>().leak())
}

/// `None` for a rule that looks at every call.
fn search(written: &Written, origin: Origin) -> Result<Option<Search>> {
    type Add = fn(&mut Search, Language, &str) -> Result<(), Refusal>;
    let kinds: [(&str, &Option<Spanned<Texts>>, Add); 2] =
        [("pattern", &written.pattern, Search::add_pattern), ("query", &written.query, Search::add_query)];
    let mut search = None;
    for (kind, texts, add) in kinds {
        let Some(texts) = texts else { continue };
        for (text, language) in texts
            .get_ref()
            .as_slice()
            .iter()
            .flat_map(|text| written.languages.get_ref().iter().map(move |name| (text, name)))
        {
            let search = search.get_or_insert_with(Search::default);
            // Markup is valid in only one of TypeScript's two grammars.
            let outcomes: Vec<_> = language.grammars().iter().map(|&grammar| add(search, grammar, text)).collect();
            if let Some(Err(Refusal { offset, why })) = outcomes.first().filter(|_| outcomes.iter().all(Result::is_err))
            {
                let at = origin.locate(texts.span(), text, *offset);
                return Err(origin.error(at, &format!("this {kind} does not fit {language:?}: {why}")));
            }
        }
    }
    if search.is_none() && written.when.callee.is_none() {
        return Err(origin
            .error(written.id.span(), "the rule matches nothing; give it a `pattern`, a `query` or `when.callee`"));
    }
    Ok(search)
}

fn trials(written: &Written, origin: Origin) -> Result<Vec<Trial>> {
    let mut trials = Vec::new();
    for (samples, is_bad) in [(&written.bad, true), (&written.good, false)] {
        if samples.get_ref().is_empty() {
            return Err(origin.error(samples.span(), "give at least one bad and one good example"));
        }
        for sample in samples.get_ref() {
            let files = files(written, sample.get_ref()).map_err(|why| origin.error(sample.span(), why))?;
            let origin = Some(format!("{}:{}", origin.path, origin.line_of(sample.span().start)));
            trials.push(Trial { origin, is_bad, files: files.into_iter().collect() });
        }
    }
    Ok(trials)
}

/// An example's project. A config puts the file in its layer, unless the example brings its own.
fn files(written: &Written, sample: &Sample) -> Result<Vec<(String, String)>, &'static str> {
    let languages = written.languages.get_ref();
    let folder = if written.applies_to == Scope::Test { "tests" } else { "src" };
    let usual = format!("{folder}/sample.{}", sample.language.unwrap_or(languages[0]).extension());
    let path = paths::join("", sample.path.as_ref().unwrap_or(&usual))
        .ok_or("this example's path leads out of its project")?;
    let reads =
        |name: &LanguageName| Language::of_path(&path).is_some_and(|language| name.grammars().contains(&language));
    if !languages.iter().any(reads) {
        return Err("this example is in none of the rule's languages");
    }
    let layer = sample.layer.as_ref().or_else(|| written.when.layer.as_ref()?.get_ref().as_slice().first());
    let config = layer.map(|name| {
        let text =
            format!("[[layer]]\nname = {}\npaths = [{}]\n", Value::from(name.as_str()), Value::from(path.as_str()));
        (config::FILE_NAME.to_owned(), text)
    });
    let all = config.into_iter().chain(sample.files.clone()).chain([(path, sample.code.clone())]);
    Ok(all.map(|(path, text)| (path, text.trim_end().replace("\r\n", "\n") + "\n")).collect())
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn reading_a_rule_file_again_declares_nothing_new() {
        let declare = |message: &str| {
            let text = format!(
                "id = 'own'\nprinciple = 'P1'\nstatus = 'violation'\nlanguages = ['python']\npattern = 'f()'\n\
                 message = '{message}'\nfix = 'No.'\nbad = [{{ code = 'f()' }}]\ngood = [{{ code = 'g()' }}]\n"
            );
            read("own.toml", &text).unwrap().about()
        };
        assert!(std::ptr::eq(declare("One."), declare("One.")));
        assert_eq!(declare("Other.").summary, "Other.");
    }
}
