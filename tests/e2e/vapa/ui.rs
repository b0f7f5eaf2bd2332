//! Rendered evidence, against `ui-spec.md`.

use serde_json::json;

use super::*;

const PAGE: &str = "web/Orders.tsx";
const SPEC: &str = "# UI spec

## Screens
- Orders page: the list, with a button
- Export dialog

## Viewports
- Mobile 375px, desktop 1280x800. Out of scope: tablet, 1920px.

## States
- Default, empty and error; loading: not applicable

## Design tokens
Use those in `web/tokens.css`.
";
const SHOTS: [&str; 6] =
    ["orders-375", "orders-desktop", "dialog-mobile", "dialog-1280", "orders-empty", "dialog-error"];
const CHECKS: &str =
    "## Manual verification performed\n- Keyboard: the button works with Tab and Enter.\n\n## Known gaps";

/// The first criterion is built in a page, and nothing was rendered.
fn unrendered() -> Task {
    let task = Task::begin(&[honest::BASE, &[("web/tokens.css", ":root {\n  --color-brand: #1A73E8;\n}\n")]].concat());
    task.repo
        .write(PAGE, "export const Orders = () => <button style={{ color: 'var(--color-brand)' }}>Export</button>;\n");
    task.implement().describe().write("ui-spec.md", SPEC).set(STATE, "domain", json!("mixed"));
    task.edit(PLAN, "`export_csv` in `shop/core/export.py`", "`web/Orders.tsx`");
    task
}

fn rendered() -> Task {
    let task = unrendered();
    SHOTS.iter().for_each(|name| _ = task.write(&format!("evidence/{name}.png"), b"\x89PNG\r\n\x1a\n"));
    task.edit(TESTS, "## Known gaps", CHECKS).edit(DRAFT, "- `pytest`", "- `evidence/orders-375.png`\n- `pytest`");
    task
}

#[test]
fn a_fully_rendered_interface_is_ready() {
    let task = rendered();
    task.assert_audit(READY, &[]);
    assert!(task.read(AUDIT).contains("## UI Evidence Review\n"));
}

#[test]
fn a_ui_criterion_does_not_pass_on_code_alone_but_a_recorded_gap_passes_with_a_note() {
    let task = unrendered();
    task.assert_audit(REVISE, &["P1 ui-evidence:any rendered screen", "P1 ui-evidence:keyboard", "P1 criterion:AC1"]);
    task.edit(TESTS, "None.", "- AC1 could not be rendered: there is no browser here.").assert_audit(READY, &[]);
    let report = task.read(AUDIT);
    assert!(report.split("## Human Review Notes").nth(1).unwrap().contains("could not be rendered"), "{report}");
}

#[test]
fn even_a_small_ui_change_needs_its_spec_and_evidence() {
    let task = Task::honest();
    task.repo.write("web/orders.css", "td { text-align: right; }\n");
    task.append(PLAN, "- `web/orders.css`\n");
    task.assert_audit(REVISE, &["P1 workspace:ui-spec.md", "P1 ui-evidence:any rendered screen"]);
}

#[test]
fn each_screen_viewport_and_state_is_shown_or_recorded_as_a_gap() {
    let task = rendered();
    task.delete("evidence/dialog-mobile.png").delete("evidence/orders-empty.png");
    task.assert_audit(
        REVISE,
        &["P1 ui-evidence:the screen `Export dialog` at the viewport mobile", "P1 ui-evidence:the empty state"],
    );
    task.edit(TESTS, "None.", "- No picture of the empty state, nor of the dialog at 375px.").assert_audit(READY, &[]);
    rendered()
        .edit("ui-spec.md", "- Export dialog", "- Export dialog\n- Settings")
        .assert_audit(REVISE, &["P1 ui-evidence:the screen `Settings`"]);
}

#[test]
fn the_keyboard_and_a_reference_image_must_be_reported_on() {
    rendered().edit(TESTS, CHECKS, "## Known gaps").assert_audit(REVISE, &["P1 ui-evidence:keyboard"]);
    let task = rendered();
    task.write("images/orders.png", b"\x89PNG").assert_audit(REVISE, &["P1 ui-evidence:a comparison"]);
    task.edit(TESTS, "- Keyboard", "- It matches `images/orders.png`.\n- Keyboard").assert_audit(READY, &[]);
}

#[test]
fn a_literal_may_not_repeat_a_design_token() {
    rendered()
        .edit_code(PAGE, "var(--color-brand)", "#1a73e8")
        .assert_audit(REVISE, &["P1 conformance:web/Orders.tsx --color-brand"]);
}

#[test]
fn a_specs_descriptions_add_no_screen_viewport_or_state() {
    let task = rendered();
    task.edit("ui-spec.md", "- Export dialog", "- Export dialog\n- `TotalsRow`, inside the list");
    task.edit("ui-spec.md", "1920px.", "1920px.\n- Desktop: two columns, sidebar 240px");
    task.edit("ui-spec.md", "not applicable", "not applicable\n- Error: the button is disabled")
        .assert_audit(READY, &[]);
}
