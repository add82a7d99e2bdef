//! What a loader skipped or replaced.

use std::fmt;

/// The sort of thing that a [`Warning`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// An optional extension is ignored.
    UnsupportedExtension,
    /// An image cannot be read, so its materials do without it.
    MissingImage,
    /// An image cannot be decoded, so its materials do without it.
    UndecodableImage,
    /// A material reads texture coordinates that a mesh lacks, so they are zero.
    MissingUvSet,
    /// Something that cannot be used is left out.
    Skipped,
    /// A wrong value is replaced by a usable one.
    Repaired,
}

impl WarningKind {
    /// The name for logs and JSON, such as `missing_image`.
    pub fn name(self) -> &'static str {
        match self {
            Self::UnsupportedExtension => "unsupported_extension",
            Self::MissingImage => "missing_image",
            Self::UndecodableImage => "undecodable_image",
            Self::MissingUvSet => "missing_uv_set",
            Self::Skipped => "skipped",
            Self::Repaired => "repaired",
        }
    }
}

/// Something in a file that was skipped or replaced. Control characters in its text are escaped.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Warning {
    place: String,
    kind: WarningKind,
    message: String,
}

impl Warning {
    pub(crate) fn new(
        kind: WarningKind,
        place: impl fmt::Display,
        message: impl fmt::Display,
    ) -> Self {
        Self { kind, place: printable(place), message: printable(message) }
    }

    /// The sort of thing that happened.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// Where in the file, such as `/images/3`. Empty for the file as a whole.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// What was wrong and what was done, for people to read.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.place.is_empty() { "" } else { ": " };
        write!(f, "{}{separator}{}", self.place, self.message)
    }
}

/// Text that quotes a user's file, made short and safe enough for a terminal.
pub(crate) fn printable(text: impl fmt::Display) -> String {
    const LONGEST: usize = 1000;
    let mut safe = String::new();
    for (index, character) in text.to_string().chars().enumerate() {
        match character {
            _ if index == LONGEST => return safe + "...",
            _ if character.is_control() => safe.extend(character.escape_debug()),
            _ => safe.push(character),
        }
    }
    safe
}
