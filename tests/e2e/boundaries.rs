//! `[[forbid]]`, `[[independent]]` and `[[exception]]`.

use crate::support::{Repo, items};

/// Where `boundary-leak` reports, with this config.
fn leaks(repo: &Repo, config: &str) -> Vec<String> {
    repo.write("auditscan.toml", config);
    let findings = repo.findings(&["--rule", "boundary-leak"]);
    findings.iter().map(|finding| finding.replace("violation boundary-leak ", "")).collect()
}

fn shop() -> Repo {
    Repo::new(&[
        ("domain/order.py", "from util.text import slug\nimport requests_cache\n"),
        ("domain/price.py", "import db.pool\nfrom google.cloud import storage\n"),
        ("domain/test_price.py", "import db.pool\n"),
        ("util/text.py", "import requests.adapters\nimport db.pool\n\n\ndef slug(): ...\n"),
        ("db/pool.py", "import db.url\n"),
        ("db/url.py", ""),
    ])
}

const NOTHING: [&str; 0] = [];

#[test]
fn a_forbidden_import_is_direct_unless_the_table_says_otherwise() {
    let (repo, table) = (shop(), "[[forbid]]\nfrom = 'domain'\nto = 'db'\nreason = 'Keep it pure'\n");
    assert_eq!(leaks(&repo, table), ["domain/price.py:1"]);
    assert!(repo.run(&[]).stdout.contains("imports `db/pool.py`, which is forbidden. Reason: `Keep it pure`."));
    assert_eq!(leaks(&repo, &format!("{table}indirect = true")), ["domain/order.py:1", "domain/price.py:1"]);
}

#[test]
fn a_package_covers_its_modules_and_not_its_namesakes() {
    let (repo, table) = (shop(), "[[forbid]]\nfrom = 'domain'\npackages = ['requests', 'google.cloud.storage']\n");
    assert_eq!(leaks(&repo, table), ["domain/price.py:2"]);
    assert_eq!(leaks(&repo, &format!("{table}indirect = true")), ["domain/order.py:1", "domain/price.py:2"]);
}

#[test]
fn packages_are_forbidden_in_every_language() {
    let repo = Repo::new(&[
        ("core/a.ts", "import fs from 'node:fs/promises';\nimport d from 'lodash.debounce';\nrequire('lodash/fp');\n"),
        ("core/b.go", "package core\n\nimport \"net/url\"\nimport \"net/http\"\n"),
        ("core/c.rs", "use serde::Serialize;\nfn f() { serde_json::json!(1); }\n"),
    ]);
    let table = "[[forbid]]\nfrom = 'core'\npackages = ['fs', 'lodash', 'net/http', 'serde-json']";
    assert_eq!(leaks(&repo, table), ["core/a.ts:1", "core/a.ts:3", "core/b.go:4", "core/c.rs:2"]);
}

#[test]
fn paths_can_be_taken_out_again_and_the_forbidden_files_may_import_one_another() {
    let repo = shop();
    assert_eq!(leaks(&repo, "[[forbid]]\nfrom = ['.', '!util']\nto = 'db'"), ["domain/price.py:1"]);
    assert_eq!(leaks(&repo, "[[forbid]]\nfrom = '.'\nto = ['db', '!db/pool.py']"), ["db/pool.py:1"]);
    assert_eq!(leaks(&repo, "[[forbid]]\nfrom = ['db', 'util']\nto = ['db', 'util']"), ["util/text.py:2"]);
}

#[test]
fn siblings_are_what_a_glob_matches_without_their_barrel() {
    let repo = Repo::new(&[
        ("features/index.ts", "export * from './cart/view';\nexport * from './auth/user';\n"),
        ("features/cart/view.ts", "import './state';\nimport '../auth/user';\nimport '../../shared';\n"),
        ("features/cart/state.ts", ""),
        ("features/auth/user.ts", ""),
        ("shared.ts", "import './features/auth/user';\n"),
    ]);
    let table = "[[independent]]\npaths = 'features/*'\n";
    assert_eq!(leaks(&repo, table), ["features/cart/view.ts:2"]);
    assert_eq!(
        leaks(&repo, &format!("{table}indirect = true")),
        ["features/cart/view.ts:2", "features/cart/view.ts:3"]
    );
}

#[test]
fn a_table_holds_within_each_folder_separately() {
    let repo = Repo::new(&[
        ("apps/a/models.py", "import apps.b.views\nimport apps.a.views\n"),
        ("apps/a/views.py", ""),
        ("apps/b/views.py", ""),
    ]);
    assert_eq!(
        leaks(&repo, "[[forbid]]\nwithin = 'apps/*'\nfrom = 'models.py'\nto = 'views.py'"),
        ["apps/a/models.py:2"]
    );
}

#[test]
fn an_exception_cuts_chains_and_keeps_to_its_boundary() {
    let repo = shop();
    let tables = "[[layer]]\nname = 'db'\npaths = 'db'\n[[layer]]\nname = 'domain'\npaths = 'domain'\n\
        [[forbid]]\nname = 'pure'\nfrom = 'domain/order.py'\nto = 'db'\nindirect = true\n\
        [[exception]]\nfrom = 'util'\nto = 'db/pool.py'\nreason = 'Until the pool moves'\n";
    assert_eq!(leaks(&repo, tables), ["domain/price.py:1"]);
    for boundary in ["layers", "pure"] {
        let scoped = format!("{tables}boundary = '{boundary}'");
        assert_eq!(leaks(&repo, &scoped), ["domain/order.py:1", "domain/price.py:1"]);
    }
}

#[test]
fn type_only_imports_can_be_allowed() {
    let repo = Repo::new(&[
        ("low/a.py", "import typing\nif typing.TYPE_CHECKING:\n    import high.x\nelse:\n    import high.x\n"),
        ("low/b.ts", "import type { Y } from '../high/y';\nimport type from '../high/y';\n"),
        ("high/x.py", ""),
        ("high/y.ts", ""),
    ]);
    let table = "[[forbid]]\nfrom = 'low'\nto = 'high'";
    assert_eq!(leaks(&repo, table).len(), 4);
    assert_eq!(leaks(&repo, &format!("allow-type-imports = true\n{table}")), ["low/a.py:5", "low/b.ts:2"]);
}

#[test]
fn idle_paths_and_exceptions_are_named() {
    let repo = shop();
    let tables = "[[forbid]]\nfrom = 'domain'\nto = 'dbb'\n[[exception]]\nfrom = 'db'\nto = 'util'\nreason = 'Old'";
    assert_eq!(leaks(&repo, tables), NOTHING);
    let report = repo.json(&["scan"]);
    let has =
        |phrase: &str| items(&report["coverage"]["notices"]).iter().any(|notice| notice.to_string().contains(phrase));
    assert!(has("`dbb` under `[[forbid]]` matches no file") && has("exception for `db` matches no import"), "{report}");
}

#[test]
fn a_table_that_can_have_no_effect_is_refused() {
    let repo = shop();
    for (table, complaint) in [
        ("[[forbid]]\nfrom = 'domain'", "forbids nothing"),
        ("[[independent]]\npaths = 'domain'", "has no siblings"),
        ("[[exception]]\nfrom = 'domain'\nto = 'db'\nreason = ' '", "gives no reason"),
        ("[[exception]]\nfrom = 'domain'\nto = 'db'\nreason = 'x'\nboundary = 'layer'", "no boundary is named `layer`"),
    ] {
        repo.write("auditscan.toml", format!("\n{table}\n"));
        repo.run(&[]).assert_refused(&["line 2", complaint]);
    }
}
