//! Projects that the tests of several formats share.

use crate::support::Repo;

pub(crate) const LAYERS: (&str, &str) = (
    "auditscan.toml",
    "[[layer]]\nname = \"ui\"\npaths = [\"ui\"]\n\n[[layer]]\nname = \"data\"\npaths = [\"data\"]\n",
);

/// One violation, at `data/store.py:1`.
pub(crate) fn one_leak() -> Repo {
    Repo::new(&[LAYERS, ("ui/table.py", "def draw(rows): ...\n"), ("data/store.py", "from ui.table import draw\n")])
}

/// Something for every part of a report: a chain, a prior, an output, and each way of not being read.
pub(crate) fn varied() -> Repo {
    Repo::new(&[
        LAYERS,
        ("ui/table.py", "def draw(rows):\n    return {\"rows\": rows, \"width\": len(rows)}\n"),
        ("glue/bridge.py", "import os\nfrom ui.table import draw\n"),
        ("data/store.py", "def dump(rows):\n    from glue.bridge import draw\n    draw(rows)\n"),
        ("data/risk.ts", "import './gone';\nexport function blocks(score: number) {\n  return score > 0.82;\n}\n"),
        ("data/broken.go", "package data\n\nfunc Open( {\n"),
        ("data/legacy.rb", "puts 1\n"),
        ("node_modules/left/index.js", "module.exports = 1;\n"),
    ])
}

/// Names and code that would break a table, form a link, fill a placeholder or steer a terminal if copied as they are.
#[cfg(unix)]
pub(crate) fn hostile() -> Repo {
    Repo::new(&[
        LAYERS,
        ("ui/a|b`P3 {0} [x](1).js", "export const x = 1;\n"),
        (
            "data/c:\u{1b}[31m\nreport-format: v1 #%.js",
            "import '../ui/a|b`P3 {0} [x](1).js'; // \u{1b}]0;title\u{7} \u{202e}\u{9b}2J\n\
             import './P4 \u{1b}[2J| {1} [y](2)';\n\
             export const o = { 'P5|\u{1b}[1m`{2}': (score) => { if (score > 0.82 /* \u{1b}[5m */) return { a: 1, b: 2 }; } };\n",
        ),
        ("data/Output|\u{1b}[7m.rb", ""),
    ])
}
