//! The status of an escape, once the rest of its project is known.

use auditscan_engine::{SourceFile, Status};

use super::notice::{may_be_shown_under_notice, may_be_told_on_its_way};
use super::words::SHOP_WINDOWS;
use super::{Cause, Escape, Exit};
use crate::reading::files::Files;
use crate::reading::guards::Setback;
use crate::reading::running::{is_large, is_run};

pub(crate) struct Rank {
    pub(crate) status: Status,
    /// Something names its function.
    pub(crate) is_used: bool,
    /// And nothing suggests that the program never gets there.
    pub(crate) is_run: bool,
}

impl Rank {
    pub(crate) fn of<'m>(files: &Files<'m>, file: &'m SourceFile, escape: &Escape) -> Self {
        let (project, origin) = (files.project, &escape.origin);
        let illustrates = escape.exit == Exit::Shown && project.config.vocabulary.within(&SHOP_WINDOWS, &file.path);
        let is_used = escape.site.is_reached(project, file);
        let status = escape.status(illustrates).min(escape.site.status(project, file, true));
        if status == Status::Advisory || origin.needs_user && !is_used {
            return Self { status: Status::Advisory, is_used, is_run: is_used };
        }
        // The rest parses files again.
        let is_run = is_used && is_run(files, file, escape.site.span);
        let is_application = is_large(project);
        let may_be_told = || is_application && may_be_told_on_its_way(files, file, escape);
        let may_be_real = is_application && origin.is_ambiguous && origin.is_named_by_place;
        let is_disputed = !is_run || is_application && is_disputed(escape);
        let status = match status {
            Status::Violation if is_disputed || may_be_told() || may_be_shown_under_notice(files, file) => {
                Status::NeedsReview
            }
            Status::NeedsReview if may_be_real || may_be_told() => Status::Advisory,
            status => status,
        };
        Self { status, is_used, is_run }
    }
}

/// A whole application also has real catalogues under a mock's name, illustrations, starter rows that it stores,
/// state that no screen reads, and defaults that every caller overrides.
fn is_disputed(escape: &Escape) -> bool {
    let outermost = escape.site.function.as_deref().and_then(|path| path.split('.').next());
    let holds_state = outermost.is_none_or(|name| name.starts_with("use") || name.ends_with("Provider"));
    escape.origin.claims_little
        || escape.origin.cause == Cause::Staged
        || escape.exit == Exit::Written
        || escape.exit == Exit::Shown && (holds_state || escape.setback == Some(Setback::EmptyResult))
}
