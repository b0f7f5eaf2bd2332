//! Step 3: credentials in the change, in its commits or in the workspace.

use auditscan_engine::code;
use auditscan_engine::git::LineEdit;

use super::Work;
use crate::vapa::catalogue::SECRET;
use crate::vapa::review::{Review, Severity};
use crate::vapa::secrets::{self, Secret};

pub(super) fn check(work: &Work, review: &mut Review) {
    for (name, file) in &work.folder.files {
        let text = file.text.as_deref().map_or_else(|| String::from_utf8_lossy(&file.bytes), Into::into);
        for (line, text) in (1..).zip(text.lines()) {
            secrets::find(text).for_each(|secret| report(&secret, &work.folder.path_to(name), Some(line), "", review));
        }
    }
    for edit in &work.diff.edits {
        let version = edit.latest();
        for (line, text) in edit.new_lines() {
            // Tests are full of made-up passwords.
            let found = secrets::find(text).filter(|secret| secret.is_certain || version.is_production);
            found.for_each(|secret| report(&secret, &version.path, Some(line), "", review));
        }
    }
    // A pull request publishes its commits too, and the folders that the engine does not read.
    let Some(base) = &work.diff.change.base else { return };
    let is_old =
        |value: &str| work.diff.edits.iter().filter_map(|it| it.before.as_ref()).any(|it| it.text.contains(value));
    let range = format!("{base}..{}", work.history.head);
    work.history.git.changed_lines(LineEdit::Added, &[&range, "--"], |commit, path, line| {
        for secret in secrets::find(line).filter(|secret| secret.is_certain && !is_old(secret.value)) {
            if !review.secrets.iter().any(|known| known == secret.value) {
                report(&secret, path, None, &format!(" as of commit {commit}"), review);
            }
        }
    });
}

fn report(secret: &Secret, path: &str, line: Option<u32>, when: &str, review: &mut Review) {
    review.secrets.push(secret.value.to_owned());
    if !review.findings.iter().any(|known| known.check.id == SECRET.id && known.subject == path && known.line == line) {
        let message = format!("{} holds a secret{when}: what looks like {}.", code(path), secret.kind);
        review.find(&SECRET, if secret.is_certain { Severity::P0 } else { Severity::P1 }, path, message).at(path, line);
    }
}
