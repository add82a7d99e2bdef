//! NeRF's synthetic layout. Its readers take no bounds from the files, so the world is made to fit theirs.

use crate::render::shots::{Shot, Split};
use crate::render::transforms::Listing;
use crate::render::world::World;
use anyhow::{Result, ensure};
use fire_core::Bounds;
use std::path::Path;

/// NeRF's own cameras are this far from the origin, and its rays are sampled from 2 to 6.
const DISTANCE: f32 = 4.0;
pub const NEAR: f32 = 2.0;
/// Readers look for the model within 1.3 to 1.5 of the origin.
const REACH: f32 = 1.3;

/// From any nearer, the model would begin before the rays do. It has a little to spare.
pub fn least_distance(bounds: Bounds) -> f32 {
    if bounds.is_empty() {
        0.0
    } else {
        1.05 * (1.0 + NEAR / REACH) * bounds.half_extents().max_element()
    }
}

pub fn normalized(world: World, shots: &[Shot], bounds: Bounds) -> World {
    if bounds.is_empty() {
        return world.normalized(Default::default(), 1.0);
    }
    let (center, half) = (bounds.center(), bounds.half_extents());
    let distances = shots.iter().map(|shot| shot.camera.position().distance(center));
    let scale = (DISTANCE / distances.fold(0.0, f32::max)).min(REACH / half.max_element());
    let scale = if scale.is_finite() { scale } else { 1.0 };
    world.normalized(center, scale.into())
}

/// The name and text of each split's cameras.
pub fn splits(listing: &Listing<'_>, folder: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    let (shots, lens) = (listing.shots, listing.shots[0].lens());
    ensure!(
        lens.is_plain() && shots.iter().all(|shot| shot.lens() == lens),
        "--layout nerf holds one centred lens with square pixels for all frames; use colmap or \
         nerfstudio for these cameras"
    );
    let times = || shots.iter().map(|shot| shot.seconds);
    let (first, last) = (times().fold(f32::MAX, f32::min), times().fold(0.0, f32::max));
    let split = |split: Split| {
        let frames: Vec<_> = (0..shots.len()).filter(|&it| shots[it].split == split).collect();
        let mut all = listing.of(&folder.join(split.transforms()), frames.iter().copied())?;
        for (index, (frame, &number)) in all.frames.iter_mut().zip(&frames).enumerate() {
            if let Some(path) = frame.paths.get_mut("file_path") {
                *path = format!("./{}", path.trim_end_matches(".png"));
            }
            // D-NeRF wants times from 0 to 1, whether or not anything moves.
            frame.time = Some(match last > first {
                true => (shots[number].seconds - first) / (last - first),
                false => index as f32 / (frames.len() - 1).max(1) as f32,
            });
        }
        Ok((split.transforms(), all.text()?))
    };
    Split::ALL.into_iter().map(split).collect()
}
