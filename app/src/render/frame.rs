//! A frame's pixels on the host, put together from what the device drew.

use super::budget::Share;
use super::tiles::Part;
use anyhow::{Context, Result};
use fire_core::glam::{Vec3, Vec4};
use fire_core::{Extent, Outputs, Picture, Pictures};
use std::sync::LazyLock;

/// Each output means what it does in a [`Picture`], and is empty unless it was asked for.
pub struct Frame {
    pub extent: Extent,
    pub rgba8: Vec<[u8; 4]>,
    pub light: Vec<Vec4>,
    pub depth: Vec<f32>,
    pub normals: Vec<Vec3>,
    pub ids: Vec<u32>,
    _memory: Option<Share>,
}

impl Frame {
    pub fn bytes(extent: Extent, outputs: Outputs) -> u64 {
        let kept = [
            (outputs.linear_color, 16),
            (outputs.depth, 4),
            (outputs.normals, 12),
            (outputs.ids, 4),
        ];
        let more: u64 =
            kept.into_iter().filter_map(|(is_kept, size)| is_kept.then_some(size)).sum();
        (4 + more) * pixels(extent)
    }

    pub fn new(extent: Extent, outputs: Outputs, memory: Option<Share>) -> Result<Self> {
        fn plane<T: Clone + Default>(extent: Extent, is_kept: bool) -> Result<Vec<T>> {
            let (mut values, count) = (Vec::new(), usize::from(is_kept) * pixels(extent) as usize);
            let reserved = values.try_reserve_exact(count).ok();
            reserved.context("there is not enough memory for a picture of this --size")?;
            values.resize(count, T::default());
            Ok(values)
        }
        Ok(Self {
            extent,
            rgba8: plane(extent, true)?,
            light: plane(extent, outputs.linear_color)?,
            depth: plane(extent, outputs.depth)?,
            normals: plane(extent, outputs.normals)?,
            ids: plane(extent, outputs.ids)?,
            _memory: memory,
        })
    }

    /// Takes what was drawn for `part`.
    pub fn put(&mut self, part: &Part, picture: &Picture) {
        let extent = self.extent;
        if part.has_color {
            let rgba8 = Some(picture.rgba8().as_chunks().0);
            paste(&mut self.rgba8, extent, part, rgba8, Some((linear, encoded)));
            let same = (std::convert::identity as _, std::convert::identity as _);
            paste(&mut self.light, extent, part, picture.linear_color(), Some(same));
        }
        paste(&mut self.depth, extent, part, picture.depth(), None);
        paste(&mut self.normals, extent, part, picture.normals(), None);
        paste(&mut self.ids, extent, part, picture.ids(), None);
    }

    /// Takes one picture of a batch.
    pub fn take(&mut self, pictures: &Pictures<'_>, index: usize) {
        fn copy<T: Copy>(to: &mut [T], all: Option<&[T]>, index: usize) {
            to.copy_from_slice(&all.unwrap_or_default()[index * to.len()..][..to.len()]);
        }
        copy(&mut self.rgba8, Some(pictures.rgba8().as_chunks().0), index);
        copy(&mut self.depth, pictures.depth(), index);
        copy(&mut self.normals, pictures.normals(), index);
        copy(&mut self.ids, pictures.ids(), index);
    }
}

pub fn pixels(extent: Extent) -> u64 {
    u64::from(extent.width) * u64::from(extent.height)
}

/// To and from the space in which samples are averaged.
type Averaging<T> = (fn(T) -> Vec4, fn(Vec4) -> T);

fn paste<T: Copy>(
    to: &mut [T],
    extent: Extent,
    part: &Part,
    from: Option<&[T]>,
    averaging: Option<Averaging<T>>,
) {
    let (Some(from), area, factor) = (from, part.area, part.factor as usize) else { return };
    let rows = to.chunks_exact_mut(extent.width as usize).skip(area.y as usize);
    let pitch = part.drawn().width as usize;
    // The last tiles overhang the picture.
    let width = area.extent.width.min(extent.width - area.x) as usize;
    for (row, band) in rows.zip(from.chunks_exact(pitch * factor)) {
        let row = &mut row[area.x as usize..][..width];
        let Some((decode, encode)) = averaging.filter(|_| factor > 1) else {
            row.copy_from_slice(&band[..width]);
            continue;
        };
        for (x, pixel) in row.iter_mut().enumerate() {
            let samples = band.chunks_exact(pitch).flat_map(|it| &it[x * factor..][..factor]);
            let sum: Vec4 = samples.map(|&sample| decode(sample)).sum();
            *pixel = encode(sum / (factor * factor) as f32);
        }
    }
}

/// Premultiplied, so that what is transparent lends an edge no colour.
fn linear([red, green, blue, alpha]: [u8; 4]) -> Vec4 {
    static LIGHT: LazyLock<[f32; 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| match byte as f32 / 255.0 {
            low @ ..=0.04045 => low / 12.92,
            high => ((high + 0.055) / 1.055).powf(2.4),
        })
    });
    let light = |byte: u8| LIGHT[usize::from(byte)];
    Vec4::new(light(red), light(green), light(blue), 1.0) * (f32::from(alpha) / 255.0)
}

fn encoded(color: Vec4) -> [u8; 4] {
    let straight = if color.w > 0.0 { color.truncate() / color.w } else { Vec3::ZERO };
    let srgb = straight.map(|light| match light {
        ..=0.003_130_8 => 12.92 * light,
        _ => 1.055 * light.powf(1.0 / 2.4) - 0.055,
    });
    srgb.extend(color.w).to_array().map(|value| (value * 255.0).round() as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_are_averaged_in_linear_light_and_by_their_coverage() {
        let mean = |a, b| encoded((linear(a) + linear(b)) / 2.0);
        assert_eq!(mean([0, 0, 0, 255], [255; 4]), [188, 188, 188, 255]);
        assert_eq!(mean([0; 4], [200, 100, 50, 255]), [200, 100, 50, 128]);
        assert!((1..=255).all(|byte| mean([byte; 4], [byte; 4]) == [byte; 4]));
    }
}
