//! Writing pictures.

use crate::terminal;
use anyhow::{Context, Result, ensure};
use fire_core::Picture;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// The name of a PNG file, as a flag's value.
pub fn png_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    has_extension(&path, "png").then_some(path).ok_or("the name must end in .png")
}

/// In any letter case.
pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Fails if `path` has no folder to go in, so that no work is done for nothing.
pub fn check_folder(path: &Path) -> Result<()> {
    let folder = folder(path);
    ensure!(
        folder.is_dir(),
        "cannot write {}: there is no folder {}; create it first",
        path.display(),
        folder.display()
    );
    Ok(())
}

/// Writes a PNG file, which appears whole or not at all.
pub fn write_png(path: &Path, picture: &Picture) -> Result<()> {
    let (mut png, extent) = (Vec::new(), picture.extent());
    let color = ExtendedColorType::Rgba8;
    PngEncoder::new(&mut png).write_image(picture.rgba8(), extent.width, extent.height, color)?;
    write(path, || Ok(png))
}

/// Writes what `encode` returns to a file, which appears whole or not at all.
pub fn write(path: &Path, encode: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
    Pending::new(path, encode)?.commit()
}

/// A file that is written under a temporary name, and goes unless it is committed.
pub struct Pending {
    temporary: TempPath,
    path: PathBuf,
}

impl Pending {
    pub fn new(path: &Path, encode: impl FnOnce() -> Result<Vec<u8>>) -> Result<Self> {
        let written = encode().and_then(|bytes| {
            ensure!(!path.is_dir(), "there is a folder of that name");
            // Opened by hand, since tempfile's own files can be read only by their owner.
            let create = |name: &Path| fs::File::create_new(name);
            let mut file =
                tempfile::Builder::new().prefix(".fire-").make_in(folder(path), create)?;
            file.write_all(&bytes)?;
            Ok(file.into_temp_path())
        });
        Ok(Self { temporary: written.with_context(|| cannot_write(path))?, path: path.into() })
    }

    pub fn commit(mut self) -> Result<()> {
        // Not tempfile's `persist` or `keep`, which fail on Windows from 260 characters on.
        fs::rename(&self.temporary, &self.path).with_context(|| cannot_write(&self.path))?;
        self.temporary.disable_cleanup(true);
        Ok(())
    }
}

/// Removes a file that is about to be replaced, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.with_context(|| cannot_write(path)),
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", terminal::path(path))
}

/// The folder that holds `path`.
pub fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_of_over_260_characters_is_written_and_replaced() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("a".repeat(150)).join("b".repeat(150));
        fs::create_dir_all(&folder).unwrap();
        let path = folder.join("c.png");
        for content in [b"old", b"new"] {
            write(&path, || Ok(content.into())).unwrap();
            assert_eq!(fs::read(&path).unwrap(), content);
        }
        drop(Pending::new(&path, || Ok(b"never".into())).unwrap());
        assert_eq!(
            (fs::read(&path).unwrap(), folder.read_dir().unwrap().count()),
            (b"new".into(), 1)
        );
    }
}
