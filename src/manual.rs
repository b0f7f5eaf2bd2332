//! `rules` and `explain`, derived from each rule's declaration. `docs/rules.md` is made of the same pages.

use auditscan_engine::{Catalogue, Example, RuleInfo};
use serde_json::{Value, json};

pub(crate) fn list(catalogue: &Catalogue) -> String {
    catalogue.infos().map(|rule| format!("{:<22} {:<6} {}\n", rule.id, rule.principle.code(), rule.summary)).collect()
}

pub(crate) fn list_json(catalogue: &Catalogue) -> Value {
    let entry = |rule: &RuleInfo| json!({"id": rule.id, "principle": rule.principle.code(), "summary": rule.summary});
    json!({"rules": catalogue.infos().map(entry).collect::<Vec<_>>()})
}

pub(crate) fn page(rule: &RuleInfo) -> String {
    let RuleInfo { id, summary, explanation, limits, fix, .. } = rule;
    let mut page = format!("## {id}\n\n{summary} ({})\n\n{explanation}\n\n", rule.principle.citation());
    page += &format!("**What it cannot see.** {limits}\n\n**Fix.** {fix}\n\n");
    page += &format!("### Reported\n\n{}### Not reported\n\n{}", example(&rule.bad), example(&rule.good));
    if !rule.tables.is_empty() {
        page += "### Word lists\n\n";
        page.extend(rule.tables.iter().map(|table| format!("- `{}`: {}\n", table.name, table.about)));
    }
    page.trim_end().to_owned() + "\n"
}

fn example(example: &Example) -> String {
    let block = |(path, text): &(&str, &str)| {
        format!("`{path}`\n\n```{}\n{text}```\n\n", path.rsplit('.').next().unwrap_or_default())
    };
    let mut text: String = example.files.iter().map(block).collect();
    if !example.edits.is_empty() {
        text += &format!("Then, in a commit that says \"{}\":\n\n", example.message);
        text.extend(example.edits.iter().map(block));
    }
    text
}

pub(crate) fn page_json(rule: &RuleInfo) -> Value {
    let files = |files: &[(&str, &str)]| {
        files.iter().map(|(path, text)| json!({"path": path, "text": text})).collect::<Vec<_>>()
    };
    let example = |example: &Example| json!({"files": files(example.files), "edits": files(example.edits), "message": example.message});
    let tables = rule.tables.iter().map(|table| {
        json!({"name": table.name, "about": table.about, "entries": table.entries.split_whitespace().collect::<Vec<_>>()})
    });
    json!({
        "id": rule.id,
        "principle": rule.principle.code(),
        "summary": rule.summary,
        "explanation": rule.explanation,
        "limits": rule.limits,
        "fix": rule.fix,
        "bad": example(&rule.bad),
        "good": example(&rule.good),
        "word_lists": tables.collect::<Vec<_>>(),
    })
}
