//! The trees that are scanned. They are made of hard links, so the corpus itself is never edited.

use std::fs;
use std::path::Path;

use anyhow::Result;

/// A module of middling size that much else imports.
const EDITED: &str = "one/python/django/django/db/models/query.py";
const DEPTH: usize = 50_000;

pub(crate) fn prepare(corpus: &Path, scratch: &Path) -> Result<()> {
    link_all(corpus, &scratch.join("one"))?;
    (0..10).try_for_each(|copy| link_all(corpus, &scratch.join(format!("ten/{copy}"))))?;
    let packages = ignore::WalkBuilder::new(scratch.join("one")).max_depth(Some(2)).build().flatten();
    let packages = packages.filter(|entry| entry.depth() == 2).map(|entry| format!("{}\n", entry.path().display()));
    fs::write(scratch.join("packages.txt"), packages.collect::<String>())?;

    let hostile = scratch.join("hostile");
    link_all(&corpus.join("python/kedro"), &hostile)?;
    fs::write(hostile.join("lists.py"), "[\n".repeat(DEPTH) + &"]\n".repeat(DEPTH))?;
    for (name, opening) in
        [("ifs.ts", "function f() {\n"), ("ifs.go", "package a\nfunc f() {\n"), ("ifs.rs", "fn f() {\n")]
    {
        fs::write(hostile.join(name), format!("{opening}{}{}", "if (a) {\n".repeat(DEPTH), "}\n".repeat(DEPTH + 1)))?;
    }
    fs::write(hostile.join("line.js"), "a=1;".repeat(12_500_000))?;
    let junk: Vec<u8> =
        (0..1_u64 << 20).map(|at| (at.wrapping_mul(at).wrapping_mul(0x9e37_79b9) >> 24) as u8).collect();
    Ok(fs::write(hostile.join("junk.rs"), junk)?)
}

pub(crate) fn edit_one_file(scratch: &Path) -> Result<()> {
    let file = scratch.join(EDITED);
    let text = fs::read_to_string(&file)? + "edited = True\n";
    fs::remove_file(&file)?;
    Ok(fs::write(file, text)?)
}

fn link_all(from: &Path, to: &Path) -> Result<()> {
    for entry in ignore::WalkBuilder::new(from).standard_filters(false).build() {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from)?);
        if entry.path().is_dir() { fs::create_dir_all(copy) } else { fs::hard_link(entry.path(), copy) }?;
    }
    Ok(())
}
