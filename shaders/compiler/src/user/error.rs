//! Errors that name the user's file and line.

use std::fmt;
use std::path::{Path, PathBuf};

/// Somewhere in a user's file.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Place {
    pub(super) file: PathBuf,
    /// From 1, as is the column. Both are 0 for the file as a whole.
    pub(super) line: u32,
    column: u32,
    text: String,
}

impl Place {
    pub(super) fn new(file: &Path, source: &str, offset: usize) -> Self {
        let (before, after) = source.split_at(source.floor_char_boundary(offset));
        let start = before.rsplit('\n').next().unwrap_or_default();
        Self {
            file: file.to_owned(),
            line: before.matches('\n').count() as u32 + 1,
            column: start.chars().count() as u32 + 1,
            text: format!("{start}{}", after.lines().next().unwrap_or_default()),
        }
    }

    pub(super) fn whole(file: &Path) -> Self {
        Self { file: file.to_owned(), line: 0, column: 0, text: String::new() }
    }

    pub(super) fn error(&self, message: impl Into<String>) -> Error {
        Error { place: self.clone(), message: message.into() }
    }
}

/// What is wrong with a shader, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    place: Place,
    message: String,
}

impl Error {
    pub(super) fn in_file(file: &Path, message: impl Into<String>) -> Self {
        Place::whole(file).error(message)
    }

    /// The user's file.
    pub fn file(&self) -> &Path {
        &self.place.file
    }

    /// From 1, unless the whole file is meant.
    pub fn line(&self) -> Option<u32> {
        Some(self.place.line).filter(|&line| line > 0)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 160;
        let (Place { file, line, column, text }, message) = (&self.place, &self.message);
        if *line == 0 {
            return write!(f, "{}: {message}", file.display());
        }
        write!(f, "{}:{line}:{column}: {message}", file.display())?;
        // `{:#}` quotes the line too.
        if !f.alternate() || *column as usize > SHOWN {
            return Ok(());
        }
        let shown = text.chars().take(SHOWN).map(|it| if it.is_control() { ' ' } else { it });
        write!(f, "\n    {}\n    {:>2$}", shown.collect::<String>(), "^", *column as usize)
    }
}

impl std::error::Error for Error {}
