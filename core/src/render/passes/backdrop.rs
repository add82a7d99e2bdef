//! What glass shows: a copy of the scene behind it, and ever more blurred copies of that.

use super::HDR;
use crate::Texture;
use crate::backend::{Extent, ImageDesc};
use crate::render::graph::Graph;
use crate::render::programs::GlassBindings;
use glam::Vec2;

pub(super) fn declare<'g>(graph: &mut Graph<'g>, full: Extent) -> GlassBindings<'g> {
    // Powers of two, so that no texel is skipped on the way down the levels.
    let half = Extent::new(full.width.next_power_of_two(), full.height.next_power_of_two()).mip(1);
    let levels = Texture::full_level_count(half.width, half.height);
    GlassBindings {
        sharp_backdrop: graph.image("backdrop", ImageDesc::new(full, HDR)),
        blurred_backdrop: graph
            .image("blurred backdrop", ImageDesc { levels, ..ImageDesc::new(half, HDR) }),
    }
}

pub(super) fn blur<'g>(graph: &mut Graph<'g>, backdrop: &mut GlassBindings<'g>) {
    graph.copy(&backdrop.sharp_backdrop, &mut backdrop.blurred_backdrop);
    graph.generate_mipmaps(&mut backdrop.blurred_backdrop);
}

/// The blurred image's level for a roughness is `x * roughness + y`, with -1 for the sharp one.
/// Each tenth of roughness doubles the blur, up to the whole picture, whatever its size.
pub(super) fn level_by_roughness(backdrop: &GlassBindings<'_>) -> Vec2 {
    let last = (backdrop.blurred_backdrop.desc().levels - 1) as f32;
    let doublings = (last + 1.0).max(10.0);
    Vec2::new(doublings, last - doublings)
}
