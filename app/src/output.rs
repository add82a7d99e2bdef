//! Writing pictures.

use anyhow::{Context, Result, ensure};
use fire_core::Picture;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use std::io::Write;
use std::path::{Path, PathBuf};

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
    let written = encode().and_then(|bytes| Ok(replace(path, &bytes)?));
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    // Opened by hand, since tempfile's own files can be read only by their owner.
    let create = |name: &Path| std::fs::File::create_new(name);
    let mut file = tempfile::Builder::new().prefix(".fire-").make_in(folder(path), create)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
