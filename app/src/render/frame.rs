//! A frame's pixels on the host, put together from what the device drew.

use super::budget::Share;
use super::tiles::Part;
use anyhow::{Context, Result};
use bytemuck::Zeroable;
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
    /// While the samples of `rgba8` arrive one by one.
    color_sums: Vec<Vec4>,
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
        Ok(Self {
            extent,
            rgba8: plane(extent, true)?,
            light: plane(extent, outputs.linear_color)?,
            depth: plane(extent, outputs.depth)?,
            normals: plane(extent, outputs.normals)?,
            ids: plane(extent, outputs.ids)?,
            color_sums: Vec::new(),
            _memory: memory,
        })
    }

    /// Takes what was drawn for `part`.
    pub fn put(&mut self, part: &Part, picture: &Picture) -> Result<()> {
        let (extent, rgba8) = (self.extent, Some(picture.rgba8().as_chunks().0));
        let (index, count) = part.sample.unwrap_or((0, 1));
        let add = |sum: &mut Vec4, mean: Vec4| *sum += mean / count as f32;
        if count > 1 {
            if index == 0 {
                self.color_sums = plane(extent, true)?;
            }
            paste(&mut self.color_sums, extent, part, rgba8, |sum, it| add(sum, it.mean(linear)));
            if index + 1 == count {
                let sums = std::mem::take(&mut self.color_sums);
                self.rgba8.iter_mut().zip(sums).for_each(|(pixel, sum)| *pixel = encoded(sum));
            }
        } else if part.has_color && part.factor > 1 {
            paste(&mut self.rgba8, extent, part, rgba8, |to, it| *to = encoded(it.mean(linear)));
        } else if part.has_color {
            paste(&mut self.rgba8, extent, part, rgba8, copy);
        }
        let light = picture.linear_color();
        paste(&mut self.light, extent, part, light, |sum, it| add(sum, it.mean(|light| light)));
        paste(&mut self.depth, extent, part, picture.depth(), copy);
        paste(&mut self.normals, extent, part, picture.normals(), copy);
        paste(&mut self.ids, extent, part, picture.ids(), copy);
        Ok(())
    }

    /// Takes one picture of a batch.
    pub fn take(&mut self, pictures: &Pictures<'_>, index: usize) {
        fn take<T: Copy>(to: &mut [T], all: Option<&[T]>, index: usize) {
            to.copy_from_slice(&all.unwrap_or_default()[index * to.len()..][..to.len()]);
        }
        take(&mut self.rgba8, Some(pictures.rgba8().as_chunks().0), index);
        take(&mut self.depth, pictures.depth(), index);
        take(&mut self.normals, pictures.normals(), index);
        take(&mut self.ids, pictures.ids(), index);
    }
}

/// Zeros, which take no memory until they are written.
fn plane<T: Zeroable>(extent: Extent, is_kept: bool) -> Result<Vec<T>> {
    let values = bytemuck::try_zeroed_vec(usize::from(is_kept) * pixels(extent) as usize).ok();
    values.context("there is not enough memory for a picture of this --size")
}

pub fn pixels(extent: Extent) -> u64 {
    u64::from(extent.width) * u64::from(extent.height)
}

/// What the device drew for one pixel of the frame: a square that starts at the first of `values`.
struct Block<'a, T> {
    values: &'a [T],
    pitch: usize,
    side: usize,
}

impl<T: Copy> Block<'_, T> {
    fn mean(&self, as_light: impl Fn(T) -> Vec4) -> Vec4 {
        let rows = (0..self.side).flat_map(|y| &self.values[y * self.pitch..][..self.side]);
        rows.map(|&value| as_light(value)).sum::<Vec4>() / (self.side * self.side) as f32
    }
}

fn copy<T: Copy>(to: &mut T, block: Block<'_, T>) {
    *to = block.values[0];
}

fn paste<T, Pixel>(
    to: &mut [Pixel],
    extent: Extent,
    part: &Part,
    from: Option<&[T]>,
    put: impl Fn(&mut Pixel, Block<'_, T>),
) {
    let (Some(from), area, side) = (from, part.area, part.factor as usize) else { return };
    let rows = to.chunks_exact_mut(extent.width as usize).skip(area.y as usize);
    let pitch = part.drawn().width as usize;
    // The last tiles overhang the picture.
    let width = area.extent.width.min(extent.width - area.x) as usize;
    for (row, band) in rows.zip(from.chunks_exact(pitch * side)) {
        for (x, pixel) in row[area.x as usize..][..width].iter_mut().enumerate() {
            put(pixel, Block { values: &band[x * side..], pitch, side });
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
