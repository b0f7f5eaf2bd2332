//! `file:` addresses.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// `None` for what is no local file, such as an untitled buffer.
pub(super) fn to_path(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let rest = rest.strip_prefix("//").map_or(rest, |host| host.strip_prefix("localhost").unwrap_or(host));
    let path = percent_decode_str(rest).decode_utf8().ok()?;
    let from_drive = path.strip_prefix('/')?;
    Some(PathBuf::from(if cfg!(windows) { from_drive } else { &path }))
}

pub(super) fn of_path(path: &Path) -> String {
    let path = path.to_string_lossy();
    let path =
        if cfg!(windows) { format!("/{}", path.trim_start_matches(r"\\?\").replace('\\', "/")) } else { path.into() };
    format!("file://{}", utf8_percent_encode(&path, ESCAPED))
}
