//! For each parser, a sound project with the files that it reads, and the commands that reach it.

use fastrand::Rng;
use serde_json::json;

use crate::corpus::{case_files, play, sections};
use crate::projects::varied;
use crate::support::{Repo, checkout};

pub(super) struct Sample {
    pub(super) repo: Repo,
    /// The parser reads each file whose path holds one of these.
    pub(super) files: &'static [&'static str],
    /// Each is split at spaces.
    pub(super) commands: &'static [&'static str],
}

const CODE: &[&str] = &[".py", ".ts", ".js", ".go", ".rs"];

/// A case of the corpus whose path and text hold one of these each. Its first commit is the branch `start`.
fn case(random: &mut Rng, names: &[&str], files: &'static [&'static str], commands: &'static [&'static str]) -> Sample {
    let named = case_files().into_iter().filter(|file| names.iter().any(|name| file.to_string_lossy().contains(name)));
    let mut texts: Vec<String> = named.map(|file| std::fs::read_to_string(file).unwrap()).collect();
    texts.retain(|text| sections(text).iter().any(|(path, _)| files.iter().any(|part| path.contains(part))));
    let steps = sections(&texts[random.usize(..texts.len())]);
    let (repo, commits) = play(&steps[1..steps.len() - 1], |_, text| text.to_owned());
    let first = commits.first().cloned().unwrap_or_else(|| repo.commit("Start"));
    repo.git(&["branch", "start", &first]);
    Sample { repo, files, commands }
}

pub(super) fn source(random: &mut Rng) -> Sample {
    case(random, &[".case"], CODE, &["scan", "scan --format sarif -o - --format html -o page.html", "branches"])
}

pub(super) fn changes(random: &mut Rng) -> Sample {
    case(random, &["history"], &["."], &["scan --diff start", "scan --diff start --format v4"])
}

pub(super) fn gates(random: &mut Rng) -> Sample {
    let files = &[".y", ".toml", ".cfg", ".ini", ".json", ".sh", "Makefile", ".config."];
    case(random, &["ci-", "own-", "-gate", "-config"], files, &["scan --diff start"])
}

pub(super) fn manifests(random: &mut Rng) -> Sample {
    let files = &["Cargo.toml", "pyproject.toml", ".json", "go.mod", "go.work", ".yaml"];
    case(random, &["boundary"], files, &["scan", "graph --format mermaid"])
}

pub(super) fn config(_: &mut Rng) -> Sample {
    let repo = varied();
    let manual = std::fs::read_to_string(checkout("docs/configuration.md")).unwrap();
    let example = manual.split("```toml\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let example = example.replace("src/api", "ui").replace("src/ledger", "data");
    repo.write("auditscan.toml", example + "[vocabulary]\njudged-quantities = ['lead grade']\n");
    repo.write_all(&[
        (".gitignore", "*.log\n/cache/\n!kept.log\n"),
        ("data/.gitignore", "old*\n"),
        ("data/old.py", ""),
    ]);
    repo.commit("Start");
    Sample {
        repo,
        files: &["auditscan.toml", ".gitignore"],
        commands: &["scan", "scan --diff HEAD", "scan --format v4", "scan --format html"],
    }
}

pub(super) fn suppressions(_: &mut Rng) -> Sample {
    let repo = Repo::new(&[
        (
            "a.py",
            "# auditscan: allow(hardcoded-prior, escaped-fakery) agreed\n@cached\ndef f(score):\n    return score > 0.8  # auditscan: allow(hardcoded-prior) — set by law\n",
        ),
        (
            "b.tsx",
            "const A = (score) => <p>\n{/* auditscan: allow(hardcoded-prior) agreed */}\n{score > 0.8 ? 1 : 2}</p>;\n",
        ),
        (
            "c.rs",
            "/// auditscan: allow(hardcoded-prior): agreed\n#[inline]\npub fn f(score: f64) -> bool { score > 0.8 }\n",
        ),
        (
            "d.go",
            "package d\n\n//auditscan:allow(hardcoded-prior)\nfunc F(score float64) bool { return score > 0.8 }\n",
        ),
    ]);
    repo.commit("Start");
    Sample { repo, files: CODE, commands: &["scan", "scan --diff HEAD"] }
}

pub(super) fn baseline(_: &mut Rng) -> Sample {
    let repo = varied();
    repo.run(&["baseline"]);
    Sample { repo, files: &[".jsonl"], commands: &["baseline --prune", "baseline"] }
}

pub(super) fn v4_report(_: &mut Rng) -> Sample {
    let repo = varied();
    repo.run(&["--format", "v4", "--output", "report.md"]);
    Sample { repo, files: &["report.md"], commands: &["check-report report.md"] }
}

pub(super) fn batch_results(_: &mut Rng) -> Sample {
    let repo = Repo::without_git(&[("list", "a\n"), ("a/a.py", "")]);
    repo.run(&["batch", "list"]);
    Sample { repo, files: &["result.json"], commands: &["batch list"] }
}

pub(super) fn declarations(_: &mut Rng) -> Sample {
    let zones = "{ zones: [{ target: './web/data', from: './web/ui', except: ['./shared.js'], message: 'No' }] }";
    let repo = Repo::new(&[
        (
            ".importlinter",
            "[importlinter]\nroot_package = shop\n\n[importlinter:contract:1]\nname = Layers\ntype = layers\ncontainers = shop\nlayers =\n    ui | api\n    (jobs)\n    data\nignore_imports =\n    shop.data.* -> shop.ui\n",
        ),
        (
            "pyproject.toml",
            "[tool.importlinter]\nroot_packages = ['shop']\n\n[[tool.importlinter.contracts]]\nname = 'Pure'\ntype = 'forbidden'\nsource_modules = ['shop.data']\nforbidden_modules = ['requests', 'shop.**.api']\n",
        ),
        (
            "eslint.config.js",
            &format!("export default [{{ rules: {{ 'import/no-restricted-paths': ['error', {zones}] }} }}];\n"),
        ),
        ("web/.eslintrc.yml", &format!("rules:\n  import/no-restricted-paths: [error, {zones}]\n")),
        (
            "AGENTS.md",
            "# plumb-line ruleset\n\n- Source-truth layer: `shop/data`\n- Layers, top to bottom: `shop/ui` → `shop/data`\n- Composition root: `shop/api.py`\n",
        ),
        ("shop/ui.py", "import shop.data\n"),
        ("shop/api.py", ""),
        ("shop/data/__init__.py", "import shop.ui, requests\n"),
        ("web/ui/a.js", ""),
        ("web/data/b.js", "import '../ui/a.js';\n"),
    ]);
    Sample { repo, files: &["lint", ".toml", ".md"], commands: &["scan", "init"] }
}

pub(super) fn rule_files(_: &mut Rng) -> Sample {
    let repo = varied();
    repo.write("auditscan.toml", repo.read("auditscan.toml").replace("name = \"data\"", "name = \"domain\""));
    for file in checkout("examples/rules").read_dir().unwrap().map(Result::unwrap) {
        repo.write(&format!(".auditscan/rules/{}", file.file_name().display()), std::fs::read(file.path()).unwrap());
    }
    Sample { repo, files: &[".auditscan/"], commands: &["test-rules", "scan", "rules --format markdown"] }
}

pub(super) fn openspec(_: &mut Rng) -> Sample {
    let repo = crate::spec::shop();
    let base = repo.read("openspec/specs/login/spec.md");
    let requirement = &base[base.find("### Requirement").unwrap()..];
    let delta = format!(
        "## ADDED Requirements\n{}\n## MODIFIED Requirements\n{}\n## RENAMED Requirements\n\
         - FROM: `### Requirement: Account lockout`\n- TO: `### Requirement: Locking`\n",
        requirement.replace("Account lockout", "Regions"),
        requirement.replace("Account lockout", "Locking"),
    );
    repo.write_all(&[
        ("openspec/specs/login/spec.md", &format!("---\ncovers: [access/session.py, 'paint/**']\n---\n{base}")),
        ("openspec/changes/relax/specs/login/spec.md", &delta),
        (
            "openspec/changes/relax/specs/sales/billing/spec.md",
            "## REMOVED Requirements\n### Requirement: Invoice total\n",
        ),
        (
            "openspec/changes/relax/proposal.md",
            "## Why\nToo many customers are locked out.\n\n## What Changes\n- Locking\n",
        ),
        ("openspec/changes/relax/tasks.md", "## 1. Work\n- [x] 1.1 Rename\n- [ ] 1.2 Test\n"),
        ("openspec/changes/relax/.openspec.yaml", "schema: spec-driven\ncreated: 2026-01-01\n"),
    ]);
    let branch = &repo.json(&["spec", "questions"])["packets"][0]["branches"][0]["branch"];
    let answer = json!({"branch": branch, "class": "covered", "requirement": "Account lockout", "quote": "SHALL lock an account"});
    repo.write("answers.json", json!({"classifications": [answer]}).to_string());
    repo.commit("Propose");
    repo.run(&["spec", "--answers", "answers.json"]);
    let commands = &["spec", "spec --full --pre-archive relax", "spec check", "spec map", "spec assign-drift openspec"];
    Sample { repo, files: &["openspec/", "state.json", "inventory.json", "mapping.json"], commands }
}

pub(super) fn parity(_: &mut Rng) -> Sample {
    let repo = crate::parity::lending();
    repo.write("old.txt", "");
    repo.write(
        ".audit/activity/new-1.json",
        r#"{"command": "new", "finding": "001", "started": "2025-01-01T00:00:00Z"}"#,
    );
    let commands = &[
        "parity check",
        "parity board",
        "parity sync",
        "parity prune",
        "parity new Wrong --behavior renewals",
        "parity investigate 1 --root-cause Holidays --recommendation Skip",
        "parity compare 2 tests/test_loans.py old.txt",
        "parity qa 4 --env local --approve",
        "parity pr 3",
    ];
    Sample { repo, files: &[".audit/"], commands }
}

pub(super) fn vapa(random: &mut Rng) -> Sample {
    let repo = crate::vapa::sample(random.bool());
    repo.commit("Work");
    repo.run(&["vapa", "42"]);
    Sample { repo, files: &[".vapa/"], commands: &["vapa 42", "vapa 42 --format sarif"] }
}

pub(super) fn choices(_: &mut Rng) -> Sample {
    let repo =
        Repo::new(&[("up.py", "def send(file):\n    return post(file)\n"), ("requirements.txt", "flask==3.0\n")]);
    repo.commit("Start");
    repo.write_all(&[
        ("openspec/changes/up/proposal.md", "# Upload\n\nSend reports to the server within 30 s.\n"),
        ("openspec/changes/up/specs/up/spec.md", "## ADDED Requirements\n### Requirement: Send\nIt SHALL send.\n"),
        ("openspec/changes/up/session-log.md", "## Phase: Build (2026-01-01)\n\n### Decisions\n1. **Wait 45 s** `architectural: upload` — servers are slow\n"),
        ("up.py", "def send(file):\n    return post(file, timeout=45)\n"),
        ("requirements.txt", "flask==3.0\nhttpx>=0.27\n"),
    ]);
    let candidate = json!([{
        "choice": "Send in one piece", "scenario": "A report is sent.", "gap": "The plan is silent.", "reach": "Uploads.",
        "verdict": "needs-user", "verdict_rationale": "It follows from the diff.", "confidence": "high",
        "provenance": {"commits": [repo.commit("Build")], "files": ["up.py"]},
    }]);
    repo.write("candidates.json", format!("{candidate:#}"));
    repo.run(&["choices", "up", "--candidates", "candidates.json"]);
    repo.run(&["choices", "HEAD~1..HEAD"]);
    let commands = &["choices up", "choices evidence up", "choices needs-user up", "choices HEAD~1..HEAD"];
    Sample { repo, files: &["openspec/changes"], commands }
}

pub(super) fn candidates(random: &mut Rng) -> Sample {
    Sample { files: &["candidates.json"], commands: &["choices up --candidates candidates.json"], ..choices(random) }
}
