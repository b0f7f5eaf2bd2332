//! Paths inside the audited tree: relative to its root, with forward slashes, and empty for the root itself.

use globset::{GlobBuilder, GlobMatcher};

pub fn parent(path: &str) -> &str {
    &path[..last_slash(path).unwrap_or(0)]
}

/// Faster than `rfind` on text this short.
fn last_slash(path: &str) -> Option<usize> {
    path.bytes().rposition(|byte| byte == b'/')
}

pub fn file_name(path: &str) -> &str {
    &path[last_slash(path).map_or(0, |at| at + 1)..]
}

/// The file name up to its first dot.
pub fn stem(path: &str) -> &str {
    file_name(path).split('.').find(|part| !part.is_empty()).unwrap_or_default()
}

/// The folders that hold `path`, nearest first, ending with the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(parent(path)), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub fn child(folder: &str, name: &str) -> String {
    let mut path = String::with_capacity(folder.len() + name.len() + 1);
    path.push_str(folder);
    push(&mut path, name);
    path
}

fn push(path: &mut String, name: &str) {
    if !path.is_empty() {
        path.push('/');
    }
    path.push_str(name);
}

/// Follows a relative path from a folder; `None` when it leads out of the tree.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut path = String::with_capacity(folder.len() + relative.len() + 1);
    for part in folder.split(['/']).chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if path.is_empty() => return None,
            ".." => path.truncate(parent(&path).len()),
            name => push(&mut path, name),
        }
    }
    Some(path)
}

pub fn from_native(relative: &std::path::Path) -> String {
    relative.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// A folder, file or glob from the config, anchored at the root.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern {
    text: String,
    glob: Option<GlobMatcher>,
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let text = join("", written.trim()).ok_or_else(|| format!("`{written}` leads out of the project's root"))?;
        let glob = text.contains(['*', '?', '[', '{']).then(|| GlobBuilder::new(&text).literal_separator(true).build());
        let glob = glob.transpose().map_err(|error| error.to_string())?.map(|glob| glob.compile_matcher());
        Ok(Self { text, glob })
    }
}

impl Pattern {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn matches(&self, path: &str) -> bool {
        let by_glob = |glob: &GlobMatcher| glob.is_match(path) || ancestors(path).any(|folder| glob.is_match(folder));
        is_within(path, &self.text) || self.glob.as_ref().is_some_and(by_glob)
    }

    pub(crate) fn is_glob(&self) -> bool {
        self.glob.is_some()
    }

    /// The outermost folder or file that the pattern names and that holds `path`.
    pub(crate) fn holder<'a>(&self, path: &'a str) -> Option<&'a str> {
        std::iter::once(path).chain(ancestors(path)).take_while(|part| self.matches(part)).last()
    }

    /// Of two patterns that match one file, the one that spells out more of its path wins.
    pub(crate) fn specificity(&self) -> usize {
        self.text.chars().filter(|character| !matches!(character, '*' | '?')).count()
    }
}

pub fn any_matches(patterns: &[Pattern], path: &str) -> bool {
    patterns.iter().any(|pattern| pattern.matches(path))
}
