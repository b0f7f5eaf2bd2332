//! How much of each source file was read.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use serde::Serialize;

/// Extensions of programming languages that have no grammar here. Such files are listed as not read.
const OTHER_LANGUAGES: &str = "astro bash bat c cc cjsx clj cljc cljs coffee cpp cr cs cu cxx d dart elm erl ex exs f90 fs gd \
    groovy h hpp hrl hs ipynb java jl kt kts lisp lua m ml mli mm nim pas php pl pm ps1 pyx r rb rkt scala scm sh sol sql \
    svelte swift tcl vb vue zig zsh";

pub(crate) fn is_other_language(path: &str) -> bool {
    static KNOWN: LazyLock<FxHashSet<&str>> = LazyLock::new(|| OTHER_LANGUAGES.split(' ').collect());
    let extension = crate::paths::file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension);
    KNOWN.contains(extension.to_ascii_lowercase().as_str())
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "status", content = "reason", rename_all = "kebab-case")]
pub(crate) enum Coverage {
    Read,
    Partial(String),
    NotRead(String),
}

pub(crate) const UNSUPPORTED: &str = "unsupported language";
const NEEDLESS: &str = "test code, which the chosen rules do not need";
const FAULT: &str = "internal fault in auditscan";

/// A sentence for each of these files on which auditscan itself failed.
pub(crate) fn faults<'f>(files: impl Iterator<Item = (&'f String, &'f Coverage)>) -> Vec<String> {
    let faulted = files.filter(|(_, coverage)| coverage.reason() == Some(FAULT));
    faulted.map(|(path, _)| format!("internal fault on {}", crate::code(path))).collect()
}

impl Coverage {
    pub(crate) fn fault() -> Self {
        Self::NotRead(FAULT.to_owned())
    }

    pub(crate) fn needless() -> Self {
        Self::NotRead(NEEDLESS.to_owned())
    }

    pub(crate) fn is_needless(&self) -> bool {
        self.reason() == Some(NEEDLESS)
    }

    pub(crate) fn status(&self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Partial(_) => "partial",
            Self::NotRead(_) => "not-read",
        }
    }

    pub(crate) fn reason(&self) -> Option<&str> {
        match self {
            Self::Read => None,
            Self::Partial(reason) | Self::NotRead(reason) => Some(reason),
        }
    }
}
