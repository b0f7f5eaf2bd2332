//! Step 5a: rendered evidence, against `ui-spec.md`. A gap that the report records passes with a note.

use auditscan_engine::{code, paths};

use super::captures::is_image;
use super::places::{has_extension, mentioned};
use super::ui_spec::{self, Screen, Viewport};
use super::{Work, gaps};
use crate::prose::{Prose, Statement};
use crate::vapa::catalogue::{UI, WORKSPACE};
use crate::vapa::read::document::{Document, Shape, prose};
use crate::vapa::read::headings::GAPS;
use crate::vapa::review::{Review, Severity, UiSummary};

const RENDERING: &str = "render screenshot headless visual 渲染 截图";
const KEYBOARD: &str = "keyboard focus 键盘";
const COMPARISON: &str = "compar deviat reference mockup images 对比 比对 设计稿";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rendering {
    /// There are screenshots, or there is no UI.
    Done,
    RecordedGap,
    Skipped,
}

pub(super) fn is_ui_file(path: &str) -> bool {
    has_extension(path, "tsx jsx vue svelte astro html css scss sass less")
}

pub(super) fn is_about_rendering(text: &str) -> bool {
    let statement = Statement::new(text);
    [RENDERING, KEYBOARD, "viewport browser loading 视口 浏览器"].iter().any(|stems| statement.has_stem(stems))
}

fn names_keys(text: &str) -> bool {
    let statement = Statement::new(text);
    statement.names("tab") && ["enter", "space", "escape", "esc"].iter().any(|key| statement.names(key))
}

struct Screenshot<'f> {
    path: &'f str,
    /// Its path, and what the report says of it alone.
    label: Statement,
    width: Option<u32>,
}

impl Screenshot<'_> {
    /// A screenshot may have two or three pixels to the point.
    fn is_at(&self, viewport: &Viewport) -> bool {
        viewport.is_named_in(&self.label)
            || viewport.width.is_some_and(|width| (1..=3).any(|scale| self.width == Some(width * scale)))
    }

    /// A caption cannot turn the picture of the default state into one of another.
    fn shows_state(&self, stems: &str) -> bool {
        let name = Statement::new(self.path);
        name.has_stem(stems) || self.label.has_stem(stems) && !name.has_stem("default happy")
    }
}

struct Tally<'r> {
    review: &'r mut Review,
    summary: UiSummary,
    gaps: Prose,
    report: &'r str,
}

impl Tally<'_> {
    fn lacks(&mut self, what: &str, is_recorded: impl Fn(&Statement) -> bool) {
        if self.gaps.says(is_recorded) {
            self.summary.missing.push(format!("{what} (a recorded gap)"));
            self.review.notes.push(format!("The report records a gap: there is no evidence of {what}."));
        } else {
            self.summary.missing.push(what.to_owned());
            let message = format!("There is no evidence of {what}, and no gap is recorded.");
            self.review.find(&UI, Severity::P1, what, message).at(self.report, None);
        }
    }
}

pub(super) fn check(work: &Work, review: &mut Review) -> Rendering {
    let (folder, spec) = (work.folder, work.folder.page("ui-spec.md"));
    let changed = work
        .edits()
        .filter_map(|edit| edit.after.as_ref())
        .find(|it| it.is_production && is_ui_file(&it.path) && !paths::is_within(&it.path, "docs"));
    let domain = folder.state.as_ref().and_then(|state| state.domain.as_deref());
    if changed.is_none() && !spec.exists() && !matches!(domain, Some("frontend" | "mixed")) {
        return Rendering::Done;
    }
    if !work.folders().chain(work.parent).any(|folder| folder.page("ui-spec.md").exists()) {
        let cause = changed.map_or(format!("The task's domain is {}", domain.unwrap_or_default()), |it| {
            format!("{} is part of the UI", code(&it.path))
        });
        review
            .find(&WORKSPACE, Severity::P1, "ui-spec.md", format!("{cause}, but the workspace has no `ui-spec.md`."))
            .at(&spec.path, None);
    }
    let report = &folder.tests;
    let shots = work
        .folders()
        .flat_map(|folder| folder.below("evidence"))
        .filter(|(path, file)| is_image(path) && !file.bytes.is_empty());
    let shots: Vec<Screenshot> = shots.map(|(path, file)| screenshot(path, &file.bytes, report)).collect();
    let summary =
        UiSummary { rendered: shots.iter().map(|shot| shot.path.to_owned()).collect(), ..UiSummary::default() };
    let (admitted, done): (Vec<_>, Vec<_>) = report
        .blocks
        .iter()
        .filter(|block| !block.is_filler())
        .partition(|block| block.is_under(GAPS) || gaps::is_admission(&block.text));
    let mut tally = Tally { review, summary, gaps: prose(admitted), report: &report.path };
    let is_unrendered = |gap: &Statement| gap.has_stem(RENDERING) || gap.names("no browser") || gap.names("无浏览器");
    let rendering = match shots.is_empty() {
        false => Rendering::Done,
        true if tally.gaps.says(is_unrendered) => Rendering::RecordedGap,
        true => Rendering::Skipped,
    };
    if shots.is_empty() {
        tally.lacks("any rendered screen", is_unrendered);
    } else {
        coverage(&spec, &shots, &mut tally);
        tally.review.ask("screenshots", "Do the screenshots show what their names say, and does it match the UI spec?");
    }

    let is_reported = |stems: &str| {
        let headings: Vec<&str> = stems.split(' ').collect();
        done.iter().any(|block| {
            block.shape != Shape::Heading
                && (Statement::new(&block.text).has_stem(stems)
                    || block.is_directly_under(&headings)
                    || stems == KEYBOARD && names_keys(&block.text))
        })
    };
    let is_excused = |gap: &Statement, stems: &str| gap.has_stem(stems) || rendering == Rendering::RecordedGap;
    let controls = ["<button", "<input", "<select", "<form", "<a ", "<textarea", "onclick", "@click", "on:click"];
    let new_lines = work.edits().filter(|edit| is_ui_file(&edit.latest().path)).flat_map(|edit| edit.new_lines());
    let is_interactive =
        spec.blocks.iter().any(|it| {
            it.shape != Shape::Heading
                && !it.is_filler()
                && Statement::new(&it.text).affirms("keyboard")
                && !it.text.contains("N/A")
        }) || new_lines.map(|(_, line)| line.to_lowercase()).any(|line| controls.iter().any(|it| line.contains(it)));
    let has_reference = folder.below("images").any(|(path, _)| is_image(path) || has_extension(path, "svg"));
    let mut account = |is_needed: bool, stems: &str, what: &str, otherwise: &str| match (is_needed, is_reported(stems))
    {
        (false, _) => otherwise.to_owned(),
        (true, true) => "the test report describes it".to_owned(),
        (true, false) => {
            tally.lacks(what, |gap| is_excused(gap, stems));
            "not in the test report".to_owned()
        }
    };
    let keyboard = account(is_interactive, KEYBOARD, "keyboard operation", "no new control was found");
    let reference = account(
        has_reference,
        COMPARISON,
        "a comparison with the reference in `images/`",
        "there is no reference image",
    );
    review.ui = Some(UiSummary { keyboard, reference, ..tally.summary });
    rendering
}

fn screenshot<'f>(path: &'f str, bytes: &[u8], report: &Document) -> Screenshot<'f> {
    let is_only_about_it = |text: &&str| {
        text.contains(paths::file_name(path)) && mentioned(text).iter().filter(|it| is_image(it)).count() == 1
    };
    let captions =
        report.blocks.iter().filter(|block| !block.is_under(GAPS)).map(|block| &*block.text).filter(is_only_about_it);
    let width =
        bytes.strip_prefix(b"\x89PNG").and_then(|rest| Some(u32::from_be_bytes(rest.get(12..16)?.try_into().ok()?)));
    Screenshot { path, label: Statement::new(&captions.chain([path]).collect::<Vec<_>>().join(" | ")), width }
}

fn coverage(spec: &Document, shots: &[Screenshot], tally: &mut Tally) {
    let (screens, viewports) = (ui_spec::screens(spec), ui_spec::viewports(spec));
    let is_shown = |screen: &Screen| shots.iter().any(|shot| screen.is_named_in(&shot.label));
    // The names may be in another language than the spec.
    let can_tell = screens.len() > 1 && (screens.iter().any(is_shown) || shots.len() < screens.len());
    for screen in screens.iter().filter(|_| can_tell).map(Some).chain((!can_tell).then_some(None)) {
        let names_it = |it: &Statement| screen.is_none_or(|screen| screen.is_named_in(it));
        let of_it: Vec<&Screenshot> = shots.iter().filter(|shot| names_it(&shot.label)).collect();
        let name = screen.map_or("the UI".to_owned(), |screen| format!("the screen {}", code(&screen.name)));
        if of_it.is_empty() {
            tally.lacks(&name, names_it);
            continue;
        }
        for viewport in viewports.iter().filter(|it| !of_it.iter().any(|shot| shot.is_at(it))) {
            tally.lacks(&format!("{name} at the viewport {}", viewport.name()), |gap| viewport.is_named_in(gap));
        }
    }
    for stems in ui_spec::other_states(spec).filter(|stems| !shots.iter().any(|shot| shot.shows_state(stems))) {
        tally.lacks(&format!("the {} state", stems.split(' ').next().unwrap_or_default()), |gap| gap.has_stem(stems));
    }
}
