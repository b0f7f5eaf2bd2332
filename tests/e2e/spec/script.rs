//! The audit config, and the subcommands that stand in for `audit.sh`.

use serde_json::json;

use super::*;

fn printed(repo: &Repo, command: &str) -> String {
    let run = repo.run(&format!("spec {command}").split(' ').collect::<Vec<_>>());
    assert_eq!(run.code, 0, "{run:?}");
    run.stdout
}

fn json(repo: &Repo, command: &str) -> Value {
    serde_json::from_str(&printed(repo, command)).unwrap()
}

#[test]
fn edits_keep_unknown_keys() {
    let repo = shop();
    assert!(printed(&repo, "init openspec").starts_with("wrote "));
    repo.write(
        CONFIG,
        format!("\u{feff}{}", repo.read(CONFIG).replacen('{', "{\"owner\": \"sales\",", 1).replace('\n', "\r\n")),
    );
    for edit in [
        "add-module openspec core --paths b/,a/",
        "add-module openspec gone",
        "remove-module openspec gone",
        "add-path openspec core c/",
        "add-spec openspec core login",
        "add-exclude openspec old/",
        "add-test-suite openspec . make",
    ] {
        assert_eq!(printed(&repo, edit), "");
    }
    assert_eq!(
        json(&repo, "get openspec .modules"),
        json!([{"name": "core", "paths": ["a/", "b/", "c/"], "specs": ["login"]}])
    );
    assert_eq!(json(&repo, "get openspec .test_suites[0].command"), "make");
    assert!(printed(&repo, "validate openspec").starts_with("ok "));
    printed(&repo, "--reconfigure");
    let config = read_json(&repo, CONFIG);
    assert_eq!([&config["owner"], &config["modules"][0]["name"]], ["sales", "access"]);
}

#[test]
fn the_looking_subcommands_keep_the_shapes_of_the_script() {
    let repo = shop();
    repo.write("go.mod", "module shop\n");
    assert!(printed(&repo, "init-tree openspec").ends_with("(modules=4, extensions=4, test_suites=1)\n"));
    assert_eq!(json(&repo, "detect-test-suites openspec"), json!([{"dir": ".", "command": "cd . && go test ./..."}]));
    let inventory = json(&repo, "inventory openspec");
    assert_eq!(inventory["code_files"][3], json!({"path": "sound/lib.rs", "language": "rust", "exports": ["beep"]}));
    assert_eq!(inventory["counts"], json!({"code_files": 4, "spec_files": 2, "exports": 4, "pending_spec_files": 0}));
    assert_eq!(json(&repo, "symbols openspec")["money"], json!({"symbols": ["Total"]}));
    assert_eq!(
        json(&repo, "count-branches paint/brush.ts"),
        json!([{"function": "stroke", "line": 2, "kind": "ternary"}])
    );
    assert_eq!(json(&repo, "verify-finding openspec Brush.stroke")[0]["file"], "paint/brush.ts");
    repo.write("openspec/specs/paint-mixing/spec.md", spec(INVOICE));
    assert_eq!(json(&repo, "spec-modules openspec specs/paint-mixing/spec.md"), json!(["paint"]));
}

#[test]
fn drift_is_found_and_assigned_to_the_nearest_module() {
    let repo = Repo::new(&[(LOGIN_SPEC, &spec(LOCKOUT)), ("src/web/a.py", "")]);
    printed(&repo, "init-tree openspec");
    printed(&repo, "remove-module openspec src");
    printed(&repo, "add-module openspec web --paths src/web/");
    repo.write_all(&[("src/jobs/b.py", ""), ("tools/c.py", "")]);
    assert_eq!(json(&repo, "detect-drift openspec"), json!(["src/jobs/b.py", "tools/c.py"]));
    assert_eq!(json(&repo, "assign-drift openspec"), json!({"unresolved": ["tools/c.py"]}));
    assert_eq!(json(&repo, "get openspec .modules[0].paths"), json!(["src/jobs/", "src/web/"]));
}

#[test]
fn a_faulty_config_is_named_and_left_as_it_is() {
    let repo = shop();
    assert_eq!(repo.run(&["spec", "inventory", "openspec"]).code, 1);
    repo.write(CONFIG, "{\"version\": 1}");
    assert_eq!(repo.run(&["spec", "validate", "openspec"]).code, 1);
    repo.run(&["spec"]).assert_refused(&[CONFIG, "modules"]);
    assert_eq!(repo.read(CONFIG), "{\"version\": 1}");
}
