//! Notices that lie farther off than a value's own component, and may or may not be shown with it.

use auditscan_engine::vocabulary::Table;
use auditscan_engine::{FileView, SourceFile, paths};
use auditscan_grammars::{Family, Flags, Kind, Node};

use super::Escape;
use super::label::is_unspaced_label;
use super::screen::discloses;
use super::words::INVITATIONS;
use crate::reading::calls::is_log;
use crate::reading::files::Files;

pub(super) static FRAMES: Table = Table::new(
    "screen-frames",
    "Last words of the components that are shown around every page.",
    "app layout shell navbar nav_bar topbar top_bar header sidebar footer banner status_bar",
);
pub(super) static WARNINGS: Table = Table::new(
    "stand-in-warnings",
    "Words by which a message tells a user that some data is not real.",
    "mock_data demo_data sample_data dummy_data simulated_data fake_data demo_mode mock_mode demo_environment \
     for_demonstration a_demo",
);

/// Its own file warns of made-up data, or every page that imports it has a notice, or the frame around all pages has.
pub(crate) fn may_be_disclosed<'m>(files: &Files<'m>, file: &'m SourceFile) -> bool {
    let project = files.project;
    let has_notice = |page: &'m SourceFile| files.open(page, 0).is_some_and(|it| discloses(it.view, it.node));
    let is_frame = |other: &&SourceFile| {
        other.path.ends_with("sx")
            && project.config.vocabulary.ends(&FRAMES, paths::stem(&other.path))
            && front_end(&other.path) == front_end(&file.path)
            && project.is_started(other)
    };
    let pages = project.importers(file);
    let is_shown_under_notice = || {
        !pages.is_empty() && pages.iter().all(|&page| has_notice(project.file(page)))
            || project.files().iter().filter(is_frame).any(has_notice)
    };
    files.open(file, 0).is_some_and(|root| root.node.subtree().any(|text| warns(root.view, text)))
        || file.family == Some(Family::Script) && is_shown_under_notice()
}

/// A file on its way marks some results `"mock"` or `"demo"`, perhaps in a field that cannot be followed.
pub(crate) fn may_be_marked(files: &Files, escape: &Escape, file: &SourceFile) -> bool {
    let is_mark = |text: Node| {
        let is_label = matches!(text.constant_string(), Some("mock" | "demo" | "simulated" | "synthetic"));
        is_label && !text.has(Flags::TEST) && !text.parent().is_some_and(|test| test.op().is_comparison())
    };
    let on_its_way = escape.steps.iter().map(|step| step.place.path.as_str()).chain([file.path.as_str()]);
    let mut roots = on_its_way.filter_map(|path| files.open(files.project.file_at(path)?, 0));
    roots.any(|root| root.view.model.nodes_of(Kind::Text).any(is_mark))
}

/// What comes before the folders that a front end sorts its files into.
fn front_end(path: &str) -> Vec<&str> {
    let is_own = |folder: &&str| !matches!(*folder, "src" | "app" | "pages" | "components" | "lib" | "hooks");
    paths::parent(path).split('/').take_while(is_own).collect()
}

fn warns(file: &FileView, text: Node) -> bool {
    let says_so = |said: &str| {
        said.contains(' ') && file.words.within(&WARNINGS, said) && !file.words.within(&INVITATIONS, said)
            || is_unspaced_label(said)
    };
    let is_docstring = text.parent().is_some_and(|holder| matches!(holder.kind(), Kind::Block | Kind::Root));
    // A field labels its own record, and nothing else in the file.
    let is_field =
        || text.parent_is(Kind::Pair) && !text.ancestors().any(|it| matches!(it.kind(), Kind::Call | Kind::Markup));
    let is_logged = || text.ancestors().any(|call| call.is(Kind::Call) && is_log(file, call));
    text.is(Kind::Text)
        && !text.has(Flags::TEST)
        && says_so(text.text())
        && !is_docstring
        && !is_field()
        && !is_logged()
}
