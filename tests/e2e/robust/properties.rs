//! What must hold for any project.

use super::{random, rounds};
use crate::corpus::{case_files, play, sections};
use crate::support::{Repo, items};

const CODE: [&str; 7] = [".py", ".ts", ".tsx", ".js", ".jsx", ".go", ".rs"];

/// Other indentation, spacing and empty lines. Lines with a string or a comment keep their inner spacing.
fn reformatted(path: &str, text: &str) -> String {
    let line = |line: &str| {
        let (indent, code) = line.split_at(line.len() - line.trim_start().len());
        let is_plain = !code.contains(['"', '\'', '`', '#', '/', '*', '\\']);
        let code = if is_plain { code.replace(", ", ",  ").replace(" = ", "  =  ") + " " } else { code.to_owned() };
        format!("{}{code}\n{}", indent.repeat(2), if line.is_empty() { "\n" } else { "" })
    };
    // Both sides of a rename must be treated alike, or git sees none.
    let path = path.trim_end_matches(".disabled");
    if CODE.iter().any(|end| path.ends_with(end)) { text.lines().map(line).collect() } else { text.to_owned() }
}

/// With the fingerprints, on which baselines rest.
fn findings((repo, commits): &(Repo, Vec<String>)) -> Vec<String> {
    let range = (commits.len() > 1).then(|| format!("--diff={}..HEAD", commits[0]));
    let report = repo.json(&["scan"].into_iter().chain(range.as_deref()).collect::<Vec<_>>());
    let describe = |finding: &serde_json::Value| {
        ["status", "rule", "path", "fingerprint"].map(|key| finding[key].to_string()).join(" ")
    };
    items(&report["findings"]).iter().map(describe).collect()
}

#[test]
fn layout_line_ends_marks_and_unrelated_files_change_no_finding() {
    let (mut random, mut cases, mut faults) = (random(), case_files(), Vec::new());
    random.shuffle(&mut cases);
    for (_, file) in rounds(16).zip(cases) {
        let text = std::fs::read_to_string(&file).unwrap();
        let steps = sections(&text);
        let steps = &steps[1..steps.len() - 1];
        let plain = play(steps, |_, text| text.to_owned());
        let expected = findings(&plain);
        let mut compare = |change: &str, found: Vec<String>| {
            faults
                .extend((found != expected).then(|| format!("{change}, {}:\n{expected:?}\n{found:?}", file.display())));
        };
        compare("reformatted", findings(&play(steps, reformatted)));
        compare("CRLF and a BOM", findings(&play(steps, |_, text| format!("\u{feff}{}", text.replace('\n', "\r\n")))));
        let extension = CODE[random.usize(..CODE.len())];
        let [first, last] = ["_aside/zq", "zzaside/zq"].map(|name| format!("{name}{extension}"));
        plain.0.write(&first, "\n");
        compare("an unrelated file", findings(&plain));
        plain.0.delete(&first);
        plain.0.write(&last, "\n");
        compare("that file renamed", findings(&plain));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[cfg(unix)]
#[test]
fn hostile_names_and_strings_stay_text_in_every_format() {
    use percent_encoding::percent_decode_str;
    use serde_json::{Value, json};

    use super::mutate::token;
    use super::survive;

    let mut random = random();
    for _ in rounds(8) {
        let mut hostile = |banned: &[char]| (0..8).map(|_| token(&mut random)).collect::<String>().replace(banned, "");
        let (path, layer) = (format!("data/x{}.js", hostile(&['/'])), hostile(&[]));
        let [key, remark] = [(); 2].map(|()| hostile(&['\n', '\r', '\u{2028}', '\\', '"']));
        println!("{:?}", [&path, &layer, &key, &remark]);
        let repo = Repo::new(&[
            (
                "auditscan.toml",
                &format!("layer = [{{ name = {}, paths = 'ui' }}, {{ name = 'data', paths = 'data' }}]", json!(layer)),
            ),
            ("ui/a.js", ""),
            (
                &path,
                &format!(
                    "import '../ui/a.js'; // {remark}\nimport \"./{key}\";\nexport const o = {{\n\"{key}\": (score) => score > 0.82 }};\n"
                ),
            ),
        ]);
        let report = |format: &str| survive(&mut repo.command(&["--format", format])).unwrap().stdout;
        let parsed = |format: &str| serde_json::from_str::<Value>(&report(format)).unwrap();
        let found = parsed("json")["findings"].take();
        assert_eq!([&found[0]["path"], &parsed("gitlab")[0]["location"]["path"]], [&path; 2].map(String::as_str));
        let uri =
            parsed("sarif")["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
                .take();
        assert_eq!(percent_decode_str(uri.as_str().unwrap()).decode_utf8().unwrap(), path);
        crate::html::assert_inert(&report("html"));
        repo.write(".git/report.md", report("v4"));
        assert_eq!(repo.run(&["check-report", ".git/report.md"]).code, 0);
        let annotations = report("github");
        let commands = annotations.split(['\n', '\r']).filter(|line| line.trim_start().starts_with("::"));
        assert_eq!(commands.count(), items(&found).len(), "{annotations}");
        assert!(!report("text").contains('\u{202e}'));
    }
}
