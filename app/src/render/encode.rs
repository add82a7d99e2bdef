//! From a frame to the bytes of its files.

use anyhow::{Context, Result};
use clap::ValueEnum;
use exr::prelude::{Blocks, Compression, Encoding, LineOrder, SpecificChannels, Vec2};
use exr::prelude::{Image, WritableImage, f16};
use fire_core::glam::Vec3;
use fire_core::{Outputs, Picture};
use image::codecs::{jpeg::JpegEncoder, png::PngEncoder, webp::WebPEncoder};
use image::{EncodableLayout, ExtendedColorType, ImageBuffer, ImageEncoder, Rgba};
use std::io::Cursor;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum PictureFormat {
    Png,
    #[value(alias = "jpeg")]
    Jpg,
    Webp,
    Exr,
}

impl PictureFormat {
    /// The format that the extension names.
    pub fn of(path: &Path) -> Option<Self> {
        Self::from_str(path.extension()?.to_str()?, true).ok()
    }

    pub fn extension(self) -> String {
        crate::gpu::flag_value(&self)
    }
}

/// What an image file shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Picture(PictureFormat),
    Depth,
    Normals,
    Ids,
}

/// Lossless, and read by everything. Rows in order make the same bytes in every run.
const EXR: Encoding = Encoding {
    compression: Compression::ZIP16,
    blocks: Blocks::ScanLines,
    line_order: LineOrder::Increasing,
};

impl Content {
    /// Has a frame keep what this needs.
    pub fn ask(self, outputs: &mut Outputs) {
        match self {
            Self::Picture(format) => outputs.linear_color |= format == PictureFormat::Exr,
            Self::Depth => outputs.depth = true,
            Self::Normals => outputs.normals = true,
            Self::Ids => outputs.ids = true,
        }
    }

    pub fn encode(self, picture: &Picture, jpeg_quality: u8) -> Result<Vec<u8>> {
        const MISSING: &str = "the frame did not keep this output";
        let (width, height) = (picture.extent().width, picture.extent().height);
        let size = (width as usize, height as usize);
        let index = |Vec2(x, y): Vec2<usize>| y * size.0 + x;
        let mut file = Cursor::new(Vec::new());
        let mut png = |bytes: &[u8], color| {
            PngEncoder::new(&mut file).write_image(bytes, width, height, color)
        };
        match self {
            Self::Picture(PictureFormat::Png) => png(picture.rgba8(), ExtendedColorType::Rgba8)?,
            Self::Picture(PictureFormat::Jpg) => {
                let pixels = ImageBuffer::<Rgba<u8>, _>::from_raw(width, height, picture.rgba8());
                JpegEncoder::new_with_quality(&mut file, jpeg_quality)
                    .encode_image(&pixels.context(MISSING)?)?;
            }
            Self::Picture(PictureFormat::Webp) => {
                let color = ExtendedColorType::Rgba8;
                WebPEncoder::new_lossless(&mut file).write_image(
                    picture.rgba8(),
                    width,
                    height,
                    color,
                )?;
            }
            Self::Picture(PictureFormat::Exr) => {
                let light = picture.linear_color().context(MISSING)?;
                let channels = SpecificChannels::rgba(|at| -> (f16, f16, f16, f16) {
                    light[index(at)].to_array().map(f16::from_f32).into()
                });
                Image::from_encoded_channels(size, EXR, channels).write().to_buffered(&mut file)?;
            }
            Self::Depth => {
                let depth = picture.depth().context(MISSING)?;
                // `Z` is OpenEXR's name for depth, but OpenCV reads only `Y` as a grey image.
                let channels = SpecificChannels::build().with_channel("Y").with_channel("Z");
                let channels = channels.with_pixel_fn(|at| (depth[index(at)], depth[index(at)]));
                Image::from_encoded_channels(size, EXR, channels).write().to_buffered(&mut file)?;
            }
            Self::Normals => {
                let normals = picture.normals().context(MISSING)?.iter();
                let samples: Vec<_> = normals.flat_map(|&normal| normal_samples(normal)).collect();
                png(samples.as_bytes(), ExtendedColorType::Rgb16)?;
            }
            Self::Ids => {
                let ids = picture.ids().context(MISSING)?.iter().map(|&id| u16::try_from(id));
                png(ids.collect::<Result<Vec<_>, _>>()?.as_bytes(), ExtendedColorType::L16)?;
            }
        }
        Ok(file.into_inner())
    }
}

/// Black is no unit vector, so it can stand for no surface.
fn normal_samples(normal: Vec3) -> [u16; 3] {
    if normal == Vec3::ZERO {
        return [0; 3];
    }
    ((normal + 1.0) / 2.0 * f32::from(u16::MAX)).round().to_array().map(|value| value as u16)
}
