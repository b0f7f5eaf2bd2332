//! `init`, and a scan that has only the project's other declarations.

use crate::support::{Repo, items};

/// Where `boundary-leak` reports. The scan must give the same before and after `init`.
fn leaks(repo: &Repo) -> Vec<String> {
    let before = repo.findings(&["--rule", "boundary-leak"]);
    assert_eq!(repo.run(&["init"]).code, 0);
    assert_eq!(repo.findings(&["--rule", "boundary-leak"]), before, "{}", repo.read("auditscan.toml"));
    repo.delete("auditscan.toml");
    before.iter().map(|finding| finding.replace("violation boundary-leak ", "")).collect()
}

fn not_carried_over(repo: &Repo) -> Vec<String> {
    let result = repo.json(&["init", "--dry-run"]);
    items(&result["not_carried_over"]).iter().map(|left| left["what"].as_str().unwrap().to_owned()).collect()
}

fn shop(declaration: (&str, &str)) -> Repo {
    Repo::new(&[
        declaration,
        ("src/shop/__init__.py", ""),
        ("src/shop/web/__init__.py", "import shop.cli\n"),
        ("src/shop/cli.py", "import shop.data.store\n"),
        ("src/shop/data/__init__.py", ""),
        ("src/shop/data/store.py", "import shop.web\nimport redis\n"),
        ("src/shop/data/legacy.py", "import shop.cli\n"),
    ])
}

fn contract(options: &str) -> Repo {
    let text = format!(
        "[tool.importlinter]\nroot_packages = ['shop']\n[[tool.importlinter.contracts]]\nname = 'c'\n{options}"
    );
    shop(("pyproject.toml", &text))
}

const INI: &str = "[importlinter]\nroot_package = shop\n\n[importlinter:contract:one]\nname = Layers\ntype = layers\n\
    containers = shop\nlayers =\n    web : cli  # the top\n    # none yet\n    (services)\n    data\n\
    ignore_imports =\n    shop.data.legacy -> shop.cli\n";

#[test]
fn layers_come_from_each_of_import_linters_files() {
    let windows = format!("\u{feff}{}", INI.replace('\n', "\r\n"));
    let flat = "root_package = 'shop'\n[[contracts]]\ntype = 'layers'\nlayers = ['shop.web : shop.cli', 'shop.data']\n\
        ignored_imports = ['shop.data.legacy -> shop.cli']";
    for declaration in
        [("importlinter.toml", flat), (".importlinter", INI), ("setup.cfg", INI), (".importlinter", &windows)]
    {
        let repo = shop(declaration);
        assert_eq!(leaks(&repo), ["src/shop/data/store.py:1"]);
        assert_eq!(not_carried_over(&repo), [""; 0]);
        assert!(repo.run(&[]).stdout.contains(&format!("the boundaries are those in `{}`", declaration.0)));
    }
    let siblings = contract(
        "type = 'layers'\nlayers = ['shop.web | shop.cli', 'shop.data']\nignore_imports = ['shop.data.* -> shop.*']",
    );
    assert_eq!(leaks(&siblings), ["src/shop/web/__init__.py:1"]);
}

#[test]
fn forbidden_independence_and_protected_contracts_are_carried_over() {
    let forbidden = "type = 'forbidden'\nsource_modules = 'shop.cli'\nforbidden_modules = ['redis']\n";
    assert_eq!(leaks(&contract(forbidden)), ["src/shop/cli.py:1"]);
    assert_eq!(leaks(&contract(&format!("{forbidden}allow_indirect_imports = true"))), [""; 0]);
    assert_eq!(leaks(&contract(&format!("{forbidden}ignore_imports = ['shop.** -> redis']"))), [""; 0]);
    let independence = contract("type = 'independence'\nmodules = ['shop.web', 'shop.data']");
    assert_eq!(leaks(&independence), ["src/shop/data/store.py:1", "src/shop/web/__init__.py:1"]);
    let protected = contract("type = 'protected'\nprotected_modules = ['shop.cli']\nallowed_importers = ['shop.web']");
    assert_eq!(leaks(&protected), ["src/shop/data/legacy.py:1"]);
}

#[test]
fn layers_hold_in_each_container_separately() {
    for containers in ["site.*", "site.**", "\n  site.a\n  site.b"] {
        let contract = format!(
            "[importlinter]\nroot_package = web\n[importlinter:contract:1]\ntype = layers\ncontainers = {}\nlayers =\n  views\n  models\n",
            containers.replace("site", "web")
        );
        let repo = Repo::new(&[
            ("server/.importlinter", &contract),
            ("server/web/__init__.py", ""),
            ("server/web/a/__init__.py", ""),
            ("server/web/a/views.py", ""),
            ("server/web/a/models.py", "import web.b.views\n"),
            ("server/web/b/__init__.py", ""),
            ("server/web/b/views/__init__.py", ""),
            ("server/web/b/models.py", "from . import views\n"),
        ]);
        assert_eq!(leaks(&repo), ["server/web/b/models.py:1"], "{containers}");
    }
}

#[test]
fn what_cannot_be_carried_over_is_listed() {
    let repo = contract(
        "type = 'layers'\nexhaustive = true\nlayers = ['shop.web', 'shop.gone', 'shop.data']\n[[tool.importlinter.contracts]]\ntype = 'custom'",
    );
    let left = not_carried_over(&repo);
    assert!(
        matches!(&left[..], [a, b, c] if a.contains("`exhaustive`") && b.contains("`shop.gone`") && c.contains("`custom`")),
        "{left:?}"
    );
    assert!(repo.run(&[]).stdout.contains("Some declarations in `pyproject.toml` are not checked"));
}

fn site(declaration: (&str, &str)) -> Repo {
    Repo::new(&[
        declaration,
        ("src/main.ts", "import './ui/page';\n"),
        ("src/ui/page.ts", "import '../data/store';\n"),
        ("src/ui/theme.ts", ""),
        ("src/data/store.ts", "import '../ui/theme';\nimport '../ui/page';\n"),
    ])
}

#[test]
fn zones_come_from_each_of_eslints_formats() {
    let zone = r#"{"target": "./src/data", "from": ["./src/ui"], "except": ["./theme.ts"]}"#;
    let rules = format!(r#""rules": {{"import/no-restricted-paths": ["error", {{"zones": [{zone}]}}]}}"#);
    for (file, text) in [
        (".eslintrc.json", format!("// ours\n{{{rules},}}")),
        ("package.json", format!(r#"{{"eslintConfig": {{{rules}}}}}"#)),
        (".eslintrc.yml", format!("rules:\n  import/no-restricted-paths:\n    - 2\n    - zones:\n      - {zone}\n")),
        ("eslint-boundary.cjs", format!("module.exports = {{ {rules} }};")),
        (
            "eslint.config.ts",
            format!(
                "const zones = [{zone}];\nexport default [{{ files: ['**/*.ts'], rules: {{ 'import-x/no-restricted-paths': ['error', {{ zones }}] }} }}];"
            ),
        ),
    ] {
        assert_eq!(leaks(&site((file, &text))), ["src/data/store.ts:2"], "{file}");
    }
}

#[test]
fn computed_zones_are_listed_and_switched_off_ones_ignored() {
    let config = |setting| format!("module.exports = {{ rules: {{ 'import/no-restricted-paths': {setting} }} }};");
    let repo =
        site((".eslintrc.js", &config("['error', { zones: [{ target: 'src/data', from: up('ui') }, ...more()] }]")));
    assert_eq!(not_carried_over(&repo).iter().filter(|left| left.contains("computed")).count(), 2);
    repo.write(".eslintrc.js", config("['off', { zones: [{ target: 'src/data', from: 'src/ui' }] }]"));
    assert_eq!(leaks(&repo), ["advisory boundary-leak -:0"]);
}

fn ruleset(direction: &str, list: &str) -> String {
    format!(
        "# Site\n\n## Layers (one-way: {direction})\n\n{list}\n- The one allowed exception (composition root): `src/main.ts`\n\n\
         ## Source-truth layer\n\n- `data` holds measured/ground-truth data only.\n"
    )
}

#[test]
fn the_ruleset_gives_layers_the_source_of_truth_and_the_root() {
    for (file, text) in [
        ("AGENTS.md", ruleset("ui → data", "")),
        ("CLAUDE.md", ruleset("top to bottom", "1. **ui** (`src/ui/`): may import `src/data`\n2. **data**: the store")),
        ("AGENTS.md", ruleset("downward only", "`src/ui` -> `src/data`")),
    ] {
        let repo = site((file, &text));
        assert_eq!(leaks(&repo), ["src/data/store.ts:1", "src/data/store.ts:2"], "{text}");
        let config = repo.run(&["init", "--dry-run"]).stdout;
        assert!(config.contains("paths = [\"src/data\"]\nsource-truth = true"), "{config}");
        assert!(config.contains("\ncomposition-root = [\"src/main.ts\"]"), "{config}");
    }
}

#[test]
fn a_ruleset_of_unclear_direction_declares_nothing() {
    for text in [ruleset("data → ui", ""), ruleset("strict", "- data\n- ui")] {
        let repo = site(("AGENTS.md", &text));
        assert_eq!(leaks(&repo), ["advisory boundary-leak -:0"]);
        assert!(not_carried_over(&repo)[0].starts_with("the layers, because"));
    }
}

#[test]
fn with_nothing_declared_layers_are_only_proposed() {
    let repo = site(("src/ui/menu.ts", "import '../data/store';\nimport '../data/store';\n"));
    assert_eq!(leaks(&repo), ["advisory boundary-leak -:0"]);
    let config = repo.run(&["init", "--dry-run"]).stdout;
    assert!(config.contains("fits 3 of the 5 direct imports"), "{config}");
    repo.write("auditscan.toml", config[config.find("# [[layer]]").unwrap()..].replace("# ", ""));
    assert_eq!(
        repo.findings(&[]),
        ["violation boundary-leak src/data/store.ts:1", "violation boundary-leak src/data/store.ts:2"]
    );
}

#[test]
fn a_config_is_never_overwritten_and_replaces_the_other_declarations() {
    let repo = shop((".importlinter", INI));
    repo.write("auditscan.toml", "# mine\n");
    repo.run(&["init"]).assert_refused(&["exists and is left as it is"]);
    assert_eq!(repo.run(&["init", "--dry-run"]).code, 0);
    assert_eq!(repo.read("auditscan.toml"), "# mine\n");
    assert_eq!(repo.findings(&[]), ["advisory boundary-leak -:0"]);
}

#[test]
fn a_declaration_among_test_files_is_not_the_projects() {
    let repo = shop(("src/tests/.importlinter", INI));
    assert_eq!(repo.json(&["init", "--dry-run"])["not_carried_over"], serde_json::json!([]));
}

#[cfg(unix)]
#[test]
fn on_a_terminal_only_the_answers_are_declared() {
    use std::io::Write;
    use std::os::fd::FromRawFd;
    use std::ptr::null_mut;

    let leak_count = |answers: &str| {
        let repo = site(("README.md", ""));
        let (mut near, mut far) = (0, 0);
        // SAFETY: `openpty` accepts null for what is not wanted, and on success both descriptors are ours alone.
        let [mut keyboard, terminal] = unsafe {
            assert_eq!(libc::openpty(&mut near, &mut far, null_mut(), null_mut(), null_mut()), 0);
            [near, far].map(|descriptor| std::fs::File::from_raw_fd(descriptor))
        };
        keyboard.write_all(answers.as_bytes()).unwrap();
        let run = repo.command(&["init"]).stdin(terminal.try_clone().unwrap()).stderr(terminal).output().unwrap();
        assert!(run.status.success());
        let violations = repo.findings(&[]).iter().filter(|finding| finding.starts_with("violation")).count();
        (violations, repo.read("auditscan.toml"))
    };
    let (violations, config) = leak_count("src/ui, nowhere\nsrc/ui -> src/data\ndata\nsrc/main.ts\n");
    assert_eq!(violations, 2);
    assert!(config.contains("\nsource-truth = true") && config.contains("\ncomposition-root = "), "{config}");
    assert_eq!(leak_count("\n").0, 0);
}
