//! What glass shows: a copy of the scene behind it, and ever more blurred copies of that.

use super::HDR;
use super::blur::four_taps;
use super::resolve::mean_of;
use crate::Texture;
use crate::backend::{Blend, Extent, ImageDesc};
use crate::render::graph::{Condition, Graph, Image};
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

/// Makes `scene` the backdrop, unless `condition` fails.
pub(super) fn capture<'g>(
    graph: &mut Graph<'g>,
    scene: &Image<'g>,
    backdrop: &mut GlassBindings<'g>,
    condition: Option<Condition<'_, 'g>>,
) {
    const NAME: &str = "backdrop";
    let GlassBindings { sharp_backdrop: sharp, blurred_backdrop: blurred } = backdrop;
    graph.fullscreen_if(NAME, mean_of(scene), sharp.into(), Blend::Replace, condition);
    let first = blurred.extent();
    graph.fullscreen_if(
        NAME,
        four_taps(sharp, first, 0.0, 0.0),
        blurred.into(),
        Blend::Replace,
        condition,
    );
    for level in 1..blurred.desc().levels {
        blurred.step_down(level, |larger, smaller| {
            graph.fullscreen_if(
                NAME,
                four_taps(larger, first.mip(level), 0.0, 0.0),
                smaller,
                Blend::Replace,
                condition,
            );
        });
    }
}

/// The blurred image's level for a roughness is `x * roughness + y`, with -1 for the sharp one.
/// Each tenth of roughness doubles the blur, up to the whole picture, whatever its size.
pub(super) fn level_by_roughness(backdrop: &GlassBindings<'_>) -> Vec2 {
    let last = (backdrop.blurred_backdrop.desc().levels - 1) as f32;
    let doublings = (last + 1.0).max(10.0);
    Vec2::new(doublings, last - doublings)
}
