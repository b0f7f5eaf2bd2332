//! The closed vocabularies of the tree, read in any letter case and spacing.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

/// Text reduced to what tells one name from another: `**Finding Open**` and `finding-open` fold alike.
pub(super) fn folded(text: &str) -> String {
    text.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a value stands for "nothing here": blank, a dash, `none` and its reason, or a `<placeholder>`.
pub(super) fn is_nothing(value: &str) -> bool {
    let first = folded(value.split_whitespace().next().unwrap_or_default());
    value.starts_with('<')
        || value.starts_with("{{")
        || folded(value).is_empty()
        || matches!(first.as_str(), "none" | "null" | "na")
}

macro_rules! vocabulary {
    ($(#[$documentation:meta])* $visibility:vis $name:ident { $($variant:ident = $spelling:literal),+ $(,)? }) => {
        $(#[$documentation])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        $visibility enum $name { $($variant),+ }

        impl $name {
            pub(super) const ALL: &[Self] = &[$(Self::$variant),+];

            pub(super) fn name(self) -> &'static str {
                [$($spelling),+][self as usize]
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(written: &str) -> Result<Self, String> {
                let known = Self::ALL.iter().find(|known| folded(known.name()) == folded(written));
                known.copied().ok_or_else(|| format!("use one of {}", [$($spelling),+].join(", ")))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(self.name())
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }
    };
}

vocabulary! {
    /// How strong the evidence is.
    pub Tier { Words = "tier-0", Screenshots = "tier-1", Diff = "tier-2", Test = "tier-3" }
}

vocabulary! {
    pub Severity { Critical = "critical", High = "high", Medium = "medium", Low = "low" }
}

vocabulary! {
    /// How far a finding has come, by the files in its folder.
    pub Stage { Open = "open", Investigated = "investigated", OutOfScope = "out-of-scope", Resolved = "resolved" }
}

vocabulary! {
    /// The status of a row of the coverage map.
    pub(crate) Progress { NotStarted = "not-started", FindingOpen = "finding-open", Resolved = "resolved", Verified = "verified" }
}

impl Tier {
    /// The first tier that a text names, as in `tier-2 (automated diff)`.
    pub(super) fn within(text: &str) -> Option<Self> {
        let text = text.to_lowercase();
        let digits = text.split("tier").skip(1).map(|rest| rest.trim_start_matches(['-', '_', ' ']));
        let mut numbers = digits.filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
        numbers.next().and_then(|number: usize| Self::ALL.get(number).copied())
    }
}

impl Stage {
    pub(super) fn is_open(self) -> bool {
        self <= Self::Investigated
    }
}

/// A finding's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(pub(super) u32);

impl Id {
    pub(super) const LAST: Self = Self(999);
}

impl FromStr for Id {
    type Err = String;

    /// Takes `7`, `007`, `#007` and `007-some-slug`.
    fn from_str(written: &str) -> Result<Self, String> {
        let number = written.trim().trim_start_matches('#').split(['-', '_', ' ']).next().unwrap_or_default();
        number.parse().map(Self).map_err(|_| "give a finding's id, such as 007".to_owned())
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:03}", self.0)
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
