//! Transforms four at a time, each in one lane of a vector register.
//!
//! Held this way, a matrix product is nothing but multiplies and adds. One matrix to a few
//! registers spends most of its instructions on moving numbers between lanes.

use super::{CHUNK, WorldRows, set_bits};
use arrayvec::ArrayVec;
use glam::{Mat4, Vec4};

/// The positions of the ones in `mask`, four at a time. The last is repeated to fill its group.
#[inline]
pub(crate) fn quads(mut mask: u64) -> impl Iterator<Item = [usize; 4]> {
    std::iter::from_fn(move || {
        let first = std::num::NonZero::new(mask)?.trailing_zeros() as usize;
        if mask >> first & 0xf == 0xf {
            mask ^= 0xf << first;
            return Some([first, (first + 1) % 64, (first + 2) % 64, (first + 3) % 64]);
        }
        let mut next = || {
            let (bit, rest) = (mask.trailing_zeros() as usize % 64, mask & (mask - 1));
            mask = if rest == 0 { mask } else { rest };
            bit
        };
        let quad = [next(), next(), next(), next()];
        mask &= !(1 << quad[3]);
        Some(quad)
    })
}

/// Nodes from chunks that have too few to fill a quad, collected so that they fill some together.
#[derive(Default)]
pub(crate) struct Scattered(ArrayVec<usize, CHUNK>);

impl Scattered {
    /// Whether `mask` has fewer than four ones.
    #[inline]
    pub(crate) fn suits(mask: u64) -> bool {
        (0..3).fold(mask, |rest, _| rest & rest.wrapping_sub(1)) == 0
    }

    /// Adds the ones of a mask that suits, counted from `first`. Returns whether to flush now.
    #[inline]
    pub(crate) fn add(&mut self, first: usize, mask: u64) -> bool {
        set_bits(mask).for_each(|bit| self.0.push(first + bit));
        self.0.remaining_capacity() < 3
    }

    /// Hands over all that was added, four at a time. The last is repeated to fill its group.
    #[inline(always)]
    pub(crate) fn flush(&mut self, take: impl FnOnce(&[[usize; 4]])) {
        while let Some(&last) = self.0.last().filter(|_| !self.0.len().is_multiple_of(4)) {
            self.0.push(last);
        }
        take(self.0.as_chunks().0);
        self.0.clear();
    }
}

/// Spreads the four low bits of `lanes` to the positions in `quad`.
#[inline]
pub(crate) fn lane_bits([a, b, c, d]: [usize; 4], lanes: u32) -> u64 {
    let lanes = u64::from(lanes);
    match lanes {
        0 => 0,
        _ => (lanes & 1) << a | (lanes >> 1 & 1) << b | (lanes >> 2 & 1) << c | (lanes >> 3) << d,
    }
}

/// From a vector for each of four things to a vector for each component, or back.
#[inline(always)]
pub(crate) fn transpose(a: Vec4, b: Vec4, c: Vec4, d: Vec4) -> [Vec4; 4] {
    let Mat4 { x_axis, y_axis, z_axis, w_axis } = Mat4::from_cols(a, b, c, d).transpose();
    [x_axis, y_axis, z_axis, w_axis]
}

/// Four affine matrices, by row and then column.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Affine4(pub(crate) [[Vec4; 4]; 3]);

impl Affine4 {
    #[inline(always)]
    pub(crate) fn gather([a, b, c, d]: [&WorldRows; 4]) -> Self {
        let row = |i: usize| transpose(a.0[i], b.0[i], c.0[i], d.0[i]);
        Self([row(0), row(1), row(2)])
    }

    /// Each holds a unit quaternion, a translation and a scale. The last two's `w` is not read.
    #[inline(always)]
    pub(super) fn from_parts([a, b, c, d]: [&[Vec4; 3]; 4]) -> Self {
        let [x, y, z, w] = transpose(a[0], b[0], c[0], d[0]);
        let [tx, ty, tz, _] = transpose(a[1], b[1], c[1], d[1]);
        let [sx, sy, sz, _] = transpose(a[2], b[2], c[2], d[2]);
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let (xx, yy, zz) = (x * x2, y * y2, z * z2);
        let (xy, xz, yz) = (x * y2, x * z2, y * z2);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        Self([
            [(1.0 - (yy + zz)) * sx, (xy - wz) * sy, (xz + wy) * sz, tx],
            [(xy + wz) * sx, (1.0 - (xx + zz)) * sy, (yz - wx) * sz, ty],
            [(xz - wy) * sx, (yz + wx) * sy, (1.0 - (xx + yy)) * sz, tz],
        ])
    }

    /// Writes `self * local` to the places in `quad`.
    #[inline(always)]
    pub(super) fn place(&self, local: &Self, quad: [usize; 4], worlds: &mut [WorldRows]) {
        let [x, y, z] = &local.0;
        for (i, row) in self.0.iter().enumerate() {
            let column = |j: usize| row[0] * x[j] + row[1] * y[j] + row[2] * z[j];
            let rows = transpose(column(0), column(1), column(2), column(3) + row[3]);
            for lane in 0..4 {
                worlds[quad[lane]].0[i] = rows[lane];
            }
        }
    }

    /// Of the part that rotates, scales and shears.
    #[inline(always)]
    pub(crate) fn determinants(&self) -> Vec4 {
        let [[a, b, c, _], [d, e, f, _], [g, h, i, _]] = self.0;
        a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quads_cover_exactly_the_mask() {
        let mut random = fastrand::Rng::with_seed(1);
        let masks = (0..2000).map(|i| (0..i % 6).fold(u64::MAX, |mask, _| mask & random.u64(..)));
        for mask in masks.chain([0, 1, 1 << 63, 0xf << 60, 0x7 << 61, 0x1f]) {
            assert_eq!(quads(mask).fold(0, |all, quad| all | lane_bits(quad, 0xf)), mask);
            assert_eq!(quads(mask).count() as u32, mask.count_ones().div_ceil(4));
            assert_eq!(Scattered::suits(mask), mask.count_ones() < 4);
        }
    }

    #[test]
    fn scattered_nodes_come_back_once_and_in_order() {
        let (mut scattered, mut added, mut taken) =
            (Scattered::default(), vec![], Vec::<usize>::new());
        for (chunk, mask) in [0b1011, 0, 1 << 63, 0b110].into_iter().cycle().take(99).enumerate() {
            added.extend(set_bits(mask).map(|bit| chunk * CHUNK + bit));
            if scattered.add(chunk * CHUNK, mask) {
                scattered.flush(|quads| taken.extend(quads.as_flattened()));
            }
        }
        scattered.flush(|quads| taken.extend(quads.as_flattened()));
        taken.dedup();
        assert_eq!(added, taken);
    }
}
