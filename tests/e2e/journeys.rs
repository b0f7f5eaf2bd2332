//! A finding on lineage or a contract says where the result goes, and shows the way there.

use serde_json::Value;

use crate::support::{Repo, items};

const CONFIG: &str = "layer = [{ name = \"web\", paths = \"web\" }, \
                      { name = \"sums\", paths = \"sums\", outputs = [\"lineage\", \"contract\"] }]\n";
const RATING: &str = "def assess_NAME(db, field):\n    rows = db.harvests(field)\n    low, high = min(rows), max(rows)\n    \
                      mean = sum(rows) / len(rows)\n    \
                      return {\"risk\": 0.6 * (high - low) / mean, \"mean\": mean, \"low\": low, \"high\": high}\n\n\n";
const ROUTE: &str = "from sums.crops import assess_rye\n\n\ndef overview(db, field):\n    return {\"rye\": assess_rye(db, field)}\n\n\n\
                     @router.get(\"/rye\")\ndef page(db, field):\n    return overview(db, field)\n";

fn finding(rule: &str, more: &[(&str, &str)]) -> Value {
    let ratings = ["rye", "oats", "maize", "wheat", "spelt"].map(|crop| RATING.replace("NAME", crop)).concat();
    let repo = Repo::new(&[("auditscan.toml", CONFIG), ("sums/crops.py", &ratings), ("web/pages.py", ROUTE)]);
    repo.write_all(more);
    let report = repo.json(&["scan", "--rule", rule]);
    let reported: Vec<_> = items(&report["findings"]).iter().filter(|found| found["status"] != "advisory").collect();
    assert_eq!(reported.len(), 1, "{more:?}: {reported:?}");
    reported[0].clone()
}

#[test]
fn missing_lineage_names_the_input_and_the_way_to_the_client() {
    let found = finding("missing-lineage", &[]);
    let message = found["message"].as_str().unwrap();
    assert!(message.contains("rests on `rows`, `field`, which it leaves out. It is sent to a client"), "{message}");
    let places = items(&found["related"]).iter().map(|it| format!("{}:{}", it["path"].as_str().unwrap(), it["line"]));
    assert_eq!(Vec::from_iter(places), ["auditscan.toml:1", "web/pages.py:5", "web/pages.py:10", "web/pages.py:9"]);
}

#[test]
fn a_version_of_the_routes_is_one_of_the_record() {
    let versioned = [
        ("web/app.py", "app.include_router(router, prefix=\"/api/v1\")\n"),
        ("web/app.py", "router = build(url_prefix=\"/v2\")\n"),
        ("web/app.py", "API_VERSION = \"v1\"\n"),
        ("web/app.py", "response.headers[\"X-API-Version\"] = \"3\"\n"),
        ("web/api/v1/other.py", ""),
        ("web/main.ts", "app.enableVersioning();\n"),
    ];
    for file in versioned {
        let found = finding("uncontracted-output", &[file]);
        assert!(found["message"].as_str().unwrap().contains("lacks a validator, a key list."), "{file:?}: {found}");
        assert_eq!(found["status"], "needs-review");
    }
}

#[test]
fn the_model_of_a_route_checks_what_reaches_it_through_other_files() {
    let relay = ROUTE.split("@router").next().unwrap();
    let route = "from web.pages import overview\n\n\n@router.get(\"/rye\", response_model=Overview)\n\
                 def page(db, field):\n    return overview(db, field)\n";
    let found = finding("uncontracted-output", &[("web/pages.py", relay), ("web/routes.py", route)]);
    assert!(found["message"].as_str().unwrap().contains("lacks a version. It is sent"), "{found}");
}

#[test]
fn a_model_that_the_record_is_put_into_checks_it() {
    let model = "class Overview(BaseModel):\n    rye: Rating\n\n\ndef overview";
    let route = ROUTE
        .replace("def overview", model)
        .replace("{\"rye\": assess_rye(db, field)}", "Overview(rye=assess_rye(db, field))");
    let found = finding("uncontracted-output", &[("web/pages.py", &route)]);
    assert!(found["message"].as_str().unwrap().contains("lacks a version. It is sent"), "{found}");
}

#[test]
fn the_method_of_a_namesake_class_sends_nothing() {
    let config = CONFIG.replace("] }]", "], every-output = true }]");
    let method = RATING.replace("NAME(", "rye(self, ").replace('\n', "\n    ");
    let route = "@router.get(\"/rye\")\ndef page(db, field):\n    return Rater().assess_rye(db, field)\n";
    let own = "class Rater:\n    def assess_rye(self, db, field):\n        pass\n";
    for (opening, is_sent) in [("from sums.crops import Rater\n", true), (own, false)] {
        let (class, page) = (format!("class Rater:\n    {method}"), format!("{opening}{route}"));
        let repo = Repo::new(&[("auditscan.toml", &config), ("sums/crops.py", &class), ("web/pages.py", &page)]);
        let report = repo.json(&["scan", "--rule", "uncontracted-output"]);
        assert_eq!(
            report["findings"][0]["message"].as_str().unwrap().contains("sent to a client"),
            is_sent,
            "{report}"
        );
    }
}

#[test]
fn a_record_that_goes_to_a_file_is_not_said_to_be_sent() {
    let export = "from sums.crops import assess_rye\n\n\ndef export(db, field, path):\n    write_json(path, assess_rye(db, field))\n";
    let found = finding("uncontracted-output", &[("web/pages.py", export)]);
    assert!(found["message"].as_str().unwrap().contains("It is written out"), "{found}");
}

#[test]
fn a_version_that_may_cover_the_record_leaves_it_for_review() {
    for file in [("web/export.py", "stamp(SCHEMA_VERSION)\n"), ("openapi.yaml", "openapi: 3.1.0\n")] {
        let found = finding("uncontracted-output", &[file]);
        assert!(found["message"].as_str().unwrap().contains("lacks a version"), "{file:?}: {found}");
        assert_eq!(found["status"], "needs-review", "{file:?}");
    }
}

#[test]
fn the_versions_of_other_services_and_outputs_cover_nothing() {
    let others = [
        ("web/client.py", "URL = \"https://rates.invalid/v1/eur\"\nclient.get(\"/v1/eur\")\n"),
        ("sums/other.py", "stamp(SCHEMA_VERSION)\n"),
    ];
    for file in others {
        assert_eq!(finding("uncontracted-output", &[file])["status"], "violation", "{file:?}");
    }
}

#[test]
fn an_unused_result_is_a_gap_in_a_library_and_left_over_in_a_large_program() {
    let rating = RATING
        .replace("NAME", "rye")
        .replace("    mean =", "    rows = [row * 2 + low - high for row in rows if row > low]\n    mean =");
    for (pages, violations) in [(1, 1), (30, 0)] {
        let repo = Repo::new(&[("auditscan.toml", CONFIG), ("sums/crops.py", &rating)]);
        for page in 0..pages {
            repo.write_all(&[(&format!("web/page{page}.py"), "print(1)\n")]);
        }
        let report = repo.json(&["scan", "--rule", "uncontracted-output"]);
        let reported = items(&report["findings"]).iter().filter(|found| found["status"] != "advisory");
        assert_eq!(Vec::from_iter(reported.map(|found| &found["status"])), vec!["violation"; violations], "{pages}");
    }
}
