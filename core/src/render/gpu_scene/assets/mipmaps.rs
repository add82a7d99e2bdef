//! Mip levels made on the host, for a device that is the CPU anyway.
//!
//! Lavapipe compiles the shaders of a blit anew in every process, which takes longer than all of
//! this, and then runs them several times slower. The filter is a blit's: bilinear, in linear light.

use crate::backend::Extent;
use std::array::from_fn;
use std::sync::LazyLock;

pub(super) type Texel = [u8; 4];

/// Light in 14 bits tells all sRGB bytes apart, and the tables stay in the fastest cache.
const STEPS: usize = 1 << 14;

/// Between the bytes of a channel and values that can be averaged.
pub(super) struct Curve {
    decoded: [u16; 256],
    encoded: [u8; STEPS],
}

pub(super) static SRGB: LazyLock<Curve> = LazyLock::new(|| {
    let light = |byte: f32| {
        let value = byte / 255.0;
        let light =
            if value > 0.04045 { ((value + 0.055) / 1.055).powf(2.4) } else { value / 12.92 };
        light * (STEPS - 1) as f32
    };
    let mut encoded = [0; STEPS];
    let start = |byte: u8| light(f32::from(byte) - 0.5).ceil() as usize;
    for byte in 1..=u8::MAX {
        encoded[start(byte)..].fill(byte);
    }
    Curve { decoded: from_fn(|byte| light(byte as f32).round() as u16), encoded }
});

impl Curve {
    pub(super) fn decode(&self, byte: u8) -> u16 {
        self.decoded[usize::from(byte)]
    }

    pub(super) fn encode(&self, light: u16) -> u8 {
        self.encoded[usize::from(light) % STEPS]
    }
}

/// Mip level `level + 1` of an RGBA image whose first level is of size `extent`, from `level`.
pub(super) fn next_level(bytes: &[u8], extent: Extent, level: u32, srgb: bool) -> Vec<u8> {
    let (from, to, curve) = (extent.mip(level), extent.mip(level + 1), srgb.then(|| &*SRGB));
    let mut shrunk = vec![[0; 4]; to.width as usize * to.height as usize];
    let (texels, width) = (bytes.as_chunks::<4>().0, from.width as usize);
    let row = |y: usize| &texels[y * width..][..width];
    for (y, out) in shrunk.chunks_exact_mut(to.width as usize).enumerate() {
        if (2 * to.width, 2 * to.height) == (from.width, from.height) {
            // Halves go up and down by turns, so that the levels do not drift.
            halve([row(2 * y), row(2 * y + 1)], out, curve, 1 + level as u16 % 2);
            continue;
        }
        let rows = taps(y, from.height, to.height).map(|(y, weight)| (row(y), weight));
        for (x, out) in out.iter_mut().enumerate() {
            let [left, right] = taps(x, from.width, to.width);
            let [top, bottom] = rows;
            let corners = [(top, left), (top, right), (bottom, left), (bottom, right)];
            *out = blend(corners.map(|((row, down), (x, across))| (row[x], down * across)), curve);
        }
    }
    shrunk.into_flattened()
}

/// The usual case, in integers. `rounding` is added to each sum of four.
fn halve([top, bottom]: [&[Texel]; 2], out: &mut [Texel], curve: Option<&Curve>, rounding: u16) {
    let squares = top.as_chunks::<2>().0.iter().zip(bottom.as_chunks::<2>().0);
    for (out, (&[a, b], &[c, d])) in out.iter_mut().zip(squares) {
        // Two channels at a time, each with a byte of room above it.
        let mean = |shift: u32| {
            let pair = |texel: Texel| u32::from_le_bytes(texel) >> shift & 0x00ff_00ff;
            let sum = pair(a) + pair(b) + pair(c) + pair(d) + u32::from(rounding) * 0x0001_0001;
            (sum >> 2 & 0x00ff_00ff) << shift
        };
        *out = (mean(0) | mean(8)).to_le_bytes();
        if let Some(curve) = curve {
            let mean = |channel: usize| {
                let light = |texel: Texel| curve.decode(texel[channel]);
                curve.encode((light(a) + light(b) + light(c) + light(d) + rounding) / 4)
            };
            *out = [mean(0), mean(1), mean(2), out[3]];
        }
    }
}

/// The two texels of `from` around the middle of texel `index` of `to`, with their weights.
pub(super) fn taps(index: usize, from: u32, to: u32) -> [(usize, f32); 2] {
    let place = (index as f32 + 0.5) * (from as f32 / to as f32) - 0.5;
    let (before, last) = (place as usize, from as usize - 1);
    let beyond = place - before as f32;
    [(before, 1.0 - beyond), (last.min(before + 1), beyond)]
}

fn blend(corners: [(Texel, f32); 4], curve: Option<&Curve>) -> Texel {
    from_fn(|channel| {
        let curve = curve.filter(|_| channel < 3);
        let value = |byte: u8| f32::from(curve.map_or(byte.into(), |curve| curve.decode(byte)));
        let sum: f32 = corners.iter().map(|(texel, weight)| value(texel[channel]) * weight).sum();
        let mean = (sum + 0.5) as u16;
        curve.map_or(mean as u8, |curve| curve.encode(mean))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shrink(width: u32, texels: &[Texel], srgb: bool) -> Vec<u8> {
        let extent = Extent::new(width, texels.len() as u32 / width);
        next_level(texels.as_flattened(), extent, 0, srgb)
    }

    #[test]
    fn a_flat_image_keeps_each_byte() {
        for (byte, srgb) in (0..=u8::MAX).flat_map(|byte| [(byte, false), (byte, true)]) {
            for (width, count) in [(2, 4), (3, 9), (1, 2)] {
                assert_eq!(shrink(width, &vec![[byte; 4]; count], srgb), [byte; 4]);
            }
        }
    }

    #[test]
    fn colour_is_averaged_as_light_and_data_and_alpha_as_numbers() {
        let (bright, dark) = ([255, 0, 255, 255], [0, 0, 255, 1]);
        for texels in [&[bright, dark, dark, bright][..], &[bright, dark]] {
            assert_eq!(shrink(2, texels, true), [188, 0, 255, 128]);
            assert_eq!(shrink(2, texels, false)[1..], [0, 255, 128]);
        }
    }

    #[test]
    fn an_odd_side_is_read_at_the_middle_of_each_new_texel() {
        let ramp = [0, 40, 80, 120, 160].map(|value| [value; 4]);
        for width in [1, 5] {
            assert_eq!(shrink(width, &ramp, false), [[30; 4], [130; 4]].concat());
        }
    }
}
