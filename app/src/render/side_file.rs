//! What is already there under the name of a table. Other tools use the same names.

use crate::terminal;
use anyhow::{Result, ensure};
use serde_json::Value;
use std::io::ErrorKind;
use std::path::PathBuf;

pub struct SideFile {
    pub path: PathBuf,
    /// `None` if there is no file, and null if it cannot be parsed.
    found: Option<Value>,
    is_replaceable: bool,
}

impl SideFile {
    /// `is_ours` tells by the keys whether fire wrote the file.
    pub fn read(path: PathBuf, is_ours: fn(&Value) -> bool) -> Self {
        let is_absent = path.symlink_metadata().is_err_and(|it| it.kind() == ErrorKind::NotFound);
        let found = (!is_absent).then(|| parse(&path).unwrap_or_default());
        Self { is_replaceable: found.as_ref().is_none_or(is_ours), path, found }
    }

    pub fn json(&self) -> Option<&Value> {
        self.found.as_ref()
    }

    pub fn check_replaceable(&self) -> Result<()> {
        ensure!(
            self.is_replaceable,
            "{} is not as fire writes it, so it is not replaced; move it, or write to another name or folder",
            terminal::path(&self.path)
        );
        Ok(())
    }

    /// Whether the file says all that `wanted` does. It may say more.
    pub fn holds(&self, wanted: &Value) -> bool {
        self.found.as_ref().is_some_and(|found| includes(found, wanted))
    }
}

/// The JSON in a regular file.
pub fn parse(path: &std::path::Path) -> Option<Value> {
    // Opening a pipe would wait for a writer.
    let file = std::fs::File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    serde_json::from_reader(std::io::BufReader::new(file)).ok()
}

/// Whether `value` is an object with every `required` key, and no other but `optional` ones.
pub fn has_keys(value: &Value, required: &[&str], optional: &[&str]) -> bool {
    let is_known =
        |key: &String| required.contains(&key.as_str()) || optional.contains(&key.as_str());
    value.as_object().is_some_and(|object| {
        required.iter().all(|key| object.contains_key(*key)) && object.keys().all(is_known)
    })
}

fn includes(found: &Value, wanted: &Value) -> bool {
    // Sines differ in their last digit between systems.
    const TOLERANCE: f64 = 1e-5;
    match (found, wanted) {
        (Value::Object(found), Value::Object(wanted)) => wanted
            .iter()
            .all(|(key, wanted)| found.get(key).is_some_and(|found| includes(found, wanted))),
        (Value::Array(found), Value::Array(wanted)) => {
            found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| includes(a, b))
        }
        _ => match found.as_f64().zip(wanted.as_f64()).filter(|_| wanted.is_f64()) {
            Some((found, wanted)) => (found - wanted).abs() <= TOLERANCE * wanted.abs().max(1.0),
            None => found == wanted,
        },
    }
}
