//! Files as editors and people save them give the same result as clean ones.

use super::*;

fn with_cells(text: &str, change: impl Fn(Vec<&str>) -> String) -> String {
    let line = |line: &str| match line.strip_prefix('|') {
        Some(row) => change(row.split_terminator('|').map(str::trim).collect()) + "\n",
        None => format!("{line}\n"),
    };
    text.lines().map(line).collect()
}

fn aligned(text: &str) -> String {
    with_cells(text, |cells| cells.iter().fold("|".to_owned(), |row, cell| format!("{row} {cell:16} |")))
}

fn reordered(text: &str) -> String {
    with_cells(text, |cells| format!("| {} |", [4, 2, 0, 3, 1].map(|at| cells[at]).join(" | ")))
}

fn other_case(text: &str) -> String {
    let words = ["status", "Status", "verified", "resolved |", "finding-open", "tier-", "severity", "high", "approved"];
    let headings = ["Behavior", "Available", "In progress", "confidence", "evidence:", "staging", "pass"];
    words.iter().chain(&headings).fold(text.to_owned(), |text, word| text.replace(word, &word.to_uppercase()))
}

fn titled(text: &str) -> String {
    let legend = "| Status | Meaning |\n|--|--|\n| verified | merged |\n";
    let sample = "<!--\n| sample | — | verified | tier-3 | 099 |\n-->";
    if text == MAP {
        format!("# Status of each behavior\n\n{legend}\n{sample}\n{text}\n{legend}")
    } else {
        text.to_owned()
    }
}

/// What the commands see before and after a finding is opened and another is resolved.
fn outcome(respell: fn(&str) -> String) -> (Repo, Vec<Value>) {
    let repo = Repo::new(&[("a", "1"), ("b", "1")]);
    for (path, text) in lending_files() {
        repo.write(&path, if path == TEST { text } else { respell(&text) });
    }
    let figures = |repo: &Repo| {
        assert_sound(repo);
        json(repo, "board")
    };
    let before = figures(&repo);
    succeed(&repo, &["new Renewal~refused --behavior renewals", "new Card~expired", "compare 2 a b"]);
    succeed(
        &repo,
        &["resolve 2 --summary Sorted --checks-passed", "qa 4 --env staging --approve", "verify 4 --merged"],
    );
    let after = figures(&repo);
    (repo, vec![before, after])
}

#[test]
fn every_spelling_gives_the_same_figures() {
    let (_, clean) = outcome(str::to_owned);
    assert_eq!(clean[1]["coverage"], serde_json::json!({"verified": 2, "total": 7, "percent": 28.6}));
    let spellings: [fn(&str) -> String; 9] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.trim_end().to_owned(),
        |text| text.replace("001 |\n", "001 |\n\n| | | | | |\n"),
        |text| with_cells(text, |cells| cells.join(" | ")),
        other_case,
        aligned,
        reordered,
        titled,
    ];
    for (position, respell) in spellings.into_iter().enumerate() {
        assert_eq!(outcome(respell).1, clean, "spelling {position}");
    }
}

#[test]
fn edits_keep_line_ends_alignment_and_column_order() {
    let (repo, _) = outcome(|text| aligned(&reordered(text)).replace('\n', "\r\n"));
    let (clean, _) = outcome(str::to_owned);
    assert_eq!(repo.read(COVERAGE), aligned(&reordered(&clean.read(COVERAGE))).replace('\n', "\r\n"));
    assert_eq!(repo.read(BOARD), clean.read(BOARD).replace('\n', "\r\n"));
}
