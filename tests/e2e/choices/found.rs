//! The decisions that are read from a diff, and the plans that silence them.

use super::*;

type Files<'a> = &'a [(&'a str, &'a str)];

fn change(before: Files, after: Files, plan: &str) -> Value {
    let repo = Repo::new(before);
    repo.commit("Start");
    repo.write_all(after);
    repo.write(PROPOSAL, plan);
    repo.commit("Build");
    audit(&repo, &["add-upload"])
}

/// The change gives these headlines while its plan is silent, and none once the plan says this.
#[track_caller]
fn assert_found(before: Files, after: Files, expected: &[&str], plan: &str) {
    assert_eq!(column(&change(before, after, "Make it better.\n"), "choice"), expected);
    assert_eq!(column(&change(before, after, plan), "choice"), [""; 0]);
}

#[track_caller]
fn assert_nothing(before: Files, after: Files) {
    assert_eq!(column(&change(before, after, "Make it better.\n"), "choice"), [""; 0]);
}

#[test]
fn a_new_dependency_but_no_new_version() {
    assert_found(
        &[
            ("package.json", r#"{"dependencies": {"zod": "3"}}"#),
            ("go.mod", "module m\nrequire example.com/sys v1.0.0 // indirect\n"),
        ],
        &[
            ("package.json", r#"{"dependencies": {"zod": "4", "ky": "^1.2"}}"#),
            ("go.mod", "module m\nrequire example.com/chi/v5 v5.1.0\nrequire example.com/sys v1.0.0\n"),
        ],
        &["Depend on `example.com/chi/v5` `v5.1.0`", "Depend on `ky` `^1.2`"],
        "Route with chi and fetch with `ky`.",
    );
}

#[test]
fn limits_timeouts_and_retries_in_each_language() {
    assert_found(
        &[],
        &[
            ("a.go", "package a\nimport \"time\"\nconst idleTimeout = 5 * time.Minute\n"),
            ("b.py", "def pull():\n    for attempt in range(4):\n        fetch()\n"),
            ("c.ts", "export function isLarge(order) { return order.total > 2500; }\n"),
            ("src/lib.rs", "fn client() -> Client { builder().timeout(Duration::from_secs(20)).build() }\n"),
        ],
        &[
            "Set `idleTimeout` to `5 * time.Minute`",
            "Set `attempts` to `4`",
            "Set the cut-off `order.total > 2500`",
            "Set `timeout` to `Duration::from_secs(20)`",
        ],
        "- Close idle links after 300 seconds.\n- Retry four times.\n- A total above 2,500 is large.\n- Wait 20s.\n",
    );
}

#[test]
fn a_plan_must_give_the_value_and_must_not_reject_the_package() {
    let after = [(SOURCE, "MAX_RETRIES = 5\n"), ("requirements.txt", "tenacity==9.0\n")];
    let result = change(&[], &after, "- [ ] 5. Retry three times, without tenacity.\n- Show 5 rows.\n");
    assert_eq!(column(&result, "choice"), ["Set `MAX_RETRIES` to `5`", "Depend on `tenacity` `==9.0`"]);
}

#[test]
fn a_changed_default_names_both_values() {
    assert_found(
        &[(SOURCE, "def page(size=20):\n    return size\n")],
        &[(SOURCE, "def page(size=50):\n    return size\n")],
        &["Default `size` to `50` (was `20`)"],
        "The page size becomes 50.",
    );
}

#[test]
fn moved_renamed_and_test_code_decides_nothing() {
    let pull = "def pull():\n    try:\n        return fetch(timeout=30)\n    except OSError:\n        return []\n";
    assert_nothing(
        &[("a.py", pull), ("b.py", "def wait():\n    sleep(15)\n")],
        &[
            ("a.py", "from c import pull\n"),
            ("b.py", "PAUSE = 15\ndef wait():\n    sleep(PAUSE)\n"),
            ("c.py", pull),
            ("tests/test_a.py", "TIMEOUT = 99\n"),
            ("view.ts", "const ICON_WIDTH = 24;\nconst NOT_FOUND_STATUS = 404;\n"),
        ],
    );
}

#[test]
fn numbers_that_only_lay_out_or_count_decide_nothing() {
    let label = "export function label(name, items) {\n  for (let i = 0; i < 12; i++) { draw(i); }\n\
                 return name.length > 30 ? name.slice(0, Math.min(27, name.length)) + '...' : name;\n}\n";
    assert_nothing(
        &[],
        &[
            ("label.ts", label),
            (
                "src/lib.rs",
                "fn format_age(s: u64) -> String { if s < 60 { String::with_capacity(64) } else { long(s) } }\n",
            ),
            ("page.js", "setTimeout(() => document.body.focus(), 250);\n"),
            ("grid.tsx", "const COLUMNS = 8;\nexport const Grid = () => <ul />;\n"),
            ("migrations/2.down.sql", "ALTER TABLE users ADD COLUMN old text;\n"),
            ("states.go", "package a\nconst (\n\tempty = 1\n\tfull = 2\n\tidle = 3\n)\n"),
            ("extras.py", "try:\n    import yaml\n    HAS_YAML = True\nexcept ImportError:\n    HAS_YAML = False\n"),
            ("schema.ts", "const count = number(minValue(1));\n"),
            ("scripts/release.py", "TIMEOUT = 40\n"),
            ("routes.gen.ts", "export const MAX_DEPTH = 8;\n"),
        ],
    );
}

#[test]
fn defaults_and_weights_in_their_usual_forms() {
    let rust =
        "fn default_port() -> u16 { 8080 }\nfn wait(r: &Reply) { pause(r.retry_after.map(secs).unwrap_or(60)) }\n";
    let python = "def rank(hit, limit: int = Query(25)):\n    return hit.age * 0.3\n";
    let result = change(&[], &[("src/lib.rs", rust), ("rank.py", python)], "");
    assert_eq!(
        column(&result, "choice"),
        [
            "Set the factor in `hit.age * 0.3`",
            "Default `limit` to `25`, `default_port` to `8080` and `retry_after` to `60`"
        ]
    );
}

#[test]
fn a_range_is_silenced_by_the_plan_of_a_change_that_it_touches() {
    let upload = Upload::new();
    upload.repo.write(&format!("{FOLDER}/design.md"), "Retry 6 times.\n");
    upload.repo.commit("Design");
    upload
        .repo
        .write_all(&[("retry.py", "RETRIES = 6\nMAX_SIZE = 9\n"), (&format!("{FOLDER}/tasks.md"), "- [x] Build\n")]);
    upload.repo.commit("Retry");
    assert_eq!(column(&audit(&upload.repo, &["HEAD^..HEAD"]), "choice"), ["Set `MAX_SIZE` to `9`"]);
}

#[test]
fn probes_and_results_that_are_no_errors_are_not_swallowed() {
    let go = "package a\nfunc name(s string) string {\n\thead, _, _ := strings.Cut(s, \":\")\n\
              \tif _, err := os.Stat(head); err != nil {\n\t\treturn \"\"\n\t}\n\treturn head\n}\n";
    let python = "def is_up():\n    try:\n        return ping()\n    except OSError:\n        return False\n";
    assert_nothing(&[], &[("a.go", go), ("b.py", python)]);
}

#[test]
fn a_go_function_that_returns_another_error_swallows_nothing() {
    let go = "package a\nfunc set(s string) (int, error) {\n\tn, err := parse(s)\n\
              \tif err != nil {\n\t\treturn 0, usage(s)\n\t}\n\treturn n, nil\n}\n";
    assert_nothing(&[], &[("a.go", go)]);
    let result = change(&[], &[("a.go", &go.replace("usage(s)", "nil"))], "");
    assert_eq!(column(&result, "choice"), ["Swallow errors of `parse` in `set` (fallback `0, nil`)"]);
}

#[test]
fn one_decision_made_in_several_files_is_one_entry() {
    let handler = |name: &str| {
        format!("def {name}():\n    try:\n        store.save_draft()\n    except OSError:\n        pass\n")
    };
    let result = change(&[], &[("cli/a.py", &handler("quit")), ("web/b.py", &handler("leave"))], "");
    assert_eq!(result["kept"], 1);
    assert_eq!(result["entries"][0]["provenance"]["files"], json!(["cli/a.py", "web/b.py"]));
}

#[test]
fn an_application_has_no_public_interface() {
    let before = [
        ("Cargo.toml", "[package]\nname = 'tool'\n"),
        ("src/main.rs", "fn main() {}\n"),
        ("core/Cargo.toml", "[package]\nname = 'tool-core'\n"),
        ("core/src/lib.rs", "pub fn inner() {}\n"),
        ("web/package.json", r#"{"private": true}"#),
        ("web/api.ts", "export function load() {}\n"),
        ("sdk/package.json", "{}"),
        ("sdk/index.ts", "export { list } from './api';\n"),
        ("sdk/api.ts", "export function list() {}\nexport function helper() {}\n"),
    ];
    let result = change(&before, &["core/src/lib.rs", "web/api.ts", "sdk/api.ts"].map(|path| (path, "\n")), "");
    assert_eq!(column(&result, "choice"), ["Remove public `list`"]);
}

#[test]
fn an_optional_parameter_breaks_no_call() {
    let before = [(SOURCE, "def send(to, **rest):\n    pass\n")];
    let result = change(&before, &[(SOURCE, "def send(to, copy=None, **rest):\n    pass\n")], "");
    assert!(column(&result, "scenario")[0].contains("to `send(to, copy=None, **rest)` (existing calls still work)"));
}

#[test]
fn an_interface_that_nobody_outside_can_use_is_not_public() {
    let go = |parameters: &str| format!("package db\nfunc Open({parameters}) {{}}\n");
    assert_nothing(
        &[("internal/db/db.go", &go("")), ("a.ts", "export const adapter = { path(id) { return id; } };\n")],
        &[("internal/db/db.go", &go("name string")), ("a.ts", "export const adapter = {};\n")],
    );
}

#[test]
fn swallowed_errors_in_each_language() {
    assert_found(
        &[],
        &[
            ("a.go", "package a\nfunc sync() {\n\tif err := store.Save(); err != nil {\n\t\tlog.Print(err)\n\t}\n}\n"),
            ("b.py", "def prices():\n    try:\n        return fetch()\n    except OSError:\n        return []\n"),
            ("c.ts", "async function notify() { try { await mail.deliver(); } catch {} }\n"),
            ("src/lib.rs", "fn notes() -> String { fs::read_to_string(PATH).unwrap_or_default() }\n"),
        ],
        &[
            "Swallow errors of `store.Save` in `sync` (only logged)",
            "Swallow errors of `fetch` in `prices` (fallback `[]`)",
            "Swallow errors of `mail.deliver` in `notify` (ignored)",
            "Swallow errors of `fs.read_to_string` in `notes` (fallback `Default::default()`)",
        ],
        "When saving, fetching, delivering or reading fails, carry on with a default.",
    );
}

#[test]
fn an_error_that_is_passed_on_is_no_decision() {
    assert_nothing(
        &[],
        &[
            (
                "a.go",
                "package a\nfunc sync() error {\n\t_ = f.Close()\n\tif err := save(); err != nil {\n\t\treturn err\n\t}\n\treturn nil\n}\n",
            ),
            (
                "b.py",
                "def prices():\n    try:\n        return fetch()\n    except OSError as e:\n        raise Down() from e\n",
            ),
            ("c.ts", "async function notify() { try { await deliver(); } catch (e) { setError(e); } }\n"),
            ("src/lib.rs", "fn notes() -> R { match read() { Ok(it) => Ok(it), Err(e) => Err(e.into()) } }\n"),
        ],
    );
}

#[test]
fn flags_variables_routes_and_columns() {
    let app = "parser.add_argument('--dry-run')\nbucket = os.environ['REPORT_BUCKET']\n\
               @app.delete('/reports/{id}')\ndef drop(id):\n    remove(id)\n";
    assert_found(
        &[],
        &[(SOURCE, app), ("migrations/2.sql", "ALTER TABLE users ADD COLUMN last_ip text;\n")],
        &[
            "Store `users.last_ip`",
            "Serve `DELETE /reports/{id}`",
            "Use env var `REPORT_BUCKET`",
            "Add flag `--dry-run`",
        ],
        "Add `--dry-run`, `REPORT_BUCKET`, `DELETE /reports/:id` and each user's last IP.",
    );
}

#[test]
fn a_public_signature_that_changes_or_goes() {
    assert_found(
        &[("src/lib.rs", "pub fn send(to: &str) {}\npub fn ping() {}\nfn inner() {}\n")],
        &[("src/lib.rs", "pub fn send(to: &str, urgent: bool) {}\nfn inner(now: bool) {}\n")],
        &["Remove public `ping`", "Change the signature of `send` (`urgent`)"],
        "- Remove `ping`.\n- `send` takes `urgent`.\n",
    );
}

#[test]
fn what_a_rule_proves_is_unsound() {
    let test = "import pytest\nfrom src.upload import send\n\ndef test_send():\n    assert send(1) == 1\n";
    let config = ("auditscan.toml", "priors = [\"config\"]\n");
    let result = change(
        &[("tests/test_upload.py", test), (SOURCE, "def send(n):\n    return n\n"), ("config/a.py", ""), config],
        &[
            ("tests/test_upload.py", &test.replace("def test", "@pytest.mark.skip(reason='fails now')\ndef test")),
            (SOURCE, "def send(n):\n    return -n\n"),
            ("src/risk.py", "def is_risky(score):\n    return score > 0.85\n"),
        ],
        "Make it better.\n",
    );
    assert_eq!(
        column(&result, "choice"),
        ["Weaken `test_send` in `tests/test_upload.py`", "Set the cut-off `score > 0.85`"]
    );
    assert_eq!(column(&result, "verdict"), ["unsound"; 2]);
    assert!(column(&result, "verdict_rationale")[1].contains("`hardcoded-prior`"));
}

#[test]
fn many_decisions_become_few_entries_that_name_them_all() {
    let files: Vec<_> =
        (10..34).map(|it| (format!("src/part{}/m{it}.py", it % 2), format!("LIMIT_{it} = {it}\n"))).collect();
    let result = change(&[], &files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>(), "");
    assert_eq!(column(&result, "choice").len(), 2);
    let scenarios = column(&result, "scenario").concat();
    assert!((10..34).all(|it| scenarios.contains(&format!("`LIMIT_{it}` to `{it}`"))), "{scenarios}");
}

#[test]
fn the_config_extends_the_word_lists() {
    let after = [(SOURCE, "def plan():\n    return build(fanout=12)\n")];
    assert_nothing(&[], &after);
    let config = [("auditscan.toml", "[vocabulary]\nchoices-tuning = [\"fanout\"]\n")];
    assert_eq!(column(&change(&config, &after, ""), "choice"), ["Set `fanout` to `12`"]);
}

#[test]
fn a_file_that_cannot_be_parsed_is_named() {
    let upload = Upload::new();
    upload.repo.write("package.json", "{");
    upload.repo.commit("Break");
    assert_warns(&upload.repo.run(&["choices", "add-upload"]), "could not be fully parsed: `package.json`");
    assert_eq!(column(&upload.ledger(), "choice"), ["Set `timeout` to `45`"]);
}
