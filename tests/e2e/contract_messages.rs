//! A message names only the parts of a contract that are really missing.

use crate::support::{Repo, items};

const CONFIG: &str = "[[layer]]\nname = \"sums\"\npaths = [\"sums\"]\noutputs = [\"contract\"]\n";
const BARE: &str = "def estimate_yield(rows):\n    return {\"total\": sum(rows)}\n";
const ROUTE: &str = "@app.get('/yield', response_model=Harvest)\ndef page():\n    return estimate_yield(load())\n";
const CHECKED: &str = "def estimate_yield(reply):\n    said = json.loads(reply)\n    if not isinstance(said, list):\n        \
                       raise ValueError(reply)\n    return {\"total\": sum(said)}\n";
const SELF_CHECKING: &str = "@dataclass\nclass Harvest:\n    total: int\n\n    def __post_init__(self):\n        \
                             assert self.total >= 0\n\n\ndef estimate_yield(rows):\n    return Harvest(total=sum(rows))\n";

#[test]
fn parts_that_a_type_or_a_route_supplies_are_not_called_missing() {
    let script = |signature: &str| format!("{signature} {{\n  return {{ total: rows * 2 }};\n}}\n");
    let inline = script("export function estimateYield(rows: number): { total: number }");
    let aliased =
        script("type Harvest = Readonly<{ total: number }>;\nexport function estimateYield(rows: number): Harvest");
    let documented = script("/** @returns {Harvest} */\nexport function estimateYield(rows)");
    let vague = script("/** @returns {Object} */\nexport function estimateYield(rows)");
    let typed = "export function GET(rows: number) {\n  const sum: Harvest = { total: rows * 2 };\n  return Response.json(sum);\n}\n";
    let foreign =
        "package sums\n\nfunc EstimateYield(rows int) farm.Harvest {\n\treturn farm.Harvest{Total: rows * 2}\n}\n";
    let trees: [(&[(&str, &str)], &str); 10] = [
        (&[("sums/a.py", BARE)], "a version, a validator, a key list."),
        (&[("sums/a.py", BARE), ("web.py", ROUTE)], "a version."),
        (&[("sums/a.py", CHECKED)], "a version."),
        (&[("sums/a.py", SELF_CHECKING)], "a version."),
        (&[("sums/a.ts", &inline)], "a version, a validator."),
        (&[("sums/a.ts", &aliased)], "a version, a validator."),
        (&[("sums/a.ts", typed)], "a version, a validator."),
        (&[("sums/a.js", &documented)], "a version, a validator."),
        (&[("sums/a.js", &vague)], "a version, a validator, a key list."),
        (&[("sums/a.go", foreign)], "a version, a validator."),
    ];
    for (files, lacks) in trees {
        let repo = Repo::new(&[("auditscan.toml", CONFIG)]);
        repo.write_all(files);
        let report = repo.json(&["scan", "--rule", "uncontracted-output"]);
        let reported = items(&report["findings"]).iter().filter(|found| found["status"] != "advisory");
        let messages: Vec<_> = reported.filter_map(|found| found["message"].as_str()).collect();
        let wanted = format!("lacks {lacks}");
        assert!(matches!(messages[..], [message] if message.contains(&wanted)), "{files:?}: {messages:?}");
    }
}
