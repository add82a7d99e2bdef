//! How far one picture may be from another.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{GrayImage, ImageResult, Luma, Rgba, RgbaImage};
use std::fmt;
use std::path::Path;

/// Drivers filter and round differently, so a pixel may be this many levels of 255 away.
const LEVELS: u8 = 6;
/// The pixels that may be further, as a driver may put a sample on the other side of an edge.
const OUTLIERS: usize = 32;
/// The greatest mean error of the other pixels, which catches a faint change to all of them.
const MEAN: f32 = 1.0;

/// The error of each pixel's worst channel.
pub struct Difference(GrayImage);

impl Difference {
    pub fn between(stored: &RgbaImage, got: &RgbaImage) -> Self {
        assert_eq!(stored.dimensions(), got.dimensions());
        Self(GrayImage::from_fn(got.width(), got.height(), |x, y| {
            let [a, b] = [stored, got].map(|picture| premultiplied(picture[(x, y)]));
            Luma([(0..4).map(|channel| a[channel].abs_diff(b[channel])).fold(0, u8::max)])
        }))
    }

    pub fn is_tolerated(&self) -> bool {
        self.outliers() <= OUTLIERS && self.mean() <= MEAN
    }

    /// Outliers in red, and smaller errors in amplified grey.
    pub fn picture(&self) -> RgbaImage {
        RgbaImage::from_fn(self.0.width(), self.0.height(), |x, y| match self.0[(x, y)][0] {
            error @ ..=LEVELS => Rgba([error * 24, error * 24, error * 24, 255]),
            _ => Rgba([255, 0, 0, 255]),
        })
    }

    fn outliers(&self) -> usize {
        self.0.iter().filter(|&&error| error > LEVELS).count()
    }

    fn mean(&self) -> f32 {
        let small = self.0.iter().filter(|&&error| error <= LEVELS);
        small.map(|&error| f32::from(error)).sum::<f32>() / self.0.len() as f32
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (outliers, mean) = (self.outliers(), self.mean());
        write!(f, "{outliers} outliers (limit {OUTLIERS}), mean error {mean:.2} (limit {MEAN})")
    }
}

/// The straight colour of a nearly clear pixel is mostly rounding.
fn premultiplied(Rgba([red, green, blue, alpha]): Rgba<u8>) -> [u8; 4] {
    [red, green, blue, 255].map(|value| ((u32::from(value) * u32::from(alpha) + 127) / 255) as u8)
}

pub fn save(picture: &RgbaImage, path: &Path) -> ImageResult<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let file = std::fs::File::create(path)?;
    let encoder = PngEncoder::new_with_quality(file, CompressionType::Best, FilterType::Adaptive);
    picture.write_with_encoder(encoder)
}

#[test]
fn rounding_and_a_few_edge_pixels_pass_but_a_patch_or_a_faint_tint_does_not() {
    let grey = |changed: u32, by: u8| {
        RgbaImage::from_fn(96, 72, |x, y| {
            Rgba([100, if y * 96 + x < changed { 100 + by } else { 100 }, 100, 255])
        })
    };
    let passes = |changed, by| Difference::between(&grey(0, 0), &grey(changed, by)).is_tolerated();
    assert!(passes(u32::MAX, 1) && passes(OUTLIERS as u32, 155));
    assert!(!passes(u32::MAX, 2) && !passes(OUTLIERS as u32 + 1, LEVELS + 1));
}
