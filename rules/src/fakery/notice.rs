//! Notices that lie farther off than a value's own component, and may or may not be shown with it.

use std::collections::BTreeSet;

use auditscan_engine::vocabulary::Table;
use auditscan_engine::{FileView, SourceFile, paths};
use auditscan_grammars::{Family, Kind, Node};

use super::Escape;
use super::label::is_unspaced_label;
use super::screen::discloses;
use super::words::INVITATIONS;
use crate::reading::calls::is_log;
use crate::reading::files::Files;
use crate::reading::shipped;

pub(super) static FRAMES: Table = Table::new(
    "screen-frames",
    "Last words of the components that are shown around every page.",
    "app layout shell navbar nav_bar topbar top_bar header sidebar footer banner status_bar",
);
pub(super) static WARNINGS: Table = Table::new(
    "stand-in-warnings",
    "Words by which a message tells a user that some data is not real.",
    "mock_data demo_data sample_data dummy_data simulated_data fake_data demo_mode mock_mode demo_environment \
     for_demonstration",
);

/// Every page that imports the file has a notice, or the frame around all pages has.
pub(super) fn may_be_shown_under_notice<'m>(files: &Files<'m>, file: &'m SourceFile) -> bool {
    let project = files.project;
    let has_notice = |page: &'m SourceFile| files.open(page, 0).is_some_and(|it| discloses(it.view, it.node));
    let is_frame = |other: &&SourceFile| {
        other.path.ends_with("sx")
            && project.config.vocabulary.ends(&FRAMES, paths::stem(&other.path))
            && front_end(&other.path) == front_end(&file.path)
            && project.is_started(other)
    };
    let pages = project.importers(file);
    file.family == Some(Family::Script)
        && (!pages.is_empty() && pages.iter().all(|&page| has_notice(project.file(page)))
            || project.files().iter().filter(is_frame).any(has_notice))
}

/// A file on its way warns of made-up data, or marks some results `"mock"`, perhaps in a field that cannot be followed.
pub(super) fn may_be_told_on_its_way(files: &Files, file: &SourceFile, escape: &Escape) -> bool {
    let on_its_way = escape.steps.iter().map(|step| step.place.path.as_str()).chain([file.path.as_str()]);
    let mut roots =
        BTreeSet::from_iter(on_its_way).into_iter().filter_map(|path| files.open(files.project.file_at(path)?, 0));
    roots.any(|root| shipped(root.view, Kind::Text).any(|text| is_mark(text) || warns(root.view, text)))
}

/// What comes before the folders that a front end sorts its files into.
fn front_end(path: &str) -> Vec<&str> {
    let is_own = |folder: &&str| !matches!(*folder, "src" | "app" | "pages" | "components" | "lib" | "hooks");
    paths::parent(path).split('/').take_while(is_own).collect()
}

fn is_mark(text: Node) -> bool {
    matches!(text.constant_string(), Some("mock" | "demo" | "simulated" | "synthetic"))
        && !text.parent().is_some_and(|test| test.op().is_comparison())
}

fn warns(file: &FileView, text: Node) -> bool {
    let said = text.text();
    let says_so = said.contains(' ') && file.words.within(&WARNINGS, said) && !file.words.within(&INVITATIONS, said);
    let is_docstring = text.parent().is_some_and(|holder| matches!(holder.kind(), Kind::Block | Kind::Root));
    // A field labels its own record, and nothing else in the file.
    let is_field =
        || text.parent_is(Kind::Pair) && !text.ancestors().any(|it| matches!(it.kind(), Kind::Call | Kind::Markup));
    let is_logged = || text.ancestors().any(|call| call.is(Kind::Call) && is_log(file, call));
    (says_so || is_unspaced_label(said)) && !is_docstring && !is_field() && !is_logged()
}
