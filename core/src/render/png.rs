//! A picture as a PNG file.

use super::Picture;
use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use std::{fs, io, path::Path};

impl Picture {
    /// Writes the colours as a PNG file with alpha, whatever the path's extension.
    pub fn save_png(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let (mut bytes, size) = (Vec::new(), self.extent());
        PngEncoder::new(&mut bytes)
            .write_image(self.rgba8(), size.width, size.height, ExtendedColorType::Rgba8)
            .map_err(io::Error::other)?;
        fs::write(path, bytes)
    }
}
