//! Saving the picture under a name that is free.

use crate::{output, terminal};
use anyhow::Result;
use fire_core::Picture;
use std::path::{Path, PathBuf};

/// Writes `NAME-001.png`, or the first higher number, into the current folder.
pub fn save(picture: &Picture, model: Option<&Path>) -> Result<PathBuf> {
    let stem = model.and_then(Path::file_stem).unwrap_or("fire".as_ref());
    let named = |number: u64| {
        let mut name = stem.to_owned();
        name.push(format!("-{number:03}.png"));
        PathBuf::from(name)
    };
    let file = named((1..).find(|&it| named(it).symlink_metadata().is_err()).unwrap_or(u64::MAX));
    output::write_png(&file, picture)?;
    terminal::print(terminal::escape(file.display()))?;
    Ok(file)
}
