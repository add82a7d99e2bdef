//! Keeps the colour of transparent texels, which is often black, out of what a filter returns.
//!
//! Mip levels weigh colours by alpha, and texels without any take the colour of those around them:
//! the pull-push of Gortler et al., "The Lumigraph" (1996). Alpha is filtered as in any texture.

use super::mipmaps::{self, SRGB, Texel};
use crate::backend::Extent;
use crate::{Texture, TextureFormat};

struct Level {
    texels: Vec<Texel>,
    /// Alpha, but never rounded down to 0.
    weights: Vec<u8>,
    extent: Extent,
}

/// The sRGB texture with clean colours and all its mip levels, or `None` if it is better as it is.
pub(super) fn cleaned(texture: &Texture) -> Option<Texture> {
    let extent = Extent::new(texture.width(), texture.height());
    let transcoded;
    let original = match texture.format() {
        TextureFormat::Rgba8 => texture.levels().next()?,
        _ => {
            transcoded =
                texture.transcoder.as_ref()?(TextureFormat::Rgba8).ok()?.into_iter().next()?;
            &transcoded[..]
        }
    };
    let original = original.as_chunks::<4>().0;
    let weights: Vec<u8> = original.iter().map(|texel| texel[3]).collect();
    let mut levels = vec![Level { texels: original.to_vec(), weights, extent }];
    // Compression and an author's own levels are given up only for a fringe that would show.
    let is_authored = texture.format() != TextureFormat::Rgba8 || texture.levels().len() > 1;
    if is_authored && !levels[0].has_fringe() {
        return None;
    }
    for level in 0..Texture::full_level_count(extent.width, extent.height) - 1 {
        levels.push(levels[level as usize].pulled(extent, level));
    }
    for level in (1..levels.len()).rev() {
        let (larger, smaller) = levels.split_at_mut(level);
        larger[level - 1].fill(&smaller[0]);
    }
    let levels = levels.into_iter().map(|level| level.texels.into_flattened()).collect();
    Texture::from_levels(extent.width, extent.height, TextureFormat::Rgba8, levels).ok()
}

impl Level {
    /// The level after this one, which is number `level` of an image of size `full`.
    fn pulled(&self, full: Extent, level: u32) -> Self {
        let (from, extent) = (self.extent, full.mip(level + 1));
        let plain = mipmaps::next_level(self.texels.as_flattened(), full, level, true);
        let mut texels = plain.as_chunks::<4>().0.to_vec();
        let is_odd = (from.width | from.height) % 2 == 1;
        let mut weights = Vec::with_capacity(texels.len());
        let columns: Vec<_> = (0..extent.width as usize)
            .map(|x| mipmaps::taps(x, from.width, extent.width))
            .collect();
        for (y, row) in texels.chunks_exact_mut(extent.width as usize).enumerate() {
            let [top, bottom] = mipmaps::taps(y, from.height, extent.height);
            for (texel, &[left, right]) in row.iter_mut().zip(&columns) {
                let corners = [(top, left), (top, right), (bottom, left), (bottom, right)];
                let taps = corners
                    .map(|((y, down), (x, across))| (y * from.width as usize + x, down * across));
                let [a, b, c, d] = taps.map(|(at, _)| self.weights[at]);
                let is_even = a == b && b == c && c == d;
                let mean = if is_even { None } else { self.mean(taps) };
                // The taps of an odd side miss some texels, which may be the only ones that show.
                let is_missed = is_odd && mean.is_none() && !(is_even && a > 0);
                let mean = if is_missed { self.around(left.0, top.0) } else { mean };
                if let Some(color) = mean {
                    texel[..3].copy_from_slice(&color);
                }
                weights.push(texel[3].max(u8::from(mean.is_some() || is_even && a > 0)));
            }
        }
        Self { texels, weights, extent }
    }

    /// The colour of the texels at these indices with these shares, unless all are transparent.
    fn mean(&self, taps: impl IntoIterator<Item = (usize, f32)>) -> Option<[u8; 3]> {
        let (curve, mut sum, mut total) = (&*SRGB, [0.0; 3], 0.0);
        for (at, share) in taps {
            let weight = share * f32::from(self.weights[at]);
            for (sum, byte) in sum.iter_mut().zip(self.texels[at]) {
                *sum += weight * f32::from(curve.decode(byte));
            }
            total += weight;
        }
        (total > 0.0).then(|| sum.map(|sum| curve.encode((sum / total + 0.5) as u16)))
    }

    /// The colour of the texels that touch this one. Those across an edge count only if there are
    /// no others, since the texture may not repeat.
    fn around(&self, x: usize, y: usize) -> Option<[u8; 3]> {
        let (width, height) = (self.extent.width as usize, self.extent.height as usize);
        let sides = |at: usize, size: usize| {
            let share = |is_inside| if is_inside { 1.0 } else { 1e-6 };
            let (before, after) = (at.checked_sub(1), Some(at + 1).filter(|&after| after < size));
            [
                (before.unwrap_or(size - 1), share(before.is_some())),
                (at, 2.0),
                (after.unwrap_or(0), share(after.is_some())),
            ]
        };
        let (rows, columns) = (sides(y, height), sides(x, width));
        let taps = rows.map(|(y, down)| columns.map(|(x, across)| (y * width + x, down * across)));
        let taps = taps.as_flattened();
        taps.iter().any(|&(at, _)| self.weights[at] > 0).then(|| self.mean(taps.iter().copied()))?
    }

    /// Colours each transparent texel as its neighbours, or else as the smaller level has it.
    fn fill(&mut self, smaller: &Self) {
        let (width, height) = (self.extent.width as usize, self.extent.height as usize);
        let Extent { width: across, height: down } = smaller.extent;
        for y in 0..height {
            let coarse = &smaller.texels[(y / 2).min(down as usize - 1) * across as usize..];
            for x in 0..width {
                if self.weights[y * width + x] == 0 {
                    let [red, green, blue, _] = coarse[(x / 2).min(across as usize - 1)];
                    let color = self.around(x, y).unwrap_or([red, green, blue]);
                    self.texels[y * width + x][..3].copy_from_slice(&color);
                }
            }
        }
    }

    /// Whether the transparent texels at the rim of what shows differ much from it in colour.
    fn has_fringe(&self) -> bool {
        const VISIBLE: u64 = 24;
        let (width, mut rim, mut difference) = (self.extent.width as usize, 0, 0);
        for (at, texel) in self.texels.iter().enumerate().filter(|(_, texel)| texel[3] == 0) {
            if let Some(color) = self.around(at % width, at / width) {
                let channels = color.iter().zip(texel).map(|(a, b)| a.abs_diff(*b));
                (rim, difference) = (rim + 1, difference + u64::from(channels.fold(0, u8::max)));
            }
        }
        difference > VISIBLE * rim
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GREEN: [u8; 3] = [60, 200, 40];

    #[test]
    fn every_level_has_only_the_colour_that_shows_and_the_plain_mean_of_alpha() {
        for (width, height, step) in [(16, 16, 3), (13, 7, 5), (64, 64, 4096), (9, 1, 4)] {
            let texel = |at| if at % step == 0 { [60, 200, 40, 255] } else { [255, 0, 255, 0] };
            let mut plain: Vec<u8> = (0..width * height).flat_map(texel).collect();
            let clean =
                cleaned(&Texture::from_rgba8(width, height, plain.clone()).unwrap()).unwrap();
            assert_eq!(clean.levels().len() as u32, Texture::full_level_count(width, height));
            for (level, bytes) in (0..).zip(clean.levels()) {
                for (texel, plain) in bytes.chunks(4).zip(plain.chunks(4)) {
                    assert_eq!(
                        (&texel[..3], texel[3]),
                        (&GREEN[..], plain[3]),
                        "{width}, level {level}"
                    );
                }
                plain = mipmaps::next_level(&plain, Extent::new(width, height), level, true);
            }
        }
    }

    #[test]
    fn colours_count_by_their_alpha() {
        let texture = Texture::from_rgba8(2, 1, vec![255, 0, 0, 192, 0, 0, 255, 64]).unwrap();
        assert_eq!(cleaned(&texture).unwrap().levels().nth(1).unwrap(), [225, 0, 137, 128]);
    }

    #[test]
    fn an_authors_levels_stay_unless_they_have_a_fringe() {
        let with = |hidden: [u8; 4]| {
            let levels = vec![[[60, 200, 40, 255], hidden].concat(), vec![1, 2, 3, 4]];
            cleaned(&Texture::from_levels(2, 1, TextureFormat::Rgba8, levels).unwrap())
        };
        assert!(with([58, 190, 44, 0]).is_none());
        assert_eq!(with([0; 4]).unwrap().levels().nth(1).unwrap()[..3], GREEN);
    }
}
