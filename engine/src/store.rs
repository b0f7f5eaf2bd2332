//! What every stored file needs: a date that can be fixed, and a write that is all or nothing.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

/// The present, or `SOURCE_DATE_EPOCH` when that is set.
pub fn now() -> Result<jiff::Timestamp> {
    let now = match std::env::var("SOURCE_DATE_EPOCH") {
        Ok(written) => written.trim().parse().ok().and_then(|seconds| jiff::Timestamp::from_second(seconds).ok()),
        Err(_) => Some(jiff::Timestamp::now()),
    };
    now.context("SOURCE_DATE_EPOCH is not a number of seconds; correct or unset it")
}

/// Readers see the old content or the new, even when the program is killed midway.
pub fn replace(file: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let write = || -> Result<()> {
        let mut draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        draft.write_all(content.as_ref())?;
        draft.persist(file)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write `{}`; check that its folder exists and is writable", file.display()))
}

/// A short name for these bytes that is the same on every machine.
pub fn digest(bytes: &[u8]) -> String {
    format!("{:012x}", xxhash_rust::xxh3::xxh3_64(bytes) >> 16)
}

/// Refuses a path below the root that a link would lead out of it. The path need not exist yet.
pub fn inside(root: &Path, path: &str) -> Result<std::path::PathBuf> {
    let whole = root.join(path);
    let existing = whole.ancestors().find(|part| part.symlink_metadata().is_ok()).unwrap_or(root);
    let is_inside = existing.canonicalize().is_ok_and(|real| real.starts_with(root));
    anyhow::ensure!(
        is_inside && !path.split(['/', '\\']).any(|part| part == ".."),
        "{} leads outside the project; replace the link with a real file or folder",
        crate::code(path)
    );
    Ok(whole)
}
