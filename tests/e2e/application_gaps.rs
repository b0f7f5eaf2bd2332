//! In a whole application, a declared gap ranks by what can be seen of the result.

use serde_json::Value;

use crate::support::{Repo, items};

const RATING: &str = "def assess_field(rain, heat, pests):\n    wet = min(1, rain / 900)\n    hot = min(1, heat / 40)\n    \
                      risk = 0.45 * wet + 0.35 * hot + 0.2 * pests\n    \
                      level = \"high\" if risk > 0.7 else \"medium\" if risk > 0.4 else \"low\"\n    \
                      return {\"risk\": round(risk, 2), \"level\": level, \"wet\": wet, \"hot\": hot}\n";
const ROUTE: &str =
    "from sums.crops import NAME\n\n\n@app.get(\"/field\")\ndef page(a, b, c):\n    return NAME(a, b, c)\n";

fn findings(quality: &str, rule: &str, result: &str, user: &str) -> Vec<Value> {
    let config = format!(
        "layer = [{{ name = \"web\", paths = \"web\" }}, {{ name = \"sums\", paths = \"sums\", outputs = [{quality}] }}]\n"
    );
    let name = result.split(['(', ' ']).nth(1).unwrap();
    let files =
        [("auditscan.toml", config.as_str()), ("sums/crops.py", result), ("web/pages.py", &user.replace("NAME", name))];
    items(&Repo::application(&files).json(&["scan", "--rule", rule])["findings"]).to_vec()
}

/// The highest status of the findings on one result.
fn status(quality: &str, rule: &str, result: &str, user: &str) -> String {
    let found = findings(quality, rule, result, user);
    let has = |status: &&str| found.iter().any(|finding| finding["status"] == *status);
    ["violation", "needs-review", "advisory"].into_iter().find(has).expect("the gap is mentioned").to_owned()
}

#[test]
fn only_a_rating_that_is_seen_whole_proves_that_it_hides_its_basis() {
    let with = |field: &str| RATING.replace("\"hot\": hot", &format!("\"hot\": hot, {field}"));
    let wide = with(&('a'..='h').map(|key| format!("\"{key}\": wet")).collect::<Vec<_>>().join(", "));
    for (result, wanted) in [
        (RATING.to_owned(), "violation"),
        (with("\"plots\": [{\"wet\": it} for it in rain]"), "needs-review"),
        (wide, "advisory"),
    ] {
        let declared = "\"provenance\", \"confidence\"";
        assert_eq!(status(declared, "laundered-uncertainty", &result, ROUTE), wanted, "{result}");
    }
}

#[test]
fn a_list_or_a_caller_that_names_a_source_is_a_doubt_and_both_set_it_aside() {
    let list = RATING.replace("return {", "return [{").replace("hot}", "hot}]");
    let telling = ROUTE.replace("return NAME(a, b, c)", "return {\"field\": NAME(a, b, c), \"evidence\": a}");
    for (result, user, wanted) in
        [(list.as_str(), ROUTE, "needs-review"), (RATING, &telling, "needs-review"), (&list, &telling, "advisory")]
    {
        let declared = "\"provenance\", \"confidence\"";
        assert_eq!(status(declared, "laundered-uncertainty", result, user), wanted, "{result}{user}");
    }
}

#[test]
fn a_typed_record_that_stays_in_one_program_needs_no_contract() {
    let config = "layer = [{ name = \"web\", paths = \"web\" }, { name = \"sums\", paths = \"sums\", outputs = [\"contract\"] }]\n";
    let page =
        "import { assessField } from '../sums/crops';\nexport const isRisky = () => assessField(1, 2, 3).risk > 0;\n";
    let steps = "  wet = wet + 0.1 * Math.max(0, heat - rain) / (1 + pests);\n".repeat(6);
    for (written, is_reported) in [(": { risk: number; wet: number; heat: number; pests: number }", false), ("", true)]
    {
        let rating = format!(
            "export function assessField(rain, heat, pests){written} {{\n  let wet = rain / 900;\n{steps}  \
             return {{ risk: 0.45 * wet + 0.35 * heat, wet, heat, pests }};\n}}\n"
        );
        let repo = Repo::application(&[("auditscan.toml", config), ("sums/crops.ts", &rating), ("web/page.ts", page)]);
        let report = repo.json(&["scan", "--rule", "uncontracted-output"]);
        assert_eq!(items(&report["findings"]).iter().any(|it| it["status"] != "advisory"), is_reported, "{report}");
    }
}

#[test]
fn a_plain_record_is_worth_a_look_where_most_others_say_how_sure_they_are() {
    let plain = "def assess_field(rain, heat, pests):\n    return {\"risk\": rain + heat, \"level\": heat * pests}\n";
    let sure = |name: &str| plain.replace("field", name).replace("{", "{\"confidence\": pests, ");
    let copy = plain.replace("assess_field", "field_totals").replace("risk", "total");
    for (others, wanted) in [(&["plot"][..], "advisory"), (&["plot", "barn", "pond"], "needs-review")] {
        let layer = copy.clone() + &others.iter().map(|name| sure(name)).collect::<String>();
        assert_eq!(status("\"confidence\"", "laundered-uncertainty", &layer, ROUTE), wanted, "{layer}");
    }
}

#[test]
fn a_contract_is_a_violation_only_for_what_is_worked_out_and_sent() {
    let printing = "from sums.crops import NAME\n\nprint(NAME(1, 2, 3)[\"level\"])\n";
    let copy = "def assess_field(rain, heat, pests):\n    return {\"risk\": rain, \"level\": heat, \"pests\": pests}\n";
    for (result, user, wanted) in
        [(RATING, ROUTE, "violation"), (RATING, printing, "needs-review"), (copy, ROUTE, "advisory")]
    {
        assert_eq!(status("\"contract\"", "uncontracted-output", result, user), wanted, "{result}{user}");
    }
}

#[test]
fn only_a_long_function_plainly_needs_a_golden_file() {
    let steps = "    wet = wet + 0.1 * max(0, heat - rain) / (1 + pests)\n".repeat(8);
    let long = RATING.replace("    risk =", &format!("{steps}    risk ="));
    assert_eq!(status("\"baseline\"", "unexplained-drift", &long, ROUTE), "violation");
    assert_eq!(status("\"baseline\"", "unexplained-drift", RATING, ROUTE), "needs-review");
}

#[test]
fn free_text_and_a_plain_sum_need_no_lineage() {
    let asked = "def assess_field(rain, heat, pests):\n    \
                 said = client.chat.completions.create(model=NEWEST, messages=[rain, heat, pests])\n    \
                 return {\"risk\": int(said.text) / 10, \"level\": said.text}\n";
    let sum =
        "def assess_field(rain, heat, pests):\n    return {\"risk\": (rain + heat) / pests, \"level\": rain - heat}\n";
    let rank = |result: &str| status("\"lineage\"", "missing-lineage", result, ROUTE);
    assert_ne!(rank(asked), "advisory");
    assert_eq!(rank(&asked.replace("assess_field", "write_field_story")), "advisory");
    assert_eq!(rank(sum), "advisory");
}

#[test]
fn the_advisory_does_not_vouch_for_what_it_sets_aside() {
    let copy = "def assess_field(rain, heat, pests):\n    return {\"risk\": rain, \"level\": heat}\n";
    let two = format!("{copy}\n\n{}", copy.replace("field", "plot"));
    for (result, opening) in
        [(copy, "`assess_field` also lacks"), (&two, "2 outputs, such as `assess_field`, also lack")]
    {
        let found = findings("\"contract\"", "uncontracted-output", result, ROUTE);
        let message = found[0]["message"].as_str().unwrap();
        assert!(message.starts_with(opening) && message.contains("some are real gaps"), "{message}");
    }
}
