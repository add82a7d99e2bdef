//! Where a frame's images lie in a buffer on the host, and how those bytes become a picture.

use super::LightEncoding;
use super::offscreen::DrawnFrame;
use crate::Extent;
use crate::render::Picture;
use glam::{Vec3, Vec4};
use half::f16;
use half::slice::HalfFloatSliceExt;
use std::ops::Range;

/// Where the images of a [`DrawnFrame`] lie in a buffer.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReadbackLayout {
    pub(crate) ranges: [Option<Range<u64>>; 5],
    pub(crate) size: u64,
    light_encoding: LightEncoding,
}

impl ReadbackLayout {
    pub(crate) fn new(frame: &DrawnFrame, extent: Extent) -> Self {
        let mut size = 0_u64;
        let ranges = frame.images().map(|image| {
            let start = size.next_multiple_of(16);
            size = start + image?.desc().format.byte_length(extent);
            Some(start..size)
        });
        Self { ranges, size, light_encoding: frame.kept.light_encoding }
    }

    /// The colours among a buffer's bytes.
    pub(super) fn rgba8<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        &bytes[..self.ranges[0].as_ref().map_or(0, |range| range.end as usize)]
    }

    /// Overwrites `picture`, whose memory is used again.
    pub(super) fn decode(&self, bytes: &[u8], extent: Extent, picture: &mut Picture) {
        let [color, depth, normals, ids, light] = self
            .ranges
            .clone()
            .map(|range| range.map(|it| &bytes[it.start as usize..it.end as usize]));
        picture.extent = extent;
        color.unwrap_or_default().clone_into(&mut picture.rgba8);
        refill(&mut picture.depth, depth, |out, bytes| {
            out.extend(bytemuck::cast_slice::<_, f32>(bytes))
        });
        refill(&mut picture.ids, ids, |out, bytes| {
            out.extend(bytemuck::cast_slice::<_, u32>(bytes))
        });
        refill(&mut picture.normals, normals, |out: &mut Vec<Vec3>, bytes| {
            widen(bytes, out, |texel| texel.truncate().normalize_or_zero());
        });
        refill(&mut picture.linear_color, light, |out, bytes| {
            widen(bytes, out, |texel| self.light_encoding.color(texel));
        });
    }
}

fn refill<T>(
    values: &mut Option<Vec<T>>,
    bytes: Option<&[u8]>,
    fill: impl FnOnce(&mut Vec<T>, &[u8]),
) {
    *values = bytes.map(|bytes| {
        let mut values = values.take().unwrap_or_default();
        values.clear();
        fill(&mut values, bytes);
        values
    });
}

/// Appends a value for each texel of four half-precision numbers.
fn widen<T>(bytes: &[u8], out: &mut Vec<T>, value: impl Fn(Vec4) -> T) {
    let (halves, mut wide): (&[f16], _) = (bytemuck::cast_slice(bytes), [0.0; 1024]);
    out.reserve(halves.len() / 4);
    for halves in halves.chunks(wide.len()) {
        let wide = &mut wide[..halves.len()];
        halves.convert_to_f32_slice(wide);
        out.extend(wide.as_chunks().0.iter().map(|&texel| value(Vec4::from_array(texel))));
    }
}

impl LightEncoding {
    fn color(&self, texel: Vec4) -> Vec4 {
        let covered = texel.w.clamp(0.0, 1.0);
        let color = texel.truncate() + (1.0 - covered) * self.missing;
        let color = color.map(|light| if light > 0.0 { light.min(f16::MAX.into()) } else { 0.0 });
        color.extend(if self.transparent { covered } else { 1.0 })
    }
}
