//! The paths that prose mentions, and which files they mean.

use auditscan_engine::paths::{self, Pattern};

use crate::vapa::read::document::code_spans;

/// Whatever in a text is written like a path, without a trailing `:12` or `::test_name`.
pub(super) fn mentioned(text: &str) -> Vec<&str> {
    let is_part = |it: char| it.is_alphanumeric() || "/\\._-*@:#[]".contains(it);
    let words = text.split(|it: char| !is_part(it)).filter(|word| !word.contains("://"));
    // Chinese prose runs into a path without a space.
    let words =
        words.map(|it| if text.contains(&format!("`{it}")) { it } else { it.trim_matches(|it: char| !it.is_ascii()) });
    let spans = code_spans(text)
        .filter(|span| span.contains(['{', '(', ' ']) && span.split(' ').next().is_some_and(|it| it.contains('/')));
    let paths = words.chain(spans).filter_map(|word| word.split([':', '#']).next());
    let paths = paths.map(|path| path.trim_end_matches('.').trim_start_matches("./"));
    let is_written_alone = |word: &str| code_spans(text).any(|span| span == word);
    paths
        .filter(|it| it.contains(char::is_alphanumeric) && (it.contains(['/', '\\', '.']) || is_written_alone(it)))
        .collect()
}

/// A mention may be the whole path, its end, a folder above it or a glob.
pub(super) fn means(mention: &str, path: &str) -> bool {
    let is_pattern =
        || Pattern::try_from(mention.to_owned()).is_ok_and(|it| !it.as_str().is_empty() && it.matches(path));
    let in_any_folder = || {
        !mention.contains('/')
            && Pattern::try_from(mention.to_owned()).is_ok_and(|it| it.matches(paths::file_name(path)))
    };
    path == mention || path.ends_with(&format!("/{mention}")) || is_pattern() || in_any_folder()
}

pub(super) fn mentions(text: &str, path: &str) -> bool {
    mentioned(text).iter().any(|mention| means(mention, path))
}

pub(super) fn has_extension(path: &str, extensions: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| extensions.split(' ').any(|it| it.eq_ignore_ascii_case(own)))
}

pub(super) fn is_documentation(path: &str) -> bool {
    has_extension(path, "md mdx rst adoc")
}
