//! The report as a web page.

use std::collections::BTreeSet;

use crate::projects::{LAYERS, one_leak, varied};
use crate::support::Repo;

fn page(repo: &Repo, arguments: &[&str]) -> String {
    let run = repo.run(&[&["--format", "html"], arguments].concat());
    assert!(run.code < 2 && run.stderr.is_empty(), "{run:?}");
    run.stdout
}

/// Each piece of the page that lies between these two texts.
fn between<'p>(page: &'p str, start: &str, end: &str) -> Vec<&'p str> {
    page.split(start).skip(1).map(|rest| rest.split(end).next().unwrap()).collect()
}

/// What a reader sees of a section.
fn words(page: &str, section: &str) -> String {
    let markup = between(page, &format!("<section id=\"{section}\">"), "</section>")[0];
    markup.split('<').map(|piece| piece.rsplit('>').next().unwrap()).collect()
}

/// The page has no element or attribute that could run or load something, and every link ends in the page.
#[track_caller]
pub(crate) fn assert_inert(page: &str) {
    let elements = "!DOCTYPE html head meta title style body header nav main section article h1 h2 h3 p a b i em br \
        small span code pre mark div ul li details summary table thead tbody tr th td form label input meter svg g \
        rect text path";
    let attributes = "html lang charset http-equiv name content id class href open role aria-label type checked max \
        value width height viewBox transform rx x y d";
    let is_in = |list: &str, name: &str| list.split_whitespace().any(|known| known == name);
    for tag in between(page, "<", ">") {
        let unquoted = tag.split('"').step_by(2).flat_map(str::split_whitespace);
        let mut names = unquoted.map(|name| name.trim_matches(['/', '=']));
        assert!(is_in(elements, names.next().unwrap()) && names.all(|name| is_in(attributes, name)), "<{tag}>");
    }
    let ids: BTreeSet<&str> = between(page, " id=\"", "\"").into_iter().collect();
    for target in between(page, " href=\"", "\"") {
        assert!(target.strip_prefix('#').is_some_and(|id| ids.contains(id)), "a link to {target}");
    }
    assert!(!page.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'));
}

#[test]
fn the_page_shows_layers_findings_outputs_and_coverage() {
    let page = page(&varied(), &[]);
    assert_inert(&page);
    let sections: [(&str, &[&str]); 5] = [
        ("layers", &["data → ui: 1 leak", "data/store.py:2", "4 files · 2 findings"]),
        ("findings", &["violation data/store.py:2 in dump", "glue/bridge.py:2", "3  return score &gt; 0.82;", "Fix: "]),
        ("outputs", &["draw ui/table.py:1"]),
        ("coverage", &["data/  2 of 4 read", "broken.go partial: syntax error at line 3", "node_modules vendored"]),
        ("rules", &["boundary-leak", "What it cannot see."]),
    ];
    for (section, parts) in sections {
        let shown = words(&page, section);
        parts.iter().for_each(|part| assert!(shown.contains(part), "`{part}` is not in:\n{shown}"));
    }
    assert!(between(&page, "<mark>", "</mark>").contains(&"score &gt; 0.82"));
}

#[test]
fn a_filter_counts_and_keeps_its_own_findings() {
    let repo = one_leak();
    repo.write(
        "ui/risk.py",
        "def blocks(score):\n    return score > 0.82\n\ndef warns(score):\n    return score > 0.4\n",
    );
    let page = page(&repo, &[]);
    let cards = between(&page, "<article ", "</article>");
    let choices = between(&page, "<label>", "</label>").into_iter().filter(|label| label.contains(" id="));
    let choices = choices.map(|label| {
        let (id, count) = (between(label, " id=\"", "\"")[0], between(label, "<small>", "<")[0]);
        assert!(page.contains(&format!("form:has(#{id}:checked) + div > :not(.{id}, :target)")));
        let kept = cards.iter().filter(|card| between(card, "class=\"", "\"")[0].split(' ').any(|class| class == id));
        assert_eq!(kept.count().to_string(), count, "{label}");
        format!("{}{count}", between(label, ">", "<")[0])
    });
    let expected = ["violation 1", "needs-review 2", "hardcoded-prior 2", "boundary-leak 1", "ui 2", "data 1"];
    assert_eq!(choices.collect::<Vec<_>>(), expected);
}

#[test]
fn the_diagram_counts_imports_that_run_down() {
    let repo =
        Repo::new(&[LAYERS, ("ui/a.py", "import data.b\nimport data.c\n"), ("data/b.py", ""), ("data/c.py", "")]);
    let shown = words(&page(&repo, &[]), "layers");
    assert!(shown.contains("ui → data: 2 imports") && shown.contains("no leak"), "{shown}");
    repo.delete("auditscan.toml");
    assert!(words(&page(&repo, &[]), "layers").contains("None are declared"));
}

#[test]
fn a_change_has_a_page_even_when_its_finding_is_in_a_deleted_file() {
    let repo = Repo::new(&[
        ("shop.py", "def total(items):\n    return sum(items)\n"),
        ("test_shop.py", "from shop import total\n\ndef test_total():\n    assert total([1, 2]) == 3\n"),
    ]);
    let first = repo.commit("Start");
    repo.delete("test_shop.py");
    let page = page(&repo, &["--diff", &first]);
    assert_inert(&page);
    assert!(words(&page, "findings").contains("test_shop.py"));
}

#[cfg(unix)]
#[test]
fn audited_text_stays_text() {
    let repo = crate::projects::hostile();
    repo.write("auditscan.toml", LAYERS.1.replace("name = \"ui\"", "name = '</title><img src=x>'"));
    repo.write("data/\"><script>.py", "import ui.t  # </pre><script>alert(1)</script> é\t\n");
    repo.write("ui/t.py", "");
    let page = page(&repo, &[]);
    assert_inert(&page);
    assert!(page.contains("&lt;/pre&gt;&lt;script&gt;alert(1)") && page.contains("&lt;img src=x&gt;"));
}
