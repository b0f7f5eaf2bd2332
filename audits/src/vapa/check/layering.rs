//! Step 3: new imports against the layering that the survey describes.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use auditscan_engine::{Target, code, paths};
use regex::Regex;

use super::Work;
use super::places::{means, mentioned};
use crate::prose::Statement;
use crate::vapa::catalogue::CONFORMANCE;
use crate::vapa::review::{Review, Severity};

/// The paths in a text, else its words.
fn names(text: &str) -> Vec<&str> {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').filter(|word| word.len() > 1);
    Some(mentioned(text)).filter(|paths| !paths.is_empty()).unwrap_or_else(|| words.collect())
}

/// Pairs of places, the first of which must not import the second: from "`a` never imports `b`", and from
/// `a → b → c`, where each may use only what follows it.
fn forbidden_imports(text: &str) -> Vec<(&str, &str)> {
    static BAN: LazyLock<Regex> = LazyLock::new(|| {
        let verbs = r"(?:import|depend|call|use|access|touch|reach|talk)[a-z]*|导入|依赖|引用|调用|访问";
        Regex::new(&format!(r"(?i)(?:not|never|n't|不得|不能|不应|不|禁止)\s*(?:directly\s+|直接)?(?:{verbs})"))
            .expect("a valid pattern")
    });
    static ALTERNATIVE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\b(?:through|via|instead|but|only|use|except)\b|, [a-z]|[，—(（]").expect("a valid pattern")
    });
    static ARROW: LazyLock<Regex> = LazyLock::new(|| Regex::new("→|->").expect("a valid pattern"));
    const SUBJECT_WORDS: usize = 2;
    let mut pairs = Vec::new();
    for sentence in text.split([';', '。', '；']).flat_map(|part| part.split(". ")) {
        let (before, after) =
            BAN.find(sentence).map_or((sentence, ""), |ban| (&sentence[..ban.start()], &sentence[ban.end()..]));
        let mut clauses =
            before.rsplit([':', '：', ',', '，', '(']).map(|it| it.trim().trim_start_matches("and").trim());
        if let Some(subject) = clauses.find(|clause| !names(clause).is_empty()) {
            let lower = names(subject).into_iter().take(if mentioned(subject).is_empty() { SUBJECT_WORDS } else { 1 });
            let upper = names(ALTERNATIVE.split(after).next().unwrap_or_default());
            pairs.extend(lower.flat_map(|from| upper.iter().map(move |to| (from, *to))));
        }
        if Statement::new(text).has_stem("layer depend import 层 依赖") {
            let layer = |(at, part)| if at == 0 { names(part).last().copied() } else { names(part).first().copied() };
            let chain: Vec<&str> = ARROW.split(before).enumerate().filter_map(layer).collect();
            pairs.extend(
                chain.iter().enumerate().flat_map(|(at, low)| chain[..at].iter().map(move |high| (*low, *high))),
            );
        }
    }
    pairs
}

pub(super) fn check(work: &Work, review: &mut Review) {
    let (after, before, deviations) = (work.diff.after, &work.diff.change.before, work.deviations());
    let lies_in = |place: &str, path: &str| {
        let module = format!("/{}/", path.rsplit_once('.').map_or(path, |(module, _)| module)).to_lowercase();
        means(place, path)
            || module.contains(&format!("/{}/", place.trim_matches('/').replace('.', "/").to_lowercase()))
    };
    let bans: Vec<_> = work
        .survey()
        .into_iter()
        .flat_map(|block| forbidden_imports(&block.text).into_iter().map(move |pair| (pair, block)))
        .collect();
    for edit in work.edits().filter(|edit| edit.latest().is_production) {
        let Some(file) = after.file_at(&edit.latest().path) else { continue };
        let earlier = edit.before.as_ref().and_then(|version| before.file_at(&version.path));
        let mut reported = BTreeSet::new();
        for (fact, target) in file.imports().filter(|(fact, _)| !fact.import.in_test) {
            let Target::Local { files, .. } = target else { continue };
            let Some(imported) = files.first().map(|id| &after.file(*id).path) else { continue };
            let is_old = earlier.is_some_and(|it| it.imports().any(|(old, _)| old.import.module == fact.import.module));
            let broken = bans.iter().find(|((from, to), _)| {
                lies_in(from, &file.path)
                    && lies_in(to, imported)
                    && !lies_in(from, imported)
                    && !lies_in(to, &file.path)
            });
            let is_excused =
                deviations.says(|it| it.names(paths::file_name(&file.path)) && it.has_stem("import layer 层"));
            if let Some((_, rule)) = broken.filter(|_| !is_old && !is_excused && reported.insert(imported)) {
                let message = format!(
                    "{} imports {}, against the surveyed layering: {}.",
                    code(&file.path),
                    code(imported),
                    code(&rule.text)
                );
                review
                    .find(&CONFORMANCE, Severity::P1, &format!("{} {imported}", file.path), message)
                    .at(&file.path, fact.line);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ban_binds_its_subject_and_spares_the_way_that_it_recommends() {
        let banned = [("api/", "db/")];
        assert_eq!(forbidden_imports("`api/` calls `core/` and never imports `db/`."), banned);
        assert_eq!(forbidden_imports("Rule: `api/` must not import `db/`, it goes through `core/`."), banned);
        assert_eq!(forbidden_imports("Layers: `db/` → `api/`"), banned);
    }
}
