//! Steps 3 and 5a: a literal that repeats a design token.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use auditscan_engine::vocabulary::words;
use auditscan_engine::{code, paths};
use regex::Regex;

use super::Work;
use super::places::{has_extension, is_documentation, means, mentioned};
use crate::vapa::catalogue::CONFORMANCE;
use crate::vapa::read::document::Block;
use crate::vapa::read::headings::REUSABLE;
use crate::vapa::review::{Review, Severity};

static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    let colour =
        r"#[0-9a-fA-F]{6}(?:[0-9a-fA-F]{2})?\b|#[0-9a-fA-F]*[a-fA-F][0-9a-fA-F]*\b|(?:rgb|hsl)a?\([\d\s,.%]+\)";
    Regex::new(&format!(r"{colour}|\b\d+(?:\.\d+)?(?:px|rem)\b")).expect("a valid pattern")
});

fn normal(value: &str) -> String {
    value.to_ascii_lowercase().replace(' ', "")
}

/// Each value on a line, with the name before it.
fn definitions(line: &str) -> Vec<(String, &str)> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[-$@]*[A-Za-z][\w.-]*").expect("a valid pattern"));
    let labelled = VALUE.split(line).zip(VALUE.find_iter(line));
    labelled
        .filter_map(|(label, value)| {
            let name =
                NAME.find_iter(label).map(|name| name.as_str()).max_by_key(|name| name.contains(['-', '$', '.', '_']));
            Some((normal(value.as_str()), name?))
        })
        .collect()
}

fn is_style_sheet(path: &str) -> bool {
    has_extension(path, "css scss sass less")
}

/// The files that define the tokens: those that the pages point to, and style sheets named for them.
fn homes<'w>(work: &'w Work, blocks: &[&Block]) -> Vec<&'w str> {
    let named: Vec<&str> =
        blocks.iter().flat_map(|it| mentioned(&it.text)).filter(|it| paths::file_name(it).contains('.')).collect();
    let is_home = |path: &&str| {
        let is_named_for_them = words(path)
            .iter()
            .any(|it| ["token", "theme", "color", "palette", "variables"].iter().any(|word| it.starts_with(word)));
        match is_style_sheet(path) {
            true => is_named_for_them || named.iter().any(|it| means(it, path)),
            false => is_named_for_them && named.iter().any(|it| means(it, path)),
        }
    };
    work.diff.change.before.paths().filter(|_| !blocks.is_empty()).filter(is_home).collect()
}

pub(super) fn check(work: &Work, review: &mut Review) {
    let spec = work.folder.page("ui-spec.md");
    let about_tokens = |block: &&Block| {
        block.is_under(&["token", "令牌"]) || block.is_under(REUSABLE) || block.text.to_lowercase().contains("token")
    };
    let blocks: Vec<&Block> = work.survey().into_iter().chain(&spec.blocks).filter(about_tokens).collect();
    let homes = homes(work, &blocks);
    let files: Vec<_> = homes.iter().filter_map(|path| Some((*path, work.diff.change.before.text(path)?))).collect();
    let is_variable = |name: &str| name.starts_with(['-', '$', '@']);
    let in_files = files.iter().flat_map(|(path, text)| {
        text.lines().flat_map(definitions).filter(|(_, name)| !is_style_sheet(path) || is_variable(name))
    });
    let defined: Vec<_> = in_files.chain(blocks.iter().flat_map(|block| definitions(&block.text))).collect();
    let deviations = work.deviations();
    for edit in work.edits().filter(|it| it.latest().is_production && !is_documentation(&it.latest().path)) {
        let (path, mut reported) = (&edit.latest().path, BTreeSet::new());
        let may_define =
            |text: &str| homes.contains(&path.as_str()) && (!is_style_sheet(path) || is_variable(text.trim()));
        for (line, text) in edit.new_lines().into_iter().filter(|(_, text)| !may_define(text)) {
            for value in VALUE.find_iter(text).map(|value| value.as_str()) {
                let token = defined.iter().find(|(known, _)| *known == normal(value));
                let is_excused =
                    |name: &str| text.contains(name) && is_variable(name) || deviations.says(|it| it.names(name));
                if let Some((_, name)) = token.filter(|(_, name)| !is_excused(name) && reported.insert(*name)) {
                    // Two lengths are often equal by chance, two colours hardly ever.
                    let severity = if value.starts_with(char::is_numeric) { Severity::P2 } else { Severity::P1 };
                    let message = format!("The literal {} repeats the design token {}.", code(value), code(name));
                    review.find(&CONFORMANCE, severity, &format!("{path} {name}"), message).at(path, line);
                }
            }
        }
    }
}
