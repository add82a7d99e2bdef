//! Warnings as every command gives them: all in JSON, and the first few to people.

use fire_core::Model;
use serde::Serialize;
use std::fmt;

/// Its fields are the keys of the JSON.
#[derive(Clone, Serialize)]
pub struct Warning {
    kind: &'static str,
    place: String,
    message: String,
}

impl Warning {
    /// One about the model as a whole.
    pub fn new(kind: &'static str, message: &str) -> Self {
        Self { kind, place: String::new(), message: message.into() }
    }

    /// What the loader skipped or replaced.
    pub fn all_of(model: &Model) -> Vec<Self> {
        let copy = |warning: &fire_core::Warning| Self {
            place: warning.place().into(),
            ..Self::new(warning.kind().name(), warning.message())
        };
        model.warnings().iter().map(copy).collect()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.place.is_empty() { "" } else { ": " };
        write!(f, "{}{separator}{}", self.place, self.message)
    }
}

/// The first warnings, and how many more there are.
pub fn summary(warnings: &[impl fmt::Display]) -> Vec<String> {
    const MOST: usize = 20;
    let mut lines: Vec<_> = warnings.iter().take(MOST).map(ToString::to_string).collect();
    if let rest @ 1.. = warnings.len().saturating_sub(MOST) {
        lines.push(format!("and {rest} more, which `fire inspect --json` lists"));
    }
    lines
}
