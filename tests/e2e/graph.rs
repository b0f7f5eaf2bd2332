//! `auditscan graph`, and through it the resolver of each language.

use serde_json::json;

use crate::support::{Repo, items};

/// Each line of `importer` that imports something of the project says what in a closing comment: after `=>` come the
/// files that it leads to, or `?` when it looks local and leads nowhere. Every other file is empty unless given.
#[track_caller]
fn assert_resolves(importer: &str, source: &str, empty: &str, others: &[(&str, &str)]) {
    let repo = Repo::new(others);
    empty.split_whitespace().for_each(|path| repo.write(path, ""));
    repo.write(importer, source);
    let marks = (1..).zip(source.lines()).filter_map(|(line, text)| Some((line, text.rsplit_once(" => ")?.1)));
    let mut wanted: Vec<_> =
        marks.flat_map(|(line, to)| to.split(' ').map(move |to| format!("{line:02} {to}"))).collect();
    let graph = repo.json(&["graph", importer]);
    let links = items(&graph["edges"]).iter().chain(items(&graph["unresolved"]));
    let mut found: Vec<_> = links
        .map(|link| format!("{:02} {}", link["line"].as_u64().unwrap(), link["to"].as_str().unwrap_or("?")))
        .collect();
    wanted.sort();
    found.sort();
    assert_eq!(found, wanted);
}

#[test]
fn python_packages() {
    assert_resolves(
        "src/shop/orders/views.py",
        "\
import json, requests
import shop.cart  # => src/shop/cart.py
from shop import cart, VERSION  # => src/shop/cart.py src/shop/__init__.py
from . import forms  # => src/shop/orders/forms.py
from ..cart import *  # => src/shop/cart.py
from shop.plugins.tax import rate  # => src/shop/plugins/tax.py
from .missing import thing  # => ?
import shop.missing  # => ?
from ...... import far  # => ?
",
        "pyproject.toml src/shop/__init__.py src/shop/cart.py src/shop/cart.pyi src/shop/plugins/tax.py \
         src/shop/orders/__init__.py src/shop/orders/forms.py src/shop/orders/json.py src/shop/orders/requests.py",
        &[],
    );
}

#[test]
fn python_imports_by_call() {
    assert_resolves(
        "shop/loader.py",
        "\
from importlib import import_module as load
load('shop.cart')  # => shop/cart.py
load('.cart', 'shop')  # => shop/cart.py
load('.cart', package=__package__)  # => shop/cart.py
load('..cart', __name__)  # => shop/cart.py
load('.cart', app.name)
load(f'shop.{name}')
__import__('shop.cart')  # => shop/cart.py
",
        "shop/__init__.py shop/cart.py",
        &[],
    );
}

#[test]
fn python_scripts_see_their_neighbours() {
    assert_resolves(
        "tools/run.py",
        "import helper  # => tools/helper.py\nimport other\n",
        "tools/helper.py web/other.py",
        &[],
    );
}

#[test]
fn relative_script_imports() {
    assert_resolves(
        "src/cart/deep/a.ts",
        "\
import fs from 'node:fs';
import React from 'react';
import { b } from './b.js'; // => src/cart/deep/b.ts
import type { C } from '../c'; // => src/cart/c.tsx
export * from '../../util'; // => src/util/index.js
import e = require('./e'); // => src/cart/deep/e.d.ts
const parent = require('..'); // => src/cart/index.ts
const here = require('.'); // => src/cart/deep/index.ts
const top = require('../../'); // => src/index.ts
type B = Array<import('./b').B>; // => src/cart/deep/b.ts
const lazy = () => import(`./b`); // => src/cart/deep/b.ts
const computed = import(`./${name}`);
import './style.css?inline';
import './missing'; // => ?
import '@/no/alias'; // => ?
import '../../../../outside'; // => ?
",
        "src/cart/deep/b.ts src/cart/deep/e.d.ts src/cart/deep/index.ts src/cart/deep/style.css src/cart/c.tsx \
         src/cart/index.ts src/cart.ts src/util/index.js src/index.ts outside.ts",
        &[],
    );
}

#[test]
fn a_tsconfig_whose_base_is_not_installed_still_gives_its_aliases() {
    for base in ["'@tsconfig/node20/tsconfig.json'", "'./.nuxt/tsconfig.json'", "['missing', './paths.json']"] {
        let config = format!(
            "{{'extends': {base}, 'compilerOptions': {{'baseUrl': 'src', 'paths': {{'lib/*': ['shared/*']}},}}}}"
        );
        assert_resolves(
            "src/a.ts",
            "import 'lib/b'; // => src/shared/b.ts\nimport 'shared/b'; // => src/shared/b.ts\nimport 'lib/c'; // => ?\nimport 'library';\n",
            "src/shared/b.ts",
            &[("tsconfig.json", &config.replace('\'', "\"")), ("paths.json", "{}")],
        );
    }
}

#[test]
fn aliases_come_from_references_and_from_a_jsconfig() {
    let paths = r#"{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}, "include": ["src"]}"#;
    let solution = r#"{"files": [], "references": [{"path": "./tsconfig.app.json"}]}"#;
    let source = "import '@/b'; // => web/src/b.js\n";
    let configs = [("web/tsconfig.json", solution), ("web/tsconfig.app.json", paths)];
    assert_resolves("web/src/a.ts", source, "web/src/b.js", &configs);
    assert_resolves("web/src/a.js", source, "web/src/b.js", &[("web/jsconfig.json", paths)]);
}

#[test]
fn an_alias_without_a_star_claims_only_its_own_name() {
    let config = r#"{"compilerOptions": {"paths": {"ui": ["./ui.ts"]}}}"#;
    assert_resolves("a.ts", "import 'ui'; // => ui.ts\nimport 'uikit';\n", "ui.ts", &[("tsconfig.json", config)]);
}

#[test]
fn a_broken_tsconfig_leaves_relative_imports_working() {
    assert_resolves(
        "a.ts",
        "import './b'; // => b.ts\nimport '@/b'; // => ?\n",
        "b.ts",
        &[("tsconfig.json", "{ nope")],
    );
}

#[test]
fn workspace_packages_lead_to_their_sources() {
    let exports = r#"{"name": "@shop/ui", "exports": {".": "./dist/index.js", "./*": {"import": "./dist/esm/*.mjs"}}}"#;
    assert_resolves(
        "apps/web/a.ts",
        "\
import '@shop/ui'; // => libs/ui/src/index.ts
import '@shop/ui/button'; // => libs/ui/src/button.tsx
import '@shop/ui/missing'; // => ?
import 'money'; // => libs/money/main.js
import 'sample';
import '#db'; // => apps/web/store/db.ts
",
        "libs/ui/src/index.ts libs/ui/src/button.tsx libs/money/main.js templates/sample/index.js apps/web/store/db.ts",
        &[
            ("pnpm-workspace.yaml", "packages:\n  - 'apps/*'\n  - libs/*\n"),
            ("apps/web/package.json", r##"{"name": "web", "imports": {"#db": "./store/db.js"}}"##),
            ("libs/ui/package.json", exports),
            ("libs/money/package.json", r#"{"name": "money", "main": "main.js"}"#),
            ("templates/sample/package.json", r#"{"name": "sample"}"#),
        ],
    );
}

#[test]
fn go_modules() {
    assert_resolves(
        "api/main.go",
        "\
package main
import (
	\"fmt\"
	\"example.com/api/v2/store\" // => api/store/a.go api/store/b.go
	. \"example.com/money\" // => libs/money/money.go
	_ \"example.com/auth/token\" // => auth/token/token.go
	\"example.com/api/v2/missing\" // => ?
	\"example.com/api/v2/plugin/x\"
	\"example.com/api/v22\"
)
",
        "api/store/a.go api/store/b.go api/store/a_test.go libs/money/money.go auth/token/token.go",
        &[
            ("go.work", "go 1.22\nuse (\n\t./api\n\t./auth // sign-in\n)\n"),
            ("auth/go.mod", "module \"example.com/auth\"\n"),
            (
                "api/go.mod",
                "module example.com/api/v2\nrequire example.com/api/v2/plugin v1.0.0\n\
                 replace example.com/money v1.0.0 => ../libs/money\n",
            ),
        ],
    );
}

#[test]
fn rust_modules_and_crates() {
    assert_resolves(
        "app/src/cart/total.rs",
        "\
use std::fmt;
use serde::Serialize;
use super::{Cart, lines::Line}; // => app/src/cart/mod.rs app/src/cart/lines.rs
use crate::sys::Clock; // => app/src/platform/unix.rs
use cash::rates::*; // => money/src/rates.rs
use crate::absent::Thing; // => ?
mod rounding;
fn sum() {
    rounding::up(); // => app/src/cart/total/rounding.rs
    println!(\"{}\", crate::cart::lines::count()); // => app/src/cart/lines.rs
}
",
        "app/src/cart/lines.rs app/src/cart/total/rounding.rs app/src/platform/unix.rs money/src/rates.rs",
        &[
            ("Cargo.toml", "[workspace.dependencies]\ncash = { package = 'shop-money', path = 'money' }\n"),
            ("app/Cargo.toml", "[package]\nname = 'app'\n[dependencies]\ncash.workspace = true\nserde = '1'\n"),
            ("app/src/main.rs", "mod absent;\nmod cart;\n#[path = \"platform/unix.rs\"]\nmod sys;\n"),
            ("app/src/cart/mod.rs", "pub mod lines;\nmod total;\n"),
            ("money/Cargo.toml", "[package]\nname = 'shop-money'\n"),
            ("money/src/lib.rs", "pub mod rates;\n"),
        ],
    );
}

#[test]
fn rust_modules_declared_inside_a_macro() {
    assert_resolves(
        "src/lib.rs",
        "\
when_unix! {
    mod pipe;
    pub mod bsd {
        mod queue;
        pub use queue::Queue; // => src/bsd/queue.rs
    }
    use pipe::Pipe; // => src/pipe.rs
}
",
        "src/pipe.rs src/bsd/queue.rs",
        &[("Cargo.toml", "[package]\nname = 'io'\n")],
    );
}

#[test]
fn every_format_draws_the_same_graph() {
    let repo = Repo::new(&[("a.js", "import './b';\nimport './b';\nimport './c';\n"), ("b.js", "")]);
    let print = |format| repo.run(&["graph", "--format", format]).stdout;
    assert_eq!(
        print("text"),
        "a.js:1 -> b.js\na.js:2 -> b.js\na.js:3 -> unresolved: ./c\n2 edges, 1 unresolved import\n"
    );
    assert_eq!(print("mermaid"), "flowchart LR\n  n0[\"a.js\"]\n  n1[\"b.js\"]\n  n0 --> n1\n");
    assert_eq!(print("dot"), "digraph imports {\n  n0 [label=\"a.js\"];\n  n1 [label=\"b.js\"];\n  n0 -> n1;\n}\n");
    assert_eq!(repo.json(&["graph"])["edges"][0], json!({"from": "a.js", "to": "b.js", "line": 1}));
}

#[test]
fn a_file_whose_imports_may_be_missing_is_named() {
    let repo = Repo::new(&[("a.js", ""), ("b.min.js", "import './a';"), ("c.rb", "")]);
    let expected = json!([{"path": "b.min.js", "status": "not-read", "reason": "minified"}]);
    assert_eq!(repo.json(&["graph"])["not_fully_read"], expected);
    assert!(repo.run(&["graph"]).stdout.contains("b.min.js  not-read: minified\n"));
}
