//! Whether triangles close a volume.

use super::MeshData;
use glam::Vec3;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// The same for vertices at one place. A seam that was computed twice, as with the sine of 0 and of a
/// full turn, differs in the last bits of the largest coordinate, so those are rounded away.
pub(super) fn weld_key(position: Vec3) -> [u32; 3] {
    const STEPS: f32 = (1 << 18) as f32;
    // The odd numbers keep round coordinates away from where the rounding jumps.
    let size = 1.37 * position.abs().max_element().max(1e-30);
    let step = f32::from_bits(size.to_bits() & 0x7f80_0000) / STEPS;
    position.to_array().map(|value| ((value / step + 0.13).round() * step + 0.0).to_bits())
}

/// A sum over the edges of the triangles, in which an edge and its reverse cancel. So it is zero for
/// a closed surface, and the sums of meshes that close one together add up to zero.
pub(super) fn boundary(data: &MeshData) -> u64 {
    let hashes: Vec<_> =
        data.positions.iter().map(|&at| FxBuildHasher.hash_one(weld_key(at))).collect();
    let directed = |from: u64, to: u64| from.wrapping_mul(to.rotate_left(32));
    let triangles = (0..data.triangle_count()).map(|it| data.triangle(it).map(|at| hashes[at]));
    let edges = triangles.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    edges.fold(0, |sum: u64, (a, b)| sum.wrapping_add(directed(a, b)).wrapping_sub(directed(b, a)))
}
