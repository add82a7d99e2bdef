//! Packs what an image holds into bytes.

use crate::device::Texels;
use crate::memory::UNDEFINED;
use arrayvec::ArrayVec;
use fire_core::backend::{Format, ImageLevel};
use fire_core::{Extent, Rect};

/// `area` lies inside the level, and is all of it if the format is compressed.
pub(super) fn pack(texels: &Texels, level: &ImageLevel, area: Rect, out: &mut [u8]) {
    let format = level.range.format;
    match texels {
        Texels::Bytes(bytes) if bytes.len() == out.len() => out.copy_from_slice(bytes),
        Texels::Bytes(bytes) => {
            let length = |width| format.byte_length(Extent::new(width, 1)) as usize;
            let rows = bytes.chunks_exact(length(level.extent.width)).skip(area.y as usize);
            for (out, row) in out.chunks_exact_mut(length(area.extent.width)).zip(rows) {
                out.copy_from_slice(&row[length(area.x)..][..out.len()]);
            }
        }
        Texels::Solid(value) => {
            let texel = encode(*value, format);
            out.chunks_exact_mut(texel.len()).for_each(|place| place.copy_from_slice(&texel));
        }
        Texels::Undefined => out.fill(UNDEFINED),
    }
}

fn encode(value: [f32; 4], format: Format) -> ArrayVec<u8, 8> {
    let [red, green, blue, alpha] = value;
    let byte = |value: f32| (value * 255.0).round() as u8;
    let color = |value: f32| byte(if format.is_srgb() { srgb_from_linear(value) } else { value });
    let halves = value.into_iter().flat_map(|value| half::f16::from_f32(value).to_le_bytes());
    match format {
        Format::Rgba8Unorm | Format::Rgba8Srgb => {
            ArrayVec::from_iter([color(red), color(green), color(blue), byte(alpha)])
        }
        Format::Bgra8Unorm | Format::Bgra8Srgb => {
            ArrayVec::from_iter([color(blue), color(green), color(red), byte(alpha)])
        }
        Format::R8Unorm => ArrayVec::from_iter([byte(red)]),
        Format::R32Float | Format::Depth32Float => ArrayVec::from_iter(red.to_le_bytes()),
        Format::R32Uint => ArrayVec::from_iter((red as u32).to_le_bytes()),
        Format::Depth16 => ArrayVec::from_iter(((red * 65535.0).round() as u16).to_le_bytes()),
        Format::Rg16Float => halves.take(4).collect(),
        Format::Rgba16Float => halves.collect(),
        _ => ArrayVec::from_iter([UNDEFINED]),
    }
}

fn srgb_from_linear(value: f32) -> f32 {
    if value <= 0.003_130_8 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}
