//! The kinds of decision, and what an entry says about each.

use crate::choices::entry::Confidence;

/// Those that a reviewer can least afford to miss come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    Test,
    Error,
    Setting,
    Default,
    Dependency,
    Removal,
    Signature,
    StoredField,
    Route,
    Variable,
    Flag,
    SerialisedField,
    Tool,
}

pub(super) struct Wording {
    /// Starts the headline.
    pub(super) verb: &'static str,
    /// Ends the scenario: what follows from the choice, and what could have been chosen instead.
    pub(super) consequence: &'static str,
    /// Part of the stable id: to reword it gives every entry of the topic a twin.
    pub(super) gap: &'static str,
    pub(super) reach: &'static str,
}

impl Topic {
    /// The rules whose violations make such a decision unsound.
    pub(super) fn rules(self) -> &'static [&'static str] {
        match self {
            Self::Test => &["test-changed-to-pass", "unexplained-drift"],
            Self::Error => &["escaped-fakery", "suppressed-null", "laundered-uncertainty"],
            Self::Setting | Self::Default => &["hardcoded-prior"],
            _ => &[],
        }
    }

    /// A manifest or a signature states its decision outright; in logic it is inferred.
    pub(super) fn confidence(self) -> Confidence {
        if self <= Self::Default { Confidence::Low } else { Confidence::Medium }
    }

    /// Such decisions are read best as one list, wherever they are made.
    pub(super) fn is_one_list(self) -> bool {
        use Topic::*;
        matches!(self, Default | Removal | Signature | StoredField | Variable | SerialisedField | Tool)
    }

    pub(super) fn wording(self) -> Wording {
        let [verb, consequence, gap, reach] = match self {
            Self::Test => [
                "Weaken",
                "A fault that failed the test run before can now pass it. The code could have been mended instead.",
                "that these tests may check less",
                "Later changes lose this protection, and a green run proves less than it did.",
            ],
            Self::Error => [
                "Swallow errors of",
                "The caller cannot tell such a failure from a normal result. The error could have been passed on.",
                "what should happen when this fails",
                "Callers come to rely on calls that never fail, and an outage shows only as missing or stale results.",
            ],
            Self::Setting => [
                "Set",
                "Every run that meets such a value gets the behaviour that it selects. \
                 Another value could have been chosen, or the user could have been given a setting.",
                "which value to use",
                "Every run is bound by these values, and to change one takes a change to the project.",
            ],
            Self::Default => [
                "Default",
                "Whoever gives no value gets this one without being asked. A value could have been required.",
                "what applies when no value is given",
                "Users come to depend on a default, so to change it later changes their results silently.",
            ],
            Self::Dependency | Self::Tool => [
                if self == Self::Tool { "Develop with" } else { "Depend on" },
                "Whoever installs the project fetches and trusts that code. \
                 The project's own code, or a package that it already has, could have done the work.",
                "that a package may be added, or which",
                "The project takes on the package's licence, updates and vulnerabilities.",
            ],
            Self::Removal => [
                "Remove public",
                "Code elsewhere that uses the old name stops working. It could have been kept, or deprecated first.",
                "that this may be removed",
                "Every user of the old name has to change with this release.",
            ],
            Self::Signature => [
                "Change the signature of",
                "The old form could have been kept beside the new one.",
                "that this interface changes, or how",
                "Callers and implementers are written against the new form from now on.",
            ],
            Self::StoredField => [
                "Store",
                "Records written from now on have this shape, and older ones do not. It could have had another, or not be kept.",
                "what is stored, or under which name",
                "To rename or drop stored data later takes a migration.",
            ],
            Self::SerialisedField => [
                "Add field",
                "Data of this type now carries the field, and older data lacks it. The shape could have stayed as it was.",
                "that this data gains a field",
                "Whatever reads or writes the data comes to depend on the field's name and type.",
            ],
            Self::Route => [
                "Serve",
                "Any client that reaches the service can call this. It could have had another address, or stayed internal.",
                "that this endpoint exists, or where",
                "Clients will hard-code the address, and it has to be secured and kept working.",
            ],
            Self::Variable => [
                "Use env var",
                "A deployment behaves differently depending on what is set. An existing setting could have served.",
                "that the environment controls this",
                "Every deployment has to know the name, and to rename it breaks those that set it.",
            ],
            Self::Flag => [
                "Add flag",
                "A user who passes it gets other behaviour. It could have had another name, or not be offered.",
                "that this option exists, or what it is called",
                "Scripts will depend on the flag's name and default.",
            ],
        };
        Wording { verb, consequence, gap, reach }
    }
}
