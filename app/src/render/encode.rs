//! From a frame to the bytes of its files.

use super::frame::Frame;
use super::shots::Shot;
use super::world::World;
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use exr::prelude::{Blocks, Compression, Encoding, LineOrder, SpecificChannels, Vec2};
use exr::prelude::{Image, WritableImage, f16};
use fire_core::glam::{Mat3, Quat, Vec3};
use fire_core::{Bounds, Extent, Outputs};
use image::codecs::{jpeg::JpegEncoder, png::PngEncoder, webp::WebPEncoder};
use image::{ExtendedColorType, ImageBuffer, ImageEncoder, Rgba};
use std::io::{Cursor, Write};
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

    pub fn check_size(self, Extent { width, height }: Extent) -> Result<()> {
        const WEBP_SIDE: u32 = 16_384;
        ensure!(
            self != Self::Webp || width.max(height) <= WEBP_SIDE,
            "a picture of {width}x{height} is above WebP's limit of {WEBP_SIDE} pixels a side"
        );
        Ok(())
    }
}

/// What an image file shows, and in which format.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Picture(PictureFormat),
    DepthExr,
    DepthNpy,
    DepthPng,
    NormalsPng,
    NormalsNpy,
    Ids,
    Mask,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum NormalSpace {
    World,
    /// x to the right, y up and z towards the camera
    Camera,
}

/// The unit that most tools assume for depths.
pub const MILLIMETRE: f64 = 1e-3;

/// How one model's values are stored.
#[derive(Clone, Copy)]
pub struct Encoder {
    pub quality: u8,
    pub is_lossy: bool,
    pub world: World,
    /// What a stored depth of 1 is in the dataset's units.
    pub depth_unit: f64,
    pub normal_space: NormalSpace,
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
            Self::DepthExr | Self::DepthNpy | Self::DepthPng | Self::Mask => outputs.depth = true,
            Self::NormalsPng | Self::NormalsNpy => outputs.normals = true,
            Self::Ids => outputs.ids = true,
        }
    }

    pub fn is_depth(self) -> bool {
        matches!(self, Self::DepthExr | Self::DepthNpy | Self::DepthPng)
    }

    pub fn is_normals(self) -> bool {
        matches!(self, Self::NormalsPng | Self::NormalsNpy)
    }
}

/// The unit of 16-bit depths: `wanted`, or else millimetres, which most tools assume, unless the
/// model is too far or too near for those.
pub fn png_depth_unit(
    wanted: Option<f64>,
    shots: &[Shot],
    bounds: Bounds,
    world: &World,
) -> Result<f64> {
    let farthest = |Shot { camera, .. }: &Shot| {
        let ahead = camera.rotation() * Vec3::NEG_Z;
        ahead.dot(bounds.center() - camera.position()) + ahead.abs().dot(bounds.half_extents())
    };
    let seen = shots.iter().filter(|_| !bounds.is_empty());
    let farthest = f64::from(seen.map(farthest).fold(0.0, f32::max)) * world.scale();
    let least = farthest / f64::from(u16::MAX);
    let unit = wanted.unwrap_or(match farthest {
        0.0 | 1.0..=65.535 => MILLIMETRE,
        _ => format!("1e{}", least.log10().ceil()).parse().unwrap_or(least),
    });
    ensure!(
        unit >= least,
        "depths reach {farthest:.3}, more than a 16-bit PNG holds in steps of {unit}; write them as \
         .npy, or give a larger --depth-unit"
    );
    Ok(unit)
}

impl Encoder {
    pub fn has_millimetres(&self) -> bool {
        self.depth_unit == MILLIMETRE
    }

    /// `camera` is its rotation.
    pub fn encode(&self, content: Content, frame: &Frame, camera: Quat) -> Result<Vec<u8>> {
        let Extent { width, height } = frame.extent;
        let (size, rgba8) = ((width as usize, height as usize), frame.rgba8.as_flattened());
        let index = |Vec2(x, y): Vec2<usize>| y * size.0 + x;
        let gain = (self.world.scale() / self.depth_unit) as f32;
        let turn = match self.normal_space {
            NormalSpace::World => self.world.turn().as_mat3(),
            NormalSpace::Camera => Mat3::from_quat(camera.inverse()),
        };
        let depths = frame.depth.iter().map(|depth| depth * gain);
        let normals = frame.normals.iter().map(|&normal| turn * normal);
        let mut file = Cursor::new(Vec::new());
        let mut png = |bytes: &[u8], color| {
            PngEncoder::new(&mut file).write_image(bytes, width, height, color)
        };
        match content {
            Content::Picture(PictureFormat::Png) => png(rgba8, ExtendedColorType::Rgba8)?,
            Content::Picture(PictureFormat::Jpg) => {
                let pixels = ImageBuffer::<Rgba<u8>, _>::from_raw(width, height, rgba8);
                JpegEncoder::new_with_quality(&mut file, self.quality)
                    .encode_image(&pixels.context("the frame is incomplete")?)?;
            }
            Content::Picture(PictureFormat::Webp) if self.is_lossy => {
                lossy_webp(&mut file, frame, self.quality)?;
            }
            Content::Picture(PictureFormat::Webp) => {
                let color = ExtendedColorType::Rgba8;
                WebPEncoder::new_lossless(&mut file).write_image(rgba8, width, height, color)?;
            }
            Content::Picture(PictureFormat::Exr) => {
                let channels = SpecificChannels::rgba(|at| -> (f16, f16, f16, f16) {
                    frame.light[index(at)].to_array().map(f16::from_f32).into()
                });
                Image::from_encoded_channels(size, EXR, channels).write().to_buffered(&mut file)?;
            }
            Content::DepthExr => {
                // `Z` is OpenEXR's name for depth, but OpenCV reads only `Y` as a grey image.
                let channels = SpecificChannels::build().with_channel("Y").with_channel("Z");
                let channels = channels.with_pixel_fn(|at| -> (f32, f32) {
                    [frame.depth[index(at)] * gain; 2].into()
                });
                Image::from_encoded_channels(size, EXR, channels).write().to_buffered(&mut file)?;
            }
            Content::DepthNpy => return Ok(npy(&[height, width], depths)),
            Content::DepthPng => {
                let mut encoder = png::Encoder::new(&mut file, width, height);
                encoder.set_depth(png::BitDepth::Sixteen);
                encoder.set_compression(png::Compression::Fast);
                encoder.add_text_chunk("depth_unit".into(), self.depth_unit.to_string())?;
                // 0 stays the sign of no surface.
                let sample = |depth: f32| (depth.round() as u16).max((depth > 0.0).into());
                let samples: Vec<_> = depths.map(|depth| sample(depth).to_be_bytes()).collect();
                let mut writer = encoder.write_header()?;
                writer.write_image_data(samples.as_flattened())?;
                writer.finish()?;
            }
            Content::NormalsPng => {
                let samples: Vec<_> = normals.map(normal_samples).collect();
                png(samples.as_flattened().as_flattened(), ExtendedColorType::Rgb16)?;
            }
            Content::NormalsNpy => {
                return Ok(npy(&[height, width, 3], normals.flat_map(|it| it.to_array())));
            }
            Content::Ids => {
                let ids = frame.ids.iter().map(|&id| u16::try_from(id).map(u16::to_ne_bytes));
                png(ids.collect::<Result<Vec<_>, _>>()?.as_flattened(), ExtendedColorType::L16)?;
            }
            Content::Mask => {
                let mask = frame.depth.iter().map(|&depth| if depth > 0.0 { 255 } else { 0 });
                png(&mask.collect::<Vec<_>>(), ExtendedColorType::L8)?;
            }
        }
        Ok(file.into_inner())
    }
}

/// Black is no unit vector, so it can stand for no surface.
fn normal_samples(normal: Vec3) -> [[u8; 2]; 3] {
    if normal == Vec3::ZERO {
        return [[0; 2]; 3];
    }
    let samples = ((normal + 1.0) / 2.0 * f32::from(u16::MAX)).round();
    samples.to_array().map(|value| (value as u16).to_ne_bytes())
}

/// An array of 32-bit floats in version 1.0 of NumPy's format.
fn npy(shape: &[u32], values: impl Iterator<Item = f32>) -> Vec<u8> {
    // With the 10 bytes before it and its newline, the header fills 128.
    const HEADER: usize = 117;
    let sides = shape.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({sides}), }}");
    let mut file = b"\x93NUMPY\x01\x00".to_vec();
    file.extend((HEADER as u16 + 1).to_le_bytes());
    file.extend(format!("{header:HEADER$}\n").bytes());
    file.reserve_exact(4 * shape.iter().map(|&side| side as usize).product::<usize>());
    file.extend(values.flat_map(f32::to_le_bytes));
    file
}

/// The alpha stays lossless.
fn lossy_webp(file: impl Write, frame: &Frame, quality: u8) -> Result<()> {
    const SIDE: u32 = 16_383;
    let (Extent { width, height }, mut pixels) = (frame.extent, frame.rgba8.clone());
    ensure!(width.max(height) <= SIDE, "a lossy WebP has a limit of {SIDE} pixels a side");
    bleed(&mut pixels, width as usize);
    let mut parameters = image_webp::EncoderParams::default();
    (parameters.use_lossy, parameters.lossy_quality) = (true, quality);
    let mut encoder = image_webp::WebPEncoder::new(file);
    encoder.set_params(parameters);
    Ok(encoder.encode(pixels.as_flattened(), width, height, image_webp::ColorType::Rgba8)?)
}

/// Gives the transparent pixels beside an edge its colour. Their black would else leak into it,
/// since neighbours share their chroma.
fn bleed(pixels: &mut [[u8; 4]], width: usize) {
    for at in 0..pixels.len() {
        if pixels[at][3] == 0 {
            let (x, y) = (at % width, at / width);
            let rows = y.saturating_sub(2)..(y + 3).min(pixels.len() / width);
            let columns = x.saturating_sub(2)..(x + 3).min(width);
            let near = rows.flat_map(|y| &pixels[y * width..][columns.clone()]);
            if let Some(&[red, green, blue, 1..=255]) = near.max_by_key(|pixel| pixel[3]) {
                pixels[at] = [red, green, blue, 0];
            }
        }
    }
}
